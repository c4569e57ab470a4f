//! The profiler: its counts, hooks, traces and advice. Nothing here depends on how long anything takes.

use crate::common::world::Log;
use crate::common::{copy_the_level, cuewire_in, cuewire_on};
use crate::game::{Game, back_ends, jit, sources};
use cuewire::runtime::{AdviceKind, Config, ErrorKind, Profile, ProfileHooks, ProfileOptions, RowKind, Stage, Zone};
use cuewire::{NodeProfiler, Program, Sources};
use serde_json::Value;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

const LEVEL: &str = r#"
    event Ping(id: int)
    event Alarm()
    native fn double(x: int) -> int
    script Listener {
      param id: int
      var wanted = id
      var heard = 0
      on Ping(id: which) where which == wanted { heard += double(random_int(0, 9)); print(heard) }
      on Alarm { heard = 0 }
      on Start { while true { wait frames(2) } }
    }
    script Main {
      on Start { for id in 0..100 { spawn Listener(id: id) } }
      on Tick { emit Ping(frame()); if frame() == 3 { emit Alarm() } }
    }"#;

fn options(one_frame_in: u32, trace_spans: u32) -> ProfileOptions {
    let mut options = ProfileOptions::default();
    (options.one_frame_in, options.trace_spans) = (one_frame_in, trace_spans);
    options
}

fn start(program: &Program, options: Option<ProfileOptions>) -> Game {
    let game = Game::with(&Config::default(), program, |world, _| {
        world.bind("double", |_: &Stage, x: i32| 2 * x).unwrap();
        options.into_iter().for_each(|options| world.start_profiling(options).unwrap());
    });
    game.spawn_main();
    game
}

/// Calls, tested and passed.
#[track_caller]
fn counts(profile: &Profile, name: &str) -> [u64; 3] {
    let row = profile.rows.iter().find(|row| row.name == name).unwrap_or_else(|| panic!("no `{name}` in {profile}"));
    [row.calls, row.tested, row.passed]
}

#[test]
fn every_back_end_counts_calls_turns_and_filters_exactly() {
    for program in back_ends(LEVEL) {
        let mut game = start(&program, Some(options(1, 0)));
        game.frames(9);
        let profile = game.world.profile().unwrap();
        assert_eq!([profile.frames, profile.timed_frames], [9, 9]);
        assert_eq!(counts(&profile, "Listener: on Ping"), [9, 900, 9]);
        assert_eq!(counts(&profile, "Listener: on Start, resume"), [400, 0, 0]);
        assert_eq!(counts(&profile, "Main"), [10, 9, 9]);
        assert_eq!(counts(&profile, "double"), [9, 0, 0]);
        for script in profile.rows.iter().filter(|row| row.kind == RowKind::Script) {
            assert_eq!(
                script.time,
                profile.rows.iter().filter(|row| row.script == script.name).map(|row| row.time).sum()
            );
        }
        assert!(profile.rows.iter().all(|row| row.worst_time <= row.time));
        assert_eq!(profile.rows.iter().find(|row| row.name == "Listener: on Alarm").unwrap().worst_frame, 3);

        let mut advice = Vec::from_iter(profile.advice().iter().map(|advice| (&*advice.row.name, advice.kind)));
        advice.sort_by_key(|&(name, _)| name);
        let expected = [
            ("Listener: on Alarm", AdviceKind::NoFilter),
            ("Listener: on Ping", AdviceKind::PoorFilter),
            ("Main: on Tick", AdviceKind::Tick),
        ];
        assert_eq!(advice, expected);
    }
}

#[test]
fn a_filter_that_is_batched_gets_no_advice() {
    for program in back_ends(&LEVEL.replace("which == wanted", "which == id")) {
        let mut game = start(&program, Some(options(1, 0)));
        game.frames(9);
        assert!(game.world.profile().unwrap().advice().iter().all(|advice| advice.kind != AdviceKind::PoorFilter));
    }
}

#[test]
fn profiling_changes_no_result() {
    for program in back_ends(LEVEL) {
        let [plain, exact, sampled] = [None, Some(options(1, 10)), Some(options(3, 0))].map(|options| {
            let mut game = start(&program, options);
            let before = game.frames(30);
            game.world.stop_profiling();
            (before, game.frames(5), game.world.state_hash(), game.world.counts())
        });
        assert!(plain.0.len() == 30 && plain == exact && plain == sampled);
    }
}

#[test]
fn sampling_does_not_fall_in_step_with_the_scripts() {
    let program = jit("script Main { on Tick where frame() % 16 == 5 { print(1) } }");
    let mut game = start(&program, Some(ProfileOptions::default()));
    game.frames(16_000);
    let profile = game.world.profile().unwrap();
    let [calls, tested, _] = counts(&profile, "Main: on Tick");
    assert_eq!([profile.frames, profile.timed_frames], [16_000, tested]);
    assert!((900..1100).contains(&tested) && (40..90).contains(&calls), "{calls} of {tested}");
}

