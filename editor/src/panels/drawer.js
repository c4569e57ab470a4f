// The bottom of the page: the project's problems, and the game's output. Each line leads to its node.

import { ask } from "../api.js";
import { goTo } from "../canvas/boards.js";
import { button, byId, element, keepFresh, prose } from "../dom.js";
import { project } from "../model/project.js";
import { reason } from "../popups.js";
import { game, showFrame } from "../running/game.js";
import { listen, signal } from "../signals.js";
import { mountTabs } from "./sidebar.js";
/** @import {Line, Spot} from "../types.js" */

const MAX_PROBLEMS = 200;
const MAX_LINES = 500;

/** @param {Spot} spot @returns {string} */
function placeOf({ path, node, line }) {
  const title = node && project.open.get(path ?? "")?.faces.get(node)?.title;
  return `${path}${node ? (title ? ` · ${title}` : "") : line ? `:${line}` : ""}`;
}

/** @returns {void} */
export function mountDrawer() {
  const [problems, lines] = [element("section"), element("div", { class: "lines", role: "log" })];
  const show = mountTabs(byId("drawer"), [
    ["Problems", problems],
    ["Output", element("section", { class: "output" }, lines, consoleField())],
  ]);
  const count = element("b");
  byId("drawer").querySelector("button")?.append(count);
  keepFresh(problems, ["checked"], () => {
    count.textContent = String(project.problems.length || "");
    count.className = project.problems.some(({ severity }) => severity === "error") ? "count error" : "count warning";
    const rows = project.problems.slice(0, MAX_PROBLEMS).map((problem) => {
      const words = [element("span", {}, prose(problem.message)), element("small", {}, placeOf(problem))];
      return button(words, () => goTo(problem), { class: `row line ${problem.severity}`, "data-node": problem.node });
    });
    return rows.length > 0 ? rows : [element("p", { class: "dim" }, "No problems.")];
  });

  let [run, last] = [0, /** @type {Line | undefined} */ (undefined)];
  /** @type {Map<string | false, {row: HTMLElement, count: number}>} One that comes again is counted on its first line. */
  const faults = new Map();
  listen(["game"], () => {
    if (run !== game.run) {
      run = game.run;
      lines.replaceChildren();
      show("Output");
    }
    const isAtEnd = lines.scrollTop + lines.clientHeight > lines.scrollHeight - 30;
    for (const line of game.log.slice(last ? game.log.lastIndexOf(last) + 1 : 0).slice(-MAX_LINES)) {
      const key = line.kind === "fault" && JSON.stringify([line.text, line.at]);
      const known = key && faults.get(key);
      if (known && known.row.isConnected) {
        known.count += 1;
        known.row.children[1].textContent = `${line.text}, ${known.count} times`;
      } else {
        const row = lines.appendChild(lineRow(line));
        faults.set(key, { row, count: 1 });
      }
    }
    last = game.log.at(-1);
    [...lines.children].slice(0, -MAX_LINES).forEach((line) => line.remove());
    lines.scrollTop = isAtEnd ? lines.scrollHeight : lines.scrollTop;
  });
}

/** @param {Line} line @returns {HTMLElement} */
function lineRow({ kind, text, frame, at }) {
  const words = [element("i", { title: "Frame" }, String(frame ?? "")), element("span", {}, text)];
  const attributes = { class: `row line ${kind}` };
  return at?.path
    ? button([...words, element("small", {}, placeOf(at))], () => goTo(at), attributes)
    : element("div", attributes, words);
}

/** @returns {HTMLInputElement} */
function consoleField() {
  /** @param {KeyboardEvent} event */
  const onkeydown = async ({ key }) => {
    const expression = input.value.trim();
    if (key === "Enter" && expression) {
      input.value = "";
      const answer = ask("game/evaluate", { expression, frameId: game.stop?.frame.id });
      const line = await answer.then(
        ({ result }) => ({ kind: "note", text: `${expression} → ${result}` }),
        (error) => ({ kind: "error", text: reason(error) }),
      );
      game.log = [...game.log, line];
      signal("game");
      if (game.stop) {
        await showFrame(game.stop, game.stop.frame);
      }
    }
  };
  const placeholder = "Ask the game: an expression, an assignment or an emit";
  const input = element("input", { placeholder, "aria-label": "Console", spellcheck: "false", onkeydown });
  return input;
}
