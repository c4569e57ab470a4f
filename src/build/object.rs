//! A program as an object file: its code, and one exported descriptor that leads to all the rest.

use crate::codegen::{self, Progress, Target, Watcher};
use crate::ir::Program;
use cranelift_module::{DataDescription, Linkage, Module};
use cranelift_object::{ObjectBuilder, ObjectModule};
use cuewire_runtime::internal::library::Descriptor;
use cuewire_runtime::internal::manifest::Manifest;
use target_lexicon::OperatingSystem;

pub(super) fn emit(
    program: &Program,
    target: &Target,
    symbol: &str,
    progress: Progress<'_>,
) -> Result<Vec<u8>, String> {
    let isa = target.isa()?;
    let compiled = codegen::compile(program, &*isa, Watcher { progress, ..Watcher::NONE })?;
    let builder = ObjectBuilder::new(isa, "cuewire", cranelift_module::default_libcall_names());
    let mut module = ObjectModule::new(builder.map_err(|error| error.to_string())?);
    let entries = codegen::define(program, &compiled, &mut module)?;

    let manifest = Manifest { files: program.portable_files.clone(), ..program.manifest.clone() };
    let is_for_windows = target.triple.operating_system == OperatingSystem::Windows;
    let mut descriptor = DataDescription::new();
    descriptor.define(Descriptor::encode(&manifest, entries.len() as u32, target.features, is_for_windows)?.into());
    descriptor.set_align(8);
    for (entry, offset) in entries.into_iter().zip((size_of::<Descriptor>() as u32..).step_by(8)) {
        let function = module.declare_func_in_data(entry, &mut descriptor);
        descriptor.write_function_addr(offset, function);
    }
    let id = module.declare_data(symbol, Linkage::Export, false, false).map_err(|error| error.to_string())?;
    module.define_data(id, &descriptor).map_err(|error| error.to_string())?;
    module.finish().emit().map_err(|error| error.to_string())
}
