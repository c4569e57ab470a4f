//! The C library for dev builds: all of the runtime's C API, which linking it brings along, and the JIT.
#![allow(unsafe_code)]

use cuewire::runtime::internal::capi::{CString, Handle, Items, Out, Status, status};
use cuewire::runtime::{Error, ErrorKind};
use cuewire::{DebugOptions, Diagnostic, Program, Severity, Sources, Watcher};
use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

type OnMessage = Option<extern "C" fn(user: *mut c_void, text: *const c_char, is_error: i32)>;

#[unsafe(no_mangle)]
extern "C" fn cw_program_compile(
    paths: Items<CString>,
    count: usize,
    on_message: OnMessage,
    user: *mut c_void,
    out: Out<Box<Program>>,
) -> Status {
    status(|| {
        out.set(|| {
            let sources = Sources::read(&texts_of(&paths, count)?).map_err(cannot_load)?;
            let compilation = cuewire::compile(&sources);
            tell(compilation.diagnostics(), &sources, on_message, user);
            compilation.finish().and_then(|compiled| compiled.jit()).map(Box::new).map_err(cannot_load)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_watcher_create(paths: Items<CString>, count: usize, out: Out<Box<Watcher>>) -> Status {
    status(|| out.set(|| Watcher::new(&texts_of(&paths, count)?).map(Box::new).map_err(cannot_load)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_watcher_take(
    watcher: Option<&mut Watcher>,
    wait: i32,
    on_message: OnMessage,
    user: *mut c_void,
    out: Out<Option<Box<Program>>>,
) -> Status {
    status(|| {
        out.set(|| Ok(None))?;
        let watcher = watcher.ok_or_else(|| Error::new(ErrorKind::InvalidArgument, "`watcher` is null".into()))?;
        let Some(build) = (if wait != 0 { Some(watcher.wait()) } else { watcher.take() }) else { return Ok(()) };
        tell(build.diagnostics(), build.sources(), on_message, user);
        out.set(|| build.program().map(|program| Some(Box::new(program.clone()))).map_err(cannot_load))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_watcher_destroy(watcher: Option<Box<Watcher>>) {
    status(|| {
        drop(watcher);
        Ok(())
    });
}

/// `cw_debug_address`.
#[repr(C)]
struct DebugAddress {
    port: u32,
    token: [u8; 36],
}

#[unsafe(no_mangle)]
extern "C" fn cw_debug_start(
    world: Handle,
    port: u32,
    wait: i32,
    out: Option<&mut MaybeUninit<DebugAddress>>,
) -> Status {
    let (out, mut options) = (Cell::new(out), DebugOptions::default());
    let Ok(port) = port.try_into() else {
        return status(|| Err(Error::new(ErrorKind::InvalidArgument, "a port is at most 65535".into())));
    };
    (options.port, options.waits_for_client) = (port, wait != 0);
    world.with_world(&|world| {
        let address = cuewire::start_debugging(world, &options)
            .map_err(|error| Error::new(ErrorKind::Busy, error.to_string()))?;
        let mut token = [0; 36];
        token.iter_mut().zip(address.token.bytes()).for_each(|(room, byte)| *room = byte);
        out.take().into_iter().for_each(|out| _ = out.write(DebugAddress { port: address.port.into(), token }));
        Ok(())
    })
}

fn texts_of(paths: &Items<CString>, count: usize) -> Result<Vec<&str>, Error> {
    if count == 0 {
        return Err(Error::new(ErrorKind::InvalidArgument, "there are no paths to compile".into()));
    }
    paths.get(count, "paths")?.iter().map(|path| path.get("a path")).collect()
}

fn tell(diagnostics: &[Diagnostic], sources: &Sources, on_message: OnMessage, user: *mut c_void) {
    let Some(on_message) = on_message else { return };
    for diagnostic in diagnostics {
        let text = diagnostic.render(sources, false).replace('\0', " ") + "\0";
        on_message(user, text.as_ptr().cast(), (diagnostic.severity() == Severity::Error).into());
    }
}

fn cannot_load(error: cuewire::Error) -> Error {
    Error::new(ErrorKind::Load, error.to_string())
}
