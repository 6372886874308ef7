// Numbers in a buffer, where the compiler's layout puts them, and lists of numbers as text.

/** @import { Layout, Member } from "./tandem.js" */
/** @import { BufferJob, Fill, Slot, Table } from "./types.js" */

/** Each scalar's size, the ending of DataView's methods for it, and its type in Go. @type {Record<string, {bytes: number, access: string, go: string}>} */
export const scalars = {
  float16_t: { bytes: 2, access: "Float16", go: "compute.Half" },
  float: { bytes: 4, access: "Float32", go: "float32" },
  double: { bytes: 8, access: "Float64", go: "float64" },
  int8_t: { bytes: 1, access: "Int8", go: "int8" },
  uint8_t: { bytes: 1, access: "Uint8", go: "uint8" },
  int16_t: { bytes: 2, access: "Int16", go: "int16" },
  uint16_t: { bytes: 2, access: "Uint16", go: "uint16" },
  int: { bytes: 4, access: "Int32", go: "int32" },
  uint: { bytes: 4, access: "Uint32", go: "uint32" },
  int64_t: { bytes: 8, access: "BigInt64", go: "int64" },
  uint64_t: { bytes: 8, access: "BigUint64", go: "uint64" },
  bool: { bytes: 4, access: "Uint32", go: "boolean" },
};

/** @param {string} scalar */
const isFloat = (scalar) => scalars[scalar].access.startsWith("Float");

/** Yields a type's scalars in GLSL's order. @param {Layout} layout @returns {Generator<Slot>} */
export function* slotsOf(layout, name = "", offset = 0) {
  const { members, element, length = 0, stride = 0, rows = 1, columns = 1, scalar = "" } = layout;
  if (members) {
    for (const m of members) yield* slotsOf(m, name ? `${name}.${m.name}` : m.name, offset + m.offset);
  } else if (element) {
    for (let i = 0; i < length; i++) yield* slotsOf(element, `${name}[${i}]`, offset + i * stride);
  } else {
    const { bytes } = scalars[scalar];
    for (let i = 0; i < rows * columns; i++) {
      const [column, row] = [Math.floor(i / rows), i % rows];
      const part = columns > 1 ? `[${column}][${row}]` : rows > 1 ? `.${"xyzw"[row]}` : "";
      yield { name: name + part, scalar, offset: offset + (layout.rowMajor ? row * stride + column * bytes : column * stride + row * bytes) };
    }
  }
}

/** @param {Member[]} members @returns {Table} */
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

/** @param {any} view a DataView @param {Slot} slot @param {number} base @param {number | bigint} value */
function put(view, { scalar, offset }, base, value) {
  const { access } = scalars[scalar];
  // A half goes by way of a float, as it does in Go.
  const stored = access.startsWith("Big") ? BigInt(value) : access === "Float16" ? Math.fround(Number(value)) : Number(value);
  view[`set${access}`](base + offset, stored, true);
}

/** Gives a scalar as the shortest text that stands for it. @param {any} view a DataView @param {Slot} slot @param {number} base */
export function textAt(view, { scalar, offset }, base) {
  const value = view[`get${scalars[scalar].access}`](base + offset, true);
  if (scalar === "bool") return String(value !== 0);
  if (Object.is(value, -0)) return "-0";
  for (let digits = 1; scalar.startsWith("float") && digits < 10; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

/** Reads a list. A whole number that a double would round is a bigint. @param {string} text @param {string} what names the field in an error */
export function numbersIn(text, what) {
  return text.split(/[\s,;×]+/).filter(Boolean).map((word) => {
    const value = word === "true" ? 1 : word === "false" ? 0 : Number(word);
    if (Number.isNaN(value) && word !== "NaN") throw new Error(`${what}: "${word}" is not a number`);
    if (Math.abs(value) === Infinity && !word.endsWith("Infinity")) throw new Error(`${what}: ${word} is too large`);
    return /^-?\d+$/.test(word) && !Number.isSafeInteger(value) && Math.abs(value) <= 2 ** 64 ? BigInt(word) : value;
  });
}

/** Throws unless a scalar can hold a value. A float may round it. @param {number | bigint} value @param {string} scalar @param {string} what */
export function checkFit(value, scalar, what) {
  const { bytes, access } = scalars[scalar];
  if (isFloat(scalar)) {
    const near = Number(value);
    const overflows = bytes === 2 ? Math.abs(near) >= 65520 : bytes === 4 && !Number.isFinite(Math.fround(near));
    if (overflows && Number.isFinite(near)) throw new Error(`${what}: ${value} is too large for ${scalar}`);
    return;
  }
  const span = scalar === "bool" ? 2n : 1n << BigInt(8 * bytes);
  const least = access.includes("Uint") ? 0n : -span / 2n;
  if (typeof value === "number" && !Number.isInteger(value) || value < least || value >= least + span) {
    throw new Error(`${what}: ${value} does not fit ${scalar}, which holds whole numbers from ${least} to ${least + span - 1n}`);
  }
}

/** Reads one to three positive whole numbers. @param {string} text @param {string} what */
export function countsIn(text, what) {
  const counts = text.split(/[\s,;×x]+/).filter(Boolean).map(Number);
  if (counts.length < 1 || counts.length > 3 || counts.some((n) => !Number.isSafeInteger(n) || n < 1)) {
    throw new Error(`${what} must be one to three whole numbers from 1 up, or the name of a buffer or image, and is "${text}"`);
  }
  return counts;
}

/** Calls visit for each scalar of a table's head and of a range of its rows. @param {Table} table @param {number} from @param {number} to @param {(slot: Slot, base: number, i: number) => void} visit */
function eachScalar({ head, row, start, stride }, from, to, visit) {
  head.forEach((slot, i) => visit(slot, 0, i));
  for (let r = from; r < to; r++) row.forEach((slot, i) => visit(slot, start + r * stride, head.length + r * row.length + i));
}

/**
 * Reads "zeros", "index", "random" or a list that repeats, and checks that each scalar can hold what it would get.
 * @param {string} text @param {string} name @param {Table} table @param {number} rows
 * @returns {Fill}
 */
export function fillIn(text, name, table, rows) {
  const word = text.trim();
  if (word === "zeros" || word === "random") return word;
  if (word === "index") {
    eachScalar(table, rows - 1, rows, (slot, _, i) => checkFit(i, slot.scalar, `the fill of ${name}, by index`));
    return word;
  }
  const values = numbersIn(text, `${name} takes zeros, index, random or numbers`);
  if (values.length === 0) return "zeros";
  // After as many rows as there are values, they meet the same scalars again.
  eachScalar(table, 0, Math.min(rows, values.length), (slot, _, i) => checkFit(values[i % values.length], slot.scalar, `the fill of ${name}`));
  return values;
}

/** The same numbers at every run, and in program.go.txt. @param {number} n @param {string} scalar */
function random(n, scalar) {
  for (let round = 0; round < 2; round++) n = Math.imul(n ^ (n >>> 16), 0x45d9f3b);
  n = (n ^ (n >>> 16)) >>> 8;
  return isFloat(scalar) ? n / 2 ** 24 : n % (scalar === "bool" ? 2 : 100);
}

/** @param {BufferJob} buffer */
export function contentsOf(buffer) {
  const { fill, seed } = buffer;
  const view = new DataView(new ArrayBuffer(buffer.bytes));
  if (fill === "zeros") return view;
  eachScalar(buffer, 0, buffer.rows, (slot, base, i) =>
    put(view, slot, base, fill === "index" ? i : fill === "random" ? random(seed + i, slot.scalar) : fill[i % fill.length]));
  return view;
}
