//! Looking at how a value of Cranelift's IR is made.

use cranelift_codegen::ir::{DataFlowGraph, InstructionData, Opcode, Value};

pub(super) fn definition(dfg: &DataFlowGraph, value: Value) -> Option<InstructionData> {
    dfg.value_def(value).inst().map(|instruction| dfg.insts[instruction])
}

/// The value and the constant of an addition or subtraction that has one.
pub(super) fn as_offset(dfg: &DataFlowGraph, data: InstructionData) -> Option<(Value, i64)> {
    let InstructionData::Binary { opcode: opcode @ (Opcode::Iadd | Opcode::Isub), args: [value, constant] } = data
    else {
        return None;
    };
    let InstructionData::UnaryImm { imm, .. } = definition(dfg, constant)? else { return None };
    Some((value, if opcode == Opcode::Iadd { imm.bits() } else { imm.bits().wrapping_neg() }))
}

/// The same for a multiplication.
pub(super) fn as_product(dfg: &DataFlowGraph, data: InstructionData) -> Option<(Value, i64)> {
    let InstructionData::Binary { opcode: Opcode::Imul, args } = data else { return None };
    as_offset(dfg, InstructionData::Binary { opcode: Opcode::Iadd, args })
}
