//! A selection that becomes a function or an embed behaves the same, or is refused. `SELECTIONS=20` tries more for each case.

use crate::common::dice::Dice;
use crate::common::{cuewire_in, files_in};
use crate::served::{Served, folder_with};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

/// One script as `main.cwg`, in an editor.
struct Bench {
    served: Served,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Bench {
        let folder = folder_with(&[]);
        Bench { served: Served::start(folder.path()), folder }
    }

    /// `None` if it does not compile.
    fn load(&self, source: &str) -> Option<Value> {
        fs::write(self.folder.path().join(".text.cw"), source).unwrap();
        let converted = cuewire_in(self.folder.path(), &["graph", ".text.cw", "-o", "main.cwg"]);
        (converted.status == 0).then(|| self.served.open("main.cwg")["graph"].take())
    }

    fn encapsulate(&self, graph: &Value, nodes: &[&str], kind: &str) -> Result<Value, String> {
        let name = if kind == "embed" { "MadeScript" } else { "made_function" };
        let request = json!({"path": "main.cwg", "graph": graph, "nodes": nodes, "as": kind, "name": name});
        self.served.try_ask("encapsulate", request).map(|mut made| made["graph"].take())
    }

    /// What it prints, and the kinds of its faults.
    fn run(&self, graph: &Value) -> (String, Vec<String>) {
        fs::write(self.folder.path().join(".run.cwg"), graph.to_string()).unwrap();
        let ran = cuewire_in(
            self.folder.path(),
            &["run", ".run.cwg", "--backend=interp", "--frames=100", "--budget=20000", "--message-format=json"],
        );
        let messages = ran.stderr.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        (
            ran.stdout,
            messages
                .filter(|message| message["severity"] != "warning")
                .map(|message| message["code"].to_string())
                .collect(),
        )
    }
}

fn end<'a>(wire: &'a Value, key: &str) -> &'a str {
    wire[key].as_str().unwrap().split('.').next().unwrap()
}

/// A data node; or a node that flow leaves or enters, and a few that follow it.
fn selection<'a>(graph: &'a Value, dice: &mut Dice) -> Vec<&'a str> {
    let [flow, data] = ["flow", "data"].map(|key| graph[key].as_array().unwrap());
    if !data.is_empty() && dice.roll(6) == 0 {
        return vec![end(&data[dice.roll(data.len())], "from")];
    }
    let mut nodes = vec![end(&flow[dice.roll(flow.len())], dice.pick(&["from", "to"]))];
    for _ in 0..dice.roll(6) {
        let onward = Vec::from_iter(
            flow.iter().filter(|wire| nodes.contains(&end(wire, "from")) && !nodes.contains(&end(wire, "to"))),
        );
        nodes.extend((!onward.is_empty()).then(|| end(dice.pick(&onward), "to")));
    }
    nodes
}

#[test]
fn random_selections_in_the_cases_behave_the_same() {
    let rounds = std::env::var("SELECTIONS").map_or(1, |rounds| rounds.parse().unwrap());
    let (bench, mut dice, mut made) = (Bench::new(), Dice(12), BTreeMap::<&str, u32>::new());
    for case in ["core", "events", "time", "trees"]
        .into_iter()
        .flat_map(|folder| files_in(&format!("tests/cases/{folder}"), "cw"))
    {
        let source = fs::read_to_string(&case).unwrap();
        // How deep the stack lets recursion go depends on the functions that there are.
        let Some(graph) =
            bench.load(&source).filter(|graph| graph["flow"] != json!([]) && !source.contains("fault stack"))
        else {
            continue;
        };
        let expected = bench.run(&graph);
        for _ in 0..rounds {
            let (nodes, kind) = (selection(&graph, &mut dice), dice.pick(&["function", "function", "embed"]));
            match bench.encapsulate(&graph, &nodes, kind) {
                Ok(changed) => {
                    assert_eq!(bench.run(&changed), expected, "{}: {nodes:?} as a {kind}", case.display());
                    *made.entry(kind).or_default() += 1;
                }
                Err(why) => println!("{kind}: {why}"),
            }
        }
    }
    println!("{made:?}");
    assert!(made["function"] >= 25 * rounds && made["embed"] >= 5 * rounds, "{made:?}");
}

/// The nodes of a type, or with a name.
fn all<'a>(graph: &'a Value, words: &[&str]) -> Vec<&'a str> {
    let is_meant = |node: &Value| words.iter().any(|word| node["type"] == *word || node["name"] == *word);
    graph["nodes"].as_object().unwrap().iter().filter(|(_, node)| is_meant(node)).map(|(id, _)| &**id).collect()
}

#[test]
fn what_would_run_differently_is_refused_with_the_reason() {
    let bench = Bench::new();
    let cases: [(&str, &[&str], &str, &str); 6] = [
        (
            "on Start { if true { return }; print(1) }",
            &["branch", "return"],
            "function",
            "`return` would end only the function",
        ),
        (
            "on Start { defer { print(1) }; wait frames(1) }",
            &["defer"],
            "function",
            "`defer` would end with the function",
        ),
        (
            "on Start { for i in 0..3 { if i > 1 { break }; print(i) } }",
            &["branch", "break"],
            "function",
            "a loop that is not selected",
        ),
        ("saved var n = 0\non Tick { n += 1 }", &["Tick"], "embed", "another name in save games"),
        ("var n = 0\non Tick { n += 1 }\non Start { n = 2 }", &["Tick"], "embed", "`var n` is changed outside"),
        ("on Start { print(1) }", &["Start"], "function", "not only their event"),
    ];
    for (members, selected, kind, reason) in cases {
        let graph = bench.load(&format!("script Main {{\n{members}\n}}")).unwrap();
        let refusal = bench.encapsulate(&graph, &all(&graph, selected), kind).unwrap_err();
        assert!(refusal.contains(reason), "{members}: {refusal}");
    }
}

#[test]
fn a_handler_takes_its_variables_and_params_into_an_embed_and_others_read_them_there() {
    let bench = Bench::new();
    let source = "event Hit()\nscript Pot {\nparam armour = 1\nvar hits = 0\non Hit { hits += armour }\non Stop { print(hits) }\n}
        script Main { on Start { spawn Pot(armour: 3) on @pot; emit Hit(); wait frames(1); print(Pot(@pot).hits); despawn @pot } }";
    let graph = bench.load(source).unwrap();
    let mut handler = all(&graph, &["Hit"]);
    handler.retain(|id| graph["nodes"][id]["type"] == "on");
    let changed = bench.encapsulate(&graph, &handler, "embed").unwrap();
    let script = all(&changed, &["MadeScript"])[0];
    assert_eq!(changed["nodes"].as_object().unwrap().values().filter(|node| node["in"] == script).count(), 3);
    assert_eq!(bench.run(&changed), ("3\n3\n".into(), Vec::new()));
}
