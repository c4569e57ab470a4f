// Saving, and what is offered when a file has changed on disk meanwhile. Every choice can be undone.

import { ask } from "../api.js";
import { goTo } from "../canvas/boards.js";
import { button } from "../dom.js";
import { fromJson, toJson } from "../model/graph.js";
import { isUnsaved, project } from "../model/project.js";
import { inTurn, openFile, save } from "../model/sync.js";
import { download, notify } from "../popups.js";
import { isLive } from "../running/game.js";
import { startComparison } from "./compare.js";
/** @import {Child} from "../dom.js" */
/** @import {OpenFile} from "../model/file.js" */

/** @returns {Promise<boolean>} False if a file has changed on disk, which is then shown. */
export async function saveAll() {
  const paths = project.files.filter(isUnsaved).map(({ path }) => path);
  for (const path of paths) {
    if (!(await save(project.open.get(path) ?? (await openFile(path))))) {
      await goTo({ path });
      notify(`\`${path}\` has changed on disk, so it is not saved; choose what to do, above the graph`, "error");
      return false;
    }
  }
  if (paths.length > 0) {
    if (isLive()) {
      await ask("game/files");
    }
    notify(`saved ${paths.join(", ")}`);
  }
  return true;
}

/** @param {OpenFile} file @returns {Promise<void>} */
export function revert(file) {
  return inTurn(async () => {
    await ask("revert", { path: file.path });
    file.load(await ask("open", { path: file.path }));
  });
}

/** @param {OpenFile} file @returns {Promise<void>} */
function mergeWithDisk(file) {
  return inTurn(async () => {
    const { graph, text, version } = await ask("merge", {
      path: file.path,
      base: file.base,
      graph: toJson(file.graph),
    });
    file.diskVersion = version;
    file.rebase("the merge", fromJson(graph), text, version);
    file.amend(file.graph);
  });
}

/** @param {OpenFile} file */
export function downloadCopy(file) {
  download(new Blob([JSON.stringify(toJson(file.graph))]), file.path.replace(/^.*\//, ""));
}

/** @param {OpenFile} file @returns {Child[]} */
export function choicesWhenStale(file) {
  const overwrite = async () => {
    if (!(await save(file, file.diskVersion))) {
      throw new Error("it has just changed again, so choose once more");
    }
  };
  if (file.diskVersion === null) {
    return [
      `${file.path} has been deleted on disk.`,
      button("Save it again", overwrite),
      button("Discard mine", () => revert(file)),
    ];
  }
  return [
    `${file.path} has changed on disk since your edits began.`,
    button("Merge both", () => mergeWithDisk(file), { class: "primary" }),
    button("Compare", () => startComparison(null)),
    button("Overwrite it", overwrite),
    button("Discard mine", () => revert(file)),
  ];
}
