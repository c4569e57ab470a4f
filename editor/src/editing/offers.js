// What the palette offers at a place: the compiler's catalogue, as far as it is in reach there.

import { plainPort } from "../canvas/picture.js";
import { fieldsIn, namesIn, nodesWhere } from "../model/graph.js";
import { kindOf, project } from "../model/project.js";
import { family, fits, typeOf } from "../model/values.js";
/** @import {Asset, Entry, Face, Graph, Node, Port, Socket} from "../types.js" */

/**
 * `declares` is a member to make first, which the node then reads. A lower `rank` comes first.
 * @typedef {{title: string, doc: string, role: string, node: Node, ports: Port[], rank: number, aliases?: string, declares?: Node}} Offer
 * @typedef {{script: string | undefined, state: string | undefined, scene: string | undefined, form: Face["form"]}} Scope
 */

/** What a new node of a type starts with. One that needs a name and is not here is offered by name only. @type {Map<string, Partial<Node>>} */
const STARTERS = new Map(
  Object.entries({
    script: { name: "NewScript" },
    state: { name: "NewState" },
    action_type: { name: "NewActionType" },
    struct: { name: "NewStruct" },
    enum: { name: "NewEnum", variants: ["First", "Second"] },
    event: { name: "NewEvent" },
    const: { name: "NEW_CONSTANT", values: { value: 0 } },
    var: { name: "new_variable", as: "int" },
    param: { name: "new_param", as: "object" },
    function: { name: "new_function" },
    scene: { name: "NewScene" },
    tree: { name: "NewTree" },
    test: { name: "a new test" },
    signal: { name: "ready" },
    wait_signal: { name: "ready" },
    format: { text: "{x}" },
    comment: { text: "Comment" },
    flow_portal: { name: "portal" },
    data_portal: { name: "portal" },
    wait_seconds: { values: { seconds: 1 } },
    wait_frames: { values: { frames: 1 } },
  }),
);

const ALIASES = new Map(
  Object.entries({
    branch: "if",
    wait_seconds: "delay",
    wait_until: "when",
    add: "+ plus",
    subtract: "- minus",
    multiply: "* times",
    divide: "/",
    remainder: "% modulo",
    equal: "== is",
    not_equal: "!=",
    less: "<",
    less_or_equal: "<=",
    greater: ">",
    greater_or_equal: ">=",
    and: "&&",
    or: "||",
    not: "! toggle flip",
    Tick: "update frame",
    for_range: "loop",
    while: "loop",
    match: "switch",
    var: "variable",
    param: "parameter",
    go: "state",
  }),
);

const FOR_SCENES = ["on_trigger", "wait_trigger", "fire", "wait_all", "random", "loop", "end"];
const ALSO_IN_SCENES = [
  "wait",
  "wait_seconds",
  "wait_frames",
  "wait_until",
  "wait_for",
  "branch",
  "call",
  "run",
  "emit",
  "spawn",
  "despawn",
  "to_portal",
  "flow_portal",
];
const COMMON = ["branch", "self", "not", "wait_seconds", "sequence", "selector", "check"];

/**
 * @param {Entry} entry
 * @param {Partial<Node>} [fields]
 * @param {string} [title]
 * @param {number} [rank]
 * @returns {Offer}
 */
function offer(entry, fields = {}, title = undefined, rank = 1) {
  const { type, name, doc, role } = entry;
  const ports = [
    ...entry.flow_in.map((pin) => plainPort(pin, true, false)),
    ...entry.inputs.map((slot) => ({
      ...plainPort(slot.name, false, false),
      type: slot.type,
      asset: slot.asset,
      default: slot.optional ? "" : undefined,
    })),
    ...entry.flow_out.map((pin) => plainPort(pin, true, true)),
    ...entry.outputs.map((slot) => ({ ...plainPort(slot.name, false, true), type: slot.type })),
  ];
  const isBare = ["call", "query"].includes(type) || (type === "get" && name?.includes("."));
  const subject = [entry.node.type === "embed" ? "" : entry.node.script, name].filter(Boolean).join(".");
  const words =
    entry.sentence?.replace(/[{}]/g, "") ?? `${isBare && name ? "" : type.replaceAll("_", " ")} ${subject}`.trim();
  const aliases = `${ALIASES.get(type === "on" ? (name ?? "") : type) ?? ""} ${entry.sentence ? name : ""}`;
  return {
    title: title ?? words,
    doc: doc.replace(/^\s*Sentence:.*$/gm, "").trim(),
    role,
    node: { ...entry.node, ...fields },
    ports,
    rank,
    aliases,
  };
}

