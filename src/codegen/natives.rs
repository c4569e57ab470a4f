//! Calling natives: a plain C call through the table, with the host's user pointer and typed arguments.
//!
//! A bool or enum is 32 bits. A `vec3`, an aggregate and a `ref` go by pointer, and a string as a pointer to
//! its text. A result that would go by pointer is written through a last argument.

use super::calls::Call;
use super::hooks::Signal;
use super::lowering::{Lowering, register_type, service, signature_of};
use super::memory::ANY_ADDRESS;
use crate::ir::{Function, LocalKind, Program, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::{Context, NativeSlot};
use cuewire_runtime::internal::types::TEXT_START;
use std::mem::offset_of;

/// The room that a `vec3` takes among a call's arguments.
const VECTOR_BYTES: u32 = 16;

pub(super) fn signature(program: &Program, native: u32, convention: CallConv) -> Signature {
    let info = &program.manifest.natives[native as usize];
    let params = info.params.iter().map(|param| if param.ref_zero.is_some() { I64 } else { c_type(program, param.ty) });
    let out = program.types().is_passed_by_address(info.result).then_some(I64);
    signature_of(convention, std::iter::once(I64).chain(params).chain(out), c_result(program, info.result))
}

fn c_type(program: &Program, ty: Type) -> clif::Type {
    match ty {
        Type::BOOL => I32,
        Type::VEC3 => I64,
        _ => register_type(program, ty),
    }
}

fn c_result(program: &Program, ty: Type) -> Option<clif::Type> {
    (ty != Type::NOTHING && !program.types().is_passed_by_address(ty)).then(|| c_type(program, ty))
}

impl Lowering<'_> {
    pub fn call_native(&mut self, native: u32, call: Call<'_>) -> Option<Value> {
        let (function, failed, after) = (self.program.function(call.id), self.cold_block(), self.b.create_block());
        let escape = |this: &mut Self, reason: Reason, position: usize| {
            let numbers = [this.native_number(native), this.int(position as u32)];
            this.fault(call.origin, reason, &numbers);
            this.jump(failed, &[]);
        };
        for (position, _) in function
            .params()
            .iter()
            .enumerate()
            .filter(|(_, param)| param.kind == LocalKind::Param { needs_object: true })
        {
            let exists = self.exists(call.args[position]);
            self.require(exists, |this| escape(this, Reason::NoArgument, position));
        }
        self.hook_native(native, call.origin);
        let slot = self.native_slot(native);
        let target = self.context_field(I64, slot + offset_of!(NativeSlot, function));
        if !function.blocks.is_empty() {
            let (bound, unbound) = (self.b.create_block(), self.b.create_block());
            self.b.ins().brif(target, bound, &[], unbound, &[]);
            self.enter(unbound);
            self.hook(Signal::NativeEnded, native);
            let result = self.call_body(call);
            self.jump(after, result.as_slice());
            self.enter(bound);
        }
        let result = self.call_host(function, native, target, call);
        self.hook(Signal::NativeEnded, native);
        let has_failed = self.context_field(I32, offset_of!(Context, failed));
        let is_fine = self.b.ins().icmp_imm_u(IntCC::Equal, has_failed, 0);
        self.require(is_fine, |this| escape(this, Reason::NativeFailed, 0));
        if let Some((variants, position)) = self.types().variants(function.result).zip(result) {
            let is_variant = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, position, variants.len() as i64);
            self.require(is_variant, |this| escape(this, Reason::NativeGaveBadEnum, 0));
        }
        self.jump(after, result.as_slice());
        self.enter(failed);
        let zero = self.zero_result(call);
        self.jump(after, zero.as_slice());
        let result = result.map(|result| self.b.append_block_param(after, self.b.func.dfg.value_type(result)));
        self.enter(after);
        result
    }

    /// The function in the table for a native that is bound without types: it packs its arguments into words.
    pub fn adapter(&mut self, native: u32, args: &[Value]) {
        let info = &self.program.manifest.natives[native as usize];
        let (result_offset, result_ty) = ((info.params.len() as u32 + 1) * 8, c_result(self.program, info.result));
        let words = self.argument_room(result_offset + 8);
        let (result, zero) = (self.plus(words, result_offset), self.long(0));
        self.b.ins().store(ANY_ADDRESS, zero, result, 0);
        for (position, word) in (0..=info.params.len()).zip(args.iter().copied().chain([result])) {
            if self.type_of(word).bytes() < 8 {
                self.b.ins().store(ANY_ADDRESS, zero, words, position as i32 * 8);
            }
            self.b.ins().store(ANY_ADDRESS, word, words, position as i32 * 8);
        }
        let native = self.native_number(native);
        self.tell(service!(call_native), &[self.context, native, words]);
        let result = result_ty.map(|ty| self.b.ins().load(ty, ANY_ADDRESS, result, 0));
        self.b.ins().return_(result.as_slice());
    }

    /// The reverse of an adapter, so that the runtime can stand between the two and record the call.
    pub fn invoker(&mut self, native: u32, words: Value, slot: Value) {
        let (params, ty) =
            (signature(self.program, native, self.c_abi).params, self.program.manifest.natives[native as usize].result);
        let [function, user] = [offset_of!(NativeSlot, function), offset_of!(NativeSlot, user)]
            .map(|field| self.b.ins().load(I64, ANY_ADDRESS, slot, field as i32));
        let mut args = vec![user];
        args.extend(
            params[1..]
                .iter()
                .zip(0..)
                .map(|(param, position)| self.b.ins().load(param.value_type, ANY_ADDRESS, words, position * 8)),
        );
        if let Some(result) = self.call_c(function, &args, c_result(self.program, ty)) {
            let room = self.b.ins().load(I64, ANY_ADDRESS, words, (params.len() as i32 - 1) * 8);
            let result = if ty == Type::BOOL { self.b.ins().icmp_imm_u(IntCC::NotEqual, result, 0) } else { result };
            self.b.ins().store(ANY_ADDRESS, result, room, 0);
        }
    }

    fn call_host(&mut self, function: &Function, native: u32, target: Value, call: Call<'_>) -> Option<Value> {
        let mut args = vec![self.context_field(I64, self.native_slot(native) + offset_of!(NativeSlot, user))];
        let mut vectors = 0;
        let mut by_pointer = |this: &mut Self, vector: Value| {
            vectors += VECTOR_BYTES;
            let room = this.argument_room(vectors);
            let address = this.plus(room, vectors - VECTOR_BYTES);
            this.store(address, Type::VEC3, vector);
            address
        };
        for (param, &arg) in function.params().iter().zip(call.args) {
            args.push(match param.ty {
                _ if param.kind == LocalKind::Ref => arg,
                Type::BOOL => self.b.ins().uextend(I32, arg),
                Type::VEC3 => by_pointer(self, arg),
                ty if self.types().text_capacity(ty).is_some() => self.plus(arg, TEXT_START),
                _ => arg,
            });
        }
        // A native that writes no result gives the zero value.
        let vector_room = self
            .types()
            .is_passed_by_address(function.result)
            .then(|| self.zero_result(call))
            .flatten()
            .map(|zero| by_pointer(self, zero));
        args.extend(call.room.or(vector_room));
        let site = self.site(call.origin);
        self.set_context_field(offset_of!(Context, call_site), site);
        self.set_context_field(offset_of!(Context, caller), self.own.instance);
        let result = self.call_c(target, &args, c_result(self.program, function.result));

        let refs =
            function.params().iter().zip(call.args).enumerate().filter(|(_, (param, _))| param.kind == LocalKind::Ref);
        let written = refs
            .map(|(position, (param, &arg))| (position, param.ty, arg))
            .chain(call.room.map(|room| (call.args.len(), function.result, room)));
        for (position, _, address) in
            written.filter(|&(_, ty, _)| self.program.types()[ty].needs_validation).collect::<Vec<_>>()
        {
            let args = [self.context, self.native_number(native), self.int(position as u32), address];
            self.tell(service!(accept), &args);
        }
        match function.result {
            Type::BOOL => result.map(|result| self.b.ins().icmp_imm_u(IntCC::NotEqual, result, 0)),
            Type::VEC3 => vector_room.map(|room| self.load(room, Type::VEC3)),
            _ => result,
        }
    }
}
