//! The memory that generated code is handed, and the call into that code.
#![allow(unsafe_code)]

use super::library::Library;
use super::services::print_line_on_stage;
use crate::memory::{Block, Region};
use crate::program::Program;
use crate::program::abi::{Batch, Context, Ctx, Entry, Layout, NativeSlot, STACK_BYTES, TOLERANCE_SECONDS};
use crate::program::manifest::Reference;
use crate::stage::Stage;
use crate::{Error, Object};
use std::cell::Cell;
use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr::{from_ref, null, null_mut};
use std::rc::Rc;

/// A [`Context`] with what follows it. It holds addresses, so it is not part of the world's state.
pub(crate) struct ContextBlock {
    bytes: Region,
    layout: Layout,
    _block: Block,
}

impl ContextBlock {
    pub fn new(stage: &Stage, program: &Program) -> Result<ContextBlock, Error> {
        let (layout, constants) = (Layout::of(program.manifest()), &program.manifest().constants);
        let len = layout.constant(0) as usize + constants.bytes.len() + constants.zeros as usize;
        let block = Block::map(len.next_multiple_of(64))?;
        let bytes = block.carver().region(len);
        bytes.write(layout.constant(0), &constants.bytes);
        let context = Context {
            failed: Cell::new(0),
            call_site: Cell::new(0),
            caller: Cell::new(null_mut()),
            budget: Cell::new(stage.limits.get().budget),
            spent: &raw const stage.spent,
            counts: &raw const stage.counts,
            heap: stage.heap.bytes.address(0, 0),
            objects: stage.objects.slots.all().as_ptr().cast(),
            stack: stage.stack.address(0, 0),
            stack_end: stage.stack.address(STACK_BYTES, 0),
            time: stage.time.clone(),
            frame: Cell::new(stage.frame_number()),
            object_mask: stage.objects.mask(),
            report: Default::default(),
            host: from_ref(&*stage.host).cast(),
            services: stage.services,
            batch: Batch::default(),
            nearly_now: Cell::new(stage.time.get() + TOLERANCE_SECONDS),
            trace_tree: stage.trace_tree.clone(),
            owner: program.code().owner(),
            stage: from_ref(stage).cast(),
            library: Cell::new(null()),
        };
        // SAFETY: the region starts on a page and has room for a context.
        unsafe { bytes.address(0, size_of::<Context>() as u32).cast::<Context>().write(context) };
        Ok(ContextBlock { bytes, layout, _block: block })
    }

    #[inline]
    pub fn get(&self) -> &Context {
        // SAFETY: `new` wrote a context there, and only its cells change while anything borrows it.
        unsafe { &*self.bytes.address(0, 0).cast::<Context>() }
    }

    pub fn set_native(&self, index: u32, slot: NativeSlot) {
        self.bytes.set_u64(self.layout.native(index), slot.function.expose_provenance() as u64);
        self.bytes.set_u64(self.layout.native(index) + 8, slot.user.expose_provenance() as u64);
    }

    pub fn set_global(&self, index: u32, address: *mut u8) {
        self.bytes.set_u64(self.layout.global(index), address.expose_provenance() as u64);
    }

    pub fn reference(&self, reference: &Reference) -> Object {
        reference.offsets.first().map_or(Object::NONE, |&offset| Object(self.bytes.u64(self.layout.constant(offset))))
    }

    pub fn set_reference(&self, reference: &Reference, object: Object) {
        reference.offsets.iter().for_each(|&offset| self.bytes.set_u64(self.layout.constant(offset), object.0));
    }

    /// Sends whole lines straight to the host, unless the stage has to see them.
    pub fn route_prints(&self, stage: &Stage) {
        let (host, print_line) = match stage.is_tapped.get() || stage.supervisor.get().is_some() {
            true => (from_ref(stage).cast(), print_line_on_stage as *const c_void),
            false => (from_ref(&*stage.host).cast::<c_void>(), stage.services.print_line as *const c_void),
        };
        self.bytes.set_u64(offset_of!(Context, host) as u32, host.expose_provenance() as u64);
        self.bytes.set_u64(offset_of!(Context, services.print_line) as u32, print_line.expose_provenance() as u64);
    }

    pub fn set_native_caller(&self, call_native: unsafe extern "C" fn(Ctx, u32, *const u64)) {
        let address = (call_native as *const c_void).expose_provenance();
        self.bytes.set_u64(offset_of!(Context, services.call_native) as u32, address as u64);
    }

    pub fn constant(&self, offset: u32, len: u32) -> &[u8] {
        self.bytes.view(self.layout.constant(offset), len)
    }

    #[inline]
    pub fn address(&self) -> *mut u8 {
        self.bytes.address(0, 0)
    }
}

/// An entry of a library, looked up once for many calls.
pub(crate) struct Door {
    context: Ctx,
    function: Entry,
    number: u32,
    _library: Rc<Library>,
}

impl Door {
    pub fn new(library: &Rc<Library>, number: u32) -> Door {
        let (context, function) = (library.context.address().cast(), library.program.code().entry(number));
        Door { context, function, number, _library: library.clone() }
    }

    /// As [`Stage::enter`].
    #[inline(always)]
    pub fn enter(&self, stage: &Stage, payload: *mut u8, subject: *mut u8) -> u32 {
        stage.call(self.function, self.context, payload, subject, self.number)
    }

    #[inline(always)]
    pub fn batch(&self) -> &Batch {
        // SAFETY: the library that this keeps alive owns the context.
        unsafe { &(*self.context).batch }
    }
}

impl Stage {
    /// Calls an entry of a library with a payload and subject of the kinds that the manifest gives it.
    #[inline]
    pub(crate) fn enter(&self, library: &Library, entry: u32, payload: *mut u8, subject: *mut u8) -> u32 {
        self.call(library.program.code().entry(entry), library.context.address().cast(), payload, subject, entry)
    }

    #[inline(always)]
    fn call(&self, function: Entry, context: Ctx, payload: *mut u8, subject: *mut u8, number: u32) -> u32 {
        self.running.set(context);
        let function = self.detour.get().unwrap_or(function);
        // SAFETY: `Code::new` vouches for the entry. The context is linked, and both callers borrow the stage and library
        // that it points to. No entry is running: hosts can only queue work from inside one.
        let ran = unsafe { function(context, payload, subject, number) };
        self.running.set(null());
        ran
    }

    /// Calls a C native with the words that its adapter has packed.
    pub(crate) fn invoke(&self, library: &Library, invoker: u32, slot: NativeSlot, words: &[u64]) {
        let (entry, context) = (library.program.code().entry(invoker), library.context.address().cast());
        // SAFETY: an invoker only reads these, and makes the call that generated code would have made through the slot.
        unsafe { entry(context, words.as_ptr().cast_mut().cast(), from_ref(&slot).cast_mut().cast(), invoker) };
    }

    /// The context of the generated code that has called out to the host, if any.
    #[inline]
    pub(crate) fn running_context(&self) -> Option<&Context> {
        // SAFETY: the pointer is set only during `call`, which borrows its library.
        unsafe { self.running.get().as_ref() }
    }
}
