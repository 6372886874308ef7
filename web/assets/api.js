// Asks the server about one kernel or resource.

import { redraw } from "./redraw.js";
import { encode } from "./route.js";

/** @import { Params } from "./route.js" */

/**
 * @template T
 * @typedef {object} Answer
 * @property {T} [result] the latest, which stays while a newer one is fetched
 * @property {Params} params those that gave the result
 * @property {number} at when the result was asked for, by performance.now
 * @property {boolean} outdated the result is for other parameters than the latest
 * @property {string} error
 * @property {boolean} busy
 * @property {number} progress from 0 to 1
 */

/** @typedef {Answer<any> & {asked: string, stamp: unknown, due: number, used: boolean, stop: AbortController}} Entry */

/** A live answer is refreshed after this many milliseconds, or more if it is slow to get. */
const livePeriod = 400;
const restFactor = 4;
/** A question that failed is asked again after this long, as the cause may have passed. */
const retryPeriod = 1000;

/** @type {Map<string, Entry>} */
const entries = new Map();

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** Whether the server is the one that served the page, or has shown that it knows the token. */
let trusted = true;

/**
 * Asks whoever answers at the page's address to show that it knows the token, and until it has, sends the token nowhere.
 * @returns {Promise<"known" | "unknown" | "absent">}
 */
export async function identifyServer() {
  trusted = false;
  const challenge = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const response = await fetch(`api/proof?challenge=${challenge}`).catch(() => undefined);
  if (!response?.ok) return "absent";
  const proof = await response.text().catch(() => "");
  // Browsers give no cryptography to a page that came over plain HTTP from another machine.
  trusted = !token || !isSecureContext || proof === (await sign(challenge));
  return trusted ? "known" : "unknown";
}

/** @param {string} text */
async function sign(text) {
  const utf8 = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", utf8.encode(token), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const bytes = new Uint8Array(await crypto.subtle.sign("HMAC", key, utf8.encode(text)));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @param {string} endpoint
 * @param {Params} params
 */
export function address(endpoint, params = {}) {
  return new URL(`api/${endpoint}?${encode({ ...params, token: trusted ? token : "" })}`, location.href).href;
}

/**
 * @param {string} endpoint
 * @param {Params} params
 * @param {RequestInit} init
 * @param {(share: number) => void} [onProgress]
 */
export async function request(endpoint, params, init, onProgress) {
  if (!trusted) throw new Error("the connection is lost");
  return receive(address(endpoint, params), init, onProgress).catch((error) => {
    throw error instanceof TypeError ? new Error("the connection is lost") : error; // that is how fetch fails
  });
}

/**
 * @param {string} url
 * @param {RequestInit} init
 * @param {(share: number) => void} [onProgress]
 */
async function receive(url, init, onProgress) {
  const response = await fetch(url, init);
  if (!response.ok || !response.body) throw new Error((await response.text()).trim());
  if (response.headers.get("Content-Type") === "image/png") return createImageBitmap(await response.blob());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.map((json) => JSON.parse(json))) {
      if (line.Error) throw new Error(line.Error);
      if ("Result" in line) return line.Result;
      onProgress?.(line.Progress);
    }
  }
  throw new Error("the answer was cut short");
}

/**
 * Returns what is known of an answer now, and fetches it if need be. A view
 * calls this each time it is drawn; a question it stops asking is cancelled.
 * @param {string} subject what the answer is about; a result is never shown for another subject
 * @param {string} endpoint
 * @param {Params} params
 * @param {{live?: boolean, stamp?: unknown}} [freshness] a new stamp fetches the answer again
 * @returns {Answer<any>}
 */
export function ask(subject, endpoint, params, { live = false, stamp } = {}) {
  const name = `${endpoint} ${subject}`;
  const asked = String(encode(params));
  let entry = entries.get(name);
  if (!entry) {
    entry = { params, at: 0, outdated: false, error: "", busy: false, progress: 0, asked: "", stamp, due: 0, used: true, stop: new AbortController() };
    entries.set(name, entry);
  }
  const stale = entry.stamp !== stamp || ((live || entry.error !== "") && performance.now() >= entry.due);
  if (entry.asked !== asked || (stale && !entry.busy)) {
    entry.stop.abort();
    Object.assign(entry, { asked, stamp, outdated: String(encode(entry.params)) !== asked, busy: true, progress: 0, stop: new AbortController() });
    void fill(entry, endpoint, params);
  }
  entry.used = true;
  return entry;
}

/**
 * @param {Entry} entry
 * @param {string} endpoint
 * @param {Params} params
 */
async function fill(entry, endpoint, params) {
  const { signal } = entry.stop;
  const began = performance.now();
  const outcome = await request(endpoint, params, { signal }, (share) => {
    entry.progress = share;
    redraw();
  }).then(
    (result) => ({ result, params, at: began, error: "" }),
    (error) => ({ result: entry.outdated ? undefined : entry.result, error: String(error.message) }),
  );
  if (signal.aborted) return;
  const now = performance.now();
  Object.assign(entry, outcome, { busy: false, outdated: false, due: now + Math.max(outcome.error ? retryPeriod : livePeriod, restFactor * (now - began)) });
  redraw();
}

/** Forgets the questions that have not been asked since the last sweep. */
export function sweep() {
  for (const [name, entry] of entries) {
    if (!entry.used) {
      entry.stop.abort();
      entries.delete(name);
    }
    entry.used = false;
  }
}
