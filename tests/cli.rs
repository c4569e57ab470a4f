//! The command line, as a user meets it.

mod common;

use common::{CUEWIRE, cuewire, cuewire_in, cuewire_on};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const HELLO: &str = "// größe\nscript Main {\n  on Start { print(\"Ragnarök\") }\n}\n";

#[test]
fn the_level_plays_the_same_on_both_back_ends() {
    let jit = cuewire(&["run", "examples/level"]);
    assert_eq!(jit, cuewire(&["run", "examples/level", "--backend", "interp"]));
    assert_eq!((jit.status, jit.stderr.as_str()), (0, ""));
    insta::assert_snapshot!("level", jit.stdout);
    assert_ne!(jit.stdout, cuewire(&["run", "examples/level", "--seed", "1"]).stdout);
}

#[test]
fn the_examples_pass_their_tests_together_and_alone() {
    for path in ["", "/cube.cwg", "/chest.cwg", "/doors.cw", "/creatures.cw"] {
        for backend in ["jit", "interp"] {
            let ran = cuewire(&["test", &format!("examples/level{path}"), "--backend", backend]);
            assert!(ran.status == 0 && ran.stdout.contains(" ... ok"), "{ran:?}");
        }
    }
}

#[test]
fn a_fault_fails_its_own_test_alone() {
    let source = "var n = 0\ntest \"first\" { n += 1; print(\"clue\"); assert(n == 2) }\ntest \"second\" { print(\"hidden\"); assert(n == 0) }";
    let ran = cuewire_on(source, &["test"]);
    assert_eq!(
        (ran.status, ran.stdout.as_str()),
        (3, "test first ... FAILED\n  | clue\ntest second ... ok\n1 passed, 1 failed\n")
    );
    assert!(ran.stderr.contains("fault[assert]") && ran.stderr.contains("script.cw:2:"), "{}", ran.stderr);
}

#[test]
fn a_test_that_is_cut_short_fails() {
    let run = |frames: &str| cuewire_on("test \"slow\" { wait frames(5) }", &["test", "--frames", frames]).status;
    assert_eq!([run("0"), run("5"), run("6")], [3, 3, 0]);
}

#[test]
fn a_test_that_has_ended_passes_though_a_tree_goes_on() {
    let source = "tree Idle() { keep_running }\nscript Cow { on Start { wait Idle() } }\ntest \"moo\" { spawn Cow() }";
    assert_eq!(cuewire_on(source, &["test"]).stdout, "test moo ... ok\n1 passed, 0 failed\n");
}

#[test]
fn other_scripts_are_spawned_after_main() {
    let source = "script Other { on Start { print(self) } }\nscript Main { on Start { print(1) } }";
    assert_eq!(cuewire_on(source, &["run", "--spawn", "Other"]).stdout, "1\nmain\n");
    let missing = cuewire_on(source, &["run", "--spawn", "Nobody"]);
    assert!(missing.status == 1 && missing.stderr.contains("`Nobody`"), "{missing:?}");
}

