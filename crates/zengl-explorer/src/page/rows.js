// A list that builds only the rows in view, so that its length costs nothing.

import { element } from "./dom.js";

const ROW_HEIGHT = 20;
const SPARE_ROWS = 10;

/** @typedef {{count: number, build: (index: number) => HTMLElement, text: (index: number) => string}} Content */

export class Rows {
  /** @param {HTMLElement} box @param {() => void} onBuilt */
  constructor(box, onBuilt) {
    this.box = box;
    this.onBuilt = onBuilt;
    /** @type {Content} */
    this.content = { count: 0, build: () => element("div", ""), text: () => "" };
    this.cursor = -1;
    this.first = 0;
    this.end = 0;
    this.list = element("div", "rows");
    box.append(this.list);
    Object.assign(box, { tabIndex: 0, role: "listbox" });
    box.addEventListener("scroll", () => this.update());
    new ResizeObserver(() => this.update()).observe(box);
  }

  /** @param {Content} content */
  fill(content) {
    this.content = content;
    this.cursor = Math.min(this.cursor, content.count - 1);
    this.list.replaceChildren();
    Object.assign(this.list.style, { height: `${content.count * ROW_HEIGHT}px`, paddingTop: "0" });
    [this.first, this.end] = [0, 0];
    this.update();
  }

  /** @returns {number} how many rows fit */
  page() {
    return Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT));
  }

  /** @returns {HTMLElement | null} the row at the cursor, if it is built */
  current() {
    return this.list.querySelector(".cursor");
  }

  update() {
    const top = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    const bottom = Math.min(this.content.count, top + this.page() + 2);
    if (top >= this.first && bottom <= this.end) return;
    this.first = Math.max(0, top - SPARE_ROWS);
    this.end = Math.min(this.content.count, bottom + SPARE_ROWS);
    const rows = Array.from({ length: this.end - this.first }, (_, offset) => {
      const row = this.content.build(this.first + offset);
      row.classList.add("row");
      row.dataset.row = String(this.first + offset);
      return Object.assign(row, { id: `${this.box.id}-${this.first + offset}`, role: "option" });
    });
    this.list.style.paddingTop = `${this.first * ROW_HEIGHT}px`;
    this.list.replaceChildren(...rows);
    this.showCursor();
    this.onBuilt();
  }

  /** Puts the cursor on a row, and scrolls if that is out of view. @param {number} index @param {boolean} centre */
  moveTo(index, centre) {
    this.cursor = index;
    const top = index * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - this.box.clientHeight;
    if (this.box.scrollTop > top || this.box.scrollTop < lowest) {
      const nearest = this.box.scrollTop > top ? top : lowest;
      this.box.scrollTop = centre ? top - this.box.clientHeight / 3 : nearest;
    }
    this.update();
    this.showCursor();
  }

  showCursor() {
    [...this.list.children].forEach((row, offset) => {
      row.classList.toggle("cursor", this.first + offset === this.cursor);
      row.ariaSelected = String(this.first + offset === this.cursor);
    });
    if (this.current()) this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.cursor}`);
    else this.box.removeAttribute("aria-activedescendant");
  }
}
