//! Graphs written briefly, a line for each node or run of wires.
//!
//! ```text
//! id: type name {"other": "fields"}     a node; its name and fields may be left out
//! a -> b -> c.then -> d                 flow, from `next` to `in` unless a pin is given
//! a => b.pin                            data, from the node's usual output unless a pin is given
//! b.pin = 3                             a value on a pin
//! ```

use super::{Ran, cuewire_in};
use serde_json::{Value, json};

/// A script `Main`, whose `on Start` is `start`.
pub const MAIN: &str = "main: script Main; start: on Start {\"in\": \"main\", \"order\": 100}\n";

pub fn graph(sketch: &str) -> Value {
    let mut graph = json!({"cuewire_graph": 1, "nodes": {}, "flow": [], "data": []});
    let lines = || sketch.lines().flat_map(|line| line.split("; ")).map(str::trim).filter(|line| !line.is_empty());
    let is_node = |line: &str| line.split(' ').next().unwrap().ends_with(':');
    for (id, rest) in lines().filter(|line| is_node(line)).map(|line| line.split_once(": ").unwrap()) {
        let (words, fields) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
        let mut node = if fields.is_empty() { json!({}) } else { serde_json::from_str(fields).expect(fields) };
        words.split_whitespace().zip(["type", "name"]).for_each(|(word, key)| node[key] = word.into());
        assert!(graph["nodes"].as_object_mut().unwrap().insert(id.into(), node).is_none(), "{id} is there twice");
    }
    let with_pin = |end: &str, pin: &str| if end.contains('.') { end.to_owned() } else { format!("{end}.{pin}") };
    for line in lines().filter(|line| !is_node(line)) {
        if let Some((from, to)) = line.split_once(" => ") {
            let gives_value = ["get", "let", "local", "locate", "literal", "self", "var", "param", "from_portal"];
            let pin =
                if gives_value.iter().any(|kind| graph["nodes"][from]["type"] == *kind) { "value" } else { "result" };
            graph["data"].as_array_mut().unwrap().push(json!({"from": with_pin(from, pin), "to": to}));
        } else if let Some((pin, value)) = line.split_once(" = ") {
            let (node, pin) = pin.split_once('.').unwrap();
            graph["nodes"][node]["values"][pin] = serde_json::from_str(value).expect(value);
        } else {
            let stops: Vec<&str> = line.split(" -> ").collect();
            assert!(stops.len() > 1, "{line}");
            for (position, pair) in stops.windows(2).enumerate() {
                let to = if position + 2 < stops.len() { pair[1].split('.').next().unwrap() } else { pair[1] };
                let wire = json!({"from": with_pin(pair[0], "next"), "to": with_pin(to, "in")});
                graph["flow"].as_array_mut().unwrap().push(wire);
            }
        }
    }
    graph
}

/// Runs the command on a fresh folder that has `graph.cwg` and `text.cw`.
pub fn cuewire_on_graph(graph: &Value, text: &str, args: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("graph.cwg"), graph.to_string()).unwrap();
    std::fs::write(folder.path().join("text.cw"), text).unwrap();
    cuewire_in(folder.path(), &[args, &["."]].concat())
}

/// What a graph prints, and then each report as `code node pin`. The interpreter and the JIT must agree on it.
pub fn outcome(graph: &Value, text: &str, args: &[&str]) -> Vec<String> {
    let [interp, jit] = ["interp", "jit"].map(|backend| {
        cuewire_on_graph(graph, text, &[&["run", "--message-format", "json", "--backend", backend], args].concat())
    });
    assert_eq!(interp, jit);
    let report = |line: &str| {
        let report: Value = serde_json::from_str(line).expect(line);
        let parts = ["code", "node", "pin", "embed"].map(|key| report[key].as_str().filter(|part| !part.is_empty()));
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    jit.stdout.lines().map(String::from).chain(jit.stderr.lines().map(report)).collect()
}
