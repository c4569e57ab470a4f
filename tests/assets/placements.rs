//! Scripts that scenes place: their params, and recompiling around them.

use crate::common::world::Log;
use crate::project::Project;
use cuewire::runtime::{Config, World};
use cuewire::{Program, Recompiler};
use serde_json::json;

const CHEST: &str = r#"enum Rune { Red, Blue }
struct Loot { kind: name, count: int = 1, owner: object = @guard }
action type Trap()
action Spikes() : Trap { }
const HEAVY = 40
script Chest {
  param is_open = false
  param weight = 1
  param id: long = 0
  param size = 1.0
  param exact: double = 0
  param at: vec3 = vec3(0, 0, 0)
  param label: string<16> = ""
  param key: object = @guard
  param rune = Rune.Red
  param loot: list<Loot, 2> = []
  param trap: Trap = none
  on Start { print("{self}: {is_open} {weight} {id} {size} {exact} {at} {label} {key} {rune} {loot} {trap}") }
}"#;

#[test]
fn params_of_every_type_arrive_from_json_and_from_text() {
    let params = json!({"is_open": 1, "weight": -3.0, "id": 9007199254740993_u64, "size": 2, "exact": 1e-7, "at": [1, 2.5, -3],
        "label": "{a}\"\\\t", "key": "k1", "rune": "Blue", "loot": [{"kind": "gold"}, {"count": 2, "owner": null}], "trap": "Spikes"});
    let text = "Chest(true, HEAVY / 2, at: vec3(0, 1, 0),\n key: @key, rune: Rune.Blue, loot: [Loot(\"gem\", owner: \"hall/key\")]); Chest";
    let rows = json!([{"path": "guard"}, {"path": "hall/key", "guid": "k1"}, {"path": "a", "script": "Chest", "params": params},
        {"path": "b", "scripts": [text, {"script": "Chest", "params": {"at": {"x": 1, "y": 2, "z": 3}, "key": ""}}]}]);
    let expected = [
        "a: true -3 9007199254740993 2.0 0.0000001 (1.0, 2.5, -3.0) {a}\"\\\t hall/key Blue \
         [Loot(kind: gold, count: 1, owner: guard), Loot(kind: , count: 2, owner: none)] Spikes",
        "b: true 20 0 1.0 0.0 (0.0, 1.0, 0.0)  hall/key Blue [Loot(kind: gem, count: 1, owner: hall/key)] none",
        "b: false 1 0 1.0 0.0 (0.0, 0.0, 0.0)  guard Red [] none",
        "b: false 1 0 1.0 0.0 (1.0, 2.0, 3.0)  none Red [] none",
    ];
    assert_eq!(Vec::from_iter(Project::of(CHEST, rows).prints_on_every_route().lines()), expected);
}

#[test]
fn a_param_that_does_not_fit_is_an_error_at_its_row() {
    for (params, error) in [
        (json!({"weight": 1.5}), "wrong_type: expected `int`, found a decimal number"),
        (json!({"weight": 3000000000_u64}), "out_of_range: 3000000000 does not fit in `int`"),
        (json!({"weight": {"x": 1}}), "wrong_type: expected `int`, found a JSON object"),
        (json!({"is_open": "true"}), "wrong_type: expected `bool`, found a string"),
        (json!({"at": [1, 2]}), "wrong_type: expected `vec3`, found an array"),
        (json!({"rune": "Green"}), "unknown_name: `Rune` has no variant `Green`"),
        (json!({"key": "gaurd"}), "unknown_asset: there is no object `gaurd`"),
        (json!({"loot": [{}, {}, {}]}), "wrong_length: the length of `list<Loot, 2>` is at most 2, but this has 3"),
        (json!({"loot": [{"kid": "x"}]}), "bad_arguments: `Loot` has nothing named `kid`"),
    ] {
        let project =
            Project::of(CHEST, json!([{"path": "guard"}, {"path": "a", "script": "Chest", "params": params}]));
        assert_eq!(project.errors(), [format!("scenes/level.json:5 {error}")]);
    }
    for (text, code) in [
        ("Chest(key: self)", "not_constant"),
        ("Needy", "bad_arguments"),
        ("Loot", "wrong_kind"),
        ("Chest }", "syntax"),
    ] {
        let project = Project::of(
            &format!("{CHEST}\nscript Needy {{ param n: int }}"),
            json!([{"path": "guard", "scripts": text}]),
        );
        assert!(
            matches!(&project.errors()[..], [error] if error.starts_with(&format!("scenes/level.json:2 {code}"))),
            "{:?}",
            project.errors()
        );
    }
}

