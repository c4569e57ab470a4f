//! The calls that a hooked build makes. It is not optimised, so every local is in its frame at each of them.

use super::calls::Call;
use super::lowering::Lowering;
use crate::ir::{Function, Hook, Local, LocalKind, Type};
use cranelift_codegen::ir::Value;

/// The room for one scalar or pointer.
pub(crate) const HOOK_ARGUMENT_BYTES: u32 = 16;

/// A hook is given its user pointer, the context, one of these, a number, and two words: the instance and the frame, unless
/// it says otherwise here.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Signal {
    Entered,
    /// The number is a position, and the first word is the pointer that was passed there.
    Pointer,
    Mark,
    /// The number is the native's, and the second word leads to the site of the call and then its arguments.
    Native,
    NativeEnded,
    /// It has returned, or was cancelled.
    Left,
}

impl Lowering<'_> {
    pub fn hook(&mut self, signal: Signal, number: u32) {
        self.hook_with(signal, number, [self.own.instance, self.own.frame]);
    }

    pub fn hook_entry(&mut self, function: &Function, args: &[Value]) {
        self.hook(Signal::Entered, 0);
        for (position, (param, &arg)) in (0..).zip(function.params().iter().zip(args)) {
            if self.is_pointer(param) {
                self.hook_with(Signal::Pointer, position, [arg, arg]);
            }
        }
    }

    pub fn hook_native(&mut self, native: u32, call: Call<'_>) {
        if self.program.hook.is_none() {
            return;
        }
        let (room, site) =
            (self.argument_room(HOOK_ARGUMENT_BYTES * (1 + call.args.len() as u32)), self.site(call.origin));
        self.store(room, Type::INT, site);
        for ((param, &arg), position) in self.program.function(call.id).params().iter().zip(call.args).zip(1..) {
            let address = self.plus(room, HOOK_ARGUMENT_BYTES * position);
            self.store(address, if self.is_pointer(param) { Type::LONG } else { param.ty }, arg);
        }
        self.hook_with(Signal::Native, native, [self.own.instance, room]);
    }

    fn is_pointer(&self, param: &Local) -> bool {
        param.kind == LocalKind::Ref || self.types().is_aggregate(param.ty)
    }

    fn hook_with(&mut self, signal: Signal, number: u32, [first, second]: [Value; 2]) {
        let Some(Hook { function, user }) = self.program.hook else { return };
        let [function, user] = [function, user].map(|address| self.long(address as i64));
        let args = [user, self.context, self.int(signal as u32), self.int(number), first, second];
        self.call_c(function, &args, None);
    }
}
