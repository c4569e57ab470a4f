//! Snapshots, and the hash of a world.

use crate::common::world::config;
use crate::game::{Game, back_ends, jit, sources};
use cuewire::runtime::{Action, Config, ErrorKind, Object, Stage};
use cuewire::{Program, Recompiler};

const BUSY: &str = r#"
    event Hit(id: int)
    native action walk(to: object) -> int
    var hits = 0
    script Pot {
      param id: int
      saved var lives = 0
      on Start { lives += 1 }
      on Hit(id: hit) ignore where hit == id { hits += 1; wait seconds(random()); print("{self} {lives} {hits}"); despawn }
    }
    script Main {
      on Tick { let id = random_int(0, 5); spawn Pot(id) on child(self, "pot{id}"); emit Hit(random_int(0, 5)) }
      state Out { on Enter { let steps = wait walk(@well); print("{steps} steps"); go Home } }
      state Home { on Enter { wait frames(3); print("rested at {time()}") } }
    }"#;

fn small() -> Config {
    config(|config| (config.heap_bytes, config.max_instances, config.max_objects) = (1 << 20, 256, 256))
}

fn load(program: &Program) -> Game {
    Game::with(&small(), program, |world, _| {
        world.bind_action("walk", |_: &Stage, _: Action<i32>, _: Object| {}, |_: &Stage, _: Action<i32>| {}).unwrap()
    })
}

fn played(program: &Program) -> Game {
    let mut game = load(program);
    game.spawn_main();
    game.frames(10);
    game.world.spawn("Pot", game.at("queued"), &[("id", &1)]).unwrap();
    game
}

fn snapshot(game: &mut Game) -> Vec<u8> {
    let mut bytes = vec![0; game.world.snapshot_size()];
    assert_eq!(game.world.snapshot(&mut bytes).unwrap(), bytes.len());
    bytes
}

/// Restores it, finishes the walk, and gives what follows.
fn future(game: &mut Game, snapshot: &[u8]) -> Vec<String> {
    let mut walks = Vec::new();
    game.world
        .restore(snapshot, |action| walks.push((action.name.to_owned(), action.object, action.handle::<i32>())))
        .unwrap();
    let [(name, object, walk)] = &walks[..] else { panic!("there is one action") };
    assert_eq!((name.as_str(), *object), ("walk", game.at("main")));
    game.world.finish(*walk, 7);
    [game.frames(20), vec![format!("{:016x}", game.world.state_hash())]].concat()
}

#[test]
fn a_snapshot_goes_on_alike_in_its_own_world_and_on_every_other_back_end() {
    let (programs, mut futures) = (back_ends(BUSY), Vec::new());
    for program in &programs {
        let mut game = played(program);
        let (snapshot, hash) = (snapshot(&mut game), game.world.state_hash());
        futures.extend([future(&mut game, &snapshot), future(&mut game, &snapshot)]);
        assert_ne!(game.world.state_hash(), hash);
        futures.extend(programs.iter().map(|other| future(&mut load(other), &snapshot)));
    }
    futures.dedup();
    assert!(futures.len() == 1 && futures[0].len() > 10 && futures[0].contains(&"7 steps".into()), "{futures:?}");
}

#[test]
fn what_a_recompiled_program_has_queued_goes_on_in_a_whole_build() {
    let version = |[more, ring, flood]: [&str; 3]| {
        format!(
            "{more} event Echo()
            script Bell {{ event Rung(times: int); on Start {{ {ring} }} }}
            script Flood {{ on Start {{ {flood} }} }}
            script Main {{ embed bell = Bell(); on bell.Rung(times) {{ print(times) }}; on Start {{ spawn Flood() }} }}
            script Unchanged {{ on Tick {{ print(9 / frame()) }} }}"
        )
    };
    let old = version(["", "wait frames(99)", "wait frames(99)"]);
    let new = version(["event Added();", "emit Rung(3)", "for _i in 0..99 { emit Echo() }"]);
    let mut recompiler = Recompiler::new();
    let [before, after] = [&old, &new].map(|text| recompiler.compile(sources(text)).program().unwrap().clone());
    let load = |program: &Program| Game::with(&config(|config| config.storm_entries = 50), program, |_, _| {});
    let mut game = load(&before);
    game.spawn_main();
    game.frames(1);
    game.reload(&after);
    let (queued, hash, expected) = (snapshot(&mut game), game.world.state_hash(), ["3", "storm at line 3"]);
    assert_eq!(game.frames(1), expected);
    for whole in back_ends(&new) {
        assert_ne!(whole.manifest().scripts[2].outputs, after.manifest().scripts[2].outputs);
        let mut game = load(&whole);
        game.world.restore(&queued, |_| {}).unwrap();
        assert_eq!(game.world.state_hash(), hash);
        assert_eq!(game.frames(1), expected);
    }
}

