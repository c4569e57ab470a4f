// Making wires: from a pin to a pin, to a node, to many nodes, and through a node that is dropped on one.

import { ring } from "../canvas/marks.js";
import { strokeLink } from "../canvas/paint.js";
import { curveBetween, overlap, pinAt, pointOf } from "../canvas/picture.js";
import { COLOURS, typeColour } from "../canvas/theme.js";
import { namesIn, valueOn } from "../model/graph.js";
import { family, fits, typeOf } from "../model/values.js";
import { orderChildren } from "./moving.js";
import { openPalette } from "./palette.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Gesture} from "../canvas/gestures.js" */
/** @import {Picture} from "../canvas/picture.js" */
/** @import {OpenFile} from "../model/file.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Box, Graph, Link, Point, Port, Socket} from "../types.js" */

const GAP = 40;

/** @param {Port} one @param {Port} other @returns {boolean} */
function canJoin(one, other) {
  return one.flow === other.flow && one.out !== other.out && other.side !== "sentence";
}

/** @param {Port} one @param {Port} other @returns {boolean} */
function suits(one, other) {
  return (
    canJoin(one, other) &&
    (one.flow || (one.out ? fits(typeOf(one), other.type) : fits(typeOf(other), one.type || typeOf(one))))
  );
}

/**
 * The pin of a node that a wire is most likely meant for.
 * @param {Port} start
 * @param {Box} box
 * @returns {Port | undefined}
 */
export function bestPort(start, box) {
  /** @param {Port} port @returns {number} */
  const score = (port) => {
    const isFree = !box.wired.has(port) && (port.out || valueOn(box.node, port.pin) === undefined);
    const isExact = family(typeOf(port)) === family(typeOf(start));
    return (
      8 * Number(isFree) +
      4 * Number(isExact) +
      2 * Number(port.default === undefined) +
      Number(start.pin.split(" ")[0] === port.pin)
    );
  };
  return box.face.ports.filter((port) => suits(start, port)).sort((one, other) => score(other) - score(one))[0];
}

/** @param {Edit} edit @param {Socket} one @param {Socket} other */
export function join(edit, one, other) {
  const [start, end] = one.port.out ? [one, other] : [other, one];
  const [from, list] = [pinAt(start), start.port.adds_to];
  if (list) {
    const names = namesIn(edit.nodes.get(from.node), list);
    from.pin = nextNumber(names);
    edit.set(from.node, { [list]: [...names, from.pin] });
  }
  edit.connect({ flow: one.port.flow, from, to: pinAt(end) }, one.port.flow && start.box.face.form === "scene");
}

/** @param {string[]} names @returns {string} */
export function nextNumber(names) {
  let number = names.length + 1;
  while (names.includes(String(number))) {
    number += 1;
  }
  return String(number);
}

/**
 * The wires that a drop at a point would make. On one of several selected nodes, it is a drop on them all.
 * @param {Board} board
 * @param {Socket} start
 * @param {Point} point
 * @returns {[Socket, Socket][] | null} Null where there is no node.
 */
function plan(board, start, point) {
  const exact = [board.picture.socketAt(point)].find((socket) => socket && canJoin(start.port, socket.port));
  const box = exact?.box ?? board.picture.boxAt(point);
  if (!box || box.node.type === "comment") {
    return null;
  }
  const takesMany = start.port.flow || start.port.out;
  const boxes = takesMany && board.selection.has(box.id) ? board.selected : [box];
  // Flow that can go only one way goes through them in turn.
  const isChain = start.port.flow && start.port.out && !start.port.adds_to && start.box.face.form !== "scene";
  /** @type {[Socket, Socket][]} */
  const pairs = [];
  /** @type {Socket | undefined} */
  let from = start;
  for (const target of boxes.toSorted((one, other) => one.x - other.x || one.y - other.y)) {
    const same = exact && target.face.ports.find((port) => port.pin === exact.port.pin && canJoin(start.port, port));
    const port = same ?? bestPort(start.port, target);
    // Only an event's filter can read its own node.
    if (from && port && (target.id !== start.box.id || (port === exact?.port && !port.flow))) {
      pairs.push([from, { box: target, port }]);
      const onward = target.face.ports.findLast((own) => own.flow && own.out && ["next", "done"].includes(own.pin));
      from = isChain ? onward && { box: target, port: onward } : start;
    }
  }
  return pairs;
}

/**
 * Dragging from an input that has a wire picks that wire up.
 * @param {Board} board
 * @param {OpenFile} file
 * @param {Socket} pressed
 * @returns {Gesture}
 */
