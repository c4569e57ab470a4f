// What is around the graph: the toolbar, the banners, what stands in for a graph, and the hint at the next step.

import { store, stored } from "../api.js";
import { active, main } from "../canvas/boards.js";
import { COMMANDS } from "../commands.js";
import { button, byId, element, keepFresh, prose } from "../dom.js";
import { isUnsaved, project } from "../model/project.js";
import { save } from "../model/sync.js";
import { sentence } from "../popups.js";
import { runControls, saveReport } from "../running/controls.js";
import { game, isLive } from "../running/game.js";
import { chooseRevision, comparison } from "../versions/compare.js";
import { choicesWhenStale, downloadCopy, revert } from "../versions/saving.js";
import { newGraph } from "./new-graph.js";
/** @import {Command} from "../commands.js" */
/** @import {Child} from "../dom.js" */

const HINTS = "cuewire hints";
const MAX_TEXT_SHOWN = 200_000;

/** @returns {void} */
export function mountFrame() {
  keepFresh(byId("editing"), ["files", "selection"], editingTools);
  keepFresh(byId("running"), ["game", "live", "checked", "files"], runControls);
  keepFresh(byId("sharing"), [], () => [
    button("Compare", chooseRevision, { title: "Compare with a Git revision" }),
    tool("Link", COMMANDS.link),
    button("Report", saveReport, { title: "Save a report with the graph, the versions and the recording" }),
    tool("?", COMMANDS.help),
  ]);
  keepFresh(byId("banners"), ["files", "live"], banners);
  keepFresh(byId("stand-in"), ["files"], standIn);
  const redraw = keepFresh(byId("hint"), ["graph", "checked", "game", "stop", "compare"], () => {
    if (game.stop) {
      store(HINTS, "off");
    }
    const hint = stored(HINTS) !== "off" && nextStep();
    return hint
      ? [
          element("span", {}, prose(hint)),
          button("✕", () => (store(HINTS, "off"), redraw()), { "aria-label": "Hide the hints" }),
        ]
      : [];
  });
}

/**
 * @param {string} text
 * @param {Command} command
 * @param {boolean} [disabled]
 * @param {string} [what]
 * @returns {HTMLButtonElement}
 */
function tool(text, { label, keys, run }, disabled = false, what = "") {
  return button(text, () => (active().canvas.focus(), run(active())), {
    disabled,
    title: `${label}${what && ` ${what}`} (${keys[0]})`,
  });
}

/** @returns {Child[]} */
function editingTools() {
  const { file } = active();
  const [undone, redone, isLocked] = [file?.undoSteps.at(-1), file?.redoSteps.at(-1), file?.isReadOnly !== false];
  document.title = `${main.file ? `${main.file.isDirty ? "● " : ""}${main.file.path} – ` : ""}${project.name} – Cuewire`;
  return [
    element("strong", { class: "name" }, project.name),
    tool("Save", COMMANDS.save, !project.files.some(isUnsaved)),
    button(
      "Revert",
      () => active().file && revert(/** @type {import("../model/file.js").OpenFile} */ (active().file)),
      { disabled: !file?.isDirty, title: "Go back to the saved file" },
    ),
    tool("↶", COMMANDS.undo, !undone, undone?.label),
    tool("↷", COMMANDS.redo, !redone, redone?.label),
    tool("+ Node", COMMANDS.add, isLocked),
    tool("Tidy", COMMANDS.tidy, isLocked),
  ];
}

