// The fields for a node's settings, which the compiler's catalogue lists for each type of node.

import { button, choice, element } from "../dom.js";
import { suggesting } from "../editing/fields.js";
import { rename, renameField, renameVariants, setFormat } from "../editing/renaming.js";
import { nextNumber } from "../editing/wiring.js";
import { fieldsIn, freeName, namesIn, nodesWhere, textIn } from "../model/graph.js";
import { kindOf, project } from "../model/project.js";
import { labelled } from "../popups.js";
/** @import {Child} from "../dom.js" */
/** @import {OpenFile} from "../model/file.js" */
/** @import {Edit} from "../model/graph.js" */
/** @import {Box, Field, Slot} from "../types.js" */

const TYPES = ["bool", "int", "float", "object", "string", "name", "vec3", "long", "double", "list<int, 16>"];
/** Those that a node gets from the palette, or that only text needs. */
const HIDDEN = ["of", "evaluate", "body"];
const LABELS = new Map(Object.entries({ as: "type", policy: "while waiting", was: "former names", in: "belongs to" }));
const PIN_LISTS = ["cases", "tracks", "children"];

/**
 * @param {string} label
 * @param {string} value
 * @param {(text: string) => void} set
 * @param {"input" | "textarea"} [tag]
 * @returns {HTMLInputElement | HTMLTextAreaElement}
 */
function textField(label, value, set, tag = "input") {
  /** @returns {void} */
  const onchange = () => set((field.defaultValue = field.value));
  const field = element(tag, {
    "aria-label": label,
    spellcheck: String(tag === "textarea"),
    autocomplete: "off",
    onchange,
  });
  field.defaultValue = value;
  return field;
}

/** @param {string} label @param {string} value @param {(text: string) => void} set @returns {HTMLElement} */
function typeField(label, value, set) {
  const declared = project.catalogue.flatMap(({ type, name = "" }) =>
    type === "make" && name ? [name] : type === "get" && name.includes(".") ? [name.split(".")[0]] : [],
  );
  return suggesting(/** @type {HTMLInputElement} */ (textField(label, value, set)), { type: "" }, [
    ...TYPES,
    ...new Set(declared),
  ]);
}

/**
 * @param {OpenFile} file
 * @param {Box} box
 * @param {Child[]} inputs They go between the settings and the notes.
 * @returns {Child[]}
 */
export function settingsOf(file, box, inputs) {
  const { id, node, face } = box;
  const isDeclaration = face.role === "declaration" || face.role === "event";
  const change = (/** @type {(edit: Edit) => void} */ make) => file.change("changing a setting", make);
  const setter = (/** @type {string} */ key) => (/** @type {unknown} */ value) =>
    change((edit) => edit.set(id, { [key]: value || undefined }));
  /** @param {string} key @param {[string, string][]} options @returns {HTMLElement} */
  const chosen = (key, options) =>
    labelled(LABELS.get(key) ?? key, choice(options, textIn(node, key), setter(key), key));
  const plain = (/** @type {string[]} */ names) =>
    names.map((name) => /** @type {[string, string]} */ ([name, name.replace("_", " ")]));

  /** @param {Slot} slot @returns {Child} */
  const row = ({ name: key, type }) => {
    const label = LABELS.get(key) ?? key.replace("_", " ");
    if (type === "bool") {
      return labelled(
        label,
        element("input", {
          type: "checkbox",
          checked: node[key] === true,
          "aria-label": key,
          onchange: (event) => setter(key)(event.target.checked),
        }),
      );
    }
    if (type === "names" || type === "fields") {
      return type === "names" ? nameList(file, box, key, label) : fieldList(file, box, key);
    }
    switch (key) {
      case "policy":
        return chosen(key, [
          ["", "it never waits"],
          ["ignore", "ignore the event"],
          ["restart", "restart"],
          ["queue", "queue the event"],
        ]);
      case "operator":
        return chosen(key, [["", "replace"], ...plain(["add", "subtract", "multiply", "divide", "remainder"])]);
      case "until": {
        const scenes = nodesWhere(file.graph, (own) => own.type === "scene");
        const triggers = scenes.flatMap(([, scene]) =>
          ["input", "output", "local"].flatMap((kind) => namesIn(scene, `${kind}_triggers`)),
        );
        return face.form === "scene" && chosen(key, [["", "it ends"], ...plain(triggers)]);
      }
      case "script":
        return (
          node.script !== undefined &&
          chosen(
            key,
            project.scripts.map(({ name }) => [name, name]),
          )
        );
      case "as":
      case "returns":
        return labelled(
          label,
          typeField(label, textIn(node, key), (text) => setter(key)(text.trim())),
        );
      case "name": {
        const set = (/** @type {string} */ text) => change((edit) => rename(file, edit, id, text.trim() || undefined));
        return (node.name !== undefined || !node.of) && labelled(label, textField(key, textIn(node, key), set));
      }
      default: {
        const set =
          node.type === "format"
            ? (/** @type {string} */ text) => change((edit) => setFormat(edit, id, text))
            : setter(key);
        return labelled(label, textField(key, textIn(node, key), set, node.type === "comment" ? "textarea" : "input"));
      }
    }
  };

  const ownerTypes = node.type === "on" ? ["script", "state"] : [node.type === "on_trigger" ? "scene" : "script"];
  const owners = nodesWhere(file.graph, ({ type }) => ownerTypes.includes(type));
  const hasOwner =
    (isDeclaration || node.type === "on_trigger") && !["script", "scene"].includes(node.type) && owners.length > 0;
  const note = isDeclaration && node.type !== "on" ? "doc" : "comment";
  const order = textField("order", String(node.order ?? ""), (text) =>
    setter("order")(Number.isFinite(Number(text)) && Number(text)),
  );
  return [
    ...(kindOf(node.type)?.settings ?? [])
      .filter(({ name }) => !HIDDEN.includes(name) && (name !== "was" || node.saved || node.was))
      .map(row),
    hasOwner &&
      chosen("in", [
        ["", "the file"],
        ...owners.map(([owner, { type, name }]) => /** @type {[string, string]} */ ([owner, `${type} ${name}`])),
      ]),
    ...inputs,
    node.type !== "comment" && element("h3", {}, "Notes"),
    node.type !== "comment" && labelled(note, textField(note, textIn(node, note), setter(note), "textarea")),
    isDeclaration && labelled("order", order),
  ];
}

