// The data, and how each pane shows a row of it. Whatever can be marked names its node, symbol or address.

/**
 * @typedef {[text: string, className: string, node: number | null]} Piece
 * @typedef {object} Data
 * @property {string} title
 * @property {[number: number, pieces: Piece[]][]} lines The number is 0 for the heading of an included file.
 * @property {[title: string, depth: number, end: number, symbol: number | null][]} nodes In source order.
 * @property {[isInner: boolean, kind: string, name: string, detail: string][]} symbols
 * @property {[mnemonic: string, usage: string, explanation: string][]} forms
 * @property {[form: number, operands: string, links: number, name: string | null, node: number, line: number | null][]} instructions
 * @property {{name: string, entry: number, ops: [text: string, origin: number][], blocks: Block[]}[]} functions
 * @property {{unit: string, counts: number[]} | null} heat
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const MOST_PIECES = 2000;
const DEEPEST_INDENT = 40;

/** A heading, or else an instruction. @type {{heading?: string, address: number}[]} */
const listingRows = [];
const entries = new Map(data.functions.slice(1).map(({ entry, name }) => [entry, name]));
data.instructions.forEach((_, address) => {
  if (entries.has(address)) listingRows.push({ heading: entries.get(address), address });
  listingRows.push({ address });
});

/** @type {{heading?: string, text?: string, index?: number, address: number}[]} */
const loweredRows = data.functions.flatMap(({ name, entry, ops }) => [
  { heading: name, address: entry },
  ...ops.map(([text, address], index) => ({ text, index, address })),
]);

const addressHeat = data.heat?.counts ?? [];
const totalHeat = addressHeat.reduce((sum, count) => sum + count, 0);
const lineHeat = data.heat ? data.lines.map(() => 0) : [];
addressHeat.forEach((count, address) => {
  const line = data.instructions[address][5];
  if (line !== null) lineHeat[line] += count;
});
const hottest = new Map([addressHeat, lineHeat].map((heat) => [heat, heat.reduce((a, b) => Math.max(a, b), 0)]));

/** A row's number, and with a profile its share. @param {number} number @param {number[]} [heat] @param {number} [index] */
function gutter(number, heat = [], index = 0) {
  const cell = element("span", "gutter", String(number));
  if (heat.length === 0) return [cell];
  const percent = Math.round((100 * heat[index]) / totalHeat);
  if (heat[index] > 0) {
    cell.classList.add("hot");
    cell.style.setProperty("--share", String(Math.max(0.08, heat[index] / (hottest.get(heat) ?? 1))));
    cell.title = `${heat[index].toLocaleString("en")} ${data.heat?.unit}`;
  }
  return [cell, element("span", "share", percent >= 1 ? `${percent}%` : "")];
}

/** @param {HTMLElement} target @param {"node" | "symbol" | "address"} key @param {number | null} value */
function naming(target, key, value) {
  if (value !== null) target.dataset[key] = String(value);
  return target;
}

/** @param {number} index */
function sourceRow(index) {
  const [number, pieces] = data.lines[index];
  if (number === 0) return element("div", "heading", pieces[0][0]);
  const spans = pieces.slice(0, MOST_PIECES).map(([text, className, node], at) => {
    // A space is marked when both its neighbours are, so that a mark has no gaps.
    const around = [pieces[at - 1]?.[2], pieces[at + 1]?.[2]];
    const span = naming(element("span", className, text), "node", node);
    if (node === null && around.every((each) => typeof each === "number")) span.dataset.between = around.join();
    return span;
  });
  return element("div", "", ...gutter(number, lineHeat, index), ...spans, pieces.length > MOST_PIECES ? " …" : "");
}

/** @param {number} index */
function treeRow(index) {
  const [title, depth] = data.nodes[index];
  const [kind] = title.split(" ", 1);
  const indent = element("span", "indent");
  indent.style.width = `${Math.min(depth, DEEPEST_INDENT) * 12}px`;
  const text = title.slice(kind.length);
  const className = kind !== "Literal" ? "function" : text.startsWith(' "') ? "string" : "number";
  return naming(element("div", "", indent, kind, element("span", className, text)), "node", index);
}

/** @param {number} index */
function symbolRow(index) {
  const [isInner, kind, name, detail] = data.symbols[index];
  const label = element("span", isInner ? "inner" : kind, name);
  return naming(element("div", "", element("span", "kind", kind), label, element("span", "detail", `  ${detail}`)), "symbol", index);
}

/** @param {number} index */
function listingRow(index) {
  const { heading, address } = listingRows[index];
  if (heading) return element("div", "heading", heading);
  const [form, operands, links, name] = data.instructions[address];
  const [mnemonic, usage, explanation] = data.forms[form];
  const word = Object.assign(element("span", "mnemonic", mnemonic), { title: `${usage}\n${explanation}` });
  const parts = (operands.match(/".*|\S+/g) ?? []).flatMap((operand, at) => {
    if (at < links) return [" ", Object.assign(element("a", "", operand), { href: `#${operand}`, tabIndex: -1 })];
    return [" ", element("span", operand.startsWith('"') ? "string" : /^[-\d]/.test(operand) ? "number" : "", operand)];
  });
  const comment = element("span", "comment", name ? `  // ${name}` : "");
  return naming(element("div", "", ...gutter(address, addressHeat, address), word, ...parts, ";", comment), "address", address);
}

/** @param {number} row */
function loweredRow(row) {
  const { heading, text = "", index = 0, address } = loweredRows[row];
  if (heading) return element("div", "heading", heading);
  const [, before = text, target] = text.match(/^(.*\bgoto )(\d+)$/) ?? [];
  const link = target ? [Object.assign(element("a", "", target), { href: `#op${row - index + Number(target)}`, tabIndex: -1 })] : [];
  return naming(element("div", "", ...gutter(index), before, ...link), "address", address);
}

const panes = {
  source: new Rows("source", data.lines.length, sourceRow),
  tree: new Rows("tree", data.nodes.length, treeRow),
  symbols: new Rows("symbols", data.symbols.length, symbolRow),
  listing: new Rows("listing", listingRows.length, listingRow),
  lowered: new Rows("lowered", loweredRows.length, loweredRow),
};
