//! Errors as one types, and which files make a program.

use crate::editor::Editor;
use serde_json::json;

fn errors(editor: &mut Editor, name: &str) -> Vec<String> {
    let all = editor.diagnostics(name);
    all.iter()
        .map(|error| format!("{} {}", error["code"].as_str().unwrap(), editor.shown(name, &error["range"])))
        .collect()
}

#[test]
fn errors_come_and_go_with_the_buffer() {
    let mut editor = Editor::with(&[("a.cw", "")]);
    editor.set("a.cw", "\u{FEFF}fn f() { print(\"😀é\" + größe) }\r\nconst grösse = 1\r\nfn g() { let }\r\n");
    assert_eq!(errors(&mut editor, "a.cw"), ["unknown_name a.cw:1 größe", "syntax a.cw:3 }"]);
    editor.set("a.cw", "const speed = 1\nconst speed = sped\nfn f() { let idle = 1 }");
    let all = editor.diagnostics("a.cw");
    assert_eq!(editor.shown("a.cw", &all[0]["relatedInformation"][0]["location"]["range"]), "a.cw:1 speed");
    assert!(all[1]["message"].as_str().unwrap().ends_with("help: did you mean `speed`?"));
    assert_eq!([&all[1]["severity"], &all[2]["severity"], &all[2]["tags"]], [&json!(1), &json!(2), &json!([1])]);
    editor.close("a.cw");
    assert_eq!(errors(&mut editor, "a.cw"), [""; 0]);
}

#[test]
fn an_edit_shows_in_the_other_files_graphs_and_scenes_of_its_project() {
    let scene = "[\n{\"path\": \"pot\", \"script\": \"Pot\"}\n]";
    let mut editor = Editor::with(&[
        ("cuewire.toml", "scenes = [\"level.json\"]"),
        ("level.json", scene),
        ("lib/a.cw", "script Pot { }\nfn ping() { }"),
        ("game/b.cw", "fn f() { ping(); print(@pot) }"),
        (
            "game/c.cwg",
            "{\"cuewire_graph\": 1, \"nodes\": {\n\"e\": {\"type\": \"var\", \"name\": \"v\", \"as\": \"Gone\"}}}",
        ),
    ]);
    assert_eq!(
        errors(&mut editor, "game/c.cwg"),
        [r#"unknown_name game/c.cwg:2 {"type": "var", "name": "v", "as": "Gone"}"#]
    );
    editor.set("lib/a.cw", "enum Gone { A }\nfn pong() { print(@pan) }");
    assert_eq!(errors(&mut editor, "lib/a.cw"), ["unknown_asset lib/a.cw:2 @pan"]);
    assert_eq!(errors(&mut editor, "game/b.cw"), ["unknown_name game/b.cw:1 ping"]);
    assert_eq!(errors(&mut editor, "level.json"), ["unknown_name level.json:2 "]);
    assert_eq!(errors(&mut editor, "game/c.cwg"), [""; 0]);

    editor.set("game/new.cw", "fn ping() { }");
    assert_eq!(errors(&mut editor, "game/b.cw"), [""; 0]);
    editor.write("level.json", r#"[{"path": "pot"}, {"path": "pan"}]"#);
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert_eq!(errors(&mut editor, "lib/a.cw"), [""; 0]);
}

#[test]
fn an_unsaved_buffer_does_not_make_the_project_forget_what_a_path_meant() {
    let rows = |path: &str, other: &str| {
        format!(r#"[{{"path": "{path}", "guid": "g1"}}, {{"path": "{other}", "guid": "g2"}}]"#)
    };
    let script = "fn f() { print(@door) }";
    let mut editor =
        Editor::with(&[("cuewire.toml", "scenes = [\"a.json\"]"), ("a.json", &rows("door", "gate")), ("a.cw", script)]);
    editor.set("a.cw", &format!("{script} // edited"));
    assert_eq!(errors(&mut editor, "a.cw"), [""; 0]);
    editor.write("a.json", rows("old_door", "door"));
    editor.set("a.cw", &format!("{script} // edited again"));
    assert_eq!(errors(&mut editor, "a.cw"), ["moved_asset a.cw:1 @door"]);
    assert!(editor.cuewire(&["check"]).stderr.contains("moved_asset"));
}

#[test]
fn with_no_project_a_folder_is_one_program_unless_it_repeats_a_script() {
    let (uses, declares) = ("script Main { on Start { ping() } }", "fn ping() { }");
    let mut editor = Editor::with(&[("one/a.cw", uses), ("one/b.cw", declares), ("two/a.cw", uses)]);
    editor.write("two/b.cw", format!("{uses}\n{declares}"));
    ["one/a.cw", "two/a.cw"].into_iter().for_each(|name| editor.set(name, uses));
    assert_eq!(errors(&mut editor, "one/a.cw"), [""; 0]);
    assert_eq!(errors(&mut editor, "two/a.cw"), ["unknown_name two/a.cw:1 ping"]);
}

#[test]
fn a_buffer_with_no_file_is_a_program() {
    let mut editor = Editor::with(&[]);
    let document = json!({"uri": "untitled:Untitled-1", "version": 1, "text": "const A = 1\nconst B = A"});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    let found = editor.request(
        "textDocument/definition",
        json!({"textDocument": document, "position": {"line": 1, "character": 10}}),
    );
    assert_eq!(found.unwrap()["uri"], "untitled:Untitled-1");
}

#[test]
fn a_project_or_graph_that_cannot_be_read_is_said_once() {
    let mut editor = Editor::with(&[("cuewire.toml", "sauces = 1"), ("a.cw", "")]);
    editor.set("a.cw", "fn f() { elsewhere() }");
    let all = editor.diagnostics("a.cw");
    assert!(
        all.len() == 1 && all[0]["message"].as_str().unwrap().contains("cuewire.toml:1:1: unknown field `sauces`"),
        "{all:?}"
    );
    editor.write("cuewire.toml", "");
    editor.set("b.cwg", "{\"cuewire_graph\": 1,\n oops");
    assert_eq!(errors(&mut editor, "b.cwg"), ["unreadable_file b.cwg:2 "]);
    assert_eq!(errors(&mut editor, "a.cw"), [""; 0]);
}