/** @returns {Child[]} */
function banners() {
  const { file } = main;
  const banner = (/** @type {string} */ kind, /** @type {Child[]} */ [words, ...buttons]) =>
    element(
      "div",
      { class: `banner ${kind}` },
      element("span", {}, typeof words === "string" ? prose(words) : words),
      buttons,
    );
  const unsaved = [...project.open.values()].filter(({ isDirty }) => isDirty);
  const kept =
    unsaved.length === 0
      ? ""
      : project.isKept
        ? " Your edits are kept in this browser."
        : " The browser has no room for your edits, so keep this tab open.";
  /** @param {import("../types.js").Graph} graph @param {import("../types.js").Wire} wire @returns {boolean} */
  const isLoose = ({ nodes }, { from, to }) => !nodes.has(from.node) || !nodes.has(to.node);
  const hasLoose = file?.graph.wires.some((wire) => isLoose(file.graph, wire));
  const hasErrors = project.problems.some(({ severity }) => severity === "error");
  const running = game.live?.files.find(({ path }) => path === file?.path);
  return [
    project.offline &&
      banner("error", [
        project.offline + kept,
        unsaved.length > 0 && button("Download a copy", () => unsaved.forEach(downloadCopy)),
      ]),
    project.trouble && banner("error", [element("span", {}, sentence(project.trouble))]),
    ...[...project.open.values()].map((open) => open.isStale && banner("warning", choicesWhenStale(open))),
    file?.isTextMerged &&
      banner("warning", [
        "Git merged this graph as text and left markers in it. This is the same merge by nodes.",
        button("Save this", () => save(file)),
      ]),
    hasLoose &&
      !file?.isReadOnly &&
      banner("warning", [
        "Some wires lead to nodes that are not there.",
        button("Remove them", () =>
          main.file?.change("removing loose wires", (edit) => edit.cut((wire) => isLoose(edit, wire))),
        ),
      ]),
    file && !file.isDirty && file.diskVersion === null && banner("warning", [`${file.path} has been deleted on disk.`]),
    file?.isText &&
      !file.trouble &&
      banner("note", [
        "This is a text script, shown as a graph. It is read-only, but you can copy from it and set breakpoints.",
      ]),
    running &&
      (game.isAttached || hasErrors) &&
      running.version !== file?.diskVersion &&
      banner("warning", [
        `The game runs another version of this file. ${hasErrors ? "It takes none that has errors." : "It reloads saved files if it watches them."}`,
      ]),
  ];
}

/** @returns {Child[]} */
function standIn() {
  const { file } = main;
  if (file?.trouble) {
    return [
      element("h2", {}, `${file.path} cannot be shown as a graph`),
      element("p", {}, sentence(file.trouble)),
      element("pre", {}, file.base.slice(0, MAX_TEXT_SHOWN)),
    ];
  }
  return file || !project.id
    ? []
    : [
        element("h2", {}, "Make your first graph"),
        element("p", {}, "A graph says what an object does when something happens in the game."),
        button("New graph", newGraph, { class: "primary" }),
      ];
}

/** @returns {string | false} */
function nextStep() {
  const { file, picture } = main;
  if (!file || file.isReadOnly || comparison.file || file.graph.rest.conflicts) {
    return false;
  }
  const entry = picture.nodes.find(({ face, node }) => face.role === "event" && !node.native);
  const steps = /** @type {[unknown, string][]} */ ([
    [!entry, "Right-click the canvas and pick what the script reacts to, such as `on Start`."],
    [
      !picture.links.some(({ wire }) => wire.flow),
      `Drag from the arrow ${entry?.face.form === "across" ? "on the right of" : "under"} \`${entry?.face.title}\` to an empty place, and pick what happens.`,
    ],
    [
      project.problems.some(({ path, severity }) => path === file.path && severity === "error"),
      "Mend the red nodes: click a box to type a value, or drag from a round pin to fetch one.",
    ],
    [
      project.scripts.length === 0,
      `A script has to start this. Right-click beside it for \`on Start\`, and from that add \`wait ${entry?.node.name}\`.`,
    ],
    [!isLive(), "Press `Run` to try it. It runs with no engine, and shows what it would ask of one."],
    [game.breakpoints.length === 0, "To stop at a node, select it and press `F9`."],
    [true, "Press `Force event` to make something happen."],
  ]);
  return steps.find(([isDue]) => isDue)?.[1] ?? false;
}
