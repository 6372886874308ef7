// A link that carries a shader and its settings, in the part of the address that a browser sends to no server.

/** @import { Saved } from "./types.js" */
import { copyOf, readSaved, writeSaved } from "./project.js";

export const linkStart = "link=";
/** A short link can unpack to far more than any shader. */
const maxBytes = 8 << 20;

/** @param {Blob} blob */
export async function base64Of(blob) {
  const reader = new FileReader();
  await new Promise((done, fail) => Object.assign(reader, { onload: done, onerror: () => fail(reader.error) }).readAsDataURL(blob));
  return String(reader.result).split(",")[1];
}

/** A picture stays behind, and leaves its size. @param {Saved} saved */
export async function makeLink({ name, example, project }) {
  project = copyOf(project);
  for (const setting of Object.values(project.inputs)) {
    if (setting.picture) setting.size ||= `${setting.picture.width}, ${setting.picture.height}`;
    delete setting.picture;
  }
  const packed = new Blob([writeSaved({ name, example, project })]).stream().pipeThrough(new CompressionStream("deflate"));
  const text = (await base64Of(await new Response(packed).blob())).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#${linkStart}${text}`, location.href).href;
}

/** @param {string} fragment what follows # */
export async function readLink(fragment) {
  let [text, size] = ["", 0];
  try {
    const bytes = Uint8Array.from(atob(fragment.slice(linkStart.length).replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
    const limit = new TransformStream({
      transform: (chunk, next) => ((size += chunk.length) > maxBytes ? next.error() : next.enqueue(chunk)),
    });
    text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
  } catch (cause) {
    throw new Error(size > maxBytes ? "it holds more than 8 MiB" : "it is damaged, or was cut short; copy all of it", { cause });
  }
  return readSaved(text);
}
