//! What an instance must pass for an event to end one of a machine's waits, or to start it, as tests that can be batched.

use super::machine::Machine;
use super::{Lowering, key};
use crate::ir::{Compare, Expr, LocalId, LocalKind, Op, Timing};
use crate::opt::opening::{self, MAX_TESTS};

impl Machine<'_> {
    /// The machine makes the exact tests itself, so these may let more through.
    pub(super) fn prefilter(&self, lowering: &Lowering<'_>, event: u32, waits: &[usize], is_own: bool) -> Vec<Expr> {
        if !lowering.program.manifest.events[event as usize].kind.is_broadcast() {
            return Vec::new();
        }
        let steady = |filter: Option<Expr>, is_steady: &dyn Fn(LocalId) -> bool| {
            let conditions = filter.iter().map(|filter| (filter, true));
            opening::steady_tests(lowering.types, &lowering.program.functions, conditions, is_steady)
        };
        let is_key = |local: LocalId| {
            let (is_kept, local) = (self.rooms.kept[local.0 as usize].is_some(), self.handler.local(local));
            is_kept && local.kind == LocalKind::Fixed && !lowering.types.is_aggregate(local.ty)
        };
        let of_wait = |&wait: &usize| {
            let mut tests = steady(self.filter_of(wait), &is_key);
            tests.iter_mut().for_each(|test| test.visit_mut(&mut |node| self.read_from_keys(node)));
            tests.insert(
                0,
                key(&self.slot_of(wait).point, self.handler.origin).is(Compare::Equal, self.waiting_at(wait)),
            );
            tests
        };
        let own = is_own.then(|| steady(self.handler.filter.clone(), &|_| true));
        any_of(waits.iter().map(of_wait).chain(own).collect())
    }

    /// The `where` of a `wait for`, unless it needs steps.
    fn filter_of(&self, wait: usize) -> Option<Expr> {
        let block = self.handler.block(self.exit_of(wait).after());
        block.exit.as_timed().filter(|timed| timed.kind == Timing::Test && block.steps.is_empty())?.input.clone()
    }

    fn read_from_keys(&self, node: &mut Expr) {
        match self.kept(node) {
            Some(kept) => *node = key(kept, node.origin),
            None if node.kind == Op::Heard => node.kind = Op::Local(LocalId(0)),
            None => {}
        }
    }
}

/// Tests that hold if all those of any one way do. What the ways share stands alone, so that it can be looked up.
fn any_of(mut ways: Vec<Vec<Expr>>) -> Vec<Expr> {
    let has = |way: &[Expr], test: &Expr| way.iter().any(|own| own.is_same_as(test));
    let mut tests: Vec<Expr> = ways[0].iter().filter(|test| ways.iter().all(|way| has(way, test))).cloned().collect();
    ways.iter_mut().for_each(|way| way.retain(|test| !has(&tests, test)));
    let rest: Option<Vec<Expr>> = ways.into_iter().map(|way| way.into_iter().reduce(Expr::and)).collect();
    tests.extend(rest.filter(|rest| rest.len() <= MAX_TESTS).and_then(|rest| rest.into_iter().reduce(Expr::or)));
    tests
}
