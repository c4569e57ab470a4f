// Keeping the page, the server and the disk in step. Requests about files go one at a time, so none overtakes another.

import { Offline, ask, store, stored } from "../api.js";
import { listen, signal } from "../signals.js";
import { keepStacked } from "../editing/stacks.js";
import { OpenFile } from "./file.js";
import { fromJson, toJson } from "./graph.js";
import { project } from "./project.js";
/** @import {Face, Listed} from "../types.js" */

const POLL_MILLISECONDS = 700;

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let [isSyncQueued, checkedStamp, catalogueVersion, draftTrouble] = [false, "", "", ""];
/** @type {() => OpenFile[]} */
let shownFiles = () => [];

/** @template Result @param {() => Promise<Result>} work @returns {Promise<Result>} */
export function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

/** @param {() => OpenFile[]} shown @returns {Promise<void>} */
export async function startSync(shown) {
  shownFiles = shown;
  await inTurn(list);
  for (const { path } of project.files.filter((listed) => stored(keyOf(listed.path)))) {
    await openFile(path);
  }
  listen(["graph"], sync);
  setInterval(sync, POLL_MILLISECONDS);
  addEventListener("pagehide", keepInBrowser);
  addEventListener("beforeunload", (event) => keepInBrowser() || event.preventDefault());
  sync();
}

/** @param {string} path @returns {Promise<OpenFile>} With its faces, unless the server has stopped. */
export function openFile(path) {
  return inTurn(async () => {
    const file = project.open.get(path) ?? new OpenFile(path);
    if (!project.open.has(path)) {
      file.load(await ask("open", { path }));
      takeFromBrowser(file);
      project.open.set(path, file);
    }
    await send()
      .then(() => check([file]))
      .catch(noteFailure);
    return file;
  });
}

/**
 * @param {OpenFile} file
 * @param {string | null} [replaces] The version on disk that may go.
 * @returns {Promise<boolean>} False if the disk has another, and then nothing is written.
 */
export function save(file, replaces = file.baseVersion) {
  return inTurn(async () => {
    const graph = file.graph;
    const answer = await ask("save", { path: file.path, graph: toJson(graph), replaces });
    file.diskVersion = answer.version;
    if (answer.is_saved) {
      [file.base, file.baseVersion, file.draft, file.isUnsent] = [
        answer.text,
        answer.version,
        null,
        file.graph !== graph,
      ];
      file.isTextMerged = false;
      store(keyOf(file.path), null);
    }
    signal("files", "graph");
    return answer.is_saved;
  });
}

/** @returns {Promise<void>} */
export function checkNow() {
  return inTurn(() => send().then(() => check(shownFiles())));
}

/** @returns {void} */
function sync() {
  if (project.offline) {
    keepInBrowser();
  }
  if (!isSyncQueued) {
    isSyncQueued = true;
    inTurn(async () => {
      isSyncQueued = false;
      await send();
      const stamp = await list();
      if (stamp !== checkedStamp || shownFiles().some((file) => file.checked !== file.graph)) {
        await check(shownFiles());
      }
    }).catch(noteFailure);
  }
}

/** @param {unknown} error */
function noteFailure(error) {
  if (error instanceof Offline) {
    project.offline = error.message;
    // The next server may have none of it.
    project.open.forEach((file) => (file.isUnsent = file.isDirty));
  } else {
    project.trouble = error instanceof Error ? error.message : String(error);
  }
  keepInBrowser();
  signal("files");
}

/** @returns {Promise<void>} */
async function send() {
  for (const file of [...project.open.values()].filter((open) => open.isUnsent)) {
    const { graph, base, path } = file;
    const answer = await ask("keep", { path, base, graph: toJson(graph) });
    [file.draft, file.isUnsent, draftTrouble] = [answer.draft, file.graph !== graph, answer.trouble ?? ""];
    if (draftTrouble) {
      keepInBrowser();
    } else if (!file.isUnsent) {
      store(keyOf(path), null);
    }
  }
}

/** Takes in what another tab or another program has changed. @returns {Promise<string>} */
async function list() {
  const { id, name, main, files, folders, first, trouble, stamp } = await ask("project");
  Object.assign(project, { id, name, main, files, folders, first, trouble: trouble ?? draftTrouble, offline: "" });
  for (const file of project.open.values()) {
    /** @type {Listed | undefined} */
    const listed = files.find((/** @type {Listed} */ { path }) => path === file.path);
    file.diskVersion = listed?.saved ?? null;
    const mayConvertNow = file.isText && file.trouble !== "" && stamp !== checkedStamp;
    if (
      listed &&
      !file.isUnsent &&
      (listed.draft !== file.draft || (!file.isDirty && listed.saved !== file.baseVersion) || mayConvertNow)
    ) {
      const opened = await ask("open", { path: file.path });
      if (!file.isUnsent) {
        file.load(opened);
      }
    }
  }
  signal("files");
  return stamp;
}

/** @param {OpenFile[]} files @returns {Promise<void>} */
async function check(files) {
  const sent = files.map((file) => (file.isUnsent ? null : file.graph));
  const answer = await ask("check", { paths: files.map((file) => file.path), catalogue: catalogueVersion });
  [project.problems, project.scripts, project.hasLevel] = [answer.problems, answer.scripts, answer.has_level];
  [project.catalogue, catalogueVersion] = [answer.catalogue ?? project.catalogue, answer.catalogue_version];
  checkedStamp = files.length >= shownFiles().length ? answer.stamp : "";
  files.forEach((file, position) => {
    /** @type {Face[] | undefined} */
    const faces = answer.files.find((/** @type {Listed} */ { path }) => path === file.path)?.faces;
    const before = file.faces;
    [file.faces, file.checked] = [faces ? new Map(faces.map((face) => [face.id, face])) : before, sent[position]];
    keepStacked(file, before);
  });
  signal("checked");
}

/** @param {string} path @returns {string} */
function keyOf(path) {
  return `cuewire unsent ${project.id} ${path}`;
}

/** For what the server has not got, or cannot write. @returns {boolean} */
function keepInBrowser() {
  const atRisk = [...project.open.values()].filter((file) => file.isUnsent || (draftTrouble && file.isDirty));
  const kept = atRisk.map(({ path, graph, base, baseVersion }) => {
    const text = JSON.stringify({ cuewire_unsent: 1, graph: toJson(graph), base, baseVersion });
    return stored(keyOf(path)) === text || store(keyOf(path), text);
  });
  return (project.isKept = kept.every(Boolean));
}

/** @param {OpenFile} file */
function takeFromBrowser(file) {
  const kept = JSON.parse(stored(keyOf(file.path)) ?? "null");
  if (kept?.cuewire_unsent === 1) {
    [file.base, file.baseVersion, file.trouble] = [kept.base, kept.baseVersion, ""];
    file.replace("the edits that the browser kept", fromJson(kept.graph));
  }
}
