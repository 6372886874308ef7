// Charts of one field of a buffer. The server has reduced the values already.

import { canvas, colour, hideTip, showTip, ticks } from "./canvas.js";
import { h } from "./dom.js";
import { brief, count, plural } from "./format.js";
import { foundSpot, inTable, raster, reach } from "./raster.js";
import * as route from "./route.js";
import { note } from "./ui.js";

/** @import { Surface } from "./canvas.js" */
/** @import { Heat, Histogram, Line, Series, Spot, Summary } from "./types.js" */

const margin = { right: 24, top: 10, bottom: 24 };

/** The heat map's colours, from low to high, rising steadily in lightness. */
const ramp = [
  [24, 16, 72],
  [56, 72, 164],
  [28, 146, 168],
  [96, 204, 122],
  [250, 236, 92],
];

/**
 * The least and greatest number, or undefined if there is none.
 * @param {Series} values
 */
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null && value < low) low = value;
    if (value !== null && value > high) high = value;
  }
  return low <= high ? [low, high] : undefined;
}

/**
 * Where value lies from low (0) to high (1). Halving avoids overflow.
 * @param {number} value
 * @param {number[]} range
 */
const share = (value, [low, high]) => (high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5);

/**
 * Round values in a range, each with a label that no other has.
 * @param {number[]} range
 * @param {number} most
 * @param {number} least the smallest step
 */
function labelled([low, high], most, least) {
  const { step, values } = ticks(low, high, Math.max(2, most), least);
  if (high > low && values.length > 0) return values.map((value) => ({ value, text: brief(value, step) }));
  return [...new Set([low, high])].map((value) => ({ value, text: String(value) }));
}

/**
 * Draws a grid and its labels, and returns the plot's edges and the functions that place a value.
 * @param {Surface} surface
 * @param {number[]} across
 * @param {number[]} up
 * @param {number[]} least the smallest step on each axis
 */
function axes({ context, width, height }, across, up, least) {
  const levels = labelled(up, 6, least[1]);
  const [left, right] = [Math.max(40, ...levels.map(({ text }) => context.measureText(text).width + 12)), width - margin.right];
  const x = (/** @type {number} */ value) => left + share(value, across) * (right - left);
  const y = (/** @type {number} */ value) => height - margin.bottom - share(value, up) * (height - margin.top - margin.bottom);
  const [grid, dim] = [colour("line"), colour("dim")];
  context.textAlign = "right";
  for (const { value, text } of levels) {
    context.fillStyle = grid;
    context.fillRect(left, Math.round(y(value)), right - left, 1);
    context.fillStyle = dim;
    context.fillText(text, left - 8, y(value));
  }
  context.textAlign = "center";
  let free = 0;
  for (const { value, text } of labelled(across, width / 110, least[0])) {
    const half = context.measureText(text).width / 2;
    const middle = Math.max(half, Math.min(x(value), width - half));
    if (middle - half < free) continue;
    context.fillRect(Math.round(x(value)), height - margin.bottom, 1, 5);
    context.fillText(text, middle, height - 9);
    free = middle + half + 12;
  }
  return { left, right, x, y };
}

/**
 * Where the pointer is between a plot's edges, from 0 to 1.
 * @param {MouseEvent} event
 * @param {{left: number, right: number}} edges
 */
const along = (event, { left, right }) => Math.max(0, Math.min((event.offsetX - left) / (right - left), 1 - 1e-9));

/**
 * An element's value. A chart holds doubles, which not every 64-bit integer fits.
 * @param {number} value
 */
const equals = (value) => `${Math.abs(value) > Number.MAX_SAFE_INTEGER ? "≈" : "="} ${value}`;

/** @param {number} row */
const indexed = (row) => `[${count(row)}]`;

const nothingFinite = () => note("warn", "There is no finite value to plot.");

/**
 * Says how a chart treats the values that are not finite, if there are any.
 * @param {Summary} summary
 * @param {number} column
 * @param {string} treatment
 */
function notFinite({ Stats }, column, treatment) {
  const total = Stats[column].NaN.Count + Stats[column].Inf.Count;
  return total > 0 && h("div", { class: "legend dim" }, `${treatment} ${plural(total, "value")} that ${total === 1 ? "is" : "are"} NaN or infinite.`);
}

