//! What a host can do with a world, through the Rust API.

mod common;

use common::dice::Dice;
use common::world::{Log, compile, config, on_each_back_end};
use cuewire::runtime::{ByAddress, Config, ErrorKind, Event, Instance, Object, Stage, Text, Value, World};
use std::sync::{Arc, OnceLock};

struct Ping(i32);

impl Value for Ping {
    type Passing = ByAddress;
    const SIZE: usize = 4;
    const ALIGN: usize = 4;

    fn signature(out: &mut dyn std::fmt::Write) -> std::fmt::Result {
        out.write_str("Ping{n: int}")
    }

    fn read(bytes: &[u8]) -> Ping {
        Ping(i32::read(bytes))
    }

    fn write(&self, bytes: &mut [u8]) {
        self.0.write(bytes);
    }
}

impl Event for Ping {
    const NAME: &'static str = "Ping";
}

fn at(stage: &Stage, path: &str) -> Object {
    stage.object_at(path).unwrap().unwrap()
}

#[test]
fn natives_post_spawn_and_destroy_during_dispatch() {
    let source = "event Ping(n: int)
        native fn meddle()
        native fn touch(target: object)
        script Ear { on Start { print(\"{self} starts\") }; on Ping(n) { print(\"{self} hears {n}\") }; on Stop { print(\"{self} stops\") } }
        script Main { on Tick { meddle(); touch(@old); print(exists(@old)) } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        let ping = world.event::<Ping>().unwrap();
        let meddle = move |stage: &Stage| {
            stage.post(ping, &Ping(1)).unwrap();
            stage.destroy(at(stage, "old")).unwrap();
            stage.spawn("Ear", at(stage, "new"), &[]).unwrap();
            stage.post(ping, &Ping(2)).unwrap();
        };
        world.bind("meddle", meddle).unwrap();
        world.bind("touch", |_: &Stage, _: Object| -> () { panic!("it was given a destroyed object") }).unwrap();
        world.load(program).unwrap();
        world.spawn("Ear", at(world, "old"), &[]).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        world.frame(0.1).unwrap();
        assert_eq!(
            log.take(),
            ["old starts", "no_object at line 5", "false", "old hears 1", "old stops", "new starts", "new hears 2"]
        );
    });
}

#[test]
fn a_param_written_in_a_native_takes_effect_after_that_event() {
    let source = "event Ping(n: int)
        native fn raise()
        script Ear { param least: int; on Ping(n) where n >= least { raise(); print(\"{n} of {least}\") }; on Ping(n) where n >= least { print(\"again\") } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        let (ping, ear) = (world.event::<Ping>().unwrap(), Arc::new(OnceLock::<Instance>::new()));
        let raised = ear.clone();
        world.bind("raise", move |stage: &Stage| stage.set(*raised.get().unwrap(), "least", &5).unwrap()).unwrap();
        world.load(program).unwrap();
        ear.set(world.spawn("Ear", Object::NONE, &[("least", &0)]).unwrap()).unwrap();
        [1, 2, 7].into_iter().for_each(|n| world.post(ping, &Ping(n)).unwrap());
        world.run_queue();
        assert_eq!(log.take(), ["1 of 0", "again", "7 of 5", "again"]);
    });
}

#[test]
fn a_native_cannot_overwrite_the_text_that_it_was_lent() {
    let source = "native fn keep(text: string)\nscript Main { var text = \"lent\"; on Start { keep(text) } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        let keep = |stage: &Stage, text: &str| {
            let refused = stage
                .set(stage.find("Main", at(stage, "main")).unwrap(), "text", &Text::<255>::cut("gone"))
                .unwrap_err();
            stage.host::<Log>().unwrap().push(format!("{text} {:?}", refused.kind()));
        };
        world.bind("keep", keep).unwrap();
        world.load(program).unwrap();
        let main = world.spawn("Main", at(world, "main"), &[]).unwrap();
        world.run_queue();
        assert_eq!(log.take(), ["lent Busy"]);
        world.set(main, "text", &Text::<255>::cut("free")).unwrap();
    });
}

