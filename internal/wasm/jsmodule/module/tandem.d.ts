// Tandem: GLSL compute shaders in a web page. These are the declarations of tandem.js.

/** Translates GLSL to WGSL and describes it. This needs no device. */
export function translate(source: string, options?: TranslateOptions): Promise<Translation>;

/** Opens the browser's WebGPU, or where there is none, the CPU device. */
export function open(options?: OpenOptions): Promise<Device>;

/** Makes the argument for a `sampler` that is declared apart from its texture. */
export function sampler(options?: SamplerOptions): Sampler;

/** What every promise here is rejected with. */
export class TandemError extends Error {
  constructor(kind: ErrorKind, message: string, diagnostics?: Diagnostic[], remedy?: Remedy);
  readonly kind: ErrorKind;
  /** The places in the shader, for a failure to compile or a bug found in a run. A race has two. */
  readonly diagnostics: Diagnostic[];
  /** The way out, where a page may want to put it in its own words. */
  readonly remedy?: Remedy;
}

/** The shader must run in whole workgroups. Later versions may add other kinds. */
export interface Remedy {
  kind: "whole-groups";
  /** The message without its remedy. */
  problem: string;
  /** The fewest groups that cover the count. */
  groups: [number, number, number];
}

export type ErrorKind =
  | "no-device" | "load" | "compile" | "bind" | "invalid" | "closed"
  | "unsupported" | "run" | "limit" | "out-of-memory" | "device-lost";

export interface Diagnostic {
  severity: "error" | "warning";
  /** The cause and, after a semicolon, the remedy. */
  message: string;
  file: string;
  /** From 1, or 0 for a message about the whole shader. */
  line: number;
  /** In code points, from 1. */
  column: number;
  /** The text of the line. */
  source: string;
}

export interface CompileOptions {
  /** Names the shader in messages. */
  name?: string;
  /** The function to run in place of `main`. */
  entry?: string;
  /** Macros. Each value is made a string, so write a float that is whole as "2.0". */
  defines?: Record<string, string | number | boolean>;
  /** Specialization constants, by name or id. */
  constants?: Record<string, string | number | boolean>;
  /** The text of each file that `#include` may name. */
  includes?: Record<string, string>;
}

export interface TranslateOptions extends CompileOptions {
  /** A format for each image that is declared with none. */
  formats?: Record<string, string>;
}

export interface OpenOptions {
  /** A selector: "wgpu", "gpu", "cpu", or "cpu:check" to find races and stray accesses. */
  device?: string;
  /** Turns on `debugPrintfEXT` and `assert`, and takes the lines of each run. */
  onPrint?: (text: string) => void;
}

export type TypedArray =
  | Float32Array | Float64Array | Int8Array | Int16Array | Int32Array
  | Uint8Array | Uint16Array | Uint32Array | BigInt64Array | BigUint64Array;

/** Data that counts as bytes, and so can back a block of any layout. */
export type Bytes = ArrayBuffer | DataView | Uint8ClampedArray;

export interface DeviceInfo {
  backend: "wgpu" | "cpu";
  name: string;
  vendor: string;
  software: boolean;
  /** The optional parts of GLSL that it runs. */
  features: string[];
  limits: Record<"groupInvocations" | "sharedBytes" | "bufferBytes" | "storageBytes" | "storageBuffers" | "image2D", number>;
}

/**
 * Calls on a device, and on what it made, take effect in call order, awaited or not.
 * A call has copied its arguments by the time it returns its promise.
 */
export interface Device {
  readonly info: DeviceInfo;
  compile(source: string, options?: CompileOptions): Promise<Kernel>;
  /** Makes a buffer that holds a copy of data. */
  buffer<A extends TypedArray>(data: A): Promise<Buffer<A>>;
  buffer(data: Bytes): Promise<Buffer<Uint8Array>>;
  /** Makes a buffer of zeros: `device.buffer(Float32Array, 1024)`. */
  buffer<A extends TypedArray>(type: { readonly prototype: A }, length: number): Promise<Buffer<A>>;
  /** Makes an image, of zeros unless it is given data. An `ImageData` is a valid spec. */
  image(spec: ImageSpec): Promise<Image>;
  /** Waits for all the work so far, and is rejected with its first failure. */
  wait(): Promise<void>;
  /** Frees the device and all that it made, at once. Unfinished calls are rejected. */
  close(): Promise<void>;
}

/** A count on one axis, or on up to three. */
export type Counts = number | readonly number[];

/** Vectors, matrices (by column) and arrays are lists; structs and uniform blocks are objects. */
export type Uniform = number | boolean | ArrayLike<number> | readonly Uniform[] | { readonly [member: string]: Uniform };

/** A name is that of a block, its instance or a member, of a uniform or image, or a binding such as "ssbo:0". */
export type Args = Record<string, Buffer | Image | Sampler | Uniform | ArrayBuffer | DataView>;

