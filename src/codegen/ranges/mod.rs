//! Range analysis on Cranelift's IR, after inlining: it drops the checks that cannot fail, and makes others cheaper.

mod analysis;
mod interval;

use analysis::{Analysis, Finding};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode};

/// The function must have no aliases.
pub(super) fn simplify(function: &mut Function) {
    for (instruction, finding) in Analysis::findings(function) {
        function.dfg.insts[instruction] = match (finding, function.dfg.insts[instruction]) {
            (Finding::Branches(holds), InstructionData::Brif { blocks, .. }) => {
                InstructionData::Jump { opcode: Opcode::Jump, destination: blocks[usize::from(!holds)] }
            }
            (Finding::IsUnsigned(opcode), InstructionData::Unary { arg, .. }) => InstructionData::Unary { opcode, arg },
            (Finding::IsUnsigned(opcode), InstructionData::Binary { args, .. }) => {
                InstructionData::Binary { opcode, args }
            }
            (Finding::Compares(value, constant), InstructionData::IntCompare { opcode, cond, .. }) => {
                let ty = function.dfg.value_type(value);
                let constant = FuncCursor::new(function).at_inst(instruction).ins().iconst(ty, constant);
                InstructionData::IntCompare { opcode, cond, args: [value, constant] }
            }
            _ => unreachable!("a finding fits its instruction"),
        };
    }
}
