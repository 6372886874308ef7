// A link that carries a shader, its settings and its small pictures, in the part of the address that a browser sends to no server.

/** @import { Saved } from "./types.js" */
import { addPicture, fileOf } from "./pictures.js";
import { copyOf, readSaved, writeSaved } from "./project.js";

export const linkStart = "link=";
/** A short link can unpack to far more than any shader. */
const maxBytes = 8 << 20;
/** Of all its pictures' files together. This keeps a link well under the 1 MiB that Firefox opens. */
export const maxPictureBytes = 256 << 10;

/** @param {Blob} blob */
export async function base64Of(blob) {
  const reader = new FileReader();
  await new Promise((done, fail) => Object.assign(reader, { onload: done, onerror: () => fail(reader.error) }).readAsDataURL(blob));
  return String(reader.result).split(",")[1];
}

/** @param {string} base64 */
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** A picture for which there is no room stays behind, and leaves its size. Returns the link, and the names of those. @param {Saved} saved */
export async function makeLink({ name, example, project }) {
  project = copyOf(project);
  /** @type {Record<string, string>} */
  const files = {};
  const left = new Set();
  let room = maxPictureBytes;
  for (const setting of Object.values(project.inputs)) {
    const { picture } = setting;
    if (!picture || picture.id in files) continue;
    const file = await fileOf(picture);
    if (file && file.size <= room) {
      room -= file.size;
      files[picture.id] = await base64Of(file);
      continue;
    }
    left.add(picture.name);
    setting.size ||= `${picture.width}, ${picture.height}`;
    delete setting.picture;
  }
  const packed = new Blob([writeSaved({ name, example, project }, files)]).stream().pipeThrough(new CompressionStream("deflate"));
  const text = (await base64Of(await new Response(packed).blob())).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return { address: new URL(`#${linkStart}${text}`, location.href).href, left: [...left] };
}

/** @param {string} fragment what follows # */
export async function readLink(fragment) {
  let [text, size] = ["", 0];
  try {
    const bytes = bytesOf(fragment.slice(linkStart.length).replaceAll("-", "+").replaceAll("_", "/"));
    const limit = new TransformStream({
      transform: (chunk, next) => ((size += chunk.length) > maxBytes ? next.error() : next.enqueue(chunk)),
    });
    text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
  } catch (cause) {
    throw new Error(size > maxBytes ? "it holds more than 8 MiB" : "it is damaged, or was cut short; copy all of it", { cause });
  }
  const [saved, { files }] = [readSaved(text), JSON.parse(text)];
  for (const setting of Object.values(saved.project.inputs)) {
    const file = setting.picture && files?.[setting.picture.id];
    // The file itself gives the id and the size, so a link cannot put its picture in the place of one of the user's.
    if (setting.picture && typeof file === "string") setting.picture = await addPicture(new File([bytesOf(file)], setting.picture.name));
  }
  return saved;
}
