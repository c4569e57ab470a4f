//! The C functions that generated code calls. Each turns raw arguments into references and calls safe code.
//!
//! They rely on the contract in [`abi`](crate::program::abi): the context is the one that the runtime passed
//! in, and each address is of a valid value of the stated type.
#![allow(unsafe_code)]

use super::actions::Awaiting;
use super::library::Library;
use super::report::Hosted;
use super::text::{LineSink, StringSink, digits};
use crate::error::ErrorKind;
use crate::fault::{Detail, Reason};
use crate::host::Host;
use crate::natives::Call;
use crate::program::abi::{
    ACTION_GIVES_ZERO, ACTION_HAS_RESULT, ANY_SCRIPT, Ctx, MAX_PATH_BYTES, SHORTEST, Services, TEXT_WAS_CUT,
};
use crate::program::data::{self, Printer};
use crate::program::manifest::EventKind;
use crate::program::types::{TEXT_START, Type};
use crate::stage::Stage;
use crate::state::actions::Progress;
use crate::state::queue;
use crate::value::{Name, Object, Text};
use std::ffi::c_void;
use std::fmt::Write;
use std::ptr::null_mut;
use std::slice;

macro_rules! math {
    ($number:ty: $($binary:ident)*; $($unary:ident)*) => {[
        $({ extern "C" fn call(a: $number, b: $number) -> $number { libm::$binary(a, b) } call },)*
        $({ extern "C" fn call(a: $number, _: $number) -> $number { libm::$unary(a) } call },)*
    ]};
}

pub(crate) const fn services<H: Host>() -> Services {
    Services {
        fault,
        emit,
        emit_to,
        spawn,
        despawn,
        despawn_self,
        find_instance,
        restore,
        child,
        wake_at_frame,
        wake_at_time,
        rekey,
        open_action,
        watch_object,
        poll_action,
        cancel_action,
        random,
        random_int,
        call_native,
        accept,
        append_text,
        append_long,
        append_value,
        end_line,
        print_line: print_line::<H>,
        hash_text,
        equal,
        copy,
        copy_value,
        set_bytes,
        float_math: math!(f32: fmodf powf atan2f; expf logf sinf cosf tanf asinf acosf),
        double_math: math!(f64: fmod pow atan2; exp log sin cos tan asin acos),
    }
}

/// # Safety
/// Generated code must be running with this context, for as long as the stage is used.
pub unsafe fn stage_of<'a>(context: Ctx) -> &'a Stage {
    world_of(context).0
}

#[inline]
pub(crate) fn world_of<'a>(context: Ctx) -> (&'a Stage, &'a Library) {
    // SAFETY: by the contract; `Stage::enter` borrows both for as long as generated code runs.
    unsafe { (&*(*context).stage.cast(), &*(*context).library.get().cast()) }
}

#[inline]
fn bytes_at<'a>(address: *const u8, len: u32) -> &'a [u8] {
    // SAFETY: by the contract, and the caller of a service is paused while it runs.
    unsafe { slice::from_raw_parts(address, len as usize) }
}

#[inline]
fn room_at<'a>(address: *mut u8, len: u32) -> &'a mut [u8] {
    // SAFETY: as above; what a service writes to overlaps nothing that it reads.
    unsafe { slice::from_raw_parts_mut(address, len as usize) }
}

#[inline]
fn text_at<'a>(text: *const u8) -> &'a [u8] {
    // SAFETY: by the contract; a string starts with its length.
    bytes_at(text.wrapping_add(TEXT_START as usize), unsafe { text.cast::<u32>().read_unaligned() })
}

/// A string may be kept in less room than its type has, so only its own length is trusted.
fn value_at<'a>(library: &Library, ty: Type, address: *const u8) -> &'a [u8] {
    let types = &library.manifest().types;
    bytes_at(address, types.text_capacity(ty).map_or(types[ty].size, |_| TEXT_START + text_at(address).len() as u32))
}

