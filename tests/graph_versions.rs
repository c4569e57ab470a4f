//! `cuewire diff`, `merge` and `resolve`, alone and under Git.

mod common;

use common::c::succeeds;
use common::graph::{MAIN, graph};
use common::{CUEWIRE, Ran, cuewire_in, run};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

const NODES: &str =
    r#"a: call print; b: call print; a.x = "a"; b.x = "b"; one: literal; one.value = 1; two: literal; two.value = 2"#;

fn version(rest: &str) -> Value {
    graph(&format!("{MAIN}{NODES}\n{rest}"))
}

fn save(folder: &Path, name: &str, graph: &Value) {
    std::fs::write(folder.join(name), graph.to_string()).unwrap();
    assert_eq!(cuewire_in(folder, &["graph", name, "-o", name]).status, 0);
}

/// Merges into `out.cwg`.
fn merge(versions: [Value; 3], options: &[&str]) -> (tempfile::TempDir, Ran) {
    let (folder, names) = (tempfile::tempdir().unwrap(), ["base.cwg", "ours.cwg", "theirs.cwg"]);
    names.iter().zip(&versions).for_each(|(name, graph)| save(folder.path(), name, graph));
    let ran = cuewire_in(folder.path(), &[&["merge"], options, &names, &["-o", "out.cwg"]].concat());
    (folder, ran)
}

