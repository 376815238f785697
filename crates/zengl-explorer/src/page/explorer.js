// Pointing, selecting and the keyboard.

/** What is marked: a symbol, or a node, perhaps reached by one of its instructions.
 * @typedef {{symbol?: number, node?: number, address?: number}} Focus */

/** @type {Focus} */
let selected = {};
/** @type {Focus} */
let pointed = {};
const flow = byId("flow");
const functionMenu = /** @type {HTMLSelectElement} */ (byId("function"));
const MOST_BLOCKS = 300;
let drawn = { id: -1, first: 0, end: 0 };

/** @param {number} address */
const nodeAt = (address) => data.instructions[address][4];
/** @param {number} address @returns {Focus} */
const focusOnAddress = (address) => ({ node: nodeAt(address), address });

/** 2 for the thing itself, 1 for a part of it, else 0. @param {Focus} focus @param {number | null} node */
function nodeLevel(focus, node) {
  if (node === null) return 0;
  if (focus.symbol !== undefined) return data.nodes[node][3] === focus.symbol ? 2 : 0;
  if (focus.node === undefined) return 0;
  return node === focus.node ? 2 : Number(focus.node > 0 && focus.node < node && node < data.nodes[focus.node][2]);
}

/** @param {Focus} focus @param {number} address */
function addressLevel(focus, address) {
  const name = data.instructions[address][3];
  const node = nodeAt(address);
  if (focus.symbol !== undefined && name === data.symbols[focus.symbol][2]) {
    // An instruction that stores to a variable belongs to the assignment, not to the variable.
    return [0, 1, 2].some((below) => data.nodes[node + below]?.[3] === focus.symbol) ? 2 : 0;
  }
  return focus.address === undefined ? nodeLevel(focus, node) : address === focus.address ? 2 : Math.min(1, nodeLevel(focus, node));
}

/** @param {Focus} focus */
const symbolOf = (focus) => focus.symbol ?? (focus.node === undefined ? null : data.nodes[focus.node][3]);

/** The op that does the work of an operand, which has no op of its own. @param {Focus} focus */
function foldedInto(focus) {
  if (focus.node === undefined) return -1;
  const address = focus.address ?? data.instructions.findIndex((_, at) => addressLevel(focus, at) === 2);
  const ops = address < 0 ? [] : data.functions[locate(address).id].ops;
  if (ops.some(([, origin]) => addressLevel(focus, origin) > 0)) return -1;
  return ops.find(([, origin]) => origin >= address)?.[1] ?? -1;
}

/** @param {Focus} focus @param {DOMStringMap} names */
function level(focus, { node, symbol, address, end, between }) {
  if (between) return Math.min(1, ...between.split(",").map((each) => nodeLevel(focus, Number(each))));
  if (node) return nodeLevel(focus, Number(node));
  if (symbol) return symbolOf(focus) === Number(symbol) ? 2 : 0;
  let highest = 0;
  for (let at = Number(address); at < Number(end ?? Number(address) + 1); at++) highest = Math.max(highest, addressLevel(focus, at));
  return highest;
}

function paint() {
  const marks = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-node],[data-symbol],[data-address],[data-between]"));
  for (const [focus, prefix] of /** @type {const} */ ([[selected, ""], [pointed, "pointed-"]])) {
    const folded = String(foldedInto(focus));
    for (const mark of marks) {
      const isFolded = mark.dataset.address === folded && panes.lowered.box.contains(mark);
      const found = isFolded ? 1 : level(focus, mark.dataset);
      mark.classList.toggle(`${prefix}soft`, found === 1);
      mark.classList.toggle(`${prefix}strong`, found === 2);
    }
  }
  const address = pointed.address ?? selected.address;
  const [, usage, explanation] = data.forms[data.instructions[address ?? -1]?.[0]] ?? [];
  byId("usage").textContent = usage ?? "";
  byId("explanation").textContent = explanation ?? "Point at anything to see what it becomes; click to bring the rest into view.";
}

