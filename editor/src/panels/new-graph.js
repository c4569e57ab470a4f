// Making a new file, with the node that its kind starts from.

import { ask } from "../api.js";
import { goTo, main } from "../canvas/boards.js";
import { choice, element } from "../dom.js";
import { nameFor, unusedName } from "../editing/create.js";
import { EMPTY, Edit, toJson } from "../model/graph.js";
import { project } from "../model/project.js";
import { dialog, labelled } from "../popups.js";

/** @returns {void} */
export function newGraph() {
  if (project.folders.length === 0) {
    throw new Error("this project lists its scripts one by one; give `cuewire edit` a folder, or add one to `sources`");
  }
  let [type, folder] = ["script", project.folders[0]];
  const name = element("input", { placeholder: "Spinning cube", required: true, "aria-label": "Name" });
  const kinds = choice(
    [
      ["script", "Script"],
      ["scene", "Scene"],
      ["tree", "Behaviour tree"],
    ],
    type,
    (chosen) => (type = chosen),
    "Kind",
  );
  const folders =
    project.folders.length > 1 &&
    choice(
      project.folders.map((own) => [own, own || "(the top)"]),
      folder,
      (chosen) => (folder = chosen),
      "Folder",
    );
  dialog(
    "New graph",
    [labelled("Name", name), labelled("Kind", kinds), folders && labelled("Folder", folders)],
    "Create",
    async () => {
      const words = name.value
        .replace(/\.cwg$/i, "")
        .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
        .toLowerCase()
        .split(/[^\p{L}\p{N}]+/u)
        .filter(Boolean);
      const [path, edit] = [`${folder && `${folder}/`}${words.join("_")}.cwg`, new Edit(EMPTY)];
      if (words.length === 0) {
        throw new Error("a name needs a letter or a digit");
      }
      edit.add({ type, name: unusedName(EMPTY, nameFor(path)), order: 10 }, { x: 0, y: 0 });
      if (
        project.files.some((listed) => listed.path === path) ||
        !(await ask("save", { path, graph: toJson(edit), replaces: null })).is_saved
      ) {
        throw new Error(`\`${path}\` is there already`);
      }
      await goTo({ path });
      main.look({ x: main.width / 2 - (type === "script" ? 60 : 300), y: main.height / 2 - 60, zoom: 1 });
      setTimeout(() => main.canvas.focus());
    },
  );
}
