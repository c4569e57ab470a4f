//! The nodes of behaviour trees. Each child is a body, which leads to one such node.

use super::{Lowering, Unit};
use crate::graph::{FlowId, Parent, TreeNode};
use crate::nodes::{End, Kind};
use crate::source::Origin;
use std::collections::HashMap;

impl<'a> Lowering<'a> {
    /// `None` after an error.
    pub(super) fn tree_node(&mut self, unit: Unit<'a>, origin: Origin) -> Option<TreeNode> {
        let (number, node) = (unit.node, self.node(unit.node));
        let exits = self.body.paths.exits[self.body.stop].clone();
        Some(match node.type_name() {
            _ if node.flag("bypass") => TreeNode::Succeed,
            "succeed" => TreeNode::Succeed,
            "fail" => TreeNode::Fail,
            "keep_running" => TreeNode::KeepRunning,
            "check" => TreeNode::Check(self.input(number, "condition")),
            "do" => TreeNode::Call(self.call(unit, true)?),
            "do_action" => {
                let args = self.arguments(unit, "the action");
                TreeNode::Call(self.run(number, args))
            }
            "do_flow" => TreeNode::Do(self.follow(0)),
            "each" => {
                let (name, items) = (self.output_name(unit, origin), self.input(number, "items"));
                TreeNode::ForEach { name, items, child: self.follow(0) }
            }
            "random_selector" => {
                let weighted = |(exit, &(pin, _))| (self.given(number, pin), self.follow(exit));
                TreeNode::Random(exits.iter().enumerate().map(weighted).collect())
            }
            "switch" | "reactive_switch" => {
                let mut children = HashMap::<Option<usize>, FlowId>::new();
                let child = |this: &mut Self, exit: usize| *children.entry(exits[exit].1).or_insert(this.follow(exit));
                let (value, arms) = self.arms(number, child)?;
                TreeNode::Match { value, arms, is_reactive: node.is("reactive_switch") }
            }
            other => {
                let (kind, args) = (Parent::of_node_type(other)?, self.arguments(unit, ""));
                TreeNode::Parent { kind, args, children: (0..exits.len()).map(|exit| self.follow(exit)).collect() }
            }
        })
    }

    /// A node's pins for its children, but for those that are bypassed.
    pub(super) fn child_pins(&mut self, number: usize, kind: &Kind) -> Vec<&'a str> {
        let (node, has_list) = (self.node(number), kind.settings.has("children"));
        if node.is_left_out_of_tree() {
            return Vec::new();
        }
        let is_kept = |&pin: &&'a str| {
            let child = self.next_stop(End { node: number, pin }).filter(|_| has_list);
            child.is_none_or(|child| !self.node(child.unit.node).is_left_out_of_tree())
        };
        node.exit_pins().into_iter().filter(is_kept).collect()
    }
}
