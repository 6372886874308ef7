// The lists of examples and of the user's shaders, and what is said about the one on view.

/** @import { Example } from "./types.js" */
/** @import { Shader, Shelf } from "./shelf.js" */
import { byId, element, say } from "./dom.js";
import { canvas } from "./results.js";
import { keepText, recallText } from "./store.js";

/** @param {Example[]} gallery */
export function listExamples(gallery) {
  byId("gallery").append(...gallery.map(({ id, title }) => element("a", { href: `#${id}` }, title)));
}

/** Keeps a small copy of the picture on the stage, for the list. It is no loss if there is no room. @param {Shader} shader */
export function keepPreview({ id, own, seen }) {
  if (!own || seen === null) return;
  const small = element("canvas", { width: 48, height: 32 });
  small.getContext("2d")?.drawImage(canvas, 0, 0, small.width, small.height);
  keepText(`preview:${id}`, byId("stage").hidden ? null : small.toDataURL("image/jpeg"));
}

/** What the list shows. It stays while that holds, since replacing a link between a press and its release loses the click. */
let listed = "";

/** @param {Shelf} shelf @param {Shader} shown */
export function showLibrary(shelf, shown) {
  const own = shelf.own().map(({ id, name, example }) => ({ id, name: name || "Untitled", example, preview: recallText(`preview:${id}`) }));
  const link = (/** @type {typeof own[0]} */ { id, name, preview }) =>
    element("a", { href: `#${id}`, title: name }, ...preview ? [element("img", { src: preview, alt: "" })] : [], element("span", {}, name));
  if (listed !== (listed = JSON.stringify([own, shown.id]))) {
    byId("mine").replaceChildren(...own.map(link));
    const copies = own.filter(({ example }) => example === shown.id);
    byId("copies").hidden = copies.length === 0;
    byId("copies").replaceChildren("Started from this example:", ...copies.map((copy) => link({ ...copy, preview: null })));
  }
  for (const a of document.querySelectorAll("nav a")) a.ariaCurrent = String(a.getAttribute("href") === `#${shown.id}`);
  byId("name").hidden = byId("delete").hidden = !shown.own;
  if (byId("name").value !== shown.name) byId("name").value = shown.name;
  document.title = `${shown.name || "Untitled"} · Tandem playground`;

  const unsaved = shelf.unsaved().map(({ name, refused }) => (refused.text ? `“${name}”` : `the pictures of “${name}”`));
  say("unsaved", unsaved.length === 0 ? "" : `The browser refuses to store ${unsaved.join(" and ")}: its storage is full or blocked, so a reload would lose your edits. ` +
    "Use Save GLSL or Copy link, or delete a shader to make room.");
}
