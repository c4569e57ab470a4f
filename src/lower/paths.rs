//! The ways that flow can take from one entry: their order, their loops, and what has surely run where.

use super::{Lowering, Unit};
use crate::digraph::{Dominators, Returns, walk};
use crate::limits::MAX_NESTING;
use crate::nodes::{End, Role};
use std::collections::{HashMap, HashSet};

pub(super) const PORTAL_LEADS_NOWHERE: &str = "the `of` of a `to_portal` must be a `flow_portal`";

/// A flow node, or the start of the body at one of its pins: a loop's pass, a track, a `defer`, a block or a child.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stop<'a> {
    pub unit: Unit<'a>,
    pub body: Option<&'a str>,
}

/// Stops are numbered as they were found, and the entry is 0. Positions are in reverse postorder.
#[derive(Default)]
pub(super) struct Paths<'a> {
    pub stops: Vec<Stop<'a>>,
    pub numbers: HashMap<Stop<'a>, usize>,
    /// Each stop's flow outputs in pin order, and where they lead.
    pub exits: Vec<Vec<(&'a str, Option<usize>)>>,
    pub order: Vec<usize>,
    pub positions: Vec<u32>,
    pub back_edges: HashSet<(usize, usize)>,
    pub dominators: Dominators,
}

impl<'a> Lowering<'a> {
    pub(super) fn paths_from(&mut self, entry: Unit<'a>) -> Paths<'a> {
        let mut paths = Paths { stops: vec![Stop { unit: entry, body: None }], ..Paths::default() };
        paths.numbers.insert(paths.stops[0], 0);
        while let Some(&stop) = paths.stops.get(paths.exits.len()) {
            let (mut exits, mut first_cases) = (Vec::new(), HashMap::new());
            let is_switch = self.node(stop.unit.node).type_name().ends_with("switch");
            for pin in self.exits_taken(stop, paths.exits.is_empty()) {
                let next = match stop.body {
                    None if self.has_body_at(stop.unit.node, pin) => {
                        // Cases that lead to one node share a child.
                        let child = is_switch.then(|| self.next_stop(End { node: stop.unit.node, pin })).flatten();
                        let pin = child.map_or(pin, |child| first_cases.entry(child).or_insert(pin));
                        Some(Stop { body: Some(pin), ..stop })
                    }
                    _ => self.next_stop(End { node: stop.unit.node, pin }),
                };
                let number = |next: Stop<'a>| {
                    *paths.numbers.entry(next).or_insert_with(|| {
                        paths.stops.push(next);
                        paths.stops.len() - 1
                    })
                };
                exits.push((pin, next.filter(|_| self.may_go_on(1, stop.unit.node)).map(number)));
            }
            paths.exits.push(exits);
        }
        let paths = paths.analysed();
        self.refuse_deep_loops(&paths);
        paths
    }

    /// The time that Cranelift takes grows with the square of their depth.
    fn refuse_deep_loops(&mut self, paths: &Paths<'a>) {
        let mut depths = vec![0; paths.stops.len()];
        for &stop in &paths.order[1..] {
            depths[stop] = depths[paths.dominators.nearest[stop]] + u32::from(paths.stops[stop].body.is_some());
            if depths[stop] > MAX_NESTING {
                let message = format!("this is nested more than {MAX_NESTING} levels deep");
                self.error("limit", (paths.stops[stop].unit.node, ""), message);
                return;
            }
        }
    }

    fn has_body_at(&self, node: usize, pin: &str) -> bool {
        self.node(node).kind.is_some_and(|kind| kind.has_body_at(pin)) && !self.is_broken[node]
    }

    fn exits_taken(&mut self, Stop { unit, body }: Stop<'a>, is_entry: bool) -> Vec<&'a str> {
        let node = self.node(unit.node);
        match node.kind {
            _ if body.is_some() => Vec::from_iter(body),
            Some(kind) if kind.role == Role::Tree => self.child_pins(unit.node, kind),
            _ if node.is("embed") && is_entry => vec![unit.member],
            _ if node.is("embed") => {
                let next = format!("{}.next", unit.member);
                let wired = node.exits.binary_search_by(|link| link.pin.cmp(&next)).ok();
                vec![wired.map_or("", |position| node.exits[position].pin)]
            }
            // As if its condition were zero, or its range empty.
            _ if node.flag("bypass") => node.exit_pins().pop().into_iter().collect(),
            _ => node.exit_pins(),
        }
    }

    pub(super) fn next_stop(&mut self, exit: End<'a>) -> Option<Stop<'a>> {
        let End { node, pin } = self.through_portals(self.node(exit.node).target(exit.pin)?)?;
        let unit = Unit { node, member: if self.node(node).is("embed") { pin } else { "" } };
        Some(Stop { unit, body: None })
    }

    fn through_portals(&mut self, mut entrance: End<'a>) -> Option<End<'a>> {
        let mut passed = HashSet::new();
        let exit = loop {
            let portal = entrance.node;
            if !self.node(portal).is("to_portal") || self.is_broken[portal] {
                break Some(entrance);
            }
            if let Some(&known) = self.portal_exits.get(&portal) {
                break known;
            }
            let far_end = self.wiring.portal_exit(portal);
            let problem = match far_end.map(|far_end| self.node(far_end).target("next")) {
                _ if !passed.insert(portal) => "flow goes round and round between portals, with no node on the way",
                None => PORTAL_LEADS_NOWHERE,
                Some(None) => break None,
                Some(Some(next)) => {
                    entrance = next;
                    continue;
                }
            };
            self.error("bad_portal", (portal, ""), problem);
            self.is_broken[portal] = true;
        };
        self.portal_exits.extend(passed.into_iter().map(|portal| (portal, exit)));
        exit
    }
}

impl Paths<'_> {
    fn analysed(mut self) -> Self {
        let mut successors: Vec<Vec<usize>> =
            self.exits.iter().map(|exits| exits.iter().filter_map(|(_, next)| *next).collect()).collect();
        let in_pin_order = walk(&successors);
        (self.dominators, self.back_edges) = (Dominators::new(&successors, &in_pin_order), in_pin_order.back_edges);
        // Walking the pins backwards puts the nodes in the order that text would have them in.
        successors.iter_mut().for_each(|next| next.reverse());
        self.order = walk(&successors).postorder.into_iter().rev().collect();
        self.positions = vec![0; self.stops.len()];
        self.order.iter().zip(0..).for_each(|(&stop, position)| self.positions[stop] = position);
        self
    }

    /// From the last position that reads each position's outputs, the last that flow can be at with a read to come.
    pub fn stretched_over_cycles(&self, mut last_reads: Vec<u32>) -> Vec<u32> {
        let (mut last_dominated, mut edges) = (self.positions.clone(), Vec::new());
        for &stop in self.order[1..].iter().rev() {
            let above = self.dominators.nearest[stop];
            last_dominated[above] = last_dominated[above].max(last_dominated[stop]);
            edges.extend(
                self.exits[stop].iter().filter_map(|(_, next)| Some((self.positions[stop], self.positions[(*next)?]))),
            );
            if self.stops[stop].body.is_some() {
                let (start, last) = (self.positions[above], last_dominated[stop]);
                edges.push((last, start));
                last_reads[start as usize] = last.max(last_reads[start as usize]);
            }
        }
        let returns = Returns::new(self.stops.len(), edges.into_iter());
        (0..).zip(last_reads).map(|(position, last)| returns.stretched(position, last)).collect()
    }
}
