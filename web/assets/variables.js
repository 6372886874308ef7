// The variables of an invocation after one step of its trace.

import { h } from "./dom.js";

/** @import { Trace, Variable } from "./replay.js" */

/** A variable with more parts than this starts folded. */
const openParts = 8;

/** The values that were last worked out: by variable, then by part. @type {{trace?: Trace, index: number, values: string[][]}} */
let known = { index: -1, values: [] };

/**
 * @param {Trace} trace
 * @param {number} index
 */
function valuesAfter(trace, index) {
  if (known.trace !== trace || known.index > index) known = { trace, index: -1, values: [] };
  for (; known.index < index; known.index++) {
    for (const { Variable, Part, Value } of trace.Steps?.[known.index + 1].Sets ?? []) (known.values[Variable] ??= [])[Part] = Value;
  }
  return known.values;
}

/**
 * @param {Trace} trace
 * @param {number} index of the step
 */
export function variables(trace, index) {
  const step = trace.Steps?.[index];
  const values = valuesAfter(trace, index);
  const changed = new Set((step?.Sets ?? []).map(({ Variable, Part }) => `${Variable} ${Part}`));
  /** Those that can be seen, innermost first. @type {number[]} */
  const visible = [];
  for (let i = step?.Scope ?? -1; i >= 0; i = trace.Variables[i].Outer) visible.push(i);
  const locals = visible.length;
  trace.Variables.forEach(({ Space }, i) => Space !== "local" && visible.push(i));
  const hidden = (/** @type {number} */ i) => visible.find((other) => trace.Variables[other].Name === trace.Variables[i].Name) !== i;
  const rows = (/** @type {number[]} */ list) =>
    list.filter((i) => values[i] && !hidden(i)).map((i) => variable(trace.Variables[i], i, values[i], (part) => changed.has(`${i} ${part}`)));
  const inSpace = (/** @type {string} */ space) => visible.filter((i) => trace.Variables[i].Space === space);
  const own = rows([...inSpace("global"), ...visible.slice(0, locals).reverse()]);
  const shared = rows(inSpace("shared"));
  return h(
    "section",
    {},
    h("h4", {}, step?.Gap ? "Variables after these rounds" : "Variables after this step"),
    h("dl", { class: "values", id: "variables" }, own.length > 0 ? own : h("p", { class: "dim" }, "None")),
    shared.length > 0 && [h("h4", {}, "Shared memory as the last barrier found it"), h("dl", { class: "values", id: "shared" }, shared)],
  );
}

/**
 * @param {Variable} described
 * @param {number} key
 * @param {string[]} values by part
 * @param {(part: number) => boolean} changed by the present step
 */
function variable({ Name, Type, Parts, Clipped }, key, values, changed) {
  const parts = Parts ?? [];
  const label = [h("code", {}, Name), " ", h("small", {}, Type)];
  const entry = (/** @type {import("./dom.js").Children} */ name, /** @type {number} */ i) =>
    h("div", { class: changed(i) && "changed", "data-variable": Name + parts[i] }, h("dt", {}, name), h("dd", {}, h("code", {}, values[i])));
  if (parts[0] === "") return entry(label, 0);
  const summary = h("summary", { class: parts.some((_, i) => changed(i)) && "changed" }, label);
  const entries = parts.map((part, i) => entry(h("code", {}, part), i));
  return fold(`variable ${key}`, parts.length <= openParts, summary, entries, Clipped && h("p", { class: "dim" }, "The rest is not recorded."));
}

/** Which folds the viewer has opened or closed. @type {Map<string, boolean>} */
const folds = new Map();

/**
 * Details that stay as the viewer left them.
 * @param {string} key
 * @param {boolean} open at first
 * @param {import("./dom.js").Children[]} children
 */
export function fold(key, open, ...children) {
  // The toggle event comes later, and a redraw before it would open the fold again.
  const onclick = (/** @type {any} */ event) => event.target.closest("summary") && folds.set(key, !event.currentTarget.open);
  return h("details", { "data-key": key, open: folds.get(key) ?? open, onclick }, ...children);
}
