//! What a merge could not decide. Each side is a list of what that side has at some places in the document.

use super::{Carries, Document, Object, Pin, VERSION_KEY, Wire, is_id, text};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Ours,
    Theirs,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Conflict {
    pub ours: Vec<Entry>,
    pub theirs: Vec<Entry>,
    /// Its `kind`, its `about` in words, the `node` and `pin` to show it at, and whatever is not known.
    pub fields: Object,
}

/// What one side has at a place: `None` is nothing.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub at: Spot,
    pub value: Option<Value>,
}

/// A place in a document.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spot {
    /// A node, or with keys a value inside it.
    Node(String, Vec<String>),
    Wire(Wire),
    Layout(String),
    /// A value in the top-level fields that are not known.
    Unknown(Vec<String>),
}

const SECTIONS: [&str; 6] = [VERSION_KEY, "conflicts", "nodes", "flow", "data", "layout"];

impl Side {
    pub fn name(self) -> &'static str {
        if self == Side::Ours { "ours" } else { "theirs" }
    }
}

impl Conflict {
    pub fn about(&self) -> &str {
        text(&self.fields, "about").unwrap_or("the two sides differ")
    }

    pub fn side(&self, side: Side) -> &[Entry] {
        if side == Side::Ours { &self.ours } else { &self.theirs }
    }

    pub(super) fn read(mut fields: Object) -> Option<Conflict> {
        let mut side =
            |key: &str| fields.remove(key)?.as_array()?.iter().map(Entry::read).collect::<Option<Vec<Entry>>>();
        Some(Conflict { ours: side("ours")?, theirs: side("theirs")?, fields })
    }

    pub(super) fn written(&self) -> Object {
        let sides = [("ours", &self.ours), ("theirs", &self.theirs)];
        let sides = sides.map(|(key, entries)| (key.to_owned(), entries.iter().map(Entry::written).collect()));
        self.fields.clone().into_iter().chain(sides).collect()
    }
}

impl Entry {
    fn read(entry: &Value) -> Option<Entry> {
        let keys = entry.get("at")?.as_array()?.iter().map(|key| key.as_str().map(String::from));
        let (keys, value) = (keys.collect::<Option<Vec<String>>>()?, entry.get("value").cloned());
        let carries = |section: &str| Carries::ALL.into_iter().find(|carries| carries.key() == section);
        let at = match &keys[..] {
            [section, id, keys @ ..] if section == "nodes" && is_id(id) => Spot::Node(id.clone(), keys.to_vec()),
            [section, id] if section == "layout" && is_id(id) => Spot::Layout(id.clone()),
            [first, ..] if !SECTIONS.contains(&first.as_str()) => Spot::Unknown(keys),
            [section, from, to] => {
                Spot::Wire(Wire { carries: carries(section)?, from: Pin::parse(from)?, to: Pin::parse(to)? })
            }
            _ => return None,
        };
        let holds_anything = matches!(&at, Spot::Unknown(keys) | Spot::Node(_, keys) if !keys.is_empty());
        (holds_anything || value.as_ref().is_none_or(Value::is_object)).then_some(Entry { at, value })
    }

    fn written(&self) -> Value {
        let keys = match &self.at {
            Spot::Node(id, keys) => [&["nodes".to_owned(), id.clone()], &keys[..]].concat(),
            Spot::Wire(wire) => vec![wire.carries.key().into(), wire.from.to_string(), wire.to.to_string()],
            Spot::Layout(id) => vec!["layout".into(), id.clone()],
            Spot::Unknown(keys) => keys.clone(),
        };
        self.value.as_ref().map_or_else(|| json!({"at": keys}), |value| json!({"at": keys, "value": value}))
    }
}

impl Document {
    /// Takes one side of a conflict, and says whether there was such a conflict.
    pub fn resolve(&mut self, id: &str, side: Side) -> bool {
        let conflict = self.conflicts.remove(id);
        conflict.iter().flat_map(|conflict| conflict.side(side)).for_each(|entry| self.set(entry));
        conflict.is_some()
    }

