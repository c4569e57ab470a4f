//! What the host binds to a native, and the call as a host sees it when it does not know the types.
#![allow(unsafe_code)]

pub(crate) mod action;
pub(crate) mod typed;

use crate::error::{Error, ErrorKind};
use crate::program::abi::NativeSlot;
use crate::program::data::Printer;
use crate::program::manifest::Native;
use crate::program::types::{TEXT_START, Types};
use crate::stage::Stage;
use crate::value::{Value, expect_type};
use std::cell::RefCell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use typed::sealed::Passed;

pub(crate) type Packed = dyn FnMut(&mut Call<'_>);
pub(crate) type Cancel = dyn FnMut(&Stage, u64);

#[doc(hidden)]
#[derive(Default)]
pub struct Binding {
    /// Checked against the script's at load; without one, any signature is accepted.
    pub(crate) signature: Option<String>,
    /// For a closure: how it takes each parameter, then how it gives its result.
    pub(crate) passing: Option<Vec<Passed>>,
    /// A C function with the native's own signature.
    pub(crate) direct: Option<NativeSlot>,
    /// Reached through `Services::call_native`.
    pub(crate) packed: Option<Box<RefCell<Packed>>>,
    /// For an action. It is given the ticket.
    pub(crate) cancel: Option<Box<RefCell<Cancel>>>,
}

impl Binding {
    /// Whether a closure takes and gives its values as the script passes them.
    pub(crate) fn passes_like(&self, native: &Native, types: &Types) -> bool {
        let params =
            native.params.iter().map(|param| typed::passed_as(types, param.ty, param.ref_zero.is_some(), true));
        let all = params.chain([typed::passed_as(types, native.result, false, false)]);
        self.passing.as_ref().is_none_or(|passing| passing.iter().copied().eq(all))
    }

    pub(crate) fn call_packed(&self, call: &mut Call<'_>) {
        if let Some(function) = &self.packed {
            call.stage.fail_on_panic(|| function.borrow_mut()(call));
        }
    }
}

impl Stage {
    /// Runs a native that has been lent the texts at these addresses, which it then cannot overwrite.
    #[inline]
    pub(crate) fn lending<R>(&self, texts: &[u64], native: impl FnOnce() -> R) -> R {
        struct Loan<'a>(&'a Stage);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.0.lent_texts.borrow_mut().clear();
            }
        }
        let _loan = texts.iter().any(|&text| text != 0).then(|| {
            self.lent_texts.borrow_mut().extend(texts.iter().copied());
            Loan(self)
        });
        native()
    }

    /// Nothing may unwind through generated code, so a native's panic becomes a `native` fault.
    #[inline]
    pub(crate) fn fail_on_panic<R>(&self, native: impl FnOnce() -> R) -> Option<R> {
        let panic = match catch_unwind(AssertUnwindSafe(native)) {
            Ok(result) => return Some(result),
            Err(panic) => panic,
        };
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        self.fail(&format!("it panicked: {}", message.unwrap_or("with no message")));
        None
    }
}

/// A call of a native bound with [`World::bind_untyped`](crate::World::bind_untyped).
///
/// `Display` gives it as a script would print it: `play(cube, spin)`. The result is the zero value until set.
pub struct Call<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) types: &'a Types,
    pub(crate) native: &'a Native,
    /// Each argument as the C call passes it.
    pub(crate) words: &'a [u64],
    pub(crate) result: &'a mut [u8],
}

impl<'a> Call<'a> {
    /// The world, for posting, spawning and the like.
    pub fn stage(&self) -> &'a Stage {
        self.stage
    }

    /// The name of the native.
    pub fn name(&self) -> &str {
        &self.native.name
    }

    /// A copy of the argument at a position.
    pub fn argument<T: Value>(&self, position: usize) -> Result<T, Error> {
        let param = self.native.params.get(position);
        let param = param.ok_or(Error::fixed(ErrorKind::InvalidArgument, "the native has no such parameter"))?;
        expect_type::<T>(&self.types[param.ty]).map(|()| T::read(self.bytes(position)))
    }

    /// Sets what the call gives.
    pub fn set_result<T: Value>(&mut self, result: &T) -> Result<(), Error> {
        expect_type::<T>(&self.types[self.native.result]).map(|()| result.write(self.result))
    }

    /// The bytes of a `ref` argument; past the last position, those of the result.
    #[doc(hidden)]
    pub fn room_to_write(&mut self, position: usize) -> Option<&mut [u8]> {
        let Some(param) = self.native.params.get(position) else { return Some(self.result) };
        let pointer = std::ptr::with_exposed_provenance_mut::<u8>(self.words[position] as usize);
        // SAFETY: by the contract of `call_native`, a `ref` points to a variable for as long as the call lasts. Every
        // other view of the arguments borrows `self`.
        param.ref_zero.map(|_| unsafe { std::slice::from_raw_parts_mut(pointer, self.types[param.ty].size as usize) })
    }

    pub(crate) fn bytes(&self, position: usize) -> &[u8] {
        let (param, word) = (&self.native.params[position], &self.words[position]);
        let size = self.types[param.ty].size as usize;
        let pointer = std::ptr::with_exposed_provenance::<u8>(*word as usize);
        // SAFETY: by the contract of `call_native`, the word is the value, or points to it for as long as the
        // call lasts. For a string that is no `ref` it points to the text, which follows the length.
        unsafe {
            if param.ref_zero.is_none() && self.types.text_capacity(param.ty).is_some() {
                let start = pointer.sub(TEXT_START as usize);
                std::slice::from_raw_parts(start, (TEXT_START + start.cast::<u32>().read_unaligned()) as usize)
            } else if param.ref_zero.is_some() || self.types.is_passed_by_address(param.ty) {
                std::slice::from_raw_parts(pointer, size)
            } else {
                std::slice::from_raw_parts(std::ptr::from_ref(word).cast(), size)
            }
        }
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = Printer { types: self.types, spelling: self.stage, decimals: None };
        write!(out, "{}(", self.native.name)?;
        let first = usize::from(self.native.action_result.is_some());
        for (position, param) in self.native.params.iter().enumerate().skip(first) {
            out.write_str(if position > first { ", " } else { "" })?;
            printer.write(param.ty, self.bytes(position), out)?;
        }
        out.write_str(")")
    }
}
