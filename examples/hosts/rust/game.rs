//! A small game in Rust, with its scripts linked in: `cargo run -p dungeon --example game`. See docs/embedding.md.

mod scripts {
    include!(concat!(env!("OUT_DIR"), "/dungeon.rs"));
}

use cuewire_runtime::{Config, Error, Host, Name, Object, Stage, World, linked_program};
use scripts::Stepped;
use std::cell::Cell;

struct Game {
    hero_health: Cell<i32>,
}

impl Host for Game {}

impl scripts::Natives for Game {
    fn play(&self, stage: &Stage, target: Object, anim: Name) {
        match stage.id(target) {
            Some(id) if anim == Name::new("rise") => println!("entity {id} rises"),
            _ => stage.fail("there is no such animation"),
        }
    }

    fn hurt(&self, _stage: &Stage, _who: Object, amount: i32) -> i32 {
        self.hero_health.update(|health| health - amount);
        self.hero_health.get()
    }

    fn show(&self, _stage: &Stage, text: &str) {
        println!("[screen] {text}");
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new(&Config::default(), Game { hero_health: Cell::new(100) })?;
    let events = scripts::bind::<Game>(&mut world)?;
    world.load(&linked_program!(cuewire_dungeon)?)?;

    let (hero, plate) = (world.add_object("hero", 0)?, world.add_object("hall/plate", 1)?);
    let gate = world.spawn("Gate", world.add_object("hall/gate", 2)?, &[("plate", &plate)])?;
    let spikes = world.add_object("hall/spikes", 3)?;
    world.spawn("Spikes", spikes, &[("damage", &30)])?;

    for trigger in [spikes, plate] {
        world.post(events.stepped, &Stepped { trigger, who: hero, weight: 80.0 })?;
        world.frame(1.0 / 60.0)?;
    }
    println!("the gate is {}", if world.get(gate, "open")? { "open" } else { "shut" });
    Ok(())
}
