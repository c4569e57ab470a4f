//! The examples of things that take time, and the timeline library.

use crate::common::graph::{graph, outcome};
use crate::common::{cuewire, on_both_back_ends};

const TIMELINE: &str = include_str!("../../library/timeline.cw");

#[test]
fn the_examples_pass_their_tests_and_play_to_their_end() {
    for backend in ["interp", "jit"] {
        let tested = cuewire(&["test", "examples/time", "--backend", backend]);
        assert!(tested.status == 0 && (tested.stdout.clone() + &tested.stderr).contains("11 passed"), "{tested:?}");
    }
    let ran = cuewire(&["run", "examples/time"]);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    insta::assert_snapshot!("examples", ran.stdout);
}

#[test]
fn a_timeline_plays_every_cue_in_order_at_any_frame_rate() {
    let main = r#"script Main {
      var started: double
      fn note(cue: name, at: double) { print("{cue} {time() - started - at:.4}") }
      on Start {
        started = time()
        spawn Timeline([Cue("d", 1), Cue("a", 0), Cue("b", 0.3), Cue("c", 0.3), Cue("e", 1.01), Cue("f", 7)]) on self
        together {
          track { wait at_cue(self, "a"); note("a", 0); wait at_cue(self, "c"); note("c", 0.3); wait at_cue(self, "f"); note("f", 7) }
          track { wait at_cue(self, "e"); note("e", 1.01) }
          track { wait at_cue(self, "b"); note("b", 0.3); wait at_cue(self, "d"); note("d", 1) }
        }
        wait at_cue(self, "a")
        print("late 0")
      }
    }"#;
    for dt in [0.001, 0.0166, 0.1, 0.3, 0.7, 5.0, 100.0] {
        let ran = on_both_back_ends(&format!("{TIMELINE}{main}"), &["--dt", &dt.to_string()]);
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
        let (cues, delays): (Vec<&str>, Vec<&str>) = ran.stdout.lines().filter_map(|line| line.split_once(' ')).unzip();
        assert_eq!(cues, ["a", "b", "c", "d", "e", "f", "late"], "at {dt}");
        assert!(delays.iter().all(|delay| (-0.0..dt).contains(&delay.parse::<f64>().unwrap())), "{delays:?} at {dt}");
    }
}

#[test]
fn a_timeline_stops_starts_again_and_knows_its_cues() {
    let main = r#"script Main {
      fn start() { play_timeline(self, [Cue("a", 1), Cue("b", 2)]) }
      on Cued(cue) { print("{cue} {frame()}") }
      on Start {
        start(); wait frames(1); despawn Timeline on self; wait frames(5)
        start(); wait at_cue(self, "a"); print("again")
        start(); wait at_cue(self, "a"); print("once more")
        wait at_cue(self, "z")
        together { track { wait at_cue(self, "b") }; track { despawn Timeline on self } }
        wait at_cue(@nothing, "a"); print("not stuck")
      }
    }"#;
    let ran = on_both_back_ends(&format!("{TIMELINE}{main}"), &["--dt", "1"]);
    assert_eq!(ran.stdout, "a 2\na 8\nagain\na 9\nonce more\nnot stuck\n");
    assert!(
        ran.status == 3 && ran.stderr.contains("no cue named z") && ran.stderr.contains("no_object"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_scene_waits_on_a_timeline() {
    let sketch = r#"scene: scene Show; go: spawn Timeline; go.on = {"object": "clock"}; cues: get CUES; cues => go.cues
        late: wait at_cue; late.timeline = {"object": "clock"}; late.cue = "two"; second: call print; second.x = 2
        soon: wait at_cue; soon.timeline = {"object": "clock"}; soon.cue = "one"; first: call print; first.x = 1
        scene -> go -> late -> second; go -> soon -> first"#;
    let text =
        r#"const CUES: list<Cue, 32> = [Cue("one", 1), Cue("two", 2)]; script Main { on Start { wait Show() } }"#;
    assert_eq!(outcome(&graph(sketch), &format!("{TIMELINE}{text}"), &["--dt", "10"]), ["1", "2"]);
}
