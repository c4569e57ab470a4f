// What the mouse does on a board.

import { openMenu, openNode } from "../commands.js";
import { dropFromPanel } from "../editing/create.js";
import { editInline, editSentence } from "../editing/fields.js";
import { dragNodes, resizeComment } from "../editing/moving.js";
import { openPalette } from "../editing/palette.js";
import { dragWire } from "../editing/wiring.js";
import { MAX_ZOOM, MIN_ZOOM } from "./board.js";
import { activate } from "./boards.js";
import { ZOOM_FOR, chipOf } from "./paint.js";
import { around, grown, holds, overlap } from "./picture.js";
import { COLOURS } from "./theme.js";
import { hideTip, showTipSoon } from "./tips.js";
/** @import {Board} from "./board.js" */
/** @import {Box, Link, Point, Socket} from "../types.js" */

/**
 * `move` and `drop` are called only once the mouse has left where it was pressed, and else `click`.
 * @typedef {{move?: (point: Point, event: PointerEvent) => void, drop?: (point: Point) => void, click?: () => void}} Gesture
 * @typedef {{socket?: Socket, chip?: Socket, box?: Box, link?: Link, corner?: Box}} Hit
 */

const DRAG_PIXELS = 4;
let isSpaceDown = false;
for (const type of /** @type {const} */ (["keydown", "keyup"])) {
  addEventListener(type, ({ code }) => code === "Space" && (isSpaceDown = type === "keydown"));
}
addEventListener("blur", () => (isSpaceDown = false));

/** @param {Board} board @param {Point} point @returns {Hit} */
export function hitAt(board, point) {
  const [{ picture }, isNear] = [board, board.camera.zoom >= ZOOM_FOR.pins];
  const [socket, box] = [isNear ? picture.socketAt(point) : undefined, picture.boxAt(point)];
  if (socket || (box && box.node.type !== "comment")) {
    const sockets = isNear && box && !socket ? box.face.ports.map((port) => ({ box, port })) : [];
    const chip = sockets.find((own) => [chipOf(own)].some((area) => area && holds(grown(area, 2), point)));
    return { socket, chip, box: socket?.box ?? box };
  }
  const corner = picture.comments.find(({ x, y, width, height }) =>
    holds({ x: x + width - 20, y: y + height - 20, width: 24, height: 24 }, point),
  );
  const link = picture.linkAt(point, 7 / Math.min(1, board.camera.zoom));
  return corner ? { corner } : link ? { link } : { box };
}