/// A snapshot is only for the version of Cuewire that took it. After changing what one holds, raise its version.
#[test]
fn the_frozen_snapshot_still_goes_on() {
    let (path, program) = (crate::common::root().join("tests/frozen/snapshot-2.bin"), jit(BUSY));
    let own = snapshot(&mut played(&program));
    if std::env::var_os("FREEZE_SNAPSHOT").is_some() {
        std::fs::write(&path, &own).unwrap();
    }
    assert_eq!(future(&mut load(&program), &std::fs::read(path).unwrap()), future(&mut load(&program), &own));
}

#[test]
fn a_finish_from_a_future_that_was_rolled_back_ends_nothing() {
    let (sender, started) = std::sync::mpsc::channel();
    let text = "native action walk() -> int\nscript Main { on Start { wait frames(1); let steps = wait walk(); print(steps) } }";
    let mut game = Game::with(&small(), &jit(text), |world, _| {
        world
            .bind_action(
                "walk",
                move |_: &Stage, action: Action<i32>| sender.send(action).unwrap(),
                |_: &Stage, _: Action<i32>| {},
            )
            .unwrap()
    });
    game.spawn_main();
    game.frames(1);
    let snapshot = snapshot(&mut game);
    game.frames(1);
    game.world.restore(&snapshot, |_| panic!("none has started")).unwrap();
    game.frames(1);
    game.world.finish(started.recv().unwrap(), 1);
    assert!(game.frames(1).is_empty());
    game.world.finish(started.recv().unwrap(), 2);
    assert_eq!(game.frames(1), ["2"]);
}

#[test]
fn another_program_or_config_and_any_damage_are_refused_with_the_world_unchanged() {
    let program = jit(BUSY);
    let good = snapshot(&mut played(&program));
    let refuses = |game: &mut Game, snapshot: &[u8], kind: ErrorKind| {
        let hash = game.world.state_hash();
        assert_eq!(game.world.restore(snapshot, |_| {}).unwrap_err().kind(), kind);
        assert_eq!(game.world.state_hash(), hash);
    };
    refuses(&mut played(&jit(&BUSY.replace("hits += 1", "hits += 2"))), &good, ErrorKind::Mismatch);
    let other = Game::with(&Config::default(), &program, |world, _| {
        world.bind_action("walk", |_: &Stage, _: Action<i32>, _: Object| {}, |_: &Stage, _: Action<i32>| {}).unwrap()
    });
    refuses(&mut { other }, &good, ErrorKind::Mismatch);
    let mut game = played(&program);
    for at in (0..good.len()).step_by(crate::common::thinning()) {
        let mut damaged = good.clone();
        damaged[at] ^= 1 << (at % 8);
        [&damaged[..], &good[..at]].into_iter().for_each(|snapshot| refuses(&mut game, snapshot, ErrorKind::Load));
    }
    assert_eq!(game.world.snapshot(&mut vec![0; good.len() - 1]).unwrap_err().kind(), ErrorKind::OutOfMemory);
}

#[test]
fn the_hash_sees_each_live_value_and_nothing_else() {
    let hash = |statements: &str| {
        let text = format!(
            "struct Mixed {{ flag: bool, big: long }}\nvar g = 0
            script Main {{ var xs: list<int, 4>; var text: string; var x = 0.0; var m: Mixed; var zero = 0.0
              on Start {{ var local = 1; var seconds_left = 5; {statements}; wait seconds(seconds_left); print(local) }} }}"
        );
        let mut game = Game::load(&jit(&text));
        game.spawn_main();
        game.frames(1);
        game.world.state_hash()
    };
    for same in [
        ["xs.push(7); xs.clear()", "xs.clear()"],
        ["text = \"long text\"; text = \"a\"", "text = \"a\""],
        ["x = zero / zero", "x = -(zero / zero)"],
    ] {
        assert_eq!(hash(same[0]), hash(same[1]), "{same:?}");
    }
    let others = [
        "g = 0",
        "g = 1",
        "xs.push(0)",
        "text = \" \"",
        "x = -zero",
        "m.flag = true",
        "m.big = 1",
        "local = 2",
        "seconds_left = 6",
        "x = random() * 0",
    ];
    assert_eq!(std::collections::HashSet::from(others.map(hash)).len(), others.len());
}
