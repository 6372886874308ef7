// The fields for a shader's inputs and for its passes. Each shows the value that holds. One that the user has set is marked,
// and can be handed back.

/** @import { Input, Pass, Plan, Project, Setting } from "./types.js" */
import { attempt, byId, element } from "./dom.js";
import { isAnimated } from "./job.js";
import { tableOf } from "./memory.js";
import { addPicture } from "./pictures.js";
import { setInput, valueOf } from "./project.js";
import { Sizes } from "./sizes.js";

/**
 * @typedef {object} Desk What the fields work on.
 * @property {() => Project} project
 * @property {() => Plan | undefined} plan the last that compiled
 * @property {(kind: string, change: (project: Project) => void, uniform?: Input) => void} edit
 */

/** @typedef {(() => void)[]} Updates What brings each field up to date. */

/** @param {string} text */
const hint = (text) => element("small", {}, text);

/**
 * @param {Updates} updates @param {string} label
 * @param {() => {own?: string, otherwise: string}} read the user's text, and what holds without it
 * @param {(text: string) => void} write
 */
function field(updates, label, read, write) {
  const input = element("input", { ariaLabel: label, title: label, spellcheck: false, oninput: () => write(input.value) });
  const reset = element("button", { className: "quiet", ariaLabel: `Reset ${label}`, onclick: () => write("") }, "↺");
  const update = () => {
    const { own, otherwise } = read();
    const emptied = !own && input.value === "" && input === document.activeElement;
    if (!emptied && input.value !== (own || otherwise)) input.value = own || otherwise;
    input.placeholder = otherwise;
    input.classList.toggle("own", Boolean(own));
    Object.assign(reset, { hidden: !own, title: `Back to ${otherwise || "none"}` });
  };
  input.onblur = update;
  updates.push(update);
  return Object.assign(element("span", { className: "field" }, input, reset), { input });
}

/** @param {string} caption @param {HTMLElement} control */
const captioned = (caption, control) => element("div", { className: "field" }, hint(caption), control);

/** Works out a size for show. A mistake in another field is reported where the run starts. @param {Project} project @param {Plan | undefined} plan @param {(sizes: Sizes) => number[]} ask */
function sizeText(project, plan, ask) {
  try {
    return plan ? ask(new Sizes(project, plan)).join(", ") : "";
  } catch {
    return "";
  }
}

class InputRow {
  /** @param {Desk} desk @param {Updates} updates @param {Input} input */
  constructor(desk, updates, input) {
    this.desk = desk;
    this.updates = updates;
    this.input = input;
  }

