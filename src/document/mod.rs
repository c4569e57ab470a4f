//! A `.cwg` file as data. It knows no node types, so that it loads, compares, merges and saves any graph whole.

mod conflict;
mod diff;
mod lists;
mod merge;
mod read;
#[cfg(test)]
mod tests;
mod values;
mod write;

pub(crate) use conflict::{Conflict, Side};
pub(crate) use diff::{Change, Edit, diff};
pub(crate) use merge::merge;
pub(crate) use read::{Unreadable, read};
pub(crate) use write::one_line;

use serde_json::Value;
use std::collections::BTreeMap;
use std::fmt;

/// The key that marks a graph, and holds the version of its format.
pub(crate) const VERSION_KEY: &str = "cuewire_graph";
pub(crate) const VERSION: u64 = 1;
/// The fields in which one node names another by its id.
pub(crate) const REFERENCES: [&str; 2] = ["in", "of"];

pub(crate) type Object = serde_json::Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Document {
    pub nodes: BTreeMap<String, Object>,
    /// Each with its fields other than `from` and `to`.
    pub wires: BTreeMap<Wire, Object>,
    pub layout: BTreeMap<String, Object>,
    pub conflicts: BTreeMap<String, Conflict>,
    /// The top-level fields that this version does not know.
    pub unknown: Object,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Wire {
    pub carries: Carries,
    pub from: Pin,
    pub to: Pin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Carries {
    Flow,
    Data,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pin {
    pub node: String,
    pub name: String,
}

impl Carries {
    pub const ALL: [Carries; 2] = [Carries::Flow, Carries::Data];

    /// The section of the file that holds such wires.
    pub fn key(self) -> &'static str {
        if self == Carries::Flow { "flow" } else { "data" }
    }
}

impl Wire {
    /// The end that takes only one wire: a flow output, or a data input.
    pub fn single_end(&self) -> &Pin {
        if self.carries == Carries::Flow { &self.from } else { &self.to }
    }
}

impl Pin {
    pub fn new(node: &str, name: &str) -> Pin {
        Pin { node: node.into(), name: name.into() }
    }

    fn parse(text: &str) -> Option<Pin> {
        let (node, name) = text.split_once('.').filter(|(node, name)| is_id(node) && !name.is_empty())?;
        Some(Pin::new(node, name))
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.node, self.name)
    }
}

impl Document {
    /// A node as messages name it, such as ``node `k3f9` (call play)``.
    pub fn describe(&self, id: &str) -> String {
        match self.title(id) {
            Some(title) => format!("node `{id}` ({title})"),
            None => format!("node `{id}`"),
        }
    }

    /// A node's type, and what it is about.
    pub fn title(&self, id: &str) -> Option<String> {
        let node = self.nodes.get(id)?;
        let words = [text(node, "type").map(String::from), self.subject(node)];
        Some(words.into_iter().flatten().collect::<Vec<_>>().join(" ").replace(char::is_control, " "))
    }

    /// What a node names, as text would write it.
    pub fn subject(&self, node: &Object) -> Option<String> {
        let owner = text(node, "of").and_then(|owner| self.nodes.get(owner));
        // The outputs of other nodes go by their own names.
        let owner = owner.filter(|owner| text(node, "name").is_none() || text(owner, "type") == Some("embed"));
        let remote = text(node, "script").filter(|_| text(node, "type") != Some("embed"));
        let parts = [owner.and_then(|owner| text(owner, "name")), remote, text(node, "name")];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(".")).filter(|subject| !subject.is_empty())
    }
}

pub(crate) fn text<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

/// The value that stands on an input pin.
pub(crate) fn inline_value<'a>(node: &'a Object, pin: &str) -> Option<&'a Value> {
    node.get("values")?.get(pin)
}

pub(crate) fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// An id of 60 bits that follows from a text, so that different things get different ids without any counter.
pub(crate) fn id_for(text: &str) -> String {
    // FNV-1a mixes its last bytes poorly, so the finaliser of SplitMix64 follows.
    let mut bits = cuewire_runtime::Name::new(text).0;
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^= bits >> 31;
    (0..12).map(|digit| char::from(b"0123456789abcdefghjkmnpqrstvwxyz"[(bits >> (5 * digit) & 31) as usize])).collect()
}
