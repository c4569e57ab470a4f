// The extension's own code, with stand-ins for VS Code and the language client, and the real `cuewire`.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const vm = require("node:vm");
const manifest = require("../package.json");
const { findProgram } = require("../src/program");
const { CUEWIRE } = require("./common");

const FOLDER = { uri: { fsPath: path.dirname(CUEWIRE) } };

/** @param {string} setting */
async function activated(setting) {
  /** @type {Record<string, any>} */
  const editor = { setting, log: [], commands: {} };
  const vscode = {
    workspace: {
      workspaceFolders: [FOLDER],
      getConfiguration: () => ({ get: () => editor.setting }),
      onDidChangeConfiguration: (/** @type {Function} */ listener) => (editor.changed = listener),
    },
    window: {
      createOutputChannel: () => ({}),
      showErrorMessage: async (/** @type {string} */ message) => void editor.log.push(message),
      get activeTextEditor() {
        return editor.active;
      },
    },
    commands: { registerCommand: (/** @type {string} */ id, /** @type {Function} */ run) => (editor.commands[id] = run) },
    debug: {
      registerDebugConfigurationProvider: (/** @type {string} */ type, /** @type {object} */ provider) =>
        (editor[type] = { ...editor[type], ...provider }),
      registerDebugAdapterDescriptorFactory: (/** @type {string} */ type, /** @type {object} */ factory) =>
        (editor[type] = { ...editor[type], ...factory }),
    },
    DebugAdapterExecutable: Array,
  };
  class LanguageClient {
    /** @param {any[]} given */
    constructor(...given) {
      this.start = async () => editor.log.push([given[2].command, ...given[2].args]);
      this.dispose = async () => editor.log.push("stopped");
    }
  }
  /** @type {Record<string, object>} */
  const standIns = { vscode, "vscode-languageclient/node": { LanguageClient } };
  const file = require.resolve("../src/extension");
  const load = (/** @type {string} */ name) => standIns[name] ?? createRequire(file)(name);
  vm.compileFunction(fs.readFileSync(file, "utf8"), ["require", "module"])(load, editor);
  await editor.exports.activate({ subscriptions: [] }).started;
  return editor;
}

test("the setting may be relative, quoted, or start at the home or workspace folder", async () => {
  const [folder, name] = [path.dirname(CUEWIRE), path.basename(CUEWIRE)];
  const fromHome = `~/${path.relative(os.homedir(), CUEWIRE)}`;
  for (const setting of [CUEWIRE, ` "${CUEWIRE}"`, `./${name}`, `\${workspaceFolder}/${name}`, fromHome]) {
    assert.equal(await findProgram(setting, folder), CUEWIRE);
  }
});

test("an empty setting looks on the PATH", async (context) => {
  const before = process.env.PATH;
  context.after(() => (process.env.PATH = before));
  process.env.PATH = path.dirname(CUEWIRE);
  assert.equal(await findProgram("", undefined), "cuewire");
});

test("another program is refused", async () => {
  await assert.rejects(findProgram(process.execPath, undefined), /is another program/);
});

test("a missing program is reported, and the server starts once the setting is right", async () => {
  const editor = await activated("./missing");
  assert.match(editor.log.pop(), /missing": there is no such program.*cuewire\.path/);
  editor.setting = CUEWIRE;
  await editor.changed({ affectsConfiguration: (/** @type {string} */ name) => name === "cuewire.path" });
  assert.deepEqual(editor.log, [[CUEWIRE, "lsp"]]);
});

test("each server is stopped before the next starts", async () => {
  const editor = await activated(CUEWIRE);
  const restart = editor.commands[manifest.contributes.commands[0].command];
  await Promise.all([restart(), restart(), editor.exports.deactivate()]);
  assert.deepEqual(editor.log, Array(3).fill([[CUEWIRE, "lsp"], "stopped"]).flat());
});

test("debugging runs `cuewire dap` on the folder, or else the open script", async () => {
  const editor = await activated(CUEWIRE);
  const { createDebugAdapterDescriptor, resolveDebugConfiguration } = editor[manifest.contributes.debuggers[0].type];
  const cwd = FOLDER.uri.fsPath;
  assert.deepEqual(await createDebugAdapterDescriptor({ workspaceFolder: FOLDER }), [CUEWIRE, ["dap"], { cwd }]);

  const launch = { type: "cuewire", request: "launch", name: "Run the scripts", program: cwd, cwd };
  assert.deepEqual(resolveDebugConfiguration(FOLDER, { noDebug: true }), { ...launch, noDebug: true });
  const attach = { type: "cuewire", request: "attach", name: "Game" };
  for (const given of [attach, { ...launch, program: "a.cw", cwd: "b" }]) {
    assert.deepEqual(resolveDebugConfiguration(FOLDER, given), given);
  }
  assert.throws(() => resolveDebugConfiguration(undefined, {}), /nothing to run/);
  editor.active = { document: { languageId: "cuewire", uri: { fsPath: "open.cw" } } };
  assert.equal(resolveDebugConfiguration(undefined, {}).program, "open.cw");
});
