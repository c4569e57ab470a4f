//! `cuewire graph`: a converted script does what its text does, in the same order and at the same cost.

mod common;

use common::dice::Dice;
use common::{Ran, cuewire_in, files_in};
use serde_json::Value;
use std::path::Path;

/// Everything here shows when it runs, and changes what the others read.
const HELPERS: &str = r#"
native query probe(x: int) -> int
struct Pair { a: int, b: int }
event Told(a: int, b: string)
var g = 1
var xs = [1, 2, 3]
var ys: list<int, 4> = [5]
var grid = [Pair(1, 2), Pair(3, 4)]
var s = "s"
fn bump(by: int) -> int { g += by + 1; xs[g & 1] += 1; grid[g & 1].a += 2; s = "{g}"; print("bump {by}"); return g % 5 }
fn flip() -> bool { g += 1; if ys.len() > 2 { ys.clear() } else { ys.push(g) }; print("flip"); return g % 3 == 0 }
fn two(a: int, b: int = 4) -> int { print("two {a} {b}"); return a - b }
fn swap(ref a: int, by: int, ref b: int) { let t = a; a = b + by; b = t }
fn wide(a: double, n: name, b: int) { print("{a} {n} {b}") }
fn who(n: int) -> object { g += n; return self }
query pick(a: int, b: int) -> int { return a * 3 + b }
script Box { var n = 3; fn grow(by: int) -> int { n += by; return n }; query plus(k: int) -> int { return n + k } }
"#;

fn fill(template: &str, depth: usize, dice: &mut Dice) -> String {
    let ints = ["g", "l", "2", "xs[1]", "box.n", "K"];
    let deep_ints = [
        "bump(I)",
        "bump(I)",
        "(I + I)",
        "(I * I)",
        "(I / (I + l))",
        "-I",
        "xs[I + l]",
        "ys[I]",
        "grid[I + l].a",
        "probe(I)",
        "two(I)",
        "two(b: I, a: I)",
        "pick(b: I, a: I)",
        "(B ? I : I)",
        "Pair(b: I, a: I).a",
        "[I, I][I & 1]",
        "min(b: I, a: I)",
        "ys.pop()",
        "box.grow(I)",
        "box.plus(I)",
        "Main(who(I)).box.plus(I)",
        "Main(self).box.n",
        "T.len()",
        "int(B)",
    ];
    let bools = ["flip()", "(I < I)", "(B && B)", "(B || B)", "!B", "xs.contains(I)", "(T == T)"];
    let texts = ["s", "\"{I}-{I}\"", "(T + T)", "(B ? T : \"no\")"];
    let places = ["g", "l", "xs[I + l]", "ys[I]", "grid[I + l].a"];
    let statements = [
        "print(I)",
        "print(T)",
        "print(B)",
        "P = I",
        "P += I",
        "swap(ref P, I, ref P)",
        "ys.push(I)",
        "xs = [I, I, I]",
        "wide(B ? 0.1 : 0.2, B ? \"x\" : \"y\", I)",
        "emit Told(b: T, a: I) to who(I)",
        "if B { S } else if B { S } else { S }",
        "while B { S; if B { continue }; if B { break }; S }",
        "for i in I..I step I { S; print(i) }",
        "for y in ys { S; print(y) }",
        "match I { 0, 1 => { S }; K => S; _ => { } }",
        "{ let l = I; var m = l; m += I; print(m) }",
        "wait frames(I % 2)",
    ];
    let mut text = String::new();
    let characters: Vec<char> = format!(" {template} ").chars().collect();
    for around in characters.windows(3) {
        let choices: &[&str] = match around[1] {
            _ if around[0].is_alphabetic() || around[2].is_alphabetic() => &[],
            'I' if depth == 0 || dice.roll(4) == 0 => &ints,
            'I' => &deep_ints,
            'B' => &bools[..if depth == 0 { 1 } else { bools.len() }],
            'T' => &texts[..if depth == 0 { 1 } else { texts.len() }],
            'P' => &places,
            'S' => &statements[..if depth < 2 { 10 } else { statements.len() }],
            _ => &[],
        };
        match choices {
            [] => text.push(around[1]),
            _ => text += &fill(dice.pick(choices), depth.saturating_sub(1), dice),
        }
    }
    text
}

/// What it printed, and the kinds of its faults.
fn behaviour(ran: &Ran) -> (Vec<&str>, Vec<String>) {
    let reports = ran.stderr.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let faults = reports.filter(|report| report["severity"] != "warning").map(|report| report["code"].to_string());
    (ran.stdout.lines().collect(), faults.collect())
}

fn convert(folder: &Path, source: &str) -> Value {
    std::fs::write(folder.join("script.cw"), source).unwrap();
    let ran = cuewire_in(folder, &["graph", "script.cw", "-o", "script.cwg"]);
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    serde_json::from_slice(&std::fs::read(folder.join("script.cwg")).unwrap()).unwrap()
}

#[test]
fn calls_inside_expressions_keep_their_order() {
    let (mut dice, folder) = (Dice(7), tempfile::tempdir().unwrap());
    for _ in 0..12 {
        let handlers: String = (0..60)
            .map(|_| {
                fill("  on Start { var l = 0; const K = 2; S; S; print(\"{g} {l} {xs} {ys} {grid}\") }\n", 4, &mut dice)
            })
            .collect();
        let source = format!(
            "{HELPERS}script Main {{\n  embed box = Box()\n  on Told(a, b) {{ print(b + \"{{a}}\") }}\n{handlers}}}"
        );
        convert(folder.path(), &source);
        let [text, graph] = ["script.cw", "script.cwg"].map(|file| {
            cuewire_in(
                folder.path(),
                &["run", file, "--backend", "interp", "--budget", "9", "--message-format", "json"],
            )
        });
        let ((text_lines, mut text_faults), (graph_lines, mut graph_faults)) = (behaviour(&text), behaviour(&graph));
        assert!(text_lines.len() > 200, "{}", text.stderr);
        let difference = (0..=text_lines.len()).find(|&line| text_lines.get(line) != graph_lines.get(line));
        assert_eq!(difference, None, "{source}");
        // A fault is shown once for each place, and a `while` may have its condition in two.
        for faults in [&mut text_faults, &mut graph_faults] {
            faults.sort();
            faults.dedup();
        }
        assert_eq!(text_faults, graph_faults);
    }
}

