// The frame of the page, and its start.

import { sweep, token } from "./api.js";
import { buffersView } from "./buffers.js";
import { captureView } from "./capture.js";
import { debuggerView } from "./debugger.js";
import { devicesView } from "./devices.js";
import { h, render } from "./dom.js";
import { errorCount, errorsView } from "./errors.js";
import { count } from "./format.js";
import { kernelsView } from "./kernels.js";
import { showKeys } from "./keys.js";
import { onRedraw, redraw } from "./redraw.js";
import * as route from "./route.js";
import { banners, statusLight } from "./status.js";
import { connect, store } from "./store.js";
import { isDark, switchTheme } from "./theme.js";
import { timelineView } from "./timeline.js";
import { badge, button, empty, programName, spacer } from "./ui.js";

const views = [
  { name: "devices", title: "Devices", draw: devicesView },
  { name: "buffers", title: "Buffers", draw: buffersView },
  { name: "kernels", title: "Kernels", draw: kernelsView },
  { name: "timeline", title: "Timeline", draw: timelineView },
  { name: "capture", title: "Capture", draw: captureView },
  { name: "errors", title: "Errors", draw: errorsView },
];

/** The debugger has no tab of its own, and counts as a part of Capture. */
const debuggerPage = { name: "capture", title: "Debugger", draw: debuggerView };

/** @param {(typeof views)[number]} current */
function topBar(current) {
  const errors = errorCount();
  const links = views.map((view, i) =>
    h(
      "a",
      { href: route.link(view.name), "aria-current": view.name === current.name && "page", "data-shortcut": i + 1, title: `Key: ${i + 1}` },
      view.title,
      view.name === "errors" && errors > 0 && badge(count(errors), "bad"),
    ),
  );
  return h(
    "header",
    { class: "top" },
    h("h1", {}, h("img", { src: "assets/icon.svg", alt: "" }), "Tandem"),
    h("nav", { "aria-label": "Views" }, links),
    spacer(),
    programChooser(current.name),
    statusLight(),
    button(isDark() ? "Light" : "Dark", switchTheme, { class: "quiet", name: "theme", "data-shortcut": "t" }),
    button("Keys", showKeys, { class: "quiet", "data-shortcut": "?" }),
  );
}

/** @param {string} view */
function programChooser(view) {
  if (store.programs.length < 2) return h("span", { class: "dim" }, store.programs[0]?.frame.Name);
  const options = store.programs.map(({ frame }) => h("option", { value: frame.ID, selected: frame.ID === route.number("only") }, programName(frame), frame.Ended && " (ended)"));
  const onchange = (/** @type {any} */ event) => (location.hash = route.link(view, { only: event.target.value }));
  return h("select", { "aria-label": "Program", onchange }, h("option", { value: "" }, `All ${options.length} programs`), options);
}

/** What to show in place of any view while there is no program. */
function noProgram() {
  if (store.status === "refused") return empty("This page may not see the program", store.refusal);
  if (store.programs.length > 0) return undefined;
  if (store.status !== "live") return empty("Looking for the program", "This page connects by itself as soon as the dashboard is served.");
  const url = `${location.origin}${location.pathname}?token=${encodeURIComponent(token)}`;
  return empty(
    "Waiting for a program to join",
    "Programs show here side by side. A wasm program under `tandem serve` joins by itself. Others need one line:",
    `leave, err := web.Join(ctx, "${url}") // native\nerr := dash.Join("${url}") // wasm`,
  );
}

onRedraw(() => {
  const view = route.currentView() === "debug" ? debuggerPage : (views.find(({ name }) => name === route.currentView()) ?? views[0]);
  document.title = `${view.title} · Tandem`;
  render(
    /** @type {HTMLElement} */ (document.getElementById("app")),
    topBar(view),
    banners(),
    h("main", { "data-key": view.title }, noProgram() ?? view.draw()),
  );
  sweep();
});

addEventListener("resize", redraw);
setInterval(redraw, 1000); // ages grow, and failed questions are asked again, while nothing comes
connect();
redraw();
