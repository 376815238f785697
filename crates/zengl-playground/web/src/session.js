// One run of the editor's text, at full speed or step by step.

import { byId } from "../../../zengl-explorer/src/page/dom.js";
import { Engine, Stopped } from "./engine.js";
import { drawMachine } from "./machine.js";
/** @import { Console } from "./console.js" */
/** @import { Arrival, Ending, Text, World } from "./engine.js" */

/**
 * @typedef {"instruction" | "line" | "breakpoint"} Unit
 * @typedef {{lineBreakpoints: number[], addressBreakpoints: number[]}} Breakpoints
 * @typedef {{address: number | null, line: number | null}} Place
 */

/** A key that is held down must not go on stepping long after it is let go. */
const MOST_QUEUED_STEPS = 50;

export class Session {
  #engine = new Engine();
  /** @type {World} */
  #world = { seed: [...crypto.getRandomValues(new Uint8Array(32))], input: [], hasInputEnded: false };
  #startTime = Math.floor(Date.now() / 1000);
  /** @type {number | null} */
  #moment = null;
  #steps = Promise.resolve();
  #queued = 0;
  #cancelled = 0;
  #isOver = false;
  /** Gives up the wait for input. @type {(reason: Error) => void} */
  #abandonInput = () => {};
  isWaitingForInput = false;

  /** @param {Text} text @param {Console} console @param {(place: Place) => void} showPlace */
  constructor(text, console, showPlace) {
    this.text = text;
    this.console = console;
    this.showPlace = showPlace;
    this.#engine.onWritten = (written) => console.add(written);
    console.replace([]);
  }

  /** Resolves when the run has ended, however that is. */
  async run() {
    await this.#reporting(async () => {
      await this.#engine.ask("start", this.text);
      for (;;) {
        this.#say("Running…");
        /** @type {Ending} */
        const ending = JSON.parse(await this.#engine.ask("attempt", this.#world));
        if (ending.kind !== "waiting") return this.#report(ending);
        await this.#awaitInput();
      }
    });
    this.end();
  }

  /** The first step goes to the start. @param {Unit} unit @param {boolean} isForward @param {Breakpoints} breakpoints */
  step(unit, isForward, breakpoints) {
    if (this.isWaitingForInput) {
      if (isForward) return byId("input").focus();
      this.#abandonInput(new Stopped());
    }
    if (this.#queued >= MOST_QUEUED_STEPS) return;
    this.#queued++;
    const cancelled = this.#cancelled;
    const travel = async () => cancelled === this.#cancelled && this.#travel({ unit, isForward, ...breakpoints, from: this.#moment, startTime: this.#startTime });
    this.#steps = this.#steps.then(() => this.#reporting(travel)).then(() => void this.#queued--);
  }

  /** @param {object} trip */
  async #travel(trip) {
    while (!this.#isOver) {
      this.#say("Running…");
      /** @type {Arrival} */
      const arrival = JSON.parse(await this.#engine.ask("travel", { ...this.text, trip: { ...trip, world: this.#world } }));
      this.#moment = arrival.moment;
      this.console.replace(arrival.console);
      drawMachine(arrival);
      this.showPlace(arrival.machine);
      if (!arrival.ending) return this.#say(arrival.machine.line === null ? "Paused." : `Paused on line ${arrival.machine.line}.`);
      if (arrival.ending.kind !== "waiting") return this.#report(arrival.ending);
      await this.#awaitInput();
    }
  }

  async #awaitInput() {
    this.#say("Waiting for input…");
    this.isWaitingForInput = true;
    /** @type {Promise<never>} */
    const abandoned = new Promise((_, reject) => (this.#abandonInput = reject));
    const typed = await Promise.race([this.console.read(), abandoned]).finally(() => (this.isWaitingForInput = false));
    if (typed === null) this.#world.hasInputEnded = true;
    else this.#world.input = this.#world.input.concat([...new TextEncoder().encode(typed)]);
  }

  /** @param {Exclude<Ending, {kind: "waiting"}>} ending */
  #report(ending) {
    this.console.draw();
    if (ending.kind === "exited") return this.#say(ending.status === 0 ? "Finished." : `Finished with status ${ending.status}.`);
    this.console.fail(ending.message);
    this.showPlace(ending);
    this.#say("Failed.");
  }

  /** @param {() => Promise<unknown>} work */
  async #reporting(work) {
    try {
      await work();
    } catch (error) {
      if (error instanceof Stopped) return;
      this.console.fail(/** @type {Error} */ (error).message);
      this.#say("Failed.");
    } finally {
      if (!this.#isOver) this.console.stopReading();
    }
  }

  /** @param {string} status */
  #say(status) {
    if (!this.#isOver) byId("status").textContent = status;
  }

  /** Gives up a step that is taking long, and stays where it began. @returns {boolean} whether there was one */
  cancelStep() {
    if (this.#queued === 0 || this.#moment === null || this.isWaitingForInput) return false;
    this.#cancelled++;
    this.#engine.stop();
    this.#say("Stopped, and back where that step began.");
    return true;
  }

  end() {
    if (!this.#isOver) this.console.stopReading();
    this.#isOver = true;
    this.#engine.stop();
    this.#abandonInput(new Stopped());
  }
}
