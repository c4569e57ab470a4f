//! A node is skipped, or cut short, once its `until` has fired or one of its actors is gone.

use super::Scene;
use super::tracks::has_fired;
use super::writing::built_in;
use crate::document::inline_value;
use crate::graph::{Binary, Data, DataId, Flow, FlowId};
use crate::limits::MAX_PARAMETERS;
use crate::lower::Lowering;
use crate::nodes::{Literal, Node, Role};
use crate::source::Origin;
use crate::syntax::normalised;
use std::collections::{BTreeSet, HashSet};

impl<'a> Lowering<'a> {
    pub(super) fn guarded(&mut self, scene: &Scene<'a>, number: usize, statement: FlowId, origin: Origin) -> FlowId {
        let node = self.node(number);
        if !node.kind.is_some_and(|kind| kind.settings.has("until")) {
            let are_there = self.actors_exist(scene, number, origin);
            return are_there.map_or(statement, |are_there| self.when(are_there, vec![statement], origin));
        }
        let mut tracks =
            Vec::from_iter(node.text("until").map(|name| self.wait_for_flag(&has_fired(name), name, origin)));
        for actor in self.actors(scene, number, origin) {
            tracks.push(self.graph.add_flow(Flow::WaitGone(actor), origin));
        }
        tracks.push(statement);
        if tracks.len() == 1 { self.block(tracks, origin) } else { self.tracks(true, tracks, origin) }
    }

    /// `None` if it has none.
    pub(super) fn actors_exist(&mut self, scene: &Scene<'a>, number: usize, origin: Origin) -> Option<DataId> {
        self.actors(scene, number, origin).into_iter().fold(None, |before, actor| {
            let exists = self.graph.add_data(built_in("exists", &[actor], origin), origin);
            Some(before.map_or(exists, |before| self.graph.add_data(Data::Binary(Binary::And, before, exists), origin)))
        })
    }

    /// Those that a node, or a data node that it needs, acts on. One that it asks `exists` of is its own business.
    fn actors(&mut self, scene: &Scene<'a>, number: usize, origin: Origin) -> Vec<DataId> {
        let (mut needed, mut tested) = (BTreeSet::new(), BTreeSet::new());
        let (mut pending, mut seen) = (vec![number], HashSet::new());
        while let Some(next) = pending.pop().filter(|_| self.may_go_on(1, number)) {
            let node = self.node(next);
            let names = if node.is("query") && node.text("name") == Some("exists") { &mut tested } else { &mut needed };
            for pin in
                node.given_inputs().into_iter().filter(|pin| node.source(pin).is_none() && self.acts_on(node, pin))
            {
                if let Some(Literal::Input(name)) = inline_value(node.fields, pin).and_then(Literal::read) {
                    names.extend(scene.actors.get(name.as_str()).copied());
                }
            }
            let sources = node.inputs.iter().map(|link| link.far.node);
            pending
                .extend(sources.filter(|&source| self.node(source).role() == Some(Role::Data) && seen.insert(source)));
        }
        let words: Vec<_> =
            needed.difference(&tested).take(MAX_PARAMETERS).filter_map(|name| self.word(name, origin)).collect();
        words.into_iter().map(|name| self.graph.add_data(Data::Name(name), origin)).collect()
    }

    /// An event's fields and a script's params may name an actor that is gone, and a scene sees to its own actors.
    fn acts_on(&self, node: &Node<'_>, pin: &str) -> bool {
        match node.type_name() {
            "emit" => pin == "to object",
            "spawn" | "despawn" | "get" | "in_state" => pin == "on",
            "wait" => !node.text("name").is_some_and(|name| self.scenes.contains(&normalised(name))),
            other => node.role() != Some(Role::Data) || other == "query",
        }
    }
}
