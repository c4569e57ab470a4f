//! The example hosts and built libraries under other tools and systems. A missing tool fails its test.
//!
//! Run `cargo build` first, for the C libraries.

mod common;

use common::c::{c_api_test, c_compiler, cuewire_makes, succeeds};
use common::{root, run};
use cuewire::runtime::internal::abi::{Context, Layout};
use cuewire::runtime::internal::library::Descriptor;
use std::fs;
use std::io::{BufRead, BufReader};
use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const EXPECTED: &str = include_str!("../examples/hosts/expected.txt");
const JAGUAR: &str = "Opteron_G3,+ssse3,+sse4.1,+sse4.2,+avx,+xsave,+bmi1,+f16c,+movbe";

fn built(name: &str) -> PathBuf {
    let path = Path::new(common::CUEWIRE).with_file_name("").join(name);
    assert!(path.exists(), "there is no {}: run `cargo build`", path.display());
    path
}

fn make_c_host(folder: &Path, flags: &str) -> Command {
    let mut make = Command::new("make");
    make.current_dir(root().join("examples/hosts/c"))
        .arg(format!("OUT={}", folder.display()))
        .arg(format!("CFLAGS=-Werror {flags}"));
    succeeds(make.arg(format!("CUEWIRE_DIR={}", built("").display())));
    make
}

fn on_qemu(cpu: &str, program: &Path) -> Command {
    let mut command = Command::new("qemu-x86_64");
    command.args(["-cpu", cpu]).arg(program);
    command
}

#[test]
fn the_cpp_host_runs_and_saves_in_both_modes_and_reloads_in_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut configure = Command::new("cmake");
    configure
        .args(["-G", "Ninja", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", "-S"])
        .arg(root().join("examples/hosts/cpp"))
        .arg("-B")
        .arg(folder.path());
    succeeds(configure.arg(format!("-DCUEWIRE_DIR={}", built("").display())));
    let ninja = || succeeds(Command::new("ninja").current_dir(folder.path()));
    ninja();
    assert!(ninja().contains("no work to do"));
    for game in ["game", "game_dev"] {
        let printed = succeeds(&mut Command::new(folder.path().join(game)));
        assert_eq!(printed, format!("{EXPECTED}in the saved game, the gate is open\n"));
    }

    let (script, text) = (folder.path().join("live.cw"), include_str!("../examples/hosts/scripts/dungeon.cw"));
    fs::write(&script, text).unwrap();
    let mut live =
        Command::new(folder.path().join("game_dev")).arg("--live").arg(&script).stdout(Stdio::piped()).spawn().unwrap();
    // It prints a line a second.
    let mut lines = BufReader::new(live.stdout.take().unwrap()).lines().map_while(Result::ok).take(60);
    let has_started = lines.any(|line| line.starts_with("in the saved game"));
    fs::write(&script, text.replace("health left", "to spare")).unwrap();
    let has_reloaded =
        lines.any(|line| line == "kept: the variable `open` of `Gate`") && lines.any(|line| line.ends_with("to spare"));
    live.kill().and_then(|()| live.wait()).unwrap();
    assert!(has_started && has_reloaded);
}

#[test]
fn the_rust_host_runs() {
    let mut cargo = Command::new(env!("CARGO"));
    // Optimising the runtime once more would take far longer than this run.
    cargo.current_dir(root()).env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    assert_eq!(succeeds(cargo.args(["run", "--locked", "-p", "dungeon", "--example", "game"])), EXPECTED);
}

#[test]
fn the_c_hosts_run_under_address_sanitizer() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g"];
    succeeds(make_c_host(folder.path(), &flags.join(" ")).arg("--question"));
    assert_eq!(succeeds(&mut Command::new(folder.path().join("game"))), EXPECTED);
    assert_eq!(succeeds(&mut c_api_test(folder.path(), "cc", &flags, &built("libcuewire_runtime.a"))), "all passed\n");
}

#[test]
fn the_c_api_works_from_cpp_and_from_the_dev_library() {
    let folder = tempfile::tempdir().unwrap();
    for library in ["libcuewire_dev.a", "libcuewire_dev.so"] {
        assert_eq!(
            succeeds(&mut c_api_test(folder.path(), "c++", &["-std=c++11", "-x", "c++"], &built(library))),
            "all passed\n"
        );
    }
}

