// Writes a run as a Go program. Its fixed parts are in program.go.txt.

/** @import { BufferJob, ImageJob, Input, Job, PassJob, Slot, Values } from "./types.js" */
import { base64Of } from "./link.js";
import { scalars } from "./memory.js";
import { drawPicture } from "./pictures.js";
import { ownFile } from "./store.js";

/** @typedef {{job: Job, uniforms: Values["uniforms"], pointer: number[], frames: number, began: number, step: number}} Run */

/** It is fetched at once, so that work can be taken away after the server has gone. */
const template = ownFile("program.go.txt");

/** The standard packages that a program may use, in order. */
const packages = ["bytes", "cmp", "context", "encoding/base64", "encoding/binary", "flag", "fmt", "image/png", "log", "math", "os", "reflect", "strings"];

/** Go reads JSON's escapes, and refuses a byte-order mark that has none. @param {string} text */
const quote = (text) => JSON.stringify(text).replaceAll("\ufeff", "\\ufeff");

/** A raw string, joined with quoted ones for what it cannot hold. @param {string} text */
const rawString = (text) => `\`${text.replace(/[`\r\0\ufeff]+/g, (held) => `\` + ${quote(held)} + \``)}\``;

/** @param {number | bigint} value */
function number(value) {
  if (typeof value === "bigint") return value < -(2n ** 63n) || value >= 2n ** 64n ? `float64(${value})` : `${value < 0n ? "" : "u"}int64(${value})`;
  if (Number.isNaN(value)) return "math.NaN()";
  if (!Number.isFinite(value)) return `math.Inf(${Math.sign(value)})`;
  if (Object.is(value, -0)) return "math.Copysign(0, -1)";
  return Math.abs(value) < 2 ** 31 ? String(value) : value.toExponential();
}

/** @param {string[]} values */
const list = (values) => (values.length === 1 ? values[0] : `[]float64{${values.join(", ")}}`);

/** GLSL's name for a format, from WebGPU's. @param {string} format */
function glslFormat(format) {
  /** @type {Record<string, string>} */
  const endings = { unorm: "", snorm: "_snorm", uint: "ui", sint: "i", float: "f" };
  return format === "rg11b10ufloat" ? "r11f_g11f_b10f" : format.replace("rgb10a2", "rgb10_a2").replace(/[a-z]+$/, (ending) => endings[ending]);
}

/** @type {Record<string, string>} */
const imageKinds = {
  "1d": "Image1D", "2d": "Image2D", "3d": "Image3D", "cube": "ImageCube", "1d-array": "Image1DArray", "2d-array": "Image2DArray", "cube-array": "ImageCubeArray",
};

class Program {
  /** The statements of main. @type {string[]} */
  body = [];
  /** The declarations after it. @type {string[]} */
  after = [];
  /** @type {Map<string, string>} */
  #names = new Map();

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
  }

  /** Names something after the shader's name for it. The suffix keeps it from being a word of Go's or of the program's. @param {string} name @param {string} suffix */
  #name(name, suffix) {
    let chosen = this.#names.get(`${name} ${suffix}`);
    if (chosen) return chosen;
    const plain = name.replace(/\W/g, "") + suffix;
    chosen = plain;
    for (let n = 2; [...this.#names.values()].includes(chosen); n++) chosen = plain + n;
    this.#names.set(`${name} ${suffix}`, chosen);
    return chosen;
  }

  /** @param {string} name */
  #memory(name) {
    return this.#name(name, this.run.job.buffers.some((buffer) => buffer.name === name) ? "Buffer" : "Image");
  }

  /** @param {string} entry */
  compile(entry) {
    const constants = Object.entries(this.run.job.constants).map(([name, value]) => `, compute.Constant(${quote(name)}, ${quote(value)})`);
    this.body.push(`${this.#name(entry, "Kernel")} := must(dev.Compile(ctx, shader, compute.Entry(${quote(entry)})${constants.join("")}))`);
  }

  /** @param {BufferJob} buffer */
  buffer({ name, head, row, start, stride, fixed, bytes, fill, seed }) {
    const block = this.#name(name, "Block");
    const slots = (/** @type {string} */ field, /** @type {Slot[]} */ all) => (all.length === 0 ? [] :
      [`\t${field}: []scalar{`, ...all.map((slot) => `\t\t{${quote(slot.name)}, ${slot.offset}, ${scalars[slot.scalar].go}(0)},`), "\t},"]);
    this.after.push([`var ${block} = block{`, `\tstart: ${start}, stride: ${stride}, fixed: ${fixed},`, ...slots("head", head), ...slots("row", row), "}"].join("\n"));
    const values = fill === "random" ? `random(${seed})` : Array.isArray(fill) ? `repeat(${fill.map(number).join(", ")})` : fill;
    const made = fill === "zeros" ? `compute.Alloc[byte](dev, ${bytes})` : `compute.Upload(dev, ${block}.filled(${bytes}, ${values}))`;
    this.body.push(`${this.#memory(name)} := must(${made})`);
  }

  /** @param {ImageJob} image */
  async image(image) {
    const { name, size, kind, format, picture } = image;
    const extent = size.map((n, axis) => `${["Width", "Height", "Depth"][axis]}: ${n}`).join(", ");
    this.body.push(`${this.#memory(name)} := must(compute.NewImage(dev, compute.ImageSpec{Kind: compute.${imageKinds[kind]}, Format: ${quote(glslFormat(format))}, ${extent}}))`);
    if (!picture) return;
    this.body.push(`loadPicture(${this.#memory(name)}, ${this.#name(name, "PNG")})`);
    const encoded = await base64Of(await (await drawPicture(image, picture)).canvas.convertToBlob());
    this.after.push(`const ${this.#name(name, "PNG")} = \`\n${encoded.replace(/.{1,120}/g, "$&\n")}\``);
  }

  /** @param {Input} input @param {boolean} animated */
  #argument({ name, kind, layout }, animated) {
    const { uniforms, pointer, began, step } = this.run;
    if (kind === "sampler") return "compute.Sampler{}";
    if (kind === "uniform") return list(uniforms[name].map(number));
    if (kind !== "driven") return this.#memory(name);
    if (name.endsWith("pointer")) return list(pointer.slice(0, layout?.rows).map(number));
    if (name.endsWith("frame")) return animated ? "frame" : "0";
    return animated ? (began ? `${began} + float64(frame)*${step}` : `float64(frame) * ${step}`) : number(began);
  }

  /** @param {PassJob} pass */
  pass({ entry, counts, times, swap, inputs, animated }) {
    const args = inputs.map((input) => `${quote(input.name)}: ${this.#argument(input, animated)}`).join(", ");
    const lines = [`check(${this.#name(entry, "Kernel")}.${["Run", "Run2D", "Run3D"][counts.length - 1]}(${counts.join(", ")}, compute.Args{${args}}))`];
    const pair = swap.map((name) => this.#memory(name));
    if (pair.length > 0) lines.push(`${pair.join(", ")} = ${pair.toReversed().join(", ")}`);
    return times === 1 ? lines : loop(`range ${times}`, lines);
  }

  /** @param {BufferJob | ImageJob} memory */
  save(memory) {
    const file = memory.name.replace(/\W+/g, "-").replace(/-$/, "");
    this.body.push("fill" in memory
      ? `${this.#name(memory.name, "Block")}.save(ctx, ${quote(`${file}.csv`)}, ${this.#memory(memory.name)})`
      : `savePicture(ctx, ${quote(`${file}.png`)}, ${this.#memory(memory.name)})`);
  }
}

