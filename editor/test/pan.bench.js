// Pans a graph of 3,000 nodes with the mouse, at several zooms, and counts the frames in which it moved. An empty graph is
// the peer: it shows what the browser can do on this machine at all. `docs/editor.md` has the figures.

import { Project, graph, launch, open } from "./harness.js";

const NODES = 3000;
const SECONDS = 4;
/** A mouse that reports twice in each frame. */
const MOVE_MILLISECONDS = 8;

function largeProject() {
  const statement = (number) => `if hits > ${number} { hits += amount * ${number} } else { print("hit {amount}") }`;
  const handler = (number) =>
    `on Hit(amount) where amount >= ${number} {\n${Array.from({ length: 12 }, (_, own) => statement(own)).join("\n")}\n}`;
  const handlers = Array.from({ length: Math.ceil(NODES / 109) }, (_, number) => handler(number));
  const project = new Project({
    ".large.cw": `event Hit(amount: int)\nscript Main {\nvar hits = 0\n${handlers.join("\n")}\n}`,
    "empty.cwg": graph({}),
  });
  project.cuewire("graph", ".large.cw", "-o", "large.cwg");
  return project;
}

/** With `dragsNode`, the mouse takes the node in the middle round, and not the view. */
async function pan({ page }, zoom, dragsNode = false) {
  await page.locator("canvas").focus();
  await page.keyboard.press("f");
  const inView = await page.evaluate((zoom) => {
    const { main, overlap } = window.state;
    const away = ({ x, y }) => Math.hypot(x - main.camera.x, y - main.camera.y);
    const middle = main.picture.nodes.toSorted((one, other) => away(one) - away(other))[0];
    main.look(zoom && middle ? { x: middle.x + 30, y: middle.y + 13, zoom } : main.camera);
    return main.picture.nodes.filter((box) => overlap(box, main.view)).length;
  }, zoom);
  const input = await page.context().newCDPSession(page);
  const { x, y, width, height } = await page.locator("canvas").boundingBox();
  const held = dragsNode ? { button: "left", buttons: 1 } : { button: "middle", buttons: 4 };
  const mouse = (type, turn, radius = 300) =>
    input.send("Input.dispatchMouseEvent", {
      type,
      ...held,
      x: x + width / 2 + radius * Math.cos(turn),
      y: y + height / 2 + radius * Math.sin(turn),
    });
  await mouse("mousePressed", 0, 0);
  const start = performance.now();
  const moving = setInterval(() => mouse("mouseMoved", (performance.now() - start) / 250), MOVE_MILLISECONDS);
  await page.waitForTimeout(300);
  const times = await page.evaluate(
    (milliseconds) =>
      new Promise((done) => {
        const [times, { main }] = [[], window.state];
        const shown = () => main.preview ?? main.camera;
        let before = shown();
        requestAnimationFrame(function count(time) {
          times.push(...(before === shown() ? [] : [time]));
          before = shown();
          return time - times[0] >= milliseconds ? done(times) : requestAnimationFrame(count);
        });
      }),
    1000 * SECONDS,
  );
  clearInterval(moving);
  await mouse("mouseReleased", 0);
  const gaps = times.slice(1).map((time, position) => time - times[position]);
  return { inView, rate: (1000 * gaps.length) / (times.at(-1) - times[0]), worst: Math.max(...gaps) };
}

const [browser, endings] = [await launch(), []];
const tab = await open({ after: (ending) => endings.push(ending) }, browser, largeProject());
await tab.page.setViewportSize({ width: 1920, height: 1080 });
const peer = await pan(tab, 1);
const opening = performance.now();
await tab.button(/^large\.cwg/).click();
await tab.until(() => window.state.main.file.path === "large.cwg");
await tab.settled();
const count = (await tab.boxes()).length;
console.log(
  `Chromium ${browser.version()}, no GPU, 1920×1080. ${count} nodes open in ${Math.round(performance.now() - opening)} ms.\n`,
);
console.log(
  "| Graph | Zoom | Nodes in view | Frames a second | Against empty | Longest frame |\n|---|---|---|---|---|---|",
);
const row = (name, zoom, { inView, rate, worst }) =>
  console.log(
    `| ${name} | ${zoom} | ${inView} | ${rate.toFixed(1)} | ${(rate / peer.rate).toFixed(2)} | ${worst.toFixed(0)} ms |`,
  );
row("Empty", "100%", peer);
for (const zoom of [1, 0.5, 0.25, null]) {
  row(`${count} nodes`, zoom ? `${100 * zoom}%` : "All of it", await pan(tab, zoom));
}
row("The same, dragging one node", "100%", await pan(tab, 1, true));
await tab.settled();
const editing = performance.now();
await tab.press("c");
console.log(`\nAn edit is checked and drawn in ${Math.round(performance.now() - editing)} ms.`);
await endings[0]();
await browser.close();
