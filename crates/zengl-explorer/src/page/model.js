// The data, and what belongs to what in it. Every link was recorded by the compiler or the lowering.

/**
 * @typedef {[text: string, className: string, node: number | null, symbol?: number]} Piece
 * @typedef {[number: number, pieces: Piece[]]} Line The number is 0 for the heading of an included file.
 * @typedef {[title: string, depth: number, end: number, symbol: number | null]} TreeNode
 * @typedef {{id: number, isInner: boolean, kind: string, name: string, detail: string, holds: [first: number, end: number] | null}} SymbolRow
 * @typedef {object} Instruction
 * @property {number} form
 * @property {string} operands
 * @property {number} links How many of the operands, from the first, are addresses.
 * @property {number[]} [cases] Where the table of a switch leads.
 * @property {string | null} name
 * @property {number[]} nodes The node that it was written for, and then those that it names.
 * @property {number | null} line An index into the lines.
 * @property {number} owner Its function.
 * @property {boolean} isReached
 * @typedef {{text: string, addresses: number[], nodes: number[]}} Op
 * @typedef {[start: number, end: number, targets: number[], runsOn: boolean]} Block
 * @typedef {object} Data
 * @property {string} title
 * @property {Line[]} lines
 * @property {TreeNode[]} nodes In source order, so those below one are a range.
 * @property {SymbolRow[]} symbols
 * @property {[mnemonic: string, usage: string, explanation: string][]} forms
 * @property {Instruction[]} instructions
 * @property {{name: string, entry: number, ops: Op[], blocks: Block[]}[]} functions
 * @property {{counts: number[], remark: string | null} | null} heat
 */

/** What is marked: a symbol, a node, an instruction, or a row of lowered code.
 * @typedef {{symbol?: number, node?: number, address?: number, op?: number}} Focus */

export const [UNRELATED, PART, ITSELF] = [0, 1, 2];

/** @template T @param {T[]} items @param {(item: T) => number} level */
const highest = (items, level) => items.reduce((most, item) => Math.max(most, level(item)), UNRELATED);

export class Model {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {{heading?: string, address: number}[]} */
    this.listingRows = data.instructions.flatMap(({ owner }, address) =>
      owner === (data.instructions[address - 1]?.owner ?? 0) ? [{ address }] : [{ heading: data.functions[owner].name, address }, { address }],
    );
    /** @type {{heading?: string, op?: Op, index: number}[]} */
    this.loweredRows = data.functions.flatMap(({ name, ops }) => [{ heading: name, index: -1 }, ...ops.map((op, index) => ({ op, index }))]);
    this.addressHeat = data.heat?.counts ?? [];
    this.totalHeat = this.addressHeat.reduce((sum, count) => sum + count, 0);
    this.lineHeat = data.heat ? data.lines.map(() => 0) : [];
    this.addressHeat.forEach((count, address) => {
      const { line } = data.instructions[address];
      if (line !== null) this.lineHeat[line] += count;
    });
  }

  /** The instructions that a focus on code stands for. @param {Focus} focus @returns {number[]} */
  addressesOf({ address, op }) {
    return address !== undefined ? [address] : (this.loweredRows[op ?? -1]?.op?.addresses ?? []);
  }

  /** The nodes that a focus stands for. @param {Focus} focus @returns {number[]} */
  nodesOf({ node, address, op }) {
    if (node !== undefined) return [node];
    return (address !== undefined ? this.data.instructions[address] : this.loweredRows[op ?? -1]?.op)?.nodes ?? [];
  }

  /** @param {Focus} focus @returns {number[]} */
  symbolsOf(focus) {
    return focus.symbol !== undefined ? [focus.symbol] : this.nodesOf(focus).flatMap((node) => this.data.nodes[node][3] ?? []);
  }

  /** @param {Focus} focus @param {number | null} node */
  nodeLevel(focus, node) {
    if (node === null) return UNRELATED;
    if (focus.symbol !== undefined) {
      const [first, end] = this.data.symbols[focus.symbol].holds ?? [0, 0];
      return this.data.nodes[node][3] === focus.symbol ? ITSELF : first <= node && node < end ? PART : UNRELATED;
    }
    // The root holds everything, so marking its parts would say nothing.
    return highest(this.nodesOf(focus), (own) => (node === own ? ITSELF : own > 0 && own < node && node < this.data.nodes[own][2] ? PART : UNRELATED));
  }

  /** @param {Focus} focus @param {Piece} piece */
  pieceLevel(focus, [, , node, symbol]) {
    return symbol !== undefined && this.symbolsOf(focus).includes(symbol) ? ITSELF : this.nodeLevel(focus, node);
  }

  /** @param {Focus} focus @param {number} address */
  addressLevel(focus, address) {
    const [own, { nodes }] = [this.addressesOf(focus), this.data.instructions[address]];
    if (own.length === 0) return highest(nodes, (node) => this.nodeLevel(focus, node));
    if (own.includes(address)) return ITSELF;
    return focus.address !== undefined && nodes[0] > 0 && nodes[0] === this.nodesOf(focus)[0] ? PART : UNRELATED;
  }

  /** @param {Focus} focus @param {number} row */
  opLevel(focus, row) {
    const { op } = this.loweredRows[row];
    if (!op) return UNRELATED;
    if (focus.op !== undefined) return focus.op === row ? ITSELF : UNRELATED;
    if (focus.address !== undefined) return op.addresses.includes(focus.address) ? ITSELF : UNRELATED;
    return highest(op.nodes, (node) => this.nodeLevel(focus, node));
  }

  /** The instruction to bring into view, or -1. A function's is its entry, not the jump over it. @param {Focus} focus */
  principalAddress(focus) {
    const own = this.addressesOf(focus);
    if (own.length > 0) return own[own.length - 1];
    const node = focus.symbol === undefined ? focus.node : this.data.symbols[focus.symbol].holds?.[0];
    const entry = this.data.functions.slice(1).find(({ entry }) => node !== undefined && this.data.instructions[entry].nodes[0] === node)?.entry;
    return entry ?? firstMarked(this.data.instructions.length, (address) => this.addressLevel(focus, address));
  }

  /** The mnemonic or subject of a focus, and a sentence on it. @param {Focus} focus @returns {[string, string] | null} */
  explain(focus) {
    if (Object.keys(focus).length === 0) return null;
    const address = this.principalAddress(focus);
    const subject = focus.symbol !== undefined ? this.data.symbols[focus.symbol].name : (this.data.nodes[focus.node ?? -1]?.[0] ?? "");
    if (address < 0) return [subject, "No instruction comes from this: only the compiler needs it."];
    const { form, isReached } = this.data.instructions[address];
    const [, usage, explanation] = this.data.forms[form];
    const hasOp = this.loweredRows.some((_, row) => this.opLevel(focus, row) > UNRELATED);
    const remark = hasOp ? "" : isReached ? " It needs no op in the lowered code." : " It is never reached, so it is not lowered.";
    return [usage, explanation + remark];
  }
}

/** The first index that is the thing itself, else the first part of it, else -1. @param {number} count @param {(index: number) => number} level */
export function firstMarked(count, level) {
  let part = -1;
  for (let index = 0; index < count; index++) {
    const found = level(index);
    if (found === ITSELF) return index;
    if (found === PART && part < 0) part = index;
  }
  return part;
}