/**
 * @param {Summary<Line>} summary
 * @param {number} column
 */
export function linePlot(summary, column) {
  const { Start, Count, Spots = [], Plot: { Step, Low, High } } = summary;
  const range = extent([...Low, ...High]);
  if (!range) return nothingFinite();
  let plot = { left: 0, right: 1, x: (/** @type {number} */ row) => row };
  const draw = (/** @type {Surface} */ surface) => {
    const { context, height } = surface;
    const { x, y } = (plot = axes(surface, [Start, Start + Count - 1], range, [1, 0]));
    context.strokeStyle = context.fillStyle = colour("accent");
    context.lineJoin = "round";
    context.lineWidth = Step > 1 ? 1 : 1.5;
    context.beginPath();
    Low.forEach((low, point) => {
      if (low === null) return;
      const across = x(Start + point * Step);
      if (Low[point - 1] === null) context.moveTo(across, y(low));
      context.lineTo(across, y(low));
      context.lineTo(across, y(High[point] ?? low));
      if (Low.length <= 100 || ((Low[point - 1] ?? null) === null && (Low[point + 1] ?? null) === null)) context.fillRect(across - 2, y(low) - 2, 4, 4);
    });
    context.stroke();
    // These come last, as a noisy line fills the whole plot.
    context.fillStyle = colour("bad");
    for (const [, , row] of Spots) {
      context.fillRect(Math.round(x(row)) - 1, margin.top, 2, height - margin.top - margin.bottom);
      context.fillRect(Math.round(x(row)) - 4, 0, 8, margin.top - 2);
    }
  };
  const under = (/** @type {MouseEvent} */ event) => {
    const point = Math.min(Math.round((along(event, plot) * (Count - 1)) / Step), Low.length - 1);
    const [first, low, high] = [Start + point * Step, Low[point] ?? NaN, High[point] ?? NaN];
    const distance = (/** @type {Spot} */ [cell, , row]) => (cell === point ? 0 : Math.abs(plot.x(row) - event.offsetX));
    const [spot] = Spots.filter((each) => distance(each) <= reach / 2).sort((a, b) => distance(a) - distance(b));
    if (spot) return { text: foundSpot(spot, indexed).text, address: inTable(spot[2], column) };
    if (Step === 1) return { text: `${indexed(first)} ${equals(low)}\nClick to see it in the table`, address: inTable(first, column) };
    const zoomed = Math.ceil(Count / 8);
    return {
      text: `${indexed(first)} to ${indexed(Math.min(first + Step, Start + Count) - 1)}: ${brief(low, high - low)} to ${brief(high, high - low)}\nClick to zoom in`,
      address: route.amended({ start: Math.max(0, first - Math.floor(zoomed / 2)), count: zoomed }),
    };
  };
  const onclick = (/** @type {MouseEvent} */ event) => (location.hash = under(event).address);
  const onpointermove = (/** @type {MouseEvent} */ event) => showTip(event, under(event).text);
  const label = `Line plot of ${plural(Count, "value")} from ${range[0]} to ${range[1]}`;
  return [canvas(label, draw, { class: "plot", onclick, onpointermove, onpointerleave: hideTip }), notFinite(summary, column, "Red marks the")];
}

/**
 * @param {Summary<Histogram>} summary
 * @param {number} column
 */
