// The debugger: what wrote one number of a captured output, by a replay on the CPU.

import { address, ask } from "./api.js";
import { h } from "./dom.js";
import { bytes, count, isImage, plural } from "./format.js";
import * as route from "./route.js";
import { stepper } from "./stepper.js";
import { places } from "./store.js";
import { answered, badge, card, empty, facts, menu, note, numberField, placeName, row, spacer, table, toolbar } from "./ui.js";
import { fold } from "./variables.js";

/** @import { Answer } from "./api.js" */
/** @import { Replayed, Writer, Writers } from "./replay.js" */
/** @import { Children } from "./dom.js" */
/** @import { Params } from "./route.js" */
/** @import { Place } from "./store.js" */
/** @import { Capture, Captured, Kernel, Layout } from "./types.js" */

/** @typedef {((element: Params) => string) | undefined} WriterLink */

/** The most bytes that the server replays or saves. */
const largestCapture = 2 ** 30;

/** The parameters that belong to one invocation, cleared. */
const newInvocation = { step: "", loop: "", round: "", file: "" };
const newElement = { ...newInvocation, who: "" };

/** @param {Capture} capture */
const isWhole = (capture) => !capture.Error && (capture.Resources ?? []).reduce((sum, each) => sum + each.Original.Size * (each.After ? 2 : 1), 0) <= largestCapture;

/**
 * The link that saves a kernel's capture.
 * @param {Place} place
 * @param {Kernel} kernel
 */
export function captureFile(place, { ID, Name, Capture }) {
  if (!place.live || !Capture || Capture.Error) return false;
  if (!isWhole(Capture)) return h("span", { class: "dim" }, `Too large to replay or save: the limit is ${bytes(largestCapture)}.`);
  const href = address("capture-file", { ...place.ids, kernel: ID, captured: Capture.At, name: Name });
  return h("a", { class: "button", id: "capture-file", download: "", href, title: "The whole launch as one file, which tandem run replays" }, "↓ Capture file");
}

/**
 * The function that gives the debugger's address for a number of an output, or nothing if it cannot be asked about.
 * @param {Place} place
 * @param {Kernel} kernel
 * @param {number} bound its place among the capture's resources
 * @returns {WriterLink}
 */
export function writerLinks(place, { ID, Capture }, bound) {
  if (!place.live || !Capture?.Resources?.[bound]?.After || !isWhole(Capture)) return undefined;
  return (element) => route.link("debug", { ...place.ids, id: ID, captured: Capture.At, bound, ...element });
}

/**
 * A value, as a link to the debugger if there is one.
 * @param {string} text
 * @param {string | undefined} href
 */
export const askable = (text, href) => (href ? h("a", { class: "number", href, title: "What wrote it?" }, text) : text);

export const askHint = () => h("span", { class: "dim" }, "Click a value to see what wrote it.");

export function debuggerView() {
  const place = places().find(({ ids }) => ids.process === route.text("process") && ids.device === route.number("device"));
  const kernel = place?.device.Kernels?.find(({ ID }) => ID === route.number("id"));
  const bound = kernel?.Capture?.Resources?.[route.number("bound")];
  if (!place || !kernel) return gone("Its kernel has been closed, or its program has gone or restarted.", route.link("capture"));
  const back = route.link("capture", { ...place.ids, id: kernel.ID });
  if (!bound || kernel.Capture?.At !== route.number("captured")) return gone("It has been discarded, or a later one has replaced it.", back);
  const subject = `${place.key}/${bound.Before}`;
  const ids = { ...place.ids, id: bound.Before };
  const page = (/** @type {Layout} */ layout) => {
    if (!layout.Tables) return note("info", "This holds no whole element.");
    const element = chosenElement(layout);
    const params = { ...ids, kernel: kernel.ID, captured: route.number("captured"), ...element };
    const about = `${subject}/${element.table}/${element.row}/${element.column}`;
    /** @type {Answer<Replayed>} */
    const answer = ask(about, "writers", params);
    const name = answer.result?.Writers?.Name;
    const channel = isImage(bound.Original) ? `.${layout.Tables[element.table].Columns[element.column].Name}` : "";
    const title = h("div", {}, h("small", {}, h("a", { href: back }, `Capture of ${kernel.Name}`), ` · ${placeName(place)}`), h("h2", {}, `What wrote ${name ? name + channel : "this value"}?`));
    return [
      h("header", {}, title, toolbar(chooser(bound, layout, element), captureFile(place, kernel))),
      replayed(answer, ({ Writers }) => Writers && [findings(Writers, place), invocation(Writers, about, params)]),
    ];
  };
  return h("div", { class: "page debugger" }, answered(ask(subject, "layout", ids), page));
}

