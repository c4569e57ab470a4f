// What is said of the node or pin that the mouse rests on.

import { byId, element, present, prose } from "../dom.js";
import { textIn } from "../model/graph.js";
import { kindOf } from "../model/project.js";
import { typeOf } from "../model/values.js";
import { problemsIn } from "./marks.js";
/** @import {Board} from "./board.js" */
/** @import {Hit} from "./gestures.js" */
/** @import {Box, Problem} from "../types.js" */

const DELAY_MILLISECONDS = 450;
let timer = 0;

/** @param {Box} box @returns {string} */
export function docOf({ node, face }) {
  return (textIn(node, "doc") || face.doc || kindOf(node.type)?.doc || "").replace(/^\s*Sentence:.*$/gm, "").trim();
}

/** @param {Problem} problem @returns {HTMLElement} */
export function explain({ severity, message, help }) {
  return element("p", { class: `problem ${severity}` }, prose(message), help && element("small", {}, prose(help)));
}

/** @param {Board} board @param {Hit} hit @param {MouseEvent} event */
export function showTipSoon(board, { box, socket, chip }, { clientX, clientY }) {
  hideTip();
  if (!box || box.node.type === "comment") {
    return;
  }
  timer = setTimeout(() => {
    const [tip, port] = [byId("tip"), (socket ?? chip)?.port];
    const problems = (problemsIn(board.file).get(box.id) ?? []).filter(({ pin }) => !port || pin === port.pin);
    const about = port?.adds_to
      ? "Drag from here to add one more."
      : port && `\`${port.pin}\`: ${port.flow ? "flow" : typeOf(port) || "any type"}`;
    tip.replaceChildren(...present([element("p", {}, prose(about ?? docOf(box))), ...problems.map(explain)]));
    tip.hidden = tip.textContent === "" || document.querySelector(".floating, dialog") !== null;
    tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.min(clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
  }, DELAY_MILLISECONDS);
}

/** @returns {void} */
export function hideTip() {
  clearTimeout(timer);
  byId("tip").hidden = true;
}
