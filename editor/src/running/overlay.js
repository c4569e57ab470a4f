// What a running game shows on a graph: flow, waits, states, trees, heat, breakpoints and the values at a stop.

import { badge, outline } from "../canvas/marks.js";
import { rounded, strokeLink } from "../canvas/paint.js";
import { grown, overlap, pointOf } from "../canvas/picture.js";
import { COLOURS, RESULTS } from "../canvas/theme.js";
import { valueOn } from "../model/graph.js";
import { listen } from "../signals.js";
import { game, spotOf } from "./game.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Context} from "../canvas/paint.js" */
/** @import {Stop} from "./game.js" */
/** @import {Area, Box, Live, Point, Socket, Spot} from "../types.js" */

const GLOW_MILLISECONDS = 1500;
/** A node that is first heard of this long after it ran does not light up. */
const RECENT_FRAMES = 30;
/** How long a fault marks its node. */
const FAULT_FRAMES = 300;
const HEAT = "#ff5a2c";

/** @type {Map<string, {count: number, since: number}>} When each node was last heard to have run. */
let glows = new Map();

/** @param {Spot} spot @returns {string} */
const keyOf = ({ path, node, line, column }) => `${path} ${node ?? `${line}:${column}`}`;

listen(["live"], () => {
  const { nodes = [], frame = 0 } = game.live ?? {};
  glows = new Map(
    nodes.map((node) => {
      const before = glows.get(keyOf(node));
      const since =
        before?.count === node.count
          ? before.since
          : frame - node.frame < RECENT_FRAMES
            ? performance.now()
            : -Infinity;
      return [keyOf(node), { count: node.count, since }];
    }),
  );
});

/** @param {Board} board @param {Spot | null} spot @returns {Box[]} */
function boxesAt(board, spot) {
  return spot && board.file?.path === spot.path ? board.boxesOf(board.file.nodesAt(spot)) : [];
}

/**
 * A badge over a node. A scene's nodes have no room around them, so there it is inside.
 * @param {Context} context
 * @param {Board} board
 * @param {Box} box
 * @param {string} words
 * @param {string} colour
 */
function tag(context, board, { x, y, width, face }, words, colour) {
  const at = {
    scene: { x: x + width - 6, y: y + 13 },
    tree: { x: x + width / 2 + 12, y: y - 13 },
    across: { x: x + 14, y: y - 13 },
  };
  badge(context, board, at[face.form], words, colour, face.form === "scene");
}

/** @param {Context} context @param {Area} area @param {string} colour @param {number} strength */
function tint(context, area, colour, strength) {
  rounded(context, area);
  [context.fillStyle, context.globalAlpha] = [colour, strength];
  context.fill();
  context.globalAlpha = 1;
}

/** @param {Context} context @param {Board} board @returns {boolean} */
export function paintGame(context, board) {
  const isGlowing = game.live !== null && paintFlow(context, board, game.live);
  if (game.live) {
    if (game.showsHeat) {
      paintHeat(context, board, game.live);
    } else {
      paintStanding(context, board, game.live);
    }
    paintFaults(context, board);
  }
  if (game.stop) {
    paintStop(context, board, game.stop);
  }
  for (const { path, node, condition } of game.breakpoints) {
    for (const { x, y } of boxesAt(board, { path, node })) {
      context.beginPath();
      context.arc(x + 1, y - 1, Math.max(7, 3 / board.camera.zoom), 0, 2 * Math.PI);
      [context.fillStyle, context.strokeStyle, context.lineWidth] = [
        condition ? COLOURS.warning : "#ff3b4e",
        COLOURS.background,
        2,
      ];
      context.fill();
      context.stroke();
    }
  }
  return isGlowing;
}

/**
 * At a stop, what has run in this frame stays lit.
 * @param {Context} context
 * @param {Board} board
 * @param {Live} live
 * @returns {boolean}
 */
