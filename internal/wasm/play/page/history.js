// One shader's undo history. A step is a whole project, since an edit to the source can take settings with it.

/** @import { Project } from "./types.js" */
import { copyOf } from "./project.js";

/** The oldest steps go once their sources have this many characters together. */
const maxCharacters = 20_000_000;
/** Changes of one kind that follow each other within this many milliseconds are one step. */
const pause = 1000;

export class UndoHistory {
  /** @type {Project[]} */
  past = [];
  /** @type {Project[]} */
  future = [];
  #last = { kind: "", at: 0 };

  /** Notes a project that is about to change. @param {Project} project @param {string} kind "" for a step by itself */
  note(project, kind) {
    const joins = kind !== "" && kind === this.#last.kind && performance.now() - this.#last.at < pause;
    this.#last = { kind, at: performance.now() };
    this.future = [];
    if (joins) return;
    this.past.push(copyOf(project));
    let size = this.past.reduce((sum, step) => sum + step.source.length, 0);
    while (size > maxCharacters && this.past.length > 1) size -= this.past.shift()?.source.length ?? 0;
  }

  /** Takes a step, and returns the project there. @param {Project} present @param {boolean} back */
  step(present, back) {
    const [from, to] = back ? [this.past, this.future] : [this.future, this.past];
    const project = from.pop();
    if (project) to.push(present);
    this.#last.kind = "";
    return project;
  }
}
