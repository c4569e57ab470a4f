//! The nodes that act on every tick while a child runs. Each child is a *branch*: a region with a resume point of its own.

use super::Ways;
use crate::check::Checker;
use crate::graph::{Arm, DataId, FlowId};
use crate::ir::{Arithmetic, BlockId, Compare, Driver, Exit, Expr, Op, Step, Timing};
use crate::source::Origin;
use std::collections::HashSet;

/// The branches of one node.
struct Branches {
    firsts: Vec<BlockId>,
    /// Where each tick of the node begins.
    top: BlockId,
    /// These halt what still runs, and leave the node.
    ways: Ways,
    origin: Origin,
}

impl Checker<'_> {
    /// Ticks the tree that `call` starts, once a frame, until it ends.
    pub(in crate::check) fn drive_tree(&mut self, name: &str, call: Step) {
        let (after, origin) = (self.body.new_block(), call.origin);
        let branches = self.start_branches(Driver::Tree, 1, Ways::both(after), origin);
        let one = Some(Expr::int(1, origin));
        let pause = self.body.block_with(Timing::NextFrame(name.into()).exit(one, vec![branches.top], origin));
        let ended = self.tick(&branches, 0, pause, Ways::both(branches.ways.succeeded));
        self.body.push(call);
        self.body.leave(Exit::Jump(ended.succeeded), after);
    }

    /// A selector is a sequence with the results swapped.
    pub(super) fn reactive(&mut self, children: &[FlowId], is_selector: bool, ways: Ways, origin: Origin) {
        let orient = |ways: Ways| if is_selector { ways.swapped() } else { ways };
        let branches = self.start_branches(Driver::OneAtATime, children.len(), ways, origin);
        let pause = self.pause(&branches);
        for (position, &child) in children.iter().enumerate() {
            let next = self.body.new_block();
            let ended =
                self.tick(&branches, position, pause, orient(Ways { succeeded: next, ..orient(branches.ways) }));
            self.child(child, position, ended);
            self.build_in(next);
        }
        self.go_to(orient(branches.ways).succeeded);
    }

    pub(super) fn reactive_switch(&mut self, value: DataId, arms: &[Arm], ways: Ways, origin: Origin) {
        let count = arms.iter().map(|arm| arm.body).collect::<HashSet<_>>().len();
        let branches = self.start_branches(Driver::OneAtATime, count, ways, origin);
        let pause = self.pause(&branches);
        let value = self.in_context(super::Context::Check, |checker| checker.value_of(value, None));
        let children = self.switch_to_children(value, arms, branches.ways.failed, origin);
        for (position, (child, block)) in children.into_iter().enumerate() {
            self.build_in(block);
            let ended = self.tick(&branches, position, pause, branches.ways);
            self.child(child, position, ended);
        }
    }

    pub(super) fn timeout(&mut self, has_time: Expr, child: FlowId, ways: Ways, origin: Origin) {
        let branches = self.start_branches(Driver::Timeout, 1, ways, origin);
        let pause = self.pause(&branches);
        self.body.continue_if(has_time, branches.ways.failed);
        let ended = self.tick(&branches, 0, pause, branches.ways);
        self.child(child, 0, ended);
    }

    /// `wanted` are the successes and the failures that end it.
    pub(super) fn parallel(&mut self, wanted: [Expr; 2], children: &[FlowId], ways: Ways, origin: Origin) {
        let (count, zero) = (children.len() as u32, Expr::int(0, origin));
        // The names keep a reload from carrying counts over to a node with more children, or fewer.
        let counts = ["successes", "failures"]
            .map(|what| self.node_variable(&format!("({what} of {count} children)"), zero.clone(), origin));
        let flag = |&child: &FlowId| {
            let origin = self.graph[child].origin;
            self.node_variable("(child has ended)", Expr::bool(false, origin), origin)
        };
        let flags: Vec<Expr> = children.iter().map(flag).collect();
        let [successes, failures] = wanted.each_ref().map(Expr::as_whole);
        let only_ends_count = successes.is_some_and(|n| (1..=count.into()).contains(&n)) && failures >= Some(1);
        let are_met = [0, 1].map(|side| counts[side].clone().compared(Compare::GreaterOrEqual, wanted[side].clone()));
        let within_reach = Expr::int(count, origin).with(Arithmetic::Subtract, counts[1].clone());
        let is_lost = are_met[1].clone().or(within_reach.compared(Compare::Less, wanted[0].clone()));

        let branches = self.start_branches(Driver::Parallel, children.len(), ways, origin);
        let judge = |checker: &mut Self, next: BlockId| {
            let undecided = checker.body.new_block();
            checker.decide(are_met[0].clone(), Ways { failed: undecided, ..branches.ways });
            checker.build_in(undecided);
            checker.decide(is_lost.clone(), Ways { succeeded: branches.ways.failed, failed: next });
        };
        for (position, (&child, has_ended)) in children.iter().zip(flags).enumerate() {
            let [next, verdict, succeeded, failed] = [(); 4].map(|()| self.body.new_block());
            self.body.continue_if(has_ended.clone().wrapped(Op::Not), next);
            let running = if only_ends_count { next } else { verdict };
            let ended = self.tick(&branches, position, running, Ways { succeeded, failed });
            self.child(child, position, ended);
            for (block, count) in [succeeded, failed].into_iter().zip(&counts) {
                self.build_in(block);
                self.assign(count.clone(), count.clone().plus(1), origin);
                self.assign(has_ended.clone(), Expr::bool(true, origin), origin);
                self.go_to(verdict);
            }
            self.build_in(verdict);
            judge(self, next);
            self.build_in(next);
        }
        match children {
            [] => judge(self, branches.ways.failed),
            _ => self.next_tick(branches.top, origin),
        }
    }

    fn start_branches(&mut self, driver: Driver, count: usize, ways: Ways, origin: Origin) -> Branches {
        if count == 0 {
            return Branches { firsts: Vec::new(), top: self.enter_new_block(), ways, origin };
        }
        let (firsts, top) = (Vec::from_iter((0..count).map(|_| self.body.new_block())), self.body.new_block());
        self.body.leave(Timing::Branches(driver).exit(None, [&firsts[..], &[top]].concat(), origin), top);
        let [succeeded, failed] = [ways.succeeded, ways.failed]
            .map(|next| self.body.block_with(Timing::Release.exit(None, vec![next], origin)));
        Branches { firsts, top, ways: Ways { succeeded, failed }, origin }
    }

    fn pause(&mut self, branches: &Branches) -> BlockId {
        self.body.block_with(Timing::Pause.exit(None, vec![branches.top], branches.origin))
    }

    /// Goes on building at the start of that branch, and gives the ways out of it.
    fn tick(&mut self, branches: &Branches, position: usize, running: BlockId, then: Ways) -> Ways {
        let (origin, targets) = (branches.origin, vec![running, then.failed, then.succeeded]);
        self.body.leave(Timing::Tick(position as u32).exit(None, targets, origin), branches.firsts[position]);
        let [succeeded, failed] =
            [true, false].map(|result| self.body.block_with(Timing::Ended(result).exit(None, Vec::new(), origin)));
        Ways { succeeded, failed }
    }
}
