//! Calls of functions, queries and struct constructors, and what each context may call.

use super::body::Context;
use super::declarations::{Decl, Param};
use super::loose::Loose;
use super::members::Owner;
use super::names::{ItemId, Wanted, describe};
use super::wired::bypassed;
use super::{CallKind, Checker, poison};
use crate::graph::{Argument, Routine, Word};
use crate::ir::{Action, Callee, Expr, Op, Type};
use crate::source::Origin;

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Word, args: &[Argument], origin: Origin) -> Loose {
        let Some(id) = self.find_used(name, Wanted::Callable) else { return self.built_in(name, args, origin) };
        let value = match self.resolve(id) {
            Decl::ActionType(ty) => self.look_up_action(ty, name, args, origin),
            Decl::Struct(ty, fields) => {
                let optional = |field: &Param| Param {
                    default: Some(field.default.clone().unwrap_or(self.zero(field.ty, origin))),
                    ..field.clone()
                };
                let fields: Vec<Param> = fields.iter().map(optional).collect();
                self.note_call(origin, CallKind::Constructs);
                self.construct(name, args, ty, &fields, None, origin)
            }
            Decl::Script(_) => {
                let text = &name.text;
                let error = self.report.error(
                    "wrong_kind",
                    origin,
                    format!("`{text}` is a script, which is no value and cannot be called"),
                );
                error
                    .help(format!("start one with `spawn {text}(…)`, or read from one with `{text}(object).variable`"));
                poison(origin)
            }
            _ => self.call_function(id, None, name, args, origin),
        };
        value.into()
    }

    /// A struct, or an event's fields, from arguments.
    pub(super) fn construct(
        &mut self,
        name: &Word,
        args: &[Argument],
        ty: Type,
        fields: &[Param],
        declared: Option<Origin>,
        origin: Origin,
    ) -> Expr {
        let Some((values, order)) = self.arguments(name, args, fields, declared, origin) else { return poison(origin) };
        if values.is_empty() {
            return self.zero(ty, origin);
        }
        let offsets = self.out.types.fields(ty).iter().map(|field| field.offset).collect();
        self.fold(Expr::new(Op::Build(offsets), values, ty, origin).in_order(order))
    }

    pub(super) fn call_function(
        &mut self,
        id: ItemId,
        owner: Option<Owner>,
        name: &Word,
        args: &[Argument],
        origin: Origin,
    ) -> Expr {
        let Decl::Function(signature) = self.resolve(id) else {
            self.check_loosely(args);
            return poison(origin);
        };
        if signature.routine == Routine::Action {
            let how = if self.body.is_between_tree_nodes() { "is a node of its own" } else { "is called with `wait`" };
            let what = describe(&self.items[id.0].item.kind);
            let message = format!("`{}` is {what}, which takes time, so it {how}", name.text);
            self.report.error("missing_wait", origin, message).help(match self.body.wires {
                _ if self.body.is_between_tree_nodes() => "in a tree, run it with `do`".into(),
                Some(_) => "use a `wait` node".into(),
                None => format!("write `wait {}(…)`; to go on meanwhile, put that in `background {{ … }}`", name.text),
            });
            self.check_loosely(args);
            return poison(origin);
        }
        let is_query = signature.routine == Routine::Query;
        if !is_query {
            self.note_call(origin, CallKind::Changes);
        }
        let (Some(part), remote) = owner.map_or((Some(0), None), |owner| (owner.part, owner.remote)) else {
            self.check_loosely(args);
            self.skipped_calls.insert(origin);
            return bypassed(signature.result, origin);
        };
        let is_allowed = if remote.is_some() && !is_query {
            let message = format!("`{}` is a `fn`, and only a query can be called on another instance", name.text);
            self.report.error("remote_change", origin, message).help("send it an event instead: `emit … to object`");
            false
        } else {
            is_query || self.may_change(&format!("call the function `{}`", name.text), origin)
        };
        let arguments = self.arguments(name, args, &signature.params, Some(signature.origin), origin);
        let Some((mut values, mut order)) = arguments.filter(|_| is_allowed) else { return poison(origin) };
        let callee = Callee { function: signature.id, part, remote: remote.as_ref().map(|(script, _)| *script) };
        if let Some((_, object)) = remote {
            values.insert(0, object);
            order = std::iter::once(0).chain(order.into_iter().map(|position| position + 1)).collect();
        }
        let kind = if is_query { Op::Call(callee) } else { Op::Effect(Action::Call(callee)) };
        Expr::new(kind, values, signature.result, origin).in_order(order)
    }

    /// Whether what is being checked may change things; if not, reports that it tries to `deed`.
    pub(super) fn may_change(&mut self, deed: &str, origin: Origin) -> bool {
        let (subject, help) = match self.body.context {
            Context::Function | Context::Action | Context::Handler => return true,
            Context::Query => ("a query", "to change things, declare it with `fn`"),
            Context::Filter => ("a `where`", "it may call only queries; do this in the handler's body"),
            Context::Until => ("a `wait until`", "it may call only queries; use a loop with `wait frames(1)` in it"),
            Context::Check => ("a tree's condition", "it may call only queries; call a function with `do`"),
            Context::Initial(_) => ("an initial value", "it may call only queries; do this in `on Start`"),
            Context::Constant => ("a constant", "its value must be known before the game runs"),
        };
        self.report.error("query_changes", origin, format!("{subject} only reads, so it cannot {deed}")).help(help);
        false
    }
}
