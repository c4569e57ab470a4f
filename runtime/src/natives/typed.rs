//! Closures as natives. Each gets a C function of the native's own signature, which generated code calls directly.
#![allow(unsafe_code)]

use super::{Binding, Call};
use crate::program::abi::NativeSlot;
use crate::program::types::{Shape, TEXT_START, Type, Types};
use crate::stage::Stage;
use crate::value::{Value, signature_of};
use std::cell::{RefCell, UnsafeCell};
use std::ffi::c_void;
use std::rc::Rc;

/// A closure or function that can be a native: `|stage: &Stage, target: Object, anim: Name| …`.
///
/// After the stage come up to 16 parameters. Each is a [`Value`], `&str` for a string, or `&mut` a value for a
/// `ref`. The result is a value, or `()`. A panic becomes a `native` fault.
pub trait Native<Signature>: Send + 'static {
    #[doc(hidden)]
    fn into_binding(self, stage: &Stage) -> Binding;
}

/// How a value crosses the C ABI: as `i32`, `i64`, `f32`, `f64` or [`ByAddress`].
pub trait Passing: Copy + Default + sealed::Word {}

/// The [`Passing`] of a `vec3`, string, struct, array or list.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct ByAddress(usize);

pub(crate) mod sealed {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Class {
        Nothing,
        Int,
        Long,
        Float,
        Double,
        Address,
    }

    pub trait Word {
        const CLASS: Class;
        fn from_word(word: u64) -> Self;
        fn to_word(self) -> u64;
    }

    /// How a parameter or result is passed, and the size of its value; 0 for a `&str`.
    pub type Passed = (Class, usize);
}
use sealed::{Class, Passed, Word};

macro_rules! passing {
    ($($ty:ty, $class:ident, $from:expr, $to:expr;)*) => {$(
        impl Passing for $ty {}

        impl Word for $ty {
            const CLASS: Class = Class::$class;

            #[inline]
            fn from_word(word: u64) -> Self {
                $from(word)
            }

            #[inline]
            fn to_word(self) -> u64 {
                $to(self)
            }
        }
    )*};
}

passing! {
    i32, Int, |word| word as i32, |value: i32| value as u64;
    i64, Long, |word| word as i64, |value: i64| value as u64;
    f32, Float, |word| f32::from_bits(word as u32), |value: f32| u64::from(value.to_bits());
    f64, Double, f64::from_bits, f64::to_bits;
    ByAddress, Address, |word| ByAddress(word as usize), |value: ByAddress| value.0 as u64;
}

/// How the script passes a type. A binding must agree, since a `Value` written by hand could say anything.
pub(crate) fn passed_as(types: &Types, ty: Type, by_ref: bool, is_param: bool) -> Passed {
    let class = match types[ty].shape {
        _ if by_ref => Class::Address,
        Shape::Text { .. } if is_param => return (Class::Address, 0),
        Shape::Nothing => Class::Nothing,
        Shape::Bool | Shape::Int | Shape::Enum { .. } => Class::Int,
        Shape::Long | Shape::Name | Shape::Object => Class::Long,
        Shape::Float => Class::Float,
        Shape::Double => Class::Double,
        _ => Class::Address,
    };
    (class, types[ty].size as usize)
}

/// The bytes of an argument or result.
///
/// # Safety
/// Generated code must have passed this address for a value of `len` bytes, in the call that is running.
unsafe fn bytes_at<'a>(address: u64, len: usize) -> &'a mut [u8] {
    // SAFETY: as the caller promised.
    unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(address as usize), len) }
}

/// A parameter of a native. `Kind` keeps the three kinds apart.
pub trait Parameter<Kind> {
    type Raw: Passing;
    type Held;
    type Lent<'a>;
    const SIZE: usize;
    fn spelling() -> String;
    /// # Safety
    /// `raw` must be what generated code passed for a parameter of this class and size.
    unsafe fn hold(raw: Self::Raw) -> Self::Held;
    fn lend(held: &mut Self::Held) -> Option<Self::Lent<'_>>;
    /// # Safety
    /// As for `hold`.
    unsafe fn give_back(_held: Self::Held, _raw: Self::Raw) {}
}

