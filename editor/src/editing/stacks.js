// In a scene, nodes that touch run in turn. The file has a wire between them all the same, so a position never has a meaning.

import { Picture, pinAt, pointOf } from "../canvas/picture.js";
import { isSame } from "../model/graph.js";
/** @import {OpenFile} from "../model/file.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Box, Face, Socket} from "../types.js" */

/** How near a node's top left corner must come to where it would touch. */
const REACH = { across: 90, down: 24 };

/** @param {Picture} picture @param {string[]} ids @returns {Set<string>} Those, and all that hang below them. */
export function hangingFrom(picture, ids) {
  const below = new Map(picture.links.filter((link) => link.touches).map(({ wire }) => [wire.from.node, wire.to.node]));
  const all = new Set(ids);
  all.forEach((id) => all.add(below.get(id) ?? id));
  return all;
}

/** @param {Edit} edit @param {Picture} picture @param {ReadonlySet<string>} moving */
export function pullApart(edit, picture, moving) {
  const parted = picture.links.filter(
    ({ touches, wire }) => touches && moving.has(wire.from.node) !== moving.has(wire.to.node),
  );
  edit.cut((wire) => parted.some((link) => link.wire === wire));
}

/** @param {Box} box @returns {Socket | undefined} */
function footOf(box) {
  const port = box.face.ports.find(({ pin, flow, out }) => flow && out && pin === "next");
  return port && { box, port };
}

/**
 * @param {Picture} picture
 * @param {Box} box
 * @param {ReadonlySet<string>} moving
 * @returns {Socket | undefined} The pin that it would hang from.
 */
export function landing(picture, box, moving) {
  const gap = (/** @type {Box} */ other) => Math.abs(other.y + other.height - box.y);
  const isAbove = (/** @type {Box} */ other) =>
    other.face.form === "scene" &&
    !moving.has(other.id) &&
    Math.abs(other.x - box.x) < REACH.across &&
    gap(other) < REACH.down;
  const hasEntrance = box.face.ports.some(({ pin, flow }) => flow && pin === "in");
  const near = picture.nodes.filter(isAbove).sort((one, other) => gap(one) - gap(other));
  return near.flatMap((other) => (hasEntrance && footOf(other)) || [])[0];
}

/**
 * Hangs a stack from a pin. What hung there goes below it.
 * @param {Edit} edit
 * @param {Picture} picture As it was before the stack was moved.
 * @param {Socket} above
 * @param {Box} top Where it is now.
 * @param {ReadonlySet<string>} moving
 */
export function stack(edit, picture, above, top, moving) {
  const last = picture.boxes.get([...hangingFrom(picture, [top.id])].at(-1) ?? "") ?? top;
  const height = last.y + last.height - (picture.boxes.get(top.id) ?? top).y;
  edit.move(moving, above.box.x - top.x, pointOf(above).y - top.y);
  const displaced = picture.links.find(
    (link) => link.touches && link.from.box.id === above.box.id && !moving.has(link.to.box.id),
  );
  if (displaced) {
    const foot = footOf(last);
    edit.cut((wire) => wire === displaced.wire);
    edit.move(hangingFrom(picture, [displaced.to.box.id]).difference(moving), 0, height + (foot ? 0 : 2 * REACH.down));
    if (foot) {
      edit.connect({ flow: true, from: pinAt(foot), to: displaced.wire.to }, true);
    }
  }
  edit.connect({ flow: true, from: pinAt(above), to: { node: top.id, pin: "in" } }, true);
}

/**
 * A node that is dragged up or down its own stack changes places in it, alone.
 * @param {Edit} edit
 * @param {Picture} picture
 * @param {Box} moved Where it is now.
 * @returns {boolean} False if it is not over its stack, or could not stand there.
 */
export function reorder(edit, picture, moved) {
  const joints = picture.links.filter((link) => link.touches);
  const above = new Map(joints.map(({ wire }) => [wire.to.node, wire.from.node]));
  let top = moved.id;
  while (above.has(top)) {
    top = above.get(top) ?? top;
  }
  const before = [...hangingFrom(picture, [top])].flatMap((id) => picture.boxes.get(id) ?? []);
  const others = before.filter(({ id }) => id !== moved.id);
  /** @param {Box[]} boxes @returns {number[]} */
  const bottoms = (boxes) => {
    let bottom = before[0].y;
    return boxes.map(({ height }) => (bottom += height));
  };
  const gaps = bottoms(others).map((bottom) => Math.abs(bottom - moved.y));
  const after = others.toSpliced(gaps.indexOf(Math.min(...gaps)) + 1, 0, moved);
  const isOver = Math.min(...gaps) < REACH.down && Math.abs(before[0].x - moved.x) < REACH.across;
  if (top === moved.id || !isOver || !after.slice(0, -1).every(footOf)) {
    return false;
  }
  const [oldLast, last] = [before, after].map((boxes) => boxes.at(-1) ?? moved);
  const inStack = new Set(before.map(({ id }) => id));
  const old = new Set(joints.map(({ wire }) => wire).filter(({ to }) => inStack.has(to.node)));
  edit.cut((wire) => old.has(wire));
  // What followed the stack still does.
  edit.wires = edit.wires.map((wire) =>
    wire.flow && wire.from.node === oldLast.id && wire.from.pin === "next" && footOf(last)
      ? { ...wire, from: { node: last.id, pin: "next" } }
      : wire,
  );
  bottoms(after.slice(0, -1)).forEach((y, at) => {
    const [from, to] = [
      { node: after[at].id, pin: "next" },
      { node: after[at + 1].id, pin: "in" },
    ];
    edit.place(to.node, { x: before[0].x, y });
    edit.connect(
      [...old].find((wire) => isSame(wire.from, from) && isSame(wire.to, to)) ?? { flow: true, from, to },
      true,
    );
  });
  return true;
}

/**
 * When a sentence grows or shrinks, the stack below it follows.
 * @param {OpenFile} file
 * @param {ReadonlyMap<string, Face>} before
 */
export function keepStacked(file, before) {
  const growth = (/** @type {string} */ id) =>
    (file.faces.get(id)?.height ?? NaN) - (before.get(id)?.height ?? NaN) || 0;
  if (!file.isDirty || ![...file.faces.values()].some(({ id, form }) => form === "scene" && growth(id))) {
    return;
  }
  const [picture, edit] = [new Picture(file.graph, before), file.startEdit()];
  const hung = picture.links.filter(
    ({ wire, from, to }) =>
      wire.flow && growth(from.box.id) && from.box.x === to.box.x && from.box.y + from.box.height === to.box.y,
  );
  hung.forEach(({ from, to }) => edit.move(hangingFrom(picture, [to.box.id]), 0, growth(from.box.id)));
  if (hung.length > 0) {
    file.amend(edit);
  }
}
