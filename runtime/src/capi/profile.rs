//! The profiler's calls.
#![allow(unsafe_code)]

use super::state::{CWriter, TEXT_BYTES, WriteFn};
use super::world::Handle;
use super::{CText, Status, is_null};
use crate::error::{Error, ErrorKind};
use crate::profile::{ProfileHooks, ProfileOptions, Zone};
use std::ffi::{c_char, c_void};
use std::io::Write;

const TABLE: u32 = 0;
const TRACE: u32 = 1;

type Hook = Option<extern "C" fn(*mut c_void, u32, *const c_char)>;

#[derive(Clone, Copy)]
#[repr(C)]
struct COptions {
    one_frame_in: u32,
    trace_spans: u32,
    begin: Hook,
    end: Hook,
    user: *mut c_void,
}

#[repr(C)]
struct CRow {
    kind: *const c_char,
    name: *const c_char,
    script: *const c_char,
    advice: *const c_char,
    nanoseconds: u64,
    calls: u64,
    tested: u64,
    passed: u64,
    worst_nanoseconds: u64,
    worst_frame: u64,
    timed_frames: u64,
}

// SAFETY: the header tells the host that callbacks come on whichever thread uses the world.
unsafe impl Send for COptions {}

impl ProfileHooks for COptions {
    fn begin(&mut self, zone: Zone<'_>) {
        self.begin.into_iter().for_each(|begin| begin(self.user, zone.id, zone.c_name.as_ptr()));
    }

    fn end(&mut self, zone: Zone<'_>) {
        self.end.into_iter().for_each(|end| end(self.user, zone.id, zone.c_name.as_ptr()));
    }
}

#[unsafe(no_mangle)]
extern "C" fn cw_start_profiling(world: Handle, given: Option<&COptions>) -> Status {
    world.with_world(&|world| {
        let mut options = ProfileOptions::default();
        if let Some(&given) = given {
            options.one_frame_in = if given.one_frame_in == 0 { options.one_frame_in } else { given.one_frame_in };
            options.trace_spans = given.trace_spans;
            options.hooks = given.begin.or(given.end).map(|_| Box::new(given) as _);
        }
        world.start_profiling(options)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_stop_profiling(world: Handle) -> Status {
    world.with_world(&|world| {
        world.stop_profiling();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_for_each_profile_row(
    world: Handle,
    visit: Option<extern "C" fn(*mut c_void, &CRow)>,
    user: *mut c_void,
) -> Status {
    world.with_world(&|world| {
        let (visit, profile) = (visit.ok_or_else(|| is_null("visit"))?, world.profile()?);
        // It is in the order of the rows.
        let mut all_advice = profile.advice().into_iter().peekable();
        for row in &profile.rows {
            let advice = all_advice.next_if(|advice| std::ptr::eq(advice.row, row)).map(|advice| advice.text);
            let texts = [row.kind.word(), &row.name, &row.script, &advice.unwrap_or_default()];
            let texts = texts.map(CText::<TEXT_BYTES>::new);
            let [kind, name, script, advice] = texts.each_ref().map(CText::as_ptr);
            let shown = CRow {
                kind,
                name,
                script,
                advice,
                nanoseconds: row.time.as_nanos() as u64,
                calls: row.calls,
                tested: row.tested,
                passed: row.passed,
                worst_nanoseconds: row.worst_time.as_nanos() as u64,
                worst_frame: row.worst_frame,
                timed_frames: profile.timed_frames,
            };
            visit(user, &shown);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_write_profile(world: Handle, format: u32, write: Option<WriteFn>, user: *mut c_void) -> Status {
    world.with_world(&|world| {
        let mut writer = CWriter(write.ok_or_else(|| is_null("write"))?, user);
        let text = match format {
            TABLE => format!("{}\n", world.profile()?),
            TRACE => world.profile()?.trace().to_string(),
            _ => return Err(Error::fixed(ErrorKind::InvalidArgument, "`format` is no cw_profile_format")),
        };
        writer.write_all(text.as_bytes()).map_err(|error| Error::new(ErrorKind::Write, error.to_string()))
    })
}
