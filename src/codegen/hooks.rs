//! The calls that a hooked build makes. It is not optimised, so every local is in its frame at each of them.

use super::lowering::Lowering;
use crate::ir::{Function, Hook, LocalKind};
use crate::source::Origin;
use cranelift_codegen::ir::Value;

/// A hook is given its user pointer, the context, one of these, a number, and two words: the instance and the frame, unless
/// it says otherwise here.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Signal {
    Entered,
    /// The number is a position, and the first word is the pointer that was passed there.
    Pointer,
    Mark,
    /// The number is the native's, and the second word is the site of the call.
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
            if param.kind == LocalKind::Ref || self.types().is_aggregate(param.ty) {
                self.hook_with(Signal::Pointer, position, [arg, arg]);
            }
        }
    }

    pub fn hook_native(&mut self, native: u32, origin: Origin) {
        if self.program.hook.is_some() {
            let site = self.site(origin);
            let site = self.widened(site);
            self.hook_with(Signal::Native, native, [self.own.instance, site]);
        }
    }

    fn hook_with(&mut self, signal: Signal, number: u32, [first, second]: [Value; 2]) {
        let Some(Hook { function, user }) = self.program.hook else { return };
        let [function, user] = [function, user].map(|address| self.long(address as i64));
        let args = [user, self.context, self.int(signal as u32), self.int(number), first, second];
        self.call_c(function, &args, None);
    }
}
