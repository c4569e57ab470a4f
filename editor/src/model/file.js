// One open script: its graph, its history, and how that stands to the file on disk.

import { signal } from "../signals.js";
import { EMPTY, Edit, fromJson } from "./graph.js";
/** @import {Face, Graph, GraphJson, Spot} from "../types.js" */

/**
 * @typedef {{text: string | null, version: string | null, graph?: GraphJson, trouble?: string, is_text_merged: boolean,
 *   draft?: {graph: GraphJson, base: string, base_version: string, version: string}}} Opened
 * @typedef {{label: string, graph: Graph, era: number, base: string, baseVersion: string | null}} Step
 */

const MAX_UNDO_STEPS = 500;
let eras = 0;

export class OpenFile {
  graph = EMPTY;
  /** @type {ReadonlyMap<string, Face>} They may be those of an earlier graph. */
  faces = new Map();
  /** @type {Graph | null} The one that the faces are of. */
  checked = null;
  /** @type {Step[]} */
  undoSteps = [];
  /** @type {Step[]} */
  redoSteps = [];
  /** The text that the unsaved edits began from. */
  base = "";
  /** @type {string | null} */
  baseVersion = null;
  /** @type {string | null} Null if the file is gone. */
  diskVersion = null;
  /** @type {string | null} The version of the unsaved work that the server has. */
  draft = null;
  /** The graph as the server last had it. */
  sent = EMPTY;
  /** It changes when what somebody else has saved is taken in. Undoing that makes the file stale again. */
  era = 0;
  /** The server has yet to hear of the latest edit. */
  isUnsent = false;
  /** Why it cannot be shown as a graph. */
  trouble = "";
  /** Git has merged it as text, and this graph is the same merge by nodes. */
  isTextMerged = false;

  /** @param {string} path */
  constructor(path) {
    this.path = path;
    this.isText = !/\.cwg$/i.test(path);
  }

  /** @returns {boolean} */
  get isReadOnly() {
    return this.isText || this.trouble !== "";
  }

  /** @returns {boolean} */
  get isDirty() {
    return this.isUnsent || this.draft !== null;
  }

  /** @returns {boolean} Whether saving would replace what somebody else has written. */
  get isStale() {
    return this.isDirty && this.diskVersion !== this.baseVersion;
  }

  /** Takes what the server has. That can be undone too. @param {Opened} opened */
  load({ text, version, graph, trouble, draft, is_text_merged: isTextMerged }) {
    const json = draft?.graph ?? graph;
    const [base, baseVersion] = draft ? [draft.base, draft.base_version] : [text ?? "", version];
    this.rebase("the change from outside", json ? fromJson(json) : EMPTY, base, baseVersion);
    [this.diskVersion, this.draft, this.trouble] = [version, draft?.version ?? null, json ? "" : (trouble ?? "")];
    [this.sent, this.isUnsent, this.isTextMerged] = [this.graph, false, isTextMerged && json !== undefined];
    signal("graph", "files");
  }

  /**
   * A step after which the edits count as made to another version of the file.
   * @param {string} label
   * @param {Graph} graph
   * @param {string} base
   * @param {string | null} baseVersion
   */
  rebase(label, graph, base, baseVersion) {
    if (this.graph !== EMPTY && !this.isText) {
      this.remember(label);
    }
    this.era = baseVersion === this.baseVersion ? this.era : (eras += 1);
    [this.graph, this.base, this.baseVersion] = [graph, base, baseVersion];
  }

  /** @returns {Edit} A copy in which every node has its position, so that none moves by itself. */
  startEdit() {
    const edit = new Edit(this.graph);
    for (const { id, x, y } of this.faces.values()) {
      if (edit.nodes.has(id) && !(Number.isFinite(edit.layout.get(id)?.x) && Number.isFinite(edit.layout.get(id)?.y))) {
        edit.place(id, { x, y });
      }
    }
    return edit;
  }

  /**
   * One step of the history.
   * @template Result
   * @param {string} label
   * @param {(edit: Edit) => Result} change
   * @returns {Result}
   */
  change(label, change) {
    const edit = this.startEdit();
    const result = change(edit);
    this.replace(label, edit);
    return result;
  }

  /** @param {string} label @param {Graph} graph */
  replace(label, graph) {
    this.requireWritable();
    this.remember(label);
    this.amend(graph);
  }

  /** A change that is part of the last step. @param {Graph} graph */
  amend(graph) {
    [this.graph, this.isUnsent] = [graph, true];
    signal("graph", "files");
  }

  /** @returns {void} */
  requireWritable() {
    if (this.isReadOnly) {
      throw new Error(this.trouble || "a text script is only shown here; change it in a text editor");
    }
  }

  /** @param {Step[]} from @param {Step[]} to */
  travel(from, to) {
    const step = from.pop();
    if (step) {
      to.push(this.step(step.label));
      if (step.era !== this.era) {
        [this.era, this.base, this.baseVersion] = [step.era, step.base, step.baseVersion];
      }
      this.trouble = "";
      this.amend(step.graph);
    }
  }

  /**
   * A place in a text is the nodes of the statement that it is in.
   * @param {Spot} spot
   * @returns {string[]}
   */
  nodesAt({ node, line = 0, column }) {
    if (node || !this.isText) {
      return node ? [node] : [];
    }
    const places = placesIn(this.faces);
    const before = places.findLastIndex(([own]) => own <= line * LINE + (column ?? LINE - 1));
    // A declaration's place is that of its name, which its line starts before.
    const isNextNearer =
      Math.floor(places[before]?.[0] / LINE) !== line && Math.floor(places[before + 1]?.[0] / LINE) === line;
    return places[before + Number(isNextNearer)]?.[1] ?? [];
  }

  /** @param {string} label */
  remember(label) {
    this.undoSteps = [...this.undoSteps.slice(1 - MAX_UNDO_STEPS), this.step(label)];
    this.redoSteps = [];
  }

  /** @param {string} label @returns {Step} */
  step(label) {
    return { label, graph: this.graph, era: this.era, base: this.base, baseVersion: this.baseVersion };
  }
}

/** A line and a column as one number. */
const LINE = 2 ** 25;
/** @type {WeakMap<object, [number, string[]][]>} */
const sortedPlaces = new WeakMap();

/** @param {ReadonlyMap<string, Face>} faces @returns {[number, string[]][]} */
function placesIn(faces) {
  let places = sortedPlaces.get(faces);
  if (!places) {
    const grouped = Map.groupBy(
      [...faces.values()].filter((face) => face.line),
      ({ line = 0, column = 0 }) => line * LINE + column,
    );
    places = [...grouped].map(([place, group]) => [
      place,
      group.sort((one, other) => other.x - one.x).map((face) => face.id),
    ]);
    sortedPlaces.set(
      faces,
      places.sort(([one], [other]) => one - other),
    );
  }
  return places;
}
