// What is drawn over the editor's text. Each layer moves with an edit until its next content arrives.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, MatchDecorator, ViewPlugin, gutter, lineNumbers } from "@codemirror/view";
/** @import { EditorState } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */

function layer() {
  const replace = /** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */ (StateEffect.define());
  const field = StateField.define({
    create: () => Decoration.none,
    update: (marks, { changes, effects }) => effects.findLast((effect) => effect.is(replace))?.value ?? marks.map(changes),
    provide: (self) => EditorView.decorations.from(self),
  });
  return { replace, field };
}

export const [colours, links, nextLine] = [layer(), layer(), layer()];

/** A script's colours come from the compiler. A listing's syntax fits in one pattern. */
const listingWords = new MatchDecorator({
  regexp: /(?<string>"(?:[^"\\\n]|\\.)*")|(?<comment>\/\/.*|^\s*\..*|^\s*\d+)|(?<mnemonic>(?<=^\s*\d+\s+)\w+)|(?<number>-?\b\d[\d.e+-]*)/g,
  decoration: ({ groups = {} }) => Decoration.mark({ class: Object.keys(groups).find((name) => groups[name] !== undefined) }),
});

export const listingColours = ViewPlugin.define(
  (view) => ({
    marks: listingWords.createDeco(view),
    update(update) {
      this.marks = listingWords.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const dot = new (class extends GutterMarker {
  toDOM = () => document.createTextNode("●");
})();
const toggleAt = /** @type {import("@codemirror/state").StateEffectType<number>} */ (StateEffect.define());
const dots = StateField.define({
  create: () => /** @type {RangeSet<GutterMarker>} */ (RangeSet.empty),
  update(before, { changes, effects, newDoc }) {
    const starts = new Set(positions(before.map(changes)).map((at) => newDoc.lineAt(at).from));
    for (const effect of effects) if (effect.is(toggleAt) && !starts.delete(effect.value)) starts.add(effect.value);
    return RangeSet.of([...starts].map((start) => dot.range(start)), true);
  },
});

/** @param {RangeSet<GutterMarker>} markers */
function positions(markers) {
  const found = [];
  for (const cursor = markers.iter(); cursor.value; cursor.next()) found.push(cursor.from);
  return found;
}

/** @param {EditorView} view @param {{from: number}} line */
export function toggleBreakpoint(view, { from }) {
  view.dispatch({ effects: toggleAt.of(from) });
  return true;
}

/** @param {EditorState} state */
export const linesWithBreakpoints = (state) => positions(state.field(dots)).map((at) => state.doc.lineAt(at));

const domEventHandlers = { mousedown: toggleBreakpoint };
export const breakpointGutters = [dots, gutter({ class: "breakpoints", markers: (view) => view.state.field(dots), domEventHandlers }), lineNumbers({ domEventHandlers })];
