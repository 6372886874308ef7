// The Buffers view: every buffer and image, and the contents of one.

import { contents } from "./contents.js";
import { h } from "./dom.js";
import { bytes, count, resourceName, resourceType } from "./format.js";
import { listAndDetails } from "./list.js";
import * as route from "./route.js";
import { places } from "./store.js";
import { empty, facts, placeName, siteText } from "./ui.js";

/** @import { Place } from "./store.js" */
/** @import { Resource } from "./types.js" */

export function buffersView() {
  const all = places();
  const items = all.flatMap((place) => {
    const resources = place.device.Resources ?? [];
    const largest = Math.max(1, ...resources.map((resource) => resource.Size));
    return resources.map((resource) => ({
      place,
      id: resource.ID,
      title: resourceName(resource),
      named: resource.Label !== "",
      subtitle: resourceType(resource) + (resource.WriterName && ` · written by ${resource.WriterName}`),
      aside: bytes(resource.Size),
      share: resource.Size / largest,
      ranks: { Creation: -resource.ID, Size: resource.Size, Name: resourceName(resource) },
      details: () => details(place, resource),
    }));
  });
  if (items.length === 0) {
    return empty("No buffers or images", "Each shows here for as long as it is open. A label makes one easy to find.", 'x, err := compute.Upload(dev, xs, compute.Label("positions"))');
  }
  return listAndDetails(items, all.reduce((sum, place) => sum + place.device.HiddenResources, 0));
}

/**
 * @param {Place} place
 * @param {Resource} resource
 */
function details(place, resource) {
  const writer = h("a", { href: route.link("kernels", { ...place.ids, id: resource.Writer }) }, resource.WriterName);
  return [
    h("header", {}, h("div", {}, h("small", {}, placeName(place)), h("h2", {}, resourceName(resource)))),
    facts({
      Type: h("code", {}, resourceType(resource)),
      Size: h("span", { title: `${count(resource.Size)} bytes` }, bytes(resource.Size)),
      "Made at": siteText(resource.Site),
      "Last written by": resource.Writer ? writer : h("span", { class: "dim" }, "no kernel"),
    }),
    contents(place, resource),
  ];
}
