// Making elements. Text only ever goes in as text, so nothing that a graph says can become markup.

import { listen } from "./signals.js";
/** @import {Topic} from "./signals.js" */

/** @typedef {globalThis.Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} [attributes]
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      made.addEventListener(name.slice("on".length), value);
    } else if (value !== false && value !== null && value !== undefined) {
      made.setAttribute(name, value === true ? "" : String(value));
    }
  }
  made.append(...present(children.flat()));
  return made;
}

/** @param {Child[]} children @returns {(globalThis.Node | string)[]} */
export function present(children) {
  return children.flatMap((child) => (child ? [child] : []));
}

/**
 * @param {Child | Child[]} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Parameters<typeof element>[1]} [attributes]
 * @returns {HTMLButtonElement}
 */
export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {[string, string][]} options Each value, with its label.
 * @param {string} chosen
 * @param {(value: string) => unknown} choose
 * @param {string} label
 * @returns {HTMLSelectElement}
 */
export function choice(options, chosen, choose, label) {
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  const items = all.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  return element("select", { "aria-label": label, onchange: (event) => choose(event.target.value) }, items);
}

/**
 * The compiler's messages put names between backticks.
 * @param {string} text
 * @returns {Child[]}
 */
export function prose(text) {
  return text.split("`").map((part, position) => (position % 2 ? element("code", {}, part) : part));
}

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {HTMLElement} made @param {string} colour @returns {HTMLElement} */
export function coloured(made, colour) {
  made.style.setProperty("--colour", colour);
  return made;
}

let isPointerDown = false;
/** @type {Set<() => void>} */
const postponed = new Set();
const catchUp = () => setTimeout(() => [...postponed].forEach((redraw) => postponed.delete(redraw) && redraw()));
addEventListener("pointerdown", () => (isPointerDown = true), true);
for (const event of ["pointerup", "pointercancel", "dragend", "focusout", "change"]) {
  const ends = event.startsWith("pointer") || event === "dragend";
  addEventListener(event, () => ((isPointerDown &&= !ends), catchUp()), true);
}

/**
 * Keeps a container filled with what `build` gives. It leaves alone what has not changed, what is being clicked and what is
 * being typed in.
 * @param {HTMLElement} container
 * @param {Topic[]} topics
 * @param {() => (Child | Child[])[]} build
 * @returns {() => void} Does so now.
 */
export function keepFresh(container, topics, build) {
  const redraw = () => {
    const focused = container.contains(document.activeElement) ? document.activeElement : null;
    if (isPointerDown || (isField(focused) && focused.type !== "checkbox" && focused.value !== focused.defaultValue)) {
      postponed.add(redraw);
      return;
    }
    const fresh = element("div", {}, ...build());
    const [before, after] = [container.childNodes, fresh.childNodes];
    if (before.length === after.length && [...before].every((child, at) => child.isEqualNode(after[at]))) {
      return;
    }
    const [label, range] = [
      focused?.getAttribute("aria-label"),
      isField(focused) && [focused.selectionStart, focused.selectionEnd],
    ];
    container.replaceChildren(...after);
    const again = label && container.querySelector(`[aria-label="${CSS.escape(label)}"]`);
    if (again instanceof HTMLElement) {
      again.focus();
      if (isField(again) && range && range[0] !== null) {
        again.setSelectionRange(range[0], range[1]);
      }
    }
  };
  listen(topics, redraw);
  redraw();
  return redraw;
}

/** @param {unknown} target @returns {target is HTMLInputElement | HTMLTextAreaElement} */
export function isField(target) {
  return target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
}
