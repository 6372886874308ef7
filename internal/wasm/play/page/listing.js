// Coloured lines of GLSL or WGSL, with each diagnostic marked at its place.

/** @import { Diagnostic } from "./tandem.js" */
import { element } from "./dom.js";

const keywords = "layout in out inout uniform buffer shared const struct readonly writeonly coherent restrict volatile " +
  "if else for while do switch case default break continue return true false fn let var loop continuing enable alias";

/** Each group's name is a class in style.css. */
const token = new RegExp([
  String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$(?![^])))`,
  String.raw`(?<keyword>[#@]\w+|\b(?:${keywords.replaceAll(" ", "|")})\b)`,
  String.raw`(?<type>\b(?:void|bool|u?int|float|double|[fiu](?:16|32)|array|atomic\b|ptr|[biud]?vec[234]\w?|d?mat[234]\w*|[iu]?(?:image|sampler|texture)(?:[123]D|Cube|_)\w*)\b)`,
  String.raw`(?<builtin>\bgl_\w+)`,
  String.raw`(?<number>\.?\d[\w.]*)`,
  String.raw`\w+|[^]`,
].join("|"), "gu");

/** @typedef {{text: string, kind: string}} Piece */

/** @param {string} text @returns {Piece[][]} */
function split(text) {
  /** @type {Piece[][]} */
  const lines = [[]];
  for (const match of text.matchAll(token)) {
    const kind = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0] ?? "";
    match[0].split("\n").forEach((part, i) => {
      if (i > 0) lines.push([]);
      if (part) lines[lines.length - 1].push({ text: part, kind });
    });
  }
  return lines;
}

/** @param {Piece[]} pieces @param {Diagnostic[]} marks */
function drawLine(pieces, marks) {
  const line = element("div", { className: `line ${marks[0]?.severity ?? ""}` });
  let column = 1;
  for (const { text, kind } of pieces) {
    const end = column + [...text].length;
    const faulty = marks.some((mark) => mark.column >= column && mark.column < end);
    line.append(kind || faulty ? element("span", { className: faulty ? `${kind} fault` : kind }, text) : text);
    column = end;
  }
  line.normalize();
  if (marks.length > 0) line.append(element("span", { className: "remark" }, marks[0].message));
  return line;
}

/** What each line's element shows, so that a keystroke redraws only what it changed. @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/** @param {Element} listing @param {string} text @param {Diagnostic[]} [diagnostics] */
export function showCode(listing, text, diagnostics = []) {
  const box = /** @type {Element} */ (listing.querySelector(".lines"));
  const old = [...box.children];
  const lines = split(text);
  lines.forEach((pieces, i) => {
    const marks = diagnostics.filter((d) => d.line === i + 1);
    const key = JSON.stringify([pieces, marks]);
    if (drawn.get(old[i]) === key) return;
    const line = drawLine(pieces, marks);
    drawn.set(line, key);
    if (old[i]) old[i].replaceWith(line);
    else box.append(line);
  });
  for (const line of old.slice(lines.length)) line.remove();
}
