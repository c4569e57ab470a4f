//! The functions that the runtime calls: a handler's loop over its instances, and the smaller entries.

use super::calls::Call;
use super::lowering::{Home, Lowering, signature_of};
use super::memory::ANY_ADDRESS;
use crate::ir::{Entry, Expr, FunctionId, Handler, LocalId, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::Variable;
use cuewire_runtime::internal::abi::{Context, ROWS_PER_STEP, Table};
use std::mem::offset_of;

pub(super) fn signature(convention: CallConv) -> Signature {
    signature_of(convention, [I64, I64, I64, I32], [I32])
}

impl<'a> Lowering<'a> {
    pub fn entry(&mut self, entry: Entry, args: &[Value]) {
        if let Entry::Adapter { native } = entry {
            return self.adapter(native, args);
        }
        let (payload, subject, ran, none) = (args[0], args[1], self.b.declare_var(I32), self.int(0));
        self.b.def_var(ran, none);
        self.own.frame = self.fixed_field(I64, offset_of!(Context, stack));
        self.own.homes = vec![Home::Pointer(Some(payload))];
        self.own.instance = subject;
        match entry {
            Entry::Broadcast { script, handler } => self.broadcast(script, handler, subject, ran),
            Entry::Single { script, handler } => {
                let handler = self.program.handler(script, handler);
                self.run_on_instance(handler.function, &self.whole_filter(handler), ran);
            }
            Entry::Reenter(function) => self.run_on_instance(function, &[], ran),
            Entry::Resume(function) => self.take_turns(function, subject),
            Entry::Initialise { script } => self.program.scripts[script as usize]
                .initialise
                .into_iter()
                .for_each(|id| self.run_on_instance(id, &[], ran)),
            Entry::WriteKeys { script } => self.write_keys(script, payload),
            Entry::Invoker { native } => self.invoker(native, payload, subject),
            Entry::Adapter { .. } => {}
        }
        let ran = self.b.use_var(ran);
        self.b.ins().return_(&[ran]);
    }

    /// Tests 16 rows at a step if it can, and runs the guards and the body on those that pass, in order.
    fn broadcast(&mut self, script: u32, handler: u32, table: Value, ran: Variable) {
        let (handler, done) = (self.program.handler(script, handler), self.b.create_block());
        self.prepare_for(handler.function);
        let (once, batched, guards) = match (self.optimises, &handler.plan) {
            (true, plan) => (plan.once.iter().collect(), &plan.batched[..], plan.guards.iter().collect()),
            (false, _) => (Vec::new(), &[][..], self.whole_filter(handler)),
        };
        self.test_all(&once, done);
        let [block, capacity, rows] = [offset_of!(Table, block), offset_of!(Table, capacity), offset_of!(Table, rows)]
            .map(|field| self.b.ins().uload32(ANY_ADDRESS, table, field as i32));
        let heap = self.fixed_field(I64, offset_of!(Context, heap));
        let offsets = self.b.ins().iadd(heap, block);
        if batched.is_empty() {
            let end = self.address_of_item(offsets, rows, 4);
            self.for_each_address(offsets, end, 4, |this, row| {
                let (offset, next) = (this.b.ins().uload32(ANY_ADDRESS, row, 0), this.b.create_block());
                this.continue_if(offset, next);
                this.own.instance = this.b.ins().iadd(heap, offset);
                this.run_on_instance(handler.function, &guards, ran);
                this.jump(next, &[]);
                this.enter(next);
            });
            self.jump(done, &[]);
            return self.enter(done);
        }
        let mut columns = Vec::new();
        let present = self.program.manifest.scripts[script as usize].key_widths.iter().fold(4, |before, width| {
            columns.push(before);
            before + width
        });
        let present = self.address_of_item(offsets, capacity, present);
        let filter =
            self.prepare_lanes(batched, &|this, column| this.address_of_item(offsets, capacity, columns[column]));

        let [step, survivor, next_step] = [(); 3].map(|()| self.b.create_block());
        let (row, first_row) = (self.b.append_block_param(step, I64), self.long(0));
        self.jump(step, &[first_row]);
        self.b.switch_to_block(step);
        let passed = self.test_lanes(&filter, row);
        // Most steps end here, before the rows that are gone have to be masked out.
        self.continue_if(passed, next_step);
        let byte = self.b.ins().ushr_imm_u(row, 3);
        let bits = self.b.ins().iadd(present, byte);
        let bits = self.b.ins().uload16(I32, ANY_ADDRESS, bits, 0);
        let bits = self.b.ins().band(bits, passed);
        self.b.ins().brif(bits, survivor, &[bits.into()], next_step, &[]);

        let bits = self.b.append_block_param(survivor, I32);
        self.b.switch_to_block(survivor);
        let (step_offsets, lane) = (self.address_of_item(offsets, row, 4), self.b.ins().ctz(bits));
        let offset = self.address_of_item(step_offsets, lane, 4);
        let offset = self.b.ins().uload32(ANY_ADDRESS, offset, 0);
        self.own.instance = self.b.ins().iadd(heap, offset);
        self.run_on_instance(handler.function, &guards, ran);
        let below = self.b.ins().iadd_imm_s(bits, -1);
        let rest = self.b.ins().band(bits, below);
        self.b.ins().brif(rest, survivor, &[rest.into()], next_step, &[]);
        self.b.seal_block(survivor);

        self.enter(next_step);
        let row = self.plus(row, ROWS_PER_STEP);
        let has_more = self.b.ins().icmp(IntCC::UnsignedLessThan, row, rows);
        self.b.ins().brif(has_more, step, &[row.into()], done, &[]);
        self.b.seal_block(step);
        self.enter(done);
    }

    fn whole_filter(&self, handler: &'a Handler) -> Vec<&'a Expr> {
        self.program.function(handler.function).filter.iter().chain(&handler.opening).collect()
    }

    /// A filter is evaluated in its handler's frame, before the handler needs it.
    fn prepare_for(&mut self, id: FunctionId) {
        let function = self.program.function(id);
        (self.own.embed_path, self.own.scratch, self.own.frame_bytes) =
            (function.embed_path, function.scratch_start(), function.facts.frame_bytes);
    }

    fn test_all(&mut self, tests: &[&Expr], otherwise: Block) {
        for test in tests {
            let passed = self.b.create_block();
            self.branch(test, passed, otherwise);
            self.enter(passed);
        }
    }

    fn run_on_instance(&mut self, id: FunctionId, guards: &[&Expr], ran: Variable) {
        self.run_with_budget(id, guards, Some(ran)).into_iter().for_each(|used| self.add_spent(used));
    }

    /// With a fresh budget, runs a function on the current instance if it passes the guards. Gives what it has used.
    pub fn run_with_budget(&mut self, id: FunctionId, guards: &[&Expr], ran: Option<Variable>) -> Option<Value> {
        let (function, finished) = (self.program.function(id), self.b.create_block());
        let budget = function.facts.spends.then(|| self.context_field(I64, offset_of!(Context, budget)));
        budget.into_iter().for_each(|budget| self.b.def_var(self.budget, budget));
        self.prepare_for(id);
        self.cancelled = Some(finished);
        self.test_all(guards, finished);
        if let Some(ran) = ran {
            let uncounted = (!function.counted_if.is_empty()).then(|| self.b.create_block());
            uncounted.into_iter().for_each(|uncounted| self.test_all(&Vec::from_iter(&function.counted_if), uncounted));
            let count = self.b.use_var(ran);
            let count = self.b.ins().iadd_imm_u(count, 1);
            self.b.def_var(ran, count);
            if let Some(uncounted) = uncounted {
                self.jump(uncounted, &[]);
                self.enter(uncounted);
            }
        }
        let event: Vec<Value> =
            (0..function.param_count as u32).map(|local| self.address_of_local(LocalId(local))).collect();
        self.own.frame_bytes = 0;
        self.call_body(Call { id, instance: self.own.instance, args: &event, room: None, origin: function.origin });
        self.jump(finished, &[]);
        self.enter(finished);
        budget.map(|budget| {
            let left = self.b.use_var(self.budget);
            let if_cancelled = self.b.ins().sshr_imm_u(left, 63);
            let left = self.b.ins().bxor(left, if_cancelled);
            self.b.ins().isub(budget, left)
        })
    }

    fn write_keys(&mut self, script: u32, mut out: Value) {
        for (key, &width) in self.program.scripts[script as usize]
            .keys
            .iter()
            .zip(&self.program.manifest.scripts[script as usize].key_widths)
        {
            let value = self.value(key);
            let value = if key.ty == Type::BOOL { self.b.ins().uextend(I32, value) } else { value };
            self.b.ins().store(ANY_ADDRESS, value, out, 0);
            out = self.plus(out, width);
        }
    }
}
