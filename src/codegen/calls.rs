//! Calls between generated functions.
//!
//! A function takes the context, the instance and its frame; then, if it needs them, the budget, the depth of
//! recursion and the address for an aggregate result; then its parameters. It gives the budget, and a scalar.

use super::lowering::{Lowering, register_type, signature_of};
use crate::ir::{Callee, Function, FunctionId, LocalKind, Program, Type};
use crate::source::Origin;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    self as clif, ExtFuncData, ExternalName, FuncRef, InstBuilder, Signature, UserExternalName, Value,
};
use cranelift_codegen::isa::CallConv;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::{Context, MAX_RECURSION};
use std::mem::offset_of;

pub(super) fn signature(program: &Program, function: &Function) -> Signature {
    let (facts, budget) = (function.facts, function.facts.spends.then_some(I64));
    let hidden =
        [budget, facts.reaches_recursion.then_some(I32), program.types().is_aggregate(function.result).then_some(I64)];
    let params = function
        .params()
        .iter()
        .map(|param| if param.kind == LocalKind::Ref { I64 } else { register_type(program, param.ty) });
    // The host never calls these, so one convention, with two result registers, serves on every system.
    signature_of(
        CallConv::SystemV,
        [I64; 3].into_iter().chain(hidden.into_iter().flatten()).chain(params),
        budget.into_iter().chain(scalar_result(program, function)),
    )
}

pub(super) fn scalar_result(program: &Program, function: &Function) -> Option<clif::Type> {
    (function.result != Type::NOTHING && !program.types().is_aggregate(function.result))
        .then(|| register_type(program, function.result))
}

/// One call, with its inputs evaluated.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    pub id: FunctionId,
    pub instance: Value,
    pub args: &'c [Value],
    /// Where an aggregate result goes.
    pub room: Option<Value>,
    pub origin: Origin,
}

impl Lowering<'_> {
    /// Gives a scalar result; an aggregate goes to `room`.
    pub fn call(&mut self, callee: Callee, inputs: &[Value], room: Option<Value>, origin: Origin) -> Option<Value> {
        let call = Call { id: callee.function, instance: self.own.instance, args: inputs, room, origin };
        let run = |this: &mut Self, call: Call<'_>| match this.program.function(call.id).native {
            Some(native) => this.call_native(native, call),
            None => this.call_body(call),
        };
        let Some(script) = callee.remote else { return run(self, call) };
        let instance = self.find_instance(script, inputs[0]);
        self.checked(
            instance,
            |this| run(this, Call { instance, args: &inputs[1..], ..call }),
            |this| {
                this.no_instance(script, origin);
                this.zero_result(call)
            },
        )
    }

    /// What a call gives when it is skipped or fails.
    pub fn zero_result(&mut self, call: Call<'_>) -> Option<Value> {
        let function = self.program.function(call.id);
        call.room.into_iter().for_each(|room| self.store_zero(room, function.result));
        scalar_result(self.program, function).map(|_| self.zero(function.result))
    }

    pub fn call_body(&mut self, call: Call<'_>) -> Option<Value> {
        let (facts, frame) = (self.program.function(call.id).facts, self.plus(self.own.frame, self.own.frame_bytes));
        let recursion = if facts.is_recursive {
            self.enter_recursion(frame, facts.stack_bytes, call.origin)
        } else {
            self.own.recursion
        };
        if self.is_worth_inlining(call) {
            return self.inline(call, frame, recursion);
        }
        self.unless_it_returns_at_once(call, frame, recursion, |this| this.machine_call(call, frame, recursion))
    }

    fn machine_call(&mut self, call: Call<'_>, frame: Value, recursion: Value) -> Option<Value> {
        let facts = self.program.function(call.id).facts;
        let hidden = [
            facts.spends.then(|| self.b.use_var(self.budget)),
            facts.reaches_recursion.then_some(recursion),
            call.room,
        ];
        let args: Vec<Value> = [self.context, call.instance, frame]
            .into_iter()
            .chain(hidden.into_iter().flatten())
            .chain(call.args.iter().copied())
            .collect();
        let program = self.program;
        let callee = self.import(call.id.0, || signature(program, program.function(call.id)));
        let instruction = self.b.ins().call(callee, &args);
        let mut results = self.b.inst_results(instruction).to_vec();
        if facts.spends {
            let (budget, cancelled) = (results.remove(0), self.cancel_block());
            self.b.def_var(self.budget, budget);
            let was_cancelled = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, budget, 0);
            self.leave_if(was_cancelled, cancelled);
        }
        results.pop()
    }

    /// Pays for a call of a recursive function, checks that there is room for it, and gives the new depth.
    fn enter_recursion(&mut self, frame: Value, stack_bytes: u32, origin: Origin) -> Value {
        let one = self.long(1);
        self.spend(one, origin);
        let has_depth = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, self.own.recursion, i64::from(MAX_RECURSION));
        let room = self.optimiser.is_none_or(|optimiser| optimiser.can_fill_stack).then(|| {
            let (top, end) = (self.plus(frame, stack_bytes), self.context_field(I64, offset_of!(Context, stack_end)));
            (self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, end), Reason::StackRoom)
        });
        for (holds, reason) in [(has_depth, Reason::StackDepth)].into_iter().chain(room) {
            self.require(holds, |this| {
                let left = this.b.use_var(this.budget);
                this.cancel(origin, reason, left);
            });
        }
        self.b.ins().iadd_imm_u(self.own.recursion, 1)
    }

    /// The unit that has a number.
    pub fn import(&mut self, number: u32, signature: impl FnOnce() -> Signature) -> FuncRef {
        if let Some(&known) = self.callees.get(&number) {
            return known;
        }
        let signature = self.b.import_signature(signature());
        let name = ExternalName::user(self.b.func.declare_imported_user_function(UserExternalName::new(0, number)));
        let callee = self.b.import_function(ExtFuncData { name, signature, colocated: true, patchable: false });
        *self.callees.entry(number).or_insert(callee)
    }
}
