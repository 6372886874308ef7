// Tandem's WebGPU script: the JavaScript side of the browser binding.
// binding/commands.go describes the commands. The file is embedded in the program,
// and package pagescript finds it there by its first and last words. A page that
// lacks the module evaluates it as a function's body, so it imports nothing.

/** @typedef {(key: number, fault: number, message: string) => void} Report */

/**
 * Takes over a device.
 * @param {GPUDevice} device
 * @param {Report} report is called once with each key that is given out here,
 *   with key 0 when the device is lost, and with key -1 for a stray error.
 */
export function attach(device, report) {
  const INVALID = 1, OUT_OF_MEMORY = 2, LOST = 3;
  const COMPUTE = 4;
  const queue = device.queue;
  /** @type {any[]} by binding.ID */
  const objects = [];
  /** @type {Map<GPUBuffer, Uint8Array>} a buffer's range can be taken only once for each mapping */
  const mapped = new Map();
  /** @type {Set<GPUBuffer>} the application's buffers, which are not ours to destroy */
  const borrowed = new Set();

  /** @type {any[]} by the numbers of webgpu.h */
  const formats = ("_ r8unorm r8snorm r8uint r8sint r16uint r16sint r16float rg8unorm rg8snorm rg8uint rg8sint " +
    "r32float r32uint r32sint rg16uint rg16sint rg16float rgba8unorm _ rgba8snorm rgba8uint rgba8sint _ _ " +
    "rgb10a2uint rgb10a2unorm rg11b10ufloat _ rg32float rg32uint rg32sint rgba16uint rgba16sint rgba16float " +
    "rgba32float rgba32uint rgba32sint").split(" ");
  const norm16 = ["_", "r16unorm", "r16snorm", "rg16unorm", "rg16snorm", "rgba16unorm", "rgba16snorm"];
  /** @type {Record<string, any[]>} */
  const names = {
    dimension: ["_", "1d", "2d", "2d-array", "cube", "cube-array", "3d"],
    address: ["repeat", "mirror-repeat", "clamp-to-edge"],
    filter: ["nearest", "linear"],
    buffer: ["_", "uniform", "storage", "read-only-storage"],
    sample: ["_", "float", "unfilterable-float", "depth", "sint", "uint"],
    access: ["_", "write-only", "read-only", "read-write"],
  };

  // The state of the replay in progress. The views are of WebAssembly's memory,
  // and are dead once it grows, so none outlives a call from Go.
  /** @type {Uint32Array} */
  let w = new Uint32Array(0);
  /** @type {any} */
  let data;
  /** @type {any} */
  let encoder;
  /** @type {any} */
  let pass;
  /** @type {Promise<unknown>[]} */
  let waits = [];

  const format = (/** @type {number} */ code) => code > 0xffff ? norm16[code & 0xffff] : formats[code];
  const wide = (/** @type {number} */ i) => w[i] + w[i + 1] * 2 ** 32;
  const real = (/** @type {number} */ i) => new Float32Array(w.buffer, w.byteOffset + 4 * i, 1)[0];
  const triple = (/** @type {number} */ i) => [w[i], w[i + 1], w[i + 2]];
  const corner = (/** @type {number} */ i) => ({ texture: objects[w[i]], mipLevel: w[i + 1], origin: triple(i + 2) });
  const rows = (/** @type {number} */ i) =>
    ({ buffer: objects[w[i]], offset: wide(i + 1), bytesPerRow: w[i + 3], rowsPerImage: w[i + 4] });
  const encode = () => encoder ??= device.createCommandEncoder();

  /**
   * Lists the six-word items between two words.
   * @param {number} from @param {number} to @param {(i: number) => any} item
   */
  function items(from, to, item) {
    const list = [];
    for (let i = from; i < to; i += 6) list.push(item(i));
    return list;
  }

  /** @param {number} i */
  function layoutEntry(i) {
    const type = w[i + 2], viewDimension = names.dimension[w[i + 4]];
    const resource = [
      { buffer: { type: names.buffer[type], hasDynamicOffset: w[i + 3] !== 0 } },
      { sampler: {} },
      { texture: { sampleType: names.sample[type], viewDimension } },
      { storageTexture: { access: names.access[type], format: format(w[i + 5]), viewDimension } },
    ][w[i + 1]];
    return { binding: w[i], visibility: COMPUTE, ...resource };
  }

  /** @param {number} i */
  function groupEntry(i) {
    const object = objects[w[i + 1]], size = wide(i + 4);
    return { binding: w[i], resource: size ? { buffer: object, offset: wide(i + 2), size } : object };
  }

  /** @param {number} id */
  function release(id) {
    const object = objects[id];
    objects[id] = undefined;
    mapped.delete(object);
    if (!borrowed.delete(object)) object?.destroy?.();
  }

  // Firefox looks for finished work every 100 ms, and at each submission (its bug 1870699).
  const polls = navigator.userAgent.includes("Firefox/");
  let unfinished = 0, latest = 0, timer = 0;

  /** Submits nothing, until the work ends: at first often, then after an eighth of the time so far. */
  function poll() {
    const delay = (performance.now() - latest) / 8;
    if (!open || !unfinished) return;
    queue.submit([]);
    timer = setTimeout(poll, Math.min(Math.max(delay, 1), 100));
  }

  /** @param {Promise<unknown>} work */
  function hurry(work) {
    if (!polls) return work;
    unfinished++;
    latest = performance.now();
    clearTimeout(timer);
    timer = setTimeout(poll, 1);
    return work.finally(() => unfinished--);
  }

  const QUERIES = 4, SET_GROUP = 16, DISPATCH = 17;
  const setGroup = (/** @type {number} */ i, /** @type {number} */ end) => pass.setBindGroup(0, objects[w[i]], w, i + 1, end - i - 1);
  const dispatch = (/** @type {number} */ i) => pass.dispatchWorkgroups(w[i], w[i + 1], w[i + 2]);

  /** @type {((i: number, end: number) => unknown)[]} by operation; i is the first argument */
  const operations = [
    (i) => objects[w[i]] = device.createBuffer({ usage: w[i + 1], size: wide(i + 2) }),
    (i) => objects[w[i]] = device.createTexture({
      usage: w[i + 1], dimension: names.dimension[w[i + 2]], format: format(w[i + 3]), size: triple(i + 4), mipLevelCount: w[i + 7],
    }),
    (i) => objects[w[i]] = objects[w[i + 1]].createView({
      dimension: names.dimension[w[i + 2]],
      baseMipLevel: w[i + 3], mipLevelCount: w[i + 4], baseArrayLayer: w[i + 5], arrayLayerCount: w[i + 6],
    }),
    (i) => objects[w[i]] = device.createSampler({
      addressModeU: names.address[w[i + 1]], addressModeV: names.address[w[i + 2]], addressModeW: names.address[w[i + 3]],
      magFilter: names.filter[w[i + 4]], minFilter: names.filter[w[i + 5]], mipmapFilter: names.filter[w[i + 6]],
      lodMinClamp: real(i + 7), lodMaxClamp: real(i + 8),
    }),
    (i) => objects[w[i]] = device.createQuerySet({ type: "timestamp", count: w[i + 1] }),
    (i, end) => objects[w[i]] = device.createBindGroupLayout({ entries: items(i + 1, end, layoutEntry) }),
    (i, end) => objects[w[i]] = device.createBindGroup({ layout: objects[w[i + 1]], entries: items(i + 2, end, groupEntry) }),
    (i) => release(w[i]),

    (i) => queue.writeBuffer(objects[w[i]], wide(i + 1), data ?? w, 0, w[i + 3]),
    (i) => {
      const buffer = objects[w[i]], size = w[i + 2];
      waits.push(hurry(buffer.mapAsync(w[i + 1], 0, size)).then(() => mapped.set(buffer, new Uint8Array(buffer.getMappedRange(0, size)))));
    },
    (i) => {
      mapped.delete(objects[w[i]]);
      objects[w[i]].unmap();
    },
    () => waits.push(hurry(queue.onSubmittedWorkDone())),
    () => {
      queue.submit([encoder.finish()]);
      encoder = undefined;
    },

    (i) => pass = encode().beginComputePass(w[i] ? {
      timestampWrites: { querySet: objects[w[i]], beginningOfPassWriteIndex: w[i + 1], endOfPassWriteIndex: w[i + 1] + 1 },
    } : undefined),
    () => pass.end(),
    (i) => pass.setPipeline(objects[w[i]]),
    setGroup,
    dispatch,
    (i) => pass.dispatchWorkgroupsIndirect(objects[w[i]], wide(i + 1)),

    (i) => encode().copyBufferToBuffer(objects[w[i + 3]], wide(i + 4), objects[w[i]], wide(i + 1), wide(i + 6)),
    (i) => encode().clearBuffer(objects[w[i]], wide(i + 1), wide(i + 3)),
    (i) => encode().copyBufferToTexture(rows(i + 5), corner(i), triple(i + 10)),
    (i) => encode().copyTextureToBuffer(corner(i), rows(i + 5), triple(i + 10)),
    (i) => encode().copyTextureToTexture(corner(i + 5), corner(i), triple(i + 10)),
    (i) => encode().resolveQuerySet(objects[w[i + 1]], 0, w[i + 2], objects[w[i]], 0),
  ];

  /**
   * Runs some calls, and reports under key when they and their waits have ended.
   * @param {number} key @param {() => void} calls
   * @param {GPUErrorFilter[]} filters the errors that the calls can raise, causes last
   */
  function watch(key, calls, filters) {
    for (const filter of filters) device.pushErrorScope(filter);
    try {
      calls();
    } catch (thrown) {
      waits.push(Promise.reject(thrown));
    }
    const scopes = filters.map(() => device.popErrorScope().then((error) => error && Promise.reject(error)));
    Promise.allSettled([...scopes, ...waits]).then(async (outcomes) => {
      const failure = outcomes.find((outcome) => outcome.status === "rejected");
      if (!failure) return report(key, 0, "");
      const error = failure.reason;
      // A lost device rejects a map before it says that it is lost.
      if (error?.name === "AbortError" || error?.name === "OperationError") {
        await Promise.race([device.lost, new Promise((resolve) => setTimeout(resolve, 100))]);
      }
      report(key, error instanceof GPUOutOfMemoryError || error instanceof RangeError ? OUT_OF_MEMORY : INVALID, String(error?.message ?? error));
    });
    waits = [];
    data = encoder = pass = undefined;
  }

  function replay() {
    for (let i = 0; i < w.length;) {
      const end = i + 1 + (w[i] >>> 8);
      const op = w[i] & 0xff;
      // Called by name, the two operations of a hot loop can be inlined.
      if (op === DISPATCH) dispatch(i + 1);
      else if (op === SET_GROUP) setGroup(i + 1, end);
      else operations[op](i + 1, end);
      i = end;
    }
  }

  /**
   * Go's js.CopyBytesToJS calls set with a view of its memory. This array keeps
   * no copy: it hands the view on.
   * @param {(bytes: Uint8Array) => void} take
   */
  const inlet = (take) => Object.defineProperties(new Uint8Array(0), { length: { value: 2 ** 32 }, set: { value: take } });

  /** @param {GPUShaderModule} module @param {Error} error */
  async function explain(module, error) {
    const { messages } = await module.getCompilationInfo();
    const lines = messages.filter((m) => m.type === "error").map((m) => `wgsl:${m.lineNum}:${m.linePos}: ${m.message}`);
    throw lines.length ? new Error(lines.join("\n")) : error;
  }

  const onError = (/** @type {Event} */ event) => report(-1, INVALID, /** @type {GPUUncapturedErrorEvent} */ (event).error.message);
  let open = true, lastKey = 0;
  device.addEventListener("uncapturederror", onError);
  device.lost.then((info) => report(0, LOST, `${info.reason}: ${info.message}`));

  return {
    device,
    objects,
    // Keys count the calls of commands and pipeline, from 1.
    data: inlet((bytes) => data = bytes),
    commands: inlet((bytes) => {
      w = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
      // Allocations come in lists of their own. One that fails elsewhere still
      // shows, as an invalid object.
      watch(++lastKey, replay, (w[0] & 0xff) <= QUERIES ? ["validation", "out-of-memory"] : ["validation"]);
    }),
    /** @param {number} id @param {string} code @param {string} entryPoint @param {number} group */
    pipeline(id, code, entryPoint, group) {
      watch(++lastKey, () => {
        const module = device.createShaderModule({ code });
        const layout = group ? device.createPipelineLayout({ bindGroupLayouts: [objects[group]] }) : "auto";
        // If Go gives up waiting, the id may name something else by then.
        const mark = objects[id] = {};
        waits.push(device.createComputePipelineAsync({ layout, compute: { module, entryPoint } }).then(
          (made) => open && objects[id] === mark && (objects[id] = made),
          (error) => explain(module, error)));
      }, ["validation", "internal", "out-of-memory"]);
    },
    /** @param {number} id @param {number} offset */
    mapped: (id, offset) => mapped.get(objects[id])?.subarray(offset),
    /** @param {number} id @param {GPUBuffer} buffer */
    borrow(id, buffer) {
      borrowed.add(objects[id] = buffer);
    },
    /** @param {boolean} destroy says whether the device is ours. */
    close(destroy) {
      open = false;
      report = () => {};
      device.removeEventListener("uncapturederror", onError);
      objects.forEach((_, id) => release(id));
      if (destroy) device.destroy();
    },
  };
}
// End of Tandem's WebGPU script.
