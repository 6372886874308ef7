// What the charts share: a sharp canvas, the theme's colours, axes and a tooltip.

import { h } from "./dom.js";

/** @import { Attributes } from "./dom.js" */

/** @typedef {{context: CanvasRenderingContext2D, width: number, height: number}} Surface */

/** @param {string} name of a custom property in base.css */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * Gives a canvas a size and a fresh context. willReadFrequently makes the browser
 * draw on the CPU, and so keeps the page off the GPU whose times it shows.
 * @param {HTMLCanvasElement} element
 * @param {number} width
 * @param {number} height
 */
export function cleared(element, width, height) {
  if (element.width !== width || element.height !== height) Object.assign(element, { width, height });
  const context = element.getContext("2d", { willReadFrequently: true });
  context?.reset();
  return context;
}

/**
 * A canvas that is drawn in CSS pixels at each render.
 * @param {string} label says what it shows, for a screen reader
 * @param {(surface: Surface) => void} draw
 * @param {Attributes} attributes
 */
export function canvas(label, draw, attributes = {}) {
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const { clientWidth: width, clientHeight: height } = element;
    const context = cleared(element, Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio));
    if (!context || width === 0) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    draw({ context, width, height });
  };
  return h("canvas", { role: "img", "aria-label": label, paint, ...attributes });
}

/**
 * About `most` round numbers from low to high, and the step between them.
 * @param {number} low
 * @param {number} high
 * @param {number} most
 * @param {number} [least] the smallest step
 */
export function ticks(low, high, most, least = 0) {
  const rough = Math.max(least, high / most - low / most);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.ceil(most) + 1 }, (_, i) => (first + i) * step + 0);
  return { step, values: [...new Set(values)].filter((value) => value >= low && value <= high) };
}

const tip = document.body.appendChild(h("div", { class: "tip", hidden: true }));

export function hideTip() {
  tip.hidden = true;
}

/**
 * Shows text beside the pointer.
 * @param {MouseEvent} event
 * @param {string | undefined} text
 */
export function showTip(event, text) {
  tip.hidden = !text;
  tip.textContent = text ?? "";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

addEventListener("hashchange", hideTip);
