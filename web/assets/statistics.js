// The statistics of every member of a resource, whichever of them is on show.

import { h } from "./dom.js";
import { bytes, count, plural } from "./format.js";
import * as route from "./route.js";
import { answered, badge, card, note, row, spacer, table, toggle, toolbar } from "./ui.js";

/** @import { Answer } from "./api.js" */
/** @import { Source } from "./contents.js" */
/** @import { Occurrence, Summary } from "./types.js" */

/** A member with its statistics, unless it is too large to be read unasked. @typedef {{source: Source, answer: Answer<Summary> | undefined}} Member */

/** Among more fields than this, those that are not finite come first, or they would be out of sight. */
const fieldsInSight = 10;

/** @param {Member[]} members */
function fieldsOf(members) {
  return members.flatMap(({ source, answer }) =>
    (answer?.result?.Stats ?? []).map((stats, column) => ({
      stats,
      member: source.table.Name,
      name: source.table.Columns[column]?.Name,
      broken: stats.NaN.Count + stats.Inf.Count > 0,
      link: (/** @type {Occurrence} */ { First }) => source.link({ show: "table", at: First, column, paged: "" }),
    })),
  );
}

/**
 * Links to the first NaN and the first infinity in any member, and a count of the numbers that no statistic covers.
 * @param {Member[]} members
 */
export function alarms(members) {
  const fields = fieldsOf(members);
  const links = /** @type {const} */ (["NaN", "Inf"]).map((kind) => {
    const found = fields.filter(({ stats }) => stats[kind].Count > 0);
    const total = found.reduce((sum, { stats }) => sum + stats[kind].Count, 0);
    return total > 0 && h("a", { class: "alarm", href: found[0].link(found[0].stats[kind]) }, badge(`${count(total)} ${kind === "NaN" ? kind : "infinite"}`, "bad"));
  });
  const unchecked = members.reduce((sum, { source }) => sum + source.table.Omitted * source.table.Rows, 0);
  return [...links, unchecked > 0 && badge(`${plural(unchecked, "number")} not checked`, "warn")];
}

/** @param {Member[]} members */
export function statistics(members) {
  const several = members.length > 1;
  const fields = fieldsOf(members);
  if (fields.length > fieldsInSight) fields.sort((a, b) => Number(b.broken) - Number(a.broken));
  const rows = fields.map(({ stats, member, name, link }) => {
    const found = (/** @type {Occurrence} */ where) => (where.Count === 0 ? "0" : h("a", { class: "broken", href: link(where) }, `${count(where.Count)}, first at ${count(where.First)}`));
    return row([...(several ? [member] : []), name, stats.Min || "–", stats.Max || "–", stats.Mean || "–", found(stats.NaN), found(stats.Inf)]);
  });
  const head = [...(several ? ["Member"] : []), "Field", "Minimum", "Maximum", "Mean", "NaN", "Infinite"];
  const answers = members.flatMap(({ answer }) => answer ?? []);
  const awaited = answers.find((answer) => answer.error) ?? answers.find((answer) => !answer.result) ?? answers.find((answer) => answer.busy) ?? answers[0];
  const oldest = answers.filter((answer) => answer.result).sort((a, b) => a.at - b.at)[0];
  const unread = members.filter(({ answer }) => !answer).map(({ source }) => source.table);
  const size = unread.reduce((sum, each) => sum + each.Rows * each.Stride, 0);
  return card(
    "",
    toolbar(h("h3", {}, "Statistics"), spacer(), oldest && members[0].source.age(oldest)),
    h("div", { class: "stack" }, rows.length > 0 && table(head, rows, { class: "numbers", id: "statistics" })),
    awaited && answered(awaited, () => []),
    ...members.flatMap((member) => gaps(member, several)),
    size > 0 && toolbar(toggle(`Read all ${bytes(size)}`, "scan"), h("span", { class: "dim" }, several && `of ${unread.map((each) => each.Name).join(", ")} `, "to find the range, the mean, and any NaN or infinity.")),
  );
}

/**
 * Says what a member's statistics leave out.
 * @param {Member} member
 * @param {boolean} several
 */
function gaps({ source: { table: member }, answer }, several) {
  if (!answer?.result) return [];
  const { Start, Count } = answer.result;
  const these = several ? `Those of ${member.Name}` : "These";
  const all = h("a", { href: route.amended({ start: "", count: member.Rows }) }, "Read them all");
  return [
    Count < member.Rows && note("info", `${these} cover elements ${count(Start)} to ${count(Start + Count - 1)} of ${count(member.Rows)}. `, all),
    member.Omitted > 0 && note("warn", `${these} leave out the last ${count(member.Omitted)} numbers of each element, so a NaN or an infinity there is not counted. The .bin file has them.`),
  ];
}
