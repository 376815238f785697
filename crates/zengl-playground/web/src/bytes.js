// Bytes as text, and through the browser's own compression.

/** @param {string} text in the alphabet for links */
export const fromBase64 = (text) => Uint8Array.fromBase64(text, { alphabet: "base64url" });

/** @param {Uint8Array} bytes */
export const toBase64 = (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true });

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
