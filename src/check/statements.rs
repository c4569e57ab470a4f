//! Checking flow nodes, and building the flow graph from them.

use super::body::{Context, Role};
use super::extent::{Landing, Region};
use super::kinds::asset_kind;
use super::loose::Loose;
use super::{Checker, is_poisoned, poison};
use crate::graph::{Binary, Data, DataId, Declaration, Flow, FlowId, Variable, Word};
use crate::ir::{Action, Arithmetic, Exit, Expr, LocalKind, Node, Op, Type};
use crate::source::Origin;

impl Checker<'_> {
    /// Checks a flow node in a scope of its own, which frees the room of its temporaries and runs its `defer`s.
    pub(super) fn scoped(&mut self, id: FlowId) {
        let outer = self.body.extent;
        self.body.open_scope();
        self.statement(id);
        self.body.close_scope();
        self.body.return_to(outer);
    }

    pub(super) fn bind(&mut self, name: &Word, role: Role, value: Loose) {
        self.note_local(name, role, value.ty());
        if let Some(first) = self.body.bind(name, role, value).filter(|_| name.text != "_") {
            self.report_duplicate(name, first);
        }
    }

    /// Declares a local that starts as `value`.
    pub(super) fn declare_local(&mut self, name: &Word, role: Role, ty: Type, value: Expr) {
        let kind = if role == Role::Var { LocalKind::Var } else { LocalKind::Fixed };
        let local = self.body.new_local(&self.out.types, &name.text, ty, kind);
        let (place, origin) = (self.body.read(local, name.origin), value.origin);
        self.body.open_scope();
        self.assign(place.clone(), value, origin);
        self.body.close_scope();
        self.bind(name, role, place.into());
    }

    pub(super) fn condition(&mut self, id: DataId) -> Expr {
        let condition = self.value_of(id, Some(Type::BOOL));
        self.pure(condition)
    }

    pub(super) fn statement(&mut self, id: FlowId) {
        let origin = self.graph[id].origin;
        self.mark_statement(id);
        match &self.graph[id].kind {
            Flow::Block(statements) => self.block(statements),
            Flow::Declare { kind, name, variable } => self.declaration(*kind, name, variable),
            Flow::Assign { target, operator, value } => self.assignment(*target, *operator, *value, origin),
            Flow::Call(call) => self.call_statement(*call),
            Flow::If { arms, otherwise } => self.if_chain(arms, *otherwise),
            Flow::While { condition, body } => self.while_loop(*condition, *body, origin),
            Flow::ForRange { name, range, body } => self.range_loop(name, range, *body, origin),
            Flow::ForEach { name, items, body } => self.item_loop(name, *items, origin, |checker, next_pass, after| {
                checker.loop_body(*body, next_pass, after)
            }),
            Flow::Match { value, arms } => self.match_arms(*value, arms, origin),
            Flow::Sleep(clock, amount) => self.sleep(*clock, *amount, origin),
            Flow::WaitUntil(condition) => self.wait_until(*condition, origin),
            Flow::WaitGone(object) => self.wait_until_gone(*object, origin),
            Flow::WaitFor(event, listener) => self.wait_for(event, listener, origin),
            Flow::WaitSignal(name) => self.wait_for_signal(name, origin),
            Flow::WaitFlag(meaning, flag) => self.wait_for_flag(meaning, *flag, origin),
            Flow::Signal(name) => self.raise_signal(name, origin),
            Flow::Tracks { is_race, tracks } => self.tracks(*is_race, tracks, origin),
            Flow::Background(flow) => self.background(*flow, origin),
            Flow::Defer(flow) => self.defer(*flow, origin),
            Flow::Go(state) => self.go(state, origin),
            Flow::Tree(node) => self.tree_node(node, origin),
            Flow::Group(flow) => self.group(*flow),
            Flow::Break => self.leave_loop("break", origin),
            Flow::Continue => self.leave_loop("continue", origin),
            Flow::Return(value) => self.return_statement(*value, origin),
            Flow::Emit { event, args, to } => self.emit_event(event, args, *to, origin),
            Flow::Spawn { script, args, on } => self.spawn(script, args, *on, origin),
            Flow::Despawn { script, on } => self.despawn(script.as_ref(), *on, origin),
            Flow::Wired(nodes) => self.wired(nodes),
            Flow::Jump(to, charged) => self.jump(*to, *charged, origin),
            Flow::End => self.end_of_flow(origin),
            Flow::Pass(pass) => self.start_pass(*pass),
            Flow::Keep(name, call) => self.keep_result(name, *call),
            Flow::Locate(name, target) => self.locate(name, *target),
            Flow::Unheard(event, listener) => self.unheard(event, listener),
            Flow::Zeroed { kind, name, variable } => self.zeroed(*kind, name, variable),
            Flow::Broken(name) => {
                name.iter().for_each(|name| _ = self.body.bind(name, Role::Var, poison(origin).into()))
            }
        }
    }

    fn block(&mut self, statements: &[FlowId]) {
        let (mut last_reached, errors) = (None, self.report.errors());
        for &id in statements {
            let (node, is_reached) = (&self.graph[id], self.body.is_reached());
            if let (false, Some(last)) = (is_reached || self.report.errors() > errors, last_reached) {
                self.report
                    .warning("unreachable_code", node.origin, "this code can never run")
                    .note(last, "nothing gets past this");
            }
            last_reached = (is_reached && self.body.wires.is_none()).then_some(node.origin);
            match node.kind {
                Flow::Declare { .. } | Flow::WaitFor(..) | Flow::Broken(_) => self.statement(id),
                Flow::Defer(_) | Flow::Background(_) => self.statement(id),
                _ => self.scoped(id),
            }
        }
    }

    fn declaration(&mut self, kind: Declaration, name: &Word, variable: &Variable) {
        if kind == Declaration::Const {
            let value = self.constant_declaration(name, variable);
            return self.bind(name, Role::Constant, value);
        }
        let (ty, asset_kind) =
            (variable.ty.as_ref().map(|ty| self.declared_type(ty)), asset_kind(variable.ty.as_ref()));
        let value = match (variable.value, ty) {
            (Some(value), _) => self.value_of(value, ty),
            (None, _) if kind == Declaration::Let => {
                let error = self.report.error(
                    "missing_value",
                    name.origin,
                    format!("`{}` needs a value, since a `let` never changes", name.text),
                );
                error.help("give it one with `=`, or declare it with `var`");
                return self.bind(name, Role::Var, poison(name.origin).into());
            }
            (None, Some(ty)) => self.zero(ty, name.origin),
            (None, None) => Expr::leaf(Op::Zero, self.needs_type_or_value(name), name.origin),
        };
        self.require_kind(&value, asset_kind.as_deref());
        self.body.kinds.extend(asset_kind.map(|kind| (self.body.locals.len() as u32, kind)));
        self.declare_local(
            name,
            if kind == Declaration::Var { Role::Var } else { Role::Let },
            ty.unwrap_or(value.ty),
            value,
        );
    }

    fn assignment(&mut self, target: DataId, operator: Option<Arithmetic>, value: DataId, origin: Origin) {
        let place = self.place(target);
        let kind = self.kind_of(&place);
        if let (Data::Name(name), None) = (&self.graph[target].kind, operator) {
            self.body.binding(&name.text).into_iter().for_each(|binding| binding.reads -= 1);
        }
        // An address cannot be kept across a wait, so the item is found afterwards.
        let place =
            if matches!(self.graph[value].kind, Data::Wait(_)) { self.fix_indexes(place) } else { self.pin(place) };
        let mut value = self.loose(value);
        if let Some(operator) = operator {
            value = self.binary(Binary::Arithmetic(operator), place.clone().into(), value, origin);
        }
        let value = self.coerce(value, place.ty);
        self.require_kind(&value, kind.as_deref());
        self.assign(place, value, origin);
    }

    fn call_statement(&mut self, id: DataId) {
        let call = self.value_or_nothing(id);
        if matches!(self.graph[id].kind, Data::Wait(_)) {
            return;
        }
        let call = self.settle(call);
        self.discard(call);
    }

    /// Makes a call whose result is not used.
    pub(super) fn discard(&mut self, call: Expr) {
        let Op::Effect(action) = call.kind else {
            if self.skipped_calls.contains(&call.origin) {
                return;
            }
            let is_native = matches!(call.kind, Op::Call(callee) if self.out.functions[callee.function.0 as usize].native.is_some());
            if !is_native && !is_poisoned(&call) && !call.any(&|node| matches!(node.kind, Op::Effect(_))) {
                let warning = self.report.warning("unused_result", call.origin, "the result of this is never used");
                warning.help("it changes nothing by itself; assign the result to something");
            }
            let origin = call.origin;
            return self.emit(Action::Evaluate, vec![call], origin);
        };
        self.emit_node(Node { kind: action, args: call.args, order: call.order, ty: call.ty, origin: call.origin });
    }

    fn if_chain(&mut self, arms: &[(DataId, FlowId)], otherwise: Option<FlowId>) {
        let after = self.body.new_block();
        for (position, &(condition, block)) in arms.iter().enumerate() {
            (position > 0).then(|| self.mark_again(self.graph[condition].origin));
            let (condition, next) = (self.condition(condition), self.body.new_block());
            self.body.continue_if(condition, next);
            self.scoped(block);
            self.body.leave(Exit::Jump(after), next);
        }
        otherwise.into_iter().for_each(|block| self.scoped(block));
        self.body.flow_into(after);
    }

    fn return_statement(&mut self, value: Option<DataId>, origin: Origin) {
        let value = match (value, self.body.result) {
            (Some(value), Some(ty)) => Some(self.value_of(value, Some(ty))),
            (None, None | Some(Type::UNKNOWN)) => None,
            (None, Some(_)) if self.body.extent.region != Region::Root => None,
            (None, Some(ty)) => {
                self.report.error(
                    "missing_value",
                    origin,
                    format!("this `return` needs a value of type `{}`", self.out.types.name(ty)),
                );
                None
            }
            (Some(value), None) => {
                let value = self.loose(value);
                let (message, help) = match self.body.context {
                    Context::Handler => ("a handler gives no value", "write `return` alone"),
                    _ => (
                        "this function gives no value",
                        "declare the type of its result after its parameters, as in `-> int`",
                    ),
                };
                if !value.is_unknown() {
                    self.report.error("unexpected_value", value.origin, message).help(help);
                }
                None
            }
        };
        if self.body.extent.region != Region::Root {
            return self.cannot_leave("return", origin);
        }
        let value = value.map(|value| self.pure(value));
        if self.body.extent.cleanup.is_none() {
            return self.body.leave_for_good(Exit::Return(value));
        }
        let (block, result) = self.body.late_return.clone().unwrap_or_else(|| {
            let result = self.body.result.and_then(|ty| self.result_room(ty, origin));
            (self.body.block_with(Exit::Return(result.clone())), result)
        });
        self.body.late_return = Some((block, result.clone()));
        result.zip(value).into_iter().for_each(|(result, value)| self.assign(result, value, origin));
        self.body.jump_to(Landing { block, cleanup: None });
    }

    pub(super) fn cannot_leave(&mut self, keyword: &str, origin: Origin) {
        let region = self.body.extent.region;
        let error = self.report.error("leaves_track", origin, format!("`{keyword}` cannot leave {}", region.noun()));
        error.help(match region {
            Region::Do(_) | Region::Child(_) => {
                "to fail on a condition, `do` a function that gives `bool`, or add a `check`"
            }
            _ => "let it run to its end; to act on what happened, set a variable in it",
        });
    }
}
