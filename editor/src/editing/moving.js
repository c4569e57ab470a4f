// Dragging nodes and comments.

import { strokeLink } from "../canvas/paint.js";
import { COLOURS, HEADER } from "../canvas/theme.js";
import { namesIn } from "../model/graph.js";
import { hangingFrom, landing, pullApart, reorder, stack } from "./stacks.js";
import { insert, wayThrough } from "./wiring.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Gesture} from "../canvas/gestures.js" */
/** @import {Picture} from "../canvas/picture.js" */
/** @import {OpenFile} from "../model/file.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Box, Graph, Point} from "../types.js" */

const GRID = 10;
const LEAST_COMMENT = { width: 120, height: 2 * HEADER };

/**
 * A comment takes along what it goes round, and a scene's node the stack below it.
 * @param {Board} board
 * @param {OpenFile} file
 * @param {Box} gripped
 * @param {Point} start
 * @returns {Gesture}
 */
export function dragNodes(board, file, gripped, start) {
  const { picture, selected } = board;
  const held = selected.flatMap((box) => (box.node.type === "comment" ? picture.within(box) : []));
  const stacks = hangingFrom(
    picture,
    selected.map((box) => box.id),
  );
  const moving = stacks.union(new Set(held.map((box) => box.id)));
  /** @param {Point} point @returns {{edit: Edit, curve: number[] | undefined, commit: () => void}} */
  const movedTo = (point) => {
    const [x, y] = [gripped.x + point.x - start.x, gripped.y + point.y - start.y].map(
      (at) => Math.round(at / GRID) * GRID,
    );
    const [edit, box] = [file.startEdit(), { ...gripped, x, y }];
    if (selected.length === 1 && box.face.form === "scene" && reorder(edit, picture, box)) {
      return { edit, curve: undefined, commit: () => file.replace("moving", edit) };
    }
    edit.move(moving, x - gripped.x, y - gripped.y);
    if (held.length === 0) {
      pullApart(edit, picture, moving);
    }
    const above = selected.length === 1 ? landing(picture, box, moving) : undefined;
    if (above) {
      stack(edit, picture, above, box, moving);
    }
    const middle = { x: x + box.width / 2, y: y + (box.face.form === "across" ? HEADER : box.height) / 2 };
    const near = (/** @type {Point} */ at) => picture.linkAt(at, HEADER, (link) => wayThrough(link, gripped) !== null);
    const link = moving.size === 1 && !above ? (near(point) ?? near(middle)) : undefined;
    const commit = () => {
      if (link) {
        insert(edit, picture, link, box);
      }
      orderChildren(edit, picture, moving, link ? undefined : file.startEdit());
      file.replace(link ? "inserting a node" : "moving", edit);
    };
    return { edit, curve: link?.curve, commit };
  };
  return {
    move(point) {
      const { edit, curve } = movedTo(point);
      board.preview = edit;
      board.sketch = (context) => void (curve && strokeLink(context, { curve }, COLOURS.selected, 5));
    },
    drop: (point) => movedTo(point).commit(),
  };
}

/**
 * A tree's children run from left to right.
 * @param {Edit} edit
 * @param {Picture} picture
 * @param {ReadonlySet<string>} moved Or newly wired.
 * @param {Graph} [before] A move that passes no sibling changes nothing, even in a file whose order is another.
 */
export function orderChildren(edit, picture, moved, before = undefined) {
  const flow = edit.wires.filter((wire) => wire.flow);
  const toMoved = flow.filter(({ from, to }) => moved.has(to.node) && !moved.has(from.node));
  for (const parent of new Set(toMoved.map(({ from }) => from.node))) {
    const children = namesIn(edit.nodes.get(parent), "children");
    /** @param {Graph} graph @returns {string[]} */
    const fromTheLeft = ({ layout }) => {
      const middle = (/** @type {string} */ pin) => {
        const child = flow.find(({ from }) => from.node === parent && from.pin === pin)?.to.node ?? "";
        return (layout.get(child)?.x ?? Number.MAX_SAFE_INTEGER) + (picture.boxes.get(child)?.width ?? 0) / 2;
      };
      return children.toSorted((one, other) => middle(one) - middle(other));
    };
    const [sorted, old] = [fromTheLeft(edit), before ? fromTheLeft(before) : children];
    if (sorted.some((pin, position) => pin !== old[position])) {
      edit.set(parent, { children: sorted });
    }
  }
}

/** @param {Board} board @param {OpenFile} file @param {Box} comment @returns {Gesture} */
export function resizeComment(board, file, { id, x, y }) {
  /** @param {Point} corner @returns {Edit} */
  const sized = (corner) => {
    const edit = file.startEdit();
    const [width, height] = [
      Math.max(corner.x - x, LEAST_COMMENT.width),
      Math.max(corner.y - y, LEAST_COMMENT.height),
    ].map(Math.round);
    edit.place(id, { x, y, width, height });
    return edit;
  };
  return {
    move: (point) => (board.preview = sized(point)),
    drop: (point) => file.replace("resizing a comment", sized(point)),
  };
}