#[test]
fn a_c_host_of_the_dev_library_sees_inside_a_tree() {
    let folder = tempfile::tempdir().unwrap();
    let script = "tree Idle() {\n  selector { fail; keep_running }\n}\nscript Main { on Start { wait Idle() } }";
    let host = r#"#include "cuewire.h"
        #include <stdio.h>
        static void show(void *user, const cw_tree_node *node) {
            printf("%s%s %u %s: %s %d at %s:%u:%u\n", (char *)user, node->script, node->depth, node->label, node->status,
                   (int)node->frames_ago, node->file, node->line, node->column);
        }
        int main(void) {
            const char *path = "a.cw"; cw_world *world; cw_program *program; char mark[] = "- ";
            return cw_program_compile(&path, 1, NULL, NULL, &program) || cw_world_create(NULL, &world) || cw_load(world, program, NULL) ||
                   cw_trace_trees(world, 1) || cw_spawn(world, "Main", CW_NONE, NULL, 0, 0, NULL) || cw_frame(world, 0) ||
                   cw_frame(world, 0) || cw_for_each_tree_node(world, NULL, NULL) != CW_INVALID_ARGUMENT ||
                   cw_for_each_tree_node(world, show, mark);
        }
    "#;
    fs::write(folder.path().join("a.cw"), script).unwrap();
    fs::write(folder.path().join("game.c"), host).unwrap();
    succeeds(c_compiler("cc", folder.path()).arg("game.c").arg(built("libcuewire_dev.so")).args(["-o", "game"]));
    assert_eq!(
        succeeds(Command::new(folder.path().join("game")).current_dir(folder.path())),
        "- Main 0 tree Idle: running 0 at a.cw:1:6\n- Main 1 selector: running 0 at a.cw:2:3\n\
         - Main 2 fail: failed 1 at a.cw:2:14\n- Main 2 keep_running: running 0 at a.cw:2:20\n"
    );
}

#[test]
fn a_dependency_file_rebuilds_just_when_it_should() {
    for (tool, file, rules) in [
        (
            "make",
            "Makefile",
            "out/a.o:\n\t\"CUEWIRE\" build 'my scripts' -o $@ --depfile out/a.d && echo built\n-include out/a.d\n",
        ),
        (
            "ninja",
            "build.ninja",
            "rule cw\n  command = \"CUEWIRE\" build 'my scripts' -o $out --depfile out/a.d && echo built\n  depfile = out/a.d\nbuild out/a.o: cw\n",
        ),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let script = |name: &str| folder.path().join("my scripts").join(name);
        fs::write(folder.path().join(file), rules.replace("CUEWIRE", common::CUEWIRE)).unwrap();
        fs::create_dir(script("")).unwrap();
        let changes: [&dyn Fn() -> std::io::Result<()>; 4] = [
            &|| fs::write(script("a #1.cw"), "script A { }"),
            &|| fs::write(script("a #1.cw"), "script B { }"),
            &|| fs::write(script("b.cw"), "script C { }"),
            &|| fs::remove_file(script("a #1.cw")),
        ];
        for change in changes {
            std::thread::sleep(std::time::Duration::from_millis(20));
            change().unwrap();
            let builds = || succeeds(Command::new(tool).current_dir(folder.path())).lines().any(|line| line == "built");
            assert_eq!([builds(), builds()], [true, false], "{tool}");
        }
    }
}

#[test]
fn hosts_run_with_jaguars_features_and_refuse_without_them() {
    let folder = tempfile::tempdir().unwrap();
    make_c_host(folder.path(), "-O2");
    assert_eq!(succeeds(&mut on_qemu(JAGUAR, &folder.path().join("game"))), EXPECTED);
    let refused = run(&mut on_qemu("Nehalem", &folder.path().join("game")));
    assert!(refused.status == 1 && refused.stderr.contains("needs avx, bmi1"), "{refused:?}");

    let (level, expected) = (root().join("examples/level"), common::cuewire(&["run", "examples/level"]).stdout);
    for (emulated, cpu) in [(JAGUAR, "jaguar"), ("Nehalem", "x86-64-v2")] {
        cuewire_makes(folder.path(), &["build", level.to_str().unwrap(), "-o", "level.so", "--cpu", cpu]);
        succeeds(Command::new("strip").arg(folder.path().join("level.so")));
        for program in [&folder.path().join("level.so"), &level] {
            assert_eq!(succeeds(on_qemu(emulated, &built("cuewire")).arg("run").arg(program)), expected);
        }
    }
}

