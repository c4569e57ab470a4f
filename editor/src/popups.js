// Notices, menus and dialogs.

import { button, byId, element, prose } from "./dom.js";
/** @import {Child} from "./dom.js" */
/** @import {Point} from "./types.js" */

/** @typedef {{label: string, keys?: string, run: () => unknown}} MenuItem */

/** @type {(() => void) | null} */
let closeOpen = null;

/** @param {string} text @param {"note" | "error"} [kind] */
export function notify(text, kind = "note") {
  const notice = element(
    "div",
    { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" },
    sentence(text),
  );
  byId("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), kind === "error" ? 9000 : 3000);
}

/** @param {string} text @returns {Child[]} */
export function sentence(text) {
  return prose(text.charAt(0).toUpperCase() + text.slice(1));
}

/** @param {unknown} error @returns {string} */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Shows one element over the page, until a click elsewhere or Escape.
 * @param {HTMLElement} content
 * @param {Point} at In the window.
 * @param {(isCancelled: boolean) => void} [closing]
 * @returns {() => void} Closes it.
 */
export function float(content, at, closing) {
  closeOpen?.();
  const [before, ending] = [document.activeElement, new AbortController()];
  const close = (isCancelled = false) => {
    if (!ending.signal.aborted) {
      ending.abort();
      closing?.(isCancelled);
      if (before instanceof HTMLElement) {
        before.focus();
      }
      content.remove();
    }
  };
  const options = { capture: true, signal: ending.signal };
  addEventListener("pointerdown", (event) => event.composedPath().includes(content) || close(), options);
  addEventListener("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), close(true)), options);
  content.classList.add("floating");
  document.body.append(content);
  content.style.left = `${Math.max(4, Math.min(at.x, innerWidth - content.offsetWidth - 4))}px`;
  content.style.top = `${Math.max(4, Math.min(at.y, innerHeight - content.offsetHeight - 4))}px`;
  closeOpen = close;
  return close;
}

/** @param {MenuItem[]} items @param {Point} at */
export function menu(items, at) {
  const buttons = items.map(({ label, keys, run }) =>
    button([element("span", {}, label), keys && element("kbd", {}, keys)], () => (close(), run()), {
      role: "menuitem",
    }),
  );
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    event.stopPropagation();
    if (step) {
      buttons.at((buttons.findIndex((item) => item === document.activeElement) + step) % buttons.length)?.focus();
    }
  };
  const close = float(element("div", { class: "menu", role: "menu", onkeydown }, buttons), at);
  buttons[0]?.focus();
}

/**
 * A dialog that stays open, with the reason, for as long as `submit` fails.
 * @param {string} title
 * @param {(Child | Child[])[]} content
 * @param {string | null} action The label of its main button, if it has one.
 * @param {() => unknown} [submit]
 * @returns {HTMLDialogElement}
 */
export function dialog(title, content, action, submit) {
  const complaint = element("p", { class: "complaint", role: "alert" });
  const main = element("button", { class: "primary" }, action);
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    main.disabled = true;
    try {
      await submit?.();
      box.close();
    } catch (error) {
      complaint.replaceChildren(element("span", {}, sentence(reason(error))));
    }
    main.disabled = false;
  };
  const buttons = element(
    "footer",
    {},
    button(action ? "Cancel" : "Close", () => box.close()),
    action && main,
  );
  const form = element("form", { onsubmit }, element("h2", {}, title), ...content, complaint, buttons);
  /** @type {HTMLDialogElement} */
  const box = element("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.select();
  return box;
}

/** @param {string} label @param {...Child} controls @returns {HTMLElement} */
export function labelled(label, ...controls) {
  return element("label", { class: "field" }, element("span", {}, label), ...controls);
}

/** @param {Blob} content @param {string} name */
export function download(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
