//! The hook itself: it keeps the calls that are in progress on this thread, and reads and writes their variables.
#![allow(unsafe_code)]

use super::{Sign, Station, Table};
use crate::codegen::Signal;
use crate::ir::{Home, Level, Mark, Named, Occasion};
use cuewire_runtime::internal::abi::Ctx;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Instance, Stage};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A call of a generated function. One is only ever lent, while that function is inside a hook or a service.
pub(crate) struct Call {
    pub table: Arc<Table>,
    /// The latest that it has passed.
    mark: Option<u32>,
    stage: *const Stage,
    instance: usize,
    frame: *mut u8,
    pointers: Vec<(u32, *mut u8)>,
}

thread_local! {
    static CALLS: RefCell<Vec<Call>> = const { RefCell::new(Vec::new()) };
}

pub(super) extern "C" fn hook(
    station: &Station,
    context: Ctx,
    signal: Signal,
    number: u32,
    first: *mut u8,
    second: *mut u8,
) {
    // SAFETY: generated code passes the context that it was entered with.
    let stage = unsafe { supervision::stage_of(context) };
    let hear = |calls: &RefCell<Vec<Call>>| {
        let Ok(mut calls) = calls.try_borrow_mut() else { return };
        let sign = match (signal, calls.last_mut()) {
            (Signal::Entered, _) => {
                let (table, instance) = (station.table.clone(), first.addr());
                calls.push(Call { table, mark: None, stage, instance, frame: second, pointers: Vec::new() });
                Sign::Entered
            }
            (Signal::Native, _) => Sign::Native { native: number, site: second.addr() as u32 },
            (Signal::NativeEnded, _) => Sign::NativeEnded(number),
            (_, None) => return,
            (Signal::Pointer, Some(call)) => return call.pointers.push((number, first)),
            (Signal::Mark, Some(call)) => Sign::Mark(*call.mark.insert(number)),
            (Signal::Left, Some(_)) => {
                calls.pop();
                Sign::Left
            }
        };
        station.listener.hear(sign, &station.table, of_one_world(&calls, stage), stage);
    };
    // Nothing may unwind through generated code.
    _ = catch_unwind(AssertUnwindSafe(|| CALLS.with(hear)));
}

/// Lends the calls that a world has in progress, as for a fault. Hooked code that runs meanwhile is not heard.
pub(crate) fn with_calls(stage: &Stage, look: impl FnOnce(&[Call])) {
    CALLS.with(|calls| calls.try_borrow_mut().into_iter().next().map(|calls| look(of_one_world(&calls, stage))));
}

/// A native may run another world.
fn of_one_world<'a>(calls: &'a [Call], stage: &Stage) -> &'a [Call] {
    match calls.first() {
        Some(first)
            if std::ptr::eq(first.stage, stage) && calls.last().is_some_and(|last| last.stage == first.stage) =>
        {
            calls
        }
        _ => &calls[calls.iter().rposition(|call| !std::ptr::eq(call.stage, stage)).map_or(0, |other| other + 1)..],
    }
}

impl Call {
    pub fn mark(&self) -> Option<&Mark> {
        self.table.marks.get(self.mark? as usize)
    }

    /// The routines that it is in the midst of, the innermost first. A function that the compiler has made is in none.
    pub fn levels(&self) -> &[Level] {
        self.mark().filter(|mark| mark.occasion != Occasion::NewState).map_or(&[], |mark| &mark.levels)
    }

    pub fn instance(&self, stage: &Stage) -> Option<Instance> {
        supervision::instance_at(stage, self.instance)
    }

    /// A name of its mark, by level and position, if it is in the frame or behind a parameter.
    pub fn read(&self, level: usize, position: usize) -> Option<Vec<u8>> {
        let (_, address, size) = self.room(level, position)?;
        // SAFETY: see `room`.
        Some(unsafe { std::slice::from_raw_parts(address, size) }.into())
    }

    /// Gives a variable a whole new value.
    pub fn write(&self, level: usize, position: usize, mut bytes: Vec<u8>) -> Option<()> {
        let (named, address, _) =
            self.room(level, position).filter(|(named, _, size)| named.is_writable && *size == bytes.len())?;
        supervision::validate(&self.table.manifest.types, named.ty, &mut bytes).ok()?;
        // SAFETY: see `room`. It is a variable, and the value is a valid one of its type.
        unsafe { address.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Some(())
    }

    /// The linker has given the name this room in the frame, or the caller has lent it, for as long as the call lasts.
    fn room(&self, level: usize, position: usize) -> Option<(&Named, *mut u8, usize)> {
        let named = self.mark()?.levels.get(level)?.names.get(position)?;
        let start = match named.home {
            Home::Frame => self.frame,
            Home::Parameter(parameter) => self.pointers.iter().find(|(position, _)| *position == parameter)?.1,
            _ => return None,
        };
        Some((named, start.wrapping_add(named.offset as usize), self.table.manifest.types[named.ty].size as usize))
    }
}
