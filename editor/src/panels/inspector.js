// The selected node: its docs, its problems, its settings and the values on its pins.

import { active } from "../canvas/boards.js";
import { problemsIn } from "../canvas/marks.js";
import { pinAt } from "../canvas/picture.js";
import { roleColour, typeColour } from "../canvas/theme.js";
import { docOf, explain } from "../canvas/tips.js";
import { COMMANDS } from "../commands.js";
import { button, byId, choice, coloured, element, isField, keepFresh, prose } from "../dom.js";
import { valueField } from "../editing/fields.js";
import { canBypass } from "../editing/selected.js";
import { typeOf } from "../model/values.js";
import { labelled } from "../popups.js";
import { canStopAt, game, setBreakpoints } from "../running/game.js";
import { settingsOf } from "./settings.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Command} from "../commands.js" */
/** @import {Child} from "../dom.js" */
/** @import {Box, Socket} from "../types.js" */

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="];
let redraw = () => {};

/** @returns {void} */
export function mountInspector() {
  redraw = keepFresh(byId("inspector"), ["selection", "graph", "checked", "game"], () => {
    const board = active();
    const { selected } = board;
    const { add, comment, toFunction, toEmbed, bypass, tidy, portal, remove, help } = COMMANDS;
    /** @param {string} heading @param {Command[]} commands @returns {Child[]} */
    const offering = (heading, commands) => [
      element("h2", {}, heading),
      ...commands
        .filter((command) => board.file?.isReadOnly === false || command === help)
        .map(({ label, keys, run }) =>
          button([element("span", {}, label), element("kbd", {}, keys[0])], () => run(active()), { class: "row" }),
        ),
    ];
    if (selected.length === 1) {
      return [inspect(board, selected[0])];
    }
    return selected.length > 1
      ? offering(`${selected.length} nodes`, [comment, toFunction, toEmbed, bypass, tidy, remove])
      : board.picture.links.some(({ wire }) => wire === board.selectedWire)
        ? offering("Wire", [portal, remove])
        : offering("Nothing is selected", [add, tidy, help]);
  });
}

/** Puts the cursor in a setting of the node that has just been selected. @param {string} setting */
export function focusField(setting) {
  redraw();
  const field = byId("inspector").querySelector(`[aria-label="${setting}"]`);
  if (isField(field)) {
    field.select();
  }
}

/** @param {Board} board @param {Box} box @returns {HTMLElement} */
function inspect(board, box) {
  const { id, face, node } = box;
  const inputs = face.ports.filter(({ flow, out }) => !flow && !out).map((port) => inputRow(board, { box, port }));
  const breakpoint = game.breakpoints.find((own) => own.node === id && own.path === board.file?.path);
  /** @param {Event & {target: HTMLInputElement}} event */
  const setCondition = ({ target }) => {
    target.defaultValue = target.value;
    return setBreakpoints(
      game.breakpoints.map((own) =>
        own.node === id && own.path === breakpoint?.path
          ? { ...own, condition: target.value.trim() || undefined }
          : own,
      ),
    );
  };
  const toggle = (/** @type {Command} */ { label, keys, run }, /** @type {unknown} */ isOn) =>
    button(label, () => run(active()), { "aria-pressed": String(Boolean(isOn)), title: keys[0] });
  return element(
    "div",
    { "data-node": id, "data-path": board.file?.path },
    coloured(element("h2", { class: "title" }, face.title), roleColour(face.role, node.type)),
    element("p", { class: "doc" }, prose(docOf(box))),
    problemsIn(board.file).get(id)?.map(explain),
    element(
      "p",
      { class: "buttons" },
      canStopAt(box) && toggle(COMMANDS.breakpoint, breakpoint),
      canBypass(box) && !board.file?.isReadOnly && toggle(COMMANDS.bypass, node.bypass),
      node.type === "embed" && button("Open in place", () => COMMANDS.open.run(active())),
    ),
    breakpoint &&
      labelled(
        "stop if",
        element("input", {
          value: breakpoint.condition ?? "",
          placeholder: "always",
          "aria-label": "stop if",
          onchange: setCondition,
        }),
      ),
    element(
      "fieldset",
      { disabled: board.file?.isReadOnly },
      board.file &&
        settingsOf(
          board.file,
          box,
          inputs.length > 0
            ? [element("h3", {}, ["on", "wait_for"].includes(node.type) ? "Filters" : "Inputs"), ...inputs]
            : [],
        ),
    ),
  );
}

/** @param {Board} board @param {Socket} socket @returns {HTMLElement} */
function inputRow(board, socket) {
  const [{ box, port }, at] = [socket, pinAt(socket)];
  const [field, comparison] = port.pin.split(" ");
  const compare = (/** @type {string} */ chosen) =>
    board.file?.change("changing a filter", (edit) => edit.renamePin(at, `${field} ${chosen}`));
  const isFilter = COMPARISONS.includes(comparison);
  const source = board.picture.links.find(({ to }) => to.port === port)?.from.box;
  const isInUse = source !== undefined || Object.hasOwn(box.node.values ?? {}, port.pin);
  const chooser =
    isFilter &&
    isInUse &&
    choice(
      COMPARISONS.map((symbol) => [symbol, symbol]),
      comparison,
      compare,
      `Comparison of ${field}`,
    );
  const cut = () =>
    board.file?.change("cutting a wire", (edit) =>
      edit.cut(({ flow, to }) => !flow && to.node === at.node && to.pin === at.pin),
    );
  const value = source
    ? [element("em", {}, source.face.title), button("✕", cut, { title: "Cut the wire" })]
    : [valueField(board, socket)];
  const row = element(
    "div",
    { class: "field pin" },
    element("span", { title: typeOf(port) }, chooser ? field : port.pin),
    chooser,
    value,
  );
  return coloured(row, typeColour(typeOf(port)));
}
