//! The contract between generated code and the runtime.
//!
//! Generated code imports no symbol and holds no address. It is given a [`Context`], and reaches services,
//! natives, globals and constants at fixed offsets from it. Only 32- and 64-bit values and pointers cross.
#![allow(unsafe_code)]

use super::manifest::Manifest;
use crate::fault::Reason;
use crate::host::Counts;
use crate::trees::TreeStatus;
use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;

/// Bytes of the data stack, which all handlers share.
pub const STACK_BYTES: u32 = 1 << 20;
/// How many calls of recursive functions may be in progress.
pub const MAX_RECURSION: u32 = 256;
/// The most text that the host is given at once.
pub const LINE_BYTES: u32 = 16 << 10;
/// The longest object path, in bytes.
pub const MAX_PATH_BYTES: u32 = 1024;
pub const MAX_GUID_BYTES: u32 = 128;
/// GUIDs are kept among the paths, in a world and in a save game, each after this. No path starts with it.
pub const GUID_MARK: char = '\0';

/// The offset in an instance of its `self`.
pub const INSTANCE_SELF: u32 = 0;
/// The offset in an instance of its slot number.
pub const INSTANCE_SLOT: u32 = 8;
pub const INSTANCE_HEADER_BYTES: u32 = 12;
/// The room in an instance that the runtime needs for a native action in progress, and for each object it is given.
pub const ACTION_HEADER_BYTES: u32 = 16;
pub const ACTION_LINK_BYTES: u32 = 12;
/// The 32 bits at this offset in that room, shifted right by this, are this while there is nothing to poll for.
pub const ACTION_STATUS: u32 = 8;
pub const ACTION_PROGRESS_SHIFT: u32 = 8;
pub const ACTION_IS_RUNNING: u32 = 1;
/// The native of a record that only watches an object.
pub const NO_NATIVE: u32 = u32::MAX;
/// A track that is at a handler's first wait has this for its resume point, and so on. One that is not running has 0.
pub const FIRST_WAIT: u32 = 1 << 28;
/// A wait for seconds ends this near its deadline, so that rounding in `time()` does not cost a frame.
pub const TOLERANCE_SECONDS: f64 = 1e-6;
/// What `Services::poll_action` gives, besides 0 while the action goes on.
pub const ACTION_HAS_RESULT: u32 = 1;
pub const ACTION_GIVES_ZERO: u32 = 2;
/// The size of a slot in the object table. It starts with the handle of its object while that is alive.
pub const OBJECT_SLOT_BYTES: u32 = 32;

/// How many rows a filter loop tests in one step. A table's capacity is a multiple of it.
pub const ROWS_PER_STEP: u32 = 16;
/// Set in the length that the `append` services pass along once the text has been cut.
pub const TEXT_WAS_CUT: u32 = 1 << 31;
/// For `append_value`: as many decimals as the number needs.
pub const SHORTEST: u32 = u32::MAX;
/// For `despawn`: every script on the object.
pub const ANY_SCRIPT: u32 = u32::MAX;

/// An entry point. `subject` is an instance, or a [`Table`] for a broadcast; but see [`Batch`]. Gives how many handlers ran.
pub type Entry = unsafe extern "C" fn(context: Ctx, payload: *mut u8, subject: *mut u8, entry: u32) -> u32;
pub type Ctx = *const Context;
/// `node` is among those of the instance's script.
pub type TraceTree = unsafe extern "C" fn(Ctx, instance: *mut u8, node: u32, TreeStatus);

/// A program's entry points, and whatever keeps them alive.
pub struct Code {
    entries: Vec<Entry>,
    owner: Box<dyn Any + Send + Sync>,
    calls_natives_directly: bool,
}

impl Code {
    /// # Safety
    /// The entries must keep this module's contract for the manifest they are paired with, for as long as
    /// `owner` lives. Without `calls_natives_directly`, natives are reached by `Services::call_native` alone.
    pub unsafe fn new(entries: Vec<Entry>, owner: Box<dyn Any + Send + Sync>, calls_natives_directly: bool) -> Code {
        Code { entries, owner, calls_natives_directly }
    }

    #[inline]
    pub(crate) fn entry(&self, index: u32) -> Entry {
        self.entries[index as usize]
    }

