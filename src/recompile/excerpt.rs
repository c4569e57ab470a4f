//! Checking and linking some pieces as a program of their own, with as little of the rest as they need.

use super::index::{Index, Placed};
use super::pieces::{Key, key};
use crate::compile::{Choices, check_and_link, finish};
use crate::diagnostic::{Diagnostic, Report};
use crate::graph::{Graph, Item, ItemKind, Mention};
use crate::source::{Origin, Sources};
use crate::{ir, lower, syntax};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Nothing,
    Face,
    /// It is embedded.
    Handlers,
    /// Its code is wanted.
    All,
}

pub(super) struct Excerpt {
    pub program: ir::Program,
    /// By piece.
    pub needs: Vec<Need>,
    /// Those of the pieces whose code is wanted.
    pub warnings: Vec<Diagnostic>,
}

impl Excerpt {
    /// `None` after an error. `size_of` gives the size of an instance of a script whose code is not wanted.
    pub fn link(
        sources: &Sources,
        index: &Index,
        is_wanted: &[bool],
        size_of: &dyn Fn(Key) -> Option<u32>,
    ) -> Option<Excerpt> {
        let wanted = (0..is_wanted.len()).filter(|&position| is_wanted[position]).map(|position| (position, Need::All));
        let (needs, mut report) = (needs(index, wanted.collect()), Report::default());
        let graph = graph_of(sources, index, &needs, &mut report);
        let mut variables = HashMap::new();
        find_variables(&graph.items, &mut variables);
        let program = check_and_link(graph, sources, Choices::default(), &|script| size_of(key(script)), &mut report)?;
        let mut warnings = finish(report, sources);
        warnings.retain(|warning| is_wanted[index.piece_at(warning.origin)]);
        // A variable that seems unused may be read by code that was left out.
        if warnings.iter().any(|warning| variables.contains_key(&warning.origin)) {
            let others = index.pieces.iter().zip(is_wanted).filter(|(_, is_wanted)| !**is_wanted);
            let used: HashSet<Key> = others
                .flat_map(|(placed, _)| &placed.piece.mentions)
                .filter(|(_, how, _)| *how != Mention::Spawn)
                .map(|(name, ..)| *name)
                .collect();
            warnings.retain(|warning| variables.get(&warning.origin).is_none_or(|top_level| !used.contains(top_level)));
        }
        Some(Excerpt { program, needs, warnings })
    }
}

pub(super) fn graph_of(sources: &Sources, index: &Index, needs: &[Need], report: &mut Report) -> Graph {
    let mut graph = Graph::default();
    let scenes = index.pieces.iter().flat_map(|placed| placed.piece.scenes.iter().cloned()).collect();
    for (Placed { piece, file, start, .. }, &need) in
        index.pieces.iter().zip(needs).filter(|(_, need)| **need != Need::Nothing)
    {
        let (source, first) = (&sources.files[*file as usize], graph.items.len());
        match &source.graph {
            Some(nodes) => lower::lower(nodes, *file, &scenes, &mut graph, report),
            None => {
                syntax::parse(&source.text[..(start + piece.len) as usize], *start as usize, *file, &mut graph, report)
            }
        }
        let mut items = graph.items.split_off(first);
        trim(&mut items, need);
        graph.items.append(&mut items);
    }
    graph
}

/// By piece, from what is needed of some.
pub(super) fn needs(index: &Index, mut pending: Vec<(usize, Need)>) -> Vec<Need> {
    let mut needs = vec![Need::Nothing; index.pieces.len()];
    while let Some((position, need)) = pending.pop() {
        if needs[position] >= need {
            continue;
        }
        needs[position] = need;
        for &(name, mention, _) in
            index.pieces[position].piece.mentions.iter().filter(|&&(.., is_in_face)| is_in_face || need > Need::Face)
        {
            let Some(meaning) = index.names.get(&name) else { continue };
            let need = need.min(if mention == Mention::Embed { Need::Handlers } else { Need::Face });
            pending.extend(meaning.declarer.iter().chain(&meaning.contributors).map(|&other| (other, need)));
        }
    }
    needs
}

fn trim(items: &mut Vec<Item>, need: Need) {
    items.retain_mut(|item| match &mut item.kind {
        ItemKind::Handler(_) => need > Need::Face,
        ItemKind::Test(..) => need == Need::All,
        ItemKind::Script(members) | ItemKind::State(members) => {
            trim(members, need);
            true
        }
        _ => true,
    });
}

/// The name of each global and var, with the top-level name that it is reached by.
fn find_variables(items: &[Item], found: &mut HashMap<Origin, Key>) {
    for item in items {
        let members =
            if let ItemKind::Script(members) = &item.kind { &members[..] } else { std::slice::from_ref(item) };
        let variables = members.iter().filter(|member| matches!(member.kind, ItemKind::Var { .. }));
        found.extend(variables.map(|variable| (variable.name.origin, key(&item.name.text))));
    }
}
