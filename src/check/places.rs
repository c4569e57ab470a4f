//! What can be changed, and why the rest cannot.

use super::body::Role;
use super::names::Wanted;
use super::{Checker, poison};
use crate::graph::{Data, DataId, ItemKind, Word};
use crate::ir::{Expr, Op, Type};

impl<'g> Checker<'g> {
    /// Checks a data node as something to change.
    pub(super) fn place(&mut self, id: DataId) -> Expr {
        let value = self.value_of(id, None);
        self.writable(value, id)
    }

    /// `value`, which was checked from `written`, if it can be changed here.
    pub(super) fn writable(&mut self, value: Expr, written: DataId) -> Expr {
        let place = self.checked_for_writing(self.unshared(value.clone()), written);
        if place.ty == Type::UNKNOWN { place } else { self.pin_shared(value) }
    }

    fn checked_for_writing(&mut self, value: Expr, written: DataId) -> Expr {
        let (origin, (root, node)) = (self.graph[written].origin, self.root_name(written).unzip());
        let name = root.map_or("this", |name| name.text.as_str());
        let binding = match (root, node.flatten(), &self.body.wires) {
            (Some(name), Some(node), Some(wires)) => wires.output(node, name),
            _ => root.and_then(|name| self.body.binding(&name.text)).map(|binding| &*binding),
        };
        let local = binding.map(|binding| (binding.role, binding.name.origin));
        let is_const = root
            .and_then(|name| self.find(&name.text, Wanted::Value))
            .is_some_and(|id| matches!(self.items[id.0].item.kind, ItemKind::Const(_)));
        let (what, help) = match (&value.root().kind, local.map(|(role, _)| role)) {
            _ if value.ty == Type::UNKNOWN => return value,
            (Op::Local(_), Some(Role::Var | Role::Ref)) => return value,
            (Op::Var(member), _) if member.part != 0 => {
                (format!("a variable of the embed `{name}`"), "call one of its functions to change it")
            }
            (Op::Var(_) | Op::Global(_), _) => {
                return if self.may_change(&format!("change `{name}`"), origin) { value } else { poison(origin) };
            }
            (_, Some(Role::Let)) if self.body.wires.is_some() => {
                (format!("the output `{name}` of a node"), "copy it into a `local` node")
            }
            (_, Some(Role::Let)) => (format!("`{name}`, which is declared with `let`"), "declare it with `var`"),
            (_, Some(Role::LoopVariable)) => {
                (format!("the loop variable `{name}`"), "copy it into a `var`, or change the item by its index")
            }
            (_, Some(Role::Parameter)) => {
                (format!("the parameter `{name}`"), "copy it into a `var`, or declare it `ref` to change the caller's")
            }
            (_, Some(Role::EventField)) => (format!("the event's field `{name}`"), "copy it into a `var`"),
            (_, Some(Role::Constant)) => (format!("the constant `{name}`"), "declare it with `var`"),
            _ if is_const => (format!("the constant `{name}`"), "declare it with `var`"),
            (Op::Param(_), _) => ("a param".to_owned(), "only the host changes params; copy it into a `var`"),
            (Op::Remote(_), _) => {
                ("a variable of another instance".to_owned(), "send it an event instead: `emit … to object`")
            }
            _ => ("this: it is a value, not a variable".to_owned(), "put it in a `var` first"),
        };
        let error = self.report.error("read_only", origin, format!("cannot change {what}")).help(help);
        if let Some((_, declared)) = local {
            error.note(declared, "declared here");
        }
        poison(origin)
    }

    /// The name that a chain of fields and indexes starts from, and the wired node whose output it is.
    fn root_name(&self, id: DataId) -> Option<(&'g Word, Option<u32>)> {
        match &self.graph[id].kind {
            Data::Name(name) => Some((name, None)),
            Data::Output { node, name } => Some((name, Some(*node))),
            Data::Member(base, _) | Data::Index(base, _) | Data::Pin(base) => self.root_name(*base),
            _ => None,
        }
    }
}
