//! What a reload does with variables, states, instances and the queue.

use crate::common::world::config;
use crate::game::{Game, back_ends, check_reload, jit};
use cuewire::runtime::{ErrorKind, Object};

#[test]
fn variables_go_by_name_and_a_new_one_gets_its_initial_value() {
    let old = "var total = 0
        script Main {
          param step = 2
          var a = 0; var gone = 1; var b = 100
          on Tick { a += step; b += gone; total += 1; if frame() == 3 { print(\"{a} {b} {total}\") } }
        }";
    check_reload(
        old,
        &[
            ["var a = 0; var gone = 1; var b = 100", "var b = 7; var a = 7; var new = b + 1"],
            ["b += gone", "b += new"],
            ["step = 2", "step = 50"],
        ],
        &["added: the variable `new` of `Main`", "dropped: the variable `gone` of `Main`"],
        &["6 205 3"],
    );
}

#[test]
fn fields_and_variants_go_by_name_and_numbers_widen() {
    let old = "enum Rune { Red, Green, Blue }
        struct Item { count: int, rune: Rune, weight: float, owner: object }
        script Main {
          var bag: list<Item, 2>; var score: int; var grid: [int; 2]
          on Start { bag.push(Item(count: 3, rune: Rune.Blue, weight: 0.5, owner: self)); score = -4; grid = [1, 2] }
          on Tick where frame() == 3 { print(\"{bag} {score} {grid}\") }
        }";
    let edits = [
        ["Red, Green, Blue", "Blue, Gold, Red"],
        [
            "count: int, rune: Rune, weight: float, owner: object",
            "owner: object, weight: double, level: int = 9, rune: Rune, count: long",
        ],
        ["list<Item, 2>; var score: int; var grid: [int; 2]", "list<Item, 5>; var score: double; var grid: [long; 3]"],
        ["[1, 2]", "[1, 2, 3]"],
    ];
    check_reload(
        old,
        &edits,
        &[],
        &["[Item(owner: main, weight: 0.5, level: 9, rune: Blue, count: 3)] -4.0 [1, 2, 0]"],
    );
}

#[test]
fn what_does_not_fit_is_cut_or_reset_and_never_guessed() {
    let old = "enum Rune { Red, Blue }
        script Main {
          var xs: list<int, 4>; var text: string<8>; var big: long; var rune: Rune
          on Start { xs = [1, 2, 3]; text = \"größe\"; big = 5; rune = Rune.Blue }
          on Tick where frame() == 3 { print(\"{xs} {text} {big} {rune}\") }
        }";
    let edits = [
        ["list<int, 4>; var text: string<8>; var big: long", "list<int, 2>; var text: string<3>; var big: int = 77"],
        ["Red, Blue", "Red, Gold"],
        ["xs = [1, 2, 3]; text = \"größe\"; big = 5; rune = Rune.Blue", ""],
    ];
    let report = [
        "cut: the variable `xs` of `Main`: only the first 2 items fit",
        "cut: the variable `text` of `Main`: a text is cut to 3 bytes",
        "reset: the variable `big` of `Main`: `long` cannot become `int`",
        "reset: the variable `rune` of `Main`: `Rune` has no `Blue` any more",
    ];
    check_reload(old, &edits, &report, &["[1, 2] gr 77 Red"]);
}

#[test]
fn a_rename_keeps_a_value_only_if_it_says_what_it_was() {
    let old = "var coins = 0\nscript Main { var hits = 0; on Tick { hits += 1; coins += 2; if frame() == 3 { print(\"{hits} {coins}\") } } }";
    let renames = [["hits", "blows"], ["coins", "gold"]];
    check_reload(
        old,
        &[&renames[..], &[["var blows", "var blows was hits"], ["var gold", "var gold was coins"]]].concat(),
        &[],
        &["3 6"],
    );
    let report = [
        "added: the global `gold`",
        "dropped: the global `coins`",
        "added: the variable `blows` of `Main`",
        "dropped: the variable `hits` of `Main`",
    ];
    check_reload(old, &renames, &report, &["1 2"]);
}

#[test]
fn in_a_graph_a_variable_goes_by_its_node() {
    let graph = |[first, second]: [&str; 2]| {
        jit(&format!(
            r#"{{"cuewire_graph": 1, "nodes": {{"main": {{"type": "script", "name": "Main"}},
            "v1": {{"type": "var", "name": "{first}", "in": "main", "as": "int", "saved": true}},
            "v2": {{"type": "var", "name": "{second}", "in": "main", "as": "int"}}}}}}"#
        ))
    };
    let mut game = Game::load(&graph(["a", "b"]));
    let main = game.spawn_main();
    game.frames(1);
    [("a", 1), ("b", 2)].iter().for_each(|(name, value)| game.world.set(main, name, value).unwrap());
    assert!(game.reload(&graph(["b", "a"])).is_empty());
    assert_eq!(["a", "b"].map(|name| game.world.get::<i32>(main, name).unwrap()), [2, 1]);
    // So does what is stored for an instance that has stopped.
    game.world.despawn(main).unwrap();
    game.frames(1);
    assert!(game.reload(&graph(["c", "a"])).is_empty());
    let main = game.spawn_main();
    game.frames(1);
    assert_eq!(game.world.get::<i32>(main, "c").unwrap(), 1);
}

const DOOR: &str = "script Main {
      state Shut { on Enter { print(\"shut\"); go Open } }
      state Open { on Exit { print(\"closing\") }; on Tick where frame() == 3 { print(\"open\") } }
    }";

#[test]
fn a_state_goes_by_name_with_no_exit_or_enter() {
    check_reload(DOOR, &[["state Shut", "state First { on Enter { go Shut } }\nstate Shut"]], &[], &["open"]);
}

#[test]
fn a_state_that_is_gone_is_left_under_the_old_code_for_the_first() {
    let edits = [["Open", "Ajar"], ["closing", "new"]];
    check_reload(DOOR, &edits, &["reset: the state `Open` of `Main`: it is gone"], &["closing", "shut", "open"]);
}

#[test]
fn embeds_keep_their_own_and_come_and_go_as_instances_do() {
    let old = "script Part { param tag: int; var n = 0; on Start { print(\"start {tag}\") }; on Stop { print(\"stop {tag}\") }; on Tick { n += tag } }
        script Main { embed a = Part(1); embed b = Part(2); on Tick where frame() == 3 { print(a.n) } }";
    let report = ["added: the variable `c.n` of `Main`", "dropped: the variable `b.n` of `Main`"];
    check_reload(
        old,
        &[["embed a = Part(1); embed b = Part(2)", "embed c = Part(3); embed a = Part(10)"]],
        &report,
        &["stop 2", "start 3", "12"],
    );
}

#[test]
fn instances_of_a_script_that_is_gone_stop_and_others_keep_their_order_and_filters() {
    let old = "event Hit(id: int)
        script Gone { on Stop { print(\"gone\") } }
        script Pot { param id: int; on Hit(id: hit) where hit == id { print(\"pot {id}\") } }
        script Main {
          on Start { spawn Gone(); for i in 0..40 { spawn Pot(40 - i) } }
          on Tick where frame() == 3 { emit Hit(38) }
        }";
    let edits =
        [["script Gone { on Stop { print(\"gone\") } }", ""], ["spawn Gone();", ""], ["hit == id", "hit <= id"]];
    check_reload(
        old,
        &edits,
        &["dropped: an instance of `Gone`: its script is gone"],
        &["gone", "pot 40", "pot 39", "pot 38"],
    );
}

#[test]
fn queued_events_and_spawns_are_carried_over() {
    let old = "event Hit(amount: int, who: object); event Old()
        script Pot { param size: int; on Start { print(size) } }
        script Main { on Hit(amount, who) { print(\"{amount} {who}\") } }";
    let new =
        old.replace("amount: int, who: object); event Old()", "note: string = \"new\", who: object, amount: double)");
    let new = new
        .replace("Hit(amount, who) { print(\"", "Hit(amount, who, note) { print(\"{note} ")
        .replace("param size: int", "param more = 1; param size: long");
    for (old, new) in back_ends(old).iter().zip(back_ends(&new)) {
        let mut game = Game::load(old);
        game.spawn_main();
        let post = |event: &str, fields: &[u8]| {
            cuewire::runtime::internal::probe::post(&game.world, event, None, &Raw(fields)).unwrap()
        };
        let mut hit = u128::to_le_bytes(7);
        cuewire::runtime::Value::write(&game.at("hero"), &mut hit[8..]);
        post("Hit", &hit);
        post("Old", &[0]);
        game.world.spawn("Pot", Object::NONE, &[("size", &-3)]).unwrap();
        assert_eq!(game.reload(&new), ["dropped: the queued event `Old`", "added: the param `more` of `Pot`"]);
        assert!(game.log.take().is_empty(), "the queue has run");
        assert_eq!(game.frames(1), ["new 7.0 hero", "-3"]);
    }
}

struct Raw<'a>(&'a [u8]);

impl cuewire::runtime::Argument for Raw<'_> {
    fn fill(
        &self,
        _: &cuewire::runtime::internal::types::TypeInfo,
        room: &mut [u8],
    ) -> Result<(), cuewire::runtime::Error> {
        room.copy_from_slice(self.0);
        Ok(())
    }
}

#[test]
fn a_refused_reload_changes_nothing() {
    let old = "var shared = 1\nscript Main { var n = 0; on Start { defer { print(\"cancelled\") }; wait frames(9) }; on Tick { n += 1; print(n) } }";
    let refusals = [
        (format!("native fn unbound()\n{old}"), ErrorKind::Load, "`unbound()`"),
        (old.replace("shared = 1", "shared = 1.5"), ErrorKind::Load, "the global `shared`"),
        (
            old.replace("var n = 0", "var n = 0; saved var s = 1; var room: [int; 20000]")
                .replace("wait frames(9)", ""),
            ErrorKind::OutOfMemory,
            "a reload needs room",
        ),
    ];
    let mut game = Game::with(&config(|config| config.heap_bytes = 100_000), &jit(old), |_, _| {});
    game.world.load(&jit("var shared = 1")).unwrap();
    (0..2).for_each(|_| _ = game.spawn_main());
    game.frames(1);
    for (frame, (new, kind, words)) in (2..).zip(refusals) {
        let hash = game.world.state_hash();
        let error = game.world.reload(game.library, &jit(&new)).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
        assert_eq!((game.world.state_hash(), game.frames(1)), (hash, vec![frame.to_string(); 2]));
    }
    game.world.unload(game.library).unwrap();
    assert_eq!(game.world.reload(game.library, &jit(old)).unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn a_reloaded_library_keeps_its_place_among_the_others() {
    let level = |name: &str, word: &str| {
        jit(&format!(
            "event Ping()\nscript {name} {{ on Ping {{ print(\"{word}\") }}; on Tick where frame() == 2 {{ emit Ping() }} }}"
        ))
    };
    let mut game = Game::load(&level("Main", "old"));
    game.world.load(&level("Other", "other")).unwrap();
    game.world.spawn("Other", Object::NONE, &[]).unwrap();
    game.spawn_main();
    game.frames(1);
    game.reload(&level("Main", "new"));
    assert_eq!(game.frames(1), ["new", "other", "new", "other"]);
}

#[test]
fn the_report_lists_what_was_kept_with_counts() {
    let text = "script Main { var n = 0; state Idle { on Enter { wait frames(9); n = 1 } } }";
    for new in [text.to_owned(), text.replace("var n", "var _m = 1; var n")] {
        let mut game = Game::load(&jit(text));
        (0..3).for_each(|_| _ = game.spawn_main());
        game.frames(1);
        let report = game.world.reload(game.library, &jit(&new)).unwrap().iter().map(ToString::to_string);
        let mut kept: Vec<String> = report.filter(|line| line.starts_with("kept")).collect();
        kept.sort();
        assert_eq!(
            kept,
            ["handler `on Enter in Idle`", "state `Idle`", "variable `n`"]
                .map(|what| format!("kept: the {what} of `Main`, 3 times"))
        );
    }
}
