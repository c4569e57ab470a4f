//! Graphs against their text, and how the graph tools' time grows with a graph's size: `cargo bench --bench graphs`.

use cuewire::runtime::{Config, Object, Stage, World};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Instant;

const WORKLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/workloads");
const ROUNDS: usize = 25;
const SIZES: [usize; 3] = [5_000, 20_000, 80_000];

/// A name, and the text of a script with this many of one kind of part.
type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 4] = [
    ("one long handler", |count| handler(&repeated(count, "if total % N == 0 { total += N } else { print(total) }\n"))),
    ("one long `else if`", |count| {
        handler(&(repeated(count, "if total == N { total += N } else ") + "{ }\nprint(total)"))
    }),
    ("loops and waits", |count| {
        handler(&repeated(count, "for i in 0..N { let x = i * total; wait frames(x); total += x }\n"))
    }),
    ("many scripts", |count| {
        repeated(count, "script SN { var n = N; on Tick(dt) where dt > 0 { n += 1; print(n) } }\n")
    }),
];

fn repeated(count: usize, part: &str) -> String {
    (1..=count).map(|number| part.replace('N', &number.to_string())).collect()
}

fn handler(body: &str) -> String {
    format!("script Main {{\nvar total = 1\non Start {{\n{body}\n}}\n}}")
}

/// Runs the command, and gives the seconds that it took.
fn cuewire(folder: &Path, args: &str, status: i32) -> f64 {
    let (mut command, start) = (Command::new(env!("CARGO_BIN_EXE_cuewire")), Instant::now());
    let output = command.args(args.split(' ')).current_dir(folder).stdout(Stdio::null()).output().expect("it runs");
    assert_eq!(output.status.code(), Some(status), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn convert(folder: &Path, text: &str) -> serde_json::Value {
    std::fs::write(folder.join("text.cw"), text).expect("it is written");
    cuewire(folder, "graph text.cw -o base.cwg", 0);
    serde_json::from_slice(&std::fs::read(folder.join("base.cwg")).expect("it is there")).expect("it is JSON")
}

fn compare_speed(folder: &Path) {
    println!("| Kernel | Text | Graph | Graph / text |\n|---|---|---|---|");
    let read = |stem: &str| std::fs::read_to_string(format!("{WORKLOADS}/{stem}.cw")).expect("it is there");
    for script in ["mandelbrot", "pathfinding", "recursion", "machine"] {
        convert(folder, &(read("engine") + &read(script)));
        let programs = ["text.cw", "base.cwg"].map(|file| {
            let sources = cuewire::Sources::read(&[folder.join(file)]).expect("it is there");
            cuewire::compile(&sources).finish().and_then(|compiled| compiled.jit()).expect("it compiles")
        });
        let run = |program: &cuewire::Program| -> Result<(f64, i32), cuewire::runtime::Error> {
            let (mut config, reported) = (Config::default(), Arc::new(AtomicI32::new(0)));
            config.budget = 1 << 40;
            let (mut world, sum) = (World::new(&config, ())?, reported.clone());
            world.bind("report", move |_: &Stage, value: i32| _ = sum.fetch_add(value, Ordering::Relaxed))?;
            ["play", "add"].into_iter().try_for_each(|unused| world.bind_untyped(unused, |_| {}))?;
            world.load(program)?;
            world.spawn("Main", Object::NONE, &[])?;
            world.frame(0.0)?;
            let start = Instant::now();
            world.frame(0.0)?;
            Ok((start.elapsed().as_secs_f64() * 1000.0, reported.load(Ordering::Relaxed)))
        };
        let rounds: Vec<[(f64, i32); 2]> =
            (0..ROUNDS).map(|_| programs.each_ref().map(|program| run(program).expect("it runs"))).collect();
        assert!(rounds.iter().all(|[text, graph]| text.1 == graph.1 && text.1 != 0), "the results differ");
        let [text, graph] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side].0).collect()));
        println!("| {script} | {text:.2} ms | {graph:.2} ms | {:.2} |", graph / text);
    }
}

/// Each side comments on a tenth of the nodes, and deletes a hundredth. Half of the comments conflict.
fn write_sides(folder: &Path, base: &serde_json::Value) {
    for (side, period, offset) in [("ours", 10, 1), ("theirs", 20, 2)] {
        let (mut graph, mut deleted) = (base.clone(), std::collections::HashSet::new());
        let nodes = graph["nodes"].as_object_mut().expect("it has nodes");
        for (position, (id, node)) in nodes.iter_mut().enumerate() {
            if position % period == 0 || position % 20 == 5 && side == "theirs" {
                node["comment"] = side.into();
            }
            deleted.extend((position % 100 == offset).then(|| id.clone()));
        }
        nodes.retain(|id, _| !deleted.contains(id));
        let is_deleted = |end: &serde_json::Value| {
            end.as_str().and_then(|end| end.split('.').next()).is_some_and(|id| deleted.contains(id))
        };
        for section in ["flow", "data"] {
            graph[section]
                .as_array_mut()
                .expect("it has wires")
                .retain(|wire| !is_deleted(&wire["from"]) && !is_deleted(&wire["to"]));
        }
        std::fs::write(folder.join(format!("{side}.cwg")), graph.to_string()).expect("it is written");
    }
}

fn measure_growth(folder: &Path) {
    let commands = [
        ("graph base.cwg -o out.cwg", 0),
        ("check base.cwg", 0),
        ("diff base.cwg ours.cwg", 0),
        ("merge base.cwg ours.cwg theirs.cwg -o out.cwg", 1),
    ];
    println!(
        "\nMicroseconds a node, at {SIZES:?} nodes:\n\n| Shape | Load and save | Check | Diff | Merge |\n|---|---|---|---|---|"
    );
    for (name, text) in SHAPES {
        let count = |graph: &serde_json::Value| graph["nodes"].as_object().map_or(0, |nodes| nodes.len());
        let nodes_in_100 = count(&convert(folder, &text(100)));
        let rows = SIZES.map(|size| {
            let base = convert(folder, &text(size * 100 / nodes_in_100));
            write_sides(folder, &base);
            commands.map(|(args, status)| {
                median((0..3).map(|_| cuewire(folder, args, status)).collect()) * 1e6 / count(&base) as f64
            })
        });
        let cells = [0, 1, 2, 3].map(|command| rows.map(|row| format!("{:.0}", row[command])).join(", "));
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn main() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    compare_speed(folder.path());
    measure_growth(folder.path());
}
