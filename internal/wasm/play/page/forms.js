// The fields for a shader's inputs and for its passes. They write straight into the project.

/** @import { Input, Pass, Plan, Project, Setting } from "./types.js" */
import { byId, element } from "./dom.js";
import { tableOf } from "./memory.js";
import { settingOf } from "./plan.js";
import { pictures } from "./session.js";

/** @param {string} label @param {string} value @param {(text: string) => void} changed */
function field(label, value, changed) {
  const input = element("input", { value, ariaLabel: label, title: label, spellcheck: false, oninput: () => changed(input.value) });
  return input;
}

/** @param {string} text */
const hint = (text) => element("small", {}, text);

/** @typedef {(change: Setting) => void} Setter */

/** @param {Input} input @param {Setting} setting @param {Setter} set */
function valueFields({ name, type }, { value = "", min, max }, set) {
  if (type === "bool") {
    const box = element("input", { type: "checkbox", ariaLabel: name, checked: ["true", "1"].includes(value), oninput: () => set({ value: String(box.checked) }) });
    return [box];
  }
  const text = field(name, value, (value) => set({ value }));
  if (min === undefined || max === undefined || !["float", "int", "uint"].includes(type)) {
    text.className = "wide";
    return [text];
  }
  const step = type === "float" ? 10 ** Math.floor(Math.log10((max - min) / 100)) : 1;
  const slider = element("input", { type: "range", ariaLabel: `${name} slider`, min: String(min), max: String(max), step: String(step), value });
  slider.oninput = () => set({ value: (text.value = slider.value) });
  text.addEventListener("input", () => (slider.value = text.value));
  return [text, slider];
}

/** @param {Input} input @param {Setting} setting @param {Setter} set */
function bufferFields({ name, binding }, { size = "", value = "" }, set) {
  const length = field(`length of ${name}`, size, (size) => set({ size }));
  const { fixed } = tableOf(binding?.members ?? []);
  if (fixed) Object.assign(length, { disabled: true, value: String(fixed) });
  const fill = field(`contents of ${name}`, value, (value) => set({ value }));
  fill.title = fill.placeholder = "zeros, index, random, or numbers that repeat";
  return [element("label", { className: "field" }, hint("length"), length), element("label", { className: "field" }, hint("fill"), fill)];
}

/** @param {Input} input @param {Setting} setting @param {Setter} set */
function imageFields({ name }, { size = "" }, set) {
  const file = element("input", { type: "file", accept: "image/*", ariaLabel: `picture for ${name}`, hidden: true });
  const choose = element("button", { onclick: () => file.click() }, "From a file…");
  const clear = element("button", { onclick: () => use(undefined) });
  const show = () => {
    choose.hidden = pictures.has(name);
    Object.assign(clear, { hidden: !pictures.has(name), textContent: `Remove ${pictures.get(name)?.name.slice(0, 24)}` });
  };
  const use = (/** @type {File | undefined} */ picture) => {
    if (picture) pictures.set(name, picture);
    else pictures.delete(name);
    file.value = "";
    show();
    set({});
  };
  file.onchange = () => use(file.files?.[0]);
  show();
  return [
    element("label", { className: "field" }, hint("size"), field(`size of ${name}`, size, (size) => set({ size }))),
    element("div", { className: "field" }, choose, clear, file),
  ];
}

/** @type {Record<string, string>} */
const notes = {
  time: "Seconds of play", frame: "Frames since the start", pointer: "The pointer's x and y in texels, and 1 while it is pressed",
};

/** @param {Input} input */
function noteField({ name, kind }) {
  return [element("small", { className: "wide" }, kind === "sampler" ? "Nearest texel, clamped to the edge" : notes[name.split(".").pop() ?? ""])];
}

const fieldsByKind = { uniform: valueFields, constant: valueFields, buffer: bufferFields, image: imageFields, sampler: noteField, driven: noteField };

/** What the inputs' fields were made for. They stay while it holds, so that typing keeps its focus. */
let made = { project: {}, inputs: "" };

/** @param {Project} project @param {Plan} plan @param {(input: Input) => void} changed */
export function showInputs(project, plan, changed) {
  const inputs = JSON.stringify(plan.inputs);
  if (made.project === project && made.inputs === inputs) return;
  made = { project, inputs };
  const rows = plan.inputs.flatMap((input) => [
    element("code", {}, `${input.name} `, element("span", { className: "type" }, input.type)),
    ...fieldsByKind[input.kind](input, settingOf(project, input), (change) => {
      project.inputs[input.name] = { ...project.inputs[input.name], ...change };
      changed(input);
    }),
  ]);
  byId("inputs").replaceChildren(...rows.length > 0 ? rows : [element("p", {}, hint("The buffers, images and uniforms that the shader uses appear here."))]);
}

/** @param {Project} project @param {() => void} changed */
export function showPasses(project, changed) {
  const { passes } = project;
  const splice = (/** @type {number} */ at, /** @type {number} */ count, /** @type {Pass[]} */ ...added) => {
    passes.splice(at, count, ...added);
    showPasses(project, changed);
    changed();
  };
  const rows = passes.flatMap((pass, i) => {
    const set = (/** @type {Partial<Pass>} */ change) => {
      Object.assign(pass, change);
      changed();
    };
    const when = element("select", { ariaLabel: `when pass ${i + 1} runs` }, new Option("once", "once"), new Option("each frame", "frame"));
    Object.assign(when, { value: pass.when, oninput: () => set({ when: when.value === "once" ? "once" : "frame" }) });
    return [
      field(`function of pass ${i + 1}`, pass.entry, (entry) => set({ entry: entry.trim() })),
      field(`invocations of pass ${i + 1}`, pass.counts, (counts) => set({ counts })),
      when,
      field(`times of pass ${i + 1}`, String(pass.times ?? 1), (times) => set({ times: Number(times) })),
      field(`swap of pass ${i + 1}`, pass.swap ?? "", (swap) => set({ swap })),
      element("button", { ariaLabel: `Remove pass ${i + 1}`, disabled: passes.length === 1, onclick: () => splice(i, 1) }, "−"),
    ];
  });
  const add = element("button", { ariaLabel: "Add a pass", onclick: () => splice(passes.length, 0, { ...passes[passes.length - 1] }) }, "+");
  byId("passes").replaceChildren(...["Function", "Invocations", "When", "Times", "Then swap"].map(hint), add, ...rows);
}
