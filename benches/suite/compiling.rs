//! The time from the text of many scripts to something that can run.

use super::foreign::Foreign;
use super::{Peer, scripts, timed, tools};
use cuewire::measuring::{self, CompileProfile};
use std::time::Duration;

pub const SCRIPT_COUNTS: [usize; 2] = [100, 1000];

fn copies(extension: &str, count: usize) -> String {
    let unit = tools::read(&format!("unit.{extension}"));
    (1..=count).map(|number| unit.replace("7777", &number.to_string())).collect()
}

/// On every core, for the peers that can.
pub fn compile(peer: Peer, count: usize) -> Duration {
    match peer {
        Peer::Jit | Peer::Aot | Peer::Interpreter => {
            let sources = scripts::with_engine(&copies("cw", count));
            timed(|| scripts::program(&cuewire::compile(&sources).finish().expect("it has no errors"), peer, "units")).0
        }
        Peer::C => {
            let (path, headers) =
                (tools::output("units.c"), "#include \"peer.h\"\n#include \"vec3.h\"\n#include <stdio.h>\n");
            std::fs::write(&path, headers.to_owned() + &copies("c", count)).expect("it is written");
            timed(|| tools::c_library(&path)).0
        }
        _ => {
            let source = tools::with_lua_engine(&(copies("lua", count) + "return {}"));
            // While one is open, the library is not built or loaded again.
            let _loaded = Foreign::lua(peer, "return {}");
            timed(|| Foreign::lua(peer, &source)).0
        }
    }
}

/// On one thread, so that times add up.
pub fn profile(count: usize) -> CompileProfile {
    measuring::profile_jit(&scripts::with_engine(&copies("cw", count))).expect("it compiles")
}
