//! The `.cwg` format: its frozen samples, its schema, saving, and the catalogue of nodes.

mod common;

use common::graph::{MAIN, cuewire_on_graph, graph};
use common::{Ran, cuewire, cuewire_in, files_in, root};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const SAMPLE: &str = "tests/frozen/graph-1.cwg";

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// Loads a graph and saves it.
fn saved(bytes: impl AsRef<[u8]>) -> Result<String, Ran> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.cwg"), bytes).unwrap();
    let ran = cuewire_in(folder.path(), &["graph", "in.cwg", "-o", "out.cwg"]);
    std::fs::read_to_string(folder.path().join("out.cwg")).map_err(|_| ran)
}

fn catalogue(path: &str) -> Vec<Value> {
    let ran = cuewire(&["nodes", path]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    parsed(&ran.stdout)["nodes"].as_array().unwrap().clone()
}

#[test]
fn the_frozen_samples_have_every_node_type_and_run_on_every_back_end() {
    let types = |nodes: Vec<&Value>| nodes.iter().map(|node| node["type"].to_string()).collect::<BTreeSet<_>>();
    let samples = [SAMPLE, "tests/frozen/graph-1-time.cwg", "tests/frozen/graph-1-trees.cwg"];
    let graphs = samples.map(|sample| parsed(&read(sample)));
    assert_eq!(
        types(graphs.iter().flat_map(|graph| graph["nodes"].as_object().unwrap().values()).collect()),
        types(catalogue(SAMPLE).iter().collect())
    );
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("sample.so");
    for sample in samples {
        assert_eq!(cuewire(&["build", sample, "-o", library.to_str().unwrap()]).status, 0);
        for args in [&["run", sample][..], &["run", sample, "--backend", "interp"], &["run", library.to_str().unwrap()]]
        {
            assert_eq!(
                cuewire(args),
                Ran { status: 0, stdout: read(&sample.replace("cwg", "txt")), stderr: String::new() }
            );
        }
    }
    assert_eq!(cuewire(&["test", SAMPLE]).status, 0);
}

#[test]
fn the_frozen_conflicts_resolve_either_way() {
    for (side, printed) in [("--ours", "ours\n1\n"), ("--theirs", "theirs\n2\nc\nd\n")] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.cwg"), read("tests/frozen/graph-1-conflicts.cwg")).unwrap();
        assert_eq!(cuewire_in(folder.path(), &["resolve", "a.cwg", side]).status, 0);
        assert_eq!(cuewire_in(folder.path(), &["run", "a.cwg"]).stdout, printed);
    }
}

#[test]
fn saving_gives_the_same_bytes_however_the_file_was_written() {
    // Among them are unknown fields at every level, unknown node types, dangling wires and conflicts.
    for file in ["examples", "tests"].into_iter().flat_map(|folder| files_in(folder, "cwg")) {
        let text = std::fs::read_to_string(&file).unwrap();
        let mut reordered = parsed(&text);
        reordered["flow"].as_array_mut().unwrap().reverse();
        let utf16 =
            format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
        for variant in
            [text.clone().into_bytes(), reordered.to_string().into(), format!("\u{FEFF}{reordered:#}").into(), utf16]
        {
            assert!(saved(variant) == Ok(text.clone()), "{}", file.display());
        }
    }
}

