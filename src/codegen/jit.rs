//! Machine code in this process's memory.
#![allow(unsafe_code)]

use super::{Target, Watcher};
use crate::ir::Program;
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cuewire_runtime::internal::SourceTexts;
use cuewire_runtime::internal::abi::{Code, Entry};
use cuewire_runtime::internal::manifest::Manifest;
use std::sync::{Arc, Mutex};

/// The entries of a program, in order.
pub(crate) struct MachineCode {
    entries: Vec<Entry>,
    _memory: Memory,
}

/// A dropped `JITModule` leaks its code, so this frees it.
struct Memory(Mutex<Option<JITModule>>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: only a `Code` has pointers into it, and each of those keeps it alive.
            unsafe { module.free_memory() }
        }
    }
}

pub(crate) fn load(program: &Program, optimises: bool) -> Result<cuewire_runtime::Program, String> {
    load_watched(program, optimises, Watcher::NONE)
}

pub(crate) fn load_watched(
    program: &Program,
    optimises: bool,
    watcher: Watcher<'_>,
) -> Result<cuewire_runtime::Program, String> {
    let code = Arc::new(MachineCode::new(program, optimises, watcher)?);
    let entries = (0..code.entries.len()).map(|entry| (&code, entry));
    Ok(assemble(program.manifest.clone(), entries, program.sources.clone()))
}

/// A program whose entries may be from several pieces, each compiled with the numbering that it has in this manifest.
pub(crate) fn assemble<'a>(
    manifest: Manifest,
    entries: impl Iterator<Item = (&'a Arc<MachineCode>, usize)>,
    sources: SourceTexts,
) -> cuewire_runtime::Program {
    let (mut pieces, entries): (Vec<&Arc<MachineCode>>, _) =
        entries.map(|(code, entry)| (code, code.entries[entry])).unzip();
    pieces.dedup_by(|one, other| Arc::ptr_eq(one, other));
    let pieces: Vec<Arc<MachineCode>> = pieces.into_iter().cloned().collect();
    // SAFETY: the code was generated from IR that this manifest describes, and the pieces keep it mapped.
    cuewire_runtime::Program::new(manifest, unsafe { Code::new(entries, Box::new(pieces), true) }, sources)
}

/// A program of one piece, which holds the address of `kept`.
pub(crate) fn assemble_with(
    code: MachineCode,
    kept: Box<dyn Send + Sync>,
    manifest: Manifest,
    sources: SourceTexts,
) -> cuewire_runtime::Program {
    // SAFETY: as in `assemble`.
    cuewire_runtime::Program::new(
        manifest,
        unsafe { Code::new(code.entries.clone(), Box::new((code, kept)), true) },
        sources,
    )
}

impl MachineCode {
    pub fn new(program: &Program, optimises: bool, watcher: Watcher<'_>) -> Result<MachineCode, String> {
        let isa = Target { optimises, ..Target::jit()? }.isa()?;
        let compiled = super::compile(program, &*isa, watcher)?;
        // One arena keeps every call within the reach of a 32-bit offset.
        let room: usize = compiled.iter().map(|unit| unit.code.len() + 64 * (1 + unit.calls.len())).sum();
        let arena = ArenaMemoryProvider::new_with_size(room + (1 << 16))
            .map_err(|error| format!("cannot map memory for code: {error}"))?;
        let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
        builder.memory_provider(Box::new(arena));
        let mut module = JITModule::new(builder);
        let entries = super::define(program, &compiled, &mut module)?;
        module.finalize_definitions().map_err(|error| error.to_string())?;
        // SAFETY: each is a finished function. An adapter has another signature, but is never called as an `Entry`.
        let entries = entries
            .into_iter()
            .map(|id| unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) })
            .collect();
        Ok(MachineCode { entries, _memory: Memory(Mutex::new(Some(module))) })
    }
}
