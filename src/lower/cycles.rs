//! Data nodes that need their own values.

use super::{Lowering, Unit};
use crate::nodes::{End, Role};
use petgraph::graphmap::DiGraphMap;

/// The most nodes that one message names.
const MAX_NAMED: usize = 20;

impl<'a> Lowering<'a> {
    pub(super) fn refuse_data_cycles(&mut self) {
        let mut needs = DiGraphMap::<(usize, &str), (), std::hash::RandomState>::new();
        for (number, node) in self.wiring.nodes.iter().enumerate() {
            let fetched = self.wiring.referred(number, "of").map(|node| ("", End { node, pin: "" }));
            for (pin, source) in node.inputs.iter().map(|link| (link.pin, link.far)).chain(fetched) {
                if let [Some(a), Some(b)] = [End { node: number, pin }, source].map(|end| self.data_unit(end)) {
                    needs.add_edge((a.node, a.member), (b.node, b.member), ());
                }
            }
        }
        for mut cycle in petgraph::algo::kosaraju_scc(&needs) {
            if cycle.len() == 1 && !needs.contains_edge(cycle[0], cycle[0]) {
                continue;
            }
            cycle.sort_unstable();
            cycle.iter().for_each(|&(node, _)| self.is_broken[node] = true);
            let mut names: Vec<String> = cycle.iter().take(MAX_NAMED).map(|&(node, _)| self.describe(node)).collect();
            names.extend((cycle.len() > MAX_NAMED).then(|| format!("and {} more", cycle.len() - MAX_NAMED)));
            let is_in_cycle = |end: End<'a>| {
                self.data_unit(end).is_some_and(|unit| cycle.binary_search(&(unit.node, unit.member)).is_ok())
            };
            let pin =
                self.node(cycle[0].0).inputs.iter().find(|link| is_in_cycle(link.far)).map_or("", |link| link.pin);
            let message = format!("data wires go round in a cycle: {}", names.join(", "));
            self.error("data_cycle", (cycle[0].0, pin), message)
                .help("a value that depends on its past needs a variable");
        }
    }

    /// The data node, or the embed's query, that has a pin.
    fn data_unit(&self, End { node, pin }: End<'a>) -> Option<Unit<'a>> {
        let found = self.node(node);
        if !found.is("embed") {
            return (found.role() == Some(Role::Data)).then_some(Unit::whole(node));
        }
        let (member, _) = pin.split_once('.')?;
        (!found.is_entered_at(member) && found.target(member).is_none()).then_some(Unit { node, member })
    }
}
