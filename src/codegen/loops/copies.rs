//! Giving a loop that makes no calls its own copies of the values that enter and leave it.
//!
//! The register allocator cuts a value that lives across calls into pieces, and moves it between them on each pass. A copy
//! that lives only in the loop keeps one register.

use crate::codegen::patterns::definition;
use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, DataFlowGraph, Function, Inst, InstBuilder, Opcode, Value, ValueDef};
use cranelift_codegen::loop_analysis::{Loop, LoopAnalysis};
use std::collections::HashMap;

struct Copier<'a> {
    function: &'a mut Function,
    tree: &'a DominatorTree,
    /// For each block, the head of the outermost loop around it whose only calls are cold.
    heads: SecondaryMap<Block, Option<Block>>,
    copies: HashMap<(Block, Value), Value>,
}

pub(super) fn copy_at_edges(Context { func, domtree, loop_analysis, .. }: &mut Context, blocks: &[Block]) {
    let heads = quiet_heads(func, loop_analysis, blocks);
    if heads.values().all(Option::is_none) {
        return;
    }
    let mut values = Vec::new();
    let mut copier = Copier { function: func, tree: domtree, heads, copies: HashMap::new() };
    let instructions =
        blocks.iter().flat_map(|&block| copier.function.layout.block_insts(block).map(move |it| (block, it)));
    for (block, instruction) in instructions.collect::<Vec<_>>() {
        values.extend(copier.function.dfg.inst_values(instruction));
        values.iter_mut().for_each(|value| *value = copier.as_used_in(block, *value).unwrap_or(*value));
        copier.function.dfg.overwrite_inst_values(instruction, values.drain(..));
        copier.copy_arguments(block, instruction);
    }
}

fn quiet_heads(function: &Function, loops: &LoopAnalysis, blocks: &[Block]) -> SecondaryMap<Block, Option<Block>> {
    let around = |block: Block| std::iter::successors(loops.innermost_loop(block), |&inner| loops.loop_parent(inner));
    let calls = |block: Block| function.layout.block_insts(block).any(|it| function.dfg.insts[it].opcode().is_call());
    let (mut with_calls, mut heads) = (EntitySet::<Loop>::new(), SecondaryMap::new());
    for &block in blocks.iter().filter(|&&block| !function.layout.is_cold(block) && calls(block)) {
        around(block).for_each(|outer| _ = with_calls.insert(outer));
    }
    for &block in blocks {
        heads[block] =
            around(block).take_while(|&outer| !with_calls.contains(outer)).last().map(|quiet| loops.loop_header(quiet));
    }
    heads
}

fn is_worth_copying(dfg: &DataFlowGraph, value: Value) -> bool {
    matches!(dfg.value_type(value), I32 | I64)
        && definition(dfg, value).is_none_or(|data| data.opcode() != Opcode::Iconst)
}

/// Adding 0 would be seen through, and any other operation wants its result in its operand's register.
fn copy(function: &mut Function, value: Value, before: Inst) -> Value {
    FuncCursor::new(function).at_inst(before).ins().imul_imm_u(value, 1)
}

impl Copier<'_> {
    /// The copy of an integer that a block should use, if it is across the edge of a loop from where that is made.
    fn as_used_in(&mut self, block: Block, value: Value) -> Option<Value> {
        let (dfg, layout) = (&self.function.dfg, &self.function.layout);
        let made_in = match dfg.value_def(value) {
            ValueDef::Result(maker, _) => layout.inst_block(maker)?,
            other => other.unwrap_block(),
        };
        if self.heads[made_in] == self.heads[block] || !is_worth_copying(dfg, value) {
            return None;
        }
        let (owner, before) = match self.heads[block] {
            Some(head) => (head, layout.last_inst(self.tree.idom(head).filter(|&entrance| entrance != made_in)?)?),
            None => {
                let outwards = std::iter::successors(Some(block), |&later| self.tree.idom(later));
                let after = outwards.take_while(|&later| self.heads[later] != self.heads[made_in]).last()?;
                (after, layout.first_inst(after).filter(|_| !layout.is_cold(after))?)
            }
        };
        Some(*self.copies.entry((owner, value)).or_insert_with(|| copy(self.function, value, before)))
    }

    /// Copies the integers that a branch passes into a loop.
    fn copy_arguments(&mut self, block: Block, branch: Inst) {
        let dfg = &self.function.dfg;
        let calls = dfg.insts[branch].branch_destination(&dfg.jump_tables, &dfg.exception_tables).iter().copied();
        let enters = |target: Block| self.heads[target].is_some() && self.heads[target] != self.heads[block];
        for mut call in calls.filter(|call| enters(call.block(&dfg.value_lists))).collect::<Vec<_>>() {
            let values: Vec<Value> =
                call.args(&self.function.dfg.value_lists).filter_map(|arg| arg.as_value()).collect();
            let own = |value: Value| match is_worth_copying(&self.function.dfg, value) {
                true => copy(self.function, value, branch),
                false => value,
            };
            let mut copies = values.into_iter().map(own).collect::<Vec<_>>().into_iter();
            call.update_args(&mut self.function.dfg.value_lists, |arg| copies.next().map_or(arg, Into::into));
        }
    }
}
