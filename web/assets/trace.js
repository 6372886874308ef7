// Writes the timeline in Chrome's trace event format, which Perfetto opens.

import { h } from "./dom.js";
import { lanesOf, title } from "./lanes.js";
import { placeName } from "./ui.js";

/** @import { Place } from "./store.js" */
/** @import { GpuEvent } from "./types.js" */

/**
 * Each device is a process, and each lane a thread of it.
 * @param {Place} place
 * @param {number} pid
 */
function traceEvents(place, pid) {
  const events = place.program.events.filter((event) => event.Device === place.device.ID);
  /** @type {object[]} */
  const trace = [{ ph: "M", name: "process_name", pid, args: { name: placeName(place) } }];
  let tid = pid * 1000;
  for (const lane of lanesOf(place)) {
    // Slices of one thread must not overlap, as the waits of two goroutines do.
    /** @type {{tid: number, end: number}[]} */
    const threads = [];
    for (const event of events.filter(lane.has).sort((a, b) => lane.start(a) - lane.start(b))) {
      const [start, length] = [lane.start(event), lane.length(event)];
      let thread = threads.find(({ end }) => end <= start);
      if (!thread) {
        threads.push((thread = { tid: ++tid, end: 0 }));
        trace.push({ ph: "M", name: "thread_name", pid, tid, args: { name: lane.name } });
      }
      thread.end = start + length;
      const shape = length > 0 || lane.gpu ? { ph: "X", dur: length / 1e3 } : { ph: "i", s: "t" };
      const ts = (place.program.frame.Began + start) / 1e3;
      trace.push({ ...shape, name: title(event), cat: `${lane.gpu ? "gpu" : "host"},${event.Kind}`, pid, tid: thread.tid, ts, args: describe(event) });
    }
  }
  return trace;
}

/** @param {GpuEvent} event */
function describe({ Args, Site, Bytes, Error }) {
  const args = Object.fromEntries((Args ?? []).map(({ Name, Value }) => [Name, Value]));
  return { ...args, "call site": `${Site.File}:${Site.Line}`, "bytes moved": Bytes || undefined, "failed with": Error || undefined };
}

/**
 * @param {Place[]} places
 * @param {{droppedEvents: number, agedOutEvents: number}} otherData
 */
export function saveTrace(places, otherData) {
  const trace = { traceEvents: places.flatMap((place, i) => traceEvents(place, i + 1)), displayTimeUnit: "ns", otherData };
  const href = URL.createObjectURL(new Blob([JSON.stringify(trace)], { type: "application/json" }));
  h("a", { href, download: "tandem-trace.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
