// The timeline's canvas: draws the lanes, and turns the pointer into zooming, panning and choosing.

import { canvas, colour, hideTip, showTip, ticks } from "./canvas.js";
import { duration, moment } from "./format.js";
import { eventsOf, lanesOf, title } from "./lanes.js";
import { placeName } from "./ui.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Lane } from "./lanes.js" */
/** @import { Place } from "./store.js" */
/** @import { GpuEvent } from "./types.js" */

/** @typedef {{from: number, span: number}} Range on the server's clock */
/** @typedef {{place: Place, event: GpuEvent}} Chosen */
/** @typedef {{place: Place, lane: Lane, top: number}} Track */

/**
 * @typedef {object} Scene
 * @property {Place[]} places
 * @property {Range} range
 * @property {GpuEvent | undefined} chosen
 * @property {(range: Range) => void} onRange
 * @property {(chosen: Chosen | undefined) => void} onChoose
 */

const gutter = 116;
const rulerHeight = 28;
const headingHeight = 28;
const laneHeight = 32;
const kernelColours = 6;
const grabDistance = 4;

/** @type {{x: number, range: Range, moved: boolean} | undefined} */
let drag;

/**
 * Zooms about a point, given as a share of the range.
 * @param {Range} range
 * @param {number} factor
 * @param {number} about
 */
export function zoomed({ from, span }, factor, about = 0.5) {
  const next = Math.max(100, Math.min(span * factor, 1e14));
  return { from: from + (span - next) * about, span: next };
}

/** @param {Scene} scene */
export function tracks(scene) {
  let height = rulerHeight;
  const rows = scene.places.flatMap((place) => {
    height += headingHeight;
    return lanesOf(place).map((lane) => ({ place, lane, top: (height += laneHeight) - laneHeight }));
  });
  return canvas("Timeline. The table below lists its events.", (surface) => draw(surface, scene, rows), {
    id: "tracks",
    style: `height: ${height + 6}px`,
    ...pointing(scene, rows),
  });
}

/**
 * @param {Scene} scene
 * @param {Track[]} rows
 */
function pointing(scene, rows) {
  const across = (/** @type {any} */ event) => event.target.clientWidth - gutter;
  const under = (/** @type {any} */ event) => nearest(rows, scene.range, event.offsetX - gutter, event.offsetY, across(event));
  const panned = (/** @type {Range} */ { from, span }, /** @type {number} */ share) => ({ from: from + share * span, span });
  return {
    onwheel(/** @type {WheelEvent} */ event) {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      const about = Math.max(0, (event.offsetX - gutter) / across(event));
      // Kept in the scene too, as several turns may come before the next render.
      scene.range = sideways ? panned(scene.range, (event.deltaX * unit) / across(event)) : zoomed(scene.range, Math.exp(event.deltaY * unit * 0.003), about);
      scene.onRange(scene.range);
    },
    onpointerdown(/** @type {any} */ event) {
      drag = { x: event.clientX, range: scene.range, moved: false };
      event.target.setPointerCapture(event.pointerId);
    },
    onpointermove(/** @type {PointerEvent} */ event) {
      if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > grabDistance)) {
        hideTip();
        return scene.onRange(panned(drag.range, (drag.x - event.clientX) / across(event)));
      }
      const found = under(event)?.event;
      showTip(event, found && `${title(found)}${found.Timed ? `\n${duration(found.GPUTime)} on the GPU` : ""}`);
    },
    onpointerup(/** @type {PointerEvent} */ event) {
      if (drag && !drag.moved) scene.onChoose(under(event));
      drag = undefined;
    },
    onpointercancel: () => (drag = undefined),
    onpointerleave: hideTip,
  };
}

/**
 * Calls visit with each event of a track that is in range, and its place in pixels.
 * @param {Track} track
 * @param {Range} range
 * @param {number} width
 * @param {(event: GpuEvent, left: number, right: number) => void} visit
 */
function eachVisible({ place, lane }, range, width, visit) {
  const scale = width / range.span;
  const origin = range.from - place.program.frame.Began;
  for (const event of eventsOf(place.program)) {
    if (event.Device !== place.device.ID || !lane.has(event)) continue;
    const left = (lane.start(event) - origin) * scale;
    const right = left + lane.length(event) * scale;
    if (right >= 0 && left <= width) visit(event, Math.max(0, left), Math.min(width, right));
  }
}