export interface Kernel {
  /** The shader's `local_size`. */
  readonly groupSize: [number, number, number];
  readonly warnings: Diagnostic[];
  /** Queues exactly this many invocations. The promise does not wait for them to end. */
  run(counts: Counts, args?: Args): Promise<void>;
  /** Queues whole workgroups. */
  runGroups(counts: Counts, args?: Args): Promise<void>;
  /** Runs as `run` does, in slices of a few tens of milliseconds so that the GPU's other work goes on, and waits. */
  runSliced(counts: Counts, args?: Args): Promise<void>;
  /** Runs as `run` does, waits, and gives the milliseconds by the device's own timer. */
  time(counts: Counts, args?: Args): Promise<number>;
  close(): Promise<void>;
}

/** Device memory. Lengths and indices count elements. */
export interface Buffer<A extends TypedArray = TypedArray> {
  readonly length: number;
  /** Gives the elements, or those of a range, as the work so far leaves them. */
  read(from?: number, to?: number): Promise<A>;
  write(data: A | Bytes, at?: number): Promise<void>;
  fill(value: A[number]): Promise<void>;
  /** Copies a buffer of the same type, length and device. */
  copyFrom(source: Buffer<A>): Promise<void>;
  /** Shares a range. It can be an argument wherever it starts. */
  view(from: number, to?: number): Promise<Buffer<A>>;
  /** Frees the memory once queued work is done with it. The garbage collector does too, but late. On a view it does nothing. */
  close(): Promise<void>;
}

export interface ImageSpec {
  width: number;
  height?: number;
  /** Slices, layers or cube faces. */
  depth?: number;
  /** GLSL's or WebGPU's name for a format. The default is "rgba8". */
  format?: string;
  kind?: "1d" | "2d" | "3d" | "cube" | "1d-array" | "2d-array" | "cube-array";
  levels?: number | "all";
  /** The texels, as for `write`. */
  data?: TypedArray | Bytes | ImageData["data"];
}

export interface SamplerOptions {
  filter?: "nearest" | "linear";
  mipFilter?: "nearest" | "linear";
  wrap?: "clamp" | "repeat" | "mirror";
}

declare const madeBySampler: unique symbol;

/** What `sampler` returns. A plain object with the same members would be taken for a struct. */
export type Sampler = Readonly<SamplerOptions> & { readonly [madeBySampler]: true };

/** A box of texels. It reaches the image's far side unless it has a size. */
export type Region = Partial<Record<"x" | "y" | "z" | "width" | "height" | "depth", number>>;

/** A texture, or a view of one. Row 0 is first in memory and at the top of a canvas. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  readonly levels: number;
  readonly format: string;
  /** Gives the channels row after row: a Float32Array for a float format, and else the integers as stored. */
  read(): Promise<TypedArray>;
  /** Takes what `read` gives, the stored bytes, or a Float32Array for any format that shaders see as floats. */
  write(data: TypedArray | Bytes): Promise<void>;
  /** Stores a picture of the image's size in any format: from 0 to 1, or as integers to 255. Layers lie one below the other. */
  writePicture(picture: ImageData): Promise<void>;
  /** Gives a PNG file: the reverse of `writePicture`, with 16 bits a channel for a format of floats that has more than 8. */
  png(): Promise<Blob>;
  clear(r?: number, g?: number, b?: number, a?: number): Promise<void>;
  /** Draws the image and gives the canvas its size. On WebGPU the texels stay on the GPU. */
  show(canvas: HTMLCanvasElement | OffscreenCanvas): Promise<void>;
  /** Gives a view that a `sampler2D` reads through a sampler. */
  with(sampler: SamplerOptions): Promise<Image>;
  level(level: number): Promise<Image>;
  region(box: Region): Promise<Image>;
  generateMips(): Promise<void>;
  close(): Promise<void>;
}

/** What `tandem translate --reflect` writes, and the compiler's warnings. */
export interface Translation {
  version: number;
  wgsl: string;
  warnings: Diagnostic[];
  entryPoint: string;
  workgroupSize: [number, number, number];
  requiredFeatures: string[];
  requiredLimits: Record<string, number>;
  bindings: Binding[];
  unused: string[];
  constants: { name: string; id: number; type: string; default: Scalar; value: Scalar }[];
}

/** A float that JSON has no number for is "Infinity", "-Infinity" or "NaN". */
export type Scalar = number | boolean | string;

export interface Binding {
  name: string;
  instance?: string;
  kind:
    | "buffer" | "uniform" | "pushConstants" | "plainUniforms" | "atomicCounters"
    | "image" | "combinedSampler" | "texture" | "sampler";
  address?: string;
  role: "uniform" | "storage" | "storageTexture" | "texture" | "sampler" | "texels";
  added: boolean;
  read: boolean;
  written: boolean;
  wgslName: string;
  group: number;
  binding: number;
  /** A GPUBindGroupLayoutEntry. */
  layout: { binding: number; visibility: number } & Partial<Record<"buffer" | "texture" | "storageTexture" | "sampler", any>>;
  format?: string;
  /** The GLSL type of what is not a block. */
  type?: string;
  members?: Member[];
}

/** A GLSL type as it lies in memory. Sizes and strides are in bytes. */
export interface Layout {
  type: string;
  size: number;
  scalar?: string;
  rows?: number;
  columns?: number;
  rowMajor?: boolean;
  stride?: number;
  length?: number;
  element?: Layout;
  members?: Member[];
}

export interface Member extends Layout {
  name: string;
  offset: number;
  default?: Scalar[];
}

// Without this, a declaration file exports all its names.
export {};
