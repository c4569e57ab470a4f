// The palette: a search of the nodes that can go at a place, with their docs.

import { ask } from "../api.js";
import { roleColour, typeColour } from "../canvas/theme.js";
import { coloured, element, present, prose } from "../dom.js";
import { typeOf } from "../model/values.js";
import { float } from "../popups.js";
import { MEMBERS, create, scopeAt } from "./create.js";
import { distance, fitness, offersIn, offersWith, promotions } from "./offers.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Offer} from "./offers.js" */
/** @import {Link, Point, Socket} from "../types.js" */

/** @typedef {{socket?: Socket, link?: Link}} Attachment The pin to wire the new node to, or the wire to put it in. */

const MAX_SHOWN = 80;

/** @param {Board} board @param {Point} point @param {Attachment} [attachment] */
export function openPalette(board, point, attachment = {}) {
  const [{ file }, { socket, link }] = [board, attachment];
  if (!file) {
    throw new Error("make a graph first, with New graph");
  }
  file.requireWritable();
  const scope = scopeAt(board, point, (socket ?? link?.from)?.box);
  const ends = link ? [link.from, link.to] : socket ? [socket] : [];
  // A scene reads no output of a script's handler or member.
  const isInReach = (/** @type {Offer} */ { node }) => !(socket && scope.scene && MEMBERS.includes(node.type));
  const all = [...offersIn(file.graph, scope).filter(isInReach), ...(socket ? promotions(socket, scope) : [])];
  // With nothing to follow, a graph needs an event first.
  const startsFlow = (/** @type {Offer} */ offer) =>
    ends.length === 0 && scope.form === "across" && offer.node.type === "on";
  /** @param {Offer[]} some @returns {{offer: Offer, fit: number}[]} */
  const fitting = (some) =>
    some
      .map((offer) => ({
        offer,
        fit: Math.min(2, ...ends.map(({ port }) => fitness(offer, port))) + Number(startsFlow(offer)),
      }))
      .filter(({ fit }) => fit > 0);
  let offers = fitting(all);
  let [matches, chosen] = [/** @type {Offer[]} */ ([]), 0];

  /** @param {Offer | undefined} offer */
  const take = (offer) => {
    if (offer) {
      close();
      board.canvas.focus();
      create(board, offer, point, scope, attachment);
    }
  };
  /** @param {number} position */
  const choose = (position) => {
    chosen = Math.max(0, Math.min(matches.length - 1, position));
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", String(at === chosen)));
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
    about.replaceChildren(
      ...present(matches[chosen] ? describe(matches[chosen]) : [element("p", {}, "No node here matches that.")]),
    );
  };
  const narrow = () => {
    const scored = offers.map(({ offer, fit }) => ({
      offer,
      score: 100 * distance(offer, search.value) - 10 * fit + offer.rank,
    }));
    matches = scored
      .filter(({ score }) => score < Infinity)
      .sort((one, other) => one.score - other.score)
      .slice(0, MAX_SHOWN)
      .map(({ offer }) => offer);
    list.replaceChildren(
      ...matches.map((offer, position) => {
        const item = element(
          "li",
          { role: "option", onclick: () => take(offer), onpointermove: () => chosen === position || choose(position) },
          offer.title,
        );
        return coloured(item, roleColour(offer.role, offer.node.type));
      }),
    );
    choose(0);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (step || event.key === "Enter") {
      event.preventDefault();
      if (step) {
        choose(chosen + step);
      } else {
        take(matches[chosen]);
      }
    }
  };
  const oninput = async () => {
    const query = search.value;
    narrow();
    /** @type {{found: import("../types.js").Asset[]}} */
    const { found } = await ask("assets", { query: query.split(" ").at(-1) }).catch(() => ({ found: [] }));
    if (found.length > 0 && query === search.value && chosen === 0) {
      offers = fitting([...all, ...found.flatMap((asset) => offersWith(asset, all))]);
      narrow();
    }
  };
  const kind =
    socket && !socket.port.flow
      ? `Nodes that ${socket.port.out ? "take" : "give"} ${typeOf(socket.port) || "a value"}`
      : "Search nodes";
  const search = element("input", {
    type: "search",
    placeholder: kind,
    "aria-label": "Search nodes",
    oninput,
    onkeydown,
  });
  const [list, about] = [element("ul", { role: "listbox" }), element("aside")];
  const close = float(
    element("div", { class: "palette" }, element("div", {}, search, list), about),
    board.toWindow(point),
  );
  narrow();
  search.focus();
}

/** @param {Offer} offer @returns {import("../dom.js").Child[]} */
function describe({ title, doc, ports }) {
  const pins = (/** @type {boolean} */ isOutput) =>
    ports
      .filter((port) => !port.flow && port.out === isOutput)
      .map(({ pin, type }) => coloured(element("li", {}, pin, element("small", {}, type)), typeColour(type)));
  const section = (/** @type {string} */ heading, /** @type {HTMLElement[]} */ items) =>
    items.length > 0 && element("div", {}, element("h4", {}, heading), element("ul", { class: "pins" }, items));
  return [
    element("h3", {}, title),
    element("p", {}, prose(doc)),
    section("Takes", pins(false)),
    section("Gives", pins(true)),
  ];
}
