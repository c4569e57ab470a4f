//! Charging the budget for long stretches of code, so that no unit of it buys more than a bounded time.

use crate::ir::{Action, BlockId, Callee, Exit, Expr, Function, Op, Step, Timing};
use crate::source::Origin;
use petgraph::graphmap::DiGraphMap;

/// This many IR nodes, run with no other charge between them, cost one unit.
const NODES_PER_UNIT: u64 = 1024;
/// What a wait, the start or end of a track, or a `defer` is compiled to.
const NODES_PER_TIMED_EXIT: u64 = 16;

/// Adds the charges, and gives the most nodes that a call may have run since its last. `unpaid_by` gives that for
/// each callee. The nodes of an event's handler outside its loops run only once, and are free.
pub(super) fn charge(function: &mut Function, is_handler: bool, unpaid_by: &dyn Fn(Callee) -> u64) -> u64 {
    let successors = function.successors();
    let is_free = if is_handler { outside_loops(&successors) } else { vec![false; successors.len()] };
    let (mut carried, mut unpaid_at_return) = (vec![0; successors.len()], 0);
    let mut follows_defer = vec![false; successors.len()];
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let (own, mut unpaid) = (u64::from(!is_free[index]), carried[index]);
        let weigh = |inputs: &[Expr]| {
            let mut nodes = own;
            for input in inputs {
                input.visit(&mut |node| {
                    nodes += own + if let Op::Call(callee) = node.kind { unpaid_by(callee) } else { 0 }
                });
            }
            nodes
        };
        for step in std::mem::take(&mut block.steps) {
            unpaid = match step.kind {
                Action::Spend(_) => 0,
                Action::Call(callee) => unpaid + weigh(&step.args) + unpaid_by(callee),
                _ => unpaid + weigh(&step.args),
            };
            block.steps.extend(toll(&mut unpaid, step.origin).into_iter().chain([step]));
        }
        if let Some(input) = block.exit.input() {
            unpaid += weigh(std::slice::from_ref(input));
            block.steps.extend(toll(&mut unpaid, input.origin));
        }
        if let Some(timed) = block.exit.as_timed() {
            let (origin, is_end) = (timed.origin, timed.kind == Timing::End);
            let after_defer = (timed.kind == Timing::Defer).then(|| timed.after());
            unpaid += own * NODES_PER_TIMED_EXIT;
            block.steps.extend(toll(&mut unpaid, origin));
            // Tracks and `defer`s all run, one after another, and their blocks follow one another too.
            if let Some(next) = carried.get_mut(index + 1).filter(|_| is_end) {
                *next = if follows_defer[index + 1] { unpaid + *next } else { unpaid.max(*next) };
            }
            // What follows pays for a short `defer`, so that it runs even with no budget left.
            if let Some(BlockId(after)) = after_defer {
                (follows_defer[after as usize], carried[after as usize]) = (true, unpaid.max(carried[after as usize]));
                continue;
            }
        }
        if matches!(block.exit, Exit::Return(_)) {
            unpaid_at_return = unpaid.max(unpaid_at_return);
        }
        // What goes back round a loop is dropped, since each pass has paid already.
        successors[index].iter().for_each(|&next| carried[next] = unpaid.max(carried[next]));
    }
    unpaid_at_return
}

fn toll(unpaid: &mut u64, origin: Origin) -> Option<Step> {
    (*unpaid >= NODES_PER_UNIT)
        .then(|| Step::plain(Action::Spend(std::mem::take(unpaid) / NODES_PER_UNIT), Vec::new(), origin))
}

fn outside_loops(successors: &[Vec<usize>]) -> Vec<bool> {
    let edges = successors.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
    let (graph, mut is_outside) = (DiGraphMap::<usize, ()>::from_edges(edges), vec![true; successors.len()]);
    for group in petgraph::algo::kosaraju_scc(&graph) {
        let is_loop = group.len() > 1 || graph.contains_edge(group[0], group[0]);
        group.into_iter().for_each(|block| is_outside[block] = !is_loop);
    }
    is_outside
}
