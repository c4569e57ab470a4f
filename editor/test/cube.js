// The steps of `docs/tutorial.md`, in a project that `cuewire new` has made.

export async function buildCube(tab) {
  await tab.button("New graph").first().click();
  await tab.page.getByLabel("Name").fill("Spinning cube");
  await tab.button("Create").click();
  await tab.sees("Right-click the canvas");
  await tab.add("zone", [170, 130]);
  await tab.addFrom("on ZoneEntered<zone ==", "param", [110, 230]);
  await tab.enter("pad");
  await tab.fill("Value of value", "hall/pad");
  await tab.addFrom("on ZoneEntered>next", "if", [410, 143]);
  await tab.addFrom("branch<condition", "variable", [370, 290]);
  await tab.enter("spinning");
  await tab.addFrom("branch>then", "pause", [640, 143]);
  await tab.addFrom("branch>else", "play", [640, 250]);
  await tab.type("play=anim", "spin");
  await tab.addFrom("play<target", "self", [600, 340]);
  await tab.addFrom("pause<target", "self", [600, 210]);
  await tab.addFrom("pause>next", "set spinning", [820, 143]);
  await tab.drag("play>next", "set spinning");
  await tab.addFrom("set spinning<value", "not", [800, 400]);
  await tab.addFrom("not<a", "get spinning", [700, 440]);
}
