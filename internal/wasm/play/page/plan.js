// Translates a project, and lists the inputs that its shader turns out to take.

/** @import { Binding, Diagnostic, Member, Translation } from "./tandem.js" */
/** @import { Input, Plan, Project } from "./types.js" */
import { scalars, slotsOf, tableOf } from "./memory.js";
import { valueOf } from "./project.js";
import { TandemError, translate } from "./tandem.js";

/** The uniforms that the playground sets, and the types it can set. @type {Map<string, RegExp>} */
const driven = new Map([["time", /^float$/], ["frame", /^(float|u?int)$/], ["pointer", /^vec[23]$/]]);

/** @typedef {Omit<Input, "entries" | "readers" | "writers"> & {read?: boolean, written?: boolean}} Use An input of one function. */

/**
 * There is a plan unless the source has an error. If only a constant's value has, the plan cannot run, but its fields can be shown.
 * @param {Project} project
 * @returns {Promise<{plan?: Plan, diagnostics: Diagnostic[]}>}
 */
export async function makePlan(project) {
  const plain = await translateAll(project, {});
  // Only the shader can tell which settings are constants, so one that has any set is translated twice.
  const set = plain.plan?.inputs.filter((input) => input.kind === "constant" && valueOf(project, input) !== input.initial) ?? [];
  if (set.length === 0) return plain;
  const { plan, diagnostics } = await translateAll(project, Object.fromEntries(set.map((input) => [input.name, valueOf(project, input)])));
  return { plan: plan ?? plain.plan, diagnostics };
}

/** @param {Project} project @param {Plan["constants"]} constants */
async function translateAll({ source, passes }, constants) {
  /** @type {Plan} */
  const plan = { source, constants, translations: new Map(), inputs: [] };
  /** @type {Map<string, Diagnostic>} */
  const found = new Map();
  const note = (/** @type {Diagnostic[]} */ list) => list.forEach((d) => found.set(JSON.stringify(d), d));
  let failed = false;
  for (const entry of new Set(passes.map((pass) => pass.entry || "main"))) {
    try {
      const translation = await translate(source, { entry, constants });
      plan.translations.set(entry, translation);
      note(translation.warnings);
      for (const use of usesOf(translation)) addUse(plan.inputs, use, entry);
    } catch (error) {
      if (!(error instanceof TandemError) || error.kind === "load") throw error;
      note(error.diagnostics.length > 0 ? error.diagnostics : [{ severity: "error", message: error.message, file: "", line: 0, column: 0, source: "" }]);
      failed = true;
    }
  }
  const order = ["uniform", "constant", "buffer", "image", "sampler", "driven"];
  plan.inputs.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  for (const input of plan.inputs) if (input.kind === "buffer") input.initial = firstFill(input);
  const diagnostics = [...found.values()].sort((a, b) => a.severity.localeCompare(b.severity) || a.line - b.line);
  return { plan: failed ? undefined : plan, diagnostics };
}

/** A buffer that is only read would show nothing with zeros, and small scalars cannot hold an index. @param {Input} buffer */
function firstFill({ binding, writers }) {
  if (writers.length > 0) return "zeros";
  const { head, row } = tableOf(binding?.members ?? []);
  return [...head, ...row].some(({ scalar }) => scalar === "bool" || scalars[scalar].bytes < 4) ? "random" : "index";
}

/** @param {Input[]} inputs @param {Use} use @param {string} entry */
function addUse(inputs, { read, written, ...use }, entry) {
  let input = inputs.find(({ name }) => name === use.name);
  if (!input) inputs.push((input = { ...use, entries: [], readers: [], writers: [] }));
  input.entries.push(entry);
  if (read) input.readers.push(entry);
  if (written) input.writers.push(entry);
  // Only a function that writes an image is sure to report its format.
  if (written) Object.assign(input, use);
}

/** @param {Translation} translation @returns {Use[]} */
function usesOf({ bindings, constants, wgsl }) {
  return [
    ...constants.map((c) => ({ name: c.name, kind: /** @type {const} */ ("constant"), type: c.type, declared: `${c.type} = ${c.default}`, initial: String(c.default) })),
    ...bindings.filter((b) => !b.added).flatMap((b) => {
      if (b.role === "uniform") return (b.members ?? []).map((member) => uniformUse(b, member, wgsl));
      const written = bindings.some((other) => other.name === b.name && other.written);
      return [{ ...b.members ? bufferUse(b, b.members) : handleUse(b), binding: b, read: b.read, written }];
    }),
  ];
}

/** @param {Binding} binding @param {Member} member @param {string} wgsl @returns {Use} */
function uniformUse(binding, member, wgsl) {
  const initial = (member.default ?? Array.from(slotsOf(member.element ?? member), () => 0)).join(", ");
  return {
    name: binding.instance ? `${binding.instance}.${member.name}` : member.name,
    kind: driven.get(member.name)?.test(member.type) ? "driven" : "uniform",
    type: member.type, declared: `${member.type} = ${initial}`, initial, layout: member,
    // A binding lists the whole block, so only the code can tell which members are read. It may add a suffix to a name.
    read: !new RegExp(String.raw`\b${binding.wgslName}\.`).test(wgsl) || binding.members?.length === 1 ||
      new RegExp(String.raw`\b${binding.wgslName}\.${member.name}(_\d*)?\b`).test(wgsl),
  };
}

/** @param {Binding} binding @param {Member[]} members @returns {Use} */
function bufferUse(binding, members) {
  const byMember = members.length === 1 || binding.kind === "atomicCounters";
  const ofArray = binding.name.endsWith("]");
  return {
    name: binding.instance ?? (byMember && !ofArray ? members[0].name : binding.name),
    kind: "buffer", type: members.length === 1 ? members[0].type : "block", declared: members.map((m) => m.type).join(", "), initial: "",
  };
}

/** @param {Binding} binding @returns {Use} */
function handleUse({ name, kind, format, layout }) {
  if (kind === "sampler") return { name, kind, type: "sampler", declared: "", initial: "" };
  const sampled = layout.texture?.sampleType;
  const type = format ?? (sampled === "sint" ? "rgba8sint" : sampled === "uint" ? "rgba8uint" : "rgba8unorm");
  return { name, kind: "image", type, declared: "", initial: "" };
}
