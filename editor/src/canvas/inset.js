// An embed that is open in place: its script on a board of its own, which hangs from the embed's node.

import { button, byId, element } from "../dom.js";
import { nodesWhere } from "../model/graph.js";
import { project } from "../model/project.js";
import { openFile } from "../model/sync.js";
import { listen, signal } from "../signals.js";
import { activate, goTo, inset, main } from "./boards.js";
/** @import {Box} from "../types.js" */

const MARGIN = 10;
const title = element("strong");
const whole = button("Open its file", () => goTo({ path: inset.file?.path ?? null, node: script }).then(closeInset));
const bar = element("header", {}, title, whole, button("✕", closeInset, { "aria-label": "Close the embed" }));
const frame = element("section", { class: "inset", "aria-label": "Embed" }, bar, inset.element);
/** The embed on the main board, and the script in the inset. */
let [anchor, script, host] = ["", "", main.file];

/** @returns {string} The id of the embed that is open, if one is. */
export function openEmbed() {
  return anchor;
}

/**
 * One inside the open one takes its place.
 * @param {Box} embed
 * @returns {Promise<void>}
 */
export async function openInset({ id, node }) {
  const declared = project.scripts.find(({ name }) => name === node.script);
  if (!declared) {
    throw new Error(`there is no script \`${node.script}\` to open`);
  }
  const file = await openFile(declared.path);
  [script] = nodesWhere(file.graph, (own) => own.type === "script" && own.name === node.script)[0] ?? [""];
  [inset.file, host, anchor] = [file, main.file, main.picture.boxes.get(id)?.node === node ? id : anchor];
  title.textContent = `${node.name} = ${node.script}, in ${file.path}${file.isReadOnly ? " (read-only)" : ""}`;
  byId("boards").append(frame);
  const box = main.picture.boxes.get(anchor);
  if (
    box &&
    main.toWindow({ x: 0, y: box.y + box.height }).y + frame.offsetHeight > main.canvas.getBoundingClientRect().bottom
  ) {
    main.look({ ...main.camera, y: box.y + (main.height / 2 - 2 * MARGIN) / main.camera.zoom });
  }
  inset.select([]);
  inset.frame(
    inset.picture.nodes.filter(({ face }) => face.script === script),
    0.5,
  );
  signal("graph", "camera");
}

/** @returns {void} */
export function closeInset() {
  [inset.file, anchor] = [null, ""];
  frame.remove();
  activate(main);
  signal("camera");
}

listen(["camera", "graph", "checked"], () => {
  const box = host === main.file && main.picture.boxes.get(anchor);
  if (box) {
    const [{ x, y }, room] = [
      main.toWindow({ x: box.x, y: box.y + box.height }),
      byId("boards").getBoundingClientRect(),
    ];
    frame.style.left = `${Math.max(MARGIN, Math.min(x - room.left, room.width - frame.offsetWidth - MARGIN))}px`;
    frame.style.top = `${Math.max(MARGIN, Math.min(y - room.top + MARGIN, room.height - frame.offsetHeight - MARGIN))}px`;
  } else if (anchor) {
    closeInset();
  }
});
