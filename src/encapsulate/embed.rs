//! Handlers and functions move to a script of their own, with the members that they use, and an embed takes their place.

use super::{Made, Subject, as_function, data_for, free_name, title};
use crate::document::{Carries, Document, Pin, Wire};
use crate::nodes::{End, Home, Kind, Role, Wiring, homes};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Members of one script.
struct Members<'a> {
    wiring: &'a Wiring<'a>,
    script: usize,
    /// In program order.
    all: Vec<usize>,
    moved: BTreeSet<usize>,
    /// The script keeps these, and hands them on.
    params: BTreeSet<usize>,
    /// The moved members, and all that they lead to or need.
    nodes: BTreeSet<usize>,
}

/// Nodes with no event or function among them are made a function first, which `check` is asked about.
pub(crate) fn as_embed(
    subject: &Subject,
    selected: &[String],
    name: &str,
    check: &dyn Fn(&Document) -> Result<Subject, String>,
) -> Result<Made, String> {
    subject.refuse_taken(name)?;
    let (wiring, own_name) = (
        &Wiring::new(&subject.document),
        free_name(&in_lower_case(name), |free| free == name || subject.names.contains(free)),
    );
    let numbers = Vec::from_iter(selected.iter().filter_map(|id| wiring.number(id)));
    if !numbers.iter().any(|&node| wiring.nodes[node].role() == Some(Role::Entry)) {
        let function = as_function(
            subject,
            selected,
            &free_name(&format!("run_{own_name}"), |free| subject.names.contains(free)),
        )?;
        let made = as_embed(&check(&function.document)?, &function.inside[..1], name, check)?;
        let mut document = made.document;
        let place = function.document.layout.get(&function.stand_in).and_then(|place| place.get("y")?.as_i64());
        document.place_like(&made.stand_in, &function.stand_in, 0.0);
        document.layout.entry(made.stand_in.clone()).and_modify(|own| own["y"] = (place.unwrap_or(0) + 120).into());
        return Ok(Made { document, ..made });
    }
    let (members, mut document) = (Members::starting_from(wiring, &numbers)?, subject.document.clone());
    let script = document.add(json!({"type": "script", "name": name, "order": document.next_order()}));
    let embed =
        document.add(json!({"type": "embed", "name": own_name, "script": name, "in": wiring.nodes[members.script].id}));
    let anchor = members.place(&mut document, &embed)?;
    document.place_like(&embed, wiring.nodes[anchor].id, 0.0);
    members.moved.iter().for_each(|&member| document.set_fields(wiring.nodes[member].id, json!({"in": script})));
    let mut inside = Vec::from_iter(
        [script.clone()].into_iter().chain(members.nodes.iter().map(|&node| wiring.nodes[node].id.into())),
    );
    for &param in &members.params {
        let (outer, ty) = (&wiring.nodes[param], subject.type_of(wiring, End { node: param, pin: "value" })?);
        let inner =
            inside.push_mut(document.add(json!({"type": "param", "name": outer.text("name"), "as": ty, "in": script})));
        for &reader in members.nodes.iter().filter(|&&node| wiring.referred(node, "of") == Some(param)) {
            document.set_fields(wiring.nodes[reader].id, json!({"of": inner}));
        }
        document.rewire(|wire| match wire.from.node == outer.id && members.holds(&wire.to) {
            true => Some(Wire { from: Pin::new(inner, "value"), ..wire }),
            false => Some(wire),
        });
        document.connect(
            Carries::Data,
            Pin::new(outer.id, "value"),
            Pin::new(&embed, outer.text("name").unwrap_or_default()),
        );
    }
    members.lead_others_to(&mut document, &embed, &own_name)?;
    Ok(Made { document, stand_in: embed, inside })
}

fn in_lower_case(name: &str) -> String {
    let word = |(at, letter): (usize, char)| {
        format!("{}{}", if at > 0 && letter.is_uppercase() { "_" } else { "" }, letter.to_lowercase())
    };
    name.chars().enumerate().map(word).collect()
}

