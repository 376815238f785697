// Calls the WebAssembly on behalf of the page, so that nothing a script does can hold the page up.

import * as zengl from "../bindings/zengl_playground.js";
/** @import { Channel, Text, Writing } from "./engine.js" */

/** @type {Channel[]} */
const CHANNELS = ["output", "errors", "input"];
/** In characters. The page keeps no more than this, so more need not be sent. */
const MOST_UNSENT = 100_000;
/** So many writes are sent one by one; a flood beyond them is sent at intervals. */
const BURST = 3000;
const MILLISECONDS_PER_MESSAGE = 30;

/** The host of a run. The worker has no timers while a script runs, so each write decides whether to send. */
class Host {
  /** @type {Writing[]} */
  unsent = [];
  size = 0;
  allowance = BURST;
  lastWrite = performance.now();
  decoders = CHANNELS.map(() => new TextDecoder("utf-8", { ignoreBOM: true }));

  now() {
    return performance.timeOrigin + performance.now();
  }

  /** @param {number} milliseconds */
  sleep(milliseconds) {
    this.send();
    // Any page may make shared memory this way, though only an isolated one may pass it on.
    Atomics.wait(new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer), 0, 0, milliseconds);
  }

  /** @param {number} channel @param {Uint8Array} bytes */
  write(channel, bytes) {
    const text = this.decoders[channel].decode(bytes.subarray(-4 * MOST_UNSENT), { stream: true });
    this.unsent.push([CHANNELS[channel], text]);
    this.size += text.length;
    if (this.size > 4 * MOST_UNSENT) this.dropOldest();
    const [before, now] = [this.lastWrite, (this.lastWrite = performance.now())];
    this.allowance = Math.min(BURST, this.allowance + (now - before) / MILLISECONDS_PER_MESSAGE);
    if (this.allowance < 1) return;
    this.allowance -= 1 + Math.min(this.size / 1000, this.allowance - 1);
    this.send();
  }

  dropOldest() {
    let first = this.unsent.length;
    for (this.size = 0; this.size <= 2 * MOST_UNSENT; ) this.size += this.unsent[--first][1].length;
    this.unsent = this.unsent.slice(first);
  }

  send() {
    if (this.unsent.length > 0) postMessage({ written: joined(this.unsent) });
    [this.unsent, this.size] = [[], 0];
  }
}

/** One piece for each stretch of a channel. @param {Writing[]} writings */
function joined(writings) {
  /** @type {Writing[]} */
  const stretches = [];
  for (const [channel, text] of writings) {
    if (stretches.at(-1)?.[0] === channel) stretches[stretches.length - 1][1] += text;
    else stretches.push([channel, text]);
  }
  return stretches;
}

/** @type {{run: zengl.Run, host: Host} | undefined} */
let current;

/** Results of any size stay JSON, which crosses to the page faster than objects do. */
export const requests = {
  load: (/** @type {WebAssembly.Module} */ module) => void zengl.initSync({ module }),
  inspect: (/** @type {Text} */ { text, isListing }) => zengl.inspect(text, isListing),
  format: (/** @type {string} */ text) => zengl.format(text),
  compile: (/** @type {Text} */ { text, isListing }) => zengl.compile(text, isListing),
  disassemble: (/** @type {Uint8Array} */ bytes) => zengl.disassemble(bytes),
  travel: (/** @type {Text & {trip: object}} */ { text, isListing, trip }) => zengl.travel(text, isListing, JSON.stringify(trip)),
  start(/** @type {Text} */ { text, isListing }) {
    const host = new Host();
    current = { run: new zengl.Run(text, isListing, host), host };
  },
  attempt(/** @type {object} */ world) {
    const ending = current?.run.attempt(JSON.stringify(world));
    current?.host.send();
    return ending ?? "";
  },
};

addEventListener("message", (/** @type {MessageEvent<{name: keyof typeof requests, argument: never}>} */ { data }) => {
  try {
    postMessage({ result: requests[data.name](data.argument) });
  } catch (error) {
    const isCrash = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    postMessage({ error: /** @type {Error} */ (error).message, isCrash });
  }
});
