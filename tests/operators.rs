//! Every operator, conversion and built-in on edge values: generated code against the interpreter.

mod common;

const INTS: &str = "[0, 1, -1, 2, 7, -7, 31, 32, 33, 16777217, 2147483647, -2147483648]";
const LONGS: &str =
    "[0, 1, -1, 7, -7, 63, 64, 65, 2147483648, 9007199254740993, 9223372036854775807, -9223372036854775808]";
const FLOATS: &str =
    "[0.0, -0.0, 0.5, -0.5, 0.49999997, 1.0, 2.5, -7.25, 8388609.0, 3e9, -1e19, 1e-42, 1.0 / 0.0, 0.0 / 0.0]";
const DOUBLES: &str = "[0.0, -0.0, 0.49999999999999994, -1.5, 0.1, 2.5, 4503599627370497.0, -3e9, 1e19, 1e300, 1e-320, -1.0 / 0.0, 0.0 / 0.0]";

const ANY_NUMBER: &str = "a + b; a - b; a * b; a / b; a % b; -a; a == b; a != b; a < b; a <= b; a > b; a >= b; a / -1; a % -1; a / 7; a % 8; \
    abs(a); sign(a); min(a, b); max(a, b); clamp(a, b, 2); floor(a); ceil(a); round(a); sqrt(a); exp(a); log(a); sin(a); cos(a); tan(a); \
    asin(a); acos(a); pow(a, b); atan2(a, b); lerp(a, b, 0.25); int(a); long(a); float(a); double(a); a < b ? a : b; !(a < b) && a != 1";
const INTEGER: &str = "a << b; a >> b; a & b; a | b; a ^ b; ~a; a << 33; a >> 65";

/// Prints each expression for each pair of values, and gives the lines.
fn table(ty: &str, values: &str, expressions: &str) -> Vec<String> {
    let prints: String = expressions
        .split("; ")
        .map(|expression| format!("print(\"{{a}}, {{b}}: {expression} = {{{expression}}}\")\n"))
        .collect();
    let source = format!(
        "enum Rune {{ Red, Blue }}
        struct Hit {{ force: float, rune: Rune, at: vec3 }}
        var values: list<{ty}, 16> = {values}
        script Main {{ on Start {{ for a in values {{ for b in values {{ {prints} }} }} }} }}"
    );
    common::on_both_back_ends(&source, &[]).stdout.lines().map(String::from).collect()
}

fn assert_has(lines: &[String], expected: &[&str]) {
    expected.iter().for_each(|line| assert!(lines.contains(&line.to_string()), "no line is `{line}`"));
}

#[test]
fn integers() {
    let expressions = format!("{ANY_NUMBER}; {INTEGER}");
    assert_has(
        &table("int", INTS, &expressions),
        &["-2147483648, -1: a / b = -2147483648", "7, 0: a % b = 0", "-7, 33: a >> b = -4"],
    );
    assert_has(&table("long", LONGS, &expressions), &["1, 65: a << b = 2", "2147483648, 0: int(a) = -2147483648"]);
}

#[test]
fn decimals() {
    let floats = table("float", FLOATS, &format!("{ANY_NUMBER}; a:.2"));
    assert_has(
        &floats,
        &[
            "0.49999997, 0.0: round(a) = 0.0",
            "-0.5, 0.0: round(a) = -1.0",
            "nan, 1.0: max(a, b) = nan",
            "0.0, -0.0: min(a, b) = 0.0",
        ],
    );
    assert_has(
        &table("double", DOUBLES, ANY_NUMBER),
        &["-inf, 0.0: long(a) = -9223372036854775808", "nan, 0.0: int(a) = 0"],
    );
}

#[test]
fn vectors() {
    let values = "[vec3(0, 0, 0), vec3(1, 2, 3), vec3(-0.1, 1e8, 7), vec3(1, 2, 0.0 / 0.0), vec3(1e-30, 0, -0.0)]";
    let expressions = "a + b; a - b; -a; a * b.y; b.x * a; a / b.z; a == b; a != b; dot(a, b); cross(a, b); length(a); distance(a, b); \
        normalize(a); lerp(a, b, 0.3); vec3(z: a.x, y: b.y, x: a.z); (a + b).z";
    assert_has(
        &table("vec3", values, expressions),
        &["(0.0, 0.0, 0.0), (1.0, 2.0, 3.0): normalize(a) = (0.0, 0.0, 0.0)"],
    );
}

#[test]
fn everything_else() {
    let bools = table("bool", "[false, true]", "a & b; a | b; a ^ b; !a; a == b; a && b; a || !b; int(a); double(b)");
    assert_has(&bools, &["true, true: a ^ b = false"]);
    let equality = "a == b; a != b; [a, b] == [b, a]; [b;2].contains(a)";
    let hits =
        table("Hit", "[Hit(), Hit(-0.0), Hit(0.0 / 0.0), Hit(rune: Rune.Blue), Hit(at: vec3(0, 0, 1))]", equality);
    assert_eq!(hits.iter().filter(|line| line.ends_with(": a == b = true")).count(), 6);
    assert_has(&table("list<long, 40>", "[[], [1], [1, 2], [1; 40]]", equality), &["[1], [1, 2]: a == b = false"]);
    assert_has(
        &table("string<3>", "[\"\", \"a\", \"aö\"]", &format!("{equality}; a + b; name(a + b) == name(b)")),
        &["aö, aö: a + b = aöaö"],
    );
}
