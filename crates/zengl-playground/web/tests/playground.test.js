// The built site in real Chromium. PLAYGROUND names its folder, and CHROMIUM the browser if it is not on the PATH.
// With SCREENSHOTS=FOLDER, a picture is taken of each state.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

const site = process.env.PLAYGROUND ?? "";
const server = await esbuild.context({});
const address = `http://127.0.0.1:${(await server.serve({ servedir: site, host: "127.0.0.1", port: 0 })).port}/`;
/** @type {string[]} */
const problems = [];
/** @type {Browser} */
let browser;

before(async () => {
  const onPath = process.env.PATH?.split(path.delimiter).map((each) => path.join(each, "chromium")).find(fs.existsSync);
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await Promise.all([browser.close(), server.dispose()]);
  assert.deepEqual(problems, []);
});

/** @param {import("node:test").TestContext} t @param {BrowserContextOptions & {script?: string, url?: string}} options */
async function open(t, { script, url = address, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, ...options });
  t.after(() => page.close());
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60_000));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", () => problems.push("the script's text ran"));
  page.on("request", (request) => [address, "blob:", "file:"].some((start) => request.url().startsWith(start)) || problems.push(request.url()));
  await page.goto(url);
  await page.waitForSelector("#listing .row");
  if (script !== undefined) await replaceText(page, script);
  return page;
}

/** @param {Page} page @param {string} text */
async function replaceText(page, text) {
  await page.focus(".cm-content");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

/** @param {Page} page @param {string} selector @param {string | RegExp} hasText */
const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
/** @param {Page} page */
const editorText = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");
/** @param {Page} page @param {string} selector */
const rows = (page, selector) => page.locator(`${selector} tr`).evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent).filter(Boolean).join(" ")));
/** @param {Page} page @param {string} name */
const picture = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
/** @param {Page} page @param {string} keys @param {number} moment */
async function stepTo(page, keys, moment) {
  for (const key of keys.split(" ")) await page.keyboard.press(key);
  await shows(page, "#moment", `after ${moment} instruction`);
}

test("the download is under 2 MB", () => {
  const size = fs.readdirSync(site).reduce((sum, name) => sum + gzipSync(fs.readFileSync(path.join(site, name))).length, 0);
  assert.ok(size < 2_000_000, `${size} bytes`);
});

test("it runs when opened as a file", async (t) => {
  const page = await open(t, { url: pathToFileURL(path.join(site, "index.html")).href });
  await page.click("#run");
  await shows(page, "#output", "total: 42");
  await page.locator(".cm-line:has-text('size =')").getByText("width").click();
  await shows(page, "#listing .strong", "width");
  await picture(page, "run");
});

test("the panes and the problems follow what is typed, and Format tidies it", async (t) => {
  const page = await open(t, { script: "print '名😀'+(6*" });
  await shows(page, "#problem", "Line 1");
  await page.waitForSelector(".cm-content .string");
  await picture(page, "error");
  await page.keyboard.type("7);");
  await shows(page, "#listing", "MOV BX 7");
  await shows(page, "#tree", "Binary *");
  assert.deepEqual([await page.isHidden("#problem"), await page.locator(".cm-content .number").allTextContents()], [true, ["6", "7"]]);
  await page.keyboard.press("Alt+Shift+F");
  await shows(page, ".cm-content", "print '名😀' + (6 * 7);");
});

test("the quiz takes typed answers", async (t) => {
  const page = await open(t);
  await page.selectOption("#examples", "quiz");
  await page.click("#run");
  for (const answer of ["疑是地上霜", "李白", "孟浩然", "更上一层楼"]) {
    await shows(page, "#status", "Waiting");
    await page.fill("#input", answer);
    await picture(page, "input");
    await page.keyboard.press("Enter");
    await shows(page, "#output .input", answer);
  }
  await shows(page, "#status", "Finished.");
  assert.match((await page.textContent("#output")) ?? "", /^唐诗小问答[^唐]*> 李白\n不对[^]*25 \/ 30\n$/);
});

test("input changes neither the random numbers nor the times that came before it", async (t) => {
  const page = await open(t, { script: "use builtin, os; a = bltRandom() + osClock() + osClock(); bltSleep(0.02); print a; read(); print a;" });
  await page.click("#run");
  await page.click("#end-input");
  await shows(page, "#status", "Finished.");
  assert.match((await page.textContent("#output")) ?? "", /^(.+\n)\1$/);
});

test("an endless loop and a flood leave the page alive, and Stop ends them", async (t) => {
  const page = await open(t, { script: "print 'a'; print 'b'; while(1) endwhile" });
  await page.click("#run");
  await shows(page, "#output", /^a\nb\n$/);
  await page.click("#stop");
  await replaceText(page, "while(1) print n++; endwhile");
  await page.keyboard.press("Control+Enter");
  await page.waitForSelector("#dropped");
  await page.click("#stop");
  await shows(page, "#status", "Stopped.");
  assert.ok(((await page.textContent("#output")) ?? "").length <= 100_000);
  await page.keyboard.press("F8");
  await shows(page, "#moment", "after 0");
  await page.click("#stop");
  await stepTo(page, "F10", 1);
});

test("errors name their place, and so do what a browser lacks and the end of memory", async (t) => {
  const page = await open(t);
  for (const [script, message] of /** @type {const} */ ([
    ["fun f() return 1 / 0; endfun\nf();", /in f at main.zl:1:18\s+in the top level at main.zl:2/],
    ["use pcre;", /a browser cannot have the module `pcre`/],
    ["use stdio; fopen('a', 'r');", /files.* not available/],
    ["s = 'x'; while(1) s += s; endwhile", /memory/],
    ["fun f() f(); endfun f();", /nested too deeply|memory/],
  ])) {
    await replaceText(page, script);
    await page.click("#run");
    await shows(page, "#output .errors", message);
  }
});