#[test]
fn a_windows_program_loads_a_dll_whose_handler_calls_natives() {
    let source = "event Hit(target: object, force: float)
        native fn mix(a: int, b: float, c: long, d: double, at: vec3, flag: bool, text: string, e: float, who: object) -> double
        native fn turn(by: float, ref count: int) -> vec3
        native fn report(sum: double, z: float, count: int)
        query twice(x: double, n: int) -> double { return n == 0 ? x : twice(x + x, n - 1) }
        script Pot {
          on Hit(target, force) where target == self || force < 0 {
            var count = 41
            let sum = mix(-7, force, 5000000000, 0.25, vec3(1, force * 2, 5), force > 1, \"text\", -force, self)
            report(twice(sum, 3), turn(force, ref count).z, count)
          }
        }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pot.cw"), source).unwrap();
    cuewire_makes(folder.path(), &["bindgen", "pot.cw", "-o", "scripts.h"]);
    let program = common::world::compile(source).interpreted();
    let (manifest, layout) = (program.manifest(), Layout::of(program.manifest()));
    let defines = [
        ("BUDGET", offset_of!(Context, budget)),
        ("SPENT", offset_of!(Context, spent)),
        ("HEAP", offset_of!(Context, heap)),
        ("OBJECTS", offset_of!(Context, objects)),
        ("OBJECT_MASK", offset_of!(Context, object_mask)),
        ("STACK", offset_of!(Context, stack)),
        ("STACK_END", offset_of!(Context, stack_end)),
        ("NATIVES", layout.native(0) as usize),
        ("CONSTANTS", layout.constant(0) as usize),
        ("DESCRIPTOR_BYTES", size_of::<Descriptor>()),
        ("BROADCAST", manifest.scripts[0].handlers[0].broadcast.unwrap() as usize),
    ];
    let bytes: String = manifest.constants.bytes.iter().map(|byte| format!("{byte}, ")).collect();
    let defines: String = defines.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    fs::write(
        folder.path().join("layout.h"),
        format!("{defines}static const unsigned char constants[] = {{{bytes}}};\n"),
    )
    .unwrap();
    succeeds(
        c_compiler("x86_64-w64-mingw32-gcc", folder.path())
            .args(["-O2", "-o", "host.exe"])
            .arg(root().join("tests/hosts/windows.c")),
    );

    let sysroot = succeeds(Command::new("rustc").args(["--print", "target-libdir"]));
    let lld = Path::new(sysroot.trim()).with_file_name("bin").join("rust-lld");
    for linker in ["x86_64-w64-mingw32-ld", lld.to_str().unwrap()] {
        cuewire_makes(
            folder.path(),
            &["build", "pot.cw", "-o", "scripts.dll", "--target", "x86_64-pc-windows-msvc", "--linker", linker],
        );
        let mut wine = Command::new("wine");
        wine.arg("host.exe")
            .current_dir(folder.path())
            .env("WINEPREFIX", folder.path().join("wine"))
            .env("WINEDEBUG", "-all");
        // Without these two, a new prefix would try to download Mono and Gecko.
        let printed = succeeds(wine.env("WINEDLLOVERRIDES", "mscoree=;mshtml="));
        let calls = [
            "mix(user, -7, 1.5, 5000000000, 0.25, (1, 3, 5), 1, text, -1.5, 100000001)",
            "turn(user, 1.5, 41)",
            "report(user, 4.00, 1.5, 42)",
            "1 ran",
        ];
        assert_eq!(printed.lines().collect::<Vec<_>>(), calls, "linked with {linker}");
    }
}

/// Runs the C hosts on one build of the runtime, and gives the bytes that it adds to the example.
fn added_to_the_c_example(profile: &str) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let size = |name: &str| fs::metadata(folder.path().join(name)).unwrap().len();
    let flags = ["-O2", "-s", "-Wl,--gc-sections,-z,pack-relative-relocs"];
    fs::write(folder.path().join("empty.c"), "int main(void) { return 0; }\n").unwrap();
    succeeds(c_compiler("cc", folder.path()).args(flags).args(["empty.c", "-o", "empty"]));
    make_c_host(folder.path(), "");
    let cargo = ["build", "--locked", "--profile", profile, "-p", "cuewire-c"];
    succeeds(Command::new(env!("CARGO")).current_dir(root()).args(cargo));
    let library = built("").with_file_name(profile).join("libcuewire_runtime.a");
    let mut link = c_compiler("cc", folder.path());
    link.args(flags).arg(root().join("examples/hosts/c/game.c")).arg("dungeon.o").arg(&library);
    succeeds(link.args(["-lm", "-o", "game"]));
    assert_eq!(succeeds(&mut Command::new(folder.path().join("game"))), EXPECTED);
    assert_eq!(succeeds(&mut c_api_test(folder.path(), "cc", &flags, &library)), "all passed\n");
    let [game, whole_api] = ["game", "c_api"].map(|host| size(host) - size("empty"));
    println!("{profile}: the C example grows by {game} bytes, and a host that uses the whole API by {whole_api}");
    game
}

#[test]
fn the_runtime_has_no_compiler_in_it_and_adds_under_500_kb_to_the_c_example() {
    let tree =
        succeeds(Command::new(env!("CARGO")).current_dir(root()).args(["tree", "--locked", "-p", "cuewire-runtime"]));
    assert!(tree.contains("memmap2") && !tree.contains("cranelift"), "{tree}");
    assert!(added_to_the_c_example("ship") < 500_000);
}

#[test]
#[ignore = "it builds the runtime once more, for a figure in the docs"]
fn the_release_runtime_adds_under_700_kb_to_the_c_example() {
    assert!(added_to_the_c_example("release") < 700_000);
}