/** The function and block that hold an address. @param {number} address */
function locate(address) {
  const id = Math.max(0, data.functions.findLastIndex(({ entry, blocks }) => entry <= address && address < (blocks.at(-1)?.[1] ?? 0)));
  return { id, block: Math.max(0, data.functions[id].blocks.findLastIndex(([start]) => start <= address)) };
}

/** The part of its first line that a block's instructions come from. @param {Block} block @returns {string} */
function caption([start, end]) {
  if (nodeAt(start) === 0) return "end";
  const pieces = data.lines[data.instructions[start][5] ?? -1]?.[1].slice(0, MOST_PIECES) ?? [];
  const nodes = new Set(data.instructions.slice(start, end).map((instruction) => instruction[4]));
  // A variable that is changed has no instruction of its own.
  for (const node of [...nodes]) if (data.nodes[node + 1]?.[0].startsWith("Variable") && node + 1 < data.nodes[node][2]) nodes.add(node + 1);
  const isOwn = pieces.map((piece) => nodes.has(piece[2] ?? -1));
  const own = pieces.slice(isOwn.indexOf(true), isOwn.lastIndexOf(true) + 1);
  const text = [...(own.length > 0 ? own : pieces).slice(0, 60).map((piece) => piece[0]).join("").trim()];
  const room = BLOCK.characters - `${start}${end}`.length;
  return text.length > room ? `${text.slice(0, room - 1).join("")}…` : text.join("");
}

/** @param {{id: number, block: number}} place */
function showGraph({ id, block }) {
  const { blocks } = data.functions[id];
  if (id !== drawn.id || block < drawn.first || block >= drawn.end) {
    const first = Math.max(0, Math.min(block - MOST_BLOCKS / 2, blocks.length - MOST_BLOCKS));
    drawn = { id, first, end: Math.min(blocks.length, first + MOST_BLOCKS) };
    flow.replaceChildren(drawGraph(blocks, drawn.first, drawn.end, caption));
    if (blocks.length > MOST_BLOCKS) flow.append(element("p", "", `Blocks ${first + 1}–${drawn.end} of ${blocks.length}, around the selection.`));
    functionMenu.value = String(id);
  }
  const top = (block - drawn.first) * (BLOCK.height + BLOCK.gap);
  if (top < flow.scrollTop || top + BLOCK.height + BLOCK.gap > flow.scrollTop + flow.clientHeight) flow.scrollTop = top - flow.clientHeight / 3;
}

/** Marks `focus` and brings it into view, except in the pane that it was chosen in. @param {Focus} focus @param {Rows} [from] */
function select(focus, from) {
  [selected, pointed] = [focus, {}];
  const folded = foldedInto(focus);
  const least = focus.address === undefined ? 1 : 2;
  const rows = {
    source: data.lines.findIndex(([, pieces]) => pieces.some((piece) => nodeLevel(focus, piece[2]) > 0)),
    tree: data.nodes.findIndex((_, node) => nodeLevel(focus, node) > 0),
    symbols: symbolOf(focus) ?? -1,
    listing: listingRows.findIndex((row) => !row.heading && addressLevel(focus, row.address) >= least),
    lowered: loweredRows.findIndex((row) => !row.heading && (row.address === folded || addressLevel(focus, row.address) > 0)),
  };
  for (const name of /** @type {(keyof typeof panes)[]} */ (Object.keys(panes))) {
    if (panes[name] !== from) panes[name].moveTo(rows[name], true);
  }
  // A function's code starts with the jump over it, which belongs to the top level.
  const address = listingRows[rows.listing]?.address;
  if (address !== undefined) showGraph(locate(focus.address === undefined && entries.has(address + 1) ? address + 1 : address));
  paint();
}

/** The outermost node on a row of source. @param {HTMLElement} row @returns {Focus} */
function focusOnLine(row) {
  const nodes = data.lines[Number(row.dataset.row)][1].flatMap((piece) => piece[2] ?? []);
  return nodes.length > 0 ? { node: nodes.reduce((a, b) => Math.min(a, b)) } : {};
}

