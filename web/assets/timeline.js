// The Timeline view: every command and wait, and the details of one.

import { h } from "./dom.js";
import { bytes, count, duration, moment, plural } from "./format.js";
import { eventsOf, isSlice, reach, title } from "./lanes.js";
import { redraw } from "./redraw.js";
import * as route from "./route.js";
import { isPointedAt, steady } from "./steady.js";
import { linkedProgram, places, programs, store } from "./store.js";
import { saveTrace } from "./trace.js";
import { tone, tracks, zoomed } from "./tracks.js";
import { argumentList, badge, button, card, empty, facts, filterField, note, placeName, row, siteText, spacer, table, toolbar } from "./ui.js";

/** @import { Place, Program } from "./store.js" */
/** @import { Chosen, Range } from "./tracks.js" */

/** Until the viewer zooms, the view holds about this many of the latest events. */
const followedEvents = 60;
const listedEvents = 40;

/** The parameters that hold the view still, or name an event, cleared. */
const follow = { from: "", clock: "", skip: "" };
const noEvent = { program: "", process: "", run: "", event: "" };

export function timelineView() {
  const all = places();
  const untimed = all.filter((place) => !place.device.Timer);
  const notes = untimed.map((place) => note("warn", `${placeName(place)} has no GPU timer. Its lanes show host time only: when calls were made, and how long the program waited.`));
  if (programs().every((program) => program.events.length === 0)) {
    const advice = "Runs, transfers and waits are collected while a page is open. To keep those from before, record from the start.";
    return empty("No events yet", whyNoEvent() ?? advice, "url, err := web.Serve(ctx, web.Record())");
  }
  const shown = [route.text("filter"), programs().map((program) => program.key)];
  const range = steady("#events", "range", [shown, isHeld() && route.text("from"), route.text("span")], currentRange);
  const chosen = chosenEvent(all);
  const hold = (/** @type {Range} */ { from, span }) => {
    const moved = Math.round(from) !== range.from || Math.round(span) !== range.span;
    route.amend({ ...(isStale() && noEvent), ...(moved && follow), from: Math.round(from), span: Math.round(span), clock: store.instance });
  };
  const choose = (/** @type {Chosen | undefined} */ next) => {
    if (next) hold(range);
    route.amend(next ? { ...next.place.ids, device: "", run: next.place.program.key, event: next.event.number } : noEvent);
  };
  const found = steady("#events", "events", [shown, range], () => eventsIn(all, range));
  return h(
    "div",
    { class: "page timeline" },
    controls(range, hold, all),
    h("div", { class: "stack" }, notes),
    h("section", { class: "card flush" }, tracks({ places: all, range, chosen: chosen?.event, onRange: hold, onChoose: choose })),
    h("div", { class: "columns" }, eventList(found, chosen, choose, () => hold(range)), card("Details", details(chosen, hold))),
    totals(),
  );
}

/** Whether the address names an event of a run that the server no longer has. Each run numbers its events from 0. */
const isStale = () => route.text("event") !== "" && linkedProgram().program?.key !== route.text("run");

/** Whether the view is held at a time on the present server's clock. */
const isHeld = () => route.text("from") !== "" && route.text("clock") === store.instance && !isStale();

/** Why the event that the address names does not show, if it names one. */
function whyNoEvent() {
  if (!route.text("event")) return undefined;
  if (!isStale()) return "That event is no longer kept.";
  const { program, restarted } = linkedProgram();
  if (restarted) return "The program has restarted, and that event was from an earlier run.";
  return program ? "That event is from before the program last connected, and is no longer kept." : "That event is of a program that is not here.";
}

/**
 * The range that holds each program's latest events, with a margin.
 * @param {number} latest how many, not counting slices
 * @returns {Range}
 */
