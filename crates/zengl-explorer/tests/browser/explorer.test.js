// The explorer page in real Chromium. ZENGL names the program, and CHROMIUM the browser if it is not on the PATH.
// With SCREENSHOT=file.png, the picture for the manual is taken too.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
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

async function open(script, { flags = [], name = "main", ...options } = {}) {
  fs.writeFileSync(path.join(folder, `${name}.zl`), script);
  execFileSync(process.env.ZENGL, ["explore", `${name}.zl`, ...flags], { cwd: folder });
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
  await press("Tab Tab ArrowDown ArrowRight ArrowRight");
  assert.deepEqual(await texts(page, "#source .strong"), ["total"]);
  await press(`Tab Tab Tab Home ${"ArrowDown ".repeat(7)}Enter`);
  await page.waitForSelector("#listing .strong[data-address='19']");
  await press("Escape");
  assert.equal(await page.locator(".strong").count(), 0);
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
  const script = fs.readFileSync(path.join(__dirname, "../../../../examples/queens.zl"));
  const page = await open(script, { flags: ["--profile"], name: "queens", deviceScaleFactor: 1.25 });
  assert.equal(await page.locator("#source .row:has-text('def SIZE') .hot").count(), 0);
  assert.match(await page.locator("#source .row:has-text('shift == 0') .hot").getAttribute("title"), /\d instructions run/);
  await page.locator("#source [data-node]").getByText("==", { exact: true }).nth(1).click();
  await page.locator("#listing .strong").first().hover();
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});
