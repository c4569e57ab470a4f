// How one part of the page hears that another has changed.

/** @typedef {"files" | "graph" | "checked" | "selection" | "camera" | "game" | "live" | "stop" | "compare"} Topic */

/** @type {{topics: Topic[], react: () => void}[]} */
const listeners = [];
/** @type {Set<Topic>} */
const pending = new Set();

/**
 * @param {Topic[]} topics
 * @param {() => void} react Called once for any number of changes in a row.
 */
export function listen(topics, react) {
  listeners.push({ topics, react });
}

/** @param {...Topic} topics */
export function signal(...topics) {
  if (pending.size === 0) {
    queueMicrotask(deliver);
  }
  topics.forEach((topic) => pending.add(topic));
}

/** @returns {void} */
function deliver() {
  const due = listeners.filter(({ topics }) => topics.some((topic) => pending.has(topic)));
  pending.clear();
  // One that fails must not stop the others, one of which keeps unsaved work.
  due.forEach(({ react }) => queueMicrotask(react));
}
