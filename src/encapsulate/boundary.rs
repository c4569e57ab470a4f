//! How flow enters and leaves some nodes, if it does so in a way that a call can stand for.

use super::title;
use crate::nodes::{End, Kind, Role, Wiring};
use std::collections::{BTreeSet, HashSet};

pub(super) struct Boundary<'a> {
    /// The selected flow nodes, with all of each one's bodies.
    pub nodes: BTreeSet<usize>,
    pub first: usize,
    /// Where flow goes afterwards: one place or two. `None` is nowhere.
    pub outcomes: Vec<Option<End<'a>>>,
    pub exits: Vec<Exit<'a>>,
}

/// A flow output that leads out of the nodes, or where flow stops outside any of their bodies.
pub(super) struct Exit<'a> {
    pub from: End<'a>,
    pub outcome: usize,
    pub is_in_body: bool,
}

impl<'a> Boundary<'a> {
    pub fn around(wiring: &Wiring<'a>, mut nodes: BTreeSet<usize>) -> Result<Boundary<'a>, String> {
        let (mut in_bodies, mut in_loops) = (HashSet::new(), HashSet::new());
        for &node in &nodes {
            let Some(kind) = wiring.nodes[node].kind.filter(|_| !in_loops.contains(&node)) else { continue };
            for pin in wiring.nodes[node].exit_pins().into_iter().filter(|pin| kind.has_body_at(pin)) {
                let body = body_of(wiring, End { node, pin });
                in_loops.extend(body.iter().filter(|_| kind.is_loop()));
                in_bodies.extend(body);
            }
        }
        nodes.extend(&in_bodies);
        // A loop in a track or a block has a body too.
        for &node in in_bodies.iter().filter(|&&node| wiring.nodes[node].kind.is_some_and(Kind::is_loop)) {
            in_loops.extend(body_of(wiring, End { node, pin: "body" }));
        }

        let is_entered =
            |&node: &usize| wiring.nodes[node].entrances.iter().any(|link| !nodes.contains(&link.far.node));
        let first = match nodes.iter().copied().filter(is_entered).collect::<Vec<_>>()[..] {
            [first] => first,
            [] => return Err("no flow leads into these nodes".into()),
            [one, other, ..] => {
                let (one, other) = (title(wiring, one), title(wiring, other));
                return Err(format!(
                    "flow comes into these nodes at both {one} and {other}, and a call has one way in"
                ));
            }
        };
        let (mut outcomes, mut exits) = (Vec::new(), Vec::new());
        for &node in &nodes {
            for pin in wiring.nodes[node].exit_pins() {
                let is_in_body =
                    in_bodies.contains(&node) || wiring.nodes[node].kind.is_some_and(|kind| kind.has_body_at(pin));
                let target = wiring.nodes[node].target(pin);
                if target.map_or(is_in_body, |target| nodes.contains(&target.node)) {
                    continue;
                }
                if is_in_body && target.is_some_and(|target| wiring.nodes[target.node].is("embed")) {
                    return Err(format!(
                        "flow goes from {} through an embed's pin; use a `call` node there",
                        title(wiring, node)
                    ));
                }
                let outcome = outcomes.iter().position(|known| *known == target).unwrap_or(outcomes.len());
                outcomes.extend((outcome == outcomes.len()).then_some(target));
                exits.push(Exit { from: End { node, pin }, outcome, is_in_body });
            }
        }
        if outcomes.len() > 2 {
            return Err(format!("flow leaves these nodes in {} ways, and a call can tell two apart", outcomes.len()));
        }
        let goes_on = outcomes.iter().any(Option::is_some);
        for &node in &nodes {
            let why = match wiring.nodes[node].type_name() {
                "return" | "go" => "would end only the function",
                "break" | "continue" if !in_loops.contains(&node) => "belongs to a loop that is not selected",
                "defer" | "background" if goes_on && !in_bodies.contains(&node) => {
                    "would end with the function, which is sooner"
                }
                "signal" | "wait_signal" => "belongs to the tracks around it",
                _ => continue,
            };
            return Err(format!("{} {why}; leave it out", title(wiring, node)));
        }
        let is_split =
            |&node: &usize| wiring.portal_exit(node).is_some_and(|exit| nodes.contains(&exit) != nodes.contains(&node));
        match (0..wiring.nodes.len()).find(is_split) {
            Some(portal) => Err(format!("only one end of {} is selected", title(wiring, portal))),
            None => Ok(Boundary { nodes, first, outcomes, exits }),
        }
    }
}

/// The nodes that flow can reach only through a pin.
fn body_of(wiring: &Wiring<'_>, pin: End<'_>) -> HashSet<usize> {
    let is_start = |node: &usize| wiring.nodes[*node].kind.is_some_and(Kind::is_declaration);
    let reach = |starts: Vec<usize>| {
        let (mut pending, mut reached) = (starts, HashSet::new());
        while let Some(node) = pending.pop() {
            if reached.insert(node) {
                let exits = wiring.nodes[node].exits.iter().filter(|link| (node, link.pin) != (pin.node, pin.pin));
                pending.extend(exits.map(|link| link.far.node).chain(wiring.portal_exit(node)));
            }
        }
        reached
    };
    let otherwise = reach((0..wiring.nodes.len()).filter(is_start).collect());
    let mut body = reach(wiring.nodes[pin.node].target(pin.pin).map(|target| target.node).into_iter().collect());
    body.retain(|node| {
        !otherwise.contains(node) && matches!(wiring.nodes[*node].role(), Some(Role::Flow | Role::Tree))
    });
    body
}
