// How each pane shows a row. Whatever can be marked names its node, symbol, address or op.

import { counted, element } from "./dom.js";
/** @import { Model } from "./model.js" */
/** @import { Content } from "./rows.js" */

export const MOST_PIECES = 2000;
const DEEPEST_INDENT = 40;

/** @param {HTMLElement} target @param {"node" | "symbol" | "address" | "op"} key @param {number | null | undefined} value */
function naming(target, key, value) {
  if (typeof value === "number") target.dataset[key] = String(value);
  return target;
}

/** @param {string | number} text @param {string} target */
const link = (text, target) => Object.assign(element("a", "", String(text)), { href: `#${target}`, tabIndex: -1 });

/** Makes the cells for a row's number, and with a profile its share. @param {number[]} heat @param {number} total */
function gutters(heat, total) {
  const hottest = heat.reduce((a, b) => Math.max(a, b), 0);
  return (/** @type {number} */ number, index = number) => {
    const cell = element("span", "gutter", String(number));
    if (heat.length === 0) return [cell];
    const percent = Math.round((100 * heat[index]) / total);
    if (heat[index] > 0) {
      cell.classList.add("hot");
      cell.style.setProperty("--share", String(Math.max(0.15, heat[index] / hottest)));
      cell.title = `${counted(heat[index], "instruction")} run`;
    }
    return [cell, element("span", "share", percent >= 1 ? `${percent}%` : "")];
  };
}

/** @param {Model} model @returns {Content} */
function sourceContent({ data: { lines }, lineHeat, totalHeat }) {
  const gutter = gutters(lineHeat, totalHeat);
  return {
    count: lines.length,
    text: (index) => lines[index][1].map(([text]) => text).join(""),
    build(index) {
      const [number, pieces] = lines[index];
      if (number === 0) return element("div", "heading", pieces[0][0]);
      const spans = pieces.slice(0, MOST_PIECES).map(([text, className, node, symbol], at) => {
        // A space is marked when both its neighbours are, so that a mark has no gaps.
        const around = [pieces[at - 1]?.[2], pieces[at + 1]?.[2]];
        const span = naming(naming(element("span", className, text), "node", node), "symbol", symbol);
        if (node === null && symbol === undefined && around.every((each) => typeof each === "number")) span.dataset.between = around.join();
        return span;
      });
      return element("div", "", ...gutter(number, index), element("span", "code", ...spans, pieces.length > MOST_PIECES ? " …" : ""));
    },
  };
}

/** @param {Model} model @returns {Content} */
function treeContent({ data: { nodes } }) {
  return {
    count: nodes.length,
    text: (index) => nodes[index][0],
    build(index) {
      const [title, depth] = nodes[index];
      const [kind] = title.split(" ", 1);
      const indent = element("span", "indent");
      indent.style.width = `${Math.min(depth, DEEPEST_INDENT) * 12}px`;
      const text = title.slice(kind.length);
      const className = text.startsWith(' "') ? "string" : kind === "Literal" ? "number" : "function";
      return naming(element("div", "", indent, element("span", "code", kind, element("span", className, text))), "node", index);
    },
  };
}

/** @param {Model} model @returns {Content} */
function symbolContent({ data: { symbols } }) {
  return {
    count: symbols.length,
    text: (index) => `${symbols[index].kind} ${symbols[index].name}`,
    build(index) {
      const { id, isInner, kind, name, detail } = symbols[index];
      const label = element("span", isInner ? "inner" : kind, name);
      return naming(element("div", "", element("span", "kind", kind), label, element("span", "detail", `  ${detail}`)), "symbol", id);
    },
  };
}

/** @param {Model} model @returns {Content} */
function listingContent({ data: { instructions, forms }, listingRows, addressHeat, totalHeat }) {
  const gutter = gutters(addressHeat, totalHeat);
  return {
    count: listingRows.length,
    text(index) {
      const { heading, address } = listingRows[index];
      const { form, operands, name } = instructions[address];
      return heading ?? `${address} ${forms[form][0]} ${operands}; ${name ?? ""}`;
    },
    build(index) {
      const { heading, address } = listingRows[index];
      if (heading) return element("div", "heading", heading);
      const { form, operands, links, cases = [], name, isReached } = instructions[address];
      const [mnemonic, usage, explanation] = forms[form];
      const word = Object.assign(element("span", "mnemonic", mnemonic), { title: `${usage}\n${explanation}` });
      const parts = (operands.match(/".*|\S+/g) ?? []).flatMap((operand, at) => {
        if (at < links) return [" ", link(operand, operand)];
        return [" ", element("span", operand.startsWith('"') ? "string" : /^[-\d]/.test(operand) ? "number" : "", operand)];
      });
      const targets = cases.slice(0, MOST_PIECES).flatMap((target) => [" ", link(target, String(target))]);
      const comment = element("span", "comment", name ? `  // ${name}` : cases.length > 0 ? "  // cases" : "", ...targets);
      return naming(element("div", isReached ? "" : "unreached", ...gutter(address), word, ...parts, ";", comment), "address", address);
    },
  };
}

/** @param {Model} model @returns {Content} */
function loweredContent({ loweredRows }) {
  return {
    count: loweredRows.length,
    text: (row) => loweredRows[row].heading ?? loweredRows[row].op?.text ?? "",
    build(row) {
      const { heading = "", op, index } = loweredRows[row];
      if (!op) return element("div", "heading", heading);
      const parts = op.text.split(/("(?:[^"\\]|\\.)*"|(?<=\bgoto )\d+)/).slice(0, MOST_PIECES).map((part, at) => {
        if (at % 2 === 0) return part;
        return part.startsWith('"') ? element("span", "string", part) : link(part, `op${row - index + Number(part)}`);
      });
      return naming(element("div", "", element("span", "gutter", String(index)), ...parts), "op", row);
    },
  };
}

/** Each list's title, the remark beside that, and its rows. */
export const PANES = /** @type {const} */ ({
  source: ["Source", "", sourceContent],
  tree: ["Syntax tree", "", treeContent],
  symbols: ["Symbols", "", symbolContent],
  listing: ["Listing", "what the .zlc holds", listingContent],
  lowered: ["Lowered code", "what the interpreter runs", loweredContent],
});
