//! `cw_config`, and the host that calls its callbacks.
#![allow(unsafe_code)]

use super::{CText, Out, Status, is_null, status};
use crate::config::Config;
use crate::error::{Error, ErrorKind};
use crate::fault::Fault;
use crate::host::{Counts, Host};
use crate::program::abi::MAX_PATH_BYTES;
use crate::stage::Stage;
use crate::world::World;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

unsafe extern "C" {
    safe fn putchar(byte: c_int) -> c_int;
}

#[repr(C)]
struct CFault {
    kind: *const c_char,
    message: *const c_char,
    file: *const c_char,
    script: *const c_char,
    embed_path: *const c_char,
    node: *const c_char,
    pin: *const c_char,
    instance: u64,
    object: u64,
    line: u32,
    column: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Callbacks {
    user: *mut c_void,
    on_print: Option<extern "C" fn(*mut c_void, *const u8, usize, i32)>,
    on_fault: Option<extern "C" fn(*mut c_void, &CFault)>,
    on_frame_end: Option<extern "C" fn(*mut c_void, &Counts)>,
    resolve: Option<extern "C" fn(*mut c_void, *const c_char, &mut u64) -> i32>,
    resolve_with_guid: Option<extern "C" fn(*mut c_void, *const c_char, *const c_char, &mut u64) -> i32>,
}

// SAFETY: the header tells the host that callbacks come on whichever thread uses the world.
unsafe impl Send for Callbacks {}

/// Declares `cw_config`, whose numbers are those of `Config`.
macro_rules! c_config {
    ($($field:ident: $ty:ty),*) => {
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(super) struct CConfig {
            size: usize,
            memory: *mut u8,
            memory_size: usize,
            callbacks: Callbacks,
            $($field: $ty,)*
        }

        impl CConfig {
            fn defaults() -> CConfig {
                let Config { $($field),* } = Config::default();
                let callbacks = Callbacks { user: null_mut(), on_print: None, on_fault: None, on_frame_end: None, resolve: None, resolve_with_guid: None };
                CConfig { size: size_of::<CConfig>(), memory: null_mut(), memory_size: 0, callbacks, $($field),* }
            }

            fn config(&self) -> Config {
                Config { $($field: self.$field),* }
            }
        }
    };
}

c_config!(budget: u64, seed: u64, heap_bytes: u32, max_instances: u32, max_objects: u32, queue_entries: u32,
    large_event_bytes: u32, inbox_bytes: u32, max_depth: u32, storm_entries: u32, storm_budgets: u32, starts_per_frame: u32);

impl CConfig {
    /// A copy of a config from C, or the defaults for null.
    pub fn read(config: *const CConfig) -> Result<CConfig, Error> {
        if config.is_null() {
            return Ok(CConfig::defaults());
        }
        // SAFETY: a config starts with its size, which is checked before the rest is read.
        unsafe { check_size(config.cast::<usize>().read()).map(|()| config.read()) }
    }

    pub fn create_world(&self) -> Result<World, Error> {
        if self.memory.is_null() {
            return World::new(&self.config(), self.callbacks);
        }
        let len = self.memory_size.min(self.config().memory_needed()?);
        // SAFETY: the host has promised that the memory is there, and outlives the world.
        World::in_memory(&self.config(), self.callbacks, unsafe { std::slice::from_raw_parts_mut(self.memory, len) })
    }
}

/// When fields are added, the sizes of earlier versions go on being accepted here.
fn check_size(size: usize) -> Result<(), Error> {
    if size == size_of::<CConfig>() {
        return Ok(());
    }
    Err(Error::fixed(
        ErrorKind::Mismatch,
        "the config's size is not this library's; call cw_config_init(&config, sizeof config)",
    ))
}

impl Host for Callbacks {
    fn print(&self, text: &str, line_ends: bool) {
        match self.on_print {
            Some(on_print) => on_print(self.user, text.as_ptr(), text.len(), line_ends.into()),
            // Through C's own buffer, so that it keeps its order with what the host prints.
            None => text.bytes().chain(line_ends.then_some(b'\n')).for_each(|byte| _ = putchar(byte.into())),
        }
    }

    fn fault(&self, fault: &Fault<'_>) {
        let Some(on_fault) = self.on_fault else { return ().fault(fault) };
        let (kind, message, file) =
            (CText::<16>::new(fault.kind), CText::<1024>::new(fault), CText::<1024>::new(fault.place.file));
        let [script, embed_path, node, pin] =
            [fault.script, fault.place.embed_path, fault.place.node, fault.place.pin].map(CText::<256>::new);
        let fault = CFault {
            kind: kind.as_ptr(),
            message: message.as_ptr(),
            file: file.as_ptr(),
            script: script.as_ptr(),
            embed_path: embed_path.as_ptr(),
            node: node.as_ptr(),
            pin: pin.as_ptr(),
            instance: fault.instance.0,
            object: fault.object.0,
            line: fault.place.line,
            column: fault.place.column,
        };
        on_fault(self.user, &fault);
    }

    fn resolve_with_guid(&self, _stage: &Stage, path: &str, guid: &str) -> Option<u64> {
        let (c_path, mut id) = (CText::<{ MAX_PATH_BYTES as usize + 1 }>::new(path), 0);
        let is_there = match self.resolve_with_guid {
            Some(resolve) => resolve(self.user, c_path.as_ptr(), CText::<256>::new(guid).as_ptr(), &mut id),
            None => self.resolve.filter(|_| !path.is_empty())?(self.user, c_path.as_ptr(), &mut id),
        };
        (is_there != 0).then_some(id)
    }

    fn frame_ended(&self, counts: &Counts) {
        self.on_frame_end.into_iter().for_each(|on_frame_end| on_frame_end(self.user, counts));
    }
}

#[unsafe(no_mangle)]
extern "C" fn cw_config_init(config: Out<CConfig>, size: usize) -> Status {
    status(|| config.set(|| check_size(size).map(|()| CConfig::defaults())))
}

#[unsafe(no_mangle)]
extern "C" fn cw_memory_needed(config: *const CConfig, out: Out<usize>) -> Status {
    status(|| {
        if config.is_null() {
            Err(is_null("config"))
        } else {
            out.set(|| CConfig::read(config)?.config().memory_needed())
        }
    })
}
