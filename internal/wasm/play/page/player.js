// Runs the latest plan, and says truly how that stands. One loop makes all the calls on the worker, so a new plan never meets half a frame.

/** @import { Diagnostic } from "./tandem.js" */
/** @import { Input, Job, Plan, Project, Values } from "./types.js" */
import { byId, messageOf, say } from "./dom.js";
import { makeJob, uniformsOf } from "./job.js";
import { firstRounds, mostRounds } from "./loops.js";
import { picturesOf } from "./pictures.js";
import { choice, forgetPrinted, forgetResults, listResults, pointer, print, setStale, showResults } from "./results.js";
import { Runner, Stopped } from "./runner.js";
import { keep, recall } from "./store.js";
import { TandemError } from "./tandem.js";

/** How often a running animation reads its buffer, in milliseconds. */
const readEvery = 500;
/** How many milliseconds a run has to end by itself once a newer one waits. Stopping it costs a new worker. */
const grace = 1500;
/** A run that uses up the rounds of loops.js starts again with four times as many, if it took fewer milliseconds than this. */
const patience = 1500;

/** A loop ran out of rounds, and the run starts again. */
class Retry extends Error {}

export class Player {
  /** @type {Runner | undefined} */
  #runner;
  /** What is to run, or the mistake in a field that keeps it from running. @type {{plan: Plan, job?: Job, mistake?: string} | undefined} */
  #latest;
  /** The job whose results the worker holds. @type {Job | undefined} */
  #running;
  /** @type {Values["uniforms"]} */
  #uniforms = {};
  /** Set while a uniform's value is refused, as a half-typed one is. An animation waits where it is. */
  #refusal = "";
  #failure = "";
  #notice = "";
  /** What the loop has been asked to do, and what it is doing. */
  #wanted = { start: false, step: false, redraw: false, look: false };
  /** @type {{work: "start" | "frame" | "step" | "redraw" | "look", since: number} | undefined} */
  #busy;
  #opening = false;
  #wake = () => {};
  #playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** Set where the last page was closed in the middle of a run, which may be why. */
  #held = recall("running") === true;
  #stopped = false;
  /** How the source and fields on view stand to the latest plan. @type {"same" | "edited" | "broken"} */
  #source = "same";
  #rounds = { allowed: firstRounds, enough: firstRounds };
  /** `began` is the time at the start of the run and `shown` that of the frame on view. `pointer` is as the last frame had it. */
  #clock = { time: 0, began: 0, shown: 0, frame: 0, pointer: [0, 0, 0], painted: 0, read: 0, rate: 0 };
  #listeners;