    pub(crate) fn owner(&self) -> *const c_void {
        std::ptr::from_ref::<dyn Any>(&*self.owner).cast()
    }

    pub(crate) fn calls_natives_directly(&self) -> bool {
        self.calls_natives_directly
    }
}

/// The started instances of one script, in spawn order, as columns in one heap block.
///
/// Each column has `capacity` rows: first the 32-bit heap offsets of the instances, 0 for one that is gone, then each filter key,
/// then one bit a row that says whether its instance is still there.
#[derive(Default)]
#[repr(C)]
pub struct Table {
    pub block: Cell<u32>,
    pub capacity: Cell<u32>,
    pub rows: Cell<u32>,
}

/// Instances of one script that have their turns in a row. The subject of an entry that resumes a handler has the 32-bit
/// heap offsets of 64 instances, and the entry gives turns from the lowest bit up, to at least one of them.
#[derive(Default)]
#[repr(C)]
pub struct Batch {
    /// A bit for the one whose turn it is, or that had the last, and for each that is still to come.
    pub due: Cell<u64>,
    /// The instance whose turn it is, or 0. To set its lowest bit is to ask for another, as `Services::wake_at_frame` would.
    pub turn: Cell<u64>,
    /// The entry adds the bit of each that does not ask so.
    pub resting: Cell<u64>,
    /// What the turns before the last have added to the budget spent.
    pub spent_before: Cell<u64>,
    /// The entry stops after a turn that sets this. One that adds to the budget spent by itself must.
    pub must_stop: Cell<u32>,
}

/// One program in one world. Native slots, global addresses and constants follow it: see [`Layout`].
#[repr(C)]
pub struct Context {
    /// Set by a native that reports an error.
    pub failed: Cell<u32>,
    /// The site and instance of the native call in progress, to blame for what it queues.
    pub call_site: Cell<u32>,
    pub caller: Cell<*mut u8>,
    /// What each handler starts with. It may change while one runs.
    pub budget: Cell<i64>,
    /// Where entries add the budget that they use.
    pub spent: *const Cell<u64>,
    /// Its count of events tells one delivery from the next.
    pub counts: *const Cell<Counts>,
    pub heap: *mut u8,
    pub objects: *const u8,
    pub stack: *mut u8,
    pub stack_end: *mut u8,
    pub time: Cell<f64>,
    pub frame: Cell<i32>,
    /// Keeps the low half of any handle inside the object table.
    pub object_mask: u32,
    pub report: Report,
    /// For `Services::print_line`.
    pub host: *const c_void,
    pub services: Services,
    pub batch: Batch,
    /// `time` plus `TOLERANCE_SECONDS`.
    pub nearly_now: Cell<f64>,
    /// Set while the host traces trees.
    pub trace_tree: Cell<Option<TraceTree>>,
    /// What owns the code: the interpreter finds its IR here.
    pub owner: *const c_void,
    pub(crate) stage: *const c_void,
    pub(crate) library: Cell<*const c_void>,
}

/// Room for generated code to gather the arguments of `Services::fault` in. The numbers are 0 between faults.
#[derive(Default)]
#[repr(C)]
pub struct Report {
    pub instance: Cell<u64>,
    pub site: Cell<u32>,
    pub reason: Cell<u32>,
    pub first: Cell<i64>,
    pub second: Cell<i64>,
}

/// A row of the native-call table. Without a function, the native's own body runs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct NativeSlot {
    pub function: *const c_void,
    pub user: *mut c_void,
}

/// Offsets from the context of what follows it.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    natives: u32,
    globals: u32,
    constants: u32,
}

impl Layout {
    pub fn of(manifest: &Manifest) -> Layout {
        let (natives, slots) = (size_of::<Context>() as u32, |count: usize| manifest.spare_slots.max(count as u32));
        let globals = natives + slots(manifest.natives.len()) * size_of::<NativeSlot>() as u32;
        Layout { natives, globals, constants: globals + slots(manifest.globals.len()) * 8 }
    }

    pub fn native(&self, index: u32) -> u32 {
        self.natives + index * size_of::<NativeSlot>() as u32
    }

    pub fn global(&self, index: u32) -> u32 {
        self.globals + index * 8
    }

    pub fn constant(&self, offset: u32) -> u32 {
        self.constants + offset
    }
}

