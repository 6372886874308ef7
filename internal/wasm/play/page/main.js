// The playground's page. An edit is saved, translated into a plan, and handed to the player.

/** @import { Diagnostic } from "./tandem.js" */
/** @import { Shader } from "./shelf.js" */
/** @import { Input, Plan, Project } from "./types.js" */
import { attempt, byId, element, messageOf, offer, say, tell } from "./dom.js";
import { changeSource, onEdit, setSource, showDiagnostics } from "./editor.js";
import { showForms } from "./forms.js";
import { keepPreview, listExamples, showLibrary } from "./library.js";
import { linkStart, readLink } from "./link.js";
import { showCode } from "./listing.js";
import { makePlan } from "./plan.js";
import { Player } from "./player.js";
import { copyOf, followSource, hasOutgrownExample, readSaved, startAfresh } from "./project.js";
import { onLook } from "./results.js";
import { Shelf } from "./shelf.js";
import { axesOf } from "./sizes.js";
import { keep, loadGallery, recall } from "./store.js";
import { offerTakeaway } from "./takeaway.js";
import { textOf } from "./text.js";

/** The pause in typing, in milliseconds, after which the shader is translated. */
const typingPause = 200;
const tabs = ["glsl", "wgsl", "both"];
const blank = `#version 430
layout(local_size_x = 8, local_size_y = 8) in;

layout(rgba8) writeonly uniform image2D picture;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec2 place = vec2(pixel) / vec2(imageSize(picture));
    imageStore(picture, pixel, vec4(place, 0.5, 1.0));
}
`;

const root = document.documentElement;
root.dataset.theme = recall("theme") ?? "";
byId("theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  keep("theme", (root.dataset.theme = dark ? "light" : "dark"));
};

const gallery = await loadGallery().catch((error) => {
  say("failure", messageOf(error));
  throw error;
});
const shelf = new Shelf(gallery, () => queueMicrotask(() => showLibrary(shelf, shader)));
/** @param {string} id */
const exampleShader = (id) => /** @type {Shader} */ (shelf.get(id));

/** The one on view. */
let shader = exampleShader(gallery[0].id);
/** What Revert took away, until there is another edit: a shader of the user's own, or an example's settings. @type {Shader | undefined} */
let reverted;
/** The last plan that compiled. @type {Plan | undefined} */
let plan;
/** What the compiler says of the text on view, if it has seen it, and the bugs that a run of that text found. @type {{compiled?: Diagnostic[], found: Diagnostic[]}} */
let marks = { found: [] };
/** Counts edits, so that the translation of an older one is dropped. */
let revision = 0;

const player = new Player({
  findings(found) {
    if (found.length + marks.found.length > 0) showMarks({ ...marks, found });
  },
  settled() {
    keepPreview(shader);
    showLibrary(shelf, shader);
  },
});
const desk = { project: () => shader.project, plan: () => plan, edit };

/** Makes a shader the one that the address names. @param {Shader} next @param {"pushState" | "replaceState"} how */
function goTo(next, how) {
  shader = next;
  if (location.hash !== `#${next.id}`) history[how](null, "", `#${next.id}`);
  keep("example", next.id);
}

/** @param {Shader} next @param {"pushState" | "replaceState"} [how] */
function open(next, how = "pushState") {
  goTo(next, how);
  [plan, reverted] = [undefined, undefined];
  tell();
  player.unload();
  setSource(shader.project.source);
  showMarks({ found: [] });
  showShader();
  showWGSL();
  check(++revision);
}

/** @param {boolean} [arriving] whether the page has just loaded */
async function followAddress(arriving) {
  const address = location.hash.slice(1);
  try {
    const id = address.startsWith(linkStart) ? await addLinked(address) : address || String(recall("example"));
    if (location.hash.slice(1) !== address) return;
    const inherited = arriving ? shelf.inherited(id) : undefined;
    const found = inherited ?? shelf.get(id);
    if (!found && address) throw new Error("this browser has no such shader. To pass one on, use Copy link");
    open(found ?? shader, "replaceState");
    if (inherited) tell("Your edits to the examples are now under My shaders.");
  } catch (error) {
    open(shader, "replaceState");
    tell(element("span", { className: "bad" }, `Could not open the ${address.startsWith(linkStart) ? "link" : "shader"}: ${messageOf(error)}`));
  }
}

