// The JavaScript module as a page uses it. tsc checks these calls against tandem.d.ts.

/** @import { Device, ErrorKind } from "./tandem.js" */
import { open, sampler, TandemError, translate } from "./tandem.js";

/** @param {unknown} got @param {unknown} want */
function same(got, want) {
  const text = (/** @type {any} */ v) => (ArrayBuffer.isView(v) ? `${v.constructor.name} ${v}` : JSON.stringify(v));
  if (text(got) !== text(want)) throw new Error(`got ${text(got)}, want ${text(want)}`);
}

/** @param {Promise<unknown>} call @param {ErrorKind} kind @param {string} phrase */
async function refused(call, kind, phrase) {
  const error = await call.then(() => "no error", (e) => e);
  if (!(error instanceof TandemError) || error.kind !== kind || !error.message.includes(phrase)) {
    throw new Error(`got ${error.kind} ${error}, want ${kind} with "${phrase}"`);
  }
  return error;
}

/** @param {string} body */
const shader = (body) => `#version 450\nlayout(local_size_x = 4) in;\n${body}`;

const saxpy = shader(`readonly buffer X { float x[]; }; buffer Y { float y[]; }; uniform float a;
void main() { uint i = gl_GlobalInvocationID.x; y[i] += a * x[i]; }`);