function paintFlow(context, board, live) {
  const lit = live.nodes
    .map((node) => {
      const left = 1 - (performance.now() - (glows.get(keyOf(node))?.since ?? -Infinity)) / GLOW_MILLISECONDS;
      return { node, strength: game.stop ? Number(node.frame === live.frame) : left };
    })
    .filter(({ node, strength }) => strength > 0 && node.path === board.file?.path);
  const entrances = Map.groupBy(
    lit.length > 0 ? board.picture.links.filter(({ wire }) => wire.flow) : [],
    ({ wire }) => wire.to.node,
  );
  for (const { node, strength } of lit) {
    context.globalAlpha = Math.min(1, 1.5 * strength);
    const boxes = boxesAt(board, node).filter(({ face }) => face.role !== "tree");
    const before = [...boxesAt(board, node.after), ...boxes];
    for (const box of boxes) {
      const links = entrances.get(box.id) ?? [];
      const taken = links.filter(
        (link) =>
          (links.length === 1 || before.includes(link.from.box)) && !link.touches && overlap(link.bounds, board.view),
      );
      taken.forEach((link) => strokeLink(context, link, COLOURS.ran, 4));
      outline(context, board, box, COLOURS.ran, 1);
    }
  }
  context.globalAlpha = 1;
  return lit.length > 0 && !game.stop;
}

