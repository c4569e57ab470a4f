// What is known of the project as a whole.

/** @import {OpenFile} from "./file.js" */
/** @import {Entry, Listed, Problem} from "../types.js" */

export const project = {
  id: "",
  name: "",
  /** @type {Listed[]} */
  files: [],
  /** @type {string[]} Where a new graph may go. */
  folders: [],
  /** @type {string | null} The file that `cuewire edit` was given. */
  first: null,
  /** @type {Map<string, OpenFile>} */
  open: new Map(),
  /** @type {Entry[]} */
  catalogue: [],
  /** @type {Problem[]} */
  problems: [],
  /** @type {{name: string, path: string, is_used: boolean}[]} */
  scripts: [],
  /** The script that a run starts anyway. */
  main: "",
  /** Whether a run would start anything by itself. */
  hasLevel: false,
  /** Why its files cannot be read, or its unsaved work cannot be written. */
  trouble: "",
  /** Why the server cannot be reached. */
  offline: "",
  /** Whether the browser has a copy of all that the server has not. */
  isKept: true,
};

/** @param {string} type @returns {Entry | undefined} The entry for a type of node as such. */
export function kindOf(type) {
  return project.catalogue.find((entry) => entry.settings && entry.type === type);
}

/** @param {Listed} listed @returns {boolean} */
export function isUnsaved({ path, draft }) {
  return project.open.get(path)?.isDirty ?? draft !== null;
}
