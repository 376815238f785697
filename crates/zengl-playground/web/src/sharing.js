// A script in a link. It stands after the `#`, which a browser sends to no server.

import { fromBase64, through, toBase64 } from "./bytes.js";
/** @import { Text } from "./engine.js" */

export const LARGEST_TEXT = 2 << 20;

/** @param {Text} shared */
export async function linkTo({ text, isListing }) {
  const link = new URL(location.href);
  link.hash = `${isListing ? "listing" : "script"}=${toBase64(await through(text, new CompressionStream("deflate-raw")))}`;
  return link.href;
}

/** @param {string} hash @returns {Promise<Text | null>} */
export async function sharedIn(hash) {
  const [, kind, packed] = hash.match(/^#(script|listing)=(.*)$/s) ?? [];
  if (!kind) return null;
  try {
    const bytes = await through(fromBase64(packed), new DecompressionStream("deflate-raw"), LARGEST_TEXT);
    return { text: new TextDecoder().decode(bytes), isListing: kind === "listing" };
  } catch {
    throw new Error("The link is damaged, cut short or too large.");
  }
}
