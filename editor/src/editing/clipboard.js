// Copying and pasting. What is copied is a graph as text, so it goes between tabs, projects and chat windows.

import { around } from "../canvas/picture.js";
import { EMPTY, Edit, freeName, fromJson, newId, toJson } from "../model/graph.js";
import { project } from "../model/project.js";
import { nearestOwner, scopeAt } from "./create.js";
import { hangingFrom } from "./stacks.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Graph, Node, Point} from "../types.js" */

/** A node whose `of` or `in` is not copied with it says here what that was. */
const OUTSIDE = "cuewire_outside";
const NAMED = [
  "script",
  "state",
  "action_type",
  "struct",
  "enum",
  "event",
  "const",
  "var",
  "param",
  "embed",
  "function",
  "scene",
  "tree",
];

/** @param {Board} board @returns {string} */
export function copied({ file, picture, selected }) {
  const held = selected.flatMap((box) => (box.node.type === "comment" ? picture.within(box) : []));
  const ids = new Set([...selected, ...held].map((box) => box.id));
  const part = new Edit(file?.startEdit() ?? EMPTY);
  const outside = [...ids]
    .flatMap((id) => [part.nodes.get(id)?.of, part.nodes.get(id)?.in])
    .flatMap((id) => (id && !ids.has(id) ? [id] : []));
  const described = Object.fromEntries(
    outside.map((id) => [id, { type: part.nodes.get(id)?.type, name: part.nodes.get(id)?.name }]),
  );
  part.remove(new Set(part.nodes.keys()).difference(ids));
  return JSON.stringify({ ...toJson({ ...part, rest: {} }), [OUTSIDE]: described });
}

/** @param {string} text @returns {[Graph, Map<string, Node>]} */
function read(text) {
  try {
    const json = JSON.parse(text);
    const graph = fromJson({ flow: [], data: [], layout: {}, ...json });
    if (json.cuewire_graph === 1 && [...graph.nodes.values()].every((node) => typeof node.type === "string")) {
      return [graph, new Map(Object.entries(json[OUTSIDE] ?? {}))];
    }
  } catch {
    // It is refused below.
  }
  throw new Error("the clipboard holds no nodes");
}

/**
 * What was cut keeps its ids, so that all that named it still does. What they name outside themselves is found by id, or else by name.
 * @param {Board} board
 * @param {string} text
 * @param {Point} at
 * @param {boolean} [staysInItsScript] Else a member joins the script that it is put nearest to.
 */
export function paste(board, text, at, staysInItsScript = false) {
  const [[part, outside], scope] = [read(text), scopeAt(board, at)];
  const ids = new Map([...part.nodes.keys()].map((id) => [id, board.file?.graph.nodes.has(id) ? newId() : id]));
  const placeOf = (/** @type {string} */ id) => ({
    x: 0,
    y: 0,
    ...[part.layout.get(id)].find((place) => Number.isFinite(place?.x) && Number.isFinite(place?.y)),
  });
  const corner = around([...ids.keys()].map((id) => ({ ...placeOf(id), width: 0, height: 0 })));
  board.file?.change("pasting", (edit) => {
    const [present, order] = [[...edit.nodes], edit.nextOrder()];
    /** @param {string} id @returns {string | undefined} */
    const found = (id) => {
      const isAlike = (/** @type {[string, Node]} */ [, node]) =>
        NAMED.includes(node.type) && node.type === outside.get(id)?.type && node.name === outside.get(id)?.name;
      return ids.get(id) ?? (edit.nodes.has(id) ? id : present.find(isAlike)?.[0]);
    };
    /** @type {Map<unknown, string>} */
    const renamed = new Map();
    for (const [old, id] of ids) {
      const [node, place] = [/** @type {Node} */ (part.nodes.get(old)), placeOf(old)];
      const [of, owner] = [
        node.of && found(node.of),
        node.in && (ids.get(node.in) ?? (staysInItsScript ? node.in : nearestOwner(node, scope))),
      ];
      const variable =
        node.of && !of && ["var", "param", "const"].includes(outside.get(node.of)?.type ?? "")
          ? outside.get(node.of)?.name
          : undefined;
      const isTaken = (/** @type {string} */ name) =>
        present.some(([, own]) => NAMED.includes(own.type) && own.name === name && own.in === owner) ||
        (!owner &&
          present.some(([id]) => id === old) &&
          project.catalogue.some((entry) => !entry.within && entry.name === name));
      const name = NAMED.includes(node.type) && node.name ? freeName(node.name, isTaken) : (variable ?? node.name);
      if (name !== node.name && NAMED.includes(node.type) && name) {
        renamed.set(node.name, name);
      }
      edit.nodes.set(id, node);
      edit.set(id, {
        name,
        in: owner,
        of: of ?? (variable ? undefined : node.of),
        order: node.order === undefined || id === old ? node.order : order + node.order,
      });
      edit.place(id, { ...place, x: place.x - corner.x + at.x, y: place.y - corner.y + at.y });
    }
    for (const id of ids.values()) {
      const { type = "", name, of } = edit.nodes.get(id) ?? {};
      if (!NAMED.includes(type) && !of && renamed.has(name)) {
        edit.set(id, { name: renamed.get(name) });
      }
    }
    for (const { from, to, ...rest } of part.wires.filter((wire) => ids.has(wire.from.node) && ids.has(wire.to.node))) {
      edit.wires.push({
        ...rest,
        from: { ...from, node: ids.get(from.node) ?? "" },
        to: { ...to, node: ids.get(to.node) ?? "" },
      });
    }
  });
  board.select(ids.values());
}

/** @param {Board} board */
export function duplicate(board) {
  const { x, y, height } = around(board.boxesOf(hangingFrom(board.picture, [...board.selection])));
  paste(board, copied(board), { x: x + 30, y: y + height + 30 }, true);
}
