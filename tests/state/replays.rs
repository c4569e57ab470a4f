//! Recording through the Rust API and the command line, and `cuewire replay`.

use crate::common::world::Log;
use crate::common::{Ran, cuewire, cuewire_in};
use crate::game::{Game, back_ends, jit};
use cuewire::Program;
use cuewire::runtime::{Action, Config, ErrorKind, Object, Stage};
use std::fs::{self, File};
use std::path::Path;

const LEVEL: &str = r#"
    native query roll(sides: int) -> int
    native fn nudge(ref at: vec3, who: object)
    native action walk() -> float
    script Pot { on Start { print("pot on {self}") } }
    script Main {
      saved var gold = 0
      var at: vec3
      on Start { for _ in 0..3 { let far = wait walk(); print("walked {far} by {time()}") } }
      on Tick { gold += roll(6); nudge(ref at, child(self, "{gold % 3}")); print("{gold} {at} {10 / (gold % 2)} {@unloaded}") }
    }"#;

/// A host that no replay could guess. It gives all that the scripts printed while it was recording.
fn play(program: &Program, file: &Path, starts_late: bool) -> Vec<String> {
    let (sender, walks) = std::sync::mpsc::channel();
    let mut game = Game::with(&Config::default(), program, |world, _| {
        (!starts_late).then(|| world.record(File::create(file).unwrap()).unwrap());
        world.bind("roll", |_: &Stage, sides: i32| fastrand::i32(1..=sides)).unwrap();
        let nudge = |call: &mut cuewire::runtime::Call<'_>| {
            cuewire::runtime::Value::write(&[fastrand::f32(); 3], call.room_to_write(0).unwrap());
            call.stage().spawn("Pot", call.argument(1).unwrap(), &[]).unwrap();
            (fastrand::u8(..4) == 0).then(|| call.stage().fail("stuck"));
        };
        world.bind_untyped("nudge", nudge).unwrap();
        world
            .bind_action(
                "walk",
                move |_: &Stage, action: Action<f32>| sender.send(action).unwrap(),
                |_: &Stage, _: Action<f32>| {},
            )
            .unwrap();
    });
    let (main, poster, mut snapshot) = (game.spawn_main(), game.world.poster(), vec![0; 1 << 16]);
    game.world.frame(0.1).unwrap();
    if starts_late {
        game.log.take();
        game.world.record(File::create(file).unwrap()).unwrap();
    }
    for frame in 0..12 {
        std::thread::scope(|scope| {
            walks.try_iter().for_each(|walk| {
                _ = scope.spawn({
                    let poster = &poster;
                    move || poster.finish(walk, fastrand::f32())
                })
            })
        });
        match frame {
            2 => game.world.set(main, "gold", &fastrand::i32(0..1000)).unwrap(),
            3 => _ = game.world.snapshot(&mut snapshot).unwrap(),
            5 => game.world.destroy(game.at("main/1")).unwrap(),
            7 => game.world.restore(&snapshot, |_| {}).unwrap(),
            8 => _ = game.reload(program),
            9 => _ = game.world.spawn("Pot", Object::NONE, &[("nothing", &1)]).unwrap_err(),
            _ => {}
        }
        game.world.frame(fastrand::f64()).unwrap();
    }
    game.world.stop_recording().unwrap();
    game.world.host::<Log>().unwrap().take().into_iter().filter(|line| !line.contains(" at line ")).collect()
}

fn printed(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().filter(|line| !line.starts_with("[host]")).collect()
}

#[test]
fn all_that_a_host_does_is_replayed_without_it_on_every_back_end() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("level.cw"), LEVEL).unwrap();
    cuewire_in(folder.path(), &["build", "level.cw", "-o", "level.so"]);
    for (number, program) in back_ends(LEVEL).iter().enumerate() {
        for starts_late in [false, true] {
            let expected = play(program, &folder.path().join("bug.cwr"), starts_late);
            for args in [&[][..], &["level.cw", "--backend", "interp"], &["level.so"]] {
                let ran = cuewire_in(folder.path(), &[&["replay", "bug.cwr"], args].concat());
                if number == 2 && args.is_empty() {
                    assert!(ran.status == 1 && ran.stderr.contains("give that library or its scripts"), "{ran:?}");
                    continue;
                }
                assert!(ran.status == 0 && ran.stderr.ends_with("frames played as recorded\n"), "{args:?} {ran:?}");
                assert_eq!(printed(&ran), expected);
            }
        }
    }
}

