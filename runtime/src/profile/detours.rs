//! The functions that stand in for every entry and every native during a frame that is timed.
#![allow(unsafe_code)]

use super::names::Crowd;
use super::profiler::Profiler;
use crate::program::abi::Ctx;
use crate::run::library::Library;
use crate::run::services::world_of;
use crate::stage::Stage;

pub(super) fn set(stage: &Stage, is_on: bool) {
    if is_on != stage.detour.get().is_some() {
        stage.detour.set(is_on.then_some(enter));
        stage.catalog().loaded().for_each(|library| route_natives(stage, library));
    }
}

/// A timed native goes by its adapter, since a direct call has no room for a clock.
pub(super) fn route_natives(stage: &Stage, library: &Library) {
    library.context.set_native_caller(if stage.detour.get().is_some() {
        call_native
    } else {
        stage.services.call_native
    });
    stage.fill_native_slots(library);
}

unsafe extern "C" fn enter(context: Ctx, payload: *mut u8, subject: *mut u8, number: u32) -> u32 {
    let (stage, library) = world_of(context);
    // SAFETY: this is the call that the runtime was about to make.
    let run = || unsafe { library.program.code().entry(number)(context, payload, subject, number) };
    let Some(profiler) = Profiler::of(stage) else { return run() };
    let Some((row, crowd)) = profiler.row_of_entry(library, number) else { return run() };
    let (due, mut ran) = (&library.context.get().batch.due, 0);
    let due_before = due.get();
    profiler.time(stage, row, || {
        ran = run();
        match crowd {
            Crowd::One => [ran, 1],
            Crowd::All { script } => [ran, library.scripts[script as usize].roster.started()],
            // The last to have had its turn is still marked as due.
            Crowd::Batch => [due_before.count_ones() + 1 - due.get().count_ones(), 0],
            Crowd::Addressed => [ran, 0],
            Crowd::Unfiltered => [1, 0],
        }
    });
    ran
}

unsafe extern "C" fn call_native(context: Ctx, native: u32, words: *const u64) {
    let (stage, library) = world_of(context);
    let run = || {
        // SAFETY: this is the call that generated code was making.
        unsafe { (stage.services.call_native)(context, native, words) };
        [1, 0]
    };
    match Profiler::of(stage).and_then(|profiler| Some((profiler.row_of_native(library, native)?, profiler))) {
        Some((row, profiler)) => profiler.time(stage, row, run),
        None => _ = run(),
    }
}
