//! That nothing in a file, and no unsaved work, is lost on the way through the editor.

use crate::common::root;
use crate::served::{Served, folder_with};
use serde_json::{Value, json};
use std::fs;

const GRAPH: &str = r#"{
  "cuewire_graph": 1,
  "studio": {"id": 18446744073709551615},
  "nodes": {
    "say": {"type": "call", "name": "print", "mine": [2.0], "values": {"x": 1.0}}
  },
  "flow": [],
  "data": [],
  "layout": {
    "say": {"x": 0, "y": 0}
  }
}
"#;

/// Every number becomes a double, and one with no fraction loses its point.
fn through_javascript(value: &Value) -> Value {
    match value {
        Value::Number(number) => number
            .as_f64()
            .map(|number| if number.fract() == 0.0 { json!(number as i64) } else { json!(number) })
            .unwrap(),
        Value::Array(items) => items.iter().map(through_javascript).collect(),
        Value::Object(members) => {
            Value::Object(members.iter().map(|(key, member)| (key.clone(), through_javascript(member))).collect())
        }
        other => other.clone(),
    }
}

#[test]
fn a_save_changes_only_what_was_edited_whatever_the_encoding() {
    for (mark, line_end, is_utf16) in [("", "\n", false), ("\u{FEFF}", "\r\n", false), ("\u{FEFF}", "\r\n", true)] {
        let encoded = |text: &str| {
            let text = format!("{mark}{}", text.replace('\n', line_end));
            if is_utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() }
        };
        let folder = folder_with(&[("a b.cwg", &encoded(GRAPH))]);
        let served = Served::start(folder.path());
        let opened = served.open("a b.cwg");
        let mut graph = through_javascript(&opened["graph"]);
        graph["layout"]["say"]["x"] = 10.into();
        let saved = served.ask("save", json!({"path": "a b.cwg", "graph": graph, "replaces": opened["version"]}));
        assert_eq!(fs::read(folder.path().join("a b.cwg")).unwrap(), encoded(&GRAPH.replace("\"x\": 0", "\"x\": 10")));
        assert_eq!(served.ask("project", json!({}))["files"][0]["saved"], saved["version"]);
    }
}

#[test]
fn a_file_that_has_changed_or_is_read_only_is_not_replaced() {
    let folder = folder_with(&[("a.cwg", GRAPH.as_bytes())]);
    let (served, file) = (Served::start(folder.path()), folder.path().join("a.cwg"));
    let save = |replaces: &Value| {
        served.try_ask("save", json!({"path": "a.cwg", "graph": {"cuewire_graph": 1}, "replaces": replaces}))
    };
    let (before, changed) = (served.open("a.cwg")["version"].clone(), GRAPH.replace("1.0", "3.0"));
    fs::write(&file, &changed).unwrap();
    let refused = save(&before).unwrap();
    assert!(refused["is_saved"] == false && save(&Value::Null).unwrap()["is_saved"] == false);
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    assert_eq!(save(&refused["version"]).unwrap_err(), "`a.cwg` is read-only; check it out first");
    assert_eq!(fs::read_to_string(file).unwrap(), changed);
}

#[test]
fn a_draft_of_the_first_format_is_opened_and_checked_and_a_damaged_one_is_reported() {
    let draft = fs::read(root().join("tests/frozen/draft-1.draft")).unwrap();
    let folder = folder_with(&[
        ("main.cwg", br#"{"cuewire_graph": 1}"#),
        (".cuewire/drafts/old.draft", &draft),
        (".cuewire/drafts/cut.draft", &draft[..30]),
    ]);
    let served = Served::start(folder.path());
    let opened = served.open("main.cwg");
    assert_eq!(
        (&opened["draft"]["graph"]["nodes"]["say"]["name"], &opened["draft"]["base_version"]),
        (&json!("prnt"), &opened["version"])
    );
    let problem = &served.ask("check", json!({}))["problems"][0];
    assert_eq!([&problem["path"], &problem["node"], &problem["code"]], ["main.cwg", "say", "unknown_name"]);
    assert!(served.ask("project", json!({}))["trouble"].as_str().unwrap().contains("cut.draft"));
    served.ask("revert", json!({"path": "main.cwg"}));
    assert!(!folder.path().join(".cuewire/drafts/old.draft").exists());
}

#[test]
fn one_damaged_file_leaves_the_others_editable() {
    let folder = folder_with(&[
        ("a.cwg", b"{\"cuewire_graph\": 1,"),
        ("b.cw", b"fn fine() { print(1) }"),
        ("c.cw", b"fn broken( {"),
    ]);
    let served = Served::start(folder.path());
    assert_eq!(served.open("a.cwg")["trouble"], "this graph ends too early; the file may have been cut short");
    assert!(served.open("c.cw")["trouble"].as_str().unwrap().starts_with("line 1: "));
    assert_eq!(served.open("b.cw")["graph"]["nodes"].as_object().unwrap().len(), 2);
    assert!(
        served.ask("check", json!({}))["catalogue"].as_array().unwrap().iter().any(|entry| entry["name"] == "fine")
    );
}
