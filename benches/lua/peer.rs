//! Runs a workload in Lua, through the plain C API, as an engine would. A script that fails ends the process.

use mlua_sys as lua;
use mlua_sys::lua_State;
use std::ffi::{CStr, c_char, c_int};

/// As in `peer.h`.
#[repr(C)]
pub struct Engine {
    print: extern "C" fn(&Engine, *const c_char, usize),
    report: extern "C" fn(&Engine, i32),
    play: extern "C" fn(&Engine, i32, i32),
    add: extern "C" fn(&Engine, i32, i32) -> i32,
}

#[repr(C)]
pub struct Event {
    kind: c_int,
    fields: [i32; 3],
}

/// What a workload gives. These stay on the stack, from position 1, so that calling one takes no lookup.
const FUNCTIONS: [&CStr; 5] = [c"damaged", c"zone_entered", c"run", c"setup", c"deliver"];
const RUN: c_int = 3;
const SETUP: c_int = 4;
const DELIVER: c_int = 5;

/// The engine of the call in progress. The benchmarks have one thread.
static mut ENGINE: *const Engine = std::ptr::null();

macro_rules! natives {
    ($($name:ident: |$engine:ident, $state:ident| $body:expr;)*) => {
        const NATIVES: &[lua::lua_CFunction] = &[$({
            unsafe extern "C-unwind" fn $name($state: *mut lua_State) -> c_int {
                // SAFETY: Lua calls it with its own state, inside `setup` or `run`, which have set the engine.
                unsafe {
                    let $engine = &*ENGINE;
                    $body
                }
            }
            $name
        }),*];
    };
}

natives! {
    print: |engine, state| {
        let mut len = 0;
        let text = lua::lua_tolstring(state, 1, &mut len);
        (engine.print)(engine, text, len);
        0
    };
    report: |engine, state| {
        (engine.report)(engine, integer(state, 1));
        0
    };
    play: |engine, state| {
        (engine.play)(engine, integer(state, 1), integer(state, 2));
        0
    };
    add: |engine, state| {
        lua::lua_pushinteger(state, (engine.add)(engine, integer(state, 1), integer(state, 2)).into());
        1
    };
}

/// The bindings give every version 5.3's stricter conversion, which would slow the older ones.
unsafe fn integer(state: *mut lua_State, position: c_int) -> i32 {
    // SAFETY: the state is live.
    unsafe {
        if cfg!(feature = "lua54") {
            lua::lua_tointeger(state, position) as i32
        } else {
            lua::lua_tonumber(state, position) as i32
        }
    }
}

unsafe fn expect_success(state: *mut lua_State, status: c_int) {
    // SAFETY: after a failure, the message is on top of the stack.
    assert!(status == 0, "{:?}", unsafe { CStr::from_ptr(lua::lua_tostring(state, -1)) });
}

unsafe fn call(state: *mut lua_State, function: c_int, arguments: &[i32]) {
    // SAFETY: the stack has room for a few values.
    unsafe {
        lua::lua_pushvalue(state, function);
        arguments.iter().for_each(|&argument| lua::lua_pushinteger(state, argument.into()));
        expect_success(state, lua::lua_pcall(state, arguments.len() as c_int, 0, 0));
    }
}

/// Compiles and runs a chunk, which gives a table of its functions.
///
/// # Safety
/// `source` is `len` bytes. The engine outlives the state, and is the one that later calls pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_open(engine: *mut Engine, source: *const c_char, len: usize) -> *mut lua_State {
    // SAFETY: as the caller promised; the rest keeps to Lua's rules for its stack.
    unsafe {
        let state = lua::luaL_newstate();
        lua::luaL_openlibs(state);
        #[cfg(feature = "luau")]
        {
            assert!(lua::luau_codegen_supported() != 0);
            lua::luau_codegen_create(state);
            // Luau takes its fast paths to built-ins only in a sandbox.
            lua::luaL_sandbox_(state);
            lua::luaL_sandboxthread(state);
        }
        expect_success(state, lua::luaL_loadbuffer(state, source, len, c"=workload".as_ptr()));
        #[cfg(feature = "luau")]
        lua::luau_codegen_compile(state, -1);
        lua::lua_pushlightuserdata(state, engine.cast());
        NATIVES.iter().for_each(|&native| lua::lua_pushcfunction(state, native));
        expect_success(state, lua::lua_pcall(state, 1 + NATIVES.len() as c_int, 1, 0));
        FUNCTIONS.iter().for_each(|name| _ = lua::lua_getfield(state, 1, name.as_ptr()));
        lua::lua_remove(state, 1);
        state
    }
}

/// # Safety
/// `state` is from `peer_open`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_setup(engine: &Engine, counts: &[i32; 4], state: *mut lua_State) {
    // SAFETY: as the caller promised.
    unsafe {
        ENGINE = engine;
        if lua::lua_isnil(state, SETUP) == 0 {
            call(state, SETUP, counts);
        }
    }
}

/// # Safety
/// `state` is from `peer_open`, and there are `count` events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_run(engine: &Engine, events: *const Event, count: usize, state: *mut lua_State) {
    // SAFETY: as the caller promised.
    unsafe {
        ENGINE = engine;
        if lua::lua_isnil(state, DELIVER) == 0 {
            lua::lua_pushvalue(state, DELIVER);
            lua::lua_pushlightuserdata(state, events.cast_mut().cast());
            lua::lua_pushinteger(state, count as _);
            expect_success(state, lua::lua_pcall(state, 2, 0, 0));
        } else {
            std::slice::from_raw_parts(events, count)
                .iter()
                .for_each(|event| call(state, 1 + event.kind, &event.fields));
        }
        call(state, RUN, &[]);
    }
}

/// # Safety
/// `state` is from `peer_open`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_heap_bytes(state: *mut lua_State) -> u64 {
    // SAFETY: as the caller promised.
    unsafe { lua::lua_gc(state, lua::LUA_GCCOUNT, 0) as u64 * 1024 + lua::lua_gc(state, lua::LUA_GCCOUNTB, 0) as u64 }
}

/// # Safety
/// `state` is from `peer_open`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn peer_close(state: *mut lua_State) {
    // SAFETY: as the caller promised.
    unsafe { lua::lua_close(state) }
}
