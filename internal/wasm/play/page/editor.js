// The GLSL editor: a plain textarea over a listing. Undo is not the textarea's, but each shader's own, in history.js.

/** @import { Diagnostic } from "./tandem.js" */
import { byId, element } from "./dom.js";
import { showCode } from "./listing.js";

const pane = byId("glsl");
/** @type {HTMLTextAreaElement} */
const area = pane.querySelector("textarea");
const indent = "    ";

/** @type {Diagnostic[]} */
let marks = [];

/** The text before the edit under way, and where the selection began, if the browser has told of that edit. */
let before = "";
/** @type {number | undefined} */
let selected;
/** Where the last edit left the caret, and how many times it has jumped since the page loaded. */
let [caret, jumps] = [0, 0];

/** Shows another shader. @param {string} source */
export function setSource(source) {
  before = area.value = source;
  area.setSelectionRange(0, 0);
  pane.scrollTo(0, 0);
  showDiagnostics([]);
}

/** Shows another version of the shader, with the caret at the end of what differs. @param {string} source */
export function changeSource(source) {
  if (source === area.value) return;
  let [start, end] = [0, 0];
  const shorter = Math.min(source.length, area.value.length);
  while (start < shorter && source[start] === area.value[start]) start++;
  while (start + end < shorter && source.at(-1 - end) === area.value.at(-1 - end)) end++;
  before = area.value = source;
  area.setSelectionRange(source.length - end, source.length - end);
  showDiagnostics([]);
  const line = /** @type {HTMLElement} */ (pane.querySelectorAll(".line")[source.slice(0, start).split("\n").length - 1]);
  if (line.offsetTop < pane.scrollTop || line.offsetTop > pane.scrollTop + pane.clientHeight - 20) pane.scrollTop = line.offsetTop - pane.clientHeight / 2;
}

/** Whether an insertion has left no block or function of the old text. @param {string} source the new text */
function isReplacement(source) {
  const after = source.slice(area.selectionEnd);
  // An edit by a script, such as a browser extension's, tells only where it ended.
  if (selected === undefined && (after !== "" || before.trim() && source.startsWith(before))) return false;
  if (source.replace(/\s/g, "") === before.replace(/\s/g, "")) return false; // It was only indented.
  const kept = before.slice(0, selected ?? 0) + after;
  return kept.trim() ? !kept.includes("{") && before.includes("{") && source.includes("{") : source.trim() !== "";
}

/**
 * @param {(source: string, edit: {kind: string, whole: boolean}) => void} listener
 * Keystrokes in a row have one kind, and any other edit has "". `whole` says that another shader has taken its place.
 */
export function onEdit(listener) {
  area.addEventListener("beforeinput", () => (selected = area.selectionStart));
  area.addEventListener("input", (event) => {
    const source = area.value;
    if (source === before) return; // Inserting several lines may give an event for each.
    const { inputType = "", data } = /** @type {InputEvent} */ (event);
    const whole = !/^(delete|insertFromDrop)/.test(inputType) && isReplacement(source);
    const keystroke = /^(deleteContent|insertCompositionText)/.test(inputType) || inputType === "insertText" && data?.length === 1;
    if (selected !== caret || Math.abs(source.length - before.length) > 1) jumps++;
    [before, selected, caret] = [source, undefined, area.selectionEnd];
    showCode(pane, source, marks);
    area.scrollTo(0, 0); // It may have scrolled before the listing grew to fit.
    listener(source, { kind: keystroke && !whole ? `${inputType} ${jumps}` : "", whole });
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

/** Only this old call scrolls to the caret as typing does. @param {string} text */
function type(text) {
  selected = area.selectionStart;
  document.execCommand("insertText", false, text);
}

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
