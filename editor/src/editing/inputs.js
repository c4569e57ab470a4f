// A scene's inputs, which stand in for the variables and params that it cannot have.

import { pinAt } from "../canvas/picture.js";
import { fieldsIn, freeName } from "../model/graph.js";
import { focusField } from "../panels/inspector.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Socket} from "../types.js" */

/** @param {Edit} edit @param {Socket} socket @param {unknown} value It takes the place of a wire too. */
export function putOnPin(edit, socket, value) {
  const at = pinAt(socket);
  edit.cut(({ flow, to }) => !flow && to.node === at.node && to.pin === at.pin);
  edit.setValue(at, value);
}

/**
 * Declares one, and asks for its name.
 * @param {Board} board
 * @param {string} scene
 * @param {string} as
 * @param {Socket} [socket] A pin that is to use it.
 */
export function addInput(board, scene, as, socket = undefined) {
  const inputs = fieldsIn(board.file?.graph.nodes.get(scene), "params");
  const name = freeName(socket?.port.pin.split(/\W/)[0] ?? "actor", (taken) =>
    inputs.some((own) => own.name === taken),
  );
  board.file?.change("adding an input", (edit) => {
    edit.set(scene, { params: [...inputs, { name, as }] });
    if (socket) {
      putOnPin(edit, socket, { input: name });
    }
  });
  board.select([scene]);
  focusField(`params ${inputs.length + 1} name`);
}
