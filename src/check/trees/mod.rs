//! Behaviour trees, as plain flow: a node goes on in one block if it succeeds, and in another if it fails.
//!
//! So a node that is running is a wait, and a tick goes straight there. Only a node that has something to do before its
//! running child does needs more: see `branches`.

mod branches;
mod composites;
mod decorators;

use super::body::Context;
use super::extent::{Extent, Landing, Region};
use super::members::Base;
use super::names::Wanted;
use super::{BuiltIn, Checker};
use crate::graph::{Clock, Data, DataId, Flow, FlowId, ItemKind, Routine, TreeNode};
use crate::ir::{Action, BlockId, Exit, Expr, LocalKind, Op, Step, Timing, TreeStep, Type};
use crate::source::Origin;

/// Where flow goes on after a node.
#[derive(Clone, Copy)]
pub(super) struct Ways {
    pub succeeded: BlockId,
    pub failed: BlockId,
}

/// The place for one node.
#[derive(Clone, Copy)]
pub(super) struct Child {
    ways: Ways,
    /// Among its siblings.
    position: u32,
    /// Stands for the end of its flow, which a loop or a block in that flow would replace.
    end: BlockId,
}

impl Ways {
    fn swapped(self) -> Ways {
        Ways { succeeded: self.failed, failed: self.succeeded }
    }

    fn both(block: BlockId) -> Ways {
        Ways { succeeded: block, failed: block }
    }
}