/**
 * @param {Track[]} rows
 * @param {Range} range
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @returns {Chosen | undefined}
 */
function nearest(rows, range, x, y, width) {
  const track = rows.find(({ top }) => y >= top && y < top + laneHeight);
  if (!track) return undefined;
  let best;
  let least = grabDistance;
  eachVisible(track, range, width, (event, left, right) => {
    const distance = Math.max(left - x, x - right, 0);
    if (distance <= least) [best, least] = [{ place: track.place, event }, distance];
  });
  return best;
}

/**
 * @param {Surface} surface
 * @param {Scene} scene
 * @param {Track[]} rows
 */
function draw(surface, scene, rows) {
  const { context, width } = surface;
  ruler(surface, scene.range);
  rows.forEach((track, i) => {
    if (track.place !== rows[i - 1]?.place) {
      context.fillStyle = colour("sunken");
      context.fillRect(0, track.top - headingHeight, width, headingHeight - 4);
      context.fillStyle = colour("text");
      context.fillText(placeName(track.place), 10, track.top - headingHeight / 2 - 2);
    }
    context.fillStyle = colour("dim");
    context.fillText(track.lane.name, 10, track.top + laneHeight / 2);
    context.save();
    context.translate(gutter, track.top + 3);
    bars(context, track, scene, width - gutter);
    context.restore();
  });
}

/**
 * @param {Surface} surface
 * @param {Range} range
 */
function ruler({ context, width, height }, { from, span }) {
  const { step, values } = ticks(from, from + span, (width - gutter) / 110, 1);
  const [grid, dim] = [colour("line"), colour("dim")];
  for (const value of values) {
    const x = gutter + Math.round(((value - from) / span) * (width - gutter));
    context.fillStyle = grid;
    context.fillRect(x, 6, 1, height);
    context.fillStyle = dim;
    context.fillText(moment(value, step), x + 5, rulerHeight / 2);
  }
  context.fillText(`grid ${duration(step)}`, 10, rulerHeight / 2);
}

/**
 * The name of the custom property that colours an event.
 * @param {Place} place
 * @param {GpuEvent} event
 */
export function tone(place, event) {
  if (event.Error) return "bad";
  if (!event.Kernel) return ["upload", "download", "wait"].includes(event.Kind) ? event.Kind : "copy";
  return `kernel${Math.max(0, place.device.Kernels?.findIndex(({ ID }) => ID === event.Kernel) ?? 0) % kernelColours}`;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Track} track
 * @param {Scene} scene
 * @param {number} width
 */
function bars(context, track, scene, width) {
  const tall = laneHeight - 6;
  const taken = new Uint8Array(Math.ceil(width) + 1); // a pixel is drawn once, however many events it holds
  /** @type {Record<string, string>} */
  const colours = { ink: colour("ink") };
  /** @type {number[]} */
  let outline = [];
  eachVisible(track, scene.range, width, (event, left, right) => {
    if (event === scene.chosen) outline = [left, Math.max(1, right - left)];
    if (right - left < 1 && taken[Math.floor(left)] && !event.Error) return;
    taken[Math.floor(left)] = 1;
    const name = tone(track.place, event);
    context.fillStyle = colours[name] ??= colour(name);
    const wide = right - left;
    context.beginPath();
    context.roundRect(wide < 1 ? Math.floor(left) : left, 0, wide > 4 ? wide - 1 : Math.max(1, wide), tall, wide > 8 ? 3 : 0);
    context.fill();
    if (wide < 36) return;
    context.fillStyle = colours.ink;
    const [label, room] = [`${title(event)}  ${duration(track.lane.length(event))}`, Math.floor((wide - 10) / 6)];
    context.fillText(label.length > room ? `${label.slice(0, room - 1)}…` : label, left + 5, tall / 2 + 1, wide - 10);
  });
  context.strokeStyle = colour("text");
  context.lineWidth = 2;
  if (outline.length > 0) context.strokeRect(outline[0] - 1, -1, outline[1] + 2, tall + 2);
}
