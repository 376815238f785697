// The page's side of a worker, and the types of what the WebAssembly gives.

import { fromBase64, through } from "./bytes.js";
/** @import { Data, Line } from "../../../zengl-explorer/src/page/model.js" */
/** @import { requests } from "./worker.js" */

/**
 * @typedef {{text: string, isListing: boolean}} Text
 * @typedef {[line: number, offset: number]} Position
 * @typedef {{from: Position, to: Position, severity: "error" | "warning", message: string}} Problem
 * @typedef {{problems: Problem[], data: Data | null, lines: Line[] | null}} Inspection
 * @typedef {"output" | "errors" | "input"} Channel
 * @typedef {[channel: Channel, text: string]} Writing
 * @typedef {{seed: number[], input: number[], hasInputEnded: boolean}} World
 * @typedef {{kind: "exited", status: number} | {kind: "failed", message: string, line: number | null, address: number | null} | {kind: "waiting"}} Ending
 * @typedef {{role: string, name: string, value: string, isChanged: boolean}} Cell
 * @typedef {object} Machine
 * @property {number} address
 * @property {number | null} line
 * @property {Cell[]} registers
 * @property {number} hidden The position of the first entry of `stack`.
 * @property {Cell[]} stack
 * @property {[start: number, name: string][]} frames
 * @property {Cell[]} captures
 * @property {Cell[]} globals
 * @property {number} hiddenGlobals
 * @typedef {{moment: number, machine: Machine, sentence: string, console: Writing[], ending: Ending | null}} Arrival
 */

const compiled = through(fromBase64(EMBEDDED.wasm), new DecompressionStream("gzip")).then((bytes) => WebAssembly.compile(bytes));
const workerSource = URL.createObjectURL(new Blob([EMBEDDED.worker], { type: "text/javascript" }));

/** What a request fails with when its worker is stopped. */
export class Stopped extends Error {}

export class Engine {
  /** @type {Worker | undefined} */
  #worker;
  /** A worker answers in order. @type {{resolve: (result: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {(written: Writing[]) => void} */
  onWritten = () => {};

  /**
   * @template {keyof typeof requests} Name
   * @param {Name} name @param {Parameters<(typeof requests)[Name]>[0]} argument
   * @returns {Promise<ReturnType<(typeof requests)[Name]>>}
   */
  ask(name, argument) {
    const worker = this.#worker ?? this.#start();
    compiled.then((module) => worker.postMessage({ name, argument: name === "load" ? module : argument }), (error) => this.stop(error));
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Ends whatever the worker is doing. The next request starts another. @param {Error} reason */
  stop(reason = new Stopped()) {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.splice(0)) reject(reason);
  }

  #start() {
    const worker = (this.#worker = new Worker(workerSource));
    worker.addEventListener("error", () => this.stop(new Error("The browser could not start a worker.")));
    worker.addEventListener("message", ({ data }) => {
      if (worker !== this.#worker) return;
      if (data.written) this.onWritten(data.written);
      else if (data.isCrash) this.stop(new Error(`The WebAssembly gave up, most likely for lack of memory (${data.error}).`));
      else if ("error" in data) this.#waiting.shift()?.reject(new Error(data.error));
      else this.#waiting.shift()?.resolve(data.result);
    });
    // A failure reaches the request that comes next.
    this.ask("load", {}).catch(() => {});
    return worker;
  }
}
