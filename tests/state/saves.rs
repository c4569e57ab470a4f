//! Save games, through the command line and the Rust API.

use crate::common::world::config;
use crate::common::{Ran, cuewire, cuewire_in, root};
use crate::game::{Game, back_ends, jit, losses};
use cuewire::runtime::internal::save::VERSION;
use cuewire::runtime::{Config, ErrorKind, World};
use std::fs;

const KEEPER: &str = include_str!("../frozen/keeper.cw");
const FROZEN: &[u8] = include_bytes!("../frozen/save-1.sav");
const SECOND_VISIT: &str = "2 größe \"x\" [Item(kind: key, count: 2, owner: hall/door, rune: Blue), \
    Item(kind: coin, count: 1, owner: none, rune: Red)] (1.0, -0.5, inf) [[0.1, 2.0]] 9007199254740993 true\n\
    [host] walk(hall/door)\nopen after 1\n";

/// Runs scripts from the frozen save.
fn resumed(scripts: &str, args: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("keeper.cw"), scripts).unwrap();
    fs::write(folder.path().join("game.sav"), FROZEN).unwrap();
    cuewire_in(folder.path(), &[&["run", "keeper.cw", "--load", "game.sav"], args].concat())
}

/// After raising the version: `cuewire run tests/frozen/keeper.cw --save tests/frozen/save-N.sav`, and keep the old one.
#[test]
fn every_back_end_writes_the_frozen_save_and_starts_from_it() {
    let (folder, keeper) = (tempfile::tempdir().unwrap(), root().join("tests/frozen/keeper.cw"));
    let keeper = keeper.to_str().unwrap();
    cuewire_in(folder.path(), &["build", keeper, "-o", "keeper.so"]);
    for program in [&[keeper][..], &[keeper, "--backend", "interp"], &["keeper.so"]] {
        let run = |args: &[&str]| cuewire_in(folder.path(), &[&["run"], program, args].concat());
        assert_eq!(run(&["--save", "my saves/1.sav"]).status, 0);
        assert!(VERSION == 1 && fs::read(folder.path().join("my saves/1.sav")).unwrap() == FROZEN);
        let expected = Ran { status: 0, stdout: SECOND_VISIT.into(), stderr: String::new() };
        assert_eq!(run(&["--load", "my saves/1.sav", "--save", "my saves/1.sav"]), expected);
        assert!(run(&["--load", "my saves/1.sav"]).stdout.starts_with("3 "));
    }
}

#[test]
fn a_save_prints_as_json() {
    let printed = cuewire(&["print-save", "tests/frozen/save-1.sav"]).stdout;
    let json: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(json["entries"].as_array().unwrap().len(), 9);
    insta::assert_snapshot!("save", printed);
}

#[test]
fn a_save_opens_after_a_patch_and_what_does_not_fit_is_reported() {
    let patches = [
        ["Red, Green, Blue", "Blue, Red"],
        ["kind: name, count: int = 1,", "level: int = 9, kind: name, count: long = 1,"],
        ["Item(\"key\"", "Item(0, \"key\""],
        ["visits", "calls"],
        ["var calls", "var calls was trips, visits"],
        ["score: long", "score: int = -1"],
        ["9007199254740993", "1"],
        ["saved var brave", "var brave"],
        ["state Shut", "state New { on Enter { go Shut } }; state Shut"],
    ];
    let ran = resumed(&patches.iter().fold(KEEPER.to_owned(), |text, [from, to]| text.replace(from, to)), &[]);
    let first = "2 größe \"x\" [Item(level: 9, kind: key, count: 2, owner: hall/door, rune: Blue), \
        Item(level: 9, kind: coin, count: 1, owner: none, rune: Red)] (1.0, -0.5, inf) [[0.1, 2.0]] -1 false";
    assert_eq!(Vec::from_iter(ran.stdout.lines()), [first, "[host] walk(hall/door)", "open after 1"]);
    let mut report = Vec::from_iter(ran.stderr.lines());
    report.sort();
    let expected = [
        "  reset: the saved `score` of `Main`: `long` cannot become `int`",
        "  unknown: the saved `brave` of `Main`: it saves nothing of that name",
        "not all of `game.sav` fits these scripts",
    ];
    assert_eq!(report, expected);
}

