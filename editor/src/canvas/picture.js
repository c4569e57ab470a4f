// A graph as boxes and curves, and what is under a point.

import { textIn } from "../model/graph.js";
import { typeOf } from "../model/values.js";
import { COLOURS, HEADER, ROW, typeColour } from "./theme.js";
/** @import {Area, Box, Face, Graph, Link, Node, Pin, Point, Port, Socket} from "../types.js" */

const PIN_REACH = 11;
const WIRE_REACH = 7;
const CURVE_STEPS = 24;

export class Picture {
  /** @type {Map<string, Box>} */
  boxes = new Map();
  /** @type {Link[]} */
  links = [];
  /** @type {Set<Port>} The pins between nodes that touch. */
  joints;

  /** @param {Graph} graph @param {ReadonlyMap<string, Face>} faces */
  constructor(graph, faces) {
    for (const [id, node] of graph.nodes) {
      const [face, place] = [faces.get(id) ?? plainFace(id, node), graph.layout.get(id)];
      const own = (/** @type {keyof Area} */ key) => (Number.isFinite(place?.[key]) ? Number(place?.[key]) : face[key]);
      const [width, height] = node.type === "comment" ? [own("width"), own("height")] : [face.width, face.height];
      this.boxes.set(id, { id, node, face, x: own("x"), y: own("y"), width, height, wired: new Set() });
    }
    const all = [...this.boxes.values()];
    this.nodes = all.filter((box) => box.node.type !== "comment");
    /** The largest first. */
    this.comments = all.filter((box) => box.node.type === "comment").sort((one, other) => other.width - one.width);
    for (const wire of graph.wires) {
      const [from, to] = [this.socket(wire.from, wire.flow, true), this.socket(wire.to, wire.flow, false)];
      from?.box.wired.add(from.port);
      to?.box.wired.add(to.port);
      if (from && to) {
        const curve = curveBetween(pointOf(from), from.port.side, pointOf(to), to.port.side);
        const x = Math.min(curve[0], curve[2], curve[4], curve[6]);
        const y = Math.min(curve[1], curve[3], curve[5], curve[7]);
        const width = Math.max(curve[0], curve[2], curve[4], curve[6]) - x;
        const bounds = { x, y, width, height: Math.max(curve[1], curve[3], curve[5], curve[7]) - y };
        const colour = wire.flow ? COLOURS.flow : typeColour(typeOf(from.port) || typeOf(to.port));
        this.links.push({ wire, from, to, curve, bounds, colour, touches: touch(from, to) });
      }
    }
    this.joints = new Set(this.links.flatMap(({ from, to, touches }) => (touches ? [from.port, to.port] : [])));
  }

  /** @param {Port} port @returns {boolean} */
  shows(port) {
    return port.side !== "sentence" && !this.joints.has(port);
  }

  /**
   * A pin that its face does not have yet is at the node's corner.
   * @param {Pin} at
   * @param {boolean} flow
   * @param {boolean} out
   * @returns {Socket | undefined}
   */
  socket({ node, pin }, flow, out) {
    const box = this.boxes.get(node);
    const port = box?.face.ports.find((own) => own.pin === pin && own.flow === flow && own.out === out);
    return box && { box, port: port ?? { ...plainPort(pin, flow, out), x: out ? box.width : 0, y: HEADER / 2 } };
  }

  /**
   * The topmost node, or a comment by its title bar.
   * @param {Point} point
   * @returns {Box | undefined}
   */
  boxAt(point) {
    return (
      this.nodes.findLast((box) => holds(box, point)) ??
      this.comments.findLast((box) => holds({ ...box, height: HEADER + 4 }, point))
    );
  }

  /** @param {Point} point @returns {Socket | undefined} */
  socketAt(point) {
    let [nearest, reach] = [/** @type {Socket | undefined} */ (undefined), PIN_REACH];
    for (const box of this.nodes.filter((near) => holds(grown(near, PIN_REACH), point))) {
      for (const port of box.face.ports.filter((own) => this.shows(own))) {
        // Inside a node, more is left to drag it by.
        const distance = Math.hypot(box.x + port.x - point.x, box.y + port.y - point.y) * (holds(box, point) ? 1.3 : 1);
        [nearest, reach] = distance < reach ? [{ box, port }, distance] : [nearest, reach];
      }
    }
    return nearest;
  }

  /**
   * @param {Point} point
   * @param {number} [reach]
   * @param {(link: Link) => boolean} [isWanted]
   * @returns {Link | undefined}
   */
  linkAt(point, reach = WIRE_REACH, isWanted = () => true) {
    const near = this.links.filter(
      (link) => !link.touches && holds(grown(link.bounds, reach), point) && isWanted(link),
    );
    const measured = near.map((link) => ({ link, distance: distanceTo(link.curve, point) }));
    return measured.filter(({ distance }) => distance < reach).sort((one, other) => one.distance - other.distance)[0]
      ?.link;
  }

  /**
   * What a comment goes round.
   * @param {Box} comment
   * @returns {Box[]}
   */
  within(comment) {
    return [...this.boxes.values()].filter(
      (box) => box !== comment && holds(comment, box) && box.width < comment.width,
    );
  }
}

