//! Statements as flow nodes.

use super::{Converter, Input, Inputs, named};
use crate::document::Pin;
use crate::graph::{Arithmetic, Arm, Binary, Data, DataId, Declaration, Flow, FlowId, Word};
use crate::nodes::Kind;
use crate::source::Origin;
use serde_json::{Value, json};
use std::collections::HashSet;

/// How much of a statement its nodes' ids follow from, and of a pattern its pin's name.
const MAX_ID_SOURCE: usize = 200;
const MAX_CASE_NAME: usize = 32;

impl<'a> Converter<'a> {
    pub(super) fn statement(&mut self, id: FlowId) {
        let (kind, origin) = (&self.graph[id].kind, self.graph[id].origin);
        if let Flow::Block(_) = kind {
            return self.block(id);
        }
        self.start_statement(origin);
        match kind {
            Flow::Declare { kind, name, variable } => {
                let node_type = if *kind == Declaration::Var { "local" } else { "let" };
                let mut node = json!({"type": node_type, "name": name.text, "const": *kind == Declaration::Const});
                let inputs = self.variable(variable, &mut node);
                let id = self.flow_node(node, inputs, Some("next"));
                self.bind_local(&name.text, &id, "value", false);
            }
            Flow::Assign { target, operator, value } => self.assignment(*target, *operator, *value),
            Flow::Call(call) => match self.graph[*call].kind {
                Data::Wait(call) => _ = self.wait(call),
                _ => _ = self.call(*call, false, true),
            },
            Flow::If { arms, otherwise } => self.if_chain(arms, *otherwise),
            Flow::While { condition, body } => self.while_loop(*condition, *body),
            Flow::ForRange { name, range, body } => {
                let bounds: Vec<DataId> = [range.from, range.to].into_iter().chain(range.step).collect();
                let inputs = named(["from", "to", "step"], self.operands(&bounds, false));
                let node = json!({"type": "for_range", "name": name.text, "inclusive": range.inclusive});
                self.for_loop(node, inputs, (name, "index"), *body);
            }
            Flow::ForEach { name, items, body } => {
                let inputs = named(["items"], [self.value(*items, false)]);
                self.for_loop(json!({"type": "for_each", "name": name.text}), inputs, (name, "item"), *body);
            }
            Flow::Match { value, arms } => self.match_arms("match", *value, arms, origin),
            Flow::Tree(node) => self.tree_node(node, origin),
            Flow::Break => self.simple("break", "", None, None),
            Flow::Continue => match self.loops.last_mut() {
                Some(Some(retested)) => retested.append(&mut self.open),
                _ => self.simple("continue", "", None, None),
            },
            Flow::Return(value) => self.simple("return", "value", *value, None),
            Flow::WaitUntil(condition) => self.simple("wait_until", "condition", Some(*condition), Some("next")),
            Flow::Emit { event: name, args, to: object } | Flow::Spawn { script: name, args, on: object } => {
                let (node_type, pin) =
                    if matches!(kind, Flow::Emit { .. }) { ("emit", "to object") } else { ("spawn", "on") };
                let mut node = json!({"type": node_type, "name": name.text});
                let is_before_effect = object.is_some_and(|object| self.has_effect(object));
                let mut inputs = self.arguments(args, is_before_effect, &mut node);
                inputs.extend(named([pin], object.map(|object| self.value(object, false))));
                self.flow_node(node, inputs, Some("next"));
            }
            Flow::Despawn { script, on } => {
                let inputs = named(["on"], on.map(|on| self.value(on, false)));
                self.flow_node(
                    json!({"type": "despawn", "name": script.as_ref().map(|name| &name.text)}),
                    inputs,
                    Some("next"),
                );
            }
            _ => self.timed_statement(kind),
        }
    }

    /// The statements of a block, or one alone.
    pub(super) fn statements(&mut self, id: FlowId) {
        self.scoped(|converter| match &converter.graph[id].kind {
            Flow::Block(statements) => statements.iter().for_each(|&statement| converter.statement(statement)),
            _ => converter.statement(id),
        });
    }

    fn start_statement(&mut self, origin: Origin) {
        let first_line = self.source(origin).chars().take(MAX_ID_SOURCE).take_while(|next| !matches!(next, '\n' | '{'));
        self.id_source[1] = first_line.filter(|next| !next.is_whitespace()).collect();
        self.statement = origin;
        self.take_comments_to_line_of(origin.start);
    }

    pub(super) fn simple(&mut self, node_type: &str, pin: &str, value: Option<DataId>, exit: Option<&str>) {
        let inputs = named([pin], value.map(|value| self.value(value, false)));
        self.flow_node(json!({"type": node_type}), inputs, exit);
    }

