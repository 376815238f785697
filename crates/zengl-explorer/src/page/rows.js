// A list that builds only the rows in view, so that its length costs nothing.

const ROW_HEIGHT = 20;
const SPARE_ROWS = 10;

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings become text nodes, which is what keeps a script's text from being read as markup.
 * @param {string} tag @param {string} className @param {...(Node | string)} children @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

class Rows {
  /** @param {string} id @param {number} count @param {(index: number) => HTMLElement} build */
  constructor(id, count, build) {
    this.box = byId(id);
    this.count = count;
    this.build = build;
    this.cursor = -1;
    this.first = 0;
    this.end = 0;
    /** Called when new rows have been built. @type {() => void} */
    this.onBuilt = () => {};
    this.list = element("div", "rows");
    this.list.style.height = `${count * ROW_HEIGHT}px`;
    this.box.append(this.list);
    Object.assign(this.box, { tabIndex: 0, role: "listbox" });
    this.box.addEventListener("scroll", () => this.update());
    new ResizeObserver(() => this.update()).observe(this.box);
  }

  /** @returns {number} how many rows fit */
  page() {
    return Math.max(1, Math.floor(this.box.clientHeight / ROW_HEIGHT));
  }

  update() {
    const top = Math.floor(this.box.scrollTop / ROW_HEIGHT);
    const bottom = Math.min(this.count, top + this.page() + 2);
    if (top >= this.first && bottom <= this.end) return;
    this.first = Math.max(0, top - SPARE_ROWS);
    this.end = Math.min(this.count, bottom + SPARE_ROWS);
    const rows = Array.from({ length: this.end - this.first }, (_, offset) => {
      const row = this.build(this.first + offset);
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
    if (index >= 0 && (this.box.scrollTop > top || this.box.scrollTop < lowest)) {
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
    this.box.setAttribute("aria-activedescendant", `${this.box.id}-${this.cursor}`);
  }
}
