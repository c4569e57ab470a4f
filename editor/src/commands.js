// Every command, with its key; and the menus that offer them.

import { ask } from "./api.js";
import { active, goTo, inset } from "./canvas/boards.js";
import { closeInset, openInset } from "./canvas/inset.js";
import { element } from "./dom.js";
import { copied, duplicate, paste } from "./editing/clipboard.js";
import { openPalette } from "./editing/palette.js";
import {
  addComment,
  canBypass,
  encapsulate,
  makePortal,
  removeSelection,
  tidy,
  toggleBypass,
} from "./editing/selected.js";
import { copyLink } from "./links.js";
import { showSearch } from "./panels/sidebar.js";
import { dialog, menu } from "./popups.js";
import { forceEvent } from "./running/force.js";
import { canStopAt, isLive, resume, runOrResume, stopGame, toggleBreakpoint } from "./running/game.js";
import { saveAll } from "./versions/saving.js";
/** @import {Board} from "./canvas/board.js" */
/** @import {Hit} from "./canvas/gestures.js" */
/** @import {Box, Link, Point, Spot} from "./types.js" */

/**
 * One that is `anywhere` works in a field too.
 * @typedef {{label: string, keys: string[], run: (board: Board) => unknown, applies?: (board: Board) => unknown, anywhere?: boolean}} Command
 */

/** @param {Board} board @returns {boolean} */
const hasNodes = (board) => board.selected.length > 0;
/** @param {Board} board @returns {Link | undefined} The selected wire, or else the one under the mouse. */
const wireOf = ({ picture, selectedWire, pointer }) =>
  picture.links.find(({ wire }) => wire === selectedWire) ?? (pointer ? picture.linkAt(pointer) : undefined);

/** @satisfies {Record<string, Command>} */
export const COMMANDS = {
  add: { label: "Add a node", keys: ["A"], run: (board) => openPalette(board, board.pointer ?? board.camera) },
  remove: {
    label: "Delete",
    keys: ["Delete", "Backspace"],
    run: removeSelection,
    applies: (board) => hasNodes(board) || board.selectedWire,
  },
  duplicate: { label: "Duplicate", keys: ["Ctrl+D"], run: duplicate, applies: hasNodes },
  bypass: { label: "Bypass", keys: ["B"], run: toggleBypass, applies: hasNodes },
  portal: {
    label: "Turn the wire into a portal",
    keys: ["P"],
    run: (board) => [wireOf(board)].map((link) => link && makePortal(board, link)),
    applies: wireOf,
  },
  comment: { label: "Group under a comment", keys: ["C"], run: addComment },
  toFunction: {
    label: "Make a function of it…",
    keys: ["G"],
    run: (board) => encapsulate(board, "function"),
    applies: hasNodes,
  },
  toEmbed: {
    label: "Make an embedded script of it…",
    keys: ["Shift+G"],
    run: (board) => encapsulate(board, "embed"),
    applies: hasNodes,
  },
  open: {
    label: "Open the embed, or go to the declaration",
    keys: ["Enter"],
    run: (board) => openNode(board, board.selected[0]),
    applies: hasNodes,
  },
  tidy: { label: "Tidy the layout", keys: ["L"], run: tidy },
  frame: {
    label: "Show the selection, or everything",
    keys: ["F"],
    run: (board) => board.frame(hasNodes(board) ? board.selected : [...board.picture.boxes.values()]),
  },
  all: { label: "Select all", keys: ["Ctrl+A"], run: (board) => board.select(board.picture.boxes.keys()) },
  none: {
    label: "Select nothing, or close the embed",
    keys: ["Escape"],
    run: (board) => (hasNodes(board) || !inset.file ? board.select([]) : closeInset()),
  },
  undo: { label: "Undo", keys: ["Ctrl+Z"], run: ({ file }) => file?.travel(file.undoSteps, file.redoSteps) },
  redo: {
    label: "Redo",
    keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
    run: ({ file }) => file?.travel(file.redoSteps, file.undoSteps),
  },
  save: { label: "Save all", keys: ["Ctrl+S"], run: saveAll, anywhere: true },
  search: { label: "Search the project", keys: ["Ctrl+F"], run: showSearch, anywhere: true },
  link: { label: "Copy a link to this view", keys: ["K"], run: copyLink },
  run: { label: "Run, or go on", keys: ["F5"], run: runOrResume, anywhere: true },
  stop: { label: "Stop the run", keys: ["Shift+F5"], run: stopGame, anywhere: true },
  breakpoint: { label: "Breakpoint", keys: ["F9"], run: toggleBreakpoint, applies: hasNodes, anywhere: true },
  over: { label: "Step over", keys: ["F10"], run: () => resume("next"), anywhere: true },
  into: { label: "Step in", keys: ["F11"], run: () => resume("stepIn"), anywhere: true },
  out: { label: "Step out", keys: ["Shift+F11"], run: () => resume("stepOut"), anywhere: true },
  force: { label: "Force an event…", keys: ["E"], run: forceEvent },
  help: { label: "These keys", keys: ["?", "Shift+?"], run: showHelp },
};

