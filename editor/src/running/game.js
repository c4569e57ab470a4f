// The game that is running, and what can be asked of it.

import { Offline, ask } from "../api.js";
import { goTo, main, shownFiles } from "../canvas/boards.js";
import { project } from "../model/project.js";
import { checkNow } from "../model/sync.js";
import { listen, signal } from "../signals.js";
import { saveAll } from "../versions/saving.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Box, Breakpoint, Line, Live, Spot} from "../types.js" */

/**
 * @typedef {{id: number, name: string, line: number, column: number, source?: {path: string | null}, at?: Spot | null}} Frame
 * @typedef {{name: string, value: string, variablesReference: number}} Variable
 * @typedef {{reason: string, text: string, frames: Frame[], frame: Frame, scopes: (Variable & {variables: Variable[] | null})[],
 *   pins: {at: Spot, name: string, value: string, out: boolean}[]}} Stop
 */

const POLL_MILLISECONDS = { running: 100, idle: 700 };
const MAX_LINES = 2000;

export const game = {
  /** @type {"none" | "starting" | "running" | "stopped" | "ended"} */
  status: "none",
  isAttached: false,
  /** @type {Live | null} */
  live: null,
  /** @type {Line[]} */
  log: [],
  /** @type {Stop | null} */
  stop: null,
  /** @type {Breakpoint[]} */
  breakpoints: [],
  /** The only instance that is shown, or none. */
  instance: "",
  /** @type {string | null} The script to start beside the level; empty for none, and null until one is chosen. */
  script: null,
  showsHeat: false,
  stopsAtFaults: false,
  /** It counts the runs. */
  run: 0,
};

let [logged, stops, timer, breakpointEdits] = [0, 0, 0, 0];
/** @type {Promise<unknown>} */
let polling = Promise.resolve();

/** @returns {boolean} */
export function isLive() {
  return game.status !== "none" && game.status !== "ended";
}

/** A script that nothing starts is started on `@main`, so that it can be tried at once. @returns {string} */
export function scriptToRun() {
  const own = project.scripts.filter(({ path }) => path === main.file?.path);
  const usual =
    own.find((script) => !script.is_used) ?? (project.hasLevel ? undefined : (own[0] ?? project.scripts[0]));
  return project.scripts.some(({ name }) => name === game.script) || game.script === ""
    ? (game.script ?? "")
    : (usual?.name ?? "");
}

/**
 * A game runs what is saved.
 * @param {number} [port] That of a game to attach to.
 * @returns {Promise<void>}
 */
export async function startGame(port = undefined) {
  if (port === undefined) {
    if (!(await saveAll())) {
      return;
    }
    await checkNow();
    const { problems, scripts } = project;
    const error = problems.find(({ severity }) => severity === "error");
    if (error || scripts.length === 0) {
      if (error && project.files.some(({ path }) => path === error.path)) {
        await goTo(error);
      }
      throw new Error(
        error
          ? `it cannot run yet: ${error.message}`
          : "there is no script to run yet; add `on Start`, which can also `wait` for a scene or a tree",
      );
    }
  }
  const script = scriptToRun() || undefined;
  await ask("game/start", { port, script, has_level: project.hasLevel, stops_at_faults: game.stopsAtFaults });
  await poll();
}

/** @returns {Promise<void>} */
export function runOrResume() {
  return game.status === "stopped" ? resume("continue") : startGame();
}

/** @param {"continue" | "next" | "stepIn" | "stepOut" | "pause"} how @returns {Promise<void>} */
export async function resume(how) {
  if (game.status === (how === "pause" ? "running" : "stopped")) {
    await ask(`game/${how}`);
    await poll();
  }
}

/** @returns {Promise<void>} */
export async function stopGame() {
  await ask("game/stop");
  await poll();
}

/** @param {Box} box @returns {boolean} */
export function canStopAt({ face, node }) {
  return ["event", "flow", "tree"].includes(face.role) && !node.type.endsWith("_portal") && !node.native;
}

