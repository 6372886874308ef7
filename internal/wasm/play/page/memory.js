// Numbers in a buffer, where the compiler's layout puts them, and lists of numbers as text.

/** @import { Layout, Member } from "./tandem.js" */

/** @typedef {{name: string, offset: number, scalar: string}} Slot One scalar of a type. */

/** Yields a type's scalars in GLSL's order. @param {Layout} layout @returns {Generator<Slot>} */
export function* slotsOf(layout, name = "", offset = 0) {
  const { members, element, length = 0, stride = 0, rows = 1, columns = 1, scalar = "" } = layout;
  if (members) {
    for (const m of members) yield* slotsOf(m, name ? `${name}.${m.name}` : m.name, offset + m.offset);
  } else if (element) {
    for (let i = 0; i < length; i++) yield* slotsOf(element, `${name}[${i}]`, offset + i * stride);
  } else {
    const bytes = scalar === "float16_t" ? 2 : 4;
    for (let i = 0; i < rows * columns; i++) {
      const [column, row] = [Math.floor(i / rows), i % rows];
      const part = columns > 1 ? `[${column}][${row}]` : rows > 1 ? `.${"xyzw"[row]}` : "";
      yield { name: name + part, scalar, offset: offset + (layout.rowMajor ? row * stride + column * bytes : column * stride + row * bytes) };
    }
  }
}

/**
 * A block as a table: the members before its last array, and that array's rows.
 * `fixed` is how many rows it has, or 0 if the buffer's size decides.
 * @param {Member[]} members
 */
export function tableOf(members) {
  const last = members[members.length - 1];
  if (!last.element) {
    const stride = last.offset + last.size;
    return { head: [], row: [...slotsOf({ type: "", size: stride, members })], start: 0, stride, fixed: 1 };
  }
  return {
    head: [...slotsOf({ type: "", size: last.offset, members: members.slice(0, -1) })],
    row: [...slotsOf(last.element, last.element.members ? "" : last.name)],
    start: last.offset, stride: last.stride ?? 0, fixed: last.length ?? 0,
  };
}

/** The ending of DataView's methods for each scalar that WGSL has. @type {Record<string, string>} */
const accessors = { float: "Float32", float16_t: "Float16", int: "Int32", uint: "Uint32", bool: "Uint32" };

/** @param {any} view a DataView @param {Slot} slot @param {number} base @param {number} value */
export const put = (view, slot, base, value) => view[`set${accessors[slot.scalar]}`](base + slot.offset, value, true);

/** Gives a scalar as the shortest text that stands for it. @param {any} view a DataView @param {Slot} slot @param {number} base */
export function textAt(view, slot, base) {
  const value = view[`get${accessors[slot.scalar]}`](base + slot.offset, true);
  if (slot.scalar === "bool") return String(value !== 0);
  for (let digits = 1; slot.scalar.startsWith("float") && digits < 10; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

/** @param {string} text @param {string} what names the field in an error */
export function numbersIn(text, what) {
  return text.split(/[\s,;×]+/).filter(Boolean).map((word) => {
    const value = word === "true" ? 1 : word === "false" ? 0 : Number(word);
    if (Number.isNaN(value) && word !== "NaN") throw new Error(`${what}: "${word}" is not a number`);
    return value;
  });
}

/** Reads one to three positive whole numbers. @param {string} text @param {string} what */
export function countsIn(text, what) {
  const counts = numbersIn(text.replaceAll("x", ","), what);
  if (counts.length < 1 || counts.length > 3 || counts.some((n) => !Number.isSafeInteger(n) || n < 1)) {
    throw new Error(`${what} must be one to three whole numbers from 1 up, and is "${text}"`);
  }
  return counts;
}

/**
 * Returns what gives the i-th scalar of a buffer, for "zeros", "index", "random" or a list that repeats.
 * @param {string} text @param {string} name
 * @returns {((i: number, whole: boolean) => number) | undefined} nothing for zeros
 */
export function filler(text, name) {
  switch (text.trim()) {
    case "":
    case "zeros":
      return undefined;
    case "index":
      return (i) => i;
    case "random":
      return (_, whole) => (whole ? Math.floor(Math.random() * 100) : Math.random());
  }
  const values = numbersIn(text, `${name} takes zeros, index, random or numbers`);
  return (i) => values[i % values.length] ?? 0;
}
