//! Hover, definitions, references, symbols and formatting.

use crate::editor::Editor;
use serde_json::{Value, json};

const LIBRARY: &str = "/// Someone is hurt.
event Hit(who: object?, größe: int = 1)
struct Loot { kind: name }
enum Rune { Red }
action type Style()
script Counter {
  param limit = 3
  event Reached
  fn bump(by: int) { emit Reached }
}";
const GAME: &str = "action Calm() : Style { }
script Door {
  embed runes = Counter(limit: 2)
  var loot = Loot(kind: \"😀\"); var rune = Rune.Red
  param style: Style = Calm
  on Hit(größe) ignore {
    let broken = = 3
    for rune in [1.5] { print(\"😀 {rune} {größe} {broken}\") }
    runes.bump(by: int(sqrt(4)))
    wait style()
    print(loot.kind); print(rune)
    go Open
  }
  on runes.Reached { emit Hit(@gate, größe: 2) to @gate }
  state Open { }
}";

fn editor() -> Editor {
    Editor::with(&[("library.cw", &format!("\u{FEFF}{}", LIBRARY.replace('\n', "\r\n"))), ("game.cw", GAME)])
}

fn shown(editor: &Editor, location: &Value) -> String {
    editor.shown(&editor.name_of(&location["uri"]), &location["range"])
}

#[test]
fn each_name_leads_to_its_declaration_and_shows_it() {
    let mut editor = editor();
    for (marked, place, signature) in [
        (": ‸Style", "library.cw:5 Style", "action type Style()"),
        ("= Counter‸", "library.cw:6 Counter", "script Counter(limit: int = 3)"),
        ("li‸mit", "library.cw:7 limit", "param limit: int = 3"),
        ("‸kind: ", "library.cw:3 kind", "kind: name"),
        ("loot.‸kind", "library.cw:3 kind", "kind: name"),
        ("‸Rune.Red", "library.cw:4 Rune", "enum Rune { Red }"),
        ("Rune.‸Red", "library.cw:4 Red", "Rune.Red"),
        ("= ‸Calm", "game.cw:1 Calm", "action Calm() : Style"),
        ("on ‸Hit", "library.cw:2 Hit", "event Hit(who: object?, größe: int = 1)"),
        ("Hit(grö‸ße)", "library.cw:2 größe", "größe: int = 1"),
        ("{‸größe}", "game.cw:6 größe", "größe: int"),
        ("{‸rune}", "game.cw:8 rune", "rune: float"),
        ("{‸broken}", "game.cw:7 broken", "broken"),
        ("print(‸rune)", "game.cw:4 rune", "var rune: Rune = Rune.Red"),
        ("‸runes.bump", "game.cw:3 runes", "embed runes = Counter"),
        (".‸bump", "library.cw:9 bump", "fn bump(by: int)"),
        ("‸by:", "library.cw:9 by", "by: int"),
        ("wait ‸style", "game.cw:5 style", "param style: Style = Calm"),
        ("go ‸Open", "game.cw:15 Open", "state Open"),
        (".‸Reached", "library.cw:8 Reached", "event Reached()"),
    ] {
        let [found, hover] =
            ["definition", "hover"].map(|method| editor.ask(method, "game.cw", marked, json!({})).unwrap());
        assert_eq!(shown(&editor, &found), place);
        assert_eq!(hover["contents"]["value"].as_str().unwrap().lines().nth(1), Some(signature));
    }
    let mut hover =
        |marked: &str| editor.ask("hover", "game.cw", marked, json!({})).unwrap()["contents"]["value"].clone();
    assert!(hover("on ‸Hit").as_str().unwrap().ends_with("```\n\nSomeone is hurt."));
    assert_eq!(hover("‸sqrt"), "```cuewire\nquery sqrt(x: number) -> number\n```\n\nThe square root.");
    assert_eq!(hover("‸ignore"), Value::Null);
}

#[test]
fn references_reach_other_files_and_graphs() {
    let mut editor = editor();
    editor.write("more.cw", "fn f() { emit Hit(none, größe: 5) }");
    assert_eq!(editor.cuewire(&["graph", "more.cw", "--with", "library.cw", "-o", "more.cwg"]).status, 0);
    std::fs::remove_file(editor.path("more.cw")).unwrap();
    let mut references = |name: &str, marked: &str, with_declaration: bool| {
        let found =
            editor.ask("references", name, marked, json!({"context": {"includeDeclaration": with_declaration}}));
        let all = Vec::from_iter(found.unwrap().as_array().unwrap().iter().map(|location| shown(&editor, location)));
        Vec::from_iter(
            all.iter()
                .map(|place| if place.contains("cwg") { place.replace(char::is_numeric, "") } else { place.clone() }),
        )
    };
    assert_eq!(references("library.cw", "‸größe", false), ["game.cw:6 größe", "game.cw:14 größe", "more.cwg: größe"]);
    assert_eq!(
        references("more.cwg", "\"‸Hit", true),
        ["game.cw:6 Hit", "game.cw:14 Hit", "library.cw:2 Hit", "more.cwg: Hit"]
    );
    assert_eq!(references("game.cw", "var ‸rune", true), ["game.cw:4 rune", "game.cw:11 rune"]);
    assert_eq!(references("game.cw", "@ga‸te", true), ["game.cw:14 @gate"; 2]);
    let highlights = editor.ask("documentHighlight", "library.cw", "‸Reached", json!({})).unwrap();
    assert_eq!(highlights.as_array().unwrap().len(), 2);
}

#[test]
fn a_reference_shows_its_object() {
    let scene = r#"[{"path": "hall/door", "guid": "g1"}]"#;
    let mut editor =
        Editor::with(&[("cuewire.toml", "scenes = [\"a.json\"]"), ("a.json", scene), ("a.cw", "var d = @door")]);
    let hover = editor.ask("hover", "a.cw", "@do‸or", json!({})).unwrap();
    assert_eq!(
        hover["contents"]["value"],
        "```cuewire\n@\"hall/door\": object\n```\n\nIn `a.json`, with the GUID `g1`."
    );
}

#[test]
fn symbols_are_nested_and_searched() {
    fn outline(symbols: &Value) -> String {
        let one = |symbol: &Value| format!("{}[{}]", symbol["name"].as_str().unwrap(), outline(&symbol["children"]));
        Vec::from_iter(symbols.as_array().unwrap().iter().map(one)).join(", ").replace("[]", "")
    }
    let mut editor = editor();
    editor.set("game.cw", &format!("{GAME}\nfn half(a) {{ }}\ntest \"t\" {{ }}"));
    let symbols = editor.ask("documentSymbol", "game.cw", "‸", json!({})).unwrap();
    assert_eq!(
        outline(&symbols),
        "Calm, Door[runes, loot, rune, style, on Hit, on runes.Reached, Open], half, test \"t\""
    );
    assert_eq!(editor.shown("game.cw", &symbols[1]["children"][6]["range"]), "game.cw:15 state Open { }");
    assert_eq!(editor.shown("game.cw", &symbols[2]["range"]), "game.cw:17 fn half");
    let found = editor.request("workspace/symbol", json!({"query": "RCHD"})).unwrap();
    let found = Vec::from_iter(found.as_array().unwrap().iter().map(|symbol| shown(&editor, &symbol["location"])));
    assert_eq!(found, ["library.cw:8 Reached", "game.cw:14 Reached"]);
}

#[test]
fn a_graph_is_formatted_to_its_canonical_form() {
    let canonical = std::fs::read_to_string(crate::common::root().join("examples/level/cube.cwg")).unwrap();
    let mut editor = Editor::with(&[]);
    editor.set("a.cwg", &canonical.replacen("\"type\": ", "\n\"type\":", 2).replace('\n', "\r\n"));
    let edits = editor.ask("formatting", "a.cwg", "‸", json!({})).unwrap();
    editor.apply("a.cwg", &edits);
    assert_eq!(editor.text("a.cwg"), canonical.replace('\n', "\r\n"));
}

#[test]
fn text_is_formatted_as_the_command_does_it_and_only_where_it_differs() {
    let messy = "// 😀\r\nfn f( é:int ){\r\n  print(é)\r\n\r\n\r\n      print( \"😀\" )}";
    let mut editor = Editor::with(&[("a.cw", messy)]);
    editor.set("a.cw", messy);
    let edits =
        editor.ask("formatting", "a.cw", "‸", json!({"options": {"tabSize": 8, "insertSpaces": false}})).unwrap();
    assert_eq!(editor.shown("a.cw", &edits[0]["range"]), "a.cw:2 fn f( é:int ){\r\n");
    editor.apply("a.cw", &edits);
    assert_eq!(editor.cuewire(&["fmt", "a.cw"]).status, 0);
    assert_eq!(editor.text("a.cw"), std::fs::read_to_string(editor.path("a.cw")).unwrap());
    assert_eq!(editor.ask("formatting", "a.cw", "‸", json!({})), Ok(json!([])));
    editor.set("a.cw", "fn f( {");
    assert_eq!(editor.ask("formatting", "a.cw", "‸", json!({})).unwrap_err()["code"], -32803);
}
