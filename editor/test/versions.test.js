import assert from "node:assert/strict";
import { after, test } from "node:test";
import { CUEWIRE, MAIN, Project, graph, launch, open, print } from "./harness.js";

const browser = await launch();
after(() => browser.close());

/** Commits a graph that prints each of some words, by the ids of their nodes. */
function commit(project, words) {
  const ids = Object.keys(words);
  const nodes = Object.fromEntries(ids.map((id, position) => [id, print(words[id], [200 + 170 * position, 80])]));
  project.write(
    "main.cwg",
    graph({ ...MAIN, ...nodes }, ...ids.map((id, position) => `${ids[position - 1] ?? "start"}.next > ${id}.in`)),
  );
  project.cuewire("fmt", ".");
  project.git("add", "main.cwg");
  project.git("commit", "-m", `Say ${Object.values(words).join(" ")}`);
}

test("a graph is compared with a revision, side by side, in views that move together", async (t) => {
  const project = new Project();
  project.git("init", "-b", "main");
  commit(project, { a: "one", b: "<b>two</b>" });
  commit(project, { a: "uno", c: "three" });
  const tab = await open(t, browser, project);
  await tab.button("Compare").click();
  await tab.fill("Revision", "--output=x");
  await tab.sees("Git knows no revision");
  await tab.button(/Say one <b>two/).click();
  await tab.sees("5 changes since");
  await tab.sees('x: "one" → "uno"', "#changes");
  await tab.shows("a", "#fbbf24");
  await tab.button("removed call print").click();
  await tab.shows("b", "#ff6b6b", "earlier");
  await tab.shows("c", "#4ade80");

  const offset = async () => (await tab.where("a", "main")).x - (await tab.where("a", "earlier")).x;
  const [before, was] = [await offset(), await tab.where("a", "earlier")];
  await tab.page.mouse.move(was.x, was.y + 150);
  await tab.page.mouse.wheel(0, 120);
  await tab.until(() => window.state.main.camera.zoom < 1);
  assert.ok(Math.abs((await offset()) - before) < 1);
  await tab.type("a=x", "one");
  await tab.sees("4 changes since");
});

for (const hasDriver of [true, false]) {
  test(`a conflicted merge is resolved by clicking, ${hasDriver ? "after the merge driver" : "when Git has merged it as text"}`, async (t) => {
    const project = new Project(hasDriver ? { ".gitattributes": "*.cwg merge=cuewire" } : {});
    project.git("init", "-b", "main");
    project.git("config", "merge.cuewire.driver", `'${CUEWIRE}' merge %O %A %B -o %A`);
    commit(project, { a: "a", b: "b" });
    project.git("checkout", "-b", "other");
    commit(project, { a: "their a", b: "their b", c: "c" });
    project.git("checkout", "main");
    commit(project, { a: "our a", b: "our b" });
    assert.throws(() => project.git("merge", "other"));
    assert.equal(project.read("main.cwg").includes("<<<<<<<"), !hasDriver);

    const tab = await open(t, browser, project);
    await tab.sees("Conflicts (2)");
    await tab.shows("a", "#ff6b6b");
    project.git("merge", "--abort");
    await tab.page.getByText("Conflicts (2)").waitFor({ state: "detached" });
    assert.throws(() => project.git("merge", "other"));
    await tab.button(/Keep ours.*our a/).click();
    await tab.sees("Conflicts (1)");
    await tab.button(/Take theirs.*their b/).click();
    await tab.isTold("No conflicts are left");
    assert.deepEqual(await tab.output(), ["our a", "their b", "c"]);
  });
}

test("the sides of a conflict about a wire can be told apart", async (t) => {
  const after = (word) =>
    graph({ ...MAIN, [`n${word}`]: print(word, [200, 80 + 30 * word.length]) }, `start.next > n${word}.in`);
  const project = new Project({ ".base": graph(MAIN), ".ours": after("we"), ".theirs": after("others") });
  assert.throws(() => project.cuewire("merge", ".base", ".ours", ".theirs", "-o", "main.cwg"));
  const tab = await open(t, browser, project);
  await tab.button(/Keep ours.*print "we"/).waitFor();
  assert.doesNotMatch(await tab.page.locator(".conflict").textContent(), /nothers/);
  await tab.button(/Take theirs.*print "others"/).click();
  assert.deepEqual(await tab.output(), ["others"]);
});
