//! Engines often run with flush-to-zero on; scripts must give the same bits regardless.
#![allow(unsafe_code)]

/// Keeps the CPU in the default floating-point mode until dropped, then restores the host's.
pub(crate) struct DefaultFloatMode {
    hosts: u32,
}

const DEFAULT: u32 = 0x1F80;

impl DefaultFloatMode {
    pub fn enter() -> DefaultFloatMode {
        DefaultFloatMode { hosts: swap(DEFAULT) }
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        swap(self.hosts);
    }
}

#[cfg(target_arch = "x86_64")]
fn swap(mode: u32) -> u32 {
    let mut old: u32 = 0;
    // SAFETY: both addresses are of live `u32`s, and `mode` is the default or one that the CPU gave us.
    unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const mode) };
    old
}

#[cfg(not(target_arch = "x86_64"))]
fn swap(mode: u32) -> u32 {
    mode
}
