// The page's end of worker.js.

/** @import { methods } from "./worker.js" */
import { TandemError } from "./tandem.js";

/** What the calls of a runner that was stopped are rejected with. */
export class Stopped extends Error {}

export class Runner {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** The worker answers in order. @type {{resolve: (result: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {Error | undefined} */
  #ended;

  /** @param {(text: string) => void} onPrint */
  constructor(onPrint) {
    this.#worker.onmessage = ({ data: { printed, result, error } }) => {
      if (this.#ended) return;
      if (printed) onPrint(printed);
      else if (error) this.#waiting.shift()?.reject(new TandemError(error.kind, error.message, error.diagnostics));
      else this.#waiting.shift()?.resolve(result);
    };
    this.#worker.onerror = ({ message }) => this.stop(new TandemError("load", message || "the playground's files did not load; is tandem play still running?"));
  }

  /**
   * @template {keyof typeof methods} Method
   * @param {Method} method @param {Parameters<typeof methods[Method]>} args
   * @returns {Promise<Awaited<ReturnType<typeof methods[Method]>>>}
   */
  call(method, ...args) {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#worker.postMessage({ method, args });
      this.#waiting.push({ resolve, reject });
    });
  }

  /** @param {Error} reason */
  stop(reason = new Stopped("the run was stopped")) {
    this.#ended ??= reason;
    this.#worker.terminate();
    for (const { reject } of this.#waiting.splice(0)) reject(reason);
  }
}
