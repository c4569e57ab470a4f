// What can be done to the selected nodes or wire.

import { ask } from "../api.js";
import { around, grown, pinAt, pointOf } from "../canvas/picture.js";
import { element } from "../dom.js";
import { EMPTY, freeName, fromJson, isSame, namesIn, toJson } from "../model/graph.js";
import { focusField } from "../panels/inspector.js";
import { dialog, labelled } from "../popups.js";
import { unusedName } from "./create.js";
import { hangingFrom } from "./stacks.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Box, Link, Socket} from "../types.js" */

const PORTAL_WIDTH = 190;

/** Flow that went straight through the removed nodes is joined up again. @param {Board} board */
export function removeSelection({ file, picture, selection, selectedWire }) {
  file?.change("deleting", (edit) => {
    const isLeaving = (/** @type {Link} */ { wire }) =>
      wire.flow && selection.has(wire.from.node) && ["next", "done"].includes(wire.from.pin);
    const onward = Map.groupBy(picture.links.filter(isLeaving), ({ wire }) => wire.from.node);
    edit.cut((wire) => wire === selectedWire);
    // By name they say what is missing, and find a variable that takes its place.
    for (const [id, { of = "" }] of edit.nodes) {
      const variable = selection.has(of) && edit.nodes.get(of);
      if (variable && ["var", "param", "const"].includes(variable.type)) {
        edit.set(id, { of: undefined, name: variable.name });
      }
    }
    edit.remove(selection);
    for (const link of picture.links.filter(
      ({ wire }) => wire.flow && selection.has(wire.to.node) && !selection.has(wire.from.node),
    )) {
      const passed = new Set([link]);
      passed.forEach(({ wire }) => onward.get(wire.to.node)?.forEach((next) => passed.add(next)));
      const after = [...passed].filter(({ wire }) => !selection.has(wire.to.node));
      after.forEach(({ wire }) =>
        edit.connect({ flow: true, from: link.wire.from, to: wire.to }, link.from.box.face.form === "scene"),
      );
      if (after.length === 1 && [...passed].every(({ touches }) => touches)) {
        edit.move(hangingFrom(picture, [after[0].to.box.id]), 0, link.to.box.y - after[0].to.box.y);
      }
      if (after.length === 0) {
        dropChild(edit, link);
      }
    }
    picture.links.filter(({ wire }) => wire === selectedWire).forEach((link) => dropChild(edit, link));
  });
}

/**
 * A tree's node or a `together` has no use for a pin with no wire.
 * @param {Edit} edit
 * @param {Link} link
 */
function dropChild(edit, { wire: { from, flow } }) {
  for (const list of ["children", "tracks"].filter(
    (key) => flow && namesIn(edit.nodes.get(from.node), key).includes(from.pin),
  )) {
    edit.set(from.node, { [list]: namesIn(edit.nodes.get(from.node), list).filter((pin) => pin !== from.pin) });
    edit.renamePin(from, null);
  }
}

/** @param {Box} box @returns {boolean} */
export function canBypass({ face, node }) {
  return (
    (["flow", "tree"].includes(face.role) && !node.type.endsWith("_portal")) ||
    ["embed", "on", "test"].includes(node.type)
  );
}

/** @param {Board} board */
export function toggleBypass({ file, selected }) {
  const boxes = selected.filter(canBypass);
  if (boxes.length === 0) {
    throw new Error("only a flow node, a tree's node, an event, an embed or a test can be bypassed");
  }
  const bypass = boxes.some(({ node }) => !node.bypass) || undefined;
  file?.change("bypassing", (edit) => boxes.forEach(({ id }) => edit.set(id, { bypass })));
}

/**
 * Another wire of the same pin uses the portal that the pin has.
 * @param {Board} board
 * @param {Link} link
 */
