//! What the fuzzer has generated, against all that there is.
//!
//! The lists of IR operations, filter shapes and nodes come from their definitions, so a new one is missing here
//! until the generator writes it.

use super::record::Record;
use super::steps::{Scenario, Step};
use crate::digraph::{Dominators, walk};
use crate::document::text;
use crate::ir::{
    Action, Arithmetic, Builtin, Compare, Exit, Expr, Function, FunctionId, LocalKind, Op, Program, Shape, Type,
};
use crate::nodes::Kind;
use crate::opt::Optimiser;
use crate::opt::filter::{Lanes, Obstacle, Outcome};
use crate::source::Sources;
use cuewire_runtime::internal::abi::ROWS_PER_STEP;
use std::collections::{BTreeMap, BTreeSet};
use strum::VariantNames;

const OPERATIONS: &str = "IR operations";
const TYPED: &str = "operators and built-ins by type";
const TYPES: &str = "types by use";
const FILTERS: &str = "filter shapes";
const NODES: &str = "graph nodes";
const FAULTS: &str = "faults";
const EDGES: &str = "edge cases";

const NUMBERS: [&str; 4] = ["int", "long", "float", "double"];
const SCALARS: [&str; 8] = ["int", "long", "float", "double", "bool", "name", "object", "enum"];
const OTHER_TYPES: [&str; 5] = ["vec3", "string", "struct", "array", "list"];
const USES: [&str; 9] =
    ["local", "parameter", "ref", "result", "global", "member", "event field", "native parameter", "native result"];

/// How many programs had each thing, by `group: thing`.
#[derive(Default)]
pub struct Coverage(BTreeMap<String, u64>);

pub struct Group {
    pub name: &'static str,
    /// Each thing, with how many programs had it.
    pub things: Vec<(String, u64)>,
}

impl Coverage {
    pub fn add(&mut self, covered: BTreeSet<String>) {
        covered.into_iter().for_each(|thing| *self.0.entry(thing).or_default() += 1);
    }

    pub fn groups(&self) -> Vec<Group> {
        let counted =
            |name: &str, thing: String| (thing.clone(), self.0.get(&format!("{name}: {thing}")).copied().unwrap_or(0));
        let group = |(name, things): (&'static str, Vec<String>)| Group {
            name,
            things: things.into_iter().map(|thing| counted(name, thing)).collect(),
        };
        everything().into_iter().map(group).collect()
    }
}

