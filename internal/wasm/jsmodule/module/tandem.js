// Tandem: GLSL compute shaders in a web page. tandem.d.ts documents this module.
// It needs tandem.wasm and tandem_exec.js beside it, and loads them at the first call.

/** @import * as api from "./tandem.js" */

export class TandemError extends Error {
  /** @param {api.ErrorKind} kind @param {string} message @param {api.Diagnostic[]} [diagnostics] @param {api.Remedy} [remedy] */
  constructor(kind, message, diagnostics = [], remedy = undefined) {
    super(message);
    this.name = "TandemError";
    this.kind = kind;
    this.diagnostics = diagnostics;
    this.remedy = remedy;
  }
}

/** The globals that Go's script adds, and the typed arrays by name. @type {any} */
const host = globalThis;

/** A running copy of tandem.wasm. */
class Engine {
  /** @type {(handle: number, method: string, args: unknown, settle: Function | null) => void} */
  #enter = () => {};
  /** Rejects each call that has not settled. @type {Set<(error: TandemError) => void>} */
  #waiting = new Set();
  #forgotten = new FinalizationRegistry((/** @type {number} */ handle) => this.stopped || this.#enter(handle, "release", null, null));
  /** @type {TandemError | undefined} */
  stopped;

  /** @param {WebAssembly.Module} module */
  async start(module) {
    const go = new host.Go();
    const hook = `tandem${Math.random()}`;
    go.argv = ["tandem", hook];
    // Go runs only within _resume, so that is where a trap or a stack overflow comes out.
    go._resume = () => {
      try {
        if (!this.stopped) host.Go.prototype._resume.call(go);
      } catch (cause) {
        this.#stop(cause);
      }
      // Go's script retries a timer for ever until the program takes it.
      if (this.stopped) go._scheduledTimeouts.clear();
    };
    const instance = await WebAssembly.instantiate(module, go.importObject);
    await new Promise((ready, fail) => {
      this.#waiting.add(fail);
      host[hook] = (/** @type {any} */ enter) => ready((this.#enter = enter));
      go.run(instance).then(() => this.#stop("it may be out of memory"), (/** @type {unknown} */ cause) => this.#stop(cause));
    }).finally(() => delete host[hook]);
    return this;
  }

  /** @param {unknown} cause */
  #stop(cause) {
    if (this.stopped) return;
    running = undefined;
    this.stopped = new TandemError("device-lost", `tandem.wasm has stopped (${cause}); open a device again`);
    for (const reject of this.#waiting) reject(this.stopped);
  }

  /** @param {number} handle @param {string} method @param {unknown} args @returns {Promise<any>} */
  call(handle, method, args) {
    return new Promise((resolve, reject) => {
      if (this.stopped) throw this.stopped;
      this.#waiting.add(reject);
      this.#enter(handle, method, args, (/** @type {any} */ error, /** @type {unknown} */ result) => {
        this.#waiting.delete(reject);
        if (error) reject(new TandemError(error.kind, error.message, error.diagnostics, error.remedy));
        else resolve(result);
      });
    });
  }

  /** Lets Go forget a handle once its owner is collected. @param {object} owner @param {number} handle */
  track(owner, handle) {
    this.#forgotten.register(owner, handle);
  }
}

/** @type {Promise<Engine> | undefined} */
let running;

function engine() {
  return (running ??= load().catch((cause) => {
    running = undefined;
    throw new TandemError("load", `Tandem cannot start: ${cause.message}`);
  }));
}

async function load() {
  const [reply] = await Promise.all([
    fetch(new URL("tandem.wasm", import.meta.url)),
    import(new URL("tandem_exec.js", import.meta.url).href).catch(() => {
      throw new Error("tandem_exec.js is missing; put it beside tandem.js");
    }),
  ]);
  if (!reply.ok) throw new Error(`the server answered ${reply.status} for tandem.wasm; put it beside tandem.js`);
  // Some hosts give the file a media type that a streaming compile refuses.
  const stream = new Response(reply.body, { headers: { "Content-Type": "application/wasm" } });
  return new Engine().start(await WebAssembly.compileStreaming(stream));
}

/** @type {typeof api.translate} */
export async function translate(source, options) {
  const args = copyOptions(source, options);
  return (await engine()).call(0, "translate", args);
}

/** @type {typeof api.open} */
export async function open(options) {
  const { device, onPrint } = options ?? {};
  const started = await engine();
  // An exception in the listener must not unwind through Go.
  const print = onPrint && ((/** @type {string} */ text) => queueMicrotask(() => onPrint(text)));
  return new Device(started, await started.call(0, "open", { device, onPrint: print }));
}

/** @type {WeakSet<object>} */
const samplers = new WeakSet();

/** @type {typeof api.sampler} */
export function sampler(options) {
  const made = Object.freeze({ ...options });
  samplers.add(made);
  return /** @type {api.Sampler} */ (made);
}

/** @param {string} source @param {api.TranslateOptions} [options] */
function copyOptions(source, options) {
  const { defines, constants, includes, formats } = options ?? {};
  return { ...options, source, defines: { ...defines }, constants: { ...constants }, includes: { ...includes }, formats: { ...formats } };
}

/** Gives the bytes of an array or ArrayBuffer, and the typed array that they count as. @param {any} data */
function bytesOf(data) {
  if (data instanceof ArrayBuffer) return { type: "Uint8Array", bytes: new Uint8Array(data) };
  if (!ArrayBuffer.isView(data)) {
    throw new TandemError("invalid", `data must be a typed array, such as a Float32Array, or an ArrayBuffer, and is ${describe(data)}`);
  }
  const plain = data instanceof DataView || data instanceof Uint8ClampedArray;
  const type = plain ? "Uint8Array" : String(Reflect.get(data, Symbol.toStringTag));
  return { type, bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength) };
}

