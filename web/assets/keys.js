// The keyboard. A control names its keys in `data-shortcut`, so that each key
// does exactly what a visible control does.

import { h } from "./dom.js";
import { button, facts } from "./ui.js";

const shortcuts = {
  "1 to 6": "Go to a view",
  "j, k": "Next and previous in the list",
  "/": "Filter the list or the timeline",
  "g": "Go to an index",
  "[, ]": "Previous and next page",
  "l, r": "Auto-refresh, or follow; refresh now",
  "c": "Capture the kernel's next run",
  "n, p": "Debugger: step, and step back",
  "N, P, u": "The same over calls; step out",
  ". and ,": "Run to a breakpoint, and back to one",
  "b, e, i": "Breakpoint; last write; invocation",
  "w, s": "Zoom the timeline in and out",
  "a, d": "Pan it",
  "f, z": "Fit all events, or the chosen one",
  "t": "Light or dark",
  "?": "This list",
};

/** @type {HTMLDialogElement} */
const help = h(
  "dialog",
  {},
  h("h2", {}, "Keys"),
  facts(shortcuts, "pairs"),
  button("Close", () => help.close()),
);
document.body.append(help);

export const showKeys = () => help.showModal();

/** @param {number} by */
function step(by) {
  const items = [...document.querySelectorAll("main .item")];
  const next = items[items.findIndex((item) => item.hasAttribute("aria-current")) + by];
  if (!(next instanceof HTMLElement)) return;
  next.click();
  next.scrollIntoView({ block: "nearest" });
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
    if (key === "Escape" || key === "Enter") target.blur();
    return;
  }
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const control = [...document.querySelectorAll("[data-shortcut]")].find((each) => each.getAttribute("data-shortcut")?.split(" ").includes(key));
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) {
    control.focus();
    control.select();
  } else control.click();
});
