import assert from "node:assert/strict";
import { after, test } from "node:test";
import { buildCube } from "./cube.js";
import { MAIN, Project, Tab, graph, launch, open, print } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const options = (tab) => tab.page.locator(".palette").getByRole("option").allTextContents();

test("the tutorial's cube is built, run, and stopped at a breakpoint", async (t) => {
  const project = new Project();
  project.cuewire("new", ".");
  const tab = await open(t, browser, project);
  await buildCube(tab);
  await tab.click("branch");
  await tab.press("F9", "F5");
  await tab.until(() => window.state.game.live?.instances.length > 0);
  for (const [spinning, call] of [
    ["false", 'play(@main, "spin")'],
    ["true", "pause(@main)"],
  ]) {
    await tab.button("Force event").click();
    assert.equal(await tab.page.getByLabel("zone", { exact: true }).inputValue(), '@"hall/pad"');
    await tab.button("Send").click();
    await tab.sees(`condition${spinning}`, "#stop");
    await tab.press("F5");
    await tab.sees(call, "#drawer");
  }
});

test("the palette has docs and is narrowed by the pin; values, filters and panels edit the graph", async (t) => {
  const engine =
    "event Hit(amount: int)\n/// Rings the bell.\nnative fn ring(bell: object)\nnative fn strike(with: name<sound>)\nscript Test { on Start { emit Hit(1); emit Hit(7) } }";
  const tab = await open(t, browser, {
    "cuewire.toml": 'scenes = ["level.csv"]',
    "level.csv": "path,scripts,name,kind\ntower/bell,Test,,\n,,chime,sound\n",
    "engine.cw": engine,
    "main.cwg": graph({ main: MAIN.main, far: { type: "comment", text: "", at: [800, 400] } }),
  });
  await tab.add("on hit", [100, 100]);
  await tab.type("on Hit=amount ==", "5");
  await tab.page.getByLabel("Comparison of amount").selectOption(">=");
  await tab.settled();

  await tab.drag("on Hit>amount", [400, 250]);
  assert.ok((await options(tab)).includes("print") && !(await options(tab)).includes("ring"));
  await tab.press("Escape");
  await tab.drag("on Hit>next", [400, 113]);
  await tab.page.keyboard.type("chime");
  await tab.sees("strike chime", ".palette");
  await tab.page.getByLabel("Search nodes").fill("ring");
  await tab.sees("Rings the bell.", ".palette");
  await tab.press("Enter");
  await tab.sees("bell", "#inspector .problem");
  await tab.shows("ring", "#ff6b6b");

  await tab.page.getByRole("tab", { name: "Assets" }).click();
  await tab.drag(tab.page.locator("#sidebar").getByText("tower/bell"), "ring=bell");
  await tab.sees("No problems.");
  await tab.page.getByRole("tab", { name: "Project" }).click();
  await tab.page.getByLabel("Add to Variables").click();
  await tab.enter("rung");
  await tab.fill("type", "float");
  await tab.fill("Value of value", "2.0");
  await tab.addFrom("ring>next", "print", [700, 113]);
  await tab.drag(tab.page.locator("#sidebar").getByText("rung"), "print<x");
  assert.deepEqual(await tab.output(), ["[host] ring(tower/bell)", "2.0"]);
  const colours = await tab.page.evaluate(() => window.state.main.picture.links.map(({ colour }) => colour).sort());
  assert.deepEqual(colours, ["#a6e06a", "#d5dae4", "#d5dae4"]);
});

test("box select, copy, paste and delete work, and undo and redo go through all of it", async (t) => {
  const nodes = { ...MAIN, a: print("a", [250, 80]), b: print("b", [450, 80]), c: print("c", [650, 380]) };
  const tab = await open(t, browser, { "main.cwg": graph(nodes, "start.next > a.in", "a.next > b.in") });
  const versions = [await tab.saved()];
  const step = async () => versions.push(await tab.saved());
  await tab.drag([220, 40], [600, 170]);
  assert.equal((await tab.selection()).length, 2);
  await tab.press("Control+c");
  await tab.click([250, 250]);
  await tab.press("Control+v");
  await step();
  await tab.drag("b>next", [260, 260]);
  await step();
  assert.deepEqual(await tab.output(), ["a", "b", "a", "b"]);
  await tab.click("b");
  await tab.press("Delete");
  await step();
  assert.deepEqual(await tab.output(), ["a", "a", "b"]);
  await tab.drag("c", [100, 390]);
  await step();
  await tab.press("c");
  await step();
  await tab.page.keyboard.insertText("Spare parts");
  await step();
  await tab.sees("Spare parts", "#sidebar");
  await tab.click([700, 20]);
  await tab.press("l");
  await tab.until(() => window.state.main.file.isDirty);
  await step();
  assert.equal(new Set(versions.map((version) => JSON.stringify(version))).size, 8);
  const unsorted = (file) => ({ ...file, flow: new Set(file.flow) });
  for (const version of versions.toReversed().slice(1)) {
    await tab.press("Control+z");
    assert.deepEqual(unsorted(await tab.saved()), unsorted(version));
  }
  await tab.press(...versions.slice(1).map(() => "Control+Shift+z"));
  assert.deepEqual(await tab.saved(), versions.at(-1));
});

