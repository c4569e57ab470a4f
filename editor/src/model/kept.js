// The browser's copy of edits that the server has not got. Each tab has its own, so none replaces another's.

import { store, stored, storedKeys } from "../api.js";
import { fromJson, newId, toJson } from "./graph.js";
import { project } from "./project.js";
/** @import {OpenFile} from "./file.js" */

const TAB = newId();

/** @param {string} path @returns {string} */
const prefixOf = (path) => `cuewire unsent ${project.id} ${path}\n`;

/** @param {string} path @returns {string[]} The keys of what other tabs, open or closed, have left. */
export function copiesOf(path) {
  return storedKeys().filter((key) => key.startsWith(prefixOf(path)) && !key.endsWith(TAB));
}

/** @param {OpenFile} file @returns {boolean} Whether the browser had room. */
export function keepCopy({ path, graph, sent, draft, base, baseVersion }) {
  const text = JSON.stringify({
    cuewire_unsent: 1,
    graph: toJson(graph),
    sent: toJson(sent),
    draft,
    base,
    baseVersion,
  });
  return stored(prefixOf(path) + TAB) === text || store(prefixOf(path) + TAB, text);
}

/** @param {OpenFile} file */
export function dropCopy({ path }) {
  store(prefixOf(path) + TAB, null);
}

/**
 * Makes a file what it was in the tab that left the copy. Sending it then merges it with any later work.
 * @param {OpenFile} file
 * @param {string} key
 * @returns {boolean} False for a copy of another version's, which is left as it is.
 */
export function takeCopy(file, key) {
  const kept = JSON.parse(stored(key) ?? "null");
  if (kept?.cuewire_unsent !== 1) {
    return false;
  }
  [file.trouble, file.draft, file.sent] = ["", kept.draft, fromJson(kept.sent)];
  file.rebase("the edits that the browser kept", fromJson(kept.graph), kept.base, kept.baseVersion);
  file.amend(file.graph);
  return true;
}
