// Runs the grammar on the engine that VS Code uses.

const assert = require("node:assert");
const fs = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const { Registry } = require("vscode-textmate");

test("each kind of token gets its scope", async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")).buffer);
  const registry = new Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => require("./zengl.tmLanguage.json") });
  const grammar = await registry.loadGrammar("source.zengl");
  const line = "struct T int n; endstruct fun 加(a) for(v in a) print 'it\\'s' + 0xFF, null; endfor endfun " +
    "try throw P{inc: r'\\', g: x => x.use}; catch(e) outer n; f'{{{y ? {k: 1} : 2.5:.2f} end'; endtry // done";
  const tokens = grammar.tokenizeLine(line).tokens;
  const scopes = new Map(tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1)]));
  for (const [text, scope] of Object.entries({
    int: "support.type",
    加: "entity.name.function",
    in: "keyword.control",
    "\\'": "constant.character.escape",
    s: "string.quoted.single",
    "0xFF": "constant.numeric",
    null: "constant.language",
    endfun: "storage.type",
    throw: "keyword.control",
    P: "entity.name.type.class",
    inc: "variable.other.property",
    use: "variable.other.property",
    "\\": "string.quoted.raw",
    "=>": "storage.type",
    outer: "storage.type",
    "{{": "constant.character.escape",
    2.5: "constant.numeric",
    ":.2f": "constant.other.placeholder",
    " end": "string.interpolated",
    "// done": "comment.line.double-slash",
  })) {
    assert.equal(scopes.get(text), `${scope}.zengl`, text);
  }
});