test("a function and states are made, and a renaming follows its uses", async (t) => {
  const tab = await open(t, browser, {
    "main.cwg": graph({ ...MAIN, far: { type: "comment", text: "", at: [800, 500] } }),
  });
  await tab.add("new function", [0, 220]);
  await tab.enter("greet");
  await tab.page.getByLabel("Add to params", { exact: true }).click();
  await tab.fill("params 1 type", "int");
  await tab.addFrom("fn greet>next", "print", [330, 233]);
  await tab.drag("fn greet>target", "print");
  await tab.add("new state", [0, 380]);
  await tab.enter("Awake");
  await tab.add("on enter", [40, 460]);
  await tab.addFrom("on Enter>next", "greet", [330, 473]);
  await tab.type("greet=target", "4");
  await tab.click("fn greet");
  await tab.fill("params 1 name", "count");
  await tab.fill("name", "hail");
  assert.deepEqual(await tab.output(), ["4"]);
});

test("a tree reads downwards, and its children run from left to right", async (t) => {
  const main = "native fn step(n: int)\nscript Main { on Start { wait Patrol() } }";
  const tab = await open(t, browser, { "main.cw": main });
  await tab.button("New graph").first().click();
  await tab.page.getByLabel("Name").fill("Patrol");
  await tab.page.getByLabel("Kind").selectOption("tree");
  await tab.button("Create").click();
  await tab.sees("Drag from the arrow");
  await tab.addFrom("tree Patrol>next", "sequence", [50, 100]);
  for (const [number, x] of [
    ["1", -100],
    ["2", 200],
  ]) {
    await tab.addFrom("sequence>+", "do step", [x, 240]);
    await tab.type("do step=n", number);
  }
  assert.deepEqual(await tab.output(), ["[host] step(1)", "[host] step(2)"]);
  await tab.drag("do step", [-230, 340]);
  assert.deepEqual(await tab.output(), ["[host] step(2)", "[host] step(1)"]);
  await tab.add("do step", [-100, 420]);
  await tab.type("do step=n", "3");
  await tab.drag("do step", [-290, 430]);
  await tab.drag("sequence>+", "do step");
  assert.deepEqual(await tab.output(), ["[host] step(3)", "[host] step(2)", "[host] step(1)"]);
  const labels = await tab.page.evaluate(() =>
    window.state.main.picture.nodes.find(({ node }) => node.children).face.ports.map(({ label }) => label),
  );
  assert.deepEqual(labels.filter(Boolean), ["1", "2", "3", "+"]);
  await tab.press("Delete", "Escape", "l");
  await tab.until(() => window.state.main.file.undoSteps.at(-1).label === "tidying");
  const [top, parent, left, right] = (await tab.boxes()).sort((one, other) => one.y - other.y || one.x - other.x);
  const middle = ({ x, width }) => x + width / 2;
  assert.ok(
    top.y < parent.y &&
      parent.y < left.y &&
      left.y === right.y &&
      middle(parent) === (middle(left) + middle(right)) / 2,
  );
});