const MOUSE = [
  ["Add a node", "Right-click, or drag from a pin to empty space"],
  ["Pan, zoom", "Drag with the right button or Space; wheel"],
  ["Select", "Click, Shift+click, or drag a box"],
  ["Insert a node", "Drop it on a wire"],
  ["Wire many nodes", "Select them, and drop the wire on one"],
  ["Cut a wire", "Alt+click"],
  ["Copy, cut, paste", "Ctrl+C, Ctrl+X, Ctrl+V"],
];

/** @returns {void} */
export function handleKeys() {
  /** @param {Event} event @returns {boolean} */
  const isForBoard = ({ target }) =>
    !(target instanceof Element && target.closest("input, textarea, select, dialog, .floating"));
  addEventListener("keydown", (event) => {
    const key = event.key?.length === 1 ? event.key.toUpperCase() : event.key;
    const keys = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift", key]
      .filter(Boolean)
      .join("+");
    /** @type {Command | undefined} */
    const command = Object.values(COMMANDS).find((own) => own.keys.includes(keys));
    const [board, { target }] = [active(), event];
    const isDone = keys === "Enter" && target instanceof HTMLInputElement && target.closest("#details");
    if (isDone || (keys === "Escape" && !isForBoard(event) && !document.querySelector("dialog"))) {
      board.canvas.focus();
    } else if (
      command &&
      (isForBoard(event) || command.anywhere) &&
      !(keys === "Enter" && event.target instanceof HTMLButtonElement)
    ) {
      event.preventDefault();
      // What is being typed is set first.
      if (!isForBoard(event) && !document.querySelector("dialog")) {
        board.canvas.focus();
      }
      if (command.applies?.(board) ?? !command.applies) {
        command.run(board);
      }
    }
  });
  for (const type of /** @type {const} */ (["copy", "cut"])) {
    document.addEventListener(type, (event) => {
      if (
        isForBoard(event) &&
        hasNodes(active()) &&
        (event.target instanceof HTMLCanvasElement || !getSelection()?.toString())
      ) {
        event.preventDefault();
        event.clipboardData?.setData("text/plain", copied(active()));
        if (type === "cut") {
          removeSelection(active());
        }
      }
    });
  }
  document.addEventListener("paste", (event) => {
    const board = active();
    if (isForBoard(event)) {
      paste(board, event.clipboardData?.getData("text/plain") ?? "", board.pointer ?? board.camera);
    }
  });
}

/**
 * For a click of the right button.
 * @param {Board} board
 * @param {Point} point
 * @param {Hit} hit
 */
export function openMenu(board, point, { box, link }) {
  const item = (/** @type {Command} */ { label, keys, run }) => ({ label, keys: keys[0], run: () => run(board) });
  const { remove, duplicate: copy, bypass, portal, comment, toFunction, toEmbed, open, breakpoint, force } = COMMANDS;
  const isWritable = board.file?.isReadOnly === false;
  if (box) {
    board.select(board.selection.has(box.id) ? board.selection : [box.id]);
    const running = [
      canStopAt(box) && breakpoint,
      box.node.type === "on" && isLive() && force,
      (box.node.name || box.node.of) && open,
    ];
    const editing = isWritable ? [canBypass(box) && bypass, comment, toFunction, toEmbed, copy, remove] : [];
    menu(
      [...running, ...editing, COMMANDS.link].flatMap((command) => (command ? [item(command)] : [])),
      board.toWindow(point),
    );
  } else if (link && isWritable) {
    board.select([], link.wire);
    menu(
      [{ label: "Insert a node…", run: () => openPalette(board, point, { link }) }, item(portal), item(remove)],
      board.toWindow(point),
    );
  } else if (board.file && board.file.path !== "") {
    openPalette(board, point);
  }
}

/** @param {Board} board @param {Box} box @returns {Promise<void>} */
export async function openNode(board, box) {
  const [{ node, id }, { nodes }] = [box, board.picture];
  const other = board.picture.boxes.get(node.of ?? "");
  const far =
    other && other.node.type !== "embed"
      ? [other]
      : node.type.endsWith("_portal")
        ? nodes.filter((own) => own.node.of === id)
        : [];
  if (node.type === "embed") {
    await openInset(box);
  } else if (node.type === "comment") {
    document.querySelector("textarea")?.select();
  } else if (far.length > 0) {
    board.select(far.map((own) => own.id));
    board.reveal(board.selection);
  } else if (node.name) {
    /** @type {Spot | null} */
    const found = await ask("declaration", {
      name: node.name,
      script: other?.node.script ?? node.script ?? board.file?.graph.nodes.get(box.face.script ?? "")?.name,
    });
    if (found) {
      await goTo(found);
    }
  }
}

/** @returns {void} */
function showHelp() {
  const rows = [...MOUSE, ...Object.values(COMMANDS).map(({ label, keys }) => [label, keys[0]])];
  dialog(
    "Mouse and keys",
    [
      element(
        "dl",
        { class: "keys" },
        rows.flatMap(([what, how]) => [element("dt", {}, what), element("dd", {}, how)]),
      ),
    ],
    null,
  );
}
