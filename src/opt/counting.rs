//! Recognising a loop that counts an `int` towards a fixed end, however it was written.

use super::effects::Effects;
use super::loops::Loop;
use crate::ir::{Arithmetic, BlockId, Compare, Exit, Expr, Function, LocalKind, Op, Type};

/// After a pass, the loop is sure to go on if the counter plus the step is not beyond `last`.
pub(super) struct Counting {
    pub counter: Expr,
    /// Fixed for the loop. Unless it is a constant, all this holds only if it is above zero.
    pub step: Expr,
    pub rises: bool,
    /// A `long` that is fixed for the loop.
    pub last: Expr,
    /// The block that ends in the test, and how many of its steps come before the counter advances.
    pub test: BlockId,
    pub steps_in_pass: usize,
    /// The block that advances the counter, if that comes after the test.
    pub advance: Option<BlockId>,
}

impl Counting {
    pub fn of(function: &Function, inner: &Loop, effects: &Effects<'_>) -> Option<Counting> {
        let latch = inner.only_way_to(function, inner.head())?;
        let (counter, next) = function.block(latch).steps.last()?.as_assignment()?;
        let step = match (&next.kind, &next.args[..]) {
            (Op::Arithmetic(Arithmetic::Add), [old, step]) if old.is_same_as(counter) => step.clone(),
            (Op::Arithmetic(Arithmetic::Subtract), [old, step]) if old.is_same_as(counter) => {
                step.number(step.as_whole()?.checked_neg().filter(|&step| step <= i32::MAX.into())?)
            }
            _ => return None,
        };
        let is_plain = counter.ty == Type::INT && function.local(counter.as_local()?).kind == LocalKind::Var;
        if !is_plain || effects.writers_of(counter)?.count() != 1 || !effects.is_invariant(&step) {
            return None;
        }
        let (test, advance) = match function.block(latch).exit {
            Exit::Jump(_) if function.block(latch).steps.len() == 1 && latch != inner.head() => {
                (inner.only_way_to(function, latch)?, Some(latch))
            }
            _ => (latch, None),
        };
        let Exit::Branch { condition, then, otherwise } = &function.block(test).exit else { return None };
        if *then != advance.unwrap_or(inner.head()) || inner.blocks.contains(otherwise) || step.as_whole() == Some(0) {
            return None;
        }
        let rises = step.as_whole().is_none_or(|step| step > 0);
        let next = if advance.is_some() { next } else { counter };
        let last = Test { effects, counter, next, step: &step, rises }.last(condition)??;
        let steps_in_pass = function.block(test).steps.len() - usize::from(advance.is_none());
        Some(Counting { counter: counter.clone(), step, rises, last, test, steps_in_pass, advance })
    }

    /// The test that one value is not beyond another.
    pub fn not_beyond(&self) -> Compare {
        if self.rises { Compare::LessOrEqual } else { Compare::GreaterOrEqual }
    }
}

struct Test<'a> {
    effects: &'a Effects<'a>,
    counter: &'a Expr,
    /// What the counter will be in the next pass.
    next: &'a Expr,
    step: &'a Expr,
    rises: bool,
}

impl Test<'_> {
    /// The last value for `next` that is sure to pass a condition: `Some(None)` for any that does not overflow.
    fn last(&self, condition: &Expr) -> Option<Option<Expr>> {
        let direction = if self.rises { 1 } else { -1 };
        match (&condition.kind, &condition.args[..]) {
            (Op::Choice, [rises, rising, _]) => {
                let expected = self.step.clone().compared(Compare::Greater, self.step.number(0));
                (self.rises && rises.is_same_as(&expected)).then(|| self.last(rising))?
            }
            (Op::And, [first, second]) => match (self.last(first)?, self.last(second)?) {
                (None, last) | (last, None) => Some(last),
                _ => None,
            },
            (Op::Compare(test), [value, end]) => {
                let short = match if self.rises { *test } else { test.mirrored() } {
                    Compare::Less => direction,
                    Compare::LessOrEqual => 0,
                    _ => return None,
                };
                let is_before_step = value.is_same_as(self.counter) && !value.is_same_as(self.next);
                if is_before_step && end.is_same_as(self.next) {
                    return Some(None);
                }
                let is_known = value.is_same_as(self.next) || is_before_step && short != 0;
                // A counter that is to reach the end has been short of it, whatever the step.
                let short = if is_before_step { 0 } else { short };
                (is_known && self.effects.is_invariant(end))
                    .then(|| Some(end.clone().converted(Type::LONG).plus(-short)))
            }
            _ => None,
        }
    }
}