/** @param {any} value */
function describe(value) {
  if (value instanceof Promise) return "a promise; await it first";
  return value === undefined || value === null ? String(value) : `of type ${value.constructor?.name ?? "Object"}`;
}

/** What stands behind each object that the module hands out. @type {WeakMap<object, {engine: Engine, handle: number}>} */
const links = new WeakMap();

/** @param {object} owner */
const linkOf = (owner) => /** @type {{engine: Engine, handle: number}} */ (links.get(owner));

/** @param {object} owner @param {string} method @param {unknown} [args] */
const call = (owner, method, args) => linkOf(owner).engine.call(linkOf(owner).handle, method, args ?? null);

/** Returns the handle by which owner's engine knows another object. @param {object} owner @param {any} other */
function handleOf(owner, other) {
  const link = links.get(other);
  if (!link) throw new TandemError("invalid", `a buffer is needed, and this is ${describe(other)}`);
  if (link.engine !== linkOf(owner).engine) throw new TandemError("device-lost", "a buffer or image belongs to a device that was lost; make it again");
  return link.handle;
}

class Resource {
  /** @param {Engine} engine @param {{handle: number}} facts */
  constructor(engine, { handle }) {
    links.set(this, { engine, handle });
    engine.track(this, handle);
  }

  /** @returns {Promise<void>} */
  async close() {
    // An engine that has stopped holds nothing more.
    if (!linkOf(this).engine.stopped) await call(this, "close");
  }
}

/** @implements {api.Device} */
class Device extends Resource {
  /** @param {Engine} engine @param {any} facts */
  constructor(engine, facts) {
    super(engine, facts);
    this.info = facts.info;
  }

  /** @type {api.Device["compile"]} */
  async compile(source, options) {
    return new Kernel(linkOf(this).engine, await call(this, "compile", copyOptions(source, options)));
  }

  /** @param {any} data @param {number} [length] @returns {Promise<any>} */
  async buffer(data, length) {
    const args = typeof data === "function" ? { type: data.name, length } : bytesOf(data);
    return new Buffer(linkOf(this).engine, await call(this, "buffer", args), args.type);
  }

  /** @type {api.Device["image"]} */
  async image(spec) {
    const { width, height, depth, format, kind, levels, data } = spec ?? {};
    const args = { width, height, depth, format, kind, levels, ...(data === undefined ? {} : bytesOf(data)) };
    return new Image(linkOf(this).engine, await call(this, "image", args));
  }

  wait() {
    return call(this, "wait");
  }
}

/** No GLSL type nests deeper, so a value that does holds itself. */
const maxDepth = 64;

/** @param {unknown} value @returns {value is Record<string, unknown>} */
const isRecord = (value) => typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));

/**
 * Adds a uniform to flat as a list of scalars, or each struct member under its GLSL name, as in "lights[1].color".
 * @param {Record<string, unknown>} flat @param {string} name @param {any} value
 */
function addUniform(flat, name, value, depth = 0) {
  if (depth > maxDepth) throw new TandemError("bind", `the argument ${name.slice(0, 40)} holds itself`);
  if (isRecord(value)) {
    for (const [member, part] of Object.entries(value)) addUniform(flat, `${name}.${member}`, part, depth + 1);
  } else if (Array.isArray(value) && isRecord(value[0])) {
    value.forEach((part, i) => addUniform(flat, `${name}[${i}]`, part, depth + 1));
  } else {
    const scalars = [value].flat(maxDepth).flatMap((part) => (ArrayBuffer.isView(part) && "length" in part ? Array.from(/** @type {any} */ (part)) : [part]));
    const stray = scalars.findIndex((part) => typeof part !== "number" && typeof part !== "boolean");
    if (stray >= 0) throw new TandemError("bind", `the argument "${name}" takes a buffer, an image or numbers, and is ${describe(scalars[stray])}`);
    flat[name] = scalars;
  }
}

/** @implements {api.Kernel} */
class Kernel extends Resource {
  /** @param {Engine} engine @param {any} facts */
  constructor(engine, facts) {
    super(engine, facts);
    this.groupSize = facts.groupSize;
    this.warnings = facts.warnings;
  }

