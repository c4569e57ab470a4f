//! The generated Rust module, and closures as natives, on every back end.

mod common;

mod scripts {
    include!("hosts/every_type.rs");
}

use common::world::{Log, on_each_back_end};
use cuewire::runtime::{Action, Config, ErrorKind, List, Name, Object, Stage, Text, Vec3};
use scripts::{Everything, Loot, Nothing, Rune};

const SCRIPT: &str = include_str!("hosts/every_type.cw");

fn everything(who: Object) -> Everything {
    let mut counts = List::default();
    counts.push(4).unwrap();
    let loot = Loot { kind: Name::new("gold"), rune: Rune::Green, rare: true, counts, label: Text::cut("gem") };
    let (at, tag, note) = (Vec3 { x: 1.0, y: 2.0, z: 3.0 }, Name::new("axe"), Text::cut("größe"));
    Everything {
        flag: true,
        count: 2,
        big: -5_000_000_000,
        weight: 1.5,
        exact: 0.1,
        at,
        tag,
        who,
        rune: Rune::Blue,
        note,
        loot,
        pair: [7.0, 8.0],
    }
}

impl scripts::Natives for Log {
    fn take(
        &self,
        _: &Stage,
        flag: bool,
        count: i32,
        big: i64,
        weight: f32,
        exact: f64,
        at: Vec3,
        tag: Name,
        who: Object,
        rune: Rune,
        note: &str,
        loot: Loot,
        pair: [f32; 2],
    ) {
        assert_eq!(
            Everything { flag, count, big, weight, exact, at, tag, who, rune, note: Text::cut(note), loot, pair },
            everything(who)
        );
        self.push("taken");
    }

    fn give_loot(&self, _: &Stage, rune: Rune) -> Loot {
        Loot { rune, ..everything(Object::NONE).loot }
    }

    fn give_rune(&self, _: &Stage, position: i32) -> Rune {
        [Rune::Red, Rune::Green][position as usize]
    }

    fn give_vector(&self, _: &Stage, scale: f32) -> Vec3 {
        Vec3 { y: scale, ..Vec3::default() }
    }

    fn give_flag(&self, _: &Stage, count: i32) -> bool {
        count > 0
    }

    fn give_text(&self, _: &Stage) -> Text<8> {
        Text::cut("zz")
    }

    fn change(&self, _: &Stage, count: &mut i32, label: &mut Text<6>, at: &mut Vec3) {
        (*count, *label, at.x) = (*count + 10, Text::cut(&label.to_uppercase()), -at.z);
    }

    fn delete(&self, stage: &Stage, user: Object, result: i32) -> f64 {
        if user != Object::NONE {
            stage.fail("it is in use");
        }
        f64::from(result) + 0.5
    }

    fn fetch(&self, stage: &Stage, action: Action<Loot>, from: Object, rune: Rune) {
        (stage.id(from).unwrap() == 1).then(|| stage.finish(action, self.give_loot(stage, rune)));
    }

    fn cancel_fetch(&self, _: &Stage, _: Action<Loot>) {
        self.push("not fetched");
    }
}

#[test]
fn the_checked_in_module_is_fresh() {
    let fresh = common::world::compile(SCRIPT).rust_bindings().unwrap();
    assert!(
        fresh == include_str!("hosts/every_type.rs"),
        "run: cuewire bindgen tests/hosts/every_type.cw -o tests/hosts/every_type.rs"
    );
}

#[test]
fn every_type_crosses_both_ways() {
    on_each_back_end(SCRIPT, &Config::default(), |world, program, log| {
        let events = scripts::bind::<Log>(world).unwrap();
        world.load(program).unwrap();
        world.add_name("gold");
        let hero = world.add_object("hero", 1).unwrap();
        let echo = world.spawn("Echo", hero, &[("label", &Text::<6>::cut("ping"))]).unwrap();
        world.post(events.everything, &everything(hero)).unwrap();
        world.post_to(hero, events.nothing, &Nothing {}).unwrap();
        world.run_queue();
        let given = "Loot(kind: gold, rune: Blue, rare: true, counts: [4], label: gem) Green (0.0, 2.0, 0.0) true zz";
        assert_eq!(log.take(), ["taken", given, "11 PING (-3.0, 2.0, 3.0) 3.5 75.0"]);
        assert_eq!(world.get::<Loot>(echo, "loot").unwrap(), everything(hero).loot);

        scripts::bind_health(world, |_, _| 12.0).unwrap();
        world.post(events.nothing, &Nothing {}).unwrap();
        world.run_queue();
        assert!(log.take()[1].ends_with(" 12.0"));
    });
}

#[test]
fn actions_are_finished_and_cancelled() {
    on_each_back_end(SCRIPT, &Config::default(), |world, program, log| {
        scripts::bind::<Log>(world).unwrap();
        let cancelled = log.clone();
        scripts::bind_bow(world, |_, _| {}, move |_, _| cancelled.push("not bowed")).unwrap();
        world.load(program).unwrap();
        let couriers = [1, 2].map(|id| world.spawn("Courier", world.add_object("", id).unwrap(), &[]).unwrap());
        (0..3).for_each(|_| world.frame(0.1).unwrap());
        couriers.into_iter().for_each(|courier| world.despawn(courier).unwrap());
        world.run_queue();
        assert_eq!(log.take(), ["gem", "not bowed", "not fetched"]);
    });
}

#[test]
fn a_native_that_fails_or_panics_is_a_fault_and_gives_zero() {
    on_each_back_end(SCRIPT, &Config::default(), |world, program, log| {
        let events = scripts::bind::<Log>(world).unwrap();
        world.load(program).unwrap();
        world.spawn("Echo", world.add_object("hero", 1).unwrap(), &[]).unwrap();
        world.post(events.gru00f6u00dfe, &scripts::Gru00f6u00dfe { class: 9, type_: 1, fields: 2, events: 3 }).unwrap();
        world.run_queue();
        assert_eq!(log.take(), ["native at line 46", "native at line 46", "Red 0.0 gem5"]);
    });
}

#[test]
fn bindings_of_other_scripts_are_refused_by_name() {
    on_each_back_end(
        &SCRIPT.replace("{ Red, Green, Blue }", "{ Green, Red, Blue }"),
        &Config::default(),
        |world, program, _| {
            scripts::bind::<Log>(world).unwrap();
            let error = world.load(program).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Load);
            assert!(
                ["native `take`", "native `give_rune`", "event `Everything`"]
                    .iter()
                    .all(|part| error.to_string().contains(part)),
                "{error}"
            );
        },
    );
}
