//! The host survives whatever a script does, on a small stack, and other scripts keep running.

mod common;

use common::large::RUNAWAY;
use common::world::{compile, config};
use cuewire::Program;
use cuewire::runtime::{Config, Counts, Fault, Host, Object, World};
use std::collections::BTreeSet;
use std::sync::Mutex;

const BYSTANDER: &str = "\nscript Bystander { var sum = 0; on Tick { for i in 0..100 { sum += i } } }";

#[derive(Default)]
struct Kinds(Mutex<BTreeSet<String>>);

impl Host for Kinds {
    fn fault(&self, fault: &Fault<'_>) {
        self.0.lock().unwrap().insert(fault.kind.to_string());
    }

    fn resolve(&self, _: &str) -> Option<u64> {
        Some(0)
    }
}

/// The kinds of fault that came, and the counts of the last frame.
fn survive(program: Program, config: Config, frames: i32) -> (BTreeSet<String>, Counts) {
    let play = move || {
        let mut world = World::new(&config, Kinds::default()).unwrap();
        world.load(&program).unwrap();
        let bystander = world.spawn("Bystander", Object::NONE, &[]).unwrap();
        world.spawn("Main", world.object_at("main").unwrap().unwrap(), &[]).unwrap();
        (0..frames).for_each(|_| world.frame(1.0 / 30.0).unwrap());
        assert_eq!(world.get::<i32>(bystander, "sum").unwrap(), 4950 * frames);
        (world.host::<Kinds>().unwrap().0.lock().unwrap().clone(), world.counts())
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(play).unwrap().join().unwrap()
}

#[test]
fn every_runaway_faults_alike_on_each_back_end() {
    let small = config(|config| {
        (config.budget, config.max_instances, config.queue_entries, config.storm_entries) = (3000, 40, 300, 1000);
    });
    for (name, kind, source) in RUNAWAY {
        let (compiled, folder) = (compile(&(source.replace("60000", "30") + BYSTANDER)), tempfile::tempdir().unwrap());
        compiled.build(folder.path().join("test.so"), &Default::default()).unwrap();
        let expected = survive(compiled.interpreted(), small.clone(), 4);
        assert!(expected.0.contains(kind), "{name}: {expected:?}");
        for program in [compiled.jit().unwrap(), Program::open(folder.path().join("test.so")).unwrap()] {
            assert_eq!(survive(program, small.clone(), 4), expected, "{name}");
        }
    }
}

/// Without the limits that these check, some of the frames would take days.
#[test]
fn at_full_size_each_frame_does_bounded_work() {
    const FRAMES: i32 = 2;
    for (name, kind, source) in RUNAWAY {
        let (kinds, counts) =
            survive(compile(&format!("{source}{BYSTANDER}")).jit().unwrap(), Config::default(), FRAMES);
        let [spent, handlers, faults] =
            [counts.budget_spent, counts.handlers_run, counts.faults].map(|count| count / FRAMES as u64);
        assert!(kinds.contains(kind), "{name}: {kinds:?}");
        assert!(spent < 2_000_000_000 && handlers < 30_000_000 && faults < 30_000_000, "{name}: {counts:?}");
    }
}
