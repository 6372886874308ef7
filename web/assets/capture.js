// The Capture view: the inputs and outputs of one run, and what it changed.

import { ask, request } from "./api.js";
import { canvas, colour } from "./canvas.js";
import { contents, largest, newTable } from "./contents.js";
import { askable, askHint, captureFile, writerLinks } from "./debugger.js";
import { h } from "./dom.js";
import { bytes, count, moment, plural, resourceName } from "./format.js";
import { kernelList } from "./list.js";
import { redraw } from "./redraw.js";
import * as route from "./route.js";
import { store } from "./store.js";
import { answered, argumentList, badge, button, card, empty, facts, menu, note, placeName, row, siteText, spacer, table, tabs, toolbar, whyUnreadable } from "./ui.js";

/** @import { Answer } from "./api.js" */
/** @import { WriterLink } from "./debugger.js" */
/** @import { Place } from "./store.js" */
/** @import { Capture, Captured, Diff, Kernel, Layout, Table } from "./types.js" */

/** Why the last request to capture failed. It holds until the page connects anew. */
let refusal = { subject: "", reason: "" };

/**
 * @param {Place} place
 * @param {Kernel} kernel
 */
const subjectOf = (place, kernel) => `${store.connections}/${place.key}/${kernel.ID}`;

/**
 * Why no kernel will run on a device again, or nothing if one may.
 * @param {Place} place
 */
