//! Seeing inside a running tree.

use crate::common::world::{Log, compile};
use crate::common::{cuewire_in, cuewire_on, on_both_back_ends};
use cuewire::runtime::{Config, World};
use serde_json::{Value, json};

const MANUAL: &str = include_str!("../../../docs/trees.md");

const NESTED: &str = "tree Leaf(length: int) { do frames(length) }
    tree Root() { sequence { do Leaf(1); parallel(successes: 1) { do Leaf(2); keep_running }; invert { keep_running } } }
    script Main { on Start { wait Root() } }";

fn block(language: &str) -> &'static str {
    MANUAL.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
}

fn nodes(world: &World) -> Vec<String> {
    let mut nodes = Vec::new();
    world.for_each_tree_node(|node| {
        nodes.push(format!("{} {} {} {}", node.depth, node.label, node.status, node.frames_ago))
    });
    nodes
}

#[test]
fn the_trace_in_the_manual_is_true_and_changes_no_result() {
    let traced = on_both_back_ends(block("cuewire"), &["--trace-trees"]);
    assert!(traced.stderr.contains(block("text")), "{}", traced.stderr);
    assert_eq!(traced.stdout, on_both_back_ends(block("cuewire"), &[]).stdout);
}

#[test]
fn a_trace_as_json_has_the_frames_with_a_change_and_names_the_nodes_of_a_graph() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.cw"), NESTED).unwrap();
    assert_eq!(cuewire_in(folder.path(), &["graph", "a.cw", "-o", "b.cwg"]).status, 0);
    let graph: Value = serde_json::from_slice(&std::fs::read(folder.path().join("b.cwg")).unwrap()).unwrap();
    let ran =
        cuewire_in(folder.path(), &["run", "b.cwg", "--frames", "9", "--trace-trees", "--message-format", "json"]);
    let traces: Vec<Value> = ran.stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(traces.iter().map(|trace| trace["frame"].clone()).collect::<Value>(), json!([1, 2, 4]));
    let running = traces[2]["nodes"].as_array().unwrap().iter().filter(|node| node["status"] == "running");
    let types: Value = running.map(|node| graph["nodes"][node["node"].as_str().unwrap()]["type"].clone()).collect();
    assert_eq!(types, json!(["tree", "sequence", "invert", "keep_running"]));
}

#[test]
fn a_built_library_cannot_be_traced() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("a.so");
    assert_eq!(cuewire_on(NESTED, &["build", "-o", library.to_str().unwrap()]).status, 0);
    let ran = cuewire_in(folder.path(), &["run", "a.so", "--trace-trees"]);
    assert!(ran.status == 2 && ran.stderr.contains("run the scripts instead"), "{ran:?}");
}

#[test]
fn a_host_sees_each_use_of_a_subtree_with_its_last_result_and_the_stack_without_tracing() {
    let compiled = compile(NESTED);
    for program in [compiled.interpreted(), compiled.jit().unwrap()] {
        let [mut traced, mut plain] = [true, false].map(|is_traced| {
            let mut world = World::new(&Config::default(), Log::default()).unwrap();
            world.trace_trees(is_traced);
            world.load(&program).unwrap();
            world.spawn("Main", world.add_object("main", 1).unwrap(), &[]).unwrap();
            world
        });
        (0..6).for_each(|_| [&mut traced, &mut plain].into_iter().for_each(|world| world.frame(0.1).unwrap()));
        let expected = [
            "0 tree Root running 0",
            "1 sequence running 0",
            "2 do Leaf(1) succeeded 4",
            "3 tree Leaf succeeded 4",
            "4 do frames(length) succeeded 4",
            "2 parallel(successes: 1) succeeded 2",
            "3 do Leaf(2) succeeded 2",
            "4 tree Leaf succeeded 2",
            "5 do frames(length) succeeded 2",
            "3 keep_running halted 3",
            "2 invert running 0",
            "3 keep_running running 0",
        ];
        assert_eq!(nodes(&traced), expected);
        assert_eq!(traced.state_hash(), plain.state_hash());
        traced.trace_trees(false);
        assert_eq!(nodes(&traced), nodes(&plain));
        let stack = nodes(&plain).into_iter().filter(|node| !node.ends_with("idle 0"));
        assert!(stack.eq(expected.into_iter().filter(|node| node.ends_with("running 0"))));
    }
}
