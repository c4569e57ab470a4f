//! What the compiler made of a program, for people to read.

mod filters;
mod machine_code;
mod memory;

use crate::ir::Program;
use crate::limits::with_stack;
use crate::source::Sources;

#[derive(Clone, Copy)]
pub(crate) enum View {
    Ir,
    Clif,
    Asm,
    Filters,
    Memory,
}

impl View {
    pub fn explain(self, program: &Program, sources: &Sources) -> Result<String, String> {
        with_stack(|| match self {
            View::Ir => Ok(program.to_string()),
            View::Clif => machine_code::clif(program),
            View::Asm => machine_code::assembly(program),
            View::Filters => Ok(filters::filters(program, sources)),
            View::Memory => Ok(memory::memory(program)),
        })
    }
}
