//! The interpreter's way to the world: memory by address, and the runtime's services.
//!
//! Every `unsafe` block here rests on one thing: the IR is verified, so the interpreter asks only for what
//! generated code would, which is what the runtime's ABI allows.
#![allow(unsafe_code)]

use crate::ir::{Program, Scalar, Type, Types};
use cuewire_runtime::TreeStatus;
use cuewire_runtime::internal::Reason;
use cuewire_runtime::internal::abi::{
    Code, Context, Ctx, Entry, Layout, NativeSlot, OBJECT_SLOT_BYTES, SHORTEST, TEXT_WAS_CUT, Table,
};
use cuewire_runtime::internal::types::TEXT_START;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Address(*mut u8);

#[derive(Clone, Copy)]
pub(super) struct World {
    context: Ctx,
    layout: Layout,
}

pub(crate) fn into_program(program: Arc<Program>) -> cuewire_runtime::Program {
    let (mut manifest, entries) = (program.manifest.clone(), vec![entry as Entry; program.entries.len()]);
    // Every instance is offered every broadcast.
    manifest.scripts.iter_mut().flat_map(|script| &mut script.handlers).for_each(|handler| handler.route = None);
    // SAFETY: `entry` does what each entry number stands for, and reaches natives by `call_native` alone.
    let code = unsafe { Code::new(entries, Box::new(program.clone()), false) };
    cuewire_runtime::Program::new(manifest, code, program.sources.clone())
}

extern "C" fn entry(context: Ctx, payload: *mut u8, subject: *mut u8, number: u32) -> u32 {
    // SAFETY: the owner is the one that `into_program` gave, and outlives the call.
    let program = unsafe { &*(*context).owner.cast::<Arc<Program>>() };
    let world = World { context, layout: Layout::of(&program.manifest) };
    super::enter(program, world, program.entries[number as usize], Address(payload), Address(subject))
}

impl Address {
    pub fn of(bytes: &mut [u8]) -> Address {
        Address(bytes.as_mut_ptr())
    }

    pub fn plus(self, offset: u32) -> Address {
        Address(self.0.wrapping_add(offset as usize))
    }

    pub fn bits(self) -> u64 {
        self.0.expose_provenance() as u64
    }

    pub fn read(self, types: &Types, ty: Type) -> Scalar {
        // SAFETY: a value of that type is there.
        Scalar::read(types, ty, unsafe { std::slice::from_raw_parts(self.0, types[ty].size as usize) })
    }

    pub fn write(self, types: &Types, value: Scalar) {
        // SAFETY: there is room for a value of that type.
        value.write(unsafe { std::slice::from_raw_parts_mut(self.0, types[value.ty()].size as usize) });
    }

    /// The length of a string or list.
    pub fn len(self) -> u32 {
        // SAFETY: both start with their length.
        unsafe { self.0.cast::<u32>().read_unaligned() }
    }

    pub fn set_len(self, len: u32) {
        // SAFETY: both start with their length.
        unsafe { self.0.cast::<u32>().write_unaligned(len) }
    }

    pub fn copy_from(self, source: Address, len: u32) {
        // SAFETY: both have `len` bytes, and may overlap.
        unsafe { std::ptr::copy(source.0, self.0, len as usize) }
    }

    pub fn text(self) -> String {
        // SAFETY: a string is there.
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(self.plus(TEXT_START).0, self.len() as usize) })
            .into_owned()
    }
}

/// Declares a method that calls a service with the context and the given arguments.
macro_rules! services {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $result:ty = ($($passed:expr),*);)*) => {$(
        pub fn $name(self, $($arg: $ty),*) -> $result {
            // SAFETY: see the module's comment.
            unsafe { (self.context().services.$name)(self.context, $($passed),*) }.into()
        }
    )*};
}

impl From<*mut u8> for Address {
    fn from(address: *mut u8) -> Address {
        Address(address)
    }
}

impl World {
    pub fn trace_tree(self, me: Address, node: u32, status: TreeStatus) {
        if let Some(trace) = self.context().trace_tree.get() {
            // SAFETY: see the module's comment.
            unsafe { trace(self.context, me.0, node, status) }
        }
    }

