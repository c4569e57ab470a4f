// Checks what is in `cuewire.vsix`, once `npm run package` has made it.

const assert = require("node:assert/strict");
const path = require("node:path");
const vm = require("node:vm");
const { unzipSync, strFromU8 } = require("fflate");

const files = unzipSync(require("node:fs").readFileSync(path.join(__dirname, "../cuewire.vsix")));
const read = (/** @type {string} */ name) => strFromU8(files[path.posix.join("extension", name)]);

/** @type {typeof import("../package.json")} */
const { main, contributes } = JSON.parse(read("package.json"));
const settings = [
  ...contributes.grammars.map((grammar) => grammar.path),
  ...contributes.languages.flatMap((language) => language.configuration ?? []),
];
const expected = [main, ...settings, "package.json", "readme.md"].map((name) => path.posix.join("extension", name));
assert.deepEqual(Object.keys(files).sort(), ["[Content_Types].xml", "extension.vsixmanifest", ...expected].sort());
settings.forEach((name) => JSON.parse(read(name)));

// There is no `node_modules` in it, so it must load with only Node's own modules and VS Code's.
const vscode = new Proxy({}, { get: () => class {} });
const load = (/** @type {string} */ name) => (name === "vscode" ? vscode : require(name.replace(/^(node:)?/, "node:")));
const bundle = { exports: {} };
vm.compileFunction(read(main), ["require", "module", "exports"])(load, bundle, bundle.exports);
assert.deepEqual(Object.keys(bundle.exports), ["activate", "deactivate"]);
