// The left of the page: files, variables, params and the outline; the assets; and the search.

import { ask } from "../api.js";
import { active, goTo, main } from "../canvas/boards.js";
import { roleColour, typeColour } from "../canvas/theme.js";
import { button, byId, coloured, element, keepFresh } from "../dom.js";
import { DRAGGED, declared, scopeAt, shelfOf } from "../editing/create.js";
import { addInput } from "../editing/inputs.js";
import { fieldsIn, nodesWhere, textIn } from "../model/graph.js";
import { isUnsaved, project } from "../model/project.js";
import { typeOf } from "../model/values.js";
import { focusField } from "./inspector.js";
import { newGraph } from "./new-graph.js";
/** @import {Child} from "../dom.js" */
/** @import {Asset, Box, Node, Spot} from "../types.js" */

const MAX_OUTLINE_ROWS = 500;
const OUTLINED = [
  "script",
  "state",
  "on",
  "function",
  "tree",
  "scene",
  "test",
  "embed",
  "event",
  "struct",
  "enum",
  "action_type",
];

/** @type {(name: string) => void} */
let showTab = () => {};

/**
 * @param {HTMLElement} container
 * @param {[string, HTMLElement][]} pages
 * @returns {(name: string) => void} Shows one.
 */
export function mountTabs(container, pages) {
  /** @param {string} name */
  const show = (name) =>
    pages.forEach(([own, page], position) => {
      page.hidden = own !== name;
      tabs[position].setAttribute("aria-selected", String(own === name));
    });
  const tabs = pages.map(([name, page]) =>
    button(name, () => (show(name), page.querySelector("input")?.select()), { role: "tab" }),
  );
  container.append(element("nav", { role: "tablist" }, tabs), ...pages.map(([, page]) => page));
  show(pages[0][0]);
  return show;
}

/** @returns {void} */
export function mountSidebar() {
  const [files, members] = [element("div"), element("div")];
  keepFresh(files, ["files", "checked"], fileList);
  keepFresh(members, ["graph", "checked", "selection"], () =>
    active().file ? [variables("var", "Variables"), variables("param", "Params"), outline()] : [],
  );
  showTab = mountTabs(byId("sidebar"), [
    ["Project", element("section", {}, files, members)],
    ["Assets", searchPage("Search the assets", "assets", assetRow)],
    ["Search", searchPage("Search the project", "search", resultRow)],
  ]);
}

/** @returns {void} */
export function showSearch() {
  showTab("Search");
  /** @type {HTMLInputElement | null} */ (document.querySelector('[aria-label="Search the project"]'))?.select();
}