/**
 * @param {string} why
 * @param {string} back
 */
function gone(why, back) {
  const view = empty("This capture is gone", why);
  view.append(h("a", { href: back }, "Go to Capture"));
  return view;
}

/** @param {Layout} layout */
function chosenElement({ Tables }) {
  const tables = Tables ?? [];
  const chosen = route.index("table", tables.length);
  return { table: chosen, row: route.index("at", tables[chosen].Rows), column: route.index("column", tables[chosen].Columns.length) };
}

/**
 * @param {Captured} bound
 * @param {Layout} layout
 * @param {ReturnType<typeof chosenElement>} element
 */
function chooser(bound, { Tables }, element) {
  const tables = Tables ?? [];
  const { Rows, Columns } = tables[element.table];
  const onchange = (/** @type {any} */ event) => route.amend({ ...newElement, at: event.target.value });
  return [
    tables.length > 1 && menu("Member", "table", tables.map((each) => each.Name), element.table, { ...newElement, at: "", column: "" }),
    Rows > 1 && numberField(isImage(bound.Original) ? "Texel" : "Index", "at", element.row, { max: Rows - 1, "data-shortcut": "g", onchange }),
    Columns.length > 1 && menu("Field", "column", Columns.map((each) => each.Name), element.column, newElement),
  ];
}

/**
 * Shows what a replay gave, or why there is nothing yet.
 * @param {Answer<Replayed>} answer
 * @param {(result: Replayed) => Children} show
 */
function replayed(answer, show) {
  if (answer.result === undefined && !answer.error) {
    return card("", h("p", { class: "dim" }, "Replaying the launch on the CPU…"), h("progress", { value: answer.progress || undefined }));
  }
  return answered(answer, (result) => (result.Refusal ? note("bad", `There is no answer: ${result.Refusal}.`) : show(result)));
}

/** @param {number[]} id */
const spell = (id) => `(${id.join(",")})`;

/**
 * What the replay found, and how far it can be trusted.
 * @param {Writers} found
 * @param {Place} place
 */
function findings(found, { device }) {
  const { Before, Captured, Replayed, Differs } = found;
  const values = { Before, [`After, on ${device.Backend}`]: Captured || "unknown", "After, in the replay": Replayed };
  const mark = Captured === Replayed ? badge("same", "good") : Captured && (Differs ? badge("different", "bad") : badge("close, but not the same", "warn"));
  const cautions = (found.Cautions ?? []).map((text) => ` ${text}`);
  return card(
    "",
    h("div", { class: "verdict" }, h("div", { id: "values" }, facts(values), mark), h("p", { id: "writers" }, whoWrote(found))),
    h("div", { class: "stack", id: "doubts" }, doubts(found, device.Name)),
    found.Count > 1 && writerTable(found),
    h("p", { class: "dim", id: "agreement" }, agreement(found, device.Name), cautions),
  );
}

/** @param {Writers} found */
function whoWrote({ Count, List, Atomic }) {
  const last = List?.at(-1);
  if (!last) return [h("strong", {}, "No invocation wrote it"), " in the replay."];
  const where = ` at ${last.File}:${last.Line}`;
  if (Count === 1) return [h("strong", {}, `Invocation ${spell(last.Global)} wrote it`), last.Writes > 1 ? ` ${count(last.Writes)} times, last${where}.` : `${where}.`];
  return [h("strong", {}, `${count(Count)} invocations wrote it`), Atomic && ", all with atomic functions", `. In the replay the last was ${spell(last.Global)},${where}.`];
}

/**
 * Each reason to think that the device did something else.
 * @param {Writers} found
 * @param {string} device
 */
function doubts({ Before, Captured, Replayed, Differs, Count, Atomic, Differences }, device) {
  const causes = "A race, another order of atomics, rounding that grew or a faulty driver can do that. Download the capture, and give it to tandem run with --check, and with --device all.";
  const elsewhere = (Differences ?? []).filter((each) => each.Count > 0);
  const list = elsewhere.map((each) => `${each.Element} is ${each.Captured} on the device and ${each.Replayed} in the replay${each.Count > 1 ? `, the first of ${count(each.Count)} in ${each.Name}` : ""}`).join("; ");
  const differs = Differs && Captured !== Replayed;
  const lead = Count === 0 && Captured !== Before ? `${device} changed this value to ${Captured}, and the replay did not write it` : `${device} left ${Captured} here, and the replay ${Replayed}`;
  return [
    !Captured && note("warn", "The capture has no result for this value, so nothing shows that the device did what the replay does."),
    differs && note("bad", h("strong", {}, "The replay is not what the device did. "), `${lead}. ${causes}`),
    !differs && list && note("warn", h("strong", {}, "The replay differs from the device elsewhere, "), `so it may have come to this value in another way: ${list}. ${causes}`),
    Count > 1 && !Atomic && note("warn", "Unless barriers or atomics order these writes, they race, and the device may have let another come last. Checked mode tells which."),
  ];
}

