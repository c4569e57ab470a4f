//! What is offered in half-written statements.

use crate::editor::Editor;
use serde_json::{Value, json};

const LIBRARY: &str = "
/// Plays an animation.
native fn play(target: object, anim: name<animation>, speed: float = 1)
native action walk(to: vec3)
event Hit(who: object, größe: int)
struct Loot { kind: name, at: vec3 }
enum Rune { Red, Blue }
script Counter {
  param limit = 3
  var count = 0
  event Reached(n: int)
  fn bump() { emit Reached(count) }
  state Idle { }
}";
const SCENE: &str = r#"[{"path": "hall/lever"}, {"path": "hall/big door"}, {"path": "yard/lamp"}, {"path": "hall/lamp"},
    {"name": "swing", "kind": "animation"}, {"name": "slam", "kind": "animation"}]"#;

fn project() -> Editor {
    Editor::with(&[("cuewire.toml", "scenes = [\"a.json\"]"), ("a.json", SCENE), ("library.cw", LIBRARY)])
}

fn items(editor: &mut Editor, marked: &str) -> Vec<Value> {
    editor.set("a.cw", &marked.replace('‸', ""));
    editor.ask("completion", "a.cw", marked, json!({})).unwrap()["items"].as_array().unwrap().clone()
}

fn labels(editor: &mut Editor, marked: &str) -> String {
    Vec::from_iter(items(editor, marked).iter().map(|item| item["label"].as_str().unwrap())).join(" ")
}

fn in_script(member: &str) -> String {
    let members =
        "  embed runes = Counter()\n  var loot: Loot\n  var all: list<Loot, 4>\n  state Open { }\n  state Shut { }";
    format!("script A {{\n{members}\n  {member}\n  fn after() {{ }}\n}}\n")
}

fn in_handler(statement: &str) -> String {
    in_script(&format!("on Start {{\n    let é = \"😀\"; {statement}\n    let later = 1\n  }}"))
}

#[test]
fn each_place_gets_just_what_fits_there() {
    let mut editor = project();
    let statements = [
        ("loot.‸", "kind at"),
        ("loot.at.‸ = 1", "x y z"),
        ("print(all[0].k‸", "kind at"),
        ("if loot.‸", "kind at"),
        ("if loot.‸ { print(1) }", "kind at"),
        ("print(\"at {loot.‸", "kind at"),
        ("print(\"at {loot.‸}\")", "kind at"),
        ("if true { print(loot.‸", "kind at"),
        ("all[loot.‸", "kind at"),
        ("all.‸", "len contains push pop remove_at clear"),
        ("let r = Rune.‸", "Red Blue"),
        ("match Rune.Red { Rune.‸ }", "Red Blue"),
        ("runes.‸", "bump count limit in_state"),
        ("print(Counter(self).‸)", "bump count limit in_state"),
        ("print(runes.in_state(‸", "Idle"),
        ("go ‸", "Open Shut"),
        ("go Sh‸ut", "Open Shut"),
        ("spawn ‸", "A Counter"),
        ("spawn Counter(li‸: 2)", "limit"),
        ("wait ‸", "walk frames seconds until for signal"),
        ("wait for Hit(who, ‸", "who größe"),
        ("print(@l‸", "@\"hall/big door\" @\"hall/lamp\" @lever @\"yard/lamp\""),
        ("print(@\"hall/l‸\")", "@\"hall/lamp\" @\"hall/lever\""),
        ("play(self, \"‸", "\"slam\" \"swing\""),
        ("play(self, \"sw‸\", 2)", "\"swing\""),
        ("print(\"loot.‸\")", ""),
        ("// loot.‸", ""),
        ("let x = 1.‸", ""),
        ("let ‸", ""),
    ];
    let members = [
        ("on ‸", "Hit Start Stop Tick runes"),
        ("on runes.‸", "Reached"),
        ("on Tick(‸) { }", "dt"),
        ("state B { on ‸ }", "Hit Start Stop Tick Enter Exit runes"),
        ("on Hit(who) where loot.‸", "kind at"),
        ("var x: ‸", "Loot Rune bool int long float double vec3 name object string"),
        ("var x: list<‸", "Loot Rune bool int long float double vec3 name object string"),
        ("fn f(a: Loot) { a.‸ }", "kind at"),
        ("tree T() { sequence { check loot.‸ } }", "kind at"),
        ("‸", "on param var saved const embed event state fn query action native tree"),
    ];
    let statements = statements.map(|(statement, expected)| (in_handler(statement), expected));
    let cases = statements.into_iter().chain(members.map(|(member, expected)| (in_script(member), expected)));
    let unfinished = ("fn f(a: Loot) {\n  if true {\n    a.‸".to_owned(), "kind at");
    let wrong = cases.chain([unfinished]).filter_map(|(text, expected)| {
        let found = labels(&mut editor, &text);
        (found != expected).then(|| format!("{}: {found}", text.lines().find(|line| line.contains('‸')).unwrap()))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[test]
fn the_nearest_names_come_first_and_natives_have_their_signatures() {
    let mut editor = project();
    let found = labels(&mut editor, &in_handler("pl‸"));
    assert!(found.starts_with("é after all loot runes A Counter"), "{found}");
    assert!(
        found.contains(" sqrt ") && found.contains(" while ") && !found.contains("later") && !found.contains("bump"),
        "{found}"
    );
    let play = items(&mut editor, &in_handler("pl‸")).into_iter().find(|item| item["label"] == "play").unwrap();
    assert_eq!(play["detail"], "native fn play(target: object, anim: name<animation>, speed: float = 1)");
    assert_eq!(play["documentation"], "Plays an animation.");
    assert_eq!(editor.shown("a.cw", &play["textEdit"]["range"]), "a.cw:8 pl");
    assert!(labels(&mut editor, &in_handler("play(self, ‸")).starts_with("é anim: speed: after"));
}

#[test]
fn a_path_replaces_all_of_its_reference() {
    let mut editor = project();
    for (typed, written) in
        [("print(@big‸)", "print(@\"hall/big door\")"), ("print(@\"hall/b‸x\")", "print(@\"hall/big door\")")]
    {
        let edit = items(&mut editor, &in_handler(typed))[0]["textEdit"].clone();
        editor.apply("a.cw", &json!([edit]));
        assert_eq!(editor.text("a.cw"), in_handler(written));
    }
    assert_eq!(labels(&mut Editor::with(&[]), "fn f() { print(@gate); print(@g‸) }"), "@gate");
}

#[test]
fn a_character_that_only_sometimes_starts_a_path_opens_no_list_elsewhere() {
    let mut editor = Editor::with(&[("a.cw", "const A = 4 /")]);
    let context = json!({"context": {"triggerKind": 2, "triggerCharacter": "/"}});
    assert_eq!(editor.ask("completion", "a.cw", "/‸", context).unwrap()["items"], json!([]));
}