impl<'a> Members<'a> {
    fn starting_from(wiring: &'a Wiring<'a>, selected: &[usize]) -> Result<Members<'a>, String> {
        let is_seed = |node: &usize| {
            matches!(wiring.nodes[*node].type_name(), "on" | "function" | "tree" | "var" | "const" | "embed")
        };
        let mut pending = Vec::from_iter(selected.iter().copied().filter(is_seed));
        let owners = BTreeSet::from_iter(pending.iter().map(|&member| wiring.script_of(member)));
        let [Some(script)] = Vec::from_iter(owners)[..] else {
            return Err("only the handlers and functions of one script, outside its states, can become an embed".into());
        };
        let all = wiring.declarations().remove(&Some(script)).unwrap_or_default();
        let mut members =
            Members { wiring, script, all, moved: BTreeSet::new(), params: BTreeSet::new(), nodes: BTreeSet::new() };
        while let Some(member) = pending.pop() {
            let why = match wiring.nodes[member].type_name() {
                "param" => {
                    members.params.insert(member);
                    continue;
                }
                "event" | "state" => "belongs to the script as a whole",
                _ if wiring.nodes[member].flag("saved") => "would have another name in save games",
                _ if members.moved.insert(member) => {
                    let body = body_of(wiring, [member]);
                    pending.extend(body.iter().flat_map(|&node| members.used_by(node)));
                    members.nodes.extend(body);
                    continue;
                }
                _ => continue,
            };
            return Err(format!("{} {why}, so what uses it cannot move", title(wiring, member)));
        }
        let others = (0..wiring.nodes.len())
            .filter(|node| wiring.nodes[*node].kind.is_some_and(Kind::is_declaration) && !members.moved.contains(node));
        match body_of(wiring, others)
            .intersection(&members.nodes)
            .find(|&&node| wiring.nodes[node].role() != Some(Role::Data))
        {
            Some(&node) => Err(format!("another handler leads to {} too; select that as well", title(wiring, node))),
            None => Ok(members),
        }
    }

    fn holds(&self, pin: &Pin) -> bool {
        self.wiring.number(&pin.node).is_some_and(|node| self.nodes.contains(&node))
    }

    /// The member that the `name` of a node in this script starts with.
    fn named_by(&self, node: usize) -> Option<usize> {
        let user = &self.wiring.nodes[node];
        let names_a_member = ["call", "query", "wait", "do", "get", "set", "emit", "go", "in_state", "on", "wait_for"]
            .contains(&user.type_name());
        let name = user.text("name").filter(|_| names_a_member && user.text("of").is_none())?.split('.').next();
        self.all
            .iter()
            .copied()
            .find(|&member| !self.wiring.nodes[member].is("on") && self.wiring.nodes[member].text("name") == name)
    }

    fn used_by(&self, node: usize) -> Vec<usize> {
        let user = &self.wiring.nodes[node];
        let wired =
            user.inputs.iter().chain(&user.exits).map(|link| link.far.node).chain(self.wiring.referred(node, "of"));
        let named = self.named_by(node).filter(|_| user.text("script").is_none());
        wired.filter(|&other| self.wiring.script_of(other) == Some(self.script)).chain(named).collect()
    }

    /// Puts the embed where its first handler stood in program order, and gives that one.
    fn place(&self, document: &mut Document, embed: &str) -> Result<usize, String> {
        let node = |member: usize| &self.wiring.nodes[member];
        let hears = |member: &usize| matches!(node(*member).type_name(), "on" | "embed" | "state");
        let moved = Vec::from_iter(self.all.iter().copied().filter(|member| self.moved.contains(member)));
        let anchor = moved.iter().copied().find(hears).or(moved.first().copied()).unwrap_or(self.script);
        let may_wait = |member: usize| {
            body_of(self.wiring, [member]).iter().any(|&own| node(own).kind.is_some_and(Kind::takes_time))
        };
        let mut passed = Vec::<usize>::new();
        for member in self.all.iter().copied().skip_while(|&member| member != anchor).filter(hears) {
            let is_unrelated = |&other: &usize| {
                node(other).is("on")
                    && node(member).is("on")
                    && node(other).text("name") != node(member).text("name")
                    && !may_wait(other)
                    && !may_wait(member)
            };
            match passed.iter().find(|other| !is_unrelated(other)).filter(|_| self.moved.contains(&member)) {
                Some(&other) => {
                    let (member, other) = (title(self.wiring, member), title(self.wiring, other));
                    return Err(format!("{member} would then run before {other}; select that as well"));
                }
                None => passed.extend((!self.moved.contains(&member)).then_some(member)),
            }
        }
        let orders =
            BTreeMap::from_iter(self.all.iter().map(|&member| (member, node(member).fields.get("order").cloned())));
        // Ties go by id, and the embed has a new one.
        let is_tied =
            orders[&anchor].is_none() || orders.values().filter(|order| **order == orders[&anchor]).count() > 1;
        for (position, &member) in (1..).zip(&self.all) {
            let order = if is_tied { Value::from(10 * position) } else { orders[&member].clone().into() };
            document.set_fields(node(member).id, json!({"order": order}));
            (member == anchor).then(|| document.set_fields(embed, json!({"order": order})));
        }
        Ok(anchor)
    }

    /// What stays behind now reaches the moved members through the embed.
    fn lead_others_to(&self, document: &mut Document, embed: &str, embed_name: &str) -> Result<(), String> {
        let (wiring, script_name) = (self.wiring, self.wiring.nodes[self.script].text("name"));
        for (number, Home { script, .. }) in
            homes(wiring).into_iter().enumerate().filter(|(node, _)| !self.nodes.contains(node))
        {
            let (node, is_remote) = (&wiring.nodes[number], wiring.nodes[number].text("script").is_some());
            let is_in_reach = if is_remote { node.text("script") == script_name } else { script == Some(self.script) };
            let by_id = wiring.referred(number, "of");
            let Some(member) =
                by_id.or(self.named_by(number).filter(|_| is_in_reach)).filter(|member| self.moved.contains(member))
            else {
                continue;
            };
            if node.is("set") {
                return Err(format!(
                    "{} is changed outside the selection too; select that handler as well",
                    title(wiring, member)
                ));
            }
            let parts =
                [is_remote.then_some(embed_name), by_id.and(wiring.nodes[member].text("name")), node.text("name")];
            let name = parts.into_iter().flatten().collect::<Vec<_>>().join(".");
            document.set_fields(node.id, json!({"name": name, "of": (!is_remote).then_some(embed)}));
        }
        document.rewire(|wire| {
            let member =
                wiring.number(&wire.from.node).filter(|member| self.moved.contains(member) && !self.holds(&wire.to));
            match member.and_then(|member| wiring.nodes[member].text("name")).filter(|_| wire.from.name == "value") {
                Some(name) => Some(Wire { from: Pin::new(embed, name), ..wire }),
                None => Some(wire),
            }
        });
        Ok(())
    }
}

/// Some declarations, the flow nodes that they lead to, and the data nodes that all those need.
fn body_of(wiring: &Wiring<'_>, declarations: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let mut pending = Vec::from_iter(declarations);
    let mut body = BTreeSet::from_iter(pending.iter().copied());
    while let Some(node) = pending.pop() {
        let next = wiring.nodes[node].exits.iter().map(|link| link.far.node).chain(wiring.portal_exit(node));
        pending.extend(next.filter(|&next| !wiring.nodes[next].is("embed") && body.insert(next)));
    }
    &data_for(wiring, body.iter().copied()) | &body
}
