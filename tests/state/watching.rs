//! `cuewire run --watch`, with files saved as editors save them.

use crate::common::c::cuewire_makes;
use crate::common::cuewire_in;
use crate::common::running::Running;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

fn watching(folder: &Path, args: &[&str]) -> Running {
    Running::new(folder, &[&["run", "--watch", "--dt", "1/100"], args].concat())
}

/// It prints `true` after the word for as long as its count has been kept.
fn counter(word: &str) -> String {
    format!(
        "script Main {{\n saved var count = 0\n on Tick {{ count += 1; print(\"{word} {{count == frame()}}\") }}\n}}\n"
    )
}

#[test]
fn every_way_of_saving_reloads_with_the_state_kept() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join("my scripts").join(name);
    fs::create_dir(path("")).unwrap();
    fs::write(path("main.cw"), counter("first")).unwrap();
    fs::write(path("other.cw"), "script Other { }").unwrap();
    let mut running = watching(folder.path(), &["my scripts"]);
    running.says("first true");
    let pause = || std::thread::sleep(Duration::from_millis(30));
    let ways: [&dyn Fn(String); 5] = [
        &|text| fs::write(path("main.cw"), text).unwrap(),
        &|text| {
            fs::write(path("main.cw.tmp"), text)
                .and_then(|()| fs::rename(path("main.cw.tmp"), path("main.cw")))
                .unwrap()
        },
        &|text| {
            fs::rename(path("main.cw"), path("main.cw~"))
                .map(|()| pause())
                .and_then(|()| fs::write(path("main.cw"), text))
                .unwrap()
        },
        &|text| fs::File::create(path("main.cw")).inspect(|_| pause()).unwrap().write_all(text.as_bytes()).unwrap(),
        &|text| {
            fs::write(
                path("main.cw"),
                Vec::from_iter(
                    format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes),
                ),
            )
            .unwrap()
        },
    ];
    for (number, save) in ways.into_iter().enumerate() {
        save(counter(&format!("way{number}")));
        running.says("with 1 of 2 scripts compiled");
        running.says(&format!("way{number} true"));
    }
    fs::create_dir_all(path("new/deep")).unwrap();
    for word in ["made", "changed"] {
        fs::write(path("new/deep/word.cw"), format!("const WORD = \"{word}\"")).unwrap();
        fs::write(path("main.cw"), counter("{WORD}")).unwrap();
        running.says(&format!("{word} true"));
    }
    assert_eq!(running.interrupt(), Some(0));
    assert!(!running.seen.iter().any(|line| line.contains("false")));
}

#[test]
fn errors_are_reported_and_the_old_scripts_go_on_and_it_can_all_be_replayed() {
    for backend in ["jit", "interp"] {
        let folder = tempfile::tempdir().unwrap();
        let save = |text: &str| fs::write(folder.path().join("main.cw"), text).unwrap();
        save("script Main {");
        let mut running =
            watching(folder.path(), &["main.cw", "--backend", backend, "--record", "bug.cwr", "--save", "end.sav"]);
        running.says("waiting for a change");
        save(&counter("first"));
        running.says("first true");
        for (text, error) in
            [(counter("{nope}"), "no variable named `nope`"), ("script Other { }".into(), "no script named `Main`")]
        {
            save(&text);
            [error, "the old scripts go on", "first true"].into_iter().for_each(|words| running.says(words));
        }
        for (native, call) in [("fn ring()", "ring()"), ("action ring(n: int)", "wait ring(2)")] {
            save(&format!(
                "native {native}\n{}",
                counter("x").replace("saved", &format!("on Tick ignore {{ {call} }}; saved"))
            ));
            running.says(&format!("[host] {}", call.trim_start_matches("wait ")));
        }
        assert_eq!(running.interrupt(), Some(0));
        assert!(cuewire_in(folder.path(), &["print-save", "end.sav"]).stdout.contains("\"count\""));
        for backend in ["jit", "interp"] {
            let replayed = cuewire_in(folder.path(), &["replay", "bug.cwr", "--backend", backend]);
            assert!(
                replayed.stderr.ends_with("played as recorded\n") && replayed.stdout.contains("[host] ring(2)"),
                "{replayed:?}"
            );
        }
    }
}

#[test]
fn a_rebuilt_library_is_reloaded() {
    let folder = tempfile::tempdir().unwrap();
    let build = |word: &str, library: &str| {
        fs::write(folder.path().join("main.cw"), counter(word)).unwrap();
        cuewire_makes(folder.path(), &["build", "main.cw", "-o", library]);
    };
    build("first", "level.so");
    let mut running = watching(folder.path(), &["level.so"]);
    running.says("first true");
    build("second", "level.so");
    running.says("second true");
    fs::write(folder.path().join("level.so"), "half").unwrap();
    ["cannot load `level.so`", "second true"].into_iter().for_each(|words| running.says(words));
    build("third", "other.so");
    fs::copy(folder.path().join("other.so"), folder.path().join("level.so")).unwrap();
    running.says("third true");
}

#[test]
fn a_link_is_followed_and_a_folder_that_is_made_again_is_watched_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("real.txt"), counter("first")).unwrap();
    let make = || {
        fs::create_dir(path("level"))
            .and_then(|()| std::os::unix::fs::symlink(path("real.txt"), path("level/main.cw")))
            .unwrap()
    };
    make();
    let mut running = watching(folder.path(), &["level"]);
    running.says("first true");
    fs::write(path("real.txt"), counter("second")).unwrap();
    running.says("second true");
    fs::remove_dir_all(path("level")).unwrap();
    running.says("the old scripts go on");
    make();
    running.says("reloaded");
    fs::write(path("level/other.cw"), "script Other { }").unwrap();
    running.says("of 2 scripts compiled");
}

#[test]
fn frames_are_never_early() {
    let start = Instant::now();
    let ran = crate::common::cuewire_on(counter("x"), &["run", "--watch", "--frames", "4", "--dt", "0.1"]);
    assert!(
        ran.status == 0 && ran.stdout.lines().count() == 4 && start.elapsed() >= Duration::from_millis(300),
        "{ran:?}"
    );
}