/** @returns {(Child | Child[])[]} */
function fileList() {
  const broken = new Set(project.problems.filter(({ severity }) => severity === "error").map(({ path }) => path));
  const rows = project.files.map((listed) => {
    const { path } = listed;
    const [folder, name] = [path.replace(/[^/]*$/, ""), path.replace(/^.*\//, "")];
    const marks = [
      isUnsaved(listed) && element("b", { title: "Not saved" }, "●"),
      broken.has(path) && element("b", { class: "error", title: "It has errors" }, "!"),
    ];
    const words = element("span", { class: /\.cwg$/i.test(path) ? "" : "dim" }, name, element("small", {}, folder));
    return button([words, ...marks], () => goTo({ path }), {
      class: "row",
      title: path,
      "aria-current": path === main.file?.path,
    });
  });
  return [element("h3", {}, "Files", button("New graph", newGraph)), rows];
}

/**
 * @param {Node} node
 * @param {object} [more]
 * @returns {Record<string, string | ((event: DragEvent) => void)>} What makes an element drag a node.
 */
function dragging(node, more = {}) {
  return {
    draggable: "true",
    ondragstart: (event) => event.dataTransfer?.setData(DRAGGED, JSON.stringify({ node, ...more })),
  };
}

/** @param {string} id */
function show(id) {
  active().select([id]);
  active().reveal([id]);
}

/** @param {"var" | "param"} type @param {string} heading @returns {HTMLElement} */
function variables(type, heading) {
  const board = active();
  const hasSeveral = board.picture.nodes.filter(({ node }) => node.type === "script").length > 1;
  const add = () => {
    const scope = scopeAt(active(), active().camera, active().selected[0]);
    if (type === "param" && scope.scene) {
      addInput(active(), scope.scene, "object");
      return;
    }
    const [node, at] = [
      { type, name: type === "var" ? "new_variable" : "new_param", as: type === "var" ? "int" : "object" },
      shelfOf(active(), scope.script),
    ];
    show(
      active().file?.change("adding a node", (edit) => edit.add(declared(active(), edit, node, scope, at), at)) ?? "",
    );
    focusField("name");
  };
  const rows = board
    .boxesOf(board.file ? nodesWhere(board.file.graph, (node) => node.type === type).map(([id]) => id) : [])
    .map(({ id, node, face }) => {
      const own = face.ports.filter(({ out }) => out).map(typeOf)[0] ?? textIn(node, "as");
      const setter =
        type === "var" &&
        !board.file?.isReadOnly &&
        element("kbd", { title: "Drag it out to set the variable", ...dragging({ type: "set", of: id }) }, "set");
      const name = element(
        "span",
        { title: "Drag it out to read it", ...dragging({ type: "get", of: id }) },
        textIn(node, "name"),
        element(
          "small",
          {},
          [own, hasSeveral && board.picture.boxes.get(node.in ?? "")?.node.name].filter(Boolean).join(" in "),
        ),
      );
      return coloured(
        element(
          "div",
          { class: "row dotted", "data-node": id, "aria-current": board.selection.has(id), onclick: () => show(id) },
          name,
          setter,
        ),
        typeColour(own),
      );
    });
  return element(
    "div",
    {},
    element("h3", {}, heading, !board.file?.isReadOnly && button("+", add, { "aria-label": `Add to ${heading}` })),
    rows,
    type === "param" && board.picture.nodes.filter(({ node }) => node.type === "scene").flatMap(inputRows),
  );
}

/** @param {Box} scene @returns {HTMLElement[]} */
function inputRows({ id, node }) {
  return fieldsIn(node, "params").map(({ name, as }) => {
    const value = { input: name };
    const words = element(
      "span",
      { title: "Drag it onto a pin", ...dragging({ type: "literal", values: { value } }, { value }) },
      name,
      element("small", {}, `${as} in ${textIn(node, "name")}`),
    );
    return coloured(element("div", { class: "row dotted", onclick: () => show(id) }, words), typeColour(String(as)));
  });
}

/** Declarations under their owners, and group comments under those that hold them. @returns {HTMLElement} */
function outline() {
  const board = active();
  /** @param {Box} box @param {number} depth @param {string} title @returns {HTMLElement} */
  const row = ({ id, face, node }, depth, title) =>
    coloured(
      button(element("span", {}, title), () => show(id), {
        class: `row dotted depth-${Math.min(depth, 2)}`,
        "data-node": id,
        "aria-current": board.selection.has(id),
      }),
      roleColour(face.role, node.type),
    );
  const declarations = board.boxesOf(
    board.file ? nodesWhere(board.file.graph, ({ type }) => OUTLINED.includes(type)).map(([id]) => id) : [],
  );
  const members = Map.groupBy(declarations, ({ node }) =>
    board.picture.boxes.has(node.in ?? "") ? node.in : undefined,
  );
  /** @param {string | undefined} owner @param {number} depth @returns {[Box, number][]} */
  const under = (owner, depth) =>
    depth > 2
      ? []
      : (members.get(owner) ?? []).flatMap((box) => [
          /** @type {[Box, number]} */ ([box, depth]),
          ...under(box.id, depth + 1),
        ]);
  const comments = board.picture.comments
    .slice(0, MAX_OUTLINE_ROWS)
    .sort((one, other) => one.y - other.y || one.x - other.x);
  const depthOf = (/** @type {Box} */ inner) =>
    comments.filter(
      ({ x, y, width, height }) =>
        x < inner.x && y < inner.y && x + width > inner.x + inner.width && y + height > inner.y,
    ).length;
  return element(
    "div",
    { class: "outline" },
    comments.length > 0 && element("h3", {}, "Groups"),
    comments.map((box) => row(box, depthOf(box), textIn(box.node, "text").split("\n")[0] || "(no title)")),
    element("h3", {}, "Outline"),
    under(undefined, 0)
      .slice(0, MAX_OUTLINE_ROWS)
      .map(([box, depth]) => row(box, depth, box.face.title)),
  );
}

/**
 * @template Found
 * @param {string} label
 * @param {string} request
 * @param {(found: Found) => HTMLElement} row
 * @returns {HTMLElement}
 */
function searchPage(label, request, row) {
  const results = element("div", { class: "results" });
  const search = async () => {
    const query = input.value;
    const { count, found } = await ask(request, { query });
    if (query === input.value) {
      const none =
        request === "assets"
          ? "No asset matches. A project's scenes have its objects and animations."
          : query && "Nothing matches.";
      const remark = count === 0 ? none : count > found.length && `The first ${found.length} of ${count}.`;
      results.replaceChildren(...found.map(row), element("p", { class: "dim" }, remark));
    }
  };
  const onkeydown = (/** @type {KeyboardEvent} */ { key }) =>
    key === "Enter" && results.querySelector("button")?.click();
  const input = element("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    oninput: search,
    onfocus: search,
    onkeydown,
  });
  return element("section", {}, input, results);
}

/** @param {Asset} asset @returns {HTMLElement} */
function assetRow({ path, kind, is_object: isObject }) {
  const value = isObject ? { object: path } : path;
  const attributes = {
    class: "row dotted",
    title: "Drag it onto a pin",
    ...dragging({ type: "literal", values: { value } }, { value }),
  };
  return coloured(
    element("div", attributes, element("span", {}, path), element("small", {}, kind)),
    typeColour(isObject ? "object" : "name"),
  );
}

/** @param {Spot & {title: string, detail: string}} found @returns {HTMLElement} */
function resultRow(found) {
  const where = `${found.path}${found.line ? `:${found.line}` : ""}`;
  return button(
    [element("span", {}, found.title), element("small", {}, [where, found.detail].filter(Boolean).join(" · "))],
    () => goTo(found),
    { class: "row tall" },
  );
}