/** @param {Socket} socket @returns {Point} */
export function pointOf({ box, port }) {
  return { x: box.x + port.x, y: box.y + port.y };
}

/** @param {Socket} socket @returns {Pin} */
export function pinAt({ box, port }) {
  return { node: box.id, pin: port.pin };
}

/**
 * Whether two nodes of a scene stand one on the other.
 * @param {Socket} from
 * @param {Socket} to
 * @returns {boolean}
 */
export function touch(from, to) {
  const [start, end] = [pointOf(from), pointOf(to)];
  return from.port.side === "bottom" && to.box.face.form === "scene" && start.x === end.x && start.y === end.y;
}

/** @param {Area} area @param {Point} point @returns {boolean} */
export function holds(area, { x, y }) {
  return x >= area.x && x <= area.x + area.width && y >= area.y && y <= area.y + area.height;
}

/** @param {Area} one @param {Area} other @returns {boolean} */
export function overlap(one, other) {
  return (
    one.x <= other.x + other.width &&
    other.x <= one.x + one.width &&
    one.y <= other.y + other.height &&
    other.y <= one.y + one.height
  );
}

/** @param {Area} area @param {number} margin @returns {Area} */
export function grown({ x, y, width, height }, margin) {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

/** @param {Area[]} areas @returns {Area} */
export function around(areas) {
  const [x, y] = /** @type {const} */ (["x", "y"]).map((axis) =>
    areas.reduce((least, area) => Math.min(least, area[axis]), areas[0]?.[axis] ?? 0),
  );
  const width = areas.reduce((most, area) => Math.max(most, area.x + area.width - x), 0);
  return { x, y, width, height: areas.reduce((most, area) => Math.max(most, area.y + area.height - y), 0) };
}

/**
 * @param {Point} start
 * @param {Port["side"]} startSide
 * @param {Point} end
 * @param {Port["side"]} endSide
 * @returns {number[]} The four points of a Bézier curve.
 */
export function curveBetween(start, startSide, end, endSide) {
  const [across, down] = [end.x - start.x, end.y - start.y];
  const pull = (/** @type {number} */ along) => (along >= 0 ? Math.max(along / 2, 20) : Math.min(60 - along / 3, 220));
  const first = startSide === "bottom" ? [start.x, start.y + pull(down)] : [start.x + pull(across), start.y];
  const second = endSide === "top" ? [end.x, end.y - pull(down)] : [end.x - pull(across), end.y];
  return [start.x, start.y, ...first, ...second, end.x, end.y];
}

/** @param {number[]} curve @param {number} share @returns {Point} */
export function along(curve, share) {
  const rest = 1 - share;
  const weights = [rest ** 3, 3 * rest ** 2 * share, 3 * rest * share ** 2, share ** 3];
  const [x, y] = [0, 1].map((axis) =>
    weights.reduce((sum, weight, position) => sum + weight * curve[2 * position + axis], 0),
  );
  return { x, y };
}

/** @param {number[]} curve @param {Point} point @returns {number} */
function distanceTo(curve, point) {
  let [least, start] = [Infinity, along(curve, 0)];
  for (let step = 1; step <= CURVE_STEPS; step += 1) {
    const end = along(curve, step / CURVE_STEPS);
    const [across, down] = [end.x - start.x, end.y - start.y];
    const share = Math.max(
      0,
      Math.min(1, ((point.x - start.x) * across + (point.y - start.y) * down) / (across ** 2 + down ** 2 || 1)),
    );
    least = Math.min(least, Math.hypot(start.x + share * across - point.x, start.y + share * down - point.y));
    start = end;
  }
  return least;
}

/** @param {string} pin @param {boolean} flow @param {boolean} out @returns {Port} */
export function plainPort(pin, flow, out) {
  return { pin, flow, out, side: out ? "right" : "left", x: 0, y: 0, label: pin, type: "" };
}

/**
 * What a new node looks like until the compiler has said.
 * @param {string} id
 * @param {Node} node
 * @param {string} [role]
 * @param {Port[]} [ports]
 * @returns {Face}
 */
export function plainFace(id, node, role = "flow", ports = []) {
  const [title, rows] = [`${node.type} ${textIn(node, "name")}`.trim(), [0, 0]];
  const width = Math.max(140, 30 + 7 * title.length);
  const placed = ports.map((port) => {
    const isInHeader = port.flow ? ["in", "next"].includes(port.pin) : port.out && role === "data";
    const y = isInHeader ? HEADER / 2 : HEADER + ROW * rows[Number(port.out)]++ + ROW / 2 + 3;
    return { ...port, label: isInHeader ? "" : port.label, x: port.out ? width : 0, y };
  });
  const height = HEADER + (Math.max(...rows) && ROW * Math.max(...rows) + 6);
  return {
    id,
    title,
    heading: [title],
    role,
    form: "across",
    ports: placed,
    lines: [],
    lines_at: 0,
    script: null,
    doc: "",
    x: 0,
    y: 0,
    width,
    height,
  };
}