/// The runtime's half of the C table. An `instance` is the address of the running instance, and a `site`
/// indexes the manifest's sites. A `text` is the address of a string: its length, then its bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Services {
    pub fault: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, Reason, first: i64, second: i64),
    /// To everyone, or for an output to `instance` alone.
    pub emit: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, event: u32, payload: *const u8),
    pub emit_to: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, event: u32, payload: *const u8, to: u64),
    /// Gives the new instance, for its params to be written, or null. `on` is a live object or none.
    pub spawn: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, script: u32, on: u64) -> *mut u8,
    pub despawn: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, script: u32, on: u64),
    pub despawn_self: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32),
    /// The first started instance of a script on an object, or null.
    pub find_instance: unsafe extern "C" fn(Ctx, script: u32, on: u64) -> *mut u8,
    /// Says whether a variable needs no initial value: it has been given its stored one, or has kept its own over a reload.
    pub restore: unsafe extern "C" fn(Ctx, instance: *mut u8, member: u32) -> u32,
    pub child: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, parent: u64, text: *const u8) -> u64,
    /// These give the instance a turn among the waits, at the deadline or before it.
    pub wake_at_frame: unsafe extern "C" fn(Ctx, instance: *mut u8, deadline: i32),
    pub wake_at_time: unsafe extern "C" fn(Ctx, instance: *mut u8, deadline: f64),
    /// Has the instance's filter keys written again before the next event.
    pub rekey: unsafe extern "C" fn(Ctx, instance: *mut u8),
    /// Gives the ticket for a native action. Its track is at that wait already, and its start is the next native called.
    pub open_action: unsafe extern "C" fn(Ctx, instance: *mut u8, record: *mut u8) -> u64,
    pub watch_object: unsafe extern "C" fn(Ctx, record: *mut u8, object: u64),
    /// An action that is open must be polled to its end, or cancelled, before its record's room is used again.
    pub poll_action: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, native: u32, record: *mut u8) -> u32,
    pub cancel_action: unsafe extern "C" fn(Ctx, instance: *mut u8, site: u32, native: u32, record: *mut u8),
    pub random: unsafe extern "C" fn(Ctx) -> f32,
    pub random_int: unsafe extern "C" fn(Ctx, low: i32, high: i32) -> i32,

    /// One word an argument, as the C call would pass it, then the address for the result.
    pub call_native: unsafe extern "C" fn(Ctx, native: u32, words: *const u64),
    /// Validates a `ref` argument, or past the last position the result, that a native wrote.
    pub accept: unsafe extern "C" fn(Ctx, native: u32, position: u32, value: *mut u8),

    // These take and give the length so far. With a null `text` they add to the line being printed.
    pub append_text: unsafe extern "C" fn(Ctx, text: *mut u8, capacity: u32, len: u32, source: *const u8) -> u32,
    pub append_long: unsafe extern "C" fn(Ctx, text: *mut u8, capacity: u32, len: u32, value: i64) -> u32,
    pub append_value:
        unsafe extern "C" fn(Ctx, text: *mut u8, capacity: u32, len: u32, *const u8, ty: u32, decimals: u32) -> u32,
    pub end_line: unsafe extern "C" fn(Ctx),
    /// A whole line of up to `LINE_BYTES`, which a zero byte follows.
    pub print_line: unsafe extern "C" fn(host: *const c_void, bytes: *const u8, len: u32),
    pub hash_text: unsafe extern "C" fn(text: *const u8) -> u64,
    pub equal: unsafe extern "C" fn(Ctx, ty: u32, left: *const u8, right: *const u8) -> u32,
    pub copy: unsafe extern "C" fn(to: *mut u8, from: *const u8, len: u64),
    /// Copies a value that holds lists, leaving their unused room as it is.
    pub copy_value: unsafe extern "C" fn(Ctx, ty: u32, to: *mut u8, from: *const u8),
    pub set_bytes: unsafe extern "C" fn(to: *mut u8, byte: u32, len: u64),

    /// By [`Math`]. Functions of one number ignore the second.
    pub float_math: [extern "C" fn(f32, f32) -> f32; 10],
    pub double_math: [extern "C" fn(f64, f64) -> f64; 10],
}

/// The functions that come from `libm`, so that every platform gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Remainder,
    Pow,
    Atan2,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
}