#[test]
fn a_converted_script_is_the_same_machine_code() {
    let folder = tempfile::tempdir().unwrap();
    let read = |path: &std::path::Path| std::fs::read_to_string(common::root().join(path)).unwrap();
    let stems = ["churn", "formatting", "influence", "machine", "mandelbrot", "nbody", "recursion", "sieve", "sorting"];
    let workloads = stems.into_iter().map(|stem| std::path::PathBuf::from(format!("benches/workloads/{stem}.cw")));
    let workloads = workloads.map(|path| (read("benches/workloads/engine.cw".as_ref()) + &read(&path), path));
    let creatures = std::path::PathBuf::from("examples/level/creatures.cw");
    for (source, script) in workloads.chain([(read(&creatures), creatures.clone())]) {
        convert(folder.path(), &source);
        let [text, graph] =
            ["script.cw", "script.cwg"].map(|file| cuewire_in(folder.path(), &["explain", "--asm", file]).stdout);
        assert!(text.len() > 1000 && text == graph, "{}", script.display());
    }
}

#[test]
fn flow_reads_left_to_right_and_no_node_covers_another() {
    let folder = tempfile::tempdir().unwrap();
    for case in files_in("tests/cases/core", "cw").into_iter().chain(files_in("tests/cases/events", "cw")) {
        let graph = convert(folder.path(), &std::fs::read_to_string(&case).unwrap());
        let x = |end: &Value| graph["layout"][end.as_str().unwrap().split('.').next().unwrap()]["x"].as_i64().unwrap();
        let mut wires = ["flow", "data"].into_iter().flat_map(|section| graph[section].as_array().unwrap());
        assert_eq!(wires.find(|wire| x(&wire["from"]) >= x(&wire["to"])), None, "{}", case.display());

        assert_eq!(cuewire_in(folder.path(), &["graph", "script.cw", "-o", "script.svg"]).status, 0);
        let picture = std::fs::read_to_string(folder.path().join("script.svg")).unwrap();
        let picture = roxmltree::Document::parse(&picture).unwrap();
        let area = |group: roxmltree::Node| {
            let place = &graph["layout"][&group.attribute("id").unwrap()["node-".len()..]];
            let size = |key: &str| {
                group
                    .children()
                    .find(|part| part.has_tag_name("rect"))
                    .unwrap()
                    .attribute(key)
                    .unwrap()
                    .parse::<i64>()
                    .unwrap()
            };
            [("x", "width"), ("y", "height")]
                .map(|(axis, key)| (place[axis].as_i64().unwrap(), place[axis].as_i64().unwrap() + size(key)))
        };
        let areas: Vec<_> = picture.descendants().filter(|part| part.has_tag_name("g")).map(area).collect();
        assert_eq!(areas.len(), graph["nodes"].as_object().unwrap().len());
        for (position, a) in areas.iter().enumerate() {
            let covered =
                areas[..position].iter().find(|b| (0..2).all(|axis| a[axis].0 < b[axis].1 && b[axis].0 < a[axis].1));
            assert_eq!(covered, None, "{}", case.display());
        }
    }
}

#[test]
fn comments_and_docs_are_kept_and_stay_text_in_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    let source = "// one\n/// two <b>\nstruct S {\n  a: int // three\n}\nfn f() {\n  /* four */\n  print(\"</text><script>&\\u{1}\") // five\n}\n// six";
    let graph = convert(folder.path(), source).to_string();
    assert!(
        ["one", "two <b>", "three", "four", "five", "six"].iter().all(|comment| graph.contains(comment)),
        "{graph}"
    );
    assert_eq!(cuewire_in(folder.path(), &["graph", "script.cwg", "-o", "script.svg"]).status, 0);
    let picture = std::fs::read_to_string(folder.path().join("script.svg")).unwrap();
    let picture = roxmltree::Document::parse(&picture).unwrap();
    assert!(picture.descendants().any(|part| part.text().is_some_and(|text| text.contains("</text><script>&"))));
    assert!(!picture.descendants().any(|part| part.has_tag_name("script")));
}

#[test]
fn an_edit_to_the_text_leaves_other_ids_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = ["", "print(0)\n"]
        .map(|added| convert(folder.path(), &format!("fn f(x: int) {{\n{added}print(x + 1)\nprint(x)\n}}")));
    let ids = |graph: &Value| graph["nodes"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert!(ids(&before).iter().all(|id| ids(&after).contains(id)) && ids(&after).len() == ids(&before).len() + 1);
}

#[test]
fn a_file_is_converted_with_the_rest_of_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    common::copy_the_level(folder.path());
    let before = cuewire_in(folder.path(), &["run", "."]);
    for _ in 0..2 {
        assert_eq!(cuewire_in(folder.path(), &["graph", "playtest.cw", "-o", "playtest.cwg"]).status, 0);
    }
    std::fs::remove_file(folder.path().join("playtest.cw")).unwrap();
    assert!(before.status == 0 && before == cuewire_in(folder.path(), &["run", "."]));
}
