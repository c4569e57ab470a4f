//! Dropping the block parameters that only ever get one value. Cranelift keeps those whose value is itself a parameter,
//! so in a nested loop they hide that it does not change, and each takes a register.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::function::FunctionStencil;
use cranelift_codegen::ir::{Block, Function, Inst, Value};

/// Each round sees through one more level of nesting.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
enum Gets {
    #[default]
    Nothing,
    Only(Value),
    Several,
}

pub(super) fn drop_redundant(function: &mut Function) {
    let FunctionStencil { dfg, layout, .. } = &mut function.stencil;
    let mut ways_in: SecondaryMap<Block, Vec<(Inst, usize)>> = SecondaryMap::new();
    for branch in layout.blocks().filter_map(|block| layout.last_inst(block)) {
        for (position, call) in
            dfg.insts[branch].branch_destination(&dfg.jump_tables, &dfg.exception_tables).iter().enumerate()
        {
            if call.len(&dfg.value_lists) > 0 {
                ways_in[call.block(&dfg.value_lists)].push((branch, position));
            }
        }
    }
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for (block, ways) in ways_in.iter().filter(|(_, ways)| !ways.is_empty()) {
            for position in (0..dfg.num_block_params(block)).rev() {
                let param = dfg.block_params(block)[position];
                let gets = ways.iter().fold(Gets::Nothing, |gets, &(branch, target)| {
                    let call = dfg.insts[branch].branch_destination(&dfg.jump_tables, &dfg.exception_tables)[target];
                    let arg = call.args(&dfg.value_lists).nth(position).and_then(|arg| arg.as_value());
                    match arg.map(|arg| dfg.resolve_aliases(arg)) {
                        Some(arg) if arg == param || gets == Gets::Only(arg) => gets,
                        Some(arg) if gets == Gets::Nothing => Gets::Only(arg),
                        _ => Gets::Several,
                    }
                });
                let Gets::Only(value) = gets else { continue };
                for &(branch, target) in ways {
                    let calls =
                        dfg.insts[branch].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
                    // A branch that Cranelift has replaced may share the list, and is still looked at.
                    calls[target] = calls[target].deep_clone(&mut dfg.value_lists);
                    calls[target].remove(position, &mut dfg.value_lists);
                }
                dfg.remove_block_param(param);
                dfg.change_to_alias(param, value);
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    dfg.resolve_all_aliases();
}