/** @param {Board} board */
export function handleMouse(board) {
  const { canvas } = board;
  canvas.addEventListener("pointerdown", (event) => {
    hideTip();
    activate(board);
    canvas.focus();
    follow(board, event, begin(board, event));
  });
  canvas.addEventListener("pointermove", (event) => {
    board.pointer = board.pointOf(event);
    if (!event.buttons) {
      const hit = hitAt(board, board.pointer);
      canvas.style.cursor = hit.socket
        ? "crosshair"
        : hit.chip
          ? "text"
          : hit.corner
            ? "nwse-resize"
            : hit.link
              ? "pointer"
              : "";
      showTipSoon(board, hit, event);
    }
  });
  canvas.addEventListener("pointerleave", () => ((board.pointer = null), hideTip()));
  canvas.addEventListener("dblclick", (event) => {
    const point = board.pointOf(event);
    const { box, link, chip, socket } = hitAt(board, point);
    if (box && !chip && !socket) {
      if (!editSentence(board, box)) {
        openNode(board, box);
      }
    } else if (!box && board.file && !board.file.isReadOnly) {
      openPalette(board, point, { link });
    }
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => turnWheel(board, event), { passive: false });
  canvas.addEventListener("dragover", (event) => event.preventDefault());
  canvas.addEventListener("drop", (event) => {
    event.preventDefault();
    dropFromPanel(board, event.dataTransfer, board.pointOf(event), hitAt(board, board.pointOf(event)));
  });
}

/** @param {Board} board @param {PointerEvent} event @returns {Gesture} */
function begin(board, event) {
  const [start, { file }] = [board.pointOf(event), board];
  const hit = hitAt(board, start);
  const { socket, chip, box, link, corner } = hit;
  if (event.button !== 0 || isSpaceDown || !file) {
    return { ...pan(board, start), click: () => event.button === 2 && openMenu(board, start, hit) };
  }
  if (event.altKey && (socket || link) && !file.isReadOnly) {
    const own = board.picture.links.filter(
      (near) => near === link || [near.from.port, near.to.port].some((port) => port === socket?.port),
    );
    return {
      click: () =>
        own.length > 0 &&
        file.change("cutting a wire", (edit) => edit.cut((wire) => own.some((near) => near.wire === wire))),
    };
  }
  if (socket && !file.isReadOnly) {
    return dragWire(board, file, socket);
  }
  if (corner && !file.isReadOnly) {
    return resizeComment(board, file, corner);
  }
  const adds = event.shiftKey || event.ctrlKey || event.metaKey;
  if (!box) {
    return { ...selectArea(board, start, adds), click: () => adds || board.select([], link?.wire) };
  }
  const wasSelected = board.selection.has(box.id);
  board.select(wasSelected || adds ? [...board.selection, box.id] : [box.id]);
  const click = () => {
    board.select(adds ? [...board.selection].filter((id) => id !== box.id || !wasSelected) : [box.id]);
    if (chip && !adds && !file.isReadOnly) {
      editInline(board, chip);
    }
  };
  return { ...(file.isReadOnly ? pan(board, start) : dragNodes(board, file, box, start)), click };
}

/** @param {Board} board @param {PointerEvent} press @param {Gesture} gesture */
function follow(board, press, gesture) {
  const ending = new AbortController();
  const options = { signal: ending.signal };
  let hasMoved = false;
  const end = () => {
    ending.abort();
    [board.preview, board.sketch] = [null, null];
    board.redraw();
  };
  board.canvas.setPointerCapture(press.pointerId);
  addEventListener(
    "pointermove",
    (event) => {
      hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PIXELS;
      if (hasMoved) {
        gesture.move?.(board.pointOf(event), event);
        board.redraw();
      }
    },
    options,
  );
  addEventListener(
    "pointerup",
    (event) => {
      try {
        if (hasMoved) {
          gesture.drop?.(board.pointOf(event));
        } else {
          gesture.click?.();
        }
      } finally {
        end();
      }
    },
    options,
  );
  addEventListener("pointercancel", end, options);
  // Any other key would change the graph under the drag.
  addEventListener("keydown", (event) => (event.stopPropagation(), event.key === "Escape" && end()), {
    ...options,
    capture: true,
  });
}

/** @param {Board} board @param {Point} grip @returns {Gesture} */
function pan(board, grip) {
  return {
    move: ({ x, y }) => board.look({ ...board.camera, x: board.camera.x + grip.x - x, y: board.camera.y + grip.y - y }),
  };
}

/**
 * A comment is selected only if all of it is in the box.
 * @param {Board} board
 * @param {Point} start
 * @param {boolean} adds
 * @returns {Gesture}
 */
function selectArea(board, start, adds) {
  const before = adds ? [...board.selection] : [];
  return {
    move(point) {
      const area = around([start, point].map((corner) => ({ ...corner, width: 0, height: 0 })));
      const comments = board.picture.comments.filter(
        (box) => holds(area, box) && holds(area, { x: box.x + box.width, y: box.y + box.height }),
      );
      board.select([
        ...before,
        ...[...board.picture.nodes.filter((box) => overlap(box, area)), ...comments].map((box) => box.id),
      ]);
      board.sketch = (context) => {
        [context.fillStyle, context.strokeStyle, context.lineWidth] = [
          `${COLOURS.selected}18`,
          COLOURS.selected,
          1 / board.camera.zoom,
        ];
        context.fillRect(area.x, area.y, area.width, area.height);
        context.strokeRect(area.x, area.y, area.width, area.height);
      };
    },
  };
}

/**
 * A wheel or a pinch zooms, and two fingers on a trackpad pan.
 * @param {Board} board
 * @param {WheelEvent} event
 */
function turnWheel(board, event) {
  event.preventDefault();
  hideTip();
  const [{ camera }, grip, { deltaX, deltaY }] = [board, board.pointOf(event), event];
  if (!event.ctrlKey && event.deltaMode === 0 && (deltaX !== 0 || Math.abs(deltaY) < 40)) {
    board.look({ ...camera, x: camera.x + deltaX / camera.zoom, y: camera.y + deltaY / camera.zoom });
    return;
  }
  const step = event.deltaMode === 0 ? Math.max(-20, Math.min(20, deltaY)) : 20 * Math.sign(deltaY);
  const zoom = Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, camera.zoom * Math.exp(-step / 100)));
  const share = camera.zoom / zoom;
  board.look({ x: grip.x + (camera.x - grip.x) * share, y: grip.y + (camera.y - grip.y) * share, zoom });
}
