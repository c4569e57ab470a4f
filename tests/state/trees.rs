//! What reloads and snapshots do with trees that are running. `tests/time/trees` also does both to random trees.

use crate::common::world::Log;
use crate::game::{Game, back_ends, check_reload};
use cuewire::runtime::{Action, Config, Stage};
use std::sync::mpsc::channel;

fn with_main(trees: &str) -> String {
    let rest = r#"
        fn say(words: string) { print("{frame()} {words}") }
        action job(what: name, length: int) {
          say("{what} begins")
          defer { say("{what} is over") }
          wait frames(length)
        }
        script Main { on Start { let ok = wait Top(); say("gives {ok}") } }"#;
    format!("{trees}{rest}")
}

/// By frame 2, each branch has something to lose.
const BUSY: &str = r#"tree Top() {
      var runs = 0
      parallel(successes: 4, failures: 9) {
        sequence { invert { timeout(1) { keep_running } }; do say("timeout") }
        delay(0.75) { do say("delay") }
        repeat(3) { do { runs += 1; say("run {runs}") } }
        repeat { always_succeed { cooldown(1.25) { do say("cool") } } }
        repeat { once { do say("once") } }
        for length in [1, 5] { do job("item", length) }
      }
    }"#;

const REST_OF_BUSY: [&str; 6] = ["3 run 3", "4 delay", "5 timeout", "6 cool", "7 item is over", "7 gives true"];

#[test]
fn a_tree_keeps_its_timers_counters_memory_and_locals_through_a_reload() {
    let edits =
        [["var runs = 0", "var _more = [7; 9]\nvar runs = 50"], ["runs += 1;", "runs += 1; var _other = runs;"]];
    check_reload(&with_main(BUSY), &edits, &[], &REST_OF_BUSY);
}

#[test]
fn an_edited_time_or_count_holds_from_the_next_start_of_its_node() {
    let edits =
        [["timeout(1)", "timeout(9)"], ["delay(0.75)", "delay(9)"], ["repeat(3)", "repeat(9)"], ["(1.25)", "(9)"]];
    check_reload(&with_main(BUSY), &edits, &[], &REST_OF_BUSY);
}

#[test]
fn a_snapshot_of_a_tree_goes_on_in_a_new_world_on_every_back_end() {
    let programs = back_ends(&with_main(BUSY));
    for program in &programs {
        let mut game = Game::load(program);
        game.spawn_main();
        game.frames(2);
        let mut snapshot = vec![0; game.world.snapshot_size()];
        game.world.snapshot(&mut snapshot).unwrap();
        for mut other in programs.iter().map(Game::load) {
            other.world.restore(&snapshot, |_| {}).unwrap();
            assert_eq!(other.world.state_hash(), game.world.state_hash());
            assert_eq!(other.frames(5), REST_OF_BUSY);
        }
    }
}

const GUARD: &str = r#"tree Top() {
      reactive selector {
        sequence { check frame() > 99; do job("flight", 1) }
        sequence {
          do job("patrol", 3)
        }
      }
    }"#;

#[test]
fn a_running_leaf_goes_on_with_siblings_added_before_and_after_it() {
    let edits = [
        ["do job(\"patrol\", 3)", "do job(\"before\", 1)\ndo job(\"patrol\", 3)\ndo job(\"after\", 1)"],
        ["reactive selector {", "reactive selector {\nsequence { check frame() == 3; do say(\"looks\"); fail }"],
    ];
    let printed = ["3 looks", "4 patrol is over", "4 after begins", "5 after is over", "5 gives true"];
    check_reload(&with_main(GUARD), &edits, &[], &printed);
}

#[test]
fn a_running_leaf_goes_on_with_an_earlier_sibling_removed() {
    let old = r#"tree Top() { delay(0) { sequence { succeed; repeat { do job("lap", 3) } } } }"#;
    check_reload(&with_main(old), &[["succeed; ", ""]], &[], &["4 lap is over", "5 lap begins"]);
}

#[test]
fn an_edited_condition_takes_effect_at_the_next_tick() {
    let printed = ["3 flight begins", "3 patrol is over", "4 flight is over", "4 gives true"];
    check_reload(&with_main(GUARD), &[["> 99", "> 0"]], &[], &printed);
}

#[test]
fn a_memory_sequence_remembers_its_child_and_not_its_position() {
    let old = r#"tree Top() {
          reactive selector {
            reactive sequence { check frame() == 2; keep_running }
            memory sequence {
              do say("washes")
              do job("drying", 1)
            }
          }
        }"#;
    let edits = [["do say(\"washes\")", "do say(\"soaks\")\ndo say(\"washes\")"]];
    check_reload(&with_main(old), &edits, &[], &["3 drying begins", "4 drying is over", "4 gives true"]);
}

