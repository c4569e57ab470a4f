// One tab of the editor, worked with the mouse and the keyboard. It reads the page's state only to find where things are, and to wait.

export class Tab {
  static async open(context, project, address) {
    const tab = Object.assign(new Tab(), { page: await context.newPage(), project });
    await tab.page.goto(address);
    await tab.page.evaluate(async () => {
      const modules = await Promise.all(
        ["canvas/boards", "canvas/paint", "canvas/picture", "model/project", "running/game", "running/overlay"].map(
          (name) => import(`/${name}.js`),
        ),
      );
      window.state = Object.assign({ notices: [] }, ...modules);
      const notices = document.getElementById("notices");
      new MutationObserver(() => window.state.notices.push(notices.textContent)).observe(notices, { childList: true });
    });
    await tab.until(
      () =>
        window.state.project.id &&
        (window.state.main.file || !window.state.project.files.some(({ path }) => path.endsWith("g"))),
    );
    await tab.settled();
    return tab;
  }

  until(holds, argument) {
    return this.page.waitForFunction(holds, argument, { polling: 20 });
  }

  /** Until the server has checked the latest edit, and that is drawn. */
  async settled() {
    await this.until(() => window.state.shownFiles().every((file) => file.checked === file.graph));
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  /**
   * Where something is in the window: `id` or a title for a node's header, `id>pin` for an output, `id<pin` for an input,
   * `id=pin` for the box of a value, and `id~pin` for the middle of the wire from an output. `[x, y]` is a point of the graph.
   */
  where(what, board = "active") {
    return this.page.evaluate(
      ([what, name]) => {
        const { state } = window;
        const board = name === "active" ? state.active() : state[name];
        if (Array.isArray(what)) {
          return board.toWindow({ x: what[0], y: what[1] });
        }
        const [, id, mark, pin] = what.match(/^([^<>=~]*)([<>=~]?)(.*)$/);
        const box =
          board.picture.boxes.get(id) ??
          board.picture.nodes.findLast(({ face }) => face.title.replace(/ =$/, "") === id);
        const port = box.face.ports.find((own) => own.pin === pin && own.out === ">~".includes(mark));
        const middle = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });
        return board.toWindow(
          mark === ""
            ? middle({ ...box, height: 26 })
            : mark === "="
              ? middle(state.chipOf({ box, port }))
              : mark === "~"
                ? state.along(board.picture.links.find(({ from }) => from.port === port).curve, 0.5)
                : state.pointOf({ box, port }),
        );
      },
      [what, board],
    );
  }

  async click(what, options) {
    const { x, y } = await this.where(what);
    await this.page.mouse.click(x, y, options);
  }

  async select(...nodes) {
    await this.click(nodes[0]);
    await this.page.keyboard.down("Shift");
    for (const node of nodes.slice(1)) {
      await this.click(node);
    }
    await this.page.keyboard.up("Shift");
  }

  /** `from` may be an element. */
  async drag(from, to, button = "left") {
    const { mouse } = this.page;
    const [start, end] = [from.hover ? await from.hover() : await this.where(from), await this.where(to)];
    await (start && mouse.move(start.x, start.y));
    await mouse.down({ button });
    await mouse.move(end.x, end.y, { steps: 3 });
    await mouse.up({ button });
    await this.settled();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
    await this.settled();
  }

  /** Into whatever has the focus, and then Enter. */
  async enter(text) {
    await this.page.keyboard.insertText(text);
    await this.press("Enter");
  }

  async add(search, at) {
    await this.click(at, { button: "right" });
    await this.enter(search);
  }

  async addFrom(pin, search, at) {
    await this.drag(pin, at);
    await this.enter(search);
  }

  async type(chip, text) {
    await this.click(chip);
    await this.enter(text);
  }

  async fill(label, text) {
    await this.page.getByLabel(label, { exact: true }).fill(text);
    await this.press("Enter");
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  sees(text, within = "body") {
    return this.page.locator(within).getByText(text).first().waitFor();
  }

  /** A notice may have gone again by the time that a slow machine looks. */
  isTold(text) {
    return this.until((text) => window.state.notices.some((notice) => notice.includes(text)), text);
  }

  /** Saves, and gives the file as JSON. */
  async saved(name = "main.cwg") {
    await this.page.keyboard.press("Control+s");
    await this.until(() => ![...window.state.project.open.values()].some((file) => file.isDirty));
    return JSON.parse(this.project.read(name));
  }

  /** Saves, and gives what a run prints. */
  async output() {
    await this.saved(await this.page.evaluate(() => window.state.main.file.path));
    return this.project.cuewire("run", ".").trim().split("\n");
  }

  boxes() {
    return this.page.evaluate(() =>
      window.state.main.picture.nodes.map(({ id, x, y, width, height, face }) => ({
        id,
        x,
        y,
        width,
        height,
        title: face.title,
      })),
    );
  }

  selection() {
    return this.page.evaluate(() => window.state.active().selected.map(({ face }) => face.title));
  }

  /** Waits until the canvas has a colour, such as `#ff6b6b`, within some pixels of a node's box. */
  shows(node, colour, board = "main") {
    return this.until(
      ([id, colour, name]) => {
        const board = window.state[name];
        const box =
          board.picture.boxes.get(id) ??
          board.picture.nodes.findLast(({ face }) => face.title.replace(/ =$/, "") === id);
        const [{ x, y }, { left, top }] = [board.toWindow(box), board.canvas.getBoundingClientRect()];
        const { data } = board.canvas.getContext("2d").getImageData(x - left - 7, y - top + 4, 10, 8);
        const wanted = colour.match(/\w\w/g).map((part) => parseInt(part, 16));
        return Array.from({ length: data.length / 4 }).some((_, pixel) =>
          wanted.every((part, at) => Math.abs(data[4 * pixel + at] - part) < 45),
        );
      },
      [node, colour, board],
    );
  }
}