#[test]
fn stats_count_what_the_filters_did() {
    let source = "event Hit(target: object)
        script Pot { on Hit(target) where target == self { } }
        script Main { on Start { for i in 0..20 { spawn Pot() on child(self, \"{i}\") }; emit Hit(@\"main/3\") } }";
    let ran = cuewire_on(source, &["run", "--stats", "--frames", "2", "--message-format", "json"]);
    let stats: serde_json::Value = serde_json::from_str(&ran.stderr).unwrap();
    let counts = ["frames", "events", "listeners_filtered_out", "handlers_run", "instances"]
        .map(|name| stats[name].as_u64().unwrap());
    assert_eq!(counts, [2, 24, 19, 2, 21]);
    let text = cuewire_on(source, &["run", "--stats"]).stderr;
    assert!(text.contains("19 of 21") && text.contains("frame time") && text.contains("KiB in use"), "{text}");
}

#[test]
fn each_exit_status_has_its_cause() {
    let says = |ran: common::Ran, status: i32, text: &str| {
        assert!(ran.status == status && ran.stderr.contains(text), "{ran:?}")
    };
    says(cuewire(&["run", "nowhere.cw"]), 1, "cannot read `nowhere.cw`");
    says(cuewire(&["check", "docs"]), 1, "no `.cw` or `.cwg` files");
    says(cuewire_on("script Maine { }", &["run"]), 1, "did you mean `--main Maine`");
    says(cuewire_on("script Main { param size: int }", &["run"]), 1, "needs its param `size`");
    says(cuewire_on("script Pot { }", &["check"]), 0, "");
    says(cuewire(&["run"]), 2, "there is no `cuewire.toml`");
    says(cuewire_on(HELLO, &["run", "--dt", "-1"]), 2, "not negative");
    says(cuewire_on(HELLO, &["explain", "--ir", "--asm"]), 2, "cannot be used with");
    says(
        cuewire_on("script Main {\n on Start { wait seconds(1e9) } }", &["run"]),
        3,
        "`Main` on main still waits at script.cw:2:13",
    );
    assert_eq!(cuewire(&["--version"]).stdout, format!("cuewire {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_repeated_fault_is_reported_once_for_each_place() {
    let ran = cuewire_on("script Main { on Tick { assert(false); assert(false) } }", &["run", "--frames", "5"]);
    assert_eq!((ran.status, ran.stderr.matches("fault[assert]").count()), (3, 2));
}

#[test]
fn files_work_as_people_save_them() {
    let utf16 = |bom: &str, unit: fn(u16) -> [u8; 2]| {
        format!("{bom}{HELLO}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let variants = [
        format!("\u{FEFF}{HELLO}").into_bytes(),
        HELLO.replace('\n', "\r\n").into_bytes(),
        HELLO.replace('\n', "\r").into_bytes(),
        utf16("\u{FEFF}", u16::to_le_bytes),
        utf16("\u{FEFF}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
    ];
    variants.into_iter().for_each(|bytes| assert_eq!(cuewire_on(bytes, &["run"]).stdout, "Ragnarök\n"));
    let latin1 = cuewire_on(HELLO.chars().map(|letter| letter as u8).collect::<Vec<u8>>(), &["run"]).stderr;
    assert!(latin1.contains("not UTF-8") && latin1.contains("script.cw:1:6"), "{latin1}");
    assert_eq!(cuewire_on("script Main { on Start { let \u{F6} = 1; print(o\u{308}) } }", &["run"]).stdout, "1\n");
}

#[test]
fn folders_are_read_in_byte_order_and_each_file_once() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("my level/b.cw", "B"),
        ("my level/a/z.cw", "Z"),
        ("my level/a.cw", "A"),
        ("my level/C.cw", "C"),
        ("my level/.hidden/a.cw", "A"),
    ];
    for (path, name) in files {
        std::fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(path), format!("script {name} {{ on Tick {{ print(\"{name}\") }} }}"))
            .unwrap();
    }
    std::fs::write(folder.path().join("main.cw"), "script Main { on Start { spawn B; spawn Z; spawn A; spawn C } }")
        .unwrap();
    assert_eq!(cuewire_in(folder.path(), &["run", "./my level/b.cw", "my level", "main.cw"]).stdout, "C\nA\nZ\nB\n");
}

#[test]
fn colour_is_for_terminals() {
    assert!(!cuewire(&["check", "tests/messages/types.cw"]).stderr.contains('\x1b'));
    let forced = common::run(
        Command::new(CUEWIRE)
            .args(["check", "tests/messages/types.cw"])
            .env("CLICOLOR_FORCE", "1")
            .env_remove("NO_COLOR"),
    );
    assert!(forced.stderr.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.cw"), "script Main { on Start { while true { print(\"line\") } } }").unwrap();
    let mut command = Command::new(CUEWIRE);
    let mut child = command
        .args(["run", "--budget", "0"])
        .arg(folder.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "line");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn a_line_may_be_of_any_length() {
    let ran = common::on_both_back_ends(
        "var many = [\"ö\"; 2000]\nvar wide = [1000000; 20000]\nscript Main { on Start { print(\"{many}{wide}\") } }",
        &[],
    );
    assert_eq!(ran.stdout, format!("[{}][{}]\n", ["ö"; 2000].join(", "), ["1000000"; 20000].join(", ")));
}

#[cfg(unix)]
#[test]
fn writing_follows_links_keeps_permissions_and_leaves_pipes_alone() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("a.cw"), HELLO).unwrap();
    assert!(Command::new("mkfifo").arg(at("pipe.svg")).status().unwrap().success());
    symlink("real.svg", at("link.svg")).and_then(|()| symlink("loop.svg", at("loop.svg"))).unwrap();
    for [command, option] in [["run", "--save"], ["run", "--record"], ["graph", "-o"]] {
        let write = |output: &str| cuewire_in(folder.path(), &[command, "a.cw", option, output]);
        assert_eq!(write("link.svg").status, 0);
        fs::write(at("real.svg"), "").unwrap();
        fs::set_permissions(at("real.svg"), Permissions::from_mode(0o600)).unwrap();
        assert_eq!(write("link.svg").status, 0);
        let real = at("real.svg").metadata().unwrap();
        assert!(at("link.svg").is_symlink() && real.len() > 0 && real.permissions().mode() & 0o777 == 0o600);
        fs::remove_file(at("real.svg")).unwrap();

        let refusal = "error: cannot write `pipe.svg`: it is a device or a pipe; give the name of a file\n";
        assert_eq!(write("pipe.svg").stderr, refusal);
        assert!(at("pipe.svg").metadata().unwrap().file_type().is_fifo());
        assert!(write("loop.svg").status == 1 && at("loop.svg").is_symlink());
    }
}
