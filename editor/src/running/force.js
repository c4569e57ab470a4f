// Posting an event to the running game.

import { ask } from "../api.js";
import { choice, element } from "../dom.js";
import { suggesting } from "../editing/fields.js";
import { valueOn } from "../model/graph.js";
import { project } from "../model/project.js";
import { family, shown } from "../model/values.js";
import { dialog, labelled } from "../popups.js";
import { game, isLive, poll } from "./game.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Box, Entry} from "../types.js" */

const ZEROS = new Map(
  Object.entries({
    object: "none",
    bool: "false",
    int: "0",
    long: "0",
    float: "0",
    double: "0",
    vec3: "vec3(0, 0, 0)",
    string: '""',
    name: '""',
  }),
);

/**
 * What is typed in a field, as the language writes it.
 * @param {string} typed
 * @param {string} type
 * @returns {string}
 */
function expression(typed, type) {
  const quoted = (/** @type {string} */ text) => `"${text.replace(/["\\]/g, "\\$&").replace(/[{}]/g, "$&$&")}"`;
  if (family(type) === "object" && !/^(none|self|@".*")$/.test(typed)) {
    return `@${quoted(typed.replace(/^@/, ""))}`;
  }
  return ["string", "name"].includes(family(type)) && !/^".*"$/.test(typed) ? quoted(typed) : typed;
}

/**
 * The value that would pass a handler's filter on a field, for the instance that is shown.
 * @param {Board} board
 * @param {Box} handler
 * @param {string} field
 * @returns {Promise<string>}
 */
async function passing({ picture }, handler, field) {
  const port = handler.face.ports.find(
    ({ pin, out }) => !out && [`${field} ==`, `${field} >=`, `${field} <=`].includes(pin),
  );
  const source = picture.links.find(({ to }) => to.port === port)?.from.box.node;
  const script = picture.boxes.get(handler.face.script ?? "")?.node.name;
  const instance = game.live?.instances.find(
    (own) => own.script === script && (!game.instance || own.id === game.instance),
  );
  if (!source || !instance) {
    return shown(port && valueOn(handler.node, port.pin));
  }
  const member = picture.boxes.get(source.of ?? "")?.node.name ?? source.name;
  const read = source.type === "self" ? instance.object : `${script}(${instance.object}).${member}`;
  return (await ask("game/evaluate", { expression: read, context: "watch" }).catch(() => ({ result: "" }))).result;
}

/**
 * The selected handler, or else the graph's first, says which event and fills in what its filters want.
 * @param {Board} board
 * @returns {Promise<void>}
 */
export async function forceEvent(board) {
  const events = project.catalogue.filter(({ type, name, within }) => type === "emit" && name && !within);
  if (!isLive() || events.length === 0) {
    throw new Error(isLive() ? "the project declares no event to force" : "press Run first, or attach to a game");
  }
  const handlers = [...board.selected, ...board.picture.nodes].filter(
    ({ node }) => ["on", "wait_for"].includes(node.type) && !node.of,
  );
  const form = element("div");
  let [event, inputs] = [events[0], /** @type {HTMLInputElement[]} */ ([])];
  /** @param {Entry} chosen */
  const show = async (chosen) => {
    const handler = handlers.find(({ node }) => node.name === chosen.name);
    const values = await Promise.all(chosen.inputs.map(({ name }) => (handler ? passing(board, handler, name) : "")));
    event = chosen;
    inputs = chosen.inputs.map(({ name, type }, position) => {
      const placeholder = name === "to object" ? "everyone" : type;
      return suggesting(
        element("input", { value: values[position], placeholder, "aria-label": name, autocomplete: "off" }),
        { type },
      );
    });
    form.replaceChildren(...inputs.map((input, position) => labelled(chosen.inputs[position].name, input)));
  };
  const named = (/** @type {string | undefined} */ name) => events.find((own) => own.name === name);
  await show(handlers.map(({ node }) => named(node.name)).find(Boolean) ?? event);
  const chooser = choice(
    events.map(({ name = "" }) => [name, name]),
    event.name ?? "",
    (name) => show(named(name) ?? event),
    "Event",
  );
  dialog("Force an event", [labelled("Event", chooser), form], "Send", async () => {
    const given = event.inputs.flatMap(({ name, type, optional }, position) => {
      const typed = inputs[position].value.trim();
      const value = typed ? expression(typed, type) : !optional && ZEROS.get(family(type));
      return value ? [{ name, value }] : [];
    });
    const fields = given.filter(({ name }) => name !== "to object").map(({ name, value }) => `${name}: ${value}`);
    const target = given.filter(({ name }) => name === "to object").map(({ value }) => ` to ${value}`);
    await ask("game/evaluate", { expression: `emit ${event.name}(${fields.join(", ")})${target.join("")}` });
    await poll();
  });
}
