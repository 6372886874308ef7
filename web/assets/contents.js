// The contents of a buffer or an image: table, plots, picture, statistics and downloads.

import { address, ask } from "./api.js";
import { askable, askHint } from "./debugger.js";
import { h } from "./dom.js";
import { ago, bytes, count, isImage, plural, resourceName } from "./format.js";
import { picture } from "./picture.js";
import { heatMap, histogram, linePlot } from "./plots.js";
import { redraw } from "./redraw.js";
import * as route from "./route.js";
import { alarms, statistics } from "./statistics.js";
import { answered, badge, button, card, menu, note, numberField, spacer, table, tabs, toggle, toolbar, whyUnreadable } from "./ui.js";

/** @import { Answer } from "./api.js" */
/** @import { WriterLink } from "./debugger.js" */
/** @import { Children } from "./dom.js" */
/** @import { Params } from "./route.js" */
/** @import { Place } from "./store.js" */
/** @import { Layout, Resource, Summary, Table } from "./types.js" */

/**
 * One table of one resource.
 * @typedef {object} Source
 * @property {Layout} layout
 * @property {Table} table
 * @property {Params} params that name it
 * @property {(endpoint: string, params: Params, variant?: string) => Answer<any>} ask
 * @property {(params: Params) => string} link the address of a view of it
 * @property {((row: number, column: number) => string) | undefined} writer the debugger's address for a number
 * @property {(answer: Answer<any>) => Children} age says when an answer was read, if it can have changed since
 */

/** More bytes than this are read only when the viewer asks for them: beside a table, and for a plot or a picture. */
const unaskedBytes = 4 << 20;
const plottedBytes = 64 << 20;

/** The parameters that mean something in one table only, cleared. */
export const newTable = { at: "", paged: "", column: "", start: "", count: "", width: "", layer: "", from: "" };

let refreshes = 0;

function refresh() {
  refreshes++;
  redraw();
}

/**
 * @param {Place} place
 * @param {Resource} resource
 * @param {boolean} [frozen] it is a copy that never changes
 * @param {WriterLink} [writer] makes each number a link
 */
export function contents(place, resource, frozen = false, writer) {
  if (!place.live) return whyUnreadable(place);
  if (resource.Size === 0) return note("info", "This buffer is empty.");
  const ids = { ...place.ids, id: resource.ID };
  const subject = `${place.key}/${resource.ID}`;
  const freshness = { live: !frozen && route.text("live") !== "", stamp: refreshes };
  // A kernel that binds the buffer gives it its layout, and growing gives it more rows.
  const answer = ask(subject, "layout", ids, { ...freshness, stamp: `${refreshes} ${resource.Writer} ${resource.Type} ${resource.Size}` });
  return answered(answer, (/** @type {Layout} */ layout) => {
    const tables = layout.Tables ?? [];
    if (tables.length === 0) return note("info", "This holds no whole element.");
    const chosen = route.text("table") ? route.index("table", tables.length) : largest(tables);
    /** @type {Source[]} */
    const sources = tables.map((each, table) => ({
      layout,
      table: each,
      params: { ...ids, table },
      ask: (endpoint, more, variant = "") => ask(`${subject}/${table}/${layout.Origin}/${layout.Size}/${variant}`, endpoint, { ...ids, table, ...more }, freshness),
      link: (params) => route.amended({ ...(table !== chosen && newTable), table, ...params }),
      writer: writer && ((at, column) => writer({ table, at, column })),
      age: (read) => !frozen && age(read),
    }));
    return viewer(sources, sources[chosen], resource, frozen);
  });
}

/** @param {Answer<any>} answer */
function age({ result, at }) {
  const elapsed = performance.now() - at;
  return result !== undefined && h("span", { class: "age" }, badge(`Read ${ago(elapsed)}`, elapsed > 5000 ? "warn" : ""));
}

