// Reads and checks a project's fields, and so makes a job of its plan. An error names its field.

/** @import { BufferJob, Input, Job, Pass, PassJob, Plan, Project, Values } from "./types.js" */
import { checkFit, fillIn, numbersIn, slotsOf, tableOf } from "./memory.js";
import { valueOf } from "./project.js";
import { kindOf, namesIn, Sizes } from "./sizes.js";

/** A slip of the finger in a size field should not take the tab's memory. */
const maxBufferBytes = 256 << 20;
const maxTimes = 1000;

/** Unless the user says, a function runs each frame if it reads what changes with the frame. @param {Pass} pass @param {Plan} plan */
export const isAnimated = ({ when, entry }, { inputs }) =>
  when === "frame" || when === "auto" && inputs.some(({ kind, readers }) => kind === "driven" && readers.includes(entry || "main"));

/** @param {Project} project @param {Plan} plan @returns {Job} */
export function makeJob(project, plan) {
  const sizes = new Sizes(project, plan);
  const passes = project.passes.map((pass) => passJob(pass, plan, sizes));
  markRedraws(passes.filter((pass) => pass.animated && pass.times > 0));
  const isWritten = (/** @type {Input} */ { name, writers }) => writers.length > 0 || passes.some(({ swap }) => swap.includes(name));
  const ofKind = (/** @type {string} */ kind) => plan.inputs.filter((input) => input.kind === kind);
  return {
    source: plan.source, constants: plan.constants, passes,
    buffers: ofKind("buffer").map((input) => ({ ...bufferJob(input, sizes.of(input)[0], valueOf(project, input)), written: isWritten(input) })),
    images: ofKind("image").map((input) => ({
      name: input.name, size: sizes.of(input), kind: kindOf(input), format: input.type, picture: project.inputs[input.name]?.picture, written: isWritten(input),
    })),
  };
}

/** @param {Input} input @param {number} rows @param {string} fill @returns {Omit<BufferJob, "written">} */
function bufferJob({ name, binding }, rows, fill) {
  const table = tableOf(binding?.members ?? []);
  const bytes = Math.max(table.start + rows * table.stride, binding?.layout.buffer.minBindingSize);
  if (bytes > maxBufferBytes) throw new Error(`${name} would take ${bytes} bytes, and the playground allows 256 MiB; make it shorter`);
  const seed = [...name].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1) >>> 0, 0);
  return { ...table, name, rows, bytes, seed, fill: fillIn(fill, name, table, rows) };
}

/** @param {Pass} pass @param {Plan} plan @param {Sizes} sizes @returns {PassJob} */
function passJob(pass, plan, sizes) {
  const entry = pass.entry || "main";
  const times = pass.times?.trim() || "1";
  if (!/^\d+$/.test(times) || Number(times) > maxTimes) throw new Error(`a pass runs 0 to ${maxTimes} times, and ${entry} has "${times}"`);
  const swap = namesIn(pass.swap);
  const kinds = swap.map((name) => plan.inputs.find((input) => input.name === name)?.kind).join();
  if (swap.length > 0 && (swap[0] === swap[1] || !["buffer,buffer", "image,image"].includes(kinds))) {
    throw new Error(`a swap names two of the buffers or two of the images, and this is "${pass.swap}"`);
  }
  const inputs = plan.inputs.filter(({ kind, entries }) => kind !== "constant" && entries.includes(entry));
  return { entry, counts: sizes.counts(pass), times: Number(times), animated: isAnimated(pass, plan), swap, inputs, redraws: false };
}

/**
 * Finds the passes of a frame that only draw. State is what one frame hands to the next: what is swapped, and what a pass
 * reads that it or a later one writes. A pass that draws writes no state, and reads nothing that has changed since it ran.
 * @param {PassJob[]} passes
 */
function markRedraws(passes) {
  const touched = (/** @type {PassJob} */ { inputs, entry }, /** @type {"readers" | "writers"} */ how) =>
    inputs.filter((input) => input[how].includes(entry)).map(({ name }) => name);
  const changedFrom = (/** @type {number} */ i) => passes.slice(i).flatMap((pass) => [...touched(pass, "writers"), ...pass.swap]);
  const carried = passes.map((pass, i) => [...pass.swap, ...touched(pass, "readers").filter((name) => changedFrom(i).includes(name))]);
  const state = carried.flat();
  passes.forEach((pass, i) => (pass.redraws = carried[i].length === 0 && !touched(pass, "writers").some((name) => state.includes(name))));
  // Nor may it undo the work of a later pass that does not run again.
  for (let i = passes.length - 1; i >= 0; i--) {
    const later = passes.slice(i + 1).filter((pass) => !pass.redraws).flatMap((pass) => touched(pass, "writers"));
    if (touched(passes[i], "writers").some((name) => later.includes(name))) passes[i].redraws = false;
  }
}

/** @param {Project} project @param {Plan} plan @returns {Values["uniforms"]} */
export function uniformsOf(project, plan) {
  return Object.fromEntries(plan.inputs.flatMap((input) => {
    const { name, kind, type, layout } = input;
    if (kind !== "uniform" || !layout) return [];
    const values = numbersIn(valueOf(project, input), name);
    const slots = [...slotsOf(layout)];
    const step = slots.length / (layout.length ?? 1); // An array may be given fewer elements than it has.
    if (values.length === 0 || values.length > slots.length || values.length % step !== 0) {
      throw new Error(`${name}: ${type} takes ${slots.length} number${slots.length > 1 ? "s" : ""}, not ${values.length}`);
    }
    values.forEach((value, i) => {
      checkFit(value, slots[i].scalar, name);
      if (typeof value === "bigint" && slots[i].scalar.includes("int")) throw new Error(`${name}: the playground passes a uniform of at most 2^53; put ${value} in a buffer`);
    });
    return [[name, values.map(Number)]];
  }));
}
