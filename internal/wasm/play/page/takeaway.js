// The buttons that take work out of the page.

/** @import { Player } from "./player.js" */
/** @import { Shader } from "./shelf.js" */
import { attempt, byId, download, element, tell } from "./dom.js";
import { goProgram } from "./golang.js";
import { makeLink, maxPictureBytes } from "./link.js";
import { choice } from "./results.js";

/** @param {string} name */
const fileName = (name) => name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80) || "shader";

/** Returns whether the browser allowed it. @param {string} text */
const copy = (text) => navigator.clipboard.writeText(text).then(() => true, () => false);

/** @param {Player} player @param {() => Shader} shader @param {() => string} wgsl */
export function offerTakeaway(player, shader, wgsl) {
  /** @param {string} id @param {string} what @param {"png" | "csv" | "bin"} kind @param {"image" | "buffer"} source */
  const saves = (id, what, kind, source) => (byId(id).onclick = attempt(`save the ${what}`, async () => {
    const name = choice()[source];
    download(`${fileName(name)}.${kind}`, await player.file(kind, name));
  }));
  saves("save-picture", "picture", "png", "image");
  saves("save-csv", "buffer", "csv", "buffer");
  saves("save-bin", "buffer", "bin", "buffer");

  byId("save-shader").onclick = () => download(`${fileName(shader().name)}.comp`, new Blob([shader().project.source]));

  byId("copy-wgsl").onclick = attempt("copy the WGSL", async () => {
    if (!await copy(wgsl())) throw new Error("the browser refuses the clipboard; select the text in the WGSL tab");
    tell(`Copied the WGSL of ${byId("entry").value}.${byId("entry").length > 1 ? " The WGSL tab chooses the function." : ""}`);
  });

  byId("copy-link").onclick = attempt("make a link", async () => {
    const { address, left } = await makeLink(shader());
    const without = left.length > 0 ? ` It leaves out ${left.join(" and ")}, as a link holds up to ${maxPictureBytes >> 10} KiB of pictures.` : "";
    const link = element("input", { value: address, readOnly: true, ariaLabel: "Link", onfocus: () => link.select() });
    tell(`${await copy(link.value) ? "Copied the link." : "Copy this link."}${without}`, link);
  });

  byId("export-go").onclick = attempt("export the program", async () => {
    download("main.go", new Blob([await goProgram(player.describe())]));
    tell("Saved main.go. Its first lines say how to run it.");
  });
}
