//! Lowering a callee's body in place of a call. It keeps the frame, sites and budget that the call would have given it.

use super::calls::{Call, scalar_result};
use super::lowering::{Activation, Lowering};
use crate::opt::CallSite;
use cranelift_codegen::ir::Value;

impl Lowering<'_> {
    pub fn is_worth_inlining(&mut self, call: Call<'_>) -> bool {
        // A piece is of a function that is too large already.
        let optimiser = self.optimiser.filter(|_| self.own.shared.is_none());
        optimiser.is_some_and(|optimiser| optimiser.inlines(call.id, self.own.site, &mut self.nodes_inlined))
    }

    pub fn inline(&mut self, call: Call<'_>, frame: Value, recursion: Value) -> Option<Value> {
        let (after, site) = (self.b.create_block(), CallSite { depth: self.own.site.depth + 1, ..self.own.site });
        let callee = Activation { return_to: Some(after), site, ..Activation::new(call.instance, frame, recursion) };
        let caller = std::mem::replace(&mut self.own, callee);
        self.flow(call.id, call.args, call.room);
        self.own = caller;
        let result = scalar_result(self.program, self.program.function(call.id));
        let result = result.map(|ty| self.b.append_block_param(after, ty));
        self.enter(after);
        result
    }
}
