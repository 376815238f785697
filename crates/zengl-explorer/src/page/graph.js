// Draws a function's control flow: blocks in address order, loops to the left and skips to the right.

import { shape } from "./dom.js";
/** @import { Block } from "./model.js" */

export const BLOCK = { width: 230, height: 26, gap: 16, characters: 29 };
const LANE_WIDTH = 9;
const MOST_LANES = 7;

/**
 * Gives each edge the innermost lane that no overlapping edge has. Short edges choose first.
 * @param {[from: number, to: number][]} edges @returns {{from: number, to: number, lane: number}[]}
 */
function assignLanes(edges) {
  /** @type {[number, number][][]} */
  const lanes = Array.from({ length: MOST_LANES }, () => []);
  edges.sort((a, b) => Math.abs(a[0] - a[1]) - Math.abs(b[0] - b[1]));
  return edges.map(([from, to]) => {
    const [low, high] = [Math.min(from, to), Math.max(from, to)];
    const free = lanes.findIndex((lane) => lane.every(([start, end]) => end <= low || high <= start));
    const lane = free < 0 ? MOST_LANES - 1 : free;
    lanes[lane].push([low, high]);
    return { from, to, lane };
  });
}

/**
 * Draws the blocks from `first` up to `end`. An edge to any other block leaves the picture.
 * @param {Block[]} blocks @param {number} first @param {number} end @param {(block: Block) => string} caption
 * @returns {SVGElement}
 */
export function drawGraph(blocks, first, end, caption) {
  const positions = new Map(blocks.map((block, index) => [block[0], index]));
  const shown = blocks.slice(first, end);
  /** @param {number} index */
  const top = (index) => BLOCK.gap / 2 + (index - first) * (BLOCK.height + BLOCK.gap);
  const edges = shown.flatMap((block, offset) =>
    block[2].map((target) => /** @type {[number, number]} */ ([first + offset, positions.get(target) ?? 0])),
  );
  const sides = [edges.filter(([from, to]) => to <= from), edges.filter(([from, to]) => to > from)].map(assignLanes);
  const [left, right] = sides.map((side) => 18 + LANE_WIDTH * side.reduce((most, edge) => Math.max(most, edge.lane), 0));
  const arrow = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 5, markerHeight: 5, orient: "auto" };
  const [width, height] = [left + BLOCK.width + right, top(end) - BLOCK.gap / 2];
  const picture = shape("svg", { width, viewBox: `0 0 ${width} ${height}` }, shape("marker", arrow, shape("path", { d: "M0 0L6 3L0 6z" })));

  shown.forEach((block, offset) => {
    const y = top(first + offset);
    const range = [...new Set([block[0], block[1] - 1])].join("–");
    const label = shape("text", { x: 7, y: 17 }, shape("tspan", { class: "detail" }, `${range}  `), caption(block));
    const clipped = shape("svg", { x: left, y, width: BLOCK.width - 5, height: BLOCK.height }, label);
    const box = shape("rect", { x: left, y, width: BLOCK.width, height: BLOCK.height, rx: 5 });
    picture.append(shape("g", { class: "block", "data-address": block[0], "data-end": block[1] }, box, clipped));
    if (block[3]) picture.append(shape("path", { class: "edge", d: `M${left + BLOCK.width / 2} ${y + BLOCK.height}v${BLOCK.gap}` }));
  });
  sides.forEach((side, isForward) => {
    const [x, outward] = isForward ? [left + BLOCK.width, 1] : [left, -1];
    for (const { from, to, lane } of side) {
      const [leave, arrive] = [top(from) + BLOCK.height - 8, top(to) + 8];
      const [far, bend] = [x + outward * (14 + lane * LANE_WIDTH), isForward ? 5 : -5];
      const corner = far - outward * 5;
      const d = `M${x} ${leave}H${corner}Q${far} ${leave} ${far} ${leave + bend}V${arrive - bend}Q${far} ${arrive} ${corner} ${arrive}H${x}`;
      picture.append(shape("path", { class: `edge ${isForward ? "forward" : "backward"}`, d }));
    }
  });
  return picture;
}
