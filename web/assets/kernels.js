// The Kernels view: what each kernel costs, and its code.

import { ask } from "./api.js";
import { captureButton } from "./capture.js";
import { codeBlock } from "./code.js";
import { h } from "./dom.js";
import { count, duration, plural } from "./format.js";
import { kernelList } from "./list.js";
import { answered, badge, card, facts, note, placeName, row, siteText, table, whyUnreadable } from "./ui.js";

/** @import { Place } from "./store.js" */
/** @import { Code, Kernel } from "./types.js" */

export function kernelsView() {
  return kernelList(details, (kernel) => [kernel.Warnings > 0 && badge(kernel.Warnings, "warn"), kernel.TimedRuns > 0 && duration(kernel.Total)]);
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 */
function details(place, kernel) {
  const time = (/** @type {number} */ value) => (kernel.TimedRuns > 0 ? duration(value) : "–");
  const figures = {
    Runs: count(kernel.Runs),
    "Median GPU time": time(kernel.Median),
    "p99 GPU time": time(kernel.P99),
    "Total GPU time": time(kernel.Total),
    "Compile time": duration(kernel.CompileTime),
    "Cache hits": count(kernel.CacheHits),
  };
  return [
    h("header", {}, h("div", {}, h("small", {}, placeName(place)), h("h2", {}, kernel.Name)), captureButton(place, kernel)),
    facts(figures, "figures"),
    facts({ "Launched from": launches(kernel), "Compiled at": siteText(kernel.Site) }),
    timingNote(place, kernel),
    place.live ? answered(ask(`${place.key}/${kernel.ID}`, "code", { ...place.ids, id: kernel.ID }), code) : whyUnreadable(place),
  ];
}

/**
 * @param {Place} place
 * @param {Kernel} kernel
 */
function timingNote({ device }, kernel) {
  if (!device.Timer) return note("warn", "This device has no GPU timer, so there are no GPU times.");
  return kernel.Runs > 0 && h("p", { class: "dim" }, `The times are of the ${plural(kernel.TimedRuns, "run")} seen while the program was watched.`);
}

/** @param {Kernel} kernel */
function launches({ Launches, Runs }) {
  if (!Launches) return h("span", { class: "dim" }, Runs > 0 ? "not known: it has not run while a page was open" : "it has not run");
  return Launches.map((each) => h("div", {}, siteText(each.Site), h("span", { class: "dim" }, ` ${plural(each.Runs, "run")} seen`)));
}

/** @param {Code} code */
function code({ Source, Generated, Language, GroupSize, Bindings, Warnings }) {
  const bindings = (Bindings ?? []).map(({ Name, Kind, Slot, Access, Type }) => row([h("code", {}, Name), Kind, h("code", {}, Slot), Access, h("code", {}, Type)]));
  return [
    ...(Warnings ?? []).map((warning) => note("warn", h("pre", {}, warning))),
    bindings.length > 0 && card("Bindings", table(["Name", "Kind", "Binding", "Access", "Type"], bindings, { id: "bindings" })),
    h(
      "div",
      { class: "sources" },
      card(`GLSL · groups of ${GroupSize.join("×")}`, codeBlock("source", Source)),
      card(`Generated ${Language}`, Language ? codeBlock("generated", Generated) : h("p", { class: "dim" }, "This device runs the checked program directly, so there is no generated code.")),
    ),
  ];
}
