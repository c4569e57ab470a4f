//! Scanning 100,000 objects, against scanning again after one scene has changed: `cargo bench --bench assets`.

use serde_json::json;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const OBJECTS: usize = 100_000;
const ROUNDS: usize = 7;
const SCRIPT: &str = "script Pot { param armour: int; on Start { print(@\"room0/shelf0/prop1_0\") } }";

/// A room of shelves with ten props each. One object in a hundred has a script, and every other scene has GUIDs.
/// Each `version` renames one prop, or with `renames_all` the room, and so everything.
fn scene(number: usize, objects: usize, version: usize, renames_all: bool) -> String {
    let node = |node: usize| {
        let (name, children) = match node {
            0 => (
                format!("room{number}{}", "x".repeat(version * usize::from(renames_all))),
                (1..objects).step_by(11).collect(),
            ),
            _ if node % 11 == 1 => (format!("shelf{}", node / 11), Vec::from_iter(node + 1..(node + 11).min(objects))),
            _ => (format!("prop{}_{}", node - 1, if node == 3 { version } else { 0 }), Vec::new()),
        };
        let guid = number.is_multiple_of(2).then(|| {
            format!(
                "{:032x}",
                ((number * objects + node) as u128).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835)
            )
        });
        let scripts = (node % 100 == 50).then_some("Pot(armour: 2)");
        json!({"name": name, "translation": [node, 0, number], "children": children, "extras": {"guid": guid, "scripts": scripts}})
    };
    json!({"asset": {"version": "2.0"}, "nodes": Vec::from_iter((0..objects).map(node))}).to_string()
}

/// The whole process, from its start to its end.
fn time(folder: &Path, args: &[&str]) -> Duration {
    let start = Instant::now();
    let status =
        Command::new(env!("CARGO_BIN_EXE_cuewire")).current_dir(folder).args(args).stdout(Stdio::null()).status();
    assert!(status.expect("it starts").success());
    start.elapsed()
}

fn main() -> std::io::Result<()> {
    println!(
        "| Scenes | Command | All | Nothing changed | One object renamed | All of one scene renamed |\n|---|---|---|---|---|---|"
    );
    for (scenes, args) in [(100, &["assets", "scan"][..]), (100, &["check"]), (10, &["assets", "scan"])] {
        let folder = tempfile::tempdir()?;
        let (folder, mut times) = (folder.path(), [const { Vec::new() }; 4]);
        let write = |number: usize, version: usize, renames_all: bool| {
            fs::write(
                folder.join(format!("scenes/{number}.gltf")),
                scene(number, OBJECTS / scenes, version, renames_all),
            )
        };
        fs::create_dir(folder.join("scenes"))?;
        fs::write(folder.join("cuewire.toml"), "scenes = [\"scenes\"]")?;
        fs::write(folder.join("game.cw"), SCRIPT)?;
        (0..scenes).try_for_each(|number| write(number, 0, false))?;
        for round in 1..=ROUNDS {
            _ = fs::remove_dir_all(folder.join(".cuewire"));
            times[0].push(time(folder, args));
            times[1].push(time(folder, args));
            write(2, round, false)?;
            times[2].push(time(folder, args));
            write(4, round, true)?;
            times[3].push(time(folder, args));
        }
        let [all, others @ ..] = times.map(|mut times| times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64() * 1000.0);
        let others = others.map(|time| format!("{time:.1} ms, {:.0}×", all / time)).join(" | ");
        println!("| {scenes} | `{}` | {all:.0} ms | {others} |", args.join(" "));
    }
    Ok(())
}
