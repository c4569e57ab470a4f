//! Keeping text's order of evaluation where an expression has an *effect*: a call that changes things.
//!
//! The effect becomes a flow node of its own, so whatever text evaluates before it must be fixed before that node.

use super::{Converter, Input, named};
use crate::check::CallKind;
use crate::document::Pin;
use crate::graph::{Binary, Data, DataId};
use crate::nodes::Kind;
use serde_json::{Value, json};

impl Converter<'_> {
    pub(super) fn has_effect(&mut self, id: DataId) -> bool {
        if let Some(&known) = self.effects.get(&id) {
            return known;
        }
        let node = &self.graph[id];
        let has_effect = self.analysis.findings.calls.get(&node.origin) == Some(&CallKind::Changes)
            || matches!(node.kind, Data::Wait(_))
            || node.kind.inputs().into_iter().any(|input| self.has_effect(input));
        *self.effects.entry(id).or_insert(has_effect)
    }

    pub(super) fn is_stable(&self, id: DataId) -> bool {
        self.analysis.findings.values.get(&self.graph[id].origin).is_some_and(|&(_, is_stable)| is_stable)
    }

    pub(super) fn value(&mut self, id: DataId, is_before_effect: bool) -> Input {
        // Text that is joined into other text has no type of its own, so its parts are kept instead.
        let has_type = self.analysis.findings.values.contains_key(&self.graph[id].origin);
        match self.nodes(id, is_before_effect && !has_type) {
            input @ Input::Wire(_) if is_before_effect && has_type && !self.is_stable(id) => self.kept(input, id),
            input => input,
        }
    }

    pub(super) fn operands(&mut self, ids: &[DataId], is_before_effect: bool) -> Vec<Input> {
        let last_effect = ids.iter().rposition(|&id| self.has_effect(id));
        ids.iter().enumerate().map(|(turn, &id)| self.value(id, is_before_effect || Some(turn) < last_effect)).collect()
    }

    /// An expression's value as it is now, in the type that it was given.
    pub(super) fn kept(&mut self, input: Input, id: DataId) -> Input {
        let node = json!({"type": "let", "as": self.type_of(id)});
        Input::Wire(Pin::new(&self.flow_node(node, named(["value"], [input]), Some("next")), "value"))
    }

    /// A variable or a part of one, with its indexes fixed now and its contents read later.
    pub(super) fn in_place(&mut self, id: DataId, is_before_effect: bool) -> Input {
        let owners = &self.analysis.findings.owners;
        match &self.graph[id].kind {
            Data::Member(base, _) if owners.contains(base) && !self.is_remote(*base) => self.nodes(id, false),
            Data::Member(base, name) if !owners.contains(base) && !self.is_stable(id) => {
                let base = self.in_place(*base, is_before_effect);
                self.field_node(base, name)
            }
            Data::Name(_) | Data::Index(..) => self.nodes(id, is_before_effect),
            _ => self.value(id, is_before_effect),
        }
    }

    /// Something to change. An index is checked before the effect, as text does.
    pub(super) fn place(&mut self, id: DataId, is_before_effect: bool) -> Input {
        let (place, mut part) = (self.nodes(id, false), id);
        while let Data::Member(base, _) = self.graph[part].kind {
            part = base;
        }
        if !is_before_effect || !matches!(self.graph[part].kind, Data::Index(..)) {
            return place;
        }
        Input::Wire(Pin::new(
            &self.flow_node(json!({"type": "locate"}), named(["target"], [place]), Some("next")),
            "value",
        ))
    }

    /// `&&`, `||` or `?:`. An effect in a part that may be skipped needs a branch, and a variable for the outcome.
    pub(super) fn choice(&mut self, id: DataId) -> Input {
        let (kind, parts) = (&self.graph[id].kind, self.graph[id].kind.inputs());
        let operator = if let Data::Binary(operator, ..) = kind { Some(*operator) } else { None };
        if !parts[1..].iter().any(|&part| self.has_effect(part)) {
            let inputs = self.operands(&parts, false);
            return match operator {
                Some(operator) => self.operator_node(Kind::name_of_binary(operator), named(["a", "b"], inputs)),
                None => self.operator_node("select", named(["condition", "then", "else"], inputs)),
            };
        }
        let outcomes = match operator {
            Some(Binary::And) => [Some(parts[1]), None],
            Some(_) => [None, Some(parts[1])],
            None => [Some(parts[1]), Some(parts[2])],
        };
        let condition = named(["condition"], [self.value(parts[0], false)]);
        let unless_set = named(["value"], operator.map(|operator| Input::Value(json!(operator == Binary::Or))));
        let variable = json!({"type": "local", "name": "outcome", "as": self.type_of(parts[1])});
        let variable = self.flow_node(variable, unless_set, Some("next"));
        let (branch, mut after) = (self.flow_node(json!({"type": "branch"}), condition, None), Vec::new());
        for (exit, outcome) in ["then", "else"].into_iter().zip(outcomes) {
            self.open = vec![Pin::new(&branch, exit)];
            if let Some(outcome) = outcome {
                let inputs = named(["value"], [self.value(outcome, false)]);
                self.flow_node(json!({"type": "set", "of": variable}), inputs, Some("next"));
            }
            after.append(&mut self.open);
        }
        self.open = after;
        Input::Wire(Pin::new(&variable, "value"))
    }

    fn type_of(&self, id: DataId) -> Value {
        let found = self.analysis.findings.values.get(&self.graph[id].origin);
        // No type can be written for text that is always empty, and any string holds it.
        json!(found.map(|&(ty, _)| self.analysis.types.name(ty).replace("string<0>", "string<1>")))
    }

    fn is_remote(&self, owner: DataId) -> bool {
        match self.graph[owner].kind {
            Data::Member(outer, _) => self.is_remote(outer),
            ref kind => matches!(kind, Data::Call { .. }),
        }
    }
}
