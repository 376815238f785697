// Puts the playground together: what each button and key does, and which text the page starts with.

import { byId } from "../../../zengl-explorer/src/page/dom.js";
import { recall, remember, switchThemeWith } from "../../../zengl-explorer/src/page/settings.js";
import { Console } from "./console.js";
import { Editor } from "./editor.js";
import { Engine } from "./engine.js";
import * as files from "./files.js";
import { Session } from "./session.js";
import { linkTo, sharedIn } from "./sharing.js";
import { Views } from "./views.js";
/** @import { Unit } from "./session.js" */

const editor = new Editor(byId("editor"), recall("script") ?? Object.values(EMBEDDED.examples)[0][0].text, recall("listing") ?? "");
const [compiler, output] = [new Engine(), new Console()];
const views = new Views(editor, compiler);
/** @type {Session | undefined} */
let session;
/** A script that has only been looked at, from a link or at the start, does not replace the reader's own. */
let isOwnText = false;

const say = (/** @type {string} */ status) => void (byId("status").textContent = status);
const isStepping = () => byId("panes").matches(".stepping");

/** @template {unknown[]} Arguments @param {(...given: Arguments) => unknown} action */
const reporting = (action) => async (/** @type {Arguments} */ ...given) => {
  try {
    await action(...given);
  } catch (error) {
    output.fail(/** @type {Error} */ (error).message);
    say("Failed.");
  }
};

/** @param {"idle" | "running" | "stepping"} state */
function enter(state) {
  const focused = document.activeElement;
  byId("panes").classList.toggle("stepping", state === "stepping");
  for (const part of [byId("stepping"), /** @type {HTMLElement} */ (byId("stack").parentElement)]) part.hidden = state !== "stepping";
  byId("step").textContent = state === "stepping" ? "Restart" : "Step";
  byId("stop").toggleAttribute("disabled", state === "idle");
  if (state === "idle" && focused?.matches("#stop, #stepping *")) byId("run").focus();
}

function stop() {
  if (session) say("Stopped.");
  session?.end();
  session = undefined;
  enter("idle");
  views.showPlace(null);
}

function begin() {
  stop();
  return (session = new Session(editor.content(), output, (place) => views.showPlace(place)));
}

async function run() {
  const started = begin();
  enter("running");
  await started.run();
  if (session !== started) return;
  session = undefined;
  enter("idle");
}

/** Starts to step if need be. @param {Unit} unit @param {boolean} isForward */
function step(unit, isForward) {
  const { lineBreakpoints, addressBreakpoints } = editor.breakpoints();
  const breakpoints = { lineBreakpoints, addressBreakpoints: [...addressBreakpoints, ...views.breakpoints] };
  if (session && isStepping()) return session.step(unit, isForward, breakpoints);
  begin().step(unit, isForward, breakpoints);
  if (byId("panes").matches(".stale")) return;
  enter("stepping");
  if (unit === "breakpoint" && isForward) session?.step(unit, isForward, breakpoints);
}

async function format() {
  const { text, isListing } = editor.content();
  const tidy = isListing ? text : await compiler.ask("format", text);
  if (tidy !== undefined && tidy !== text && text === editor.content().text) editor.tidy(tidy);
  say(tidy === undefined ? "A script with syntax errors cannot be formatted." : "Formatted.");
}

async function share() {
  const link = /** @type {HTMLInputElement} */ (byId("link"));
  [link.value, link.hidden] = [await linkTo(editor.content()), false];
  history.replaceState(null, "", link.value);
  link.select();
  say("Copy the link above.");
  navigator.clipboard?.writeText(link.value).then(() => say("The link is copied."), () => {});
}

/** The listing is made afresh only if the script has changed, so that edits to it survive a look at the script. */
async function editListing() {
  const script = editor.content();
  if (script.isListing) return;
  const isCurrent = recall("listed-script") === script.text;
  const text = isCurrent ? (recall("listing") ?? "") : await compiler.ask("disassemble", await compiler.ask("compile", script));
  editor.load({ text, isListing: true });
  remember("listed-script", script.text);
}

/** @param {File | undefined} file */
async function open(file) {
  if (file) editor.load(await files.open(compiler, file));
}

function edited() {
  const { text, isListing } = editor.content();
  byId("panes").classList.toggle("of-listing", isListing);
  [byId("show-script").ariaPressed, byId("show-listing").ariaPressed] = [String(!isListing), String(isListing)];
  byId("format").toggleAttribute("disabled", isListing);
  // The editor takes no change while it tells of one.
  queueMicrotask(() => (isStepping() ? stop() : views.showPlace(null)));
  reporting(() => views.refresh())();
  if (!isOwnText) return;
  byId("link").hidden = true;
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
  const shown = isListing ? "listing" : "script";
  if (!(remember(shown, text) && remember("shown", shown))) say("The browser will not keep this text over a reload.");
}

async function showLinkedText() {
  const shared = await sharedIn(location.hash);
  isOwnText = false;
  if (shared) editor.load(shared);
  isOwnText = true;
}

function listExamples() {
  const menu = /** @type {HTMLSelectElement} */ (byId("examples"));
  for (const [label, examples] of Object.entries(EMBEDDED.examples)) {
    const group = menu.appendChild(Object.assign(document.createElement("optgroup"), { label }));
    group.append(...examples.map(({ name }) => new Option(name.replaceAll("_", " "), name)));
  }
  menu.addEventListener("change", () => {
    const example = Object.values(EMBEDDED.examples).flat().find(({ name }) => name === menu.value);
    if (!example) return;
    stop();
    output.replace([]);
    editor.load({ text: example.text, isListing: false });
    say("Undo brings your own script back.");
  });
}

/** @type {Record<string, () => unknown>} */
const ACTIONS = {
  run,
  stop: () => session?.cancelStep() || stop(),
  format,
  share,
  step: () => (stop(), step("instruction", true), isStepping() && byId("instruction").focus()),
  download: () => files.download(compiler, editor.content()),
  open: () => byId("file").click(),
  "show-script": () => editor.show(false),
  "show-listing": editListing,
};
for (const unit of /** @type {const} */ (["instruction", "line", "breakpoint"])) {
  ACTIONS[unit] = () => step(unit, true);
  ACTIONS[`back-${unit}`] = () => step(unit, false);
}
for (const [id, action] of Object.entries(ACTIONS)) byId(id).addEventListener("click", reporting(action));

/** @param {KeyboardEvent} event @returns {string | undefined} */
function actionFor({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  if (ctrlKey || metaKey) return { Enter: "run", ".": "stop" }[key];
  if (altKey) return shiftKey && code === "KeyF" ? "format" : undefined;
  const unit = { F10: "instruction", F7: "line", F8: "breakpoint" }[key];
  return unit && (shiftKey ? `back-${unit}` : unit);
}

/** Takes an event from the editor, which has its own ideas about keys and dropped files. @param {Event} event */
function claim(event) {
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  claim(event);
  reporting(ACTIONS[action])();
}, true);
addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && claim(event), true);
addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (file) claim(event);
  reporting(open)(file);
}, true);
const chooser = /** @type {HTMLInputElement} */ (byId("file"));
chooser.addEventListener("change", () => reporting(open)(chooser.files?.[0]).then(() => (chooser.value = "")));
addEventListener("hashchange", reporting(showLinkedText));

switchThemeWith(byId("theme"));
listExamples();
editor.show(recall("shown") === "listing");
editor.onEdit = edited;
edited();
isOwnText = true;
reporting(() => compiler.ask("format", "").then(() => say("Ready.")).then(showLinkedText))();
