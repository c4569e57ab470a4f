//! Waiting for an action: a script's own, the host's, or the one that a value holds.

use super::declarations::{Decl, Signature};
use super::members::{Base, Owner};
use super::names::{ItemId, Wanted, describe};
use super::wired::bypassed;
use super::{BuiltIn, CallKind, Checker, is_poisoned, poison};
use crate::graph::{Argument, Clock, Data, DataId, ItemKind, Routine, Word};
use crate::ir::{Action, Callee, Exit, Expr, FunctionId, LocalKind, Node, Occasion, Op, Scalar, Step, Timing, Type};
use crate::source::Origin;
use petgraph::graphmap::DiGraphMap;
use std::collections::HashMap;

/// One action's wait for another.
pub(super) struct ActionCall {
    caller: FunctionId,
    callee: FunctionId,
    origin: Origin,
}

/// A call that takes time, as it is written.
#[derive(Clone, Copy)]
pub(super) struct Awaited<'a> {
    pub name: &'a Word,
    pub args: &'a [Argument],
    /// Of the call alone, and with its `wait`.
    pub call: Origin,
    pub origin: Origin,
    /// It is the call of a `do`, so a tree that it starts is ticked as part of that one.
    pub is_node: bool,
}

impl Checker<'_> {
    /// Adds the wait, and gives its result.
    pub(super) fn run_action(&mut self, call: DataId, origin: Origin, is_node: bool) -> Expr {
        let call_origin = self.graph[call].origin;
        let (receiver, name, args) = match &self.graph[call].kind {
            Data::Call { receiver, name, args } => (*receiver, name, args),
            Data::Run { action, args } => {
                let action = self.value_of(*action, None);
                let name = Word { text: self.type_name(action.ty), origin: action.origin };
                return self.run_value(action, Awaited { name: &name, args, call: call_origin, origin, is_node });
            }
            _ => return poison(origin),
        };
        let awaited = Awaited { name, args, call: call_origin, origin, is_node };
        let value = match receiver.map(|receiver| self.base(receiver)) {
            None => return self.wait_by_name(awaited),
            Some(Base::Value(value)) => self.field(value, name, name.origin).into(),
            Some(Base::Owner(owner)) => {
                let is_wanted = |kind: &ItemKind| {
                    matches!(
                        kind,
                        ItemKind::Function(_) | ItemKind::Var { .. } | ItemKind::Param(_) | ItemKind::Const(_)
                    )
                };
                match self.member_of(owner.script, name, "action", is_wanted) {
                    Some(id) if matches!(self.items[id.0].item.kind, ItemKind::Function(_)) => {
                        return self.wait_for_declared(id, Some(owner), awaited);
                    }
                    Some(_) => self.owners_value(owner, name, name.origin),
                    None => poison(origin).into(),
                }
            }
        };
        let value = self.settle(value);
        self.run_value(value, awaited)
    }

    /// The arguments of a wait, each fixed now, since the action reads them later. `None` after an error.
    pub(super) fn fixed_arguments(&mut self, signature: &Signature, awaited: Awaited<'_>) -> Option<Vec<Expr>> {
        let Awaited { name, args, call, origin, .. } = awaited;
        let arguments = self.arguments(name, args, &signature.params, Some(signature.origin), call);
        let (mut values, order) = self.may_wait(origin).then_some(arguments)??;
        for position in order {
            let value = values[position as usize].take();
            let is_an_item = |part: &Expr| part.kind == Op::Index || self.is_alias(part);
            if value.kind == Op::Place && value.any(&is_an_item) {
                let error = self.report.error("bad_ref", value.origin, "an action's `ref` cannot be an indexed item");
                error.help("the item could be gone after a wait; pass the whole array or list, and the index");
                return None;
            }
            let value = self.as_image(value);
            values[position as usize] = self.snapshot(value);
        }
        (!values.iter().any(is_poisoned)).then_some(values)
    }

    /// Room for the result of a wait, if it has one.
    pub(super) fn result_room(&mut self, ty: Type, origin: Origin) -> Option<Expr> {
        let local = (ty != Type::NOTHING).then(|| self.temporary(ty, LocalKind::Var))?;
        Some(self.body.read(local, origin))
    }

    /// A native action with a body runs that, unless the host has bound it or it is to be skipped.
    pub(super) fn start_action(
        &mut self,
        action: &Signature,
        part: u32,
        args: &[Expr],
        result: Option<&Expr>,
        Awaited { origin, is_node, .. }: Awaited<'_>,
    ) {
        let after = self.body.new_block();
        if let Some(host) = &action.host {
            let own = self.body.new_block();
            let missing = host.needed_objects.iter().map(|&position| {
                Expr::new(Op::Exists, vec![args[position].clone()], Type::BOOL, origin).wrapped(Op::Not)
            });
            if host.has_body {
                self.body
                    .continue_if(missing.fold(Expr::leaf(Op::IsBound(host.native), Type::BOOL, origin), Expr::or), own);
            }
            result.into_iter().for_each(|room| self.assign(room.clone(), self.zero(room.ty, origin), origin));
            let with_ticket = [&[Expr::scalar(Scalar::Long(0), origin)], args].concat();
            self.body.push(Step::plain(Action::Call(Callee::plain(host.start)), with_ticket, origin));
            self.body.leave(Timing::Host(host.native).exit(result.cloned(), vec![after], origin), own);
        }
        let call = Action::Call(Callee { part, ..Callee::plain(action.id) });
        let node = Node::new(call, args.to_vec(), action.result, origin);
        // The action is written out here, and its marks learn from this one what waits for it.
        let marks = Vec::from_iter(self.new_mark(Occasion::Within, origin));
        let step = Step { node, result: result.and_then(Expr::as_local), marks };
        match action.tree.as_ref().filter(|_| !is_node) {
            Some(tree) => self.drive_tree(tree, step),
            None => self.body.push(step),
        }
        self.body.leave(Exit::Jump(after), after);
        self.action_calls.extend(self.body.action.map(|caller| ActionCall { caller, callee: action.id, origin }));
    }

    /// Each cycle is blamed on its first wait.
    pub(super) fn refuse_recursive_actions(&mut self) {
        let edges = self.action_calls.iter().map(|call| (call.caller.0, call.callee.0));
        let groups = petgraph::algo::kosaraju_scc(&DiGraphMap::<u32, ()>::from_edges(edges));
        let group_of: HashMap<u32, usize> =
            groups.iter().enumerate().flat_map(|(group, actions)| actions.iter().map(move |&id| (id, group))).collect();
        let mut is_reported = vec![false; groups.len()];
        self.action_calls.sort_by_key(|call| call.origin);
        for &ActionCall { caller, callee, origin } in &self.action_calls {
            let group = group_of[&caller.0];
            if group == group_of[&callee.0] && !std::mem::replace(&mut is_reported[group], true) {
                let [own, other] = [caller, callee].map(|id| &self.out.functions[id.0 as usize].name);
                let through = if caller == callee { String::new() } else { format!(", by way of `{other}`") };
                let message = format!("the action `{own}` could wait for itself{through}");
                self.report.error("recursive_action", origin, message).help("an action has fixed room; use a loop");
            }
        }
    }

    fn wait_by_name(&mut self, awaited: Awaited<'_>) -> Expr {
        let Awaited { name, args, call, origin, .. } = awaited;
        let declared = self.find(&name.text, Wanted::Callable);
        let is_action = |id: &ItemId| matches!(&self.items[id.0].item.kind, ItemKind::Function(function) if function.routine == Routine::Action);
        if let (Some(clock), None) = (Clock::named(&name.text), declared.filter(is_action)) {
            self.note_call(call, CallKind::Sleeps(clock));
            let amount = self.built_in_arguments(name, args, &[clock.name()], call);
            amount.into_iter().for_each(|(amount, _)| self.sleep(clock, amount[0], origin));
            return Expr::leaf(Op::Zero, Type::NOTHING, origin);
        }
        if let Some(id) = declared {
            self.note_item(name, id);
            return self.wait_for_declared(id, None, awaited);
        }
        if self.body.binding(&name.text).is_some() || self.find(&name.text, Wanted::Value).is_some() {
            let value = self.named_value(name);
            let value = self.settle(value);
            return self.run_value(value, awaited);
        }
        match BuiltIn::named(&name.text) {
            Some(_) => self.not_an_action(name, "a built-in"),
            None if self.find(&name.text, Wanted::Event).is_some() => self.not_an_action(name, "an event"),
            None => self.unknown_name(name, Wanted::Action, &["frames", "seconds"]),
        }
        self.check_loosely(args);
        poison(origin)
    }

    fn wait_for_declared(&mut self, id: ItemId, owner: Option<Owner>, awaited: Awaited<'_>) -> Expr {
        let Awaited { name, args, call, origin, .. } = awaited;
        let (part, is_remote) = owner.map_or((Some(0), false), |owner| (owner.part, owner.remote.is_some()));
        self.note_call(call, CallKind::Waits);
        match (self.resolve(id), part) {
            (Decl::Broken, _) => {}
            (Decl::Function(action), _) if action.routine == Routine::Action && is_remote => {
                let message =
                    format!("`{}` is an action, and only a query can be called on another instance", name.text);
                self.report.error("remote_change", call, message).help("send it an event instead: `emit … to object`");
            }
            (Decl::Function(action), None) if action.routine == Routine::Action => {
                self.check_loosely(args);
                return bypassed(action.result, origin);
            }
            (Decl::Function(action), Some(part)) if action.routine == Routine::Action => {
                let Some(values) = self.fixed_arguments(&action, awaited) else { return poison(origin) };
                let result = self.result_room(action.result, origin);
                self.start_action(&action, part, &values, result.as_ref(), awaited);
                return result.unwrap_or(Expr::leaf(Op::Zero, Type::NOTHING, origin));
            }
            _ => self.not_an_action(name, describe(&self.items[id.0].item.kind)),
        }
        self.check_loosely(args);
        poison(origin)
    }

    fn not_an_action(&mut self, name: &Word, what: &str) {
        let error = self.report.error("wrong_kind", name.origin, format!("`{}` is {what}, not an action", name.text));
        error.help(match what {
            "an event" => "write `wait for` and the event",
            "an action type" => "wait for a param or variable of that type",
            _ => "only what takes time is waited for; leave out the `wait`",
        });
    }
}
