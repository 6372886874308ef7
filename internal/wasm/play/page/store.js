// The gallery, and the user's edits to it, which the browser keeps.

/** @import { Example, Project } from "./types.js" */

/** @param {string} key */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`tandem-play:${key}`) ?? "null");
  } catch {
    return null; // Storage is blocked, or holds something else.
  }
}

/** Returns whether the browser took it. @param {string} key @param {unknown} value null to forget */
export function keep(key, value) {
  try {
    if (value === null) localStorage.removeItem(`tandem-play:${key}`);
    else localStorage.setItem(`tandem-play:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} name */
async function galleryFile(name) {
  const reply = await fetch(`gallery/${name}`);
  if (!reply.ok) throw new Error(`the server answered ${reply.status} for the gallery's ${name}`);
  return reply.text();
}

/** @returns {Promise<Example[]>} */
export async function loadGallery() {
  /** @type {Example[]} */
  const listed = JSON.parse(await galleryFile("index.json"));
  return Promise.all(listed.map(async (example) => ({ ...example, source: await galleryFile(`${example.id}.comp`) })));
}

/** @param {Project} project @returns {Project} */
export const copyOf = ({ source, passes, inputs }) => structuredClone({ source, passes, inputs });

/** @param {Example} example @param {Project} project */
export const isEdited = (example, project) => JSON.stringify(copyOf(example)) !== JSON.stringify(project);

/** @param {Example} example */
export function loadProject(example) {
  const saved = recall(`project:${example.id}`);
  const whole = typeof saved?.source === "string" && Array.isArray(saved.passes) && saved.inputs;
  return copyOf(whole ? saved : example);
}

/** An example as it came is not saved, so a newer gallery shows through. @param {Example} example @param {Project} project */
export const saveProject = (example, project) => keep(`project:${example.id}`, isEdited(example, project) ? project : null);
