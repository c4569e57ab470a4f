use crate::client::Client;
use crate::common::{copy_the_level, cuewire_in, cuewire_on};
use serde_json::json;
use std::fs;

const COUNTER: &str = "
script Main {
  var count = 0
  on Tick {
    count += random_int(1, 9) // tick
    print(count)
  }
}";

#[test]
fn scripts_that_do_not_compile_fail_the_launch_with_their_errors() {
    let mut client = Client::adapter("script Main { on Start { print(nothing) } }", "none".as_ref());
    let why = client.refusal("launch", json!({"program": "main.cw", "cwd": client.folder.path()}));
    assert!(why.contains("`nothing`") && client.said.contains("main.cw:1:32"), "{why}\n{}", client.said);
    assert!(client.refusal("launch", json!({"cwd": "/no/such/folder"})).contains("/no/such/folder"));
}

#[test]
fn it_runs_without_debugging() {
    let mut client = Client::adapter(COUNTER, "none".as_ref());
    client.ask(
        "launch",
        json!({"program": "main.cw", "cwd": client.folder.path(), "noDebug": true, "args": ["--frames", "2"]}),
    );
    assert_eq!(client.event("exited")["exitCode"], 0);
    assert_eq!(client.said, cuewire_on(COUNTER, &["run", "--frames", "2"]).stdout);
}

#[test]
fn a_project_runs_as_it_does_with_no_debugger() {
    let mut client = Client::adapter("", "none".as_ref());
    fs::remove_file(client.folder.path().join("main.cw")).unwrap();
    copy_the_level(client.folder.path());
    client.start(json!({"args": ["--frames", "200"]}));
    assert_eq!(client.finish("configurationDone"), 0);
    assert_eq!(client.said, cuewire_in(client.folder.path(), &["run", "--frames", "200"]).stdout);
    assert!(client.said.lines().count() > 3);
}

#[test]
fn a_run_that_is_debugged_can_be_recorded_and_its_replay_debugged_from_the_recorded_text() {
    let mut client = Client::adapter(COUNTER, "none".as_ref());
    client.start(json!({"program": "main.cw", "args": ["--frames", "3", "--record", "run.cwr"]}));
    client.break_at(&[("tick", json!({"hitCondition": "3"}))]);
    client.go("configurationDone");
    let count = client.evaluate("count");
    assert_eq!(client.finish("continue"), 0);

    let mut replay = Client::adapter(COUNTER, "none".as_ref());
    fs::write(replay.folder.path().join("main.cw"), "// Edited since.").unwrap();
    replay.start(json!({"replay": client.folder.path().join("run.cwr"), "program": "."}));
    assert_eq!(
        replay.break_at(&[("tick", json!({"condition": "frame() == 3"}))])[0]["message"],
        "the game runs another version of this file"
    );
    assert_eq!([replay.go("configurationDone"), replay.evaluate("count")], ["tick", &count]);
    let source = replay.frames()[0]["source"].clone();
    assert_eq!(
        replay.ask("source", json!({"source": source, "sourceReference": source["sourceReference"]}))["content"],
        COUNTER
    );
    assert_eq!(replay.finish("continue"), 0);
    assert!(replay.said.contains("3 frames played as recorded"), "{}", replay.said);
}

#[test]
fn breakpoints_follow_a_hot_reload() {
    let mut client = Client::adapter(COUNTER, "none".as_ref());
    client.start(json!({"program": "main.cw", "args": ["--watch", "--dt", "0.005"]}));
    client.break_at(&[("tick", json!({"condition": "count < 0"}))]);
    client.ask("configurationDone", json!({}));
    client.script = COUNTER.replace("    count += random_int(1, 9)", "\n    count -= 1000000");
    fs::write(client.folder.path().join("main.cw"), &client.script).unwrap();
    assert_eq!(client.event("breakpoint")["breakpoint"]["line"], client.line("tick"));
    client.event("stopped");
    assert_eq!(client.stack(), ["Main: on Tick (@main) @ tick"]);
}

#[test]
fn a_pause_stops_a_loop_that_never_ends() {
    let script = "script Main { on Start {\n  print(1)\n  while true { } // spin\n} }";
    let mut client = Client::adapter(script, "none".as_ref());
    client.start(json!({"program": "main.cw", "args": ["--budget", "0"]}));
    client.ask("configurationDone", json!({}));
    client.event("output");
    assert_eq!(client.refusal("stackTrace", json!({"threadId": 1})), "notStopped");
    assert_eq!(client.go("pause"), "spin");
    assert!(client.refusal("goto", json!({})).contains("not a request"));
    client.ask("disconnect", json!({}));
    client.event("terminated");
    assert_eq!(client.next(), None);
}

#[test]
fn lines_and_columns_may_count_from_zero() {
    let mut client = Client::adapter(COUNTER, "none".as_ref());
    client.ask("initialize", json!({"adapterID": "cuewire", "linesStartAt1": false, "columnsStartAt1": false}));
    client.start(json!({"program": "main.cw"}));
    let path = client.folder.path().join("main.cw");
    client.ask("setBreakpoints", json!({"source": {"path": path}, "breakpoints": [{"line": 4}]}));
    client.go("configurationDone");
    let top = client.frames().remove(0);
    assert_eq!([&top["line"], &top["column"], &top["source"]["path"]], [&json!(4), &json!(4), &json!(path)]);
}
