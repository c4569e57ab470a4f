//! The SIMD filter loop against the interpreter, which tests each `where` one instance at a time.

mod common;

use common::{cuewire_on, on_both_back_ends};

const EDGES: [(&str, &str); 10] = [
    ("int", "0, 1, -1, 7, 2147483647, -2147483648"),
    ("long", "0, 1, -1, 4294967296, 4294967297, 9223372036854775807, -9223372036854775808"),
    ("float", "0.0, -0.0, 1.5, -1.5, 0.0 / 0.0, 1.0 / 0.0, 1e-42"),
    ("double", "0.0, -0.0, 0.1, -0.1, 0.0 / 0.0, -1.0 / 0.0, 1e-320"),
    ("Rune", "Rune.Red, Rune.Green, Rune.Blue"),
    ("bool", "false, true"),
    ("name", "\"\", \"axe\", \"frost\""),
    ("object", "none, @a, @b"),
    ("vec3", "vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 0, -0.0), vec3(0.0 / 0.0, 0, 0)"),
    ("string<4>", "\"\", \"a\", \"ab\""),
];

/// Each condition is a handler that folds the instances it passes into a sum that depends on their order.
fn program(ty: &str, values: &str, conditions: &[String], instances: usize) -> String {
    let count = if ty == "vec3" { values.matches("vec3").count() } else { values.split(", ").count() };
    let handler = |(number, condition): (usize, &String)| {
        format!("on Probe(x, flag) where {condition} {{ sums[{number}] = sums[{number}] * 31 + id + 1 }}\n")
    };
    format!(
        "enum Rune {{ Red, Green, Blue }}
        const VALUES: [{ty}; {count}] = [{values}]
        event Probe(x: {ty}, flag: bool)
        event Report()
        var sums: [long; {}]
        script Ear {{
          param id: int; param key: {ty}; param other: {ty}
          var odd = id % 2 == 1
          on Start {{ if id % 5 == 3 {{ despawn }} }}
          {}
        }}
        script Main {{
          on Start {{
            for i in 0..{instances} {{ spawn Ear(i, VALUES[i % {count}], VALUES[i / {count} % {count}]) on i % 3 == 0 ? @a : @b }}
            wait frames(1)
            for x in VALUES {{ emit Probe(x, false); emit Report(); emit Probe(x, true); emit Report() }}
          }}
          on Report {{ print(sums); sums.fill(0) }}
        }}",
        conditions.len(),
        conditions.iter().enumerate().map(handler).collect::<String>(),
    )
}

fn conditions(ty: &str) -> Vec<String> {
    let is_ordered = ["int", "long", "float", "double", "Rune"].contains(&ty);
    let tests = &["==", "!=", "<", "<=", ">", ">="][..if is_ordered { 6 } else { 2 }];
    let shapes = [
        "x ? key",
        "key ? x",
        "!(x ? key)",
        "x ? VALUES[1] && key ? other",
        "x ? key && x != other || flag",
        "!(x ? key || !(x ? other)) && !odd",
        "x ? key && odd || x ? other && self == @a",
        "!(x ? key && (odd || x == other))",
    ];
    tests.iter().flat_map(|test| shapes.map(|shape| shape.replace('?', test))).collect()
}

#[test]
fn every_comparison_on_every_type_passes_the_same_instances() {
    for (ty, values) in EDGES {
        let ran = on_both_back_ends(&program(ty, values, &conditions(ty), 53), &[]);
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        assert!(ran.stdout.contains(|digit| matches!(digit, '1'..='9')), "no instance passed any filter on {ty}");
    }
}

#[test]
fn every_count_around_the_step_passes_the_same_instances() {
    for instances in [0, 1, 3, 4, 5, 15, 16, 17, 31, 32, 33, 48] {
        for (ty, values) in &EDGES[..2] {
            on_both_back_ends(
                &program(ty, values, &["x >= key".into(), "x != key".into(), "flag".into()], instances),
                &[],
            );
        }
    }
}

#[test]
fn comparisons_of_scalars_are_batched_and_of_strings_are_not() {
    for (ty, values) in EDGES {
        let plain: Vec<String> = conditions(ty).into_iter().filter(|condition| !condition.contains("odd")).collect();
        let explained = cuewire_on(program(ty, values, &plain, 1), &["explain", "--filters"]).stdout;
        assert_eq!(explained.contains("\n  guard "), ty.starts_with("string"), "{explained}");
    }
}

#[test]
fn a_filter_loop_has_packed_compares() {
    let expected =
        [("int", "vpcmpgtd", 4), ("long", "vpcmpgtq", 8), ("float", "vcmpltps", 4), ("double", "vcmpltpd", 8)];
    let expected = expected.into_iter().map(|(ty, compare, count)| (ty, "x < key", compare, count));
    for (ty, condition, compare, count) in
        expected.chain([("object", "x == key", "vpcmpeqq", 8), ("Rune", "x == key", "vpcmpeqd", 4)])
    {
        let values = EDGES.iter().find(|(name, _)| *name == ty).unwrap().1;
        let assembly = cuewire_on(program(ty, values, &[condition.into()], 1), &["explain", "--asm"]).stdout;
        let entry =
            assembly.split("\n\n").find(|unit| unit.starts_with("Ear: on Probe (loop over instances)")).unwrap();
        let lines: Vec<(u64, &str)> = entry
            .lines()
            .skip(1)
            .map(|line| line.trim().split_once("  ").unwrap())
            .map(|(at, text)| (hex(at), text))
            .collect();
        let compares: Vec<u64> =
            lines.iter().filter(|(_, text)| text.starts_with(compare)).map(|(at, _)| *at).collect();
        assert_eq!(compares.len(), count, "{entry}");
        assert!(entry.contains("vpmovmskb") && !entry.contains("ymm"), "{entry}");
        let jumps_back_over_them = |&(at, text): &(u64, &str)| {
            text.starts_with('j') && at > compares[count - 1] && hex(text.split_once(" 0x").unwrap().1) <= compares[0]
        };
        assert!(lines.iter().any(jumps_back_over_them), "the compares are in no loop:\n{entry}");
    }
}

fn hex(digits: &str) -> u64 {
    u64::from_str_radix(digits, 16).unwrap()
}
