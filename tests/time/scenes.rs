//! What each node of a scene means.

use crate::common::graph::{cuewire_on_graph, graph, outcome};
use crate::common::world::Log;
use cuewire::runtime::{Action, Config, Object, Stage, World};

const SCENE: &str = r#"scene: scene Show {"params": [{"name": "hero", "as": "object"}], "input_triggers": ["cue"], "local_triggers": ["own"]}
    spare: on_trigger own {"in": "scene"}; echo: fire own; spare -> echo
"#;
const TEXT: &str = r#"
    /// Sentence: {actor} runs for {frames} frames
    action run(actor: object, frames: int) { defer { print("{actor} stops at {frame()}") }; wait frames(frames) }
    fn say(word: name) { print("{word} {frame()}") }
    query is_frame(number: int) -> bool { return frame() == number }
"#;
const PLAY: &str = "script Main { on Start { wait Show(@hero); say(\"over\") } }";

/// In a sketch, a node named like `say-a` says `a`, and `delay-2` waits two frames; a third part tells copies apart.
fn scene(sketch: &str) -> serde_json::Value {
    let words: std::collections::BTreeSet<&str> = sketch.split([' ', ';', '\n', '.']).collect();
    let node = |id: &str| match id.split('-').collect::<Vec<_>>()[..] {
        ["say", word, ..] => format!("{id}: call say; {id}.word = \"{word}\"\n"),
        ["delay", frames, ..] => format!("{id}: wait_frames; {id}.frames = {frames}\n"),
        _ => String::new(),
    };
    graph(&format!("{SCENE}{}{sketch}", words.into_iter().map(node).collect::<String>()))
}

fn plays_with(sketch: &str, main: &str) -> String {
    outcome(&scene(sketch), &format!("{TEXT}{main}"), &[]).join(", ")
}

fn plays(sketch: &str) -> String {
    plays_with(sketch, PLAY)
}

#[test]
fn wires_out_start_together_and_wires_in_start_on_the_first() {
    let forks = "scene -> delay-3 -> say-slow -> say-met; scene -> delay-1 -> say-fast -> say-met";
    assert_eq!(plays(forks), "fast 2, met 2, slow 4, over 4");
    let joined = "all: wait_all; scene -> delay-3 -> all; scene -> delay-1 -> all; all -> say-met";
    assert_eq!(plays(joined), "met 4, over 4");
}

#[test]
fn when_waits_for_its_condition_and_if_does_not() {
    let test = "test: query is_frame; test.number = 3\n";
    assert_eq!(
        plays(&format!("{test}when: wait_until; test => when.condition; scene -> when -> say-a")),
        "a 3, over 3"
    );
    let branch = "if: branch; test => if.condition; scene -> if.then -> say-yes; if.else -> say-no";
    assert_eq!(plays(&format!("{test}{branch}")), "no 1, over 1");
}

#[test]
fn random_goes_by_the_weights() {
    let sketch = r#"pick: random {"cases": ["a", "b", "c", "d"]}; pick.a = 6; pick.b = 0; pick.d = 3
        scene -> pick.a -> say-a; pick.b -> say-b; pick.c -> say-c; pick.d -> say-d"#;
    let all = plays_with(sketch, "script Main { on Start { for _ in 0..5000 { wait Show(@hero) } } }");
    let counts = ["a", "b", "c", "d"].map(|case| (all.matches(case).count() as f64 / 500.0).round());
    assert!(counts == [6.0, 0.0, 1.0, 3.0] && !all.contains('b') && all.split(", ").count() == 5000, "{counts:?}");
}

#[test]
fn each_trigger_fires_once() {
    let sketch = r#"heard: on_trigger cue {"in": "scene"}; fire: fire own; again: fire own; mine: on_trigger own {"in": "scene"}
        late: wait_trigger own; heard -> say-cued -> fire -> again; mine -> say-own; scene -> delay-5 -> late -> say-late"#;
    let main = "script Main { on Start { wait Show(@hero) }; on Tick where frame() > 1 { emit Show_cue() } }";
    assert_eq!(plays_with(sketch, main), "cued 2, own 2, late 6");

    let mut telling = scene("one: fire told; two: fire told; scene -> one -> two");
    telling["nodes"]["scene"]["output_triggers"] = serde_json::json!(["told"]);
    let main = "script Main { on Start { wait Show(@hero); wait Show(@hero) }; on Show_told(owner) { print(owner) } }";
    assert_eq!(outcome(&telling, &format!("{TEXT}{main}"), &[]), ["main", "main"]);
}

