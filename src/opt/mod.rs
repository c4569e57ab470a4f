//! What makes generated code faster without changing what it means. The interpreter uses none of it.
//!
//! The passes here rewrite a function's loops. None changes a frame's layout, or which faults are reported and where.

mod counting;
mod effects;
pub(crate) mod filter;
mod helpers;
mod indexes;
mod inlining;
mod loops;
pub(crate) mod opening;
mod promotion;
mod versions;
mod wide;

pub(crate) use inlining::CallSite;
pub(crate) use loops::blocks_in_loops;

use crate::ir::{Function, FunctionId, Program, tidied};
use cuewire_runtime::internal::abi::{MAX_RECURSION, STACK_BYTES};
use std::sync::OnceLock;

/// The loops of a larger function stay as they are, since some passes take time by the square of its size.
const MAX_NODES_IMPROVED: u64 = 2000;

/// What is known about a whole program. Threads share it.
pub(crate) struct Optimiser<'a> {
    program: &'a Program,
    costs: Vec<inlining::Cost>,
    helpers: Vec<OnceLock<Option<Function>>>,
    improved: Vec<OnceLock<Option<Function>>>,
    /// If not, a recursive call need not check for room on the data stack.
    pub can_fill_stack: bool,
    may_inline: bool,
}

impl<'a> Optimiser<'a> {
    pub fn new(program: &'a Program) -> Optimiser<'a> {
        let most = |only_recursive: bool| {
            let all = program.functions.iter().filter(|function| function.facts.is_recursive || !only_recursive);
            all.map(|function| u64::from(function.facts.stack_bytes)).max().unwrap_or(0)
        };
        Optimiser {
            program,
            may_inline: true,
            costs: inlining::costs(program),
            helpers: program.functions.iter().map(|_| OnceLock::new()).collect(),
            improved: program.functions.iter().map(|_| OnceLock::new()).collect(),
            can_fill_stack: most(false) + most(true) * u64::from(MAX_RECURSION) > STACK_BYTES.into(),
        }
    }

    /// For a function whose machine frame inlining would make too large.
    pub fn without_inlining(program: &'a Program) -> Optimiser<'a> {
        Optimiser { may_inline: false, ..Optimiser::new(program) }
    }

    /// A function with its loops rewritten, unless there is nothing to rewrite. Any of its locals may be assigned in
    /// several places.
    pub fn improved(&self, id: FunctionId) -> Option<&Function> {
        let (function, cost) = (self.program.function(id), &self.costs[id.0 as usize]);
        let is_worth_it = cost.has_loop && cost.own_nodes <= MAX_NODES_IMPROVED;
        self.improved[id.0 as usize].get_or_init(|| is_worth_it.then(|| improve(self, function))).as_ref()
    }
}

fn improve(optimiser: &Optimiser<'_>, function: &Function) -> Function {
    let (program, mut function) = (optimiser.program, function.clone());
    loops::rotate(&mut function);
    if optimiser.may_inline {
        optimiser.write_out_helpers(&mut function, true);
    }
    for blocks in loops::innermost(&function) {
        let inner = loops::Loop::new(&mut function, blocks);
        promotion::promote(program, &mut function, &inner);
        versions::add_quick_version(program, &mut function, &inner);
    }
    function.blocks = tidied(std::mem::take(&mut function.blocks));
    function
}
