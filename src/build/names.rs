//! What processors and systems are called, on the command line and in a project file.

use super::System;
use crate::codegen::Cpu;

pub(crate) const CPUS: [(&str, Cpu, &str); 3] = [
    ("jaguar", Cpu::Jaguar, "PS4 and Xbox One: SSE4.2, AVX, BMI1"),
    ("x86-64-v2", Cpu::X86_64V2, "Older desktops: SSE4.2"),
    ("native", Cpu::Native, "This machine"),
];

pub(crate) const TARGETS: [&str; 3] = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-pc-windows-gnu"];

pub(crate) fn cpu_named(name: &str) -> Result<Cpu, String> {
    let known = CPUS.iter().find(|(own, ..)| *own == name);
    known.map(|&(_, cpu, _)| cpu).ok_or_else(|| unknown(name, &CPUS.map(|(name, ..)| name)))
}

pub(crate) fn system_named(name: &str) -> Result<System, String> {
    let system = if name.contains("windows") { System::Windows } else { System::Linux };
    if TARGETS.contains(&name) { Ok(system) } else { Err(unknown(name, &TARGETS)) }
}

fn unknown(name: &str, known: &[&str]) -> String {
    format!("`{name}` is none of `{}`", known.join("`, `"))
}
