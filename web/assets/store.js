// Keeps what the live socket has told us, and keeps that socket open.

import { address, identifyServer } from "./api.js";
import { redraw } from "./redraw.js";
import * as route from "./route.js";

/** @import { Counters, Device, Frame, GpuEvent, ProgramFrame } from "./types.js" */

/**
 * @typedef {object} Program
 * @property {string} key new whenever the program or the server restarts
 * @property {ProgramFrame} frame the latest
 * @property {GpuEvent[]} events the latest, in the order they came
 * @property {number} next the number of the next event
 * @property {number} missed events that the server had let go before we asked
 * @property {Map<number, Sample[]>} samples by device
 */

/** @typedef {Counters & {at: number}} Sample */

/**
 * A device with its program.
 * @typedef {object} Place
 * @property {Program} program
 * @property {Device} device
 * @property {{program: number, device: number}} ids as parameters
 * @property {string} key
 * @property {boolean} live whether it can still be asked
 */

const keptEvents = 50_000;
const keptSamples = 300;
const retryDelay = 1000;

export const store = {
  /** @type {"connecting" | "live" | "reconnecting" | "refused"} */
  status: "connecting",
  refusal: "",
  hub: false,
  /** @type {Program[]} */
  programs: [],
};

/** The programs that the viewer has chosen to see. */
export function programs() {
  const only = store.programs.filter((program) => program.frame.ID === route.number("only"));
  return only.length > 0 ? only : store.programs;
}

/** @returns {Place[]} */
export function places() {
  return programs().flatMap((program) =>
    (program.frame.Devices ?? []).map((device) => ({
      program,
      device,
      ids: { program: program.frame.ID, device: device.ID },
      key: `${program.key}/${device.ID}`,
      live: !program.frame.Ended && !device.Closed,
    })),
  );
}

/** @param {Frame} frame */
function take(frame) {
  store.status = "live";
  store.hub = frame.Hub;
  store.programs = (frame.Programs ?? []).map((next) => {
    const key = `${frame.Instance}/${next.Run}`;
    const program = store.programs.find((old) => old.key === key) ?? { key, frame: next, events: [], next: 0, missed: 0, samples: new Map() };
    addEvents(program, next);
    program.frame = { ...next, Events: null };
    addSamples(program);
    return program;
  });
}

/**
 * @param {Program} program
 * @param {ProgramFrame} frame
 */
function addEvents(program, frame) {
  program.missed += Math.max(0, frame.First - program.next);
  let number = frame.First;
  for (const event of (frame.Events ?? []).flat()) {
    event.number = number++;
    if (event.number >= program.next) program.events.push(event); // a new socket repeats the history
  }
  program.next = Math.max(program.next, number);
  program.events.splice(0, program.events.length - keptEvents);
}

/** @param {Program} program */
function addSamples(program) {
  const at = program.frame.Now;
  program.samples = new Map(
    (program.frame.Devices ?? []).map((device) => {
      const samples = program.samples.get(device.ID) ?? [];
      if (samples.at(-1)?.at !== at) samples.push({ ...device.Counters, at });
      return [device.ID, samples.slice(-keptSamples)];
    }),
  );
}

/** When the last socket was opened. */
let connected = 0;

export function connect() {
  connected = performance.now();
  const socket = new WebSocket(address("live").replace(/^http/, "ws"));
  socket.onmessage = (message) => {
    take(JSON.parse(message.data));
    socket.send("next");
    redraw();
  };
  socket.onclose = reconnect;
}

async function reconnect() {
  const server = await identifyServer();
  const response = server === "known" ? await fetch(address("access")).catch(() => undefined) : undefined;
  store.refusal = response?.status === 403 ? await response.text().catch(() => "") : "";
  if (server === "unknown") store.refusal = "The server here has another token than this page. Open the whole URL that the program printed.";
  store.status = store.refusal ? "refused" : "reconnecting";
  redraw();
  if (response?.ok && performance.now() - connected > retryDelay) connect();
  else setTimeout(reconnect, retryDelay);
}