impl Checker<'_> {
    pub(super) fn tree_body(&mut self, flow: FlowId, origin: Origin) {
        let [succeeded, failed] =
            [true, false].map(|result| self.body.block_with(Exit::Return(Some(Expr::bool(result, origin)))));
        let ways = self.begin_node(TreeStep::Tree, Ways { succeeded, failed }, origin);
        self.child(flow, 0, ways);
    }

    pub(super) fn tree_node(&mut self, node: &TreeNode, origin: Origin) {
        let Some(child) = self.child_here() else {
            let error = self.report.error("misplaced", origin, "a tree's node must be a `tree`'s top node, or a child");
            error.help("it cannot stand in a handler, a function, a loop or the body of a `do`");
            let nowhere = Ways::both(self.body.new_block());
            return self.node_with(node, nowhere, origin);
        };
        let ways = self.begin_node(TreeStep::Node { position: child.position }, child.ways, origin);
        self.node_with(node, ways, origin);
    }

    /// For wired flow that stops here.
    pub(super) fn refuse_missing_child(&mut self, origin: Origin) {
        if self.child_here().is_some() && self.body.is_reached() && !self.body.has_broken_nodes {
            let error = self.report.error("bad_tree", origin, "this must lead to a tree's node");
            error.help("wire it to one; to run other nodes, wire them to the `body` of a `do_flow`");
        }
    }

    fn child_here(&self) -> Option<Child> {
        self.body.extent.child.filter(|child| self.body.extent.end.is_some_and(|end| end.block == child.end))
    }

    fn node_with(&mut self, node: &TreeNode, ways: Ways, origin: Origin) {
        match node {
            TreeNode::Check(condition) => {
                let condition = self.in_context(Context::Check, |checker| checker.condition(*condition));
                self.decide(condition, ways);
            }
            TreeNode::Call(call) => self.do_call(*call, ways, origin),
            TreeNode::Do(flow) => {
                self.in_do(origin, |checker| checker.group(*flow));
                self.go_to(ways.succeeded);
            }
            TreeNode::Succeed => self.go_to(ways.succeeded),
            TreeNode::Fail => self.go_to(ways.failed),
            TreeNode::KeepRunning => {
                let again = self.enter_new_block();
                self.next_tick(again, origin);
            }
            TreeNode::Parent { kind, args, children } if kind.has_one_child() => {
                self.decorator(*kind, args, children[0], ways, origin)
            }
            TreeNode::Parent { kind, args, children } => self.composite(*kind, args, children, ways, origin),
            TreeNode::Random(children) => self.random_selector(children, ways, origin),
            TreeNode::ForEach { name, items, child } => {
                self.item_loop(name, *items, origin, |checker, succeeded, _| {
                    checker.child(*child, 0, Ways { succeeded, ..ways })
                });
                self.go_to(ways.succeeded);
            }
            TreeNode::Match { value, arms, is_reactive } => self.switch(*value, arms, *is_reactive, ways, origin),
        }
    }

    /// Gives the ways out of the node, which note its result.
    fn begin_node(&mut self, step: TreeStep, outer: Ways, origin: Origin) -> Ways {
        self.emit(Action::Tree(step), Vec::new(), origin);
        let [succeeded, failed] = [(true, outer.succeeded), (false, outer.failed)].map(|(has_succeeded, next)| {
            let block = self.body.block_with(Exit::Jump(next));
            let step = Step::plain(Action::Tree(TreeStep::End { has_succeeded }), Vec::new(), origin);
            self.body.push_to(block, step);
            block
        });
        Ways { succeeded, failed }
    }

    /// Nothing reaches what is built next.
    fn child(&mut self, flow: FlowId, position: usize, ways: Ways) {
        let (outer, end) = (self.body.extent, self.body.block_with(Exit::Jump(ways.failed)));
        self.body.extent = Extent {
            region: Region::Child(end),
            end: Some(Landing { block: end, cleanup: None }),
            child: Some(Child { ways, position: position as u32, end }),
            ..Extent::default()
        };
        // A variable that was declared in the wrong place has been reported, and its uses need not be.
        if matches!(self.graph[flow].kind, Flow::Broken(_)) {
            self.statement(flow)
        } else {
            self.scoped(flow)
        }
        self.body.extent = outer;
        self.go_to(end);
    }

    /// An event may end the waits in it, and the tree must not go on until it is ticked.
    fn in_do<R>(&mut self, origin: Origin, check: impl FnOnce(&mut Self) -> R) -> R {
        let (outer, first) = (self.body.extent, self.enter_new_block());
        self.body.extent = Extent { region: Region::Do(first), ..Extent::default() };
        let result = check(self);
        self.body.extent = outer;
        self.pass_through(Timing::Settle, None, origin);
        result
    }

    fn do_call(&mut self, call: DataId, ways: Ways, origin: Origin) {
        let result = match self.takes_time(call) {
            true => self.in_do(origin, |checker| checker.run_action(call, origin, true)),
            false => {
                let result = self.value_or_nothing(call);
                self.settle(result)
            }
        };
        match result.ty {
            Type::BOOL => {
                let result = self.pure(result);
                return self.decide(result, ways);
            }
            _ if matches!(result.kind, Op::Zero | Op::Local(_)) => {}
            _ => self.discard(result),
        }
        self.go_to(ways.succeeded);
    }

    /// Whether what is called is an action, or a value that may hold one.
    fn takes_time(&mut self, call: DataId) -> bool {
        let Data::Call { receiver, name, .. } = &self.graph[call].kind else { return true };
        let declared = match receiver.map(|receiver| self.base(receiver)) {
            None => self.find(&name.text, Wanted::Callable),
            Some(Base::Owner(owner)) => self.scripts[owner.script as usize].names.get(name.text.as_str()).copied(),
            Some(Base::Value(value)) => return value.ty().is_some_and(|ty| !self.out.types.fields(ty).is_empty()),
        };
        match declared.map(|id| &self.items[id.0].item.kind) {
            Some(ItemKind::Function(function)) => function.routine == Routine::Action,
            Some(kind) => matches!(kind, ItemKind::Var { .. } | ItemKind::Param(_) | ItemKind::Const(_)),
            None if receiver.is_some() || BuiltIn::named(&name.text).is_some() => false,
            None => {
                let is_value =
                    self.body.binding(&name.text).is_some() || self.find(&name.text, Wanted::Value).is_some();
                is_value || Clock::named(&name.text).is_some()
            }
        }
    }

    fn decide(&mut self, condition: Expr, ways: Ways) {
        self.body.leave_for_good(Exit::Branch { condition, then: ways.succeeded, otherwise: ways.failed });
    }

    fn go_to(&mut self, block: BlockId) {
        self.body.leave_for_good(Exit::Jump(block));
    }

    fn enter_new_block(&mut self) -> BlockId {
        let block = self.body.new_block();
        self.body.flow_into(block);
        block
    }

    /// Builds on in a block that only jumps lead to.
    fn build_in(&mut self, block: BlockId) {
        self.body.leave(Exit::Return(None), block);
    }

    /// The node is running, and goes on there at its next tick.
    fn next_tick(&mut self, then: BlockId, origin: Origin) {
        self.body.leave_for_good(Timing::NextTick.exit(None, vec![then], origin));
    }

    /// A variable of a node. A reload finds it again by its name and its origin.
    fn node_variable(&mut self, name: &str, value: Expr, origin: Origin) -> Expr {
        let local = self.body.new_local(&self.out.types, name, value.ty, LocalKind::Var);
        let variable = self.body.read(local, self.whole_node(origin));
        self.assign(variable.clone(), value, origin);
        variable
    }

    /// One that is zero when the outermost tree starts, and outlasts its node.
    fn lasting_variable(&mut self, name: &str, ty: Type, origin: Origin) -> Expr {
        let local = self.body.new_local(&self.out.types, name, ty, LocalKind::Lasting);
        self.body.read(local, self.whole_node(origin))
    }

    /// Many nodes start with the same words, and are told apart by their children.
    fn whole_node(&self, origin: Origin) -> Origin {
        self.graph.whole_nodes.get(&origin).copied().unwrap_or(origin)
    }
}