/** @param {Table[]} tables */
export function largest(tables) {
  return tables.reduce((best, candidate, i) => (candidate.Rows > tables[best].Rows ? i : best), 0);
}

/**
 * @param {Source[]} sources
 * @param {Source} source the one on show
 * @param {Resource} resource
 * @param {boolean} frozen
 */
function viewer(sources, source, resource, frozen) {
  const { layout, table: chosen } = source;
  const labels = { ...(isImage(resource) && { picture: "Picture" }), table: "Table", line: "Line", histogram: "Histogram", heat: "Heat map" };
  const show = Object.hasOwn(labels, route.text("show")) ? route.text("show") : Object.keys(labels)[0];
  const names = sources.map(({ table: each }) => `${each.Name} (${count(each.Rows)})`);
  const download = (/** @type {string} */ format) =>
    h("a", { class: "button", download: "", "data-format": format, href: address("download", { ...source.params, format, name: resourceName(resource) }) }, `↓ .${format}`);
  const { body, answer } = panel(source, show);
  const members = sources.map((each) => ({ source: each, answer: each === source ? answer : summaryOf(each, unaskedBytes) }));
  return [
    toolbar(
      tabs("show", labels, show),
      names.length > 1 && menu("Member", "table", names, Number(source.params.table), newTable),
      h("span", { class: "badges" }, alarms(members)),
      spacer(),
      !frozen && [toggle("Auto-refresh", "live", { "data-shortcut": "l" }), button("Refresh", refresh, { "data-shortcut": "r", name: "refresh" })],
      h("span", { class: "joined" }, ["bin", "npy", "csv"].map(download)),
    ),
    card("", body),
    statistics(members),
    h("p", { class: "dim" }, `Decoded as ${layout.Origin}: ${plural(chosen.Rows, "element")} of ${bytes(chosen.Stride)}.`, chosen.Omitted > 0 && ` ${count(chosen.Omitted)} more numbers in each are not shown; the .bin file has them.`),
  ];
}

/**
 * @param {Source} source
 * @param {number} most bytes to read unasked
 * @returns {Answer<Summary> | undefined}
 */
function summaryOf(source, most) {
  return source.table.Rows * source.table.Stride <= most || route.text("scan") ? source.ask("summary", {}) : undefined;
}

/**
 * One view of a table, with the statistics of the rows that it covers.
 * @param {Source} source
 * @param {string} show
 */
function panel(source, show) {
  if (show === "table") return { body: page(source), answer: summaryOf(source, unaskedBytes) };
  if (show !== "picture") return plotted(source, show);
  const answer = summaryOf(source, route.number("stretch") ? Infinity : plottedBytes);
  return { body: picture(source, answer), answer };
}

/**
 * The lengths of an array that has several axes, or else none.
 * @param {Source} source
 */
const axes = ({ layout: { Shape = [] } }) => (Shape.length > 1 ? Shape : []);

/**
 * The coordinates of a row-major index.
 * @param {number} index
 * @param {number[]} shape
 */
function position(index, shape) {
  const inner = (/** @type {number} */ axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1);
  return `[${shape.map((length, axis) => Math.floor(index / inner(axis)) % length).join(", ")}]`;
}

