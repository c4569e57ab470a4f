//! A quick version of a counted loop: unrolled, and without the checks that one test before it can make for all passes.
//!
//! The loop as written stays. It runs if that test fails, so every fault and the end of the budget come just where they
//! would have, and it runs the passes that are too few for a whole round.

use super::counting::Counting;
use super::effects::Effects;
use super::indexes::Indexes;
use super::loops::Loop;
use super::wide;
use crate::ir::{
    Action, Arithmetic, Block, BlockId, Callee, Compare, Exit, Expr, Function, LocalKind, Op, Program, Step, Type,
};

/// A larger loop is not copied.
const MAX_LOOP_NODES: u64 = 200;
/// Unrolling makes a round of about this many nodes.
const ROUND_NODES: u64 = 120;
const MAX_PASSES_IN_ROUND: u64 = 4;
/// A loop with a longer step is not unrolled, which keeps the offsets of its items small.
const MAX_UNROLLED_STEP: u64 = 1 << 16;

struct Quick<'a> {
    inner: &'a Loop,
    counting: &'a Counting,
    indexes: Indexes<'a>,
    /// The counter of the round's first pass, as a `long`, which cannot overflow.
    counter: Expr,
    /// The most that a pass spends, if that is known.
    cost: Option<u64>,
}

pub(super) fn add_quick_version(program: &Program, function: &mut Function, inner: &Loop) {
    let nodes: u64 = inner.blocks.iter().map(|&block| function.block(block).node_count()).sum();
    if nodes > MAX_LOOP_NODES || inner.steps(function).any(is_slow) {
        return;
    }
    let effects = Effects::of(program, function, inner);
    let Some(counting) = Counting::of(function, inner, &effects) else { return };
    let (indexes, cost) = (Indexes::of(program, function, inner, &effects, &counting), cost(program, function, inner));
    // A function may yet be inlined, and its size is not among the nodes. A native with no body is only a call.
    let has_body = |callee: Callee| !program.function(callee.function).blocks.is_empty();
    let calls = inner.steps(function).any(|step| step.callee().is_some_and(has_body))
        || inner.inputs(function).any(|input| input.any(&|node| matches!(node.kind, Op::Call(to) if has_body(to))));
    let step = counting.step.as_whole().filter(|step| step.unsigned_abs() <= MAX_UNROLLED_STEP);
    let unrolled = (ROUND_NODES / nodes).clamp(1, MAX_PASSES_IN_ROUND);
    let passes = if calls || step.is_none() { 1 } else { 1 << unrolled.ilog2() };
    if indexes.is_empty() && (passes == 1 || cost.is_none()) {
        return;
    }
    let counter = function.add_local(LocalKind::Register, Type::LONG, counting.counter.origin);
    let quick = Quick { inner, counting: &counting, indexes, counter, cost };
    let (before, passes, after, first_block) = match quick.widened(program, function, &effects) {
        Some(round) => {
            let block = function.add_block(round.steps, Exit::Jump(BlockId(function.blocks.len() as u32 + 1)));
            (round.before, wide::PASSES_IN_ROUND, round.after, block)
        }
        None => {
            let first_block = BlockId(function.blocks.len() as u32);
            for pass in 0..passes {
                let copy = quick.pass(function, pass * step.unwrap_or(0));
                function.blocks.extend(copy);
            }
            (Vec::new(), passes, Vec::new(), first_block)
        }
    };
    quick.close(function, first_block, passes, [before, after]);
}

/// Next to these, the checks cost nothing.
fn is_slow(step: &Step) -> bool {
    let joins_text = matches!(step.kind, Action::Print(_)) && step.args.len() > 1;
    joins_text || matches!(step.kind, Action::Emit(_) | Action::Spawn { .. } | Action::Despawn(_))
}

fn cost(program: &Program, function: &Function, inner: &Loop) -> Option<u64> {
    let spends = |node: &Expr| program.spends(node);
    let mut total = (!inner.inputs(function).any(|input| input.any(&spends))).then_some(0)?;
    for step in inner.steps(function) {
        match step.kind {
            Action::Spend(units) => total += units,
            _ if program.step_spends(step) => return None,
            _ => {}
        }
    }
    // More could overflow, times the passes.
    Some(total).filter(|total| (1..1 << 24).contains(total))
}

