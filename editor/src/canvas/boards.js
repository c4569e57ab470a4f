// The boards that are on the page, and showing a file or a node on one.

import { openFile } from "../model/sync.js";
import { listen, signal } from "../signals.js";
import { Board } from "./board.js";
/** @import {Camera} from "./board.js" */
/** @import {OpenFile} from "../model/file.js" */
/** @import {Spot} from "../types.js" */

export const main = new Board();
/** The script of an embed that is open in place. */
export const inset = new Board();
/** The earlier version, in a comparison. */
export const earlier = new Board();

/** @type {WeakMap<OpenFile, Camera>} */
const cameras = new WeakMap();
let focused = main;

/** @returns {Board} The one that keys and panels are about. */
export function active() {
  return focused.file ? focused : main;
}

/** @param {Board} board */
export function activate(board) {
  if (board !== earlier && board !== focused) {
    focused = board;
    signal("selection");
  }
}

/** @returns {OpenFile[]} */
export function shownFiles() {
  return [...new Set([main.file, inset.file])].flatMap((file) => file ?? []);
}

/**
 * Opens a file, and selects and shows the node at a place in it.
 * @param {Spot} spot
 * @returns {Promise<void>}
 */
export async function goTo(spot) {
  if (!spot.path) {
    throw new Error("that is in a file outside this project");
  }
  if (main.file?.path !== spot.path) {
    const file = await openFile(spot.path);
    if (main.file) {
      cameras.set(main.file, main.camera);
    }
    main.file = file;
    main.select([]);
    const camera = cameras.get(file);
    if (camera) {
      main.look(camera);
    } else {
      main.frame([...main.picture.boxes.values()], 0.7);
    }
    signal("files", "graph");
  }
  const ids = main.file.nodesAt(spot).slice(0, 1);
  if (ids.length > 0) {
    main.select(ids);
    main.reveal(ids);
  }
  activate(main);
}

listen(["graph", "checked", "selection", "game", "live", "stop", "compare"], () => {
  [main, inset, earlier].forEach((board) => board.element.isConnected && board.redraw());
});
