//! Bodies of wired nodes: flow that merges and loops freely, and outputs in place of named locals.

use super::body::{Binding, Role};
use super::declarations::Decl;
use super::extent::{Extent, Landing, Region};
use super::loose::Loose;
use super::members::Base;
use super::names::Wanted;
use super::{Checker, poison};
use crate::graph::{Data, DataId, Declaration, ItemKind, Listener, Variable, WiredNode, Word};
use crate::ir::{Action, BlockId, Exit, Expr, Op, Type};
use crate::source::Origin;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Wires {
    /// The position of the node being checked. Parameters and an event's fields are outputs of the first.
    node: u32,
    outputs: HashMap<(u32, String), Binding>,
    /// The end of the frame room that this node needs after it has run.
    kept_room: u32,
    /// Where each node starts, and then where the body ends.
    blocks: Vec<BlockId>,
    dominators: Vec<u32>,
    last_needed: Vec<u32>,
    /// By position: the extent that a pass starts in, and the extent that flow leaves each node in.
    extents: Vec<(Option<Extent>, Extent)>,
}

impl Wires {
    pub fn add_output(&mut self, output: Binding, frame_top: u32) {
        self.outputs.insert((self.node, output.name.text.clone()), output);
        self.kept_room = frame_top;
    }

    /// A node is in whatever encloses the last node that every way to it passes.
    fn extent_at(&self, node: u32) -> Extent {
        self.extents[node as usize].0.unwrap_or(self.extents[self.dominators[node as usize] as usize].1)
    }

    /// The outputs that have their values here, the latest first. Those of the first node have theirs throughout.
    pub fn kept_outputs(&self) -> Vec<(u32, &Binding)> {
        let above = |&node: &u32| (node != 0).then(|| self.dominators[node as usize]);
        let is_kept = |&node: &u32| node == 0 || self.last_needed[node as usize] >= self.node;
        let has_run: HashSet<u32> = std::iter::successors(Some(self.node), above).filter(is_kept).collect();
        let mut outputs = Vec::from_iter(self.outputs.iter().filter(|((node, _), _)| has_run.contains(node)));
        outputs.sort_by_key(|&((node, name), _)| (Reverse(node), name));
        outputs.into_iter().map(|((node, _), output)| (*node, output)).collect()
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
        let outer = self.body.extent;
        // A tree's flow ends at its top node.
        let end = outer.child.and(outer.end).unwrap_or(self.body.landing(blocks[nodes.len()]));
        let whole = Extent { end: Some(end), ..outer };
        let wires = self.wires();
        (wires.blocks, wires.extents) = (blocks.clone(), vec![(None, whole); nodes.len()]);
        wires.dominators = nodes.iter().map(|node| node.dominator).collect();
        wires.last_needed = nodes.iter().map(|node| node.last_needed).collect();
        self.body.flow_into(blocks[0]);
        // The frame is a stack of the nodes whose outputs are still needed: until when, and where their room ends.
        let mut kept = vec![(u32::MAX, self.body.frame_top)];
        for (position, node) in (0..).zip(nodes) {
            while kept.pop_if(|(last_needed, _)| *last_needed < position).is_some() {}
            self.body.frame_top = kept.last().map_or(0, |&(_, end)| end);
            let wires = self.wires();
            (wires.node, wires.kept_room) = (position, 0);
            let extent = wires.extent_at(position);
            wires.extents[position as usize].1 = extent;
            self.body.extent = extent;
            self.scoped(node.flow);
            if self.wires().kept_room > self.body.frame_top {
                kept.push((node.last_needed, self.wires().kept_room));
            }
            // Every way out of a node is a jump, so nothing reaches the block that this ends.
            self.body.leave(Exit::Return(None), blocks[position as usize + 1]);
        }
        self.body.extent = outer;
    }

