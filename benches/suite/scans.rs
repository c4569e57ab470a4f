//! One filter over 4,096 listeners, tested in each of the ways that the compiler has.

use super::scripts::{self, Damaged};
use super::timed;
use cuewire::measuring::{self, Filters};
use cuewire::runtime::{EventId, Object, World};
use std::time::Duration;

pub const LISTENERS: i32 = 4096;
pub const EVENTS_PER_STEP: usize = 64;
pub const WAYS: [(Filters, &str); 3] =
    [(Filters::OneByOne, "Scalar loop"), (Filters::Scanned, "SIMD scan"), (Filters::Indexed, "Index")];
/// Each with the script whose key has that width.
pub const KEYS: [(&str, &str); 2] = [("32-bit keys", "ByInt"), ("64-bit keys", "ByObject")];

const SOURCE: &str = "
script ByInt { param code: int; param pad: object; var hits = 0; on Damaged(amount) where amount == code { hits += 1 } }
script ByObject { param code: int; param pad: object; var hits = 0; on Damaged(target) where target == pad { hits += 1 } }
";

pub struct Scan {
    world: World,
    damaged: EventId<Damaged>,
    pads: Vec<Object>,
    random: fastrand::Rng,
}

impl Scan {
    pub fn new(script: &str, filters: Filters) -> Scan {
        let program = measuring::jit_with(&scripts::with_engine(SOURCE), filters).expect("it compiles");
        let mut world = scripts::world(&program).expect("it loads");
        let spawn = |code: i32| {
            let pad = world.add_object("", code as u64)?;
            world.spawn(script, pad, &[("code", &code), ("pad", &pad)]).map(|_| pad)
        };
        let pads = (0..LISTENERS).map(spawn).collect::<Result<_, _>>().expect("there is room");
        world.run_queue();
        Scan { damaged: world.event().expect("it fits"), world, pads, random: fastrand::Rng::with_seed(1) }
    }

    /// Only the delivery is timed. Each event is for one listener.
    pub fn step(&mut self) -> Duration {
        for _ in 0..EVENTS_PER_STEP {
            let amount = self.random.i32(0..LISTENERS);
            let hit = Damaged { target: self.pads[amount as usize], source: Object::NONE, amount };
            self.world.post(self.damaged, &hit).expect("the queue has room");
        }
        let before = self.world.counts().handlers_run;
        let time = timed(|| self.world.run_queue()).0;
        assert_eq!(self.world.counts().handlers_run - before, EVENTS_PER_STEP as u64);
        time
    }
}
