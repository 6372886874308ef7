// What a run has computed: an image on the stage, a page of a buffer, and printed lines.

/** @import { Choice, Job, View } from "./types.js" */
import { byId, element, offer } from "./dom.js";

const maxPrinted = 20000;

/** The pointer's place in texels, and whether it is pressed. */
export const pointer = [0, 0, 0];

/** @type {HTMLCanvasElement} */
export const canvas = byId("stage").querySelector("canvas");
canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointerleave = (event) => {
  // The picture is centred in the element, and keeps its shape.
  const scale = Math.max(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight);
  pointer[0] = (event.offsetX - canvas.clientWidth / 2) * scale + canvas.width / 2;
  pointer[1] = (event.offsetY - canvas.clientHeight / 2) * scale + canvas.height / 2;
  pointer[2] = event.type === "pointerleave" ? 0 : event.buttons & 1;
};

/** @param {() => void} listener called when the user asks to see something else */
export function onLook(listener) {
  byId("listed").oninput = byId("first").oninput = byId("shown").oninput = listener;
}

/** @returns {Choice} */
export const choice = () => ({ image: byId("shown").value, buffer: byId("listed").value, from: Math.floor(byId("first").valueAsNumber) || 0 });

/** Empties the panels for another shader. */
export function forgetResults() {
  for (const id of ["stage", "shown", "save-picture", "buffers"]) byId(id).hidden = true;
  for (const id of ["listed", "shown", "table", "extent"]) byId(id).replaceChildren();
  byId("first").value = "0";
  forgetPrinted();
}

export function forgetPrinted() {
  byId("printed").hidden = true;
  byId("printed").lastChild.textContent = "";
}

/** Fades what is on view, and keeps it from being saved, while it is not the result of the latest run. @param {boolean} stale */
export function setStale(stale) {
  byId("side").classList.toggle("stale", stale);
  for (const id of ["save-picture", "save-csv", "save-bin"]) byId(id).disabled = stale;
}

/** Offers a job's buffers and images, and at first one that is written. @param {Job} job */
export function listResults({ images, buffers }) {
  const flat = images.filter(({ size: [, , depth = 1], kind }) => depth === 1 && kind !== "3d" && kind !== "1d-array");
  const names = (/** @type {{name: string}[]} */ all) => all.map(({ name }) => name);
  offer(byId("shown"), names(flat), flat.findLast(({ written }) => written)?.name);
  offer(byId("listed"), names(buffers), buffers.find(({ written }) => written)?.name);
  byId("shown").hidden = flat.length < 2;
  byId("save-picture").hidden = flat.length === 0;
  if (flat.length === 0) byId("stage").hidden = true;
  byId("buffers").hidden = buffers.length === 0;
}

/** @param {View} view */
export function showResults({ bitmap, page }) {
  if (bitmap) {
    byId("stage").hidden = false;
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height }).getContext("2d")?.drawImage(bitmap, 0, 0);
    bitmap.close();
    canvas.classList.toggle("coarse", canvas.width * 2 <= canvas.clientWidth);
  }
  if (page) {
    const line = (/** @type {string[]} */ [title, ...cells], /** @type {"td" | "th"} */ tag) =>
      element("tr", {}, element("th", {}, title), ...cells.map((text) => element(tag, {}, text)));
    byId("table").replaceChildren(element("thead", {}, line(["", ...page.columns], "th")), element("tbody", {}, ...page.lines.map((cells) => line(cells, "td"))));
    byId("extent").textContent = page.extent;
  }
}

/** Adds what debugPrintfEXT printed, and keeps the latest. @param {string} text */
export function print(text) {
  const lines = byId("printed").lastChild;
  lines.textContent = (lines.textContent + text).slice(-maxPrinted);
  byId("printed").hidden = false;
}
