/** What build.js puts into the script. */
declare const EMBEDDED: {
  /** The worker's source. */
  worker: string;
  /** The WebAssembly module, in gzip and then base64. */
  wasm: string;
  /** By the heading of their group in the menu. */
  examples: Record<string, { name: string; text: string }[]>;
};