function rangeOf(latest) {
  let [from, to] = [Infinity, -Infinity];
  const running = programs().filter((program) => !program.frame.Ended && eventsOf(program).length > 0);
  for (const program of running.length > 0 && latest < Infinity ? running : programs()) {
    const events = eventsOf(program);
    for (let i = events.length - 1, taken = 0; i >= 0 && taken < latest; taken += Number(!isSlice(events[i--]))) {
      from = Math.min(from, program.frame.Began + events[i].Start);
      to = Math.max(to, program.frame.Began + events[i].End);
    }
  }
  return from <= to ? zoomed({ from, span: to - from }, 1.04) : { from: 0, span: 1e9 };
}

function currentRange() {
  const latest = rangeOf(followedEvents);
  const span = Math.round(Math.max(100, isStale() ? latest.span : route.number("span", latest.span)));
  return { from: Math.round(isHeld() ? route.number("from") : latest.from + latest.span - span), span };
}

/** @param {Place[]} all */
function chosenEvent(all) {
  const { program } = linkedProgram();
  const event = isStale() ? undefined : program?.events.findLast(({ number }) => number === route.number("event", -1));
  const place = all.find((each) => each.program === program && each.device.ID === event?.Device);
  return event && place && { place, event };
}

/** The events that the page has, and those that it lacks for each of two reasons. */
function tally() {
  const sum = (/** @type {(program: Program) => number} */ of) => programs().reduce((total, program) => total + of(program), 0);
  return {
    keptEvents: sum((program) => program.events.length),
    droppedEvents: sum((program) => program.frame.Dropped),
    agedOutEvents: sum((program) => program.next - program.events.length),
  };
}

/** These stand below the list, since their growing text would move whatever came after them. */
function totals() {
  const { keptEvents, droppedEvents, agedOutEvents } = tally();
  const sliced = programs().some((program) => program.events.some(isSlice));
  return toolbar(
    h("span", { class: "dim", id: "kept" }, `${plural(keptEvents, "event")} kept`, sliced && ", with the slices that are drawn but not listed", agedOutEvents > 0 && `; ${count(agedOutEvents)} older aged out`),
    h("span", { id: "dropped" }, droppedEvents > 0 && badge(`${count(droppedEvents)} dropped`, "warn")),
    droppedEvents > 0 && h("span", { class: "dim" }, "They came faster than they can be sent. Counts and total times still include them."),
  );
}

/**
 * @param {Range} range
 * @param {(range: Range) => void} hold
 * @param {Place[]} all
 */
function controls(range, hold, all) {
  const following = !isHeld();
  const zoom = (/** @type {number} */ factor) => () => (following ? route.amend({ ...(isStale() && noEvent), ...follow, span: Math.round(zoomed(range, factor).span) }) : hold(zoomed(range, factor)));
  const pan = (/** @type {number} */ share) => () => hold({ ...range, from: range.from + share * range.span });
  const key = (/** @type {string} */ label, /** @type {string} */ keys) => ({ "aria-label": label, "data-shortcut": keys, title: `${label}. Keys: ${keys}` });
  return toolbar(
    button("Follow", () => (following ? hold(range) : route.amend(follow)), { "aria-pressed": String(following), "data-shortcut": "l" }),
    button("Fit all", () => hold(rangeOf(Infinity)), { "data-shortcut": "f", name: "fit" }),
    h("span", { class: "joined" }, button("−", zoom(2), key("Zoom out", "s -")), button("+", zoom(0.5), key("Zoom in", "w + ="))),
    h("span", { class: "joined" }, button("←", pan(-0.25), key("Earlier", "a ArrowLeft")), button("→", pan(0.25), key("Later", "d ArrowRight"))),
    h("span", { class: "dim", id: "span" }, duration(range.span)),
    spacer(),
    filterField("Name, kind or file.go:line", { skip: "" }),
    button("Export trace", () => saveTrace(all, tally()), { name: "export", title: "All kept events in Chrome's trace format, for Perfetto" }),
  );
}

/**
 * The events in a range, latest first, and whether there are slices too.
 * @param {Place[]} all
 * @param {Range} range
 */
