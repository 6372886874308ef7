// Keeps what the live socket has told us, and keeps that socket open.

import { address, identifyServer } from "./api.js";
import { redraw } from "./redraw.js";
import * as route from "./route.js";

/** @import { Counters, Device, Frame, GpuEvent, ProgramFrame } from "./types.js" */

/**
 * @typedef {object} Program
 * @property {string} key new whenever the program joins, and so whenever it or the server restarts
 * @property {ProgramFrame} frame the latest
 * @property {GpuEvent[]} events the latest, in the order they came
 * @property {number} next the number of the next event
 * @property {number} heard when it last sent an update, by performance.now
 * @property {Map<number, Sample[]>} samples by device
 */

/** @typedef {Counters & {at: number}} Sample */

/**
 * A device with its program.
 * @typedef {object} Place
 * @property {Program} program
 * @property {Device} device
 * @property {{program: number, process: string, device: number}} ids as parameters
 * @property {string} key
 * @property {boolean} live whether it can still be asked
 */

const keptEvents = 50_000;
const keptSamples = 300;
const retryDelay = 1000;
/** The server sends a frame every ten seconds at least. A socket that is silent for this long is dead. */
const socketPatience = 25_000;

export const store = {
  /** @type {"connecting" | "live" | "reconnecting" | "refused"} */
  status: "connecting",
  refusal: "",
  hub: false,
  /** Names the server's clock, which starts again when the server does. */
  instance: "",
  /** How many sockets have been opened. */
  connections: 0,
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
      ids: { program: program.frame.ID, process: program.frame.Process, device: device.ID },
      key: `${program.key}/${device.ID}`,
      live: !program.frame.Ended && !device.Closed,
    })),
  );
}

/** @param {Program} program */
export const silence = (program) => performance.now() - program.heard;

/** The frames in which each process was first seen, and last seen running. @type {Map<string, {id: number, first: number, last: number}>} */
const lives = new Map();
let frames = 0;

/**
 * Whether a program may be a later run of a process that is gone. One that ran beside it is another program of the same name.
 * @param {Program} program
 * @param {string} process
 */
function follows({ frame }, process) {
  return store.programs.every((other) => other.frame.Process !== process) && (lives.get(frame.Process)?.first ?? 0) > (lives.get(process)?.last ?? 0);
}

/**
 * The earlier run of a program, if this page has seen one.
 * @param {Program} program
 */
export function predecessor(program) {
  return [...lives].find(([process, { id }]) => id === program.frame.ID && follows(program, process))?.[0];
}

/**
 * The program that the address names. After a restart it is the new run, in which the address's ids mean nothing.
 * @returns {{program?: Program, restarted: boolean}}
 */
export function linkedProgram() {
  const process = route.text("process");
  const same = store.programs.find(({ frame }) => frame.Process === process);
  const namesake = store.programs.find(({ frame }) => frame.ID === route.number("program", frame.ID));
  if (same || !process) return { program: same ?? namesake, restarted: false };
  return namesake && follows(namesake, process) ? { program: namesake, restarted: true } : { restarted: false };
}

/** @param {Frame} frame */
function take(frame) {
  frames++;
  store.status = "live";
  store.instance = frame.Instance;
  store.hub = frame.Hub;
  store.programs = (frame.Programs ?? []).map((next) => {
    const key = `${frame.Instance}/${next.Run}`;
    const program = store.programs.find((old) => old.key === key) ?? { key, frame: next, events: [], next: 0, heard: performance.now(), samples: new Map() };
    const life = lives.get(next.Process) ?? { first: frames, last: frames };
    lives.set(next.Process, { id: next.ID, first: life.first, last: next.Ended ? life.last : frames });
    if (next.Now !== program.frame.Now) program.heard = performance.now();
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
  const lose = () => {
    clearTimeout(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    if (store.status === "live") store.status = "reconnecting";
    void reconnect();
  };
  let watchdog = setTimeout(lose, socketPatience);
  socket.onopen = () => store.connections++;
  socket.onmessage = (message) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, socketPatience);
    take(JSON.parse(message.data));
    socket.send("next");
    redraw();
  };
  socket.onclose = lose;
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
