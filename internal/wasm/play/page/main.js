// The playground's page. An edit is saved, translated into a plan, and handed to the player.

/** @import { Diagnostic } from "./tandem.js" */
/** @import { Example, Input, Plan, Project } from "./types.js" */
import { byId, element, messageOf, offer, say } from "./dom.js";
import { onEdit, setSource, showDiagnostics } from "./editor.js";
import { showInputs, showPasses } from "./forms.js";
import { showCode } from "./listing.js";
import { makePlan, reads } from "./plan.js";
import { Player } from "./player.js";
import { forgetResults, onLook } from "./results.js";
import { pictures } from "./session.js";
import { copyOf, isEdited, keep, loadGallery, loadProject, recall, saveProject } from "./store.js";

/** The pause in typing, in milliseconds, after which the shader is translated. */
const typingPause = 200;
const tabs = ["glsl", "wgsl", "both"];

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
const player = new Player(report);

let example = gallery[0];
let project = copyOf(example);
/** The edits that Revert took away, until there is another edit. @type {Project | undefined} */
let reverted;
/** The last plan that compiled. @type {Plan | undefined} */
let plan;
/** Counts edits, so that the translation of an older one is dropped. */
let revision = 0;

/** @param {Example} chosen @param {Project} contents */
function show(chosen, contents) {
  [example, project, plan] = [chosen, contents, undefined];
  for (const link of byId("gallery").children) link.ariaCurrent = String(link.hash === `#${example.id}`);
  byId("about").textContent = example.about;
  byId("inputs").replaceChildren();
  player.unload();
  pictures.clear();
  forgetResults();
  setSource(project.source);
  showPasses(project, edited);
  showWGSL();
  showRevert();
  check(++revision);
}

function followAddress() {
  const id = location.hash.slice(1) || recall("example");
  const chosen = gallery.find((e) => e.id === id) ?? gallery[0];
  keep("example", chosen.id);
  reverted = undefined;
  show(chosen, loadProject(chosen));
}

function save() {
  byId("unsaved").hidden = saveProject(example, project);
}

function showRevert() {
  say("revert", reverted ? "Undo revert" : isEdited(example, project) ? "Revert to the example" : "");
}

/** @param {Input} [input] the one that changed, if it was not the source or a pass */
function edited(input) {
  reverted = undefined;
  save();
  showRevert();
  if (input?.kind === "uniform") player.refresh(project.passes.some((pass) => pass.when === "once" && plan && reads(plan, pass.entry, input)));
  else setTimeout(check, typingPause, ++revision);
}

/** @param {number} mine the revision to translate */
async function check(mine) {
  if (mine !== revision) return;
  try {
    const result = await makePlan(project);
    if (mine !== revision) return;
    report(result.diagnostics);
    byId("wgsl").classList.toggle("stale", !result.plan);
    if (!result.plan) return;
    plan = result.plan;
    showWGSL();
    showInputs(project, plan, edited);
    player.load(plan, project);
  } catch (error) {
    say("failure", messageOf(error));
  }
}

/** @param {Diagnostic[]} diagnostics */
function report(diagnostics) {
  showDiagnostics(diagnostics);
  const errors = diagnostics.filter((d) => d.severity === "error").length;
  byId("verdict").className = errors ? "error" : "good";
  byId("verdict").textContent = errors ? `${errors} error${errors > 1 ? "s" : ""}` : "✓ Compiles";
}

function showWGSL() {
  const entries = [...plan?.translations.keys() ?? []];
  offer(byId("entry"), entries);
  byId("entry").hidden = entries.length < 2 || byId("wgsl").hidden;
  showCode(byId("wgsl"), plan?.translations.get(byId("entry").value)?.wgsl ?? "");
}

/** @param {string} chosen */
function showTab(chosen) {
  for (const tab of tabs) byId(`tab-${tab}`).ariaPressed = String(tab === chosen);
  byId("glsl").hidden = chosen === "wgsl";
  byId("wgsl").hidden = chosen === "glsl";
  showWGSL();
}

byId("gallery").append(...gallery.map(({ id, title }) => element("a", { href: `#${id}` }, title)));
for (const tab of tabs) byId(`tab-${tab}`).onclick = () => showTab(tab);
byId("entry").oninput = showWGSL;
byId("revert").onclick = () => {
  const next = reverted ?? copyOf(example);
  reverted = reverted ? undefined : project;
  show(example, next);
  save();
};
onEdit((source) => {
  project.source = source;
  edited();
});
onLook(() => player.look());
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) player.toggle();
});
addEventListener("hashchange", followAddress);
followAddress();
