// Starts the program, and reports its output and its end to the runner.

import { nodeGlobals } from "./files.js";

/** The globals that wasm_exec.js and the runner add. @type {any} */
const host = globalThis;

/** The status of a program that the JavaScript engine stopped, as of one that panicked. */
const fatalStatus = 2;

/** Bytes a report, well under the engine's limit on a call's arguments. */
const reportSize = 16384;

/**
 * @param {number} fd 1 or 2
 * @param {Uint8Array} bytes
 */
function print(fd, bytes) {
  for (let at = 0; at < bytes.length; at += reportSize) {
    host.tandemReport(fd + btoa(String.fromCharCode(...bytes.subarray(at, at + reportSize))));
  }
}

/** @param {number} status */
function exit(status) {
  host.tandemReport(`x${status}`);
}

/** Firefox's stacks do not begin with the message. @param {Error} error */
const withStack = (error) => error.stack?.startsWith(error.name) ? error.stack : `${error}\n${error.stack ?? ""}`;

/**
 * @param {string} what
 * @param {unknown} error
 */
function complain(what, error) {
  const text = error instanceof Error ? withStack(error) : String(error);
  print(2, new TextEncoder().encode(`${what}: ${text}\n`));
}

/** @param {unknown} error */
function fail(error) {
  complain("fatal JavaScript error", error);
  exit(fatalStatus);
}

/** Does over a socket what Chromium does over its debugging pipe. */
async function connect() {
  const socket = new WebSocket(`ws://${location.host}${location.pathname}reports`);
  await new Promise((open) => socket.onopen = open);
  host.tandemReport = (/** @type {string} */ report) => socket.send(report);
  for (const [name, fd] of Object.entries({ log: 1, info: 1, debug: 1, warn: 2, error: 2 })) {
    host.console[name] = (/** @type {unknown[]} */ ...args) => print(fd, new TextEncoder().encode(`${args.map(String).join(" ")}\n`));
  }
}

async function run() {
  if (!host.tandemReport) {
    await connect();
  }
  const { argv, env, cwd } = await (await fetch("process.json")).json();
  const { fs, process, path } = nodeGlobals(cwd, print);
  Object.assign(host.fs, fs);
  Object.assign(host.process, process);
  Object.assign(host.path, path);

  const go = Object.assign(new host.Go(), { argv, env, exit });
  const module = await WebAssembly.compileStreaming(fetch("main.wasm"));
  if (!WebAssembly.Module.imports(module).some((entry) => entry.module === "gojs")) {
    complain("tandem", "this is not a Go program for the browser: build it with GOOS=js GOARCH=wasm");
    exit(1);
    return;
  }
  await go.run(await WebAssembly.instantiate(module, go.importObject));
}

addEventListener("error", (event) => fail(event.error ?? event.message));
addEventListener("unhandledrejection", ({ reason }) => {
  // A page outlives a rejected promise, but Go cannot go on after a trap or a stack overflow.
  if (reason instanceof Error && reason.stack?.includes("wasm-function")) {
    fail(reason);
  } else {
    complain("unhandled promise rejection", reason);
  }
});
run().catch(fail);
