// A graph, and the small changes that every edit is made of. Fields that this version does not know are kept.

/** @import {Field, Graph, GraphJson, Node, Pin, Place, Wire} from "../types.js" */

/** @type {Graph} */
export const EMPTY = { nodes: new Map(), wires: [], layout: new Map(), rest: {} };

/** @param {GraphJson} json @returns {Graph} */
export function fromJson({ nodes, flow, data, layout, ...rest }) {
  /** @param {boolean} isFlow @returns {(wire: {from: string, to: string}) => Wire} */
  const wire =
    (isFlow) =>
    ({ from, to, ...fields }) => ({ flow: isFlow, from: pinOf(from), to: pinOf(to), rest: fields });
  const wires = [...flow.map(wire(true)), ...data.map(wire(false))];
  return { nodes: new Map(Object.entries(nodes)), wires, layout: new Map(Object.entries(layout)), rest };
}

/** @param {Graph} graph @returns {GraphJson & {cuewire_graph: number}} */
export function toJson({ nodes, wires, layout, rest }) {
  const [flow, data] = [true, false].map((isFlow) =>
    wires
      .filter((wire) => wire.flow === isFlow)
      .map((wire) => ({ ...wire.rest, from: written(wire.from), to: written(wire.to) })),
  );
  return {
    cuewire_graph: 1,
    ...rest,
    nodes: Object.fromEntries(nodes),
    flow,
    data,
    layout: Object.fromEntries(layout),
  };
}

/** @param {string} text @returns {Pin} */
export function pinOf(text) {
  const dot = text.indexOf(".");
  return { node: text.slice(0, dot), pin: text.slice(dot + 1) };
}

/** @param {Pin} pin @returns {string} */
export function written({ node, pin }) {
  return `${node}.${pin}`;
}

/** @param {Pin} one @param {Pin} other @returns {boolean} */
export function isSame(one, other) {
  return one.node === other.node && one.pin === other.pin;
}

/** 60 random bits, so that two people's nodes do not collide in a merge. @returns {string} */
export function newId() {
  return Array.from(
    crypto.getRandomValues(new Uint8Array(12)),
    (byte) => "0123456789abcdefghjkmnpqrstvwxyz"[byte % 32],
  ).join("");
}

/** @param {Node} node @param {string} pin @returns {unknown} Undefined if nothing stands on it. */
export function valueOn({ values }, pin) {
  return values && Object.hasOwn(values, pin) ? values[pin] : undefined;
}

/**
 * A file may have anything in any field.
 * @param {Node | undefined} node
 * @param {string} key
 * @returns {string}
 */
export function textIn(node, key) {
  const value = node?.[key];
  return typeof value === "string" ? value : "";
}

/** @param {Node | undefined} node @param {string} key @returns {string[]} */
export function namesIn(node, key) {
  const list = node?.[key];
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

/** @param {Node | undefined} node @param {string} key @returns {Field[]} */
export function fieldsIn(node, key) {
  const list = node?.[key];
  return Array.isArray(list) ? list.filter((item) => typeof item?.name === "string") : [];
}

/** @param {Graph} graph @param {(node: Node) => unknown} isWanted @returns {[string, Node][]} In program order. */
export function nodesWhere(graph, isWanted) {
  const found = [...graph.nodes].filter(([, node]) => isWanted(node));
  return found.sort(
    ([oneId, one], [otherId, other]) => (one.order ?? 0) - (other.order ?? 0) || (oneId < otherId ? -1 : 1),
  );
}

/** @param {string} wanted @param {(name: string) => boolean} isTaken @returns {string} */
export function freeName(wanted, isTaken) {
  let name = wanted;
  for (let number = 2; isTaken(name); number += 1) {
    name = `${wanted}${number}`;
  }
  return name;
}

/** A copy of a graph while it is being changed. It is a graph itself. */
export class Edit {
  /** @param {Graph} graph */
  constructor(graph) {
    this.nodes = new Map(graph.nodes);
    this.wires = [...graph.wires];
    this.layout = new Map(graph.layout);
    this.rest = graph.rest;
  }

  /** @param {Node} node @param {Place} place @returns {string} Its id. */
  add(node, place) {
    const id = newId();
    this.nodes.set(id, node);
    this.place(id, place);
    return id;
  }

  /** @param {string} id @param {Partial<Node>} fields One that is undefined is taken away. */
  set(id, fields) {
    const node = this.nodes.get(id);
    if (node) {
      const kept = Object.entries({ ...node, ...fields }).filter(([, value]) => value !== undefined);
      this.nodes.set(id, /** @type {Node} */ (Object.fromEntries(kept)));
    }
  }

  /** @param {Pin} at @param {unknown} value Undefined takes it away. */
  setValue({ node, pin }, value) {
    const values = Object.entries({ ...this.nodes.get(node)?.values, [pin]: value }).filter(
      ([, own]) => own !== undefined,
    );
    this.set(node, { values: values.length > 0 ? Object.fromEntries(values) : undefined });
  }

  /** @param {string} id @param {Place} place */
  place(id, place) {
    this.layout.set(id, { ...this.layout.get(id), ...place, x: Math.round(place.x), y: Math.round(place.y) });
  }

  /** @param {Iterable<string>} ids @param {number} across @param {number} down */
  move(ids, across, down) {
    for (const id of ids) {
      const place = this.layout.get(id);
      if (place) {
        this.place(id, { x: place.x + across, y: place.y + down });
      }
    }
  }

  /**
   * It takes the place of the wire that a data input or a flow output has.
   * @param {Wire} wire
   * @param {boolean} [isOneOfMany] In a scene, a flow output takes any number.
   */
  connect(wire, isOneOfMany = false) {
    const [sameStart, sameEnd] = [wire.flow, !wire.flow || isOneOfMany];
    this.cut(
      (old) =>
        old.flow === wire.flow && (!sameStart || isSame(old.from, wire.from)) && (!sameEnd || isSame(old.to, wire.to)),
    );
    this.wires.push(wire);
    if (!wire.flow) {
      this.setValue(wire.to, undefined);
    }
  }

  /** @param {(wire: Wire) => boolean} goes */
  cut(goes) {
    this.wires = this.wires.filter((wire) => !goes(wire));
  }

  /** @param {ReadonlySet<string>} ids */
  remove(ids) {
    for (const id of ids) {
      this.nodes.delete(id);
      this.layout.delete(id);
    }
    this.cut((wire) => ids.has(wire.from.node) || ids.has(wire.to.node));
  }

  /**
   * Gives a pin's wires and value to another name.
   * @param {Pin} old
   * @param {string | null} pin Null drops them.
   */
  renamePin(old, pin) {
    const [node, renamed] = [this.nodes.get(old.node), { node: old.node, pin: pin ?? "" }];
    const value = node && valueOn(node, old.pin);
    this.setValue(old, undefined);
    if (pin === null) {
      this.cut((wire) => isSame(wire.from, old) || isSame(wire.to, old));
      return;
    }
    this.setValue(renamed, value);
    const end = (/** @type {Pin} */ own) => (isSame(own, old) ? renamed : own);
    this.wires = this.wires.map((wire) => ({ ...wire, from: end(wire.from), to: end(wire.to) }));
  }

  /** @returns {number} For a declaration that comes after all the others. */
  nextOrder() {
    return (
      [...this.nodes.values()].reduce(
        (most, { order }) => (typeof order === "number" ? Math.max(most, order) : most),
        0,
      ) + 10
    );
  }
}
