// Follows the builds of `tandem serve`. It styles its own panel, so that it works in any page.

const retryDelay = 500;

/** The token for which the server tells where the dashboard is: the one in the page's URL, or else the last one seen at this port. */
export function token() {
  const key = "tandem-token";
  const given = new URLSearchParams(location.search).get("token");
  try {
    if (given) localStorage.setItem(key, given);
    return localStorage.getItem(key) ?? "";
  } catch {
    return given ?? ""; // The browser forbids storage.
  }
}

function makePanel() {
  const panel = document.createElement("pre");
  panel.id = "tandem-build";
  panel.role = "status";
  panel.style.cssText = `position: fixed; z-index: 2147483647; left: 20px; bottom: 20px; box-sizing: border-box;
    max-width: calc(100vw - 40px); max-height: 60vh; margin: 0; padding: 12px 18px; overflow: auto;
    border-left: 4px solid; border-radius: 8px; background: #20242e; color: #eef0f5; box-shadow: 0 8px 30px #0005;
    font: 13px/1.55 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap`;
  document.documentElement.append(panel);
  return panel;
}

/**
 * Reloads the page when the server has another version, and shows its progress and errors until then.
 * @param {string} version the one that this page loaded
 * @param {(state: import("./loader.js").BuildState) => void} [onBuild]
 */
export function followBuilds(version, onBuild) {
  const panel = makePanel();
  /** @type {(text: string, colour: string) => void} */
  const show = (text, colour) => {
    panel.textContent = text;
    panel.style.display = text ? "block" : "none";
    panel.style.borderColor = colour;
  };
  const connect = () => {
    const socket = new WebSocket(new URL("_tandem/status", import.meta.url).href.replace(/^http/, "ws"));
    socket.onmessage = ({ data }) => {
      const status = JSON.parse(data);
      onBuild?.(status.building ? "building" : status.error ? "failed" : "built");
      if (status.building) {
        show("Building…", "#93a0ff");
      } else if (status.error) {
        show(`The build failed. Save a fix, and this page reloads.\n\n${status.error}`, "#ff6b7a");
      } else if (status.version === version) {
        show("", "");
      } else {
        location.reload();
      }
    };
    socket.onclose = () => {
      show("tandem serve has stopped. Waiting for it…", "#f0c069");
      setTimeout(connect, retryDelay);
    };
  };
  show("", "");
  connect();
}
