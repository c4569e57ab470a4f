//! Finding the workloads' files, and building the peers.

use super::{BATCHED, Kind, PEERS, Peer, Workload};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

pub fn workload_file(name: &str) -> PathBuf {
    Path::new(BENCHES).join("workloads").join(name)
}

pub fn read(name: &str) -> String {
    std::fs::read_to_string(workload_file(name)).expect("the workload is there")
}

/// A path for something built.
pub fn output(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    std::fs::create_dir_all(&folder).expect("the target folder can be written");
    folder.join(name)
}

/// A workload as one chunk.
pub fn lua_source(workload: &Workload, peer: Peer) -> String {
    let prelude = match workload.kind {
        _ if workload.title == BATCHED && peer == Peer::LuaJit => read("routed.lua") + &read("batched.lua"),
        Kind::Level { is_routed: false, .. } => read("listening.lua"),
        Kind::Level { .. } | Kind::Load(_) => read("routed.lua"),
        Kind::Trees => read("trees.lua"),
        _ => String::new(),
    };
    let has_luau = peer == Peer::Luau && workload_file(&format!("{}.luau", workload.stem)).exists();
    with_lua_engine(&(prelude + &read(&format!("{}.{}", workload.stem, if has_luau { "luau" } else { "lua" }))))
}

pub fn with_lua_engine(source: &str) -> String {
    format!("--!native\n--!optimize 2\n{}{source}", read("engine.lua"))
}

/// `sqrtf` need not set `errno`, as in any game's build.
pub fn c_library(source: &Path) -> PathBuf {
    let library = output(&format!("c-{}.so", source.file_stem().expect("it has a name").display()));
    let flags = ["-O2", "-march=btver2", "-fno-math-errno", "-shared", "-fPIC", "-I"];
    succeed(Command::new("cc").args(flags).arg(workload_file("")).arg(source).arg("-o").arg(&library).arg("-lm"));
    library
}

pub fn lua_library(peer: Peer) -> PathBuf {
    static BUILT: LazyLock<Mutex<HashSet<Peer>>> = LazyLock::new(Mutex::default);
    let (_, _, feature) = PEERS.into_iter().find(|&(known, ..)| known == peer).expect("it is a peer");
    let library = output(&format!("{feature}.so"));
    if BUILT.lock().expect("no build has failed").insert(peer) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--release", "--locked", "--features", feature, "--target-dir"]);
        succeed(cargo.arg(output("lua")).current_dir(Path::new(BENCHES).join("lua")));
        std::fs::copy(output("lua/release/liblua_peer.so"), &library).expect("it was built");
    }
    library
}

fn succeed(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}
