// The field in which a pin's value is typed, on the canvas and in the inspector.

import { ask } from "../api.js";
import { chipOf } from "../canvas/paint.js";
import { pinAt } from "../canvas/picture.js";
import { element } from "../dom.js";
import { fieldsIn, valueOn } from "../model/graph.js";
import { editable, family, parsed, typeOf, variantsOf } from "../model/values.js";
import { float, labelled } from "../popups.js";
import { scopeAt } from "./create.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Asset, Box, Socket} from "../types.js" */

const suggestions = document.body.appendChild(element("datalist", { id: "suggestions" }));

/**
 * Offers, under a field, the values that a type has or the assets that it may name.
 * @param {HTMLInputElement} input
 * @param {{type: string, asset?: string}} pin
 * @param {string[]} [others]
 * @returns {HTMLInputElement}
 */
export function suggesting(input, { type, asset }, others = []) {
  const kind = family(type) === "object" ? "object" : asset;
  const suggest = async () => {
    const own = [...others, ...(type === "bool" ? ["true", "false"] : variantsOf(type))];
    /** @type {Asset[]} */
    const assets = kind
      ? (await ask("assets", { kind, query: input.value.replace(/[@"]/g, "") }).catch(() => ({ found: [] }))).found
      : [];
    if (document.activeElement === input) {
      const all = [...own, ...assets.map(({ path }) => (kind === "object" ? `@${path}` : path))];
      suggestions.replaceChildren(...all.map((value) => element("option", { value })));
    }
  };
  input.setAttribute("list", suggestions.id);
  input.addEventListener("focus", suggest);
  input.addEventListener("input", suggest);
  return input;
}

/**
 * It sets the value once it is left, or on Enter.
 * @param {Board} board
 * @param {Socket} socket
 * @returns {HTMLInputElement}
 */
export function valueField(board, socket) {
  const [{ box, port }, { file }] = [socket, board];
  const inputs = fieldsIn(file?.graph.nodes.get(scopeAt(board, box, box).scene ?? ""), "params").map(
    ({ name }) => name,
  );
  const value = valueOn(box.node, port.pin);
  const text = value === undefined ? "" : editable(value, port);
  const onchange = () => {
    if (input.value !== input.defaultValue) {
      input.defaultValue = input.value;
      file?.change("setting a value", (edit) => {
        if (input.value.trim() === "self" && family(typeOf(port)) === "object") {
          const node = edit.add({ type: "self" }, { x: box.x - 90, y: box.y + port.y + 10 });
          edit.connect({ flow: false, from: { node, pin: "value" }, to: pinAt(socket) });
        } else if (input.value.trim() === "" && box.node.type === "array") {
          removeItem(edit, box, Number(port.pin));
        } else {
          edit.setValue(pinAt(socket), parsed(input.value, port, inputs));
        }
      });
    }
  };
  const placeholder = port.default || typeOf(port);
  const input = element("input", {
    value: text,
    placeholder,
    "aria-label": `Value of ${port.pin}`,
    spellcheck: "false",
    autocomplete: "off",
    onchange,
  });
  return suggesting(input, { type: typeOf(port), asset: port.asset }, inputs);
}

/**
 * The later items move up, since an array can have no gap.
 * @param {import("../model/graph.js").Edit} edit
 * @param {Box} array
 * @param {number} position
 */
function removeItem(edit, { id, face }, position) {
  for (let item = position; item < face.ports.length; item += 1) {
    edit.renamePin({ node: id, pin: String(item) }, item === position ? null : String(item - 1));
  }
}

/** @param {HTMLElement} content @param {import("../types.js").Point} at */
function floatFields(content, at) {
  const fields = [...content.querySelectorAll("input")];
  const close = float(content, at, (isCancelled) => {
    fields.forEach((field) =>
      isCancelled ? (field.value = field.defaultValue) : field.dispatchEvent(new Event("change")),
    );
  });
  content.addEventListener("keydown", (event) => event.key === "Enter" && close());
  fields[0].select();
}

/**
 * A `bool` is switched by the click.
 * @param {Board} board
 * @param {Socket} socket
 */
export function editInline(board, socket) {
  const [chip, value] = [chipOf(socket), valueOn(socket.box.node, socket.port.pin)];
  if (
    typeOf(socket.port) === "bool" &&
    socket.port.pin !== "where" &&
    (value === undefined || typeof value === "boolean")
  ) {
    board.file?.change("setting a value", (edit) => edit.setValue(pinAt(socket), !value));
  } else if (chip) {
    const { x, y } = board.toWindow({ x: chip.x, y: chip.y + chip.height / 2 });
    floatFields(element("div", { class: "inline" }, valueField(board, socket)), { x: x - 4, y: y - 15 });
  }
}

/** @param {Board} board @param {Box} box @returns {boolean} Whether it has words to edit. */
export function editSentence(board, box) {
  const ports = board.file?.isReadOnly ? [] : box.face.ports.filter(({ side }) => side === "sentence");
  if (ports.length > 0) {
    const fields = ports.map((port) => labelled(port.pin, valueField(board, { box, port })));
    floatFields(element("div", { class: "inline words" }, fields), board.toWindow({ x: box.x, y: box.y + box.height }));
  }
  return ports.length > 0;
}
