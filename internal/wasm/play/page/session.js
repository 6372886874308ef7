// A job on a device: its kernels, buffers and images, the launches of a frame, and its results. This runs in the worker.

/** @import { Args, Buffer, Device, Image, Kernel } from "./tandem.js" */
/** @import { BufferJob, Job, Page, PassJob, Values } from "./types.js" */
import { bounded, firstRounds, withBoundedLoops } from "./loops.js";
import { contentsOf, textAt } from "./memory.js";
import { product } from "./sizes.js";
import { sampler, TandemError } from "./tandem.js";

const pageRows = 64;
const maxColumns = 64;

// Stop cannot take back what a GPU has been given, so it is given little at a time.
/** The rounds of all a launch's invocations together, above which it runs in slices. */
const mostWork = { software: 2 ** 29, hardware: 2 ** 35 };
/** Slices are slow. A pass that ended within so many milliseconds in them runs whole, while its frames do too. */
const slowLaunch = 3000;
/** The milliseconds of launches that may be queued before they are waited for. */
const slowBatch = 100;

export class Session {
  /** @type {Map<string, {kernel: Kernel, isBounded: boolean}>} */
  #kernels = new Map();
  /** By the name of the input that each now stands for. @type {Map<string, Buffer>} */
  buffers = new Map();
  /** @type {Map<string, Image>} */
  images = new Map();
  /** The flag of loops.js. @type {Buffer | undefined} */
  #exhausted;
  /** The passes that need no slices after all. @type {Set<PassJob>} */
  #quick = new Set();
  /** How many launches are queued at a time. */
  #batch = 1;

  /** @param {Device} device @param {Job} job @param {number} rounds how many an invocation's loops may take on a GPU */
  constructor(device, job, rounds) {
    this.device = device;
    this.job = job;
    this.rounds = rounds;
    this.onGPU = device.info.backend !== "cpu";
  }

  /** @param {Map<string, ImageData>} pictures by the names of their images */
  async allocate(pictures) {
    const { device, job } = this;
    for (const entry of new Set(job.passes.map((pass) => pass.entry))) await this.#compile(entry);
    for (const buffer of job.buffers) {
      this.buffers.set(buffer.name, await (buffer.fill === "zeros" ? device.buffer(Uint8Array, buffer.bytes) : device.buffer(contentsOf(buffer))));
    }
    for (const { name, size: [width, height, depth], kind, format } of job.images) {
      const image = await device.image({ width, height, depth, kind, format });
      this.images.set(name, image);
      const picture = pictures.get(name);
      if (picture) await image.writePicture(picture);
    }
  }