/** @param {Entry} kind @returns {Offer[]} */
function offersOfKind(kind) {
  const { type, role, settings = [] } = kind;
  const lists = settings.filter((slot) => slot.type === "names" && !slot.optional).map((slot) => [slot.name, []]);
  const fields = { ...Object.fromEntries(lists), ...STARTERS.get(type) };
  if (type === "get" || settings.some((slot) => !slot.optional && !(slot.name in fields))) {
    return [];
  }
  const isDeclaration = role === "declaration" || role === "event";
  const made = offer(
    kind,
    fields,
    isDeclaration ? `new ${type.replace("_", " ")}` : undefined,
    COMMON.includes(type) ? 1 : isDeclaration ? 2 : 3,
  );
  made.ports.push(
    ...lists.filter(() => !isDeclaration).map(([list]) => ({ ...plainPort("+", true, true), adds_to: String(list) })),
  );
  /** @type {[string, Partial<Node>, string][]} */
  const routines = [
    ["query", { query: true }, "A function that only reads, and so can be a data node."],
    ["action", { action: true }, "A function that may wait."],
    ["native function", { native: true }, "A function that the engine implements."],
    ["native action", { native: true, action: true }, "An action that the engine implements and finishes."],
  ];
  const variants = routines.map(([title, own, doc]) => ({
    ...offer(kind, { name: `new_${title.split(" ").at(-1)}`, ...own }, `new ${title}`, 2),
    doc,
  }));
  return type === "function" ? [made, ...variants] : [made];
}

/** @param {Graph} graph @param {Scope} scope @returns {Offer[]} */
export function offersIn(graph, scope) {
  const scriptName = graph.nodes.get(scope.script ?? "")?.name;
  const members = nodesWhere(graph, (node) => node.in === scope.script || node.in === undefined);
  /** @param {Entry} entry @returns {Offer[]} */
  const offersOf = (entry) => {
    const { type, name, within, node } = entry;
    if (entry.settings) {
      return offersOfKind(entry);
    }
    const embeds = members.filter(
      ([, own]) => within && own.type === "embed" && own.script === within && !["set", "emit", "go"].includes(type),
    );
    const isOfScript = ["Start", "Stop", "Tick", "Enter", "Exit"].includes(name ?? "");
    const throughEmbeds = embeds.map(([id, embed]) =>
      offer(entry, { of: id }, offer(entry).title.replace(name ?? "", `${embed.name}.${name}`), 0),
    );
    if (
      (within && within !== scriptName) ||
      (["Enter", "Exit"].includes(name ?? "") && !scope.state) ||
      (type === "embed" && name === scriptName)
    ) {
      return throughEmbeds;
    }
    // By id, it follows a renaming.
    const variables = members.filter(
      ([, own]) =>
        ["var", "param", "const"].includes(own.type) && own.name === name && Boolean(own.in) === Boolean(within),
    );
    const byId =
      ["get", "set"].includes(type) && !node.script && variables.length > 0
        ? { of: variables[0][0], name: undefined }
        : {};
    const rank =
      within || entry.native || isOfScript || type === "on" || name === "print" ? 0 : node.script || entry.doc ? 2 : 1;
    return [offer(entry, type === "embed" ? { name: name?.toLowerCase() } : byId, undefined, rank), ...throughEmbeds];
  };
  const all = [...project.catalogue.flatMap(offersOf), ...offersByNode(graph, scope)];
  return all
    .filter(({ role, node: { type } }) => {
      const isInScene = FOR_SCENES.includes(type);
      return role === "tree"
        ? scope.form === "tree"
        : role !== "flow" || (scope.form === "scene" ? isInScene || ALSO_IN_SCENES.includes(type) : !isInScene);
    })
    .map((made) => (scope.form === "tree" && made.role === "flow" ? { ...made, rank: made.rank + 4 } : made));
}

/**
 * An object as a value, and each node that takes an asset's kind with that asset on its pin.
 * @param {Asset} asset
 * @param {Offer[]} offers
 * @returns {Offer[]}
 */
export function offersWith({ path, kind, is_object: isObject }, offers) {
  const ports = [{ ...plainPort("value", false, true), type: "object" }];
  const node = { type: "literal", values: { value: { object: path } } };
  const takers = offers.flatMap((own) =>
    own.ports
      .filter(({ asset }) => asset === kind)
      .map(({ pin }) => ({
        ...own,
        title: `${own.title} ${path}`,
        node: { ...own.node, values: { [pin]: path } },
        rank: 5,
      })),
  );
  return isObject
    ? [{ title: `@${path}`, doc: "An object of the level.", role: "data", node, ports, rank: 5 }]
    : takers;
}

