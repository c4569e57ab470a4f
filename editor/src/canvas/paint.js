// Drawing the part of a graph that stands still: the grid, comments, wires and nodes. The further off, the less detail.

import { textIn, valueOn } from "../model/graph.js";
import { shown, typeOf } from "../model/values.js";
import { grown, overlap } from "./picture.js";
import { COLOURS, FONTS, HEADER, ROW, roleColour, typeColour } from "./theme.js";
/** @import {Picture} from "./picture.js" */
/** @import {Area, Box, Link, Port, Socket} from "../types.js" */

/** @typedef {CanvasRenderingContext2D} Context */

/** The least zoom at which each is drawn. */
export const ZOOM_FOR = { pins: 0.45, titles: 0.25 };
const RADIUS = 6;

const measurer = /** @type {Context} */ (document.createElement("canvas").getContext("2d"));
/** @type {Map<string, number>} */
const widths = new Map();

/** @param {Context} context @param {Picture} picture @param {Area} area What is to be drawn. @param {number} zoom */
export function paint(context, picture, area, zoom) {
  const reach = grown(area, 8 + 2 / zoom);
  paintGrid(context, reach, zoom);
  context.textBaseline = "middle";
  picture.comments.forEach((box) => overlap(box, reach) && paintComment(context, box, zoom));
  for (const link of picture.links) {
    if (!link.touches && overlap(link.bounds, reach)) {
      // A line of one pixel is far cheaper than any other.
      strokeLink(context, link, link.colour, zoom < ZOOM_FOR.pins ? 0.9 / zoom : link.wire.flow ? 2.2 : 1.6);
    }
  }
  picture.nodes.forEach((box) => overlap(box, reach) && paintNode(context, box, zoom));
  if (zoom >= ZOOM_FOR.pins) {
    for (const box of picture.nodes.filter((near) => overlap(near, reach))) {
      box.face.ports.forEach((port) => picture.shows(port) && paintPin(context, { box, port }));
    }
  }
}

/** @param {Context} context @param {Pick<Link, "curve">} link @param {string} colour @param {number} width */
export function strokeLink(context, { curve }, colour, width) {
  context.beginPath();
  context.moveTo(curve[0], curve[1]);
  context.bezierCurveTo(curve[2], curve[3], curve[4], curve[5], curve[6], curve[7]);
  [context.strokeStyle, context.lineWidth] = [colour, width];
  context.stroke();
}

/** @param {Context} context @param {Area} area @param {number | number[]} [radius] */
export function rounded(context, { x, y, width, height }, radius = RADIUS) {
  context.beginPath();
  context.roundRect(x, y, width, height, radius);
}

/** @param {string} text @returns {number} */
function widthOf(text) {
  if (!widths.has(text)) {
    measurer.font = FONTS.label;
    widths.set(text, measurer.measureText(text).width);
  }
  return widths.get(text) ?? 0;
}

/**
 * The box in which an input's value is typed, if it has no wire.
 * @param {Socket} socket
 * @returns {(Area & {text: string, isSet: boolean}) | null}
 */
export function chipOf({ box, port }) {
  if (port.flow || port.out || port.side !== "left" || box.wired.has(port)) {
    return null;
  }
  const value = valueOn(box.node, port.pin);
  const whole = value === undefined ? (port.default ?? "") : shown(value);
  const text = whole.length > 41 ? `${whole.slice(0, 41)}…` : whole;
  const x = box.x + 11 + (port.label ? widthOf(port.label) + 6 : 0);
  const width = Math.min(Math.max(widthOf(text) + 10, 26), box.x + box.width - 6 - x);
  return { x, y: box.y + port.y - 8, width, height: 16, text, isSet: value !== undefined };
}

/** @param {Context} context @param {Area} area @param {number} zoom */
function paintGrid(context, { x, y, width, height }, zoom) {
  context.fillStyle = COLOURS.background;
  context.fillRect(x, y, width, height);
  context.fillStyle = COLOURS.grid;
  const step = 40 * 4 ** Math.max(0, Math.ceil(Math.log(0.6 / zoom) / Math.log(4)));
  for (let line = 0; line <= width / step; line += 1) {
    context.fillRect((Math.ceil(x / step) + line) * step, y, 1 / zoom, height);
  }
  for (let line = 0; line <= height / step; line += 1) {
    context.fillRect(x, (Math.ceil(y / step) + line) * step, width, 1 / zoom);
  }
}