  /** @param {string} entry */
  async #compile(entry) {
    const { source, constants } = this.job;
    const copy = this.onGPU && withBoundedLoops(source, entry);
    // If the copy does not compile, the shader itself runs, or gives the error.
    const kernel = copy && await this.device.compile(copy, { entry: bounded.entry, constants }).catch(() => undefined);
    if (kernel) this.#exhausted ??= await this.device.buffer(Int32Array, 1);
    this.#kernels.set(entry, { kernel: kernel || await this.device.compile(source, { entry, constants }), isBounded: Boolean(kernel) });
  }

  /**
   * Runs the passes of the start, of a frame, or those that draw the last frame again, and waits for them.
   * @param {"once" | "frame" | "redraw"} part @param {Values} values
   * @returns {Promise<boolean>} false if a loop ran out of rounds, which leaves the results wrong
   */
  async run(part, values) {
    const began = performance.now();
    let [queued, since] = [0, began];
    for (const pass of this.job.passes.filter((p) => (part === "redraw" ? p.redraws : p.animated === (part === "frame")))) {
      for (let i = 0; i < pass.times; i++) {
        await this.#launch(pass, values);
        if (pass.swap.length > 0) this.#swap(pass.swap);
        if (++queued < this.#batch) continue;
        await this.device.wait();
        this.#batch = performance.now() - since < slowBatch ? 2 * this.#batch : Math.ceil(this.#batch / 2);
        [queued, since] = [0, performance.now()];
      }
    }
    const [flag] = await Promise.all([this.#exhausted?.read(), this.device.wait()]);
    if (performance.now() - began > slowLaunch) [this.#quick, this.#batch] = [new Set(), 1];
    return !flag?.[0];
  }

  /** @param {PassJob} pass @param {Values} values */
  async #launch(pass, { uniforms, driven }) {
    const { kernel, isBounded } = /** @type {{kernel: Kernel, isBounded: boolean}} */ (this.#kernels.get(pass.entry));
    const share = Math.floor(mostWork[this.device.info.software ? "software" : "hardware"] / product(pass.counts));
    // Most shaders need few rounds, so a first try has no more than a whole launch may.
    const rounds = !isBounded ? 1 : this.rounds === firstRounds ? Math.max(1, Math.min(firstRounds, share)) : this.rounds;
    /** @type {Args} */
    const args = isBounded && this.#exhausted ? { [bounded.flag]: this.#exhausted, [bounded.rounds]: rounds } : {};
    for (const { name, kind, layout } of pass.inputs) {
      const memory = this.buffers.get(name) ?? this.images.get(name);
      args[name] = memory ?? (kind === "sampler" ? sampler() : kind === "uniform" ? uniforms[name] : driven[name.split(".").pop() ?? ""].slice(0, layout?.rows));
    }
    try {
      if (!this.onGPU || rounds <= share || this.#quick.has(pass)) return await kernel.run(pass.counts, args);
      const began = performance.now();
      await kernel.runSliced(pass.counts, args);
      if (performance.now() - began < slowLaunch) this.#quick.add(pass);
    } catch (error) {
      if (!(error instanceof TandemError) || error.remedy?.kind !== "whole-groups") throw error;
      const whole = pass.counts.map((_, axis) => (error.remedy?.groups[axis] ?? 1) * kernel.groupSize[axis]).join(", ");
      throw new Error(`${error.remedy.problem}; set the invocations to ${whole} and guard against the extra ones in the shader`, { cause: error });
    }
  }

  /** @param {string[]} names */
  #swap([a, b]) {
    /** @type {Map<string, unknown>} */
    const both = this.buffers.has(a) ? this.buffers : this.images;
    const first = both.get(a);
    both.set(a, both.get(b)).set(b, first);
  }

  /** Gives a buffer's head, and some rows from one on, as text. @param {string} name @param {number} from @param {number} most */
  async #read(name, from, most, columns = Infinity) {
    const buffer = /** @type {Buffer} */ (this.buffers.get(name));
    const { head, row, start, stride, fixed } = /** @type {BufferJob} */ (this.job.buffers.find((b) => b.name === name));
    const rows = fixed || Math.floor((buffer.length - start) / stride);
    from = Math.max(0, Math.min(from, rows - 1));
    const count = Math.min(most, rows - from);
    const bytes = async (/** @type {number} */ at, /** @type {number} */ length) => new DataView((await buffer.read(at, Math.min(at + length, buffer.length))).buffer);
    const [before, view] = await Promise.all([bytes(0, start), bytes(start + from * stride, count * stride)]);
    const shown = row.slice(0, columns);
    return {
      from, rows, cut: shown.length < row.length, columns: shown.map((slot) => slot.name),
      head: head.slice(0, columns).map((slot) => [slot.name, textAt(before, slot, 0)]),
      cells: Array.from({ length: count }, (_, i) => shown.map((slot) => textAt(view, slot, i * stride))),
    };
  }

  /** @param {string} name @param {number} first @returns {Promise<Page>} */
  async page(name, first) {
    const { from, rows, cut, columns, head, cells } = await this.#read(name, first, pageRows, maxColumns);
    return {
      columns, lines: [...head, ...cells.map((line, i) => [String(from + i), ...line])],
      extent: `${from}–${from + cells.length - 1} of ${rows}${cut ? `, first ${maxColumns} columns` : ""}`,
    };
  }

  /** Gives a whole buffer as a table. The members before its array are comments. @param {string} name */
  async csv(name) {
    const lines = (/** @type {string[]} */ all) => new Blob(all.map((line) => `${line}\n`));
    const { rows, columns, head } = await this.#read(name, 0, 0);
    const parts = [lines([...head.map((pair) => `# ${pair.join(" = ")}`), columns.join()])];
    const step = Math.ceil(100_000 / columns.length);
    for (let from = 0; from < rows; from += step) parts.push(lines([(await this.#read(name, from, step)).cells.join("\n")]));
    return new Blob(parts, { type: "text/csv" });
  }

  async close() {
    const kernels = Array.from(this.#kernels.values(), ({ kernel }) => kernel);
    // It fails only if the device has gone, and has taken them along.
    await Promise.allSettled([...kernels, ...this.buffers.values(), ...this.images.values(), this.#exhausted].map((made) => made?.close()));
    await this.device.wait().catch(() => {}); // The next session must not inherit a failure.
  }
}
