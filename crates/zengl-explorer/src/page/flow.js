// The pane of control flow: which function it shows, and what its blocks are called.

import { element, reveal } from "./dom.js";
import { BLOCK, drawGraph } from "./graph.js";
import { MOST_PIECES } from "./panes.js";
/** @import { Block, Data } from "./model.js" */

const MOST_BLOCKS = 300;

export class Flow {
  /** @param {HTMLElement} box @param {HTMLSelectElement} menu @param {Data} data */
  constructor(box, menu, data) {
    this.box = box;
    this.menu = menu;
    this.data = data;
    this.drawn = { id: 0, first: 0, end: 0 };
    /** The block that keys move from. */
    this.cursor = -1;
    Object.assign(box, { tabIndex: 0, role: "group" });
  }

  /** Shows the same function as before, if there is still one of its name. @param {Data} data */
  fill(data) {
    const name = this.data.functions[this.drawn.id]?.name;
    [this.data, this.cursor] = [data, -1];
    this.menu.replaceChildren();
    data.functions.forEach((each, id) => this.menu.append(new Option(each.name, String(id))));
    this.draw(Math.max(0, data.functions.findIndex((each) => each.name === name)), 0);
  }

  /** @returns {Block[]} */
  blocks() {
    return this.data.functions[this.drawn.id]?.blocks ?? [];
  }

  /** @returns {number} how many blocks fit */
  page() {
    return Math.max(1, Math.floor(this.box.clientHeight / (BLOCK.height + BLOCK.gap)));
  }

  /** Brings the block of an instruction into view, or the one before it if it is in none. @param {number} address */
  moveTo(address) {
    const id = this.data.instructions[address].owner;
    const { blocks } = this.data.functions[id];
    this.cursor = Math.max(0, blocks.findLastIndex(([start]) => start <= address));
    if (id !== this.drawn.id || this.cursor < this.drawn.first || this.cursor >= this.drawn.end) this.draw(id, this.cursor);
    const block = this.box.querySelectorAll(".block > rect")[this.cursor - this.drawn.first];
    if (block) reveal(this.box, block);
  }

  /** @param {number} id @param {number} around */
  draw(id, around) {
    const blocks = this.data.functions[id]?.blocks ?? [];
    const first = Math.max(0, Math.min(around - MOST_BLOCKS / 2, blocks.length - MOST_BLOCKS));
    const end = Math.min(blocks.length, first + MOST_BLOCKS);
    this.drawn = { id, first, end };
    this.box.replaceChildren(drawGraph(blocks, first, end, (block) => this.caption(block)));
    if (blocks.length > MOST_BLOCKS) this.box.append(element("p", "", `Blocks ${first + 1}–${end} of ${blocks.length}, around the selection.`));
    this.menu.value = String(id);
  }

  /** The part of its first line that a block comes from; without source, its first instruction. @param {Block} block */
  caption([start, end]) {
    const { instructions, lines, forms } = this.data;
    const { form, operands, nodes: [origin], line } = instructions[start];
    const pieces = lines[line ?? -1]?.[1].slice(0, MOST_PIECES) ?? [];
    const nodes = new Set(instructions.slice(start, end).flatMap((instruction) => instruction.nodes));
    const isOwn = pieces.map((piece) => nodes.has(piece[2] ?? -1));
    const own = pieces.slice(isOwn.indexOf(true), isOwn.lastIndexOf(true) + 1);
    const source = (own.length > 0 ? own : pieces).slice(0, 60).map(([text]) => text).join("");
    const text = [...(origin ? source : `${forms[form][0]} ${operands}`).trim().slice(0, 200)];
    const room = BLOCK.characters - `${start}${end}`.length;
    return text.length > room ? `${text.slice(0, room - 1).join("")}…` : text.join("");
  }
}