  /** @param {string} method @param {api.Counts} counts @param {api.Args} [args] */
  async #launch(method, counts, args) {
    /** @type {Record<string, unknown>} */
    const flat = Object.create(null);
    for (const [name, value] of Object.entries(args ?? {})) {
      if (value instanceof Resource) flat[name] = handleOf(this, value);
      else if (value instanceof ArrayBuffer || value instanceof DataView) flat[name] = bytesOf(value).bytes;
      else if (typeof value === "object" && samplers.has(value)) flat[name] = value;
      else addUniform(flat, name, value);
    }
    return call(this, method, { counts: [counts].flat(), args: flat });
  }

  /** @type {api.Kernel["run"]} */
  run(counts, args) {
    return this.#launch("run", counts, args);
  }

  /** @type {api.Kernel["runGroups"]} */
  runGroups(counts, args) {
    return this.#launch("runGroups", counts, args);
  }

  /** @type {api.Kernel["runSliced"]} */
  runSliced(counts, args) {
    return this.#launch("runSliced", counts, args);
  }

  /** @type {api.Kernel["time"]} */
  time(counts, args) {
    return this.#launch("time", counts, args);
  }
}

/** @implements {api.Buffer} */
class Buffer extends Resource {
  #type;

  /** @param {Engine} engine @param {any} facts @param {string} type the name of a typed array */
  constructor(engine, facts, type) {
    super(engine, facts);
    this.length = facts.length;
    this.#type = type;
  }

  /** @type {api.Buffer["read"]} */
  async read(from, to) {
    return new host[this.#type](await call(this, "read", { from, to }));
  }

  /** @type {api.Buffer["write"]} */
  async write(data, at = 0) {
    const { type, bytes } = bytesOf(data);
    if (type !== this.#type && (type !== "Uint8Array" || bytes.length % host[this.#type].BYTES_PER_ELEMENT)) {
      throw new TandemError("invalid", `the buffer takes a ${this.#type} or the bytes of whole elements, and not this ${type}`);
    }
    return call(this, "write", { bytes, at });
  }

  /** @type {api.Buffer["fill"]} */
  async fill(value) {
    const wanted = this.#type.startsWith("Big") ? "bigint" : "number";
    if (typeof value !== wanted) throw new TandemError("invalid", `the buffer is filled with a ${wanted}, and this is ${describe(value)}`);
    return call(this, "fill", bytesOf(host[this.#type].of(value)));
  }

  /** @type {api.Buffer["copyFrom"]} */
  async copyFrom(source) {
    return call(this, "copyFrom", { source: handleOf(this, source) });
  }

  /** @type {api.Buffer["view"]} */
  async view(from, to) {
    return new Buffer(linkOf(this).engine, await call(this, "view", { from, to }), this.#type);
  }
}

/** @implements {api.Image} */
class Image extends Resource {
  #type;

  /** @param {Engine} engine @param {any} facts */
  constructor(engine, facts) {
    super(engine, facts);
    this.width = facts.width;
    this.height = facts.height;
    this.depth = facts.depth;
    this.levels = facts.levels;
    this.format = facts.format;
    this.#type = facts.type;
  }

  /** @param {string} method @param {object} args @returns {Promise<api.Image>} */
  async #view(method, args) {
    return new Image(linkOf(this).engine, await call(this, method, { ...args }));
  }

  async read() {
    return new host[this.#type](await call(this, "read"));
  }

  /** @type {api.Image["write"]} */
  async write(data) {
    return call(this, "write", bytesOf(data));
  }

  /** @type {api.Image["writePicture"]} */
  async writePicture(picture) {
    if (!(picture instanceof ImageData)) throw new TandemError("invalid", `a picture is an ImageData, and this is ${describe(picture)}`);
    if (!(picture.data instanceof Uint8ClampedArray)) throw new TandemError("invalid", "a picture has 8 bits a channel; give other texels to write");
    return call(this, "writePicture", { width: picture.width, height: picture.height, ...bytesOf(picture.data) });
  }

  async png() {
    return new Blob([await call(this, "png")], { type: "image/png" });
  }

  async clear(r = 0, g = 0, b = 0, a = 0) {
    const colour = [r, g, b, a];
    if (colour.some((channel) => typeof channel !== "number")) throw new TandemError("invalid", "an image is cleared to four numbers");
    return call(this, "clear", colour);
  }

  /** @type {api.Image["show"]} */
  async show(canvas) {
    if (typeof canvas?.getContext !== "function") throw new TandemError("invalid", `an image is shown on a canvas, and this is ${describe(canvas)}`);
    return call(this, "show", canvas);
  }

  /** @type {api.Image["with"]} */
  with(sampler) {
    return this.#view("with", sampler);
  }

  /** @type {api.Image["level"]} */
  level(level) {
    return this.#view("level", { level });
  }

  /** @type {api.Image["region"]} */
  region(box) {
    return this.#view("region", box);
  }

  generateMips() {
    return call(this, "generateMips");
  }
}
