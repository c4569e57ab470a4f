// Takes `docs/editor.png`, at the end of the tutorial.

import path from "node:path";
import { buildCube } from "./cube.js";
import { Project, ROOT, launch, open } from "./harness.js";

const [browser, project, endings] = [await launch(), new Project(), []];
project.cuewire("new", "first-game");
const tab = await open(
  { after: (ending) => endings.push(ending) },
  browser,
  Object.assign(project, { target: "first-game" }),
);
await buildCube(tab);
await tab.page.setViewportSize({ width: 1600, height: 820 });
await tab.button("Tidy").click();
await tab.until(() => window.state.main.file.undoSteps.at(-1).label === "tidying");
await tab.press("F5");
await tab.sees("hall/door opens", ".lines");
for (const stops of [false, true]) {
  await tab.button("Force event").click();
  await tab.button("Send").click();
  await tab.sees(stops ? "Call stack" : 'play(@main, "spin")');
  await tab.click("branch");
  await tab.press(stops ? "Shift" : "F9");
}
await tab.page.mouse.move(0, 0);
await tab.page.locator(".notice").waitFor({ state: "detached" });
await tab.page.screenshot({ path: path.join(ROOT, "docs/editor.png") });
await endings[0]();
await browser.close();
