// Puts the page together.

import { Offline, takeToken } from "./api.js";
import { Board } from "./canvas/board.js";
import { earlier, inset, main, shownFiles } from "./canvas/boards.js";
import { handleMouse } from "./canvas/gestures.js";
import { paintProblems, paintSelection } from "./canvas/marks.js";
import { handleKeys } from "./commands.js";
import { byId, keepFresh } from "./dom.js";
import { followLink, keepAddressFresh } from "./links.js";
import { project } from "./model/project.js";
import { startSync } from "./model/sync.js";
import { mountDrawer } from "./panels/drawer.js";
import { mountFrame } from "./panels/frame.js";
import { mountInspector } from "./panels/inspector.js";
import { mountSidebar } from "./panels/sidebar.js";
import { notify, reason } from "./popups.js";
import { stopPanel } from "./running/controls.js";
import { poll } from "./running/game.js";
import { paintGame } from "./running/overlay.js";
import { signal } from "./signals.js";
import { changesPanel, paintChanges } from "./versions/compare.js";
import { conflictsPanel } from "./versions/conflicts.js";

const RETRY_MILLISECONDS = 1000;

/**
 * A plain `Error` is a refusal that is meant for the user. Any other is a bug, which the console gets too.
 * @param {Event} event
 * @param {unknown} error
 */
function tell(event, error) {
  if (error instanceof Offline || (error instanceof Error && error.constructor === Error)) {
    event.preventDefault();
  }
  if (error) {
    notify(reason(error), "error");
    // A field that was refused shows its old value again.
    signal("selection");
  }
}

/** @returns {Promise<void>} */
async function connect() {
  try {
    await startSync(shownFiles);
  } catch (error) {
    if (!(error instanceof Offline)) {
      throw error;
    }
    project.offline = error.message;
    signal("files");
    setTimeout(connect, RETRY_MILLISECONDS);
    return;
  }
  keepAddressFresh();
  void poll();
  await followLink();
}

addEventListener("error", (event) => tell(event, event.error));
addEventListener("unhandledrejection", (event) => tell(event, event.reason));
addEventListener("hashchange", () => (takeToken(), project.id && followLink()));
takeToken();
Board.painters.push(paintChanges, paintProblems, paintSelection, paintGame);
byId("boards").prepend(main.element);
[main, inset, earlier].forEach(handleMouse);
handleKeys();
mountFrame();
mountSidebar();
mountDrawer();
mountInspector();
keepFresh(byId("stop"), ["stop"], stopPanel);
keepFresh(byId("changes"), ["compare"], changesPanel);
keepFresh(byId("conflicts"), ["compare"], conflictsPanel);
main.canvas.focus();
await connect();
