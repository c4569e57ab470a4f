//! Flow nodes become a function or an action, a tree's nodes a subtree, and data nodes alone a query.
//!
//! The data nodes that they need go with them, so each is still evaluated just when it was. Only the outputs of flow
//! nodes outside, which nothing inside can change but through a `ref`, become parameters.

use super::boundary::Boundary;
use super::{Made, Subject, data_for, free_name, title};
use crate::document::{Carries, Document, Pin, Wire};
use crate::nodes::{End, Kind, Role, Wiring, homes};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Room for the call, before the `branch` that follows it.
const BRANCH_OFFSET: f64 = 220.0;

struct Extraction<'a> {
    subject: &'a Subject,
    wiring: &'a Wiring<'a>,
    document: Document,
    /// The id that each node has inside. A data node that is needed outside too is copied.
    inside: BTreeMap<usize, String>,
    function: String,
    call: String,
}

pub(crate) fn as_function(subject: &Subject, selected: &[String], name: &str) -> Result<Made, String> {
    subject.refuse_taken(name)?;
    let wiring = &Wiring::new(&subject.document);
    let with_role = |roles: &[Role]| {
        let numbers = selected.iter().filter_map(|id| wiring.number(id));
        BTreeSet::from_iter(numbers.filter(|&node| wiring.nodes[node].role().is_some_and(|role| roles.contains(&role))))
    };
    let flow = with_role(&[Role::Flow, Role::Tree]);
    let boundary = (!flow.is_empty()).then(|| Boundary::around(wiring, flow)).transpose()?;
    let own = boundary
        .as_ref()
        .map_or_else(|| last_of(wiring, &with_role(&[Role::Data])), |boundary| Ok(boundary.nodes.clone()))?;
    let first = boundary.as_ref().map_or(own.first().copied().unwrap_or_default(), |boundary| boundary.first);
    let home = homes(wiring)[first];
    match home.entry.map(|entry| wiring.nodes[entry].type_name()) {
        None => return Err("nothing that runs leads to these nodes".into()),
        Some("scene" | "on_trigger") => {
            return Err("a scene's wires run side by side, which a function's cannot".into());
        }
        _ => {}
    }
    let has = |test: fn(&Kind) -> bool| own.iter().any(|&node| wiring.nodes[node].kind.is_some_and(test));
    let (is_tree, is_query) = (has(|kind| kind.role == Role::Tree), boundary.is_none());
    if is_tree && wiring.nodes[first].flag("bypass") {
        return Err(format!(
            "{} is bypassed, which a subtree's top node cannot show to its parent",
            title(wiring, first)
        ));
    }
    let is_action = !is_tree && has(Kind::takes_time);
    let mut document = subject.document.clone();
    let function = document
        .add(json!({"type": if is_tree { "tree" } else { "function" }, "name": name, "query": is_query,
        "action": is_action, "in": home.script.map(|script| wiring.nodes[script].id), "order": document.next_order()}));
    let caller = [(is_tree, "do"), (is_query, "query"), (is_action, "wait")].into_iter().find(|(is_so, _)| *is_so);
    let call = document.add(json!({"type": caller.map_or("call", |(_, caller)| caller), "name": name}));
    document.place_like(&call, wiring.nodes[first].id, 0.0);

    let mut extraction = Extraction { subject, wiring, document, inside: BTreeMap::new(), function, call };
    extraction.take_with_data(&own);
    let result = extraction.give_result(&own)?;
    extraction.pass_parameters(is_query)?;
    let returns = match &boundary {
        Some(boundary) => extraction.reroute_flow(boundary, result)?,
        None => extraction.end_query(result),
    };
    let Extraction { document, inside, function, call, .. } = extraction;
    Ok(Made {
        document,
        stand_in: call,
        inside: [function].into_iter().chain(inside.into_values()).chain(returns).collect(),
    })
}

/// The one data node whose value the others are for.
fn last_of(wiring: &Wiring<'_>, data: &BTreeSet<usize>) -> Result<BTreeSet<usize>, String> {
    let last = data - &data_for(wiring, data.iter().copied());
    match last.len() {
        0 => Err("select the nodes to go into it, and not only their event or declaration".into()),
        1 => Ok(last),
        count => Err(format!("these nodes give {count} values, and a query gives one")),
    }
}

