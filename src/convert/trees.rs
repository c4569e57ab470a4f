//! Behaviour trees as nodes. What a node's arguments change is done by flow nodes on the way to it.

use super::{Converter, Input, Inputs, named};
use crate::check::CallKind;
use crate::document::Pin;
use crate::graph::{Data, DataId, FlowId, Parent, TreeNode};
use crate::ir::Type;
use crate::source::Origin;
use serde_json::{Value, json};

impl<'a> Converter<'a> {
    pub(super) fn tree_node(&mut self, node: &'a TreeNode, origin: Origin) {
        match node {
            TreeNode::Check(condition) => self.simple("check", "condition", Some(*condition), None),
            TreeNode::Call(call) => self.do_call(*call),
            TreeNode::Do(body) => self.node_with_bodies(json!({"type": "do_flow"}), &[("body".into(), *body)]),
            TreeNode::Succeed => self.simple("succeed", "", None, None),
            TreeNode::Fail => self.simple("fail", "", None, None),
            TreeNode::KeepRunning => self.simple("keep_running", "", None, None),
            TreeNode::Parent { kind, args, children } => {
                let mut node = json!({"type": kind.node_type()});
                let mut inputs = self.arguments(args, false, &mut node);
                // Then it is still all of them when a child is added.
                let all = Some(json!(children.len())).filter(|_| *kind == Parent::Parallel);
                inputs.retain(|(pin, input)| {
                    !matches!(input, Input::Value(count) if pin == "successes" && Some(count) == all.as_ref())
                });
                match children[..] {
                    [child] if kind.has_one_child() => {
                        self.flow_node(node, inputs, Some("child"));
                        self.statement(child);
                    }
                    _ => self.node_with_children(node, inputs, children),
                }
            }
            TreeNode::Random(children) => {
                let weighted = children.iter().zip(1..).filter_map(|((weight, _), pin)| Some((pin, (*weight)?)));
                let (pins, weights): (Vec<u32>, Vec<DataId>) = weighted.unzip();
                let inputs = pins.iter().map(u32::to_string).zip(self.operands(&weights, false)).collect();
                let children: Vec<FlowId> = children.iter().map(|&(_, child)| child).collect();
                self.node_with_children(json!({"type": "random_selector"}), inputs, &children);
            }
            TreeNode::ForEach { name, items, child } => {
                let inputs = named(["items"], [self.value(*items, false)]);
                let id = self.flow_node(json!({"type": "each", "name": name.text}), inputs, Some("child"));
                self.scoped(|converter| {
                    converter.bind_local(&name.text, &id, "item", false);
                    converter.statement(*child);
                });
            }
            TreeNode::Match { value, arms, is_reactive } => {
                self.match_arms(if *is_reactive { "reactive_switch" } else { "switch" }, *value, arms, origin)
            }
        }
        self.open.clear();
    }

    fn node_with_children(&mut self, mut node: Value, inputs: Inputs, children: &[FlowId]) {
        let pins: Vec<String> = (1..=children.len()).map(|number| number.to_string()).collect();
        node["children"] = json!(pins);
        let id = self.flow_node(node, inputs, None);
        for (pin, &child) in pins.iter().zip(children) {
            self.open = vec![Pin::new(&id, pin)];
            self.statement(child);
        }
    }

    /// It is the node that a statement would be, but for its type. No `do` calls a list's method or tests a state.
    fn do_call(&mut self, call: DataId) {
        let (node, findings) = (&self.graph[call], &self.analysis.findings);
        let (kind, ty) = (findings.calls.get(&node.origin).copied(), findings.values.get(&node.origin));
        let is_method =
            matches!(node.kind, Data::Call { receiver: Some(receiver), .. } if !findings.owners.contains(&receiver));
        let result = match kind {
            Some(CallKind::Sleeps(_) | CallKind::Waits | CallKind::Runs) => self.wait(call),
            _ if is_method || kind == Some(CallKind::TestsState) => {
                let gives_bool = ty.is_some_and(|&(ty, _)| ty == Type::BOOL);
                let result = Some(self.call(call, false, !gives_bool)).filter(|_| gives_bool);
                let node = json!({"type": if gives_bool { "check" } else { "succeed" }});
                self.flow_node(node, named(["condition"], result), None);
                return;
            }
            _ => self.call(call, false, true),
        };
        let Input::Wire(result) = result else { return };
        let Some(node) = self.document.nodes.get_mut(&result.node) else { return };
        node.insert("type".into(), json!(if kind == Some(CallKind::Runs) { "do_action" } else { "do" }));
        if let Some(CallKind::Sleeps(clock)) = kind {
            node.insert("name".into(), json!(clock.name()));
        }
    }
}
