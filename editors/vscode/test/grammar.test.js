// The grammar, run by the engine that VS Code uses.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { ROOT } = require("./common");

const GRAMMAR = path.join(__dirname, "../syntaxes/cuewire.tmLanguage.json");
const KEYWORD = /^(keyword\.control|storage|constant\.language|variable\.language)/;

const loading = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(GRAMMAR, "utf8"), GRAMMAR),
}).loadGrammar("source.cuewire");

/**
 * Each token's text and innermost scope. It checks that no string or comment is left open.
 * @param {string} source
 */
async function tokens(source) {
  const grammar = await loading;
  assert(grammar);
  let state = textmate.INITIAL;
  const found = source.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map((token) => ({
      text: line.slice(token.startIndex, token.endIndex),
      scope: token.scopes[token.scopes.length - 1].replace(/\.cuewire$/, ""),
    }));
  });
  assert.equal(state.depth, 1, source);
  return found;
}

/** @param {string} source */
async function keywords(source) {
  return (await tokens(source)).filter(({ scope }) => KEYWORD.test(scope)).flatMap(({ text }) => text.split(" "));
}

/**
 * The strings of a constant in the compiler's source.
 * @param {string} file
 * @param {string} name
 */
function wordsOf(file, name) {
  const list = fs.readFileSync(path.join(ROOT, "src", file), "utf8").match(`const ${name}: .*? = \\[([^;]*)\\];`);
  assert(list, `${file} has no ${name}`);
  return [...list[1].matchAll(/[[( ]"([a-z_0-9 ]+)"|^"(\w+)"/g)].map((found) => found[1] ?? found[2]);
}

const RESERVED = wordsOf("syntax/parser.rs", "RESERVED");

/** Each keyword is between marks. */
const EVERY_KEYWORD = `
«event» Hit(by: object?)
«struct» Loot { count: int }
«enum» Rune { Red }
«native» «fn» f(«ref» a: int)
«native» «query» q() -> bool
«action» «type» Combat()
«action» walk() { «wait» «until» q(); «wait» «signal» here; «wait» «for» Hit «where» «true» }
«test» "title" «in» "scene" { «const» N = 2; «for» i «in» 0..N «step» 2 { «continue» } }
«script» A {
  «param» speed «was» pace = 1
  «saved» «var» gold = 0
  «saved» «state»
  «embed» inner = B
  «state» Idle { «on» Hit «ignore» { «go» Idle } }
  «on» Hit(by) «queue»(4) { «emit» Hit(«none») «to» «self»; «emit» Ping «to» by }
  «on» inner.Done «restart» {
    «together» { «track» { «signal» here }; «track» named { «defer» { } } }
    «race» { }; «background» { «spawn» B «on» @b; «despawn» }
    «while» «false» { «if» a { «break» } «else» { «let» b = 1; «return» } }
  }
}
«tree» T() {
  «reactive» «selector» { «memory» «sequence» { «check» !q(); «do» f(«ref» a); «do» { } } }
  «random» «selector» { «weight»(max(1, 2)) { «succeed» }; «fail» }
  «match» a { 1 => «keep_running» }
  «parallel» { «invert» { «always_succeed» { «always_fail» { «once» { } } } } }
  «repeat» { «retry»(2) { «timeout»(1) { «cooldown»(1) { «delay»(1) { } } } } }
}`;
const MARKED = [...EVERY_KEYWORD.matchAll(/«(\w+)»/g)].map((found) => found[1]);

test("each keyword is one where it has its meaning", async () => {
  assert.deepEqual(await keywords(EVERY_KEYWORD.replace(/[«»]/g, "")), MARKED);
});

test("the keywords are the parser's", () => {
  const folder = path.join(ROOT, "src/syntax");
  const parser = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), "utf8")).join("");
  const parents = fs.readFileSync(path.join(ROOT, "src/graph/trees.rs"), "utf8").matchAll(/\(Parent::\w+, "([a-z_ ]+)"/g);
  const taken = [...parents, ...parser.matchAll(/\.(?:eat|eat_inline|expect)\("([a-z]+)"\)/g)];
  const listed = [...RESERVED, ...wordsOf("syntax/items.rs", "DECLARATIONS"), ...wordsOf("syntax/trees.rs", "LEAVES")];
  const known = [...listed, ...taken.flatMap((found) => found[1].split(" "))];
  assert.deepEqual(known.filter((word) => !MARKED.includes(word)), []);
  assert.deepEqual(MARKED.filter((word) => !known.includes(word) && !parser.includes(`"${word}"`)), []);
});

test("only the reserved words are keywords everywhere", async () => {
  for (const word of new Set(MARKED)) {
    const found = await keywords(`${word} = f(${word}, a.${word}) + ${word}\n${word}(1)`);
    assert.deepEqual(found, Array(RESERVED.includes(word) ? 5 : 0).fill(word), word);
  }
});

test("the built-in types are the checker's", async () => {
  for (const type of [...wordsOf("check/types.rs", "SIMPLE"), "string", "list"]) {
    assert.deepEqual((await tokens(`var a: ${type}<`)).at(-2), { text: type, scope: "support.type" });
  }
});

test("literals and comments end where the lexer ends them", async () => {
  const cases = [
    ["0..1_0", "1_0", "constant.numeric"],
    ["a-2.5e-3", "2.5e-3", "constant.numeric"],
    ["0xFF", "0xFF", "constant.numeric"],
    ["größe2", "größe2", "variable.other"],
    ['@"a/{b" + c', "c", "variable.other"],
    ['"// {{a}} \\" b"', " b", "string.quoted.double"],
    ['"{f("}}") + a:.3} b"', "a", "variable.other"],
    ['"{a:.3} b"', " b", "string.quoted.double"],
    ['"\\u{E9}"', "\\u{E9}", "constant.character.escape"],
    ['"\\q"', "\\q", "invalid.illegal.escape"],
    ['"open {a\nb', "b", "variable.other"],
    ["/* /* a\n*/ b", "b", "variable.other"],
    ["/// a", "/// a", "comment.line.documentation"],
    ["//// a", "//// a", "comment.line.double-slash"],
  ];
  for (const [source, text, scope] of cases) {
    assert.equal((await tokens(source)).find((token) => token.text === text)?.scope, scope, source);
  }
});

test("in real scripts every word has a scope, and the first of two in a row is a keyword", async () => {
  const files = ["examples", "library", "benches/workloads"].flatMap((folder) =>
    fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((name) => path.join(ROOT, folder, String(name))),
  );
  const scripts = files.filter((file) => file.endsWith(".cw"));
  assert(scripts.length > 30);
  for (const file of scripts) {
    const found = await tokens(fs.readFileSync(file, "utf8"));
    found.forEach(({ text, scope }, at) => {
      assert(!scope.startsWith("invalid") && !(scope === "source" && /\w/.test(text)), `${file}: ${text}`);
      const isPair = /^(variable\.other|entity)/.test(scope) && found[at + 1]?.text === " ";
      assert(!(isPair && /^(variable\.other|entity)/.test(found[at + 2]?.scope)), `${file}: ${text} ${found[at + 2]?.text}`);
    });
  }
});