  /** @returns {Setting} */
  get #setting() {
    return this.desk.project().inputs[this.input.name] ?? {};
  }

  /** The project as it would be without one of the user's fields. @param {Setting} change */
  #without(change) {
    const project = this.desk.project();
    return { ...project, inputs: { ...project.inputs, [this.input.name]: { ...this.#setting, ...change } } };
  }

  /** @param {Setting} change */
  #set(change) {
    const { input } = this;
    this.desk.edit(`${Object.keys(change)} of ${input.name}`, (project) => setInput(project, input.name, change), input.kind === "uniform" ? input : undefined);
  }

  /** @param {string} value */
  #setValue(value) {
    this.#set({ value, declared: this.input.declared });
  }

  /** @param {string} label */
  #valueField(label) {
    return field(this.updates, label, () => ({ own: this.#setting.value, otherwise: valueOf(this.#without({ value: "" }), this.input) }), (value) => this.#setValue(value));
  }

  /** @param {string} label */
  #sizeField(label) {
    const otherwise = () => sizeText(this.#without({ size: "" }), this.desk.plan(), (sizes) => sizes.of(this.input));
    return field(this.updates, label, () => ({ own: this.#setting.size, otherwise: otherwise() }), (size) => this.#set({ size }));
  }

  value() {
    const { name, type } = this.input;
    const value = () => valueOf(this.desk.project(), this.input);
    if (type === "bool") {
      const box = element("input", { type: "checkbox", ariaLabel: name, oninput: () => this.#setValue(String(box.checked) === this.input.initial ? "" : String(box.checked)) });
      this.updates.push(() => (box.checked = ["true", "1"].includes(value())));
      return [box];
    }
    const text = this.#valueField(name);
    if (!["float", "int", "uint"].includes(type)) return [Object.assign(text, { className: "field wide" })];
    const slider = element("input", { type: "range", ariaLabel: `${name} slider`, oninput: () => this.#setValue(slider.value) });
    this.updates.push(() => {
      const { min = 0, max = 0 } = { ...this.desk.project().presets[name], ...this.#setting };
      slider.hidden = min >= max;
      text.classList.toggle("wide", slider.hidden);
      const step = type === "float" ? 10 ** Math.floor(Math.log10((max - min) / 100)) : 1;
      Object.assign(slider, { min, max, step, value: value() });
    });
    return [text, slider];
  }

  buffer() {
    const { name, binding } = this.input;
    const { fixed } = tableOf(binding?.members ?? []);
    const length = fixed ? element("input", { ariaLabel: `length of ${name}`, disabled: true, value: String(fixed) }) : this.#sizeField(`length of ${name}`);
    const fill = this.#valueField(`contents of ${name}`);
    fill.input.title = "zeros, index, random, or numbers that repeat";
    return [captioned("length", length), captioned("fill", fill)];
  }

  image() {
    const { name } = this.input;
    const file = element("input", { type: "file", accept: "image/*", ariaLabel: `picture for ${name}`, hidden: true });
    const button = element("button", { onclick: () => (this.#setting.picture ? this.#set({ picture: undefined }) : file.click()) });
    file.onchange = attempt("load the picture", async () => {
      const chosen = file.files?.[0];
      const picture = chosen && await addPicture(chosen).finally(() => (file.value = ""));
      if (picture && file.isConnected) this.#set({ picture, size: "" });
    });
    this.updates.push(() => {
      const label = this.#setting.picture ? `Remove ${this.#setting.picture.name}` : "From a file…";
      if (button.textContent !== label) button.textContent = button.title = label;
    });
    return [captioned("size", this.#sizeField(`size of ${name}`)), element("div", { className: "field" }, button, file)];
  }

  note() {
    const { name, kind } = this.input;
    return [element("small", { className: "wide" }, kind === "sampler" ? "Nearest texel, clamped to the edge" : notes[name.split(".").pop() ?? ""])];
  }
}

/** @type {Record<string, string>} */
const notes = {
  time: "Seconds of play", frame: "Frames since the start", pointer: "The pointer's x and y in texels, and 1 while it is pressed",
};

const rowsByKind = /** @type {const} */ ({ uniform: "value", constant: "value", buffer: "buffer", image: "image", sampler: "note", driven: "note" });

/** @param {Desk} desk @param {Updates} updates */
function inputRows(desk, updates) {
  const inputs = desk.plan()?.inputs ?? [];
  if (inputs.length === 0) return [element("p", {}, hint("The buffers, images and uniforms that the shader uses appear here."))];
  return inputs.flatMap((input) => [
    element("code", {}, `${input.name} `, element("span", { className: "type" }, input.type)),
    ...new InputRow(desk, updates, input)[rowsByKind[input.kind]](),
  ]);
}

/** @param {Desk} desk @param {Updates} updates @param {number} i */
function passRow(desk, updates, i) {
  const pass = () => desk.project().passes[i];
  const set = (/** @type {Partial<Pass>} */ change) =>
    desk.edit(`${Object.keys(change)} of pass ${i}`, ({ passes }) => Object.assign(passes[i], change, { preset: undefined }));
  /** @param {string} caption @param {string} label @param {"entry" | "counts" | "times" | "swap"} key @param {() => string} automatic */
  const text = (caption, label, key, automatic) => captioned(caption, field(updates, `${label} of pass ${i + 1}`, () => {
    const value = pass()?.[key];
    if (!pass()) return { otherwise: "" }; // It has just been removed.
    // Only counts that the user typed override anything.
    if (key === "counts") return { own: pass().preset ? "" : value, otherwise: automatic() };
    return { otherwise: value || automatic() };
  }, (typed) => set({ [key]: key === "entry" ? typed.trim() : typed })));
  const when = element("select", { ariaLabel: `when pass ${i + 1} runs` }, new Option("", "auto"), new Option("once", "once"), new Option("each frame", "frame"));
  when.oninput = () => set({ when: /** @type {Pass["when"]} */ (when.value) });
  updates.push(() => {
    const plan = desk.plan();
    when.options[0].text = plan && isAnimated({ ...pass(), when: "auto" }, plan) ? "auto: frame" : "auto: once";
    when.value = pass().when;
  });
  const remove = () => desk.edit("", ({ passes }) => passes.splice(i, 1));
  return element("div", { className: "pass" },
    text("Function", "function", "entry", () => "main"),
    text("Invocations", "invocations", "counts", () => sizeText(desk.project(), desk.plan(), (sizes) => sizes.counts(pass().preset ? pass() : { ...pass(), counts: "" }))),
    captioned("When", when),
    text("Times", "times", "times", () => "1"),
    text("Then swap", "swap", "swap", () => ""),
    element("button", { ariaLabel: `Remove pass ${i + 1}`, disabled: desk.project().passes.length === 1, onclick: remove }, "−"));
}

/** What each form's fields were made for. They stay while that holds, so that typing keeps its focus. @type {Map<string, {shape: string, updates: Updates}>} */
const made = new Map();

/** @param {string} id @param {string} shape @param {(updates: Updates) => Node[]} build */
function showForm(id, shape, build) {
  let form = made.get(id);
  if (form?.shape !== shape) {
    made.set(id, (form = { shape, updates: [] }));
    byId(id).replaceChildren(...build(form.updates));
  }
  for (const update of form.updates) update();
}

/** @param {Desk} desk */
export function showForms(desk) {
  const { passes } = desk.project();
  showForm("inputs", JSON.stringify(desk.plan()?.inputs ?? []), (updates) => inputRows(desk, updates));
  showForm("passes", String(passes.length), (updates) => passes.map((_, i) => passRow(desk, updates, i)));
  byId("add-pass").onclick = () => desk.edit("", ({ passes }) => passes.push({ ...passes[passes.length - 1], preset: undefined }));
}