pub struct Copied;
pub struct Changed;
pub struct Borrowed;

impl<T: Value> Parameter<Copied> for T {
    type Raw = T::Passing;
    type Held = Option<T>;
    type Lent<'a> = T;
    const SIZE: usize = T::SIZE;

    fn spelling() -> String {
        signature_of::<T>()
    }

    #[inline]
    unsafe fn hold(raw: T::Passing) -> Option<T> {
        if T::Passing::CLASS != Class::Address {
            return Some(T::read(&raw.to_word().to_le_bytes()));
        }
        // SAFETY: as the caller promised. The bytes are only read.
        Some(T::read(unsafe {
            std::slice::from_raw_parts(std::ptr::with_exposed_provenance(raw.to_word() as usize), T::SIZE)
        }))
    }

    #[inline]
    fn lend(held: &mut Option<T>) -> Option<T> {
        held.take()
    }
}

impl<T: Value + 'static> Parameter<Changed> for &mut T {
    type Raw = ByAddress;
    type Held = T;
    type Lent<'a> = &'a mut T;
    const SIZE: usize = T::SIZE;

    fn spelling() -> String {
        format!("ref {}", signature_of::<T>())
    }

    unsafe fn hold(raw: ByAddress) -> T {
        // SAFETY: as the caller promised.
        T::read(unsafe { bytes_at(raw.to_word(), T::SIZE) })
    }

    fn lend(held: &mut T) -> Option<&mut T> {
        Some(held)
    }

    unsafe fn give_back(held: T, raw: ByAddress) {
        // SAFETY: as the caller promised.
        held.write(unsafe { bytes_at(raw.to_word(), T::SIZE) });
    }
}

impl Parameter<Borrowed> for &str {
    type Raw = ByAddress;
    type Held = *const str;
    type Lent<'a> = &'a str;
    const SIZE: usize = 0;

    fn spelling() -> String {
        "string".into()
    }

    unsafe fn hold(raw: ByAddress) -> *const str {
        let text = std::ptr::with_exposed_provenance::<u8>(raw.0);
        // SAFETY: a string argument points to UTF-8 that follows its length.
        unsafe {
            str::from_utf8_unchecked(std::slice::from_raw_parts(
                text,
                text.sub(TEXT_START as usize).cast::<u32>().read_unaligned() as usize,
            ))
        }
    }

    fn lend(held: &mut *const str) -> Option<&str> {
        // SAFETY: the text outlives the call, and the stage refuses to write a variable that is on loan.
        Some(unsafe { &**held })
    }
}

/// The result of a native: a [`Value`], or `()`.
pub trait Outcome {
    #[doc(hidden)]
    type Raw: Passing;
    #[doc(hidden)]
    const PASSED: Passed;
    #[doc(hidden)]
    fn spelling() -> String;
    #[doc(hidden)]
    fn put(&self, bytes: &mut [u8]);
}

impl Outcome for () {
    type Raw = i32;
    const PASSED: Passed = (Class::Nothing, 0);

    fn spelling() -> String {
        String::new()
    }

    fn put(&self, _bytes: &mut [u8]) {}
}

impl<T: Value> Outcome for T {
    type Raw = T::Passing;
    const PASSED: Passed = (T::Passing::CLASS, T::SIZE);

    fn spelling() -> String {
        format!(" -> {}", signature_of::<T>())
    }

    #[inline]
    fn put(&self, bytes: &mut [u8]) {
        self.write(bytes);
    }
}

/// What the user pointer of a closure's C function points to.
struct Closure<F> {
    stage: *const Stage,
    function: UnsafeCell<F>,
}

