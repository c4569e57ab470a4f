//! Reading a manifest from Postcard's wire format. Every game links this, and Serde's derived reader is over twice the size.
//!
//! Fields and variants are listed in the order of their declarations, which is the order they are written in.
#![allow(improper_ctypes_definitions)]

use super::manifest::*;
use super::types::{Field, Shape, Type, TypeInfo, Types};
use std::sync::Arc;

impl Manifest {
    pub fn encode(&self) -> Result<Vec<u8>, String> {
        postcard::to_allocvec(self).map_err(|error| error.to_string())
    }

    pub fn decode(bytes: &[u8]) -> Option<Manifest> {
        let mut input = Input(Some(bytes));
        let manifest = Manifest::read(&mut input);
        input.0?.is_empty().then_some(manifest)
    }
}

/// The bytes that are left. After a bad read there are none and all reads give zeros, so only the last needs a check.
struct Input<'a>(Option<&'a [u8]>);

impl<'a> Input<'a> {
    fn take(&mut self, len: usize) -> &'a [u8] {
        let (taken, rest) = self.0.and_then(|bytes| bytes.split_at_checked(len)).unzip();
        self.0 = rest;
        taken.unwrap_or_default()
    }

    /// Of items that each take a byte or more.
    #[inline(never)]
    fn count(&mut self) -> usize {
        let count = u64::read(self) as usize;
        if count <= self.0.unwrap_or_default().len() { count } else { self.fail(0) }
    }

    fn bytes(&mut self) -> &'a [u8] {
        let len = self.count();
        self.take(len)
    }

    fn fail<T>(&mut self, stand_in: T) -> T {
        self.0 = None;
        stand_in
    }
}

trait Decode: Sized {
    /// A C function cannot unwind, which saves a game the code to free half-read values.
    extern "C" fn read(input: &mut Input<'_>) -> Self;
}

impl Decode for u64 {
    extern "C" fn read(input: &mut Input<'_>) -> u64 {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let &[byte] = input.take(1) else { break };
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return number;
            }
        }
        input.fail(0)
    }
}

impl Decode for u32 {
    extern "C" fn read(input: &mut Input<'_>) -> u32 {
        u64::read(input).try_into().unwrap_or_else(|_| input.fail(0))
    }
}

impl Decode for bool {
    extern "C" fn read(input: &mut Input<'_>) -> bool {
        u64::read(input) != 0
    }
}

impl Decode for String {
    extern "C" fn read(input: &mut Input<'_>) -> String {
        str::from_utf8(input.bytes()).unwrap_or_else(|_| input.fail("")).into()
    }
}

impl Decode for Vec<u8> {
    extern "C" fn read(input: &mut Input<'_>) -> Vec<u8> {
        input.bytes().into()
    }
}

impl<T: Decode> Decode for Vec<T> {
    extern "C" fn read(input: &mut Input<'_>) -> Vec<T> {
        let mut items = Vec::new();
        (0..input.count()).for_each(|_| items.push(T::read(input)));
        items
    }
}

impl<T: Decode> Decode for Option<T> {
    extern "C" fn read(input: &mut Input<'_>) -> Option<T> {
        bool::read(input).then(|| T::read(input))
    }
}

impl Decode for Type {
    extern "C" fn read(input: &mut Input<'_>) -> Type {
        Type(u32::read(input))
    }
}

impl Decode for Arc<Types> {
    extern "C" fn read(input: &mut Input<'_>) -> Arc<Types> {
        Arc::new(Types(Decode::read(input)))
    }
}

impl Decode for Trees {
    extern "C" fn read(_: &mut Input<'_>) -> Trees {
        Trees::default()
    }
}

impl Decode for Option<Arc<Titles>> {
    extern "C" fn read(_: &mut Input<'_>) -> Option<Arc<Titles>> {
        None
    }
}

macro_rules! structs {
    ($($name:ident { $($field:ident)* })*) => {$(
        impl Decode for $name {
            extern "C" fn read(input: &mut Input<'_>) -> $name {
                $name { $($field: Decode::read(input)),* }
            }
        }
    )*};
}

macro_rules! enums {
    ($($name:ident { $($position:literal $variant:ident { $($field:tt)* })* })*) => {$(
        impl Decode for $name {
            extern "C" fn read(input: &mut Input<'_>) -> $name {
                let mut position = u32::read(input);
                loop {
                    match position {
                        $($position => return $name::$variant { $($field: Decode::read(input)),* },)*
                        _ => position = input.fail(0),
                    }
                }
            }
        }

        // A variant that is not listed is a compile error.
        const _: fn($name) = |($($name::$variant { .. })|*)| {};
    )*};
}

structs! {
    Manifest { types constants names files embed_paths labels sites events natives globals scripts source_hash spare_slots scenes }
    TypeInfo { shape size align signature needs_validation holds_objects holds_lists }
    Field { name ty offset }
    Constants { bytes zeros references keys defaults }
    FieldDefault { of offset image }
    Lineage { id former_names }
    Reference { to offsets }
    Address { path guid }
    Image { offset len }
    Site { file line column length embed_path node pin }
    Event { name kind payload }
    Native { name params result zero_result has_body action_result adapter invoker }
    NativeParam { name ty ref_zero }
    Global { name ty initial lineage }
    Script { name size image members key_widths indexed_keys initialise write_keys handlers waiters outputs reentries outline trees titles }
    Member { name ty offset kind lineage }
    Handler { event broadcast single route }
    Waiter { points tracks resume waits }
    Wait { site awaited }
}

enums! {
    Shape {
        0 Bool {} 1 Int {} 2 Long {} 3 Float {} 4 Double {} 5 Vec3 {} 6 Name {} 7 Object {} 8 Nothing {} 9 Text { capacity }
        10 Enum { name variants } 11 Struct { name fields } 12 Array { item count } 13 List { item capacity }
    }
    EventKind { 0 Start {} 1 Stop {} 2 Tick {} 3 Shared {} 4 Output {} }
    MemberKind { 0 RequiredParam {} 1 OptionalParam {} 2 Var {} 3 SavedVar {} 4 State {} 5 SavedState {} 6 Waiting {} }
    Route { 0 OnObject { field } 1 ByKey { field index } }
    Awaited {
        0 Frame { deadline } 1 Time { deadline } 2 Condition {} 3 Event { 0 } 4 Action { native record result } 5 Signal { 0 }
        6 Tree { 0 }
    }
}
