//! Counting what a hooked build reaches, and listing what it does not.

use super::inventory::{Inventory, Routine, State};
use super::{Spot, label, place, spot};
use crate::hooks::{Call, Listener, Sign, Table};
use crate::ir::{Home, Mark, Occasion, Shape};
use crate::source::{Origin, Sources};
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Stage, Value};
use serde_json::json;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// It may listen to many worlds, of one build.
#[derive(Default)]
pub(crate) struct Coverage(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    marks: Vec<u64>,
    /// By the script that declares a state, and its name.
    states: HashMap<[String; 2], u64>,
}

/// How often each thing was reached, in any embed. `Display` lists those that never were.
pub(crate) struct Findings {
    pub(super) sources: Arc<Sources>,
    pub(super) inventory: Inventory,
    starts: HashMap<Spot, u64>,
    nodes: HashMap<Spot, u64>,
    states: HashMap<[String; 2], u64>,
}

impl Listener for Coverage {
    fn hear(&self, sign: Sign, table: &Arc<Table>, calls: &[Call], stage: &Stage) {
        let Sign::Mark(number) = sign else { return };
        let (mark, mut counts) = (&table.marks[number as usize], self.0.lock().unwrap_or_else(PoisonError::into_inner));
        counts.marks.resize(table.marks.len(), 0);
        counts.marks[number as usize] += 1;
        if mark.occasion == Occasion::NewState
            && let Some(state) = new_state(mark, table, calls, stage)
        {
            *counts.states.entry(state).or_default() += 1;
        }
    }
}

/// A script's states are the variants of the enum `Script.state`.
fn new_state(mark: &Mark, table: &Table, calls: &[Call], stage: &Stage) -> Option<[String; 2]> {
    let current = mark.levels.first()?.names.first()?;
    let (Home::Member(member), Shape::Enum { name, variants }) =
        (&current.home, &table.manifest.types[current.ty].shape)
    else {
        return None;
    };
    let instance = supervision::describe(stage, calls.last()?.instance(stage)?)?;
    let state = variants.get(i32::read(&instance.member(stage, member.index as usize)) as usize)?;
    Some([name.strip_suffix(".state")?.into(), state.clone()])
}

impl Coverage {
    pub fn findings(&self, table: &Table) -> Findings {
        let counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut starts, mut nodes) = (HashMap::new(), HashMap::new());
        for (mark, count) in table.marks.iter().zip(&counts.marks) {
            let totals = match mark.occasion {
                Occasion::Start => &mut starts,
                Occasion::Statement => &mut nodes,
                _ => continue,
            };
            mark.levels.iter().take(1).for_each(|level| *totals.entry(spot(level.origin)).or_default() += count);
        }
        let (sources, inventory) = (table.sources.clone(), Inventory::of(&table.sources));
        Findings { sources, inventory, starts, nodes, states: counts.states.clone() }
    }
}

impl Findings {
    pub(super) fn runs_of(&self, routine: &Routine) -> u64 {
        self.starts.get(&spot(routine.origin)).copied().unwrap_or(0)
    }

    pub(super) fn visits_to(&self, node: Origin) -> u64 {
        self.nodes.get(&spot(node)).copied().unwrap_or(0)
    }

    pub(super) fn entries_into(&self, state: &State) -> u64 {
        self.states.get(&[state.script.clone(), state.name.clone()]).copied().unwrap_or(0)
    }

    fn missed_states(&self) -> impl Iterator<Item = &State> {
        self.inventory.states.iter().filter(|state| self.entries_into(state) == 0)
    }

    fn missed_nodes(&self, routine: &Routine) -> Vec<Origin> {
        routine.nodes.iter().copied().filter(|&node| self.visits_to(node) == 0).collect()
    }

    /// How many were reached and how many there are: of nodes, of routines and of states.
    fn totals(&self) -> [[usize; 2]; 3] {
        let Inventory { routines, states } = &self.inventory;
        let nodes = || routines.iter().flat_map(|routine| &routine.nodes);
        [
            [nodes().filter(|&&node| self.visits_to(node) > 0).count(), nodes().count()],
            [routines.iter().filter(|routine| self.runs_of(routine) > 0).count(), routines.len()],
            [states.len() - self.missed_states().count(), states.len()],
        ]
    }

    pub fn to_json(&self) -> String {
        let missed = |kind: &str, name: &str, origin: Origin| {
            let ((line, column), node) = (self.sources.position(origin), self.sources.blamed(origin));
            json!({"kind": kind, "name": name, "file": self.sources.file(origin).name, "line": line, "column": column,
                "node": node.map(|blamed| blamed.node)})
        };
        let state = |state: &State| missed("state", &format!("{}: {}", state.script, state.name), state.origin);
        let mut all = Vec::from_iter(self.missed_states().map(state));
        for routine in &self.inventory.routines {
            all.extend((self.runs_of(routine) == 0).then(|| missed("routine", &routine.name, routine.origin)));
            all.extend(self.missed_nodes(routine).into_iter().map(|node| missed("node", &routine.name, node)));
        }
        let [nodes, routines, states] =
            self.totals().map(|[reached, total]| json!({"reached": reached, "total": total}));
        json!({"severity": "note", "code": "coverage", "nodes": nodes, "routines": routines, "states": states,
            "never_reached": all})
        .to_string()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sources = &*self.sources;
        for State { script, name, origin } in self.missed_states() {
            writeln!(out, "{}: the state `{name}` of `{script}` was never entered", place(sources, *origin))?;
        }
        for routine in &self.inventory.routines {
            let has_run = self.runs_of(routine) > 0;
            if !has_run {
                writeln!(out, "{}: `{}` never ran", place(sources, routine.origin), routine.name)?;
            }
            // A routine's statements are plain to see below it, but a graph's nodes may be anywhere.
            for node in self.missed_nodes(routine).into_iter().filter(|&node| has_run || sources.blamed(node).is_some())
            {
                writeln!(out, "{}: never reached: {}", place(sources, node), label(sources, node))?;
            }
        }
        let [nodes, routines, states] = self.totals().map(|[reached, total]| format!("{reached} of {total}"));
        writeln!(out, "reached {nodes} statements and nodes, {routines} handlers and functions, {states} states")
    }
}
