// Keeps what is under the pointer from moving, so that a click lands on what it was aimed at.

/** @type {Map<string, {choices: string, value: any}>} */
const kept = new Map();

/** @param {string} selector */
export const isPointedAt = (selector) => document.querySelector(`${selector}:hover`) !== null;

/**
 * Returns a fresh value, or the last one while the pointer is on an element.
 * @template T
 * @param {string} selector finds the element
 * @param {string} name of the value
 * @param {unknown[]} choices of the viewer's; when they change, so does the value
 * @param {() => T} fresh
 * @returns {T}
 */
export function steady(selector, name, choices, fresh) {
  const [old, now] = [kept.get(name), JSON.stringify(choices)];
  if (old?.choices === now && isPointedAt(selector)) return old.value;
  const value = fresh();
  kept.set(name, { choices: now, value });
  return value;
}

/**
 * Keeps items in their last order while the pointer is on an element. New ones come last.
 * @template T
 * @param {string} selector
 * @param {unknown[]} choices
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function steadyOrder(selector, choices, items, keyOf) {
  const order = steady(selector, selector, choices, () => new Map(items.map((item, i) => [keyOf(item), i])));
  const position = (/** @type {T} */ item) => order.get(keyOf(item)) ?? order.size;
  return [...items].sort((a, b) => position(a) - position(b));
}
