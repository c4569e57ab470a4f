//! What differs between two documents, by node, pin and wire.

use super::{Document, Object, Wire};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) enum Change<'a> {
    Node(&'a str, Edit),
    /// A field of a node that both have.
    Field {
        node: &'a str,
        key: &'a str,
        edit: Edit,
    },
    /// The value that stands on a pin.
    Pin {
        node: &'a str,
        pin: &'a str,
        edit: Edit,
    },
    Wire(&'a Wire, Edit),
    Moved(&'a str, Edit),
    Conflict(&'a str, Edit),
    /// A top-level field that is not known.
    Unknown(&'a str, Edit),
}

/// The value before and after. They differ, and `None` is nothing.
pub(crate) struct Edit {
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// Nodes first, then wires.
pub(crate) fn diff<'a>(a: &'a Document, b: &'a Document, with_layout: bool) -> Vec<Change<'a>> {
    let mut changes: Vec<Change<'a>> =
        members(Some(&a.unknown), Some(&b.unknown)).map(|(key, edit)| Change::Unknown(key, edit)).collect();
    for (id, before, after) in differing(&a.conflicts, &b.conflicts) {
        let [before, after] = [before, after].map(|conflict| conflict.map(|conflict| conflict.about().into()));
        changes.push(Change::Conflict(id, Edit { before, after }));
    }
    for (node, before, after) in differing(&a.nodes, &b.nodes) {
        if before.is_none() || after.is_none() {
            changes.push(Change::Node(node, Edit::of_objects(before, after)));
            continue;
        }
        let values = [before, after].map(|node| node.and_then(|node| node.get("values")));
        let has_pins = values.iter().flatten().all(|values| values.is_object());
        let fields = members(before, after).filter(|(key, _)| *key != "values" || !has_pins);
        changes.extend(fields.map(|(key, edit)| Change::Field { node, key, edit }));
        let [before, after] = values.map(|values| values.and_then(Value::as_object).filter(|_| has_pins));
        changes.extend(members(before, after).map(|(pin, edit)| Change::Pin { node, pin, edit }));
    }
    let wires = differing(&a.wires, &b.wires);
    changes.extend(wires.map(|(wire, before, after)| Change::Wire(wire, Edit::of_objects(before, after))));
    // A node that comes or goes has not moved.
    let has_moved = |id: &String| with_layout && a.nodes.contains_key(id) == b.nodes.contains_key(id);
    let moves = differing(&a.layout, &b.layout).filter(|(id, ..)| has_moved(id));
    changes.extend(moves.map(|(id, before, after)| Change::Moved(id, Edit::of_objects(before, after))));
    changes
}

impl Edit {
    fn of_objects(before: Option<&Object>, after: Option<&Object>) -> Edit {
        Edit { before: before.cloned().map(Value::from), after: after.cloned().map(Value::from) }
    }
}

fn differing<'a, Key: Ord, Item: PartialEq>(
    a: &'a BTreeMap<Key, Item>,
    b: &'a BTreeMap<Key, Item>,
) -> impl Iterator<Item = (&'a Key, Option<&'a Item>, Option<&'a Item>)> {
    let keys: BTreeSet<&Key> = a.keys().chain(b.keys()).collect();
    keys.into_iter().map(|key| (key, a.get(key), b.get(key))).filter(|(_, before, after)| before != after)
}

fn members<'a>(a: Option<&'a Object>, b: Option<&'a Object>) -> impl Iterator<Item = (&'a str, Edit)> {
    let keys: BTreeSet<&String> = a.into_iter().chain(b).flat_map(Object::keys).collect();
    keys.into_iter().filter_map(move |key| {
        let [before, after] = [a, b].map(|object| object.and_then(|object| object.get(key)));
        (before != after).then(|| (key.as_str(), Edit { before: before.cloned(), after: after.cloned() }))
    })
}
