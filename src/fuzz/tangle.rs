//! Makes a converted graph into one that no text could give: flow that merges and loops freely, data nodes that
//! several pins read, portals, bypasses and scenes.
//!
//! Each choice follows from a node's id, so it stays the same while shrinking takes other statements away.

use crate::document::{Carries, Document, Object, Pin, Wire, inline_value, text};
use crate::nodes::{Kind, Role};
use cuewire_runtime::Name;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

/// In generated text, `jump(3)` stands for a flow wire to `label(3)`.
pub(super) const LABEL: &str = "label";
pub(super) const JUMP: &str = "jump";
const BYPASSED: [&str; 17] = [
    "set",
    "call",
    "let",
    "branch",
    "for_range",
    "emit",
    "pop",
    "wait",
    "wait_for",
    "wait_frames",
    "defer",
    "loop",
    "do",
    "check",
    "sequence",
    "timeout",
    "each",
];

pub(super) fn tangle(document: &mut Document) {
    wire_jumps(document);
    super::scenes::replace_placeholders(document);
    share_data_nodes(document);
    let wires: Vec<Wire> =
        document.wires.keys().filter(|wire| one_in(12, &wire.single_end().to_string())).cloned().collect();
    wires.into_iter().enumerate().for_each(|(number, wire)| send_through_portal(document, wire, number));
    for (id, node) in &mut document.nodes {
        let is_mark = matches!(text(node, "name"), Some(LABEL));
        if text(node, "type").is_some_and(|kind| BYPASSED.contains(&kind)) && !is_mark && one_in(40, id) {
            node.insert("bypass".into(), true.into());
        }
    }
}

fn one_in(count: u64, text: &str) -> bool {
    (Name::new(text).0 >> 20).is_multiple_of(count)
}

fn wire_jumps(document: &mut Document) {
    let marks = |name: &str| -> Vec<(String, String)> {
        let calls = document
            .nodes
            .iter()
            .filter(|(_, node)| text(node, "type") == Some("call") && text(node, "name") == Some(name));
        calls.filter_map(|(id, node)| Some((inline_value(node, "n")?.to_string(), id.clone()))).collect()
    };
    let labels: HashMap<String, String> = marks(LABEL).into_iter().collect();
    let jumps = marks(JUMP).into_iter().filter_map(|(label, id)| Some((id, labels.get(&label)?.clone())));
    let jumps: HashMap<String, String> = jumps.collect();
    document.nodes.retain(|id, _| !jumps.contains_key(id));
    change_wires(document, |wire| match jumps.get(&wire.to.node) {
        _ if jumps.contains_key(&wire.from.node) => None,
        Some(label) => Some(Wire { to: Pin::new(label, "in"), ..wire }),
        None => Some(wire),
    });
}

/// Merges data nodes that are alike and have the same inputs, from the leaves up.
fn share_data_nodes(document: &mut Document) {
    loop {
        let mut inputs = BTreeMap::<&str, Vec<(&str, &Pin)>>::new();
        document
            .wires
            .keys()
            .for_each(|wire| inputs.entry(&wire.to.node).or_default().push((&wire.to.name, &wire.from)));
        let (mut first_of_kind, mut merged) = (HashMap::new(), HashMap::new());
        for (id, node) in &document.nodes {
            // An `array` or `repeat` takes its type from the pin that reads it.
            let kind = text(node, "type").filter(|&kind| kind != "array" && kind != "repeat").and_then(Kind::named);
            if kind.is_some_and(|kind| kind.role == Role::Data) {
                let first = *first_of_kind.entry((json!(node).to_string(), inputs.get(id.as_str()))).or_insert(id);
                merged.extend((first != id).then(|| (id.clone(), first.clone())));
            }
        }
        if merged.is_empty() {
            return;
        }
        document.nodes.retain(|id, _| !merged.contains_key(id));
        change_wires(document, |mut wire| {
            wire.from.node = merged.get(&wire.from.node).cloned().unwrap_or(wire.from.node);
            Some(wire).filter(|wire| !merged.contains_key(&wire.to.node))
        });
    }
}

fn send_through_portal(document: &mut Document, wire: Wire, number: usize) {
    let (entrance, exit) = (format!("into{number}"), format!("out{number}"));
    let (nodes, [into, out]) = match wire.carries {
        Carries::Flow => ([json!({"type": "to_portal", "of": exit}), json!({"type": "flow_portal"})], ["in", "next"]),
        Carries::Data => {
            ([json!({"type": "data_portal"}), json!({"type": "from_portal", "of": entrance})], ["value"; 2])
        }
    };
    document.wires.remove(&wire);
    document.wires.insert(Wire { to: Pin::new(&entrance, into), ..wire.clone() }, Object::new());
    document.wires.insert(Wire { from: Pin::new(&exit, out), ..wire }, Object::new());
    for (id, node) in [entrance, exit].into_iter().zip(nodes) {
        if let Value::Object(node) = node {
            document.nodes.insert(id, node);
        }
    }
}

fn change_wires(document: &mut Document, change: impl FnMut(Wire) -> Option<Wire>) {
    let wires = std::mem::take(&mut document.wires).into_keys().filter_map(change);
    document.wires = wires.map(|wire| (wire, Object::new())).collect();
}
