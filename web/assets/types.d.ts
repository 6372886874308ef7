// What the server sends: the Go types of the same names in compute/inspect, web
// and web/internal/contents. Times are in nanoseconds; an empty list may be null.

export interface Frame {
  Instance: string;
  Hub: boolean;
  Programs: ProgramFrame[] | null;
}

export interface ProgramFrame {
  ID: number;
  Run: number;
  Name: string;
  Process: string;
  Ended: boolean;
  Began: number;
  Now: number;
  Dropped: number;
  Devices?: Device[] | null;
  First: number;
  Events: GpuEvent[][] | null;
}

export interface Device {
  ID: number;
  Name: string;
  Backend: string;
  Type: string;
  Timer: boolean;
  Closed: boolean;
  Finished: boolean;
  Lost: string;
  Properties: { Group: string; Name: string; Value: string }[] | null;
  Counters: Counters;
  Resources: Resource[] | null;
  Kernels: Kernel[] | null;
  HiddenResources: number;
  HiddenKernels: number;
  Errors: Failure[] | null;
}

export interface Counters {
  Runs: number;
  BytesUploaded: number;
  BytesDownloaded: number;
  BytesCopied: number;
  Errors: number;
  Memory: number;
  PeakMemory: number;
  QueueDepth: number;
}

export interface Site {
  Function: string;
  File: string;
  Line: number;
}

export interface Resource {
  ID: number;
  Label: string;
  Type: string;
  Size: number;
  Extent: number[];
  Shape?: number[];
  Site: Site;
  Writer: number;
  WriterName: string;
}

export interface Kernel {
  ID: number;
  Name: string;
  Site: Site;
  CompileTime: number;
  CacheHits: number;
  Warnings: number;
  Runs: number;
  Launches: { Site: Site; Runs: number }[] | null;
  TimedRuns: number;
  Total: number;
  Median: number;
  P99: number;
  Armed: boolean;
  Capture: Capture | null;
}

export interface Capture {
  At: number;
  Site: Site;
  Args: Arg[] | null;
  Resources: Captured[] | null;
  Error: string;
}

export interface Captured {
  Name: string;
  Original: Resource;
  Before: number;
  After: number;
}

export interface Failure {
  At: number;
  Kind: string;
  Message: string;
  Site: Site;
  Count: number;
}

export interface Arg {
  Name: string;
  Value: string;
  Resource: number;
}

export interface GpuEvent {
  Device: number;
  Kind: string;
  Name: string;
  Kernel: number;
  Slices: number;
  Bytes: number;
  Site: Site;
  Args: Arg[] | null;
  Error: string;
  Start: number;
  End: number;
  Timed: boolean;
  GPUStart: number;
  GPUTime: number;
  /** Its place among the program's events. The page adds it. */
  number: number;
}

export interface Code {
  Source: string;
  Generated: string;
  Language: string;
  GroupSize: number[];
  Bindings: { Name: string; Kind: string; Slot: string; Access: string; Type: string }[] | null;
  Warnings: string[] | null;
}

export interface Layout {
  Origin: string;
  Size: number;
  Extent: number[];
  Shape?: number[];
  Tables: Table[] | null;
}

export interface Table {
  Name: string;
  Offset: number;
  Stride: number;
  Rows: number;
  Columns: { Name: string; Scalar: string; Offset: number }[];
  Omitted: number;
}

export interface Stats {
  Min: string;
  Max: string;
  Mean: string;
  NaN: Occurrence;
  Inf: Occurrence;
}

export interface Occurrence {
  Count: number;
  First: number;
}

export interface Summary<Plot = unknown> {
  Start: number;
  Count: number;
  Stats: Stats[];
  Plot: Plot;
  Spots?: Spot[];
}

export type Spot = [cell: number, count: number, row: number, column: number, value: string];

export interface Grid {
  Width: number;
  Height: number;
  StepX: number;
  StepY: number;
}

export interface Survey extends Grid {
  Spots: Spot[];
}

export type Series = (number | null)[];

export interface Line {
  Step: number;
  Low: Series;
  High: Series;
  Broken: number[] | null;
}

export interface Histogram {
  Low: number;
  Width: number;
  Whole: boolean;
  Counts: number[] | null;
}

export interface Heat extends Grid {
  Cells: Series;
}

export interface Diff {
  Rows: number;
  ChangedRows: number;
  ChangedValues: number;
  Step: number;
  Buckets: number[];
  Changes: { Row: number; Column: number; Before: string; After: string }[] | null;
  Earlier: number;
  Previous: number;
  Next: number;
}