    services! {
        fault(me: Address, site: u32, reason: Reason, first: i64, second: i64) -> () = (me.0, site, reason, first, second);
        emit(me: Address, site: u32, event: u32, payload: Address) -> () = (me.0, site, event, payload.0);
        emit_to(me: Address, site: u32, event: u32, payload: Address, to: u64) -> () = (me.0, site, event, payload.0, to);
        spawn(me: Address, site: u32, script: u32, on: u64) -> Address = (me.0, site, script, on);
        despawn(me: Address, site: u32, script: u32, on: u64) -> () = (me.0, site, script, on);
        despawn_self(me: Address, site: u32) -> () = (me.0, site);
        find_instance(script: u32, on: u64) -> Address = (script, on);
        restore(me: Address, member: u32) -> u32 = (me.0, member);
        child(me: Address, site: u32, parent: u64, path: Address) -> u64 = (me.0, site, parent, path.0);
        random() -> f32 = ();
        wake_at_frame(me: Address, deadline: i32) -> () = (me.0, deadline);
        wake_at_time(me: Address, deadline: f64) -> () = (me.0, deadline);
        rekey(me: Address) -> () = (me.0);
        open_action(me: Address, record: Address) -> u64 = (me.0, record.0);
        watch_object(record: Address, object: u64) -> () = (record.0, object);
        poll_action(me: Address, site: u32, native: u32, record: Address) -> u32 = (me.0, site, native, record.0);
        cancel_action(me: Address, site: u32, native: u32, record: Address) -> () = (me.0, site, native, record.0);
        random_int(low: i32, high: i32) -> i32 = (low, high);
        call_native(native: u32, words: &[u64]) -> () = (native, words.as_ptr());
        accept(native: u32, position: u32, value: Address) -> () = (native, position, value.0);
        append_text(source: Address) -> u32 = (std::ptr::null_mut(), 0, 0, source.0);
        append_value(text: Address, capacity: u32, value: Address, ty: Type) -> u32 = (text.0, capacity, 0, value.0, ty.0, SHORTEST);
        end_line() -> () = ();
    }

    pub fn context<'a>(self) -> &'a Context {
        // SAFETY: the runtime passed it to `entry`, and no `World` outlives that call.
        unsafe { &*self.context }
    }

    /// The one instance that the interpreter gives a turn to. It asks for its next by the service.
    pub fn first_of_batch(self, offsets: Address) -> Address {
        // SAFETY: it is the subject of an entry that resumes.
        let (batch, offsets) = (&self.context().batch, unsafe { &*offsets.0.cast::<[u32; 64]>() });
        let first = batch.due.get().trailing_zeros();
        batch.resting.set(1 << first);
        Address(self.context().heap).plus(offsets[first as usize])
    }

    pub fn budget(self) -> i64 {
        self.context().budget.get()
    }

    pub fn add_spent(self, units: i64) {
        // SAFETY: it points into the stage, which outlives the call.
        unsafe { &*self.context().spent }.update(|spent| spent.wrapping_add(units as u64));
    }

    pub fn delivery(self) -> i64 {
        // SAFETY: it points into the stage, which outlives the call.
        unsafe { &*self.context().counts }.get().events as i64
    }

    pub fn stack(self) -> Address {
        Address(self.context().stack)
    }

    pub fn constant(self, offset: u32) -> Address {
        self.at(self.layout.constant(offset))
    }

    pub fn global(self, index: u32) -> Address {
        // SAFETY: the layout has an address there.
        Address(unsafe { self.at(self.layout.global(index)).0.cast::<*mut u8>().read() })
    }

    pub fn is_bound(self, native: u32) -> bool {
        // SAFETY: the layout has a slot there.
        !unsafe { self.at(self.layout.native(native)).0.cast::<NativeSlot>().read() }.function.is_null()
    }

    pub fn note_caller(self, instance: Address, site: u32) {
        self.context().caller.set(instance.0);
        self.context().call_site.set(site);
    }

    pub fn exists(self, object: u64) -> bool {
        let slot = (object as u32 & self.context().object_mask) as usize * OBJECT_SLOT_BYTES as usize;
        // SAFETY: the mask keeps the slot inside the table.
        unsafe { self.context().objects.add(slot).cast::<u64>().read() == object }
    }

    pub fn instances_in(self, table: Address) -> impl Iterator<Item = Address> {
        // SAFETY: the subject of a broadcast is a table, which does not change while it is delivered.
        let (heap, table) = (Address(self.context().heap), unsafe { &*table.0.cast::<Table>() });
        let offsets = (0..table.rows.get()).map(move |row| heap.plus(table.block.get() + row * 4).len());
        offsets.filter(|&offset| offset != 0).map(move |offset| heap.plus(offset))
    }

    /// How the host spells a name or an object.
    pub fn spell(self, value: Scalar) -> String {
        let mut capacity = 256;
        loop {
            let mut room = vec![0; (TEXT_START + capacity + 1) as usize];
            let text = Address::of(&mut room);
            if self.append_value(text, capacity, Address::of(&mut value.bytes()), value.ty()) & TEXT_WAS_CUT == 0 {
                return text.text();
            }
            capacity *= 8;
        }
    }

    fn at(self, offset: u32) -> Address {
        Address(self.context.cast::<u8>().cast_mut()).plus(offset)
    }
}
