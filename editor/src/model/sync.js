// Keeping the page, the server and the disk in step. Requests about files go one at a time, so none overtakes another.

import { Offline, ask, store } from "../api.js";
import { isField } from "../dom.js";
import { notify } from "../popups.js";
import { listen, signal } from "../signals.js";
import { keepStacked } from "../editing/stacks.js";
import { OpenFile } from "./file.js";
import { fromJson, toJson } from "./graph.js";
import { copiesOf, dropCopy, keepCopy, takeCopy } from "./kept.js";
import { project } from "./project.js";
/** @import {Face, Listed, Problem} from "../types.js" */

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
  // That one counts as handled now, so its failure would not be shown.
  return result.then((value) => value);
}

/** @param {() => OpenFile[]} shown @returns {Promise<void>} */
export async function startSync(shown) {
  shownFiles = shown;
  await inTurn(list);
  for (const { path } of project.files.filter((listed) => copiesOf(listed.path).length > 0)) {
    await openFile(path);
  }
  listen(["graph"], sync);
  setInterval(sync, POLL_MILLISECONDS);
  addEventListener("pagehide", leave);
  addEventListener("beforeunload", (event) => leave() || event.preventDefault());
  sync();
}

/** @param {string} path @returns {Promise<OpenFile>} With its faces, unless the server has stopped. */
export function openFile(path) {
  return inTurn(async () => {
    const file = project.open.get(path) ?? new OpenFile(path);
    if (!project.open.has(path)) {
      file.load(await ask("open", { path }));
      project.open.set(path, file);
      for (const key of copiesOf(path)) {
        if (takeCopy(file, key)) {
          await send();
          store(key, null);
        }
      }
    }
    await send()
      .then(() => check([file]))
      .catch(noteFailure);
    return file;
  });
}

/**
 * @param {OpenFile} file
 * @param {string | null} [replaces] The version on disk that may go, if not the one that the edits began from.
 * @returns {Promise<boolean>} False if the disk has another, and then nothing is written.
 */
export function save(file, replaces = undefined) {
  return inTurn(async () => {
    // Another tab may have gone further.
    await send().then(list);
    replaces = replaces === undefined ? file.baseVersion : replaces;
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
      [file.sent, file.isTextMerged] = [graph, false];
      dropCopy(file);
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
    // What this server could not write, the next will not have.
    project.open.forEach((file) => (file.isUnsent ||= file.isDirty && draftTrouble !== ""));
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
    const answer = await ask("keep", { path, base, graph: toJson(graph), follows: file.draft });
    if (answer.is_behind) {
      await catchUp(file);
      return send();
    }
    [file.draft, file.sent, file.isUnsent, draftTrouble] = [
      answer.draft,
      graph,
      file.graph !== graph,
      answer.trouble ?? "",
    ];
    if (draftTrouble) {
      keepInBrowser();
    } else if (!file.isUnsent) {
      dropCopy(file);
    }
  }
}

/**
 * Merges this tab's edits with those that another has made meanwhile.
 * @param {OpenFile} file
 * @returns {Promise<void>}
 */
async function catchUp(file) {
  const [opened, ours] = [await ask("open", { path: file.path }), file.graph];
  const theirs = opened.draft?.graph ?? toJson(file.sent);
  const { graph } = await ask("combine", { base: toJson(file.sent), graph: toJson(ours), theirs });
  if (file.graph === ours) {
    file.load(opened);
    file.amend(fromJson(graph));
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
        if (opened.version !== file.baseVersion && !opened.draft && shownFiles().includes(file)) {
          notify(`\`${file.path}\` has changed on disk, and is loaded again`);
        }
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
  [project.problems, project.scripts, project.hasLevel] = [
    answer.problems.map(inEditorTerms),
    answer.scripts,
    answer.has_level,
  ];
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

/**
 * Some messages are for people who edit the file's text.
 * @param {Problem} problem
 * @returns {Problem}
 */
function inEditorTerms(problem) {
  const [, field] = problem.message.match(/^its `(in|of)` is `.*`, and there is no such node$/) ?? [];
  const terms = {
    in: { message: "what this belongs to has been deleted", help: "choose another under `belongs to`, or undo" },
    of: { message: "what this stands for has been deleted", help: "delete this too, or undo" },
  }[field];
  return { ...problem, ...terms, ...(problem.code === "conflict" && { help: "choose a side under Conflicts" }) };
}

/** What is still being typed counts too. @returns {boolean} */
function leave() {
  const field = document.activeElement;
  if (isField(field) && field.value !== field.defaultValue) {
    field.dispatchEvent(new Event("change"));
  }
  return keepInBrowser();
}

/** For what the server has not got, or cannot write. @returns {boolean} */
function keepInBrowser() {
  const atRisk = [...project.open.values()].filter((file) => file.isUnsent || (draftTrouble && file.isDirty));
  return (project.isKept = atRisk.map(keepCopy).every(Boolean));
}
