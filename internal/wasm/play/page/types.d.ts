import type { Binding, Layout, Translation } from "./tandem.js";

/** One function of the shader, and how it is launched. Lists are text, as the user typed them. */
export interface Pass {
  entry: string;
  counts: string;
  when: "once" | "frame";
  times?: number;
  /** Two buffers or images that change places after each launch. */
  swap?: string;
}

/** What the user has set for one input. */
export interface Setting {
  value?: string;
  size?: string;
  min?: number;
  max?: number;
}

/** All that the user can edit, and that is saved. */
export interface Project {
  source: string;
  passes: Pass[];
  inputs: Record<string, Setting>;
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
  /** The setting that holds until the user changes it. */
  initial: Setting;
  /** The functions that use it. */
  entries: string[];
  written?: boolean;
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
