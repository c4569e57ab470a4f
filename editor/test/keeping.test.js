import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { MAIN, Tab, graph, launch, open, print } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const saying = (a, b) =>
  graph({ ...MAIN, a: print(a, [250, 80]), b: print(b, [500, 80]) }, "start.next > a.in", "a.next > b.in");

test("a file that has changed on disk is taken in, merged or overwritten, but never overwritten unasked", async (t) => {
  const tab = await open(t, browser, { "main.cwg": saying("a", "b") });
  tab.project.write("main.cwg", saying("a", "outside"));
  await tab.until(() => window.state.main.file.graph.nodes.get("b").values.x === "outside");
  await tab.settled();

  await tab.type("a=x", "mine");
  tab.project.write("main.cwg", saying("a", "theirs"));
  await tab.press("Control+s");
  await tab.isTold("so it is not saved");
  assert.equal(tab.project.read("main.cwg"), saying("a", "theirs"));
  await tab.button("Merge both").click();
  await tab.until(() => !window.state.main.file.isStale);
  assert.deepEqual(await tab.output(), ["mine", "theirs"]);

  await tab.type("a=x", "again");
  tab.project.write("main.cwg", saying("x", "y"));
  await tab.button("Discard mine").click();
  await tab.until(() => !window.state.main.file.isDirty);
  await tab.press("Control+z");
  const known = await tab.page.evaluate(() => window.state.main.file.diskVersion);
  tab.project.write("main.cwg", "{ damaged");
  await tab.until((version) => window.state.main.file.diskVersion !== version, known);
  await tab.button("Overwrite it").click();
  await tab.until(() => !window.state.main.file.isDirty);
  assert.deepEqual(await tab.output(), ["again", "theirs"]);

  await tab.type("a=x", "last");
  fs.rmSync(path.join(tab.project.folder, "main.cwg"));
  await tab.button("Save it again").click();
  await tab.until(() => !window.state.main.file.isDirty);
  assert.deepEqual(await tab.output(), ["last", "theirs"]);
});

test("unsaved work survives a closed tab, a killed server, and both", async (t) => {
  let tab = await open(t, browser, { "main.cwg": saying("a", "b") });
  const [{ project }, context] = [tab, tab.page.context()];
  const values = () =>
    tab.page.evaluate(() => ["a", "b"].map((id) => window.state.main.file.graph.nodes.get(id).values.x));
  await tab.type("a=x", "first");
  await tab.page.close();
  await project.kill(project.server);
  // Another port is another origin, so this is from the project's folder.
  tab = await Tab.open(context, project, await project.serve());
  assert.deepEqual(await values(), ["first", "b"]);

  const { port } = new URL(project.address);
  await project.kill(project.server);
  await tab.sees("server has stopped");
  await tab.click("b=x");
  await tab.page.keyboard.insertText("offline");
  await tab.page.keyboard.press("Enter");
  await tab.sees("kept in this browser");
  await tab.page.close();
  tab = await Tab.open(context, project, await project.serve(port));
  assert.deepEqual(await values(), ["first", "offline"]);
  assert.equal(project.read("main.cwg"), saying("a", "b"));

  // A tab that stays open goes on with the next server, and two tabs show one graph.
  await project.kill(project.server);
  await tab.sees("server has stopped");
  const second = await Tab.open(context, project, await project.serve(port));
  await tab.until(() => !window.state.project.offline);
  await second.type("a=x", "second");
  await tab.until(() => window.state.main.file.graph.nodes.get("a").values.x === "second");
  assert.deepEqual(await tab.output(), ["second", "offline"]);
  assert.deepEqual(
    fs.readdirSync(path.join(project.folder, ".cuewire/drafts")).filter((name) => name.endsWith(".draft")),
    [],
  );
});

test("undoing what came from outside makes the file stale again, and a refusal is shown", async (t) => {
  const tab = await open(t, browser, { "main.cwg": saying("a", "b") });
  tab.project.write("main.cwg", saying("a", "theirs"));
  await tab.isTold("is loaded again");
  await tab.press("Control+z", "Control+s");
  await tab.isTold("so it is not saved");
  tab.project.write("main.cwg", "{");
  await tab.button("Merge both").click();
  await tab.isTold("cannot be merged");
  assert.equal(tab.project.read("main.cwg"), "{");
});

test("what two tabs do while the server is stopped, even unfinished typing, is merged with later work", async (t) => {
  const one = await open(t, browser, { "main.cwg": saying("a", "b") });
  const [{ project }, context] = [one, one.page.context()];
  const [two, { port }] = [await Tab.open(context, project, project.address), new URL(project.address)];
  await project.kill(project.server);
  for (const [tab, node] of [
    [one, "a"],
    [two, "b"],
  ]) {
    await tab.sees("server has stopped");
    await tab.click(`${node}=x`);
    await tab.page.keyboard.insertText(`offline ${node}`);
    await tab.page.close({ runBeforeUnload: true });
  }
  const elsewhere = await Tab.open(context, project, await project.serve());
  await elsewhere.addFrom("b>next", "print", [700, 200]);
  await elsewhere.type("print=x", "later");
  await project.kill(project.server);
  const back = await Tab.open(context, project, await project.serve(port));
  assert.deepEqual(await back.output(), ["offline a", "offline b", "later"]);
});
