// The conflicts that a merge has left in a graph, each with a button for either side.

import { ask } from "../api.js";
import { goTo, main } from "../canvas/boards.js";
import { button, element, prose } from "../dom.js";
import { rework } from "../editing/selected.js";
import { toJson } from "../model/graph.js";
import { notify } from "../popups.js";
import { listen, signal } from "../signals.js";
/** @import {Child} from "../dom.js" */
/** @import {Graph} from "../types.js" */

/** @typedef {{id: string, about: string, node: string | null, ours: string[], theirs: string[], is_edited: boolean}} Conflict */

/** @type {{graph: Graph | undefined, conflicts: Conflict[]}} */
let known = { graph: undefined, conflicts: [] };

listen(["checked", "graph"], async () => {
  const graph = main.file?.graph;
  if (graph !== known.graph) {
    const asked = (known = { graph, conflicts: graph?.rest.conflicts ? known.conflicts : [] });
    asked.conflicts = graph?.rest.conflicts
      ? await ask("conflicts", { graph: toJson(graph) }).catch(() => asked.conflicts)
      : [];
    signal("compare");
  }
});

/** @param {Conflict[]} conflicts @param {"ours" | "theirs" | "edited"} side @returns {Promise<void>} */
async function resolve(conflicts, side) {
  await rework(main, "resolving a conflict", "resolve", { ids: conflicts.map(({ id }) => id), side });
  if (!main.file?.graph.rest.conflicts) {
    notify("no conflicts are left; save, and then mark the file as resolved in your version control");
  }
}

/** @param {string} about @returns {string} */
function withoutIds(about) {
  return about
    .replace(/`([^`.]+)\.([^`]+)`/g, (whole, id, pin) => {
      const title = main.picture.boxes.get(id)?.face.title;
      return title ? `\`${title} (${pin})\`` : whole;
    })
    .replace(/node `[^`]*` \((.*?)\)/g, "`$1`");
}

/** @returns {(Child | Child[])[]} */
export function conflictsPanel() {
  const { conflicts } = known;
  /** @param {Conflict} conflict @returns {HTMLElement} */
  const card = (conflict) => {
    const side = (/** @type {"ours" | "theirs"} */ own, /** @type {string} */ label) =>
      button(
        [
          element("strong", {}, label),
          ...(conflict[own].length > 0 ? conflict[own] : ["no wire"]).map((line) => element("small", {}, line)),
        ],
        () => resolve([conflict], own),
        { class: "side" },
      );
    const about = button(
      prose(withoutIds(conflict.about)),
      () => goTo({ path: main.file?.path ?? null, node: conflict.node }),
      { class: "row" },
    );
    const edited =
      conflict.is_edited &&
      button("Keep it as I have edited it", () => resolve([conflict], "edited"), { class: "side" });
    return element(
      "div",
      { class: "conflict", "data-id": conflict.id },
      about,
      side("ours", "Keep ours"),
      side("theirs", "Take theirs"),
      edited,
    );
  };
  if (conflicts.length === 0) {
    return [];
  }
  const all =
    conflicts.length > 1 &&
    element(
      "p",
      { class: "buttons" },
      button("All ours", () => resolve(known.conflicts, "ours")),
      button("All theirs", () => resolve(known.conflicts, "theirs")),
    );
  return [element("h2", {}, `Conflicts (${conflicts.length})`), all, conflicts.map(card)];
}
