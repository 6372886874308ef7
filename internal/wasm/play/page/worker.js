// The worker that holds the device. The page stays alive whatever a shader does here, and stops a run by ending the worker.

/** @import { Device } from "./tandem.js" */
/** @import { Choice, Job, Values, View } from "./types.js" */
import { Session } from "./session.js";
import { open } from "./tandem.js";

/** @type {Device} */
let device;
/** @type {Session} */
let session;
const canvas = new OffscreenCanvas(1, 1);

/** What the page can call, through runner.js. */
export const methods = {
  /** @param {string} selector */
  async open(selector) {
    device = await open({ device: selector, onPrint: (printed) => postMessage({ printed }) });
    return device.info;
  },

  /** @param {Job} job @param {Map<string, ImageData>} pictures @param {number} rounds */
  async start(job, pictures, rounds) {
    await session?.close();
    session = new Session(device, job, rounds);
    await session.allocate(pictures);
  },

  /** @param {"once" | "frame" | "redraw"} part @param {Values} values */
  run: (part, values) => session.run(part, values),

  /** @param {Choice} choice @returns {Promise<View>} */
  async look({ image, buffer, from }) {
    const shown = session.images.get(image);
    await shown?.show(canvas);
    const bitmap = shown && canvas.transferToImageBitmap();
    return { bitmap, page: session.buffers.has(buffer) ? await session.page(buffer, from) : undefined };
  },

  /** @param {string} name */
  png: async (name) => session.images.get(name)?.png(),
  /** @param {string} name */
  csv: (name) => session.csv(name),
  /** @param {string} name */
  bin: async (name) => new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (await session.buffers.get(name)?.read())]),
};

/** Calls take turns, so that a file is never saved from half a frame. */
let turn = Promise.resolve();

onmessage = ({ data: { method, args } }) => {
  turn = turn.then(async () => {
    try {
      const result = await Reflect.get(methods, method)(...args);
      postMessage({ result }, { transfer: result?.bitmap ? [result.bitmap] : [] });
    } catch (/** @type {any} */ error) {
      postMessage({ error: { kind: error.kind ?? "invalid", message: error.message, diagnostics: error.diagnostics ?? [] } });
    }
  });
};
