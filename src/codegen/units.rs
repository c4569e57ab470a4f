//! The functions of machine code that a program becomes.

use super::lowering::Lowering;
use super::split::Split;
use super::{calls, entries, faults, natives, optimises, parameters, pieces, ranges};
use crate::ir::{Entry, FunctionId, Program};
use crate::opt::Optimiser;
use cranelift_codegen::ir::{self as clif, UserFuncName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::FunctionBuilderContext;
use std::sync::Arc;

/// A function of more IR nodes than the first is cut into pieces of about the second.
const PIECES: (u64, u64) = (10_000, 2_000);
/// So that the fuzzer's small programs are cut too.
const PIECES_WHEN_UNOPTIMISED: (u64, u64) = (100, 40);

/// What becomes one function of machine code.
#[derive(Clone)]
pub(crate) enum Unit {
    Function(FunctionId),
    Trunk(FunctionId, Arc<Split>),
    Piece(FunctionId, Arc<Split>, usize),
    Entry(Entry),
    /// What every fault is reported through.
    Reporter,
}

/// It follows those of the functions.
pub(super) fn reporter_number(program: &Program) -> u32 {
    program.functions.len() as u32
}

/// All that may be called, then every entry in order.
pub(crate) fn units(program: &Program, isa: &dyn TargetIsa) -> Vec<Unit> {
    let (largest_whole, piece_nodes) = if optimises(isa) { PIECES } else { PIECES_WHEN_UNOPTIMISED };
    let (mut units, mut next_number) = (vec![Unit::Reporter], reporter_number(program) + 1);
    for (id, function) in
        (0..).map(FunctionId).zip(&program.functions).filter(|(_, function)| !function.blocks.is_empty())
    {
        if function.node_count() <= largest_whole {
            units.push(Unit::Function(id));
            continue;
        }
        let split = Arc::new(Split::new(function, program.types(), piece_nodes, next_number));
        next_number += split.pieces.len() as u32;
        units.push(Unit::Trunk(id, split.clone()));
        units.extend((0..split.pieces.len()).map(|piece| Unit::Piece(id, split.clone(), piece)));
    }
    units.extend(program.entries.iter().copied().map(Unit::Entry));
    units
}

impl Unit {
    /// What calls know it by. Only the runtime calls an entry.
    pub fn number(&self, program: &Program) -> Option<u32> {
        match self {
            Unit::Reporter => Some(reporter_number(program)),
            Unit::Function(id) | Unit::Trunk(id, _) => Some(id.0),
            Unit::Piece(_, split, piece) => Some(split.first_number + *piece as u32),
            Unit::Entry(_) => None,
        }
    }

    pub fn name(&self, program: &Program) -> String {
        let handler = |script: u32, handler: u32| &program.function(program.handler(script, handler).function).name;
        let script_name = |script: u32| &program.manifest.scripts[script as usize].name;
        match *self {
            Unit::Reporter => "(report a fault)".into(),
            Unit::Function(id) | Unit::Trunk(id, _) => program.function(id).name.clone(),
            Unit::Piece(id, _, piece) => format!("{} (piece {})", program.function(id).name, piece + 1),
            Unit::Entry(Entry::Broadcast { script, handler: index }) => {
                format!("{} (loop over instances)", handler(script, index))
            }
            Unit::Entry(Entry::Single { script, handler: index }) => {
                format!("{} (one instance)", handler(script, index))
            }
            Unit::Entry(Entry::Reenter(id)) => format!("{} (one instance)", program.function(id).name),
            Unit::Entry(Entry::Resume(id)) => format!("{} (loop over instances)", program.function(id).name),
            Unit::Entry(Entry::Initialise { script }) => format!("{} (start)", script_name(script)),
            Unit::Entry(Entry::WriteKeys { script }) => format!("{} (filter keys)", script_name(script)),
            Unit::Entry(Entry::Invoker { native }) => {
                format!("{} (recorded call)", program.manifest.natives[native as usize].name)
            }
            Unit::Entry(Entry::Adapter { native }) => {
                format!("{} (untyped call)", program.manifest.natives[native as usize].name)
            }
        }
    }

    /// Fills an empty function with the unit as Cranelift's IR, before Cranelift optimises it.
    pub fn lower(
        &self,
        program: &Program,
        optimiser: Option<&Optimiser<'_>>,
        isa: &dyn TargetIsa,
        function: &mut clif::Function,
        scratch: &mut FunctionBuilderContext,
    ) {
        function.name = UserFuncName::user(0, self.number(program).unwrap_or(0));
        function.signature = match *self {
            Unit::Function(id) | Unit::Trunk(id, _) => calls::signature(program, program.function(id)),
            Unit::Piece(..) => pieces::signature(),
            Unit::Reporter => faults::signature(),
            Unit::Entry(Entry::Adapter { native }) => natives::signature(program, native, isa.default_call_conv()),
            Unit::Entry(_) => entries::signature(isa.default_call_conv()),
        };
        let (mut lowering, args) = Lowering::new(program, optimiser, isa, function, scratch);
        match self {
            Unit::Function(id) => lowering.body(*id, &args),
            Unit::Reporter => lowering.reporter(),
            Unit::Trunk(_, split) => lowering.trunk(split, &args),
            Unit::Piece(_, split, piece) => lowering.piece(split, *piece, &args),
            Unit::Entry(entry) => lowering.entry(*entry, &args),
        }
        let has_ranges = lowering.has_ranges;
        lowering.finish(isa);
        if has_ranges && optimiser.is_some() {
            parameters::drop_redundant(function);
            ranges::simplify(function);
        }
    }
}
