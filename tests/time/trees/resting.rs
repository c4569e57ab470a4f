//! A tree whose guards read only its own variables is not ticked until something changes. Nothing may show that.

use crate::common::world::{Log, compile, on_each_back_end};
use cuewire::runtime::{Action, Config, Instance, Object, Stage, World};

const SLEEPER: &str = r#"
    event Alarm(times: int)
    event Nudge()
    native fn meddle()
    native action walk()
    struct Senses { heard: [int; 2] }
    fn raise(ref level: int) { level += 1 }
    script Sleeper {
      param limit = 0
      var senses: Senses
      var level = 0
      query is_alert() -> bool { return level + senses.heard[1] > limit }
      tree Sleep() {
        reactive selector {
          sequence { check is_alert(); do print("alert at {frame()}") }
          sequence { do frames(20); do { wait for Nudge; print("nudged at {frame()}") }; do walk(); do seconds(100) }
        }
      }
      on Start { wait Sleep() }
      on Alarm(times) {
        if times == 0 { raise(ref level) }
        for i in 0..times { senses.heard[i % 2] += 1 }
      }
    }
    script Emitter { param times: int; on Start { if times < 0 { emit Nudge() } else { emit Alarm(times) }; despawn } }
    script Meddler { on Start { wait frames(9); meddle() } }"#;

fn start(world: &mut World, script: &str) -> Instance {
    world.spawn(script, Object::NONE, &[]).unwrap()
}

fn emit(world: &mut World, times: i32) {
    world.spawn("Emitter", Object::NONE, &[("times", &times)]).unwrap();
}

fn play(world: &mut World, frames: u32) {
    (0..frames).for_each(|_| world.frame(0.25).unwrap());
}

fn bind(world: &mut World, meddle: impl Fn(&Stage) + Send + 'static) {
    world.bind("meddle", move |stage: &Stage| meddle(stage)).unwrap();
    world.bind_action("walk", |_: &Stage, _: Action<()>| {}, |_: &Stage, _: Action<()>| {}).unwrap();
}

#[test]
fn each_way_to_change_a_variable_is_seen_in_the_next_tick() {
    let changes: [fn(&mut World, Instance); 4] = [
        |world, sleeper| world.set(sleeper, "level", &1).unwrap(),
        |world, sleeper| world.set(sleeper, "limit", &-1).unwrap(),
        |world, _| emit(world, 0),
        |world, _| emit(world, 2),
    ];
    on_each_back_end(SLEEPER, &Config::default(), |world, program, log| {
        bind(world, |_| {});
        world.load(program).unwrap();
        let mut frame = 0;
        for (change, nudges) in changes.iter().flat_map(|change| [(change, 0), (change, 1)]) {
            let sleeper = start(world, "Sleeper");
            play(world, 30);
            (0..nudges).for_each(|_| emit(world, -1));
            play(world, 10);
            change(world, sleeper);
            play(world, 2);
            let nudged = (nudges > 0).then(|| format!("nudged at {}", frame + 31));
            assert_eq!(log.take(), Vec::from_iter(nudged.into_iter().chain([format!("alert at {}", frame + 41)])));
            frame += 42;
        }
    });
}

#[test]
fn what_a_native_writes_in_one_turn_is_seen_by_the_turns_after_it() {
    on_each_back_end(SLEEPER, &Config::default(), |world, program, log| {
        let sleepers = std::sync::Arc::new(std::sync::OnceLock::<[Instance; 2]>::new());
        let known = sleepers.clone();
        bind(world, move |stage| {
            known.get().unwrap().iter().for_each(|&sleeper| stage.set(sleeper, "level", &1).unwrap())
        });
        world.load(program).unwrap();
        let [before, _, after] = ["Sleeper", "Meddler", "Sleeper"].map(|script| start(world, script));
        sleepers.set([before, after]).unwrap();
        play(world, 15);
        assert_eq!(log.take(), ["alert at 10", "alert at 11"]);
    });
}

#[test]
fn a_cooldown_or_a_timeout_above_the_leaf_ends_on_time() {
    let source = "tree Bored() {
          repeat { reactive selector { cooldown(2) { do print(frame()) }; always_succeed { timeout(1.25) { do frames(99) } } } }
        }
        script Main { on Start { wait Bored() } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        world.load(program).unwrap();
        start(world, "Main");
        play(world, 30);
        assert_eq!(log.take(), ["1", "9", "17", "25"]);
    });
}

#[test]
fn a_guard_that_a_reload_changes_is_tested_at_once() {
    let (log, edited) = (Log::default(), SLEEPER.replace("> limit", ">= limit"));
    let mut world = World::new(&Config::default(), log.clone()).unwrap();
    bind(&mut world, |_| {});
    let library = world.load(&compile(SLEEPER).jit().unwrap()).unwrap();
    start(&mut world, "Sleeper");
    play(&mut world, 5);
    world.reload(library, &compile(&edited).jit().unwrap()).unwrap();
    play(&mut world, 1);
    assert_eq!(log.take(), ["alert at 6"]);
}

#[test]
fn a_guard_on_the_instance_s_own_variables_lets_a_tree_rest_and_no_other_does() {
    let rests = |guard: &str| {
        let source = format!(
            "var global = 0\nnative query seen() -> bool\nscript Main {{ var own = 0; var items = [0, 0]
              tree Guard() {{ reactive selector {{ check {guard}; do frames(9) }} }}
              on Start {{ wait Guard() }} }}"
        );
        // Only a rest asks for a turn at a deadline in here.
        let ir = crate::common::cuewire_on(source, &["explain", "--ir"]).stdout;
        ir.split_once("on Start, run").unwrap().1.split("\n\n").next().unwrap().contains("wake(self.(deadline))")
    };
    assert!(rests("own > 0"));
    assert_eq!(["global > 0", "seen()", "time() > 1", "exists(self)", "items[own] > 0"].map(rests), [false; 5]);
}
