// Nothing can interrupt a launch on a GPU, and one that never ends takes the browser's drawing with it. So there the playground
// runs a copy of the shader in which each invocation has a number of rounds for all its loops together. One that uses them up
// sets a flag, which ends the loops of all that start later.

/** The names by which the copy takes its flag and its number of rounds, and that of its function. */
export const bounded = { flag: "tandem_exhausted", rounds: "tandem_rounds", entry: "tandem_bounded" };

/** The rounds of a first try, and the most that there can be. */
export const firstRounds = 2 ** 16;
export const mostRounds = 2 ** 30;

const counted = "--tandem_left > 0";

const declarations = `layout(std430) buffer TandemLoops { int ${bounded.flag}; }; uniform int ${bounded.rounds}; int tandem_left;\n`;

/** Gives the places of a list's separators and of its closing bracket. @param {string} code @param {number} from just inside the bracket @param {string} separator */
function stopsOf(code, from, separator) {
  const stops = [];
  for (let at = from, depth = 0; at < code.length; at++) {
    if (depth === 0 && code[at] === ")") return [...stops, at];
    if (depth === 0 && code[at] === separator) stops.push(at);
    if ("({".includes(code[at])) depth++;
    if (")}".includes(code[at])) depth--;
  }
  return [];
}

/** Returns the copy, whose lines have the same numbers, or nothing for a shader with no loop. @param {string} source @param {string} entry */
export function withBoundedLoops(source, entry) {
  const code = source.replace(/\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"/g, (text) => text.replace(/[^\n]/g, " "));
  /** @type {[number, string][]} */
  const insertions = [];
  for (const { 0: start, 1: keyword, index } of code.matchAll(/\b(for|while)\s*\(/g)) {
    const stops = stopsOf(code, index + start.length, ";");
    if (stops.length !== (keyword === "for" ? 3 : 1)) continue;
    const [from, to] = keyword === "for" ? [stops[0] + 1, stops[1]] : [index + start.length, stops[0]];
    if (code.slice(from, to).trim()) insertions.push([from, `${counted} && (`], [to, ")"]);
    else insertions.push([from, counted]);
  }
  if (insertions.length === 0) return undefined;
  // An assert after a loop that was cut short says nothing about the shader.
  for (const { 0: start, index } of code.matchAll(/(?<!\b(?:define|void)\s+)\bassert\s*\(/g)) {
    const [end] = stopsOf(code, index + start.length, ",");
    if (end) insertions.push([index + start.length, "("], [end, ") || tandem_left <= 0"]);
  }
  const top = code.match(/^\s*#\s*version.*\n/)?.[0] ?? "";
  insertions.push([top.length, `${declarations}#line ${top.split("\n").length}\n`]);
  const copy = insertions.sort((a, b) => b[0] - a[0]).reduce((text, [at, added]) => text.slice(0, at) + added + text.slice(at), source);
  return `${copy}

void ${bounded.entry}() {
    tandem_left = ${bounded.flag} == 0 ? ${bounded.rounds} : 0;
    ${entry}();
    if (tandem_left <= 0) ${bounded.flag} = 1;
}
`;
}