    /// Whether something that a conflict is about has been changed since, to what neither side had.
    pub fn is_edited(&self, conflict: &Conflict) -> bool {
        let is_known = |now: Entry| conflict.ours.contains(&now) || conflict.theirs.contains(&now);
        conflict.ours.iter().any(|entry| !matches!(entry.at, Spot::Layout(_)) && !is_known(self.entry(&entry.at)))
    }

    /// What one side of a conflict has, in words: a line for each place.
    pub fn describe_side(&self, conflict: &Conflict, side: Side, shown: fn(&Value) -> String) -> Vec<String> {
        let title = |id: &str| self.title(id).unwrap_or_else(|| format!("node {id}"));
        // The two ends that a wire may have are often nodes of one type.
        let end = |id: &str| {
            let values = self.nodes.get(id).and_then(|node| node.get("values")?.as_object());
            values.into_iter().flatten().fold(title(id), |words, (_, value)| format!("{words} {}", shown(value)))
        };
        let line = |Entry { at, value }: &Entry| match (at, value) {
            (Spot::Layout(_), _) | (Spot::Wire(_), None) => None,
            (Spot::Wire(Wire { from, to, .. }), Some(_)) => {
                Some(format!("{} ({}) → {} ({})", end(&from.node), from.name, end(&to.node), to.name))
            }
            (Spot::Node(id, keys), _) if keys.is_empty() => {
                Some(format!("{} is {}", title(id), if value.is_some() { "there" } else { "removed" }))
            }
            (Spot::Node(_, keys) | Spot::Unknown(keys), _) => {
                Some(format!("{}: {}", keys.last()?, value.as_ref().map_or("not set".into(), shown)))
            }
        };
        conflict.side(side).iter().filter_map(line).collect()
    }

    pub(super) fn entry(&self, at: &Spot) -> Entry {
        let inside = |object: &Object, keys: &[String]| match keys {
            [] => Some(object.clone().into()),
            [first, rest @ ..] => rest.iter().try_fold(object.get(first)?, |value, key| value.get(key)).cloned(),
        };
        let value = match at {
            Spot::Node(id, keys) => self.nodes.get(id).and_then(|node| inside(node, keys)),
            Spot::Wire(wire) => self.wires.get(wire).and_then(|fields| inside(fields, &[])),
            Spot::Layout(id) => self.layout.get(id).and_then(|place| inside(place, &[])),
            Spot::Unknown(keys) => inside(&self.unknown, keys),
        };
        Entry { at: at.clone(), value }
    }

    pub(super) fn set(&mut self, Entry { at, value }: &Entry) {
        match (at, value.as_ref().and_then(Value::as_object).cloned()) {
            (Spot::Node(id, keys), _) if !keys.is_empty() => {
                self.nodes.get_mut(id).into_iter().for_each(|node| set_inside(node, keys, value.as_ref()))
            }
            (Spot::Unknown(keys), _) => set_inside(&mut self.unknown, keys, value.as_ref()),
            (Spot::Node(id, _), Some(node)) => _ = self.nodes.insert(id.clone(), node),
            (Spot::Node(id, _), None) => _ = self.nodes.remove(id),
            (Spot::Wire(wire), Some(fields)) => _ = self.wires.insert(wire.clone(), fields),
            (Spot::Wire(wire), None) => _ = self.wires.remove(wire),
            (Spot::Layout(id), Some(place)) => _ = self.layout.insert(id.clone(), place),
            (Spot::Layout(id), None) => _ = self.layout.remove(id),
        }
    }
}

fn set_inside(object: &mut Object, keys: &[String], value: Option<&Value>) {
    match (keys, value) {
        ([], _) => {}
        ([key], Some(value)) => _ = object.insert(key.clone(), value.clone()),
        ([key], None) => _ = object.remove(key),
        ([key, rest @ ..], _) => {
            if value.is_some() && !object.get(key).is_some_and(Value::is_object) {
                object.insert(key.clone(), json!({}));
            }
            let Some(Value::Object(inner)) = object.get_mut(key) else { return };
            set_inside(inner, rest, value);
            if inner.is_empty() && key == "values" {
                object.remove(key);
            }
        }
    }
}
