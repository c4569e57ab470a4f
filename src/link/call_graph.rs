//! What follows from who calls whom: recursion, frame sizes, what can spend budget, and their limits.

use super::tolls;
use crate::diagnostic::Report;
use crate::ir::{Action, Callee, Expr, Facts, Function, FunctionId, Hazard, LocalKind, Op, Program, Step, Types};
use crate::limits::{MAX_CALL_DEPTH, MAX_UNCOUNTED_WORK};
use cuewire_runtime::internal::abi::STACK_BYTES;
use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::HashSet;

/// Over a function and the calls below it, as far as the next recursive one, which the runtime checks.
#[derive(Clone, Copy, Default)]
struct Totals {
    stack: u64,
    depth: u32,
    work: u64,
    /// The most nodes that it may have run since it last paid for any.
    unpaid: u64,
    is_refused: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Stage<'a> {
    /// Long stretches are charged for here. With the `Enter` and `Exit` handlers, which a `go` can run again and again.
    AsWritten(&'a HashSet<FunctionId>),
    WithoutTolls,
    /// Waits and states are compiled away, into calls that add no work that has not been counted.
    Lowered,
}

pub(super) fn work_out_facts(program: &mut Program, stage: Stage<'_>, report: &mut Report) -> Option<()> {
    let (types, functions, errors) = (&program.manifest.types, &mut program.functions, report.errors());
    let callees: Vec<Vec<usize>> = functions
        .iter()
        .map(|function| function.callees().iter().map(|callee| callee.function.0 as usize).collect())
        .collect();
    let mut graph = DiGraph::<(), ()>::new();
    functions.iter().for_each(|_| _ = graph.add_node(()));
    for (caller, callees) in callees.iter().enumerate() {
        callees.iter().for_each(|&callee| _ = graph.add_edge(NodeIndex::new(caller), NodeIndex::new(callee), ()));
    }
    let mut totals = vec![Totals::default(); functions.len()];
    // Callees come before their callers.
    for group in petgraph::algo::kosaraju_scc(&graph) {
        let is_recursive = group.len() > 1 || graph.contains_edge(group[0], group[0]);
        group.iter().for_each(|member| functions[member.index()].facts.is_recursive = is_recursive);
        for index in group.iter().map(|member| member.index()) {
            let (unpaid, own_work) = match stage {
                Stage::AsWritten(run_by_go) => {
                    let is_called =
                        graph.neighbors_directed(NodeIndex::new(index), Direction::Incoming).next().is_some();
                    let is_handler = !is_called && !run_by_go.contains(&FunctionId(index as u32));
                    let unpaid_by = |callee: Callee| totals[callee.function.0 as usize].unpaid;
                    (tolls::charge(&mut functions[index], is_handler, &unpaid_by), functions[index].node_count())
                }
                Stage::WithoutTolls => (0, functions[index].node_count()),
                Stage::Lowered => (0, 0),
            };
            let (function, frame) = (&functions[index], frame_bytes(&functions[index], types));
            let below = || {
                callees[index]
                    .iter()
                    .filter(|&&callee| !functions[callee].facts.is_recursive)
                    .map(|&callee| totals[callee])
            };
            let mut total = Totals {
                stack: frame + below().map(|callee| callee.stack).max().unwrap_or(0),
                depth: 1 + below().map(|callee| callee.depth).max().unwrap_or(0),
                work: below().map(|callee| callee.work).fold(own_work, u64::saturating_add),
                // Each call of it pays.
                unpaid: if is_recursive { 0 } else { unpaid },
                is_refused: below().any(|callee| callee.is_refused),
            };
            total.is_refused = total.is_refused || refuse_if_past_limit(function, total, report);
            let calls = |test: fn(&Facts) -> bool| {
                is_recursive || callees[index].iter().any(|&callee| test(&functions[callee].facts))
            };
            let spends = calls(|facts| facts.spends) || spends_itself(function, types);
            functions[index].facts = Facts {
                frame_bytes: frame as u32,
                stack_bytes: total.stack as u32,
                is_recursive,
                reaches_recursion: calls(|facts| facts.reaches_recursion),
                spends,
                changes_variables: calls(|facts| facts.changes_variables) || changes_variables_itself(function),
                hazard: function
                    .native
                    .map(|_| Hazard::CallsHost)
                    .or(spends.then_some(Hazard::Spends))
                    .or_else(|| hazard(function, types, functions)),
            };
            totals[index] = total;
        }
    }
    (report.errors() == errors).then_some(())
}

/// Its locals, then scratch room for the step that makes the most aggregates.
fn frame_bytes(function: &Function, types: &Types) -> u64 {
    let scratch = |inputs: &[Expr]| {
        let mut total = 0;
        inputs.iter().for_each(|input| input.visit(&mut |node| total += u64::from(node.scratch_bytes(types))));
        total
    };
    let in_steps =
        function.steps().map(|step| scratch(if step.fills_in_place() { &step.args[1].args } else { &step.args }));
    let exits = function.blocks.iter().filter_map(|block| block.exit.input());
    let most =
        in_steps.chain(function.filter.iter().chain(exits).map(|input| scratch(std::slice::from_ref(input)))).max();
    u64::from(function.scratch_start()) + most.unwrap_or(0)
}

fn spends_itself(function: &Function, types: &Types) -> bool {
    function.steps().any(|step| step.spends_itself(types))
        || function.input_groups().flatten().any(|input| input.any(&|node| matches!(node.kind, Op::Metered(_))))
}

fn changes_variables_itself(function: &Function) -> bool {
    let reaches_outside = |step: &Step| {
        let mut places = step.args.iter().filter(|arg| arg.kind == Op::Place || step.kind == Action::Bind);
        places.any(|place| matches!(place.root().kind, Op::Var(_) | Op::Global(_)))
            || matches!(step.kind, Action::Restore(_))
    };
    let has_ref = function.params().iter().any(|param| param.kind == LocalKind::Ref);
    function.native.is_some() || has_ref || function.steps().any(reaches_outside)
}

/// Only a query's matters, and of the actions only these can be in a query and be noticed.
fn hazard(function: &Function, types: &Types, functions: &[Function]) -> Option<Hazard> {
    let mut found = function
        .steps()
        .any(|step| matches!(step.kind, Action::Push | Action::Pop | Action::RemoveAt))
        .then_some(Hazard::Faults);
    function.visit(&mut |node| found = found.or_else(|| node.own_hazard(types, functions)));
    found
}

fn refuse_if_past_limit(function: &Function, total: Totals, report: &mut Report) -> bool {
    let (problem, help) = if total.stack > STACK_BYTES.into() {
        (
            format!("needs {} bytes of stack, and there is 1 MiB", total.stack),
            "make its large arrays script variables or globals",
        )
    } else if total.depth > MAX_CALL_DEPTH {
        (format!("starts a chain of more than {MAX_CALL_DEPTH} calls"), "use a loop")
    } else if total.work > MAX_UNCOUNTED_WORK {
        (
            format!("and what it calls could take over {MAX_UNCOUNTED_WORK} steps with no loop or recursion"),
            "use a loop",
        )
    } else {
        return false;
    };
    report.error("limit", function.origin, format!("`{}` {problem}", function.name)).help(help);
    true
}
