// The page that `zengl explore` writes: the panes, with a search, a list of hot lines, and links that Back returns from.

import { byId, counted } from "./dom.js";
import { Explorer } from "./explorer.js";
import { PANES } from "./panes.js";
import { switchThemeWith } from "./settings.js";
/** @import { Rows } from "./rows.js" */

const HOTTEST_LISTED = 20;

const explorer = new Explorer(byId("panes"), ["source", "tree", "symbols", "listing", "lowered"]);
const sourcePane = /** @type {Rows} */ (explorer.panes.get("source"));

function showSummary() {
  const { data, loweredRows, totalHeat } = explorer.model;
  document.title = `${data.title} - zengl explorer`;
  byId("title").textContent = data.title;
  const counts = [counted(data.nodes.length, "node"), counted(data.instructions.length, "instruction"), counted(loweredRows.length - data.functions.length, "op")];
  byId("summary").textContent = [...counts, ...(data.heat ? [`${totalHeat.toLocaleString("en")} run`] : [])].join(" · ");
  Object.assign(byId("remark"), { textContent: data.heat?.remark, hidden: !data.heat?.remark });
}

function listHottestLines() {
  const { data, lineHeat, totalHeat } = explorer.model;
  const menu = /** @type {HTMLSelectElement} */ (byId("hottest"));
  const rows = [...lineHeat.keys()].filter((row) => lineHeat[row] > 0).sort((a, b) => lineHeat[b] - lineHeat[a]);
  for (const row of rows.slice(0, HOTTEST_LISTED)) {
    const share = ((100 * lineHeat[row]) / totalHeat).toFixed(1);
    menu.append(new Option(`${share}%  line ${data.lines[row][0]}: ${sourcePane.content.text(row).trim().slice(0, 50)}`, String(row)));
  }
  menu.hidden = rows.length === 0;
  menu.addEventListener("change", () => menu.value && explorer.chooseRow(sourcePane, Number(menu.value), true));
}

/** The browser's own find cannot see the rows that are not built. This one searches the pane that was used last. */
function offerSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  let searched = sourcePane;
  for (const [name, pane] of explorer.panes) {
    pane.box.addEventListener("focus", () => ([searched, input.placeholder] = [pane, `Find in ${PANES[name][0]} ( / )`]));
  }
  /** @param {-1 | 0 | 1} direction 0 stays on a row that still matches */
  function find(direction) {
    const [wanted, { count, text }] = [input.value.toLowerCase(), searched.content];
    const rows = wanted ? [...Array(count).keys()].filter((row) => text(row).toLowerCase().includes(wanted)) : [];
    const row = direction < 0 ? (rows.findLast((each) => each < searched.cursor) ?? rows.at(-1)) : (rows.find((each) => each >= searched.cursor + direction) ?? rows[0]);
    byId("found").textContent = row !== undefined ? `${rows.indexOf(row) + 1} of ${rows.length}` : wanted ? "none" : "";
    if (row !== undefined) explorer.chooseRow(searched, row, true);
  }
  input.addEventListener("input", () => find(0));
  input.addEventListener("keydown", ({ key, shiftKey }) => (key === "Enter" ? find(shiftKey ? -1 : 1) : key === "Escape" && searched.box.focus()));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey ? event.key !== "f" : event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.select();
  });
}

explorer.show(JSON.parse(byId("data").textContent ?? ""));
explorer.onFollow = (from, to) => {
  history.replaceState(null, "", from);
  history.pushState(null, "", to);
};
addEventListener("popstate", () => explorer.follow(location.hash));
switchThemeWith(byId("theme"));
showSummary();
listHottestLines();
offerSearch();
explorer.follow(location.hash);
