//! The processors and systems that code is generated for.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cuewire_runtime::internal::cpu::Features;
use target_lexicon::Triple;

/// The instructions that generated code may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cpu {
    /// AMD Jaguar, as in the PS4 and Xbox One: SSE4.2, AVX, BMI1, LZCNT and POPCNT.
    #[default]
    Jaguar,
    /// SSE4.2 and POPCNT, which every x86-64 desktop processor since about 2011 has.
    X86_64V2,
    /// Whatever the compiling machine has, up to AVX2 and BMI2.
    Native,
}

pub(crate) struct Target {
    pub triple: Triple,
    pub features: Features,
    /// Code for a shared library is position-independent; the JIT's must not be.
    pub is_pic: bool,
    /// Without this, Cranelift does not optimise, locals stay in memory and no filter is batched.
    pub optimises: bool,
}

impl Cpu {
    pub(crate) fn features(self) -> Features {
        match self {
            Cpu::Jaguar => Features::JAGUAR,
            Cpu::X86_64V2 => Features::V2,
            Cpu::Native => Features::V2.with(Features::detected()),
        }
    }
}

impl Target {
    /// This machine: Jaguar's features, or x86-64-v2 where it lacks those.
    pub fn jit() -> Result<Target, String> {
        let features = [Features::JAGUAR, Features::V2].into_iter().find(|features| features.missing_here().is_empty());
        let features = features
            .ok_or("the JIT needs an x86-64 processor with SSE4.2 and POPCNT; the interpreter runs anywhere")?;
        Ok(Target { triple: Triple::host(), features, is_pic: false, optimises: true })
    }

    pub fn isa(&self) -> Result<OwnedTargetIsa, String> {
        let flag = |on: bool| if on { "true" } else { "false" };
        let mut shared = settings::builder();
        let flags = [
            ("opt_level", if self.optimises { "speed" } else { "none" }),
            ("is_pic", flag(self.is_pic)),
            ("enable_verifier", flag(cfg!(debug_assertions))),
            ("unwind_info", "false"),
            // A probe that is a call would be a symbol to import.
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ];
        flags.into_iter().try_for_each(|(name, value)| shared.set(name, value)).map_err(|error| error.to_string())?;
        let mut builder =
            isa::lookup(self.triple.clone()).map_err(|error| format!("cannot compile for {}: {error}", self.triple))?;
        for feature in self.features.names() {
            builder.enable(&format!("has_{}", feature.replace('.', ""))).map_err(|error| error.to_string())?;
        }
        builder.finish(settings::Flags::new(shared)).map_err(|error| error.to_string())
    }
}
