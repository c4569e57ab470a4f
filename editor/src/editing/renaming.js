// Renaming a declaration or one of its parameters, with its uses in the same graph. Other files then show errors.

import { valueOn } from "../model/graph.js";
/** @import {OpenFile} from "../model/file.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Node} from "../types.js" */

/** The types of node that name a declaration of each type. */
const USERS = new Map(
  Object.entries({
    function: ["call", "query", "wait", "do", "get"],
    tree: ["wait", "do", "get"],
    scene: ["wait", "do"],
    event: ["on", "wait_for", "emit"],
    state: ["go", "in_state"],
    script: ["spawn", "despawn"],
    struct: ["make"],
    var: ["get", "set"],
    param: ["get"],
    const: ["get"],
  }),
);

/** @param {OpenFile} file @param {string} id @returns {[string, Node][]} */
function usersOf({ graph, faces }, id) {
  const declared = graph.nodes.get(id);
  const script = graph.nodes.get(declared?.in ?? "");
  /** @param {[string, Node]} user @returns {boolean} */
  const isInReach = ([user, { of, script: remote }]) => {
    const owner = of ? graph.nodes.get(of)?.script : remote;
    return of || remote
      ? script !== undefined && owner === script.name
      : !script || faces.get(user)?.script === declared?.in;
  };
  return [...graph.nodes].filter(
    (user) =>
      USERS.get(declared?.type ?? "")?.includes(user[1].type) && user[1].name === declared?.name && isInReach(user),
  );
}

/** @param {OpenFile} file @param {Edit} edit @param {string} id @param {string | undefined} name */
export function rename(file, edit, id, name) {
  const old = file.graph.nodes.get(id);
  edit.set(id, { name });
  if (!old?.name || !name) {
    return;
  }
  usersOf(file, id).forEach(([user]) => edit.set(user, { name }));
  const script = file.graph.nodes.get(old.in ?? "")?.name;
  for (const [user, node] of file.graph.nodes) {
    if (old.type === "script" && node.script === old.name) {
      edit.set(user, { script: name });
    }
    if (
      script &&
      ((node.type === "embed" && node.script === script) || (node.type === "spawn" && node.name === script))
    ) {
      renamePins(edit, user, old.name, name);
    }
  }
}

/**
 * @param {OpenFile} file
 * @param {Edit} edit
 * @param {string} id
 * @param {string} old
 * @param {string | null} name Null drops it.
 */
export function renameField(file, edit, id, old, name) {
  const nodes = [id, ...usersOf(file, id).map(([user]) => user)];
  nodes.forEach((node) => renamePins(edit, node, old, name));
  for (const [reader, node] of name === null ? [] : file.graph.nodes) {
    if (node.of && nodes.includes(node.of) && node.name === old) {
      edit.set(reader, { name: name ?? undefined });
    }
    const isScene = file.graph.nodes.get(id)?.type === "scene";
    for (const pin of Object.keys(node.values ?? {}).filter(
      (own) => isScene && JSON.stringify(valueOn(node, own)) === JSON.stringify({ input: old }),
    )) {
      edit.setValue({ node: reader, pin }, { input: name });
    }
  }
}

/**
 * A filter's pin and an embed's start with the name, and then have more.
 * @param {Edit} edit
 * @param {string} node
 * @param {string} old
 * @param {string | null} name
 */
function renamePins(edit, node, old, name) {
  const wired = edit.wires
    .flatMap(({ from, to }) => [from, to])
    .filter((end) => end.node === node)
    .map(({ pin }) => pin);
  for (const pin of new Set([...wired, ...Object.keys(edit.nodes.get(node)?.values ?? {})])) {
    if (pin.split(/[ .]/)[0] === old) {
      edit.renamePin({ node, pin }, name === null ? null : name + pin.slice(old.length));
    }
  }
}
