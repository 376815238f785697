// The editor. It holds a script and a listing, and shows one of them.

import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { breakpointGutters, colours, linesWithBreakpoints, links, listingColours, nextLine, toggleBreakpoint } from "./marks.js";
/** @import { Line, Piece } from "../../../zengl-explorer/src/page/model.js" */
/** @import { Position, Problem, Text } from "./engine.js" */
/** @import { Breakpoints, Place } from "./session.js" */

/** @typedef {{from: number, to: number, piece: Piece}} PlacedPiece */

/** A line of a listing starts with its address, if it has one. @param {string} line */
const addressOf = (line) => Number.parseInt(line, 10);

export class Editor {
  isListing = false;
  /** The pieces of the text as it is now, or none while the compiler catches up. @type {PlacedPiece[]} */
  #pieces = [];
  /** The one of the two that is not shown. @type {EditorState} */
  #other;
  onEdit = () => {};
  /** Told when the cursor is moved to a piece of a script, or to an instruction. @type {(at: {piece?: Piece, address?: number}) => void} */
  onCursor = () => {};

  /** @param {HTMLElement} parent @param {string} script @param {string} listing */
  constructor(parent, script, listing) {
    const [shown, other] = [this.#stateOf(script, false), this.#stateOf(listing, true)];
    this.#other = other;
    this.view = new EditorView({ parent, state: shown });
  }

  /** @param {string} doc @param {boolean} isListing */
  #stateOf(doc, isListing) {
    const breakpoint = { key: "F9", run: (/** @type {EditorView} */ view) => toggleBreakpoint(view, view.state.doc.lineAt(view.state.selection.main.head)) };
    return EditorState.create({
      doc,
      extensions: [
        breakpointGutters,
        history(),
        indentUnit.of("    "),
        keymap.of([breakpoint, indentWithTab, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        isListing ? listingColours : [],
        [colours.field, links.field, nextLine.field],
        EditorView.contentAttributes.of({ "aria-label": isListing ? "Listing to edit" : "Script" }),
        EditorView.updateListener.of(({ docChanged, selectionSet }) => {
          if (docChanged) this.#edited();
          else if (selectionSet) this.#cursorMoved();
        }),
      ],
    });
  }

  #edited() {
    this.#pieces = [];
    this.onEdit();
  }

  #cursorMoved() {
    const { doc, selection: { main: { head } } } = this.view.state;
    const touching = this.#pieces.filter(({ from, to, piece }) => from <= head && head <= to && (piece[2] !== null || piece.length > 3));
    const address = this.isListing ? addressOf(doc.lineAt(head).text) : Number.NaN;
    // Between a word and a sign, the word is what is meant.
    const nearest = touching.findLast(({ piece }) => piece[1] !== "") ?? touching.at(-1);
    this.onCursor(Number.isNaN(address) ? { piece: nearest?.piece } : { address });
  }

  /** @returns {Text} */
  content() {
    return { text: this.view.state.doc.toString(), isListing: this.isListing };
  }

  /** @param {boolean} isListing */
  show(isListing) {
    if (isListing === this.isListing) return;
    const shown = this.#other;
    [this.#other, this.isListing] = [this.view.state, isListing];
    this.view.setState(shown);
    this.#edited();
  }

  /** It is one edit, so Undo brings the earlier text back. @param {Text} content */
  load({ text, isListing }) {
    this.show(isListing);
    const { state } = this.view;
    const breakpoints = linesWithBreakpoints(state);
    breakpoints.forEach((line) => toggleBreakpoint(this.view, line));
    const changes = { from: 0, to: state.doc.length, insert: text };
    this.view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true, annotations: isolateHistory.of("full") });
  }

  /** Replaces the text with a tidier form of itself, and stays on the same line. @param {string} text */
  tidy(text) {
    const { doc, selection } = this.view.state;
    const [number, marked] = [doc.lineAt(selection.main.head).number, linesWithBreakpoints(this.view.state)];
    this.load({ text, isListing: false });
    if (this.view.state.doc.lines === doc.lines) marked.forEach((line) => toggleBreakpoint(this.view, this.view.state.doc.line(line.number)));
    this.goTo([number, Infinity]);
  }

  /** @param {Position} position */
  #offsetOf([number, offset]) {
    const { doc } = this.view.state;
    const line = doc.line(Math.max(1, Math.min(number, doc.lines)));
    return line.from + Math.min(offset, line.length);
  }

  /** @param {Position} position */
  goTo(position) {
    this.view.dispatch({ selection: { anchor: this.#offsetOf(position) }, scrollIntoView: true });
    this.view.focus();
  }

  /** Takes what the compiler says of the present text. @param {Line[]} lines @param {Problem[]} problems */
  annotate(lines, problems) {
    this.#pieces = lines.flatMap(([number, pieces]) => {
      let offset = 0;
      return pieces.map((piece) => ({ from: this.#offsetOf([number, offset]), to: this.#offsetOf([number, (offset += piece[0].length)]), piece }));
    });
    this.#mark(colours, ([, className]) => className);
    const diagnostics = problems.map(({ from, to, ...rest }) => ({ ...rest, from: this.#offsetOf(from), to: this.#offsetOf(to) }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  /** @param {typeof colours} layer @param {(piece: Piece) => string} classOf @returns {number | undefined} where the first mark is */
  #mark(layer, classOf) {
    const marks = this.#pieces.flatMap(({ from, to, piece }) => {
      const className = classOf(piece);
      return className && from < to ? Decoration.mark({ class: className }).range(from, to) : [];
    });
    this.view.dispatch({ effects: layer.replace.of(Decoration.set(marks, true)) });
    return marks[0]?.from;
  }

  /** Marks what belongs to the selection in the panes. @param {(piece: Piece) => string} classOf @param {boolean} scrolls */
  link(classOf, scrolls) {
    const first = this.#mark(links, classOf);
    if (scrolls && first !== undefined) this.#reveal(first);
  }

  /** Scrolls the editor alone: on a phone, the page must stay where the reader has put it. @param {number} offset */
  #reveal(offset) {
    const [{ top, bottom }, box] = [this.view.lineBlockAt(offset), this.view.scrollDOM];
    if (top < box.scrollTop || bottom + 8 > box.scrollTop + box.clientHeight) box.scrollTop = top - box.clientHeight / 3;
  }

  /** Marks the line that runs next, or that has failed. @param {Place | null} place */
  showPlace(place) {
    const { doc } = this.view.state;
    const number = this.isListing && place ? [...doc.iterLines()].findIndex((line) => addressOf(line) === place.address) + 1 : place?.line;
    const start = number ? this.#offsetOf([number, 0]) : undefined;
    this.view.dispatch({ effects: nextLine.replace.of(Decoration.set(start === undefined ? [] : Decoration.line({ class: "next" }).range(start))) });
    if (start !== undefined) this.#reveal(start);
  }

  /** @returns {Breakpoints} */
  breakpoints() {
    const lines = linesWithBreakpoints(this.view.state);
    if (!this.isListing) return { lineBreakpoints: lines.map(({ number }) => number), addressBreakpoints: [] };
    const following = (/** @type {number} */ number) => [...this.view.state.doc.iterLines(number)].map(addressOf).find((address) => address >= 0);
    return { lineBreakpoints: [], addressBreakpoints: lines.flatMap(({ number }) => following(number) ?? []) };
  }
}
