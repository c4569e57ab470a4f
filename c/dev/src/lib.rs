//! The C library for dev builds: all of the runtime's C API, which linking it brings along, and the JIT.
#![allow(unsafe_code)]

use cuewire::runtime::internal::capi::{CString, Items, Out, Status, status};
use cuewire::runtime::{Error, ErrorKind};
use cuewire::{Program, Severity, Sources};
use std::ffi::{c_char, c_void};

type OnMessage = Option<extern "C" fn(user: *mut c_void, text: *const c_char, is_error: i32)>;

#[unsafe(no_mangle)]
extern "C" fn cw_program_compile(
    paths: Items<CString>,
    count: usize,
    on_message: OnMessage,
    user: *mut c_void,
    out: Out<Box<Program>>,
) -> Status {
    let tell = |text: String, is_error: bool| {
        let text = text.replace('\0', " ") + "\0";
        on_message.into_iter().for_each(|on_message| on_message(user, text.as_ptr().cast(), is_error.into()));
    };
    status(|| {
        out.set(|| {
            let paths: Vec<&str> =
                paths.get(count, "paths")?.iter().map(|path| path.get("a path")).collect::<Result<_, _>>()?;
            if paths.is_empty() {
                return Err(Error::new(ErrorKind::InvalidArgument, "there are no paths to compile".into()));
            }
            compile(&paths, tell).map(Box::new).map_err(|error| Error::new(ErrorKind::Load, error.to_string()))
        })
    })
}

fn compile(paths: &[&str], tell: impl Fn(String, bool)) -> Result<Program, cuewire::Error> {
    let sources = Sources::read(paths)?;
    let compilation = cuewire::compile(&sources);
    for diagnostic in compilation.diagnostics() {
        tell(diagnostic.render(&sources, false), diagnostic.severity() == Severity::Error);
    }
    compilation.finish()?.jit()
}