#[test]
fn an_untyped_native_reads_its_arguments_and_sets_its_result() {
    let source = "native query scale(n: int, by: float) -> float\nscript Main { on Start { print(scale(3, 0.5)) } }";
    on_each_back_end(source, &Config::default(), |world, program, log| {
        let scale = |call: &mut cuewire::runtime::Call<'_>| {
            assert_eq!((call.name(), call.argument::<f32>(0).unwrap_err().kind()), ("scale", ErrorKind::Mismatch));
            let product = call.argument::<i32>(0).unwrap() as f32 * call.argument::<f32>(1).unwrap();
            call.set_result(&product).unwrap();
        };
        world.bind_untyped("scale", scale).unwrap();
        world.load(program).unwrap();
        world.spawn("Main", Object::NONE, &[]).unwrap();
        world.run_queue();
        assert_eq!(log.take(), ["1.5"]);
    });
}

#[test]
fn instances_on_an_object_keep_their_order_through_any_spawns_and_despawns() {
    let script =
        |name: &str| format!("script {name} {{ param id = 0; on Ping {{ print(id) }}; on Stop {{ print(-id) }} }}\n");
    let source = format!("event Ping(n: int)\n{}", ["A", "B", "C"].map(script).concat());
    on_each_back_end(&source, &config(|config| config.queue_entries = 4), |world, program, log| {
        let (ping, mut dice, mut alive) =
            (world.event::<Ping>().unwrap(), Dice(5), Vec::<(&str, i32, Instance)>::new());
        world.load(program).unwrap();
        for round in 0..400 {
            let (object, mut expected) = (at(world, "here"), Vec::new());
            for id in (round * 10 + 1..).take(dice.roll(5)) {
                let script = dice.pick(&["A", "B", "C"]);
                alive.push((script, id, world.spawn(script, object, &[("id", &id)]).unwrap()));
            }
            // The queue may be full by now, and a despawn is taken all the same.
            for _ in 0..dice.roll(4).min(alive.len()) {
                let (_, id, instance) = alive.remove(dice.roll(alive.len()));
                (0..2).for_each(|_| world.despawn(instance).unwrap());
                expected.push(-id);
            }
            world.run_queue();
            world.post_to(object, ping, &Ping(0)).unwrap();
            world.run_queue();
            for script in ["A", "B", "C"] {
                let mut its = alive.iter().filter(|(own, ..)| *own == script).peekable();
                assert_eq!(world.find(script, object), its.peek().map(|(.., instance)| *instance));
                expected.extend(its.map(|(_, id, _)| id));
            }
            if dice.roll(25) == 0 {
                world.destroy(object).unwrap();
                world.run_queue();
                expected.extend(alive.drain(..).map(|(_, id, _)| -id));
            }
            assert_eq!(log.take(), expected.iter().map(i32::to_string).collect::<Vec<_>>());
        }
    });
}

#[test]
fn starts_that_are_not_urgent_are_spread_over_frames() {
    let source = "event Ping(n: int)\nscript Pot { on Start { print(\"{self}\") }; on Ping(n) { print(\"{self} hears {n}\") }; on Stop { print(\"{self} stops\") } }";
    on_each_back_end(source, &config(|config| config.starts_per_frame = 2), |world, program, log| {
        world.load(program).unwrap();
        let ping = world.event::<Ping>().unwrap();
        "abcdefg"
            .chars()
            .for_each(|path| _ = world.spawn_not_urgent("Pot", at(world, &path.to_string()), &[]).unwrap());
        world.spawn("Pot", at(world, "urgent"), &[]).unwrap();
        world.post_to(at(world, "e"), ping, &Ping(1)).unwrap();
        world.destroy(at(world, "d")).unwrap();
        let mut frame = || {
            world.frame(0.1).unwrap();
            (log.take().join(", "), world.is_idle())
        };
        assert_eq!(
            [frame(), frame(), frame()],
            [("a, b, urgent, e, e hears 1".into(), false), ("c, f".into(), false), ("g".into(), true)]
        );
    });
}

