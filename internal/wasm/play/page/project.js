// A project's settings: which of them hold, when they give way to the source, and their stored form.

/** @import { Input, Pass, Project, Saved, Setting } from "./types.js" */

/** That of a stored shader and of a link. The first playground stored its projects with none. */
export const version = 1;

/** @param {Project} project @returns {Project} */
export const copyOf = ({ source, passes, inputs, presets }) => ({ source, ...structuredClone({ passes, inputs, presets }) });

/** @param {Setting | undefined} setting @param {Input} input */
const valueFor = (setting, { declared }) => ((setting?.declared ?? declared) === declared && setting?.value?.trim() ? setting.value : undefined);

/** The user's value, or else the example's, or else the source's. @param {Project} project @param {Input} input */
export const valueOf = ({ inputs, presets }, input) => valueFor(inputs[input.name], input) ?? valueFor(presets[input.name], input) ?? input.initial;

/** @param {Project} project @param {string} name @param {Setting} change an empty field is taken out */
export function setInput({ inputs }, name, change) {
  const kept = Object.entries({ ...inputs[name], ...change }).filter(([, value]) => value !== undefined && value !== "");
  if (kept.some(([field]) => field !== "declared")) inputs[name] = Object.fromEntries(kept);
  else delete inputs[name];
}

/**
 * Lets an edit to the source win over the fields: drops a value whose declaration has changed, and counts that no longer have their function's axes.
 * @param {Project} project @param {Input[]} inputs @param {(entry: string) => number} axesOf
 */
export function followSource(project, inputs, axesOf) {
  for (const { name, declared } of inputs) {
    for (const setting of [project.inputs[name], project.presets[name]]) {
      if (setting?.value === undefined) continue;
      if ((setting.declared ?? declared) !== declared) delete setting.value;
      setting.declared = declared;
    }
  }
  for (const pass of project.passes) {
    const axes = axesOf(pass.entry || "main");
    if ((pass.axes ?? axes) !== axes && pass.counts.match(/\d+/g)?.length !== axes) pass.counts = "";
    pass.axes = axes;
  }
}

/** The functions that a pass could launch. @param {string} source */
const functionsIn = (source) => Array.from(source.matchAll(/\bvoid\s+(\w+)\s*\(\s*(?:void\s*)?\)/g), (match) => match[1]);

/** Whether a main has taken the place of all an example's functions, however many edits that took. @param {Project} project */
export function hasOutgrownExample({ source, passes }) {
  const functions = functionsIn(source);
  return functions.includes("main") && passes.every(({ entry, preset }) => preset && !functions.includes(entry));
}

/**
 * Readies a project whose whole source was replaced. What an example set was for the old text, and goes, unless the new one has
 * all the example's functions and so is another version of it. What the user set stays.
 * @param {Project} project
 */
export function startAfresh(project) {
  const functions = functionsIn(project.source);
  const present = project.passes.filter((pass) => functions.includes(pass.entry || "main"));
  if (present.length === project.passes.length && present.some((pass) => (pass.entry || "main") !== "main")) return;
  project.presets = {};
  project.passes = present.filter((pass) => !pass.preset);
  const entry = functions.includes("main") ? "main" : functions.at(-1) ?? "main";
  if (project.passes.length === 0) project.passes = [{ entry, counts: "", when: "auto" }];
}

/** @param {Saved} saved @param {Record<string, string>} [files] the pictures that a link carries */
export const writeSaved = ({ name, example, project }, files) => JSON.stringify({ version, name, example, ...project, files });

/** Keeps the fields that have their types. @param {any} given @param {Record<string, string>} types @returns {any} */
const only = (given, types) => Object.fromEntries(Object.entries(types).filter(([field, type]) => typeof given?.[field] === type).map(([field]) => [field, given[field]]));

/** @param {any} given @returns {Record<string, Setting>} */
function readSettings(given) {
  return Object.fromEntries(Object.entries(given ?? {}).map(([name, fields]) => {
    const setting = only(fields, { value: "string", declared: "string", size: "string", min: "number", max: "number" });
    const picture = only(fields?.picture, { id: "string", name: "string", width: "number", height: "number" });
    return [name, Object.keys(picture).length === 4 ? { ...setting, picture } : setting];
  }));
}

/** @param {any} given @returns {Pass} */
export function readPass(given) {
  return {
    entry: "main", counts: "", when: ["once", "frame"].includes(given?.when) ? given.when : "auto",
    ...only(given, { entry: "string", counts: "string", times: "string", swap: "string", preset: "boolean", axes: "number" }),
    ...typeof given?.times === "number" && { times: String(given.times) },
  };
}

/** Reads any version so far. The text may come from anyone. @param {string} text @returns {Saved} */
export function readSaved(text) {
  const given = JSON.parse(text);
  if (given?.version > version) throw new Error(`it has version ${given.version}, and this playground reads up to ${version}; use a later Tandem`);
  if (typeof given?.source !== "string") throw new Error("it holds no shader");
  const passes = (Array.isArray(given.passes) && given.passes.length > 0 ? given.passes : [{}]).map(readPass);
  return {
    name: "", example: "", ...only(given, { name: "string", example: "string" }),
    // A textarea has no other line ends.
    project: { source: given.source.replace(/\r\n?/g, "\n"), passes, inputs: readSettings(given.inputs), presets: readSettings(given.presets) },
  };
}
