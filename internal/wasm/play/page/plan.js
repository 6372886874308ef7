// Translates a project, and lists the inputs that its shader turns out to take.

/** @import { Binding, Diagnostic, Member, Translation } from "./tandem.js" */
/** @import { Input, Plan, Project } from "./types.js" */
import { slotsOf, tableOf } from "./memory.js";
import { TandemError, translate } from "./tandem.js";

/** The uniforms that the playground sets, and the types it can set. @type {Map<string, RegExp>} */
const driven = new Map([["time", /^float$/], ["frame", /^(float|u?int)$/], ["pointer", /^vec[23]$/]]);

/** @param {Project} project @param {Input} input */
export const settingOf = (project, input) => ({ ...input.initial, ...project.inputs[input.name] });

/**
 * Whether a function reads a uniform. Its bindings list the whole block, so only its code can tell.
 * @param {Plan} plan @param {string} entry @param {Input} uniform
 */
export const reads = (plan, entry, { name, entries }) =>
  entries.includes(entry) && Boolean(plan.translations.get(entry)?.wgsl.includes(`.${name.split(".").pop()}`));

/** @param {Project} project @returns {Promise<{plan?: Plan, diagnostics: Diagnostic[]}>} a plan unless there is an error */
export async function makePlan(project) {
  /** @type {Plan} */
  const plan = { source: project.source, constants: {}, translations: new Map(), inputs: [] };
  /** @type {Map<string, Diagnostic>} */
  const found = new Map();
  const note = (/** @type {Diagnostic[]} */ list) => list.forEach((d) => found.set(JSON.stringify(d), d));
  let failed = false;
  for (const entry of new Set(project.passes.map((pass) => pass.entry))) {
    try {
      const translation = await translateEntry(project, plan, entry);
      plan.translations.set(entry, translation);
      note(translation.warnings);
      for (const input of inputsOf(translation, project)) addInput(plan.inputs, input, entry);
    } catch (error) {
      if (!(error instanceof TandemError) || error.diagnostics.length === 0) throw error;
      note(error.diagnostics);
      failed = true;
    }
  }
  const order = ["uniform", "constant", "buffer", "image", "sampler", "driven"];
  plan.inputs.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
  const diagnostics = [...found.values()].sort((a, b) => a.severity.localeCompare(b.severity) || a.line - b.line);
  return { plan: failed ? undefined : plan, diagnostics };
}

/** Only the shader can tell which settings are constants, so one that has any set is translated twice. @param {Project} project @param {Plan} plan @param {string} entry */
async function translateEntry(project, plan, entry) {
  const plain = await translate(plan.source, { entry });
  for (const { name } of plain.constants) {
    const value = project.inputs[name]?.value;
    if (value) plan.constants[name] = value;
  }
  return Object.keys(plan.constants).length > 0 ? translate(plan.source, { entry, constants: plan.constants }) : plain;
}

/** @param {Input[]} inputs @param {Omit<Input, "entries">} input @param {string} entry */
function addInput(inputs, input, entry) {
  const known = inputs.find(({ name }) => name === input.name);
  if (!known) {
    inputs.push({ ...input, entries: [entry] });
    return;
  }
  known.entries.push(entry);
  // Only a function that writes an image is sure to report its format.
  if (input.written) Object.assign(known, input);
}

/** @param {Translation} translation @param {Project} project @returns {Omit<Input, "entries">[]} */
function inputsOf({ bindings, constants }, project) {
  const counts = project.passes[project.passes.length - 1].counts.match(/\d+/g)?.map(Number) ?? [1];
  return [
    ...constants.map((c) => ({ name: c.name, kind: /** @type {const} */ ("constant"), type: c.type, initial: { value: String(c.default) } })),
    ...bindings.filter((b) => !b.added).flatMap((b) => {
      if (b.role === "uniform") return (b.members ?? []).map((member) => uniformInput(b, member));
      if (b.members) return [bufferInput(b, b.members, counts)];
      return [b.kind === "sampler" ? { name: b.name, kind: /** @type {const} */ ("sampler"), type: "sampler", initial: {} } : imageInput(b, counts)];
    }),
  ];
}

/** @param {Binding} binding @param {Member} member @returns {Omit<Input, "entries">} */
function uniformInput(binding, member) {
  const zeros = Array.from(slotsOf(member), () => 0).slice(0, member.element ? [...slotsOf(member.element)].length : undefined);
  return {
    name: binding.instance ? `${binding.instance}.${member.name}` : member.name,
    kind: driven.get(member.name)?.test(member.type) ? "driven" : "uniform",
    type: member.type, layout: member, initial: { value: (member.default ?? zeros).join(", ") },
  };
}

/** @param {Binding} binding @param {Member[]} members @param {number[]} counts @returns {Omit<Input, "entries">} */
function bufferInput(binding, members, counts) {
  const byMember = members.length === 1 || binding.kind === "atomicCounters";
  const size = tableOf(members).fixed || counts.reduce((a, b) => a * b);
  return {
    name: binding.instance ?? (byMember ? members[0].name : binding.name),
    kind: "buffer", type: members.length === 1 ? members[0].type : "block", binding, written: binding.written,
    initial: { size: String(size), value: binding.written ? "zeros" : "index" },
  };
}

/** @param {Binding} binding @param {number[]} counts @returns {Omit<Input, "entries">} */
function imageInput(binding, counts) {
  const sampled = binding.layout.texture?.sampleType;
  return {
    name: binding.name, kind: "image", binding, written: binding.written,
    type: binding.format ?? (sampled === "sint" ? "rgba8sint" : sampled === "uint" ? "rgba8uint" : "rgba8unorm"),
    initial: { size: (counts.length > 1 ? counts : [256, 256]).join(", ") },
  };
}