    /// A wire that leads past a `defer` or a `background`, to a node that does not need it, releases it.
    pub(super) fn jump(&mut self, to: u32, charged: Option<Origin>, origin: Origin) {
        charged.into_iter().for_each(|origin| self.emit(Action::Spend(1), Vec::new(), origin));
        let (here, wires) = (self.body.extent, self.wires());
        wires.extents[wires.node as usize].1 = here;
        let (block, there) = (wires.blocks[to as usize], wires.extent_at(to));
        if there.region != here.region {
            let message =
                format!("this wire leaves {}, for a node that flow also reaches from outside it", here.region.noun());
            let error = self.report.error("leaves_track", origin, message);
            error.help(match here.region {
                Region::Child(_) => "a node has one parent; to use it in two places, make it a `tree` and `do` that",
                Region::Do(_) => "let the flow stop here; what comes after it is the next child of a `sequence`",
                _ => "let the flow stop here; what comes after it is wired to its `next`",
            });
            return;
        }
        let is_in_same_block = here.end.map(|end| end.block) == there.end.map(|end| end.block);
        if let Some(cleanup) =
            here.cleanup.filter(|_| here.cleanup != there.cleanup && charged.is_none() && is_in_same_block)
        {
            let warning =
                self.report.warning("early_cleanup", origin, "a clean-up runs as soon as flow takes this wire");
            warning.note(self.body.cleanups.origin(cleanup), "flow also comes there without passing this");
            warning.help("to say that this is meant, put the nodes in a `block`");
        }
        self.jump_to(Landing { block, cleanup: there.cleanup }, origin);
    }

    pub(super) fn end_of_flow(&mut self, origin: Origin) {
        self.refuse_missing_child(origin);
        self.body.extent.end.into_iter().for_each(|end| self.jump_to(end, origin));
    }

    pub(super) fn start_pass(&mut self, pass: u32) {
        let (extent, frame_top, wires) = (self.body.extent, self.body.frame_top, self.wires());
        (wires.extents[pass as usize].0, wires.kept_room) = (Some(extent), frame_top);
        let block = wires.blocks[pass as usize];
        self.body.leave_for_good(Exit::Jump(block));
    }

    /// Each wire may need releases of its own.
    fn jump_to(&mut self, landing: Landing, origin: Origin) {
        let before = self.body.cleanups.releases();
        if self.may_repeat(0, origin) {
            self.body.jump_to(landing);
            self.may_repeat((self.body.cleanups.releases() - before) as usize, origin);
        }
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
            (Some(ty), _) => self.declared_type(ty),
            (None, Some(value)) => self.declared_result(value).unwrap_or_else(|| self.value_of(value, None).ty),
            (None, None) => self.needs_type_or_value(name),
        };
        match kind {
            Declaration::Var => self.declare_local(name, Role::Var, ty, self.zero(ty, name.origin)),
            _ => self.bind(name, Role::Let, bypassed(ty, name.origin).into()),
        }
    }

    pub(super) fn unheard(&mut self, name: &Word, listener: &Listener) {
        let event = self.handled_event(name, listener.embed.as_ref());
        let payload = event.map_or(Type::UNKNOWN, |(event, _)| self.out.events[event.index as usize].payload);
        let fields = self.bind_fields(bypassed(payload, name.origin), name, listener);
        for ((_, alias), field) in listener.bindings.iter().zip(fields) {
            self.bind(alias, Role::Let, bypassed(field.ty, alias.origin).into());
        }
    }

    /// What a call of a declared function gives, whatever is wrong with its arguments.
    fn declared_result(&mut self, call: DataId) -> Option<Type> {
        if let Data::Run { action, .. } = self.graph[call].kind {
            let action = self.value_of(action, None);
            let result = self.signature_to_run(&action).map_or(Type::UNKNOWN, |signature| signature.result);
            if result == Type::NOTHING {
                self.report.error("no_value", self.graph[call].origin, "this action gives no value to use");
            }
            return Some(if result == Type::NOTHING { Type::UNKNOWN } else { result });
        }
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
