// Connects VS Code to `cuewire lsp` and `cuewire dap`.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findProgram } = require("./program");

const LANGUAGES = ["cuewire", "cuewire-graph"];

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops take turns, so that no two servers run at once. */
let lastTurn = Promise.resolve();

function program() {
  const setting = vscode.workspace.getConfiguration("cuewire").get("path", "");
  return findProgram(setting, vscode.workspace.workspaceFolders?.[0]?.uri.fsPath);
}

/** @param {() => Promise<void>} work */
function inTurn(work) {
  lastTurn = lastTurn.then(work).catch((/** @type {Error} */ error) => void report(error));
  return lastTurn;
}

/** @param {Error} error */
async function report(error) {
  if (await vscode.window.showErrorMessage(error.message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "cuewire.path");
  }
}

async function stopServer() {
  const old = client;
  client = undefined;
  // A server that has hung is ended all the same, and that is no reason not to start another.
  await old?.dispose().catch(() => {});
}

/** @param {vscode.OutputChannel} outputChannel */
async function startServer(outputChannel) {
  await stopServer();
  const server = { command: await program(), args: ["lsp"] };
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("cuewire", "Cuewire", server, { documentSelector, outputChannel });
  await client.start();
}

/**
 * Fills in what `launch.json` leaves out, which is everything if there is none.
 * @param {vscode.WorkspaceFolder | undefined} folder
 * @param {Partial<vscode.DebugConfiguration>} given
 */
function resolveDebugConfiguration(folder, given) {
  const whole = { type: "cuewire", request: "launch", name: "Run the scripts", ...given };
  if (whole.request !== "launch") {
    return whole;
  }
  const document = vscode.window.activeTextEditor?.document;
  const openScript = document && LANGUAGES.includes(document.languageId) ? document.uri.fsPath : undefined;
  const program = given.program ?? folder?.uri.fsPath ?? openScript;
  if (!program && !given.replay) {
    throw new Error("There is nothing to run. Open a folder or a Cuewire script.");
  }
  return { ...whole, program, cwd: given.cwd ?? folder?.uri.fsPath };
}

/** @param {vscode.DebugSession} session */
async function createDebugAdapterDescriptor(session) {
  return new vscode.DebugAdapterExecutable(await program(), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const output = vscode.window.createOutputChannel("Cuewire");
  const restart = () => inTurn(() => startServer(output));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("cuewire.restartServer", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cuewire.path") && restart()),
    vscode.debug.registerDebugConfigurationProvider("cuewire", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("cuewire", { createDebugAdapterDescriptor }),
  );
  // VS Code waits for a promise that is returned bare, and debugging need not wait for the server.
  return { started: restart() };
}

function deactivate() {
  return inTurn(stopServer);
}

module.exports = { activate, deactivate };