/** A link becomes a new shader, unless the user has just that one already. @param {string} address */
async function addLinked(address) {
  const { name, example, project } = await readLink(address);
  return (shelf.holding(project) ?? shelf.add({ name: `${name.slice(0, 60) || "Untitled"} (link)`, example, project })).id;
}

/** @param {string} name @param {string} source */
function addShader(name, source) {
  const { project } = readSaved(JSON.stringify({ source }));
  startAfresh(project);
  open(shelf.add({ name, example: "", project }));
}

function showShader() {
  const example = shelf.exampleOf(shader.example);
  say("about", example && shader.project.passes.some((pass) => pass.preset) ? example.about : "");
  say("revert", reverted ? "Undo revert" : example && (shader.own || shelf.isAdjusted(shader)) ? "Revert to the example" : "");
  byId("undo").disabled = !reverted && shader.history.past.length === 0;
  byId("redo").disabled = shader.history.future.length === 0;
  showForms(desk);
  showLibrary(shelf, shader);
}

const toldOfCopy = () => tell(`Another tab has changed that shader, so this tab's version goes on as “${shader.name}”. Both are under My shaders.`);

/** @param {string} [name] for the copy, if the shader is an example and needs one */
function save(name) {
  const [before, saved] = [shader, shelf.save(shader, shader.own ? undefined : name)];
  if (saved === before) return;
  goTo(saved, "pushState");
  if (before.own) toldOfCopy();
}

/** Changes the shader on view, as a step that can be undone. @param {string} kind as for the history @param {(project: Project) => void} change @param {Input} [uniform] if only its value changes @param {string} [name] */
function edit(kind, change, uniform, name) {
  shader.history.note(shader.project, kind);
  change(shader.project);
  reverted = undefined;
  save(name);
  showShader();
  if (uniform) player.refresh(uniform, shader.project);
  else recheck();
}

/** Shows a project that has taken the place of the one on view. */
function showReplaced() {
  changeSource(shader.project.source);
  showShader();
  recheck();
}

/** @param {boolean} back */
function step(back) {
  if (back && reverted?.own) {
    open(reverted);
    return;
  }
  const project = shader.history.step(shader.project, back);
  if (!project) return;
  [shader.project, reverted] = [project, undefined];
  save();
  showReplaced();
}

/** The user's own shader stays as it is, in the list. */
function revert() {
  const [before, example] = [shader, shelf.exampleOf(shader.example)];
  if (!example) return;
  if (before.own) open(exampleShader(example.id));
  if (shelf.isAdjusted(shader)) edit("", (project) => Object.assign(project, copyOf(example)));
  reverted = before;
  showShader();
}

function remove() {
  const removed = shader;
  shelf.remove(removed);
  shelf.retry();
  open(exampleShader(shelf.exampleOf(removed.example)?.id ?? gallery[0].id));
  const restore = () => open(Object.assign(shelf.add(removed), { history: removed.history }));
  tell(`Deleted “${removed.name}”.`, element("button", { onclick: restore }, "Bring it back"));
}

function followOtherTabs() {
  const { id, project } = shader;
  const next = shelf.catchUp(shader);
  if (next.id !== id) {
    goTo(next, "replaceState");
    toldOfCopy();
    showShader();
  } else if (shader.project !== project) {
    tell("This shows the changes that another tab made. Undo takes them back.");
    showReplaced();
  }
}

function recheck() {
  player.outdate("edited");
  if (marks.found.length > 0) showMarks({ ...marks, found: [] });
  byId("copy-wgsl").disabled = byId("export-go").disabled = true;
  setTimeout(check, typingPause, ++revision);
}

