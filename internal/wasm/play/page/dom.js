// Building the page. Strings always become text nodes, so nothing a user types is markup.

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Shows text in an element, and hides the element if there is none. @param {string} id @param {string} text */
export function say(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

/** Gives a menu its choices, and keeps what was chosen if it can. @param {HTMLSelectElement} menu @param {string[]} names */
export function offer(menu, names, fallback = names[0]) {
  const chosen = names.includes(menu.value) ? menu.value : fallback;
  menu.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} name @param {Blob} contents */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // Nothing tells when the browser has read it.
}

/** Tells the user something, until the next message or until it is dismissed. With nothing, it takes the last one away. @param {(Node | string)[]} parts */
export function tell(...parts) {
  byId("message").hidden = parts.length === 0;
  byId("message").replaceChildren(...parts, element("button", { ariaLabel: "Dismiss", className: "quiet", onclick: () => tell() }, "×"));
}

/** Makes a handler that tells of its failure. @param {string} what @param {() => unknown} work */
export const attempt = (what, work) => async () => {
  try {
    await work();
  } catch (error) {
    tell(element("span", { className: "bad" }, `Could not ${what}: ${messageOf(error)}`));
  }
};
