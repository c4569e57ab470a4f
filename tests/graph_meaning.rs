//! What wires mean, where text has no word for it.

mod common;

use common::graph::{MAIN, cuewire_on_graph, graph, outcome};

/// `probe` prints each call and gives 0.
const TEXT: &str = "native query probe(x: int) -> int
    var calls = 0
    fn next() -> int { calls += 1; return calls }
    event Hit(target: object, amount: int)
    script Counter {
      param limit: int
      var count = 0
      event Reached(n: int)
      fn bump(by: int = 1) -> int { count += by; if count >= limit { emit Reached(count) }; return count }
      query over(n: int) -> int { return count / n }
      on Start { print(\"counter starts\") }
    }";

#[track_caller]
fn check(sketch: &str, expected: &[&str]) {
    assert_eq!(outcome(&graph(&format!("{MAIN}{sketch}")), TEXT, &["--budget", "5"]), expected);
}

#[test]
fn a_cycle_costs_one_on_its_back_edge() {
    let sketch = "n: call next; p: call print; start -> n -> p -> n; n => p.x";
    check(sketch, &["1", "2", "3", "4", "5", "6", "budget p next"]);
}

#[test]
fn a_loop_with_two_entries_is_charged_by_a_walk_in_pin_order() {
    // The walk goes by `then` to a and on to b, so the wire from b to a is the back edge, whichever way flow enters.
    let sketch = "if: branch; a: call print; b: call print; a.x = \"a\"; b.x = \"b\"
        start -> if.then -> a -> b -> a; if.else -> b";
    let count = |condition: &str| {
        let lines = outcome(&graph(&format!("{MAIN}{sketch}; if.condition = {condition}")), TEXT, &["--budget", "2"]);
        lines.join(" ")
    };
    assert_eq!(count("true"), "a b a b a b budget b next");
    assert_eq!(count("false"), "b a b a b budget b next");
}

#[test]
fn a_loop_node_costs_one_for_each_pass_and_goes_on_where_its_body_ends() {
    let sketch = "for: for_range; for.from = 0; p: call print; end: call print; end.x = \"done\"
        start -> for.body -> p; for.done -> end; for.index => p.x";
    check(&format!("{sketch}; for.to = 5"), &["0", "1", "2", "3", "4", "done"]);
    check(&format!("{sketch}; for.to = 6"), &["0", "1", "2", "3", "4", "budget for"]);
    // A wire to a node that can be reached from outside leaves the loop.
    check(&format!("{sketch}; for.to = 5; p -> end"), &["0", "done"]);
}

#[test]
fn a_condition_is_never_stale() {
    let sketch = "w: while; c: get calls; lt: less; lt.b = 3; n: call next; p: call print
        start -> w.body -> n -> p; c => lt.a; lt => w.condition; c => p.x";
    check(sketch, &["1", "2", "3"]);
}

#[test]
fn a_data_node_is_evaluated_once_for_each_flow_node() {
    let sketch = "q: query probe; q.x = 7; sum: add; a: call print; b: call print
        start -> a -> b; q => sum.a; q => sum.b; sum => a.x; sum => b.x";
    check(sketch, &["[host] probe(7)", "0", "[host] probe(7)", "0"]);
}

#[test]
fn a_shared_node_is_evaluated_only_if_some_pin_needs_it() {
    let sketch = "q: query probe; q.x = 7; s: select; t: select; sum: add; p: call print; s.else = 1; t.else = 2
        start -> p; q => s.then; q => t.then; s => sum.a; t => sum.b; sum => p.x
        c: get calls; yes: equal; no: not_equal; c => yes.a; c => no.a; yes.b = 0; no.b = 0";
    check(&format!("{sketch}; no => s.condition; no => t.condition"), &["3"]);
    check(&format!("{sketch}; no => s.condition; yes => t.condition"), &["[host] probe(7)", "1"]);
    check(&format!("{sketch}; yes => s.condition; yes => t.condition"), &["[host] probe(7)", "0"]);
}

#[test]
fn a_shared_node_is_evaluated_once_in_a_filter_and_an_initial_value() {
    let sketch = r#"q: query probe; same: equal; q => same.a; q => same.b; hit.amount => q.x; same => hit.where
        hit: on Hit {"in": "main"}; hit.amount > = 1; p: call print; hit -> p; v => p.x
        v: var v {"in": "main"}; r: query probe; r.x = 9; sum: add; r => sum.a; r => sum.b; sum => v.value
        e: emit Hit; f: emit Hit; e.target = null; f.target = null; e.amount = 1; f.amount = 2; start -> e -> f"#;
    check(sketch, &["[host] probe(9)", "[host] probe(2)", "0"]);
}

#[test]
fn an_item_that_is_both_read_and_set_is_found_once() {
    let sketch = r#"xs: local xs {"as": "[int\u003b 2]"}; q: query probe; q.x = 1; item: index; sum: add; sum.b = 5; s: set
        p: call print; start -> xs -> s -> p; xs => item.items; q => item.index; item => sum.a; item => s.target
        sum => s.value; xs => p.x"#;
    check(sketch, &["[host] probe(1)", "[5, 0]"]);
}

#[test]
fn sharing_does_not_grow_exponentially_or_fix_a_literal_s_type() {
    let doubling: String = (1..=200).map(|n| format!("d{n}: add; d{0} => d{n}.a; d{0} => d{n}.b\n", n - 1)).collect();
    check(
        &format!("d0: query probe; d0.x = 1; p: call print; start -> p; d200 => p.x\n{doubling}"),
        &["[host] probe(1)", "0"],
    );
    let sketch = "k: literal; k.value = 0.1; a: query float; b: query double; eq: equal; p: call print
        k => a.x; k => b.x; a => eq.a; b => eq.b; eq => p.x; start -> p";
    check(sketch, &["false"]);
}

#[test]
fn an_output_keeps_its_value_until_its_node_runs_again() {
    let sketch = "a: call next; t: call frame; b: call next; w: wait_frames; w.frames = 2; p: call print
        f: format {\"text\": \"{a} {b} {t}\"}; start -> a -> t -> b -> w -> p; a => f.a; b => f.b; t => f.t; f => p.x";
    check(sketch, &["1 2 1"]);
}

#[test]
fn reading_an_output_that_may_not_have_run_is_an_error() {
    let branch =
        "if: branch; if.condition = true; n: call next; p: call print; start -> if.then -> n -> p; if.else -> p";
    check(&format!("{branch}; n => p.x"), &["may_not_have_run p x"]);
    check("n: call next; p: call print; start -> p -> n -> p; n => p.x", &["may_not_have_run p x"]);
    check("l: let; start -> l; l => l.value", &["may_not_have_run l value"]);
    let after_loop = "for: for_range; for.from = 0; for.to = 2; p: call print; start -> for.done -> p";
    check(&format!("{after_loop}; for.index => p.x"), &["may_not_have_run p x"]);
    let two_events = r#"hit: on Hit {"in": "main"}; p: call print; start -> p; hit -> p"#;
    check(&format!("{two_events}; hit.amount => p.x"), &["may_not_have_run p x"]);
}

#[test]
fn a_cycle_of_data_wires_is_an_error_that_names_its_nodes() {
    let cycle = r#"a: negate; b: data_portal; c: from_portal {"of": "b"}; a => b.value; c => a.a"#;
    check(cycle, &["data_cycle a a"]);
    let ran = cuewire_on_graph(&graph(&format!("{MAIN}{cycle}; p: call print; start -> p; a => p.x")), "", &["check"]);
    assert!(ran.stderr.contains("node `a` (negate), node `b` (data_portal), node `c` (from_portal)"), "{}", ran.stderr);
    let embed = r#"e: embed e {"script": "Counter", "in": "main"}; e.limit = 1; e.over.result => e.over.n"#;
    check(embed, &["data_cycle e over.n"]);
}

const EMBED: &str = r#"e: embed runes {"script": "Counter", "in": "main"}; e.limit = 2
    a: call print; b: call print; c: call print; d: call print; e.bump.by = 4; e.over.n = 2
    start -> e.bump; e.bump.next -> a -> b -> c; e.Reached -> d
    e.bump.result => a.x; e.count => b.x; e.over.result => c.x; e.Reached.n => d.x"#;

#[test]
fn an_embed_has_its_params_functions_variables_and_outputs_as_pins() {
    check(EMBED, &["counter starts", "4", "4", "2", "4"]);
    check(&format!("{EMBED}; e.Reached.n > = 4"), &["counter starts", "4", "4", "2"]);
}

#[test]
fn a_bypassed_node_is_skipped_and_gives_zeros() {
    check(&EMBED.replace(r#""in": "main""#, r#""in": "main", "bypass": true"#), &["0", "0", "0"]);
    let sketch = r#"n: call next {"bypass": true}; q: call probe {"bypass": true}; l: let {"bypass": true}; l.value = 1.5
        if: branch {"bypass": true}; w: while {"bypass": true}; r: return {"bypass": true}; e: emit Nope {"bypass": true}
        f: format {"text": "{n} {q} {l} {calls}"}; c: get calls; p: call print; never: call print; never.x = 1
        start -> n -> q -> l -> if.else -> w.done -> e -> p -> r; if.then -> never; w.body -> never
        n => f.n; q => f.q; l => f.l; c => f.calls; f => p.x; off: on Start {"in": "main", "bypass": true}; off -> never"#;
    check(sketch, &["0 0 0.0 0"]);
    let after_return = r#"r: return {"bypass": true}; p: call print; p.x = 1; start -> r -> p"#;
    check(after_return, &["1"]);
    check(&after_return.replace("true", "false"), &[]);
}

#[test]
fn a_bypassed_zero_of_any_type_is_no_compile_error() {
    let sketch = r#"n: call next {"bypass": true}; v: let {"as": "vec3", "bypass": true}; s: let {"as": "[string\u003b 2]", "bypass": true}
        d: divide; d.a = 1; y: field y; i: index; i.index = 1; f: format {"text": "{d} {y} [{i}]"}; p: call print
        start -> n -> v -> s -> p; n => d.b; v => y.value; s => i.items; d => f.d; y => f.y; i => f.i; f => p.x"#;
    check(sketch, &["0 0.0 []", "div_zero d b"]);
}

#[test]
fn portals_and_comments_compile_to_the_same_code_as_wires() {
    let nodes = "q: query probe; n: call next; sum: add; lt: less; lt.b = 0; if: branch; a: call print; b: call print
        start -> n -> if.then -> a; n => q.x; sum => lt.a; lt => if.condition; a.x = 1";
    let wires = "if.else -> b -> a; a -> b; q => sum.a; q => sum.b; q => b.x";
    let portals = r#"to1: to_portal {"of": "out"}; to2: to_portal {"of": "out"}; out: flow_portal again
        if.else -> to1; a -> to2; out -> b -> a; named: data_portal value; q => named.value; q => sum.a
        from1: from_portal {"of": "named"}; from2: from_portal {"of": "named"}; from1 => sum.b; from2 => b.x
        note: comment {"text": "a group"}"#;
    for view in ["--ir", "--asm"] {
        let [plain, sugared] = [wires, portals]
            .map(|rest| cuewire_on_graph(&graph(&format!("{MAIN}{nodes}\n{rest}")), TEXT, &["explain", view]));
        assert!(plain.status == 0 && plain.stdout.contains("Main"), "{}", plain.stderr);
        assert_eq!(plain, sugared);
    }
}

#[test]
fn text_and_graphs_call_and_embed_each_other() {
    let sketch = r#"half: script Halver; n: param n {"in": "half", "as": "int"}; out: event Halved {"in": "half", "fields": [{"name": "to", "as": "int"}]}
        go: function halve {"in": "half", "params": [{"name": "by", "as": "int"}]}; d: divide; e: emit Halved; t: call twice
        go -> t -> e; n => d.a; go.by => d.b; d => t.x; t => e.to"#;
    let text = "fn twice(x: int) -> int { return 2 * x }
        script Pair { embed left = Halver(9); on left.Halved(to) { print(to) } }
        script Main { embed pair = Pair(); on Start { pair.left.halve(2); pair.left.halve(0) } }";
    assert_eq!(outcome(&graph(sketch), text, &[]), ["8", "0", "div_zero d b pair.left"]);
}

#[test]
fn a_fault_names_its_pin() {
    let sketch = r#"play: function play {"native": true, "params": [{"name": "on_what", "as": "object"}]}
        c: call play; c.on_what = null; e: emit Hit; e.target = null; e.amount = 1; e.to object = null
        xs: local {"as": "list<int, 1>"}; i: index; i.index = 0; p: call print; a: call assert; a.ok = false
        start -> c -> e -> xs -> p -> a; xs => i.items; i => p.x"#;
    check(sketch, &["0", "no_object c on_what", "no_object e to object", "index i index", "assert a ok"]);
}

#[test]
fn renaming_a_variable_changes_only_its_own_node() {
    let sketch = r#"s: set {"of": "v"}; s.value = 3; g: get {"of": "v"}; p: call print; start -> s -> p; g => p.x"#;
    for name in ["speed", "calls"] {
        check(&format!("v: var {name} {{\"in\": \"main\", \"as\": \"int\"}}; {sketch}"), &["3"]);
    }
}

#[test]
fn outputs_that_are_never_needed_together_share_room() {
    let arrays: String = (0..8)
        .map(|n| format!("a{n}: local {{\"as\": \"[int\\u003b 200000]\"}}; l{n}: len; p{n}: call print; a{n} => l{n}.items; l{n} => p{n}.x\n"))
        .collect();
    let chain: String = (0..8).map(|n| format!(" -> a{n} -> p{n}")).collect();
    assert_eq!(outcome(&graph(&format!("{MAIN}{arrays}start{chain}")), "", &[]), ["200000"; 8]);
}