/** @param {number} mine the revision to translate */
async function check(mine) {
  if (mine !== revision) return;
  const result = await makePlan(copyOf(shader.project)).catch((error) => ({
    plan: undefined, diagnostics: [{ severity: /** @type {const} */ ("error"), message: messageOf(error), file: "", line: 0, column: 0, source: "" }],
  }));
  if (mine !== revision) return;
  showMarks({ compiled: result.diagnostics, found: [] });
  const good = result.diagnostics.some((d) => d.severity === "error") ? undefined : result.plan;
  byId("wgsl").classList.toggle("stale", !good);
  byId("copy-wgsl").disabled = byId("export-go").disabled = !good;
  const latest = result.plan;
  if (latest) {
    plan = latest;
    followSource(shader.project, latest.inputs, (entry) => axesOf(latest, entry));
    shelf.amend(shader);
    showShader();
    showWGSL();
  }
  if (good) player.load(good, shader.project);
  else player.outdate("broken");
}

/** @param {typeof marks} next */
function showMarks(next) {
  const { compiled, found } = (marks = next);
  showDiagnostics([...found, ...compiled ?? []]);
  const errors = compiled?.filter((d) => d.severity === "error").length ?? 0;
  byId("verdict").className = errors || found.length > 0 ? "error" : compiled ? "good" : "";
  byId("verdict").textContent = errors ? `${errors} error${errors > 1 ? "s" : ""}` : found.length > 0 ? "The run failed" : compiled ? "✓ Compiles" : "Loading…";
}

const wgsl = () => plan?.translations.get(byId("entry").value)?.wgsl ?? "";

function showWGSL() {
  const entries = [...plan?.translations.keys() ?? []];
  offer(byId("entry"), entries);
  byId("entry").hidden = entries.length < 2 || byId("wgsl").hidden;
  showCode(byId("wgsl"), wgsl());
}

/** @param {string} chosen */
function showTab(chosen) {
  for (const tab of tabs) byId(`tab-${tab}`).ariaPressed = String(tab === chosen);
  byId("glsl").hidden = chosen === "wgsl";
  byId("wgsl").hidden = chosen === "glsl";
  showWGSL();
}

listExamples(gallery);
offerTakeaway(player, () => shader, wgsl);
for (const tab of tabs) byId(`tab-${tab}`).onclick = () => showTab(tab);
byId("entry").oninput = showWGSL;
byId("revert").onclick = () => (reverted ? step(true) : revert());
byId("undo").onclick = () => step(true);
byId("redo").onclick = () => step(false);
byId("delete").onclick = remove;
byId("new").onclick = () => addShader("Untitled", blank);
byId("open").onclick = () => byId("file").click();
byId("file").onchange = attempt("open the file", async () => {
  const [file] = byId("file").files;
  byId("file").value = "";
  if (file) addShader(file.name.replace(/\.\w+$/, ""), await textOf(file));
});
byId("name").oninput = () => {
  shader.name = byId("name").value;
  save();
};
onEdit((source, { kind, whole }) => edit(kind, (project) => {
  project.source = source;
  if (whole || hasOutgrownExample(project)) startAfresh(project);
}, undefined, whole ? "Untitled" : undefined));
onLook(() => player.look());
addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey || event.altKey) return;
  // On a keyboard with no Latin letters, a shortcut goes by its key's place.
  const key = (/^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if (key === "enter") player.toggle();
  else if (key === "s") byId("save-shader").click();
  else if ((key === "z" || key === "y") && event.target !== byId("name")) step(key === "z" && !event.shiftKey);
  else return;
  event.preventDefault();
});
// The browser's own history, which its menus offer, knows nothing of shaders.
addEventListener("beforeinput", (event) => {
  if (!event.inputType.startsWith("history") || event.target === byId("name")) return;
  event.preventDefault();
  if (document.activeElement !== byId("name")) step(event.inputType === "historyUndo");
});
addEventListener("beforeunload", (event) => shelf.unsaved().length > 0 && event.preventDefault());
addEventListener("storage", followOtherTabs);
addEventListener("pageshow", (event) => event.persisted && followOtherTabs());
addEventListener("hashchange", () => followAddress());
followAddress(true);
