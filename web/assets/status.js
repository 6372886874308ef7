// Says how far what the page shows can be trusted to be the present.

import { h } from "./dom.js";
import { ago } from "./format.js";
import { redraw } from "./redraw.js";
import { predecessor, programs, silence, store } from "./store.js";
import { button, spacer } from "./ui.js";

/** @import { Program } from "./store.js" */

const labels = { connecting: "Connecting", live: "Live", reconnecting: "Reconnecting", refused: "Refused", ended: "Ended", finished: "Finished", stalled: "Stalled" };

/** A program sends several updates a second. After this many milliseconds without one, the page says so. */
const stallTime = 5000;

/** The processes whose start the viewer has taken note of. @type {Set<string>} */
const dismissed = new Set();

/**
 * @param {Program} program
 * @returns {keyof labels}
 */
function stateOf(program) {
  const { Ended, Devices } = program.frame;
  if (Ended) return "ended";
  if (silence(program) > stallTime) return "stalled";
  return Devices?.length && Devices.every((device) => device.Finished) ? "finished" : "live";
}

export function statusLight() {
  const states = store.status === "live" ? programs().map(stateOf) : [];
  const state = /** @type {const} */ (["live", "stalled", "finished", "ended"]).find((each) => states.includes(each)) ?? store.status;
  return h("span", { id: "status", role: "status", class: state }, labels[state]);
}

export function banners() {
  const all = programs();
  const banner = (/** @type {import("./dom.js").Children[]} */ ...children) => h("div", { class: "banner toolbar" }, ...children);
  if (store.status === "reconnecting" && all.length > 0) {
    return h("div", {}, banner(`The connection is lost, so this is the last state seen, ${ago(Math.min(...all.map(silence)))}. The page keeps trying to reconnect.`));
  }
  const stalled = all.filter((program) => store.status === "live" && stateOf(program) === "stalled");
  const restarted = all.filter((program) => predecessor(program) && !dismissed.has(program.frame.Process));
  const dismiss = (/** @type {Program} */ { frame }) => button("Dismiss", () => (dismissed.add(frame.Process), redraw()), { name: "dismiss" });
  return h(
    "div",
    {},
    stalled.map((program) => banner(`${program.frame.Name} last answered ${ago(silence(program))}. It may be paused or busy, and this is its state from then.`)),
    restarted.map((program) => banner(`${program.frame.Name} has restarted. All that shows of it is from the new run.`, spacer(), dismiss(program))),
  );
}
