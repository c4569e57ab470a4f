// The colours and sizes of what the canvas draws.

import { family } from "../model/values.js";

/** These two are the compiler's, which places the pins. */
export const HEADER = 26;
export const ROW = 20;

const FONT_FAMILY = 'Inter, system-ui, "Segoe UI", "Noto Sans", sans-serif';
export const FONTS = {
  title: `600 12px ${FONT_FAMILY}`,
  label: `12px ${FONT_FAMILY}`,
  badge: `600 11px ${FONT_FAMILY}`,
  /** @param {number} size @returns {string} */
  comment: (size) => `600 ${size}px ${FONT_FAMILY}`,
};

export const COLOURS = {
  background: "#15171c",
  grid: "#1c1f26",
  body: "#262a33",
  edge: "#0c0d10",
  chip: "#181b21",
  text: "#e6e9ef",
  dim: "#8f98a8",
  value: "#f5d08a",
  flow: "#d5dae4",
  selected: "#6cb6ff",
  error: "#ff6b6b",
  warning: "#f2b84b",
  ran: "#5eead4",
  stopped: "#ffe14d",
};

const ROLES = new Map([
  ["event", "#a63d48"],
  ["declaration", "#5f4b9a"],
  ["flow", "#2c5f96"],
  ["tree", "#9a5a26"],
  ["data", "#2b6e54"],
  ["comment", "#56617a"],
]);

const TYPES = new Map([
  ["bool", "#f47c7c"],
  ["int", "#4fd6be"],
  ["long", "#4fd6be"],
  ["whole", "#4fd6be"],
  ["float", "#a6e06a"],
  ["double", "#a6e06a"],
  ["number", "#7bdb94"],
  ["string", "#f28fd6"],
  ["name", "#c39bff"],
  ["object", "#62b0ff"],
  ["vec3", "#ffd25e"],
  ["any", "#98a2b3"],
  ["", "#98a2b3"],
]);

export const RESULTS = new Map([
  ["running", "#f2b84b"],
  ["succeeded", "#4ade80"],
  ["failed", "#ff6b6b"],
  ["halted", "#98a2b3"],
]);

export const CHANGES = new Map([
  ["added", "#4ade80"],
  ["removed", "#ff6b6b"],
  ["changed", "#fbbf24"],
  ["moved", "#a5b4fc"],
]);

/** @param {string} role @param {string} type @returns {string} */
export function roleColour(role, type) {
  return String(type).endsWith("_portal") ? "#85691f" : (ROLES.get(role) ?? "#8a2b6e");
}

/**
 * Structs, enums, arrays and lists share one.
 * @param {string} type
 * @returns {string}
 */
export function typeColour(type) {
  return TYPES.get(family(type)) ?? "#ff9f5a";
}