impl Quick<'_> {
    fn widened(&self, program: &Program, function: &mut Function, effects: &Effects<'_>) -> Option<wide::Round> {
        let is_straight = self.counting.test == self.inner.head() && self.counting.step.as_whole() == Some(1);
        let pass = |ahead: i64| self.pass(function, ahead).swap_remove(0).steps;
        let passes = is_straight.then(|| wide::FIRST_PASSES.map(pass))?;
        wide::widen(program, function, self.inner, effects, &self.counter, passes)
    }

    /// The blocks of one pass, to be added at the end of the function. They lead on to the block after them.
    fn pass(&self, function: &Function, ahead: i64) -> Vec<Block> {
        let Counting { counter, test, steps_in_pass, advance, .. } = self.counting;
        let copied: Vec<BlockId> = self.inner.blocks.iter().copied().filter(|&block| Some(block) != *advance).collect();
        let new_id = |position: usize| BlockId((function.blocks.len() + position) as u32);
        let copy = |&id: &BlockId| {
            let mut block = function.block(id).clone();
            block.exit.retarget(|target| copied.iter().position(|&own| own == target).map_or(target, new_id));
            if id == *test {
                block.steps.truncate(*steps_in_pass);
                block.exit = Exit::Jump(new_id(copied.len()));
            }
            block.inputs_mut().for_each(|input| self.indexes.drop_checks(input, &self.counter, ahead));
            for step in block.steps.iter_mut().filter(|_| self.cost.is_some()) {
                if let Action::Spend(units) = step.kind {
                    step.kind = Action::Debit(units);
                }
            }
            block
        };
        let mut blocks: Vec<Block> = copied.iter().map(copy).collect();
        blocks[0].steps.insert(0, Step::assign(counter.clone(), self.counter.clone().converted(Type::INT).plus(ahead)));
        blocks
    }

    /// Adds the end of a round, and the ways into the quick version and back out of it.
    fn close(&self, function: &mut Function, round: BlockId, passes: i64, [before, mut after]: [Vec<Step>; 2]) {
        let (counting, counter) = (self.counting, &self.counter);
        let (step, last) = (counting.step.clone().converted(Type::LONG), &counting.last);
        let last_start = function.add_local(LocalKind::Register, Type::LONG, counter.origin);
        let has_round = counter.clone().compared(counting.not_beyond(), last_start.clone());
        let next = Step::assign(counter.clone(), counter.clone().with(Arithmetic::Add, step.clone().times(passes)));
        let leave = BlockId(function.blocks.len() as u32 + 1);
        function.add_block(vec![next], Exit::Branch { condition: has_round.clone(), then: round, otherwise: leave });

        // The loop's own test decides what follows the last pass.
        let latest = counter.clone().with(Arithmetic::Subtract, step.clone()).converted(Type::INT);
        let Block { steps, mut exit, .. } = function.block(counting.test).clone();
        after.push(Step::assign(counting.counter.clone(), latest));
        after.extend_from_slice(&steps[counting.steps_in_pass..]);
        exit.retarget(|target| if Some(target) == counting.advance { BlockId(leave.0 + 1) } else { target });
        function.add_block(after, exit);
        function.blocks.extend(counting.advance.map(|advance| function.block(advance).clone()));

        let [low, high] = if counting.rises { [counter, last] } else { [last, counter] };
        let affords = self.cost.map(|cost| {
            let most = high.clone().with(Arithmetic::Subtract, low.clone()).plus(1).times(cost as i64);
            most.compared(Compare::LessOrEqual, Expr::leaf(Op::BudgetLeft, Type::LONG, counter.origin))
        });
        let rises = counting.step.as_whole().is_none().then(|| step.clone().compared(Compare::Greater, step.number(0)));
        let condition =
            rises.into_iter().chain(self.indexes.guards(counter, last)).chain(affords).fold(has_round, Expr::and);
        let entrance = function.block_mut(self.inner.entrance);
        entrance.steps.push(Step::assign(counter.clone(), counting.counter.clone().converted(Type::LONG)));
        entrance.steps.push(Step::assign(last_start, last.clone().with(Arithmetic::Subtract, step.times(passes - 1))));
        entrance.steps.extend(before);
        entrance.exit = Exit::Branch { condition, then: round, otherwise: self.inner.head() };
    }
}
