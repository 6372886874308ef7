// What a session has computed: an image on the stage, a page of a buffer, and printed lines.

/** @import { Session } from "./session.js" */
import { byId, element, offer } from "./dom.js";
import { tableOf, textAt } from "./memory.js";

const pageRows = 64;
const maxColumns = 64;
const maxPrinted = 20000;

/** The pointer's place in texels, and whether it is pressed. */
export const pointer = [0, 0, 0];

const menu = element("select", { ariaLabel: "Buffer to show" });
const first = element("input", { type: "number", min: "0", step: String(pageRows), value: "0", ariaLabel: "First row" });
const extent = element("span");
const table = element("table");
byId("buffers").append(
  element("div", { className: "bar" }, element("h2", {}, "Buffer"), menu, element("small", {}, "from row"), first, extent),
  element("div", { className: "scroll", tabIndex: 0 }, table));

/** @param {() => void} listener called when the user asks to see something else */
export function onLook(listener) {
  menu.oninput = first.oninput = byId("shown").oninput = listener;
}

/** A canvas keeps its first kind of context, so each device needs a new one. */
export function replaceCanvas() {
  const canvas = element("canvas", { role: "img", ariaLabel: "The shader's image" });
  canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointerleave = (event) => {
    // The picture is centred in the element, and keeps its shape.
    const scale = Math.max(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight);
    pointer[0] = (event.offsetX - canvas.clientWidth / 2) * scale + canvas.width / 2;
    pointer[1] = (event.offsetY - canvas.clientHeight / 2) * scale + canvas.height / 2;
    pointer[2] = event.type === "pointerleave" ? 0 : event.buttons & 1;
  };
  byId("stage").replaceChildren(canvas);
}

/** Empties the panels for another example. */
export function forgetResults() {
  for (const id of ["stage", "shown", "buffers", "printed"]) byId(id).hidden = true;
  for (const choices of [menu, byId("shown")]) choices.replaceChildren();
  first.value = "0";
}

/** Offers a new session's buffers and images, and at first the last that is written. @param {Session} session */
export function listResults({ plan, images, buffers }) {
  const written = (/** @type {string} */ kind) => plan.inputs.filter((input) => input.kind === kind && input.written);
  const flat = [...images].filter(([, image]) => image.depth === 1).map(([name]) => name);
  offer(byId("shown"), flat, written("image").findLast(({ name }) => flat.includes(name))?.name);
  offer(menu, [...buffers.keys()], written("buffer")[0]?.name);
  byId("stage").hidden = flat.length === 0;
  byId("shown").hidden = flat.length < 2;
  byId("buffers").hidden = buffers.size === 0;
  byId("printed").hidden = true;
  byId("printed").lastChild.textContent = "";
}

/** @param {Session} session */
export async function showImage(session) {
  const image = session.images.get(byId("shown").value);
  const canvas = byId("stage").firstChild;
  await image?.show(canvas);
  canvas.classList.toggle("coarse", canvas.width * 2 <= canvas.clientWidth);
}

/** Reads only the rows on view. @param {Session} session */
export async function showBuffer({ plan, buffers }) {
  const buffer = buffers.get(menu.value);
  const members = plan.inputs.find(({ name }) => name === menu.value)?.binding?.members;
  if (!buffer || !members) return;
  const { head, row, start, stride, fixed } = tableOf(members);
  const rows = fixed || Math.floor((buffer.length - start) / stride);
  const from = Math.max(0, Math.min(Math.floor(first.valueAsNumber) || 0, rows - 1));
  const count = Math.min(pageRows, rows - from);
  const read = async (/** @type {number} */ at, /** @type {number} */ bytes) => new DataView((await buffer.read(at, Math.min(at + bytes, buffer.length))).buffer);
  const [before, page] = await Promise.all([read(0, start), read(start + from * stride, count * stride)]);
  const columns = row.slice(0, maxColumns);
  const line = (/** @type {string} */ title, /** @type {string[]} */ cells, /** @type {"td" | "th"} */ tag = "td") =>
    element("tr", {}, element("th", {}, title), ...cells.map((text) => element(tag, {}, text)));
  table.replaceChildren(
    element("thead", {}, line("", columns.map(({ name }) => name), "th")),
    element("tbody", {},
      ...head.slice(0, pageRows).map((slot) => line(slot.name, [textAt(before, slot, 0)])),
      ...Array.from({ length: count }, (_, i) => line(String(from + i), columns.map((slot) => textAt(page, slot, i * stride))))));
  extent.textContent = `${from}–${from + count - 1} of ${rows}${row.length > maxColumns ? `, first ${maxColumns} columns` : ""}`;
}

/** Adds what debugPrintfEXT printed, and keeps the latest. @param {string} text */
export function print(text) {
  const lines = byId("printed").lastChild;
  lines.textContent = (lines.textContent + text).slice(-maxPrinted);
  byId("printed").hidden = false;
}
