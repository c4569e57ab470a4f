//! What only a graph can say of a tree. Converted text is tried by every case.

use crate::common::graph::{MAIN, graph, outcome};

const TEXT: &str = "native fn say(word: name) -> bool { print(word); return word != \"no\" }
    native query next_count() -> int";

/// Waits for the tree `root`, and prints its result. A node whose id is in `says` says that id.
fn ticked(sketch: &str, says: &[&str]) -> Vec<String> {
    let says: String = says.iter().map(|word| format!("{word}: do say; {word}.word = \"{word}\"\n")).collect();
    let main = "run: wait Root; show: call print; start -> run -> show; run => show.x; root: tree Root";
    outcome(&graph(&format!("{MAIN}{main}\n{says}{sketch}")), TEXT, &[])
}

#[test]
fn children_run_in_the_order_of_their_list() {
    let sketch = r#"all: sequence {"children": ["z", "a", "m"]}; root -> all; all.z -> one; all.a -> no; all.m -> two"#;
    assert_eq!(ticked(sketch, &["one", "two", "no"]), ["one", "no", "false"]);
}

#[test]
fn a_bypassed_node_is_skipped_or_left_out_or_succeeds() {
    let skipped = r#"flip: invert {"bypass": true}; root -> flip.child -> no"#;
    assert_eq!(ticked(skipped, &["no"]), ["no", "false"]);
    for (kind, printed) in [("selector", ["no", "false"]), ("parallel", ["no", "false"])] {
        let sketch = format!(
            r#"any: {kind} {{"children": ["a", "b"]}}; off: sequence {{"children": ["a"], "bypass": true}}
            root -> any.a -> off.a -> one; any.b -> no"#
        );
        assert_eq!(ticked(&sketch, &["one", "no"]), printed);
    }
    let all_that_are_left = r#"all: parallel {"children": ["a", "b"]}; off: fail {"bypass": true}
        root -> all.a -> off; all.b -> one"#;
    assert_eq!(ticked(all_that_are_left, &["one"]), ["one", "true"]);
    assert_eq!(ticked(r#"flip: invert; off: fail {"bypass": true}; root -> flip.child -> off"#, &[]), ["false"]);
}

#[test]
fn flow_on_the_way_to_a_node_runs_each_time_that_it_starts() {
    let sketch = r#"thrice: repeater; thrice.times = 3; bump: set count {"operator": "add"}; bump.value = 1
        count: var count; count.value = 0; now: get count; odd: equal; now => odd.a; odd.b = 2; fork: branch; odd => fork.condition
        root -> thrice.child -> bump -> fork.then -> two; fork.else -> one"#;
    assert_eq!(ticked(sketch, &["one", "two"]), ["one", "two", "one", "true"]);
}

#[test]
fn cases_that_lead_to_one_child_do_not_start_it_again() {
    let sketch = r#"pick: reactive_switch {"cases": ["a", "b", "c"]}; pick.a = 1; pick.b = 2; pick.c = 3
        now: query frame; now => pick.value; both: sequence {"children": ["a", "b"]}; stay: keep_running
        into: to_portal {"of": "out"}; out: flow_portal
        root -> pick.a -> both.a -> one; both.b -> stay; pick.b -> into; out -> both; pick.c -> two"#;
    assert_eq!(ticked(sketch, &["one", "two"]), ["one", "two", "true"]);
}

#[test]
fn a_data_node_is_evaluated_once_for_a_tree_node() {
    let counts = r#"n: query next_count; all: parallel {"children": ["a", "b"]}; n => all.successes; n => all.failures
        root -> all.a -> one; all.b -> two"#;
    assert_eq!(ticked(counts, &["one", "two"]), ["[host] next_count()", "one", "true"]);
    let weights = r#"n: query next_count; any: random_selector {"children": ["a", "b"]}; n => any.a; n => any.b
        a: fail; b: fail; root -> any.a -> a; any.b -> b"#;
    assert_eq!(ticked(weights, &[]), ["[host] next_count()", "false"]);
}

#[test]
fn wires_that_make_no_tree_are_refused_at_their_node() {
    let two = r#"all: sequence {"children": ["a", "b"]}; root -> all; yes: succeed"#;
    let refusals = [
        (String::new(), "bad_tree root"),
        (format!("{two}; all.a -> yes"), "bad_tree all b"),
        (format!("{two}; all.a -> yes; all.b -> yes"), "leaves_track all a"),
        (format!("{two}; all.a -> yes; all.b -> all"), "leaves_track all b"),
        (format!("{two}; other: fail; all.a -> yes; all.a -> other"), "too_many_wires all a"),
        (format!("{two}; all.a -> yes; all.c -> yes"), "unknown_pin all c"),
        (r#"all: selector {"children": ["a", "a"]}; root -> all"#.into(), "bad_node all a"),
        ("yes: succeed; nap: wait_frames; nap.frames = 1; root -> nap -> yes".into(), "cannot_wait nap"),
        ("leave: return; leave.value = true; root -> leave".into(), "leaves_track leave"),
        ("work: do_flow; yes: succeed; root -> work.body -> yes".into(), "misplaced yes"),
        ("yes: succeed; stray: fail; root -> yes; show -> stray".into(), "misplaced stray"),
        ("limit: timeout; yes: succeed; root -> limit.child -> yes".into(), "bad_arguments limit"),
        ("test: check; root -> test".into(), "missing_input test condition"),
        ("yes: succeed; stray: fail; root -> yes; play: scene Play; play -> stray".into(), "not_in_scene stray"),
        (
            r#"all: sequence {"children": ["a", "b"]}; over: each; list: array; list.0 = true; list => over.items
            yes: succeed; test: check; over.item => test.condition; root -> all.a -> over.child -> yes; all.b -> test"#
                .into(),
            "may_not_have_run test condition",
        ),
    ];
    for (sketch, expected) in refusals {
        let reports = ticked(&sketch, &[]);
        assert_eq!(reports.first().map(String::as_str), Some(expected), "{sketch}: {reports:?}");
    }
}