test("a scene reads as sentences, and nodes that touch run in turn", async (t) => {
  const main =
    "/// Sentence: {actor} says {line}\nnative fn say(actor: object, line: string)\nscript Main { on Start { wait Talk(@ann) } }";
  const say = (line, at) => ({ type: "call", name: "say", values: { actor: { input: "hero" }, line }, at });
  const scene = { type: "scene", name: "Talk", params: [{ name: "hero", as: "object" }], at: [0, 0] };
  const tab = await open(t, browser, {
    "main.cw": main,
    "talk.cwg": graph({ scene, one: say("one", [400, 100]), two: say("two", [400, 250]) }),
  });
  const said = async () => (await tab.output()).map((line) => line.match(/, (.*)\)/)[1]);
  const dropUnder = async (node, upper) => {
    const { x, y, width, height } = (await tab.boxes()).find(({ id }) => id === upper);
    await tab.drag(node, [x + width / 2 + 15, y + height + 18]);
  };
  await dropUnder("one", "scene");
  await dropUnder("two", "one");
  assert.deepEqual(await said(), ["one", "two"]);
  assert.ok((await tab.boxes()).some(({ title }) => title === 'hero says "two"'));
  await dropUnder("two", "scene");
  assert.deepEqual(await said(), ["two", "one"]);
  await tab.click("two", { clickCount: 2 });
  await tab.page.locator(".words").getByLabel("Value of line").fill("a line that is too long for one row of a node");
  await tab.press("Enter");
  await tab.until(
    () =>
      window.state.main.picture.links.every(({ touches }) => touches) &&
      window.state.main.picture.boxes.get("two").height > 26,
  );
  await tab.click("one");
  await tab.press("c", "Escape");
  await tab.drag([-14, (await tab.boxes()).find(({ id }) => id === "one").y - 55], [-14, 200]);
  assert.equal((await said()).length, 2);
  await tab.press("Control+z", "Control+z");
  await tab.drag("one", [560, 300]);
  assert.equal((await said()).length, 1);
});

test("the search, the outline and a link lead to a node, and a text script is a read-only graph", async (t) => {
  const tab = await open(t, browser, "examples/level");
  await tab.press("Control+f");
  await tab.page.keyboard.insertText("call pause");
  await tab.page.locator(".results button").first().click();
  await tab.until(() => window.state.main.file.path === "cube.cwg" && window.state.main.selection.size === 1);
  await tab.drag([700, 300], [640, 260], "right");
  await tab.button("Link").click();
  await tab.isTold("is copied");
  const link = await tab.page.evaluate(() => navigator.clipboard.readText());
  assert.ok(!link.includes("token"));
  const other = await Tab.open(tab.page.context(), tab.project, link);
  assert.deepEqual(await other.selection(), ["pause"]);
  const [here, there] = [await tab.where("pause"), await other.where("pause")];
  assert.ok(Math.hypot(here.x - there.x, here.y - there.y) < 8);

  await other.button(/^doors\.cw/).click();
  await other.sees("It is read-only");
  await other.page.locator(".outline button").last().click();
  assert.match((await other.selection())[0], /^test /);
  const before = await other.boxes();
  await other.press("Delete");
  await other.isTold("only shown here");
  assert.deepEqual(await other.boxes(), before);
});

test("titles, docs and file names that look like HTML stay text", async (t) => {
  const html = '<img src=x onerror="window.broken=1">';
  const nodes = {
    ...MAIN,
    say: print(html, [200, 80]),
    odd: { type: "call", name: html, comment: html, at: [200, 200] },
    ["__proto__"]: { type: "test", name: html, doc: html, at: [0, 320] },
    group: { type: "comment", text: html, at: [500, 320] },
  };
  const name = "<b>bold<b>.cwg";
  const tab = await open(t, browser, { [name]: graph(nodes, "start.next > say.in", "say.next > odd.in") });
  await tab.sees(name, "#sidebar");
  await tab.sees(html, ".outline");
  await tab.sees("<img src=x", "#drawer");
  await tab.click("__proto__");
  await tab.sees(`test ${html}`.slice(0, 30), "#inspector");
  await tab.page.mouse.move(...Object.values(await tab.where([40, 333])));
  await tab.sees(html, "#tip");
  await tab.click("odd");
  await tab.press("Delete", "F5");
  await tab.sees(html, ".lines");
  await tab.press("Control+f");
  await tab.page.keyboard.insertText("onerror");
  await tab.sees(html, ".results");
  assert.equal(await tab.page.locator("img").count(), 1);
  assert.equal(await tab.page.evaluate(() => window.broken), undefined);
  assert.ok(Object.hasOwn(JSON.parse(tab.project.read(name)).nodes, "__proto__"));
});

