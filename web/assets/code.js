// Shader text, with line numbers and enough colour to read it by.

import { h } from "./dom.js";

/** Past this many characters, text is shown plain so that the page stays quick. */
const colouredLength = 200_000;

const keywords =
  "alias|break|buffer|case|coherent|const|continue|continuing|default|do|else|enable|false|fn|for|if|in|inout|layout|let|loop|out|override|" +
  "precision|readonly|restrict|return|shared|struct|switch|true|uniform|var|volatile|while|writeonly";
const types = "void|bool|u?int|float|double|[biud]?vec[234][fiuh]?|d?mat[234](?:x[234])?[fh]?|[fiu](?:16|32|64)|array|atomic|ptr|[iu]?(?:image|sampler|texture)(?:[123]D|Cube|_)\\w*";

const token = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|(?![^])))`,
    String.raw`(?<directive>#\w+|@\w+|\bgl_\w+)`,
    String.raw`\b(?<keyword>${keywords})\b`,
    String.raw`\b(?<type>${types})\b`,
    String.raw`(?<number>\b\d[\w.]*)`,
  ].join("|"),
  "g",
);

/** @param {string} text */
export function highlight(text) {
  const fragment = document.createDocumentFragment();
  let done = 0;
  for (const match of text.length > colouredLength ? [] : text.matchAll(token)) {
    const kind = Object.entries(match.groups ?? {}).find(([, value]) => value !== undefined)?.[0];
    fragment.append(text.slice(done, match.index), h("span", { class: kind }, match[0]));
    done = match.index + match[0].length;
  }
  fragment.append(text.slice(done));
  return fragment;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * @param {string} id
 * @param {string} text
 */
export function codeBlock(id, text) {
  const paint = (/** @type {Element} */ element) => {
    if (shown.get(element) === text) return;
    shown.set(element, text);
    const numbers = text.trimEnd().split("\n").map((_, line) => line + 1);
    element.replaceChildren(h("pre", { class: "gutter", "aria-hidden": "true" }, numbers.join("\n")), h("pre", { id }, highlight(text)));
  };
  return h("div", { class: "code", tabindex: 0, paint });
}
