//! Renames that must leave a program doing what it did, and those that must be refused.

use crate::common::root;
use crate::editor::Editor;
use serde_json::{Value, json};

/// Applies it, or gives the reason why not.
fn rename(editor: &mut Editor, name: &str, marked: &str, new: &str) -> Result<(), String> {
    let edit = editor.ask("rename", name, marked, json!({"newName": new}));
    let edit = edit.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
    for change in edit["documentChanges"].as_array().unwrap() {
        editor.apply(&editor.name_of(&change["textDocument"]["uri"]), &change["edits"]);
    }
    Ok(())
}

fn renamed(marked: &str, new: &str) -> Result<String, String> {
    let mut editor = Editor::with(&[]);
    editor.set("a.cw", &marked.replace('‸', ""));
    rename(&mut editor, "a.cw", marked, new).map(|()| editor.text("a.cw"))
}

#[test]
fn only_the_uses_of_one_declaration_change() {
    for (before, after) in [
        (
            "var ‸hp = 1 // hp\r\nfn f() { print(\"😀 hp {hp}\"); let hp = hp; print(hp) }",
            "var é = 1 // hp\r\nfn f() { print(\"😀 hp {é}\"); let hp = é; print(hp) }",
        ),
        ("script M { on Tick(dt) { print(‸dt) } }", "script M { on Tick(dt: é) { print(é) } }"),
        ("var o\u{308} = 1; fn f() { ‸ö += 1 }", "var é = 1; fn f() { é += 1 }"),
        (
            "event E(‸n: int); script A { on E(n) { emit E(n: n) }; on E(n: m) { print(m) } }",
            "event E(é: int); script A { on E(é: n) { emit E(é: n) }; on E(é: m) { print(m) } }",
        ),
        (
            "event E(n: int); script A { on E(n) { emit E(n: ‸n) } }",
            "event E(n: int); script A { on E(n: é) { emit E(n: é) } }",
        ),
        (
            "/// Sentence: {who} waves\nnative action wave(‸who: object)",
            "/// Sentence: {é} waves\nnative action wave(é: object)",
        ),
        (
            "action a() { race { track { wait signal s }; track { signal ‸s } }; race { track { signal s } } }",
            "action a() { race { track { wait signal é }; track { signal é } }; race { track { signal s } } }",
        ),
        ("const ‸N = 2; var a: [int; N]; fn f() { let = }", "const é = 2; var a: [int; é]; fn f() { let = }"),
    ] {
        assert_eq!(renamed(before, "é").as_deref(), Ok(after));
    }
}

#[test]
fn a_rename_that_would_break_something_is_refused() {
    for (marked, new, why) in [
        ("var ‸a = 1", "two words", "cannot be a name"),
        ("var ‸a = 1", "while", "cannot be a name"),
        ("var ‸a = 1", "", "cannot be a name"),
        ("var ‸a = 1; var b = 2", "b", "`b` is declared twice"),
        ("var ‸a = 1; fn f(b: int) { print(a + b) }", "b", "would hide another"),
        ("var a = 1; fn f(‸b: int) { print(a + b) }", "a", "would hide another"),
        ("query ‸f(x: int) -> int { return 0 }; fn g() { print(abs(1)) }", "abs", "would hide another"),
        ("var ‸a = 1\nfn f() { print(a +) }", "b", "at a.cw:2 is not known while there are errors"),
        ("event ‸Go; script M { on Go { } }", "Tick", "would hide another"),
        ("fn f() { ‸print(1) }", "say", "no name here"),
    ] {
        let refusal = renamed(marked, new).unwrap_err();
        assert!(refusal.contains(why), "{marked}: {refusal}");
    }
}

#[test]
fn what_outlives_the_program_gets_a_warning() {
    let mut editor = Editor::with(&[("a.cw", "script A { saved var gold = 0 }")]);
    let range = editor.ask("prepareRename", "a.cw", "go‸ld", json!({})).unwrap();
    assert_eq!(editor.shown("a.cw", &range), "a.cw:1 gold");
    rename(&mut editor, "a.cw", "go‸ld", "coins").unwrap();
    let warning = editor.heard.iter().find(|message| message["method"] == "window/showMessage").unwrap();
    assert!(warning["params"]["message"].as_str().unwrap().contains("`was gold`"));
}

const LIBRARY: &str = "const SIZE = 2
enum Rune { Red, Blue }
struct Loot { worth: int, rune: Rune }
event Hit(amount: int)
action type Style(pace: int)
action Calm(speed: int) : Style { print(speed) }
query double_of(number: int) -> int { return number * 2 }
var total = 0
script Counter {
  param limit = 3
  var count = 0
  event Reached(score: int)
  fn bump(by: int) { count += by; if count >= limit { emit Reached(count) } }
  state Idle { }
}";
const GAME: &str = "fn show(loots: [Loot; SIZE]) { print(loots[1].worth); print(loots[0].rune == Rune.Blue) }
script Main {
  embed runes = Counter(limit: 2)
  param style: Style = Calm
  on Start {
    spawn Counter(limit: 9) on @other
    runes.bump(by: double_of(number: 1))
    show([Loot(worth: 4, rune: Rune.Blue); SIZE])
    emit Hit(amount: 5)
    wait for Hit(amount) where amount > 1
    wait style(pace: amount)
    wait Calm(speed: runes.count + Counter(@other).limit + total)
    go Done
  }
  on Hit(amount) where amount >= 5 { total += amount; print(runes.in_state(Idle)) }
  on runes.Reached(score) where score > 0 { print(score) }
  state Waiting { }
  state Done { on Enter { print(in_state(Done)) } }
}";

