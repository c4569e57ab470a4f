//! The C API and the generated header, through a C compiler.

mod common;

use common::c::{c_api_test, c_compiler, cuewire_makes, runtime_library, succeeds};
use object::Object;
use std::collections::BTreeSet;
use std::process::Command;

#[test]
fn a_c_host_passes_with_the_static_and_the_shared_library() {
    for library in ["libcuewire_runtime.a", "libcuewire_runtime.so"] {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(
            succeeds(&mut c_api_test(folder.path(), "cc", &["-std=c99", "-O2"], &runtime_library(library))),
            "all passed\n"
        );
    }
}

#[test]
fn a_c_host_reloads_saves_rolls_back_and_records() {
    let (folder, script) = (tempfile::tempdir().unwrap(), include_str!("hosts/counter.cw"));
    for (name, text) in [("old", script.into()), ("new", script.replace("count: int", "count: long; var _added = 1"))] {
        std::fs::write(folder.path().join("counter.cw"), text as String).unwrap();
        cuewire_makes(folder.path(), &["build", "counter.cw", "-o", &format!("{name}.so")]);
    }
    let mut build = c_compiler("cc", folder.path());
    build.arg("-std=c99").arg(common::root().join("tests/hosts/state.c")).arg(runtime_library("libcuewire_runtime.a"));
    succeeds(build.args(["-lm", "-lpthread", "-ldl", "-o", "game"]));
    let printed = succeeds(Command::new(folder.path().join("game")).current_dir(folder.path()));
    assert_eq!(printed, "2\n4\n4\nadded: the variable `_added` of `Main`\nwalked 9\n6\n8\n");
    let replayed = common::cuewire_in(folder.path(), &["replay", "game.cwr", "old.so", "new.so"]);
    assert!(
        replayed.stderr == "5 frames played as recorded\n" && replayed.stdout.contains("[host] step(1.5, hop)"),
        "{replayed:?}"
    );
}

#[test]
fn a_c_host_profiles() {
    let folder = tempfile::tempdir().unwrap();
    let script = "native fn twice(x: float) -> float\nscript Main { on Tick { print(twice(1.5)) } }";
    std::fs::write(folder.path().join("main.cw"), script).unwrap();
    cuewire_makes(folder.path(), &["build", "main.cw", "-o", "main.so"]);
    let mut build = c_compiler("cc", folder.path());
    build.arg("-std=c99").arg(common::root().join("tests/hosts/profile.c"));
    succeeds(build.arg(runtime_library("libcuewire_runtime.a")).args(["-lm", "-lpthread", "-ldl", "-o", "game"]));
    let printed = succeeds(Command::new(folder.path().join("game")).current_dir(folder.path()));
    assert_eq!(printed, "(Cuewire frame(Main: on Tick(twice)3.0\n))handler of Main: 1 of 1, with advice\n3.0\n");
}

#[test]
fn a_c_host_finds_objects_by_guid_and_starts_a_scene_once_it_has_streamed_in() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(common::cuewire_in(folder.path(), &["new", "."]).status, 0);
    cuewire_makes(folder.path(), &["build"]);
    let listed = common::cuewire_in(folder.path(), &["assets", "list"]).stdout;
    let door = listed.lines().find_map(|line| line.strip_prefix("hall/door")?.split_whitespace().nth(1)).unwrap();
    let mut build = c_compiler("cc", folder.path());
    build.arg("-std=c99").arg(common::root().join("tests/hosts/scenes.c")).arg(runtime_library("libcuewire_runtime.a"));
    succeeds(build.args(["-lm", "-lpthread", "-ldl", "-o", "game"]));
    let printed = succeeds(Command::new(folder.path().join("game")).current_dir(folder.path()).arg(door));
    assert_eq!(printed, "4 1\n1 1\ntower/trapdoor opens\n");
}

#[test]
fn the_header_declares_just_what_the_runtime_exports() {
    let header = std::fs::read_to_string(common::root().join("runtime/include/cuewire.h")).unwrap();
    let declarations = header.lines().filter(|line| {
        line.starts_with(char::is_alphabetic) && !line.starts_with("static") && !line.starts_with("typedef")
    });
    let mut declared: BTreeSet<&str> =
        declarations.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next()).collect();
    for name in ["cw_program_compile", "cw_watcher_create", "cw_watcher_take", "cw_watcher_destroy", "cw_debug_start"] {
        assert!(declared.remove(name), "{name} is in the dev library");
    }
    let bytes = std::fs::read(runtime_library("libcuewire_runtime.so")).unwrap();
    let exports = object::File::parse(&*bytes).unwrap().exports().unwrap();
    assert_eq!(declared, exports.iter().map(|export| str::from_utf8(export.name()).unwrap()).collect());
}

