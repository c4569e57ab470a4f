//! Random edits on two sides of a random graph: no merge may lose one.

use super::conflict::Spot;
use super::*;
use proptest::prelude::*;
use serde_json::json;
use std::collections::{BTreeSet, HashSet};

/// What to do, and four numbers that choose where and how.
type Step = (u8, [usize; 4]);

fn edited(mut graph: Document, steps: &[Step], author: &str) -> Document {
    for (count, &(deed, [a, b, c, d])) in steps.iter().enumerate() {
        let ids: Vec<String> = graph.nodes.keys().cloned().collect();
        if deed == 0 {
            let mut node = json!({"type": "any", "params": [{"name": "first", "as": "int"}]});
            ids.get(a % (4 * ids.len() + 1)).into_iter().for_each(|other| node["of"] = json!(other));
            graph.nodes.insert(format!("{author}{count}"), node.as_object().cloned().unwrap_or_default());
            continue;
        }
        if ids.is_empty() {
            continue;
        }
        let (id, other, pin) = (&ids[a % ids.len()], &ids[b % ids.len()], ["a", "b"][c % 2]);
        let set = |at: Spot, value: Option<Value>, graph: &mut Document| graph.set(&conflict::Entry { at, value });
        let inside = |keys: &[&str]| Spot::Node(id.clone(), keys.iter().map(|&key| key.into()).collect());
        match deed {
            1 | 2 => {
                let wire = Wire { carries: Carries::ALL[d % 2], from: Pin::new(id, pin), to: Pin::new(other, pin) };
                graph.wires.retain(|old, _| (old.carries, old.single_end()) != (wire.carries, wire.single_end()));
                set(Spot::Wire(wire), Some(if d % 7 == 0 { json!({"bend": c % 3}) } else { json!({}) }), &mut graph);
            }
            3 => graph.wires.retain(|wire, _| wire.to != Pin::new(id, pin)),
            4 => set(inside(&["values", pin]), (d % 4 > 0).then(|| json!({"object": d % 4})), &mut graph),
            5 => set(inside(&["studio", pin]), Some(json!(d % 3)), &mut graph),
            6 => set(Spot::Unknown(vec!["editor".into(), pin.into()]), Some(json!(d % 3)), &mut graph),
            7 => set(Spot::Layout(id.clone()), Some(json!({"x": c % 9, "y": d % 9})), &mut graph),
            8 => {
                let mut params = graph.nodes[id]["params"].as_array().cloned().unwrap_or_default();
                params.retain(|param| param["name"] != ["p", "q", "r", "first"][b % 4]);
                let added = json!({"name": (["p", "q", "r", "first"][b % 4]), "as": (["int", "long"][c % 2])});
                (d % 3 > 0).then(|| params.insert(d % (params.len() + 1), added));
                set(inside(&["params"]), Some(params.into()), &mut graph);
            }
            _ if graph.nodes.values().any(|node| text(node, "of") == Some(id)) => {}
            _ => {
                graph.wires.retain(|wire, _| wire.from.node != *id && wire.to.node != *id);
                _ = (graph.nodes.remove(id), graph.layout.remove(id));
            }
        }
    }
    graph
}

/// Everything that a graph says, apart from its layout and the order of its lists.
fn facts(graph: &Document) -> BTreeSet<String> {
    fn leaves(at: String, value: &Value, facts: &mut BTreeSet<String>) {
        match value {
            Value::Object(members) => {
                members.iter().for_each(|(key, value)| leaves(format!("{at}.{key}"), value, facts))
            }
            Value::Array(items) => facts.extend(items.iter().map(|item| format!("{at} has {item}"))),
            plain => _ = facts.insert(format!("{at} is {plain}")),
        }
    }
    let mut facts: BTreeSet<String> = graph.wires.keys().map(|wire| format!("{wire:?}")).collect();
    leaves(String::new(), &json!({"nodes": graph.nodes, "unknown": graph.unknown}), &mut facts);
    graph.wires.iter().for_each(|(wire, fields)| leaves(format!("{wire:?}"), &json!(fields), &mut facts));
    facts
}

fn resolved(mut graph: Document, side: Side) -> Document {
    graph.conflicts.keys().cloned().collect::<Vec<_>>().iter().for_each(|id| assert!(graph.resolve(id, side)));
    graph
}

fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..10u8, [0..1000usize, 0..1000, 0..1000, 0..1000]), 0..most)
}

fn versions() -> impl Strategy<Value = [Document; 3]> {
    (steps(40), steps(8), steps(8)).prop_map(|(start, ours, theirs)| {
        let base = edited(edited(Document::default(), &[(0, [9; 4]); 5], "n"), &start, "b");
        [base.clone(), edited(base.clone(), &ours, "o"), edited(base, &theirs, "t")]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn taking_a_side_of_every_conflict_keeps_every_edit_of_that_side([base, ours, theirs] in versions()) {
        let merged = merge(&base, &ours, &theirs);
        let saved = read(&merged.to_text()).map(|(saved, _)| saved).map_err(|error| error.message);
        prop_assert_eq!(saved.as_ref(), Ok(&merged));
        let (before, ever) = (facts(&base), &facts(&ours) | &facts(&theirs));
        for (side, version) in [(Side::Ours, &ours), (Side::Theirs, &theirs)] {
            let result = resolved(merged.clone(), side);
            let (wanted, got) = (facts(version), facts(&result));
            prop_assert_eq!(&(&wanted - &before) - &got, BTreeSet::new(), "an addition is lost");
            prop_assert_eq!(&(&before - &wanted) & &got, BTreeSet::new(), "a removal is lost");
            prop_assert_eq!(&got - &ever, BTreeSet::new(), "something is made up");
            prop_assert_eq!(&(&facts(&ours) & &facts(&theirs)) - &got, BTreeSet::new(), "what both have is lost");
            let mut sockets = HashSet::new();
            for wire in result.wires.keys() {
                prop_assert!(result.nodes.contains_key(&wire.from.node) && result.nodes.contains_key(&wire.to.node));
                prop_assert!(sockets.insert((wire.carries, wire.single_end())), "two wires at {}", wire.single_end());
            }
        }
    }

    #[test]
    fn which_side_is_ours_changes_no_conflict_and_no_outcome([base, ours, theirs] in versions()) {
        let (merged, swapped) = (merge(&base, &ours, &theirs), merge(&base, &theirs, &ours));
        prop_assert_eq!(merged.conflicts.len(), swapped.conflicts.len());
        prop_assert_eq!(facts(&resolved(merged, Side::Ours)), facts(&resolved(swapped, Side::Theirs)));
    }

    #[test]
    fn one_side_s_edits_or_the_same_edits_merge_to_that_side([base, ours, _] in versions()) {
        for [a, b] in [[&ours, &base], [&base, &ours], [&ours, &ours]] {
            prop_assert_eq!(&merge(&base, a, b), &ours);
        }
        prop_assert_eq!(diff(&base, &ours, true).is_empty(), base == ours);
    }

    #[test]
    fn moving_nodes_never_conflicts([base, ours, _] in versions(), moves in steps(20)) {
        let moves: Vec<Step> = moves.into_iter().map(|(_, numbers)| (7, numbers)).collect();
        let theirs = edited(base.clone(), &moves, "t");
        let merged = merge(&base, &ours, &theirs);
        prop_assert!(merged.conflicts.is_empty() && facts(&merged) == facts(&ours));
        for id in merged.nodes.keys() {
            let mover = if ours.layout.get(id) == base.layout.get(id) { &theirs } else { &ours };
            prop_assert_eq!(merged.layout.get(id), mover.layout.get(id));
        }
    }
}
