// Starts Chromium, and `cuewire edit` on a folder of its own.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { Tab } from "./tab.js";

export { Tab };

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
