//! A workload in C or Lua, behind the functions of a shared library.
//!
//! Every `unsafe` block rests on that library being one that `tools` built from `workloads/peer.h` or `lua/peer.rs`.
#![allow(unsafe_code)]

use super::engine::{Engine, Event};
use super::{Counts, Peer, Runner, Workload, tools};
use libloading::Library;
use std::ffi::c_void;

/// A Lua's state. It is the last argument, which a workload in C ignores.
type State = *mut c_void;

pub struct Foreign {
    engine: Box<Engine>,
    state: Option<State>,
    setup: extern "C" fn(&Engine, &Counts, State),
    run: extern "C" fn(&Engine, *const Event, usize, State),
    library: Library,
}

fn function<F: Copy>(library: &Library, name: &str) -> F {
    // SAFETY: see the module's comment.
    *unsafe { library.get(name) }.expect("the peer has that function")
}

impl Foreign {
    pub fn c(workload: &Workload) -> Foreign {
        Foreign::open(tools::c_library(&tools::workload_file(&format!("{}.c", workload.stem))), ["setup", "run"])
    }

    pub fn lua(peer: Peer, source: &str) -> Foreign {
        let mut lua = Foreign::open(tools::lua_library(peer), ["peer_setup", "peer_run"]);
        let open: extern "C" fn(&Engine, *const u8, usize) -> State = function(&lua.library, "peer_open");
        lua.state = Some(open(&lua.engine, source.as_ptr(), source.len()));
        lua
    }

    fn open(path: std::path::PathBuf, [setup, run]: [&str; 2]) -> Foreign {
        // SAFETY: see the module's comment.
        let library = unsafe { Library::new(path) }.expect("the peer loads");
        let (setup, run) = (function(&library, setup), function(&library, run));
        Foreign { engine: Box::new(Engine::new()), state: None, setup, run, library }
    }
}

impl Runner for Foreign {
    fn setup(&mut self, counts: Counts) {
        (self.setup)(&self.engine, &counts, self.state.unwrap_or_default());
    }

    fn run(&mut self, events: &[Event]) {
        (self.run)(&self.engine, events.as_ptr(), events.len(), self.state.unwrap_or_default());
    }

    fn bytes(&mut self, events: &[Event]) -> Option<u64> {
        let heap_bytes =
            |state: State| function::<extern "C" fn(State) -> u64>(&self.library, "peer_heap_bytes")(state);
        let bytes = self.state.map(heap_bytes);
        self.run(events);
        bytes
    }

    fn engine(&self) -> &Engine {
        &self.engine
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        self.state.into_iter().for_each(|state| function::<extern "C" fn(State)>(&self.library, "peer_close")(state));
    }
}
