//! The nodes that have one child.

use super::Ways;
use crate::check::Checker;
use crate::graph::{Argument, FlowId, Parent};
use crate::ir::{Arithmetic, Compare, Exit, Expr, Op, Step, Type};
use crate::source::Origin;

impl Checker<'_> {
    pub(super) fn decorator(&mut self, kind: Parent, args: &[Argument], child: FlowId, ways: Ways, origin: Origin) {
        if matches!(kind, Parent::Timeout | Parent::Cooldown | Parent::Delay) {
            let [seconds] = self.node_arguments(kind, args, [("seconds", Type::DOUBLE, None)], origin);
            return self.timer(kind, seconds, child, ways, origin);
        }
        if matches!(kind, Parent::Repeat | Parent::Retry) {
            let times =
                (!args.is_empty()).then(|| self.node_arguments(kind, args, [("times", Type::INT, None)], origin));
            return self.repeat(times.map(|[times]| times), kind == Parent::Retry, child, ways, origin);
        }
        self.node_arguments(kind, args, [], origin);
        let ways = match kind {
            Parent::Invert => ways.swapped(),
            Parent::AlwaysSucceed => Ways::both(ways.succeeded),
            Parent::AlwaysFail => Ways::both(ways.failed),
            _ => {
                let (result, first) =
                    (self.lasting_variable("(result of once)", Type::INT, origin), self.body.new_block());
                let cases = vec![(1, ways.succeeded), (2, ways.failed)];
                self.body.leave(Exit::Switch { value: result.clone(), cases, otherwise: first }, first);
                self.ways_that_set(&result, [1, 2], ways)
            }
        };
        self.child(child, 0, ways);
    }

    /// The same ways, which first give a variable one number on success and the other on failure.
    pub(super) fn ways_that_set(&mut self, variable: &Expr, numbers: [u32; 2], ways: Ways) -> Ways {
        let [succeeded, failed] = [(ways.succeeded, numbers[0]), (ways.failed, numbers[1])].map(|(next, number)| {
            let block = self.body.block_with(Exit::Jump(next));
            self.body.push_to(block, Step::assign(variable.clone(), Expr::int(number, variable.origin)));
            block
        });
        Ways { succeeded, failed }
    }

    fn timer(&mut self, kind: Parent, seconds: Expr, child: FlowId, ways: Ways, origin: Origin) {
        let now = Expr::leaf(Op::Time, Type::DOUBLE, origin);
        let nearly_now = Expr::nearly_now(origin);
        let is_ahead = |deadline: &Expr| deadline.clone().compared(Compare::Greater, nearly_now.clone());
        let later = now.with(Arithmetic::Add, seconds);
        if kind == Parent::Cooldown {
            let deadline = self.lasting_variable("(end of cooldown)", Type::DOUBLE, origin);
            self.body.continue_if(is_ahead(&deadline).wrapped(Op::Not), ways.failed);
            let succeeded = self.body.block_with(Exit::Jump(ways.succeeded));
            self.body.push_to(succeeded, Step::assign(deadline, later));
            return self.child(child, 0, Ways { succeeded, ..ways });
        }
        let deadline = self.node_variable(&format!("(end of {})", kind.words()), later, origin);
        if kind == Parent::Timeout {
            return self.timeout(is_ahead(&deadline), child, ways, origin);
        }
        let (test, is_over) = (self.enter_new_block(), self.body.new_block());
        self.body.continue_if(is_ahead(&deadline), is_over);
        self.next_tick(test, origin);
        self.build_in(is_over);
        self.child(child, 0, ways);
    }

    /// A `retry` is a `repeat` with the results swapped.
    fn repeat(&mut self, times: Option<Expr>, is_retry: bool, child: FlowId, ways: Ways, origin: Origin) {
        let orient = |ways: Ways| if is_retry { ways.swapped() } else { ways };
        let left = times.map(|times| self.node_variable("(runs left)", times, origin));
        let go_on_if_any_left = |checker: &mut Self| {
            let is_any_left = left.clone().map(|left| left.is(Compare::Greater, 0));
            is_any_left.into_iter().for_each(|test| checker.body.continue_if(test, orient(ways).succeeded));
        };
        go_on_if_any_left(self);
        let (run, after_run) = (self.enter_new_block(), self.body.new_block());
        self.child(child, 0, orient(Ways { succeeded: after_run, ..orient(ways) }));
        self.build_in(after_run);
        left.iter().for_each(|left| self.assign(left.clone(), left.clone().plus(-1), origin));
        go_on_if_any_left(self);
        self.next_tick(run, origin);
    }
}
