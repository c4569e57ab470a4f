//! What a reload does with handlers that are waiting.

use crate::common::world::Log;
use crate::game::{Game, back_ends, check_reload};
use cuewire::runtime::{Action, Config, Object, Stage};
use std::sync::mpsc::channel;

const SLEEPER: &str = "script Main {
      on Start {
        let began = frame()
        defer { print(\"old defer\") }
        print(\"began\")
        wait seconds(1)
        print(\"{began} to {frame()}\")
      }
    }";

#[test]
fn a_wait_goes_on_with_its_time_and_locals_whatever_changes_around_it() {
    let edits = [
        ["script Main {", "script Main {\n on Tick ignore where frame() == 3 { wait frames(1); print(\"other\") }"],
        ["print(\"began\")", "print(\"changed\")\nwait frames(7)"],
        ["old defer", "new defer"],
        ["{began} to", "from {began} to"],
    ];
    check_reload(SLEEPER, &edits, &[], &["other", "from 1 to 5", "new defer"]);
}

#[test]
fn a_wait_whose_length_is_edited_keeps_the_time_that_it_has_left() {
    check_reload(SLEEPER, &[["seconds(1)", "seconds(60)"]], &[], &["1 to 5", "old defer"]);
}

#[test]
fn a_start_whose_wait_is_gone_is_cancelled_under_the_old_code_and_run_again() {
    let report = ["restarted: the handler `on Start` of `Main`: its wait is gone, or cannot be told from another"];
    check_reload(
        SLEEPER,
        &[["wait seconds(1)", "wait frames(1)"], ["old defer", "new defer"]],
        &report,
        &["old defer", "began", "2 to 3", "new defer"],
    );
}

#[test]
fn a_local_that_the_old_code_did_not_keep_is_not_made_up() {
    let edits = [["print(\"began\")", "let roll = random_int(7, 7)"], ["{began} to", "{roll} to"]];
    let report = [
        "restarted: the handler `on Start` of `Main`: it needs `roll` from before its wait, but the old code did not keep it",
    ];
    check_reload(SLEEPER, &edits, &report, &["old defer", "7 to 6", "old defer"]);
}

#[test]
fn a_defer_that_was_never_reached_does_not_run() {
    let report =
        ["restarted: the handler `on Start` of `Main`: it has other `defer`s or `background`s before its wait"];
    check_reload(
        SLEEPER,
        &[["print(\"began\")", "defer { print(\"second\") }"]],
        &report,
        &["old defer", "2 to 6", "second", "old defer"],
    );
}

#[test]
fn another_handler_is_only_cancelled_and_an_enter_runs_again() {
    let old = "event Go()
        script Main {
          on Start { emit Go() }
          on Go ignore { defer { print(\"go ends\") }; wait seconds(1); print(\"late\") }
          state Idle { on Enter { print(\"enter\"); wait seconds(1) }; on Exit { print(\"exit\") } }
        }";
    let why = "its wait is gone, or cannot be told from another";
    let report = [
        format!("cancelled: the handler `on Go` of `Main`: {why}"),
        format!("restarted: the handler `on Enter in Idle` of `Main`: {why}"),
    ];
    check_reload(
        old,
        &[["wait seconds(1)", "wait frames(99)"]],
        &report.each_ref().map(String::as_str),
        &["go ends", "enter"],
    );
}

#[test]
fn two_waits_that_cannot_be_told_apart_are_neither() {
    let old = "script Main { on Start { print(\"start\")\n wait frames(3)\n wait frames(3)\n wait frames(3)\n } }";
    let mut game = Game::load(&back_ends(old)[0]);
    game.spawn_main();
    game.frames(5);
    let report = game.reload(&back_ends(&old.replace(" } }", " wait frames(3)\n } }"))[0]);
    assert!(report.len() == 1 && report[0].starts_with("restarted"), "{report:?}");
}

#[test]
fn loops_tracks_and_actions_go_on_where_they_are() {
    let old = "action count(to: int, word: string) { for i in 0..to { wait frames(2); print(\"{word} {i}\") } }
        script Main {
          on Start {
            together {
              track { wait count(2, \"a\") }
              track { wait seconds(0.75); print(\"b\") }
            }
            print(\"done\")
          }
        }";
    let edits = [
        ["{word} {i}", "{word}{i}"],
        ["track { wait count(2, \"a\") }\n", ""],
        ["print(\"b\") }", "print(\"B\") }\ntrack { wait count(2, \"a\") }"],
    ];
    check_reload(old, &edits, &[], &["a0", "B", "a1", "done"]);
    let report =
        ["restarted: the handler `on Start` of `Main`: its `together` or `race` has a track that never started"];
    check_reload(
        old,
        &[["print(\"b\") }", "}\ntrack { wait until frame() > 5; print(\"c\") }"]],
        &report,
        &["a 0", "a 1", "c", "done"],
    );
}

#[test]
fn events_that_a_queue_holds_are_kept() {
    let old = "event Job(id: int)
        script Main {
          on Start { emit Job(1); emit Job(2); emit Job(3) }
          on Job(id) queue(2) { wait frames(2); print(id) }
        }";
    check_reload(
        old,
        &[["Job(id: int)", "Job(id: long, more: float = 0)"], ["queue(2)", "queue(5)"]],
        &[],
        &["1", "2", "3"],
    );
}

#[test]
fn a_native_action_keeps_its_handle_or_is_cancelled_once() {
    let old = "native action walk(to: object) -> int
        script Main { on Start { let steps = wait walk(self); print(steps) } }";
    let versions = [
        old.to_owned(),
        old.replace("{ on Start {", "{ var _pad: [long; 9]; on Start { print(0);"),
        old.replace("wait walk(self)", "5"),
    ];
    let [old, moved, gone] = versions.each_ref().map(|text| back_ends(text));
    for ((old, moved), gone) in old.iter().zip(&moved).zip(&gone) {
        let (sender, started) = channel();
        let mut game = Game::with(&Config::default(), old, |world, _| {
            let cancel = |stage: &Stage, _: Action<i32>| stage.host::<Log>().unwrap().push("cancelled");
            world
                .bind_action(
                    "walk",
                    move |_: &Stage, action: Action<i32>, _: Object| sender.send(action).unwrap(),
                    cancel,
                )
                .unwrap();
        });
        (0..2).for_each(|_| _ = game.spawn_main());
        game.frames(1);
        game.reload(moved);
        game.world.finish(started.recv().unwrap(), 11);
        assert_eq!(game.frames(1), ["11"]);
        game.reload(gone);
        game.world.finish(started.recv().unwrap(), 12);
        assert_eq!(game.frames(2), ["cancelled", "5"]);
    }
}
