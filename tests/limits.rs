//! Each limit in `docs/limits.md` is refused by name, and long flat input is not.

mod common;

use common::large::{FLAT, REFUSED, lines, main_with};
use common::{cuewire_on, on_both_back_ends};

fn refuses(source: String, words: &str) {
    let ran = cuewire_on(source, &["run", "--message-format", "json"]);
    assert!(
        ran.status == 1 && ran.stderr.lines().count() == 1 && ran.stderr.contains(words),
        "{words}: {:.600}",
        ran.stderr
    );
}

#[test]
fn each_limit_is_one_error_that_names_it() {
    REFUSED.into_iter().for_each(|(_, words, source)| refuses(source(), words));
}

#[test]
fn long_and_flat_is_fine() {
    for (name, count, source) in FLAT {
        assert_eq!(on_both_back_ends(&source(count / 10), &[]).stdout, format!("{}\n", count / 10), "{name}");
    }
    assert_eq!(on_both_back_ends(&FLAT[0].2(50_000), &[]).stdout, "50000\n");
    assert_eq!(on_both_back_ends(&main_with(&format!("print({}0)", "frame() + ".repeat(900))), &[]).stdout, "900\n");
}

#[test]
fn a_function_that_is_compiled_in_pieces_keeps_its_refs_loops_recursion_and_result() {
    let padding = lines(3000, "total += item");
    let source = format!(
        "fn huge(depth: int, ref total: int, items: [int; 3]) -> vec3 {{
           for item in items {{ {padding} if depth > 0 {{ huge(depth - 1, ref total, [1, 0, 0]) }}\n{padding} }}
           return vec3(depth, items[2], total)
         }}\n{}",
        main_with("var total = 0; print(huge(1, ref total, [1, 2, 3]))")
    );
    assert_eq!(on_both_back_ends(&source, &[]).stdout, "(1.0, 3.0, 54000.0)\n");
    assert_eq!(on_both_back_ends(&source, &["--budget", "100"]).status, 3);
}

#[test]
fn recursion_that_would_need_too_much_of_the_games_stack() {
    let sum = format!("{}0{}", "deep(n - 1) + (".repeat(400), ")".repeat(400));
    refuses(
        format!("query deep(n: int) -> int {{ return n < 1 ? 0 : {sum} }}\n{}", main_with("print(deep(0))")),
        "160 KiB",
    );
}

#[test]
fn a_short_defer_pays_nothing_for_the_stretch_before_it() {
    for length in (100..220).step_by(10) {
        let (padding, freeing) = (lines(length, "n += 1"), lines(30, "held = false"));
        let source = format!(
            "script Main {{ var held = false; var n = 0
               on Start {{ while true {{ {padding} held = true; defer {{ {freeing} }}; defer {{ while true {{ }} }}; while true {{ }} }} }}
               on Start {{ print(held) }} }}"
        );
        assert_eq!(cuewire_on(source, &["run", "--backend", "interp", "--budget", "99"]).stdout, "false\n");
    }
}

#[test]
fn long_stretches_of_code_cost_budget_where_they_can_repeat() {
    let passes = |declarations: &str, body: &str| {
        let source =
            format!("var n = 0\n{declarations}\nscript Main {{ on Start {{ {body} }}\non Start {{ print(n) }} }}");
        on_both_back_ends(&source, &["--budget", "1000"]).stdout.trim().parse::<u32>().unwrap()
    };
    let doubling = lines(20, "fn f#() { f#+(); f#+() }") + "fn f20() { n += 1 }";
    assert!((50_000..1 << 20).contains(&passes(&doubling, "while true { f0() }")));
    assert!((100_000..1_000_000).contains(&passes("", &format!("while true {{ {} }}", lines(3000, "n += 1")))));
    assert_eq!(passes("", &format!("while true {{ {} }}", lines(150, "n += 1"))), 150_000);
    assert_eq!(passes("", &(lines(3000, "n += 1") + "while true { n += 1 }")), 4000);
    let rarely_long = format!("while true {{ n += 1; if n < 0 {{ {} }} }}", lines(3000, "n += 1"));
    assert_eq!(passes("", &rarely_long), 1000);
}
