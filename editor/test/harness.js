// Starts `cuewire edit` on a folder of its own, and works its page in Chromium with the mouse and the keyboard.
// Tests read the page's state only to find where things are, and to wait.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const CUEWIRE = process.env.CUEWIRE ?? path.join(ROOT, "target/debug/cuewire");
const PATIENCE = Number(process.env.PATIENCE ?? 60_000);

export function launch() {
  const folders = process.env.PATH.split(path.delimiter);
  const executablePath =
    process.env.CHROMIUM ?? folders.map((folder) => path.join(folder, "chromium")).find(fs.existsSync);
  assert.ok(executablePath, "these tests need `chromium` on the PATH, or its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A graph from its nodes, each with `at: [x, y]`, and wires such as `a.next > b.in` for flow and `a.value = b.x` for data. */
export function graph(nodes, ...wires) {
  const ends = (mark) =>
    wires
      .filter((wire) => wire.includes(mark))
      .map((wire) => wire.split(mark))
      .map(([from, to]) => ({ from, to }));
  const entries = Object.entries(nodes);
  return JSON.stringify({
    cuewire_graph: 1,
    nodes: Object.fromEntries(entries.map(([id, node]) => [id, { ...node, at: undefined }])),
    flow: ends(" > "),
    data: ends(" = "),
    layout: Object.fromEntries(entries.flatMap(([id, { at }]) => (at ? [[id, { x: at[0], y: at[1] }]] : []))),
  });
}

export const print = (x, at) => ({ type: "call", name: "print", ...(x !== undefined && { values: { x } }), at });
export const MAIN = {
  main: { type: "script", name: "Main", at: [0, 0] },
  start: { type: "on", name: "Start", in: "main", at: [0, 80] },
};

export class Project {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cuewire editor ")));
  /** Games list themselves here, so that the editor finds no other. */
  env = { ...process.env, CUEWIRE_DEBUG_DIR: path.join(this.folder, ".games"), GIT_CONFIG_GLOBAL: "/dev/null" };
  children = [];
  target = ".";

  /** `source` is a folder of the repository to copy, or files by name. */
  constructor(source = {}) {
    if (typeof source === "string") {
      fs.cpSync(path.join(ROOT, source), this.folder, {
        recursive: true,
        filter: (name) => !name.includes(".cuewire"),
      });
    } else {
      Object.entries(source).forEach(([name, text]) => this.write(name, text));
    }
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), text);
  }

  read(name) {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  cuewire(...args) {
    return execFileSync(CUEWIRE, args, { cwd: this.folder, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], {
      cwd: this.folder,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  start(...args) {
    this.children.push(spawn(CUEWIRE, args, { cwd: this.folder, env: this.env, stdio: ["ignore", "pipe", "ignore"] }));
    return this.children.at(-1);
  }

  async serve(port = 0) {
    this.server = this.start("edit", this.target, "--no-browser", `--port=${port}`);
    this.address = (await createInterface(this.server.stdout)[Symbol.asyncIterator]().next()).value;
    assert.ok(this.address, "`cuewire edit` has ended with no address");
    return this.address;
  }

  async kill(child, signal = "SIGKILL") {
    if (child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, "exit");
    }
  }

  async close() {
    await Promise.all(this.children.map((child) => this.kill(child, child === this.server ? "SIGTERM" : "SIGKILL")));
    fs.rmSync(this.folder, { recursive: true, maxRetries: 5 });
  }
}

/** A test fails if its page has an error, or asks for anything but its own server's files. */
export async function open(test, browser, source, view = "") {
  const project = source instanceof Project ? source : new Project(source);
  const context = await browser.newContext({
    viewport: { width: 1500, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const [address, errors] = [await project.serve(), []];
  context.setDefaultTimeout(PATIENCE);
  context.on("weberror", (error) => errors.push(error.error().stack));
  context.on("console", (message) => message.text().includes("Content Security") && errors.push(message.text()));
  context.on(
    "request",
    (request) => request.url().replace("blob:", "").startsWith("http://127.0.0.1:") || errors.push(request.url()),
  );
  test.after(async () => {
    if (process.env.SCREENSHOTS) {
      await context
        .pages()
        .at(-1)
        ?.screenshot({
          path: path.join(process.env.SCREENSHOTS, `${test.name?.slice(0, 24).replace(/\W+/g, "-")}.png`),
        });
    }
    await context.close();
    await project.close();
    assert.deepEqual(errors, []);
  });
  return Tab.open(context, project, address + view);
}

export class Tab {
  static async open(context, project, address) {
    const tab = Object.assign(new Tab(), { page: await context.newPage(), project });
    await tab.page.goto(address);
    await tab.page.evaluate(async () => {
      const modules = await Promise.all(
        ["canvas/boards", "canvas/paint", "canvas/picture", "model/project", "running/game", "running/overlay"].map(
          (name) => import(`/${name}.js`),
        ),
      );
      window.state = Object.assign({}, ...modules);
    });
    await tab.until(
      () =>
        window.state.project.id &&
        (window.state.main.file || !window.state.project.files.some(({ path }) => path.endsWith("g"))),
    );
    await tab.settled();
    return tab;
  }

  until(holds, argument) {
    return this.page.waitForFunction(holds, argument, { polling: 20 });
  }

  /** Until the server has checked the latest edit, and that is drawn. */
  async settled() {
    await this.until(() => window.state.shownFiles().every((file) => file.checked === file.graph));
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  /**
   * Where something is in the window: `id` or a title for a node's header, `id>pin` for an output, `id<pin` for an input,
   * `id=pin` for the box of a value, and `id~pin` for the middle of the wire from an output. `[x, y]` is a point of the graph.
   */
  where(what, board = "active") {
    return this.page.evaluate(
      ([what, name]) => {
        const { state } = window;
        const board = name === "active" ? state.active() : state[name];
        if (Array.isArray(what)) {
          return board.toWindow({ x: what[0], y: what[1] });
        }
        const [, id, mark, pin] = what.match(/^([^<>=~]*)([<>=~]?)(.*)$/);
        const box =
          board.picture.boxes.get(id) ??
          board.picture.nodes.findLast(({ face }) => face.title.replace(/ =$/, "") === id);
        const port = box.face.ports.find((own) => own.pin === pin && own.out === ">~".includes(mark));
        const middle = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
        return board.toWindow(
          mark === ""
            ? middle({ ...box, height: 26 })
            : mark === "="
              ? middle(state.chipOf({ box, port }))
              : mark === "~"
                ? state.along(board.picture.links.find(({ from }) => from.port === port).curve, 0.5)
                : state.pointOf({ box, port }),
        );
      },
      [what, board],
    );
  }

  async click(what, options) {
    const { x, y } = await this.where(what);
    await this.page.mouse.click(x, y, options);
  }

  async select(...nodes) {
    await this.click(nodes[0]);
    await this.page.keyboard.down("Shift");
    for (const node of nodes.slice(1)) {
      await this.click(node);
    }
    await this.page.keyboard.up("Shift");
  }

  /** `from` may be an element. */
  async drag(from, to, button = "left") {
    const { mouse } = this.page;
    const [start, end] = [from.hover ? await from.hover() : await this.where(from), await this.where(to)];
    await (start && mouse.move(start.x, start.y));
    await mouse.down({ button });
    await mouse.move(end.x, end.y, { steps: 3 });
    await mouse.up({ button });
    await this.settled();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
    await this.settled();
  }

  /** Into whatever has the focus, and then Enter. */
  async enter(text) {
    await this.page.keyboard.insertText(text);
    await this.press("Enter");
  }

  async add(search, at) {
    await this.click(at, { button: "right" });
    await this.enter(search);
  }

  async addFrom(pin, search, at) {
    await this.drag(pin, at);
    await this.enter(search);
  }

  async type(chip, text) {
    await this.click(chip);
    await this.enter(text);
  }

  async fill(label, text) {
    await this.page.getByLabel(label, { exact: true }).fill(text);
    await this.press("Enter");
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  sees(text, within = "body") {
    return this.page.locator(within).getByText(text).first().waitFor();
  }

  /** Saves, and gives the file as JSON. */
  async saved(name = "main.cwg") {
    await this.page.keyboard.press("Control+s");
    await this.until(() => ![...window.state.project.open.values()].some((file) => file.isDirty));
    return JSON.parse(this.project.read(name));
  }

  /** Saves, and gives what a run prints. */
  async output() {
    await this.saved(await this.page.evaluate(() => window.state.main.file.path));
    return this.project.cuewire("run", ".").trim().split("\n");
  }

  boxes() {
    return this.page.evaluate(() =>
      window.state.main.picture.nodes.map(({ id, x, y, width, height, face }) => ({
        id,
        x,
        y,
        width,
        height,
        title: face.title,
      })),
    );
  }

  selection() {
    return this.page.evaluate(() => window.state.active().selected.map(({ face }) => face.title));
  }

  /** Waits until the canvas has a colour, such as `#ff6b6b`, within some pixels of a node's box. */
  shows(node, colour, board = "main") {
    return this.until(
      ([id, colour, name]) => {
        const board = window.state[name];
        const box =
          board.picture.boxes.get(id) ??
          board.picture.nodes.findLast(({ face }) => face.title.replace(/ =$/, "") === id);
        const [{ x, y }, { left, top }] = [board.toWindow(box), board.canvas.getBoundingClientRect()];
        const { data } = board.canvas.getContext("2d").getImageData(x - left - 7, y - top + 4, 10, 8);
        const wanted = colour.match(/\w\w/g).map((part) => parseInt(part, 16));
        return Array.from({ length: data.length / 4 }).some((_, pixel) =>
          wanted.every((part, at) => Math.abs(data[4 * pixel + at] - part) < 45),
        );
      },
      [node, colour, board],
    );
  }
}
