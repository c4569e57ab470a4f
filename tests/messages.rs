//! What errors and warnings look like: each script in `tests/messages` has a snapshot.

mod common;

use std::collections::BTreeSet;

#[test]
fn messages_read_as_in_their_snapshots() {
    for script in ["cw", "cwg"].into_iter().flat_map(|extension| common::files_in("tests/messages", extension)) {
        let name = script.file_name().unwrap().to_str().unwrap();
        let ran = common::cuewire_in(script.parent().unwrap(), &["run", "--budget", "100", name]);
        insta::assert_snapshot!(name.split('.').next().unwrap(), ran.stderr);
    }
}

#[test]
fn every_code_has_a_snapshot() {
    let read = |folder: &str, extension: &str| -> String {
        common::files_in(folder, extension).iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
    };
    let (source, snapshots) = (
        ["src/check", "src/syntax", "src/lower"].map(|folder| read(folder, "rs")).concat(),
        read("tests/snapshots", "snap"),
    );
    let calls = source.split(".error(").skip(1).chain(source.split(".warning(").skip(1));
    let codes: BTreeSet<&str> =
        calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next()).collect();
    let missing: Vec<&&str> = codes.iter().filter(|code| !snapshots.contains(&format!("[{code}]"))).collect();
    assert!(codes.len() > 30 && missing.is_empty(), "no snapshot shows {missing:?}");
}

#[test]
fn a_pasted_character_is_named_wherever_it_does_harm() {
    let graph = |node: &str| {
        let nodes =
            r#""main": {"type": "script", "name": "Main"}, "start": {"type": "on", "name": "Start", "in": "main"}"#;
        format!(
            "{{\"cuewire_graph\": 1, \"nodes\": {{{nodes},\n\"say\": {node}\n}},\n\"flow\": [{{\"from\": \"start.next\", \"to\": \"say.in\"}}]}}"
        )
    };
    let inputs = [
        ("a.cw", "fn f() { print(\"hi”) }".into(), "a curly quote"),
        ("a.cw", "var o = @“a b”".into(), "a curly quote"),
        ("a.cw", "fn f() { let\u{A0}x = 1; print(x) }".into(), "a non-breaking space"),
        ("a.cw", "var ab = 1; fn f() { print(a\u{200D}b) }".into(), "an invisible character"),
        ("a.cwg", graph("{\"type\": \"call”}"), "a curly quote"),
        ("a.cwg", graph("{\"type\": \"call\u{A0}\"}"), "a non-breaking space"),
        (
            "a.cwg",
            graph("{\"type\": \"call\", \"name\": \"print\", \"values\u{A0}\": {\"x\": 1}}"),
            "a non-breaking space",
        ),
    ];
    let in_windows_1252 = ("a.cw", b"var s = \x93hi\x94".to_vec(), "a curly quote");
    for (name, bytes, words) in
        inputs.map(|(name, text, words)| (name, String::into_bytes(text), words)).into_iter().chain([in_windows_1252])
    {
        let errors = cuewire::compile(cuewire::Sources::new().add(name, bytes)).finish().err().unwrap().to_string();
        assert!(errors.contains(words) && errors.matches("error[").count() == 1, "{errors}");
    }
}
