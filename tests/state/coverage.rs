//! `cuewire test --coverage`.

use crate::common::{Ran, cuewire_in, cuewire_on};
use serde_json::Value;
use std::fs;

const DOOR: &str = r#"event Knock(force: int)
action unused() {
  wait frames(1)
}
tree Guard() {
  selector {
    check frame() >= 0
    do unused_too()
  }
}
fn unused_too() { print(0) }
script Door {
  state Shut {
    on Knock(force) {
      if force > 5 { go Broken }
      go Open
    }
  }
  state Open { }
  state Broken { }
}
script House { embed front = Door(); embed back = Door() }
test "knocking" {
  spawn House() on @house
  emit Knock(1)
  if frame() < 0 { print("a test's own lines do not count") }
}
test "guarding" { wait Guard() }
"#;

fn covered(args: &[&str]) -> (Ran, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("door.cw"), DOOR).unwrap();
    let ran = cuewire_in(folder.path(), &[&["test", "--coverage", "door.cw"], args].concat());
    assert_eq!(ran.status, 0, "{ran:?}");
    (ran, fs::read_to_string(folder.path().join("lcov.info")).unwrap())
}

#[test]
fn it_lists_what_no_test_reaches_and_sums_embeds_and_tests() {
    let (ran, lcov) = covered(&[]);
    let listed = [
        "door.cw:20:9: the state `Broken` of `Door` was never entered",
        "door.cw:2:8: `unused` never ran",
        "door.cw:8:5: never reached: do unused_too()",
        "door.cw:11:4: `unused_too` never ran",
        "door.cw:15:22: never reached: go Broken",
        "reached 4 of 8 statements and nodes, 2 of 4 handlers and functions, 2 of 3 states",
    ];
    assert_eq!(Vec::from_iter(ran.stdout.split_once("\n\n").unwrap().1.lines()), listed);
    let records = [
        "TN:|SF:door.cw|FN:2,unused|FN:5,Guard|FN:11,unused_too|FN:14,Door: on Knock in Shut",
        "FNDA:0,unused|FNDA:1,Guard|FNDA:0,unused_too|FNDA:2,Door: on Knock in Shut|FNF:4|FNH:2",
        "DA:2,0|DA:3,0|DA:5,1|DA:6,1|DA:7,1|DA:8,0|DA:11,0|DA:13,2|DA:14,2|DA:15,2|DA:16,2|DA:19,2|DA:20,0",
        "LF:13|LH:8|end_of_record|",
    ];
    assert_eq!(lcov.replace('\n', "|"), records.join("|"));
}

#[test]
fn it_names_the_nodes_of_a_graph() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("door.cw"), &DOOR[..DOOR.find("test \"").unwrap()]).unwrap();
    fs::write(folder.path().join("tests.cw"), &DOOR[DOOR.find("test \"").unwrap()..]).unwrap();
    assert_eq!(cuewire_in(folder.path(), &["graph", "door.cw", "-o", "door.cwg"]).status, 0);
    let ran = cuewire_in(folder.path(), &["test", "door.cwg", "tests.cw", "--coverage", "--message-format", "json"]);
    let report: Value = serde_json::from_str(ran.stderr.lines().last().unwrap()).unwrap();
    let graph: Value = serde_json::from_slice(&fs::read(folder.path().join("door.cwg")).unwrap()).unwrap();
    let type_of = |missed: &Value| graph["nodes"][missed["node"].as_str().unwrap()]["type"].as_str().unwrap();
    let mut types = Vec::from_iter(report["never_reached"].as_array().unwrap().iter().map(type_of));
    types.sort_unstable();
    assert_eq!(types, ["call", "do", "function", "function", "go", "state", "wait_frames"], "{report}");
}

/// A mark that linking lost would be listed though it ran. So each line that prints a word must be listed unless it has.
#[test]
fn what_is_listed_is_just_what_did_not_run() {
    let source = r#"event Go()
        action step(n: int) -> bool { defer { print("a") }; wait frames(n); print("b"); return true }
        script Main {
          on Start {
            race {
              track { wait step(1); print("c") }
              track { wait for Go; print("d") }
              track { defer { print("e") }; wait until frame() > 50; print("f") }
            }
            together { track { print("g") }; track { wait seconds(0.1); print("h") } }
            for i in 0..2 { match i { 0 => print("i"); 1 => { print("j"); continue }; _ => print("k") } }
            while frame() < 0 { print("l") }
            if frame() < 0 { print("m") } else if frame() > 0 { print("n") } else { print("o") }
          }
          on Stop { print("p") }
        }
        test "all" { spawn Main() }"#;
    let (printed, listed) = (cuewire_on(source, &["run"]).stdout, cuewire_on(source, &["test", "--coverage"]).stdout);
    for letter in 'a'..='o' {
        let is_listed = listed.contains(&format!("never reached: print(\"{letter}\")"));
        assert_ne!(is_listed, printed.contains(letter), "{letter}\n{listed}");
    }
    assert!(listed.contains("`Main: on Stop` never ran") && listed.matches("never").count() == 7, "{listed}");
}

#[test]
fn the_example_level_passes_with_it() {
    let folder = tempfile::tempdir().unwrap();
    crate::common::copy_the_level(folder.path());
    let ran = cuewire_in(folder.path(), &["test", "--coverage=out/level.info"]);
    assert!(ran.status == 0 && ran.stdout.starts_with(&cuewire_in(folder.path(), &["test"]).stdout), "{ran:?}");
    assert!(fs::read_to_string(folder.path().join("out/level.info")).unwrap().contains("chest.cwg\nFN:"));
}

#[test]
fn wrong_usage_is_refused_before_any_test_runs() {
    let cases: [(&[&str], _); 3] =
        [(&["--coverage=script.cw"], 2), (&["--coverage", "--backend", "interp"], 2), (&["--coverage=script.cw/x"], 1)];
    for (args, status) in cases {
        let ran = cuewire_on(DOOR, &[&["test"], args].concat());
        assert_eq!((ran.status, &*ran.stdout), (status, ""), "{ran:?}");
    }
}

#[test]
fn a_handler_that_its_opening_if_turns_away_has_still_run() {
    let script = "event Hit(to: object)\nscript Main { on Hit(to) { if to == self { print(1); print(2) } } }\n\
        test \"missed\" { spawn Main() on @one; emit Hit(@other); wait frames(1) }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.cw"), script).unwrap();
    let ran = cuewire_in(folder.path(), &["test", "--coverage", "a.cw"]);
    let said = ran.stdout + &ran.stderr;
    assert!(
        said.contains("never reached: print(1)\n") && said.contains("1 of 3 statements and nodes, 1 of 1"),
        "{said}"
    );
}
