//! A document with its nodes numbered and its wires on them, so that it can be walked.

use super::{Kind, Role};
use crate::document::{Carries, Document, Object, Wire, text};
use serde_json::Value;
use std::collections::HashMap;

pub(crate) struct Wiring<'a> {
    pub document: &'a Document,
    /// In the order of their ids.
    pub nodes: Vec<Node<'a>>,
    numbers: HashMap<&'a str, usize>,
    /// The wires that have no node at one end or both.
    pub dangling: Vec<&'a Wire>,
}

pub(crate) struct Node<'a> {
    pub id: &'a str,
    pub fields: &'a Object,
    pub kind: Option<&'static Kind>,
    // Each is sorted by pin.
    pub inputs: Vec<Link<'a>>,
    pub outputs: Vec<Link<'a>>,
    pub entrances: Vec<Link<'a>>,
    pub exits: Vec<Link<'a>>,
}

/// A wire, seen from one of its pins.
#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    pub pin: &'a str,
    pub far: End<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct End<'a> {
    pub node: usize,
    pub pin: &'a str,
}

impl<'a> Wiring<'a> {
    pub fn new(document: &'a Document) -> Wiring<'a> {
        let node = |(id, fields): (&'a String, &'a Object)| {
            let [inputs, outputs, entrances, exits] = Default::default();
            Node { id, fields, kind: text(fields, "type").and_then(Kind::named), inputs, outputs, entrances, exits }
        };
        let (mut nodes, mut dangling): (Vec<Node<'a>>, _) = (document.nodes.iter().map(node).collect(), Vec::new());
        let numbers: HashMap<&str, usize> = nodes.iter().map(|node| node.id).zip(0..).collect();
        for wire in document.wires.keys() {
            let ends = [&wire.from, &wire.to].map(|pin| Some(End { node: *numbers.get(&*pin.node)?, pin: &pin.name }));
            let [Some(from), Some(to)] = ends else {
                dangling.push(wire);
                continue;
            };
            let (out, into) = (Link { pin: from.pin, far: to }, Link { pin: to.pin, far: from });
            if wire.carries == Carries::Flow {
                nodes[from.node].exits.push(out);
                nodes[to.node].entrances.push(into);
            } else {
                nodes[from.node].outputs.push(out);
                nodes[to.node].inputs.push(into);
            }
        }
        for node in &mut nodes {
            [&mut node.inputs, &mut node.entrances].into_iter().for_each(|links| links.sort_by_key(|link| link.pin));
        }
        Wiring { document, nodes, numbers, dangling }
    }

    pub fn number(&self, id: &str) -> Option<usize> {
        self.numbers.get(id).copied()
    }

    /// The node that a node names in its `of` or `in`.
    pub fn referred(&self, node: usize, key: &str) -> Option<usize> {
        self.number(self.nodes[node].text(key)?)
    }

    /// The `flow_portal` that a `to_portal` leads to.
    pub fn portal_exit(&self, node: usize) -> Option<usize> {
        self.referred(node, "of").filter(|&exit| self.nodes[node].is("to_portal") && self.nodes[exit].is("flow_portal"))
    }

    /// The declarations of each script and state, and under `None` those of the top level, in program order.
    pub fn declarations(&self) -> HashMap<Option<usize>, Vec<usize>> {
        let mut declared: Vec<usize> =
            (0..self.nodes.len()).filter(|&node| self.nodes[node].kind.is_some_and(Kind::is_declaration)).collect();
        let order = |node: &usize| self.nodes[*node].fields.get("order").and_then(Value::as_f64).unwrap_or(0.0) + 0.0;
        declared.sort_by(|a, b| order(a).total_cmp(&order(b)));
        let mut scopes = HashMap::<_, Vec<usize>>::new();
        declared.into_iter().for_each(|node| scopes.entry(self.owner_of(node)).or_default().push(node));
        scopes
    }

    /// What a node's `in` names, if it can be in that: a script; for a handler a state; for a trigger a scene.
    pub fn owner_of(&self, node: usize) -> Option<usize> {
        self.referred(node, "in").filter(|&owner| match (self.nodes[owner].type_name(), self.nodes[node].type_name()) {
            ("scene", "on_trigger") | ("state", "on") => true,
            (owner, member) => owner == "script" && !matches!(member, "script" | "scene" | "on_trigger"),
        })
    }

    /// The script that a declaration is a member of.
    pub fn script_of(&self, node: usize) -> Option<usize> {
        self.owner_of(node).filter(|&script| self.nodes[script].is("script"))
    }
}

impl<'a> Node<'a> {
    pub fn type_name(&self) -> &'a str {
        self.text("type").unwrap_or_default()
    }

    pub fn is(&self, kind: &str) -> bool {
        self.kind.is_some_and(|own| own.name == kind)
    }

    pub fn role(&self) -> Option<Role> {
        self.kind.map(|kind| kind.role)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        text(self.fields, key)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.fields.get(key) == Some(&Value::Bool(true))
    }

    pub fn list(&self, key: &str) -> &'a [Value] {
        self.fields.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// The names in a list of names or of fields.
    pub fn names(&self, key: &str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.list(key).iter().filter_map(|item| item.get("name").unwrap_or(item).as_str())
    }

    /// The input pins that have a wire or a value, by name.
    pub fn given_inputs(&self) -> Vec<&'a str> {
        let values = self.fields.get("values").and_then(Value::as_object).into_iter().flat_map(Object::keys);
        let mut pins: Vec<&str> = self.inputs.iter().map(|link| link.pin).chain(values.map(String::as_str)).collect();
        pins.sort_unstable();
        pins.dedup();
        pins
    }

