// The explorer page in real Chromium. ZENGL names the program, and CHROMIUM the browser if it is not on the PATH.
// With SCREENSHOT=file.png, the picture for the manual is taken too.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "explorer-"));
const problems = [];
let browser;

before(async () => {
  const onPath = process.env.PATH.split(path.delimiter).map((each) => path.join(each, "chromium")).find(fs.existsSync);
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
  assert.deepEqual(problems, []);
});

async function open(script, { flags = [], name = "main", fails = false, ...options } = {}) {
  fs.writeFileSync(path.join(folder, `${name}.zl`), script);
  assert.equal(spawnSync(process.env.ZENGL, ["explore", `${name}.zl`, ...flags], { cwd: folder }).status, Number(fails));
  const page = await browser.newPage({ viewport: { width: 1500, height: 860 }, ...options });
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", () => problems.push("the script's text ran"));
  page.on("request", (request) => request.url().startsWith("file:") || problems.push(request.url()));
  await page.goto(pathToFileURL(path.join(folder, `${name}.html`)).href);
  await page.waitForSelector("#listing .row");
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const token = (page, text) => page.locator("#source [data-node]").getByText(text, { exact: true }).first();
const QUEENS = fs.readFileSync(path.join(__dirname, "../../../../examples/queens.zl"));
const LOOP = "total = 0;\nfor(i = 0; i < 3; i++)\n    total += i * 7;\nendfor\nfun half(n) return n / 2; endfun\n";

test("pointing at source marks its parts in every pane", async () => {
  const page = await open(LOOP);
  await token(page, "*").hover();
  assert.deepEqual(await texts(page, "#tree .pointed-strong"), ["Binary *"]);
  assert.deepEqual(await texts(page, "#listing .pointed-soft"), ["10MOV AX (1);  // i", "11MOV BX 7;"]);
  assert.match((await texts(page, "#lowered .pointed-strong")).join(), /i \* 7/);
  assert.equal(await page.locator("#flow .pointed-strong").count(), 1);
});

test("an instruction explains itself and marks its source; a symbol marks its uses", async () => {
  const page = await open(LOOP);
  await page.locator("#listing").getByText("DIVIDE").click();
  assert.match(await page.textContent("footer"), /DIVIDE AX = AX \/ BX/);
  assert.deepEqual(await texts(page, "#source .strong"), ["/"]);
  assert.equal(await page.locator("#function option:checked").textContent(), "fun half");
  await page.locator("#symbols").getByText("total").click();
  assert.deepEqual(await texts(page, "#source .strong"), ["total", "total"]);
});

test("jumps are links, and the graph has the loop", async () => {
  const page = await open(LOOP);
  assert.equal(await page.locator("#flow .edge.backward").count(), 1);
  const link = page.locator("#listing a").first();
  const target = await link.textContent();
  await link.click();
  await page.waitForSelector(`#listing .strong[data-address="${target}"]`);
  await page.goBack();
  await page.waitForSelector("#listing .strong:has-text('JE')");
});

test("the keyboard does it all", async () => {
  const page = await open(LOOP);
  const press = async (keys) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
  };
  await press("Tab Tab Tab ArrowDown ArrowRight");
  assert.deepEqual(await texts(page, "#source .strong"), ["total"]);
  await press(`Tab Tab Tab Home ${"ArrowDown ".repeat(7)}Enter`);
  await page.waitForSelector("#listing .strong[data-address='19']");
  await press("Escape");
  assert.equal(await page.locator(".strong").count(), 0);
  await press("ArrowUp");
  await page.waitForSelector("#listing .strong[data-address='18']");
  await press("Tab Tab Tab End");
  const blocks = await page.locator("#flow .block").evaluateAll((all) => all.map((block) => block.dataset.address));
  await page.waitForSelector(`#flow .strong[data-address="${blocks.at(-1)}"]`);
  await press("Home ArrowDown Enter");
  await page.waitForSelector("#listing .strong[data-address='19']");
});

test("the script's text stays text", async () => {
  const markup = "</script><img src=x onerror=alert(1)><!--";
  const page = await open(`// ${markup}\r\nprint '${markup} 中文';`, { name: "a&lt;b" });
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(await texts(page, "#source .row"), [`1// ${markup}`, `2print '${markup} 中文';`]);
  assert.equal(await page.title(), "a&lt;b.zl - zengl explorer");
});