#[test]
fn until_cuts_a_long_node_short_and_flow_goes_on() {
    let run = r#"run: wait run {"until": "own"}; run.actor = {"input": "hero"}; run.frames = 50; fire: fire own; "#;
    assert_eq!(
        plays(&format!("{run}scene -> run -> say-on; scene -> delay-2 -> fire")),
        "hero stops at 3, on 3, over 3"
    );
    assert_eq!(plays(&format!("{run}scene -> fire -> run -> say-on")), "on 1, over 1");
}

#[test]
fn a_loop_waits_for_all_of_its_body() {
    let counted = "loop: loop; loop.times = 2; scene -> loop.body -> delay-1 -> say-a; loop.body -> delay-2 -> say-b";
    assert_eq!(plays(&format!("{counted}; loop.done -> say-done")), "a 2, b 3, a 4, b 5, done 5, over 5");
    let endless = r#"loop: loop {"until": "own"}; fire: fire own; scene -> loop.body -> say-a; loop.done -> say-done"#;
    assert!(plays(&format!("{endless}; scene -> delay-2 -> fire")).ends_with("done 3, over 3"));
}

#[test]
fn the_clean_up_runs_once_however_a_scene_ends() {
    let sketch = r#"run: wait run; run.actor = {"input": "hero"}; run.frames = 5; scene -> run -> say-ran; scene.cleanup -> say-clean"#;
    assert_eq!(plays(sketch), "hero stops at 6, ran 6, clean 6, over 6");
    assert_eq!(plays(&format!("{sketch}; end: end; scene -> delay-1 -> end")), "hero stops at 2, clean 2, over 2");
    let cancels = "script Main { on Start { race { track { wait Show(@hero) }; track { wait frames(2) } } } }";
    assert_eq!(plays_with(sketch, cancels), "hero stops at 3, clean 3");
}

#[test]
fn a_scene_stays_for_an_input_trigger_that_it_needs() {
    let sketch = r#"heard: on_trigger cue {"in": "scene"}; scene -> say-a; heard -> say-cued"#;
    let main =
        "script Main { on Start { wait Show(@hero); say(\"over\") }; on Start { wait frames(3); emit Show_cue() } }";
    assert_eq!(plays_with(sketch, main), "a 1, over 1");
    assert_eq!(plays_with(&format!("{sketch} -> end; end: end"), main), "a 1, cued 4, over 4");
    assert_eq!(
        plays_with(&format!("{sketch} -> all; say-a -> all -> say-met; all: wait_all"), main),
        "a 1, cued 4, met 4, over 4"
    );
}

#[test]
fn an_actor_that_dies_is_skipped_and_the_scene_goes_on() {
    let acts = ["wait walk", "wait run", "call pose"].map(|node| {
        let id = node.split(' ').nth(1).unwrap();
        format!("{id}: {node}; {id}.actor = {{\"input\": \"hero\"}}\n")
    });
    let sketch = acts.concat()
        + "run.frames = 50; all: wait_all; scene -> walk -> all; scene -> run -> all; all -> pose -> say-on";
    let mut sources = cuewire::Sources::new();
    sources.add("scene.cwg", scene(&sketch).to_string());
    sources.add(
        "text.cw",
        format!("{TEXT}{PLAY}\nnative action walk(actor: object)\nfn pose(actor: object) {{ print(actor) }}"),
    );
    let (compiled, log) = (cuewire::compile(&sources).finish().unwrap(), Log::default());
    let mut world = World::new(&Config::default(), log.clone()).unwrap();
    let cancel = |stage: &Stage, _: Action| stage.host::<Log>().unwrap().push("cancelled");
    world.bind_action("walk", |_: &Stage, _: Action, _: Object| {}, cancel).unwrap();
    let hero = world.add_object("hero", 1).unwrap();
    world.load(&compiled.jit().unwrap()).unwrap();
    world.spawn("Main", Object::NONE, &[]).unwrap();
    world.frame(0.1).unwrap();
    world.destroy(hero).unwrap();
    world.frame(0.1).unwrap();
    let mut lines = log.take();
    lines[..2].sort();
    assert_eq!(lines, ["cancelled", "hero stops at 2", "on 2", "over 2"]);
}