/**
 * For the portals, locals and triggers of the graph itself.
 * @param {Graph} graph
 * @param {Scope} scope
 * @returns {Offer[]}
 */
function offersByNode(graph, scope) {
  /** @param {string} type @param {Partial<Node>} fields @param {string} title @returns {Offer[]} */
  const of = (type, fields, title) => [kindOf(type)].flatMap((kind) => (kind ? [offer(kind, fields, title, 1)] : []));
  const scene = graph.nodes.get(scope.scene ?? "");
  const triggers = ["input_triggers", "output_triggers", "local_triggers"].flatMap((list) => namesIn(scene, list));
  const forTriggers = triggers.flatMap((name) => [
    ...of("fire", { name }, `fire ${name}`),
    ...of("wait_trigger", { name }, `wait for ${name}`),
    ...of("on_trigger", { name, in: scope.scene }, `when ${name}`),
  ]);
  const forInputs = fieldsIn(scene, "params").flatMap(({ name, as }) =>
    of("literal", { values: { value: { input: name } } }, `input ${name}`).map((made) => ({
      ...made,
      ports: [{ ...plainPort("value", false, true), type: String(as) }],
      rank: 0,
    })),
  );
  const forNodes = [...graph.nodes].flatMap(([id, { type, name = "" }]) => [
    ...(type === "flow_portal" ? of("to_portal", { of: id }, `to portal ${name}`) : []),
    ...(type === "data_portal" ? of("from_portal", { of: id }, `from portal ${name}`) : []),
    ...(type === "local" ? of("set", { of: id }, `set local ${name}`) : []),
    ...(name && (type === "local" || type === "let") ? of("get", { of: id }, `get local ${name}`) : []),
  ]);
  const hasNoSuchPin = (/** @type {Port} */ port) => !port.flow && ["target", "on"].includes(port.pin);
  return [...forTriggers, ...forInputs, ...forNodes].map((made) => ({
    ...made,
    ports: made.ports.filter((port) => !hasNoSuchPin(port)),
  }));
}

/**
 * For a wire that is dragged from an input: a new variable or param of its type, or a new input of a scene.
 * @param {Socket} socket
 * @param {Scope} scope
 * @returns {Offer[]}
 */
export function promotions({ port }, { scene }) {
  const [get, type] = [kindOf("get"), port.asset ? `name<${port.asset}>` : typeOf(port).replace(/\?$/, "")];
  if (port.flow || port.out || !get) {
    return [];
  }
  const as = { "": "int", whole: "int", number: "float" }[type] ?? type;
  const name = `my_${port.pin.split(/\W/)[0]}`;
  const members = [
    ["var", "variable", "which the script can change"],
    ["param", "param", "which each placement of the script sets"],
  ];
  return (scene ? [["param", "scene input", "which is given when the scene is started"]] : members).map(
    ([kind, word, use]) => ({
      ...offer(get, {}, `new ${word} for this pin`, 0.5),
      doc: `Makes a ${word} of the type \`${as}\`, ${use}, and reads it here.`,
      ports: [{ ...plainPort("value", false, true), type: as }],
      declares: { type: kind, name, as },
    }),
  );
}

/**
 * @param {Offer} offered
 * @param {Port} start
 * @returns {number} 0 if the wire has no pin to go to, and 2 if it has one of just its type.
 */
export function fitness({ ports }, start) {
  const own = start.type && start.type !== "any" ? start.type : typeOf(start);
  const others = ports.filter((port) => port.flow === start.flow && port.out !== start.out);
  const suited = others.filter((port) => port.flow || (start.out ? fits(own, port.type) : fits(port.type, own)));
  return suited.some((port) => port.flow || family(port.type) === family(own)) ? 2 : Math.min(1, suited.length);
}

/** @param {Offer} offered @param {string} query @returns {number} Lower is nearer, and Infinity no match. */
export function distance({ title, aliases = "", doc }, query) {
  const plain = (/** @type {string} */ text) => text.toLowerCase().replaceAll("_", " ");
  const [wanted, name, terms] = [plain(query).trim(), plain(title), plain(`${title} ${aliases}`)];
  const [words, own] = [wanted.split(/\s+/), terms.split(/[\s./@]+/)];
  const tests = [
    name === wanted || wanted === "",
    words.every((word) => own.includes(word)),
    words.every((word) => own.some((term) => term.startsWith(word))),
    words.every((word) => terms.includes(word)),
    words.every((word) => `${terms} ${plain(doc)}`.includes(word)),
  ];
  return tests.includes(true) ? tests.indexOf(true) : Infinity;
}
