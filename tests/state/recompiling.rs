//! What a change has compiled again, and that the rest still fits.

use crate::game::{Game, jit, sources};
use cuewire::{Recompiler, Sources};

const LEVEL: &str = r#"const BONUS = 1
event Ping(n: int)
native fn beep() { print("beep") }
var total = 0
action type Dance()
action spin() : Dance { print("spin") }
fn share(n: int) -> int { return 12 / n }

script Lock {
  event Opened()
  var turns = 0
  on Ping { turns += 1; emit Opened() }
  query ease() -> int { return turns / total }
}
script Door { embed lock = Lock(); on lock.Opened { print("door") } }
script Castle { embed door = Door() }
script Pot {
  param size = 3
  on Start { print(size + BONUS) }
}
script Thief { on Ping { print(Door(@door).lock.ease()) } }
script Baker { on Ping(n) { print(share(n)); beep() } }
script Dancer { on Start { wait Dance("jig")(); wait Dance("spin")() } }
script Main {
  on Start { spawn Pot(); spawn Door() on @door; spawn Thief(); spawn Baker(); spawn Dancer(); emit Ping(0) }
}
"#;

fn output(program: &cuewire::Program) -> Vec<String> {
    let mut game = Game::load(program);
    game.spawn_main();
    game.frames(2)
}

#[test]
fn each_edit_compiles_what_it_affects_and_gives_what_a_whole_compile_does() {
    let edits = [
        ("const BONUS", "// A comment.\n\nconst BONUS", 0),
        ("print(size + BONUS)", "print(size)", 1),
        ("BONUS = 1", "BONUS = 2", 1),
        ("{ return 12 / n", "{\nreturn 13 / n", 1),
        // Its embedders, but not who calls it: though the fault in that call has moved.
        ("on Ping { turns += 1;", "on Ping {\nturns += 2\n", 3),
        ("var turns = 0", "var _first: long; var turns = 0", 4),
        // Whoever spawns it, only if its params or its cost have changed.
        ("param size = 3", "param size = 4", 2),
        ("param size = 3", "param size = 3; var _small = 0", 1),
        ("param size = 3", "param size = 3; var _large: [int; 9000]", 2),
        ("event Ping(n: int)", "event Other()\nnative fn other() { }\nevent Ping(n: int)", 0),
        ("event Ping(n: int)", "event Ping(n: int, more: long = 1)", 6),
        ("var total = 0", "var _other = 5\nvar total = 0", 4),
        ("action spin()", "action jig() : Dance { print(\"jig\") }\naction spin()", 1),
        ("script Dancer", "script New { }\nscript Dancer", 2),
        ("fn share", "fn print(n: int) { }\nfn share", 0),
    ];
    for (from, to, compiled) in edits {
        let (mut recompiler, edited) = (Recompiler::new(), LEVEL.replacen(from, to, 1));
        assert_eq!(recompiler.compile(sources(LEVEL)).scripts_compiled(), 8);
        let (build, whole) = (recompiler.compile(sources(&edited)), cuewire::compile(&sources(&edited)).finish());
        assert_eq!(build.scripts_compiled(), compiled, "{to}");
        assert_eq!(build.program().map(output), whole.map(|whole| output(&whole.interpreted())), "{to}");
        assert_eq!(output(recompiler.compile(sources(LEVEL)).program().unwrap()), output(&jit(LEVEL)), "undoing {to}");
    }
}

#[test]
fn an_error_is_found_wherever_a_change_causes_it_and_mending_it_compiles_little() {
    let mut recompiler = Recompiler::new();
    recompiler.compile(sources(LEVEL));
    let edits = [
        ("param size = 3", "param size: int"),
        ("fn share(n: int)", "fn halve(n: int)"),
        ("script Castle", "script Pot { }\nscript Castle"),
        ("script Thief", "/* script Thief"),
        ("var total = 0", "var a was x = 0\nvar total was x = 0"),
    ];
    for (from, to) in edits {
        let edited = sources(&LEVEL.replacen(from, to, 1));
        let (whole, build) = (cuewire::compile(&edited).finish().map(drop), recompiler.compile(edited.clone()));
        assert!(whole.is_err() && build.program().map(drop) == whole, "{to}");
        assert_eq!(recompiler.compile(sources(LEVEL)).scripts_compiled(), 0);
    }
}

#[test]
fn files_come_go_and_are_renamed_and_a_graph_is_compiled_only_when_it_changes() {
    let level = crate::common::root().join("examples/level");
    let read = |name: &str| std::fs::read_to_string(level.join(name)).unwrap();
    let (mut recompiler, cube) = (Recompiler::new(), read("cube.cwg"));
    let mut compiled = |files: &[(&str, &str)]| {
        let mut sources = Sources::new();
        files.iter().for_each(|(name, text)| _ = sources.add(name, text));
        let build = recompiler.compile(sources);
        (build.scripts_compiled(), build.program().unwrap().scripts().count())
    };
    let (_, scripts) = compiled(&[("cube.cwg", &cube)]);
    assert_eq!(compiled(&[("cube.cwg", &cube), ("z.cw", "script Z { }")]), (1, scripts + 1));
    assert_eq!(compiled(&[("cube.cwg", &cube), ("y.cw", "script Z { }")]), (0, scripts + 1));
    assert_eq!(compiled(&[("cube.cwg", &cube.replace("\"spin\"", "\"turn\""))]), (scripts, scripts));
}

#[test]
fn warnings_are_of_what_was_compiled_and_none_is_false() {
    let text = "script Gate { var open = true }\nscript Main { on Start { print(Gate(self).open) } }\nscript Pot { var idle = 0 }";
    let mut recompiler = Recompiler::new();
    let mut warnings = |text: &str| {
        Vec::from_iter(
            recompiler.compile(sources(text)).diagnostics().iter().map(|warning| warning.message().to_owned()),
        )
    };
    assert_eq!(warnings(text), ["`idle` is never used"]);
    assert_eq!(warnings(&text.replace("true }", "true; on Tick { let x = 1 } }")), ["`x` is never used"]);
}

#[test]
fn ever_new_natives_and_events_do_not_pile_up() {
    let mut recompiler = Recompiler::new();
    let version = |number: u32| {
        sources(&format!("native fn n{number}() {{ }}\nevent E{number}()\nscript Main {{ on Start {{ print(1) }} }}"))
    };
    for number in 0..600 {
        let build = recompiler.compile(version(number));
        let program = build.program().unwrap();
        assert!(program.manifest().natives.len() < 300 && program.events().eq([format!("E{number}")]));
        assert!(number % 50 != 0 || output(program) == ["1"]);
    }
}