#[test]
fn a_dead_actor_holds_up_no_condition_and_no_inner_scene() {
    let text =
        "native query is_near(actor: object) -> bool\nscript Main { on Start { wait Show(none); say(\"over\") } }";
    let near = r#"near: query is_near; near.actor = {"input": "hero"}; far: not; near => far.a; "#;
    assert_eq!(plays_with(&format!("{near}when: wait_until; near => when.condition; scene -> when"), text), "over 1");
    let branch = "if: branch; scene -> if.then -> say-yes; if.else -> say-no; ";
    assert_eq!(plays_with(&format!("{near}{branch}far => if.condition"), text), "no 1, over 1");
    let asks =
        r#"there: query exists; there.object = {"input": "hero"}; gone: not; there => gone.a; gone => if.condition"#;
    assert_eq!(plays_with(&format!("{branch}{asks}"), text), "yes 1, over 1");
    let nested = r#"inner: scene Inner {"params": [{"name": "extra", "as": "object"}]}; inner -> say-inside
        play: wait Inner; play.extra = {"input": "hero"}; scene -> play"#;
    assert_eq!(plays_with(nested, text), "inside 1, over 1");
}

#[test]
fn a_sleeping_scene_does_not_poll_its_actors() {
    let sketch = scene(r#"run: wait run; run.actor = {"input": "hero"}; run.frames = 500000; scene -> run"#);
    let gave_up = cuewire_on_graph(&sketch, &format!("{TEXT}{PLAY}"), &["run"]).stderr;
    assert!(gave_up.contains("more frames") && !gave_up.contains("a condition"), "{gave_up}");
}

#[test]
fn an_end_lets_what_is_ready_run_first() {
    for end in ["a", "z"] {
        assert_eq!(plays(&format!("{end}: end; scene -> {end}; scene -> say-a -> delay-1 -> say-b")), "a 1, over 1");
    }
    let fired =
        r#"end: end; fire: fire own; mine: on_trigger own {"in": "scene"}; scene -> fire -> end; mine -> say-own"#;
    assert_eq!(plays(fired), "own 1, over 1");
}

#[test]
fn a_wait_for_a_trigger_that_cannot_come_gets_a_warning_and_an_endless_loop_none() {
    let stops = "end: end; scene -> delay-2 -> end; ";
    assert_eq!(
        plays(&format!("{stops}wait: wait_trigger own; fire: fire own; scene -> wait -> fire")),
        "over 3, stuck_wait wait"
    );
    assert_eq!(plays(&format!("{stops}loop: loop; scene -> loop.body -> delay-1")), "over 3");
    assert_eq!(plays(r#"all: wait_all {"until": "own"}; scene -> all"#), "not_in_scene all");
}

#[test]
fn a_wait_for_all_that_can_never_be_met_is_an_error() {
    let branch = "all: wait_all; if: branch; if.condition = true; scene -> if.then -> say-a -> all; if.else -> say-b";
    assert_eq!(plays(&format!("{branch} -> all")), "never_met all");
    assert_eq!(plays(&format!("{branch}; scene -> delay-1 -> all; all -> say-met")), "a 1, met 2, over 2");
    assert_eq!(plays("all: wait_all; scene -> all; say-unwired -> all"), "never_met all, unreachable_code say-unwired");
    assert_eq!(plays("all: wait_all; loop: loop; scene -> all; scene -> loop.done -> all"), "never_met all");
    let circle = "all: wait_all; wait: wait_trigger own; fire: fire own; scene -> all; scene -> wait -> all -> fire";
    assert_eq!(plays(circle), "never_met all");
}

#[test]
fn a_scene_has_no_variables_and_its_nodes_stay_in_it() {
    assert_eq!(plays("keep: local; keep.value = 1; scene -> keep"), "not_in_scene keep");
    assert_eq!(plays("scene -> say-a -> say-b -> say-a"), "not_in_scene say-b");
    assert!(plays("f: function f; all: wait_all; f -> all").contains(" all"));
    assert!(
        plays(r#"run: wait run; run.actor = {"input": "villain"}; run.frames = 1; scene -> run"#)
            .starts_with("unknown_name run")
    );
}

#[test]
fn a_drawing_shows_a_sentence_in_place_of_pins() {
    let sketch = scene(r#"run: wait run; run.actor = {"input": "hero"}; run.frames = 5; scene -> run"#);
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("scene.svg");
    std::fs::write(folder.path().join("scene.cwg"), sketch.to_string()).unwrap();
    std::fs::write(folder.path().join("text.cw"), TEXT).unwrap();
    assert_eq!(crate::common::cuewire_in(folder.path(), &["graph", "scene.cwg", "-o", "scene.svg"]).status, 0);
    let picture = std::fs::read_to_string(picture).unwrap();
    assert!(picture.contains("hero runs for 5 frames") && !picture.contains("actor"), "{picture}");
    assert!(cuewire_on_graph(&sketch, TEXT, &["nodes"]).stdout.contains("{actor} runs for {frames} frames"));
}
