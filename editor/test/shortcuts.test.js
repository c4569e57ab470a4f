import assert from "node:assert/strict";
import { after, test } from "node:test";
import { MAIN, graph, launch, open, print } from "./harness.js";

const browser = await launch();
after(() => browser.close());

test("a node is dropped on a wire, bypassed, wired with others, and reached through portals", async (t) => {
  const nodes = {
    ...MAIN,
    a: print("a", [320, 80]),
    b: print("b", [200, 220]),
    c: print(undefined, [500, 300]),
    d: print(undefined, [700, 300]),
    seven: { type: "literal", values: { value: 7 }, at: [100, 420] },
  };
  const tab = await open(t, browser, { "main.cwg": graph(nodes, "start.next > a.in") });
  await tab.drag("b", "start~next");
  assert.deepEqual(await tab.output(), ["b", "a"]);
  await tab.press("b");
  assert.deepEqual(await tab.output(), ["a"]);
  await tab.press("b");

  await tab.select("c", "d");
  await tab.drag("seven>value", "d");
  await tab.drag("a>next", "c");
  assert.deepEqual(await tab.output(), ["b", "a", "7", "7"]);

  for (const wire of ["a~next", "seven~value"]) {
    await tab.click(wire);
    await tab.press("p");
  }
  const types = Object.values((await tab.saved()).nodes)
    .map(({ type }) => type)
    .filter((type) => type.endsWith("portal"));
  assert.deepEqual(types.sort(), ["data_portal", "flow_portal", "from_portal", "to_portal"]);
  assert.deepEqual(await tab.output(), ["b", "a", "7", "7"]);
});

test("a selection becomes a function and then an embed that behave the same, and the embed is edited in place", async (t) => {
  const nodes = {
    ...MAIN,
    count: { type: "var", name: "count", in: "main", values: { value: 1 }, at: [200, 0] },
    loop: { type: "for_range", values: { from: 1, to: 3 }, at: [180, 100] },
    add: { type: "set", of: "count", operator: "add", at: [420, 100] },
    read: { type: "get", of: "count", at: [480, 200] },
    show: print(undefined, [620, 100]),
    end: print("end", [420, 280]),
  };
  const wires = [
    "start.next > loop.in",
    "loop.body > add.in",
    "add.next > show.in",
    "loop.done > end.in",
    "loop.index = add.value",
    "read.value = show.x",
  ];
  const tab = await open(t, browser, { "main.cwg": graph(nodes, ...wires) });
  const expected = ["2", "4", "end"];
  assert.deepEqual(await tab.output(), expected);

  await tab.select("add", "end");
  await tab.press("g", "Enter");
  await tab.sees("a call has one way in", "dialog");
  await tab.button("Cancel").click();
  await tab.select("add", "show");
  await tab.press("g");
  await tab.enter("grow");
  await tab.sees("fn grow", "#sidebar");
  assert.deepEqual(await tab.output(), expected);

  await tab.page.locator(".outline").getByText("fn grow").click();
  await tab.press("Shift+g");
  await tab.enter("Grower");
  await tab.sees("script Grower", "#sidebar");
  assert.deepEqual(await tab.output(), expected);

  await tab.press("Enter");
  await tab.sees("grower = Grower", ".inset");
  await tab.page.locator(".inset canvas").click({ position: { x: 5, y: 5 } });
  await tab.settled();
  await tab.type("count=value", "10");
  assert.deepEqual(await tab.output(), ["11", "13", "end"]);
  await tab.page.getByLabel("Close the embed").click();
  assert.equal(await tab.page.locator("canvas").count(), 1);
});
