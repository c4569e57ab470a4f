//! Keeping generated code within a known share of its host's stack.

use super::{Compiled, Unit};
use crate::ir::Program;
use crate::limits::MAX_MACHINE_STACK_BYTES;
use cuewire_runtime::internal::abi::MAX_RECURSION;
use petgraph::graph::{DiGraph, NodeIndex};

const PAST_THE_LIMIT: &str = "of the game's stack; split its longest expressions with `let`";

/// Whether an error is the refusal that `check` gives.
pub(crate) fn is_past_stack_limit(error: &str) -> bool {
    error.ends_with(PAST_THE_LIMIT)
}

/// A function whose machine frame is larger than this is compiled again with nothing inlined, and then with its locals on
/// the data stack.
pub(super) fn frame_allowance(program: &Program, unit: &Unit) -> u32 {
    match *unit {
        Unit::Function(id) if program.function(id).facts.is_recursive => 256,
        Unit::Function(_) | Unit::Entry(_) => 2048,
        _ => u32::MAX,
    }
}

/// Refuses a program whose deepest calls could take more of the host's stack than it has been told to expect.
pub(super) fn check(program: &Program, compiled: &[Compiled]) -> Result<(), String> {
    let mut graph = DiGraph::<Option<&Compiled>, ()>::new();
    let last_number = compiled.iter().filter_map(|unit| unit.unit.number(program)).max();
    (0..=last_number.unwrap_or(0)).for_each(|_| _ = graph.add_node(None));
    for unit in compiled {
        let node = unit.unit.number(program).map_or_else(|| graph.add_node(None), NodeIndex::from);
        graph[node] = Some(unit);
        unit.callees().for_each(|callee| _ = graph.add_edge(node, NodeIndex::from(callee), ()));
    }
    // For each unit and all below it: the deepest chain of plain frames, and the largest recursive frame.
    let mut below = vec![(0, 0); graph.node_count()];
    for group in petgraph::algo::kosaraju_scc(&graph) {
        let callees = group.iter().flat_map(|&node| graph.neighbors(node)).map(|callee| below[callee.index()]);
        let (mut chain, mut recursive) =
            callees.fold((0, 0), |most, callee| (callee.0.max(most.0), callee.1.max(most.1)));
        for unit in group.iter().filter_map(|&node| graph[node]) {
            match unit.unit {
                Unit::Function(id) | Unit::Trunk(id, _) if program.function(id).facts.is_recursive => {
                    recursive = recursive.max(u64::from(unit.frame_bytes))
                }
                Unit::Piece(id, ..) if program.function(id).facts.is_recursive => {
                    let trunk = graph[NodeIndex::from(id.0)].map_or(0, |trunk| trunk.frame_bytes);
                    recursive = recursive.max(u64::from(trunk + unit.frame_bytes))
                }
                _ => chain += u64::from(unit.frame_bytes),
            }
            if chain + recursive * u64::from(MAX_RECURSION) > MAX_MACHINE_STACK_BYTES {
                let (name, limit) = (unit.unit.name(program), MAX_MACHINE_STACK_BYTES >> 10);
                return Err(format!("`{name}` and what it calls could need over {limit} KiB {PAST_THE_LIMIT}"));
            }
        }
        group.iter().for_each(|node| below[node.index()] = (chain, recursive));
    }
    Ok(())
}
