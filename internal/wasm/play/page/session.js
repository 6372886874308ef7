// A plan on a device: its kernels, buffers and images, and the launches of a frame.

/** @import { Args, Buffer, Device, Image, Kernel } from "./tandem.js" */
/** @import { Input, Pass, Plan, Project } from "./types.js" */
import { countsIn, filler, numbersIn, put, tableOf } from "./memory.js";
import { settingOf } from "./plan.js";
import { sampler, TandemError } from "./tandem.js";

/** @typedef {{time: number[], frame: number[], pointer: number[]}} Driven The values of the uniforms that the playground sets. */

/** A slip of the finger in a size field should not take the tab's memory. */
const maxBufferBytes = 256 << 20;
const maxTimes = 1000;

/** The picture that the user chose for each image. A page cannot keep a file over a reload. @type {Map<string, File>} */
export const pictures = new Map();

export class Session {
  /** @type {Map<string, Kernel>} */
  #kernels = new Map();
  /** By the name of the input that each now stands for. @type {Map<string, Buffer>} */
  buffers = new Map();
  /** @type {Map<string, Image>} */
  images = new Map();

  /** @param {Device} device @param {Plan} plan @param {Project} project its uniforms are read at each launch */
  constructor(device, plan, project) {
    this.device = device;
    this.plan = plan;
    this.project = project;
    this.passes = structuredClone(project.passes);
    this.animated = this.passes.some((pass) => pass.when === "frame");
  }

  async allocate() {
    const { source, constants, translations, inputs } = this.plan;
    for (const entry of translations.keys()) {
      this.#kernels.set(entry, await this.device.compile(source, { entry, constants }));
    }
    for (const input of inputs) {
      if (input.kind === "buffer") this.buffers.set(input.name, await this.#makeBuffer(input));
      if (input.kind === "image") this.images.set(input.name, await this.#makeImage(input));
    }
  }

  /** @param {Input} input */
  #makeBuffer(input) {
    const { size = "", value = "" } = settingOf(this.project, input);
    const { head, row, start, stride, fixed } = tableOf(input.binding?.members ?? []);
    const rows = fixed || countsIn(size, `the length of ${input.name}`).reduce((a, b) => a * b);
    const bytes = Math.max(start + rows * stride, input.binding?.layout.buffer.minBindingSize);
    if (bytes > maxBufferBytes) throw new Error(`${input.name} would take ${bytes} bytes, and the playground allows 256 MiB; make it shorter`);
    const fill = filler(value, input.name);
    if (!fill) return this.device.buffer(Uint8Array, bytes);
    const view = new DataView(new ArrayBuffer(bytes));
    let count = 0;
    for (let i = -1; i < rows; i++) {
      for (const slot of i < 0 ? head : row) put(view, slot, i < 0 ? 0 : start + i * stride, fill(count++, !slot.scalar.startsWith("float")));
    }
    return this.device.buffer(view);
  }

  /** @param {Input} input */
  async #makeImage(input) {
    const [width, height, depth] = countsIn(settingOf(this.project, input).size ?? "", `the size of ${input.name}`);
    const { texture, storageTexture } = input.binding?.layout ?? {};
    const kind = (texture ?? storageTexture)?.viewDimension;
    const image = await this.device.image({ width, height, depth, kind, format: input.type });
    const file = pictures.get(input.name);
    try {
      if (file) await image.write(await texelsOf(file, image));
    } catch (error) {
      await image.close();
      throw error;
    }
    return image;
  }

  /** Queues the passes of one kind. @param {Pass["when"]} when @param {Driven} driven */
  async run(when, driven) {
    for (const pass of this.passes.filter((p) => p.when === when)) {
      const counts = countsIn(pass.counts, `the invocations of ${pass.entry}`);
      const times = pass.times ?? 1;
      if (!Number.isInteger(times) || times < 0 || times > maxTimes) throw new Error(`a pass runs 0 to ${maxTimes} times, and ${pass.entry} has ${times}`);
      for (let i = 0; i < times; i++) {
        const kernel = this.#kernels.get(pass.entry);
        await kernel?.run(counts, this.#argsOf(pass.entry, driven)).catch((error) => {
          if (!(error instanceof TandemError) || error.remedy?.kind !== "whole-groups") throw error;
          const whole = counts.map((_, axis) => (error.remedy?.groups[axis] ?? 1) * kernel.groupSize[axis]).join(", ");
          throw new Error(`${error.remedy.problem}; set the invocations to ${whole} and guard against the extra ones in the shader`);
        });
        if (pass.swap?.trim()) this.#swap(pass.swap);
      }
    }
  }

  /** @param {string} entry @param {Driven} driven */
  #argsOf(entry, driven) {
    /** @type {Args} */
    const args = {};
    for (const input of this.plan.inputs.filter(({ entries }) => entries.includes(entry))) {
      const { name, kind, layout } = input;
      const memory = this.buffers.get(name) ?? this.images.get(name);
      if (memory) args[name] = memory;
      else if (kind === "sampler") args[name] = sampler();
      else if (kind === "uniform") args[name] = numbersIn(settingOf(this.project, input).value ?? "", name);
      else if (kind === "driven") args[name] = driven[/** @type {keyof Driven} */ (name.split(".").pop())].slice(0, layout?.rows);
    }
    return args;
  }

  /** @param {string} pair */
  #swap(pair) {
    const [a, b, ...more] = pair.split(/[\s,]+/).filter(Boolean);
    /** @type {Map<string, unknown> | undefined} */
    const both = [this.buffers, this.images].find((all) => all.has(a) && all.has(b));
    if (!both || more.length > 0) throw new Error(`a swap names two of the buffers or two of the images, and this is "${pair}"`);
    const first = both.get(a);
    both.set(a, both.get(b)).set(b, first);
  }

  async close() {
    // It fails only if the device has gone, and has taken them along.
    await Promise.allSettled([...this.#kernels.values(), ...this.buffers.values(), ...this.images.values()].map((made) => made.close()));
  }
}

/** Stretches a picture to an image's size, and gives the channels that its format has. @param {File} file @param {Image} image */
async function texelsOf(file, { width, height, depth, format }) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`the browser cannot read ${file.name} as a picture; choose another`);
  });
  const surface = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height * depth).getContext("2d"));
  surface.drawImage(bitmap, 0, 0, width, height * depth);
  const channels = format.match(/^[rgba]+/)?.[0].length ?? 4;
  const levels = surface.getImageData(0, 0, width, height * depth).data.filter((_, i) => i % 4 < channels);
  const integer = format.match(/(8|16|32)(u?)i$/);
  return integer
    ? Reflect.get(globalThis, `${integer[2] ? "Uint" : "Int"}${integer[1]}Array`).from(levels)
    : Float32Array.from(levels, (level) => level / 255);
}
