//! Native actions, and the lists of states and waits, through the Rust API.

use crate::common::dice::Dice;
use crate::common::world::{Log, on_each_back_end};
use cuewire::Program;
use cuewire::runtime::{Action, Argument, Config, ErrorKind, Object, Stage, World};
use std::sync::mpsc::{Receiver, channel};

const WALKER: &str = r#"
    native action walk(to: object) -> int
    script Walker {
      param goal: object
      on Start {
        defer { print("left") }
        for _ in 0..2 { let steps = wait walk(goal); print("{steps} at {frame()}") }
      }
    }"#;

/// Starts a walker, and gives its goal and each action that it starts.
fn walking(world: &mut World, program: &Program) -> (Object, Receiver<Action<i32>>) {
    let (sender, started) = channel();
    let cancel = |stage: &Stage, action: Action<i32>| {
        stage.host::<Log>().unwrap().push("cancelled");
        stage.finish(action, 99);
    };
    world
        .bind_action("walk", move |_: &Stage, action: Action<i32>, _: Object| sender.send(action).unwrap(), cancel)
        .unwrap();
    world.load(program).unwrap();
    let goal = world.add_object("goal", 1).unwrap();
    world.spawn("Walker", world.add_object("walker", 2).unwrap(), &[("goal", &goal)]).unwrap();
    world.frame(0.1).unwrap();
    (goal, started)
}

#[test]
fn any_thread_may_finish_and_a_repeated_finish_ends_no_later_action() {
    on_each_back_end(WALKER, &Config::default(), |world, program, log| {
        let started = walking(world, program).1;
        let (first, poster) = (started.recv().unwrap(), world.poster());
        std::thread::scope(|scope| {
            (0..4).for_each(|_| _ = scope.spawn(|| (0..5000).for_each(|_| poster.finish(first, 7))))
        });
        world.run_queue();
        assert!(log.take().is_empty(), "it went on before its turn");
        world.frame(0.1).unwrap();
        world.finish(first, 8);
        world.frame(0.1).unwrap();
        assert_eq!(log.take(), ["7 at 2"]);
        world.finish(started.recv().unwrap(), 9);
        world.frame(0.1).unwrap();
        assert_eq!(log.take(), ["9 at 4", "left"]);
    });
}

#[test]
fn a_cancelled_action_is_not_finished_even_once_its_room_is_used_again() {
    on_each_back_end(WALKER, &Config::default(), |world, program, log| {
        let (goal, started) = walking(world, program);
        world.destroy(world.object_at("walker").unwrap().unwrap()).unwrap();
        world.run_queue();
        world.spawn("Walker", Object::NONE, &[("goal", &goal)]).unwrap();
        world.run_queue();
        world.finish(started.recv().unwrap(), 1);
        world.frame(0.1).unwrap();
        assert_eq!(log.take(), ["cancelled", "left"]);
    });
}

#[test]
fn an_action_whose_object_is_destroyed_gives_zero_with_no_fault() {
    on_each_back_end(WALKER, &Config::default(), |world, program, log| {
        let (goal, _started) = walking(world, program);
        world.destroy(goal).unwrap();
        (0..2).for_each(|_| world.frame(0.1).unwrap());
        assert_eq!(log.take(), ["cancelled", "0 at 2", "no_object at line 7", "0 at 3", "left"]);
    });
}

#[test]
fn an_action_that_is_finished_at_once_cannot_hang_a_frame() {
    let source = "native action blink()\nscript Main { on Start { while true { wait blink(); print(frame()) } } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        let finish = |stage: &Stage, action: Action| stage.finish(action, ());
        world.bind_action("blink", finish, |_: &Stage, _: Action| panic!("it was finished")).unwrap();
        world.load(program).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        (0..3).for_each(|_| world.frame(0.1).unwrap());
        assert_eq!(log.take(), ["1", "2", "3"]);
    });
}

#[test]
fn an_action_cannot_be_bound_as_a_function() {
    on_each_back_end(WALKER, &Config::default(), |world, program, _| {
        world.bind("walk", |_: &Stage, _: Object| 1).unwrap();
        let error = world.load(program).unwrap_err();
        assert!(error.kind() == ErrorKind::Load && error.to_string().contains("walk"), "{error}");
    });
}

