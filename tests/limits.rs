//! Each limit in `docs/limits.md` is refused by name, and long flat input is not.

mod common;

use common::{cuewire_on, on_both_back_ends};

fn refuses(source: String, words: &str) {
    let ran = cuewire_on(source, &["run", "--message-format", "json"]);
    assert!(
        ran.status == 1 && ran.stderr.lines().count() == 1 && ran.stderr.contains(words),
        "{words}: {:.600}",
        ran.stderr
    );
}

fn main_with(body: &str) -> String {
    format!("script Main {{ on Start {{\n{body}\n}} }}\n")
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn deep_nesting() {
    refuses(main_with(&format!("print({}1{})", "(".repeat(100_000), ")".repeat(100_000))), "1000 levels");
    refuses(main_with(&("{".repeat(100_000) + &"}".repeat(100_000))), "1000 levels");
    refuses(main_with(&format!("print({}1)", "frame() + ".repeat(100_000))), "1000 levels");
    refuses(main_with(&format!("print({}1)", "-".repeat(100_000))), "1000 levels");
    refuses(main_with(&format!("print({}1{})", "\"{".repeat(40), "}\"".repeat(40))), "32 levels");
    refuses(numbered(1001, |n| format!("const C{n} = C{}", n + 1)) + "const C1001 = 1", "1000 declarations");
    refuses(numbered(70, |n| format!("struct S{n} {{ inner: S{} }}", n + 1)) + "struct S70 { }", "64 levels");
}

#[test]
fn large_things() {
    refuses(" ".repeat((16 << 20) + 1), "16 MiB");
    refuses("var grid: [[int; 1000000]; 1000000]".into(), "64 MiB");
    refuses(format!("script Main {{ {} }}", numbered(5, |n| format!("var _v{n}: [int; 16000000]"))), "256 MiB");
    refuses(numbered(5, |n| format!("var _v{n} = [long(1); 8000000]")), "256 MiB of constants");
    refuses(main_with("var _room: [int; 300000]"), "1 MiB");
    refuses(format!("fn wide({}) {{ }}", numbered(256, |n| format!("p{n}: int,"))), "255 parameters");
    refuses(main_with(&format!("print(@{})", "a".repeat(1025))), "1024 bytes");
    refuses(main_with("print(\"{1.5:.101}\")"), "100");
}

#[test]
fn doubling() {
    refuses(
        numbered(40, |n| format!("script S{n} {{ embed a = S{0}(); embed b = S{0}() }}", n + 1)) + "script S40 { }",
        "4096 embedded",
    );
    let big = format!("script S11 {{ on Tick {{ {} }} }}", "print(frame())\n".repeat(1000));
    refuses(
        numbered(11, |n| format!("script S{n} {{ embed a = S{0}(); embed b = S{0}() }}", n + 1)) + &big,
        "4000000 nodes",
    );
    refuses(
        numbered(60, |n| format!("fn f{n}() {{ f{0}(); f{0}() }}", n + 1)) + "fn f60() { }",
        "for the budget to count",
    );
    refuses(numbered(1000, |n| format!("fn f{n}() {{ f{}() }}", n + 1)) + "fn f1000() { }", "1000 calls");
}

#[test]
fn long_and_flat_is_fine() {
    let statements = numbered(5000, |n| format!("var v{n} = total + {n}; total += v{n} / frame()"));
    let arms = numbered(2000, |n| format!("if frame() + 1998 == {n} {{ print({n}) }} else"));
    let sum = "frame() + ".repeat(900);
    let ran =
        on_both_back_ends(&main_with(&format!("var total = 0\n{statements}{arms} {{ }}\nprint({sum}total)")), &[]);
    let total = (0..5000).fold(0i32, |total, n| total.wrapping_mul(2).wrapping_add(n));
    assert_eq!(ran.stdout, format!("1999\n{}\n", total + 900));
}

#[test]
fn recursion_that_would_need_too_much_of_the_games_stack() {
    let sum = format!("{}0{}", "deep(n - 1) + (".repeat(400), ")".repeat(400));
    refuses(
        format!("query deep(n: int) -> int {{ return n < 1 ? 0 : {sum} }}\n{}", main_with("print(deep(0))")),
        "160 KiB",
    );
}
