// What the server sends the debugger: the Go types of the same names in web and backend_cpu/debugger.

export interface Replayed {
  Refusal: string;
  Writers?: Writers;
  Trace?: Trace;
}

export interface Writers {
  Name: string;
  Before: string;
  /** Empty if the capture has no result. */
  Captured: string;
  Replayed: string;
  Differs: boolean;
  Count: number;
  List: Writer[] | null;
  Atomic: boolean;
  Differences: Difference[] | null;
  Cautions: string[] | null;
  Size: number[];
}

export interface Invocation {
  Global: number[];
  Group: number[];
  Local: number[];
}

export interface Writer extends Invocation {
  File: string;
  Line: number;
  Writes: number;
  Value: string;
}

export interface Difference {
  Name: string;
  Count: number;
  Rounded: number;
  Element: string;
  Captured: string;
  Replayed: string;
}

export interface Trace {
  Invocation: Invocation;
  Steps: Step[] | null;
  Total: number;
  From: number;
  Stopped: string;
  Sources: { Name: string; Text: string }[];
  Variables: Variable[];
}

export interface Line {
  Source: number;
  Line: number;
}

export interface Step {
  Kind: string;
  Number: number;
  File: string;
  Line: number;
  Text: string;
  Code: string;
  Terms: { Code: string; Value: string; Note: string; Inner: boolean }[] | null;
  Note: string;
  Function: string;
  Calls: number;
  Watched: boolean;
  At: Line;
  Scope: number;
  Sets: { Variable: number; Part: number; Value: string }[] | null;
  Gap: Gap | null;
}

export interface Gap {
  First: { Loop: number; Round: number };
  Rounds: number;
  Steps: number;
  Lines: Line[] | null;
}

export interface Variable {
  Name: string;
  Type: string;
  Space: "local" | "global" | "shared";
  Outer: number;
  Parts: string[] | null;
  Clipped: boolean;
}