fn with_graph() -> Editor {
    let editor = Editor::with(&[("library.cw", LIBRARY), ("game.cw", GAME)]);
    assert_eq!(editor.cuewire(&["graph", "game.cw", "--with", "library.cw", "-o", "game.cwg"]).status, 0);
    std::fs::remove_file(editor.path("game.cw")).unwrap();
    editor
}

#[test]
fn every_name_is_renamed_in_a_graph_too() {
    let mut editor = with_graph();
    let run = |editor: &Editor| editor.cuewire(&["run", "--backend", "interp", "."]);
    let before = run(&editor);
    assert_eq!((before.status, before.stdout.lines().count()), (0, 7), "{before:?}");
    let in_text = "SIZE Rune Blue Loot worth rune Hit amount Style pace Calm speed double_of number total Counter limit \
        count Reached score bump by Idle";
    let in_graph =
        ["show", "loots", "runes", "style", "Done"].map(|old| ("game.cwg", old, format!("\"name\": \"‸{old}\"")));
    let in_text = in_text.split_whitespace().map(|old| ("library.cw", old, format!("‸{old}")));
    for (file, old, marked) in in_text.chain(in_graph) {
        rename(&mut editor, file, &marked, &format!("é{}", old.to_uppercase()))
            .unwrap_or_else(|why| panic!("{old}: {why}"));
        assert_eq!(run(&editor), before, "after renaming {old}");
    }
}

#[test]
fn nodes_that_are_not_compiled_are_renamed_or_refused() {
    let graph = r#"{"cuewire_graph": 1, "future": 1, "nodes": {"loose": {"type": "call", "name": "ping", "values": {"times": 1}}}}"#;
    let mut editor = Editor::with(&[("a.cw", "fn ping(times: int) { }"), ("b.cwg", graph)]);
    rename(&mut editor, "a.cw", "‸times", "count").unwrap();
    rename(&mut editor, "a.cw", "‸ping", "pong").unwrap();
    let graph: Value = serde_json::from_str(&editor.text("b.cwg")).unwrap();
    assert_eq!(graph["nodes"]["loose"], json!({"type": "call", "name": "pong", "values": {"count": 1}}));
    assert_eq!(graph["future"], 1);
    editor.write("c.cw", "script C { fn pong() { } }");
    assert!(rename(&mut editor, "a.cw", "‸pong", "pang").unwrap_err().contains("node `loose`"));
}

#[test]
fn a_scenes_input_is_renamed_on_its_pins() {
    let mut editor = Editor::with(&[]);
    ["examples/time", "library"].into_iter().for_each(|folder| editor.copy_in(&root().join(folder)));
    editor.write("cuewire.toml", "");
    rename(&mut editor, "ambush.cwg", "\"name\": \"‸bandit", "robber").unwrap();
    assert!(!editor.text("ambush.cwg").contains("\"bandit\""));
    assert_eq!(editor.cuewire(&["check", "."]).stderr, "");
}

#[test]
fn placements_are_renamed_in_every_form_that_a_scene_has() {
    let script = "enum Rune { Red, Blue }\nstruct Loot { worth: int }\nconst TEN = 10\n\
        script Pot { param rune: Rune; param loot: Loot; on Start { print(int(rune) + loot.worth) } }";
    let json = r#"[{"path": "😀 Pot", "script": "Pot", "params": {"rune" : "Blue", "loot": {"worth": 1}}},
        {"path": "rune", "scripts": [{"script": "Pot", "params": {"rune": "Rune.Blue", "loot": {}}}, "Pot(Rune.Red, Loot(TEN))"]}]"#;
    let csv = "path,scripts\r\nworth,\"Pot(rune: Rune.Blue, loot: Loot(worth: 5))\"\r\nlast,\r\n";
    let project = "scenes = [\"a.json\", \"b.csv\"]";
    let mut editor = Editor::with(&[("cuewire.toml", project), ("a.cw", script), ("a.json", json), ("b.csv", csv)]);
    for (old, new) in
        [("Rune", "É"), ("Blue", "B"), ("Loot", "L"), ("worth", "w"), ("TEN", "T"), ("Pot", "P"), ("rune", "r")]
    {
        rename(&mut editor, "a.cw", &format!("‸{old}"), new).unwrap();
        let ran = editor.cuewire(&["run", "--backend", "interp"]);
        assert_eq!(ran.stdout, "2\n1\n10\n6\n", "{old}: {}", ran.stderr);
    }
    assert!(
        editor
            .text("a.json")
            .starts_with(r#"[{"path": "😀 Pot", "script": "P", "params": {"r" : "B", "loot": {"w": 1}}},"#)
    );
    assert_eq!(editor.text("b.csv"), "path,scripts\r\nworth,\"P(r: É.B, loot: L(w: 5))\"\r\nlast,\r\n");
}

#[test]
fn a_name_in_a_binary_scene_is_refused() {
    let json = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "pot", "extras": {"script": "Pot"}}]}"#;
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let [version, whole, part] = [2, json.len() + 20, json.len()].map(|number| (number as u32).to_le_bytes());
    let mut editor = Editor::with(&[("cuewire.toml", "scenes = [\"a.glb\"]"), ("a.cw", "script Pot { }")]);
    editor.write("a.glb", [b"glTF", &version, &whole, &part, b"JSON", json.as_bytes()].concat());
    assert!(
        rename(&mut editor, "a.cw", "‸Pot", "Pan")
            .unwrap_err()
            .contains("a.glb:1 names `Pot`, and it is a binary file")
    );
}
