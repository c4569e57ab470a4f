// The address always says what is in view, so a link or a reload comes back to it.

import { goTo, main } from "./canvas/boards.js";
import { openEmbed, openInset } from "./canvas/inset.js";
import { project } from "./model/project.js";
import { notify } from "./popups.js";
import { listen } from "./signals.js";
import { comparison, endComparison, startComparison } from "./versions/compare.js";

const MAX_NODES = 50;
/** A browser limits how often an address may change. */
const DELAY_MILLISECONDS = 250;

/** @returns {string} */
export function currentView() {
  const { x, y, zoom } = main.camera;
  const fields = Object.entries({
    file: main.file?.path,
    node: [...main.selection].slice(0, MAX_NODES).join(" "),
    at: main.file && `${Math.round(x)} ${Math.round(y)} ${Math.round(100 * zoom)}`,
    embed: openEmbed(),
    compare: comparison.file && (comparison.revision ?? ":disk"),
  });
  return `#${new URLSearchParams(fields.flatMap(([name, value]) => (value ? [[name, value]] : [])))}`;
}

/** @returns {Promise<void>} */
export async function copyLink() {
  await navigator.clipboard.writeText(`${location.origin}/${currentView()}`);
  notify("the link to this view is copied");
}

/** @returns {Promise<void>} */
export async function followLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const paths = project.files.map(({ path }) => path);
  const usual = project.files.find(({ draft }) => draft)?.path ?? paths.find((path) => /\.cwg$/i.test(path));
  const path = fields.get("file") ?? project.first ?? usual;
  if (!path) {
    return;
  }
  await goTo({ path });
  const [x, y, percent] = (fields.get("at") ?? "").split(" ").map(Number);
  const [embed, revision] = [main.picture.boxes.get(fields.get("embed") ?? ""), fields.get("compare")];
  if (revision) {
    await startComparison(revision === ":disk" ? null : revision);
  } else {
    endComparison();
  }
  main.select(fields.get("node")?.split(" ") ?? []);
  if ([x, y, percent].every(Number.isFinite)) {
    main.look({ x, y, zoom: percent / 100 });
  } else {
    main.reveal(main.selection);
  }
  if (embed) {
    await openInset(embed);
  }
}

/** Another file is a step in the browser's history. @returns {void} */
export function keepAddressFresh() {
  let timer = 0;
  listen(["camera", "selection", "compare"], () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const before = new URLSearchParams(location.hash.slice(1)).get("file");
      history[before && before !== main.file?.path ? "pushState" : "replaceState"](null, "", currentView());
    }, DELAY_MILLISECONDS);
  });
}