impl<'a> Extraction<'a> {
    fn take_with_data(&mut self, own: &BTreeSet<usize>) {
        let (wiring, data) = (self.wiring, data_for(self.wiring, own.iter().copied()));
        // What a query's last node needs is needed outside only if there is another way to it.
        let mut shared = BTreeSet::new();
        let mut pending =
            Vec::from_iter((0..wiring.nodes.len()).filter(|node| !own.contains(node) && !data.contains(node)));
        while let Some(node) = pending.pop() {
            let sources = wiring.nodes[node].inputs.iter().map(|link| link.far.node).chain(wiring.referred(node, "of"));
            pending.extend(sources.filter(|source| data.contains(source) && shared.insert(*source)));
        }
        for &node in own.union(&data) {
            let copy = shared.contains(&node).then(|| self.document.add(wiring.nodes[node].fields.clone().into()));
            self.inside.insert(node, copy.unwrap_or(wiring.nodes[node].id.into()));
        }
        for (&node, id) in &self.inside {
            for link in &wiring.nodes[node].inputs {
                let far = wiring.nodes[link.far.node].id;
                let wire = |from: &str| Wire {
                    carries: Carries::Data,
                    from: Pin::new(from, link.far.pin),
                    to: Pin::new(id, link.pin),
                };
                let fields = self.document.wires.remove(&wire(far)).unwrap_or_default();
                self.document.wires.insert(wire(self.inside.get(&link.far.node).map_or(far, |id| id)), fields);
            }
            let other = wiring.referred(node, "of").and_then(|other| self.inside.get(&other));
            other.into_iter().for_each(|other| self.document.set_fields(id, json!({"of": other})));
        }
    }

