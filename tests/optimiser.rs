//! What the optimiser does to the machine code. The cases and the fuzzer check that it means the same.

mod common;

use common::cuewire_on;

const FAULT: &str = "call `(report a fault)`";

/// The machine code of one function.
fn assembly(source: &str, name: &str) -> String {
    let ran = cuewire_on(source, &["explain", "--asm"]);
    let unit = ran.stdout.split("\n\n").find(|unit| unit.starts_with(&format!("{name}:\n")));
    unit.unwrap_or_else(|| panic!("there is no `{name}` in {ran:?}")).to_owned()
}

fn of_tick(members: &str, body: &str) -> String {
    assembly(&format!("script Main {{\n{members}\non Tick {{\n{body}\n}}\n}}"), "Main: on Tick")
}

/// The instructions of each loop that has no other jump in it.
fn straight_loops(assembly: &str) -> Vec<Vec<&str>> {
    let lines: Vec<(&str, &str)> = assembly.lines().filter_map(|line| line.trim().split_once("  ")).collect();
    let runs = lines.split_inclusive(|(_, text)| text.starts_with('j'));
    let as_loop = |run: &[(&str, &str)]| {
        let target = run.last()?.1.split_once(" 0x")?.1;
        run.iter().position(|(at, _)| *at == target)
    };
    runs.filter_map(|run| Some(run[as_loop(run)?..].iter().map(|(_, text)| *text).collect())).collect()
}

fn count(instructions: &[&str], start: &str) -> usize {
    instructions.iter().filter(|text| text.starts_with(start)).count()
}

#[test]
fn a_counted_loop_is_unrolled_and_has_no_check_inside() {
    let code = of_tick("var xs: list<long, 99>; var last = 9", "for i in 0..last { xs[i] *= 7 }");
    assert!(straight_loops(&code).iter().any(|pass| count(pass, "imul") == 4), "{code}");
}

#[test]
fn a_counted_loop_that_calls_a_native_is_unrolled() {
    let source = "native fn ring(n: int)\nscript Main { on Tick { for i in 0..99 { ring(i) } } }";
    let code = assembly(source, "Main: on Tick");
    assert_eq!(code.matches("call r").count(), 4 + 1, "{code}");
}

#[test]
fn a_loop_is_widened_unless_a_pass_needs_an_earlier_one() {
    let members = "var xs: [float; 99]; var ys: [float; 99]; var sum = 0.0";
    assert!(of_tick(members, "for i in 1..99 { xs[i] += ys[i - 1] }").contains("vaddps"));
    assert!(!of_tick(members, "for i in 1..99 { xs[i] += xs[i - 1] }").contains("vaddps"));
    assert!(!of_tick(members, "var total = sum; for x in xs { total += x }; sum = total").contains("vaddps"));
}

#[test]
fn a_loop_is_widened_through_helpers_and_into_any_total() {
    let members = "var xs: [int; 99]; var ys: [int; 99]; var best = 0; query at(i: int) -> int { return xs[i] }";
    assert!(of_tick(members, "for i in 0..99 { best = max(best, at(i)) }").contains("vpmaxsd"));
    assert!(of_tick(members, "let k = best; for i in 0..99 { ys[i] += at(i) * xs[k] }").contains("vpmulld"));
}

#[test]
fn what_a_loop_does_not_change_is_worked_out_before_it() {
    let code = of_tick("var x = 1.0; var by = 3.0; var n = 9", "for _i in 0..n { x = x * 0.5 + 1 / by }");
    let loops = straight_loops(&code);
    assert!(!loops.is_empty() && loops.iter().all(|pass| count(pass, "vdivss") == 0), "{code}");
}

#[test]
fn an_index_that_cannot_be_out_of_range_is_not_checked() {
    let code = |index: &str| {
        let source =
            format!("script Main {{ var xs: [int; 8]; var n = 0; on Tick {{ if n >= 0 {{ n = xs[{index}] }} }} }}");
        assembly(&source, "Main: on Tick (loop over instances)")
    };
    assert!(!code("n & 7").contains(FAULT) && !code("frame() & 3 + 4").contains(FAULT));
    assert!(code("n & 15").contains(FAULT) && code("frame() % 8").contains(FAULT));
}

#[test]
fn a_decimal_is_doubled_by_adding() {
    let source = |body: &str| format!("script Main {{ var x = 1.5; var y: double = 1.5; on Tick {{ {body} }} }}");
    let code = |body: &str| assembly(&source(body), "Main: on Tick (loop over instances)");
    let doubled = code("x = 2 * x; y *= 2");
    assert!(doubled.contains("vaddss") && doubled.contains("vaddsd") && !doubled.contains("vmul"), "{doubled}");
    assert!(code("x = 3 * x").contains("vmulss") && code("y *= -2").contains("vmulsd"));
}

#[test]
fn small_functions_are_inlined() {
    let code = of_tick("var n = 0; query twice(x: int) -> int { return 2 * x }", "while n < 9 { n = twice(n) + 1 }");
    assert!(!code.contains("twice"), "{code}");
}
