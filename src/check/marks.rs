//! Marking where each routine, statement and node begins, for a hooked build.

use super::Checker;
use super::body::{Binding, Context, Role};
use super::loose::Form;
use crate::graph::{Declaration, Flow, FlowId};
use crate::ir::{Level, Mark, Named, Occasion, Routine};
use crate::source::Origin;

/// Each mark lists its names, so a limit keeps a long function's marks linear.
const MAX_NAMES: usize = 64;

impl Checker<'_> {
    pub(super) fn mark_statement(&mut self, id: FlowId) {
        let node = &self.graph[id];
        self.body.last_statement = Some(id);
        let has_own_mark = match node.kind {
            _ if !self.graph.is_marked => false,
            _ if self.is_in_scene(node.origin) => self.graph.scene_nodes.contains(&id),
            Flow::Block(_) | Flow::Group(_) | Flow::Wired(_) | Flow::Jump(..) | Flow::Pass(_) | Flow::End => false,
            Flow::Zeroed { .. } | Flow::Unheard(..) | Flow::Broken(_) => false,
            Flow::Declare { kind, .. } => kind != Declaration::Const,
            // Its test has one, for each pass.
            Flow::While { .. } => false,
            _ => true,
        };
        // One node of a graph may be several statements.
        let is_same_node = self.body.last_marked == Some((node.origin.file, node.origin.start));
        if has_own_mark && !(is_same_node && self.sources.blamed(node.origin).is_some()) {
            self.mark(Occasion::Statement, node.origin);
        }
    }

    /// For a loop or an `else if`, where a statement goes on.
    pub(super) fn mark_again(&mut self, origin: Origin) {
        if self.graph.is_marked && !self.is_in_scene(origin) {
            self.mark(Occasion::Statement, origin);
        }
    }

    fn is_in_scene(&self, origin: Origin) -> bool {
        self.body.wires.is_none() && self.sources.file(origin).graph.is_some()
    }

    pub(super) fn mark(&mut self, occasion: Occasion, origin: Origin) {
        if let Some(mark) = self.new_mark(occasion, origin) {
            self.body.last_marked = Some((origin.file, origin.start));
            self.body.add_mark(mark);
        }
    }

    pub(super) fn new_mark(&self, occasion: Occasion, mut origin: Origin) -> Option<Mark> {
        self.graph.is_marked.then_some(())?;
        if self.sources.file(origin).graph.is_some() {
            self.sources.blamed(origin)?;
            origin.end = origin.start + 1;
        }
        let bindings = self.body.wires.as_ref().map_or_else(
            || self.body.in_scope().into_iter().map(|local| (0, local)).collect(),
            |wires| wires.kept_outputs(),
        );
        let names = bindings.into_iter().filter_map(named).take(MAX_NAMES).collect();
        let script = self.body.script.map_or("", |script| &self.out.scripts[script as usize].name).into();
        let routine = Routine { script, is_handler: self.body.context == Context::Handler, ..Routine::default() };
        Some(Mark::new(occasion, Level { origin, flow: self.body.last_statement, routine, names }))
    }
}

fn named((giver, binding): (u32, &Binding)) -> Option<Named> {
    let Form::Typed(value) = &binding.value.form else { return None };
    // A scene makes these for itself.
    (!binding.name.text.starts_with("_ ")).then_some(())?;
    let is_writable = matches!(binding.role, Role::Var | Role::Ref);
    Some(Named { giver, ..Named::new(&binding.name.text, binding.name.origin, value, is_writable) })
}
