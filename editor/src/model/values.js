// The values that stand on pins, to and from what people type; and which types go together.

import { project } from "./project.js";
/** @import {Port} from "../types.js" */

/** The key under which the server sends a number that JavaScript would change. */
const EXACT = "\0number";
const NUMBERS = ["int", "long", "float", "double", "number", "whole"];

/** @param {Port} port @returns {string} */
export function typeOf({ found, type }) {
  return found ?? type;
}

/** @param {string} type @returns {string} Without its size, kind or `?`. */
export function family(type) {
  return type.replace(/^(string|name)<.*>$/, "$1").replace(/\?$/, "");
}

/**
 * A guess, for narrowing and highlighting. The checker decides.
 * @param {string} given
 * @param {string} wanted
 * @returns {boolean}
 */
export function fits(given, wanted) {
  const [from, to] = [family(given), family(wanted)];
  if (NUMBERS.includes(from) && NUMBERS.includes(to)) {
    return !(["float", "double"].includes(from) && ["int", "long", "whole"].includes(to));
  }
  return from === to || [from, to].some((type) => type === "" || type === "any");
}

/** @param {unknown} value @returns {string} */
export function shown(value) {
  if (typeof value !== "object" || value === null) {
    return value === null ? "none" : (JSON.stringify(value) ?? "");
  }
  const tagged = /** @type {Record<string, unknown>} */ (value);
  const word = tagged[EXACT] ?? tagged.number ?? tagged.variant ?? tagged.input;
  return typeof tagged.object === "string"
    ? `@${tagged.object}`
    : typeof word === "string"
      ? word
      : JSON.stringify(value);
}

/**
 * What a field starts with. Text has quotes only where it could be taken for something else.
 * @param {unknown} value
 * @param {Port} port
 * @returns {string}
 */
export function editable(value, port) {
  return typeof value === "string" && !value.includes("\n") && parsed(value, port, []) === value ? value : shown(value);
}

/** @param {string} type @returns {string[]} The variants of an enum, if it is one. */
export function variantsOf(type) {
  return project.catalogue.flatMap(({ type: kind, name }) =>
    kind === "get" && name?.startsWith(`${type}.`) ? [name] : [],
  );
}

/**
 * @param {string} typed
 * @param {Port} port
 * @param {string[]} inputs Those of the scene that the pin is in.
 * @returns {unknown} Undefined for nothing.
 */
export function parsed(typed, port, inputs) {
  const [text, type] = [typed.trim(), family(port.type)];
  if (text === "") {
    return undefined;
  }
  if (/^".*"$/s.test(text)) {
    try {
      return JSON.parse(text);
    } catch {
      return text.slice(1, -1);
    }
  }
  if (inputs.includes(text)) {
    return { input: text };
  }
  if (type === "string" || type === "name") {
    return typed;
  }
  if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text)) {
    // JSON would lose the point of `1.0`, or the last digits of a large number.
    const number = Number(text);
    const survives = /[.e]/i.test(text)
      ? Number.isFinite(number) && !Number.isInteger(number)
      : Number.isSafeInteger(number);
    return survives ? number : { number: text };
  }
  if (["true", "false", "none"].includes(text)) {
    return text === "none" ? null : text === "true";
  }
  if (text.startsWith("@") || family(typeOf(port)) === "object") {
    return { object: text.replace(/^@/, "").replace(/^"(.*)"$/, "$1") };
  }
  const variant = [...variantsOf(typeOf(port)), ...variantsOf(text.split(".")[0])].find(
    (name) => name === text || name.endsWith(`.${text}`),
  );
  return variant ? { variant } : typed;
}