/** @type {Record<string, (device: Device) => Promise<void>>} */
export const cases = {
  async saxpy(device) {
    const kernel = await device.compile(saxpy);
    const x = await device.buffer(new Float32Array([0, 1, 2, 3, 4, 5]).subarray(1));
    const y = await device.buffer(new Float32Array([10, 20, 30, 40, 50]));
    await kernel.run(4, { x, y, a: 2 });
    /** @type {Float32Array} */
    const result = await y.read();
    same(result, new Float32Array([12, 24, 36, 48, 50]));
    same([kernel.groupSize, y.length], [[4, 1, 1], 5]);
    await kernel.runGroups(1, { X: x, Y: y, a: -1 });
    same(await y.read(3), new Float32Array([44, 50]));
    same(await kernel.time(4, { x, y, a: 0 }) >= 0, true);
  },

  async orderWithoutAwait(device) {
    const kernel = await device.compile(saxpy);
    const [x, y] = await Promise.all([device.buffer(Float32Array, 2), device.buffer(Float32Array, 2)]);
    const data = new Float32Array(2);
    const reads = [1, 2, 3].map((n) => {
      x.write(data.fill(n));
      kernel.run(2, { x, y, a: 10 });
      return y.read();
    });
    data.fill(99);
    same((await Promise.all(reads)).map((r) => r[1]), [10, 30, 60]);
  },

  async buffers(device) {
    const a = await device.buffer(Int32Array, 4), b = await device.buffer(Int32Array, 4);
    await a.fill(-7);
    await (await a.view(1, 3)).write(new Int32Array([5]), 1);
    await b.copyFrom(a);
    same(await b.read(), new Int32Array([-7, -7, 5, -7]));
    same(await (await device.buffer(new Uint8Array([1, 2, 3]).buffer)).read(), new Uint8Array([1, 2, 3]));
    same(await b.read(2, 2), new Int32Array(0));
    await a.close();
    await refused(a.read(), "closed", "closed");
  },

  async uniformsAndOptions(device) {
    const kernel = await device.compile(shader(`#include "twice.glsl"
      layout(constant_id = 0) const uint BIAS = 1u;
      struct Light { vec3 colour; bool on; };
      layout(std140) uniform Params { mat2 turn; Light lights[2]; } params;
      layout(std140) uniform Raw { uint word; };
      buffer Out { float o[]; };
      void fill() {
        o[0] = params.turn[1][0];
        o[1] = params.lights[1].on ? twice(params.lights[1].colour.z) : -1.0;
        o[2] = float(BIAS + word + SCALE);
      }`), { entry: "fill", defines: { SCALE: 100 }, constants: { BIAS: 20 }, includes: { "twice.glsl": "float twice(float v) { return 2.0 * v; }" } });
    const o = await device.buffer(Float32Array, 3);
    const lights = [{ colour: [0, 0, 0], on: false }, { colour: new Float32Array([1, 2, 4]), on: true }];
    await kernel.run(1, { o, params: { turn: [[1, 2], [3, 4]], lights }, Raw: new Uint32Array([3, 0, 0, 0]).buffer });
    same(await o.read(), new Float32Array([3, 8, 123]));
  },

  async slicesAndReads(device) {
    const [x, y] = await Promise.all([0, 1].map(() => device.buffer(Float32Array.from({ length: 1001 }, (_, i) => i))));
    await (await device.compile(saxpy)).runSliced(1001, { x, y, a: 2 });
    same(await y.read(), Float32Array.from({ length: 1001 }, (_, i) => 3 * i));
    const { bindings } = await translate(shader(`buffer A { uint a[]; }; buffer B { uint b[]; }; buffer C { uint c[]; };
      void main() { b[0] = a[0] + b.length(); atomicAdd(c[0], 1u); }`));
    same(bindings.map(({ name, read, written }) => [name, read, written]), [["A", true, false], ["B", false, true], ["C", true, true]]);
  },

  async pictures(device) {
    const picture = new ImageData(new Uint8ClampedArray([0, 51, 255, 255, 102, 0, 0, 255]), 2, 1);
    const image = await device.image({ width: 2, height: 1, format: "rg32f" });
    await image.writePicture(picture);
    same(await image.read(), new Float32Array([0, 0.2, 0.4, 0]));
    const surface = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(2, 1).getContext("2d"));
    surface.drawImage(await createImageBitmap(await image.png()), 0, 0);
    same([...surface.getImageData(0, 0, 2, 1).data], [0, 51, 0, 255, 102, 0, 0, 255]);
    await refused(image.writePicture(new ImageData(3, 1)), "invalid", "2 by 1");
    await refused(image.writePicture(/** @type {any} */ (picture.data)), "invalid", "ImageData");
  },

  async imagesAndCanvas(device) {
    const kernel = await device.compile(shader(`uniform sampler2D source; layout(rgba8) writeonly uniform image2D result;
      void main() {
        ivec2 p = ivec2(gl_GlobalInvocationID.xy);
        imageStore(result, p, vec4(textureLod(source, vec2(1.25 + 0.5 * p.x, 0.5), 0.0).bg, p.y, 1));
      }`));
    const source = await device.image(new ImageData(new Uint8ClampedArray([0, 20, 30, 255, 0, 50, 60, 255]), 2, 1));
    const result = await device.image({ width: 2, height: 2 });
    await kernel.run([2, 2], { source: await source.with({ wrap: "repeat" }), result });
    const want = new Uint8Array([30, 20, 0, 255, 60, 50, 0, 255, 30, 20, 255, 255, 60, 50, 255, 255]);
    same(await result.read(), want);
    same(await (await result.region({ x: 1, y: 1 })).read(), want.slice(12));

    const canvas = document.body.appendChild(document.createElement("canvas"));
    await result.show(canvas);
    const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(2, 2).getContext("2d"));
    copy.drawImage(canvas, 0, 0);
    same([canvas.width, ...copy.getImageData(0, 0, 2, 2).data], [2, ...want]);
  },

  async formatsAndSamplers(device) {
    const t = await device.image({ width: 2, height: 1, format: "r16float", levels: "all", data: new Float32Array([1, 4]) });
    await t.generateMips();
    same([t.format, t.levels], ["r16f", 2]);
    same(await (await t.level(1)).read(), new Float32Array([2.5]));
    const kernel = await device.compile(shader(`uniform texture2D t; uniform sampler s; buffer Out { float o; };
      void main() { o = textureLod(sampler2D(t, s), vec2(0.5), 0.0).r; }`));
    const o = await device.buffer(Float32Array, 1);
    await kernel.run(1, { t, s: sampler({ filter: "linear" }), o });
    same(await o.read(), new Float32Array([2.5]));
    const counts = await device.image({ width: 1, format: "r32i" });
    await counts.clear(-3);
    same(await counts.read(), new Int32Array([-3]));
    await refused(counts.write(new Uint16Array(2)), "invalid", "Int32Array");
  },

  async translation() {
    const { wgsl, bindings, workgroupSize, warnings } = await translate(saxpy);
    same([bindings.map((b) => b.role).sort(), workgroupSize, warnings], [["storage", "storage", "uniform"], [4, 1, 1], []]);
    const gpu = await (await navigator.gpu.requestAdapter())?.requestDevice();
    same((await gpu?.createShaderModule({ code: wgsl }).getCompilationInfo())?.messages.length, 0);
    const paint = shader("writeonly uniform image2D p; void main() { imageStore(p, ivec2(0), vec4(1)); }");
    same((await translate(paint, { formats: { p: "rgba8" } })).bindings[0].format, "rgba8unorm");
    await refused(translate(paint, { formats: { q: "rgba8" } }), "invalid", '"q"');
  },

  async errorsHavePositions(device) {
    const source = shader("void main() {\n  /* 😀 */ missing = 1;\n}");
    for (const compile of [translate, device.compile.bind(device)]) {
      const { diagnostics: [d] } = await refused(compile(source, { name: "a.comp" }), "compile", "a.comp:4:11");
      same([d.severity, d.file, d.line, d.column, d.source], ["error", "a.comp", 4, 11, "  /* 😀 */ missing = 1;"]);
    }
  },

  async mistakes(device) {
    const kernel = await device.compile(saxpy);
    const x = await device.buffer(Float32Array, 4), y = await device.buffer(Float32Array, 4);
    /** @type {any} */
    const loose = { device, kernel, x, ring: {} };
    loose.ring.next = loose.ring;
    await refused(kernel.run(4, { x, y, b: 1 }), "bind", 'no argument "b"');
    await refused(kernel.run(4, { x, y: await device.buffer(Int32Array, 4), a: 1 }), "bind", "a buffer of Int32Array does not fit");
    await refused(kernel.run(4, { x, y: new Float32Array(4), a: 1 }), "bind", "device.buffer");
    await refused(loose.kernel.run(4, { x, y: device.buffer(Float32Array, 4), a: 1 }), "bind", "await it");
    await refused(loose.kernel.run(4, { x, y, a: "2" }), "bind", "String");
    await refused(kernel.run(4, { x, y, a: loose.ring }), "bind", "holds itself");
    await refused(kernel.run(4, { x, y }), "bind", "the object of arguments");
    const cooperating = await device.compile(shader("void main() { barrier(); }"));
    same((await refused(cooperating.run(5, {}), "invalid", "use runGroups([2, 1, 1], args)")).remedy?.groups, [2, 1, 1]);
    await refused(kernel.run(1.5, { x, y, a: 1 }), "invalid", "whole number");
    await refused(kernel.run([1, 1, 1, 1], { x, y, a: 1 }), "invalid", "1 to 3");
    await refused(loose.device.buffer([1, 2]), "invalid", "typed array");
    await refused(loose.device.buffer(Float32Array, 4n ** 40n), "invalid", "whole number");
    await refused(device.buffer(Float32Array, 2 ** 50), "limit", "");
    await refused(loose.device.compile(undefined), "invalid", "string");
    await refused(device.image({ width: 1, format: "rgb9" }), "invalid", "rgba8");
    await refused(loose.x.write(new Int32Array(1)), "invalid", "Float32Array");
    await refused(x.read(2, 9), "invalid", "4 elements");
    await refused(open({ device: "no such name" }), "no-device", "no such name");
    same(await y.read(), new Float32Array(4));
    await device.close();
    await refused(y.read(), "closed", "closed");
  },

  async deepSource() {
    const deep = shader(`buffer B { int v; }; void main() { v = ${"(".repeat(50000)}1${")".repeat(50000)}; }`);
    await refused(translate(deep), "compile", "");
    same((await translate(saxpy)).entryPoint, "main");
  },

  async droppedHandles(device) {
    const kept = await device.buffer(new Uint32Array([7]));
    let collected = false;
    const registry = new FinalizationRegistry(() => (collected = true));
    while (!collected) {
      registry.register(await kept.view(0), null);
      await new Promise((next) => setTimeout(next, 0, new ArrayBuffer(8 << 20)));
    }
    same(await kept.read(), new Uint32Array([7]));
  },

  async recoversFromATrap(device) {
    const { prototype } = Reflect.get(globalThis, "Go");
    const resume = prototype._resume;
    prototype._resume = () => {
      prototype._resume = resume;
      throw new WebAssembly.RuntimeError("unreachable");
    };
    await refused(device.wait(), "device-lost", "unreachable");
    await refused(device.buffer(Float32Array, 1), "device-lost", "open a device again");
    same((await translate(saxpy)).entryPoint, "main");
  },

  async printingAndFindings() {
    let printed = "";
    const device = await open({ device: "cpu:check", onPrint: (text) => (printed += text) });
    const kernel = await device.compile(shader(`#extension GL_EXT_debug_printf : enable
      buffer B { uint v[]; };
      void main() { debugPrintfEXT("v%d", 7); v[9] = 1u; }`));
    await kernel.run(1, { v: await device.buffer(Uint32Array, 1) });
    const error = await refused(device.wait(), "run", "out of range");
    same([error.diagnostics[0].line, printed.includes("v7")], [5, true]);
    await device.close();
  },
};

/** @param {string} name @param {string} selector */
export async function run(name, selector) {
  const device = await open({ device: selector });
  same(device.info.backend, selector);
  await cases[name](device).finally(() => device.close());
}
