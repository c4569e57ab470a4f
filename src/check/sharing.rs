//! Data nodes that several pins of one flow node read. Each is evaluated once, where it is first needed.
//!
//! One that is small and cannot be noticed is simply repeated. Any other is kept in a local, and if `&&`, `||` or `?:`
//! may have skipped its first use, a flag tells the next.

use super::body::{Body, Context};
use super::hoist::needs_steps;
use super::loose::{Form, Loose};
use super::{Checker, is_poisoned, poison};
use crate::graph::{Data, DataId};
use crate::ir::{Action, Callee, Exit, Expr, Function, LocalId, LocalKind, Op, Scalar, Step, Type};
use crate::limits::MAX_REPEATED_NODES;
use crate::source::Origin;
use std::collections::HashMap;

/// The most data nodes that are repeated rather than kept.
const MAX_REPEATED_SIZE: usize = 12;
/// A shared value made of more parts than this gets its own type, rather than one from each pin.
const MAX_UNTYPED_PARTS: usize = 64;

#[derive(Default)]
pub(super) struct Sharing {
    checked: HashMap<DataId, Loose>,
    nodes: Vec<SharedNode>,
    /// While a part that may be skipped is built: the point before the outermost branch, and what each has evaluated.
    before_branches: (usize, usize),
    branches: Vec<Vec<u32>>,
    repeated: u64,
}

struct SharedNode {
    value: Expr,
    /// Where it is kept, from its first use on.
    home: Option<Expr>,
    /// Whether it has been evaluated, if that is known only at run time.
    flag: Option<Expr>,
    is_surely_evaluated: bool,
}