/** @param {Board} board @returns {Promise<void>} */
export async function toggleBreakpoint({ file, selected }) {
  const [boxes, path] = [selected.filter(canStopAt), file?.path ?? ""];
  if (boxes.length === 0) {
    throw new Error("a breakpoint goes on an event, a flow node or a tree's node");
  }
  const others = game.breakpoints.filter((own) => own.path !== path || !boxes.some(({ id }) => id === own.node));
  const added = boxes.map(({ id, face }) => ({ path, node: id, line: face.line, column: face.column }));
  await setBreakpoints(others.length < game.breakpoints.length ? others : [...others, ...added]);
}

/** @param {Breakpoint[]} breakpoints @returns {Promise<void>} */
export async function setBreakpoints(breakpoints) {
  [game.breakpoints, breakpointEdits] = [breakpoints, breakpointEdits + 1];
  signal("game");
  await (polling = polling.then(() => ask("game/breakpoints", { breakpoints })).catch(() => {}));
}

/** @param {Frame} frame @returns {Spot} */
export function spotOf({ at, source, line, column }) {
  return at ?? { path: source?.path ?? null, line, column };
}

/**
 * Shows one frame of the call stack, with its values.
 * @param {Pick<Stop, "reason" | "text" | "frames">} stop
 * @param {Frame} frame
 * @returns {Promise<void>}
 */
export async function showFrame(stop, frame) {
  const [{ scopes }, { pins }] = await Promise.all(
    ["scopes", "pins"].map((request) => ask(`game/${request}`, { frameId: frame.id })),
  );
  for (const scope of scopes) {
    scope.variables = scope.expensive
      ? null
      : (await ask("game/variables", { variablesReference: scope.variablesReference })).variables;
  }
  game.stop = { ...stop, frame, scopes, pins };
  if (spotOf(frame).path) {
    await goTo(spotOf(frame));
  }
  signal("stop");
}

/** @returns {Promise<unknown>} */
export function poll() {
  clearTimeout(timer);
  return (polling = polling
    .then(hear)
    .catch(lose)
    .finally(() => {
      clearTimeout(timer);
      timer = setTimeout(poll, isLive() ? POLL_MILLISECONDS.running : POLL_MILLISECONDS.idle);
    }));
}

/** A server that stops takes its debugger along. @param {unknown} error */
function lose(error) {
  if (error instanceof Offline && isLive()) {
    Object.assign(game, { status: "ended", live: null, stop: null });
    signal("game", "live", "stop");
  }
}

/** @returns {Promise<void>} */
async function hear() {
  const edits = breakpointEdits;
  const answer = await ask("game/poll", {
    paths: shownFiles().map(({ path }) => path),
    run: game.run,
    logged,
    instance: game.instance,
  });
  if (answer.run !== game.run) {
    [game.run, game.log, game.instance, stops] = [answer.run, [], "", 0];
  }
  const breakpoints = edits === breakpointEdits ? answer.breakpoints : game.breakpoints;
  if (
    answer.status !== game.status ||
    answer.log.length > 0 ||
    JSON.stringify(breakpoints) !== JSON.stringify(game.breakpoints)
  ) {
    signal("game");
  }
  Object.assign(game, {
    status: answer.status,
    isAttached: answer.is_attached,
    breakpoints,
    log: [...game.log, ...answer.log].slice(-MAX_LINES),
  });
  logged = answer.logged;
  if (game.live || isLive()) {
    game.live = isLive() ? answer.live : null;
    signal("live");
  }
  if (game.stop && (game.status !== "stopped" || answer.stops !== stops)) {
    game.stop = null;
    signal("stop");
  }
  if (game.status === "stopped" && answer.stops !== stops) {
    const { stackFrames: frames } = await ask("game/stackTrace");
    stops = answer.stops;
    await showFrame(
      { reason: answer.stop.description ?? answer.stop.reason, text: answer.stop.text ?? "", frames },
      frames[0],
    );
  }
}

// The nodes of a text move with its lines.
listen(["checked"], () => {
  const moved = game.breakpoints.flatMap((own) => {
    const file = project.open.get(own.path);
    const face = file?.isText && !file.trouble ? file.faces.get(own.node) : own;
    return face
      ? [face.line === own.line && face.column === own.column ? own : { ...own, line: face.line, column: face.column }]
      : [];
  });
  if (moved.length < game.breakpoints.length || moved.some((own, position) => own !== game.breakpoints[position])) {
    setBreakpoints(moved);
  }
});
