//! Expressions as data nodes.

use super::{Converter, Input, Inputs, named};
use crate::check::CallKind;
use crate::compile::Analysis;
use crate::document::Pin;
use crate::graph::{Argument, Binary, Data, DataId, Passing, TextPart, Unary, Word};
use crate::nodes::{Kind, Literal};
use serde_json::{Value, json};
use std::collections::HashSet;

/// An expression that can stand on a pin.
pub(crate) fn literal(analysis: &Analysis, id: DataId) -> Option<Literal> {
    let graph = &analysis.graph;
    Some(match &graph[id].kind {
        Data::Whole(value) => Literal::Whole(*value),
        Data::Decimal(value) => Literal::Decimal(*value),
        Data::Bool(value) => Literal::Bool(*value),
        Data::None => Literal::None,
        Data::Reference(path) => Literal::Object(path.clone()),
        Data::Pin(source) => literal(analysis, *source)?,
        Data::Text(parts) => match &parts[..] {
            [] => Literal::Text(String::new()),
            [TextPart::Literal(text)] => Literal::Text(text.clone()),
            _ => return None,
        },
        Data::Unary(Unary::Negate, number) => match graph[*number].kind {
            Data::Whole(value) => Literal::Whole(-value),
            Data::Decimal(value) => Literal::Decimal(-value),
            _ => return None,
        },
        Data::Member(owner, variant) if analysis.findings.variants.contains(&variant.origin) => {
            let Data::Name(owner) = &graph[*owner].kind else { return None };
            Literal::Variant(owner.text.clone(), variant.text.clone())
        }
        _ => return None,
    })
}

impl<'a> Converter<'a> {
    /// An expression's nodes. If it is before an effect, its parts are fixed now, but the whole is not.
    pub(super) fn nodes(&mut self, id: DataId, is_before_effect: bool) -> Input {
        self.nesting += 1;
        let input = self.expression(id, is_before_effect);
        self.nesting -= 1;
        input
    }

    fn expression(&mut self, id: DataId, is_before_effect: bool) -> Input {
        if let Some(literal) = literal(self.analysis, id) {
            return Input::Value(literal.written());
        }
        let kind = &self.graph[id].kind;
        let operands = |converter: &mut Self| converter.operands(&kind.inputs(), is_before_effect);
        let (node_type, inputs) = match kind {
            Data::Name(name) => return self.named_value(name),
            Data::SelfObject => {
                return Input::Wire(Pin::new(&self.data_node(json!({"type": "self"}), Vec::new()), "value"));
            }
            Data::Call { .. } => return self.call(id, is_before_effect, false),
            Data::Wait(call) => return self.wait(*call),
            Data::Text(parts) => return self.format(parts, is_before_effect),
            Data::Member(base, name) if self.analysis.findings.owners.contains(base) => {
                let (node, inputs) = self.member_node("get", *base, &name.text, is_before_effect);
                return Input::Wire(Pin::new(&self.data_node(node, inputs), "value"));
            }
            Data::Member(base, name) => {
                let base = self.value(*base, is_before_effect);
                return self.field_node(base, name);
            }
            Data::Index(items, index) => {
                let is_before_index_effect = self.has_effect(*index);
                let items = self.in_place(*items, is_before_effect || is_before_index_effect);
                ("index", named(["items", "index"], [items, self.value(*index, is_before_effect)]))
            }
            Data::Binary(Binary::And | Binary::Or, ..) | Data::Choice(_) => return self.choice(id),
            Data::Binary(operator, ..) => (Kind::name_of_binary(*operator), named(["a", "b"], operands(self))),
            Data::Unary(operator, _) => (Kind::name_of_unary(*operator), named(["a"], operands(self))),
            Data::Repeat { .. } => ("repeat", named(["item", "count"], operands(self))),
            _ => ("array", (0..).map(|position: u32| position.to_string()).zip(operands(self)).collect()),
        };
        self.operator_node(node_type, inputs)
    }

    pub(super) fn operator_node(&mut self, node_type: &str, inputs: Inputs) -> Input {
        Input::Wire(Pin::new(&self.data_node(json!({"type": node_type}), inputs), "result"))
    }

    pub(super) fn field_node(&mut self, base: Input, name: &Word) -> Input {
        let node = self.data_node(json!({"type": "field", "name": name.text}), named(["value"], [base]));
        Input::Wire(Pin::new(&node, "result"))
    }

    /// A `get` or `set` node for a name. What another file declares has no id here.
    pub(super) fn reference(&self, node_type: &str, name: &Word) -> Value {
        match self.meaning(&name.text) {
            Some(meaning) => {
                json!({"type": node_type, "of": meaning.output.node, "name": meaning.needs_name.then_some(&meaning.output.name)})
            }
            None => json!({"type": node_type, "name": name.text}),
        }
    }

    /// Only what goes straight from one flow node to the next comes by wire, so that no wire is long.
    pub(super) fn named_value(&mut self, name: &Word) -> Input {
        let is_just_before =
            |output: &&Pin| matches!(&self.open[..], [only] if only.node == output.node && self.nesting == 1);
        let near = self.meaning(&name.text).map(|meaning| &meaning.output).filter(is_just_before).cloned();
        Input::Wire(near.unwrap_or_else(|| Pin::new(&self.data_node(self.reference("get", name), Vec::new()), "value")))
    }

