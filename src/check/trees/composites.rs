//! The nodes that choose among several children.

use super::Ways;
use crate::check::Checker;
use crate::check::declarations::Param;
use crate::graph::{Argument, Arm, DataId, FlowId, Parent, Word};
use crate::ir::{Action, Arithmetic, BlockId, Builtin, Compare, Exit, Expr, Op, Scalar, Type};
use crate::source::Origin;
use std::collections::HashMap;

/// So that a sum of weights is finite.
const MAX_WEIGHT: f32 = 1e30;

impl Checker<'_> {
    pub(super) fn composite(
        &mut self,
        kind: Parent,
        args: &[Argument],
        children: &[FlowId],
        ways: Ways,
        origin: Origin,
    ) {
        if kind == Parent::Parallel {
            let defaults = [("successes", children.len() as u32), ("failures", 1)];
            let params = defaults.map(|(name, count)| (name, Type::INT, Some(Expr::int(count, origin))));
            let wanted = self.node_arguments(kind, args, params, origin);
            if wanted[0].as_whole() > Some(children.len() as i64) {
                let message = format!("this can never succeed, since it has only {} to run", children.len());
                self.report.warning("unreachable_code", wanted[0].origin, message);
            }
            return self.parallel(wanted, children, ways, origin);
        }
        self.node_arguments(kind, args, [], origin);
        match kind {
            Parent::ReactiveSequence => self.reactive(children, false, ways, origin),
            Parent::ReactiveSelector => self.reactive(children, true, ways, origin),
            Parent::MemorySequence => self.memory_sequence(children, ways, origin),
            _ => {
                let orient = |ways: Ways| if kind == Parent::Selector { ways.swapped() } else { ways };
                for (position, &child) in children.iter().enumerate() {
                    let next = self.body.new_block();
                    self.child(child, position, orient(Ways { succeeded: next, ..orient(ways) }));
                    self.build_in(next);
                }
                self.go_to(orient(ways).succeeded);
            }
        }
    }

    /// Each is evaluated once, as the node starts.
    pub(super) fn node_arguments<const COUNT: usize>(
        &mut self,
        kind: Parent,
        args: &[Argument],
        params: [(&str, Type, Option<Expr>); COUNT],
        origin: Origin,
    ) -> [Expr; COUNT] {
        let params = params.map(|(name, ty, default)| Param::plain(name, ty, default));
        let mut fixed = params.each_ref().map(|param| Expr::leaf(Op::Zero, param.ty, origin));
        let name = Word { text: kind.words().into(), origin };
        if let Some((mut values, order)) = self.arguments(&name, args, &params, None, origin) {
            order.into_iter().for_each(|at| fixed[at as usize] = self.snapshot(values[at as usize].take()));
        }
        fixed
    }

    pub(super) fn switch(&mut self, value: DataId, arms: &[Arm], is_reactive: bool, ways: Ways, origin: Origin) {
        if is_reactive {
            return self.reactive_switch(value, arms, ways, origin);
        }
        let value = self.value_of(value, None);
        for (position, (child, block)) in
            self.switch_to_children(value, arms, ways.failed, origin).into_iter().enumerate()
        {
            self.build_in(block);
            self.child(child, position, ways);
        }
    }

    /// Ends the current block, and gives each child with the block that its arms lead to.
    pub(super) fn switch_to_children(
        &mut self,
        value: Expr,
        arms: &[Arm],
        otherwise: BlockId,
        origin: Origin,
    ) -> Vec<(FlowId, BlockId)> {
        let (mut children, mut blocks) = (Vec::new(), HashMap::new());
        for (arm, block) in arms.iter().zip(self.switch_on(value, arms, otherwise, origin)) {
            let first = *blocks.entry(arm.body).or_insert(block);
            if first == block {
                children.push((arm.body, block));
            } else {
                self.build_in(block);
                self.go_to(first);
            }
        }
        children
    }

    /// One random number chooses among the children that are left, and one that has been tried weighs nothing.
    pub(super) fn random_selector(&mut self, children: &[(Option<DataId>, FlowId)], ways: Ways, origin: Origin) {
        let float = |value: f32| Expr::scalar(Scalar::Float(value), origin);
        let bounded =
            |built_in: Builtin, args: [Expr; 2]| Expr::new(Op::Builtin(built_in), args.into(), Type::FLOAT, origin);
        let weight = |&(weight, child): &(Option<DataId>, FlowId)| {
            let weight = weight.map_or(float(1.0), |weight| self.value_of(weight, Some(Type::FLOAT)));
            let weight = self.fold(bounded(Builtin::Max, [float(0.0), weight]));
            let weight = self.fold(bounded(Builtin::Min, [weight, float(MAX_WEIGHT)]));
            // Then a reload has it, whichever child is running.
            let variable = self.lasting_variable("(weight)", Type::FLOAT, self.graph[child].origin);
            self.assign(variable.clone(), weight, origin);
            variable
        };
        let weights: Vec<Expr> = children.iter().map(weight).collect();
        let is_positive = |value: &Expr| value.clone().compared(Compare::Greater, float(0.0));

        let draw = self.enter_new_block();
        let left = self.node_variable("", float(0.0), origin);
        weights
            .iter()
            .for_each(|weight| self.assign(left.clone(), left.clone().with(Arithmetic::Add, weight.clone()), origin));
        self.body.continue_if(is_positive(&left), ways.failed);
        self.emit(Action::Spend(1), Vec::new(), origin);
        self.assign(
            left.clone(),
            left.clone().with(Arithmetic::Multiply, Expr::leaf(Op::Effect(Action::Random), Type::FLOAT, origin)),
            origin,
        );
        // The last that starts at the number or before it, so that rounding cannot leave none.
        let chosen = self.node_variable("", Expr::int(0, origin), origin);
        for (position, weight) in (0..).zip(&weights) {
            let starts_before = left.clone().compared(Compare::GreaterOrEqual, float(0.0));
            let options = vec![is_positive(weight).and(starts_before), Expr::int(position, origin), chosen.clone()];
            self.assign(chosen.clone(), Expr::new(Op::Choice, options, Type::INT, origin), origin);
            self.assign(left.clone(), left.clone().with(Arithmetic::Subtract, weight.clone()), origin);
        }
        let blocks = self.branch_by_position(chosen, children.len(), ways.failed);
        for (position, (&(_, child), weight)) in children.iter().zip(weights).enumerate() {
            self.build_in(blocks[position]);
            self.assign(weight, float(0.0), origin);
            self.child(child, position, Ways { failed: draw, ..ways });
        }
    }

    /// Each child has a mark of its own, which follows it through a reload.
    fn memory_sequence(&mut self, children: &[FlowId], ways: Ways, origin: Origin) {
        let mark = |&child: &FlowId| self.lasting_variable("(child has begun)", Type::INT, self.graph[child].origin);
        let marks: Vec<Expr> = children.iter().map(mark).collect();
        let blocks: Vec<BlockId> = children.iter().map(|_| self.body.new_block()).chain([ways.succeeded]).collect();
        marks
            .iter()
            .zip(&blocks)
            .for_each(|(mark, &block)| self.body.continue_if(mark.clone().is(Compare::Equal, 0), block));
        self.go_to(blocks[0]);
        for (position, (&child, mark)) in children.iter().zip(marks).enumerate() {
            self.build_in(blocks[position]);
            self.assign(mark.clone(), Expr::int(1, origin), origin);
            let ways = self.ways_that_set(&mark, [0, 0], Ways { succeeded: blocks[position + 1], ..ways });
            self.child(child, position, ways);
        }
    }

    fn branch_by_position(&mut self, value: Expr, count: usize, otherwise: BlockId) -> Vec<BlockId> {
        let blocks: Vec<BlockId> = (0..count).map(|_| self.body.new_block()).collect();
        self.body.leave_for_good(Exit::Switch { value, cases: (0..).zip(blocks.clone()).collect(), otherwise });
        blocks
    }
}
