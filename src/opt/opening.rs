//! The tests that a handler opens with, which can join its filter: `if … { return }`, or an `if` around its body.
//!
//! The body keeps them, so a filter only ever turns away an instance that would have returned having done nothing.

use super::filter::split;
use crate::ir::{Block, Exit, Expr, Function, LocalId, Op, Types};

/// More would seldom turn any instance away.
pub(crate) const MAX_TESTS: usize = 16;

/// The conditions that must all hold for a handler to do anything. Each reads only the event, params and `self`.
pub(crate) fn tests(types: &Types, functions: &[Function], handler: &Function) -> Vec<Expr> {
    let only_returns = |block: &Block| block.steps.is_empty() && matches!(block.exit, Exit::Return(None));
    let (mut conditions, mut block) = (Vec::new(), &handler.blocks[0]);
    while let (Exit::Branch { condition, then, otherwise }, []) = (&block.exit, &block.steps[..]) {
        let wanted = only_returns(handler.block(*otherwise));
        if conditions.len() >= MAX_TESTS || !wanted && !only_returns(handler.block(*then)) {
            break;
        }
        split(condition, wanted, &mut conditions);
        block = handler.block(if wanted { *then } else { *otherwise });
    }
    steady_tests(types, functions, conditions.into_iter(), &|local| local == LocalId(0) && handler.param_count > 0)
}

/// Of conditions that must all be as given, the parts that nothing noticeable comes before, and that no handler changes.
pub(crate) fn steady_tests<'a>(
    types: &Types,
    functions: &[Function],
    conditions: impl Iterator<Item = (&'a Expr, bool)>,
    is_steady: &dyn Fn(LocalId) -> bool,
) -> Vec<Expr> {
    let mut parts = Vec::new();
    conditions.for_each(|(condition, wanted)| split(condition, wanted, &mut parts));
    let is_noticeable = |node: &Expr| node.own_hazard(types, functions).is_some();
    let can_change = |node: &Expr| match node.kind {
        Op::Local(local) => !is_steady(local),
        _ => {
            matches!(node.kind, Op::Var(_) | Op::Global(_) | Op::Exists | Op::Call(_)) || node.scratch_bytes(types) > 0
        }
    };
    (parts.into_iter().take(MAX_TESTS))
        .take_while(|(condition, _)| !condition.any(&is_noticeable))
        .filter(|(condition, _)| !condition.any(&can_change))
        .map(|(condition, wanted)| if wanted { condition.clone() } else { condition.clone().wrapped(Op::Not) })
        .collect()
}
