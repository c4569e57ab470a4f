// An earlier version beside the graph. The two move together, and the graph can still be edited.

import { ask } from "../api.js";
import { earlier, main } from "../canvas/boards.js";
import { outline } from "../canvas/marks.js";
import { strokeLink } from "../canvas/paint.js";
import { CHANGES } from "../canvas/theme.js";
import { button, coloured, element } from "../dom.js";
import { OpenFile } from "../model/file.js";
import { fromJson, pinOf, toJson, written } from "../model/graph.js";
import { dialog, labelled } from "../popups.js";
import { listen, signal } from "../signals.js";
/** @import {Board} from "../canvas/board.js" */
/** @import {Context} from "../canvas/paint.js" */
/** @import {Child} from "../dom.js" */
/** @import {Change, Face, Graph} from "../types.js" */

const MAX_LISTED = 500;
const caption = earlier.element.appendChild(element("span", { class: "caption" }));

/** The camera that both boards last had. */
let mirrored = main.camera;

export const comparison = {
  /** @type {OpenFile | null} */
  file: null,
  /** @type {string | null} Null for the file on disk. */
  revision: null,
  /** @type {Change[]} */
  changes: [],
  withMoves: false,
  /** @type {Graph | null} The one that the changes lead to. */
  compared: null,
};

/** @returns {Promise<void>} */
export async function chooseRevision() {
  if (!main.file) {
    throw new Error("open the graph to compare");
  }
  const name = element("input", { value: "HEAD", required: true, spellcheck: "false", "aria-label": "Revision" });
  const pick = (/** @type {string | null} */ revision) => () => (box.close(), startComparison(revision));
  /** @type {{id: string, date: string, author: string, subject: string}[] | Error} */
  const commits = await ask("revisions", { path: main.file.path }).catch((error) => error);
  const rows =
    commits instanceof Error
      ? [element("p", {}, commits.message)]
      : commits.map(({ id, date, author, subject }) =>
          button(
            [element("code", {}, id), element("span", {}, subject), element("small", {}, `${author}, ${date}`)],
            pick(id),
            { class: "row" },
          ),
        );
  const list = element(
    "div",
    { class: "revisions" },
    button("The file as it is saved", pick(null), { class: "row" }),
    rows,
  );
  const box = dialog("Compare with", [labelled("Revision", name), list], "Compare", () =>
    startComparison(name.value.trim()),
  );
}

/** @param {string | null} revision @returns {Promise<void>} */
export async function startComparison(revision) {
  const { file } = main;
  if (!file) {
    return;
  }
  const compared = file.graph;
  const answer = await ask("compare", {
    path: file.path,
    graph: toJson(compared),
    revision,
    with_moves: comparison.withMoves,
  });
  const isNew = comparison.file === null;
  earlier.file = Object.assign(new OpenFile(""), {
    graph: fromJson(answer.graph),
    faces: new Map(answer.faces.map((/** @type {Face} */ face) => [face.id, face])),
    trouble: "an earlier version cannot be changed",
  });
  Object.assign(comparison, { file, revision, compared, changes: answer.changes });
  caption.textContent = revision ?? "On disk";
  if (isNew) {
    main.element.before(earlier.element);
    earlier.camera = mirrored;
    main.frame([...main.picture.boxes.values(), ...earlier.picture.boxes.values()], 0.5);
  }
  signal("compare");
}

/** @returns {void} */
export function endComparison() {
  [comparison.file, earlier.file] = [null, null];
  earlier.element.remove();
  signal("compare");
}

/** @param {Change} change @returns {string[]} */
function nodesOf({ node, wire }) {
  return node ? [node] : wire ? [wire.from, wire.to].map((end) => pinOf(end).node) : [];
}

/** @param {Context} context @param {Board} board */
export function paintChanges(context, board) {
  if (!comparison.file || (board !== main && board !== earlier)) {
    return;
  }
  const wires = new Map(
    comparison.changes.map(({ wire, kind }) => [wire && `${wire.flow} ${wire.from} ${wire.to}`, kind]),
  );
  for (const link of board.picture.links) {
    const colour = CHANGES.get(
      wires.get(`${link.wire.flow} ${written(link.wire.from)} ${written(link.wire.to)}`) ?? "",
    );
    if (colour) {
      strokeLink(context, link, colour, 3.5);
    }
  }
  for (const { node = "", kind } of comparison.changes.toReversed()) {
    board.boxesOf([node]).forEach((box) => outline(context, board, box, CHANGES.get(kind) ?? "", 5));
  }
}

/** @returns {(Child | Child[])[]} */
export function changesPanel() {
  const { file, changes, revision, withMoves } = comparison;
  if (!file) {
    return [];
  }
  /** @param {Change} change */
  const show = (change) => {
    [main, earlier].forEach((board) => board.select(nodesOf(change)));
    main.frame((change.kind === "removed" ? earlier : main).boxesOf(nodesOf(change)));
  };
  const rows = changes.slice(0, MAX_LISTED).map((change) => {
    const words = [element("span", {}, `${change.kind} ${change.title}`), element("small", {}, change.detail)];
    return coloured(
      button(words, () => show(change), { class: "row change", "data-nodes": nodesOf(change).join(" ") }),
      CHANGES.get(change.kind) ?? "",
    );
  });
  const toggleMoves = () => ((comparison.withMoves = !comparison.withMoves), startComparison(comparison.revision));
  return [
    element(
      "h2",
      {},
      `${changes.length} change${changes.length === 1 ? "" : "s"} since ${revision ?? "the file on disk"}`,
    ),
    element(
      "p",
      { class: "buttons" },
      button("Show moves", toggleMoves, { "aria-pressed": String(withMoves) }),
      button("Close", endComparison),
    ),
    rows,
    changes.length > MAX_LISTED && element("p", {}, `The first ${MAX_LISTED} are listed.`),
  ];
}

listen(["camera", "compare"], () => {
  if (comparison.file) {
    mirrored = main.camera === mirrored && earlier.camera !== mirrored ? earlier.camera : main.camera;
    for (const board of [main, earlier]) {
      board.camera = mirrored;
      board.redraw();
    }
  }
});

listen(["checked", "files"], () => {
  const { file, revision, compared } = comparison;
  if (file && file !== main.file) {
    endComparison();
  } else if (file && file.checked === file.graph && compared !== file.graph) {
    comparison.compared = file.graph;
    void startComparison(revision);
  }
});