/** @param {Context} context @param {Board} board @param {Live} live */
function paintStanding(context, board, { waits, states, trees }) {
  const times = (/** @type {number} */ count) => (count > 1 ? ` ×${count}` : "");
  for (const { count, what, ...spot } of waits) {
    for (const box of boxesAt(board, spot)
      .filter(({ face }) => face.role !== "tree")
      .slice(0, 1)) {
      tint(context, box, COLOURS.warning, 0.18);
      outline(context, board, box, COLOURS.warning);
      tag(
        context,
        board,
        box,
        (box.face.form === "scene" ? "waiting" : `waits for ${what.replaceAll("`", "")}`) + times(count),
        COLOURS.warning,
      );
    }
  }
  for (const box of states.length > 0 ? board.picture.nodes.filter(({ node }) => node.type === "state") : []) {
    const script = board.picture.boxes.get(box.node.in ?? "")?.node.name;
    for (const { count } of states.filter((own) => own.script === script && own.state === box.node.name)) {
      const handlers = board.picture.nodes.filter(({ node }) => node.in === box.id);
      [box, ...handlers].forEach((own) => outline(context, board, own, "#4ade80", 4));
      tag(context, board, box, `current${times(count)}`, "#4ade80");
    }
  }
  for (const { status, ago, ...spot } of trees) {
    for (const box of boxesAt(board, spot)
      .filter(({ face }) => face.role !== "flow")
      .slice(0, 1)) {
      const colour = RESULTS.get(status) ?? COLOURS.dim;
      board.picture.links.forEach(
        (link) => status === "running" && link.wire.flow && link.to.box === box && strokeLink(context, link, colour, 4),
      );
      tint(context, box, colour, ago < RECENT_FRAMES ? 0.3 : 0.12);
      outline(context, board, box, colour, 1);
      tag(context, board, box, ago === 0 ? status : `${status} ${ago} frame${ago === 1 ? "" : "s"} ago`, colour);
    }
  }
}

/** @param {Context} context @param {Board} board */
function paintFaults(context, board) {
  const recent = game.log.filter(
    ({ kind, frame = 0 }) => kind === "fault" && (game.live?.frame ?? 0) - frame < FAULT_FRAMES,
  );
  for (const [box, text] of new Map(
    recent.flatMap(({ at, text }) =>
      boxesAt(board, at ?? null)
        .slice(0, 1)
        .map((own) => [own, text]),
    ),
  )) {
    outline(context, board, box, COLOURS.error, 4);
    badge(context, board, { x: box.x, y: box.y + box.height + 16 }, text.replace(/ \(in .*/, ""), COLOURS.error);
  }
}

/** @param {Context} context @param {Board} board @param {Live} live */
function paintHeat(context, board, { nodes }) {
  const own = nodes.filter(({ path }) => path === board.file?.path);
  const [most, all] = [
    own.reduce((top, { nanoseconds }) => Math.max(top, nanoseconds), 1),
    own.reduce((sum, { nanoseconds }) => sum + nanoseconds, 1),
  ];
  for (const node of own) {
    for (const box of boxesAt(board, node).slice(0, 1)) {
      const heat = node.nanoseconds / most;
      tint(context, grown(box, 8 * heat), HEAT, 0.4 * heat);
      tag(context, board, box, `${Math.round((100 * node.nanoseconds) / all)}%, ran ${node.count}×`, "#ffb199");
    }
  }
}

/** @param {Board} board @param {Stop} stop @returns {Map<Socket["port"], [Socket, string]>} */
export function valuesOnPins(board, { pins, scopes }) {
  /** @type {Map<Socket["port"], [Socket, string]>} */
  const values = new Map();
  /** @param {Box | undefined} box @param {boolean} out @param {string} name @param {string} value */
  const put = (box, out, name, value) => {
    const ports = box?.face.ports.filter((port) => !port.flow && port.out === out) ?? [];
    const port = ports.find(({ pin }) => pin === name) ?? (out && ports.length === 1 ? ports[0] : undefined);
    if (box && port) {
      values.set(port, [{ box, port }, value]);
    }
  };
  const variables = scopes
    .filter(({ name }) => name === "Variables" || name === "Globals")
    .flatMap((scope) => scope.variables ?? []);
  const script = boxesAt(board, game.stop && spotOf(game.stop.frame))[0]?.face.script;
  for (const box of board.picture.nodes.filter(
    ({ face }) => face.script === script || (face.role === "declaration" && !face.script),
  )) {
    const member =
      box.node.type === "get" && !box.node.name ? board.picture.boxes.get(box.node.of ?? "")?.node : box.node;
    const name = member?.type === "self" ? "self" : ["var", "param"].includes(member?.type ?? "") && member?.name;
    variables
      .filter((own) => own.name === name)
      .slice(0, 1)
      .forEach(({ value }) => put(box, true, "value", value));
  }
  pins.forEach(({ at, name, value, out }) => put(boxesAt(board, at)[0], out, name, value));
  return values;
}

/** @param {Context} context @param {Board} board @param {Stop} stop */
function paintStop(context, board, stop) {
  for (const box of boxesAt(board, spotOf(stop.frame))) {
    tint(context, box, COLOURS.stopped, 0.14);
    outline(context, board, box, COLOURS.stopped, 4);
  }
  let inputsShown = 0;
  for (const [socket, value] of valuesOnPins(board, stop).values()) {
    const [{ x, y }, { out, side }] = [pointOf(socket), socket.port];
    const text = value.length > 32 ? `${value.slice(0, 32)}…` : value;
    // A value that is typed on its pin shows already, and an input's own says it for the node that it is wired to.
    const isSaid =
      out &&
      board.picture.links.some(
        ({ from, to }) =>
          from.port === socket.port &&
          stop.pins.some((pin) => !pin.out && pin.name === to.port.pin && boxesAt(board, pin.at)[0] === to.box),
      );
    const { input } = Object(valueOn(socket.box.node, socket.port.pin));
    if (!out && typeof input === "string") {
      const beside = { x: socket.box.x + socket.box.width + 12, y: socket.box.y + 13 + 18 * inputsShown++ };
      badge(context, board, beside, `${input} = ${text}`, COLOURS.stopped);
    } else if (side !== "sentence" && !isSaid && (out || socket.box.wired.has(socket.port))) {
      // Beside a node that is only a value, it would cover what the value goes to.
      const isWhole = out && ["data", "declaration"].includes(socket.box.face.role);
      const at = isWhole ? { x, y: socket.box.y + socket.box.height + 11 } : { x: x + (out ? 9 : -9), y };
      badge(context, board, at, text, COLOURS.stopped, isWhole || !out);
    }
  }
}
