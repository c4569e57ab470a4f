//! `cw_world`: who may use it when, and the calls that set it up and run it.
#![allow(unsafe_code)]

use super::config::CConfig;
use super::instances::NOT_URGENT;
use super::{CString, Out, Status, is_null, status};
use crate::error::{Error, ErrorKind};
use crate::host::{Counts, MemoryUse};
use crate::natives::Binding;
use crate::program::Program;
use crate::program::abi::NativeSlot;
use crate::run::mailbox::Mailbox;
use crate::stage::Stage;
use crate::world::{LibraryId, World};
use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct CWorld {
    world: UnsafeCell<World>,
    /// The world's own, reachable while the world is borrowed for a frame.
    stage: *const Stage,
    pub mailbox: Arc<Mailbox>,
    /// The thread that is inside a call, or 0. This stands in for Rust's borrow checking.
    user: AtomicUsize,
}

/// A `cw_world *`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(*const CWorld);

/// Gives the world up when a call ends, even by a panic.
struct Turn<'a>(&'a AtomicUsize);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.store(0, Ordering::Release);
    }
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl CWorld {
    /// The stage, if this thread is inside a call on this world.
    #[inline]
    pub fn stage_if_inside(&self) -> Option<&Stage> {
        // SAFETY: the stage lives as long as the world, and this thread has it.
        (self.user.load(Ordering::Relaxed) == this_thread()).then(|| unsafe { &*self.stage })
    }

    fn take_turn(&self) -> Result<Turn<'_>, Error> {
        match self.user.compare_exchange(0, this_thread(), Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => Ok(Turn(&self.user)),
            Err(user) if user == this_thread() => {
                Err(Error::fixed(ErrorKind::Busy, "this cannot be called from inside a native or a callback"))
            }
            Err(_) => Err(Error::fixed(
                ErrorKind::Busy,
                "another thread is using the world; only posting and finishing are for any thread",
            )),
        }
    }
}

impl Handle {
    #[inline]
    pub(super) fn get<'a>(self) -> Result<&'a CWorld, Error> {
        // SAFETY: only C makes a handle, from what `cw_world_create` gave it.
        unsafe { self.0.as_ref() }.ok_or_else(|| is_null("world"))
    }

    /// For a call that a native may make too.
    #[inline(never)]
    pub fn with_stage(self, call: &dyn Fn(&Stage) -> Result<(), Error>) -> Status {
        match self.get().ok().and_then(CWorld::stage_if_inside) {
            Some(stage) => status(|| call(stage)),
            None => self.with_world(&|world| {
                // What this thread has posted must stay ahead of what it queues now.
                world.collect_inbox();
                call(world)
            }),
        }
    }

    #[inline(never)]
    pub fn with_world(self, call: &dyn Fn(&mut World) -> Result<(), Error>) -> Status {
        status(|| {
            let _turn = self.get()?.take_turn()?;
            // SAFETY: the turn keeps every other call away from the world.
            call(unsafe { &mut *self.get()?.world.get() })
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn cw_world_create(config: *const CConfig, out: Out<Box<CWorld>>) -> Status {
    status(|| {
        out.set(|| {
            let world = CConfig::read(config)?.create_world()?;
            Ok(Box::new(CWorld {
                stage: &*world,
                mailbox: world.mailbox.clone(),
                world: world.into(),
                user: AtomicUsize::new(0),
            }))
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_world_destroy(world: Handle) -> Status {
    status(|| {
        std::mem::forget(world.get()?.take_turn()?);
        // SAFETY: `cw_world_create` boxed it, and no call is using it.
        drop(unsafe { Box::from_raw(world.0.cast_mut()) });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_bind_native(
    world: Handle,
    name: CString,
    signature: CString,
    function: *const c_void,
    user: *mut c_void,
) -> Status {
    world.with_world(&|world| {
        let name = name.get("name")?;
        world.add_binding(name, Binding::of_c(name, signature, function, user)?)
    })
}

impl Binding {
    pub(super) fn of_c(
        name: &str,
        signature: CString,
        function: *const c_void,
        user: *mut c_void,
    ) -> Result<Binding, Error> {
        if function.is_null() {
            return Err(is_null("function").about(format_args!("the native `{name}`")));
        }
        let (signature, direct) = (Some(signature.get("signature")?.into()), Some(NativeSlot { function, user }));
        Ok(Binding { signature, direct, ..Binding::default() })
    }
}

#[unsafe(no_mangle)]
extern "C" fn cw_declare_event(world: Handle, name: CString, signature: CString, out: Out<u32>) -> Status {
    world.with_world(&|world| out.set(|| world.declare_event(name.get("name")?, signature.get("signature")?)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_add_name(world: Handle, text: CString) -> Status {
    world.with_world(&|world| text.get("text").map(|text| _ = world.add_name(text)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_load(world: Handle, program: Option<&Program>, out: Out<u64>) -> Status {
    world.with_world(&|world| {
        world.load(program.ok_or_else(|| is_null("program"))?).map(|library| out.set_if_wanted(library.0))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_unload(world: Handle, library: u64) -> Status {
    world.with_world(&|world| world.unload(LibraryId(library)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_resolve_references(world: Handle) -> Status {
    world.with_world(&World::resolve_references)
}

#[unsafe(no_mangle)]
extern "C" fn cw_start_scene(world: Handle, library: u64, scene: CString, flags: u32) -> Status {
    world.with_world(&|world| {
        let scene = Some(scene.or_empty("scene")?).filter(|scene| !scene.is_empty());
        match flags {
            0 => world.start_scene(LibraryId(library), scene),
            NOT_URGENT => world.start_scene_not_urgent(LibraryId(library), scene),
            _ => Err(Error::fixed(ErrorKind::InvalidArgument, "`flags` is neither 0 nor CW_NOT_URGENT")),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_frame(world: Handle, dt: f64) -> Status {
    world.with_world(&|world| world.frame(dt))
}

#[unsafe(no_mangle)]
extern "C" fn cw_run_queue(world: Handle) -> Status {
    world.with_world(&|world| {
        world.run_queue();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_fail(world: Handle, message: CString) -> Status {
    world.with_stage(&|stage| {
        stage.running_context().ok_or(Error::fixed(ErrorKind::Busy, "only a native can fail"))?;
        // The call fails even if its message is no good.
        stage.fail(message.get("message").unwrap_or("with no readable message"));
        message.get("message").map(drop)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_statistics(world: Handle, counts: Out<Counts>, memory: Out<MemoryUse>) -> Status {
    world.with_stage(&|stage| {
        counts.set_if_wanted(stage.counts());
        memory.set_if_wanted(stage.memory());
        Ok(())
    })
}
