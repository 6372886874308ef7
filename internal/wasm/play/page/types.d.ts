import type { Binding, Layout, Translation } from "./tandem.js";

/** One function of the shader, and how it is launched. Fields are text, as the user typed them; an empty one is automatic. */
export interface Pass {
  entry: string;
  counts: string;
  when: "auto" | "once" | "frame";
  times?: string;
  /** Two buffers or images that change places after each launch. */
  swap?: string;
  /** Set while it is as an example gave it. */
  preset?: boolean;
  /** How many axes the function had when last seen. */
  axes?: number;
}

/** A picture from a file. Its id is the hash of the file, which pictures.js keeps. */
export interface Picture {
  id: string;
  name: string;
  width: number;
  height: number;
}

/** What is set for one input. */
export interface Setting {
  value?: string;
  /** The declaration that the value was set for. It holds for no other. */
  declared?: string;
  size?: string;
  picture?: Picture;
  min?: number;
  max?: number;
}

/** All that the user can edit, and that is saved. */
export interface Project {
  source: string;
  passes: Pass[];
  /** The user's settings. */
  inputs: Record<string, Setting>;
  /** The settings that an example gave, which lie beneath them. */
  presets: Record<string, Setting>;
}

/** A project as it is stored, and as a link carries it. docs/formats.md describes it. */
export interface Saved {
  name: string;
  /** The id of the example that it started from, or "". */
  example: string;
  project: Project;
}

export interface Example extends Project {
  id: string;
  title: string;
  about: string;
}

/** Something that the shader takes. */
export interface Input {
  name: string;
  kind: "constant" | "uniform" | "driven" | "buffer" | "image" | "sampler";
  /** The GLSL type, or an image's format. */
  type: string;
  /** Its type and initialiser. */
  declared: string;
  /** The value that holds until one is set. */
  initial: string;
  /** The functions that take it, those that read it, and those that write it. */
  entries: string[];
  readers: string[];
  writers: string[];
  layout?: Layout;
  binding?: Binding;
}

/** A project that compiles. */
export interface Plan {
  source: string;
  constants: Record<string, string>;
  translations: Map<string, Translation>;
  inputs: Input[];
}

/** One scalar of a type. */
export interface Slot {
  name: string;
  offset: number;
  scalar: string;
}

/** A block as a table: the members before its last array, and that array's rows. */
export interface Table {
  head: Slot[];
  row: Slot[];
  start: number;
  stride: number;
  /** How many rows it has, or 0 if the buffer's size decides. */
  fixed: number;
}

export type Fill = "zeros" | "index" | "random" | (number | bigint)[];

export interface BufferJob extends Table {
  name: string;
  rows: number;
  bytes: number;
  fill: Fill;
  seed: number;
  written: boolean;
}

export interface ImageJob {
  name: string;
  size: number[];
  kind: NonNullable<import("./tandem.js").ImageSpec["kind"]>;
  /** WebGPU's name for it. */
  format: string;
  picture?: Picture;
  written: boolean;
}

export interface PassJob {
  entry: string;
  counts: number[];
  times: number;
  animated: boolean;
  swap: string[];
  inputs: Input[];
  /** Whether it can run again without moving the simulation on. */
  redraws: boolean;
}

/** A plan with every field read and checked: what the worker runs, and what the Go program is written from. */
export interface Job {
  source: string;
  constants: Record<string, string>;
  buffers: BufferJob[];
  images: ImageJob[];
  passes: PassJob[];
}

/** The values of a frame's uniforms by name, and of those that the playground sets. */
export interface Values {
  uniforms: Record<string, number[]>;
  driven: Record<string, number[]>;
}

/** What the user has chosen to see. */
export interface Choice {
  image: string;
  buffer: string;
  from: number;
}

/** Some rows of a buffer, as text. Each line starts with its title. */
export interface Page {
  columns: string[];
  lines: string[][];
  extent: string;
}

export interface View {
  bitmap?: ImageBitmap;
  page?: Page;
}