export function makePortal(board, { wire, from, to }) {
  const { flow } = wire;
  const [hub, spoke] = flow ? [to, from] : [from, to];
  const [hubType, spokeType] = flow ? ["flow_portal", "to_portal"] : ["data_portal", "from_portal"];
  /** @param {Socket} socket @returns {import("../types.js").Point} */
  const beside = (socket) => {
    const { x, y } = pointOf(socket);
    return (
      { bottom: { x: x - 20, y: y + 40 }, top: { x: x - 20, y: y - 70 }, right: { x: x + 30, y: y - 13 } }[
        String(socket.port.side)
      ] ?? { x: x - PORTAL_WIDTH, y: y - 13 }
    );
  };
  const made = board.file?.change("making a portal", (edit) => {
    const far = edit.wires
      .filter((own) => own.flow === flow && isSame(flow ? own.to : own.from, pinAt(hub)))
      .map((own) => (flow ? own.from : own.to).node);
    const wanted =
      (flow ? hub.box.node.name : hub.port.label.split(":")[0] || hub.box.face.title.split(" ").at(-1))
        ?.match(/\w+/g)
        ?.join("_") ?? hub.box.node.type;
    const name = freeName(wanted, (taken) =>
      [...edit.nodes.values()].some((node) => node.type === hubType && node.name === taken),
    );
    const portal =
      far.find((id) => edit.nodes.get(id)?.type === hubType) ?? edit.add({ type: hubType, name }, beside(hub));
    const other = edit.add({ type: spokeType, of: portal }, beside(spoke));
    const [entrance, exit] = flow
      ? [
          { node: other, pin: "in" },
          { node: portal, pin: "next" },
        ]
      : [
          { node: portal, pin: "value" },
          { node: other, pin: "value" },
        ];
    edit.cut((own) => own === wire);
    edit.connect({ flow, from: wire.from, to: entrance }, flow);
    edit.connect({ flow, from: exit, to: wire.to }, flow);
    return portal;
  });
  board.select(made ? [made] : []);
}

/** @param {Board} board */
export function addComment(board) {
  const area =
    board.selected.length > 0
      ? grown(around(board.selected), 24)
      : { ...(board.pointer ?? board.camera), width: 400, height: 200 };
  const place = { x: area.x, y: area.y - 40, width: Math.round(area.width), height: Math.round(area.height + 40) };
  const id = board.file?.change("adding a comment", (edit) => edit.add({ type: "comment", text: "Comment" }, place));
  board.select(id ? [id] : []);
  focusField("text");
}

/**
 * Has the server make a new graph of the one on a board, as one step of the history.
 * @param {Board} board
 * @param {string} label
 * @param {string} request
 * @param {object} body
 * @returns {Promise<any>}
 */
export async function rework({ file }, label, request, body) {
  file?.requireWritable();
  const before = file?.graph;
  const answer = await ask(request, { path: file?.path, graph: file && toJson(file.startEdit()), ...body });
  if (file?.graph !== before) {
    throw new Error("the graph was edited meanwhile, so try that again");
  }
  file?.replace(label, fromJson(answer.graph ?? answer));
  return answer;
}

/**
 * The selection if that is several nodes, and else all.
 * @param {Board} board
 * @returns {Promise<void>}
 */
export async function tidy(board) {
  const nodes = board.selection.size > 1 ? [...board.selection] : [];
  await rework(board, "tidying", "layout", { nodes });
  if (nodes.length === 0) {
    board.frame([...board.picture.boxes.values()], 0.5);
  }
}

/** @param {Board} board @param {"function" | "embed"} as */
export function encapsulate(board, as) {
  const { file, selection } = board;
  file?.requireWritable();
  const value = unusedName(file?.graph ?? EMPTY, as === "embed" ? "NewPart" : "new_function");
  const name = element("input", { value, required: true, spellcheck: "false", "aria-label": "Name" });
  const about =
    as === "embed"
      ? "The selected handlers or nodes move to a script of their own, with the variables that they use, and this script embeds it."
      : "The selected nodes move to a function, and a call takes their place.";
  dialog(
    as === "embed" ? "Make an embedded script" : "Make a function",
    [element("p", {}, about), labelled("Name", name)],
    "Make it",
    async () => {
      const answer = await rework(board, "encapsulating", "encapsulate", {
        as,
        name: name.value.trim(),
        nodes: [...selection],
      });
      board.select([answer.stand_in]);
    },
  );
}
