//! Building strings and printing lines.

use super::lowering::{Lowering, service};
use crate::ir::Expr;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::{Context, LINE_BYTES, SHORTEST};
use cuewire_runtime::internal::types::TEXT_START;
use std::mem::offset_of;

impl Lowering<'_> {
    /// Joins a node's inputs in a string of its type.
    pub fn build_text(&mut self, node: &Expr, values: &[Value], decimals: &[Option<u32>]) -> Value {
        let (text, capacity) = (self.scratch_for(node), self.int(self.types().text_capacity(node.ty).unwrap_or(0)));
        let len = self.append_all([text, capacity], &node.args, values, decimals);
        // The mark of a cut is the sign bit.
        let is_whole = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, len, 0);
        self.fault_unless(is_whole, node.origin, Reason::TextCut, &[capacity]);
        text
    }

    pub fn print(&mut self, parts: &[Expr], values: &[Value], decimals: &[Option<u32>]) {
        if let ([part], &[text]) = (parts, values)
            && self.types().text_capacity(part.ty).is_some_and(|capacity| capacity <= LINE_BYTES)
        {
            let host = self.context_field(I64, offset_of!(Context, host));
            let args = [host, self.plus(text, TEXT_START), self.stored_length(text)];
            return self.tell(service!(print_line), &args);
        }
        let line = [self.long(0), self.int(0)];
        self.append_all(line, parts, values, decimals);
        self.tell(service!(end_line), &[self.context]);
    }

    fn append_all(
        &mut self,
        [text, capacity]: [Value; 2],
        parts: &[Expr],
        values: &[Value],
        decimals: &[Option<u32>],
    ) -> Value {
        let mut len = self.int(0);
        for ((part, &value), decimals) in parts.iter().zip(values).zip(decimals) {
            let (service, rest) = if self.types().text_capacity(part.ty).is_some() {
                (service!(append_text), vec![value])
            } else if part.ty.is_integer() && decimals.is_none() {
                (service!(append_long), vec![self.widened(value)])
            } else {
                let address = if self.types().is_aggregate(part.ty) { value } else { self.argument_room(16) };
                if address != value {
                    self.store(address, part.ty, value);
                }
                (
                    service!(append_value),
                    vec![address, self.type_number(part.ty), self.int(decimals.unwrap_or(SHORTEST))],
                )
            };
            len = self.ask(service, &[&[self.context, text, capacity, len], &rest[..]].concat(), I32);
        }
        len
    }
}
