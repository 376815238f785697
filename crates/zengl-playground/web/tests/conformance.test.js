// The conformance cases on the WebAssembly build, but for those that need files, patterns or a program's arguments.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { initSync, inspect, Run } from "../bindings/zengl_playground.js";

const CASES = process.env.CASES ?? path.join(import.meta.dirname, "../../../../tests/conformance");
const NEEDS_SYSTEM = /^\s*inc\s|\buse\b[^;]*\b(pcre|ffi|file|http)\b|\b(fopen|remove|rename|tmpfile|blt\w*File\w*|bltMkdir|bltUnlink|bltStat|osEnv|osRun|osIsDir|osListDir|file[A-Z]\w*)\(/m;

initSync({ module: fs.readFileSync(path.join(import.meta.dirname, "../bindings/zengl_playground_bg.wasm")) });

/** @param {string} text @param {Buffer} input @returns {{printed: Buffer, ending: import("../src/engine.js").Ending}} */
function run(text, input) {
  /** @type {Buffer[]} */
  const printed = [];
  let slept = 0;
  const host = {
    now: () => Date.now() + slept,
    sleep: (/** @type {number} */ milliseconds) => (slept += milliseconds + 1),
    write: (/** @type {number} */ channel, /** @type {Uint8Array} */ bytes) => channel === 0 && printed.push(Buffer.from(bytes)),
  };
  const world = { seed: Array(32).fill(7), input: [...input], hasInputEnded: true };
  const ending = JSON.parse(new Run(text, false, host).attempt(JSON.stringify(world)));
  return { printed: Buffer.concat(printed), ending };
}

for (const name of fs.readdirSync(CASES, { recursive: true, encoding: "utf8" }).filter((each) => each.endsWith(".zl") && !/(^|[\\/])_/.test(each)).sort()) {
  const beside = (/** @type {string} */ suffix) => {
    const file = path.join(CASES, name.replace(/zl$/, suffix));
    return fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
  };
  // The playground has one name for every script.
  const text = new TextDecoder().decode(beside("zl")).replaceAll(`'${path.basename(name)}'`, "'main.zl'");
  test(name, { skip: NEEDS_SYSTEM.test(text) && "it needs an operating system" }, () => {
    const [phase, place = ""] = beside("err").toString().trim().split(" ");
    const line = Number(place.split(":").at(-1));
    if (phase === "compile") {
      /** @type {import("../src/engine.js").Inspection} */
      const { problems, data } = JSON.parse(inspect(text, false));
      return assert.ok(!data && problems.some(({ from }) => from[0] === line), JSON.stringify(problems));
    }
    const { printed, ending } = run(text, beside("in"));
    if (phase === "run") assert.match(ending.kind === "failed" ? ending.message : "", new RegExp(`main.zl:${line}:`));
    else assert.deepEqual(ending, { kind: "exited", status: Number(beside("status").toString()) });
    assert.equal(printed.toString("latin1").replaceAll("main.zl", path.basename(name)), beside("out").toString("latin1"));
  });
}
