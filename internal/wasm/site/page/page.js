// The default page: the program's state, its output, and any panic.

import { run } from "./loader.js";

/** The most characters of output that the page keeps. */
const outputLimit = 500_000;

/** How Go's runtime begins its last words. */
const crashStart = /^(panic|fatal error): /m;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Output in runs of one stream, oldest first. @type {{text: string, stream: string}[]} */
const runs = [];
let kept = 0;
let drawPending = false;

/**
 * @param {string} text
 * @param {string} stream
 */
function print(text, stream) {
  const last = runs.at(-1);
  if (last?.stream === stream) {
    last.text += text;
  } else {
    runs.push({ text, stream });
  }
  kept += text.length;
  if (kept > 2 * outputLimit) {
    trim();
  }
  if (!drawPending) {
    drawPending = true;
    setTimeout(draw, 50);
  }
}

function trim() {
  let whole = 0;
  while (kept - runs[whole].text.length > outputLimit) {
    kept -= runs[whole++].text.length;
  }
  runs.splice(0, whole);
  runs[0].text = runs[0].text.slice(kept - outputLimit);
  kept = outputLimit;
  element("output").dataset.trimmed = "";
}

/** Touches only the runs that changed, so that the reader's selection survives. */
function draw() {
  drawPending = false;
  const output = element("output");
  const atEnd = output.scrollTop + output.clientHeight >= output.scrollHeight - 8;
  const spans = [...output.children];
  runs.forEach(({ text, stream }, i) => {
    const span = spans[i] ?? output.appendChild(document.createElement("span"));
    const shown = span.textContent ?? "";
    span.className = stream;
    if (!text.startsWith(shown)) {
      span.textContent = text;
    } else if (text.length > shown.length) {
      span.append(text.slice(shown.length));
    }
  });
  spans.slice(runs.length).forEach((span) => span.remove());
  if (atEnd) {
    output.scrollTop = output.scrollHeight;
  }
}

/** @typedef {{state: "loading" | "running" | "finished" | "failed", label: string}} Badge */

/** How the program is doing. @type {Badge} */
let program = { state: "loading", label: "Loading" };
/** What is said in its place while the source has moved on from that program. @type {Badge | undefined} */
let build;

function showBadge() {
  const { state, label } = build ?? program;
  element("state").dataset.state = state;
  element("state").textContent = label;
  document.body.classList.toggle("outdated", Boolean(build) && program.state !== "loading");
}

/**
 * @param {Badge["state"]} state
 * @param {string} label
 */
function setState(state, label) {
  draw();
  program = { state, label };
  showBadge();
}

/**
 * @param {string} title
 * @param {string} text
 */
function showFailure(title, text) {
  element("failure-title").textContent = title;
  element("failure-text").textContent = text;
  element("failure").hidden = false;
}

/** Moves a panic's message and stack out of the output, and returns them. */
function takeCrash() {
  const last = runs.at(-1);
  const at = last?.stream === "stderr" ? last.text.search(crashStart) : -1;
  if (!last || at < 0) {
    return "";
  }
  const crash = last.text.slice(at);
  last.text = last.text.slice(0, at);
  if (at === 0) {
    runs.pop();
  }
  return crash;
}

/** @param {number} status */
function finish(status) {
  const crash = status === 2 ? takeCrash() : "";
  if (crash) {
    showFailure("Panic", crash);
    setState("failed", "Panicked");
  } else if (status !== 0) {
    setState("failed", `Exit status ${status}`);
  } else {
    setState("finished", "Finished");
  }
}

function webGPUNotice() {
  if (!isSecureContext) {
    return "Browsers offer WebGPU only to secure pages. Open this one over https, or from localhost.";
  }
  return "gpu" in navigator ? "" : "This browser has no WebGPU, so the program will find no GPU.";
}

element("notice").textContent = webGPUNotice();
element("notice").hidden = !webGPUNotice();
element("again").addEventListener("click", () => location.reload());
run({
  onOutput: print,
  onBuild(state) {
    build = state === "built" ? undefined : state === "failed" ? { state, label: "Build failed" } : { state: "loading", label: "Building" };
    showBadge();
  },
  onStart({ name, env }) {
    if (env?.TANDEM_DASH) {
      Object.assign(element("dashboard"), { href: env.TANDEM_DASH, hidden: false });
    }
    document.title = element("name").textContent = name;
    setState("running", "Running");
  },
}).then(finish, (error) => {
  showFailure("The program could not run", String(error));
  setState("failed", "Failed");
});
