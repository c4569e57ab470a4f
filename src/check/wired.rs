//! Bodies of wired nodes: flow that merges and loops freely, and outputs in place of named locals.

use super::body::{Binding, Loop, Role};
use super::declarations::Decl;
use super::loose::Loose;
use super::members::Base;
use super::names::Wanted;
use super::{Checker, poison};
use crate::graph::{Data, DataId, Declaration, ItemKind, Variable, WiredNode, Word};
use crate::ir::{Action, BlockId, Exit, Expr, Op, Type};
use crate::source::Origin;
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Wires {
    /// The position of the node being checked. Parameters and an event's fields are outputs of the first.
    node: u32,
    outputs: HashMap<(u32, String), Binding>,
    /// The end of the frame room that this node needs after it has run.
    kept_room: u32,
    /// Where each node starts, and then where the body ends.
    blocks: Vec<BlockId>,
    /// By the position of the start of a pass.
    loops: HashMap<u32, Loop>,
}

impl Wires {
    pub fn add_output(&mut self, output: Binding, frame_top: u32) {
        self.outputs.insert((self.node, output.name.text.clone()), output);
        self.kept_room = frame_top;
    }

    pub fn output(&self, node: u32, name: &Word) -> Option<&Binding> {
        self.outputs.get(&(node, name.text.clone()))
    }
}

/// A zero that is not folded, so that bypassing a node never makes another fail to compile, as a divisor of 0 would.
pub(super) fn bypassed(ty: Type, origin: Origin) -> Expr {
    Expr::leaf(Op::Zero, ty, origin)
}

impl Checker<'_> {
    fn wires(&mut self) -> &mut Wires {
        self.body.wires.get_or_insert_default()
    }

    pub(super) fn wired(&mut self, nodes: &[WiredNode]) {
        let blocks: Vec<BlockId> = (0..=nodes.len()).map(|_| self.body.new_block()).collect();
        self.wires().blocks = blocks.clone();
        self.body.flow_into(blocks[0]);
        // The frame is a stack of the nodes whose outputs are still needed: until when, and where their room ends.
        let mut kept = vec![(u32::MAX, self.body.frame_top)];
        for (position, node) in (0..).zip(nodes) {
            while kept.pop_if(|(last_needed, _)| *last_needed < position).is_some() {}
            self.body.frame_top = kept.last().map_or(0, |&(_, end)| end);
            let wires = self.wires();
            (wires.node, wires.kept_room) = (position, 0);
            self.body.loops = node.pass.and_then(|pass| wires.loops.get(&pass).copied()).into_iter().collect();
            self.scoped(node.flow);
            if self.wires().kept_room > self.body.frame_top {
                kept.push((node.last_needed, self.wires().kept_room));
            }
            // Every way out of a node is a jump, so nothing reaches the block that this ends.
            self.body.leave(Exit::Return(None), blocks[position as usize + 1]);
        }
    }

    pub(super) fn jump(&mut self, to: Option<u32>, charged: Option<Origin>) {
        charged.into_iter().for_each(|origin| self.emit(Action::Spend(1), Vec::new(), origin));
        let blocks = &self.wires().blocks;
        let target = blocks[to.map_or(blocks.len() - 1, |to| to as usize)];
        self.body.leave_for_good(Exit::Jump(target));
    }

    pub(super) fn start_pass(&mut self, pass: u32) {
        let (innermost, frame_top) = (self.body.loops.last().copied(), self.body.frame_top);
        self.wires().loops.extend(innermost.map(|innermost| (pass, innermost)));
        self.wires().kept_room = frame_top;
        self.jump(Some(pass), None);
    }

    pub(super) fn output(&mut self, node: u32, name: &Word) -> Loose {
        match self.wires().output(node, name) {
            Some(output) => Loose { origin: name.origin, ..(*output.value).clone() },
            // Its node has an error.
            None => poison(name.origin).into(),
        }
    }

    pub(super) fn keep_result(&mut self, name: &Word, call: DataId) {
        let result = self.loose(call);
        let result = self.settle(result);
        if matches!(result.kind, Op::Effect(_)) {
            let result = self.pure(result);
            self.bind(name, Role::Let, result.into());
        } else {
            self.declare_local(name, Role::Let, result.ty, result);
        }
    }

    pub(super) fn locate(&mut self, name: &Word, target: DataId) {
        let place = self.place(target);
        let place = self.pin(place);
        self.bind(name, Role::Ref, place.into());
    }

    pub(super) fn zeroed(&mut self, kind: Declaration, name: &Word, variable: &Variable) {
        let ty = match (&variable.ty, variable.value) {
            (Some(ty), _) => self.resolve_type(ty),
            (None, Some(value)) => self.declared_result(value).unwrap_or_else(|| self.value_of(value, None).ty),
            (None, None) => self.needs_type_or_value(name),
        };
        match kind {
            Declaration::Var => self.declare_local(name, Role::Var, ty, self.zero(ty, name.origin)),
            _ => self.bind(name, Role::Let, bypassed(ty, name.origin).into()),
        }
    }

    /// What a call of a declared function gives, whatever is wrong with its arguments.
    fn declared_result(&mut self, call: DataId) -> Option<Type> {
        let Data::Call { receiver, name, .. } = &self.graph[call].kind else { return None };
        let function = match receiver.map(|receiver| self.base(receiver)) {
            None => self.find(&name.text, Wanted::Callable)?,
            Some(Base::Owner(owner)) => {
                self.member_of(owner.script, name, "function or query", |kind| matches!(kind, ItemKind::Function(_)))?
            }
            Some(Base::Value(_)) => return None,
        };
        let Decl::Function(signature) = self.resolve(function) else { return None };
        Some(signature.result).filter(|&result| result != Type::NOTHING)
    }
}