/** @param {EventTarget | null} target @returns {Focus} */
function focusOn(target) {
  const found = target instanceof Element ? target.closest("[data-node],[data-symbol],[data-address],#source .row") : null;
  if (!found) return {};
  const { node, symbol, address } = /** @type {HTMLElement} */ (found).dataset;
  if (address) return focusOnAddress(Number(address));
  return node ? { node: Number(node) } : symbol ? { symbol: Number(symbol) } : focusOnLine(/** @type {HTMLElement} */ (found));
}

/** @param {Rows} pane @param {KeyboardEvent} event @returns {boolean} whether the key meant something */
function press(pane, { key }) {
  const row = () => byId(`${pane.box.id}-${pane.cursor}`);
  /** @type {Record<string, number>} */
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: pane.page(), PageUp: -pane.page(), End: pane.count, Home: -pane.count };
  if (key in moves && pane.count > 0) {
    pane.moveTo(Math.max(0, Math.min(pane.count - 1, pane.cursor + moves[key])), false);
    select(focusOn(row()), pane);
  } else if (pane === panes.source && pane.cursor >= 0 && (key === "ArrowRight" || key === "ArrowLeft")) {
    const nodes = [...new Set(data.lines[pane.cursor][1].flatMap((piece) => piece[2] ?? []))];
    const next = nodes.indexOf(selected.node ?? -1) + (key === "ArrowRight" ? 1 : -1);
    select({ node: nodes.at(next % nodes.length) }, pane);
  } else if (key === "Enter") {
    row()?.querySelector("a")?.click();
  } else {
    return false;
  }
  return true;
}

/** Goes where a link points: `#12` is an instruction, and `#op12` a row of lowered code. @param {string} hash */
function follow(hash) {
  const [, isOp, digits] = hash.match(/^#(op)?(\d+)$/) ?? [];
  const address = isOp ? loweredRows[Number(digits)]?.address : Number(digits);
  if (!data.instructions[address]) return;
  if (isOp) panes.lowered.moveTo(Number(digits), true);
  select(focusOnAddress(address), isOp ? panes.lowered : undefined);
}

for (const pane of Object.values(panes)) {
  pane.onBuilt = paint;
  pane.box.addEventListener("keydown", (event) => {
    if (!event.altKey && press(pane, event)) event.preventDefault();
  });
  pane.box.addEventListener("click", ({ target }) => {
    const row = /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest(".row"));
    if (!row) return;
    const focus = focusOn(target);
    if (target instanceof HTMLAnchorElement) {
      // Back then returns to the jump.
      history.replaceState(null, "", pane === panes.listing ? `#${focus.address}` : `#op${row.dataset.row}`);
      return pane.box.focus();
    }
    pane.moveTo(Number(row.dataset.row), false);
    select(focus, pane);
  });
}
flow.addEventListener("click", ({ target }) => select(focusOn(target)));
flow.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const { id, block } = locate(selected.address ?? data.functions[drawn.id].entry);
  const next = step && data.functions[drawn.id].blocks[selected.address !== undefined && id === drawn.id ? block + step : 0];
  if (!next) return;
  event.preventDefault();
  select(focusOnAddress(next[0]));
});
document.addEventListener("mousemove", ({ target }) => {
  const focus = focusOn(target);
  if (JSON.stringify(focus) === JSON.stringify(pointed)) return;
  pointed = focus;
  paint();
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && select({}));
addEventListener("hashchange", () => follow(location.hash));
functionMenu.addEventListener("change", () => select(focusOnAddress(data.functions[Number(functionMenu.value)].blocks[0][0])));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

document.title = `${data.title} - zengl explorer`;
byId("title").textContent = data.title;
const counts = [[data.nodes.length, "nodes"], [data.instructions.length, "instructions"], [loweredRows.length - data.functions.length, "lowered ops"]];
if (data.heat) counts.push([totalHeat, data.heat.unit]);
byId("summary").textContent = counts.map(([count, what]) => `${count.toLocaleString("en")} ${what}`).join(" · ");
data.functions.forEach(({ name }, id) => functionMenu.append(new Option(name, String(id))));
showGraph({ id: 0, block: 0 });
paint();
follow(location.hash);