fn everything() -> [(&'static str, Vec<String>); 7] {
    let pairs = |firsts: &[&str], seconds: &[&str]| -> Vec<String> {
        firsts.iter().flat_map(|first| seconds.iter().map(move |second| format!("{first} {second}"))).collect()
    };
    let listed = |names: &[&str]| -> Vec<String> { names.iter().map(|&name| name.into()).collect() };
    let (all_types, (equality, ordering)) = ([&SCALARS[..], &OTHER_TYPES].concat(), Compare::VARIANTS.split_at(2));
    let reaches_a_back_end =
        |name: &&str| !matches!(*name, "Image" | "Effect" | "Shared" | "Heard" | "Timed" | "Tree" | "Hook");
    let [data, steps, exits] = [Op::VARIANTS, Action::VARIANTS, Exit::VARIANTS]
        .map(|all| all.iter().copied().filter(reaches_a_back_end).collect::<Vec<_>>());
    let operations = [listed(&data), pairs(&["step"], &steps), pairs(&["exit"], &exits)];
    let is_for_vectors = |name: &&str| matches!(*name, "Dot" | "Cross" | "Length" | "Distance" | "Normalize");
    let (on_vectors, on_decimals): (Vec<&str>, Vec<&str>) = Builtin::VARIANTS.iter().copied().partition(is_for_vectors);
    let typed = [
        pairs(Arithmetic::VARIANTS, &NUMBERS[..2]),
        pairs(&Arithmetic::VARIANTS[..5], &NUMBERS[2..]),
        pairs(&["Add", "Subtract", "Multiply", "Divide", "Negate", "Lerp"], &["vec3"]),
        pairs(&["BitAnd", "BitOr", "BitXor", "Not"], &["bool"]),
        pairs(&["Not", "Abs", "Sign", "Min", "Max", "Clamp"], &NUMBERS[..2]),
        pairs(&["Negate"], &NUMBERS),
        pairs(&on_decimals, &NUMBERS[2..]),
        pairs(&on_vectors, &["vec3"]),
        pairs(equality, &all_types),
        pairs(ordering, &[&NUMBERS[..], &["enum"]].concat()),
        pairs(&["Choice"], &all_types),
        NUMBERS
            .iter()
            .flat_map(|to| {
                NUMBERS
                    .iter()
                    .chain(&["bool", "enum"])
                    .filter(move |from| *from != to)
                    .map(move |from| format!("{from} to {to}"))
            })
            .collect(),
        listed(&["string to name", "string to string"]),
    ];
    let filters = [
        listed(Outcome::VARIANTS),
        pairs(&["obstacle"], Obstacle::VARIANTS),
        pairs(&["lanes"], Lanes::VARIANTS),
        pairs(equality, &SCALARS),
        pairs(ordering, &[&NUMBERS[..], &["enum"]].concat()),
    ];
    // A test or a comment is no part of a running program, and constants are gone before there is any IR.
    let nodes = Kind::all()
        .iter()
        .map(|kind| kind.name)
        .filter(|name| !matches!(*name, "test" | "comment" | "const" | "literal"));
    #[rustfmt::skip]
    let faults = ["div_zero", "index", "overflow", "no_object", "native", "assert", "queue_full", "out_of_memory", "cascade", "storm", "budget", "stack"];
    let crowds = [-1, 0, 1].map(|beyond| format!("a SIMD step of instances {beyond:+}"));
    let edges = [
        "loop with two entries",
        "aliased refs",
        "an opening `if` in a filter",
        "recursion",
        "full list",
        "full stack",
        "NaN",
        "-0.0",
        "smallest int",
        "largest long",
        "a cancelled native action",
        "too many events held",
        "an open wait for a signal",
    ];
    [
        (OPERATIONS, operations.concat()),
        (TYPED, typed.concat()),
        (TYPES, pairs(&all_types, &USES)),
        (FILTERS, filters.concat()),
        (NODES, nodes.chain(["bypass"]).map(String::from).collect()),
        (FAULTS, listed(&faults)),
        (EDGES, [listed(&edges), crowds.into()].concat()),
    ]
}

/// What one trial had.
pub(super) fn of(program: &Program, sources: &Sources, scenario: &Scenario, records: &[Record]) -> BTreeSet<String> {
    let mut seen = Seen { program, things: BTreeSet::new() };
    program.functions.iter().for_each(|function| seen.function(function));
    let optimiser = Optimiser::new(program);
    let improved = (0..program.functions.len() as u32).filter_map(|id| optimiser.improved(FunctionId(id)));
    improved.for_each(|function| seen.operations(function));
    seen.declarations();
    seen.filters(scenario);
    for node in
        sources.files.iter().filter_map(|file| file.graph.as_ref()).flat_map(|graph| graph.document.nodes.values())
    {
        seen.add(NODES, &[if node.contains_key("bypass") { "bypass" } else { text(node, "type").unwrap_or_default() }]);
    }
    records.iter().for_each(|record| seen.record(record));
    seen.things
}

struct Seen<'a> {
    program: &'a Program,
    things: BTreeSet<String>,
}

impl<'a> Seen<'a> {
    fn add(&mut self, group: &str, words: &[&str]) {
        self.things.insert(format!("{group}: {}", words.join(" ")));
    }

    fn edge(&mut self, name: &str, is_there: bool) {
        if is_there {
            self.add(EDGES, &[name]);
        }
    }

