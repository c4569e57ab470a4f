//! The library of context actions, and the arena.

use crate::common::case::{ROUTES, failure};
use crate::common::world::{Log, on_each_back_end};
use crate::common::{cuewire, files_in, with_its_library};
use cuewire::runtime::{Config, Object, Stage};
use rayon::prelude::*;

const ARENA: [&str; 2] = ["library/context_actions", "examples/arena"];

/// Each compiles the whole library, so they take the routes in turn.
#[test]
fn each_case_passes() {
    let cases = files_in("tests/trees/context_actions", "cw");
    let runs: Vec<_> = cases.iter().zip(ROUTES.into_iter().cycle()).collect();
    let problem = |&(case, route): &(&std::path::PathBuf, _)| {
        let source = with_its_library(&std::fs::read_to_string(case).unwrap());
        failure(&source, route).map(|problem| format!("{} {problem}", case.display()))
    };
    assert_eq!(runs.par_iter().filter_map(problem).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_slot_is_freed_when_the_host_destroys_the_creature_or_the_spot() {
    let case = include_str!("../../trees/context_actions/destruction.cw");
    let expected: Vec<&str> = case.lines().filter_map(|line| line.strip_prefix("//> ")).collect();
    on_each_back_end(&with_its_library(case), &Config::default(), |world, program, log| {
        world.bind("destroy", |stage: &Stage, target: Object| stage.destroy(target).unwrap()).unwrap();
        world.load(program).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        (0..1000).for_each(|_| world.frame(1.0 / 30.0).unwrap());
        assert_eq!(log.take(), expected);
    });
}

#[test]
fn a_spot_follows_a_param_that_the_host_changes() {
    let source = "// With library/context_actions.\nscript Main { on Tick { print(context_free_slots(@bench)) } }";
    let (program, log) = (crate::common::world::compile(&with_its_library(source)).interpreted(), Log::default());
    let mut world = cuewire::runtime::World::new(&Config::default(), log.clone()).unwrap();
    world.load(&program).unwrap();
    let spot = world.spawn("ContextSpot", world.object_at("bench").unwrap().unwrap(), &[]).unwrap();
    world.spawn("Main", Object::NONE, &[]).unwrap();
    world.frame(0.1).unwrap();
    world.set(spot, "slots", &3).unwrap();
    (0..2).for_each(|_| world.frame(0.1).unwrap());
    // `Main` is earlier in the program, so it ticks before the spot.
    assert_eq!(log.take(), ["1", "1", "3"]);
}

#[test]
fn the_arena_tells_its_story_and_passes_its_tests() {
    let tested = cuewire(&[&["test"][..], &ARENA].concat());
    assert!(tested.status == 0 && tested.stdout.ends_with("8 passed, 0 failed\n"), "{tested:?}");
    let ran = cuewire(&[&["run", "--backend", "interp"][..], &ARENA].concat());
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    insta::assert_snapshot!("arena", ran.stdout);
}
