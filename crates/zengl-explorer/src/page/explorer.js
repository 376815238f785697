// The linked panes: pointing, selecting and the keyboard. The explorer's page and the playground both hold one.

import { byId, element, reveal } from "./dom.js";
import { Flow } from "./flow.js";
import { firstMarked, ITSELF, Model, PART, UNRELATED } from "./model.js";
import { PANES } from "./panes.js";
import { Rows } from "./rows.js";
/** @import { Data, Focus, Piece } from "./model.js" */

/** @typedef {keyof typeof PANES} PaneName */

const MARKED = "[data-node],[data-symbol],[data-address],[data-op]";
const HINT = "Point at anything to see what it becomes; click to bring the rest into view.";

/** @type {Data} */
export const NO_DATA = { title: "", lines: [], nodes: [], symbols: [], forms: [], instructions: [], functions: [], heat: null };

/** @param {Piece} piece @returns {Focus} */
export const focusOnPiece = ([, , node, symbol]) => (symbol !== undefined ? { symbol } : node !== null ? { node } : {});

/** @param {Focus} a @param {Focus} b */
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Where a key moves a cursor to, if it is one that does. @param {string} key @param {number} from @param {number} page @param {number} count */
function moved(key, from, page, count) {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count }[key];
  return step === undefined || count === 0 ? undefined : Math.max(0, Math.min(count - 1, from + step));
}

export class Explorer {
  /** @param {HTMLElement} parent @param {PaneName[]} names the lists to add to it, before the graph */
  constructor(parent, names) {
    this.parent = parent;
    this.model = new Model(NO_DATA);
    /** @type {Focus} */
    this.selected = {};
    /** @type {Focus} */
    this.pointed = {};
    /** Told after the marks have been drawn. @type {() => void} */
    this.onPaint = () => {};
    /** Told of a selection that was made in a pane. @type {() => void} */
    this.onSelect = () => {};
    /** Told before a link is followed, with the place that it stands in. @type {(from: string, to: string) => void} */
    this.onFollow = () => {};
    this.panes = new Map(names.map((name) => [name, new Rows(this.addSection(name, PANES[name][0], element("small", "", PANES[name][1])), () => this.paint())]));
    const menu = Object.assign(document.createElement("select"), { id: "function", ariaLabel: "Function" });
    this.flow = new Flow(this.addSection("flow", "Control flow", menu), menu, NO_DATA);
    this.listen();
  }

  /** @param {string} id @param {string} title @param {HTMLElement} beside */
  addSection(id, title, beside) {
    const box = Object.assign(element("div", ""), { id, ariaLabel: title });
    this.parent.append(element("section", id, element("h2", "", title, beside), box));
    return box;
  }