/** @param {string} header @param {string[]} lines */
const loop = (header, lines) => [`for ${header} {`, ...lines.map((line) => line && `\t${line}`), "}"];

/** @param {Run} run */
export async function goProgram(run) {
  const { source, passes, buffers, images } = run.job;
  const program = new Program(run);
  const { body, after } = program;
  const framed = passes.filter((pass) => pass.animated);
  if (framed.length > 0) body.push(`frames := flag.Int("frames", ${run.frames}, "how many frames to run")`, "flag.Parse()");
  const debug = /\b(debugPrintfEXT|assert)\b/.test(source) ? ", compute.Debug(func(r compute.Report) { fmt.Print(r.Output()) })" : "";
  body.push("ctx := context.Background()", `dev := must(compute.Open(ctx${debug}))`, "defer dev.Close()", "");
  for (const entry of new Set(passes.map((pass) => pass.entry))) program.compile(entry);
  for (const buffer of buffers) program.buffer(buffer);
  for (const image of images) await program.image(image);
  body.push("", ...passes.filter((pass) => !pass.animated).flatMap((pass) => program.pass(pass)));
  const counted = framed.some(({ inputs }) => inputs.some(({ kind, name }) => kind === "driven" && !name.endsWith("pointer")));
  if (framed.length > 0) body.push(...loop(`${counted ? "frame := " : ""}range *frames`, framed.flatMap((pass) => program.pass(pass))));
  body.push("check(dev.Wait(ctx))");
  for (const memory of [...images, ...buffers]) if (memory.written) program.save(memory);

  /** @type {Record<string, boolean>} */
  const needed = { images: images.some(({ written }) => written), pictures: images.some(({ picture }) => picture), buffers: buffers.length > 0 };
  const [frame, ...parts] = (await template).replaceAll("\r", "").split(/^\/\/<part (\w+)>\n\n/m);
  const main = ["func main() {", ...body.map((line) => line && `\t${line}`), "}"].join("\n");
  const helpers = parts.filter((_, i) => i % 2 === 1 && needed[parts[i - 1]]).join("");
  const code = [frame, main, helpers].join().replace(/"(?:\\.|[^"\\])*"/g, "");
  const imports = packages.filter((path) => new RegExp(String.raw`\b${path.split("/").pop()}\.[A-Z]`).test(code)).map((path) => `\t"${path}"`);
  // The shader goes in last, and by a function, so that nothing in it is taken for a pattern.
  const top = frame.replace("//<imports>", imports.join("\n")).replace("//<main>", () => `const shader = ${rawString(source)}\n\n${main}`);
  return `${[(top + helpers).trimEnd(), ...after].join("\n\n")}\n`;
}
