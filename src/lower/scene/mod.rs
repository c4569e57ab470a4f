//! Scenes. Each becomes an action whose chains of nodes are tracks, and an event for each input and output trigger.

mod actors;
mod joins;
mod nodes;
mod outline;
mod tracks;
mod writing;

use super::{Lowering, flow};
use crate::document::text;
use crate::graph::{Body, Data, DataId, Function, Item, ItemKind, Parameter, TypeKind, TypeName, Word};
use crate::graph_file::GraphFile;
use crate::nodes::Wiring;
use crate::source::Origin;
use crate::syntax::normalised;
use outline::Outline;
use std::collections::{BTreeMap, HashSet};

/// The field of an output trigger's event that says whose scene fired it.
const OWNER: &str = "owner";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trigger {
    Input,
    Output,
    Local,
}

/// The scene being lowered.
struct Scene<'a> {
    node: usize,
    name: String,
    triggers: BTreeMap<&'a str, Trigger>,
    /// Its inputs of the type `object`.
    actors: HashSet<&'a str>,
    outline: Outline<'a>,
}

impl Scene<'_> {
    /// The steps of the `on_trigger` nodes of a trigger.
    fn starts_of(&self, trigger: &str) -> &[usize] {
        self.outline.starts.get(trigger).map_or(&[], Vec::as_slice)
    }
}

pub(crate) fn scene_names(file: &GraphFile) -> impl Iterator<Item = String> {
    let scenes = file.document.nodes.values().filter(|node| text(node, "type") == Some("scene"));
    scenes.filter_map(|node| text(node, "name")).map(normalised)
}

/// By node, whether a scene leads to it.
pub(super) fn members(wiring: &Wiring<'_>) -> Vec<bool> {
    let mut is_member = vec![false; wiring.nodes.len()];
    let is_start = |node: &usize| wiring.nodes[*node].is("scene") || wiring.nodes[*node].is("on_trigger");
    let mut pending: Vec<usize> = (0..wiring.nodes.len()).filter(is_start).collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_member[node], true) && !wiring.nodes[node].is("embed") {
            pending.extend(wiring.nodes[node].exits.iter().map(|link| link.far.node).chain(wiring.portal_exit(node)));
        }
    }
    is_member
}

/// A name that nothing written can hide or mean, and that is not missed if it goes unused.
pub(super) fn own_name(text: &str, origin: Origin) -> Word {
    Word { text: format!("_ {text}"), origin }
}

impl<'a> Lowering<'a> {
    /// Adds its triggers' events to `items`. `None` after an error that leaves its parameters unknown.
    pub(super) fn scene(&mut self, node: usize, name: &Word, items: &mut Vec<Item>) -> Option<ItemKind> {
        let (errors, triggers) = (self.report.errors(), self.triggers(node));
        for (trigger, &kind) in triggers.iter().filter(|(_, kind)| **kind != Trigger::Local) {
            let word = |text: &str| Word { text: text.into(), origin: name.origin };
            let ty = TypeName { kind: TypeKind::Named(word("object")), origin: name.origin };
            let owner = Parameter { name: word(OWNER), by_ref: false, ty, allows_none: false, default: None };
            let (fields, doc) = match kind {
                Trigger::Input => (Vec::new(), format!("Fires `{trigger}` in each `{}` that hears it.", name.text)),
                _ => (vec![owner], format!("A `{}` has fired `{trigger}`.", name.text)),
            };
            items.push(Item::of_node(word(&event_name(&name.text, trigger)), doc, ItemKind::Event(fields)));
        }
        let signature = self.signature(node)?;
        for param in signature.params.iter().filter(|param| param.by_ref) {
            self.error(
                "bad_ref",
                (node, ""),
                format!("a scene changes no variable, so `{}` cannot be `ref`", param.name.text),
            );
        }
        let is_actor = |input: &&serde_json::Value| input["as"].as_str().map(str::trim) == Some("object");
        let actors =
            self.node(node).list("params").iter().filter(is_actor).filter_map(|input| input["name"].as_str()).collect();
        let outline = self.outline(node, &triggers).filter(|_| self.report.errors() == errors);
        let flow = outline.map(|outline| {
            let scene = Scene { node, name: name.text.clone(), triggers, actors, outline };
            self.report_endless_waits(&scene);
            self.scene_body(&scene)
        });
        self.body = flow::Body::default();
        let has_syntax_errors = flow.is_none() || self.report.errors() > errors;
        let flow = flow.unwrap_or_else(|| self.block(Vec::new(), name.origin));
        let body = Body { flow, has_syntax_errors, has_waits: true, is_wired: false };
        Some(ItemKind::Function(Function { body: Some(body), ..signature }))
    }

    /// Only the filters of a `wait_for` read an output: its own.
    pub(super) fn output_in_scene(&mut self, node: usize, pin: &str, reader: Origin) -> Option<DataId> {
        if self.body.in_scene == Some(node) && self.node(node).is("wait_for") {
            return Some(self.graph.add_data(Data::Name(own_name(&normalised(pin), reader)), reader));
        }
        let message = format!("a scene keeps no values, so it cannot read `{pin}` of {}", self.describe(node));
        let error = self.report.error("not_in_scene", reader, message);
        error.help(r#"use its inputs by name, as in {"input": "hero"}, and queries for what changes"#);
        None
    }

    fn triggers(&mut self, node: usize) -> BTreeMap<&'a str, Trigger> {
        let lists = [
            ("input_triggers", Trigger::Input),
            ("output_triggers", Trigger::Output),
            ("local_triggers", Trigger::Local),
        ];
        let (scene, mut triggers) = (self.node(node), BTreeMap::new());
        for (name, kind) in lists.into_iter().flat_map(|(key, kind)| scene.names(key).map(move |name| (name, kind))) {
            if self.word(name, self.origin(node, "")).is_some() && triggers.insert(name, kind).is_some() {
                self.error("duplicate_name", (node, ""), format!("the trigger `{name}` is declared twice"));
            }
        }
        triggers
    }
}

fn event_name(scene: &str, trigger: &str) -> String {
    normalised(&format!("{scene}_{trigger}"))
}
