// Runs the latest plan. One loop does all the work on the device, so a new plan never meets half a frame.

/** @import { Device, Diagnostic } from "./tandem.js" */
/** @import { Plan, Project } from "./types.js" */
import { byId, messageOf, say } from "./dom.js";
import { listResults, pointer, print, replaceCanvas, showBuffer, showImage } from "./results.js";
import { Session } from "./session.js";
import { keep, recall } from "./store.js";
import { open, TandemError } from "./tandem.js";

/** How often a running animation reads its buffer, in milliseconds. */
const readEvery = 500;

export class Player {
  /** @type {Device | undefined} */
  #device;
  #selector = "";
  /** @type {Session | undefined} */
  #session;
  /** @type {{plan: Plan, project: Project} | undefined} */
  #latest;
  /** What the loop has been asked to do. */
  #wanted = { start: false, step: false, redraw: false, look: false };
  #wake = () => {};
  #playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** Set where the last run never ended, so that a reload is a way out of an endless loop. */
  #held = recall("running") === true;
  /** Set while a uniform's value is refused, as a half-typed one is. The animation waits where it is. */
  #stalled = false;
  #clock = { time: 0, frame: 0, painted: 0, read: 0, rate: 0 };
  #onDiagnostics;

  /** @param {(diagnostics: Diagnostic[]) => void} onDiagnostics told of a failure that has places in the shader */
  constructor(onDiagnostics) {
    this.#onDiagnostics = onDiagnostics;
    byId("run").onclick = () => this.toggle();
    byId("step").onclick = () => this.#press("step", false);
    byId("restart").onclick = () => {
      this.#clock.time = 0;
      this.#press("start");
    };
    byId("device").onchange = () => this.#ask("start");
    this.#loop();
  }

  /** @param {Plan} plan @param {Project} project */
  load(plan, project) {
    if (project !== this.#latest?.project) this.#clock.time = 0;
    this.#latest = { plan, project };
    this.#ask("start");
  }

  /** Stops, for an example that may not compile. */
  unload() {
    this.#latest = undefined;
    this.#ask("start");
  }

  /** Shows the effect of a uniform's new value. @param {boolean} restart whether a pass that runs once reads it */
  refresh(restart) {
    this.#ask(this.#session?.animated && !restart ? "redraw" : "start");
  }

  look() {
    this.#ask("look");
  }

  toggle() {
    if (this.#session?.animated) this.#press("look", !this.#playing);
    else this.#press("start", true);
  }

  /** @param {"start" | "step" | "look"} work */
  #press(work, playing = this.#playing) {
    this.#held = false;
    this.#playing = playing;
    this.#clock.painted = 0;
    this.#ask(this.#session ? work : "start");
  }

  /** @param {"start" | "step" | "redraw" | "look"} work */
  #ask(work) {
    this.#wanted[work] = true;
    this.#showState();
    this.#wake();
  }

