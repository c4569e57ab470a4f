//! IR to x86-64, through Cranelift. The same code serves the JIT and built libraries.
//!
//! Generated code imports no symbol and holds no address: all that it needs is at an offset from its context. Only a hooked
//! build, which never leaves its process, holds that of its hook.

mod arithmetic;
mod calls;
mod data;
mod entries;
mod faults;
mod flow;
mod hooks;
mod inline;
pub(crate) mod jit;
mod lanes;
mod lists;
mod loops;
mod lowering;
mod machine_stack;
mod memory;
mod natives;
mod parameters;
mod patterns;
mod pieces;
mod ranges;
mod split;
mod target;
mod text;
mod time;
mod turns;
mod units;
mod vectors;
mod wide;

pub(crate) use hooks::Signal;
pub(crate) use machine_stack::is_past_stack_limit;
pub use target::Cpu;
pub(crate) use target::Target;
pub(crate) use units::Unit;
use units::units;

use crate::ir::{Function, Program};
use crate::limits::{COMPILER_STACK_BYTES, with_stack};
use crate::opt::Optimiser;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as clif};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::settings::OptLevel;
use cranelift_codegen::{CodegenError, Context};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc, ModuleRelocTarget};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// Functions start on this boundary, as a C compiler's do.
const FUNCTION_ALIGNMENT: u64 = 16;
/// The return address and the saved frame pointer.
const CALL_BYTES: u32 = 16;
/// A smaller program compiles in a few milliseconds, on the caller's thread.
const NODES_WORTH_THREADS: u64 = 2000;

/// Told, from any thread, how many units are done and how many there are.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Who is told how compiling goes.
#[derive(Clone, Copy)]
pub(crate) struct Watcher<'a> {
    pub progress: Progress<'a>,
    /// Told how long Cranelift took over each unit.
    pub in_cranelift: &'a (dyn Fn(Duration) + Sync),
    pub is_on_one_thread: bool,
}

impl Watcher<'_> {
    pub const NONE: Watcher<'static> = Watcher { progress: &|_, _| {}, in_cranelift: &|_| {}, is_on_one_thread: false };
}

pub(crate) struct Compiled {
    pub unit: Unit,
    pub code: Vec<u8>,
    /// Its calls, each naming a unit by its number.
    pub calls: Vec<ModuleReloc>,
    signature: clif::Signature,
    alignment: u64,
    /// What a call of it takes of the machine's stack.
    frame_bytes: u32,
}

fn optimises(isa: &dyn TargetIsa) -> bool {
    isa.flags().opt_level() != OptLevel::None
}

/// Compiles every entry and all that they still call after inlining, in parallel. The result is in the order of
/// [`units`], whatever the number of threads.
pub(crate) fn compile(program: &Program, isa: &dyn TargetIsa, watcher: Watcher<'_>) -> Result<Vec<Compiled>, String> {
    let (units, optimiser) = (units(program, isa), optimises(isa).then(|| Optimiser::new(program)));
    let (compiler, done) = (Compiler { program, isa, watcher }, AtomicUsize::new(0));
    let sparing = OnceLock::new();
    let compile = |contexts: &mut Contexts, &position: &usize| {
        let unit = &units[position];
        let mut compiled = compiler.unit(unit, optimiser.as_ref(), contexts)?;
        let allowance = machine_stack::frame_allowance(program, unit);
        if compiled.frame_bytes > allowance && optimiser.is_some() {
            compiled =
                compiler.unit(unit, Some(sparing.get_or_init(|| Optimiser::without_inlining(program))), contexts)?;
        }
        if compiled.frame_bytes > allowance {
            compiled = compiler.unit(unit, None, contexts)?;
        }
        (watcher.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, units.len());
        Ok((position, compiled))
    };
    let contexts = || (Context::new(), FunctionBuilderContext::new(), regalloc2::Ctx::default());
    let compiled = if watcher.is_on_one_thread
        || program.functions.iter().map(Function::node_count).sum::<u64>() < NODES_WORTH_THREADS
    {
        let mut contexts = contexts();
        with_stack(|| in_waves(program, &units, |wave| wave.iter().map(|unit| compile(&mut contexts, unit)).collect()))?
    } else {
        // Threads of its own have stack enough for any function, and leave the game's pool alone.
        let threads = rayon::ThreadPoolBuilder::new().stack_size(COMPILER_STACK_BYTES).build();
        let threads = threads.map_err(|error| format!("cannot start threads to compile on: {error}"))?;
        threads.install(|| in_waves(program, &units, |wave| wave.par_iter().map_init(contexts, compile).collect()))?
    };
    (watcher.progress)(units.len(), units.len());
    machine_stack::check(program, &compiled).map(|()| compiled)
}

