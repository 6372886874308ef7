// The Devices view: load, memory and capabilities.

import { canvas, colour } from "./canvas.js";
import { h } from "./dom.js";
import { bytes, count, plural } from "./format.js";
import * as route from "./route.js";
import { places, programs, store } from "./store.js";
import { badge, empty, facts, note, programName } from "./ui.js";

/** @import { Place, Program, Sample } from "./store.js" */
/** @import { Counters, Device } from "./types.js" */

/** A rate is taken over this many samples, which is about a second. */
const rateWindow = 5;

export function devicesView() {
  const all = places();
  const without = programs().filter((program) => !program.frame.Devices?.length);
  return h("div", { class: "page devices" }, all.map(deviceCard), without.map(noDevice));
}

/** @param {Program} program */
function noDevice({ frame }) {
  if (frame.Ended) return h("section", { class: "card" }, empty(`${frame.Name} has ended`, "Run it again while this page is open to see its devices."));
  return h("section", { class: "card" }, empty(`${frame.Name} has no open device`, "A device shows here as soon as the program opens it.", "dev, err := compute.Open(ctx)"));
}

/** @param {Place} place */
function deviceCard(place) {
  const { device, program } = place;
  const now = device.Counters;
  const samples = program.samples.get(device.ID) ?? [];
  const perSecond = (/** @type {number} */ n) => `${bytes(n)}/s`;
  const speed = (/** @type {keyof Counters} */ name) => [...rates(samples, name), ...(place.live ? [] : [0])];
  return h(
    "section",
    { class: "card device", "data-key": place.key },
    h("header", {}, h("div", {}, store.hub && h("small", {}, programName(program.frame)), h("h2", {}, device.Name)), badges(place)),
    device.Lost && note("bad", `The device is lost: ${device.Lost}`),
    h(
      "div",
      { class: "tiles" },
      tile("Memory", samples.map((sample) => sample.Memory), bytes, `peak ${bytes(now.PeakMemory)}`, "accent"),
      tile("Runs", speed("Runs"), (n) => `${count(n)}/s`, `${count(now.Runs)} in all`, "run"),
      tile("Queue", samples.map((sample) => sample.QueueDepth), count, "commands not finished", "wait"),
      tile("Upload", speed("BytesUploaded"), perSecond, `${bytes(now.BytesUploaded)} in all`, "upload"),
      tile("Download", speed("BytesDownloaded"), perSecond, `${bytes(now.BytesDownloaded)} in all`, "download"),
      tile("Copy", speed("BytesCopied"), perSecond, `${bytes(now.BytesCopied)} in all`, "copy"),
    ),
    h("div", { class: "properties" }, properties(device)),
  );
}

/** @param {Place} place */
function badges({ device, program }) {
  return h(
    "div",
    { class: "badges" },
    badge(device.Backend, "accent"),
    badge(device.Type),
    device.Timer ? badge("GPU timer") : badge("no GPU timer", "warn"),
    device.Counters.Errors > 0 && h("a", { href: route.link("errors") }, badge(plural(device.Counters.Errors, "error"), "bad")),
    (program.frame.Ended || device.Closed) && badge(program.frame.Ended ? "ended" : "closed", "warn"),
    device.Finished && badge("finished"),
  );
}

/**
 * @param {Sample[]} samples
 * @param {keyof Counters} name
 */
function rates(samples, name) {
  return samples.slice(1).map((sample, i) => {
    const earlier = samples[Math.max(0, i + 1 - rateWindow)];
    return ((sample[name] - earlier[name]) * 1e9) / (sample.at - earlier.at);
  });
}

/**
 * @param {string} name
 * @param {number[]} values
 * @param {(value: number) => string} format
 * @param {string} total
 * @param {string} tone
 */
function tile(name, values, format, total, tone) {
  return h(
    "div",
    { class: "tile", "data-tile": name },
    h("h4", {}, name),
    h("strong", {}, format(values.at(-1) ?? 0)),
    h("small", {}, total),
    sparkline(name, values, tone),
  );
}

/**
 * @param {string} name
 * @param {number[]} values
 * @param {string} tone
 */
function sparkline(name, values, tone) {
  return canvas(`${name} over the last minute`, ({ context, width, height }) => {
    const top = Math.max(...values, 1) * 1.1;
    const points = values.length > 1 ? values : [values[0] ?? 0, values[0] ?? 0];
    context.beginPath();
    points.forEach((value, i) => context.lineTo((i * width) / (points.length - 1), height - 1 - (value / top) * (height - 2)));
    context.strokeStyle = context.fillStyle = colour(tone);
    context.lineWidth = 1.5;
    context.lineJoin = "round";
    context.stroke();
    context.lineTo(width, height);
    context.lineTo(0, height);
    context.globalAlpha = 0.14;
    context.fill();
  });
}

/** @param {Device} device */
function properties(device) {
  /** @type {Map<string, [string, string][]>} */
  const groups = new Map();
  for (const { Group, Name, Value } of device.Properties ?? []) groups.set(Group, [...(groups.get(Group) ?? []), [Name, Value]]);
  const long = 120;
  return [...groups].map(([group, pairs]) => {
    const values = pairs.map(([name, value]) => [name, value.length > long ? h("details", {}, h("summary", {}, "show all"), value) : value]);
    return h("div", {}, h("h4", {}, group), facts(Object.fromEntries(values), "pairs"));
  });
}
