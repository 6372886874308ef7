// A filtered list beside the details of the chosen item.

import { h } from "./dom.js";
import { count, duration, plural } from "./format.js";
import { redraw } from "./redraw.js";
import * as route from "./route.js";
import { steadyOrder } from "./steady.js";
import { linkedProgram, places } from "./store.js";
import { badge, empty, filterField, menu, note, placeName } from "./ui.js";

/** @import { Children } from "./dom.js" */
/** @import { Place, Program } from "./store.js" */
/** @import { Kernel } from "./types.js" */

/**
 * @typedef {object} Item
 * @property {Place} place
 * @property {number} id
 * @property {string} title
 * @property {boolean} named its title would be the same in another run of the program
 * @property {string} subtitle
 * @property {Children} aside
 * @property {number} share from 0 to 1, drawn as a bar
 * @property {Record<string, number | string>} ranks by the name of each order, the usual one first
 * @property {() => Children} details
 */

const listed = 200;

/** @param {Item} item */
const keyOf = (item) => `${item.place.key}/${item.id}`;

/**
 * @param {Item[]} items
 * @param {number} hidden how many more the programs have
 */
export function listAndDetails(items, hidden) {
  const filter = route.text("filter").toLowerCase();
  const orders = Object.keys(items[0].ranks);
  const order = route.index("sort", orders.length);
  const sorted = inOrder(items.filter((item) => `${item.title} ${item.subtitle}`.toLowerCase().includes(filter)), orders[order]);
  const matching = steadyOrder(".items", [route.currentView(), filter, order], sorted, keyOf);
  const { program, restarted } = linkedProgram();
  const chosen = route.text("id") ? linkedItem(items.filter((item) => item.place.program === program), restarted) : matching[0];
  // Pinned in the address, or the choice would follow the list as it changes.
  if (chosen && !(route.text("id") && route.text("process") && (restarted || route.text("name") === chosen.title))) route.amend(address(chosen));
  const more = hidden + Math.max(0, matching.length - listed);
  return h(
    "div",
    { class: "split" },
    h(
      "div",
      { class: "list" },
      filterField("Filter"),
      menu("Sort by", "sort", orders, order),
      h("div", { class: "items", onpointerleave: redraw }, entries(matching.slice(0, listed), chosen)),
      matching.length === 0 && h("p", { class: "dim" }, "Nothing matches."),
      more > 0 && h("p", { class: "dim" }, `${count(more)} more are not listed.`),
    ),
    h(
      "div",
      { class: "details", "data-key": chosen && keyOf(chosen) },
      h("div", {}, chosen && restarted && note("info", `The program has restarted since this was chosen. This is the new run's “${chosen.title}”.`)),
      chosen ? chosen.details() : missing(program, restarted),
    ),
  );
}

/** @param {Item} item */
const address = (item) => ({ ...item.place.ids, id: item.id, name: item.title });

/**
 * Sorts each device's items: numbers from the largest down, and texts from A on.
 * @param {Item[]} items
 * @param {string} order
 */
function inOrder(items, order) {
  const devices = places().map((place) => place.key);
  return items.sort((a, b) => {
    const [x, y] = [a.ranks[order], b.ranks[order]];
    const byRank = typeof x === "string" ? x.localeCompare(String(y), "en", { numeric: true }) : Number(y) - x;
    return devices.indexOf(a.place.key) - devices.indexOf(b.place.key) || byRank;
  });
}

/**
 * The item that the address names. A new run numbers things afresh, so only a name can find one there.
 * @param {Item[]} items of the program that it names
 * @param {boolean} restarted
 */
function linkedItem(items, restarted) {
  const fitting = restarted ? items.filter((item) => item.named && item.title === route.text("name")) : items;
  return fitting.find((item) => item.id === route.number("id")) ?? (restarted && fitting.length === 1 ? fitting[0] : undefined);
}

/**
 * @param {Program | undefined} program
 * @param {boolean} restarted
 */
function missing(program, restarted) {
  if (!program) return empty("Its program is not here", "It will show again if that program joins. Until then, choose another from the list.");
  if (restarted) return empty("The program has restarted", "What was chosen belonged to an earlier run, and no name finds it in this one yet. Choose another from the list.");
  return empty("It is not here now", "It has been closed, or the program has not made it yet. Choose another from the list.");
}

/**
 * @param {Item[]} items
 * @param {Item | undefined} chosen
 */
function entries(items, chosen) {
  const grouped = places().length > 1;
  const settings = { filter: route.text("filter"), sort: route.text("sort"), live: route.text("live") };
  const isTwin = (/** @type {Item} */ item) => items.some((other) => other.title === item.title && other !== item && other.place === item.place);
  return items.flatMap((item, i) => [
    grouped && item.place.key !== items[i - 1]?.place.key && h("h4", { title: placeName(item.place) }, !item.place.live && [badge(item.place.program.frame.Ended ? "ended" : "closed", "warn"), " "], placeName(item.place)),
    h(
      "a",
      {
        class: "item",
        href: route.link(route.currentView(), { ...address(item), ...settings }),
        title: item.title,
        "data-item": item.title,
        "aria-current": item === chosen && "true",
        style: `--share: ${item.share}`,
      },
      h("strong", {}, item.title, isTwin(item) && h("span", { class: "dim" }, ` #${item.id}`)),
      h("span", { class: "aside" }, item.aside),
      h("small", {}, item.subtitle),
    ),
  ]);
}

/**
 * The list of kernels, each with a bar for its share of its device's GPU time.
 * @param {(place: Place, kernel: Kernel) => Children} details
 * @param {(kernel: Kernel, place: Place) => Children} aside
 */
export function kernelList(details, aside) {
  const all = places();
  const items = all.flatMap((place) => {
    const kernels = place.device.Kernels ?? [];
    const total = kernels.reduce((sum, kernel) => sum + kernel.Total, 0);
    return kernels.map((kernel) => ({
      place,
      id: kernel.ID,
      title: kernel.Name,
      named: true,
      subtitle: plural(kernel.Runs, "run") + (kernel.TimedRuns > 0 ? ` · median ${duration(kernel.Median)}` : ""),
      aside: aside(kernel, place),
      share: kernel.Total / (total || 1),
      ranks: { "Total GPU time": kernel.Total, "Median GPU time": kernel.Median, Runs: kernel.Runs, Name: kernel.Name, Creation: -kernel.ID },
      details: () => details(place, kernel),
    }));
  });
  if (items.length === 0) return empty("No kernels", "A kernel shows here once the program has compiled it.", "k, err := dev.Compile(ctx, source)");
  return listAndDetails(items, all.reduce((sum, place) => sum + place.device.HiddenKernels, 0));
}
