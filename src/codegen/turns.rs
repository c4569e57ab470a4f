//! The entry that resumes a handler for a batch of instances.

use super::lowering::{Lowering, service};
use super::memory::ANY_ADDRESS;
use crate::ir::FunctionId;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cuewire_runtime::internal::abi::Context;
use std::mem::offset_of;

const DUE: usize = offset_of!(Context, batch.due);
const TURN: usize = offset_of!(Context, batch.turn);
const RESTING: usize = offset_of!(Context, batch.resting);
const SPENT_BEFORE: usize = offset_of!(Context, batch.spent_before);

impl Lowering<'_> {
    /// A store whose address is still being loaded can hold up every load after it. So each instance is found during the
    /// turn before its own, and all else that the loop writes is in the context.
    pub fn take_turns(&mut self, id: FunctionId, offsets: Value) {
        let ([turn, rests, has_ended, next, done], zero) = ([(); 5].map(|()| self.b.create_block()), self.long(0));
        let due = self.context_field(I64, DUE);
        let first = self.first_instance(due, offsets);
        self.jump(turn, &[due, first]);

        let [due, instance] = [(); 2].map(|()| self.b.append_block_param(turn, I64));
        self.b.switch_to_block(turn);
        let rest = self.without_first(due);
        let following = self.first_instance(rest, offsets);
        self.set_context_field(TURN, instance);
        self.own.instance = instance;
        let used = self.run_with_budget(id, &[], None);

        let (marked, due) = (self.context_field(I64, TURN), self.context_field(I64, DUE));
        let rest = self.without_first(due);
        let has_asked = self.b.ins().band_imm_u(marked, 1);
        self.b.ins().brif(has_asked, has_ended, &[], rests, &[]);
        self.enter(rests);
        let own_bit = self.b.ins().bxor(due, rest);
        self.add_to_context_field(RESTING, own_bit);
        self.jump(has_ended, &[]);
        self.enter(has_ended);
        let must_stop = self.context_field(I32, offset_of!(Context, batch.must_stop));
        let goes_on = self.b.ins().icmp_imm_u(IntCC::Equal, must_stop, 0);
        self.continue_if(goes_on, done);
        self.b.ins().brif(rest, next, &[], done, &[]);
        self.enter(next);
        self.set_context_field(DUE, rest);
        used.into_iter().for_each(|used| self.add_to_context_field(SPENT_BEFORE, used));
        self.jump(turn, &[rest, following]);
        self.b.seal_block(turn);

        self.enter(done);
        self.set_context_field(TURN, zero);
        if let Some(used) = used {
            let before = self.context_field(I64, SPENT_BEFORE);
            let spent = self.b.ins().iadd(before, used);
            self.add_spent(spent);
        }
    }

    /// In its own turn, an instance needs no call to ask for the next.
    pub fn wake_soon(&mut self) -> Option<Value> {
        let turn = self.context_field(I64, TURN);
        let [marked, own] = [turn, self.own.instance].map(|instance| self.b.ins().bor_imm_u(instance, 1));
        let is_own_turn = self.b.ins().icmp(IntCC::Equal, marked, own);
        let mark = |this: &mut Self| {
            this.set_context_field(TURN, marked);
            None
        };
        self.checked(is_own_turn, mark, |this| {
            let frame = this.fixed_field(I32, offset_of!(Context, frame));
            let args = [this.context, this.own.instance, this.b.ins().iadd_imm_u(frame, 1)];
            this.tell(service!(wake_at_frame), &args);
            None
        })
    }

    fn add_to_context_field(&mut self, offset: usize, amount: Value) {
        let before = self.context_field(I64, offset);
        let sum = self.b.ins().iadd(before, amount);
        self.set_context_field(offset, sum);
    }

    fn without_first(&mut self, due: Value) -> Value {
        let below = self.b.ins().iadd_imm_s(due, -1);
        self.b.ins().band(due, below)
    }

    /// With no bit set, it is any.
    fn first_instance(&mut self, due: Value, offsets: Value) -> Value {
        let (bit, heap) = (self.b.ins().ctz(due), self.fixed_field(I64, offset_of!(Context, heap)));
        let bit = self.b.ins().band_imm_u(bit, 63);
        let offset = self.address_of_item(offsets, bit, 4);
        let offset = self.b.ins().uload32(ANY_ADDRESS, offset, 0);
        self.b.ins().iadd(heap, offset)
    }
}
