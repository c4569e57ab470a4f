//! The calls that change, keep or record a running world.
#![allow(unsafe_code)]

use super::world::Handle;
use super::{CText, Items, Out, Status, is_null};
use crate::error::{Error, ErrorKind};
use crate::program::Program;
use crate::run::actions::RunningAction;
use crate::value::{Instance, Object};
use crate::world::LibraryId;
use std::ffi::{c_char, c_void};
use std::io;

/// The most of a text that C is shown.
pub(super) const TEXT_BYTES: usize = 1024;

#[repr(C)]
struct CChange {
    kind: *const c_char,
    script: *const c_char,
    subject: *const c_char,
    reason: *const c_char,
    text: *const c_char,
    count: u32,
}

#[repr(C)]
struct CRunningAction {
    name: *const c_char,
    action: u64,
    instance: Instance,
    object: Object,
}

type VisitAction = Option<extern "C" fn(*mut c_void, &CRunningAction)>;
pub(super) type WriteFn = extern "C" fn(*mut c_void, *const u8, usize) -> i32;

pub(super) struct CWriter(pub WriteFn, pub *mut c_void);

// SAFETY: the header tells the host that callbacks come on whichever thread uses the world.
unsafe impl Send for CWriter {}

impl io::Write for CWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_written = (self.0)(self.1, bytes.as_ptr(), bytes.len()) != 0;
        if is_written { Ok(bytes.len()) } else { Err(io::Error::other("the host's `write` failed")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn cw_reload(world: Handle, library: u64, program: Option<&Program>) -> Status {
    world.with_world(&|world| world.reload(LibraryId(library), program.ok_or_else(|| is_null("program"))?).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cw_for_each_change(
    world: Handle,
    visit: Option<extern "C" fn(*mut c_void, &CChange)>,
    user: *mut c_void,
) -> Status {
    world.with_world(&|world| {
        let visit = visit.ok_or_else(|| is_null("visit"))?;
        for change in world.changes() {
            let texts = [change.kind.word(), &change.script, &change.subject, &change.reason, &change.to_string()];
            let texts = texts.map(CText::<TEXT_BYTES>::new);
            let [kind, script, subject, reason, text] = texts.each_ref().map(CText::as_ptr);
            visit(user, &CChange { kind, script, subject, reason, text, count: change.count });
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_save(world: Handle, write: Option<WriteFn>, user: *mut c_void) -> Status {
    world.with_world(&|world| {
        let written = io::Write::write_all(&mut CWriter(write.ok_or_else(|| is_null("write"))?, user), &world.save());
        written.map_err(|cause| Error::new(ErrorKind::Write, format!("cannot write the save: {cause}")))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_load_save(world: Handle, save: Items<u8>, size: usize) -> Status {
    world.with_world(&|world| world.load_save(save.get(size, "save")?).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn cw_snapshot_size(world: Handle, out: Out<usize>) -> Status {
    world.with_world(&|world| out.set(|| Ok(world.snapshot_size())))
}

#[unsafe(no_mangle)]
extern "C" fn cw_snapshot(world: Handle, buffer: Out<u8>, size: usize, out: Out<usize>) -> Status {
    world.with_world(&|world| {
        world.snapshot(buffer.bytes(size.min(isize::MAX as usize), "buffer")?).map(|used| out.set_if_wanted(used))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_restore(
    world: Handle,
    snapshot: Items<u8>,
    size: usize,
    in_progress: VisitAction,
    user: *mut c_void,
) -> Status {
    world.with_world(&|world| {
        let snapshot = snapshot.get(size, "snapshot")?;
        world.run(|stage| stage.restore(snapshot))?;
        in_progress.into_iter().for_each(|visit| world.for_each_action(|action| show(action, visit, user)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_for_each_action(world: Handle, visit: VisitAction, user: *mut c_void) -> Status {
    world.with_stage(&|stage| {
        let visit = visit.ok_or_else(|| is_null("visit"))?;
        stage.for_each_action(|action| show(action, visit, user));
        Ok(())
    })
}

fn show(action: &RunningAction<'_>, visit: extern "C" fn(*mut c_void, &CRunningAction), user: *mut c_void) {
    let (name, RunningAction { instance, object, ticket, .. }) = (CText::<TEXT_BYTES>::new(action.name), *action);
    visit(user, &CRunningAction { name: name.as_ptr(), action: ticket, instance, object });
}

#[unsafe(no_mangle)]
extern "C" fn cw_state_hash(world: Handle, out: Out<u64>) -> Status {
    world.with_world(&|world| out.set(|| Ok(world.state_hash())))
}

#[unsafe(no_mangle)]
extern "C" fn cw_record(world: Handle, write: Option<WriteFn>, user: *mut c_void) -> Status {
    world.with_world(&|world| world.record(CWriter(write.ok_or_else(|| is_null("write"))?, user)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_stop_recording(world: Handle) -> Status {
    world.with_world(&|world| world.stop_recording())
}