export function histogram(summary, column) {
  const { Low, Width, Whole, Counts } = summary.Plot;
  if (!Counts) return nothingFinite();
  const edge = (/** @type {number} */ bin) => Low + (bin * Width) / 2 + (bin * Width) / 2;
  let plot = { left: 0, right: 1 };
  const draw = (/** @type {Surface} */ surface) => {
    const shift = Whole ? 0.5 : 0; // centres a bar on its integer
    const { left, right, y } = (plot = axes(surface, [Low - shift, edge(Counts.length) - shift], [0, Math.max(...Counts)], [Whole ? 1 : 0, 1]));
    const bar = (right - left) / Counts.length;
    surface.context.fillStyle = colour("accent");
    Counts.forEach((n, bin) => {
      const tall = n === 0 ? 0 : Math.max(2, y(0) - y(n));
      surface.context.fillRect(left + bin * bar + 0.5, y(0) - tall, bar - 1, tall);
    });
  };
  const describe = (/** @type {number} */ bin) => {
    const [from, to] = [brief(edge(bin), Width), brief(edge(bin + 1) - (Whole ? 1 : 0), Width)];
    return `${from === to ? from : `${from} to ${to}`}: ${plural(Counts[bin], "value")}`;
  };
  const onpointermove = (/** @type {MouseEvent} */ event) => showTip(event, describe(Math.floor(along(event, plot) * Counts.length)));
  const label = `Histogram. The fullest bin is ${describe(Counts.indexOf(Math.max(...Counts)))}`;
  return [canvas(label, draw, { class: "plot", onpointermove, onpointerleave: hideTip }), notFinite(summary, column, "No bar counts the")];
}

/** @type {WeakMap<Heat, {pixels: ImageData, range: number[]}>} */
const coloured = new WeakMap();

/** @param {Heat} heat */
function colourIn(heat) {
  const range = extent(heat.Cells) ?? [0, 0];
  const pixels = new ImageData(heat.Width, heat.Height);
  heat.Cells.forEach((value, cell) => {
    if (value === null) return pixels.data.set([255, 0, 255, 255], cell * 4);
    const level = share(value, range) * (ramp.length - 1);
    const stop = Math.min(Math.floor(level), ramp.length - 2);
    for (let c = 0; c < 3; c++) pixels.data[cell * 4 + c] = ramp[stop][c] + (ramp[stop + 1][c] - ramp[stop][c]) * (level - stop);
    pixels.data[cell * 4 + 3] = 255;
  });
  coloured.set(heat, { pixels, range });
  return { pixels, range };
}

/**
 * @param {Summary<Heat>} summary
 * @param {number} column
 * @param {number} width in elements
 */
export function heatMap({ Start, Count, Spots, Plot: heat }, column, width) {
  if (heat.Cells.length === 0) return nothingFinite();
  const { pixels, range } = coloured.get(heat) ?? colourIn(heat);
  const [spread, lines, averaged] = [range[1] - range[0], Math.ceil(Count / width), heat.StepX * heat.StepY > 1];
  const name = (/** @type {number} */ row) => `x ${(row - Start) % width}, y ${Math.floor((row - Start) / width)}\n${indexed(row)}`;
  const span = (/** @type {number} */ first, /** @type {number} */ end) => (end - first > 1 ? `${first} to ${end - 1}` : first);
  const probe = (/** @type {number} */ across, /** @type {number} */ down) => {
    const [cellX, cellY] = [Math.floor(across * heat.Width), Math.floor(down * heat.Height)];
    const [x, y, value] = [cellX * heat.StepX, cellY * heat.StepY, heat.Cells[cellY * heat.Width + cellX]];
    const row = Start + y * width + x;
    if (typeof value !== "number") return undefined;
    if (!averaged) return { row, column, text: `${name(row)} ${equals(value)}` };
    const block = `x ${span(x, Math.min(x + heat.StepX, width))}, y ${span(y, Math.min(y + heat.StepY, lines))}`;
    return { row, column, text: `${block}\nThe mean of these values is ${brief(value, spread / 100)}\nClick to see the first, ${indexed(row)}` };
  };
  const marks = Spots && { grid: heat, spots: Spots, cells: [heat.Width, heat.Height], name };
  const gradient = `background: linear-gradient(to right, ${ramp.map((stop) => `rgb(${stop})`)})`;
  const meaning = `${averaged ? `Each cell is the mean of ${heat.StepX}×${heat.StepY} values. ` : ""}Magenta is NaN or infinity.`;
  return [
    raster(pixels, { label: `Heat map of ${heat.Width} by ${heat.Height} cells from ${range[0]} to ${range[1]}`, shape: width / lines, marks }, probe),
    h("div", { class: "legend" }, brief(range[0], spread), h("i", { class: "ramp", style: gradient }), brief(range[1], spread), h("span", { class: "dim" }, meaning)),
  ];
}