#[test]
fn moving_a_node_changes_one_line() {
    let (before, mut moved) = (read(SAMPLE), parsed(&read(SAMPLE)));
    (moved["layout"]["start"]["x"], moved["layout"]["start"]["y"]) = (json!(-12.5), json!(123456));
    let after = saved(moved.to_string()).unwrap();
    let changed: Vec<&str> =
        after.lines().zip(before.lines()).filter(|(a, b)| a != b).map(|(line, _)| line.trim()).collect();
    assert_eq!(
        (changed, after.lines().count()),
        (vec![r#""start": {"x": -12.5, "y": 123456},"#], before.lines().count())
    );
}

#[test]
fn a_file_that_is_no_graph_is_refused_with_the_cause_and_the_place() {
    let refusals = [
        ("", "this file is empty", "1:1"),
        ("[1]", "no `cuewire_graph` field", "1:1"),
        ("{\n\"cuewire_graph\": 2}", "needs a newer Cuewire", "2:18"),
        ("{\"cuewire_graph\": 1,\n\"nodes\": {\"é", "may have been cut short", "2:12"),
        ("{\"cuewire_graph\": 1,\n}", "trailing comma", "2:1"),
        ("{\"cuewire_graph\": 1,\n<<<<<<< HEAD", "has conflict markers", "2:1"),
        ("{\"cuewire_graph\": 1, \"nodes\": {\"a\": {},\n\"a\": {}}}", "the key \"a\" is here twice", "2:3"),
        ("{\"cuewire_graph\": 1, \"nodes\": {\n\"a.b\": {}}}", "\"a.b\" is not an id", "2:8"),
        ("{\"cuewire_graph\": 1, \"nodes\": {\n\"a\": 3}}", "`a` in `nodes` must be an object", "2:6"),
        ("{\"cuewire_graph\": 1, \"flow\": [\n{\"from\": \"a\", \"to\": \"b.in\"}]}", "a wire looks like", "2:1"),
        ("{\"cuewire_graph\": 1, \"conflicts\": {\n\"a\": {}}}", "the conflict `a` is damaged", "2:6"),
        ("{\"cuewire_graph\": 1,\n“nodes”: {}}", "a curly quote (U+201C)", "2:1"),
        ("{\"cuewire_graph\": 1,\n\"nodes\":\u{A0}{}}", "a non-breaking space (U+00A0)", "2:9"),
        (&"[".repeat(100_000), "nested more than 127 levels", "1:128"),
    ];
    for (text, cause, place) in refusals {
        let ran = saved(text).unwrap_err();
        assert!(
            ran.status == 1 && ran.stderr.contains(cause) && ran.stderr.contains(&format!("in.cwg:{place}\n")),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn the_schema_takes_what_cuewire_writes_and_knows_every_node() {
    let (schema, mut schemas, mut compiler) =
        (parsed(&read("docs/graph.schema.json")), boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("graph.schema.json", schema.clone()).unwrap();
    let compiled = compiler.compile("graph.schema.json", &mut schemas).unwrap();
    let problem = |graph: &Value| schemas.validate(graph, compiled).err().map(|error| format!("{error:#}"));
    let folder = tempfile::tempdir().unwrap();
    let converted = folder.path().join("case.cwg");
    for file in
        [files_in("tests/cases/core", "cw"), files_in("tests/frozen", "cwg"), files_in("examples", "cwg")].concat()
    {
        assert_eq!(cuewire(&["graph", file.to_str().unwrap(), "-o", converted.to_str().unwrap()]).status, 0);
        assert_eq!(problem(&parsed(&std::fs::read_to_string(&converted).unwrap())), None, "{}", file.display());
    }
    let kinds: Vec<Value> = catalogue(SAMPLE).into_iter().filter(|entry| entry.get("settings").is_some()).collect();
    let fields = &schema["$defs"]["node"]["properties"];
    assert_eq!(fields["type"]["examples"], kinds.iter().map(|kind| kind["type"].clone()).collect::<Value>());
    let manual = read("docs/graphs.md") + &read("docs/trees.md");
    for kind in &kinds {
        let settings = kind["settings"].as_array().unwrap();
        assert!(settings.iter().all(|setting| fields.get(setting["name"].as_str().unwrap()).is_some()), "{kind}");
        let is_enough = problem(&json!({"cuewire_graph": 1, "nodes": {"a": kind["node"]}})).is_none();
        assert_eq!(is_enough, settings.iter().all(|setting| setting["optional"] == true), "{kind}");
        assert!(manual.contains(&format!("`{}`", kind["type"].as_str().unwrap())), "{kind}");
    }
    assert!(problem(&json!({"cuewire_graph": 1, "flow": [{"from": "a", "to": "b.in"}]})).is_some());
}

#[test]
fn the_catalogue_has_each_declaration_with_its_pins_and_doc() {
    let entries = catalogue("examples/level");
    let shown = [
        ("call", "play"),
        ("on", "ZoneEntered"),
        ("emit", "Broken"),
        ("embed", "Counter"),
        ("spawn", "Creature"),
        ("call", "walk"),
    ];
    let find = |(node_type, name): (&str, &str)| {
        entries.iter().find(|entry| entry["type"] == node_type && entry["name"] == name).unwrap()
    };
    insta::assert_snapshot!("catalogue", shown.map(|wanted| find(wanted).to_string()).join("\n"));
}

#[test]
fn a_node_placed_as_the_catalogue_describes_it_compiles() {
    let text =
        "/// Doc.\nevent E(a: int, who: object)\nstruct S { a: int }\nenum Mood { Calm }\nconst K = 2\nvar total = 0.5
        native fn f(ref a: int, b: object?, c: name = \"c\") -> S\nquery q(v: vec3) -> Mood { return Mood.Calm }
        native action slow(a: int) -> float\ntree Guard(post: object) { succeed }
        script T { param p: long; var n = total; query twice(x: int) -> int { return 2 * x } }";
    let empty = cuewire_on_graph(&graph(""), text, &["nodes"]);
    let entries = parsed(&empty.stdout)["nodes"].as_array().unwrap().clone();
    let is_placed =
        |entry: &&Value| entry.get("name").is_some() && entry.get("within").is_none() && entry["type"] != "embed";
    let mut placed = graph(&format!("{MAIN}idle: state Idle {{\"in\": \"main\"}}"));
    for (number, entry) in entries.iter().filter(is_placed).enumerate() {
        let (id, pins) = (format!("n{number}"), |key: &str| entry[key].as_array().unwrap().iter());
        let mut sketch = vec![format!("{id}: {} {}", entry["type"].as_str().unwrap(), entry["node"])];
        let mut flow = vec![format!("{id}start")];
        let is_in_tree = entry["role"] == "tree";
        sketch.push(match is_in_tree {
            true => format!("{id}start: tree Tree{number}"),
            false => format!("{id}start: on Start {{\"in\": \"main\"}}"),
        });
        let samples = r#"{"values": {"base": {"object": "a"}, "target": {"object": "a/b"}}, "#;
        if pins("inputs").any(|pin| pin["constant"] == true) {
            sketch[0] = sketch[0].replacen('{', samples, 1);
        }
        for (position, pin) in pins("inputs").filter(|pin| pin["constant"] != true).enumerate() {
            let ty = pin["type"].as_str().unwrap().replace("any", "float").replace("number", "float").replace('?', "");
            sketch.push(format!("{id}in{position}: local {{\"as\": \"{ty}\"}}"));
            if entry["type"] != "on" {
                sketch.push(format!("{id}in{position} => {id}.{}", pin["name"].as_str().unwrap()));
            }
            flow.push(format!("{id}in{position}"));
        }
        flow.extend((entry["role"] != "data").then(|| id.clone()));
        if entry["type"] == "on" {
            let owner = if entry["name"] == "Enter" || entry["name"] == "Exit" { "idle" } else { "main" };
            (sketch[0], flow) = (sketch[0].replacen('{', &format!("{{\"in\": \"{owner}\", "), 1), vec![id.clone()]);
        }
        for (position, pin) in pins("outputs").enumerate() {
            let ty = pin["type"].as_str().unwrap().replace("any", "float").replace("number", "float");
            sketch.push(format!(
                "{id}out{position}: let {{\"as\": \"{ty}\"}}; {id}.{} => {id}out{position}.value",
                pin["name"].as_str().unwrap()
            ));
            flow.push(format!("{id}out{position}"));
        }
        let flow = flow.join(" -> ");
        sketch.push(if is_in_tree { flow } else { format!("{id}end: return; {flow} -> {id}end") });
        let part = graph(&sketch.join("\n"));
        placed["nodes"].as_object_mut().unwrap().extend(part["nodes"].as_object().unwrap().clone());
        ["flow", "data"]
            .iter()
            .for_each(|key| placed[key].as_array_mut().unwrap().extend(part[key].as_array().unwrap().clone()));
    }
    let ran = cuewire_on_graph(&placed, text, &["check"]);
    assert!(ran.status == 0 && entries.iter().filter(is_placed).count() > 50, "{}", ran.stderr);
}

#[test]
fn a_built_library_names_the_node_and_pin_of_a_fault() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("faults.so");
    assert_eq!(cuewire(&["build", "tests/messages/graph_faults.cwg", "-o", library.to_str().unwrap()]).status, 0);
    let ran = cuewire(&["run", library.to_str().unwrap(), "--budget", "9"]);
    assert!(
        ran.stderr.contains("at: node `share`, pin `b`") && ran.stderr.contains("(embed `door`)"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_graph_that_asks_for_too_much_is_refused() {
    let chain = |length: usize| -> String {
        (1..=length).map(|n| format!("d{n}: negate; d{} => d{n}.a\n", n - 1)).collect::<String>() + "d0: query frame\n"
    };
    let readers: String =
        (1..=1500).map(|n| format!("p{n}: call print; d900 => p{n}.x; p{} -> p{n}\n", n - 1)).collect();
    let loops: String =
        (1..=1001).map(|n| format!("w{n}: while; w{n}.condition = true; w{}.body -> w{n}\n", n - 1)).collect();
    let too_much = [
        (format!("w0: while; w0.condition = true; start -> w0\n{loops}"), "nested more than 1000 levels deep"),
        (format!("{}p: call print; d20000 => p.x; start -> p", chain(20_000)), "a chain of more than 1000 data nodes"),
        (format!("{}p0: call random; start -> p0\n{readers}", chain(900)), "1000000 pins compiled again"),
    ];
    for (sketch, message) in too_much {
        let ran = cuewire_on_graph(&graph(&format!("{MAIN}{sketch}")), "", &["check"]);
        assert!(ran.status == 1 && ran.stderr.contains(message) && ran.stderr.contains(": 1 error"), "{}", ran.stderr);
    }
}