/**
 * @param {Writers} found
 * @param {string} device
 */
function agreement({ Captured, Differences }, device) {
  const sum = (/** @type {"Count" | "Rounded"} */ field) => (Differences ?? []).reduce((total, each) => total + each[field], 0);
  const start = "This comes from a replay on the CPU, not from the device itself.";
  if (!Captured) return start;
  if (sum("Count") > 0) return `${start} Of all its results, ${count(sum("Count"))} ${sum("Count") > 1 ? "differ" : "differs"} from those of ${device}.`;
  return `${start} Every result is that of ${device}${sum("Rounded") > 0 ? `, but for ${plural(sum("Rounded"), "value")} within 0.0001 of its own (or that share, above 1)` : ""}.`;
}

/** @param {Writers} found */
function writerTable(found) {
  const listed = found.List ?? [];
  const chosen = String(chosenInvocation(found));
  const rows = listed.map((each) =>
    row([h("a", { href: route.amended({ ...newInvocation, who: String(each.Global) }) }, spell(each.Global)), spell(each.Group), `${each.File}:${each.Line}`, count(each.Writes), each.Value], {
      "aria-current": String(each.Global) === chosen && "true",
    }),
  );
  if (found.Count > listed.length) rows.splice(listed.length / 2, 0, h("tr", {}, h("td", { colspan: 5, class: "dim" }, `${count(found.Count - listed.length)} more`)));
  return fold(`writers ${listed.length <= 4}`, listed.length <= 4, h("summary", {}, "The writers, in the replay's order"), table(["Invocation", "Group", "Last write", "Writes", "Value after it"], rows, { class: "numbers", id: "writer-list" }));
}

/**
 * The invocation that the address names, or else the last writer.
 * @param {Writers} found
 * @returns {number[] | undefined} empty if the address names none that can be
 */
function chosenInvocation({ List }) {
  const who = route.text("who").replace(/[()\s]/g, "");
  if (!who) return List?.at(-1)?.Global;
  const ids = [...who.split(",").map(Number), 0, 0].slice(0, 3);
  return /^\d+(,\d+){0,2}$/.test(who) && ids.every((id) => id < 2 ** 32) ? ids : [];
}

/**
 * @param {Writers} found
 * @param {string} about
 * @param {Params} params
 */
function invocation(found, about, params) {
  const id = chosenInvocation(found);
  const onchange = (/** @type {any} */ event) => route.amend({ ...newInvocation, who: event.target.value });
  const field = h("label", {}, "Invocation", h("input", { name: "who", placeholder: "x,y,z", value: id?.length ? String(id) : route.text("who"), "data-shortcut": "i", onchange }));
  if (!id?.length) {
    const advice = id ? "Give a gl_GlobalInvocationID, such as 7 or 7,3,0." : "To see why, step through an invocation that should have written it.";
    return card("", toolbar(field, h("span", { class: "dim" }, `${advice} The launch has ${found.Size.map(count).join(" × ")}.`)));
  }
  /** @type {Writer | undefined} */
  const writer = found.List?.find((each) => String(each.Global) === String(id));
  const [x, y, z] = id;
  const from = { loop: route.index("loop", Infinity), round: route.index("round", Infinity) };
  /** @type {Answer<Replayed>} */
  const answer = ask(`${about}/${id}/${from.loop}/${from.round}`, "steps", { ...params, x, y, z, write: writer?.Writes, ...from });
  const trace = answer.result?.Trace;
  const role = trace && !trace.Stopped && !trace.Steps?.some((step) => step.Watched) && badge("does not write this value", "warn");
  const where = trace && h("span", { class: "dim" }, `local ${spell(trace.Invocation.Local)} of group ${spell(trace.Invocation.Group)}`);
  const origin = found.Differs && found.Captured !== found.Replayed && badge("the replay's steps, not the device's", "bad");
  return card("", toolbar(field, where, role, spacer(), origin), replayed(answer, ({ Trace }) => Trace && stepper(Trace)));
}
