// node build.js FOLDER [--serve]: writes the site, from the bindings that .ci/playground has made.
//
// The worker and the WebAssembly travel inside the one script, so the page also works when it is opened as a file.

import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import { initSync, inspect } from "./bindings/zengl_playground.js";

const [folder, serve] = process.argv.slice(2);
const here = (/** @type {string} */ name) => path.join(import.meta.dirname, name);
const wasm = fs.readFileSync(here("bindings/zengl_playground_bg.wasm"));

/** The scripts of a folder that a browser can run: no other file, and no module that it lacks. @param {string} from */
function examples(from) {
  const names = fs.readdirSync(from).filter((name) => /^[^_].*\.zl$/.test(name)).sort();
  const scripts = names.map((name) => ({ name: path.basename(name, ".zl"), text: fs.readFileSync(path.join(from, name), "utf8") }));
  return scripts.filter(({ text }) => JSON.parse(inspect(text, false)).data && !/\bfopen\(|File\(|\bfile[A-Z]\w*\(|\bosArgs\(|bltMustache/.test(text));
}

initSync({ module: wasm });
/** @type {esbuild.BuildOptions} */
const common = { bundle: true, minify: true, format: "iife", target: "es2022", legalComments: "eof", define: { "import.meta.url": '""' } };
const worker = await esbuild.build({ ...common, entryPoints: [here("src/worker.js")], write: false });
const embedded = {
  worker: worker.outputFiles?.[0].text,
  wasm: gzipSync(wasm, { level: 9 }).toString("base64url"),
  examples: { "To step through": examples(here("examples")), Programs: examples(here("../../../examples")) },
};
const site = await esbuild.context({
  ...common,
  entryPoints: { playground: here("src/main.js"), style: here("src/playground.css"), index: here("src/index.html") },
  loader: { ".html": "copy" },
  define: { EMBEDDED: JSON.stringify(embedded) },
  outdir: folder,
});
await site.rebuild();
if (serve) {
  const { port } = await site.serve({ servedir: folder, host: "127.0.0.1" });
  console.log(`The playground is at http://127.0.0.1:${port}/ until Ctrl-C.`);
} else {
  await site.dispose();
}