/** @param {Source} source */
function page(source) {
  const { Rows, Columns } = source.table;
  const size = Columns.length > 64 ? 10 : 50;
  const at = route.index("at", Rows);
  const start = at - (at % size);
  const marked = route.text("at") !== "" && route.text("paged") === "";
  const column = route.text("column") ? route.index("column", Columns.length) : -1;
  const move = (/** @type {string} */ label, /** @type {number} */ to, /** @type {string} */ name, key = "") =>
    button(label, () => route.amend({ at: to, paged: 1 }), { disabled: to < 0 || to >= Rows || to - (to % size) === start, "aria-label": `${name} page`, "data-shortcut": key || undefined });
  const answer = source.ask("rows", { start, count: size });
  const head = ["Index", ...(axes(source).length ? ["Position"] : []), ...Columns.map((each) => [h("span", {}, each.Name), h("small", {}, each.Scalar)])];
  const onchange = (/** @type {any} */ event) => route.amend({ at: event.target.value, paged: "" });
  return [
    toolbar(
      h("span", { class: "joined" }, move("«", 0, "first"), move("‹", start - size, "previous", "["), move("›", start + size, "next", "]"), move("»", Rows - 1, "last")),
      h("span", { class: "dim" }, `${count(start)} to ${count(Math.max(0, Math.min(start + size, Rows) - 1))} of ${count(Rows)}`),
      spacer(),
      source.writer && askHint(),
      source.age(answer),
      numberField("Go to index", "at", marked ? at : "", { "data-shortcut": "g", onchange }),
    ),
    answered(answer, (/** @type {string[][]} */ rows) => {
      const first = Number(answer.params.start);
      const body = rows.map((cells, i) => dataRow(first + i, cells, marked && first + i === at, column, source));
      return h("div", { "data-key": first }, table(head, body, { class: "numbers data", id: "rows" }));
    }),
  ];
}

/** The mark to which the table was last scrolled. @type {Element | undefined} */
let revealed;

// A link to the present address changes nothing, and must still lead to its number.
addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || target.closest("a")?.hash !== location.hash) return;
  revealed = undefined;
  redraw();
});

/**
 * @param {number} index
 * @param {string[]} cells
 * @param {boolean} marked
 * @param {number} column the one to mark in a marked row, or -1
 * @param {Source} source
 */
function dataRow(index, cells, marked, column, source) {
  const reveal = (/** @type {Element} */ marker) => {
    if (marker !== revealed) marker.scrollIntoView({ block: "center", inline: "center" });
    revealed = marker;
  };
  const marker = (/** @type {number} */ i) => marked && i === column && h("span", { paint: reveal });
  return h(
    "tr",
    { "data-index": index, "aria-current": marked && "true" },
    h("td", {}, index, marker(-1)),
    axes(source).length > 0 && h("td", {}, position(index, axes(source))),
    cells.map((cell, i) => h("td", { class: /NaN|Inf/.test(cell) && "broken", "data-marked": marked && i === column }, askable(cell, source.writer?.(index, i)), marker(i))),
  );
}

/**
 * @param {Source} source
 * @param {string} plot
 */
function plotted(source, plot) {
  const { Rows, Stride, Columns } = source.table;
  const column = route.index("column", Columns.length);
  const start = route.index("start", Rows);
  const asked = Math.floor(route.number("count", plottedBytes / Stride));
  const length = Math.max(1, Math.min(asked, Rows - start));
  const width = Math.max(1, Math.floor(route.number("width", source.layout.Extent[0] || axes(source).at(-1) || 2 ** Math.ceil(Math.log2(length) / 2))));
  const answer = source.ask("summary", { plot, column, start, count: length, width: plot === "heat" ? width : undefined }, plot);
  const controls = toolbar(
    Columns.length > 1 && menu("Field", "column", Columns.map((each) => each.Name), column),
    plot === "heat" && numberField("Width", "width", width, { min: 1 }),
    spacer(),
    source.age(answer),
    numberField("From", "start", start),
    numberField("Count", "count", length, { min: 1 }),
    button(`All ${count(Rows)}`, () => route.amend({ start: "", count: Rows }), { disabled: length >= Rows, name: "all" }),
  );
  const chart = (/** @type {Summary<any>} */ summary) => {
    const shown = Number(answer.params.column);
    if (plot === "heat") return heatMap(summary, shown, Math.min(Number(answer.params.width), summary.Count));
    return plot === "line" ? linePlot(summary, shown) : histogram(summary, shown);
  };
  const partial = length < Rows && !route.text("count") && note("warn", `This plots only ${count(length)} of the ${count(Rows)} elements.`);
  return { body: [controls, h("div", { class: "stack" }, partial), answered(answer, chart)], answer };
}
