//! The ways that flow can take from one entry: their order, their loops, and what has surely run where.

use super::{Lowering, Unit};
use crate::digraph::{Dominators, walk};
use crate::limits::MAX_NESTING;
use crate::nodes::End;
use std::collections::{HashMap, HashSet};

/// How often an output's life is stretched over a cycle before it is simply kept to the end.
const MAX_STRETCHES: usize = 16;

/// A flow node, or the start of a pass of a loop node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stop<'a> {
    pub unit: Unit<'a>,
    pub is_pass: bool,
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
    /// The start of a pass of the innermost loop that each stop can be reached only through.
    pub passes: Vec<Option<usize>>,
}

impl<'a> Lowering<'a> {
    pub(super) fn paths_from(&mut self, entry: Unit<'a>) -> Paths<'a> {
        let mut paths = Paths { stops: vec![Stop { unit: entry, is_pass: false }], ..Paths::default() };
        paths.numbers.insert(paths.stops[0], 0);
        while let Some(&stop) = paths.stops.get(paths.exits.len()) {
            let mut exits = Vec::new();
            for pin in self.exits_taken(stop, paths.exits.is_empty()) {
                let next = match pin {
                    "body" if !stop.is_pass && self.is_loop(stop.unit.node) => Some(Stop { is_pass: true, ..stop }),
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
            depths[stop] = depths[paths.dominators.nearest[stop]] + u32::from(paths.stops[stop].is_pass);
            if depths[stop] > MAX_NESTING {
                let message = format!("this loop is nested more than {MAX_NESTING} levels deep");
                self.error("limit", (paths.stops[stop].unit.node, ""), message);
                return;
            }
        }
    }

    fn is_loop(&self, node: usize) -> bool {
        self.node(node).kind.is_some_and(|kind| kind.is_loop()) && !self.is_broken[node]
    }

    fn exits_taken(&self, Stop { unit, is_pass }: Stop<'a>, is_entry: bool) -> Vec<&'a str> {
        let node = self.node(unit.node);
        match () {
            _ if is_pass => vec!["body"],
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

    fn next_stop(&mut self, exit: End<'a>) -> Option<Stop<'a>> {
        let End { node, pin } = self.through_portals(self.node(exit.node).target(exit.pin)?)?;
        let unit = Unit { node, member: if self.node(node).is("embed") { pin } else { "" } };
        Some(Stop { unit, is_pass: false })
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
            let far_end = self.wiring.referred(portal, "of").filter(|&other| self.node(other).is("flow_portal"));
            let problem = match far_end.map(|far_end| self.node(far_end).target("next")) {
                _ if !passed.insert(portal) => "flow goes round and round between portals, with no node on the way",
                None => "the `of` of a `to_portal` must be a `flow_portal`",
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
        (self.positions, self.passes) = (vec![0; self.stops.len()], vec![None; self.stops.len()]);
        for (&stop, position) in self.order.iter().zip(0..) {
            self.positions[stop] = position;
            self.passes[stop] =
                if self.stops[stop].is_pass { Some(stop) } else { self.passes[self.dominators.nearest[stop]] };
        }
        self
    }

    /// From the last position that reads each position's outputs, the last that flow can be at with a read to come.
    pub fn stretched_over_cycles(&self, mut last_reads: Vec<u32>) -> Vec<u32> {
        let count = self.stops.len();
        let mut last_dominated = self.positions.clone();
        // A tree of maxima over the last position from which flow comes back to each position.
        let mut returns = vec![0; 2 * count];
        for &stop in self.order[1..].iter().rev() {
            let above = self.dominators.nearest[stop];
            last_dominated[above] = last_dominated[above].max(last_dominated[stop]);
            let loop_start = self.stops[stop].is_pass.then_some((above, last_dominated[stop]));
            let wires = self.exits[stop].iter().filter_map(|(_, next)| Some(((*next)?, self.positions[stop])));
            for (target, from) in wires.chain(loop_start) {
                let latest = &mut returns[count + self.positions[target] as usize];
                *latest = from.max(*latest);
            }
            if let Some((start, last)) = loop_start {
                last_reads[self.positions[start] as usize] = last.max(last_reads[self.positions[start] as usize]);
            }
        }
        (1..count).rev().for_each(|parent| returns[parent] = returns[2 * parent].max(returns[2 * parent + 1]));
        let stretched = |(position, mut last): (usize, u32)| {
            for _ in 0..MAX_STRETCHES {
                let latest = greatest(&returns, position + 1..(last as usize + 1).min(count));
                if latest <= last {
                    return last;
                }
                last = latest;
            }
            u32::MAX
        };
        last_reads.into_iter().enumerate().map(stretched).collect()
    }
}

fn greatest(tree: &[u32], range: std::ops::Range<usize>) -> u32 {
    let (mut low, mut high, mut greatest) = (range.start + tree.len() / 2, range.end + tree.len() / 2, 0);
    while low < high {
        let edges = [(low % 2 == 1).then(|| tree[low]), (high % 2 == 1).then(|| tree[high - 1])];
        greatest = edges.into_iter().flatten().fold(greatest, u32::max);
        (low, high) = (low.div_ceil(2), high / 2);
    }
    greatest
}
