//! All that tests could reach. It comes from the checker, since linking leaves out an action or tree that nothing uses.

use super::{Spot, spot};
use crate::check::check;
use crate::compile::parse;
use crate::diagnostic::Report;
use crate::graph::{Item, ItemKind};
use crate::ir::{Block, Occasion};
use crate::limits::with_stack;
use crate::source::{Origin, Sources};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Both are in source order. The bodies of tests are left out.
#[derive(Default)]
pub(super) struct Inventory {
    pub routines: Vec<Routine>,
    pub states: Vec<State>,
}

/// A handler, function, action or tree.
pub(super) struct Routine {
    pub name: String,
    pub origin: Origin,
    /// Its statements, flow nodes and tree nodes.
    pub nodes: Vec<Origin>,
}

pub(super) struct State {
    pub script: String,
    pub name: String,
    pub origin: Origin,
}

impl Inventory {
    /// The sources must compile.
    pub fn of(sources: &Sources) -> Inventory {
        with_stack(|| {
            let (mut inventory, mut report) = (Inventory::default(), Report::default());
            let (mut graph, mut scripts, mut tests) = (parse(sources, &mut report), HashMap::new(), HashSet::new());
            graph.is_marked = true;
            for item in &graph.items {
                match &item.kind {
                    ItemKind::Script(members) => inventory.add_members(&item.name.text, members, &mut scripts),
                    ItemKind::Test(..) => _ = tests.insert(spot(item.name.origin)),
                    _ => {}
                }
            }
            for mut function in check(&graph, sources, &mut report, None).functions {
                let (mut start, mut nodes) = (None, BTreeMap::new());
                for mark in function.blocks.iter_mut().flat_map(Block::marks_mut) {
                    let Some(origin) = mark.levels.first().map(|level| level.origin) else { continue };
                    match mark.occasion {
                        Occasion::Start => start = Some(origin),
                        Occasion::Statement => _ = nodes.insert(spot(origin), origin),
                        _ => {}
                    }
                }
                if let Some(origin) = start.filter(|&origin| !tests.contains(&spot(origin))) {
                    let script = scripts.get(&spot(origin)).map_or(String::new(), |script| format!("{script}: "));
                    let (name, nodes) = (script + &function.name, nodes.into_values().collect());
                    inventory.routines.push(Routine { name, origin, nodes });
                }
            }
            inventory.routines.sort_by_key(|routine| routine.origin);
            inventory.states.sort_by_key(|state| state.origin);
            inventory
        })
    }

    fn add_members<'a>(&mut self, script: &'a str, members: &[Item], scripts: &mut HashMap<Spot, &'a str>) {
        for Item { name, kind, .. } in members {
            scripts.insert(spot(name.origin), script);
            if let ItemKind::State(handlers) = kind {
                self.states.push(State { script: script.into(), name: name.text.clone(), origin: name.origin });
                self.add_members(script, handlers, scripts);
            }
        }
    }
}
