// Renaming a declaration or one of its parameters, with its uses in the same graph. Other files then show errors.

import { fieldsIn, textIn, valueOn } from "../model/graph.js";
import { project } from "../model/project.js";
/** @import {OpenFile} from "../model/file.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Node} from "../types.js" */

/** @type {Map<string, string[]>} The types of node that name a declaration of each type. */
const USERS = new Map(
  Object.entries({
    function: ["call", "query", "wait", "do", "get"],
    tree: ["wait", "do", "get"],
    scene: ["wait", "do"],
    event: ["on", "wait_for", "emit"],
    state: ["go", "in_state"],
    script: ["spawn", "despawn"],
    struct: ["make"],
    enum: [],
    action_type: ["query"],
    embed: [],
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
  const isDeclared = USERS.has(old?.type ?? "");
  if (old && isDeclared && name !== old.name && (!name || isTaken(file, id, name))) {
    throw new Error(name ? `something is called \`${name}\` already` : "this needs a name");
  }
  edit.set(id, { name });
  // Uses of a name that two declarations have may be the other's.
  if (!old?.name || !name || !isDeclared || twinsOf(file, id, old.name).length > 0) {
    return;
  }
  if (["struct", "enum", "action_type"].includes(old.type)) {
    renameType(edit, old.name, name);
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

/**
 * The other declarations of a name that a use of this one could mean.
 * @param {OpenFile} file
 * @param {string} id
 * @param {string} name
 * @returns {Node[]}
 */
function twinsOf({ graph }, id, name) {
  const owner = graph.nodes.get(id)?.in;
  const others = [...graph.nodes].flatMap(([own, node]) => (own !== id && USERS.has(node.type) ? [node] : []));
  return others.filter((node) => node.name === name && (!owner || !node.in || node.in === owner));
}

/** @param {OpenFile} file @param {string} id @param {string} name @returns {boolean} */
function isTaken(file, id, name) {
  const owner = file.graph.nodes.get(id)?.in;
  // The catalogue may be an edit behind, but it has the built-ins and the other files.
  const elsewhere = project.catalogue.filter(
    (entry) => entry.name?.split(".")[0] === name && !entry.within && !entry.node.script,
  );
  return (
    twinsOf(file, id, name).length > 0 ||
    elsewhere.length > 0 ||
    (!owner && project.scripts.some((script) => script.name === name))
  );
}

/** @param {Edit} edit @param {string} old @param {string} name */
function renameType(edit, old, name) {
  const renamed = (/** @type {string} */ type) =>
    type.replace(/[\p{L}\p{N}_]+/gu, (word) => (word === old ? name : word));
  for (const [id, node] of edit.nodes) {
    for (const key of ["as", "returns", "implements"].filter((own) => textIn(node, own))) {
      edit.set(id, { [key]: renamed(textIn(node, key)) });
    }
    for (const key of ["params", "fields"].filter((own) => fieldsIn(node, own).length > 0)) {
      edit.set(id, { [key]: fieldsIn(node, key).map((field) => ({ ...field, as: renamed(String(field.as)) })) });
    }
  }
  renameVariants(edit, (path) => (path.startsWith(`${old}.`) ? name + path.slice(old.length) : path));
}

/** @param {Edit} edit @param {(path: string) => string} renamed From and to such as `Rune.Red`. */
export function renameVariants(edit, renamed) {
  for (const [id, node] of edit.nodes) {
    if (node.type === "get" && !node.of && node.name?.includes(".")) {
      edit.set(id, { name: renamed(node.name) });
    }
    for (const [pin, value] of Object.entries(node.values ?? {})) {
      if (value instanceof Object && "variant" in value && typeof value.variant === "string") {
        edit.setValue({ node: id, pin }, { variant: renamed(value.variant) });
      }
    }
  }
}

/**
 * A `format` node's pins are the names in its text.
 * @param {Edit} edit
 * @param {string} node
 * @param {string} text
 */
export function setFormat(edit, node, text) {
  const pinsIn = (/** @type {string} */ own) =>
    new Set([...own.replaceAll("{{", "").matchAll(/\{([^{}:]+)[^{}]*\}/g)].map(([, pin]) => pin));
  const [before, after] = [pinsIn(textIn(edit.nodes.get(node), "text")), pinsIn(text)];
  const added = [...after.difference(before)];
  [...before.difference(after)].forEach((pin, position) => edit.renamePin({ node, pin }, added[position] ?? null));
  edit.set(node, { text });
}
