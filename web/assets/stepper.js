// Steps through a trace, forwards and back, beside its source.

import { highlight } from "./code.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import * as route from "./route.js";
import { badge, button, note, numberField, toolbar } from "./ui.js";
import { variables } from "./variables.js";

/** @import { Gap, Line, Step, Trace } from "./replay.js" */

/**
 * A trace, and the step that has just been taken.
 * @typedef {{trace: Trace, steps: Step[], index: number}} Cursor
 */

/** How many steps are listed on each side of the present one. */
const context = 3;

/**
 * @param {Trace} trace
 * @returns {import("./dom.js").Children}
 */
export function stepper(trace) {
  const steps = trace.Steps ?? [];
  if (steps.length === 0) return note("info", "This invocation assigns nothing and takes no branch.");
  const cursor = { trace, steps, index: indexOf(trace, steps) };
  return [
    controls(cursor),
    trace.Stopped && note("warn", trace.Stopped),
    h("div", { class: "stepper" }, h("div", { class: "stack" }, ...source(cursor), neighbours(cursor)), h("div", { class: "stack side" }, present(cursor), callStack(cursor), variables(trace, cursor.index))),
  ];
}

/**
 * The step that the address names, or the gap that holds it. Without one, it is the round
 * that was asked for, or else the last write of the chosen value, or else the first step.
 * @param {Trace} trace
 * @param {Step[]} steps
 */
function indexOf(trace, steps) {
  const number = route.number("step", trace.From);
  return Math.max(0, steps.findLastIndex((step) => (number ? step.Number <= number : step.Watched)));
}

/** @param {Step} step */
const goTo = (step) => route.amend({ step: step.Number, file: "" });

/**
 * A breakpoint goes by its file's name, since traces number their sources as they meet them.
 * @param {Trace} trace
 * @param {Line} line
 */
const nameOf = (trace, line) => `${encodeURIComponent(trace.Sources[line.Source].Name)}:${line.Line}`;

const breakpoints = () => new Set(route.text("breaks").split(" ").filter(Boolean));

/** @param {string} name */
function toggleBreakpoint(name) {
  const set = breakpoints();
  if (!set.delete(name)) set.add(name);
  route.amend({ breaks: [...set].join(" ") });
}

/** @param {Step} step */
const linesOf = (step) => step.Gap?.Lines ?? [step.At];

/**
 * Whether a step is at a breakpoint. Rounds that are left out are if they pass one.
 * @param {Trace} trace
 * @param {Step} step
 * @param {Set<string>} set
 */
const breaksAt = (trace, step, set) => set.size > 0 && linesOf(step).some((line) => set.has(nameOf(trace, line)));

/** @param {Cursor} cursor */
function controls({ trace, steps, index }) {
  const { Calls, Number: number, At } = steps[index];
  /**
   * A button that goes to the next step in a direction that passes a test, or else as far as it can.
   * @param {string} label
   * @param {string} name
   * @param {string} key
   * @param {1 | -1} by
   * @param {(step: Step, from: Step) => boolean} stops
   */
  const move = (label, name, key, by, stops, disabled = false) => {
    const onclick = () => {
      const from = indexOf(trace, steps); // a key may repeat faster than the page is drawn
      let to = from + by;
      while (steps[to + by] && !stops(steps[to], steps[from])) to += by;
      if (steps[to]) goTo(steps[to]);
    };
    return button(label, onclick, { name, "data-shortcut": key, disabled: disabled || !steps[index + by] });
  };
  const set = breakpoints();
  const broken = (/** @type {Step} */ step) => breaksAt(trace, step, set);
  const level = (/** @type {Step} */ step, /** @type {Step} */ from) => step.Calls <= from.Calls;
  const write = steps.findLast((step) => step.Watched);
  const oninput = (/** @type {any} */ event) => goTo(steps[Number(event.target.value)]);
  return toolbar(
    h("span", { class: "joined" }, move("« Run back", "run-back", ",", -1, broken), move("Back over", "back-over", "P", -1, level), move("‹ Back", "back", "p", -1, () => true)),
    h(
      "span",
      { class: "joined" },
      move("Step ›", "step", "n", 1, () => true),
      move("Over", "over", "N", 1, level),
      move("Out", "out", "u", 1, (step, from) => step.Calls < from.Calls, Calls === 0),
      move("Run »", "run", ".", 1, broken),
    ),
    button("Breakpoint", () => toggleBreakpoint(nameOf(trace, At)), { name: "breakpoint", "data-shortcut": "b", "aria-pressed": String(set.has(nameOf(trace, At))) }),
    write && button("Last write", () => goTo(write), { name: "write", "data-shortcut": "e", disabled: write === steps[index] }),
    h("input", { type: "range", "aria-label": "Step", min: 0, max: steps.length - 1, value: index, oninput, onpointerup: (event) => event.target.blur() }),
    h("span", { id: "position", class: "dim" }, `Step ${count(number)} of ${count(trace.Total)}`),
  );
}

/** What each element that shows a source was last painted with. @type {WeakMap<Element, {text: string, step: Step}>} */
const painted = new WeakMap();

/** The lines that each trace passes. @type {WeakMap<Trace, Set<string>>} */
const passed = new WeakMap();