/// Each wave is the units that the one before it calls, by position.
fn in_waves(
    program: &Program,
    units: &[Unit],
    mut compile: impl FnMut(&[usize]) -> Result<Vec<(usize, Compiled)>, String>,
) -> Result<Vec<Compiled>, String> {
    let (mut wave, mut waiting, mut compiled) = (Vec::new(), HashMap::new(), Vec::new());
    for (position, unit) in units.iter().enumerate() {
        match unit.number(program) {
            Some(number) => _ = waiting.insert(number, position),
            None => wave.push(position),
        }
    }
    while !wave.is_empty() {
        let new = compile(&wave)?;
        wave = new.iter().flat_map(|(_, unit)| unit.callees()).filter_map(|number| waiting.remove(&number)).collect();
        compiled.extend(new);
    }
    compiled.sort_by_key(|&(position, _)| position);
    Ok(compiled.into_iter().map(|(_, unit)| unit).collect())
}

type Contexts = (Context, FunctionBuilderContext, regalloc2::Ctx);

struct Compiler<'a> {
    program: &'a Program,
    isa: &'a dyn TargetIsa,
    watcher: Watcher<'a>,
}

impl Compiler<'_> {
    fn unit(
        &self,
        unit: &Unit,
        optimiser: Option<&Optimiser<'_>>,
        contexts: &mut Contexts,
    ) -> Result<Compiled, String> {
        let (context, scratch, allocator) = contexts;
        context.clear();
        unit.lower(self.program, optimiser, self.isa, &mut context.func, scratch);
        let refusal =
            |error: CodegenError| format!("Cranelift cannot compile `{}`: {error:?}", unit.name(self.program));
        self.in_cranelift(|plane| context.optimize(self.isa, plane)).map_err(refusal)?;
        if optimiser.is_some() {
            loops::tune(context);
            context.verify_if(self.isa).map_err(refusal)?;
        }
        let code = self
            .in_cranelift(|plane| self.isa.compile_function(&context.func, &context.domtree, allocator, false, plane));
        let buffer = code.map_err(refusal)?.apply_params(&context.func.params).buffer;
        let calls =
            buffer.relocs().iter().map(|call| ModuleReloc::from_mach_reloc(call, &context.func, FuncId::from_u32(0)));
        Ok(Compiled {
            unit: unit.clone(),
            code: buffer.data().to_vec(),
            calls: calls.collect(),
            signature: context.func.signature.clone(),
            alignment: FUNCTION_ALIGNMENT.max(buffer.alignment.into()),
            frame_bytes: CALL_BYTES + buffer.frame_layout().ok_or("Cranelift gave no frame layout")?.frame_to_fp_offset,
        })
    }

    fn in_cranelift<R>(&self, work: impl FnOnce(&mut ControlPlane) -> R) -> R {
        let (start, result) = (Instant::now(), work(&mut ControlPlane::default()));
        (self.watcher.in_cranelift)(start.elapsed());
        result
    }
}

impl Compiled {
    /// The numbers of the units that it calls.
    fn callees(&self) -> impl Iterator<Item = u32> {
        self.calls.iter().filter_map(|call| match call.name {
            ModuleRelocTarget::User { index, .. } => Some(index),
            _ => None,
        })
    }
}

/// Puts compiled units into a module, and gives the functions of the entries in order.
pub(crate) fn define(program: &Program, compiled: &[Compiled], module: &mut dyn Module) -> Result<Vec<FuncId>, String> {
    let (mut ids, mut functions, mut entries) = (Vec::new(), HashMap::new(), Vec::new());
    for (number, unit) in compiled.iter().enumerate() {
        let name = unit.unit.name(program).replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
        let name = format!("cw{number}_{}", name.split_whitespace().collect::<Vec<_>>().join("_"));
        let id = module.declare_function(&name, Linkage::Local, &unit.signature).map_err(|error| error.to_string())?;
        ids.push(id);
        match unit.unit.number(program) {
            Some(number) => _ = functions.insert(number, id),
            None => entries.push(id),
        }
    }
    for (unit, id) in compiled.iter().zip(ids) {
        let bind = |call: &ModuleReloc| match call.name {
            ModuleRelocTarget::User { index, .. } => {
                Some(ModuleReloc { name: (*functions.get(&index)?).into(), ..*call })
            }
            _ => None,
        };
        let calls: Option<Vec<ModuleReloc>> = unit.calls.iter().map(bind).collect();
        let calls =
            calls.ok_or_else(|| format!("`{}` needs a symbol from outside the program", unit.unit.name(program)))?;
        module.define_function_bytes(id, unit.alignment, &unit.code, &calls).map_err(|error| error.to_string())?;
    }
    Ok(entries)
}
