// The parts that views are made of.

import { h } from "./dom.js";
import * as route from "./route.js";
import { store } from "./store.js";

/** @import { Answer } from "./api.js" */
/** @import { Attributes, Children } from "./dom.js" */
/** @import { Params } from "./route.js" */
/** @import { Place } from "./store.js" */
/** @import { Arg, ProgramFrame, Site } from "./types.js" */

/**
 * @param {string} title
 * @param {string} advice
 * @param {string} [code]
 */
export function empty(title, advice, code) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice), code && h("pre", {}, code));
}

/**
 * @param {"info" | "warn" | "bad"} tone
 * @param {Children[]} children
 */
export const note = (tone, ...children) => h("div", { class: `note ${tone}` }, ...children);

/**
 * @param {Children} text
 * @param {string} [tone]
 */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {Children} title
 * @param {Children[]} children
 */
export const card = (title, ...children) => h("section", { class: "card" }, title && h("h3", {}, title), ...children);

/** @param {Children[]} children */
export const toolbar = (...children) => h("div", { class: "toolbar" }, ...children);

export const spacer = () => h("span", { class: "spacer" });

/**
 * Named values in a row.
 * @param {Record<string, Children>} values those that are false are left out
 * @param {string} [kind]
 */
export function facts(values, kind = "facts") {
  const shown = Object.entries(values).filter(([, value]) => value !== false);
  return h("dl", { class: kind }, shown.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", { "data-fact": name }, value))));
}

/**
 * @param {Children[]} head
 * @param {HTMLElement[]} rows
 * @param {Attributes} attributes
 */
export function table(head, rows, attributes = {}) {
  const header = h("thead", {}, h("tr", {}, head.map((cell) => h("th", { scope: "col" }, cell))));
  return h("div", { class: "scroll" }, h("table", attributes, header, h("tbody", {}, rows)));
}

/**
 * @param {Children[]} cells
 * @param {Attributes} attributes
 */
export const row = (cells, attributes = {}) => h("tr", attributes, cells.map((cell) => h("td", {}, cell)));

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes `data-shortcut` names a key that clicks it
 */
export function button(label, onclick, attributes = {}) {
  const key = attributes["data-shortcut"];
  return h("button", { type: "button", onclick, title: key && `Key: ${key}`, ...attributes }, label);
}

/**
 * A button that sets or clears a parameter of the route.
 * @param {string} label
 * @param {string} name
 * @param {Attributes} attributes
 */
export function toggle(label, name, attributes = {}) {
  const on = route.text(name) !== "";
  return button(label, () => route.amend({ [name]: on ? "" : 1 }), { "aria-pressed": String(on), name, ...attributes });
}

/**
 * Links that each set one parameter of the route.
 * @param {string} name
 * @param {Record<string, string>} labels by value
 * @param {string} current
 * @param {Params} [others] what changes with it
 */
export function tabs(name, labels, current, others = {}) {
  const links = Object.entries(labels).map(([value, label]) =>
    h("a", { href: route.amended({ ...(value !== current && others), [name]: value }), "data-tab": value, "aria-current": value === current && "true" }, label),
  );
  return h("div", { class: "tabs" }, links);
}

/**
 * A menu that sets a parameter of the route to a position in labels.
 * @param {string} label
 * @param {string} name
 * @param {string[]} labels
 * @param {number} current
 * @param {Params} [others] what changes with it
 */
export function menu(label, name, labels, current, others = {}) {
  const options = labels.map((text, value) => h("option", { value, selected: value === current }, text));
  return h("label", {}, label, h("select", { name, onchange: (event) => route.amend({ ...others, [name]: event.target.value }) }, options));
}

/**
 * A field that sets a parameter of the route to a whole number.
 * @param {string} label
 * @param {string} name
 * @param {number | string} value
 * @param {Attributes} attributes
 */
export function numberField(label, name, value, attributes = {}) {
  const onchange = (/** @type {any} */ event) => route.amend({ [name]: event.target.value });
  return h("label", {}, label, h("input", { type: "number", min: 0, name, value, onchange, ...attributes }));
}

/**
 * A field that filters a list.
 * @param {string} hint
 * @param {Params} [others] what changes with it
 */
export function filterField(hint, others = {}) {
  const oninput = (/** @type {any} */ event) => route.amend({ ...others, filter: event.target.value });
  return h("input", { type: "search", name: "filter", placeholder: hint, "aria-label": "Filter", "data-shortcut": "/", value: route.text("filter"), oninput });
}

/** @param {Site} site */
export function siteText(site) {
  if (!site.File) return h("span", { class: "dim" }, "unknown");
  return h("code", { title: `${site.Function}\n${site.File}:${site.Line}` }, `${site.File.split("/").slice(-2).join("/")}:${site.Line}`);
}

/**
 * A program's name, with a number if an earlier one has the same.
 * @param {ProgramFrame} frame
 */
export function programName({ ID, Name }) {
  const earlier = store.programs.filter(({ frame }) => frame.Name === Name && frame.ID < ID).length;
  return earlier > 0 ? `${Name} (${earlier + 1})` : Name;
}

/** @param {Place} place */
export function placeName({ program, device }) {
  return `${store.hub ? `${programName(program.frame)} · ` : ""}${device.Backend} · ${device.Name}`;
}

/**
 * The arguments of a call, with links to the resources.
 * @param {Place} place
 * @param {Arg[] | null} args
 */
export function argumentList(place, args) {
  const rows = (args ?? []).map(({ Name, Value, Resource }) =>
    row([h("code", {}, Name), Resource ? h("a", { href: route.link("buffers", { ...place.ids, id: Resource }) }, Value) : h("code", {}, Value)]),
  );
  return rows.length > 0 && table(["Argument", "Value"], rows, { class: "arguments" });
}

/**
 * Shows an answer's result, or why there is none yet.
 * @template T
 * @param {Answer<T>} answer
 * @param {(result: T) => Children} show
 */
export function answered(answer, show) {
  const slow = answer.busy && answer.progress > 0;
  return h(
    "div",
    { class: answer.outdated && answer.result !== undefined ? "answer outdated" : "answer", "aria-busy": String(answer.busy) },
    h("progress", { value: answer.progress, hidden: !slow }),
    answer.error && note("bad", `Cannot read this: ${answer.error}.`),
    answer.result === undefined ? !answer.error && h("p", { class: "dim" }, "Reading…") : show(answer.result),
  );
}

/** @param {Place} place */
export function whyUnreadable({ program }) {
  return note("info", program.frame.Ended ? "The program has ended, so this can no longer be read." : "The device is closed, so this can no longer be read.");
}
