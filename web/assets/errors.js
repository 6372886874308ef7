// The Errors view: refused calls, failed work and checked mode's findings, newest first.

import { h } from "./dom.js";
import { ago, count, plural } from "./format.js";
import { steadyOrder } from "./steady.js";
import { places, silence } from "./store.js";
import { badge, empty, placeName, siteText, spacer, toolbar } from "./ui.js";

/** @import { Place } from "./store.js" */
/** @import { Failure } from "./types.js" */

export const errorCount = () => places().reduce((sum, place) => sum + place.device.Counters.Errors, 0);

export function errorsView() {
  const all = places().flatMap((place) => (place.device.Errors ?? []).map((failure) => ({ place, failure, at: place.program.frame.Began + failure.At })));
  if (all.length === 0) {
    return empty("No errors", "Refused calls, shader errors and failed work show here as they happen. To look for races and stray accesses too, run on the checking device.", "TANDEM_DEVICE=cpu:check go run .");
  }
  const earlier = errorCount() - all.reduce((sum, { failure }) => sum + failure.Count, 0);
  const ordered = steadyOrder(".failure", [], all.sort((a, b) => b.at - a.at), ({ place, failure }) => JSON.stringify([place.key, failure.Site, failure.Message]));
  return h(
    "div",
    { class: "page" },
    ordered.map(({ place, failure }) => entry(place, failure)),
    earlier > 0 && h("p", { class: "dim" }, `The details of ${plural(earlier, "earlier error")} are no longer kept.`),
  );
}

/**
 * @param {Place} place
 * @param {Failure} failure
 */
function entry(place, failure) {
  const when = ago((place.program.frame.Now - failure.At) / 1e6 + silence(place.program));
  return h(
    "article",
    { class: "card failure" },
    toolbar(
      badge(failure.Kind, "bad"),
      failure.Count > 1 && badge(`${count(failure.Count)} times`),
      failure.Site.File && siteText(failure.Site),
      spacer(),
      h("span", { class: "dim" }, placeName(place), !place.program.frame.Ended && ` · ${when}`),
    ),
    h("pre", {}, failure.Message),
  );
}
