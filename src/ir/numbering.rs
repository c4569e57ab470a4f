//! The numbers that a piece of a program has in the whole, which its machine code must use.

use super::Type;

/// The default is for a program that is the whole.
#[derive(Clone, Default)]
pub(crate) struct Numbering {
    pub first_site: u32,
    pub type_shift: u32,
    pub first_constant: u32,
    pub events: Vec<u32>,
    pub natives: Vec<u32>,
    pub globals: Vec<u32>,
    pub scripts: Vec<u32>,
}

impl Numbering {
    pub fn ty(&self, ty: Type) -> Type {
        ty.shifted(self.type_shift)
    }

    pub fn event(&self, event: u32) -> u32 {
        in_whole(&self.events, event)
    }

    pub fn native(&self, native: u32) -> u32 {
        in_whole(&self.natives, native)
    }

    pub fn global(&self, global: u32) -> u32 {
        in_whole(&self.globals, global)
    }

    pub fn script(&self, script: u32) -> u32 {
        in_whole(&self.scripts, script)
    }
}

fn in_whole(numbers: &[u32], own: u32) -> u32 {
    numbers.get(own as usize).copied().unwrap_or(own)
}
