// The browser's local storage, which may be full or blocked, and the gallery.

/** @import { Example } from "./types.js" */
import { readPass } from "./project.js";

const prefix = "tandem-play:";

/** @param {string} key @returns {string | null} */
export function recallText(key) {
  try {
    return localStorage.getItem(prefix + key);
  } catch {
    return null; // Storage is blocked.
  }
}

/** Returns whether the browser took it. @param {string} key @param {string | null} text null to forget */
export function keepText(key, text) {
  try {
    if (text === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, text);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} key */
export function recall(key) {
  try {
    return JSON.parse(recallText(key) ?? "null");
  } catch {
    return null; // It holds something else.
  }
}

/** @param {string} key @param {unknown} value null to forget */
export const keep = (key, value) => keepText(key, value === null ? null : JSON.stringify(value));

/** @param {string} start */
export function keysThatStart(start) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix + start)).map((key) => key.slice(prefix.length));
  } catch {
    return []; // Storage is blocked.
  }
}

/** @param {string} name */
export async function ownFile(name) {
  const reply = await fetch(name);
  if (!reply.ok) throw new Error(`the server answered ${reply.status} for ${name}`);
  return reply.text();
}

/** @returns {Promise<Example[]>} */
export async function loadGallery() {
  /** @type {Example[]} */
  const listed = JSON.parse(await ownFile("gallery/index.json"));
  return Promise.all(listed.map(async (example) => ({
    ...example, source: await ownFile(`gallery/${example.id}.comp`), inputs: {},
    passes: example.passes.map((pass) => readPass({ ...pass, preset: true })),
  })));
}
