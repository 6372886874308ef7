// The sizes of buffers, images and launches. Each is typed, or follows another by name, or is worked out from those that are.

/** @import { ImageJob, Input, Pass, Plan, Project } from "./types.js" */
import { countsIn, tableOf } from "./memory.js";

/** The extents for one, two and three axes where nothing else gives one. */
const defaults = [[1024], [256, 256], [32, 32, 32]];

/** @param {number[]} counts */
export const product = (counts) => counts.reduce((a, b) => a * b);

/** WebGPU sees an image of one axis as one of two. @param {Input} image @returns {ImageJob["kind"]} */
export function kindOf({ binding }) {
  if (binding?.type?.includes("1DArray")) return "1d-array";
  return /1D|Buffer/.test(binding?.type ?? "") ? "1d" : (binding?.layout.texture ?? binding?.layout.storageTexture)?.viewDimension ?? "2d";
}

/** @param {Input} input */
const fixedRows = ({ kind, binding }) => (kind === "buffer" ? tableOf(binding?.members ?? []).fixed : 0);

/** How many axes a function works on: those of its workgroup, and those of the ids that it reads. @param {Plan} plan @param {string} entry */
export function axesOf(plan, entry) {
  const { wgsl = "", workgroupSize = [1] } = plan.translations.get(entry) ?? {};
  const parts = Array.from(wgsl.matchAll(/\bgl_(?:GlobalInvocationID|WorkGroupID)\b(?!:)(?:\.([xyz]+))?/g), (match) => match[1] ?? "");
  // An id that is taken whole may be used on any axis, and is most often a place in an image.
  const flat = parts.includes("") && plan.inputs.some(({ kind, entries }) => kind === "image" && entries.includes(entry));
  return Math.max(flat ? 2 : 1, workgroupSize.findLastIndex((n) => n > 1) + 1, ...[...parts.join("")].map((axis) => "xyz".indexOf(axis) + 1));
}

export class Sizes {
  #project;
  #plan;

  /** @param {Project} project @param {Plan} plan */
  constructor(project, plan) {
    this.#project = project;
    this.#plan = plan;
  }

  /** @param {Input} input */
  #textOf({ name }) {
    const { inputs, presets } = this.#project;
    const picture = inputs[name]?.picture;
    return inputs[name]?.size?.trim() || (picture ? `${picture.width}, ${picture.height}` : this.#preset(presets[name]?.size));
  }

  /** What an example set, unless that is the name of an input that has since gone. @param {string} [text] */
  #preset(text = "") {
    return /^\d/.test(text) || this.#plan.inputs.some(({ name }) => name === text) ? text : "";
  }

  /** The invocations that are set for a pass. @param {Pass} pass */
  #typed({ entry, counts, preset }) {
    return this.#read(preset ? this.#preset(counts) : counts, `the invocations of ${entry || "main"}`);
  }

  /** The inputs whose sizes are being worked out. @type {Set<Input>} */
  #open = new Set();

  /** @param {string} text @param {string} what @returns {number[] | undefined} nothing for an empty field */
  #read(text, what) {
    if (!text.trim()) return undefined;
    const other = this.#plan.inputs.find(({ name, kind }) => name === text.trim() && (kind === "buffer" || kind === "image"));
    return other ? this.of(other) : countsIn(text, what);
  }

  /** The size that is set for an input, or that its declaration gives. @param {Input} input */
  #given(input) {
    const fixed = fixedRows(input);
    return fixed ? [fixed] : this.#read(this.#textOf(input), `the ${input.kind === "buffer" ? "length" : "size"} of ${input.name}`);
  }

  /** A buffer's length, or an image's size. @param {Input} input @returns {number[]} */
  of(input) {
    // One that follows itself, as a buffer does whose launch is set to its length, has nothing to go by.
    if (this.#open.has(input)) return defaults[input.kind === "buffer" ? 0 : 1];
    this.#open.add(input);
    try {
      const size = this.#given(input) ?? this.#ofPartner(input) ?? (input.kind === "buffer" ? this.#ofBuffer(input) : this.#ofImage(input));
      return input.kind === "buffer" ? [product(size)] : size;
    } finally {
      this.#open.delete(input);
    }
  }

  /** Two that are swapped are alike. @param {Input} input */
  #ofPartner(input) {
    const pair = this.#project.passes.map((pass) => namesIn(pass.swap)).find((names) => names.includes(input.name));
    const partner = this.#plan.inputs.find((other) => other !== input && other.kind === input.kind && pair?.includes(other.name));
    return partner && this.#given(partner);
  }

  /** @param {Input} input */
  #passesOf({ entries }) {
    return this.#project.passes.filter((pass) => entries.includes(pass.entry || "main"));
  }

  /** @param {Input} buffer */
  #ofBuffer(buffer) {
    return [Math.max(1, ...this.#passesOf(buffer).map((pass) => product(this.counts(pass))))];
  }

  /** @param {Input} image */
  #ofImage(image) {
    const kind = kindOf(image);
    if (kind.startsWith("cube")) return [256, 256, 6];
    const axes = kind === "1d" ? 1 : kind === "3d" ? 3 : 2;
    const fits = (/** @type {number[] | undefined} */ size) => size?.length === axes;
    return this.#passesOf(image).map((pass) => this.#typed(pass)).findLast(fits) ??
      this.#plan.inputs.filter((other) => other.kind === "image").map((other) => this.#given(other)).find(fits) ?? defaults[axes - 1];
  }

  /** A pass's invocations. @param {Pass} pass @returns {number[]} */
  counts(pass) {
    const entry = pass.entry || "main";
    const given = this.#typed(pass);
    if (given) return given;
    const counts = this.#ofEntry(entry);
    const { wgsl = "", workgroupSize = [] } = this.#plan.translations.get(entry) ?? {};
    // Invocations that cooperate run only in whole groups.
    const whole = /var<workgroup>|Barrier\(|\bsubgroup|gl_NumWorkGroups/.test(wgsl);
    return whole ? counts.map((n, axis) => Math.ceil(n / workgroupSize[axis]) * workgroupSize[axis]) : counts;
  }

  /** One invocation for each texel of the image that a function writes, or for each element of its longest buffer. @param {string} entry */
  #ofEntry(entry) {
    const axes = axesOf(this.#plan, entry);
    const used = this.#plan.inputs.filter(({ entries }) => entries.includes(entry));
    const images = used.filter(({ kind }) => kind === "image");
    const image = images.findLast(({ writers }) => writers.includes(entry)) ?? images[0];
    if (axes > 1) return image ? this.of(image) : defaults[axes - 1];
    const buffers = used.filter(({ kind }) => kind === "buffer");
    const open = buffers.filter((buffer) => !fixedRows(buffer));
    const lengths = (open.length > 0 ? open : buffers).map((buffer) => product(this.#given(buffer) ?? [1]));
    const longest = Math.max(1, ...lengths);
    if (image && (open.length === 0 || longest === 1 && image.writers.includes(entry))) return [product(this.of(image))];
    return longest > 1 ? [longest] : defaults[0];
  }
}

/** @param {string} [list] */
export const namesIn = (list = "") => list.split(/[\s,]+/).filter(Boolean);
