// The files of the pictures that the user gave to images. IndexedDB keeps each under its hash, so tabs and shaders can share one.

/** @import { ImageJob, Job, Picture } from "./types.js" */

/** The files that this page has seen, which undo may need after they have left the database. @type {Map<string, Blob>} */
const files = new Map();
/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** Makes a request, and waits until it is on disk. @template T @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest<T>} ask @returns {Promise<T>} */
async function request(mode, ask) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("tandem-play", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("pictures");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  const transaction = (await database).transaction("pictures", mode);
  const asked = ask(transaction.objectStore("pictures"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(asked.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {Blob} file @param {string} name */
const decode = (file, name) => createImageBitmap(file, { colorSpaceConversion: "none" }).catch(() => {
  throw new Error(`the browser cannot read ${name} as a picture; choose another`);
});

/** @param {File} file @returns {Promise<Picture>} */
export async function addPicture(file) {
  const bytes = await file.arrayBuffer(); // A File is only a name for what is on the disk, which may change.
  const copy = new Blob([bytes], { type: file.type });
  const { width, height } = await decode(copy, file.name);
  const id = Array.from(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  files.set(id, copy);
  return { id, name: file.name, width, height };
}

/** Stores those that the database lacks, and returns whether the browser took them. @param {Picture[]} pictures */
export async function keepPictures(pictures) {
  try {
    for (const { id } of pictures) {
      const file = files.get(id);
      if (file && await request("readonly", (store) => store.count(id)) === 0) await request("readwrite", (store) => store.put(file, id));
    }
    return true;
  } catch {
    return false;
  }
}

/** @param {(id: string) => boolean} isUsed */
export async function dropPicturesUnless(isUsed) {
  for (const id of await request("readonly", (store) => store.getAllKeys())) {
    if (!isUsed(String(id))) await request("readwrite", (store) => store.delete(id));
  }
}

/** Gives nothing if the browser no longer has it. @param {Picture} picture @returns {Promise<Blob | undefined>} */
export async function fileOf({ id }) {
  const file = files.get(id) ?? await request("readonly", (store) => store.get(id)).catch(() => undefined);
  if (file) files.set(id, file);
  return file;
}

/** Draws an image's picture, stretched to its size. Layers lie one below the other. @param {ImageJob} image @param {Picture} picture */
export async function drawPicture({ name, size: [width, height = 1, depth = 1] }, picture) {
  const file = await fileOf(picture);
  if (!file) throw new Error(`the browser no longer has ${picture.name}; remove it from ${name}, and choose it again`);
  const surface = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height * depth).getContext("2d", { willReadFrequently: true }));
  surface.drawImage(await decode(file, picture.name), 0, 0, width, height * depth);
  return surface;
}

/** @param {Job} job @returns {Promise<Map<string, ImageData>>} by the names of their images */
export async function picturesOf({ images }) {
  const all = new Map();
  for (const image of images) {
    const surface = image.picture && await drawPicture(image, image.picture);
    if (surface) all.set(image.name, surface.getImageData(0, 0, surface.canvas.width, surface.canvas.height));
  }
  return all;
}
