// The page of the device "browser". It passes messages between a socket and replay.js.
//
// It first sends the device's facts, or an error, as JSON. After that:
//
//   from Go                                    to Go
//   binary: a count of words, the commands'    a report, as JSON
//     words, and their data
//   {id, wgsl, entry, layout}                  a report
//   {id, offset, size}                         binary: that range of a mapped buffer

import { attach } from "../internal/browser/replay.js";

/**
 * Copies an object whose values are getters on its prototype.
 * @param {any} object
 */
const plain = (object) => Object.fromEntries(Object.keys(Object.getPrototypeOf(object)).map((name) => [name, object[name]]));

const socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
socket.binaryType = "arraybuffer";
const send = (/** @type {object} */ message) => socket.send(JSON.stringify(message));

async function relay() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("the browser offers no WebGPU adapter; update it, or check TANDEM_BROWSER_FLAGS");
  const device = await adapter.requestDevice({
    requiredFeatures: /** @type {GPUFeatureName[]} */ ([...adapter.features]),
    requiredLimits: plain(adapter.limits),
  });
  send({
    userAgent: navigator.userAgent, features: [...device.features], language: [...navigator.gpu.wgslLanguageFeatures ?? []],
    limits: plain(device.limits), info: plain(adapter.info),
  });

  const script = attach(device, (key, fault, message) => send({ key, fault, message }));
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) {
      const size = 4 * new Uint32Array(data, 0, 1)[0];
      if (data.byteLength > 4 + size) script.data.set(new Uint8Array(data, 4 + size));
      return script.commands.set(new Uint8Array(data, 4, size));
    }
    const call = JSON.parse(data);
    if ("wgsl" in call) return script.pipeline(call.id, call.wgsl, call.entry, call.layout);
    let bytes = new Uint8Array(0);
    try {
      bytes = /** @type {Uint8Array<ArrayBuffer>} */ (script.mapped(call.id, call.offset)).subarray(0, call.size);
    } catch {
      // The buffer is no longer mapped, which the empty answer says.
    }
    socket.send(bytes);
  };
}

socket.onopen = () => relay().catch((error) => send({ error: error.message }));