/** @param {string[]} names @param {number} position @param {string | null} name */
function refuseTwice(names, position, name) {
  if (names.some((own, at) => own === name && at !== position)) {
    throw new Error(`\`${name}\` is in this list already`);
  }
}

/** @param {string} label @param {HTMLElement[]} rows @param {() => void} add @returns {HTMLElement} */
function list(label, rows, add) {
  return element(
    "div",
    { class: "list" },
    element("h3", {}, label, button("+", add, { "aria-label": `Add to ${label}` })),
    rows,
  );
}

/** @param {OpenFile} file @param {Box} box @param {string} key @param {string} label @returns {HTMLElement} */
function nameList(file, { id, node }, key, label) {
  const names = namesIn(node, key);
  /** @param {number} position @param {string | null} name */
  const set = (position, name) =>
    file.change("changing a list", (edit) => {
      refuseTwice(names, position, name);
      if (key === "variants" && name) {
        renameVariants(edit, (path) => (path === `${node.name}.${names[position]}` ? `${node.name}.${name}` : path));
      }
      edit.set(id, { [key]: name === null ? names.toSpliced(position, 1) : names.toSpliced(position, 1, name) });
      if (PIN_LISTS.includes(key) && position < names.length) {
        edit.renamePin({ node: id, pin: names[position] }, name);
      }
      for (const [user, own] of key.endsWith("_triggers") && name && position < names.length ? file.graph.nodes : []) {
        const namesIt = ["fire", "on_trigger", "wait_trigger"].includes(own.type) && own.name === names[position];
        edit.set(user, { ...(namesIt && { name: name ?? "" }), ...(own.until === names[position] && { until: name }) });
      }
    });
  const rows = names.map((name, position) =>
    element(
      "div",
      { class: "field" },
      textField(`${label} ${position + 1}`, name, (text) => set(position, text.trim() || null)),
      button("✕", () => set(position, null), { "aria-label": `Remove ${name}` }),
    ),
  );
  return list(label, rows, () =>
    set(
      names.length,
      PIN_LISTS.includes(key) ? nextNumber(names) : freeName("unnamed", (name) => names.includes(name)),
    ),
  );
}

/** @param {OpenFile} file @param {Box} box @param {string} key @returns {HTMLElement} */
function fieldList(file, { id, node }, key) {
  const fields = fieldsIn(node, key);
  /** @param {number} position @param {Partial<Field> | null} changed */
  const set = (position, changed) =>
    file.change("changing a list", (edit) => {
      const now = fieldsIn(edit.nodes.get(id), key);
      refuseTwice(
        now.map(({ name }) => name),
        position,
        changed?.name ?? null,
      );
      const [old, field] = [now[position], changed && JSON.parse(JSON.stringify({ ...now[position], ...changed }))];
      edit.set(id, { [key]: field ? now.toSpliced(position, 1, field) : now.toSpliced(position, 1) });
      if (old && old.name !== field?.name) {
        renameField(file, edit, id, old.name, field?.name ?? null);
      }
    });
  const rows = fields.map((field, position) =>
    element(
      "div",
      { class: "field" },
      textField(`${key} ${position + 1} name`, field.name, (text) =>
        set(position, text.trim() ? { name: text.trim() } : null),
      ),
      typeField(`${key} ${position + 1} type`, String(field.as), (text) => set(position, { as: text.trim() })),
      ["function", "tree"].includes(node.type) &&
        button("ref", () => set(position, { ref: !field.ref || undefined }), {
          "aria-pressed": String(field.ref === true),
          title: "It can change the caller's variable",
        }),
      button("✕", () => set(position, null), { "aria-label": `Remove ${field.name}` }),
    ),
  );
  const name = freeName(node.type === "scene" ? "actor" : "target", (taken) =>
    fields.some((field) => field.name === taken),
  );
  return list(key, rows, () => set(fields.length, { name, as: "object" }));
}