macro_rules! natives {
    ($($A:ident $K:ident $a:ident)*) => {
        impl<F, R: Outcome, $($A: Parameter<$K>, $K,)*> Native<(R, $(($A, $K),)*)> for F
        where
            F: FnMut(&Stage, $($A),*) -> R + for<'a> FnMut(&Stage, $($A::Lent<'a>),*) -> R + Send + 'static,
        {
            #[allow(unused_mut, unused_variables, unused_unsafe, clippy::too_many_arguments)]
            fn into_binding(self, stage: &Stage) -> Binding {
                /// Every caller passes what generated code passed, for a native that the binding was checked against.
                #[inline]
                fn invoke<F, R: Outcome, $($A: Parameter<$K>, $K,)*>(closure: *const Closure<F>, result: &mut [u8], $($a: $A::Raw),*)
                where
                    F: for<'a> FnMut(&Stage, $($A::Lent<'a>),*) -> R,
                {
                    // SAFETY: the binding keeps the closure alive, and the stage owns the binding. No script runs
                    // inside a native, so there is one call of it at a time.
                    let (stage, function) = unsafe { (&*(*closure).stage, &mut *(*closure).function.get()) };
                    stage.fail_on_panic(|| {
                        // SAFETY: see this function's comment.
                        $(let mut $a = (unsafe { $A::hold($a) }, $a);)*
                        let loans: &[u64] = &[$(if $A::SIZE == 0 { $a.1.to_word() } else { 0 }),*];
                        stage.lending(loans, || Some(function(stage, $($A::lend(&mut $a.0)?),*)))?.put(result);
                        // SAFETY: as above.
                        $(unsafe { $A::give_back($a.0, $a.1) };)*
                        Some(())
                    });
                }

                extern "C" fn returning<F, R: Outcome, $($A: Parameter<$K>, $K,)*>(closure: *const Closure<F>, $($a: $A::Raw),*) -> R::Raw
                where
                    F: for<'a> FnMut(&Stage, $($A::Lent<'a>),*) -> R,
                {
                    let mut word = [0; 8];
                    invoke::<F, R, $($A, $K),*>(closure, &mut word, $($a),*);
                    Word::from_word(u64::from_le_bytes(word))
                }

                extern "C" fn writing<F, R: Outcome, $($A: Parameter<$K>, $K,)*>(closure: *const Closure<F>, $($a: $A::Raw,)* result: u64)
                where
                    F: for<'a> FnMut(&Stage, $($A::Lent<'a>),*) -> R,
                {
                    // SAFETY: the last argument is room for the result, whose size was checked.
                    invoke::<F, R, $($A, $K),*>(closure, unsafe { bytes_at(result, R::PASSED.1) }, $($a),*);
                }

                let closure = Rc::new(Closure { stage, function: UnsafeCell::new(self) });
                let function = match R::PASSED.0 {
                    Class::Address => writing::<F, R, $($A, $K),*> as *const c_void,
                    _ => returning::<F, R, $($A, $K),*> as *const c_void,
                };
                let direct = NativeSlot { function, user: Rc::as_ptr(&closure).cast_mut().cast() };
                // Only the interpreter comes this way.
                let unpack: fn(*const Closure<F>, &mut Call<'_>) = |closure, call| {
                    let mut words = call.words.iter().copied();
                    $(let $a = Word::from_word(words.next().unwrap_or_default());)*
                    invoke::<F, R, $($A, $K),*>(closure, call.result, $($a),*);
                };
                let spellings: &[String] = &[$($A::spelling()),*];
                Binding {
                    signature: Some(format!("({}){}", spellings.join(", "), R::spelling())),
                    passing: Some(vec![$(($A::Raw::CLASS, $A::SIZE),)* R::PASSED]),
                    direct: Some(direct),
                    packed: Some(Box::new(RefCell::new(move |call: &mut Call<'_>| unpack(Rc::as_ptr(&closure), call)))),
                    cancel: None,
                }
            }
        }
    };
}

macro_rules! natives_up_to {
    () => { natives!(); };
    ($A:ident $K:ident $a:ident $($rest:ident)*) => {
        natives!($A $K $a $($rest)*);
        natives_up_to!($($rest)*);
    };
}

natives_up_to!(A0 K0 a0 A1 K1 a1 A2 K2 a2 A3 K3 a3 A4 K4 a4 A5 K5 a5 A6 K6 a6 A7 K7 a7
    A8 K8 a8 A9 K9 a9 A10 K10 a10 A11 K11 a11 A12 K12 a12 A13 K13 a13 A14 K14 a14 A15 K15 a15);
