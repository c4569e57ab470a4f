import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { CUEWIRE, MAIN, Project, graph, launch, open, print } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const [RAN, WAITS, STOPPED, GREEN, RED] = ["#5eead4", "#f2b84b", "#ffe14d", "#4ade80", "#ff6b6b"];

const SHARING = graph(
  {
    main: MAIN.main,
    event: { type: "event", name: "Found", fields: [{ name: "coins", as: "int" }], at: [200, 0] },
    found: { type: "on", name: "Found", in: "main", at: [0, 100] },
    call: { type: "call", name: "share", at: [300, 100] },
    done: print("done", [520, 100]),
    share: { type: "function", name: "share", params: [{ name: "among", as: "int" }], at: [0, 260] },
    divide: { type: "divide", values: { a: 12 }, at: [260, 330] },
    say: print(undefined, [450, 260]),
  },
  ...["found.next > call.in", "call.next > done.in", "share.next > say.in"],
  ...["found.coins = call.among", "share.among = divide.b", "divide.result = say.x"],
);

async function force(tab, coins) {
  await tab.button("Force event").click();
  await tab.page.locator("dialog").getByLabel("coins").fill(coins);
  await tab.button("Send").click();
}

const pins = (tab) =>
  tab.page.evaluate(() => {
    const { valuesOnPins, main, game } = window.state;
    return [...valuesOnPins(main, game.stop).values()]
      .map(([{ box, port }, value]) => `${box.id}.${port.pin} ${value}`)
      .sort();
  });

/** Gives what its recording prints when it is played. */
async function report(tab) {
  const [download] = await Promise.all([tab.page.waitForEvent("download"), tab.button("Report").click()]);
  const files = unzipSync(fs.readFileSync(await download.path()));
  const about = JSON.parse(strFromU8(files["report.json"]));
  assert.equal(`cuewire ${about.cuewire}\n`, tab.project.cuewire("--version"));
  assert.deepEqual(JSON.parse(strFromU8(files["graph.cwg"])).nodes, JSON.parse(tab.project.read("main.cwg")).nodes);
  tab.project.write("bug.cwr", files["recording.cwr"]);
  return tab.project.cuewire("replay", "bug.cwr").trim().split("\n");
}

test("a run stops and steps with values on its pins, reloads on a save, links its output, and is reported", async (t) => {
  const tab = await open(t, browser, { "main.cwg": SHARING });
  await tab.click("call", { button: "right" });
  await tab.page.getByRole("menuitem", { name: "Breakpoint" }).click();
  await tab.button("▶ Run").click();
  await force(tab, "4");
  await tab.sees("Stopped: breakpoint");
  await tab.shows("call", STOPPED);
  await tab.shows("found", RAN);
  assert.deepEqual(await pins(tab), ["call.among 4", "found.coins 4"]);
  await tab.press("F11");
  await tab.sees("Stopped: step");
  assert.deepEqual(await pins(tab), ["say.x 3", "share.among 4"]);
  assert.deepEqual(await tab.page.locator(".stack button").allTextContents(), [
    "share: call print",
    "Main: on Found (@main): call share",
  ]);
  await tab.page.locator(".stack button").last().click();
  await tab.shows("call", STOPPED);
  await tab.fill("Console", "coins * 10");
  await tab.sees("coins * 10 → 40");
  await tab.press("F9", "F10");
  await tab.shows("done", STOPPED);
  await tab.press("F5");
  await tab.page.locator(".lines button").getByText("3", { exact: true }).last().click();
  await tab.until(() => window.state.main.selection.has("say"));

  await tab.type("done=x", "changed");
  await tab.saved();
  await tab.sees("reloaded after frame");
  await force(tab, "0");
  await tab.sees("changed", ".lines");
  await tab.page.locator(".lines .fault").click();
  await tab.until(() => window.state.main.selection.has("divide"));
  await tab.button("Heat").click();
  await tab.until(() =>
    window.state.game.live.nodes.some(({ node, nanoseconds }) => node === "say" && nanoseconds > 0),
  );
  await tab.until(() => {
    const { main } = window.state;
    const reds = ["say", "done", "call"].map((id) => {
      const [{ x, y }, { left, top }] = [
        main.toWindow(main.picture.boxes.get(id)),
        main.canvas.getBoundingClientRect(),
      ];
      return main.canvas.getContext("2d").getImageData(x - left + 20, y - top + 3, 1, 1).data[0];
    });
    return Math.max(...reds) > 110;
  });
  assert.deepEqual(await report(tab), ["3", "done", "0", "changed"]);
  await tab.button("■ Stop").click();
  await tab.button("▶ Run").waitFor();
});