  listen() {
    for (const [name, pane] of this.panes) {
      pane.box.addEventListener("keydown", (event) => isPlain(event) && this.press(name, pane, event.key) && event.preventDefault());
      pane.box.addEventListener("click", (event) => this.click(pane, event));
    }
    const { box, menu } = this.flow;
    box.addEventListener("click", ({ target }) => this.choose(this.focusOn(target)));
    box.addEventListener("keydown", (event) => isPlain(event) && this.pressInFlow(event.key) && event.preventDefault());
    menu.addEventListener("change", () => this.choose({ address: this.model.data.functions[Number(menu.value)].entry }));
    document.addEventListener("pointermove", ({ target, pointerType }) => {
      const focus = pointerType === "touch" ? {} : this.focusOn(target);
      if (isSame(focus, this.pointed)) return;
      this.pointed = focus;
      this.paint();
    });
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.select({}));
  }

  /** @param {Data} data */
  show(data) {
    [this.model, this.selected, this.pointed] = [new Model(data), {}, {}];
    // Filling one pane paints all, so none may still have rows of the old data.
    for (const pane of this.panes.values()) pane.list.replaceChildren();
    this.flow.fill(data);
    for (const [name, pane] of this.panes) pane.fill(PANES[name][2](this.model));
    this.paint();
  }

  /** @param {Focus} focus @param {DOMStringMap} names */
  level(focus, { node, symbol, address, end, op, between }) {
    const { model } = this;
    if (between) return Math.min(PART, ...between.split(",").map((each) => model.nodeLevel(focus, Number(each))));
    if (op) return model.opLevel(focus, Number(op));
    if (!address) return model.pieceLevel(focus, ["", "", node ? Number(node) : null, symbol ? Number(symbol) : undefined]);
    let most = UNRELATED;
    for (let at = Number(address); at < Number(end ?? Number(address) + 1); at++) most = Math.max(most, model.addressLevel(focus, at));
    return most;
  }

  paint() {
    for (const mark of /** @type {NodeListOf<HTMLElement>} */ (this.parent.querySelectorAll(`${MARKED},[data-between]`))) {
      for (const [focus, prefix] of /** @type {const} */ ([[this.selected, ""], [this.pointed, "pointed-"]])) {
        const level = this.level(focus, mark.dataset);
        mark.classList.toggle(`${prefix}soft`, level === PART);
        mark.classList.toggle(`${prefix}strong`, level === ITSELF);
      }
    }
    const [usage, explanation] = this.model.explain(this.pointed) ?? this.model.explain(this.selected) ?? ["", HINT];
    byId("usage").textContent = usage;
    byId("explanation").textContent = explanation;
    this.onPaint();
  }

  /** Marks `focus` and brings it into view. The cursor stays in the pane that it was chosen in. @param {Focus} focus @param {Rows} [from] */
  select(focus, from) {
    const { model } = this;
    [this.selected, this.pointed] = [focus, {}];
    const address = model.principalAddress(focus);
    const owner = model.data.functions[model.data.instructions[address]?.owner];
    const isInOwner = (/** @type {number} */ row) => owner?.ops[model.loweredRows[row].index] === model.loweredRows[row].op;
    /** @type {Record<PaneName, (count: number) => number>} */
    const rowIn = {
      source: (count) => firstMarked(count, (row) => model.data.lines[row][1].reduce((most, piece) => Math.max(most, model.pieceLevel(focus, piece)), UNRELATED)),
      tree: (count) => firstMarked(count, (node) => model.nodeLevel(focus, node)),
      symbols: () => model.symbolsOf(focus)[0] ?? -1,
      listing: () => model.listingRows.findLastIndex((row) => row.address === address),
      lowered: (count) => firstMarked(count, (row) => Math.min(isInOwner(row) ? ITSELF : PART, model.opLevel(focus, row))),
    };
    for (const [name, pane] of this.panes) {
      const row = pane === from ? -1 : rowIn[name](pane.content.count);
      if (row >= 0) pane.moveTo(row, true);
    }
    if (address >= 0) this.flow.moveTo(address);
    this.paint();
    for (const pane of this.panes.values()) {
      const row = pane.current();
      const mark = row?.matches(".strong, .soft") ? (row.querySelector(".code") ?? row.firstElementChild) : (row?.querySelector(".strong") ?? row?.querySelector(".soft"));
      if (mark && !(pane === from && (focus.node === undefined || row?.matches(MARKED)))) reveal(pane.box, mark);
    }
  }

  /** The user's own selection. @param {Focus} focus @param {Rows} [from] */
  choose(focus, from) {
    this.select(focus, from);
    this.onSelect();
  }

  /** @param {Rows} pane @param {number} row @param {boolean} centre */
  chooseRow(pane, row, centre) {
    pane.moveTo(row, centre);
    this.choose(this.focusOn(pane.current()), pane);
  }

  /** @param {EventTarget | null} target @returns {Focus} */
  focusOn(target) {
    const found = /** @type {HTMLElement | null} */ (target instanceof Element ? target.closest(`${MARKED},#source .row`) : null);
    if (!found) return {};
    const key = /** @type {const} */ (["symbol", "node", "address", "op"]).find((each) => found.dataset[each]);
    if (key) return { [key]: Number(found.dataset[key]) };
    // A row of source stands for its outermost node, or else for what it defines.
    const pieces = this.model.data.lines[Number(found.dataset.row)][1];
    const nodes = pieces.flatMap((piece) => piece[2] ?? []);
    if (nodes.length > 0) return { node: nodes.reduce((a, b) => Math.min(a, b)) };
    return pieces.map(focusOnPiece).find((focus) => "symbol" in focus) ?? {};
  }

  /** @param {Rows} pane @param {MouseEvent} event */
  click(pane, event) {
    const row = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(".row"));
    if (!row) return;
    pane.moveTo(Number(row.dataset.row), false);
    if (!(event.target instanceof HTMLAnchorElement)) return this.choose(this.focusOn(event.target), pane);
    event.preventDefault();
    this.onFollow(`#${row.dataset.address ?? `op${row.dataset.op}`}`, event.target.hash);
    this.follow(event.target.hash);
    pane.box.focus();
  }

  /** Goes where a link points: `#12` is an instruction, and `#op12` a row of lowered code. @param {string} hash */
  follow(hash) {
    const [, isOp, digits] = hash.match(/^#(op)?(\d+)$/) ?? [];
    const index = Number(digits);
    if (isOp ? this.model.loweredRows[index]?.op : this.model.data.instructions[index]) this.choose(isOp ? { op: index } : { address: index });
  }

  /** @param {PaneName} name @param {Rows} pane @param {string} key @returns {boolean} whether the key meant something */
  press(name, pane, key) {
    const row = moved(key, pane.cursor, pane.page(), pane.content.count);
    if (row !== undefined) {
      this.chooseRow(pane, row, false);
      return true;
    }
    const step = { ArrowRight: 1, ArrowLeft: -1, Enter: 0 }[key];
    if (step === undefined || pane.cursor < 0) return false;
    pane.moveTo(pane.cursor, false);
    if (name === "source") return step !== 0 && this.stepAlongLine(pane, step);
    const links = [...(pane.current()?.querySelectorAll("a") ?? [])];
    const chosen = Math.max(0, links.findIndex((each) => each.matches(".chosen")));
    const next = links.at((chosen + step) % links.length);
    if (!next) return false;
    links.forEach((each) => each.classList.toggle("chosen", each === next));
    if (step === 0) next.click();
    else reveal(pane.box, next);
    return true;
  }

  /** @param {Rows} source @param {number} step */
  stepAlongLine(source, step) {
    const all = this.model.data.lines[source.cursor][1].map((piece) => JSON.stringify(focusOnPiece(piece)));
    const stops = [...new Set(all)].filter((stop) => stop !== "{}");
    const next = stops.at((stops.indexOf(JSON.stringify(this.selected)) + step) % stops.length);
    if (next) this.choose(JSON.parse(next), source);
    return next !== undefined;
  }

  /** Enter takes a block's jump, or else goes on to the next. @param {string} key */
  pressInFlow(key) {
    const [blocks, { cursor }] = [this.flow.blocks(), this.flow];
    const jump = key === "Enter" ? blocks[cursor]?.[2][0] : undefined;
    const address = jump ?? blocks[moved(key === "Enter" ? "ArrowDown" : key, cursor, this.flow.page(), blocks.length) ?? -1]?.[0];
    if (address !== undefined) this.choose({ address });
    return address !== undefined;
  }
}

/** @param {KeyboardEvent} event */
function isPlain({ altKey, ctrlKey, metaKey }) {
  return !(altKey || ctrlKey || metaKey);
}
