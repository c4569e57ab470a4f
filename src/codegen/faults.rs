//! Reporting faults and cancelling handlers, out of the way of the code that does not fault.
//!
//! Every report goes through one function that keeps all registers, and takes its details from the context. So a
//! check ties no value to a register, and costs its loop no spills.

use super::lowering::{Lowering, service, signature_of};
use super::memory::ANY_ADDRESS;
use crate::source::Origin;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cuewire_runtime::TreeStatus;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::Context;
use std::mem::offset_of;

pub(super) fn signature() -> Signature {
    signature_of(CallConv::PreserveAll, [I64], [])
}

const INSTANCE: usize = offset_of!(Context, report.instance);
const SITE: usize = offset_of!(Context, report.site);
const REASON: usize = offset_of!(Context, report.reason);
const NUMBERS: [usize; 2] = [offset_of!(Context, report.first), offset_of!(Context, report.second)];

impl Lowering<'_> {
    pub fn reporter(&mut self) {
        let fields = [(I64, INSTANCE), (I32, SITE), (I32, REASON), (I64, NUMBERS[0]), (I64, NUMBERS[1])];
        let (args, zero) = (fields.map(|(ty, offset)| self.context_field(ty, offset)), self.long(0));
        NUMBERS.into_iter().for_each(|offset| self.set_context_field(offset, zero));
        if self.traces_trees {
            let (status, fault) = (self.b.ins().bnot(args[2]), self.b.create_block());
            let is_traced = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, args[2], 0);
            self.continue_if(is_traced, fault);
            let trace = self.context_field(I64, offset_of!(Context, trace_tree));
            let (is_on, done) = (self.b.ins().icmp_imm_u(IntCC::NotEqual, trace, 0), self.b.create_block());
            self.continue_if(is_on, done);
            self.call_c(trace, &[self.context, args[0], args[1], status], None);
            self.jump(done, &[]);
            self.enter(done);
            self.b.ins().return_(&[]);
            self.enter(fault);
        }
        self.tell(service!(fault), &[&[self.context], &args[..]].concat());
        self.b.ins().return_(&[]);
    }

    /// Reports a fault, with up to two integers that its message needs.
    pub fn fault(&mut self, origin: Origin, reason: Reason, numbers: &[Value]) {
        for (&number, offset) in numbers.iter().zip(NUMBERS) {
            let number = self.widened(number);
            self.set_context_field(offset, number);
        }
        let site = self.site(origin);
        self.report(site, reason as u32);
    }

    /// A tree's node is traced in the same way, with its number for the site and its status complemented for the reason.
    pub fn trace_tree(&mut self, node: u32, status: TreeStatus) {
        if self.traces_trees {
            let is_off = self.takes_shortcuts();
            let report = |this: &mut Self| {
                let node = this.int(node);
                this.report(node, !(status as u32));
                None
            };
            self.checked(is_off, |_| None, report);
        }
    }

    fn report(&mut self, site: Value, reason: u32) {
        let fields = [(INSTANCE, self.own.instance), (SITE, site), (REASON, self.int(reason))];
        fields.into_iter().for_each(|(offset, value)| self.set_context_field(offset, value));
        let reporter = self.import(super::units::reporter_number(self.program), signature);
        self.b.ins().call(reporter, &[self.context]);
    }

    /// Reports a fault unless `condition` holds, and goes on either way.
    pub fn fault_unless(&mut self, condition: Value, origin: Origin, reason: Reason, numbers: &[Value]) {
        self.only_if(condition, |_| {}, origin, reason, numbers);
    }

    /// Runs `action` if `condition` holds, and else reports a fault.
    pub fn only_if(
        &mut self,
        condition: Value,
        action: impl FnOnce(&mut Self),
        origin: Origin,
        reason: Reason,
        numbers: &[Value],
    ) {
        let usual = |this: &mut Self| {
            action(this);
            None
        };
        self.checked(condition, usual, |this| {
            this.fault(origin, reason, numbers);
            None
        });
    }

    /// Takes from the budget, or cancels the handler.
    pub fn spend(&mut self, units: Value, origin: Origin) {
        let budget = self.b.use_var(self.budget);
        self.has_ranges = true;
        let is_enough = self.b.ins().icmp(IntCC::SignedGreaterThanOrEqual, budget, units);
        self.require(is_enough, |this| {
            let nothing = this.long(0);
            this.cancel(origin, Reason::Budget, nothing);
        });
        let left = self.b.ins().isub(budget, units);
        self.b.def_var(self.budget, left);
    }

    pub fn add_spent(&mut self, units: Value) {
        let total = self.context_field(I64, offset_of!(Context, spent));
        let spent = self.b.ins().load(I64, ANY_ADDRESS, total, 0);
        let spent = self.b.ins().iadd(spent, units);
        self.b.ins().store(ANY_ADDRESS, spent, total, 0);
    }

    /// Reports a fault and cancels the handler, with this much budget left.
    pub fn cancel(&mut self, origin: Origin, reason: Reason, left: Value) {
        self.fault(origin, reason, &[]);
        let (marked, cancelled) = (self.b.ins().bnot(left), self.cancel_block());
        self.b.def_var(self.budget, marked);
        self.jump(cancelled, &[]);
    }

    pub fn cancel_block(&mut self) -> Block {
        let block = self.cancelled.unwrap_or_else(|| self.cold_block());
        *self.cancelled.insert(block)
    }
}