/** @param {Cursor} cursor */
function source({ trace, steps, index }) {
  const step = steps[index];
  const shown = route.text("file") ? route.index("file", trace.Sources.length) : step.At.Source;
  const text = trace.Sources[shown].Text.replaceAll("\r\n", "\n").trimEnd();
  const line = shown === step.At.Source ? step.At.Line : 0;
  if (!passed.has(trace)) passed.set(trace, new Set(steps.flatMap(linesOf).map((each) => nameOf(trace, each))));
  const paint = (/** @type {HTMLElement} */ element) => {
    const last = painted.get(element);
    if (last?.text !== text) {
      const numbers = text.split("\n").map((_, i) => h("button", { type: "button", tabindex: -1, "data-line": i + 1, title: "Set or clear a breakpoint" }, i + 1));
      element.replaceChildren(h("div", { class: "gutter" }, numbers), h("pre", {}, highlight(text)));
    }
    const [set, reached] = [breakpoints(), passed.get(trace)];
    const numbers = element.querySelectorAll("button");
    numbers.forEach((number, i) => {
      const name = nameOf(trace, { Source: shown, Line: i + 1 });
      number.ariaPressed = String(set.has(name));
      number.ariaCurrent = i + 1 === line ? "step" : null;
      number.classList.toggle("reached", reached?.has(name));
    });
    element.style.setProperty("--line-number", String(line - 1));
    const top = numbers[line - 1]?.offsetTop;
    const hidden = top < element.scrollTop + 20 || top > element.scrollTop + element.clientHeight - 50;
    if (hidden && (last?.step !== step || last.text !== text)) element.scrollTop = top - element.clientHeight / 2;
    painted.set(element, { text, step });
  };
  const onclick = (/** @type {any} */ event) => event.target.dataset.line && toggleBreakpoint(nameOf(trace, { Source: shown, Line: Number(event.target.dataset.line) }));
  const files = trace.Sources.map(({ Name }, i) => h("a", { href: route.amended({ file: i }), "aria-current": i === shown && "true" }, Name));
  return [files.length > 1 && h("div", {}, h("div", { class: "tabs", id: "files" }, files)), h("div", { class: "code listing", id: "listing", tabindex: 0, paint, onclick })];
}

/** @param {Cursor} cursor */
function neighbours({ steps, index }) {
  const first = Math.max(0, Math.min(index - context, steps.length - 2 * context - 1));
  const items = steps
    .slice(first, first + 2 * context + 1)
    .map((step) =>
      h(
        "button",
        { type: "button", class: step.Watched && "watched", "aria-current": step === steps[index] && "step", onclick: () => goTo(step) },
        h("span", { class: "dim" }, step.Line),
        h("code", { style: `padding-left: ${step.Calls * 2}ch` }, step.Text),
      ),
    );
  return h("section", {}, h("h4", {}, "Steps"), h("div", { class: "steps", id: "steps" }, items));
}

/** @param {Cursor} cursor */
function present({ trace, steps, index }) {
  const step = steps[index];
  const terms = (step.Terms ?? []).map(({ Code, Value, Note, Inner }) =>
    h("div", { class: Inner && "dim" }, h("dt", {}, h("code", {}, Code)), h("dd", {}, h("code", {}, Value), Note && badge(Note, "warn"))),
  );
  const ends = index === steps.length - 1 && !trace.Stopped;
  return h(
    "section",
    { id: "step", "aria-live": "polite" },
    h("h4", {}, `${step.File}:${step.Line} `, step.Watched && badge(step.Gap ? "these rounds write the value" : "writes the value", "accent"), ends && badge("last step")),
    h("p", {}, h("code", { class: "result" }, step.Text), " ", step.Note && badge(step.Note, "warn")),
    step.Code && h("p", { class: "dim" }, h("code", {}, step.Code)),
    step.Gap && gap(step.Gap, breaksAt(trace, step, breakpoints())),
    terms.length > 0 && h("dl", { class: "values", id: "terms" }, terms),
  );
}

/**
 * @param {Gap} left out
 * @param {boolean} breaks
 */
function gap({ First, Rounds }, breaks) {
  const last = First.Round + Rounds - 1;
  const show = (/** @type {number} */ round) => route.amend({ loop: First.Loop, round: Math.max(First.Round, Math.min(Math.floor(round), last)), step: "" });
  return h(
    "div",
    { class: "stack" },
    breaks && note("warn", "These rounds pass a breakpoint."),
    toolbar(
      button("Step into them", () => show(First.Round), { name: "reveal" }),
      numberField("or round", "round", "", { min: First.Round, max: last, placeholder: `to ${last}`, onchange: (event) => event.target.value && show(Number(event.target.value)) }),
    ),
  );
}

/** @param {Cursor} cursor */
function callStack({ steps, index }) {
  const frames = [steps[index]];
  for (let i = index; i >= 0 && frames[frames.length - 1].Calls > 0; i--) {
    if (steps[i].Kind === "call" && steps[i].Calls === frames[frames.length - 1].Calls - 1) frames.push(steps[i]);
  }
  const items = frames.map((step) => h("div", {}, h("dt", {}, h("code", {}, step.Function || "a global's initialiser")), h("dd", {}, h("a", { href: route.amended({ step: step.Number, file: "" }) }, `${step.File}:${step.Line}`))));
  return frames.length > 1 && h("section", {}, h("h4", {}, "Calls"), h("dl", { class: "values", id: "calls" }, items));
}
