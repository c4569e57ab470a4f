//! Generated code, as Cranelift's IR and as assembly.

use crate::codegen::{self, Compiled, Cpu, Target, Watcher};
use crate::ir::Program;
use crate::opt::Optimiser;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::ModuleRelocTarget;
use iced_x86::{Decoder, DecoderOptions, FlowControl, Formatter, Instruction, IntelFormatter};
use std::collections::BTreeMap;

fn jaguar() -> Result<OwnedTargetIsa, String> {
    Target {
        optimises: true,
        triple: target_lexicon::triple!("x86_64-unknown-linux-gnu"),
        features: Cpu::Jaguar.features(),
        is_pic: false,
    }
    .isa()
}

pub(super) fn clif(program: &Program) -> Result<String, String> {
    let (isa, mut scratch) = (jaguar()?, FunctionBuilderContext::new());
    let (compiled, optimiser) = (codegen::compile(program, &*isa, Watcher::NONE)?, Optimiser::new(program));
    let show = |Compiled { unit, .. }: &Compiled| {
        let mut function = Function::new();
        unit.lower(program, Some(&optimiser), &*isa, &mut function, &mut scratch);
        format!("; {}\n{function}\n", unit.name(program))
    };
    Ok(compiled.iter().map(show).collect())
}

pub(super) fn assembly(program: &Program) -> Result<String, String> {
    let compiled = codegen::compile(program, &*jaguar()?, Watcher::NONE)?;
    let names =
        compiled.iter().filter_map(|Compiled { unit, .. }| Some((unit.number(program)?, unit.name(program)))).collect();
    Ok(compiled.iter().map(|unit| disassemble(program, unit, &names)).collect())
}

fn disassemble(program: &Program, unit: &Compiled, names: &BTreeMap<u32, String>) -> String {
    let (mut text, mut formatter) = (format!("{}:\n", unit.unit.name(program)), IntelFormatter::new());
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    for instruction in instructions(&unit.code).into_values() {
        let next_call = unit.calls.get(unit.calls.partition_point(|call| u64::from(call.offset) < instruction.ip()));
        let call = next_call.filter(|call| u64::from(call.offset) < instruction.next_ip());
        text += &format!("  {:4x}  ", instruction.ip());
        match call.map(|call| &call.name) {
            Some(ModuleRelocTarget::User { index, .. }) => text += &format!("call `{}`", names[index]),
            _ => formatter.format(&instruction, &mut text),
        }
        text += "\n";
    }
    text + "\n"
}

/// The instructions of a function by offset. Following its branches keeps constants and jump tables out.
fn instructions(code: &[u8]) -> BTreeMap<u64, Instruction> {
    let (mut found, mut starts) = (BTreeMap::new(), vec![0]);
    while let Some(start) = starts.pop() {
        for instruction in Decoder::with_ip(64, &code[start as usize..], start, DecoderOptions::NONE) {
            if found.insert(instruction.ip(), instruction).is_some() {
                break;
            }
            match instruction.flow_control() {
                FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                    starts.push(instruction.near_branch_target())
                }
                FlowControl::IndirectBranch => starts.extend(jump_table(code, instruction.next_ip())),
                _ => {}
            }
            if !matches!(
                instruction.flow_control(),
                FlowControl::Next | FlowControl::ConditionalBranch | FlowControl::Call | FlowControl::IndirectCall
            ) {
                break;
            }
        }
    }
    found
}

/// The targets of the table of offsets that follows an indirect jump. It ends where the nearest target begins,
/// or at the first word that leads outside the function.
fn jump_table(code: &[u8], table: u64) -> Vec<u64> {
    let (mut targets, mut end) = (Vec::new(), code.len() as u64);
    for (word, at) in code[table as usize..].as_chunks::<4>().0.iter().zip((table..).step_by(4)) {
        let target =
            table.checked_add_signed(i32::from_le_bytes(*word).into()).filter(|&target| target < code.len() as u64);
        let Some(target) = target.filter(|_| at < end) else { break };
        end = if target > table { end.min(target) } else { end };
        targets.push(target);
    }
    targets
}