extern "C" fn fault(context: Ctx, instance: *mut u8, site: u32, reason: Reason, first: i64, second: i64) {
    let (stage, library) = world_of(context);
    let (manifest, failure) = (library.manifest(), stage.failure.get());
    let native = || &manifest.natives[first as usize];
    let mut detail = Detail { reason, numbers: [first, second], words: [""; 2] };
    if matches!(reason, Reason::NoArgument | Reason::NativeFailed) && native().action_result.is_some() {
        stage.end_starting_action(Progress::Skipped);
    }
    match reason {
        Reason::NoArgument => detail.words = [&native().name, &native().params[second as usize].name],
        Reason::NativeFailed | Reason::NativeGaveBadEnum => {
            library.context.get().failed.set(0);
            detail.words = [&native().name, &failure];
        }
        Reason::NoInstance => detail.words[0] = &manifest.scripts[first as usize].name,
        Reason::Assert if first != 0 => {
            let message = text_at(std::ptr::with_exposed_provenance(first as usize));
            detail.words[0] = str::from_utf8(message).unwrap_or_default();
        }
        Reason::Budget => {
            detail.numbers[0] = stage.limits.get().budget;
            stage.note_runaway(detail.numbers[0] as u64);
        }
        _ => {}
    }
    stage.report(stage.blame(instance, site), detail);
}

#[inline]
fn queue_event(context: Ctx, instance: *mut u8, site: u32, event: u32, payload: *const u8, to: Option<u64>) {
    let (stage, library) = world_of(context);
    let (blame, info) = (stage.blame(instance, site), &library.manifest().events[event as usize]);
    let (kind, target) = match to {
        Some(object) => (queue::TO_OBJECT, object),
        None if info.kind == EventKind::Output => (queue::TO_INSTANCE, blame.instance.0),
        None => (queue::BROADCAST, 0),
    };
    let size = library.manifest().types[info.payload].size;
    let fill = |room: &mut [u8]| {
        room.copy_from_slice(bytes_at(payload, size));
        Ok(())
    };
    if stage.queue_event((kind, library.events[event as usize], target), size, blame, fill).is_err() {
        stage.report(blame, Detail::of(Reason::QueueFull, 0));
    }
}

extern "C" fn emit(context: Ctx, instance: *mut u8, site: u32, event: u32, payload: *const u8) {
    queue_event(context, instance, site, event, payload, None);
}

extern "C" fn emit_to(context: Ctx, instance: *mut u8, site: u32, event: u32, payload: *const u8, to: u64) {
    queue_event(context, instance, site, event, payload, Some(to));
}

extern "C" fn spawn(context: Ctx, instance: *mut u8, site: u32, script: u32, on: u64) -> *mut u8 {
    let (stage, library) = world_of(context);
    let blame = stage.blame(instance, site);
    match stage.create_instance(library, script, Object(on)) {
        Ok(index) => {
            stage.queue_start(queue::SPAWN, index, blame);
            stage.instance_address(index)
        }
        Err(error) => {
            let reason =
                if error.kind() == ErrorKind::QueueFull { Reason::QueueFull } else { Reason::NoRoomForInstance };
            stage.report(blame, Detail::of(reason, 0));
            null_mut()
        }
    }
}

extern "C" fn despawn(context: Ctx, instance: *mut u8, site: u32, script: u32, on: u64) {
    let (stage, library) = world_of(context);
    let script = if script == ANY_SCRIPT { script } else { library.script_id(script).0 };
    stage.queue_despawn_on(Object(on), script, false, stage.blame(instance, site));
}

extern "C" fn despawn_self(context: Ctx, instance: *mut u8, site: u32) {
    let (stage, _) = world_of(context);
    stage.queue_despawn_of(stage.slot_at(instance), stage.blame(instance, site));
}

extern "C" fn find_instance(context: Ctx, script: u32, on: u64) -> *mut u8 {
    let (stage, library) = world_of(context);
    stage
        .first_instance(library.script_id(script), Object(on))
        .map_or(null_mut(), |index| stage.instance_address(index))
}

extern "C" fn restore(context: Ctx, instance: *mut u8, member: u32) -> u32 {
    let (stage, library) = world_of(context);
    let is_kept = stage.fresh_members.borrow().as_ref().is_some_and(|fresh| !fresh.contains(&member));
    (is_kept || stage.restore_saved(library, stage.slot_at(instance), member).is_some()).into()
}

extern "C" fn child(context: Ctx, instance: *mut u8, site: u32, parent: u64, text: *const u8) -> u64 {
    let (stage, _) = world_of(context);
    let Some(parent) = stage.objects.live(Object(parent)).and_then(|_| stage.path(Object(parent))) else { return 0 };
    let mut path = Text::<{ MAX_PATH_BYTES as usize }>::default();
    let found = match write!(path, "{parent}/{}", str::from_utf8(text_at(text)).unwrap_or_default()) {
        Ok(()) => stage.resolved(&path, "").or(Err(Reason::NoRoomForObject)),
        Err(_) => Err(Reason::PathTooLong),
    };
    let report = |reason: Reason| stage.report(stage.blame(instance, site), Detail::of(reason, MAX_PATH_BYTES.into()));
    found.map_err(report).ok().flatten().unwrap_or(Object::NONE).0
}

