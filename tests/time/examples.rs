//! The examples of things that take time, and the timeline library.

use crate::common::graph::{graph, outcome};
use crate::common::{cuewire, on_both_back_ends};

const TIMELINE: &str = include_str!("../../library/timeline.cw");

#[test]
fn the_examples_pass_their_tests_and_play_to_their_end() {
    for backend in ["interp", "jit"] {
        let tested = cuewire(&["test", "library", "examples/time", "--backend", backend]);
        assert!(tested.status == 0 && (tested.stdout.clone() + &tested.stderr).contains("11 passed"), "{tested:?}");
    }
    let ran = cuewire(&["run", "library", "examples/time"]);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    insta::assert_snapshot!("examples", ran.stdout);
}

#[test]
fn a_timeline_plays_every_cue_in_order_at_any_frame_rate() {
    let main = r#"script Main {
      embed timeline = Timeline(cues: [Cue("d", 1), Cue("a", 0), Cue("b", 0.3), Cue("c", 0.3), Cue("e", 1.01), Cue("f", 7)])
      var started: double
      fn note(cue: name, at: double) { print("{cue} {time() - started - at:.4}") }
      on Start {
        started = time()
        timeline.start()
        together {
          track { wait timeline.reach("a"); note("a", 0); wait timeline.reach("c"); note("c", 0.3); wait timeline.reach("f"); note("f", 7) }
          track { wait timeline.reach("e"); note("e", 1.01) }
          track { wait timeline.reach("b"); note("b", 0.3); wait timeline.reach("d"); note("d", 1) }
        }
        wait timeline.reach("a")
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
      embed timeline = Timeline(cues: [Cue("a", 1), Cue("b", 2)])
      on timeline.Cued(cue) { print("{cue} {frame()}") }
      on Start {
        timeline.start(); wait frames(1); timeline.stop(); wait frames(5)
        timeline.start(); print(timeline.has_played("a"))
        wait timeline.reach("b")
        wait timeline.reach("z")
      }
    }"#;
    let ran = on_both_back_ends(&format!("{TIMELINE}{main}"), &["--dt", "1"]);
    assert_eq!(ran.stdout, "a 2\nfalse\na 8\nb 9\n");
    assert!(ran.status == 3 && ran.stderr.contains("no cue named z"), "{}", ran.stderr);
}

#[test]
fn a_scene_waits_on_a_timeline() {
    let sketch = r#"main: script Main; start: on Start {"in": "main", "order": 2}; play: wait Show; start -> play
        clock: embed clock {"in": "main", "script": "Timeline"}; cues: get CUES; cues => clock.cues
        scene: scene Show {"in": "main"}; go: call start {"of": "clock"}
        late: wait reach {"of": "clock"}; late.cue = "two"; second: call print; second.x = 2
        soon: wait reach {"of": "clock"}; soon.cue = "one"; first: call print; first.x = 1
        scene -> go -> late -> second; go -> soon -> first"#;
    let text = format!("{TIMELINE}const CUES: list<Cue, 32> = [Cue(\"one\", 1), Cue(\"two\", 2)]");
    assert_eq!(outcome(&graph(sketch), &text, &["--dt", "10"]), ["1", "2"]);
}
