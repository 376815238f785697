// Files in and out: a .zlc to download, and a script, listing or .zlc to open.

import { LARGEST_TEXT } from "./sharing.js";
/** @import { Engine, Text } from "./engine.js" */

/** @param {Engine} engine @param {Text} content */
export async function download(engine, content) {
  const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (await engine.ask("compile", content));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: "main.zlc" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Engine} engine @param {File} file @returns {Promise<Text>} */
export async function open(engine, file) {
  try {
    if (file.size > LARGEST_TEXT) throw new Error(`it is larger than ${LARGEST_TEXT >> 20} MiB`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    if (file.name.endsWith(".zlc") || bytes[0] === 0x7f) return { text: await engine.ask("disassemble", bytes), isListing: true };
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes), isListing: file.name.endsWith(".zla") };
  } catch (error) {
    throw new Error(`cannot open ${file.name}: ${error instanceof TypeError ? "it is not text in UTF-8" : /** @type {Error} */ (error).message}`);
  }
}
