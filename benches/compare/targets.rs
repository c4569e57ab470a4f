//! The ratios that the project holds itself to, and what a whole run made of them.

use crate::tables::{number, table};
use crate::{Results, geometric_mean};

#[derive(Clone, Copy)]
enum Bound {
    AtMost,
    AtLeast,
}

/// What is compared; the ratio for a back end; which way is better; the target; and the aim.
type Target<'a> = (&'a str, &'a dyn Fn(&'static str) -> Option<f64>, Bound, f64, Option<f64>);

pub fn print(results: &Results) {
    use Bound::{AtLeast, AtMost};
    let mean = |names: [&'static str; 2]| Some(geometric_mean(&results.kernel_ratios(names)));
    let worst = |names: [&'static str; 2]| results.kernel_ratios(names).into_iter().max_by(f64::total_cmp);
    let on_jit = |name: &str, ratio: Option<f64>| ratio.filter(|_| name == "JIT");
    let scan = |title: &str| results.ratio(title, ["Scalar loop", "SIMD scan"]);
    let crowding = |name: &'static str| {
        Some(results.get("Listeners ×100, routed", name)?.mean() / results.get("Level, routed", name)?.mean())
    };
    let memory = |stem: &'static str, names: [&'static str; 2]| {
        let [first, second] = names.map(|name| results.peak_bytes[&(stem, name)] as f64);
        Some(first / second)
    };
    let sleepers = |name: &'static str| {
        let ratios = ["On timers", "On actions", "On events"].map(|sleep| results.ratio(name, [sleep, "None"]));
        ratios.into_iter().flatten().max_by(f64::total_cmp)
    };
    let trees = |names: [&'static str; 2]| results.ratio("1,000 creatures on a 100-node tree", names);
    let compile = results.compiles.last().map(|&(_, whole, cranelift, _)| whole / cranelift);
    #[rustfmt::skip]
    let targets: [Target<'_>; 20] = [
        ("Kernels: time against C, geometric mean", &|name| mean([name, "C"]), AtMost, 1.3, Some(1.0)),
        ("Kernels: time against C, worst", &|name| worst([name, "C"]), AtMost, 2.0, None),
        ("Kernels: speed against LuaJIT, geometric mean", &|name| mean(["LuaJIT", name]), AtLeast, 1.5, Some(3.0)),
        ("Kernels: time against LuaJIT, worst", &|name| worst([name, "LuaJIT"]), AtMost, 1.05, None),
        ("Native call: time against C through a pointer", &|name| results.ratio("Native call", [name, "C"]), AtMost, 1.5, Some(1.1)),
        ("Level: speed against Lua 5.2, returning early", &|name| results.ratio("Level", ["Lua 5.2", name]), AtLeast, 500.0, Some(1500.0)),
        ("Level: speed against LuaJIT, routed by hand", &|name| results.ratio("Level, routed", ["LuaJIT", name]), AtLeast, 1.5, Some(3.0)),
        ("The same, with LuaJIT reading the events through its FFI", &|name| results.ratio("Level, routed in one call", ["LuaJIT", name]), AtLeast, 1.5, Some(3.0)),
        ("SIMD scan: speed against the scalar loop, 32-bit keys", &|name| on_jit(name, scan("32-bit keys")), AtLeast, 4.0, Some(6.0)),
        ("SIMD scan: speed against the scalar loop, 64-bit keys", &|name| on_jit(name, scan("64-bit keys")), AtLeast, 2.0, Some(6.0)),
        ("Level: time with 100× the listeners on `== self`", &crowding, AtMost, 3.0, Some(1.5)),
        ("Level: Lua 5.2's peak heap against memory in use", &|name| memory("level", ["Lua 5.2", name]), AtLeast, 5.0, Some(10.0)),
        ("Level: time with 100,000 waiting on timers, actions or events, worst", &sleepers, AtMost, 1.1, None),
        ("Resuming in every frame: speed against LuaJIT's coroutines", &|name| results.ratio("Resuming in every frame", ["LuaJIT", name]), AtLeast, 3.0, None),
        ("Resuming from timers: the same", &|name| results.ratio("Resuming from timers", ["LuaJIT", name]), AtLeast, 3.0, None),
        ("Memory: a LuaJIT coroutine against what waiting adds to an instance", &|name| Some(results.bytes_for_waiting("LuaJIT")? as f64 / results.bytes_for_waiting(name)? as f64), AtLeast, 10.0, None),
        ("The same, against the whole instance and its tables", &|name| memory("resume", ["LuaJIT", name]), AtLeast, 10.0, None),
        ("Trees: speed against a tree library under LuaJIT", &|name| trees(["LuaJIT", name]), AtLeast, 5.0, None),
        ("Trees: time against a state machine in C", &|name| trees([name, "C"]), AtMost, 2.0, None),
        ("Compiling 1,000 scripts: whole against Cranelift's share", &|name| on_jit(name, compile), AtMost, 1.5, Some(1.2)),
    ];
    let rows = targets.map(|(title, ratio, bound, target, aim)| {
        let (sign, meets): (&str, fn(&f64, &f64) -> bool) =
            if matches!(bound, AtMost) { ("≤", f64::le) } else { ("≥", f64::ge) };
        let cell =
            |ratio: f64| format!("{}×{}", number(ratio), if meets(&ratio, &target) { "" } else { " **missed**" });
        let [jit, aot] = ["JIT", "AOT"].map(|name| ratio(name).map(cell).unwrap_or_default());
        vec![
            title.to_owned(),
            jit,
            aot,
            format!("{sign} {target}×"),
            aim.map(|aim| format!("{aim}×")).unwrap_or_default(),
        ]
    });
    table(&["Ratio", "JIT", "AOT", "Target", "Aim"], rows);
}
