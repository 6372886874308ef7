// The shaders that can be opened, and their saving. An example keeps its text: editing that makes a shader of the user's own.
// Nothing is written over work that this page has not seen.

/** @import { Example, Project, Saved } from "./types.js" */
import { UndoHistory } from "./history.js";
import { dropPicturesUnless, keepPictures } from "./pictures.js";
import { copyOf, readSaved, writeSaved } from "./project.js";
import { keepText, keysThatStart, recallText } from "./store.js";

const ownKey = "project:";
const ownAddress = "my/";

export class Shader {
  history = new UndoHistory();
  /** The stored text that this page last read or wrote. @type {string | null} */
  seen = null;
  /** Whether this page has changed it since it last took another tab's version. */
  touched = false;
  /** What the browser refused to store. */
  refused = { text: false, pictures: false };

  /** @param {string} id what follows # in its address @param {Saved} saved */
  constructor(id, { name, example, project }) {
    this.id = id;
    this.name = name;
    this.example = example;
    this.project = project;
    this.own = id.startsWith(ownAddress);
    this.key = keyOf(id);
  }

  get pictures() {
    return Object.values(this.project.inputs).flatMap(({ picture }) => picture ?? []);
  }
}

/** @param {string} id */
const keyOf = (id) => (id.startsWith(ownAddress) ? ownKey + id.slice(ownAddress.length) : `settings:${id}`);

/** What the user can change of a project, without what followSource notes in it. @param {Project} project */
const editable = ({ source, passes, inputs }) => JSON.stringify([source, passes.map((pass) => ({ ...pass, axes: 0 })), inputs]);

export class Shelf {
  /** Those that this page has opened or listed. @type {Map<string, Shader>} */
  #known = new Map();
  #gallery;
  #changed;

  /** @param {Example[]} gallery @param {() => void} changed called when the list, or what is stored of it, has changed */
  constructor(gallery, changed) {
    this.#gallery = gallery;
    this.#changed = changed;
    // Without a database there is nothing to drop.
    dropPicturesUnless((id) => keysThatStart(ownKey).some((key) => recallText(key)?.includes(id))).catch(() => {});
  }

  /** @param {string} id */
  exampleOf(id) {
    return this.#gallery.find((example) => example.id === id);
  }

