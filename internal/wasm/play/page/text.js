// A shader's file, in the encodings that the compiler reads.

/** A larger file is no shader, and would fill the browser's storage. */
const maxBytes = 8 << 20;

/** @param {Uint8Array} bytes */
function decode(bytes) {
  const marked = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "";
  if (marked) return new TextDecoder(marked).decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("latin1").decode(bytes);
  }
}

/** @param {File} file */
export async function textOf(file) {
  if (file.size > maxBytes) throw new Error(`${file.name} has more than 8 MiB; choose a file of GLSL`);
  const text = decode(new Uint8Array(await file.arrayBuffer()));
  // Some tools end a text with NULs. Pictures, arrays and programs have them among their first bytes.
  if (/\0[^\0]/.test(text.slice(0, 1024))) throw new Error(`${file.name} is not text; choose a file of GLSL`);
  return text;
}
