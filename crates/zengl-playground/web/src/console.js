// The script's output, and the line in which its input is typed.

import { byId, element } from "../../../zengl-explorer/src/page/dom.js";
/** @import { Writing } from "./engine.js" */

/** Laying out more than this at every frame would slow the page. */
const [MOST_CHARACTERS, MOST_PIECES] = [100_000, 2000];
const MILLISECONDS_PER_DRAWING = 60;

export class Console {
  /** @type {Writing[]} */
  #writings = [];
  #hasDropped = false;
  #isDrawingDue = false;
  /** @type {(line: string | null) => void} */
  #answer = () => {};
  #input = /** @type {HTMLTextAreaElement} */ (byId("input"));

  constructor() {
    const form = /** @type {HTMLFormElement} */ (byId("typing"));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#answer(`${this.#input.value}\n`);
    });
    byId("end-input").addEventListener("click", () => this.#answer(null));
    this.#input.addEventListener("keydown", (event) => {
      // With an input method, Enter first chooses the characters.
      if (event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.isComposing) form.requestSubmit();
      else if (event.key === "d" && event.ctrlKey) this.#answer(null);
      else return;
      event.preventDefault();
    });
  }

  /** @param {Writing[]} writings */
  replace(writings) {
    [this.#writings, this.#hasDropped] = [[], false];
    this.add(writings);
    this.draw();
  }

  /** @param {Writing[]} writings */
  add(writings) {
    for (const [channel, text] of writings) {
      const last = this.#writings.at(-1);
      if (last?.[0] === channel) last[1] += text;
      else this.#writings.push([channel, text]);
    }
    this.#trim();
    if (!this.#isDrawingDue) setTimeout(() => this.draw(), MILLISECONDS_PER_DRAWING);
    this.#isDrawingDue = true;
  }

  /** Adds a message on a line of its own. @param {string} message */
  fail(message) {
    this.add([["errors", `${/[^\n]$/.test(this.#writings.at(-1)?.[1].slice(-1) ?? "") ? "\n" : ""}error: ${message}\n`]]);
    this.draw();
  }

  #trim() {
    let room = MOST_CHARACTERS;
    const cut = this.#writings.findLastIndex(([, text], index) => (room -= text.length) < 0 || this.#writings.length - index > MOST_PIECES);
    if (cut < 0) return;
    this.#writings.splice(0, cut);
    this.#writings[0][1] = this.#writings[0][1].slice(Math.max(0, -room));
    this.#hasDropped = true;
  }

  draw() {
    const output = byId("output");
    const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 30;
    output.replaceChildren(...this.#writings.map(([channel, text]) => element("span", channel, text)));
    if (isAtEnd) output.scrollTop = output.scrollHeight;
    [byId("dropped").hidden, this.#isDrawingDue] = [!this.#hasDropped, false];
  }

  /** @returns {Promise<string | null>} what is typed, or null for the end of the input */
  read() {
    byId("typing").hidden = false;
    this.draw();
    byId("output").scrollTop = byId("output").scrollHeight;
    this.#input.focus();
    return new Promise((resolve) => {
      this.#answer = (line) => {
        [this.#input.value, this.#answer] = ["", () => {}];
        resolve(line);
      };
    });
  }

  /** Takes the input line away. It stays between two reads, so that typing can go on. */
  stopReading() {
    if (byId("typing").contains(document.activeElement)) byId("output").focus();
    [byId("typing").hidden, this.#answer] = [true, () => {}];
  }
}