#[test]
fn rows_go_on_through_a_reload_that_moves_them() {
    let new = LEVEL.replace("script Listener", "script First { on Tick { print(0) } }\nscript Listener");
    for (old, new) in back_ends(LEVEL).into_iter().zip(back_ends(&new)) {
        let mut game = start(&old, Some(options(1, 0)));
        game.frames(4);
        game.reload(&new);
        game.frames(3);
        game.world.unload(game.library).unwrap();
        let profile = game.world.profile().unwrap();
        assert_eq!([counts(&profile, "Listener: on Ping"), counts(&profile, "double")], [[7, 700, 7], [7, 0, 0]]);
    }
}

#[test]
fn handlers_of_one_event_are_told_apart() {
    let mut game = Game::load(&jit("script Part { on Tick { print(0) } }
        script Main { embed part = Part(); on Tick { print(1) }; on Tick { print(2) }; state Idle { on Tick { print(3) } } }"));
    game.world.start_profiling(options(1, 0)).unwrap();
    game.spawn_main();
    game.frames(2);
    for name in ["Main.part: on Tick", "Main: on Tick", "Main: on Tick #2", "Main: on Tick in Idle"] {
        assert_eq!(counts(&game.world.profile().unwrap(), name), [2, 2, 2]);
    }
}

impl ProfileHooks for Log {
    fn begin(&mut self, zone: Zone<'_>) {
        assert_eq!(zone.c_name.to_str(), Ok(zone.name));
        assert_ne!(zone.name, "Main: on Stop", "a bug in the engine");
        self.push(format!("begin {}", zone.name));
    }

    fn end(&mut self, zone: Zone<'_>) {
        self.push(format!("end {}", zone.name));
    }
}

#[test]
fn hooks_nest_and_a_panic_in_one_reaches_the_caller() {
    for program in
        back_ends("native fn double(x: int) -> int\nscript Main { on Tick { print(double(2)) }; on Stop { print(0) } }")
    {
        let (mut game, mut options) = (start(&program, None), options(1, 0));
        options.hooks = Some(Box::new(game.log.clone()));
        game.world.start_profiling(options).unwrap();
        let expected = "begin Cuewire frame, begin Main: on Tick, begin double, end double, 4, end Main: on Tick, end Cuewire frame";
        assert_eq!(game.frames(1).join(", "), expected);
        assert!(catch_unwind(AssertUnwindSafe(|| game.world.unload(game.library))).is_err());
    }
}

/// For each span of the trace, those that it is in and then itself. They must nest.
fn stacks_in(profile: &Profile) -> Vec<Vec<String>> {
    let (trace, mut open): (Value, Vec<(u64, &str)>) =
        (serde_json::from_str(&profile.trace().to_string()).unwrap(), vec![]);
    let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|span| span["ph"] == "X");
    let stacks = spans.map(|span| {
        let [start, length] = ["ts", "dur"].map(|field| (span[field].as_f64().unwrap() * 1000.0).round() as u64);
        open.retain(|&(end, _)| end > start);
        assert!(open.iter().all(|&(end, _)| start + length <= end));
        open.push((start + length, span["name"].as_str().unwrap()));
        open.iter().map(|&(_, name)| name.into()).collect()
    });
    stacks.collect()
}

#[test]
fn a_trace_keeps_the_latest_calls_nested() {
    let mut game = start(&jit(LEVEL), Some(options(1, 20)));
    game.frames(50);
    let profile = game.world.profile().unwrap();
    let stacks = stacks_in(&profile);
    assert!(stacks.len() == 20 && profile.dropped_spans > 200 && profile.trace().to_string().contains(r#""frame":50"#));
    assert_eq!(stacks[19], ["Cuewire frame", "Listener: on Ping", "double"]);
}

#[test]
fn misuse_is_an_error() {
    let mut game = start(&jit(LEVEL), None);
    assert_eq!(game.world.profile().unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(game.world.start_profiling(options(0, 0)).unwrap_err().kind(), ErrorKind::InvalidArgument);
    game.world.start_profiling(options(1, 0)).unwrap();
    assert!(game.world.profile().unwrap().to_string().starts_with("frames: 0, of which 0 timed"));

    for (args, status) in [
        (["--profile", "--debug"], 2),
        (["--profile-trace", "other.cw"], 2),
        (["--profile-trace", "script.cw/trace.json"], 1),
    ] {
        let ran = cuewire_on("script Main { on Start { print(1) } }", &[&["run"], &args[..]].concat());
        assert_eq!((ran.status, &*ran.stdout), (status, ""), "{ran:?}");
    }
}

#[test]
fn the_command_profiles_the_example_level() {
    let folder = tempfile::tempdir().unwrap();
    copy_the_level(folder.path());
    let ran = cuewire_in(folder.path(), &["run", "--profile", "--profile-trace", "level.json"]);
    assert_eq!((ran.status, &ran.stdout), (0, &cuewire_in(folder.path(), &["run"]).stdout));
    assert!(ran.stderr.contains("advice: `Creature: on Tick`"), "{}", ran.stderr);
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path().join("level.json")).unwrap()).unwrap();
    let frames = trace["traceEvents"].as_array().unwrap().iter().filter(|span| span["cat"] == "frame").count();

    let ran = cuewire_in(folder.path(), &["run", "--profile=sampled", "--message-format", "json"]);
    let profile: Value = serde_json::from_str(&ran.stderr).unwrap();
    assert!(profile["frames"] == frames && profile["timed_frames"].as_u64() < Some(40), "{profile}");
}

#[test]
fn a_host_profiles_the_example_level_and_it_plays_the_same() {
    let folder = tempfile::tempdir().unwrap();
    copy_the_level(folder.path());
    let program = cuewire::compile(&Sources::read(&[folder.path()]).unwrap()).finish().unwrap().jit().unwrap();
    let [mut plain, mut sampled] = [None, Some(ProfileOptions::default())].map(|options| {
        let mut game = Game::with(&Config::default(), &program, |world, _| {
            program.required_natives().for_each(|name| world.bind_untyped(name, |_| {}).unwrap());
        });
        game.world.start_scene(game.library, None).unwrap();
        options.into_iter().for_each(|options| game.world.start_profiling(options).unwrap());
        (0..300).for_each(|_| game.world.frame(1.0 / 30.0).unwrap());
        game.world
    });
    assert_eq!((plain.state_hash(), plain.counts().faults), (sampled.state_hash(), 0));
    let profile = sampled.profile().unwrap();
    assert_eq!(counts(&profile, "Creature: on Tick")[0], 125 * profile.timed_frames);
}

const GUARD: &str = "tree Look() { sequence { check frame() > 0; do frames(1) } }
tree Guard() { repeat(3) { sequence { do Look(); do work() } } }
fn work() {
  for i in 0..10 {
    print(i)
  }
}
script Main { on Start { wait Guard() } }";

#[test]
fn nodes_and_subtrees_are_counted_and_a_subtree_holds_those_below_it() {
    let profiler = NodeProfiler::new(sources(GUARD), 1000).unwrap();
    let [printed, expected] = [profiler.program(), &jit(GUARD)].map(|program| start(program, None).frames(10));
    assert!(printed.len() == 30 && printed == expected);
    let mut profile = Profile::default();
    profiler.add_to(&mut profile);
    let calls = ["Guard", "Look", "test.cw:5:5  print(i)"].map(|name| counts(&profile, name)[0]);
    assert_eq!(calls, [1, 3, 30]);
    let time = |name: &str| profile.rows.iter().find(|row| row.name == name).unwrap().time;
    assert!(time("Guard") >= time("Look") + time("test.cw:5:5  print(i)"));

    let stacks = stacks_in(&profile);
    assert_eq!(stacks.iter().filter(|stack| *stack == &["Guard", "test.cw:5:5  print(i)"]).count(), 30);
    assert!(stacks.iter().any(|stack| stack.len() == 3 && stack[1] == "Look" && stack[2].contains("check frame()")));
}

#[test]
fn the_run_that_times_nodes_is_not_heard_or_recorded() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.cw"), GUARD).unwrap();
    let ran = cuewire_in(folder.path(), &["run", "main.cw", "--profile", "--record", "run.cwr"]);
    assert_eq!((ran.status, ran.stdout.lines().count()), (0, 30));
    assert!(ran.stderr.contains("  Look\n") && ran.stderr.contains("main.cw:5:5  print(i)"), "{}", ran.stderr);
    assert_eq!(cuewire_in(folder.path(), &["replay", "run.cwr"]).status, 0);

    assert_eq!(cuewire_in(folder.path(), &["build", "main.cw", "-o", "main.so"]).status, 0);
    for args in [["run", "main.so", "--profile"], ["run", "main.cw", "--profile=handlers"]] {
        let ran = cuewire_in(folder.path(), &args);
        assert!(ran.status == 0 && ran.stderr.contains("Main: on Start, resume") && !ran.stderr.contains("Look"));
    }
}

/// `perf record` sets the variable, and reads the file.
#[test]
fn the_jit_names_its_code_for_perf() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.cw"), "script Main { on Start { emit Go() }; on Go { } }\nevent Go()")
        .unwrap();
    let mut command = Command::new(crate::common::CUEWIRE);
    let mut child = command.arg("run").arg(folder.path()).env("PERF_BUILDID_DIR", folder.path()).spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(map.contains("_Main_on_Go_loop_over_instances\n"), "{map}");
}
