//! What `@path`, `name<kind>` and `relative` mean, and their errors.

use crate::project::{Project, gltf, paths};
use serde_json::json;

#[test]
fn a_reference_is_a_whole_path_the_end_of_one_or_a_guid() {
    let script = r#"script Main { on Start {
        print("{@gate} {@lever} {@"west/gate"} {@"pot#2"} {@"c0ffee"} {@größe} {@lever == @"town/hall/lever"} {@main == self}")
    } }"#;
    let mut rows =
        paths(&["gate", "town/west/gate", "town/hall/lever", "pot", "pot", "a/c0ffee", "world/main", "gro\u{308}ße"]);
    rows.as_array_mut().unwrap().push(json!({"path": "well", "guid": "c0ffee"}));
    let project = Project::of(script, rows);
    project.write("scenes/same gate.csv", "path\ngate\n");
    assert_eq!(
        project.prints_on_every_route(),
        "gate town/hall/lever town/west/gate pot#2 well gro\u{308}ße true true\n"
    );
}

#[test]
fn the_errors_read_as_in_their_snapshot() {
    let script = r#"native fn play(anim: name<animation>, noise: name<sonud> = "")
const WAVE: name = "wave"
script Door {
  param clips: [name<animation>; 2] = ["swing", "slam"]
  var mood: name<sound>
  query next() -> name<animation> { return mood }
  var handle = relative(self, @north, @"north/handle")
  on Start {
    print([@"hall/levr", @lever, @pot, @camera, @old, @demolished, @zzz])
    play("swong", "creak")
    play(mood == "" ? WAVE : mood)
    print([relative(self, @north, @south), relative(self, self, @north)])
  }
}
test "it may make objects up" in "level.gltf" { spawn Door() on @made_up }
const TAKEN: object = @taken
script Lamp { param glow = 1 }
"#;
    let rows = "path,guid,kind,name,scripts\ntaken,5,,,\nhall/lever,,,,\ncellar/lever,,,,\npot,,,,\npot,,,,\ncamera,1,,,\nold,2,,,\ndemolished,3,,,\n\
        north,,,,Door\nnorth/handle,,,,\nsouth,,,,Door\n,,animation,swing,\n,,sound,creak,\nwell,,,,Dor; Door(clip: 1); Door(\n";
    let project = Project::new(&[
        ("game.cw", script),
        ("scenes/a.csv", rows),
        ("scenes/b.csv", "path,guid,script,Glow\ncamera,4,Lamp,2\n"),
    ]);
    project.errors();
    project.write(
        "scenes/a.csv",
        rows.replace("old,", "attic/new,").replace("demolished,3", "taken,6").replace("taken,5", "spare,5"),
    );
    let errors = project.cuewire(&["check"]).stderr;
    project.write("scenes/b.csv", "path,guid\ncamera\n");
    insta::with_settings!({snapshot_path => "../snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("messages__assets", errors + &project.cuewire(&["check"]).stderr);
    });
}

#[test]
fn a_name_of_a_kind_is_checked_wherever_a_constant_is_given_for_it() {
    let script = r#"native fn play(anim: name<animation>)
event Cue(anim: name<animation>)
struct Move { anim: name<animation>, after: list<name<animation>, 2> }
script Dancer { param anim: name<animation> = "spin" }
script Main {
  embed dancer = Dancer("spin")
  on Start {
    play("spin")
    emit Cue("spin")
    spawn Dancer(anim: "spin")
    print(Move("spin"))
    print(Move(after: ["", "spin"]))
    var clip: name<animation> = "spin"
    clip = "spin"
    var next = Move()
    next.anim = "spin"
    match next.anim { "spin" => print("spin" != clip); _ => {} }
    play(name("not checked in frame {frame()}"))
  }
  on Cue(anim) where anim == "spin" { }
}"#;
    let project = Project::of(
        script,
        json!([{"name": "spin", "kind": "Animation"}, {"path": "a", "scripts": "Dancer(\"spin\")"}]),
    );
    assert!(project.prints_on_every_route().starts_with("[host] play(spin)\n"));
    assert_eq!(project.prints(&["assets", "uses", "spin"]).lines().count(), 14);
    project.edit("scenes/level.json", "\"name\": \"spin\"", "\"name\": \"twirl\"");
    let errors = project.errors();
    let places = Vec::from_iter(
        errors.iter().map(|error| error.strip_suffix(" unknown_asset: there is no animation named `spin`").unwrap()),
    );
    let lines = [4, 6, 8, 9, 10, 11, 12, 13, 14, 16, 17, 17, 20].map(|line| format!("game.cw:{line}"));
    assert_eq!(places, [&lines[..], &["scenes/level.json:6".into()]].concat());
    project.prints(&["run", "game.cw"]);
}

const PREFAB: &str = r#"script Hinge { param frame: object
  on Start { print(relative(frame, @sample, @"sample/arm/pin")) } }
script Door { embed hinge = Hinge(self) }
"#;

#[test]
fn a_relative_finds_the_same_child_of_another_instance() {
    let instance = |name: &str, arm: usize| json!({"name": name, "children": [arm], "extras": {"script": "Door"}});
    let [arm, pin] = [json!({"name": "arm", "children": [2]}), json!({"name": "pin"})];
    let nodes = json!([instance("sample", 1), arm, pin, instance("other", 4), {"name": "arm", "children": [5]}, pin]);
    let project = Project::new(&[("game.cw", PREFAB), ("scenes/a.gltf", &gltf(nodes))]);
    assert_eq!(project.prints_on_every_route(), "sample/arm/pin\nother/arm/pin\n");
}

#[test]
fn a_relative_is_checked_against_each_object_that_is_known() {
    let with = |more: &str, placed: &str| {
        let project = Project::of(
            &format!("{PREFAB}{more}"),
            json!([{"path": "sample"}, {"path": "sample/arm/pin"}, {"path": "bare", "scripts": placed}]),
        );
        let whole = project.errors();
        assert_eq!(cuewire::Recompiler::new().compile(project.sources()).program().is_ok(), whole.is_empty());
        whole
    };
    let error = |line: u32| [format!("game.cw:{line} missing_child: `bare` has no `arm/pin` below it")];
    assert_eq!(with("", "Door"), error(2));
    assert_eq!(with("", "Hinge(frame: \"bare\")"), error(2));
    assert_eq!(with("fn f() { spawn Door() on @bare }", ""), error(2));
    assert_eq!(with("script House { embed hinge = Hinge(@bare) }", ""), error(2));
    assert_eq!(with("fn f() { print(relative(@bare, @sample, @pin)) }", ""), error(4));
    assert_eq!(with("fn f(any: object) { spawn Door() on any }", "Hinge(@sample)"), [""; 0]);
    assert_eq!(with("test \"t\" { spawn Door() on @made_up }", ""), [""; 0]);
}

#[test]
fn of_two_levels_with_the_same_paths_the_one_that_is_started_has_them() {
    let script =
        "script Door { on Start { let own = relative(self, @A, @AH); print(\"{self} {own == @AH} {own == @BH}\") } }";
    let rows = |level: &str| format!("path,guid,script\ndoor,{level},Door\ndoor/handle,{level}H,\n");
    let project = Project::new(&[("game.cw", script), ("scenes/a.csv", &rows("A")), ("scenes/b.csv", &rows("B"))]);
    assert_eq!(project.prints(&["run", "--scene", "scenes/a.csv"]), "door true false\n");
    assert_eq!(project.prints(&["run", "--scene", "./scenes/b.csv"]), "door false true\n");
    assert!(project.cuewire(&["run"]).stderr.contains("choose with `--scene`"));
}