    /// The output that a `get` or `set` names with no wire.
    fn named_output(&self, node: usize) -> Option<End<'a>> {
        let giver = self
            .wiring
            .referred(node, "of")
            .filter(|_| self.wiring.nodes[node].is("get") || self.wiring.nodes[node].is("set"))?;
        let kind = self.wiring.nodes[giver].kind.filter(|kind| kind.name != "embed")?;
        Some(End { node: giver, pin: self.wiring.nodes[node].text("name").or(kind.outputs.names().next())? })
    }

    /// Makes the readers outside read the call, and gives the output that they did read.
    fn give_result(&mut self, own: &BTreeSet<usize>) -> Result<Option<Pin>, String> {
        let (wiring, mut read) = (self.wiring, Vec::new());
        let stays = |node: &usize| self.inside.get(node).is_none_or(|id| id != wiring.nodes[*node].id);
        for reader in (0..wiring.nodes.len()).filter(stays) {
            for link in wiring.nodes[reader].inputs.iter().filter(|link| own.contains(&link.far.node)) {
                let to = Pin::new(wiring.nodes[reader].id, link.pin);
                self.document.wires.retain(|wire, _| wire.carries == Carries::Flow || wire.to != to);
                self.document.connect(Carries::Data, Pin::new(&self.call, "result"), to);
                read.push(link.far);
            }
            if let Some(output) = self.named_output(reader).filter(|output| own.contains(&output.node)) {
                self.document.set_fields(wiring.nodes[reader].id, json!({"of": self.call, "name": null}));
                read.push(output);
            }
        }
        let Some(&output) = read.first() else { return Ok(None) };
        if let Some(other) = read.iter().find(|other| **other != output) {
            let (one, other) = (title(wiring, output.node), title(wiring, other.node));
            return Err(format!("values from both {one} and {other} are used outside, and a function gives one"));
        }
        if wiring.nodes[output.node].is("locate") {
            return Err(format!("the place that {} finds is used outside", title(wiring, output.node)));
        }
        self.document.set_fields(&self.function, json!({"returns": self.subject.type_of(wiring, output)?}));
        Ok(Some(Pin::new(wiring.nodes[output.node].id, output.pin)))
    }

    fn pass_parameters(&mut self, is_query: bool) -> Result<(), String> {
        let (wiring, mut passed) = (self.wiring, Vec::<(End<'a>, Value)>::new());
        let comes_from_flow = |End { node, pin }: End<'_>| {
            let giver = &wiring.nodes[node];
            let has_flow = |(member, _): (&str, &str)| giver.is_entered_at(member) || giver.target(member).is_some();
            matches!(giver.role(), Some(Role::Entry | Role::Flow | Role::Tree))
                || giver.is("embed") && pin.split_once('.').is_some_and(has_flow)
        };
        for (node, id) in self.inside.clone() {
            let wired = wiring.nodes[node].inputs.iter().map(|link| (link.far, Some(link.pin)));
            for (source, pin) in wired.chain(self.named_output(node).map(|output| (output, None))) {
                if self.inside.contains_key(&source.node) || !comes_from_flow(source) {
                    continue;
                }
                let (giver, from) = (&wiring.nodes[source.node], Pin::new(wiring.nodes[source.node].id, source.pin));
                let known = passed.iter().position(|(known, _)| *known == source).unwrap_or(passed.len());
                if known == passed.len() {
                    let label = giver.text("name").filter(|_| {
                        giver.role() != Some(Role::Entry) && matches!(source.pin, "value" | "index" | "item")
                    });
                    let is_taken = |name: &str| {
                        self.subject.names.contains(name) || passed.iter().any(|(_, param)| param["name"] == name)
                    };
                    let name = free_name(label.or(source.pin.rsplit('.').next()).unwrap_or_default(), is_taken);
                    let mut param = json!({"name": name, "as": self.subject.type_of(wiring, source)?});
                    let is_ref =
                        giver.list("params").iter().any(|param| param["name"] == source.pin && param["ref"] == true);
                    if !is_query && (is_ref || giver.is("locate") || giver.is("local")) {
                        param["ref"] = true.into();
                    }
                    self.document.connect(Carries::Data, from.clone(), Pin::new(&self.call, &name));
                    passed.push((source, param));
                }
                let name = passed[known].1["name"].as_str().unwrap_or_default();
                match pin.map(|pin| Pin::new(&id, pin)) {
                    Some(to) => {
                        self.document.wires.remove(&Wire { carries: Carries::Data, from, to: to.clone() });
                        self.document.connect(Carries::Data, Pin::new(&self.function, name), to);
                    }
                    None => self.document.set_fields(&id, json!({"of": self.function, "name": name})),
                }
            }
        }
        let params = Vec::from_iter(passed.into_iter().map(|(_, param)| param));
        self.document.set_fields(&self.function, json!({"params": (!params.is_empty()).then_some(params)}));
        Ok(())
    }

    /// These two give the `return` nodes that they add. With two outcomes, the function says whether it was the first.
    fn reroute_flow(&mut self, boundary: &Boundary<'_>, result: Option<Pin>) -> Result<Vec<String>, String> {
        let pin = |End { node, pin }: End<'_>| Pin::new(self.wiring.nodes[node].id, pin);
        let is_inside = |pin: &Pin| self.wiring.number(&pin.node).is_some_and(|node| boundary.nodes.contains(&node));
        let (document, is_forked) = (&mut self.document, boundary.outcomes.len() == 2);
        if is_forked && result.is_some() {
            return Err(
                "flow leaves these nodes in two ways and a value is used outside, and a function gives one of the two"
                    .into(),
            );
        }
        document.rewire(|wire| match (wire.carries, is_inside(&wire.from), is_inside(&wire.to)) {
            (Carries::Flow, false, true) => Some(Wire { to: Pin::new(&self.call, "in"), ..wire }),
            (Carries::Flow, true, false) => None,
            _ => Some(wire),
        });
        document.connect(Carries::Flow, Pin::new(&self.function, "next"), pin(End { node: boundary.first, pin: "in" }));
        let mut ways_on = vec![Pin::new(&self.call, "next")];
        if is_forked {
            let branch = document.add(json!({"type": "branch"}));
            document.place_like(&branch, &self.call, BRANCH_OFFSET);
            document.set_fields(&self.function, json!({"returns": "bool"}));
            document.connect(Carries::Flow, ways_on.remove(0), Pin::new(&branch, "in"));
            document.connect(Carries::Data, Pin::new(&self.call, "result"), Pin::new(&branch, "condition"));
            ways_on = vec![Pin::new(&branch, "then"), Pin::new(&branch, "else")];
        }
        for (way, outcome) in ways_on.into_iter().zip(&boundary.outcomes) {
            outcome.iter().for_each(|&target| document.connect(Carries::Flow, way.clone(), pin(target)));
        }
        let mut returns = BTreeMap::new();
        // In a body, flow that stopped would start the next pass.
        for exit in boundary.exits.iter().filter(|exit| is_forked || result.is_some() || exit.is_in_body) {
            let node = json!({"type": "return", "values": is_forked.then(|| json!({"value": exit.outcome == 0}))});
            let id = returns.entry(exit.outcome).or_insert_with(|| document.add(node));
            result.iter().for_each(|result| document.connect(Carries::Data, result.clone(), Pin::new(id, "value")));
            document.connect(Carries::Flow, pin(exit.from), Pin::new(id, "in"));
        }
        Ok(returns.into_values().collect())
    }

    fn end_query(&mut self, result: Option<Pin>) -> Vec<String> {
        let id = self.document.add(json!({"type": "return"}));
        self.document.connect(Carries::Flow, Pin::new(&self.function, "next"), Pin::new(&id, "in"));
        result.into_iter().for_each(|result| self.document.connect(Carries::Data, result, Pin::new(&id, "value")));
        vec![id]
    }
}
