//! `cuewire fuzz`, as a user runs it.

mod common;

use common::planted::BUGS;
use common::{cuewire, cuewire_in, root};
use serde_json::Value;

const DOORS: &str = "event Knock(who: object, times: int)
event Share(among: int)
native query price(of: name) -> int
script Door {
  param patience = 3
  var knocks: list<int, 2>
  on Knock(times) where times > patience { knocks.push(times) }
  on Share(among) { print(100 / among) }
  on Share { if price(\"key\") == 77 { assert(false) } }
}";

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_seed_gives_the_same_clean_report_on_any_number_of_workers() {
    let [one, three] = ["1", "3"].map(|jobs| {
        let ran = cuewire(&["fuzz", "--seed", "7", "--count", "40", "--jobs", jobs, "--message-format", "json"]);
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
        json_lines(&ran.stdout).remove(0)
    });
    assert_eq!((&one["trials"], &one["differences"], &one["past_limit"]), (&40.into(), &0.into(), &0.into()));
    assert!(one["coverage"] == three["coverage"] && one["coverage"]["IR operations"]["Arithmetic"].as_u64() > Some(20));
}

#[test]
fn each_fault_in_a_users_scripts_comes_with_a_replay_that_meets_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my doors.cw"), DOORS).unwrap();
    let run = |args: &[&str]| cuewire_in(folder.path(), &[args, &["--message-format", "json"]].concat());
    let ran = run(&["fuzz", "my doors.cw", "--seed", "1", "--count", "60"]);
    let faults = json_lines(&ran.stderr);
    let found: Vec<String> = faults
        .iter()
        .map(|fault| format!("{} {} {}", fault["line"], fault["code"], fault["test"].is_string()))
        .collect();
    // Only a host can make `price` give 77.
    assert_eq!(found, [r#"7 "overflow" true"#, r#"8 "div_zero" true"#, r#"9 "assert" false"#]);
    assert_eq!((ran.status, &json_lines(&ran.stdout)[0]["differences"]), (3, &0.into()));
    for fault in faults {
        let meets_it = |args: &[&str]| json_lines(&run(args).stderr).iter().any(|met| met["line"] == fault["line"]);
        let replay = shlex::split(fault["replay"].as_str().unwrap()).unwrap();
        assert!(meets_it(&replay[1..].iter().map(String::as_str).collect::<Vec<_>>()), "{fault}");
        assert!(fault["steps"].as_array().unwrap().len() <= 6, "{fault}");
        if let Some(test) = fault["test"].as_str() {
            std::fs::write(folder.path().join("test.cw"), test).unwrap();
            assert!(meets_it(&["test", "my doors.cw", "test.cw"]), "{fault}");
        }
    }
}

#[test]
fn scripts_with_no_faults_are_clean_and_broken_ones_are_not_run() {
    let ran = common::cuewire_on(
        "event Hit(n: int)\nscript Pot { on Hit(n) where n != 0 { print(9 / n) } }",
        &["fuzz", "--count", "20"],
    );
    assert!(ran.status == 0 && ran.stdout.contains("the back ends agree; 0 faults found"), "{ran:?}");
    let level =
        cuewire(&["fuzz", "examples/level/cube.cwg", "examples/level/doors.cw", "--seed", "1", "--count", "20"]);
    assert!(level.stdout.contains("the back ends agree") && level.stderr.contains("fault[no_object]"), "{level:?}");
    assert_eq!(cuewire(&["fuzz", "tests/messages/graph_errors.cwg"]).status, 1);
    assert_eq!(cuewire(&["fuzz", "--time", "1", "--count", "1"]).status, 2);
}

#[test]
fn large_state_long_waits_and_runaways_are_no_difference() {
    let scripts = [
        (
            "var grid: [float; 9000000]\nscript A { var rows: list<vec3, 9999>; on Tick { grid[1] += 1; rows.clear() } }",
            "0 faults",
        ),
        ("script Main { on Start { wait seconds(60); assert(false) } }", "1 fault"),
        ("script Main { var none_left: list<int, 1>; on Tick { while true { none_left.pop() } } }", "2 faults"),
        ("fn unused() { }", "no handler ran"),
    ];
    for (source, expected) in scripts {
        let count = if source.contains("wait") { "30" } else { "1" };
        let ran = common::cuewire_on(source, &["fuzz", "--seed", "1", "--count", count, "--budget", "300000"]);
        assert!(ran.stdout.contains("the back ends agree") && ran.stdout.contains(expected), "{source}: {ran:?}");
    }
}

#[test]
fn each_planted_bug_has_its_one_place_in_the_source() {
    for [name, file, right, _] in BUGS {
        assert_eq!(std::fs::read_to_string(root().join("src").join(file)).unwrap().matches(right).count(), 1, "{name}");
    }
}
