// A canvas that shows one graph, with its camera and its selection.
//
// What stands still is painted to a sheet, and only where it is seen. Panning shifts the sheet and paints the strips that come
// into view, so its cost does not grow with the graph. Selections and other marks go over that afresh.

import { element } from "../dom.js";
import { EMPTY } from "../model/graph.js";
import { signal } from "../signals.js";
import { paint } from "./paint.js";
import { Picture, around, grown, holds } from "./picture.js";
/** @import {OpenFile} from "../model/file.js" */
/** @import {Context} from "./paint.js" */
/** @import {Area, Box, Graph, Point, Wire} from "../types.js" */

/** @typedef {Point & {zoom: number}} Camera The point of the graph that is in the middle. */
/** @typedef {(context: Context, board: Board) => boolean | void} Painter True if it is not done moving. */

export const MIN_ZOOM = 0.02;
export const MAX_ZOOM = 2.5;

/** @param {HTMLCanvasElement} canvas @returns {Context} */
const contextOf = (canvas) => /** @type {Context} */ (canvas.getContext("2d", { alpha: false }));

export class Board {
  /** @type {Painter[]} What every board draws over its graph. */
  static painters = [];

  canvas = element("canvas", { tabindex: 0, "aria-label": "Graph" });
  element = element("div", { class: "board" }, this.canvas);
  /** @type {OpenFile | null} */
  file = null;
  /** @type {Camera} */
  camera = { x: 0, y: 0, zoom: 1 };
  /** @type {ReadonlySet<string>} */
  selection = new Set();
  /** @type {Wire | null} */
  selectedWire = null;
  /** @type {Graph | null} What a drag would make of the graph. */
  preview = null;
  /** @type {Painter | null} That of the gesture in progress. */
  sketch = null;
  /** @type {Point | null} Where the mouse last was over it, in the graph. */
  pointer = null;
  width = 0;
  height = 0;

