//! Waits, tracks and `defer`s as nodes.

use super::{Converter, Input, named};
use crate::check::CallKind;
use crate::document::Pin;
use crate::graph::{Argument, Data, DataId, Flow, FlowId, Word};
use serde_json::{Value, json};
use std::collections::HashSet;

impl<'a> Converter<'a> {
    pub(super) fn timed_statement(&mut self, kind: &'a Flow) {
        let mut named_node = |node_type: &str, name: &Word, exit: Option<&str>| {
            self.flow_node(json!({"type": node_type, "name": name.text}), Vec::new(), exit)
        };
        match kind {
            Flow::WaitSignal(name) => _ = named_node("wait_signal", name, Some("next")),
            Flow::Signal(name) => _ = named_node("signal", name, Some("next")),
            Flow::Go(name) => _ = named_node("go", name, None),
            Flow::WaitFor(event, listener) => {
                // Its filters read its own outputs, so it is added again with them.
                let id = named_node("wait_for", event, None);
                let mut node = Value::Object(self.document.nodes[&id].clone());
                let inputs = self.listener(listener, &id, &mut node);
                self.add_node(&id, node, inputs);
                self.open = vec![Pin::new(&id, "next")];
            }
            Flow::Tracks { is_race, tracks } => {
                let mut taken = HashSet::from(["next"]);
                let pin = |((name, body), number): (&'a (Option<Word>, FlowId), u32)| {
                    let name = name.as_ref().filter(|name| taken.insert(&name.text));
                    (name.map_or(number.to_string(), |name| name.text.clone()), *body)
                };
                let bodies: Vec<(String, FlowId)> = tracks.iter().zip(1..).map(pin).collect();
                let pins: Vec<&String> = bodies.iter().map(|(pin, _)| pin).collect();
                self.node_with_bodies(
                    json!({"type": if *is_race { "race" } else { "together" }, "tracks": pins}),
                    &bodies,
                );
            }
            Flow::Background(body) => self.node_with_bodies(json!({"type": "background"}), &[("body".into(), *body)]),
            Flow::Defer(body) => self.node_with_bodies(json!({"type": "defer"}), &[("body".into(), *body)]),
            // The rest are what wires become, or errors.
            _ => {}
        }
    }

    /// Wires alone would not say where a block ends, which matters once it has a `defer` or a `background`.
    pub(super) fn block(&mut self, id: FlowId) {
        let is_cleanup = |id: &FlowId| matches!(self.graph[*id].kind, Flow::Defer(_) | Flow::Background(_));
        match &self.graph[id].kind {
            Flow::Block(statements) if !statements.iter().any(is_cleanup) => self.statements(id),
            Flow::Block(_) | Flow::Defer(_) | Flow::Background(_) => {
                self.node_with_bodies(json!({"type": "block"}), &[("body".into(), id)])
            }
            _ => self.statements(id),
        }
    }

    /// The body of a `while` whose condition follows it. A `continue` is a wire to that condition, and ends a block only
    /// if flow can also get there another way: so a branch that is never taken leads there.
    pub(super) fn retested_body(&mut self, body: FlowId) {
        if self.has_cleanups(body) {
            let always = named(["condition"], [Input::Value(json!(true))]);
            let branch = self.flow_node(json!({"type": "branch"}), always, Some("then"));
            self.loops.last_mut().into_iter().flatten().for_each(|retested| retested.push(Pin::new(&branch, "else")));
        }
        self.block(body);
    }

    pub(super) fn wait(&mut self, call: DataId) -> Input {
        let (kind, origin) = (&self.graph[call].kind, self.graph[call].origin);
        let (Data::Call { args, .. } | Data::Run { args, .. }) = kind else { return Input::Value(Value::Null) };
        let (mut node, mut inputs) = match (self.analysis.findings.calls.get(&origin), kind) {
            (Some(CallKind::Sleeps(clock)), _) => (json!({"type": format!("wait_{}", clock.name())}), Vec::new()),
            (Some(CallKind::Waits), Data::Call { receiver: Some(owner), name, .. }) => {
                self.member_node("wait", *owner, &name.text, false)
            }
            (Some(CallKind::Waits), Data::Call { name, .. }) => {
                (json!({"type": "wait", "name": name.text}), Vec::new())
            }
            _ => {
                let mut action = self.action_value(call);
                if args.iter().any(|arg| self.has_effect(arg.value)) {
                    let kept = self.flow_node(json!({"type": "let"}), named(["value"], [action]), Some("next"));
                    action = Input::Wire(Pin::new(&kept, "value"));
                }
                (json!({"type": "run"}), named(["the action"], [action]))
            }
        };
        inputs.extend(self.arguments(args, false, &mut node));
        Input::Wire(Pin::new(&self.flow_node(node, inputs, Some("next")), "result"))
    }

    pub(super) fn in_state(&mut self, owner: Option<DataId>, args: &[Argument], is_before_effect: bool) -> Input {
        let Data::Name(state) = &self.graph[args[0].value].kind else { return Input::Value(Value::Null) };
        let (node, inputs) = match owner {
            Some(owner) => self.member_node("in_state", owner, &state.text, is_before_effect),
            None => (json!({"type": "in_state", "name": state.text}), Vec::new()),
        };
        Input::Wire(Pin::new(&self.data_node(node, inputs), "result"))
    }

    /// What stands before the arguments of a call of a value.
    fn action_value(&mut self, call: DataId) -> Input {
        match &self.graph[call].kind {
            Data::Call { receiver: None, name, .. } => self.named_value(name),
            Data::Call { receiver: Some(owner), name, .. } if self.analysis.findings.owners.contains(owner) => {
                let (node, inputs) = self.member_node("get", *owner, &name.text, false);
                Input::Wire(Pin::new(&self.data_node(node, inputs), "value"))
            }
            Data::Call { receiver: Some(base), name, .. } => {
                let base = self.value(*base, false);
                self.field_node(base, name)
            }
            kind => self.value(kind.inputs()[0], false),
        }
    }

    pub(super) fn node_with_bodies(&mut self, node: Value, bodies: &[(String, FlowId)]) {
        let id = self.flow_node(node, Vec::new(), None);
        for (pin, body) in bodies {
            self.open = vec![Pin::new(&id, pin)];
            self.statements(*body);
        }
        self.open = vec![Pin::new(&id, "next")];
    }

    /// Whether there are any that a `continue` in this could leave.
    fn has_cleanups(&self, id: FlowId) -> bool {
        match &self.graph[id].kind {
            Flow::Defer(_) | Flow::Background(_) => true,
            Flow::Block(statements) => statements.iter().any(|&inner| self.has_cleanups(inner)),
            Flow::If { arms, otherwise } => {
                arms.iter().map(|(_, body)| body).chain(otherwise).any(|&inner| self.has_cleanups(inner))
            }
            Flow::Match { arms, .. } => arms.iter().any(|arm| self.has_cleanups(arm.body)),
            _ => false,
        }
    }
}
