//! The calls on native actions, waits and states.
#![allow(unsafe_code)]

use super::world::Handle;
use super::{CString, CText, Items, Status, is_null, status};
use crate::natives::Binding;
use crate::run::waits::WaitingFor;
use crate::stage::Stage;
use crate::value::{Instance, Object};
use std::cell::RefCell;
use std::ffi::{c_char, c_void};

/// The most of a name or a path that C is shown.
pub(super) const TEXT_BYTES: usize = 1024;

#[repr(C)]
struct CWait {
    script: *const c_char,
    kind: *const c_char,
    name: *const c_char,
    file: *const c_char,
    embed_path: *const c_char,
    node: *const c_char,
    instance: Instance,
    object: Object,
    left: f64,
    line: u32,
    column: u32,
}

#[repr(C)]
struct CState {
    script: *const c_char,
    embed_path: *const c_char,
    state: *const c_char,
    instance: Instance,
    object: Object,
}

#[unsafe(no_mangle)]
extern "C" fn cw_bind_action(
    world: Handle,
    name: CString,
    signature: CString,
    start: *const c_void,
    cancel: Option<extern "C" fn(*mut c_void, u64)>,
    user: *mut c_void,
) -> Status {
    world.with_world(&|world| {
        let name = name.get("name")?;
        let cancel = cancel.ok_or_else(|| is_null("cancel").about(format_args!("the native `{name}`")))?;
        let cancel = RefCell::new(move |_: &Stage, ticket: u64| cancel(user, ticket));
        world.add_binding(
            name,
            Binding { cancel: Some(Box::new(cancel)), ..Binding::of_c(name, signature, start, user)? },
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_finish(world: Handle, action: u64, result: Items<u8>, size: usize) -> Status {
    status(|| {
        let (world, result) = (world.get()?, result.get(size, "result")?);
        let write = |room: &mut [u8]| room.copy_from_slice(result);
        match world.stage_if_inside() {
            Some(stage) => stage.finish_action(action, size, &write),
            None => world.mailbox.finishes.add(action, size, &write),
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_for_each_wait(
    world: Handle,
    visit: Option<extern "C" fn(*mut c_void, &CWait)>,
    user: *mut c_void,
) -> Status {
    world.with_stage(&|stage| {
        let visit = visit.ok_or_else(|| is_null("visit"))?;
        stage.for_each_wait(|wait| {
            let (kind, name, left) = match wait.what {
                WaitingFor::Frames(left) => ("frames", "", left.into()),
                WaitingFor::Seconds(left) => ("seconds", "", left),
                WaitingFor::Condition => ("condition", "", 0.0),
                WaitingFor::Event(name) => ("event", name, 0.0),
                WaitingFor::Action(name) => ("action", name, 0.0),
                WaitingFor::Signal(name) => ("signal", name, 0.0),
                WaitingFor::Tree(name) => ("tree", name, 0.0),
            };
            let (place, instance, object) = (wait.place, wait.instance, wait.object);
            let texts =
                [wait.script, kind, name, place.file, place.embed_path, place.node].map(CText::<TEXT_BYTES>::new);
            let [script, kind, name, file, embed_path, node] = texts.each_ref().map(CText::as_ptr);
            let (line, column) = (place.line, place.column);
            visit(user, &CWait { script, kind, name, file, embed_path, node, instance, object, left, line, column });
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_for_each_state(
    world: Handle,
    visit: Option<extern "C" fn(*mut c_void, &CState)>,
    user: *mut c_void,
) -> Status {
    world.with_stage(&|stage| {
        let visit = visit.ok_or_else(|| is_null("visit"))?;
        stage.for_each_state(|current| {
            let texts = [current.script, current.embed_path, current.state].map(CText::<TEXT_BYTES>::new);
            let [script, embed_path, state] = texts.each_ref().map(CText::as_ptr);
            visit(user, &CState { script, embed_path, state, instance: current.instance, object: current.object });
        });
        Ok(())
    })
}
