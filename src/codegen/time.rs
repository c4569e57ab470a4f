//! The operations that waits, tracks and states are compiled to.

use super::lowering::{Lowering, service};
use super::memory::ANY_ADDRESS;
use crate::ir::{Action, Callee, FunctionId, Step, Type};
use crate::source::Origin;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cuewire_runtime::Counts;
use cuewire_runtime::internal::abi::{Context, NativeSlot};
use std::mem::offset_of;

impl Lowering<'_> {
    /// Calls a function, and gives whether it ran to its end.
    pub fn attempt(&mut self, callee: Callee, inputs: &[Value], origin: Origin) -> Value {
        let ([ended, stopped, after], [no, yes]) =
            ([(); 3].map(|()| self.b.create_block()), [0, 1].map(|value| self.b.ins().iconst(I8, value)));
        self.attempt_and_branch(callee, inputs, origin, [ended, stopped]);
        for (block, has_ended) in [(ended, yes), (stopped, no)] {
            self.enter(block);
            self.jump(after, &[has_ended]);
        }
        let has_ended = self.b.append_block_param(after, I8);
        self.enter(after);
        has_ended
    }

    pub fn attempt_and_branch(
        &mut self,
        callee: Callee,
        inputs: &[Value],
        origin: Origin,
        [ended, stopped]: [Block; 2],
    ) {
        let outer = self.cancelled.take();
        self.call(callee, inputs, None, origin);
        let Some(cancelled) = std::mem::replace(&mut self.cancelled, outer) else {
            // Both need a way in.
            let has_ended = self.b.ins().iconst(I8, 1);
            self.b.ins().brif(has_ended, ended, &[], stopped, &[]);
            return;
        };
        self.jump(ended, &[]);
        self.enter(cancelled);
        let marked = self.b.use_var(self.budget);
        let left = self.b.ins().bnot(marked);
        self.b.def_var(self.budget, left);
        self.jump(stopped, &[]);
    }

    /// The entry counts what it gave less what is left, which would miss the difference.
    pub fn set_budget(&mut self, units: Value) {
        let before = self.b.use_var(self.budget);
        let added = self.b.ins().isub(units, before);
        self.add_spent(added);
        let stop = self.int(1);
        self.set_context_field(offset_of!(Context, batch.must_stop), stop);
        self.b.def_var(self.budget, units);
    }

    pub fn is_bound(&mut self, native: u32) -> Value {
        let target = self.context_field(I64, self.native_slot(native) + offset_of!(NativeSlot, function));
        self.b.ins().icmp_imm_u(IntCC::NotEqual, target, 0)
    }

    pub fn delivery(&mut self) -> Value {
        let counts = self.fixed_field(I64, offset_of!(Context, counts));
        self.b.ins().load(I64, ANY_ADDRESS, counts, offset_of!(Counts, events) as i32)
    }

    /// Puts a copy with no tracing before a function that ticks trees, and goes on for when they are traced.
    pub fn version_without_tracing(&mut self, id: FunctionId, params: &[Value], room: Option<Value>) {
        if self.traces_trees && self.optimises && self.program.function(id).ticks_trees() {
            let (is_untraced, traced, site) = (self.takes_shortcuts(), self.cold_block(), self.own.site);
            self.continue_if(is_untraced, traced);
            self.traces_trees = false;
            self.flow(id, params, room);
            (self.traces_trees, self.own.site, self.own.homes) = (true, site, Vec::new());
            self.enter(traced);
        }
    }

    pub fn takes_shortcuts(&mut self) -> Value {
        let trace =
            if self.traces_trees { self.fixed_field(I64, offset_of!(Context, trace_tree)) } else { self.long(0) };
        self.b.ins().icmp_imm_u(IntCC::Equal, trace, 0)
    }

    pub fn time_service(&mut self, step: &Step, inputs: &[Value]) -> Option<Value> {
        let args = match step.kind {
            Action::Wake if inputs.is_empty() => return self.wake_soon(),
            Action::PollRecord(native) | Action::CancelRecord(native) => {
                let native = self.native_number(native);
                self.blamed(step.origin, &[native, inputs[0]])
            }
            Action::Watch => [&[self.context], inputs].concat(),
            _ => [&[self.context, self.own.instance], inputs].concat(),
        };
        let service = match step.kind {
            Action::OpenRecord => return Some(self.ask(service!(open_action), &args, I64)),
            Action::PollRecord(_) => return Some(self.ask(service!(poll_action), &args, I32)),
            Action::CancelRecord(_) => service!(cancel_action),
            Action::Watch => service!(watch_object),
            Action::Rekey => service!(rekey),
            _ if step.args[0].ty == Type::INT => service!(wake_at_frame),
            _ => service!(wake_at_time),
        };
        self.tell(service, &args);
        None
    }
}
