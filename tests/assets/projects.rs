//! The project file, and commands with no arguments.

use crate::common::running::Running;
use crate::common::{cuewire_in, root};
use crate::project::{Project, utf16};
use serde_json::json;

#[test]
fn a_new_project_runs_tests_and_builds_with_no_arguments_from_any_of_its_folders() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(cuewire_in(folder.path(), &["new", "my game"]).status, 0);
    let (game, printed) = (folder.path().join("my game"), "[host] play(hall/door, swing)\nhall/door opens\n");
    for (place, args) in
        [(&*game, &["run"][..]), (&game.join("scenes"), &["run"]), (folder.path(), &["run", "my game"])]
    {
        let ran = cuewire_in(place, args);
        assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, printed, ""));
    }
    for command in ["check", "test", "build", "bindgen", "explain", "nodes"] {
        assert_eq!(cuewire_in(&game.join("scripts"), &[command]).status, 0, "{command}");
    }
    assert_eq!(cuewire_in(&game, &["run", "build/scripts.so"]).stdout, printed);
    assert!(game.join("build/scripts.h").exists());
    let again = cuewire_in(folder.path(), &["new", "my game"]);
    assert!(again.status == 1 && again.stderr.contains("cuewire.toml` is there already"), "{again:?}");
}

#[test]
fn a_bare_file_is_no_part_of_the_project_around_it() {
    let project = Project::of("script Main { on Start { print(@anything) } }", json!([]));
    assert_eq!(project.prints(&["run", "game.cw"]), "anything\n");
    assert!(project.cuewire(&["check", "game.cw"]).stderr.contains("without its project's assets"));
    assert!(!project.path(".cuewire").exists());
    assert_eq!(project.errors(), ["game.cw:1 unknown_asset: there is no object `anything`"]);
    project.write("cuewire.toml", "");
    assert_eq!(project.prints(&["run"]), "anything\n");
}

#[test]
fn its_settings_are_used_unless_an_option_says_otherwise() {
    let script = "script Main { on Start { print(1) } }\nscript Other { on Start { print(2) } }";
    let project = Project::new(&[("src/a/game.cw", script), ("left out.cw", "?"), ("level.csv", "path\ngate\n")]);
    let settings = "sources = ['src\\a']\nscenes = ['level.csv']\nmain = 'Other'\n\n[build]\noutput = 'out/x.o'\n\
        symbol = 'mine'\ncpu = 'x86-64-v2'\ndepfile = 'out/x.d'\n\n[bindgen]\noutputs = ['out/x.h']\nprefix = 'größe'\n";
    for bytes in [format!("\u{FEFF}{}", settings.replace('\n', "\r\n")).into_bytes(), utf16(settings)] {
        project.write("cuewire.toml", bytes);
        assert_eq!([project.prints(&["run"]), project.prints(&["run", "--main", "Main"])], ["2\n", "1\n"]);
    }
    assert!(project.cuewire(&["bindgen"]).stderr.contains("größe"));
    project.prints(&["bindgen", "--prefix", "own"]);
    assert!(project.read("out/x.h").contains("own_bind"));
    project.prints(&["build"]);
    project.prints(&["build", "-o", "same.o", "--symbol", "mine", "--cpu", "x86-64-v2"]);
    assert!(std::fs::read(project.path("out/x.o")).unwrap() == std::fs::read(project.path("same.o")).unwrap());
    assert!(["cuewire.toml", "level.csv", "src/a/game.cw"].iter().all(|input| project.read("out/x.d").contains(input)));
    assert_eq!(project.cuewire(&["run", "--save", "level.csv"]).status, 2);
}

#[test]
fn a_mistake_in_it_is_named_with_its_place() {
    let project = Project::of("script Main { }", json!([]));
    for (text, words) in [
        ("\nscene = ['scenes']", "cuewire.toml:2:1: unknown field `scene`"),
        ("scenes = 'scenes'", "cuewire.toml:1:10: invalid type"),
        ("scenes = ['scenes', 'gone']", "cuewire.toml:1:21: there is no file or folder `gone`"),
        ("sources = ['*.cw']", "name a folder"),
        ("sources = []", "`sources` is empty"),
        ("[build]\ncpu = 'z80'", "cuewire.toml:2:7: `z80` is none of `jaguar`"),
        ("cuewire_project = 2\nnovelty = 1", "format version 2, and this Cuewire reads 1"),
        ("main = ", "cuewire.toml:1:"),
    ] {
        project.write("cuewire.toml", text);
        let ran = project.cuewire(&["check"]);
        assert!(ran.status == 1 && ran.stderr.contains(words), "{text}: {}", ran.stderr);
    }
}

#[test]
fn watching_follows_the_scenes_and_the_project_file() {
    let script = "script Lamp { param glow = 1; var ticks = 0\n on Tick { ticks += 1; print(\"{self} {glow} {ticks == frame()}\") } }";
    let project = Project::new(&[("game.cw", script), ("scenes/a.csv", "path,scripts\nlamp,Lamp(glow: 2)\n")]);
    let mut game = Running::new(project.0.path(), &["run", "--watch", "--dt", "1/100"]);
    let mut scanner = Running::new(project.0.path(), &["assets", "scan", "--watch"]);
    game.says("lamp 2 true");
    scanner.says("of 1 scenes");
    project.edit("scenes/a.csv", "2", "wrong");
    game.says("the old scripts go on");
    project.edit("scenes/a.csv", "wrong", "3");
    game.says("lamp 3 true");
    project.write("more/b.csv", "path,scripts\ntorch,Lamp\n");
    project.edit("cuewire.toml", "]", ", 'more']");
    game.says("torch 1 false");
    drop(game);
    project.write("more/c.csv", "path\none\ntwo\n");
    scanner.says("read 1 of 3 scenes; objects: 2 added");
}

#[test]
fn an_object_that_is_renamed_while_it_is_watched_is_the_same_one_afterwards() {
    let script = "script Door { on Tick { print(\"{self} {relative(self, @A, @AH) == @AH} {frame() > 1}\") } }";
    let project = Project::new(&[("game.cw", script), ("scenes/a.csv", "path,guid,script\nd,A,Door\nd/h,AH,\n")]);
    let mut game = Running::new(project.0.path(), &["run", "--watch", "--dt", "1/100", "--record", "a.cwr"]);
    game.says("d true true");
    project.write("scenes/a.csv", "path,guid,script\nx,A,Door\nx/k,AH,\n");
    game.says("x true true");
    game.interrupt();
    assert!(project.prints(&["replay", "a.cwr"]).ends_with("x true true\n"));
}

/// Each `toml`, `json` or `csv` block that follows a file's name is that file.
#[test]
fn the_project_in_the_manual_does_what_it_says() {
    let (page, project) = (std::fs::read_to_string(root().join("docs/assets.md")).unwrap(), Project::new(&[]));
    let parts: Vec<&str> = page.split("```").collect();
    let mut printed = None;
    for [before, block] in parts.as_chunks().0 {
        let (name, text) = (
            before.trim_end().strip_suffix("`:").and_then(|start| start.rsplit('`').next()),
            block.split_once('\n').unwrap().1,
        );
        name.into_iter().for_each(|name| project.write(name, text));
        printed = printed.or(before.trim_end().ends_with("prints:").then_some(text));
    }
    assert_eq!(Some(&*project.prints(&["run"])), printed);
    assert!(project.prints(&["test"]).contains("1 passed"));
}
