// Draws the registers, the stack and the globals.

import { byId, counted, element, reveal } from "../../../zengl-explorer/src/page/dom.js";
/** @import { Arrival, Cell, Machine } from "./engine.js" */

/** A change is marked by more than its colour. @param {HTMLElement} target @param {Cell} cell */
function marked(target, { isChanged }) {
  if (isChanged) Object.assign(target, { className: "changed", title: "Changed by the last step" });
  return target;
}

/** @param {Cell} cell */
const valueOf = ({ value, isChanged }) => (isChanged ? element("strong", "", value) : value);

/** @param {Cell} cell */
const cells = (cell) => [element("td", "role", cell.role), element("td", "name", cell.name), element("td", "value", valueOf(cell))];

/** @param {string} text */
const heading = (text) => element("tr", "", Object.assign(element("th", "", text), { colSpan: 5 }));

/** @param {string} title @param {HTMLElement[]} rows */
const table = (title, rows) => element("table", "", element("caption", "", title), ...rows);

/** The top is at the bottom, where the listing's next line is too. @param {Machine} machine */
function stackRows({ stack, hidden, frames, registers }) {
  const pointers = (/** @type {number} */ position) => {
    const names = registers.slice(2).filter(({ role, value }) => value === String(position) && (position > 0 || /^(ARG|LOC)$/.test(role)));
    return element("td", "pointers", names.length > 0 ? `← ${names.map(({ role }) => role).join(", ")}` : "");
  };
  const rows = [...stack, { role: "(top)", name: "", value: "", isChanged: false }].flatMap((cell, index) => {
    const position = hidden + index;
    const starting = frames.filter(([start]) => start === position || (index === 0 && start < position));
    const row = marked(element("tr", "", element("td", "position", String(position)), ...cells(cell), pointers(position)), cell);
    return [...starting.map(([, name]) => heading(name)), row];
  });
  return hidden > 0 ? [heading(`… ${counted(hidden, "older item")}`), ...rows] : rows;
}

/** @param {Arrival} arrival */
export function drawMachine({ machine, moment, sentence }) {
  byId("moment").textContent = `after ${counted(moment, "instruction")}; next is ${machine.address}`;
  byId("sentence").textContent = sentence;
  const register = (/** @type {Cell} */ cell) =>
    marked(element("div", "", element("dt", "", cell.role), Object.assign(element("dd", "", valueOf(cell)), { title: cell.value })), cell);
  byId("registers").replaceChildren(...machine.registers.map(register));

  const [stack, globals] = [byId("stack"), byId("globals")];
  stack.replaceChildren(table("Stack", stackRows(machine)));
  stack.scrollTop = stack.scrollHeight;
  const variable = (/** @type {Cell} */ cell) => marked(element("tr", "", ...cells(cell)), cell);
  const more = machine.hiddenGlobals > 0 ? [heading(`… ${machine.hiddenGlobals} more`)] : [];
  const captures = machine.captures.length > 0 ? [table("Captures", machine.captures.map(variable))] : [];
  globals.replaceChildren(...captures, table("Globals", [...machine.globals.map(variable), ...more]));
  const changed = globals.querySelector(".changed");
  if (changed) reveal(globals, changed);
}
