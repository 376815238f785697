// Keeps the explorer's panes in step with the editor, and adds to them what a run needs: its place, and breakpoints.

import { byId } from "../../../zengl-explorer/src/page/dom.js";
import { Explorer, focusOnPiece } from "../../../zengl-explorer/src/page/explorer.js";
/** @import { Rows } from "../../../zengl-explorer/src/page/rows.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Engine, Inspection, Problem } from "./engine.js" */
/** @import { Place } from "./session.js" */

const CLASS_OF_LEVEL = ["", "soft", "strong"];

export class Views {
  #explorer = new Explorer(byId("panes"), ["listing", "lowered", "tree", "symbols"]);
  #listing = /** @type {Rows} */ (this.#explorer.panes.get("listing"));
  /** @type {Place | null} */
  #place = null;
  #isCompiling = false;
  #hasChanged = false;
  #linked = "";
  /** @type {Set<number>} */
  breakpoints = new Set();

  /** @param {Editor} editor @param {Engine} engine */
  constructor(editor, engine) {
    this.editor = editor;
    this.engine = engine;
    this.#explorer.onPaint = () => this.#paint();
    this.#explorer.onSelect = () => this.#linkSource(true);
    editor.onCursor = ({ piece, address }) => {
      if (byId("panes").matches(".stale") || this.#isCompiling) return;
      const isAddress = address !== undefined && this.#explorer.model.data.instructions[address];
      // The editor takes no change while it tells of one.
      queueMicrotask(() => this.#explorer.select(isAddress ? { address } : piece ? focusOnPiece(piece) : {}));
    };
    this.#listing.box.addEventListener("click", ({ target }) => /** @type {Element} */ (target).matches(".gutter") && this.#toggleBreakpoint());
    this.#listing.box.addEventListener("keydown", ({ key }) => key === "F9" && this.#toggleBreakpoint());
  }

  /** Compiles at once, but never twice at a time: what is typed meanwhile is compiled next. */
  async refresh() {
    this.#hasChanged = true;
    if (this.#isCompiling) return;
    this.#isCompiling = true;
    try {
      let inspection = "";
      while (this.#hasChanged) {
        this.#hasChanged = false;
        inspection = await this.engine.ask("inspect", this.editor.content());
      }
      this.#show(JSON.parse(inspection));
    } finally {
      this.#isCompiling = false;
    }
  }

  /** @param {Inspection} inspection */
  #show({ problems, data, lines }) {
    this.editor.annotate(data?.lines ?? lines ?? [], problems);
    byId("panes").classList.toggle("stale", !data);
    this.#showFirst(problems);
    // Addresses mean nothing once the code has moved.
    if (data?.instructions.length !== this.#explorer.model.data.instructions.length) this.breakpoints.clear();
    this.#linked = "";
    if (data) this.#explorer.show(data);
    else this.#explorer.select({});
    this.showPlace(this.#place);
  }

  /** @param {Problem[]} problems */
  #showFirst(problems) {
    const [first, button] = [problems.find(({ severity }) => severity === "error") ?? problems[0], byId("problem")];
    button.hidden = !first;
    if (!first) return;
    const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : "";
    Object.assign(button, { className: first.severity, textContent: `Line ${first.from[0]}${more}: ${first.message}` });
    button.onclick = () => this.editor.goTo(first.from);
  }

  /** @param {Place | null} place */
  showPlace(place) {
    this.#place = place;
    this.editor.showPlace(place);
    const { data, listingRows } = this.#explorer.model;
    const address = place?.address ?? null;
    if (address !== null && data.instructions[address]) {
      this.#listing.moveTo(listingRows.findLastIndex((row) => row.address === address), true);
      this.#explorer.flow.moveTo(address);
    }
    this.#paint();
  }

  #toggleBreakpoint() {
    const address = Number(this.#listing.current()?.dataset.address);
    if (address >= 0 && !this.breakpoints.delete(address)) this.breakpoints.add(address);
    this.#paint();
  }

  #paint() {
    for (const mark of /** @type {NodeListOf<HTMLElement>} */ (byId("panes").querySelectorAll("[data-address]"))) {
      const [address, next] = [Number(mark.dataset.address), this.#place?.address ?? -1];
      mark.classList.toggle("next", address <= next && next < Number(mark.dataset.end ?? address + 1));
      mark.classList.toggle("has-breakpoint", this.breakpoints.has(address));
    }
    this.#linkSource(false);
  }

  /** @param {boolean} scrolls */
  #linkSource(scrolls) {
    const { model, selected, pointed } = this.#explorer;
    const [before, now] = [this.#linked, (this.#linked = JSON.stringify([selected, pointed]))];
    if (now === before && !scrolls) return;
    this.editor.link((piece) => {
      const hovered = CLASS_OF_LEVEL[model.pieceLevel(pointed, piece)];
      return hovered ? `pointed-${hovered}` : CLASS_OF_LEVEL[model.pieceLevel(selected, piece)];
    }, scrolls);
  }
}