#[test]
fn streamed_levels_share_events_and_globals_and_keep_saved_variables() {
    let shared = "event Ping(n: int)\nvar total = 0\n";
    let cave = format!("{shared}script Bat {{ saved var heard = 0; saved var perch = none; on Start {{ print(\"bat {{heard}} {{perch}}\"); wait seconds(9) }}
        on Ping(n) {{ heard += 1; total += n; perch = @ledge; emit Ping(n - 1) to @bell }}; on Stop {{ spawn Bat(); emit Ping(100) }} }}");
    let keep = format!("{shared}script Bell {{ on Ping(n) {{ print(\"bell {{n}} {{total}}\") }} }}");
    on_each_back_end(&cave, &Config::default(), |world, cave, log| {
        let keep = world.load(&compile(&keep).jit().unwrap()).unwrap();
        let (library, ping) = (world.load(cave).unwrap(), world.event::<Ping>().unwrap());
        world.spawn("Bat", at(world, "bat"), &[]).unwrap();
        world.spawn("Bell", at(world, "bell"), &[]).unwrap();
        world.post(ping, &Ping(5)).unwrap();
        world.run_queue();
        assert_eq!(log.take(), ["bat 0 none", "bell 5 0", "bell 4 5"]);

        world.unload(library).unwrap();
        ["bat", "ledge"].into_iter().for_each(|path| world.destroy(at(world, path)).unwrap());
        world.frame(10.0).unwrap();
        assert_eq!((log.take(), world.memory().instances), (vec!["bell 100 5".to_owned()], 1));
        assert_eq!(world.spawn("Bat", Object::NONE, &[]).unwrap_err().kind(), ErrorKind::NotFound);

        world.load(cave).unwrap();
        world.unload(keep).unwrap();
        let bat = world.spawn("Bat", at(world, "bat"), &[]).unwrap();
        world.run_queue();
        assert_eq!(
            (log.take(), world.get(bat, "perch").unwrap()),
            (vec!["bat 1 ledge".to_owned()], at(world, "ledge"))
        );
    });
}

#[test]
fn a_library_that_disagrees_is_refused_whole() {
    let mut world = World::new(&Config::default(), ()).unwrap();
    let first = world.load(&compile("event Hit(force: int)\nvar _score = 0").interpreted()).unwrap();
    let (second, before) = (
        compile("event Hit(force: float)\nvar _score = 0.5\nvar _more: [int; 99]\nscript Pot { }").interpreted(),
        world.memory(),
    );
    let error = world.load(&second).unwrap_err().to_string();
    assert!(
        error.contains("`Hit{force: float}` in the scripts, but a loaded library has `Hit{force: int}`")
            && error.contains("global `_score`"),
        "{error}"
    );
    assert_eq!(world.memory(), before);
    world.unload(first).unwrap();
    world.load(&second).unwrap();
}

#[test]
fn a_reference_follows_its_object_as_it_streams_in_and_out() {
    on_each_back_end(
        "script Main { on Tick { print(\"{@unloaded} {exists(@unloaded)}\") } }",
        &Config::default(),
        |world, program, log| {
            world.load(program).unwrap();
            world.spawn("Main", Object::NONE, &[]).unwrap();
            for _ in 0..2 {
                world.frame(0.1).unwrap();
                let object = world.add_object("unloaded", 1).unwrap();
                world.frame(0.1).unwrap();
                world.destroy(object).unwrap();
                world.run_queue();
            }
            assert_eq!(log.take(), ["none false", "unloaded true", "none false", "unloaded true"]);
        },
    );
}

#[test]
fn four_threads_post_a_million_events_and_none_is_lost_or_repeated() {
    let each = 250_000 / common::thinning() as i32;
    let source = "event Ping(n: int)
        script Tally { var next: [int; 4]; on Ping(n) { assert(n / 4 == next[n % 4]); next[n % 4] += 1 } }";
    let log = Log::default();
    let mut world =
        World::new(&config(|config| (config.inbox_bytes, config.queue_entries) = (100_000, 1000)), log.clone())
            .unwrap();
    world.load(&compile(source).jit().unwrap()).unwrap();
    let (ping, tally) = (world.event::<Ping>().unwrap(), world.spawn("Tally", Object::NONE, &[]).unwrap());
    let post_all = |thread: i32| {
        let poster = world.poster();
        std::thread::spawn(move || {
            for n in (0..each).map(|count| count * 4 + thread) {
                while let Err(full) = poster.post(ping, &Ping(n)) {
                    assert_eq!(full.kind(), ErrorKind::QueueFull);
                    std::thread::yield_now();
                }
            }
        })
    };
    let threads = [0, 1, 2, 3].map(post_all);
    while !(threads.iter().all(|thread| thread.is_finished()) && world.is_idle()) {
        world.frame(0.01).unwrap();
        std::thread::yield_now();
    }
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    assert_eq!((world.get::<[i32; 4]>(tally, "next").unwrap(), log.take()), ([each; 4], Vec::new()));
}

