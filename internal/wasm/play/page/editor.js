// The GLSL editor: a plain textarea, with its own undo and selection, over a listing.

/** @import { Diagnostic } from "./tandem.js" */
import { byId, element } from "./dom.js";
import { showCode } from "./listing.js";

const pane = byId("glsl");
/** @type {HTMLTextAreaElement} */
const area = pane.querySelector("textarea");
const indent = "    ";

/** @type {Diagnostic[]} */
let marks = [];

/** @param {string} source */
export function setSource(source) {
  area.value = source;
  pane.scrollTo(0, 0);
  showDiagnostics([]);
}

/** @param {(source: string) => void} listener */
export function onEdit(listener) {
  area.addEventListener("input", () => {
    showCode(pane, area.value, marks);
    area.scrollTo(0, 0); // It may have scrolled before the listing grew to fit.
    listener(area.value);
  });
}

/** @param {Diagnostic[]} diagnostics */
export function showDiagnostics(diagnostics) {
  marks = diagnostics;
  showCode(pane, area.value, marks);
  byId("problems").hidden = marks.length === 0;
  byId("problems").replaceChildren(...marks.map((d) => element("li", { className: d.severity },
    element("button", { onclick: () => goTo(d) }, element("code", {}, d.line ? `${d.line}:${d.column}` : d.severity), d.message))));
}

/** @param {Diagnostic} place */
function goTo({ line, column }) {
  const lines = area.value.split("\n").slice(0, Math.max(line, 1));
  const last = [...lines.pop() ?? ""].slice(0, Math.max(column - 1, 0)).join("");
  const at = [...lines, last].join("\n").length;
  if (pane.hidden) byId("tab-glsl").click();
  area.focus({ preventScroll: true });
  area.setSelectionRange(at, at);
  pane.querySelectorAll(".line")[lines.length]?.scrollIntoView({ block: "center" });
}

/** Only this old call puts an edit in the browser's undo history. @param {string} text */
const type = (text) => document.execCommand("insertText", false, text);

const lineStart = () => area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;

/** Indents the selected lines, or takes a level away. @param {boolean} back */
function shift(back) {
  if (!back && area.selectionStart === area.selectionEnd) {
    type(indent);
    return;
  }
  const start = lineStart();
  area.selectionStart = start;
  const old = area.value.slice(start, area.selectionEnd);
  const text = back ? old.replace(/^( {1,4}|\t)/gm, "") : old.replace(/^(?=.)/gm, indent);
  if (text !== old) type(text);
  area.setSelectionRange(start, start + text.length);
}

/** After Escape, Tab moves the focus as usual, so the keyboard is never trapped. */
let escaped = false;

area.addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift") return;
  if (event.key === "Tab" && !escaped) {
    event.preventDefault();
    shift(event.shiftKey);
  } else if (event.key === "Enter") {
    event.preventDefault();
    const before = area.value.slice(lineStart(), area.selectionStart);
    type(`\n${before.match(/^\s*/)?.[0]}${before.trimEnd().endsWith("{") ? indent : ""}`);
  }
  escaped = event.key === "Escape";
});
