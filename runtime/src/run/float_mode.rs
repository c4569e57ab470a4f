//! Engines often run with flush-to-zero on; scripts must give the same bits regardless.
#![allow(unsafe_code)]

/// Keeps the CPU in the default floating-point mode until dropped, then restores the host's.
pub(crate) struct DefaultFloatMode {
    /// Unless it is the default: changing the mode is slow.
    hosts: Option<u32>,
}

const DEFAULT: u32 = 0x1F80;
/// These record what has happened, and change no result.
const STATUS_FLAGS: u32 = 0x3F;

impl DefaultFloatMode {
    #[inline]
    pub fn enter() -> DefaultFloatMode {
        DefaultFloatMode {
            hosts: Some(read()).filter(|mode| mode & !STATUS_FLAGS != DEFAULT).inspect(|_| write(DEFAULT)),
        }
    }
}

impl Drop for DefaultFloatMode {
    #[inline]
    fn drop(&mut self) {
        self.hosts.into_iter().for_each(write);
    }
}

#[inline]
fn read() -> u32 {
    let mut mode = DEFAULT;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the address is of a live `u32`.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", in(reg) &raw mut mode)
    };
    mode
}

fn write(mode: u32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the address is of a live `u32`, which is the default or a mode that the CPU gave us.
    unsafe {
        std::arch::asm!("ldmxcsr [{}]", in(reg) &raw const mode)
    };
}