    fn assignment(&mut self, target: DataId, operator: Option<Arithmetic>, value: DataId) {
        let (is_before_effect, mut inputs) = (self.has_effect(value), Inputs::new());
        let mut node = match &self.graph[target].kind {
            Data::Name(name) => self.reference("set", name),
            _ => {
                let is_waited_for = matches!(self.graph[value].kind, Data::Wait(_));
                let place =
                    if is_waited_for { self.in_place(target, true) } else { self.place(target, is_before_effect) };
                inputs = named(["target"], [place]);
                json!({"type": "set"})
            }
        };
        let value = match operator.map(|operator| Kind::name_of_binary(Binary::Arithmetic(operator))) {
            // The left side is read before the right side runs.
            Some(operator) if is_before_effect => {
                let place = inputs.first().map(|(_, place)| place.clone()).unwrap_or_else(|| self.value(target, false));
                let sides = [self.kept(place, target), self.value(value, false)];
                self.operator_node(operator, named(["a", "b"], sides))
            }
            operator => {
                node["operator"] = json!(operator);
                self.value(value, false)
            }
        };
        inputs.push(("value".into(), value));
        self.flow_node(node, inputs, Some("next"));
    }

    fn if_chain(&mut self, arms: &[(DataId, FlowId)], otherwise: Option<FlowId>) {
        let mut after = Vec::new();
        for (position, &(condition, body)) in arms.iter().enumerate() {
            if position > 0 {
                self.start_statement(self.graph[condition].origin);
            }
            let inputs = named(["condition"], [self.value(condition, false)]);
            let branch = self.flow_node(json!({"type": "branch"}), inputs, Some("then"));
            self.statement(body);
            after.extend(std::mem::replace(&mut self.open, vec![Pin::new(&branch, "else")]));
        }
        otherwise.into_iter().for_each(|body| self.statement(body));
        self.open.extend(after);
    }

    /// A condition that calls a `fn` is kept in a variable, which is set before the loop and after each pass.
    fn while_loop(&mut self, condition: DataId, body: FlowId) {
        let mut test = self.value(condition, false);
        let variable = self.has_effect(condition).then(|| {
            let variable = self.flow_node(
                json!({"type": "local", "name": "goes_on"}),
                named(["value"], [test.clone()]),
                Some("next"),
            );
            test = Input::Wire(Pin::new(&variable, "value"));
            variable
        });
        let node = self.flow_node(json!({"type": "while"}), named(["condition"], [test]), Some("body"));
        self.loops.push(variable.as_ref().map(|_| Vec::new()));
        match variable {
            Some(_) => self.retested_body(body),
            None => self.statements(body),
        }
        self.open.extend(self.loops.pop().flatten().into_iter().flatten());
        if let Some(variable) = variable.filter(|_| !self.open.is_empty()) {
            let inputs = named(["value"], [self.value(condition, false)]);
            self.flow_node(json!({"type": "set", "of": variable}), inputs, None);
        }
        self.open = vec![Pin::new(&node, "done")];
    }

    fn for_loop(&mut self, node: Value, inputs: Inputs, (name, pin): (&'a Word, &str), body: FlowId) {
        let node = self.flow_node(node, inputs, Some("body"));
        self.loops.push(None);
        self.scoped(|converter| {
            converter.bind_local(&name.text, &node, pin, false);
            converter.statements(body);
        });
        self.loops.pop();
        self.open = vec![Pin::new(&node, "done")];
    }

    pub(super) fn match_arms(&mut self, node_type: &str, value: DataId, arms: &'a [Arm], origin: Origin) {
        let (mut inputs, mut taken) =
            (named(["value"], [self.value(value, false)]), HashSet::from(["value", "else"].map(String::from)));
        let (mut cases_by_arm, mut has_else) = (Vec::new(), false);
        for arm in arms {
            let mut cases = Vec::new();
            for pattern in arm.patterns.iter().filter(|_| !has_else).flatten() {
                let text = self.source(self.graph[*pattern].origin).chars().take(MAX_CASE_NAME);
                let mut case: String = text.map(|next| if next.is_whitespace() { ' ' } else { next }).collect();
                while !taken.insert(case.clone()) {
                    case += &format!(" {}", taken.len());
                }
                inputs.push((case.clone(), self.value(*pattern, false)));
                cases.push(case);
            }
            if arm.patterns.contains(&None) && !std::mem::replace(&mut has_else, true) {
                cases.push("else".into());
            }
            cases_by_arm.push(cases);
        }
        let node = self.flow_node(json!({"type": node_type, "cases": cases_by_arm.concat()}), inputs, None);
        let falls_through = !has_else && !self.analysis.findings.complete_matches.contains(&origin);
        let mut after = Vec::from_iter(falls_through.then(|| Pin::new(&node, "else")));
        for (arm, cases) in arms.iter().zip(cases_by_arm) {
            self.open = cases.iter().map(|case| Pin::new(&node, case)).collect();
            self.block(arm.body);
            after.append(&mut self.open);
        }
        self.open = after;
    }
}