  /** @param {string} id @param {string | null} text @returns {Saved | undefined} */
  #read(id, text) {
    const example = this.exampleOf(id);
    if (example) {
      const project = copyOf(example);
      try {
        const { passes, inputs } = readSaved(text ?? "").project;
        Object.assign(project, { passes, inputs });
      } catch {
        // It has no settings, or none that this version reads.
      }
      return { name: example.title, example: id, project };
    }
    if (text === null || !id.startsWith(ownAddress)) return undefined;
    const saved = readSaved(text);
    // The first playground kept an example's edits under the example's id, with no name.
    const edited = saved.name ? undefined : this.exampleOf(id.slice(ownAddress.length));
    return edited ? { ...saved, name: `${edited.title}, edited`, example: edited.id } : saved;
  }

  /** Throws if what is stored for it cannot be read. @param {string} id */
  get(id) {
    let shader = this.#known.get(id);
    if (shader) return shader;
    const text = recallText(keyOf(id));
    const saved = this.#read(id, text);
    if (saved) this.#known.set(id, (shader = Object.assign(new Shader(id, saved), { seen: text })));
    return shader;
  }

  /** The user's own, by name. One that cannot be read is listed all the same. @returns {{id: string, name: string, example?: string}[]} */
  own() {
    const stored = keysThatStart(ownKey).map((key) => ownAddress + key.slice(ownKey.length));
    return [...new Set([...stored, ...this.#known.keys()])].filter((id) => id.startsWith(ownAddress)).map((id) => {
      try {
        return this.get(id) ?? { id, name: "" };
      } catch {
        return { id, name: "Unreadable" };
      }
    }).sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }) || a.id.localeCompare(b.id));
  }

  /** The edits to an example that the first playground stored, the first time that they are asked for. @param {string} id the example's */
  inherited(id) {
    const shader = this.own().find((own) => own.id === ownAddress + id);
    if (!(shader instanceof Shader) || JSON.parse(shader.seen ?? "{}").version) return undefined;
    this.#store(shader);
    return shader;
  }

  /** The user's shader that is just this, if there is one. @param {Project} project */
  holding(project) {
    return this.own().find((own) => own instanceof Shader && editable(own.project) === editable(project));
  }

  /** Makes a shader of the user's own, under a name that no other has. @param {Saved} saved */
  add({ name, example, project }) {
    const taken = this.own().map((own) => own.name);
    let free = name;
    for (let n = 2; taken.includes(free); n++) free = `${name} ${n}`;
    const shader = new Shader(ownAddress + crypto.randomUUID().slice(0, 8), { name: free, example, project });
    this.#known.set(shader.id, shader);
    this.#store(shader);
    return shader;
  }

  /** @param {Shader} shader */
  remove(shader) {
    this.#known.delete(shader.id);
    keepText(shader.key, null);
    keepText(`preview:${shader.id}`, null);
    this.#changed();
  }

  /** Whether an example's settings differ from the gallery's. @param {Shader} shader */
  isAdjusted(shader) {
    const example = this.exampleOf(shader.id);
    return example !== undefined && editable(example) !== editable(shader.project);
  }

  /** Saves a change, and returns the shader that now holds it. @param {Shader} shader @param {string} [name] for the copy, if an example needs one */
  save(shader, name = `${shader.name} copy`) {
    shader.touched = true;
    const example = this.exampleOf(shader.id);
    if (example && (shader.project.source !== example.source || shader.pictures.length > 0)) {
      if (recallText(shader.key) === shader.seen) keepText(shader.key, null); // Its settings go with the copy.
      return this.#fork(shader, name);
    }
    if (recallText(shader.key) !== shader.seen) return this.#fork(shader, name);
    this.#known.set(shader.id, shader);
    this.#store(shader);
    return shader;
  }

  /** Saves what followSource has noted in a shader that this page is changing. From any other page that would look like an edit. @param {Shader} shader */
  amend(shader) {
    if (shader.touched && recallText(shader.key) === shader.seen) this.#store(shader);
  }

  /** Takes in what other tabs have stored. Where this one has changed a shader too, its version goes on as a copy. Returns what the shader on view has become. @param {Shader} shown */
  catchUp(shown) {
    let next = shown;
    for (const shader of [...this.#known.values()]) {
      const text = recallText(shader.key);
      if (text === shader.seen) continue;
      if (shader.touched && (shader === shown || shader.refused.text) && (shader.own || this.isAdjusted(shader))) {
        const copy = this.#fork(shader, `${shader.name} copy`);
        if (shader === shown) next = copy;
        continue;
      }
      this.#follow(shader, text);
    }
    this.#changed();
    return next;
  }

  /** @param {Shader} shader @param {string | null} text what is now stored for it */
  #follow(shader, text) {
    let saved;
    try {
      saved = this.#read(shader.id, text);
    } catch {
      this.#known.delete(shader.id); // Opening it again says why.
      return;
    }
    Object.assign(shader, { seen: text, touched: false });
    if (!saved) {
      this.#known.delete(shader.id);
      return;
    }
    shader.history.note(shader.project, "another tab");
    Object.assign(shader, saved);
  }

  /** Moves a shader's work and history to a new one, and leaves the old as it is stored. @param {Shader} shader @param {string} name */
  #fork(shader, name) {
    this.#known.delete(shader.id);
    return Object.assign(this.add({ name, example: shader.example, project: shader.project }), { history: shader.history, touched: true });
  }

  /** @param {Shader} shader */
  #store(shader) {
    // An example as it came is not stored, so a newer gallery shows through.
    const text = shader.own || this.isAdjusted(shader) ? writeSaved(shader) : null;
    const stored = keepText(shader.key, text);
    if (stored) shader.seen = text;
    shader.refused.text = !stored && text !== null;
    this.#changed();
    keepPictures(shader.pictures).then((kept) => {
      shader.refused.pictures = !kept;
      this.#changed();
    });
  }

  /** Those that a reload would lose. */
  unsaved() {
    return [...this.#known.values()].filter(({ refused }) => refused.text || refused.pictures);
  }

  /** Tries those again, since there may now be room. */
  retry() {
    for (const shader of this.unsaved()) if (recallText(shader.key) === shader.seen) this.#store(shader);
  }
}