#[test]
fn the_host_can_list_states_and_waits() {
    let source = "event Knock()
        native action creak()
        script Lock { state Shut { on Knock { go Open } }; state Open { } }
        script Door {
          embed lock = Lock()
          state Idle { on Enter { go Busy } }
          state Busy {
            on Enter {
              together {
                track { wait frames(5); signal counted }
                track { wait seconds(2) }
                track { wait until frame() > 9 }
                track { wait for Knock }
                track { wait creak() }
                track { wait signal counted }
              }
            }
          }
        }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        world.bind_action("creak", |_: &Stage, _: Action| {}, |_: &Stage, _: Action| {}).unwrap();
        world.load(program).unwrap();
        let door = world.spawn("Door", Object::NONE, &[]).unwrap();
        (0..2).for_each(|_| world.frame(0.5).unwrap());
        world.for_each_state(|state| log.push(format!("{} {} {}", state.script, state.embed_path, state.state)));
        assert_eq!(log.take(), ["Door  Busy", "Door lock Shut"]);
        world.for_each_wait(|wait| log.push(format!("{} {} {}", wait.instance == door, wait.place.line, wait.what)));
        let waits = [
            "4 more frames",
            "1.50 more seconds",
            "a condition",
            "the event `Knock`",
            "the action `creak`",
            "the signal `counted`",
        ];
        assert_eq!(log.take(), (10..).zip(waits).map(|(line, what)| format!("true {line} {what}")).collect::<Vec<_>>());
    });
}

#[test]
fn locals_that_are_never_live_together_share_room() {
    let bytes = |body: &str| {
        let mut world = World::new(&Config::default(), ()).unwrap();
        let source = format!("script Main {{ {body} }}");
        world.load(&crate::common::world::compile(&source).interpreted()).unwrap();
        let empty = world.memory().used_bytes;
        world.spawn("Main", Object::NONE, &[]).unwrap();
        (world.memory().used_bytes - empty) / 4000
    };
    let in_start = |body: &str| bytes(&format!("on Start {{ {body} }}"));
    let [make_a, make_b] = ["a", "b"].map(|name| format!("let {name} = [frame(); 1000];"));
    assert_eq!(in_start(&format!("{make_a} print(a); wait frames(1)")), 0);
    assert_eq!(in_start(&format!("{make_a} wait frames(1); print(a); {make_b} wait frames(1); print(b)")), 1);
    assert_eq!(in_start(&format!("{make_a} {make_b} wait frames(1); print(a); print(b)")), 2);
    let enter = format!("on Enter {{ {make_a} wait frames(1); print(a) }}");
    assert_eq!(bytes(&format!("state A {{ {enter} }}; state B {{ {enter} }}")), 1);
    assert_eq!(bytes(&format!("state A {{ {enter}; {enter} }}; state B {{ {enter} }}")), 2);
}

#[test]
fn a_crowd_of_sleepers_wakes_on_time_and_in_spawn_order_as_some_come_and_go() {
    let source = "script Sleeper { param id: int; param pause: int; param by_frames: bool
        on Start { while true { if by_frames { wait frames(pause) } else { wait seconds(double(0.4) * pause) }; print(id) } } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        world.load(program).unwrap();
        let (mut dice, mut sleepers) = (Dice(1), Vec::new());
        for frame in 0..150 {
            for id in frame * 20..frame * 20 + 20 {
                let (pause, by_frames) = (1 + dice.roll(40) as i32, dice.roll(2) == 0);
                let params: [(&str, &dyn Argument); 3] = [("id", &id), ("pause", &pause), ("by_frames", &by_frames)];
                sleepers.push((world.spawn("Sleeper", Object::NONE, &params).unwrap(), id, frame, pause));
            }
            (0..14).for_each(|_| world.despawn(sleepers.remove(dice.roll(sleepers.len())).0).unwrap());
            world.run_queue();
            world.frame(0.4).unwrap();
            let due = sleepers.iter().filter(|(.., since, pause)| (frame + 1 - since) % pause == 0);
            assert_eq!(log.take(), due.map(|sleeper| sleeper.1.to_string()).collect::<Vec<_>>(), "in frame {frame}");
        }
    });
}