export function dragWire(board, file, pressed) {
  const lifted = board.picture.links.find(({ to }) => !to.port.flow && to.port === pressed.port);
  const start = lifted?.from ?? pressed;
  const lift = (/** @type {Edit} */ edit) => (edit.cut((wire) => wire === lifted?.wire), edit);
  const colour = start.port.flow ? COLOURS.flow : typeColour(typeOf(start.port));
  return {
    click: () => lifted || openPalette(board, beside(start), { socket: start }),
    move(point) {
      board.preview ??= lifted ? lift(file.startEdit()) : null;
      const pairs = plan(board, start, point) ?? [];
      board.sketch = (context) => {
        for (const box of board.camera.zoom > 0.4
          ? board.picture.nodes.filter((near) => overlap(near, board.view))
          : []) {
          box.face.ports.forEach(
            (port) =>
              box.id !== start.box.id &&
              suits(start.port, port) &&
              ring(context, pointOf({ box, port }), 8, `${colour}70`),
          );
        }
        const ends = pairs.map((pair) => pair.map((socket) => ({ at: pointOf(socket), side: socket.port.side })));
        for (const pair of ends.length > 0
          ? ends
          : [
              [
                { at: pointOf(start), side: start.port.side },
                { at: point, side: start.port.side },
              ],
            ]) {
          const [from, to] = start.port.out ? pair : pair.toReversed();
          strokeLink(context, { curve: curveBetween(from.at, from.side, to.at, to.side) }, colour, 2.5);
        }
      };
    },
    drop(point) {
      const pairs = plan(board, start, point);
      if (pairs?.length || lifted) {
        file.change("wiring", (edit) => {
          lift(edit);
          pairs?.forEach(([from, to]) => join(edit, from, to));
          const entered = pairs?.flat().filter(({ port }) => port.flow && !port.out);
          orderChildren(edit, board.picture, new Set(entered?.map(({ box }) => box.id)));
        });
      } else if (!pairs) {
        openPalette(board, point, { socket: start });
      }
    },
  };
}

/**
 * Where a node goes that is added by a click on a pin.
 * @param {Socket} socket
 * @returns {Point}
 */
function beside(socket) {
  const { x, y } = pointOf(socket);
  const [across, down] = {
    bottom: [0, socket.box.face.form === "scene" ? 0 : 50],
    top: [0, -80],
    right: [60, 0],
    left: [-50, 20],
    sentence: [0, 0],
  }[socket.port.side];
  return { x: x + across, y: y + down };
}

/**
 * @param {Link} link
 * @param {Box} box
 * @returns {[Port, Port] | null} The pins by which the wire would go through it.
 */
export function wayThrough({ from, to, wire }, box) {
  const onward = box.face.ports.find((port) => port.flow && port.out && port.pin === "next");
  const [entrance, exit] = [bestPort(from.port, box), (wire.flow && onward) || bestPort(to.port, box)];
  const isLoose = [...box.wired].every((port) => port.flow !== wire.flow || (!port.flow && !port.out));
  return entrance && exit && isLoose && !box.wired.has(entrance) && from.box.id !== box.id && to.box.id !== box.id
    ? [entrance, exit]
    : null;
}

/**
 * What comes after it is moved along, if it needs the room.
 * @param {Edit} edit
 * @param {Picture} picture
 * @param {Link} link
 * @param {Box} box
 */
export function insert(edit, picture, link, box) {
  const way = wayThrough(link, box);
  if (!way) {
    return;
  }
  edit.cut((wire) => wire === link.wire);
  join(edit, link.from, { box, port: way[0] });
  join(edit, { box, port: way[1] }, link.to);
  const [before, after] = [link.from.box, link.to.box];
  if (!link.wire.flow) {
    return;
  }
  const isDown = link.to.port.side === "top";
  const [axis, length] = /** @type {["y", "height"] | ["x", "width"]} */ (isDown ? ["y", "height"] : ["x", "width"]);
  const start = Math.max(box[axis], before[axis] + before[length] + GAP);
  const shift = start + box[length] + GAP - after[axis];
  if (after[axis] > before[axis]) {
    edit.place(box.id, { x: box.x, y: box.y, [axis]: start });
    const later = [...downstream(edit, after.id, picture)].filter(
      (id) => id !== box.id && (picture.boxes.get(id)?.[axis] ?? 0) > before[axis],
    );
    edit.move(shift > 0 ? later : [], isDown ? 0 : shift, isDown ? shift : 0);
  }
}

/**
 * A node, all that flow leads to from it, and the data nodes that those need.
 * @param {Graph} graph
 * @param {string} first
 * @param {Picture} picture
 * @returns {Set<string>}
 */
export function downstream(graph, first, picture) {
  const onward = Map.groupBy(graph.wires, (wire) => (wire.flow ? wire.from.node : wire.to.node));
  const found = new Set([first]);
  for (const id of found) {
    for (const wire of onward.get(id) ?? []) {
      if (wire.flow || picture.boxes.get(wire.from.node)?.face.role === "data") {
        found.add(wire.flow ? wire.to.node : wire.from.node);
      }
    }
  }
  return found;
}