test("light and dark follow the system and the button", async () => {
  const page = await open("", { colorScheme: "dark" });
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.ok((await brightness()) < 60);
  await page.click("#theme");
  assert.ok((await brightness()) > 200);
  await page.reload();
  assert.ok((await brightness()) > 200);
});

test("a long script builds only what is in view", async () => {
  const page = await open("if(a < 5)\n    a += 1;\nendif\n".repeat(3400) + "print 'last';");
  await page.focus("#source");
  await page.keyboard.press("End");
  assert.match((await texts(page, "#listing .strong")).join(), /print "last"/);
  assert.equal(await page.locator("#flow .strong").count(), 1);
  assert.ok((await page.locator("*").count()) < 6000);
});

test("a profile shows heat", async () => {
  const page = await open(QUEENS, { flags: ["--profile"], name: "queens", deviceScaleFactor: 1.25 });
  assert.equal(await page.locator("#source .row:has-text('def SIZE') .hot").count(), 0);
  assert.match(await page.locator("#source .row:has-text('shift == 0') .hot").getAttribute("title"), /\d instructions run/);
  await page.locator("#source [data-node]").getByText("==", { exact: true }).nth(1).click();
  await page.locator("#listing .strong").first().hover();
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

const FUNCTIONS = "def N 2;\nfun pick(n)\n    switch(n) case 1: return N; case 5: return 7; endswitch\n    return 0;\nendfun\nprint pick(N);\n";
const shownFunction = (page) => page.locator("#function option:checked").textContent();

test("a function's name, its dead code and a jump to it all lead to that function", async () => {
  const page = await open(FUNCTIONS);
  assert.deepEqual(await texts(page, "#listing .heading"), ["fun pick", "top level"]);
  for (const target of [token(page, "pick"), page.locator("#symbols").getByText("pick"), page.locator("#listing").getByText("RET", { exact: true })]) {
    await page.selectOption("#function", "top level");
    await target.click();
    assert.equal(await shownFunction(page), "fun pick");
  }
  assert.deepEqual(await texts(page, "#lowered .strong, #lowered .soft"), []);
  assert.match(await page.textContent("footer"), /never reached/);
  await page.locator("#listing .row:has-text('// pick') a").click();
  assert.deepEqual(await texts(page, "#lowered .strong"), ["0enter"]);
});

test("a def marks its uses, and keys choose among the targets of a switch", async () => {
  const page = await open(FUNCTIONS);
  await page.locator("#source").getByText("def").click();
  assert.equal((await texts(page, "#listing .strong")).filter((row) => row.includes("MOV AX 2")).length, 2);
  await page.locator("#listing").getByText("SWITCH").click();
  for (const key of ["ArrowLeft", "Enter"]) await page.keyboard.press(key);
  assert.match((await texts(page, "#listing .strong")).join(), /MOV AX 7/);
});

test("the search and the list of hot lines reach rows that are out of view", async () => {
  const page = await open(`${"a = 1;\n".repeat(2000)}for(i = 0; i < 99; i++) a++; endfor\n${"a = 2;\n".repeat(2000)}needle = 1 / 0;`, { flags: ["--profile"], fails: true });
  await page.keyboard.press("/");
  await page.keyboard.type("needle");
  assert.deepEqual([await page.textContent("#found"), await texts(page, "#source .cursor .gutter")], ["1 of 1", ["4002"]]);
  await page.selectOption("#hottest", { index: 1 });
  assert.deepEqual(await texts(page, "#source .cursor .gutter"), ["2001"]);
  assert.match(await page.textContent("#remark"), /cut short: .*division by zero/);
});

test("on a phone each pane has the whole width, and scrolls sideways to a mark", async () => {
  const page = await open(`x = ${"1 + ".repeat(40)}2 * y;`, { viewport: { width: 390, height: 800 } });
  await page.locator("#tree").focus();
  for (const key of ["End", "ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  const { x } = await page.locator("#source .strong").boundingBox();
  assert.ok(x > 0 && x < 390 && (await page.locator("#source").boundingBox()).width > 370);
});