/// Gives what follows the reload, once it has checked that the handler had to start again.
#[track_caller]
fn restarted(old: &str, [from, to]: [&str; 2]) -> Vec<String> {
    assert!(old.contains(from), "there is no `{from}`");
    let [old, new] = [old, &old.replace(from, to)].map(|trees| back_ends(&with_main(trees)));
    let mut logs = Vec::new();
    for (old, new) in old.iter().zip(&new) {
        let (sender, started) = channel();
        let mut game = Game::with(&Config::default(), old, |world, _| {
            let cancel = |stage: &Stage, _: Action| stage.host::<Log>().unwrap().push("cancelled");
            world.bind_action("walk", move |_: &Stage, action: Action| sender.send(action).unwrap(), cancel).unwrap();
        });
        game.spawn_main();
        game.frames(2);
        let walks: Vec<Action> = started.try_iter().collect();
        let report = game.reload(new);
        assert!(report.len() == 1 && report[0].starts_with("restarted: the handler `on Start`"), "{report:?}");
        walks.into_iter().for_each(|walk| game.world.finish(walk, ()));
        logs.push(game.frames(2));
    }
    logs.dedup();
    assert_eq!(logs.len(), 1, "the back ends differ: {logs:?}");
    logs.remove(0)
}

const WALKER: &str = r#"native action walk()
    tree Top() { parallel { do walk(); do job("song", 9) } }"#;

#[test]
fn a_running_leaf_that_is_removed_is_cancelled_with_its_native_action_exactly_once() {
    assert_eq!(restarted(WALKER, ["do walk()", "succeed"]), ["cancelled", "2 song is over", "2 song begins"]);
}

#[test]
fn a_running_leaf_under_another_timeout_or_in_a_wider_parallel_starts_again() {
    for edit in [["do walk()", "timeout(9) { do walk() }"], ["do walk()", "do walk(); succeed"]] {
        assert_eq!(restarted(WALKER, edit), ["cancelled", "2 song is over", "2 song begins"]);
    }
}

#[test]
fn a_child_that_is_added_to_a_running_random_selector_waits_for_its_next_run() {
    let old = with_main("tree Top() { random selector { invert { do job(\"song\", 2) } } }");
    check_reload(&old, &[["2) } }", "2) }; succeed }"]], &[], &["3 song is over", "3 gives false"]);
}

#[test]
fn a_running_native_leaf_keeps_its_handle_through_a_reload() {
    let edited = WALKER.replace("do walk()", "sequence { do say(\"leaves\"); do walk(); do say(\"arrives\") }");
    let [old, new] = [WALKER, &edited].map(|trees| back_ends(&with_main(trees)));
    for (old, new) in old.iter().zip(&new) {
        let (sender, started) = channel();
        let mut game = Game::with(&Config::default(), old, |world, _| {
            let cancel = |_: &Stage, _: Action| panic!("it goes on");
            world.bind_action("walk", move |_: &Stage, action: Action| sender.send(action).unwrap(), cancel).unwrap();
        });
        game.spawn_main();
        game.frames(2);
        assert!(game.reload(new).is_empty());
        game.world.finish(started.try_recv().unwrap(), ());
        assert_eq!(game.frames(8), ["3 arrives", "10 song is over", "10 gives true"]);
    }
}

#[test]
fn memory_follows_its_node_when_one_like_it_is_added_before() {
    let source = with_main(
        r#"tree Greet(who: name) { once { do say("greets {who}") } }
        tree Top() {
          repeat(3) {
            sequence {
              once { do say("reward") }
              always_succeed { cooldown(9) { do say("shout") } }
              do Greet("ann")
            }
          }
        }"#,
    );
    let edits = [
        ["once { do say(\"reward", "once { do say(\"hello\") }\nonce { do say(\"reward"],
        ["always_succeed {", "cooldown(9) { do say(\"wave\") }\nalways_succeed {"],
        ["do Greet(", "do Greet(\"bob\")\ndo Greet("],
    ];
    check_reload(&source, &edits, &[], &["3 hello", "3 wave", "3 greets bob", "3 gives true"]);
}

#[test]
fn children_that_are_swapped_keep_their_results() {
    let [short, long] = ["sequence { do say(\"short\") }", "sequence { do frames(4); do say(\"long\") }"];
    let (before, after) = (format!("{short}\n{long}"), format!("{long}\n{short}"));
    let source = with_main(&format!("tree Top() {{ parallel {{\n{before}\n}} }}"));
    check_reload(&source, &[[&before, &after]], &[], &["5 long", "5 gives true"]);

    let [first, second] = ["do frames(4)", "do seconds(1)"];
    let (before, after) = (format!("{first}\n{second}"), format!("{second}\n{first}"));
    let source = with_main(&format!("tree Top() {{ random selector {{\n{before}\n}} }}"));
    check_reload(&source, &[[&before, &after]], &[], &["5 gives true"]);
}
