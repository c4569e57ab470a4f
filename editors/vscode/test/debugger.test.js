// `cuewire dap` and the debug service, driven by the protocol's own test client.

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const { ROOT, CUEWIRE } = require("./common");

const PATIENCE = 120_000;
const threadId = 1;

function scratch(context) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cuewire debug ")));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

async function adapter(context, env) {
  const client = new DebugClient(CUEWIRE, "dap", "cuewire", { env: { ...process.env, ...env } });
  client.defaultTimeout = PATIENCE;
  await client.start();
  context.after(() => client._adapterProcess?.stdin.end());
  return client;
}

function lineOf(file, text) {
  const line = fs.readFileSync(file, "utf8").split("\n").findIndex((line) => line.includes(text)) + 1;
  assert.ok(line > 0, text);
  return line;
}

async function variablesOf(client, name) {
  const [frame] = (await client.stackTraceRequest({ threadId })).body.stackFrames;
  const { scopes } = (await client.scopesRequest({ frameId: frame.id })).body;
  const { variablesReference } = scopes.find((scope) => scope.name === name);
  const { variables } = (await client.variablesRequest({ variablesReference })).body;
  return { variablesReference, values: Object.fromEntries(variables.map(({ name, value }) => [name, value])) };
}

test("it launches a script, steps across a wait, and stops at a fault", { timeout: PATIENCE }, async (context) => {
  const program = path.join(scratch(context), "é.cw");
  const script = ["script Main {", "  on Start {", "    var parts = 2", "    wait frames(3)", "    print(8 / parts)", "  }", "}"];
  fs.writeFileSync(program, `\uFEFF${script.join("\r\n")}`);
  const client = await adapter(context, {});
  await client.hitBreakpoint({ program }, { path: program, line: 4 });
  await client.setExceptionBreakpointsRequest({ filters: ["faults"] });
  await Promise.all([client.assertStoppedLocation("step", { path: program, line: 5, column: 5 }), client.nextRequest({ threadId })]);

  const { variablesReference, values } = await variablesOf(client, "Locals");
  assert.deepEqual(values, { parts: "2" });
  await client.setVariableRequest({ variablesReference, name: "parts", value: "0" });
  await Promise.all([client.assertStoppedLocation("exception", { line: 5 }), client.continueRequest({ threadId })]);
  assert.equal((await client.exceptionInfoRequest({ threadId })).body.exceptionId, "div_zero");

  const ending = [client.waitForEvent("exited"), client.waitForEvent("terminated"), client.assertOutput("stdout", "0\n")];
  const [exited] = await Promise.all([...ending, client.continueRequest({ threadId })]);
  assert.equal(exited.body.exitCode, 3);
  await client.stop();
});

test("it attaches to the C++ example game, which goes on afterwards", { timeout: PATIENCE }, async (context) => {
  const [folder, hosts, built] = [scratch(context), path.join(ROOT, "examples/hosts"), path.dirname(CUEWIRE)];
  const [script, executable] = [path.join(hosts, "scripts/dungeon.cw"), path.join(folder, "game")];
  execFileSync(CUEWIRE, ["bindgen", script, "-o", path.join(folder, "dungeon.h")]);
  const includes = ["-I", folder, "-I", path.join(ROOT, "runtime/include"), `-DSCRIPT_SOURCES=${JSON.stringify(script)}`];
  const libraries = ["-L", built, "-lcuewire_dev", `-Wl,-rpath,${built}`, "-pthread"];
  execFileSync("c++", ["-std=c++20", ...includes, path.join(hosts, "cpp/game.cpp"), ...libraries, "-o", executable]);

  const env = { CUEWIRE_DEBUG_DIR: path.join(folder, "games") };
  const game = spawn(executable, ["--live"], { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "inherit"] });
  context.after(() => game.kill());
  const lines = readline.createInterface({ input: game.stdout })[Symbol.asyncIterator]();
  const says = async (words) => {
    for (let line = ""; !line.includes(words); line = (await lines.next()).value) {
      assert.notEqual(line, undefined);
    }
  };
  await says("in the saved game");
  await says("health left");

  const client = await adapter(context, env);
  await client.initializeRequest();
  await Promise.all([client.waitForEvent("initialized"), client.attachRequest({ processId: game.pid })]);
  const stop = client.assertStoppedLocation("breakpoint", { path: script, line: lineOf(script, "show(\"{who}") });
  const breakpoints = [{ line: lineOf(script, "show(\"{who}"), condition: 'self == @"hall/spikes"' }];
  assert.equal((await client.setBreakpointsRequest({ source: { path: script }, breakpoints })).body.breakpoints[0].verified, true);
  await Promise.all([stop, client.configurationDoneRequest()]);

  const { values } = await variablesOf(client, "Locals");
  assert.deepEqual([values.trigger, values.who], ['@"hall/spikes"', "@hero"]);
  assert.deepEqual(Object.values((await variablesOf(client, "Instances")).values), ['Spikes on @"hall/spikes"', 'Gate on @"hall/gate"']);
  await client.evaluateRequest({ expression: "damage = left + 7000", frameId: 1, context: "repl" });
  await client.evaluateRequest({ expression: "emit Stepped(self, who, 1)", frameId: 1, context: "repl" });

  await client.setBreakpointsRequest({ source: { path: script }, breakpoints: [] });
  await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: "hurt" }] });
  const native = client.assertStoppedLocation("function breakpoint", { line: lineOf(script, "= hurt(") });
  await Promise.all([native, client.continueRequest({ threadId })]);

  // It is left standing at the breakpoint.
  client._adapterProcess.kill("SIGKILL");
  await says("hero has -7000 health left");
  game.kill();
  await once(game, "exit");
});