function whyNoRun({ program, device }) {
  if (program.frame.Ended) return "The program has ended";
  if (device.Closed || device.Lost) return `The device is ${device.Closed ? "closed" : "lost"}`;
  return device.Finished ? "The program has finished its runs" : "";
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 */
const isWaiting = (place, kernel) => kernel.Armed && !whyNoRun(place);

export function captureView() {
  return kernelList(details, (kernel, place) => (isWaiting(place, kernel) ? badge("waiting", "warn") : kernel.Capture && badge("captured", "accent")));
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 * @param {"POST" | "DELETE"} method
 */
async function send(place, kernel, method) {
  const ids = { ...place.ids, id: kernel.ID };
  if (route.currentView() !== "capture") location.hash = route.link("capture", ids);
  else route.amend(newTable);
  const reason = await request("capture", ids, { method }).then(
    () => "",
    (error) => String(error.message),
  );
  refusal = { subject: subjectOf(place, kernel), reason };
  redraw();
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 */
export function captureButton(place, kernel) {
  if (whyNoRun(place)) {
    return kernel.Capture && route.currentView() !== "capture" && h("a", { class: "button", href: route.link("capture", { ...place.ids, id: kernel.ID }), "data-shortcut": "c" }, "See its capture");
  }
  const attributes = { class: "primary", name: "capture", "data-shortcut": "c", disabled: kernel.Armed };
  return button(kernel.Armed ? "Waiting for a run…" : "Capture next run", () => send(place, kernel, "POST"), attributes);
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 */
function details(place, kernel) {
  const over = whyNoRun(place);
  const discard = !over && (kernel.Armed || kernel.Capture) && button(kernel.Armed ? "Cancel" : "Discard", () => send(place, kernel, "DELETE"), { name: "discard" });
  const waiting = kernel.Armed
    ? empty("Waiting for the next run", "It will show here as soon as the program runs this kernel.")
    : empty("Nothing captured yet", "A capture copies every bound buffer and image before and after one run, on the device, and compares them. The copies take device memory until you discard them.");
  const nothing = over ? empty("Nothing was captured", `${over}, so this kernel will not run again.`) : waiting;
  return [
    h("header", {}, h("div", {}, h("small", {}, placeName(place)), h("h2", {}, kernel.Name)), toolbar(captureFile(place, kernel), discard, captureButton(place, kernel))),
    h("div", {}, refusal.subject === subjectOf(place, kernel) && refusal.reason && note("bad", `Cannot capture: ${refusal.reason}.`)),
    kernel.Capture && place.device.Finished && note("info", `${over}, so there is no next one to capture. This one was kept for you.`),
    ...(kernel.Capture ? captured(place, kernel, kernel.Capture) : [nothing]),
  ];
}

/**
 * An output's members, each compared with what it held before the run.
 * @typedef {object} Comparison
 * @property {Answer<Layout>} layout
 * @property {Answer<Diff>[]} diffs by table, each with the first page of its changes
 * @property {(table: number, from: number) => Answer<Diff>} page
 */

/**
 * @param {Place} place
 * @param {Captured} bound
 * @returns {Comparison}
 */
function compare(place, bound) {
  const subject = `${place.key}/${bound.Before}/changes`;
  const ids = { ...place.ids, id: bound.Before };
  /** @type {Answer<Layout>} */
  const layout = ask(subject, "layout", ids);
  const page = (/** @type {number} */ table, /** @type {number} */ from) => ask(`${subject}/${table}/${from > 0}`, "diff", { ...ids, after: bound.After, table, from });
  return { layout, page, diffs: (layout.result?.Tables ?? []).map((_, table) => page(table, 0)) };
}

/**
 * How many values of an output the run changed, once every member has been compared.
 * @param {Comparison | undefined} comparison
 */
function changedValues(comparison) {
  if (!comparison?.layout.result || comparison.diffs.some((diff) => !diff.result)) return undefined;
  return comparison.diffs.reduce((sum, diff) => sum + (diff.result?.ChangedValues ?? 0), 0);
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 * @param {Capture} capture
 */
function captured(place, kernel, capture) {
  const resources = capture.Resources ?? [];
  // Every output is compared, so that a change outside the chosen one is not missed.
  const comparisons = resources.map((each) => (place.live && each.After ? compare(place, each) : undefined));
  const changed = comparisons.map(changedValues);
  const open = comparisons.findIndex((each, i) => each && changed[i] !== 0);
  const index = route.text("bound") ? route.index("bound", resources.length) : Math.max(0, open >= 0 ? open : resources.findIndex((each) => each.After));
  const role = (/** @type {number} */ i) => (changed[i] === undefined ? "output" : changed[i] ? "output, changed" : "output, unchanged");
  const labels = Object.fromEntries(resources.map((each, i) => [i, `${each.Name} · ${each.After ? role(i) : "input"}`]));
  const size = resources.reduce((sum, each) => sum + each.Original.Size * (each.After ? 2 : 1), 0);
  const chooser = tabs("bound", labels, String(index), { ...newTable, table: "", scan: "", stretch: "" });
  return [
    facts({ "Captured at": moment(place.program.frame.Began + capture.At, 1e6), "Called from": siteText(capture.Site), Copies: bytes(size) }),
    capture.Error && note("bad", capture.Error),
    card("", argumentList(place, capture.Args)),
    ...(resources.length > 0 ? sides(place, resources[index], comparisons[index], chooser, writerLinks(place, kernel, index)) : []),
  ];
}

/**
 * @param {Place} place
 * @param {Captured} bound
 * @param {Comparison | undefined} comparison
 * @param {HTMLElement} chooser
 * @param {WriterLink} writer
 */
function sides(place, bound, comparison, chooser, writer) {
  /** @type {Record<string, string>} */
  const labels = bound.After ? { changes: "Changes", before: "Before", after: "After" } : { before: "Before" };
  const side = Object.hasOwn(labels, route.text("side")) ? route.text("side") : Object.keys(labels)[0];
  const copy = { ...bound.Original, ID: side === "after" ? bound.After : bound.Before, Label: `${resourceName(bound.Original)}-${side}` };
  const body = side !== "changes" ? contents(place, copy, true, side === "after" ? writer : undefined) : comparison ? changes(comparison, writer) : whyUnreadable(place);
  const member = side === "changes" && comparison ? { table: chosenMember(comparison) } : {};
  return [toolbar(chooser, spacer(), tabs("side", labels, side, member)), body];
}

/**
 * The member that the address names, or else the largest that the run changed or that is still being compared.
 * @param {Comparison} comparison
 */
function chosenMember({ layout, diffs }) {
  const tables = layout.result?.Tables ?? [];
  if (route.text("table")) return route.index("table", tables.length);
  const changed = tables.map((each, i) => (diffs[i].result?.ChangedRows === 0 ? { ...each, Rows: 0 } : each));
  return largest(changed.some((each) => each.Rows > 0) ? changed : tables);
}

/**
 * @param {Comparison} comparison
 * @param {WriterLink} writer
 */
function changes(comparison, writer) {
  const { layout, diffs, page } = comparison;
  return answered(layout, ({ Tables }) => {
    if (!Tables) return note("info", "This holds no whole element.");
    const chosen = chosenMember(comparison);
    const from = route.index("from", Tables[chosen].Rows);
    const outcome = (/** @type {Answer<Diff>} */ { result, error }) => (result ? `${count(result.ChangedValues)} changed` : error ? "not compared" : "comparing…");
    const names = Tables.map((each, i) => `${each.Name}: ${outcome(diffs[i])}`);
    const others = Tables.flatMap((each, i) => (i === chosen ? [] : changedMembers(each, diffs[i].result)));
    const unchanged = (/** @type {Diff} */ { Rows }) => {
      if (Tables.length === 1) return `The run changed none of the ${plural(Rows, "element")}.`;
      return changedValues(comparison) === 0 ? "The run changed no member." : `No change in ${Tables[chosen].Name}.`;
    };
    return card(
      "",
      Tables.length > 1 && toolbar(menu("Member", "table", names, chosen, newTable), others.length > 0 && h("span", { id: "others" }, `There are changes in ${others.join(", ")}${diffs[chosen].result?.ChangedRows ? " too" : ""}.`)),
      answered(from > 0 ? page(chosen, from) : diffs[chosen], (diff) => (diff.Changes ? difference(diff, Tables, chosen, writer) : h("p", { id: "changed" }, unchanged(diff)))),
    );
  });
}

/**
 * The names of a table's members that changed. The members of a block that are not arrays share a table of one row.
 * @param {Table} member
 * @param {Diff | undefined} diff
 */
function changedMembers({ Name, Columns }, diff) {
  const [names, fields] = [Name.split(", "), (diff?.Changes ?? []).map(({ Column }) => `${Columns[Column]?.Name}.`)];
  return names.filter((name) => fields.some((field) => names.length === 1 || field.startsWith(`${name}.`) || field.startsWith(`${name}[`)));
}

/**
 * @param {Diff} diff
 * @param {Table[]} tables
 * @param {number} chosen
 * @param {WriterLink} writer
 */
function difference(diff, tables, chosen, writer) {
  const { Name, Columns, Omitted } = tables[chosen];
  const rows = (diff.Changes ?? []).map(({ Row, Column, Before, After }) => {
    const link = h("a", { href: route.amended({ side: "after", show: "table", table: chosen, at: Row, column: Column < 0 ? "" : Column, paged: "" }) }, Row);
    return row(Column < 0 ? [link, `among the last ${count(Omitted)} numbers`, "–", "–"] : [link, Columns[Column].Name, h("del", {}, Before), h("ins", {}, askable(After, writer?.({ table: chosen, at: Row, column: Column })))]);
  });
  const elements = `${count(diff.ChangedRows)} of ${plural(diff.Rows, "element")} changed${tables.length > 1 ? ` in ${Name}` : ""}`;
  const headline = diff.Rows > 1 ? elements : `${changedMembers(tables[chosen], diff).join(", ")} changed`;
  return [
    toolbar(
      h("p", { id: "changed" }, h("strong", {}, headline), ` (${plural(diff.ChangedValues, "value")})`),
      writer && askHint(),
      spacer(),
      h("span", { class: "dim", id: "listed" }, rows.length < diff.ChangedValues && `Values ${count(diff.Earlier + 1)} to ${count(diff.Earlier + rows.length)}`),
      h(
        "span",
        { class: "joined" },
        button("First", () => route.amend({ from: "" }), { disabled: diff.Previous < 0 }),
        button("Previous", () => route.amend({ from: diff.Previous }), { disabled: diff.Previous < 0, "data-shortcut": "[" }),
        button("Next", () => route.amend({ from: diff.Next }), { disabled: diff.Next < 0, "data-shortcut": "]" }),
      ),
    ),
    diff.Rows > 1 && changeMap(diff),
    h("div", { "data-key": diff.Earlier }, table(["Index", "Field", "Before", "After"], rows, { class: "numbers data", id: "changes" })),
  ];
}

/** @param {Diff} diff */
function changeMap({ Buckets, Step }) {
  const onclick = (/** @type {any} */ event) => route.amend({ from: Math.floor((event.offsetX / event.target.clientWidth) * Buckets.length) * Step });
  return canvas(
    "Where the changes are",
    ({ context, width, height }) => {
      const edge = (/** @type {number} */ i) => Math.round((i * width) / Buckets.length);
      context.fillStyle = colour("accent");
      Buckets.forEach((changed, i) => {
        context.globalAlpha = changed && 0.3 + (0.7 * changed) / Step;
        context.fillRect(edge(i), 0, edge(i + 1) - edge(i), height);
      });
    },
    { class: "strip", title: "Where the changes are, from the first element to the last. Click to go there.", onclick },
  );
}