#[test]
fn one_run_delivers_more_posts_than_the_queue_holds_and_unloading_comes_after_them() {
    let source = "event Ping(n: int)\nevent Pong()
        script Tally { var pongs = 0; on Ping { emit Pong(); emit Pong() }; on Pong { pongs += 1 }; on Stop { print(pongs) } }";
    on_each_back_end(source, &config(|config| config.queue_entries = 16), |world, program, log| {
        let (library, ping) = (world.load(program).unwrap(), world.event::<Ping>().unwrap());
        world.spawn("Tally", Object::NONE, &[]).unwrap();
        (0..100).for_each(|n| world.poster().post(ping, &Ping(n)).unwrap());
        world.unload(library).unwrap();
        assert_eq!(log.take(), ["200"]);
    });
}

#[test]
fn separate_worlds_run_one_program_on_separate_small_threads() {
    // Far more locals live across the call than there are registers.
    let lets: String = (0..400).map(|i| format!("let v{i} = zeros[{i}] + n; ")).collect();
    let all: String = (0..400).map(|i| format!(" + v{i} - n")).collect();
    let source = format!(
        "var sum = 0\nvar zeros: [int; 400]
        fn deep(n: int) -> int {{ if n == 0 {{ return 0 }}; {lets} return 1 + deep(n - 1){all} }}
        script Main {{ param step: int; var seen = 0; on Tick {{ sum += step + deep(255); seen = sum }} }}"
    );
    let program = compile(&source).jit().unwrap();
    let threads = [1, 2, 3].map(|step| {
        let mut world = World::new(&Config::default(), ()).unwrap();
        world.load(&program).unwrap();
        let run = move || {
            let main = world.spawn("Main", Object::NONE, &[("step", &step)]).unwrap();
            (0..2000).for_each(|_| world.frame(0.01).unwrap());
            world.get::<i32>(main, "seen").unwrap()
        };
        std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap()
    });
    assert_eq!(threads.map(|thread| thread.join().unwrap()), [512_000, 514_000, 516_000]);
}

#[test]
fn a_panic_in_a_callback_comes_out_after_the_frame() {
    struct Touchy;
    impl cuewire::runtime::Host for Touchy {
        fn print(&self, _: &str, _: bool) {
            panic!("the console is closed");
        }
    }
    let mut world = World::new(&Config::default(), Touchy).unwrap();
    world.load(&compile("script Main { var after = 0; on Tick { print(1); after += 1 } }").jit().unwrap()).unwrap();
    let main = world.spawn("Main", Object::NONE, &[]).unwrap();
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.frame(0.1))).is_err());
    assert_eq!(world.get::<i32>(main, "after").unwrap(), 1);
}

#[test]
#[allow(unsafe_code)]
fn scripts_ignore_the_hosts_flush_to_zero_and_leave_it_on() {
    let swap_mode = |mode: u32| {
        let mut old = 0u32;
        // SAFETY: both are live `u32`s, and each mode is a valid one.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const mode) };
        old
    };
    on_each_back_end(
        "script Main { var tiny = 1e-30; on Tick { print(tiny * 1e-10 > 0) } }",
        &Config::default(),
        |world, program, log| {
            world.load(program).unwrap();
            world.spawn("Main", Object::NONE, &[]).unwrap();
            let own = swap_mode(0x9FC0);
            world.frame(0.1).unwrap();
            assert_eq!((swap_mode(own) & !0x3F, log.take()), (0x9FC0, vec!["true".to_owned()]));
        },
    );
}
