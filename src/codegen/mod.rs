//! IR to x86-64, through Cranelift. The same code serves the JIT and built libraries.
//!
//! Generated code imports no symbol and holds no address: all that it needs is at an offset from its context.

mod arithmetic;
mod calls;
mod data;
mod entries;
mod flow;
pub(crate) mod jit;
mod lanes;
mod lists;
mod lowering;
mod machine_stack;
mod memory;
mod natives;
mod target;
mod text;
mod vectors;

pub use target::Cpu;
pub(crate) use target::Target;

use crate::ir::{Entry, FunctionId, Program};
use crate::limits::COMPILER_STACK_BYTES;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as clif, UserFuncName};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc, ModuleRelocTarget};
use lowering::Lowering;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Functions start on this boundary, as a C compiler's do.
const FUNCTION_ALIGNMENT: u64 = 16;
/// The return address and the saved frame pointer.
const CALL_BYTES: u32 = 16;

/// Told, from any thread, how many units are done and how many there are.
pub(crate) type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What becomes one function of machine code.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Function(FunctionId),
    Entry(Entry),
}

pub(crate) struct Compiled {
    pub unit: Unit,
    pub code: Vec<u8>,
    /// Its calls, each naming a function by its number in the IR.
    pub calls: Vec<ModuleReloc>,
    signature: clif::Signature,
    alignment: u64,
    /// What a call of it takes of the machine's stack.
    frame_bytes: u32,
}

/// Every function that has a body, then every entry in order.
pub(crate) fn units(program: &Program) -> Vec<Unit> {
    let functions = (0..).map(FunctionId).zip(&program.functions).filter(|(_, function)| !function.blocks.is_empty());
    functions.map(|(id, _)| Unit::Function(id)).chain(program.entries.iter().copied().map(Unit::Entry)).collect()
}

impl Unit {
    pub fn name(self, program: &Program) -> String {
        let handler = |script: u32, handler: u32| &program.function(program.handler(script, handler).function).name;
        let script_name = |script: u32| &program.manifest.scripts[script as usize].name;
        match self {
            Unit::Function(id) => program.function(id).name.clone(),
            Unit::Entry(Entry::Broadcast { script, handler: index }) => {
                format!("{} (loop over instances)", handler(script, index))
            }
            Unit::Entry(Entry::Single { script, handler: index }) => {
                format!("{} (one instance)", handler(script, index))
            }
            Unit::Entry(Entry::Resume { script, handler: index }) => format!("{} (resume)", handler(script, index)),
            Unit::Entry(Entry::Initialise { script }) => format!("{} (start)", script_name(script)),
            Unit::Entry(Entry::WriteKeys { script }) => format!("{} (filter keys)", script_name(script)),
            Unit::Entry(Entry::Adapter { native }) => {
                format!("{} (untyped call)", program.manifest.natives[native as usize].name)
            }
        }
    }

    /// The unit as Cranelift's IR, before Cranelift optimises it.
    pub fn lower(
        self,
        program: &Program,
        isa: &dyn TargetIsa,
        scratch: &mut FunctionBuilderContext,
        use_registers: bool,
    ) -> clif::Function {
        let (number, signature) = match self {
            Unit::Function(id) => (id.0, calls::signature(program, program.function(id))),
            Unit::Entry(Entry::Adapter { native }) => (0, natives::signature(program, native, isa.default_call_conv())),
            Unit::Entry(_) => (0, entries::signature(isa.default_call_conv())),
        };
        let mut function = clif::Function::with_name_signature(UserFuncName::user(0, number), signature);
        let (mut lowering, args) = Lowering::new(program, isa, &mut function, scratch);
        match self {
            Unit::Function(id) => lowering.body(program.function(id), &args, use_registers),
            Unit::Entry(entry) => lowering.entry(entry, &args),
        }
        lowering.finish(isa);
        function
    }
}

/// Compiles every unit, in parallel. The result does not depend on the number of threads.
pub(crate) fn compile(program: &Program, isa: &dyn TargetIsa, progress: Progress<'_>) -> Result<Vec<Compiled>, String> {
    let (units, done) = (units(program), AtomicUsize::new(0));
    let compile = |(context, scratch): &mut (Context, FunctionBuilderContext), unit: Unit, use_registers: bool| {
        context.clear();
        context.func = unit.lower(program, isa, scratch, use_registers);
        if let Err(error) = context.compile(isa, &mut ControlPlane::default()) {
            return Err(format!("Cranelift cannot compile `{}`: {:?}", unit.name(program), error.inner));
        }
        let buffer = &context.compiled_code().ok_or("Cranelift gave no code")?.buffer;
        let calls =
            buffer.relocs().iter().map(|call| ModuleReloc::from_mach_reloc(call, &context.func, FuncId::from_u32(0)));
        let (signature, alignment) = (context.func.signature.clone(), FUNCTION_ALIGNMENT.max(buffer.alignment.into()));
        let frame_bytes =
            CALL_BYTES + buffer.frame_layout().ok_or("Cranelift gave no frame layout")?.frame_to_fp_offset;
        Ok(Compiled { unit, code: buffer.data().to_vec(), calls: calls.collect(), signature, alignment, frame_bytes })
    };
    let compile_small = |contexts: &mut (Context, FunctionBuilderContext), &unit: &Unit| {
        let mut compiled = compile(contexts, unit, true)?;
        if compiled.frame_bytes > machine_stack::frame_allowance(program, unit) {
            compiled = compile(contexts, unit, false)?;
        }
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, units.len());
        Ok(compiled)
    };
    // Threads of its own have stack enough for any function, and leave the game's pool alone.
    let threads = rayon::ThreadPoolBuilder::new().stack_size(COMPILER_STACK_BYTES).build();
    let threads = threads.map_err(|error| format!("cannot start threads to compile on: {error}"))?;
    let contexts = || (Context::new(), FunctionBuilderContext::new());
    let compiled: Vec<Compiled> =
        threads.install(|| units.par_iter().map_init(contexts, compile_small).collect::<Result<_, String>>())?;
    machine_stack::check(program, &compiled).map(|()| compiled)
}

/// Puts compiled units into a module, and gives the functions of the entries in order.
pub(crate) fn define(program: &Program, compiled: &[Compiled], module: &mut dyn Module) -> Result<Vec<FuncId>, String> {
    let (mut ids, mut functions, mut entries) = (Vec::new(), vec![None; program.functions.len()], Vec::new());
    for (number, unit) in compiled.iter().enumerate() {
        let name = unit.unit.name(program).replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
        let name = format!("cw{number}_{}", name.split_whitespace().collect::<Vec<_>>().join("_"));
        let id = module.declare_function(&name, Linkage::Local, &unit.signature).map_err(|error| error.to_string())?;
        ids.push(id);
        match unit.unit {
            Unit::Function(function) => functions[function.0 as usize] = Some(id),
            Unit::Entry(_) => entries.push(id),
        }
    }
    for (unit, id) in compiled.iter().zip(ids) {
        let bind = |call: &ModuleReloc| match call.name {
            ModuleRelocTarget::User { index, .. } => {
                Some(ModuleReloc { name: functions[index as usize]?.into(), ..*call })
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
