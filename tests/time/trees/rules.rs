//! The rules of trees that are easiest to get wrong, one at a time.

use crate::common::world::{Log, on_each_back_end};
use cuewire::runtime::{Action, Config, Object, Stage};
use std::sync::mpsc::channel;

const JOB: &str = r#"
    fn say(words: string) { print("{frame()} {words}") }
    action job(what: name, length: int, result: bool = true) -> bool {
      say("{what} begins")
      defer { say("{what} is over") }
      wait frames(length)
      return result
    }
    script Main { on Start { let ok = wait Top(); say("gives {ok}") } }"#;

/// Runs the tree `Top` for twenty frames of a second each.
#[track_caller]
fn check(trees: &str, expected: &[&str]) {
    on_each_back_end(&format!("{trees}\n{JOB}"), &Config::default(), |world, program, log| {
        world.load(program).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        (0..20).for_each(|_| world.frame(1.0).unwrap());
        assert_eq!(log.take().join(", "), expected.join(", "));
    });
}

#[test]
fn halting_resets_timers_and_counters() {
    // The guard halts them all in frame 3, each part of the way through. They start again in frame 4.
    let trees = r#"tree Top() {
      reactive selector {
        reactive sequence { check frame() == 3; keep_running }
        parallel(failures: 9) {
          sequence { invert { timeout(3) { keep_running } }; do say("timeout") }
          delay(4) { do say("delay") }
          sequence { do seconds(5); do say("seconds") }
          sequence { do frames(6); do say("frames") }
          repeat(3) { do say("repeat") }
          invert { retry(3) { always_fail { do say("retry") } } }
          sequence { parallel(successes: 2) { succeed; do frames(7); keep_running }; do say("parallel") }
        }
      }
    }"#;
    let expected = [
        "1 repeat, 1 retry, 2 repeat, 2 retry",
        "4 repeat, 4 retry, 5 repeat, 5 retry, 6 repeat, 6 retry",
        "7 timeout, 8 delay, 9 seconds, 10 frames, 11 parallel, 11 gives true",
    ];
    check(trees, &expected);
}

#[test]
fn a_guard_that_starts_running_halts_its_sibling_exactly_once() {
    let trees = r#"tree Top() {
      reactive sequence {
        selector { check frame() != 3; do job("guard", 3) }
        do job("sibling", 4)
      }
    }"#;
    let expected = [
        "1 sibling begins, 3 guard begins, 3 sibling is over",
        "6 guard is over, 6 sibling begins, 10 sibling is over, 10 gives true",
    ];
    check(trees, &expected);
}

#[test]
fn parallel_fails_as_soon_as_success_is_out_of_reach() {
    // `d` would succeed in frame 3, but is halted before its tick, and after `a`.
    let trees = r#"tree Top() {
      parallel(successes: 3, failures: 4) {
        do job("a", 9)
        do job("b", 1, false)
        do job("c", 2, false)
        sequence { do job("d", 2); do say("too late") }
      }
    }"#;
    let expected = [
        "1 a begins, 1 b begins, 1 c begins, 1 d begins",
        "2 b is over, 3 c is over, 3 a is over, 3 d is over, 3 gives false",
    ];
    check(trees, &expected);
}

#[test]
fn a_value_passes_through_three_levels_of_subtree() {
    // The input is a copy, so it stays 5. The output is in place, so `Top` sees it while the subtrees still run.
    let trees = r#"
    tree Third(n: int, ref out: int) { sequence { do frames(2); do { out = n * 2 }; do frames(2); do { out += n } } }
    tree Second(n: int, ref out: int) { do Third(n + 10, ref out) }
    tree First(n: int, ref out: int) { timeout(9) { do Second(n + 100, ref out) } }
    tree Top() {
      var given = 5
      var got = 0
      sequence {
        parallel { do First(given, ref got); do { given = 0; wait until got > 0; say("sees {got}") } }
        do say("has {got}")
      }
    }"#;
    check(trees, &["3 sees 230, 5 has 345, 5 gives true"]);
}

#[test]
fn a_halted_native_action_that_the_host_finishes_later_does_nothing() {
    let source = r#"native action walk() -> bool
        tree Top() {
          retry { timeout(2) { selector { sequence { do walk(); do print("arrives") }; do print("is lost") } } }
        }
        script Main { on Start { let ok = wait Top(); print("{ok} at {frame()}") } }"#;
    on_each_back_end(source, &Config::default(), |world, program, log| {
        let (sender, started) = channel();
        let cancel = |stage: &Stage, _: Action<bool>| stage.host::<Log>().unwrap().push("cancelled");
        world.bind_action("walk", move |_: &Stage, action: Action<bool>| sender.send(action).unwrap(), cancel).unwrap();
        world.load(program).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        (0..3).for_each(|_| world.frame(1.0).unwrap());
        assert_eq!(log.take(), ["cancelled"]);

        // Once while the leaf is idle, and once when it is running again in the same room.
        let halted = started.try_recv().unwrap();
        for _ in 0..2 {
            world.finish(halted, true);
            world.frame(1.0).unwrap();
        }
        assert!(log.take().is_empty());

        world.frame(1.0).unwrap();
        world.frame(1.0).unwrap();
        let [_, third] = started.try_iter().collect::<Vec<_>>()[..] else { panic!("each run starts one") };
        world.finish(third, false);
        world.finish(halted, true);
        world.frame(1.0).unwrap();
        assert_eq!(log.take(), ["cancelled", "is lost", "true at 8"]);
    });
}
