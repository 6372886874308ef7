// A grid of pixels, on which no NaN or infinity is too small to see or to click.

import { cleared, hideTip, showTip } from "./canvas.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import * as route from "./route.js";

/** @import { Grid, Spot } from "./types.js" */

/** What is under the pointer, and the number that a click leads to. @typedef {{text: string, row: number, column?: number}} Found */

/**
 * The cells that stand for a value that is not finite.
 * @typedef {object} Marks
 * @property {Grid} grid
 * @property {Spot[]} spots
 * @property {number[]} cells how many span the raster, across and down
 * @property {(row: number) => string} name
 */

/** How near, in pixels, the pointer must come to a mark. */
export const reach = 8;

/** A grid with at most this many cells a side shows each plainly, and needs no rings. */
const plainSide = 64;
/** Each of so many regions a side has at most one ring. */
const regions = 32;
const mostRings = 48;

/** @type {WeakMap<Element, unknown>} */
const shown = new WeakMap();

/** @type {WeakMap<Spot[], {byCell: Map<number, Spot>, rings: {spot: Spot, x: number, y: number}[]}>} */
const arranged = new WeakMap();

/**
 * Rings the spots that are easiest to miss: those with the fewest others near them.
 * @param {Marks} marks
 */
function arrange({ grid, spots, cells }) {
  /** @type {Map<number, {spot: Spot, x: number, y: number, crowd: number}>} */
  const byRegion = new Map();
  for (const spot of Math.max(...cells) > plainSide ? spots : []) {
    const [x, y] = [spot[0] % grid.Width, Math.floor(spot[0] / grid.Width)].map((cell, axis) => (cell + Math.min(cell + 1, cells[axis])) / 2 / cells[axis]);
    const region = Math.floor(y * regions) * regions + Math.floor(x * regions);
    const ring = byRegion.get(region) ?? { spot, x, y, crowd: 0 };
    byRegion.set(region, { ...ring, crowd: ring.crowd + 1 });
  }
  const full = Math.max(1, cells[0] / regions) * Math.max(1, cells[1] / regions);
  const lonely = [...byRegion.values()].filter(({ crowd }) => crowd <= Math.max(1, full / 2)).sort((a, b) => a.crowd - b.crowd);
  const result = { byCell: new Map(spots.map((spot) => [spot[0], spot])), rings: lonely.slice(0, mostRings) };
  arranged.set(spots, result);
  return result;
}

/**
 * @param {Spot} spot
 * @param {(row: number) => string} name
 * @returns {Found}
 */
export function foundSpot([, total, row, column, value], name) {
  const more = total > 1 ? `\nand ${count(total - 1)} more here that are not finite` : "";
  return { row, column, text: `${name(row)} = ${value}${more}\nClick to see it in the table` };
}

/**
 * The address of a number in the table.
 * @param {number} row
 * @param {number} [column]
 */
export const inTable = (row, column) => route.amended({ show: "table", at: row, column, paged: "" });

/**
 * Shows a grid of cells with sharp edges, as large as fits.
 * @param {ImageBitmap | ImageData} pixels
 * @param {{label: string, shape: number, marks?: Marks}} look the shape is the data's width over its height
 * @param {(x: number, y: number) => Found | undefined} probe given a place from 0 to 1
 */
export function raster(pixels, { label, shape, marks }, probe) {
  const { byCell, rings = [] } = marks ? (arranged.get(marks.spots) ?? arrange(marks)) : {};
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    if (shown.get(element) === pixels) return;
    shown.set(element, pixels);
    const context = cleared(element, pixels.width, pixels.height);
    if (pixels instanceof ImageData) context?.putImageData(pixels, 0, 0);
    else context?.drawImage(pixels, 0, 0);
  };
  const under = (/** @type {any} */ event) => {
    const box = event.target.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((share) => Math.max(0, Math.min(share, 1 - 1e-9)));
    if (!marks) return probe(x, y);
    const distance = (/** @type {{x: number, y: number}} */ ring) => Math.hypot((ring.x - x) * box.width, (ring.y - y) * box.height);
    const near = rings.filter((ring) => distance(ring) <= reach).sort((a, b) => distance(a) - distance(b));
    const spot = byCell?.get(Math.floor(y * marks.cells[1]) * marks.grid.Width + Math.floor(x * marks.cells[0])) ?? near[0]?.spot;
    return spot ? foundSpot(spot, marks.name) : probe(x, y);
  };
  const onclick = (/** @type {MouseEvent} */ event) => {
    const found = under(event);
    if (found) location.hash = inTable(found.row, found.column);
  };
  return h(
    "div",
    { class: "frame", style: `--ratio: ${Math.max(1 / 16, Math.min(shape, 32))}` },
    h("canvas", { class: "raster", role: "img", "aria-label": label, paint, onclick, onpointermove: (event) => showTip(event, under(event)?.text), onpointerleave: hideTip }),
    rings.map(({ x, y }) => h("i", { class: "ring", style: `left: ${100 * x}%; top: ${100 * y}%` })),
  );
}