#[test]
fn a_saved_state_that_is_gone_gives_the_first_and_one_that_is_not_marked_is_not_saved() {
    let ran = resumed(&KEEPER.replace("Open", "Ajar"), &[]);
    assert!(ran.stdout.ends_with("open after 2\n") && ran.stderr.contains("has no `Open` any more"), "{ran:?}");
    assert!(resumed(&KEEPER.replace("saved state", ""), &[]).stdout.ends_with("open after 2\n"));
}

#[test]
fn an_embeds_state_is_found_by_name_when_its_script_is_renamed_and_has_more() {
    let text = "script Door { saved state
          state Shut { on Enter { print(\"shut\"); go Open } }
          state Open { on Enter { print(\"open\") } } }
        script Main { embed door = Door() }";
    let mut game = Game::load(&jit(text));
    game.spawn_main();
    assert_eq!(game.frames(1), ["shut", "open"]);
    let save = game.world.save();
    let mut game = Game::load(&jit(&text.replace("Door", "Gate").replace("state Open", "state Ajar { }; state Open")));
    assert_eq!(losses(game.world.load_save(&save).unwrap()), [""; 0]);
    game.spawn_main();
    assert_eq!(game.frames(1), ["open"]);
}

#[test]
fn a_converted_graph_has_the_former_names_and_the_saved_state() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("keeper.cw"),
        KEEPER.replace("visits", "calls").replace("var calls", "var calls was visits"),
    )
    .unwrap();
    fs::write(folder.path().join("game.sav"), FROZEN).unwrap();
    cuewire_in(folder.path(), &["graph", "keeper.cw", "-o", "keeper.cwg"]);
    let ran = cuewire_in(folder.path(), &["run", "keeper.cwg", "--load", "game.sav"]);
    assert_eq!(ran, Ran { status: 0, stdout: SECOND_VISIT.into(), stderr: String::new() });
}

#[test]
fn entries_for_a_level_that_is_not_loaded_are_kept_for_the_next_save() {
    let level = |name: &str| {
        format!(
            "script {name} {{ saved var n = 0; saved var key: object; on Start {{ n += 1; print(\"{{n}} {{key}}\"); key = @key }} }}"
        )
    };
    let (mut save, [cave, keep]) =
        (Game::load(&jit("")).world.save(), ["Cave", "Keep"].map(|name| back_ends(&level(name))));
    for (visit, program) in cave.iter().zip(&keep).flat_map(|(cave, keep)| [cave, keep]).enumerate() {
        let mut game = Game::load(program);
        let held = losses(game.world.load_save(&save).unwrap());
        assert!(held.len() == visit.min(1) * 2 && held.iter().all(|line| line.starts_with("held")), "{held:?}");
        game.world.spawn(program.scripts().next().unwrap(), game.at("level"), &[]).unwrap();
        assert_eq!(game.frames(1), [format!("{} {}", visit / 2 + 1, if visit < 2 { "none" } else { "key" })]);
        save = game.world.save();
    }
}

#[test]
fn a_save_may_be_loaded_before_its_scripts() {
    let mut game = Game::load(&jit(""));
    assert_eq!(losses(game.world.load_save(FROZEN).unwrap()).len(), 9);
    game.world
        .load(&jit("script Main { saved var visits: double; saved var title: int; on Start { print(visits) } }"))
        .unwrap();
    assert!(
        losses(game.world.changes())
            .contains(&"reset: the saved `title` of `Main`: `string<12>` cannot become `int`".into())
    );
    game.spawn_main();
    assert_eq!(game.frames(1), ["1.0"]);
}

#[test]
fn values_from_an_unloaded_library_or_a_snapshot_go_to_a_later_version_of_their_script() {
    let mut played = Game::load(&jit("script Main { saved var visits = 0; on Start { visits = 7 } }"));
    played.spawn_main();
    played.frames(1);
    played.world.unload(played.library).unwrap();
    let mut snapshot = vec![0; played.world.snapshot_size()];
    played.world.snapshot(&mut snapshot).unwrap();
    let mut restored = World::new(&Config::default(), played.log.clone()).unwrap();
    restored.restore(&snapshot, |_| {}).unwrap();
    let patched = jit("script Main { saved var visits: double; on Start { print(visits) } }");
    for world in [None, Some(restored)] {
        played.world = world.unwrap_or(played.world);
        played.world.load(&patched).unwrap();
        played.spawn_main();
        assert_eq!(played.frames(1), ["7.0"]);
    }
}

#[test]
fn a_cut_or_damaged_save_is_refused_with_the_world_unchanged() {
    let mut game = Game::load(&jit("script Main { saved var visits = 40; on Start { visits += 1; despawn } }"));
    game.spawn_main();
    game.frames(1);
    let own = game.world.save();
    let cut = (0..FROZEN.len()).map(|len| (FROZEN[..len].to_vec(), "cut short"));
    let flipped = (0..FROZEN.len() * 8).map(|bit| {
        let mut save = FROZEN.to_vec();
        save[bit / 8] ^= 1 << (bit % 8);
        (save, "cannot load the save: it ")
    });
    let others = [
        ([FROZEN, b"\n"].concat(), "damaged"),
        ([&FROZEN[..6], &FROZEN[7..]].concat(), "copied as text"),
        (KEEPER.into(), "not a Cuewire save"),
    ];
    for (save, words) in cut.chain(flipped).chain(others) {
        let error = game.world.load_save(&save).unwrap_err();
        assert!(error.kind() == ErrorKind::Load && error.to_string().contains(words), "{error}");
    }
    assert_eq!(game.world.save(), own);
}

#[test]
fn a_save_that_there_is_no_room_for_is_refused_whole() {
    let program = jit("script Main { saved var xs: [int; 500] }");
    let mut large = Game::load(&program);
    (0..50).for_each(|number| _ = large.world.spawn("Main", large.at(&format!("pot{number}")), &[]).unwrap());
    large.frames(1);
    let mut small = Game::with(&config(|config| config.heap_bytes = 50_000), &program, |_, _| {});
    small.world.load_save(FROZEN).unwrap();
    let before = (small.world.save(), small.world.memory().used_bytes);
    assert_eq!(small.world.load_save(&large.world.save()).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!((small.world.save(), small.world.memory().used_bytes), before);
}

#[test]
fn a_save_is_not_loaded_under_a_running_saver() {
    let mut game = Game::load(&jit("script Main { saved var visits = 0; on Start { print(visits) } }"));
    let main = game.spawn_main();
    game.frames(1);
    assert_eq!(game.world.load_save(FROZEN).unwrap_err().kind(), ErrorKind::Busy);
    game.world.despawn(main).unwrap();
    game.world.run_queue();
    game.spawn_main();
    game.world.load_save(FROZEN).unwrap();
    assert_eq!(game.frames(1), ["1"]);
}

#[test]
fn the_command_line_refuses_what_would_lose_a_file() {
    for (args, status, words) in [
        (["--save", "keeper.cw"], 2, "name of a script"),
        (["--record", "game.sav"], 2, "both the save game and the recording"),
        (["--save", "."], 1, "cannot write `.`"),
    ] {
        let ran = resumed(KEEPER, &args);
        assert!(ran.status == status && ran.stdout.is_empty() && ran.stderr.contains(words), "{ran:?}");
    }
}