test("stepping draws a call's frame, marks what changed, and goes back to the same picture", async (t) => {
  const page = await open(t, { script: "fun add(a, b)\n    sum = a + b;\n    return sum;\nendfun\nx = add(40, 2);\nprint x;", deviceScaleFactor: 1 });
  await shows(page, "#listing", "// sum");
  await stepTo(page, "F10", 0);
  await stepTo(page, "F10 F10", 2);
  assert.equal(await page.textContent("#sentence"), "PUSH ARG saved ARG, which is 0, on the stack.");
  await stepTo(page, "F7 F10 F10 F10", 17);
  assert.equal(await page.textContent("#sentence"), "PLUS computed 40 + 2 and left 42 in AX.");
  assert.deepEqual(await page.locator("#registers .changed").allTextContents(), ["AX42"]);
  const frame = ["add", "0 saved ARG 0", "1 saved LOC 0", "2 arg(0) a 40 ← ARG, ARGTMP", "3 arg(1) b 2", "4 return address 21", "5 loc(0) sum unset ← LOC", "6 (top)"];
  assert.deepEqual((await rows(page, "#stack")).slice(1), frame);
  const machine = await page.innerHTML(".machine");
  await page.keyboard.press("F8");
  await shows(page, "#status", "Finished.");
  assert.deepEqual([await page.textContent("#output"), await rows(page, "#globals")], ["42\n", ["(0) x 42"]]);
  await stepTo(page, "Shift+F7 Shift+F7 Shift+F10", 17);
  assert.deepEqual([await page.innerHTML(".machine"), await page.textContent("#output")], [machine, ""]);
});

test("breakpoints on lines and on instructions stop in both directions", async (t) => {
  const page = await open(t, { deviceScaleFactor: 1.25 });
  await page.locator(".cm-lineNumbers").getByText("4", { exact: true }).click();
  for (const [key, size] of [["F8", 7], ["F8", 14], ["F8", 21], ["Shift+F8", 14]]) {
    await page.keyboard.press(String(key));
    await shows(page, "#sentence", `Line 3 ran 4 instructions and set size to ${size}.`);
  }
  await page.locator("#listing .row:has-text('TIMES') .gutter").click();
  await page.keyboard.press("F8");
  await shows(page, "#listing .next", "TIMES");
  await page.keyboard.press("F10");
  await shows(page, "#sentence", "computed 3 * 7");
  await picture(page, "playground");
});

test("a script that is stepped can be given input", async (t) => {
  const page = await open(t, { script: "use builtin;\nname = read();\nprint name;" });
  await shows(page, "#listing", "// name");
  await page.keyboard.press("F8");
  await page.fill("#input", "Ada");
  await page.keyboard.press("Enter");
  await shows(page, "#output", /^Ada\nAda\n$/);
});

test("a listing can be edited and run, and the verifier points at its line", async (t) => {
  const page = await open(t, { script: "print 6 * 7;" });
  await page.click("#show-listing");
  await shows(page, ".cm-content", "TIMES");
  const listing = await editorText(page);
  await replaceText(page, listing.replace("TIMES", "POP AX"));
  await shows(page, "#problem", new RegExp(`^Line ${listing.split("\n").findIndex((line) => line.includes("TIMES")) + 1}: `));
  await picture(page, "listing");
  await replaceText(page, listing.replace("TIMES", "PLUS"));
  await page.click("#run");
  await shows(page, "#output", "13");
});

test("a .zlc can be downloaded and dropped in, and a damaged one is refused", async (t) => {
  const page = await open(t);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const bytes = [...fs.readFileSync(await download.path())];
  const drop = async (/** @type {number[]} */ content) => {
    const dataTransfer = await page.evaluateHandle((all) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(all)], "a.zlc"));
      return transfer;
    }, content);
    await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  };
  await drop(bytes.slice(0, -1));
  await shows(page, "#output .errors", "cannot open a.zlc");
  await drop(bytes);
  await shows(page, ".cm-content", "FUNARG 2");
  await page.click("#run");
  await shows(page, "#output", "total: 42");
});

test("the script survives a reload, and a link shares it as text", async (t) => {
  const script = "print '</script><img src=x onerror=alert(1)> 中文';";
  const page = await open(t, { script });
  await page.reload();
  await shows(page, "#listing", "<img");
  await page.click("#share");
  await page.waitForSelector("#link");
  const url = await page.inputValue("#link");
  const other = await open(t, { url });
  await shows(other, "#listing", "<img");
  await other.click("#run");
  await shows(other, "#output", "<img src=x");
  assert.deepEqual([await editorText(other), await other.locator("img[src=x]").count()], [script, 0]);
  await shows(await open(t, { url: url.slice(0, -9) }), "#output .errors", "The link is damaged");
});

test("it fits a phone, in the dark", async (t) => {
  const page = await open(t, { viewport: { width: 390, height: 844 }, colorScheme: "dark", hasTouch: true });
  await picture(page, "phone");
  await page.tap("#step");
  await page.tap("#line");
  await page.tap("#line");
  await shows(page, "#sentence", "set total to 0");
  await picture(page, "phone-stepping");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  assert.ok(await page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)?.[0]) < 60));
});
