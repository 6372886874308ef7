// Loads and runs the Go program of a site made by `tandem build` or `tandem serve`.
// A page of your own needs only:  import { run } from "./loader.js"; run();

/**
 * @typedef {object} Program The contents of program.json.
 * @property {string} name
 * @property {string[]} [args]
 * @property {Record<string, string>} [env]
 * @property {string} [version] present under `tandem serve`
 */

/** @typedef {"building" | "failed" | "built"} BuildState Unless it is "built", a page runs an earlier build, or none. */

/** The globals that wasm_exec.js adds. @type {any} */
const host = globalThis;

/** @param {string} name a file beside this one */
async function download(name) {
  const reply = await fetch(new URL(name, import.meta.url));
  if (!reply.ok) {
    throw new Error(`${name} is missing from the site: the server answered ${reply.status}`);
  }
  return reply;
}

async function compile() {
  const reply = await download("main.wasm");
  // Streaming needs this exact media type, which not every host sends.
  return reply.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(reply)
    : WebAssembly.compile(await reply.arrayBuffer());
}

/** @param {string} name a script beside this one @param {string} source where it comes from */
async function load(name, source) {
  try {
    await import(new URL(name, import.meta.url).href);
  } catch (cause) {
    throw new Error(`${name} is missing from the site: ${source}`, { cause });
  }
}

/**
 * Passes Go's writes to listener as text, and still to the browser's console.
 * @param {(text: string, stream: "stdout" | "stderr") => void} listener
 */
function tapOutput(listener) {
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  const writeSync = host.fs.writeSync;
  host.fs.writeSync = (/** @type {number} */ fd, /** @type {Uint8Array} */ bytes) => {
    const stream = fd === 1 ? "stdout" : "stderr";
    listener(decoders[stream].decode(bytes, { stream: true }), stream);
    return writeSync(fd, bytes);
  };
}

/**
 * Rejects when a trap or a stack overflow stops Go, which happens in whichever callback resumed it.
 * @returns {Promise<never>}
 */
function trapped() {
  return new Promise((_, reject) => {
    const check = (/** @type {unknown} */ error) => {
      if (error instanceof WebAssembly.RuntimeError || error instanceof Error && /^(Range|Internal)Error$/.test(error.name) && error.stack?.includes("wasm")) {
        reject(error);
      }
    };
    addEventListener("error", (event) => check(event.error));
    addEventListener("unhandledrejection", (event) => check(event.reason));
  });
}

/**
 * Runs the program. Under `tandem serve` it also reloads the page after each build, and shows build errors.
 * @param {object} [options]
 * @param {(program: Program) => void} [options.onStart] called just before Go's main
 * @param {(text: string, stream: "stdout" | "stderr") => void} [options.onOutput]
 * @param {(state: BuildState) => void} [options.onBuild] called under `tandem serve`, at first and at each change
 * @returns {Promise<number>} the exit status; rejected if the program cannot load, or the engine stops it
 */
export async function run({ onStart, onOutput, onBuild } = {}) {
  /** @type {Program} */
  let program = await (await download("program.json")).json();
  if (program.version) {
    const live = await import("./live.js");
    program = await (await download(`program.json?token=${encodeURIComponent(live.token())}`)).json();
    live.followBuilds(program.version ?? "", onBuild);
  }
  if (program.version === "unbuilt") {
    return new Promise(() => {}); // The first good build reloads the page.
  }
  const [module] = await Promise.all([
    compile(),
    load("wasm_exec.js", "it comes with Go, in GOROOT/lib/wasm"),
    load("tandem_gpu.js", "tandem build writes it"),
  ]);
  if (onOutput) {
    tapOutput(onOutput);
  }
  let status = 0;
  const go = Object.assign(new host.Go(), {
    argv: [program.name, ...program.args ?? []],
    env: program.env ?? {},
    exit(/** @type {number} */ code) {
      status = code;
      // Go's script leaves its timers set, and each would throw.
      go._scheduledTimeouts.forEach(clearTimeout);
      go._scheduledTimeouts.clear();
    },
  });
  const instance = await WebAssembly.instantiate(module, go.importObject);
  onStart?.(program);
  await Promise.race([trapped(), go.run(instance)]);
  return status;
}
