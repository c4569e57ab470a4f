// The buttons that start, stop and report on a game, and the panel for a stop.

import { ask, post } from "../api.js";
import { active, main } from "../canvas/boards.js";
import { button, choice, element } from "../dom.js";
import { currentView } from "../links.js";
import { toJson } from "../model/graph.js";
import { project } from "../model/project.js";
import { download, menu, notify } from "../popups.js";
import { signal } from "../signals.js";
import { forceEvent } from "./force.js";
import { game, isLive, resume, scriptToRun, showFrame, startGame, stopGame } from "./game.js";
/** @import {Child} from "../dom.js" */
/** @import {Variable} from "./game.js" */

/** @param {Partial<typeof game>} choices */
function choose(choices) {
  Object.assign(game, choices);
  signal("game");
}

/** @returns {Child[]} */
export function runControls() {
  if (!isLive()) {
    /** @type {[string, string][]} */
    const scripts = project.scripts
      .filter(({ name }) => name !== project.main)
      .map(({ name }) => [name, project.hasLevel ? `The level and ${name}` : name]);
    return [
      button("▶ Run", () => startGame(), { class: "primary", title: "Save, and run with no engine (F5)" }),
      choice([["", "The level"], ...scripts], scriptToRun(), (script) => choose({ script }), "What to run"),
      button("Attach", attach, { title: "Attach to a game that is running" }),
      button("Stop at faults", () => choose({ stopsAtFaults: !game.stopsAtFaults }), {
        "aria-pressed": String(game.stopsAtFaults),
      }),
    ];
  }
  const disabled = game.status !== "stopped";
  /** @type {[string, string][]} */
  const instances = game.live?.instances.map(({ id, name }) => [id, name]) ?? [];
  return [
    disabled
      ? button("❚❚ Pause", () => resume("pause"))
      : button("▶ Continue", () => resume("continue"), { class: "primary", title: "F5" }),
    button("Over", () => resume("next"), { disabled, title: "Step over (F10)" }),
    button("In", () => resume("stepIn"), { disabled, title: "Step in (F11)" }),
    button("Out", () => resume("stepOut"), { disabled, title: "Step out (Shift+F11)" }),
    button(game.isAttached ? "Detach" : "■ Stop", stopGame, { title: "Shift+F5" }),
    button("Force event", () => forceEvent(active()), { title: "E" }),
    button("Heat", () => choose({ showsHeat: !game.showsHeat }), {
      "aria-pressed": String(game.showsHeat),
      title: "Colour each node by its time",
    }),
    choice([["", "All instances"], ...instances], game.instance, (instance) => choose({ instance }), "Instance"),
  ];
}

/** @param {MouseEvent} event @returns {Promise<void>} */
async function attach({ clientX, clientY }) {
  /** @type {{program: string, process: number, port: number}[]} */
  const games = await ask("game/list");
  if (games.length === 0) {
    throw new Error("no game of yours is running; it must call `cw_debug_start`, or be `cuewire run --debug`");
  }
  menu(
    games.map(({ program, process, port }) => ({
      label: `${program} (process ${process})`,
      run: () => startGame(port),
    })),
    { x: clientX, y: clientY + 16 },
  );
}

/** @returns {Promise<void>} */
export async function saveReport() {
  const { file } = main;
  if (!file) {
    throw new Error("open the graph that the report is about");
  }
  const response = await post("report", {
    path: file.path,
    graph: toJson(file.graph),
    view: currentView(),
    browser: navigator.userAgent,
  });
  download(
    await response.blob(),
    `${project.name}-report-${new Date().toISOString().slice(0, 19).replace(/\D/g, "")}.zip`,
  );
  notify(
    game.status === "none" ? "the report is saved, with no recording, since nothing has run" : "the report is saved",
  );
}

/**
 * What has parts is asked for them when it is opened.
 * @param {Variable & {variables?: Variable[] | null}} variable
 * @returns {HTMLElement}
 */
function variableRow({ name, value, variablesReference, variables }) {
  const label = [element("span", {}, name), value !== undefined && element("code", {}, value)];
  if (!variablesReference) {
    return element("div", { class: "variable" }, label);
  }
  const parts = element("div", {}, variables?.map(variableRow));
  const ontoggle = async () => {
    if (!variables && parts.childElementCount === 0) {
      parts.replaceChildren(
        ...(await ask("game/variables", { variablesReference, count: 500 })).variables.map(variableRow),
      );
    }
  };
  return element(
    "details",
    { open: Boolean(variables), ontoggle },
    element("summary", { class: "variable" }, label),
    parts,
  );
}

/** @returns {(Child | Child[])[]} */
export function stopPanel() {
  const { stop } = game;
  if (!stop) {
    return [];
  }
  const frames = stop.frames.map((frame) =>
    button(frame.name.replace(/, node `.*?` \((.*)\)$/, ": $1"), () => showFrame(stop, frame), {
      class: "row",
      "aria-current": frame === stop.frame,
    }),
  );
  return [
    element("h2", { class: "stopped" }, `Stopped: ${stop.reason.replace("function ", "")}`),
    stop.text && element("p", { class: "problem error" }, stop.text),
    element("h3", {}, "Call stack"),
    element("div", { class: "stack" }, frames),
    stop.scopes.filter(({ variables }) => variables?.length !== 0).map(variableRow),
  ];
}
