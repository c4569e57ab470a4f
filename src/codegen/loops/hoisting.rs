//! Moving what is the same in every pass out of its loop.
//!
//! Cranelift works each value out where it is first used, which may be deep in a loop, and stops hoisting at the
//! first branch that leaves the loop. Ours all have one, for the budget.

use crate::codegen::patterns::as_offset;
use cranelift_codegen::Context;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value, ValueDef};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};

/// How many cheap operands deep to look for what an instruction really depends on.
const MAX_DEPTH: u32 = 3;

pub(super) fn hoist(Context { func, domtree, loop_analysis: loops, .. }: &mut Context, blocks: &[Block]) {
    for &block in blocks {
        let Some(innermost) = loops.innermost_loop(block).filter(|_| !func.layout.is_cold(block)) else { continue };
        let movable = func.layout.block_insts(block).filter(|&it| is_pure(func, it) && !is_cheap(func, it));
        for instruction in movable.collect::<Vec<_>>() {
            let outwards = std::iter::successors(Some(innermost), |&inner| loops.loop_parent(inner));
            let Some(outermost) =
                outwards.take_while(|&around| is_invariant(func, loops, instruction, around, 0)).last()
            else {
                continue;
            };
            let before =
                domtree.idom(loops.loop_header(outermost)).and_then(|entrance| func.layout.last_inst(entrance));
            before.into_iter().for_each(|before| move_out(func, loops, instruction, outermost, before));
        }
    }
}

fn is_pure(function: &Function, instruction: Inst) -> bool {
    let (data, opcode) = (function.dfg.insts[instruction], function.dfg.insts[instruction].opcode());
    if let InstructionData::Load { flags, .. } = data {
        return function.dfg.mem_flags[flags].readonly() && function.dfg.mem_flags[flags].can_move();
    }
    let has_effect =
        opcode.can_load() || opcode.can_store() || opcode.can_trap() || opcode.is_call() || opcode.other_side_effects();
    !has_effect && function.dfg.inst_results(instruction).len() == 1
}

/// These mostly become part of the instruction that uses them, and are not worth a register of their own.
fn is_cheap(function: &Function, instruction: Inst) -> bool {
    let data = function.dfg.insts[instruction];
    matches!(data.opcode(), Opcode::Iconst | Opcode::Icmp | Opcode::Fcmp | Opcode::Ireduce | Opcode::StackAddr)
        || as_offset(&function.dfg, data).is_some()
}

/// `None` for a value from before the loop; and else the instruction that makes it, unless it is a parameter.
fn made_inside(function: &Function, loops: &LoopAnalysis, value: Value, around: Loop) -> Option<Option<Inst>> {
    let (block, instruction) = match function.dfg.value_def(value) {
        ValueDef::Result(instruction, _) => (function.layout.inst_block(instruction), Some(instruction)),
        ValueDef::Param(block, _) => (Some(block), None),
        ValueDef::Union(..) => (None, None),
    };
    block.is_none_or(|block| loops.is_in_loop(block, around)).then_some(instruction)
}

fn is_invariant(function: &Function, loops: &LoopAnalysis, instruction: Inst, around: Loop, depth: u32) -> bool {
    let can_follow =
        |it: Inst| depth < MAX_DEPTH && is_cheap(function, it) && is_invariant(function, loops, it, around, depth + 1);
    let mut operands = function.dfg.inst_args(instruction).iter();
    operands
        .all(|&operand| made_inside(function, loops, operand, around).is_none_or(|maker| maker.is_some_and(can_follow)))
}

fn move_out(function: &mut Function, loops: &LoopAnalysis, instruction: Inst, around: Loop, before: Inst) {
    for position in 0..function.dfg.inst_args(instruction).len() {
        if let Some(Some(maker)) = made_inside(function, loops, function.dfg.inst_args(instruction)[position], around) {
            move_out(function, loops, maker, around, before);
        }
    }
    function.layout.remove_inst(instruction);
    function.layout.insert_inst(instruction, before);
}