test("renaming, cutting, pasting and deleting leave the rest of a graph whole", async (t) => {
  const nodes = {
    ...MAIN,
    rune: { type: "enum", name: "Rune", variants: ["Red"], at: [150, 0] },
    held: {
      type: "var",
      name: "held",
      as: "Rune",
      in: "main",
      values: { value: { variant: "Rune.Red" } },
      at: [300, 0],
    },
    loop: { type: "for_range", values: { from: 0, to: 1 }, at: [200, 100] },
    read: { type: "get", of: "held", at: [380, 200] },
    say: print(undefined, [480, 100]),
    other: { type: "script", name: "Other", at: [0, 380] },
  };
  const tab = await open(t, browser, {
    "main.cwg": graph(nodes, "start.next > loop.in", "loop.done > say.in", "read.value = say.x"),
  });
  await tab.click("held");
  await tab.fill("name", "print");
  await tab.isTold("is called print already");
  await tab.press("Control+x");
  await tab.click([560, 0]);
  await tab.press("Control+v");
  await tab.click("rune");
  await tab.fill("name", "Gem");
  await tab.fill("variants 1", "Blue");
  await tab.click("loop");
  await tab.press("Delete");
  assert.deepEqual(await tab.output(), ["Blue"]);
  await tab.click("rune");
  await tab.fill("variants 1", "Green");
  await tab.press("Control+z");
  assert.deepEqual(await tab.output(), ["Blue"]);

  await tab.click("start");
  await tab.press("Control+c");
  await tab.click([20, 430]);
  await tab.press("Control+v");
  assert.deepEqual(
    Object.values((await tab.saved()).nodes)
      .filter(({ type }) => type === "on")
      .map((node) => node.in)
      .sort(),
    ["main", "other"],
  );
});

test("clearing an array's item moves the later ones up", async (t) => {
  const nodes = {
    ...MAIN,
    nine: { type: "literal", values: { value: 9 }, at: [0, 300] },
    items: { type: "array", values: { 0: 5, 1: 6, 2: 7 }, at: [200, 200] },
    loop: { type: "for_each", at: [400, 80] },
    say: print(undefined, [620, 80]),
  };
  const wires = ["start.next > loop.in", "loop.body > say.in", "items.result = loop.items", "loop.item = say.x"];
  const tab = await open(t, browser, { "main.cwg": graph(nodes, ...wires, "nine.value = items.3") });
  await tab.type("items=1", "");
  assert.deepEqual(await tab.output(), ["5", "7", "9"]);
});

test("a scene is given inputs from a pin and from the panel, and its sentences change places", async (t) => {
  const main =
    "/// Sentence: {actor} says {line}\nnative fn say(actor: object, line: string)\nscript Main { on Start { wait Talk(@ann) } }";
  const say = (line) => ({ type: "call", name: "say", values: { line } });
  const nodes = { scene: { type: "scene", name: "Talk" }, one: say("one"), two: say("two"), end: { type: "end" } };
  const wires = ["scene.next > one.in", "one.next > two.in", "two.next > end.in"];
  const tab = await open(t, browser, { "main.cw": main, "talk.cwg": graph(nodes, ...wires) });
  await tab.addFrom("one<actor", "new scene input", [-200, 60]);
  await tab.enter("hero");
  await tab.sees("object in Talk", "#sidebar");
  await tab.addFrom("two<actor", "input hero", [-200, 160]);
  await tab.press("Escape", "l");
  assert.deepEqual(await tab.output(), ["[host] say(ann, one)", "[host] say(ann, two)"]);

  for (const [node, other, lines] of [
    ["two", "one", ["two", "one"]],
    ["two", "one", ["one", "two"]],
  ]) {
    await tab.drag(node, other);
    assert.deepEqual(
      await tab.output(),
      lines.map((line) => `[host] say(ann, ${line})`),
    );
    await tab.until(() => window.state.main.picture.links.filter(({ touches }) => touches).length === 3);
  }
  await tab.button("Add to Params").click();
  await tab.enter("villain");
  await tab.sees("villain", "#sidebar");
  await tab.click("one");
  await tab.press("c");
  await tab.settled();
  await tab.page.keyboard.type("Intro");
  await tab.click([600, 300]);
  assert.deepEqual(
    await tab.page.evaluate(() =>
      [...window.state.main.file.graph.nodes.values()].map(({ type, text }) => text ?? type).sort(),
    ),
    ["Intro", "call", "call", "end", "scene"],
  );
});
