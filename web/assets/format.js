// Numbers and names as people read them.

/** @import { Resource } from "./types.js" */

const grouped = new Intl.NumberFormat("en");

/** @param {number} n */
export const count = (n) => grouped.format(Math.round(n));

/**
 * @param {number} n
 * @param {string} noun
 */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Three significant digits of a value, in the largest unit that keeps it above 1.
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function scaled(value, base, units) {
  let unit = 0;
  for (; Math.abs(value) >= base - 0.5 && unit < units.length - 1; unit++) value /= base;
  return `${Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`;
}

/** @param {number} n */
export const bytes = (n) => scaled(Math.round(n), 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

/** @param {number} nanoseconds */
export const duration = (nanoseconds) => scaled(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);

/**
 * A moment, in seconds, with enough digits to tell it from one a step away.
 * @param {number} nanoseconds
 * @param {number} step
 */
export function moment(nanoseconds, step = 1e3) {
  return `${(nanoseconds / 1e9).toFixed(Math.max(0, Math.min(9, Math.ceil(9 - Math.log10(step) - 1e-9))))} s`;
}

/** @param {number} milliseconds */
export function ago(milliseconds) {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 1) return "just now";
  return `${seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${count(Math.floor(seconds / 3600))} h`} ago`;
}

/**
 * A short form for an axis or a legend, with enough digits to tell it from a value a step away.
 * @param {number} value
 * @param {number} step
 */
export function brief(value, step = 0) {
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 1e9) return step > 0 && step < 1 ? String(value) : count(value);
  const plain = size >= 1e-4 && size < 1e9;
  const needed = step > 0 ? Math.floor(Math.log10(size)) - Math.floor(Math.log10(step)) + 2 : 0;
  const rounded = Number(value.toPrecision(Math.min(17, Math.max(plain ? 6 : 3, needed))));
  return plain ? String(rounded) : rounded.toExponential();
}

/** @param {Resource} resource */
export const isImage = (resource) => resource.Extent[0] > 0;

/** @param {Resource} resource */
export const resourceName = (resource) => resource.Label || `${isImage(resource) ? "image" : "buffer"} ${resource.ID}`;

/** @param {Resource} resource */
export function resourceType(resource) {
  if (!isImage(resource)) return `${resource.Type} ${resource.Shape?.join("×") ?? ""}`.trim();
  return `${resource.Type} ${resource.Extent.slice(0, resource.Extent[2] > 1 ? 3 : 2).join("×")}`;
}