#[test]
fn scenes_start_in_order_before_main_or_only_those_that_are_chosen() {
    let script = "script Say { on Start { print(self) } }\nscript Main { on Start { print(\"main\") } }\n\
        test \"alone\" { assert(false) }\ntest \"in b\" in \"scenes/b.csv\" { assert(false) }";
    let project = Project::new(&[
        ("game.cw", script),
        ("scenes/b.csv", "path,script\nz,Say\ny,Say\n"),
        ("scenes/a.csv", "path,script\nx,Say\n"),
    ]);
    assert_eq!(project.prints_on_every_route(), "x\nz\ny\nmain\n");
    assert_eq!(project.prints(&["run", "--scene", "scenes/b.csv"]), "z\ny\nmain\n");
    assert!(
        project
            .cuewire(&["run", "--scene", "b"])
            .stderr
            .contains("no scene named `b`; it has `scenes/a.csv`, `scenes/b.csv`")
    );
    assert_eq!(
        project.cuewire(&["test"]).stdout,
        "test alone ... FAILED\ntest in b ... FAILED\n  | z\n  | y\n0 passed, 2 failed\n"
    );
}

#[test]
fn more_placements_than_the_usual_queue_holds_all_start() {
    let rows: String = (0..66_000).map(|number| format!("p{number},Pot\n")).collect();
    let script = "var count = 0\nscript Pot { on Start { count += 1 } }\nscript Main { on Start { print(count) } }";
    let project = Project::new(&[("game.cw", script), ("scenes/a.csv", &format!("path,scripts\n{rows}"))]);
    assert_eq!(project.prints(&["run"]), "66000\n");
}

#[test]
fn the_fuzzer_starts_a_scene_and_gives_a_test_that_does_too() {
    let script = "event Kick()\nscript Pot { param size: string<9> = \"\"; on Kick { assert(size.len() != 9 || self != @odd) } }";
    let project = Project::of(script, json!([{"path": "odd", "guid": "1", "scripts": "Pot(\"too large\")"}]));
    let ran = project.cuewire(&["fuzz", ".", "--seed", "1", "--count", "10", "--message-format", "json"]);
    let finding: serde_json::Value = serde_json::from_str(ran.stderr.lines().next().unwrap()).unwrap();
    let test = finding["test"].as_str().unwrap();
    assert!(ran.status == 3 && test.contains(" in \"scenes/level.json\" {"), "{ran:?}");
    project.write("test.cw", test);
    assert!(project.cuewire(&["test"]).stderr.contains("fault[assert]"));
}

fn played(program: &Program) -> Vec<String> {
    let log = Log::default();
    let mut world = World::new(&Config::default(), log.clone()).unwrap();
    let library = world.load(program).unwrap();
    world.start_scene(library, None).and_then(|()| world.frame(0.1)).unwrap();
    log.take()
}

#[test]
fn recompiling_gives_what_a_whole_compile_does_and_leaves_the_rest_alone() {
    let script = "const SIZE = 2\nenum Rune { Red, Blue }\nscript Other { on Tick { print(@b) } }\n\
        script Pot {\n param size: int\n param rune = Rune.Red\n on Start { print(\"{size} {rune} {@b}\") }\n}\n";
    let project =
        Project::of(script, json!([{"path": "a", "scripts": "Pot(SIZE, \"Blue\")"}, {"path": "x/b", "guid": "1"}]));
    let mut recompiler = Recompiler::new();
    for (file, from, to, scripts_compiled, printed) in [
        ("game.cw", "SIZE", "SIZE", 2, Some("2 Blue x/b")),
        ("game.cw", "print(@b)", "print(@a)", 1, Some("2 Blue x/b")),
        ("game.cw", "SIZE = 2", "SIZE = 3", 0, Some("3 Blue x/b")),
        ("game.cw", "Red, Blue", "Blue, Red", 1, Some("3 Blue x/b")),
        ("game.cw", "size: int", "size: double", 1, Some("3.0 Blue x/b")),
        ("game.cw", "size: double", "size: name", 0, None),
        ("game.cw", "size: name", "size: int", 1, Some("3 Blue x/b")),
        ("scenes/level.json", "x/b", "y/b", 2, Some("3 Blue y/b")),
        ("game.cw", "{@b}", "{relative(self, @b, @b)}", 0, None),
    ] {
        project.edit(file, from, to);
        let (build, whole) = (recompiler.compile(project.sources()), cuewire::compile(&project.sources()).finish());
        let expected = printed.map(|line| vec![line.to_owned()]);
        assert_eq!(
            (build.program().ok().map(played), build.scripts_compiled()),
            (expected.clone(), scripts_compiled),
            "{to}"
        );
        assert_eq!(whole.ok().map(|whole| played(&whole.interpreted())), expected);
    }
}