  /** @param {{findings: (found: Diagnostic[]) => void, settled: () => void}} listeners told of the bugs that a run found, and when a run has a picture at rest */
  constructor(listeners) {
    this.#listeners = listeners;
    byId("run").onclick = () => this.toggle();
    byId("step").onclick = () => this.#press("step", false);
    byId("stop").onclick = () => this.#stop();
    byId("restart").onclick = () => {
      this.#clock.time = 0;
      this.#press("start");
    };
    byId("device").onchange = () => {
      this.#dismiss();
      this.#ask("start");
    };
    setInterval(() => this.#busy && this.#watch(this.#busy), 250);
    this.#loop();
  }

  /** Notes that the results are no longer those of what is on view. @param {"edited" | "broken"} how */
  outdate(how) {
    this.#source = how;
    this.#failure = "";
    this.#showState();
  }

  /** @param {Plan} plan @param {Project} project */
  load(plan, project) {
    this.#latest = { plan };
    try {
      this.#latest.job = makeJob(project, plan);
    } catch (error) {
      this.#latest.mistake = messageOf(error);
    }
    this.#source = "same";
    this.#rounds.allowed = this.#rounds.enough;
    this.#readUniforms(plan, project);
    this.#ask("start");
  }

  /** Ends the run, for another shader. */
  unload() {
    if (this.#latest) this.#held = false;
    this.#latest = undefined;
    this.#refusal = "";
    this.#source = "edited";
    this.#clock.time = this.#clock.began = 0;
    this.#rounds.enough = firstRounds;
    forgetResults();
    this.#ask("start");
  }

  /** Shows the effect of a uniform's new value, and does not move a paused simulation on. @param {Input} uniform @param {Project} project */
  refresh({ readers }, project) {
    if (!this.#latest) return;
    this.#readUniforms(this.#latest.plan, project);
    const passes = this.#latest.job?.passes.filter(({ entry }) => readers.includes(entry)) ?? [];
    const goesOn = this.#running && this.#animated && passes.every((pass) => pass.animated);
    if (goesOn && !this.#playing && passes.some((pass) => !pass.redraws)) this.#notice = "The simulation takes the new value in its next frame.";
    if (this.#refusal) this.#showState();
    else this.#ask(!goesOn ? "start" : passes.some((pass) => pass.redraws) ? "redraw" : "look");
  }

  /** @param {Plan} plan @param {Project} project */
  #readUniforms(plan, project) {
    try {
      this.#uniforms = uniformsOf(project, plan);
      this.#refusal = "";
    } catch (error) {
      this.#refusal = messageOf(error);
    }
  }

  look() {
    this.#ask("look");
  }

  toggle() {
    if (this.#animated && (this.#running || this.#starting)) this.#press("look", !this.#playing);
    else this.#press("start", true);
  }

  /** Gives a file of the results. @param {"png" | "csv" | "bin"} kind @param {string} name */
  async file(kind, name) {
    const file = this.#running && await this.#runner?.call(kind, name);
    if (!file) throw new Error("there are no results; run the shader first");
    return file;
  }

  /** Gives what a program needs to repeat the run so far. */
  describe() {
    const { job, mistake } = this.#latest ?? {};
    if (this.#source !== "same" || !job || this.#refusal) throw new Error(mistake || this.#refusal || "the shader has to compile first");
    const { began, shown, frame, pointer } = this.#clock;
    const frames = this.#running ? frame : 1;
    return { job, uniforms: this.#uniforms, pointer, frames, began, step: frames > 1 ? (shown - began) / (frames - 1) : 1 / 60 };
  }

  get #animated() {
    return this.#latest?.job?.passes.some((pass) => pass.animated) ?? false;
  }

  get #starting() {
    return Boolean(this.#latest?.job) && !this.#held && !this.#stopped && !this.#refusal && (this.#wanted.start || this.#busy?.work === "start");
  }

  /** @param {"start" | "step" | "look"} work */
  #press(work, playing = this.#playing) {
    this.#held = false;
    this.#playing = playing;
    this.#clock.painted = 0;
    this.#notice = "";
    this.#ask(this.#running || this.#starting ? work : "start");
  }

  /** @param {"start" | "step" | "redraw" | "look"} work */
  #ask(work) {
    this.#wanted[work] = true;
    if (work === "start") {
      [this.#running, this.#stopped, this.#failure, this.#notice] = [undefined, false, "", ""];
      this.#listeners.findings([]);
    }
    this.#showState();
    this.#wake();
  }

  #stop() {
    this.#wanted = { start: false, step: false, redraw: false, look: false };
    this.#stopped = true;
    this.#dismiss();
    this.#showState();
  }

  /** Ends the worker, and with it the run and the device. */
  #dismiss() {
    this.#runner?.stop();
    this.#runner = this.#running = undefined;
  }

  /** Keeps a long run from holding up a newer one, and its clock going. @param {{since: number}} busy */
  #watch({ since }) {
    if (this.#wanted.start && !this.#opening && performance.now() - since > grace) this.#dismiss();
    this.#showState();
  }

  async #loop() {
    for (;;) {
      const { start, step, redraw, look } = this.#wanted;
      const moves = this.#running && this.#animated && !this.#refusal;
      const work = start ? "start" : moves && this.#playing ? "frame" : moves && step ? "step" : moves && redraw ? "redraw" : this.#running && (look || redraw) ? "look" : "";
      this.#wanted = { start: false, step: false, redraw: false, look: false };
      this.#busy = work ? { work, since: performance.now() } : undefined;
      this.#showState();
      try {
        if (!work) await new Promise((wake) => (this.#wake = () => wake(undefined)));
        else if (work === "start") await this.#start();
        else await this.#advance(work);
      } catch (error) {
        this.#fail(error);
      }
    }
  }

  /** Gives up, by throwing, work whose results nobody wants any more. */
  #goOn() {
    if (this.#wanted.start || this.#stopped || !this.#runner) throw new Stopped();
    return this.#runner;
  }

  async #start() {
    const job = this.#latest?.job;
    if (!job || !this.#starting) return;
    if (!this.#runner) await this.#open();
    this.#goOn();
    listResults(job);
    const pictures = await picturesOf(job);
    await this.#goOn().call("start", job, pictures, this.#rounds.allowed);
    forgetPrinted();
    Object.assign(this.#clock, { began: this.#clock.time, frame: 0, pointer: [...pointer], painted: 0, rate: 0 });
    keep("running", true);
    try {
      await this.#run("once", 0);
      if (this.#animated) await this.#run("frame", 0);
      await this.#present(true);
    } finally {
      keep("running", null);
    }
    this.#clock.frame = 1;
    this.#running = job;
    this.#rounds.enough = this.#rounds.allowed;
    this.#listeners.settled();
  }

  async #open() {
    const selector = byId("device").value;
    this.#runner = new Runner(print);
    this.#opening = true;
    try {
      const { backend, name } = await this.#runner.call("open", selector);
      if (!selector) byId("device").options[0].text = backend === "cpu" ? "CPU (no WebGPU here)" : `WebGPU · ${name.slice(0, 32)}`;
    } catch (error) {
      this.#dismiss();
      throw error;
    } finally {
      this.#opening = false;
      this.#busy = { work: "start", since: performance.now() };
    }
  }

  /** @param {"frame" | "step" | "redraw" | "look"} work */
  async #advance(work) {
    const clock = this.#clock;
    const moves = work === "frame" || work === "step";
    if (work === "frame") {
      const now = await new Promise(requestAnimationFrame);
      if (!this.#playing) return;
      this.#busy = { work, since: performance.now() };
      const seconds = clock.painted ? (now - clock.painted) / 1000 : 0;
      // A hidden tab gets no frames, and should not leap ahead when it comes back.
      clock.time += Math.min(seconds, 0.25);
      if (seconds > 0) clock.rate = clock.rate ? 0.9 * clock.rate + 0.1 / seconds : 1 / seconds;
      clock.painted = now;
    } else if (work === "step") {
      clock.time += 1 / 60;
    }
    if (moves) clock.pointer = [...pointer];
    if (work !== "look") await this.#run(moves ? "frame" : "redraw", moves ? clock.frame : clock.frame - 1);
    await this.#present(!this.#playing || !moves || performance.now() - clock.read > readEvery);
    if (moves) Object.assign(clock, { frame: clock.frame + 1, shown: clock.time });
    if (!this.#playing) this.#listeners.settled();
  }

  /** @param {"once" | "frame" | "redraw"} part @param {number} frame */
  async #run(part, frame) {
    const began = performance.now();
    const driven = { time: [this.#clock.time], frame: [frame], pointer: this.#clock.pointer };
    if (await this.#goOn().call("run", part, { uniforms: this.#uniforms, driven })) return;
    this.#goOn();
    const { allowed } = this.#rounds;
    this.#rounds.allowed = Math.min(4 * allowed, mostRounds);
    // The first try's time may all be the driver's compiling.
    if (allowed === firstRounds || allowed < mostRounds && performance.now() - began < patience) throw new Retry();
    const more = allowed < mostRounds ? ", or press Run to allow four times as many" : "";
    throw new Error(`An invocation was still looping after ${allowed.toLocaleString("en")} rounds, so the run was ended. Look for an endless loop${more}.`);
  }

  /** @param {boolean} withBuffer */
  async #present(withBuffer) {
    const view = await this.#goOn().call("look", { ...choice(), ...!withBuffer && { buffer: "" } });
    this.#goOn();
    showResults(view);
    if (withBuffer) this.#clock.read = performance.now();
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof TandemError && ["device-lost", "load"].includes(error.kind)) this.#dismiss();
    if (error instanceof Stopped || this.#wanted.start) return; // The failure is of a plan that has been replaced.
    if (error instanceof Retry) {
      const again = this.#running && this.#animated;
      this.#ask("start");
      if (again) this.#notice = "A loop needed more rounds than it had been given, so the run started again with more.";
      return;
    }
    this.#running = undefined;
    if (this.#source !== "same") return; // Its lines are not those in the editor.
    this.#failure = messageOf(error);
    if (error instanceof TandemError) this.#listeners.findings(error.diagnostics);
  }

  #showState() {
    const animated = this.#animated && Boolean(this.#running || this.#starting);
    const label = !animated ? "Run" : this.#playing ? "Pause" : "Play";
    // Replacing the text between a press and its release can lose the click.
    if (byId("run").textContent !== label) byId("run").textContent = label;
    byId("run").disabled = !this.#latest;
    byId("step").hidden = byId("restart").hidden = !this.#animated;
    byId("stop").disabled = !this.#starting && !(this.#running && this.#busy && this.#busy.work !== "look");
    setStale(!this.#running || !animated && (this.#source === "edited" || this.#refusal !== ""));
    byId("clock").textContent = this.#status();
    say("failure", this.#failure || (this.#source === "same" && this.#latest?.mistake) || this.#refusal);
    say("notice", this.#remark());
  }

  #status() {
    const seconds = this.#busy ? Math.floor((performance.now() - this.#busy.since) / 1000) : 0;
    const working = `Running…${seconds ? ` ${seconds} s` : ""}`;
    if (this.#starting) return working;
    if (!this.#running) return this.#stopped ? "Stopped" : this.#failure ? "Failed" : "";
    if (!this.#animated) return this.#source === "same" && !this.#refusal ? "Done" : "Out of date";
    const { time, frame, rate } = this.#clock;
    return `frame ${frame} · ${time.toFixed(1)} s${seconds ? ` · ${working}` : this.#playing && rate ? ` · ${rate.toFixed(rate < 10 ? 1 : 0)} fps` : ""}`;
  }

  #remark() {
    if (this.#held) return "The last run did not finish, so this one waits. Look for an endless loop, then press Run.";
    if (this.#source === "broken" && this.#running) return "These results are from the last version that compiled.";
    const idle = this.#latest?.job?.passes.find((pass) => pass.times === 0);
    return this.#notice || (idle ? `${idle.entry} does not run, since its Times is 0.` : "");
  }
}
