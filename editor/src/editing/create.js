// Putting a new node into a graph, in the script that it is nearest to.

import { plainFace, plainPort, pointOf } from "../canvas/picture.js";
import { freeName, nodesWhere, valueOn } from "../model/graph.js";
import { kindOf, project } from "../model/project.js";
import { focusField } from "../panels/inspector.js";
import { addInput, putOnPin } from "./inputs.js";
import { orderChildren } from "./moving.js";
import { landing, stack } from "./stacks.js";
import { bestPort, insert, join } from "./wiring.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Hit} from "../canvas/gestures.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Offer, Scope} from "./offers.js" */
/** @import {Attachment} from "./palette.js" */
/** @import {Box, Graph, Node, Point} from "../types.js" */

/** What a panel puts in a drag: a node to add, and for an asset the value that it is on a pin. */
export const DRAGGED = "application/x-cuewire-node";
export const MEMBERS = ["on", "var", "param", "embed", "state", "function", "tree", "const"];
const NEED_A_SCRIPT = ["on", "param", "embed", "state"];

/**
 * @param {Board} board
 * @param {Point} point
 * @param {Box} [from] The node that a wire is dragged from.
 * @returns {Scope}
 */
export function scopeAt(board, point, from = undefined) {
  const { nodes } = board.picture;
  const away = (/** @type {Box} */ box) =>
    Math.hypot(
      Math.max(box.x - point.x, 0, point.x - box.x - box.width),
      2 * Math.max(box.y - point.y, 0, point.y - box.y - box.height),
    );
  const nearest = (/** @type {(box: Box) => unknown} */ isWanted) =>
    nodes
      .filter(isWanted)
      .reduce((/** @type {Box | undefined} */ best, box) => (best && away(best) <= away(box) ? best : box), undefined);
  const entry = nearest(
    ({ face, node }) => (face.role === "event" && !node.native) || node.type === "state" || node.type === "script",
  );
  const isHanging = (/** @type {Box} */ box) =>
    box.face.role !== "data" && box.face.role !== "declaration" && !box.node.native;
  const form = (from && isHanging(from) ? from : nearest(isHanging))?.face.form ?? "across";
  const state = [entry?.id, entry?.node.in].find((id) => board.file?.graph.nodes.get(id ?? "")?.type === "state");
  const script =
    form === "scene" ? undefined : (from?.face.script ?? nearest(({ face }) => face.script)?.face.script ?? undefined);
  return {
    script,
    state,
    scene: form === "scene" ? nearest(({ node }) => node.type === "scene")?.id : undefined,
    form,
  };
}

/** @param {Node} member @param {Scope} scope @returns {string | undefined} */
export function nearestOwner({ type, of }, { script, state, scene }) {
  return type === "on_trigger" ? scene : (type === "on" && !of && state) || script;
}

/** @param {Graph} graph @param {string} wanted @returns {string} */
export function unusedName(graph, wanted) {
  const names = new Set([...graph.nodes.values(), ...project.catalogue].map(({ name }) => name));
  return freeName(wanted, (name) => names.has(name));
}

