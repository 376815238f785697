// Bytes as text, and through the browser's own compression.

/** @param {string} text in either alphabet of base64 */
export const fromBase64 = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));

/** In the alphabet for links. @param {Uint8Array} bytes */
export const toBase64 = (bytes) =>
  btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/**
 * @param {BlobPart} input @param {CompressionStream | DecompressionStream} coder
 * @param {number} most A few bytes can unpack to gigabytes.
 */
export async function through(input, coder, most = Infinity) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) > most) controller.error(new Error("it is too large"));
      else controller.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(new Blob([input]).stream().pipeThrough(coder).pipeThrough(limit)).arrayBuffer());
}