  #sheets = [element("canvas"), element("canvas")];
  /** @type {{picture: Picture, scale: number, left: number, top: number} | null} What the first sheet shows. */
  #painted = null;
  #made = {
    graph: EMPTY,
    faces: /** @type {object | undefined} */ (undefined),
    picture: new Picture(EMPTY, new Map()),
  };
  #isQueued = false;

  constructor() {
    new ResizeObserver(() => this.measure()).observe(this.element);
  }

  /** @returns {Picture} */
  get picture() {
    const [graph, faces] = [this.preview ?? this.file?.graph ?? EMPTY, this.file?.faces];
    if (graph !== this.#made.graph || faces !== this.#made.faces) {
      this.#made = { graph, faces, picture: new Picture(graph, faces ?? new Map()) };
    }
    return this.#made.picture;
  }

  /** @returns {Box[]} */
  get selected() {
    return this.boxesOf(this.selection);
  }

  /** @returns {Area} The part of the graph that is in view. */
  get view() {
    return {
      ...this.toGraph({ x: 0, y: 0 }),
      width: this.width / this.camera.zoom,
      height: this.height / this.camera.zoom,
    };
  }

  /** @param {Iterable<string>} ids @returns {Box[]} */
  boxesOf(ids) {
    const { boxes } = this.picture;
    return [...ids].flatMap((id) => boxes.get(id) ?? []);
  }

  /** @param {Iterable<string>} ids @param {Wire | null} [wire] */
  select(ids, wire = null) {
    [this.selection, this.selectedWire] = [new Set(ids), wire];
    signal("selection");
  }

  /** @param {Point} point On the canvas. @returns {Point} */
  toGraph({ x, y }) {
    const { camera } = this;
    return { x: camera.x + (x - this.width / 2) / camera.zoom, y: camera.y + (y - this.height / 2) / camera.zoom };
  }

  /** @param {{clientX: number, clientY: number}} event @returns {Point} */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return this.toGraph({ x: clientX - left, y: clientY - top });
  }

  /** @param {Point} point In the graph. @returns {Point} */
  toWindow({ x, y }) {
    const [{ left, top }, { camera }] = [this.canvas.getBoundingClientRect(), this];
    return {
      x: left + this.width / 2 + (x - camera.x) * camera.zoom,
      y: top + this.height / 2 + (y - camera.y) * camera.zoom,
    };
  }

  /** @param {Camera} camera */
  look({ x, y, zoom }) {
    this.camera = { x, y, zoom: Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, zoom)) };
    this.redraw();
    signal("camera");
  }

  /** @param {Area[]} areas @param {number} [leastZoom] If they do not fit at this, their top is shown. */
  frame(areas, leastZoom = MIN_ZOOM) {
    this.measure();
    const { x, y, width, height } = grown(around(areas), 50);
    const zoom = Math.max(leastZoom, Math.min(1, this.width / width, this.height / height));
    const [across, down] = [Math.min(width, this.width / zoom), Math.min(height, this.height / zoom)];
    // The corner over a wide tree is empty, and its root is not.
    const top = areas.reduce((best, area) => (area.y < best.y ? area : best), areas[0]);
    const left =
      top && top.x + top.width > x + across ? Math.min(top.x + (top.width - across) / 2, x + width - across) : x;
    this.look({ x: left + across / 2, y: y + down / 2, zoom });
  }

  /** Brings nodes into view, unless they are there and can be read. @param {Iterable<string>} ids */
  reveal(ids) {
    this.measure();
    const [boxes, view] = [this.boxesOf(ids), this.view];
    const { x, y, width, height } = around(boxes);
    if (
      boxes.length > 0 &&
      !(holds(view, { x, y }) && holds(view, { x: x + width, y: y + height }) && this.camera.zoom > 0.6)
    ) {
      this.frame(boxes);
    }
  }

  /** @returns {void} */
  measure() {
    const size = [this.element.clientWidth, this.element.clientHeight];
    const [width, height] = size.map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
    [this.width, this.height] = size;
    if (this.canvas.width !== width || this.canvas.height !== height) {
      [this.canvas, ...this.#sheets].forEach((canvas) => Object.assign(canvas, { width, height }));
      this.#painted = null;
      this.#draw();
      signal("camera");
    }
  }

  /** @returns {void} */
  redraw() {
    if (!this.#isQueued) {
      this.#isQueued = true;
      requestAnimationFrame(() => {
        this.#isQueued = false;
        this.#draw();
      });
    }
  }

  /** @returns {void} */
  #draw() {
    const [{ width, height }, { picture, camera }, before] = [this.canvas, this, this.#painted];
    const scale = camera.zoom * devicePixelRatio;
    // In whole pixels, so that a shifted sheet stays sharp.
    const [left, top] = [Math.round(camera.x * scale - width / 2), Math.round(camera.y * scale - height / 2)];
    const [across, down] =
      before?.picture === picture && before.scale === scale ? [before.left - left, before.top - top] : [width, 0];
    if (across || down) {
      const [old, context] = [this.#sheets[0], contextOf(this.#sheets.reverse()[0])];
      const [columns, rows] = [Math.min(Math.abs(across), width), Math.min(Math.abs(down), height)];
      if (columns < width && rows < height) {
        context.drawImage(old, across, down);
      }
      const strips = [
        [across > 0 ? 0 : width - columns, 0, columns, height],
        [0, down > 0 ? 0 : height - rows, width, rows],
      ];
      for (const [x, y, wide, high] of strips.filter((strip) => strip[2] && strip[3])) {
        context.save();
        context.beginPath();
        context.rect(x, y, wide, high);
        context.clip();
        context.setTransform(scale, 0, 0, scale, -left, -top);
        paint(
          context,
          picture,
          { x: (left + x) / scale, y: (top + y) / scale, width: wide / scale, height: high / scale },
          camera.zoom,
        );
        context.restore();
      }
      this.#painted = { picture, scale, left, top };
    }
    const context = contextOf(this.canvas);
    context.resetTransform();
    context.drawImage(this.#sheets[0], 0, 0);
    context.setTransform(scale, 0, 0, scale, -left, -top);
    context.textBaseline = "middle";
    if ([...Board.painters, this.sketch].map((painter) => painter?.(context, this)).some(Boolean)) {
      this.redraw();
    }
  }
}