test("it attaches to a game, which reloads, is recorded, and goes on afterwards", async (t) => {
  const project = new Project({ "main.cwg": SHARING });
  const game = project.start("run", ".", "--watch", "--debug");
  let printed = "";
  game.stdout.on("data", (text) => (printed += text));
  const tab = await open(t, browser, project);
  while (
    !fs.existsSync(project.env.CUEWIRE_DEBUG_DIR) ||
    !fs.readdirSync(project.env.CUEWIRE_DEBUG_DIR).some((name) => path.extname(name) === ".game")
  ) {
    await tab.page.waitForTimeout(20);
  }
  await tab.button("Stop at faults").click();
  await tab.button("Attach").click();
  await tab.page.getByRole("menuitem", { name: `process ${game.pid}` }).click();
  await force(tab, "0");
  await tab.sees("Stopped: Fault: div_zero");
  await report(tab);
  const replay = spawnSync(CUEWIRE, ["replay", "bug.cwr"], { cwd: project.folder, encoding: "utf8" });
  assert.match(replay.stderr, /div_zero/);
  await tab.press("F5");
  await tab.sees("done", ".lines");
  await tab.type("done=x", "changed");
  await tab.saved();
  await tab.until(() => window.state.game.live.files[0].version === window.state.main.file.diskVersion);
  await force(tab, "6");
  await tab.sees("changed", ".lines");
  assert.deepEqual(await report(tab), ["0", "done", "2", "changed"]);
  await tab.button("Detach").click();
  await tab.button("▶ Run").waitFor();
  assert.deepEqual([game.exitCode, printed], [null, "0\ndone\n2\nchanged\n"]);
});

test("states, scenes and trees show where they stand, in a graph and in a text", async (t) => {
  const text = `
    action rest() { wait seconds(1000) }
    tree Guard() { selector { check false
      do { wait seconds(1000) } } }
    script Main {
      state Asleep { on Enter { go Awake } }
      state Awake { on Enter { wait Pause() } }
      on Start { wait Guard() }
    }`;
  const scene = graph(
    { scene: { type: "scene", name: "Pause" }, rest: { type: "wait", name: "rest" } },
    "scene.next > rest.in",
  );
  const tab = await open(t, browser, { "main.cw": text, "pause.cwg": scene });
  await tab.press("F5");
  await tab.shows("rest", WAITS);
  await tab.button(/^main\.cw/).click();
  await tab.sees("It is read-only");
  await tab.press("f");
  await tab.shows("state Awake", GREEN);
  await tab.shows("wait Pause", WAITS);
  await tab.shows("selector", WAITS);
  await tab.shows("check", RED);
  await tab.until(() => window.state.game.live.trees.some(({ status, ago }) => status === "failed" && ago > 3));
  assert.deepEqual(await tab.page.evaluate(() => window.state.game.live.states), [
    { script: "Main", state: "Awake", count: 1 },
  ]);

  await tab.press("Shift+F5");
  await tab.click("go Awake");
  await tab.press("F9");
  await tab.button("▶ Run").click();
  await tab.shows("go Awake", STOPPED);
});

test("a script that nothing starts runs beside `Main`", async (t) => {
  const other = graph({ ...MAIN, main: { type: "script", name: "Other" }, say: print("other") }, "start.next > say.in");
  const tab = await open(t, browser, { "main.cw": 'script Main { on Start { print("main") } }', "other.cwg": other });
  await tab.press("F5");
  await tab.sees("other", ".lines");
  assert.deepEqual(await tab.page.locator(".lines span").allTextContents(), ["main", "other"]);
});

test("a stop in a scene shows the inputs of its sentence", async (t) => {
  const text = `
    /// Sentence: {actor} runs to {place}
    native action run_to(actor: object, place: object)
    script Main { on Start { wait Escape(hero: @scout, cover: @rock) } }`;
  const nodes = {
    scene: { type: "scene", name: "Escape", params: ["hero", "cover"].map((name) => ({ name, as: "object" })) },
    flee: { type: "wait", name: "run_to", values: { actor: { input: "hero" }, place: { input: "cover" } } },
  };
  const tab = await open(t, browser, { "main.cw": text, "escape.cwg": graph(nodes, "scene.next > flee.in") });
  await tab.click("flee");
  await tab.press("F9");
  await tab.button("▶ Run").click();
  await tab.shows("flee", STOPPED);
  const shown = (await pins(tab)).filter((pin) => pin.startsWith("flee."));
  assert.deepEqual(shown, ["flee.actor @scout", "flee.place @rock"]);
});