extern "C" fn wake_at_frame(context: Ctx, instance: *mut u8, deadline: i32) {
    let (stage, _) = world_of(context);
    stage.wake_at_frame(stage.slot_at(instance), deadline);
}

extern "C" fn wake_at_time(context: Ctx, instance: *mut u8, deadline: f64) {
    let (stage, _) = world_of(context);
    stage.wake_at_time(stage.slot_at(instance), deadline);
}

extern "C" fn rekey(context: Ctx, instance: *mut u8) {
    let (stage, _) = world_of(context);
    stage.hold_new_keys(stage.slot_at(instance));
}

extern "C" fn open_action(context: Ctx, instance: *mut u8, record: *mut u8) -> u64 {
    let (stage, _) = world_of(context);
    stage.open_action(stage.slot_at(instance), stage.heap.bytes.offset_of(record))
}

extern "C" fn watch_object(context: Ctx, record: *mut u8, object: u64) {
    let (stage, _) = world_of(context);
    if stage.objects.live(Object(object)).is_some() {
        stage.actions.watch(stage.heap.bytes.offset_of(record), object as u32);
    }
}

extern "C" fn poll_action(context: Ctx, instance: *mut u8, site: u32, native: u32, record: *mut u8) -> u32 {
    let (stage, library) = world_of(context);
    let ended =
        stage.poll_action(Awaiting { library, instance, site, native, record: stage.heap.bytes.offset_of(record) });
    ended.map_or(0, |has_result| if has_result { ACTION_HAS_RESULT } else { ACTION_GIVES_ZERO })
}

extern "C" fn cancel_action(context: Ctx, instance: *mut u8, site: u32, native: u32, record: *mut u8) {
    let (stage, library) = world_of(context);
    stage.cancel_action(Awaiting { library, instance, site, native, record: stage.heap.bytes.offset_of(record) });
}

/// SplitMix64.
fn random_bits(stage: &Stage) -> u64 {
    stage.random.update(|state| state.wrapping_add(0x9E37_79B9_7F4A_7C15));
    let bits = stage.random.get();
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

extern "C" fn random(context: Ctx) -> f32 {
    (random_bits(world_of(context).0) >> 40) as f32 / (1 << 24) as f32
}

extern "C" fn random_int(context: Ctx, low: i32, high: i32) -> i32 {
    let span = (i64::from(high) - i64::from(low)).max(0) as u128;
    low.wrapping_add(((u128::from(random_bits(world_of(context).0)) * span) >> 64) as i32)
}

extern "C" fn call_native(context: Ctx, native: u32, words: *const u64) {
    let (stage, library) = world_of(context);
    let (info, types) = (&library.manifest().natives[native as usize], &library.manifest().types);
    // SAFETY: by the contract, there is a word for each parameter and one for the result.
    let words = unsafe { slice::from_raw_parts(words, info.params.len() + 1) };
    let size = types[info.result].size;
    let result = room_at(std::ptr::with_exposed_provenance_mut(words[info.params.len()] as usize), size);
    result.copy_from_slice(library.context.constant(info.zero_result, size));
    if let Some(binding) = &library.bindings.borrow()[native as usize] {
        let mut call = Call { stage, types, native: info, words, result };
        let run = |call: &mut Call<'_>| match (&binding.packed, binding.direct) {
            (None, Some(slot)) => stage.invoke(library, info.invoker, slot, call.words),
            _ => binding.call_packed(call),
        };
        match stage.is_tapped.get() {
            true => stage.with_tap(&mut |tap| tap.native(&mut call, &run)),
            false => run(&mut call),
        }
    }
}

extern "C" fn accept(context: Ctx, native: u32, position: u32, value: *mut u8) {
    let (stage, library) = world_of(context);
    let (info, types) = (&library.manifest().natives[native as usize], &library.manifest().types);
    let (ty, zero) = match info.params.get(position as usize) {
        Some(param) => (param.ty, param.ref_zero.unwrap_or_default()),
        None => (info.result, info.zero_result),
    };
    let value = room_at(value, types[ty].size);
    if let Err(problem) = data::validate(types, ty, value) {
        value.copy_from_slice(library.context.constant(zero, types[ty].size));
        stage.fail_call(problem);
    }
}

