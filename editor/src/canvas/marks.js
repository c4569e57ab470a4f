// What is drawn over a graph: outlines and badges, for the selection and for problems.

import { project } from "../model/project.js";
import { ZOOM_FOR, rounded, strokeLink } from "./paint.js";
import { grown, overlap, pointOf } from "./picture.js";
import { COLOURS, FONTS } from "./theme.js";
/** @import {Board} from "./board.js" */
/** @import {Context} from "./paint.js" */
/** @import {OpenFile} from "../model/file.js" */
/** @import {Area, Point, Problem} from "../types.js" */

const MAX_BADGE_CHARACTERS = 64;

/** @param {Context} context @param {Board} board @param {Area} area @param {string} colour @param {number} [margin] */
export function outline(context, board, area, colour, margin = 2) {
  if (overlap(grown(area, 10), board.view)) {
    const { zoom } = board.camera;
    rounded(context, grown(area, margin), zoom < ZOOM_FOR.pins ? 0 : 6 + margin);
    [context.strokeStyle, context.lineWidth] = [colour, Math.max(2, 0.9 / zoom)];
    context.stroke();
  }
}

/** @param {Context} context @param {Point} at @param {number} radius @param {string} colour */
export function ring(context, { x, y }, radius, colour) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  [context.strokeStyle, context.lineWidth] = [colour, 2];
  context.stroke();
}

/**
 * Dark text on a coloured pill.
 * @param {Context} context
 * @param {Board} board
 * @param {Point} at The middle of its left end, or of its right.
 * @param {string} words
 * @param {string} colour
 * @param {boolean} [endsThere]
 */
export function badge(context, board, { x, y }, words, colour, endsThere = false) {
  if (board.camera.zoom < ZOOM_FOR.pins || !overlap({ x: x - 400, y: y - 10, width: 800, height: 20 }, board.view)) {
    return;
  }
  const text = words.length > MAX_BADGE_CHARACTERS ? `${words.slice(0, MAX_BADGE_CHARACTERS)}…` : words;
  [context.font, context.textAlign, context.fillStyle] = [FONTS.badge, "left", colour];
  const width = context.measureText(text).width + 12;
  const left = endsThere ? x - width : x;
  rounded(context, { x: left, y: y - 8, width, height: 16 }, 8);
  context.fill();
  context.fillStyle = COLOURS.background;
  context.fillText(text, left + 6, y + 0.5);
}

/** @param {Context} context @param {Board} board */
export function paintSelection(context, board) {
  board.selected.forEach((box) => outline(context, board, box, COLOURS.selected, 1));
  const link = board.selectedWire && board.picture.links.find(({ wire }) => wire === board.selectedWire);
  if (link) {
    strokeLink(context, link, COLOURS.selected, 4);
  }
}

/** @param {OpenFile | null} file @returns {Map<string, Problem[]>} By node, errors first. */
export function problemsIn(file) {
  const own = project.problems.filter((problem) => problem.path === file?.path);
  return Map.groupBy(own, (problem) => file?.nodesAt(problem)[0] ?? "");
}

/** @param {Context} context @param {Board} board */
export function paintProblems(context, board) {
  for (const [id, problems] of problemsIn(board.file)) {
    const box = board.picture.boxes.get(id);
    if (box && overlap(grown(box, 400), board.view)) {
      const [{ severity, message }] = problems;
      const colour = severity === "error" ? COLOURS.error : COLOURS.warning;
      outline(context, board, box, colour, 3);
      for (const problem of problems) {
        const port = box.face.ports.find(({ pin, side }) => side !== "sentence" && pin === problem.pin);
        if (port) {
          ring(context, pointOf({ box, port }), 8, colour);
        }
      }
      const at =
        box.face.form === "scene"
          ? { x: box.x + box.width + 10, y: box.y + 13 }
          : { x: box.x, y: box.y + box.height + 15 };
      // A neighbour may have one too.
      const [words, room] = [message.replaceAll("`", ""), board.selection.has(id) ? Infinity : (box.width + 10) / 6.4];
      badge(context, board, at, words.length > room ? `${words.slice(0, room - 1)}…` : words, colour);
    }
  }
}