/** @param {Context} context @param {Box} box @param {number} zoom */
function paintComment(context, box, zoom) {
  rounded(context, box, 10);
  [context.fillStyle, context.strokeStyle, context.lineWidth] = ["#8fa3d014", "#8fa3d040", 1 / zoom];
  context.fill();
  context.stroke();
  // Its title stays readable from afar, as a landmark.
  const size = Math.min(Math.max(14, 11 / zoom), box.height / 3);
  const [title = "", ...rest] = textIn(box.node, "text").split("\n");
  rounded(context, { ...box, height: size + 16 }, [10, 10, 0, 0]);
  context.fillStyle = "#8fa3d022";
  context.fill();
  [context.font, context.textAlign, context.fillStyle] = [FONTS.comment(size), "left", COLOURS.text];
  context.fillText(title.slice(0, 200), box.x + 12, box.y + size / 2 + 9, box.width - 24);
  if (zoom >= ZOOM_FOR.pins) {
    [context.font, context.fillStyle] = [FONTS.label, COLOURS.dim];
    rest.slice(0, (box.height - size - 20) / 16).forEach((line, row) => {
      context.fillText(line.slice(0, 400), box.x + 12, box.y + size + 28 + 16 * row, box.width - 24);
    });
    context.fillText("◢", box.x + box.width - 14, box.y + box.height - 9);
  }
}

/** @param {Context} context @param {Box} box @param {number} zoom */
function paintNode(context, box, zoom) {
  const { x, y, width, height, face, node } = box;
  const colour = node.bypass ? "#3a3f4a" : roleColour(face.role, node.type);
  if (zoom < ZOOM_FOR.pins) {
    context.fillStyle = colour;
    context.fillRect(x, y, width, height - 2);
    if (zoom >= ZOOM_FOR.titles) {
      [context.font, context.textAlign, context.fillStyle] = [FONTS.comment(20), "left", COLOURS.text];
      context.fillText(face.title.slice(0, width / 11), x + 5, y + HEADER / 2, width - 8);
    }
    return;
  }
  rounded(context, box);
  context.fillStyle = COLOURS.body;
  context.fill();
  const header = HEADER + ROW * Math.max(0, face.heading.length - 1);
  rounded(context, { x, y, width, height: header }, height > header ? [RADIUS, RADIUS, 0, 0] : RADIUS);
  context.fillStyle = colour;
  context.fill();
  rounded(context, box);
  [context.strokeStyle, context.lineWidth] = [node.bypass ? COLOURS.dim : COLOURS.edge, 1];
  context.setLineDash(node.bypass ? [4, 3] : []);
  context.stroke();
  context.setLineDash([]);
  [context.font, context.textAlign, context.fillStyle] = [FONTS.title, "left", node.bypass ? COLOURS.dim : "#ffffff"];
  face.heading.forEach((line, row) => context.fillText(line, x + 12, y + HEADER / 2 + 1 + ROW * row, width - 22));
  [context.font, context.fillStyle] = [FONTS.label, COLOURS.dim];
  face.lines.forEach((line, row) => context.fillText(line, x + 11, y + face.lines_at + ROW * row, width - 18));
  face.ports.forEach((port) => paintLabel(context, box, port));
}

/** @param {Context} context @param {Box} box @param {Port} port */
function paintLabel(context, box, port) {
  const [x, y, chip] = [box.x + port.x, box.y + port.y, chipOf({ box, port })];
  context.fillStyle = box.node.bypass || port.adds_to ? COLOURS.dim : COLOURS.text;
  if (port.label && port.side !== "sentence") {
    context.textAlign = port.side === "bottom" ? "center" : port.side === "right" ? "right" : "left";
    const [across, down] = port.side === "bottom" ? [0, -14] : [port.out ? -11 : 11, 0];
    context.fillText(port.label, x + across, y + down);
  }
  if (chip) {
    rounded(context, chip, 4);
    context.fillStyle = COLOURS.chip;
    context.fill();
    [context.textAlign, context.fillStyle] = ["left", chip.isSet ? COLOURS.value : COLOURS.dim];
    context.fillText(chip.text, chip.x + 5, y, chip.width - 8);
  }
}

/**
 * Flow pins are arrows and data pins are round. One with a wire is filled.
 * @param {Context} context
 * @param {Socket} socket
 */
function paintPin(context, { box, port }) {
  const [x, y] = [box.x + port.x, box.y + port.y];
  const colour = port.adds_to ? COLOURS.dim : port.flow ? COLOURS.flow : typeColour(typeOf(port));
  context.beginPath();
  if (port.flow) {
    const corners = [
      [-4, -5],
      [5, 0],
      [-4, 5],
    ];
    const isUpright = port.side === "top" || port.side === "bottom";
    corners.forEach(([ahead, aside]) =>
      context.lineTo(x + (isUpright ? aside : ahead), y + (isUpright ? ahead : aside)),
    );
    context.closePath();
  } else {
    context.arc(x, y, 4.2, 0, 2 * Math.PI);
  }
  [context.fillStyle, context.strokeStyle, context.lineWidth] = [
    box.wired.has(port) ? colour : COLOURS.chip,
    colour,
    1.5,
  ];
  context.fill();
  context.stroke();
}