    /// Its flow outputs in pin order, with wires or without. An embed has only those with wires.
    pub fn exit_pins(&self) -> Vec<&'a str> {
        let Some(kind) = self.kind.filter(|kind| kind.name != "embed") else {
            return self.exits.chunk_by(|a, b| a.pin == b.pin).map(|links| links[0].pin).collect();
        };
        if kind.ends_flow() && self.flag("bypass") {
            return vec!["next"];
        }
        let listed = self.listed_exits().filter(|pin| !kind.exits.has(pin));
        listed.chain(kind.exits.names().map(|pin| pin as &str)).collect()
    }

    /// Its cases, tracks or children.
    pub fn listed_exits(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.kind.and_then(Kind::exit_list).map(|list| self.names(list)).into_iter().flatten()
    }

    pub fn is_routine(&self) -> bool {
        self.kind.is_some_and(Kind::is_routine)
    }

    /// Whether it is a tree's node that is bypassed, and has no only child to take its place.
    pub fn is_left_out_of_tree(&self) -> bool {
        let has_stand_in = |kind: &Kind| kind.exits.has("child") && kind.outputs.fixed.is_empty();
        self.flag("bypass") && self.kind.is_some_and(|kind| kind.role == Role::Tree && !has_stand_in(kind))
    }

    pub fn source(&self, input: &str) -> Option<End<'a>> {
        first_at(&self.inputs, input)
    }

    pub fn target(&self, exit: &str) -> Option<End<'a>> {
        first_at(&self.exits, exit)
    }

    /// Where each wire from a flow output leads. Only in a scene is there more than one.
    pub fn targets(&self, exit: &str) -> impl Iterator<Item = End<'a>> {
        let links = self.exits[self.exits.partition_point(|link| link.pin < exit)..].iter();
        links.take_while(move |link| link.pin == exit).map(|link| link.far)
    }

    pub fn is_entered_at(&self, entrance: &str) -> bool {
        first_at(&self.entrances, entrance).is_some()
    }
}

fn first_at<'a>(links: &[Link<'a>], pin: &str) -> Option<End<'a>> {
    links.get(links.partition_point(|link| link.pin < pin)).filter(|link| link.pin == pin).map(|link| link.far)
}
