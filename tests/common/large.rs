//! Scripts past each limit, long flat ones of any size, and ones that run away. The tests run them, and a benchmark
//! times them.

/// What it is, words that its one error must have, and its text.
pub type Refused = (&'static str, &'static str, fn() -> String);

/// What it is, how many parts a large one has, and its text with any number of parts. It prints that number.
pub type Flat = (&'static str, usize, fn(usize) -> String);

/// What it is, a fault that it must meet, and its text.
pub type Runaway = (&'static str, &'static str, &'static str);

pub fn main_with(body: &str) -> String {
    format!("script Main {{ on Start {{\n{body}\n}} }}\n")
}

/// Copies of a line, with `#` counting from 0 and `#+` one ahead.
pub fn lines(count: usize, line: &str) -> String {
    (0..count).map(|n| line.replace("#+", &(n + 1).to_string()).replace('#', &n.to_string()) + "\n").collect()
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[rustfmt::skip]
pub const REFUSED: [Refused; 33] = [
    ("a file of over 16 MiB", "16 MiB", || " ".repeat((16 << 20) + 1)),
    ("100,000 open brackets", "1000 levels", || main_with(&format!("print({}", "(".repeat(100_000)))),
    ("16,000,000 open brackets", "1000 levels", || main_with(&format!("print({}", "(".repeat(16_000_000)))),
    ("100,000 pairs of brackets", "1000 levels", || main_with(&format!("print({})", nested("(", "1", ")", 100_000)))),
    ("100,000 square brackets", "1000 levels", || main_with(&format!("print({})", nested("[", "1", "]", 100_000)))),
    ("100,000 blocks", "1000 levels", || main_with(&nested("{", "", "}", 100_000))),
    ("100,000 brackets in a type", "levels", || format!("var deep: {}", nested("[", "int", "; 1]", 100_000))),
    ("a sum of 100,000 terms", "1000 levels", || main_with(&format!("print({}1)", "frame() + ".repeat(100_000)))),
    ("100,000 minus signs", "1000 levels", || main_with(&format!("print({}1)", "-".repeat(100_000)))),
    ("100,000 fields of fields", "1000 levels", || main_with(&format!("print(self{})", ".x".repeat(100_000)))),
    ("100,000 choices", "1000 levels", || main_with(&format!("print({}1)", "frame() > 1 ? 1 : ".repeat(100_000)))),
    ("strings in strings", "32 levels", || main_with(&format!("print({})", nested("\"{", "1", "}\"", 40)))),
    ("a chain of constants", "1000 declarations", || lines(1001, "const C# = C#+") + "const C1001 = 1"),
    ("structs in structs", "64 levels", || lines(70, "struct S# { inner: S#+ }") + "struct S70 { }"),
    ("structs that double 40 times", "64 MiB", || lines(40, "struct S# { a: S#+, b: S#+ }") + "struct S40 { x: int }"),
    ("`[[int; 1000000]; 1000000]`", "64 MiB", || "var grid: [[int; 1000000]; 1000000]".into()),
    ("a large instance", "256 MiB", || format!("script Main {{ {} }}", lines(5, "var _v#: [int; 16000000]"))),
    ("large initial values", "256 MiB of constants", || lines(5, "var _v# = [long(1); 8000000]")),
    ("large locals", "1 MiB", || main_with("var _room: [int; 300000]")),
    ("256 parameters", "255 parameters", || format!("fn wide({}) {{ }}", lines(256, "p#: int,"))),
    ("a long path", "1024 bytes", || main_with(&format!("print(@{})", "a".repeat(1025)))),
    ("101 decimals", "100", || main_with("print(\"{1.5:.101}\")")),
    ("embeds that double 40 times", "4096 embedded", || lines(40, "script S# { embed a = S#+(); embed b = S#+() }") + "script S40 { }"),
    ("2,048 embeds of a long script", "4000000 nodes", || {
        let long = format!("script S11 {{ on Tick {{ {} }} }}", lines(1000, "print(frame())"));
        lines(11, "script S# { embed a = S#+(); embed b = S#+() }") + &long
    }),
    ("calls that double 60 times", "20000000 steps", || lines(60, "fn f#() { f#+(); f#+() }") + "fn f60() { }"),
    ("actions that double 60 times", "2000000", || {
        lines(60, "action a#() { wait a#+(); wait a#+() }") + "action a60() { wait frames(1) }\n" + &main_with("wait a0()")
    }),
    ("tracks that double 11 times", "1024 tracks", || {
        lines(11, "action a#() { together { track { wait a#+() }; track { wait a#+() } } }") + "action a11() { wait frames(1) }\n" + &main_with("wait a0()")
    }),
    ("100,000 tracks in tracks", "1000 levels", || main_with(&nested("race { track {", "", "} }", 100_000))),
    ("subtrees that double 60 times", "2000000", || {
        lines(60, "tree T#() { sequence { do T#+(); do T#+() } }") + "tree T60() { keep_running }\n" + &main_with("wait T0()")
    }),
    ("a `parallel` of 2,000 children", "1024 tracks", || format!("tree T() {{ parallel {{ {} }} }}\n{}", lines(2000, "keep_running"), main_with("wait T()"))),
    ("100,000 nodes in nodes", "1000 levels", || format!("tree T() {{ {} }}", nested("invert {", "fail", "}", 100_000))),
    ("a queue of a billion events", "4096", || "script Main { on Tick queue(1000000000) { wait frames(1) } }".into()),
    ("a chain of 1,001 calls", "1000 calls", || lines(1000, "fn f#() { f#+() }") + "fn f1000() { }"),
];

#[rustfmt::skip]
pub const FLAT: [Flat; 25] = [
    ("statements", 50_000, |n| main_with(&format!("var n = 0\n{}print(n)", lines(n, "n += frame()")))),
    ("statements that can fault", 50_000, |n| main_with(&format!("var n = 0\n{}print(n)", lines(n, "n = n / frame() + 1")))),
    ("locals", 50_000, |n| main_with(&format!("let v0 = 0\n{}print(v{n})", lines(n, "var v#+ = v# + frame()")))),
    ("locals that all stay alive", 20_000, |n| {
        main_with(&format!("var n = 0\n{}{}print(n)", lines(n, "let v# = random_int(1, 2)"), lines(n, "n += v#")))
    }),
    ("calls", 50_000, |n| format!("var n = 0\nfn bump() {{ n += 1 }}\n{}", main_with(&(lines(n, "bump()") + "print(n)")))),
    ("native calls", 50_000, |n| {
        format!("var n = 0\nnative fn bump(on_what: object) {{ n += 1 }}\n{}", main_with(&(lines(n, "bump(self)") + "print(n)")))
    }),
    ("`if`s", 50_000, |n| main_with(&format!("var n = 0\n{}print(n)", lines(n, "if n == # * frame() { n += 1 }")))),
    ("arms of one `else if`", 20_000, |n| main_with(&(lines(n, &format!("if frame() * {n} == #+ {{ print(#+) }} else")) + "{ }"))),
    ("arms of one `match`", 20_000, |n| main_with(&format!("match frame() * {n} {{\n{}}}", lines(n, "#+ => print(#+)")))),
    ("loops", 10_000, |n| main_with(&format!("var n = 0\n{}print(n)", lines(n, "for _i in 0..frame() { n += 1 }")))),
    ("waits", 10_000, |n| main_with(&format!("var n = 0\n{}print(n)", lines(n, "wait frames(1); n += 1")))),
    ("waits for actions", 5_000, |n| {
        format!("action next(n: int) -> int {{ wait frames(1); return n + 1 }}\n{}", main_with(&format!("var n = 0\n{}print(n)", lines(n, "n = wait next(n)"))))
    }),
    ("`defer`s", 5_000, |n| main_with(&format!("var n = 0\n{{ {}wait frames(1) }}\nprint(n)", lines(n, "defer { n += 1 }")))),
    ("races", 2_000, |n| main_with(&format!("var n = 0\n{}print(n)", lines(n, "race { track { wait frames(1); n += 1 }; track { wait seconds(9) } }")))),
    ("tracks that signal one another", 1_000, |n| {
        main_with(&format!("var n = 0\ntogether {{ {}track {{ signal s0 }} }}\nprint(n)", lines(n, "track { wait signal s#; n += 1; signal s#+ }")))
    }),
    ("states", 5_000, |n| {
        format!("script Main {{ var n = 0\n{}state S{n} {{ on Enter {{ print(n) }} }} }}", lines(n, "state S# { on Enter { wait frames(1); n += 1; go S#+ } }"))
    }),
    ("items of an array", 50_000, |n| main_with(&format!("let all = [{}]\nprint(all[{n} - frame()])", lines(n, "frame() + #,")))),
    ("inserts in a string", 20_000, |n| main_with(&format!("let e: string<1> = \"\"\nprint(\"é{}\".len() + {n} - 2)", "{e}".repeat(n)))),
    ("variables of a script", 20_000, |n| format!("script Main {{ var v0 = frame() - 1\n{}on Start {{ print(v{n}) }} }}", lines(n, "var v#+ = v# + 1"))),
    ("globals", 20_000, |n| lines(n, "var _g#+ = #+") + &main_with(&format!("print(_g{n})"))),
    ("fields and variants", 20_000, |n| {
        format!("struct S {{\n{}}}\nenum E {{ V0,\n{}}}\n", lines(n, "f#+: E = E.V#+"), lines(n, "V#+,")) + &main_with(&format!("print(int(S().f{n}))"))
    }),
    ("functions", 20_000, |n| lines(n, "query f#+() -> int { return frame() + # }") + &main_with(&format!("print(f{n}())"))),
    ("handlers of one script", 10_000, |n| {
        format!("event Hit(x: int)\nscript Main {{ param p = {n}\n{}on Start {{ emit Hit({n}) }} }}", lines(n, "on Hit(x) where x == #+ && x == p { print(x) }"))
    }),
    ("scripts and events", 10_000, |n| {
        lines(n, "event E#+()\nscript S#+ { on E#+ { print(#+) } }") + &main_with(&format!("spawn S{n}(); emit E{n}()"))
    }),
    ("warnings", 20_000, |n| main_with(&(lines(n, "let unused# = 1") + &format!("print({n})")))),
];

#[rustfmt::skip]
pub const RUNAWAY: [Runaway; 16] = [
    ("an endless loop", "budget", "script Main { on Tick { while true { } } }"),
    ("endless recursion", "stack", "fn down(n: int) -> int { return down(n + 1) + down(n + 2) }\nscript Main { on Tick { down(0) } }"),
    ("recursion with large locals", "stack", "fn down() { var room: [int; 9000]; down(); print(room[0]) }\nscript Main { on Tick { down() } }"),
    ("recursion that branches", "budget", "fn down(n: int) { if n > 0 { down(n - 1); down(n - 1) } }\nscript Main { on Tick { down(200) } }"),
    ("states that enter each other", "budget", "script Main { state A { on Enter { go B } }; state B { on Enter { go A } } }"),
    ("endless `defer`s", "budget", "script Main { on Tick restart { defer { while true { } }; defer { while true { } }; wait frames(9) } }"),
    ("tracks that never wait", "budget", "script Main { on Tick ignore { while true { together { track { signal s }; track { wait signal s } } } } }"),
    ("a fault on every frame", "div_zero", "script Main { var n = 0; on Tick { n = 1 / n } }"),
    ("a fault on every pass of a loop", "index", "script Main { var all: list<int, 1>; on Tick { while true { all.pop() } } }"),
    ("an event that emits itself twice", "storm", "event Ping()\nscript Main { on Tick { emit Ping() }; on Ping { emit Ping(); emit Ping() } }"),
    ("a script that spawns itself twice", "out_of_memory", "script Main { on Start { spawn Main() on self; spawn Main() on self } }"),
    ("both at once", "storm", "event Ping()
        script Main { on Start { spawn Main(); spawn Main() }; on Tick { emit Ping() }; on Ping { emit Ping(); emit Ping() } }"),
    ("an endless loop in every instance", "budget", "script Main { on Start { spawn Main(); spawn Main() }; on Tick { while true { } } }"),
    ("a flood of events from every instance", "queue_full", "event Ping()
        script Main { on Start { spawn Echo() on @echo; spawn Caller() } }
        script Caller { on Start { spawn Caller(); spawn Caller(); while true { wait frames(1); emit Ping() to @echo } } }
        script Echo { on Ping { emit Ping() to self; emit Ping() to self } }"),
    ("searching a crowded object", "budget", "script Crowd { }\nscript Absent { var n = 0 }
        script Main { on Start { for _i in 0..60000 { spawn Crowd() on self } }; on Tick { while Absent(self).n == 0 { } } }"),
    ("despawning on a crowded object", "budget", "script Crowd { }\nscript Absent { }
        script Main { on Start { for _i in 0..60000 { spawn Crowd() on self } }; on Tick { while true { despawn Absent on self } } }"),
];
