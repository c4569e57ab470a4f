//! `cuewire run --trace-trees`.

use super::console::Console;
use cuewire_runtime::{Instance, TreeNode, TreeStatus, World};
use serde_json::{Value, json};
use std::collections::HashMap;
use unicode_width::UnicodeWidthStr;

/// The status of each node of each instance, after the frame before.
#[derive(Default)]
pub(super) struct TreeTrace(HashMap<Instance, Vec<TreeStatus>>);

struct Shown {
    instance: Instance,
    script: String,
    object: String,
    nodes: Vec<Node>,
}

struct Node {
    depth: u32,
    label: String,
    status: TreeStatus,
    frames_ago: u64,
    place: Value,
}

impl TreeTrace {
    /// Shows each instance in which a node's status is not what it was.
    pub fn after_frame(&mut self, world: &World, frame: u64, console: &Console) {
        let mut instances: Vec<Shown> = Vec::new();
        world.for_each_tree_node(|node| {
            if instances.last().is_none_or(|last| last.instance != node.instance) {
                let (script, object) = (node.script.into(), world.path(node.object).unwrap_or("none").into());
                instances.push(Shown { instance: node.instance, script, object, nodes: Vec::new() });
            }
            instances.last_mut().into_iter().for_each(|last| last.nodes.push(Node::of(node, console.is_json())));
        });
        let before = std::mem::take(&mut self.0);
        for shown in instances {
            let statuses: Vec<TreeStatus> = shown.nodes.iter().map(|node| node.status).collect();
            let has_run = statuses.iter().any(|&status| status != TreeStatus::Idle);
            if has_run && before.get(&shown.instance) != Some(&statuses) {
                console.note(&if console.is_json() { shown.json(frame) } else { shown.text(frame) });
            }
            self.0.insert(shown.instance, statuses);
        }
    }
}

impl Node {
    fn of(node: &TreeNode<'_>, needs_place: bool) -> Node {
        let (at, mut label) = (node.place, node.label.to_owned());
        if !needs_place {
            label.extend((!at.node.is_empty()).then(|| format!(" [{}]", at.node)));
            label.extend(
                (node.depth == 0 && !at.embed_path.is_empty()).then(|| format!(" (embed `{}`)", at.embed_path)),
            );
        }
        let place = needs_place.then(|| {
            json!({"file": at.file, "line": at.line, "column": at.column, "node": at.node, "embed_path": at.embed_path})
        });
        Node { depth: node.depth, label, status: node.status, frames_ago: node.frames_ago, place: place.into() }
    }
}

impl Shown {
    fn json(&self, frame: u64) -> String {
        let node = |node: &Node| {
            let mut entry = node.place.clone();
            (entry["depth"], entry["label"]) = (json!(node.depth), json!(node.label));
            (entry["status"], entry["frames_ago"]) = (json!(node.status.to_string()), json!(node.frames_ago));
            entry
        };
        let nodes: Vec<Value> = self.nodes.iter().map(node).collect();
        json!({"severity": "note", "code": "trees", "frame": frame, "script": self.script, "object": self.object, "nodes": nodes})
            .to_string()
    }

    /// What is below a node that has never run is left out.
    fn text(&self, frame: u64) -> String {
        let mut idle_depth = None;
        let is_listed = |node: &&Node| {
            let is_below_idle = node.status == TreeStatus::Idle && idle_depth.is_some_and(|idle| node.depth > idle);
            if !is_below_idle {
                idle_depth = (node.status == TreeStatus::Idle).then_some(node.depth);
            }
            !is_below_idle
        };
        let nodes: Vec<&Node> = self.nodes.iter().filter(is_listed).collect();
        let width = |node: &Node| 2 * node.depth as usize + node.label.width();
        let widest = nodes.iter().map(|node| width(node)).max().unwrap_or(0);
        let mut text = format!("frame {frame}: `{}` on {}", self.script, self.object);
        for node in nodes {
            let mark = if node.status == TreeStatus::Running { '>' } else { ' ' };
            let (indent, gap) = ("  ".repeat(node.depth as usize), " ".repeat(widest - width(node)));
            text += &format!("\n{mark} {indent}{}{gap}  {}", node.label, node.status);
            text += &match node.frames_ago {
                0 => String::new(),
                1 => " 1 frame ago".into(),
                frames => format!(" {frames} frames ago"),
            };
        }
        text
    }
}