function eventsIn(all, { from, span }) {
  const found = { events: /** @type {(Chosen & {at: number})[]} */ ([]), slices: false };
  for (const place of all) {
    const began = place.program.frame.Began;
    for (const event of eventsOf(place.program)) {
      const [start, end] = reach(event);
      if (event.Device !== place.device.ID || began + end < from || began + start > from + span) continue;
      if (isSlice(event)) found.slices = true;
      else found.events.push({ place, event, at: began + start });
    }
  }
  found.events.sort((a, b) => a.at - b.at).reverse();
  return found;
}

/**
 * @param {ReturnType<eventsIn>} found
 * @param {Chosen | undefined} chosen
 * @param {(chosen: Chosen) => void} choose
 * @param {() => void} stop holds the view where it is
 */
function eventList({ events, slices }, chosen, choose, stop) {
  const skip = isHeld() ? route.index("skip", events.length) : 0;
  const rows = events.slice(skip, skip + listedEvents).map((each) => {
    const { place, event, at } = each;
    const name = [h("i", { class: "swatch", style: `background: var(--${tone(place, event)})` }), h("button", { class: "plain", type: "button" }, title(event))];
    return row([name, moment(at), event.Timed ? duration(event.GPUTime) : "–", siteText(event.Site)], {
      class: "item",
      "data-kind": event.Kind,
      "aria-current": event === chosen?.event && "true",
      onclick: () => choose(each),
    });
  });
  const turn = (/** @type {number} */ to) => () => (stop(), route.amend({ skip: Math.max(0, to) || "" }));
  const total = plural(events.length, "event");
  const caption = rows.length === events.length ? total : skip === 0 ? `The latest ${rows.length} of ${total}` : `${count(skip + 1)} to ${count(skip + rows.length)} of ${total}`;
  const none = slices ? "A sliced launch is listed once it has ended." : `There is none in this range${route.text("filter") && " that passes the filter"}. Fit all shows every event.`;
  return card(
    "",
    h(
      "div",
      { class: "toolbar line" },
      h("h3", { id: "listed" }, `${caption} in view`),
      h("span", {}, !isHeld() && isPointedAt("#events") && badge("paused under the pointer")),
      spacer(),
      h(
        "span",
        { class: "joined" },
        button("Newer", turn(skip - listedEvents), { disabled: skip === 0, "data-shortcut": "[" }),
        button("Older", turn(skip + listedEvents), { disabled: skip + listedEvents >= events.length, "data-shortcut": "]" }),
      ),
    ),
    rows.length > 0 ? table(["Event", "Start", "GPU time", "Call site"], rows, { id: "events", onpointerenter: redraw, onpointerleave: redraw }) : h("p", { class: "dim" }, none),
  );
}

/**
 * @param {Chosen | undefined} chosen
 * @param {(range: Range) => void} hold
 */
function details(chosen, hold) {
  if (!chosen) {
    return h("p", { class: "dim" }, whyNoEvent() ?? "Choose an event to see its arguments and its call site. Scroll to zoom, and drag to pan.");
  }
  const { place, event } = chosen;
  const name = event.Kernel ? h("a", { href: route.link("kernels", { ...place.ids, id: event.Kernel }) }, title(event)) : title(event);
  const [start, end] = reach(event);
  const closeUp = () => hold(zoomed({ from: place.program.frame.Began + start, span: end - start }, 8));
  return h(
    "div",
    { id: "event", class: "stack" },
    toolbar(h("h2", {}, name), spacer(), button("Zoom to it", closeUp, { "data-shortcut": "z" })),
    event.Error && note("bad", h("pre", {}, event.Error)),
    facts({
      "GPU time": event.Kind !== "wait" && (event.Timed ? duration(event.GPUTime) : place.device.Timer ? "not measured" : "no GPU timer"),
      [event.Kind === "wait" ? "Host waited" : "Call to completion"]: duration(event.End - event.Start),
      Slices: event.Slices > 0 && count(event.Slices),
      Bytes: event.Bytes > 0 && bytes(event.Bytes),
      "Called at": moment(place.program.frame.Began + event.Start),
      "Call site": siteText(event.Site),
      Function: event.Site.Function !== "" && h("code", {}, event.Site.Function.split("/").at(-1)),
    }),
    argumentList(place, event.Args),
  );
}