    /// A node for a member of an embed, or of an instance on an object.
    pub(super) fn member_node(
        &mut self,
        node_type: &str,
        owner: DataId,
        path: &str,
        is_before_effect: bool,
    ) -> (Value, Inputs) {
        match &self.graph[owner].kind {
            Data::Member(outer, embed) => {
                self.member_node(node_type, *outer, &format!("{}.{path}", embed.text), is_before_effect)
            }
            Data::Call { name, args, .. } => {
                let object = args.first().map(|object| self.value(object.value, is_before_effect));
                (json!({"type": node_type, "script": name.text, "name": path}), named(["on"], object))
            }
            kind => {
                let embed = if let Data::Name(name) = kind { self.meaning(&name.text) } else { None };
                (json!({"type": node_type, "of": embed.map(|embed| &embed.output.node), "name": path}), Vec::new())
            }
        }
    }

    pub(super) fn call(&mut self, id: DataId, is_before_effect: bool, is_statement: bool) -> Input {
        let Data::Call { receiver, name, args } = &self.graph[id].kind else { return Input::Value(Value::Null) };
        let kind = self.analysis.findings.calls.get(&self.graph[id].origin).copied();
        if kind == Some(CallKind::TestsState) {
            return self.in_state(*receiver, args, is_before_effect);
        }
        let is_flow = is_statement || kind == Some(CallKind::Changes);
        let node_type = if is_flow {
            "call"
        } else if kind.is_some() {
            "make"
        } else {
            "query"
        };
        let is_before_effect = is_before_effect && !is_flow;
        let is_receiver_first = is_before_effect || args.iter().any(|arg| self.has_effect(arg.value));
        let (mut node, mut inputs) = match *receiver {
            None => (json!({"type": node_type, "name": name.text}), Vec::new()),
            Some(owner) if self.analysis.findings.owners.contains(&owner) => {
                self.member_node(node_type, owner, &name.text, is_receiver_first)
            }
            Some(items) if kind.is_some() => {
                (json!({"type": name.text}), named(["items"], [self.place(items, is_receiver_first)]))
            }
            Some(_) if is_statement => {
                let inputs = named(["value"], [self.call(id, false, false)]);
                return Input::Wire(Pin::new(&self.flow_node(json!({"type": "let"}), inputs, Some("next")), "value"));
            }
            Some(items) => (json!({"type": name.text}), named(["items"], [self.in_place(items, is_receiver_first)])),
        };
        inputs.extend(self.arguments(args, is_before_effect, &mut node));
        let id = if is_flow { self.flow_node(node, inputs, Some("next")) } else { self.data_node(node, inputs) };
        Input::Wire(Pin::new(&id, "result"))
    }

    /// Arguments as pins. Where their order is not that of the parameters and could matter, the node is told it.
    pub(super) fn arguments(&mut self, args: &[Argument], is_before_effect: bool, node: &mut Value) -> Inputs {
        let (findings, last_effect) =
            (&self.analysis.findings, args.iter().rposition(|arg| self.has_effect(arg.value)));
        let (mut inputs, mut order) = (Inputs::new(), Vec::new());
        for (turn, arg) in args.iter().enumerate() {
            let is_before_effect = is_before_effect || Some(turn) < last_effect;
            let (position, pin) = findings.parameters.get(&arg.value).cloned().unwrap_or_default();
            let input = match arg.passing {
                Passing::Ref => self.place(arg.value, is_before_effect),
                _ => self.value(arg.value, is_before_effect),
            };
            // Even reading a variable can be noticed: a large one costs budget, and a string may be cut.
            order.extend(matches!(input, Input::Wire(_)).then(|| (position, pin.clone())));
            inputs.push((pin, input));
        }
        if !order.is_sorted() {
            node["evaluate"] = order.into_iter().map(|(_, pin)| pin).collect();
        }
        inputs
    }

    fn format(&mut self, parts: &[TextPart], is_before_effect: bool) -> Input {
        let (mut text, mut pins, mut values, mut taken) = (String::new(), Vec::new(), Vec::new(), HashSet::new());
        for part in parts {
            match part {
                TextPart::Literal(literal) => text += &literal.replace('{', "{{").replace('}', "}}"),
                TextPart::Value { value, decimals } => {
                    let name = match &self.graph[*value].kind {
                        Data::Name(name) | Data::Member(_, name) | Data::Call { name, .. } => Some(&name.text),
                        _ => None,
                    };
                    let pin = name.filter(|name| taken.insert(*name)).cloned().unwrap_or(pins.len().to_string());
                    text += &decimals.map_or(format!("{{{pin}}}"), |decimals| format!("{{{pin}:.{decimals}}}"));
                    pins.push(pin);
                    values.push(*value);
                }
            }
        }
        let inputs = pins.into_iter().zip(self.operands(&values, is_before_effect)).collect();
        Input::Wire(Pin::new(&self.data_node(json!({"type": "format", "text": text}), inputs), "result"))
    }
}