#[test]
fn the_first_divergence_is_named() {
    let text = "native fn ring(n: int)
        script Main { var n = 0; on Tick { n += 1; if n == 3 { ring(n) }; if n == 4 { print(\"four\") } } }";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.cw"), text).unwrap();
    let ran = cuewire_in(folder.path(), &["run", "a.cw", "--frames", "9", "--record", "a.cwr"]);
    assert_eq!(
        cuewire_in(folder.path(), &["replay", "a.cwr"]),
        Ran { stderr: "9 frames played as recorded\n".into(), ..ran }
    );
    for (from, to, divergence) in [
        ("ring(n)", "ring(n + 1)", "frame 3: the recording calls `ring(3)`\nbut the replay calls `ring(4)`"),
        ("four", "4", "frame 4: the recording prints `four`\nbut the replay prints `4`"),
        ("n += 1", "n += n < 6 ? 1 : 2", "frame 7: the frame ends with other values in the instances of `Main`"),
    ] {
        fs::write(folder.path().join("a.cw"), text.replace(from, to)).unwrap();
        let ran = cuewire_in(folder.path(), &["replay", "a.cwr", "a.cw", "--quiet"]);
        assert_eq!(
            ran,
            Ran { status: 3, stdout: String::new(), stderr: format!("error: the replay diverges in {divergence}\n") }
        );
    }
}

#[test]
fn with_calls_only_the_scripts_may_print_and_keep_more() {
    let folder = tempfile::tempdir().unwrap();
    let expected = play(&jit(LEVEL), &folder.path().join("bug.cwr"), false);
    let replay = |text: &str, args: &[&str]| {
        fs::write(folder.path().join("level.cw"), text).unwrap();
        cuewire_in(folder.path(), &[&["replay", "bug.cwr", "level.cw"], args].concat())
    };
    let probed = LEVEL.replace("print(\"pot on {self}\")", "").replace("on Tick {", "on Tick { print(\"probe\");");
    assert_eq!(replay(&probed, &[]).status, 3);
    // Its host restores a snapshot, which only the same scripts can follow.
    let ran = replay(&probed, &["--calls-only"]);
    let lines = Vec::from_iter(printed(&ran).into_iter().filter(|&line| line != "probe"));
    let expected = Vec::from_iter(expected.iter().filter(|line| !line.starts_with("pot")));
    assert!(lines.len() > 7 && lines == expected[..lines.len()] && ran.stderr.contains("snapshot"), "{ran:?}");

    let text = "native fn ring(n: int); script Main { var n = 0; on Tick { n += 1; ring(n) } }";
    fs::write(folder.path().join("level.cw"), text).unwrap();
    cuewire_in(folder.path(), &["run", "level.cw", "--frames", "2", "--record", "bug.cwr"]);
    let ran = replay(&text.replace("on Tick {", "var sum = 0; on Tick { sum += n; print(sum);"), &["--calls-only"]);
    assert_eq!(ran.stdout, "0\n[host] ring(1)\n1\n[host] ring(2)\n");
    assert_eq!((ran.status, ran.stderr.as_str()), (0, "2 frames played with the recorded calls\n"));
    assert_eq!(replay(&text.replace("ring(n)", "ring(1)"), &["--calls-only"]).status, 3);
}

/// After raising the version: `cuewire run keeper.cw --load save-1.sav --record recording-N.cwr` in `tests/frozen`.
#[test]
fn the_frozen_recording_still_plays() {
    for backend in ["jit", "interp"] {
        let ran = cuewire(&["replay", "tests/frozen/recording-1.cwr", "--backend", backend]);
        assert!(ran.stdout.starts_with("2 größe") && ran.stderr == "2 frames played as recorded\n", "{ran:?}");
    }
}

#[test]
fn a_cut_recording_plays_as_far_as_it_goes_and_a_damaged_one_is_refused() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), include_bytes!("../frozen/recording-1.cwr"));
    let replay = |bytes: &[u8]| {
        fs::write(folder.path().join("a.cwr"), bytes).unwrap();
        cuewire_in(folder.path(), &["replay", "a.cwr", "--backend", "interp"])
    };
    let cut = replay(&whole[..whole.len() - 30]);
    assert!(cut.status == 0 && cut.stdout.starts_with("2 größe") && cut.stderr.contains("cut short there"), "{cut:?}");
    for at in (0..whole.len()).step_by(97) {
        let mut damaged = whole.to_vec();
        damaged[at] ^= 0x10;
        let (damaged, cut) = (replay(&damaged), replay(&whole[..at]));
        assert!(damaged.status == 1 && damaged.stderr.starts_with("error: cannot replay `a.cwr`: it "), "{damaged:?}");
        assert!(cut.stderr.contains("cut short"), "{at}: {cut:?}");
    }
}

#[test]
fn a_recording_that_cannot_be_written_says_so_and_the_game_goes_on() {
    let mut game = Game::load(&jit("script Main { on Tick { print(frame()) } }"));
    game.world.record(std::io::Cursor::new([0; 64])).unwrap();
    assert_eq!(game.world.record(Vec::new()).unwrap_err().kind(), ErrorKind::Busy);
    game.spawn_main();
    assert_eq!(game.frames(2), ["1", "2"]);
    assert_eq!(game.world.stop_recording().unwrap_err().kind(), ErrorKind::Write);
}
