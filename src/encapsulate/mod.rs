//! Moving some nodes of a graph into a function or an embedded script that behaves the same.
//!
//! What would run differently is refused here, with the reason. What would not compile is left to the checker.

mod boundary;
mod embed;
mod function;

pub(crate) use embed::as_embed;
pub(crate) use function::as_function;

use crate::document::{Carries, Document, Object, Pin, Wire, id_for};
use crate::draw::Shape;
use crate::nodes::{End, Role, Wiring};
use serde_json::Value;
use std::collections::{BTreeSet, HashSet};

/// A graph that compiles.
pub(crate) struct Subject {
    pub document: Document,
    /// In the order of the nodes' ids, with their types.
    pub shapes: Vec<Shape>,
    /// All that its program declares.
    pub names: HashSet<String>,
}

pub(crate) struct Made {
    pub document: Document,
    /// The node that stands where the selection was.
    pub stand_in: String,
    /// The new declaration, and then all that is in it. These need new positions.
    pub inside: Vec<String>,
}

impl Subject {
    fn type_of(&self, wiring: &Wiring<'_>, End { node, pin }: End<'_>) -> Result<String, String> {
        let port = self.shapes[node].ports.iter().find(|port| port.is_output && !port.is_flow && port.pin == pin);
        let unknown =
            || format!("the type of `{pin}` on {} is not known; wire it to a pin that has one", title(wiring, node));
        port.and_then(|port| port.exact_type()).map(String::from).ok_or_else(unknown)
    }

    fn refuse_taken(&self, name: &str) -> Result<(), String> {
        match () {
            _ if !crate::syntax::is_name(name) => {
                Err("a name is one word of letters, digits and `_`, and not a reserved word".into())
            }
            _ if self.names.contains(name) => Err(format!("something is called `{name}` already")),
            _ => Ok(()),
        }
    }
}

fn title(wiring: &Wiring<'_>, node: usize) -> String {
    format!("`{}`", wiring.document.title(wiring.nodes[node].id).unwrap_or_default())
}

/// `wanted`, with a number after it if it is taken.
fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(wanted.into()).chain((2..).map(|number| format!("{wanted}_{number}")));
    names.find(|name: &String| crate::syntax::is_name(name) && !is_taken(name)).unwrap_or_default()
}

/// The data nodes that some nodes need, however far back.
fn data_for(wiring: &Wiring<'_>, readers: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let (mut pending, mut found) = (Vec::from_iter(readers), BTreeSet::new());
    while let Some(node) = pending.pop() {
        let sources = wiring.nodes[node].inputs.iter().map(|link| link.far.node).chain(wiring.referred(node, "of"));
        pending
            .extend(sources.filter(|&source| wiring.nodes[source].role() == Some(Role::Data) && found.insert(source)));
    }
    found
}

impl Document {
    /// Fields that are null or false are left out.
    fn add(&mut self, fields: Value) -> String {
        let is_given = |(_, value): &(String, Value)| !matches!(value, Value::Null | Value::Bool(false));
        let node: Object = fields.as_object().cloned().into_iter().flatten().filter(is_given).collect();
        let id = id_for(&fastrand::u128(..).to_string());
        self.nodes.insert(id.clone(), node);
        id
    }

    fn connect(&mut self, carries: Carries, from: Pin, to: Pin) {
        self.wires.insert(Wire { carries, from, to }, Object::new());
    }

    /// Gives each wire the ends that `moved` says, and drops it if that says none.
    fn rewire(&mut self, mut moved: impl FnMut(Wire) -> Option<Wire>) {
        self.wires = std::mem::take(&mut self.wires)
            .into_iter()
            .filter_map(|(wire, fields)| Some((moved(wire)?, fields)))
            .collect();
    }

    /// A null takes the field away.
    fn set_fields(&mut self, id: &str, fields: Value) {
        let Some(node) = self.nodes.get_mut(id) else { return };
        for (key, value) in fields.as_object().into_iter().flatten() {
            _ = if value.is_null() { node.remove(key) } else { node.insert(key.clone(), value.clone()) };
        }
    }

    fn place_like(&mut self, id: &str, other: &str, across: f64) {
        let coordinate = |axis: &str| self.layout.get(other)?.get(axis)?.as_f64();
        if let Some((x, y)) = coordinate("x").zip(coordinate("y")) {
            self.layout.insert(
                id.into(),
                Object::from_iter([("x", x + across), ("y", y)].map(|(axis, at)| (axis.into(), (at as i64).into()))),
            );
        }
    }

    fn next_order(&self) -> i64 {
        self.nodes.values().filter_map(|node| node.get("order")?.as_f64()).fold(0.0, f64::max).min(1e15) as i64 + 10
    }
}
