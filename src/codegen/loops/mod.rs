//! Tuning loops in Cranelift's IR after its own optimiser, which places values and blocks with little regard for them.

mod copies;
mod counters;
mod hoisting;

use super::patterns::definition;
use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData};

/// Cranelift must have optimised the function. This leaves its dominator tree up to date.
pub(super) fn tune(context: &mut Context) {
    if context.loop_analysis.is_valid() && context.loop_analysis.loops().next().is_none() {
        return;
    }
    context.compute_loop_analysis();
    let blocks: Vec<Block> = context.domtree.cfg_rpo().copied().collect();
    super::parameters::drop_redundant(&mut context.func);
    counters::share_sums(context, &blocks);
    counters::end_old_values(context, &blocks);
    hoisting::hoist(context, &blocks);
    copies::copy_at_edges(context, &blocks);
    put_exits_last(context, &blocks);
    context.compute_domtree();
}

/// Cranelift lays out the second target of a branch first, so that should be the one that stays in the loop.
fn put_exits_last(Context { func, loop_analysis: loops, .. }: &mut Context, blocks: &[Block]) {
    for &block in blocks {
        let Some((inner, branch)) = loops.innermost_loop(block).zip(func.layout.last_inst(block)) else { continue };
        let InstructionData::Brif { opcode, arg, blocks: [then, otherwise] } = func.dfg.insts[branch] else { continue };
        let [first, second] = [then, otherwise].map(|call| call.block(&func.dfg.value_lists));
        if first == loops.loop_header(inner) || !loops.is_in_loop(first, inner) || loops.is_in_loop(second, inner) {
            continue;
        }
        let (test, mut cursor) = (definition(&func.dfg, arg), FuncCursor::new(func).at_inst(branch));
        let opposite = match test {
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => cursor.ins().icmp(cond.complement(), a, b),
            Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) => {
                cursor.ins().fcmp(cond.complement(), a, b)
            }
            _ => cursor.ins().icmp_imm_u(IntCC::Equal, arg, 0),
        };
        func.dfg.insts[branch] = InstructionData::Brif { opcode, arg: opposite, blocks: [otherwise, then] };
    }
}