#[test]
fn a_wrong_signature_fails_in_the_hosts_compiler() {
    let folder = tempfile::tempdir().unwrap();
    cuewire_makes(
        folder.path(),
        &["bindgen", common::root().join("examples/hosts/scripts").to_str().unwrap(), "-o", "dungeon.h"],
    );
    let compiles = |amount: &str| {
        let source = format!(
            "#include \"dungeon.h\"\nint32_t hurt(void *, cw_object, {amount});\ndungeon_natives natives = {{.hurt = hurt}};\n"
        );
        std::fs::write(folder.path().join("host.c"), source).unwrap();
        common::run(c_compiler("cc", folder.path()).args(["-Wno-error", "-c", "host.c"])).status == 0
    };
    assert!(compiles("int32_t") && !compiles("float"));
}

#[test]
fn several_object_files_link_into_one_game() {
    let folder = tempfile::tempdir().unwrap();
    for (name, more) in [("cave", &[][..]), ("the keep", &[]), ("sewer", &["--symbol", "sewer_scripts"])] {
        std::fs::write(folder.path().join("level.cw"), format!("script Main {{ on Start {{ print(\"{name}\") }} }}"))
            .unwrap();
        cuewire_makes(folder.path(), &[&["build", "level.cw", "-o", &format!("{name}.o")], more].concat());
    }
    let source = r#"#include "cuewire.h"
        CW_LINKED(cuewire_cave); CW_LINKED(cuewire_the_keep); CW_LINKED(sewer_scripts);
        int main(void) {
            const cw_descriptor other = {{0, 0}}, *levels[] = {&cuewire_cave, &cuewire_the_keep, &sewer_scripts};
            cw_world *world; cw_program *program;
            cw_status status = cw_world_create(NULL, &world);
            for (int i = 0; i < 3; i++) status |= cw_program_linked(levels[i], &program) || cw_load(world, program, NULL) || cw_spawn(world, "Main", CW_NONE, NULL, 0, 0, NULL);
            return status || cw_frame(world, 0) || cw_program_linked(&other, &program) != CW_LOAD_FAILED;
        }
    "#;
    std::fs::write(folder.path().join("game.c"), source).unwrap();
    let mut link = c_compiler("cc", folder.path());
    link.args(["game.c", "cave.o", "the keep.o", "sewer.o", "-Wl,--fatal-warnings"])
        .arg(runtime_library("libcuewire_runtime.a"));
    succeeds(link.args(["-lm", "-lpthread", "-ldl", "-o", "game"]));
    assert_eq!(succeeds(&mut Command::new(folder.path().join("game"))), "cave\nthe keep\nsewer\n");
}

#[test]
fn a_fault_in_a_graph_gives_a_c_host_its_node_and_pin() {
    let folder = tempfile::tempdir().unwrap();
    let graph = r#"{"cuewire_graph": 1, "nodes": {
        "main": {"type": "script", "name": "Main"}, "start": {"type": "on", "name": "Start", "in": "main"},
        "remove": {"type": "despawn", "values": {"on": null}}}, "flow": [{"from": "start.next", "to": "remove.in"}]}"#;
    std::fs::write(folder.path().join("level.cwg"), graph).unwrap();
    cuewire_makes(folder.path(), &["build", "level.cwg", "-o", "level.so"]);
    let source = r#"#include "cuewire.h"
        #include <stdio.h>
        static void on_fault(void *user, const cw_fault *fault) { (void)user; printf("%s %s.%s", fault->kind, fault->node, fault->pin); }
        int main(void) {
            cw_config config; cw_world *world; cw_program *program;
            cw_config_init(&config, sizeof config);
            config.on_fault = on_fault;
            return cw_world_create(&config, &world) || cw_program_open("level.so", &program) || cw_load(world, program, NULL) ||
                   cw_spawn(world, "Main", CW_NONE, NULL, 0, 0, NULL) || cw_frame(world, 0);
        }
    "#;
    std::fs::write(folder.path().join("game.c"), source).unwrap();
    let mut link = c_compiler("cc", folder.path());
    succeeds(link.arg("game.c").arg(runtime_library("libcuewire_runtime.a")).args([
        "-lm",
        "-lpthread",
        "-ldl",
        "-o",
        "game",
    ]));
    assert_eq!(succeeds(Command::new(folder.path().join("game")).current_dir(folder.path())), "no_object remove.on");
}