impl Checker<'_> {
    /// Checks what a wire brings to a pin.
    pub(super) fn wired_value(&mut self, source: DataId) -> Form {
        if let Some(value) = self.sharing.checked.get(&source) {
            return value.form.clone();
        }
        let mut value = self.loose(source);
        if let (Form::Typed(Expr { kind: Op::Effect(_), .. }), Data::Call { name, .. }) =
            (&value.form, &self.graph[source].kind)
        {
            let message = format!("`{}` changes things, so it cannot be a data node", name.text);
            self.report
                .error("needs_flow", value.origin, message)
                .help("make it a `call` node, and wire flow through it");
            value = poison(value.origin).into();
        }
        if self.graph[source].is_shared {
            let value_with_type = (parts(&value) > MAX_UNTYPED_PARTS).then(|| self.settle(value.clone()).into());
            value = self.shared_parts(value_with_type.unwrap_or(value));
            self.sharing.checked.insert(source, value.clone());
        }
        value.form
    }

    fn shared_parts(&mut self, value: Loose) -> Loose {
        let form = match value.form {
            Form::Typed(expr) => Form::Typed(self.shared(expr)),
            Form::Text(parts) => {
                Form::Text(parts.into_iter().map(|(part, decimals)| (self.shared(part), decimals)).collect())
            }
            Form::Items(items) => Form::Items(items.iter().map(|item| self.shared_parts(item.clone())).collect()),
            Form::Repeat(item, count) => Form::Repeat(self.shared_parts((*item).clone()).into(), count),
            Form::Choice(choice) => {
                let (condition, chosen, otherwise) = *choice;
                Form::Choice((self.shared(condition), self.shared_parts(chosen), self.shared_parts(otherwise)).into())
            }
            constant => constant,
        };
        Loose { form, ..value }
    }

    fn shared(&mut self, value: Expr) -> Expr {
        if is_poisoned(&value) {
            return poison(value.origin);
        }
        if self.out.types.is_constant(&value) && size(&value) > MAX_REPEATED_SIZE {
            return self.as_image(value);
        }
        let is_noticed = |node: &Expr| {
            matches!(node.kind, Op::Call(_) | Op::Builtin(_) | Op::Contains | Op::Build(_) | Op::Repeat(_))
                || matches!(node.kind, Op::Compare(_)) && self.out.types.is_aggregate(node.args[0].ty)
                || node.own_hazard(&self.out.types, &[]).is_some()
        };
        if self.out.types.is_constant(&value) || size(&value) <= MAX_REPEATED_SIZE && !value.any(&is_noticed) {
            return value;
        }
        let (ty, origin) = (value.ty, value.origin);
        self.sharing.nodes.push(SharedNode { value, home: None, flag: None, is_surely_evaluated: false });
        Expr::leaf(Op::Shared(self.sharing.nodes.len() as u32 - 1), ty, origin)
    }

    /// Evaluates a shared node unless that has been done, and gives its value.
    pub(super) fn evaluate_shared(&mut self, number: u32) -> Expr {
        let node = &self.sharing.nodes[number as usize];
        let (ty, origin, may_be_skipped) = (node.value.ty, node.value.origin, !self.sharing.branches.is_empty());
        let (home, flag) = (node.home.clone(), node.flag.clone());
        if let Some(home) = home.clone().filter(|_| node.is_surely_evaluated) {
            return home;
        }
        let (value, is_first) = (node.value.clone(), home.is_none());
        if !is_first && !self.may_repeat(size(&value), origin) {
            return poison(origin);
        }
        let home = home.unwrap_or_else(|| {
            let local = self.temporary(ty, if may_be_skipped { LocalKind::Var } else { LocalKind::Fixed });
            self.body.read(local, origin)
        });
        let flag = flag.or_else(|| may_be_skipped.then(|| self.lowered_flag(origin)));
        let after = self.body.new_block();
        if let Some(flag) = flag.clone().filter(|_| !is_first) {
            self.body.continue_if(flag.wrapped(Op::Not), after);
        }
        self.assign(home.clone(), value, origin);
        flag.iter().for_each(|flag| self.assign(flag.clone(), Expr::scalar(Scalar::Bool(true), origin), origin));
        self.body.flow_into(after);
        let node = &mut self.sharing.nodes[number as usize];
        (node.home, node.flag, node.is_surely_evaluated) = (Some(home.clone()), flag, true);
        self.sharing.branches.last_mut().into_iter().for_each(|evaluated| evaluated.push(number));
        home
    }

    /// Notes that what is built until `close_branch` may be skipped. `before` is a point that every way passes.
    pub(super) fn open_branch(&mut self, before: (usize, usize)) {
        if self.sharing.branches.is_empty() {
            self.sharing.before_branches = before;
        }
        self.sharing.branches.push(Vec::new());
    }

    pub(super) fn close_branch(&mut self) {
        for number in self.sharing.branches.pop().unwrap_or_default() {
            self.sharing.nodes[number as usize].is_surely_evaluated = false;
        }
    }

    /// A chain of fields and indexes with its shared nodes written out.
    pub(super) fn unshared(&self, mut chain: Expr) -> Expr {
        match chain.kind {
            Op::Shared(number) => return self.unshared(self.sharing.nodes[number as usize].value.clone()),
            Op::Field(_) | Op::Index => chain.args[0] = self.unshared(chain.args[0].take()),
            _ => {}
        }
        chain
    }

    /// A place that is also read is found first, and its readers get the place itself.
    pub(super) fn pin_shared(&mut self, mut chain: Expr) -> Expr {
        match chain.kind {
            Op::Shared(number) if self.sharing.nodes[number as usize].home.is_none() => {
                let place = self.pin_shared(self.sharing.nodes[number as usize].value.clone());
                let place = self.pin(place);
                let node = &mut self.sharing.nodes[number as usize];
                (node.home, node.is_surely_evaluated) = (Some(place.clone()), true);
                return place;
            }
            Op::Shared(number) => {
                let alias = self.sharing.nodes[number as usize].home.clone().filter(|home| self.is_alias(home));
                return alias.unwrap_or_else(|| self.unshared(chain));
            }
            Op::Field(_) | Op::Index => chain.args[0] = self.pin_shared(chain.args[0].take()),
            _ => {}
        }
        chain
    }

    /// A filter has no steps, so from its first condition that needs one, it is a query of its own.
    pub(super) fn filter_without_steps(&mut self, filter: Expr, event: Expr) -> Expr {
        let (mut first, mut rest) = (Some(filter), Vec::new());
        while let Some(mut condition) = first.take_if(|condition| needs_steps(condition)) {
            if condition.kind == Op::And {
                first = Some(condition.args[0].take());
                condition = condition.args[1].take();
            }
            rest.push(condition);
        }
        let both = |a: Expr, b: Expr| Expr { args: vec![a, b.clone()], ..Expr::leaf(Op::And, Type::BOOL, b.origin) };
        let call = rest.into_iter().rev().reduce(both).map(|rest| self.as_query(rest, event.clone()));
        first.into_iter().chain(call).reduce(both).unwrap_or(poison(event.origin))
    }

    fn as_query(&mut self, condition: Expr, event: Expr) -> Expr {
        let (script, origin) = (self.body.script, condition.origin);
        let outer = std::mem::replace(&mut self.body, Body::new(Context::Query, script));
        self.body.new_local(&self.out.types, "event", event.ty, LocalKind::Param { needs_object: false });
        let result = self.pure(condition);
        self.body.leave_for_good(Exit::Return(Some(result)));
        let query = std::mem::replace(&mut self.body, outer).finish(Function::new("where".into(), origin, Type::BOOL));
        let function = self.add_function(Function { param_count: 1, ..query });
        self.out.scripts[script.unwrap_or_default() as usize].functions.push(function);
        Expr::new(Op::Call(Callee { function, part: 0, remote: None }), vec![event], Type::BOOL, origin)
    }

    pub(super) fn is_alias(&self, place: &Expr) -> bool {
        matches!(place.kind, Op::Local(LocalId(local)) if self.body.locals[local as usize].kind == LocalKind::Alias)
    }

    fn lowered_flag(&mut self, origin: Origin) -> Expr {
        let flag = self.temporary(Type::BOOL, LocalKind::Var);
        let args = vec![self.body.read(flag, origin).wrapped(Op::Place), Expr::scalar(Scalar::Bool(false), origin)];
        self.body.insert(self.sharing.before_branches, Step::plain(Action::Assign, args, origin));
        self.body.read(flag, origin)
    }

    pub(super) fn may_repeat(&mut self, nodes: usize, origin: Origin) -> bool {
        let was_within_limit = self.sharing.repeated <= MAX_REPEATED_NODES;
        self.sharing.repeated += nodes as u64;
        if was_within_limit && self.sharing.repeated > MAX_REPEATED_NODES {
            let message = format!("with this, over {MAX_REPEATED_NODES} nodes are compiled again for other ways");
            let help = "keep a value that may be skipped in a `let` node, and wait for an action type in one action";
            self.report.error("limit", origin, message).help(help);
        }
        self.sharing.repeated <= MAX_REPEATED_NODES
    }
}

fn size(value: &Expr) -> usize {
    1 + value.args.iter().map(size).sum::<usize>()
}

fn parts(value: &Loose) -> usize {
    match &value.form {
        Form::Text(parts) => parts.len(),
        Form::Items(items) => 1 + items.iter().map(parts).sum::<usize>(),
        Form::Repeat(item, _) => 1 + parts(item),
        Form::Choice(choice) => 1 + parts(&choice.1) + parts(&choice.2),
        _ => 1,
    }
}