fn printed(folder: &Path, file: &str) -> String {
    let ran = cuewire_in(folder, &["run", file]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stdout.replace('\n', " ")
}

#[test]
fn a_diff_lists_nodes_pins_and_wires_and_moves_only_on_request() {
    let (folder, mut before, mut after) = (
        tempfile::tempdir().unwrap(),
        version("start -> a -> b; old: call random; b -> old"),
        version("start -> a -> new -> b; new: mystery; a.x = \"A\"; one => b.x; b -> nowhere"),
    );
    after["nodes"]["start"]["bypass"] = json!(true);
    (before["layout"], after["layout"]) = (json!({"one": {"x": 0, "y": 0}}), json!({"one": {"x": 0, "y": 500}}));
    save(folder.path(), "a.cwg", &before);
    save(folder.path(), "b.cwg", &after);
    let diff = |args: &[&str]| cuewire_in(folder.path(), &[&["diff"], args].concat());
    let (plain, with_moves) = (diff(&["a.cwg", "b.cwg"]), diff(&["a.cwg", "b.cwg", "--layout", "-o", "changes.svg"]));
    insta::assert_snapshot!("diff", with_moves.stdout);
    assert!(plain.status == 0 && with_moves.stdout.strip_prefix(&plain.stdout).unwrap().starts_with("~ layout one"));
    assert_eq!([["a.cwg"; 2], ["a.cwg", "b.cwg"]].map(|[a, b]| diff(&[a, b, "--exit-code"]).status), [0, 3]);

    let picture = std::fs::read_to_string(folder.path().join("changes.svg")).unwrap();
    let picture = roxmltree::Document::parse(&picture).unwrap();
    let colour =
        |meaning: &str| picture.descendants().find(|part| part.text() == Some(meaning)).unwrap().attribute("fill");
    for (node, meaning) in [("new", "added"), ("old", "removed"), ("a", "changed"), ("one", "moved")] {
        let group = picture.descendants().find(|part| part.attribute("id") == Some(&format!("node-{node}"))).unwrap();
        assert_eq!(group.children().find_map(|part| part.attribute("stroke")), colour(meaning), "{node}");
    }
}

#[test]
fn independent_edits_merge() {
    let base = version(r#"start -> a -> b; e: enum E {"variants": ["A"]}"#);
    let ours = version(
        r#"start -> o -> a -> b; o: call print; o.x = {"variant": "E.O"}; b.x = "B"; e: enum E {"variants": ["A", "O"]}"#,
    );
    let theirs = version(
        r#"start -> a -> b -> t; t: call print; t.x = {"variant": "E.T"}; one => a.x; e: enum E {"variants": ["A", "T"]}"#,
    );
    let (folder, ran) = merge([base, ours, theirs], &[]);
    assert_eq!((ran.status, printed(folder.path(), "out.cwg").as_str()), (0, "O 1 B T "));
}

#[test]
fn each_kind_of_conflict_holds_both_sides_and_compiles_only_once_resolved() {
    let with_c = "c: call print; c.x = \"c\"; start -> a -> c -> b";
    let conflicts = [
        ("value", "start -> a", "start -> a; a.x = 1", "start -> a; a.x = 2", ["1 ", "2 "]),
        ("wires", "start -> a", "start -> a; one => a.x", "start -> a; two => a.x", ["1 ", "2 "]),
        ("wires", "start -> a", "start -> a; one => a.x", "start -> a; a.x = 7", ["1 ", "7 "]),
        ("wires", "", "start -> a", "start -> b", ["a ", "b "]),
        ("deleted", with_c, "start -> a -> b", &format!("{with_c}; two => c.x"), ["a b ", "a 2 b "]),
        ("deleted", with_c, &format!("{with_c}; c.x = 3"), "start -> a -> b", ["a 3 b ", "a b "]),
    ];
    for (kind, base, ours, theirs, outcomes) in conflicts {
        for (side, outcome) in ["--ours", "--theirs"].into_iter().zip(outcomes) {
            let (folder, ran) = merge([base, ours, theirs].map(version), &[]);
            let merged: Value = serde_json::from_slice(&std::fs::read(folder.path().join("out.cwg")).unwrap()).unwrap();
            let kinds: Vec<&Value> =
                merged["conflicts"].as_object().unwrap().values().map(|found| &found["kind"]).collect();
            assert_eq!((ran.status, kinds), (1, vec![&json!(kind)]), "{ours} / {theirs}");
            let check = cuewire_in(folder.path(), &["check", "out.cwg"]);
            assert!(check.status == 1 && check.stderr.contains("error[conflict]"), "{}", check.stderr);
            assert_eq!(cuewire_in(folder.path(), &["resolve", side, "out.cwg"]).status, 0);
            assert_eq!(printed(folder.path(), "out.cwg"), outcome);

            let (folder, ran) = merge([base, ours, theirs].map(version), &[side]);
            assert_eq!((ran.status, printed(folder.path(), "out.cwg").as_str()), (0, outcome));
        }
    }
}

#[test]
fn conflicts_are_resolved_one_by_one() {
    let versions =
        ["", "a.x = 1; b.x = 1", "a.x = 2; b.x = 2"].map(|edits| version(&format!("start -> a -> b; {edits}")));
    let (folder, ran) = merge(versions, &[]);
    let id =
        |node: &str| ran.stdout.lines().find(|line| line.contains(node)).unwrap().split([' ', ':']).nth(1).unwrap();
    let resolve = |option: &str| cuewire_in(folder.path(), &["resolve", "out.cwg", option]);
    assert_eq!(resolve("--ours=nonsense").status, 2);
    let first = resolve(&format!("--theirs={}", id("`a`")));
    assert!(first.status == 1 && first.stdout.lines().count() == 1 && first.stdout.contains(id("`b`")));
    assert_eq!(resolve(&format!("--ours={}", id("`b`"))).status, 0);
    assert_eq!(printed(folder.path(), "out.cwg"), "2 1 ");
}

#[test]
fn a_list_in_conflict_keeps_both_sides_other_edits() {
    let lists = [
        (["A B C", "A X C", "A Y C"], ["A X C", "A Y C"]),
        (["A B C", "A C", "A Y C"], ["A C", "A Y C"]),
        (["A B C", "O A X C", "A Y C T"], ["O A X C T", "O A Y C T"]),
        (["A B C", "C B A", "A B C D"], ["C B A D", "A B C D"]),
    ];
    let with_variants =
        |names: &str| version(&format!(r#"e: enum E {{"variants": {}}}"#, json!(Vec::from_iter(names.split(' ')))));
    for (versions, outcomes) in lists {
        assert_eq!(merge(versions.map(with_variants), &[]).1.status, 1, "{versions:?}");
        for (side, outcome) in ["--ours", "--theirs"].into_iter().zip(outcomes) {
            let (folder, _) = merge(versions.map(with_variants), &[side]);
            let merged: Value = serde_json::from_slice(&std::fs::read(folder.path().join("out.cwg")).unwrap()).unwrap();
            assert_eq!(merged["nodes"]["e"], with_variants(outcome)["nodes"]["e"], "{versions:?} {side}");
        }
    }
    assert_eq!(merge(["A B C", "A X C", "A X C D"].map(with_variants), &[]).1.status, 0);
}

#[test]
fn an_edit_made_after_the_merge_is_not_overwritten() {
    let (folder, _) = merge(["", "a.x = 1", "a.x = 2"].map(|edit| version(&format!("start -> a; {edit}"))), &[]);
    let mut merged: Value = serde_json::from_slice(&std::fs::read(folder.path().join("out.cwg")).unwrap()).unwrap();
    merged["nodes"]["a"]["values"]["x"] = json!(3);
    save(folder.path(), "out.cwg", &merged);
    let refused = cuewire_in(folder.path(), &["resolve", "out.cwg", "--ours"]);
    assert!(refused.status == 2 && refused.stderr.contains("--edited"), "{}", refused.stderr);
    assert_eq!(cuewire_in(folder.path(), &["resolve", "out.cwg", "--edited"]).status, 0);
    assert_eq!(printed(folder.path(), "out.cwg"), "3 ");
}

#[test]
fn an_unreadable_side_leaves_the_output_alone() {
    let (folder, _) = merge(["", "", ""].map(version), &[]);
    let ours = std::fs::read(folder.path().join("ours.cwg")).unwrap();
    for damaged in [&ours[..ours.len() / 2], b""] {
        std::fs::write(folder.path().join("theirs.cwg"), damaged).unwrap();
        let ran = cuewire_in(folder.path(), &["merge", "base.cwg", "ours.cwg", "theirs.cwg", "-o", "ours.cwg"]);
        assert!(ran.status == 1 && ran.stderr.contains("theirs.cwg:"), "{}", ran.stderr);
        assert_eq!(std::fs::read(folder.path().join("ours.cwg")).unwrap(), ours);
    }
}

/// A shell that finds `cuewire`, and in which Git knows nothing of the user or of any other repository.
fn shell_in(folder: &Path, script: &str) -> Command {
    let path = format!("{}:{}", Path::new(CUEWIRE).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env_clear().env("PATH", path).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

fn script_in_the_manual(heading: &str) -> String {
    let page = std::fs::read_to_string(common::root().join("docs/merging.md")).unwrap();
    let section = page.split(&format!("## {heading}\n")).nth(1).unwrap();
    section.split("```sh\n").nth(1).unwrap().split("```").next().unwrap().into()
}

#[test]
fn the_script_for_perforce_takes_its_files_in_perforce_s_order() {
    let (folder, _) = merge(["", "a.x = 1", "a.x = 2"].map(|edit| version(&format!("start -> a; {edit}"))), &[]);
    let mut shell = shell_in(folder.path(), &script_in_the_manual("Perforce"));
    assert!(
        run(shell.args(["merge", "base.cwg", "theirs.cwg", "ours.cwg", "result"]))
            .stdout
            .contains("1 in ours and 2 in theirs")
    );
}

#[test]
fn git_merges_and_compares_graphs_when_set_up_as_the_manual_says() {
    let (folder, set_up) = (tempfile::tempdir().unwrap(), script_in_the_manual("Git"));
    let shell = |script: &str| shell_in(folder.path(), script);
    succeeds(&mut shell(&format!(
        "git init -qb base; git config user.name test; git config user.email test@example.com\n{set_up}"
    )));
    let commit = |checkout: &str, file: &str, sketch: &str| {
        succeeds(&mut shell(&format!("git checkout -q {checkout}")));
        save(folder.path(), file, &version(sketch));
        succeeds(&mut shell("git add -A; git commit -qm edit"));
    };
    commit("-b trunk", "my gate.cwg", "start -> a -> b");
    commit("-b first trunk", "my gate.cwg", "start -> a -> b; a.x = 1");
    commit("-b second trunk", "my gate.cwg", "start -> a -> b; b.x = 2");
    commit("-b rival trunk", "my gate.cwg", "start -> a -> b; a.x = 3");
    assert!(succeeds(&mut shell("git diff trunk first")).contains("~ pin a (call print).x: \"a\" -> 1"));

    // The two edits are on neighbouring lines, which a merge of text would refuse.
    succeeds(&mut shell("git checkout -q first; git merge -q --no-edit second"));
    assert_eq!(printed(folder.path(), "my gate.cwg"), "1 2 ");
    let conflicted = run(&mut shell("git merge --no-edit rival"));
    assert!(conflicted.status == 1 && conflicted.stdout.contains("is 1 in ours and 3 in theirs"), "{conflicted:?}");
    assert_eq!(succeeds(&mut shell("git status --porcelain")), "UU \"my gate.cwg\"\n");
    succeeds(&mut shell("git diff --cached; cuewire resolve 'my gate.cwg' --theirs; git commit -qam merged"));
    assert_eq!(printed(folder.path(), "my gate.cwg"), "3 2 ");

    // Two branches add one file, so there is no base.
    commit("-b left trunk", "new.cwg", "start -> a");
    commit("-b right trunk", "new.cwg", "a -> b");
    succeeds(&mut shell("git diff trunk; git merge -q --no-edit left"));
    assert_eq!(printed(folder.path(), "new.cwg"), "a b ");
}