#[inline]
fn append_to(text: *mut u8, capacity: u32, len: u32, write: impl FnOnce(&mut StringSink<'_>)) -> u32 {
    let (length, room) = room_at(text, TEXT_START + capacity + 1).split_at_mut(TEXT_START as usize);
    let mut sink = StringSink { room, len };
    write(&mut sink);
    length.copy_from_slice(&(sink.len & !TEXT_WAS_CUT).to_le_bytes());
    sink.len
}

#[inline]
fn append_bytes(context: Ctx, text: *mut u8, capacity: u32, len: u32, bytes: &[u8]) -> u32 {
    if text.is_null() {
        LineSink(world_of(context).0).push(bytes);
        return 0;
    }
    append_to(text, capacity, len, |sink| _ = sink.push(bytes))
}

extern "C" fn append_text(context: Ctx, text: *mut u8, capacity: u32, len: u32, source: *const u8) -> u32 {
    append_bytes(context, text, capacity, len, text_at(source))
}

extern "C" fn append_long(context: Ctx, text: *mut u8, capacity: u32, len: u32, value: i64) -> u32 {
    append_bytes(context, text, capacity, len, digits(value, &mut [0; 20]))
}

extern "C" fn append_value(
    context: Ctx,
    text: *mut u8,
    capacity: u32,
    len: u32,
    value: *const u8,
    ty: u32,
    decimals: u32,
) -> u32 {
    let (stage, library) = world_of(context);
    let decimals = (decimals != SHORTEST).then_some(decimals as usize);
    let printer = Printer { types: &library.manifest().types, spelling: stage, decimals };
    let value = value_at(library, Type(ty), value);
    if text.is_null() {
        _ = printer.write(Type(ty), value, &mut LineSink(stage));
        return 0;
    }
    append_to(text, capacity, len, |sink| {
        // An empty push ends the string even if the value prints as nothing.
        _ = sink.push(&[]).and_then(|()| printer.write(Type(ty), value, sink));
    })
}

extern "C" fn end_line(context: Ctx) {
    LineSink(world_of(context).0).flush(true);
}

/// Each world has the one for its own kind of host, into which that host's `print` can be inlined.
extern "C" fn print_line<H: Host>(host: *const c_void, bytes: *const u8, len: u32) {
    // SAFETY: the stage was made with this function and a host of this type. By the contract, a string is UTF-8, and
    // the host cannot change it meanwhile: its writes are held.
    let (host, text) = unsafe { (&*host.cast::<Hosted<H>>(), str::from_utf8_unchecked(bytes_at(bytes, len))) };
    host.call(|host| host.print(text, true));
}

pub(super) extern "C" fn print_line_on_stage(stage: *const c_void, bytes: *const u8, len: u32) {
    // SAFETY: `route_prints` pairs this function with the stage, and the text is as for `print_line`.
    let (stage, text) = unsafe { (&*stage.cast::<Stage>(), str::from_utf8_unchecked(bytes_at(bytes, len))) };
    stage.print(text, true);
}

extern "C" fn hash_text(text: *const u8) -> u64 {
    Name::of_bytes(text_at(text)).0
}

extern "C" fn equal(context: Ctx, ty: u32, left: *const u8, right: *const u8) -> u32 {
    let (library, ty) = (world_of(context).1, Type(ty));
    data::equal(&library.manifest().types, ty, value_at(library, ty, left), value_at(library, ty, right)).into()
}

extern "C" fn copy(to: *mut u8, from: *const u8, len: u64) {
    // SAFETY: by the contract, both are `len` bytes; `copy` allows them to overlap.
    unsafe { std::ptr::copy(from, to, len as usize) }
}

extern "C" fn copy_value(context: Ctx, ty: u32, to: *mut u8, from: *const u8) {
    let (types, ty) = (&world_of(context).1.manifest().types, Type(ty));
    // Two values of one type are the same one or apart.
    if to.cast_const() != from {
        let (room, value) = (room_at(to, types[ty].size), bytes_at(from, types[ty].size));
        data::for_each_stretch(types, ty, value, 0, &mut |at, len| {
            room[at..at + len].copy_from_slice(&value[at..at + len])
        });
    }
}

extern "C" fn set_bytes(to: *mut u8, byte: u32, len: u64) {
    room_at(to, len as u32).fill(byte as u8);
}
