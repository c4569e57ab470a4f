//! The statements that add to the queue: `emit`, `spawn` and `despawn`.

use super::declarations::{Decl, Param};
use super::kinds::asset_kind;
use super::names::Wanted;
use super::{Checker, is_poisoned};
use crate::graph::{Argument, DataId, ItemKind, Word};
use crate::ir::{Action, EventRef, Expr, Node, Type};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::EventKind;

impl Checker<'_> {
    pub(super) fn emit_event(&mut self, name: &Word, args: &[Argument], to: Option<DataId>, origin: Origin) {
        let to = self.object(to);
        self.find(&name.text, Wanted::Event).into_iter().for_each(|id| self.items[id.0].is_mentioned = true);
        let Some(event) = self.event_named(name) else { return self.check_loosely(args) };
        let (kind, payload) =
            (self.out.events[event.index as usize].kind, self.out.events[event.index as usize].payload);
        if !matches!(kind, EventKind::Shared | EventKind::Output) {
            self.report.error("built_in_event", name.origin, format!("only the runtime sends `{}`", name.text));
            return self.check_loosely(args);
        }
        if let (EventKind::Output, Some(to)) = (kind, &to) {
            let message = format!("`{}` is an output of this script, so it takes no `to`", name.text);
            self.report
                .error("output_with_target", to.origin, message)
                .help("to send it to an object, declare the event outside the script");
        }
        let fields = self.construct(name, args, payload, &event.fields, event.origin, origin);
        if self.may_change("emit an event", origin) {
            self.emit(
                Action::Emit(EventRef { event: event.index, part: 0 }),
                std::iter::once(fields).chain(to).collect(),
                origin,
            );
        }
    }

    pub(super) fn spawn(&mut self, name: &Word, args: &[Argument], on: Option<DataId>, origin: Origin) {
        let (script, on) = (self.script_named(name), self.object(on));
        let Some((script, (members, mut values, mut order))) =
            script.zip(self.script_arguments(script, name, args, origin))
        else {
            return;
        };
        if self.may_change("spawn a script", origin) {
            self.note_start(script, on.as_ref().and_then(Self::referred), (&members, &values), origin);
            order.extend(on.iter().map(|_| values.len() as u32));
            values.extend(on);
            self.emit_node(Node::new(Action::Spawn { script, members }, values, Type::NOTHING, origin).in_order(order));
        }
    }

    pub(super) fn despawn(&mut self, script: Option<&Word>, on: Option<DataId>, origin: Origin) {
        let script = script.and_then(|name| self.script_named(name));
        match (self.object(on), self.may_change("despawn anything", origin)) {
            (Some(on), true) => self.emit(Action::Despawn(script), vec![on], origin),
            (None, true) => self.emit(Action::DespawnSelf, Vec::new(), origin),
            (_, false) => {}
        }
    }

    /// For a `spawn` or an `embed`: each param's member index, its value, and the order of evaluation.
    pub(super) fn script_arguments(
        &mut self,
        script: Option<u32>,
        name: &Word,
        args: &[Argument],
        origin: Origin,
    ) -> Option<(Vec<u32>, Vec<Expr>, Vec<u32>)> {
        let Some((script, (members, params))) = script.and_then(|script| Some((script, self.script_params(script)?)))
        else {
            self.check_loosely(args);
            return None;
        };
        let declared = Some(self.out.scripts[script as usize].origin);
        let (values, order) = self.arguments(name, args, &params, declared, origin)?;
        (!values.iter().any(is_poisoned)).then_some((members, values, order))
    }

    /// `None` if a member is broken, since that may have been a param.
    fn script_params(&mut self, script: u32) -> Option<(Vec<u32>, Vec<Param>)> {
        let mut params = Vec::new();
        for id in self.scripts[script as usize].members.clone() {
            let (item, index) = (self.items[id.0].item, self.items[id.0].index);
            if matches!(item.kind, ItemKind::Param(_) | ItemKind::Broken) {
                let Decl::Variable { ty, value } = self.resolve(id) else { return None };
                let written = if let ItemKind::Param(variable) = &item.kind { variable.ty.as_ref() } else { None };
                let plain = Param::plain(&item.name.text, ty, value.as_deref().cloned());
                params.push((index, Param { kind: asset_kind(written), origin: Some(item.name.origin), ..plain }));
            }
        }
        Some(params.into_iter().unzip())
    }

    fn object(&mut self, id: Option<DataId>) -> Option<Expr> {
        id.map(|id| self.value_of(id, Some(Type::OBJECT)))
    }
}