  async #loop() {
    for (;;) {
      const { start, step, redraw, look } = this.#wanted;
      this.#wanted = { start: false, step: false, redraw: false, look: false };
      const session = this.#session;
      try {
        if (start) await this.#start();
        else if (session?.animated && (this.#playing && !this.#stalled || step || redraw)) await this.#frame(session, step);
        else if (session && look) await this.#present(session, true);
        else await new Promise((wake) => (this.#wake = () => wake(undefined)));
      } catch (error) {
        await this.#fail(error);
      }
      this.#showState();
    }
  }

  async #start() {
    await this.#end();
    this.#stall("");
    say("notice", this.#held ? "The last run did not finish, so this one waits. Look for an endless loop, then press Run." : "");
    if (!this.#latest || this.#held) return;
    const device = await this.#openDevice();
    if (this.#wanted.start) return;
    const session = (this.#session = new Session(device, this.#latest.plan, this.#latest.project));
    await session.allocate();
    if (this.#wanted.start) return;
    listResults(session);
    Object.assign(this.#clock, { frame: 0, painted: 0, rate: 0 });
    keep("running", true);
    await session.run("once", this.#driven());
    if (session.animated && device.info.backend === "cpu") {
      this.#playing = false;
      say("notice", "The CPU device shares the page's one thread, and a frame can take many seconds. Press Step to run one.");
    } else if (session.animated) {
      await session.run("frame", this.#driven());
      this.#clock.frame++;
    }
    await this.#present(session, true);
    keep("running", null);
  }

  async #openDevice() {
    const selector = byId("device").value;
    if (this.#device && selector === this.#selector) return this.#device;
    await this.#closeDevice();
    const device = (this.#device = await open({ device: selector, onPrint: print }));
    this.#selector = selector;
    replaceCanvas();
    if (!selector) byId("device").options[0].text = device.info.backend === "cpu" ? "CPU (no WebGPU here)" : `WebGPU · ${device.info.name.slice(0, 32)}`;
    return device;
  }

  /** @param {Session} session @param {boolean} step whether a paused clock moves on */
  async #frame(session, step) {
    const clock = this.#clock;
    if (this.#playing) {
      const now = await new Promise(requestAnimationFrame);
      const seconds = clock.painted ? (now - clock.painted) / 1000 : 0;
      // A hidden tab gets no frames, and should not leap ahead when it comes back.
      clock.time += Math.min(seconds, 0.25);
      if (seconds > 0) clock.rate = clock.rate ? 0.9 * clock.rate + 0.1 / seconds : 1 / seconds;
      clock.painted = now;
    } else if (step) {
      clock.time += 1 / 60;
    }
    try {
      await session.run("frame", this.#driven());
    } catch (error) {
      if (error instanceof TandemError && error.kind !== "bind") throw error;
      this.#stall(messageOf(error));
      return;
    }
    if (this.#stalled) this.#stall("");
    clock.frame++;
    await this.#present(session, !this.#playing || performance.now() - clock.read > readEvery);
  }

  /** @param {string} reason or "" to go on */
  #stall(reason) {
    this.#stalled = reason !== "";
    say("failure", reason);
  }

  #driven() {
    return { time: [this.#clock.time], frame: [this.#clock.frame], pointer };
  }

  /** @param {Session} session @param {boolean} withBuffer */
  async #present(session, withBuffer) {
    await showImage(session);
    await session.device.wait();
    if (withBuffer) {
      await showBuffer(session);
      this.#clock.read = performance.now();
    }
  }

  /** @param {unknown} error */
  async #fail(error) {
    keep("running", null);
    await this.#end();
    if (error instanceof TandemError && error.kind === "device-lost") {
      this.#held = true;
      await this.#closeDevice();
    }
    if (this.#wanted.start) return; // The failure is of a plan that has been replaced.
    say("failure", messageOf(error));
    byId("buffers").hidden = true; // Its numbers are from an earlier run.
    if (error instanceof TandemError && error.diagnostics.length > 0) this.#onDiagnostics(error.diagnostics);
  }

  async #end() {
    await this.#session?.close();
    this.#session = undefined;
    await this.#device?.wait().catch(() => {}); // The next session must not inherit a failure.
  }

  async #closeDevice() {
    await this.#device?.close().catch(() => {}); // A lost device may report its loss again.
    this.#device = undefined;
  }

  #showState() {
    const animated = this.#session?.animated ?? false;
    const { time, frame, rate } = this.#clock;
    const label = !animated ? "Run" : this.#playing ? "Pause" : "Play";
    // Replacing the text between a press and its release can lose the click.
    if (byId("run").textContent !== label) byId("run").textContent = label;
    byId("step").hidden = byId("restart").hidden = !animated;
    const speed = this.#playing && rate ? ` · ${rate.toFixed(rate < 10 ? 1 : 0)} fps` : "";
    byId("clock").textContent = animated ? `frame ${frame} · ${time.toFixed(1)} s${speed}` : this.#session ? "Done" : "";
  }
}