    fn kind_of(&self, ty: Type) -> &'a str {
        match self.program.types()[ty].shape {
            Shape::Text { .. } => "string",
            Shape::Enum { .. } => "enum",
            Shape::Struct { .. } => "struct",
            Shape::Array { .. } => "array",
            Shape::List { .. } => "list",
            _ => &self.program.types()[ty].signature,
        }
    }

    fn operations(&mut self, function: &Function) {
        function.visit(&mut |node| self.add(OPERATIONS, &[(&node.kind).into()]));
        function.steps().for_each(|step| self.add(OPERATIONS, &["step", (&step.kind).into()]));
        function.blocks.iter().for_each(|block| self.add(OPERATIONS, &["exit", (&block.exit).into()]));
    }

    fn function(&mut self, function: &Function) {
        self.operations(function);
        function.visit(&mut |node| self.data_node(node));
        for step in function.steps() {
            let refs: Vec<&Expr> = step.args.iter().filter(|arg| arg.kind == Op::Place).map(Expr::root).collect();
            self.edge(
                "aliased refs",
                (1..refs.len()).any(|later| refs[..later].iter().any(|root| root.is_same_as(refs[later]))),
            );
        }
        let [parameter, result] =
            if function.native.is_some() { ["native parameter", "native result"] } else { ["parameter", "result"] };
        self.add(TYPES, &[self.kind_of(function.result), result]);
        for local in &function.locals {
            let role = match local.kind {
                LocalKind::Param { .. } => parameter,
                LocalKind::Ref => "ref",
                _ => "local",
            };
            self.add(TYPES, &[self.kind_of(local.ty), role]);
        }
        self.edge("recursion", function.facts.is_recursive);
        let successors = function.successors();
        if !successors.is_empty() {
            let walk = walk(&successors);
            let dominators = Dominators::new(&successors, &walk);
            self.edge(
                "loop with two entries",
                walk.back_edges.iter().any(|&(from, to)| !dominators.dominates(to, from)),
            );
        }
    }

    fn data_node(&mut self, node: &Expr) {
        let (ty, first) = (self.kind_of(node.ty), node.args.first().map_or("", |first| self.kind_of(first.ty)));
        match &node.kind {
            Op::Arithmetic(operator) => self.add(TYPED, &[operator.into(), ty]),
            Op::Compare(test) => self.add(TYPED, &[test.into(), first]),
            Op::Builtin(built_in) => self.add(TYPED, &[built_in.into(), first]),
            Op::Convert => self.add(TYPED, &[first, "to", ty]),
            Op::Negate | Op::Not | Op::Choice => self.add(TYPED, &[(&node.kind).into(), ty]),
            _ => {}
        }
    }

    fn declarations(&mut self) {
        let manifest = &self.program.manifest;
        let globals = manifest.globals.iter().map(|global| (global.ty, "global"));
        let members = manifest.scripts.iter().flat_map(|script| &script.members).map(|member| (member.ty, "member"));
        let fields = manifest
            .events
            .iter()
            .flat_map(|event| manifest.types.fields(event.payload))
            .map(|field| (field.ty, "event field"));
        globals.chain(members).chain(fields).for_each(|(ty, role)| self.add(TYPES, &[self.kind_of(ty), role]));
    }

    fn filters(&mut self, scenario: &Scenario) {
        for (script, info) in self.program.scripts.iter().zip(&self.program.manifest.scripts) {
            for plan in script.handlers.iter().map(|handler| &handler.plan) {
                plan.batched.iter().for_each(|lanes| self.lanes(lanes));
                for verdict in &plan.verdicts {
                    self.add(FILTERS, &[(&verdict.outcome).into()]);
                    self.edge("an opening `if` in a filter", verdict.is_lifted);
                    if let Outcome::Narrowed(obstacle) | Outcome::Guard(obstacle) = &verdict.outcome {
                        self.add(FILTERS, &["obstacle", obstacle.into()]);
                    }
                }
            }
            let is_its_spawn = |step: &&Step| matches!(step, Step::Spawn { script, .. } if *script == info.name);
            let beyond = scenario.steps.iter().filter(is_its_spawn).count() as i64 - i64::from(ROWS_PER_STEP);
            self.edge(&format!("a SIMD step of instances {beyond:+}"), !script.keys.is_empty());
        }
    }

    fn lanes(&mut self, lanes: &Lanes) {
        self.add(FILTERS, &["lanes", lanes.into()]);
        match lanes {
            Lanes::Compare { test, shared, .. } => self.add(FILTERS, &[test.into(), self.kind_of(shared.ty)]),
            Lanes::Not(inner) => self.lanes(inner),
            Lanes::All(parts) | Lanes::Any(parts) => parts.iter().for_each(|part| self.lanes(part)),
            Lanes::Shared(_) => {}
        }
    }

    fn record(&mut self, record: &Record) {
        match record {
            Record::Fault { kind, message, .. } => {
                self.add(FAULTS, &[kind]);
                self.edge("full list", message.contains("the list is full"));
                self.edge("too many events held", message.contains("the handler's `queue("));
                self.edge("full stack", message.contains("1 MiB stack"));
            }
            Record::Call(call) => self.edge("a cancelled native action", call.starts_with("cancel ")),
            Record::Standing(standing) => self.edge("an open wait for a signal", standing.contains("the signal")),
            Record::Print(value) => {
                let edges = [
                    ("NaN", "nan"),
                    ("-0.0", "-0.0"),
                    ("smallest int", "-2147483648"),
                    ("largest long", "9223372036854775807"),
                ];
                edges
                    .into_iter()
                    .for_each(|(name, printed)| self.edge(name, value.split([' ', 'é']).any(|word| word == printed)));
            }
            _ => {}
        }
    }
}
