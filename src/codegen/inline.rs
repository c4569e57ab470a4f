//! Lowering a callee's body in place of a call. It keeps the frame, sites and budget that the call would have given it.

use super::calls::{Call, scalar_result};
use super::lowering::{Activation, Lowering};
use crate::ir::FunctionId;
use crate::opt::CallSite;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cuewire_runtime::internal::abi::MAX_RECURSION;

impl Lowering<'_> {
    pub fn is_worth_inlining(&mut self, call: Call<'_>) -> bool {
        // A piece is of a function that is too large already.
        let optimiser = self.optimiser.filter(|_| self.own.shared.is_none());
        optimiser.is_some_and(|optimiser| optimiser.inlines(call.id, self.own.site, &mut self.nodes_inlined))
    }

    /// Near the limit of recursion, runs the function without inlining it into itself. Range analysis then finds that
    /// what follows needs no check of its depth.
    pub fn version_for_deep_recursion(&mut self, id: FunctionId, levels: u32, params: &[Value], room: Option<Value>) {
        let (site, [deep, shallow]) = (self.own.site, [self.cold_block(), self.b.create_block()]);
        let is_deep = self.b.ins().icmp_imm_u(
            IntCC::UnsignedGreaterThanOrEqual,
            self.own.recursion,
            i64::from(MAX_RECURSION - levels),
        );
        self.b.ins().brif(is_deep, deep, &[], shallow, &[]);
        self.enter(deep);
        self.own.site.depth = levels;
        self.flow(id, params, room);
        (self.own.site, self.own.homes) = (site, Vec::new());
        self.enter(shallow);
    }

    pub fn inline(&mut self, call: Call<'_>, frame: Value, recursion: Value) -> Option<Value> {
        let after = self.b.create_block();
        self.as_callee(call, frame, recursion, after, |this| this.flow(call.id, call.args, call.room));
        self.go_on_after(call, after)
    }

    /// Inlines only a callee's first test and the return that it leads to, if it has those.
    pub fn unless_it_returns_at_once(
        &mut self,
        call: Call<'_>,
        frame: Value,
        recursion: Value,
        make_call: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let optimiser = self.optimiser.filter(|_| self.own.shared.is_none());
        let Some((test, holds, block)) = optimiser.and_then(|optimiser| optimiser.early_return(call.id)) else {
            return make_call(self);
        };
        let (function, [returns, goes_on, after]) =
            (self.program.function(call.id), [(); 3].map(|()| self.b.create_block()));
        self.as_callee(call, frame, recursion, after, |this| {
            this.begin(function, call.args, false);
            this.own.scratch = function.scratch_start();
            if holds {
                this.branch(test, returns, goes_on)
            } else {
                this.branch(test, goes_on, returns)
            }
            this.enter(returns);
            this.block(function, function.block(block), &|_| after, call.room);
        });
        self.enter(goes_on);
        let result = make_call(self);
        self.jump(after, result.as_slice());
        self.go_on_after(call, after)
    }

    fn as_callee(
        &mut self,
        call: Call<'_>,
        frame: Value,
        recursion: Value,
        after: Block,
        lower: impl FnOnce(&mut Self),
    ) {
        let site = CallSite { depth: self.own.site.depth + 1, ..self.own.site };
        let callee = Activation { return_to: Some(after), site, ..Activation::new(call.instance, frame, recursion) };
        let caller = std::mem::replace(&mut self.own, callee);
        lower(self);
        self.own = caller;
    }

    fn go_on_after(&mut self, call: Call<'_>, after: Block) -> Option<Value> {
        let result = scalar_result(self.program, self.program.function(call.id));
        let result = result.map(|ty| self.b.append_block_param(after, ty));
        self.enter(after);
        result
    }
}
