//! Which calls are worth replacing with the callee's body. The code generator does the replacing.

use super::{Optimiser, blocks_in_loops};
use crate::ir::{Block, BlockId, Entry, Exit, Expr, FunctionId, Op, Program};

/// A callee of this many nodes is hardly larger than a call.
const SMALL_NODES: u64 = 50;
/// The most for a call in a loop, or a callee's only call.
const LARGE_NODES: u64 = 300;
/// The most that is added to one function of machine code.
const MAX_NODES_ADDED: u64 = 3000;
/// How many calls deep a small function is inlined into itself.
const RECURSIVE_LEVELS: u32 = 4;
const MAX_RECURSIVE_NODES_ADDED: u64 = 700;
const EARLY_RETURN_NODES: u64 = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub own_nodes: u64,
    pub has_loop: bool,
    /// With all that may be inlined into it.
    pub nodes: Option<u64>,
    calls_of_it: u32,
}

/// Where a call is.
#[derive(Clone, Copy, Default)]
pub(crate) struct CallSite {
    /// The function that is being compiled, unless it is an entry.
    pub unit: Option<FunctionId>,
    /// How many inlined calls it is inside.
    pub depth: u32,
    pub is_in_loop: bool,
}

pub(super) fn costs(program: &Program) -> Vec<Cost> {
    let mut costs = vec![Cost::default(); program.functions.len()];
    let callees: Vec<Vec<usize>> = (program.functions.iter())
        .map(|function| function.callees().iter().map(|callee| callee.function.0 as usize).collect())
        .collect();
    callees.iter().flatten().for_each(|&callee| costs[callee].calls_of_it += 1);
    for entry in &program.entries {
        let called = match *entry {
            Entry::Broadcast { script, handler } | Entry::Single { script, handler } => {
                Some(program.handler(script, handler).function)
            }
            Entry::Reenter(function) | Entry::Resume(function) => Some(function),
            Entry::Initialise { script } => program.scripts[script as usize].initialise,
            Entry::WriteKeys { .. } | Entry::Adapter { .. } | Entry::Invoker { .. } => None,
        };
        called.into_iter().for_each(|id| costs[id.0 as usize].calls_of_it += 1);
    }
    for (cost, function) in costs.iter_mut().zip(&program.functions) {
        (cost.own_nodes, cost.has_loop) = (function.node_count(), blocks_in_loops(function).contains(&true));
    }
    (0..costs.len()).for_each(|function| _ = weigh(program, &callees, &mut costs, function));
    costs
}

/// Linking has bounded how deep this goes.
fn weigh(program: &Program, callees: &[Vec<usize>], costs: &mut [Cost], function: usize) -> u64 {
    if let Some(nodes) = costs[function].nodes {
        return nodes;
    }
    let plain = callees[function].iter().filter(|&&callee| !program.functions[callee].facts.is_recursive);
    let inlined: u64 =
        plain.map(|&callee| weigh(program, callees, costs, callee)).filter(|&nodes| nodes <= LARGE_NODES).sum();
    *costs[function].nodes.insert(costs[function].own_nodes + inlined)
}

impl Optimiser<'_> {
    /// If a recursive function starts by testing whether to return at once: the test, whether it then holds, and the
    /// block that returns. Making the test before a call saves every call that is a leaf.
    pub fn early_return(&self, id: FunctionId) -> Option<(&Expr, bool, BlockId)> {
        let function = Some(self.program.function(id))
            .filter(|function| function.facts.is_recursive && function.native.is_none())?;
        (self.costs[id.0 as usize].own_nodes <= LARGE_NODES).then_some(())?;
        let Block { steps, exit: Exit::Branch { condition, then, otherwise }, .. } = &function.blocks[0] else {
            return None;
        };
        let is_small = |block: &Block| {
            let calls = block.inputs().any(|input| input.any(&|node| matches!(node.kind, Op::Call(_))));
            block.steps.is_empty() && block.node_count() <= EARLY_RETURN_NODES && !calls
        };
        let is_noticeable =
            condition.any(&|node| node.own_hazard(self.program.types(), &self.program.functions).is_some());
        let returns = |id: BlockId| matches!(function.block(id).exit, Exit::Return(_)) && is_small(function.block(id));
        let (holds, block) = [(true, *then), (false, *otherwise)].into_iter().find(|&(_, block)| returns(block))?;
        (steps.is_empty() && is_small(&function.blocks[0]) && !is_noticeable).then_some((condition, holds, block))
    }

    /// How many of its own calls deep a function is inlined into itself, if it is.
    pub fn levels_inlined(&self, id: FunctionId) -> Option<u32> {
        let site = CallSite { unit: Some(id), ..CallSite::default() };
        let function = self.program.function(id);
        let calls_itself = || function.callees().iter().any(|callee| callee.function == id);
        (function.facts.is_recursive && self.inlines(id, site, &mut 0) && calls_itself()).then_some(RECURSIVE_LEVELS)
    }

    /// `nodes_added` counts what has been inlined into the same function of machine code.
    pub fn inlines(&self, callee: FunctionId, site: CallSite, nodes_added: &mut u64) -> bool {
        let (cost, function) = (&self.costs[callee.0 as usize], self.program.function(callee));
        let nodes = cost.nodes.unwrap_or(u64::MAX);
        let is_worth_it = if function.facts.is_recursive {
            let has_room = site.depth < RECURSIVE_LEVELS && *nodes_added + nodes <= MAX_RECURSIVE_NODES_ADDED;
            site.unit == Some(callee) && nodes <= SMALL_NODES && has_room
        } else if function.native.is_some() || site.unit.is_none() && cost.has_loop {
            // A native's body may never run, and an entry has its own values to keep in registers.
            false
        } else {
            nodes <= if site.is_in_loop || cost.calls_of_it == 1 { LARGE_NODES } else { SMALL_NODES }
        };
        let inlines = self.may_inline && is_worth_it && *nodes_added + nodes <= MAX_NODES_ADDED;
        *nodes_added += if inlines { cost.own_nodes } else { 0 };
        inlines
    }
}
