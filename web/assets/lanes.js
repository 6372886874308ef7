// Where events go on the timeline. The canvas and the trace export both follow this.

import * as route from "./route.js";

/** @import { Place, Program } from "./store.js" */
/** @import { GpuEvent } from "./types.js" */

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {boolean} gpu its times are from the device's timer
 * @property {(event: GpuEvent) => boolean} has
 * @property {(event: GpuEvent) => number} start
 * @property {(event: GpuEvent) => number} length
 */

/**
 * Whether the event is a wait, or a read that is waited for. For any other event the
 * host knows only when it was queued and when its whole batch was done.
 * @param {GpuEvent} event
 */
const blocks = (event) => event.Kind === "wait" || event.Kind === "download";

/** @type {Pick<Lane, "gpu" | "start" | "length">} */
const onGPU = { gpu: true, start: (event) => event.GPUStart, length: (event) => event.GPUTime };

/** @param {GpuEvent} event */
const untimedTransfer = (event) => !event.Timed && event.Kind === "upload";

/** @param {GpuEvent} event */
export const isSlice = (event) => event.Kind === "slice";

/** @type {Lane[]} */
export const lanes = [
  // Other work may come between a run's slices, so those are drawn in its place.
  { name: "GPU kernels", has: (event) => event.Timed && event.Kernel > 0 && !event.Slices, ...onGPU },
  { name: "GPU transfers", has: (event) => event.Timed && !event.Kernel, ...onGPU },
  { name: "Host calls", gpu: false, has: (event) => !blocks(event) && !isSlice(event), start: (event) => event.Start, length: (event) => (untimedTransfer(event) ? event.End - event.Start : 0) },
  { name: "Reads, waits", gpu: false, has: blocks, start: (event) => event.Start, length: (event) => event.End - event.Start },
];

/**
 * A device with no timer has no GPU lanes: host time is never passed off as GPU time.
 * @param {Place} place
 */
export const lanesOf = (place) => lanes.filter((lane) => place.device.Timer || !lane.gpu);

/**
 * The first and last moment of an event, on its program's clock.
 * @param {GpuEvent} event
 */
export function reach(event) {
  if (!event.Timed) return [event.Start, event.End];
  return [event.GPUStart, event.Slices ? event.End : event.GPUStart + event.GPUTime];
}

/** @param {GpuEvent} event */
export const title = (event) => (event.Kind === "run" ? event.Name : `${event.Kind}${isSlice(event) ? " of" : ""} ${event.Name}`.trim());

/** @type {WeakMap<Program, {filter: string, next: number, events: GpuEvent[]}>} */
const filtered = new WeakMap();

/**
 * A program's events that pass the filter: by kind or name, or by call site if it has a colon or ".go".
 * @param {Program} program
 */
export function eventsOf(program) {
  const filter = route.text("filter").trim().toLowerCase();
  if (!filter) return program.events;
  const known = filtered.get(program);
  if (known?.filter === filter && known.next === program.next) return known.events;
  const bySite = /:|\.go/.test(filter);
  const text = (/** @type {GpuEvent} */ event) => `${isSlice(event) ? "run" : event.Kind} ${event.Name} ${bySite ? `${event.Site.File}:${event.Site.Line}` : ""}`;
  const events = program.events.filter((event) => text(event).toLowerCase().includes(filter));
  filtered.set(program, { filter, next: program.next, events });
  return events;
}