/** @param {string} path @returns {string} `spinning_cube.cwg` gives `SpinningCube`. */
export function nameFor(path) {
  const words = path
    .replace(/^.*\//, "")
    .replace(/\.\w+$/, "")
    .split(/[^\p{L}\p{N}]+/u);
  return (
    words
      .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
      .join("")
      .replace(/^\p{N}+/u, "") || "Unnamed"
  );
}

/**
 * A place for a member's node, on the shelf beside its script.
 * @param {Board} board
 * @param {string | undefined} script
 * @returns {Point}
 */
export function shelfOf({ picture }, script) {
  const start = picture.boxes.get(script ?? "") ?? picture.nodes[0] ?? { x: 0, y: 0 };
  const inRow = picture.nodes.filter(({ y, height }) => y < start.y + 90 && y + height > start.y);
  return { x: inRow.reduce((right, { x, width }) => Math.max(right, x + width + 20), start.x), y: start.y };
}

/**
 * Gives a declaration its owner, its order and a free name.
 * @param {Board} board
 * @param {Edit} edit
 * @param {Node} node
 * @param {Scope} scope
 * @param {Point} at
 * @returns {Node}
 */
export function declared(board, edit, node, scope, at) {
  let owner = MEMBERS.includes(node.type) && !node.native ? nearestOwner(node, scope) : undefined;
  if (!owner && NEED_A_SCRIPT.includes(node.type)) {
    const script = { type: "script", name: unusedName(edit, nameFor(board.file?.path ?? "")), order: edit.nextOrder() };
    owner = nodesWhere(edit, ({ type }) => type === "script")[0]?.[0] ?? edit.add(script, { x: at.x, y: at.y - 70 });
  }
  const name = node.type === "on" ? node.name : unusedName(edit, node.name ?? "");
  return { ...node, name, order: edit.nextOrder(), ...(owner && { in: owner }) };
}

/**
 * @param {Board} board
 * @param {Offer} offer
 * @param {Point} point
 * @param {Scope} scope
 * @param {Attachment} [attachment]
 * @returns {void}
 */
export function create(board, offer, point, scope, { socket, link } = {}) {
  const [{ file, picture }, isDeclaration] = [board, offer.role === "declaration" || offer.role === "event"];
  const value = valueOn(offer.node, "value");
  if (socket && scope.scene && offer.declares) {
    return addInput(board, scope.scene, offer.declares.as ?? "object", socket);
  }
  if (socket && scope.scene && !socket.port.out && Object(value).input) {
    return file?.change("setting a value", (edit) => putOnPin(edit, socket, value));
  }
  const named = file?.change("adding a node", (edit) => {
    const member =
      offer.declares && edit.add(declared(board, edit, offer.declares, scope, point), shelfOf(board, scope.script));
    const own = /** @type {Node} */ (JSON.parse(JSON.stringify({ ...offer.node, of: member ?? offer.node.of })));
    const node = isDeclaration ? declared(board, edit, own, scope, point) : own;
    const id = edit.add(node, node.type === "comment" ? { ...point, width: 400, height: 240 } : point);
    const face = plainFace(id, node, offer.role, offer.ports);
    const box = { ...face, ...point, node, face, wired: new Set() };
    file.faces = new Map(file.faces).set(id, face);
    const start = socket ?? link?.from;
    const port = start && bestPort(start.port, box);
    if (port) {
      // The new node's pin goes where the wire was let go.
      const [across, down] =
        start.port.side !== "bottom" ? [port.x, port.y] : [scope.form === "scene" ? start.port.x : box.width / 2, 0];
      const isLevel = port.flow && Math.abs(point.y - pointOf(start).y) < 30;
      Object.assign(box, { x: point.x - across, y: (isLevel ? pointOf(start).y : point.y) - down });
      edit.place(id, { x: box.x, y: box.y });
    }
    const above = link ? undefined : landing(picture, box, new Set([id]));
    if (above && (!socket || socket.box.id === above.box.id)) {
      stack(edit, picture, above, box, new Set([id]));
    } else if (link) {
      insert(edit, picture, link, box);
    } else if (socket && port) {
      join(edit, socket, { box, port });
      orderChildren(edit, picture, new Set([id]));
    }
    board.select([member ?? id]);
    return member !== undefined || (isDeclaration && node.type !== "on");
  });
  if (named || offer.node.type === "comment") {
    focusField(named ? "name" : "text");
  }
}

/** @param {Board} board @param {DataTransfer | null} transfer @param {Point} point @param {Hit} hit */
export function dropFromPanel(board, transfer, point, { socket, chip }) {
  /** @type {{node: Node, value?: unknown} | null} */
  const dragged = JSON.parse(transfer?.getData(DRAGGED) || "null");
  const [target, kind] = [
    [socket ?? chip].find((own) => own && !own.port.flow && !own.port.out),
    kindOf(dragged?.node.type ?? ""),
  ];
  if (!dragged || !kind) {
    return;
  }
  if (target && "value" in dragged) {
    board.file?.change("setting a value", (edit) => putOnPin(edit, target, dragged.value));
    return;
  }
  const ports =
    kind.role === "data"
      ? [plainPort("value", false, true)]
      : [plainPort("in", true, false), plainPort("next", true, true)];
  const at = target ? { x: target.box.x - 30, y: pointOf(target).y } : point;
  create(
    board,
    { title: "", doc: "", role: kind.role, node: dragged.node, ports, rank: 0 },
    at,
    scopeAt(board, point),
    { socket: target },
  );
}
