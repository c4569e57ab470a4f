//! Letting a loop's counter, and its budget, be changed in place. That takes the old value to die as the new is made.

use crate::codegen::patterns::{as_offset, as_product, definition};
use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, Opcode, Value, ValueDef};
use cranelift_codegen::loop_analysis::Loop;
use std::collections::HashMap;

/// Cranelift works `x + 1` or `x * 12` out again in each block that uses it, which keeps `x` alive. This undoes that, except for the
/// function's own arguments, which are mostly addresses that live throughout.
pub(super) fn share_sums(Context { func, domtree, .. }: &mut Context, blocks: &[Block]) {
    let mut latest: HashMap<(Value, i64, bool), (Value, Block)> = HashMap::new();
    let mut cursor = FuncCursor::new(func);
    for &block in blocks {
        cursor.goto_top(block);
        while let Some(instruction) = cursor.next_inst() {
            let dfg = &mut cursor.func.dfg;
            let (offset, product) = (as_offset(dfg, dfg.insts[instruction]), as_product(dfg, dfg.insts[instruction]));
            let Some((value, constant)) = offset.or(product) else { continue };
            let (key, sum) = ((dfg.resolve_aliases(value), constant, product.is_some()), dfg.first_result(instruction));
            match latest.get(&key) {
                _ if matches!(dfg.value_def(value), ValueDef::Param(owner, _) if owner == blocks[0]) => {}
                Some(&(earlier, made_in)) if domtree.block_dominates(made_in, block) => {
                    dfg.clear_results(instruction);
                    dfg.change_to_alias(sum, earlier);
                    cursor.remove_inst_and_step_back();
                }
                _ => _ = latest.insert(key, (sum, block)),
            }
        }
    }
    func.dfg.resolve_all_aliases();
}

/// How a loop's parameter gets its next value.
#[derive(Clone, Copy)]
struct Advance {
    of: Loop,
    latch: Block,
    next: Value,
    step: Value,
    adds: bool,
}

/// After a loop, works a counter's last value out from its next one.
pub(super) fn end_old_values(context: &mut Context, blocks: &[Block]) {
    let advances = advances(context);
    let (mut cursor, loops) = (FuncCursor::new(&mut context.func), &context.loop_analysis);
    for &block in blocks {
        cursor.goto_top(block);
        while let Some(instruction) = cursor.next_inst() {
            let is_after = |advance: &Advance| {
                !loops.is_in_loop(block, advance.of) && context.domtree.block_dominates(advance.latch, block)
            };
            let old_value = |value: Value| Some((value, advances[value].filter(is_after)?));
            for (old, Advance { next, step, adds, .. }) in
                cursor.func.dfg.inst_values(instruction).filter_map(old_value).collect::<Vec<_>>()
            {
                let again = if adds { cursor.ins().isub(next, step) } else { cursor.ins().iadd(next, step) };
                cursor.func.dfg.map_inst_values(instruction, |value| if value == old { again } else { value });
            }
        }
    }
}

fn advances(Context { func, cfg, loop_analysis: loops, .. }: &Context) -> SecondaryMap<Value, Option<Advance>> {
    let (mut advances, dfg) = (SecondaryMap::new(), &func.dfg);
    for of in loops.loops() {
        let head = loops.loop_header(of);
        let Some(latch) = cfg.pred_iter(head).find(|way| loops.is_in_loop(way.block, of)) else { continue };
        let calls = dfg.insts[latch.inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables);
        for call in calls.iter().filter(|call| call.block(&dfg.value_lists) == head) {
            for (&param, next) in dfg.block_params(head).iter().zip(call.args(&dfg.value_lists)) {
                let Some(next) = next.as_value() else { continue };
                let (step, adds) = match definition(dfg, next) {
                    Some(InstructionData::Binary { opcode, args: [old, step] })
                        if old == param && matches!(opcode, Opcode::Iadd | Opcode::Isub) =>
                    {
                        (step, opcode == Opcode::Iadd)
                    }
                    Some(InstructionData::Binary { opcode: Opcode::Iadd, args: [step, old] }) if old == param => {
                        (step, true)
                    }
                    _ => continue,
                };
                advances[param] = (step != param).then_some(Advance { of, latch: latch.block, next, step, adds });
            }
        }
    }
    advances
}
