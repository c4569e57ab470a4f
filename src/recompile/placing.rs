//! What the scenes place, and whether each `relative` finds its child. Both take in the whole program but make no code,
//! so they are checked apart from the units, and only when something that they depend on has changed.

use super::excerpt::{Need, graph_of, needs};
use super::index::Index;
use super::pieces::{Key, key};
use crate::check::check;
use crate::compile::parse_placements;
use crate::diagnostic::Report;
use crate::graph::{Graph, Mention};
use crate::link::identity::hash;
use crate::source::Sources;
use std::collections::HashSet;
use std::sync::Arc;

/// It holds for one revision of the assets.
#[derive(Clone, Default)]
pub(super) struct Placing {
    /// The names that the scenes have in them.
    mentioned: Option<Arc<HashSet<Key>>>,
    /// Of the pieces that were checked.
    hash: Option<u64>,
    /// For the manifest.
    pub scenes: Arc<[u8]>,
}

impl Placing {
    /// `None` after an error.
    pub fn next(&self, sources: &Sources, index: &Index) -> Option<Placing> {
        if sources.scenes.is_empty() {
            return Some(Placing::default());
        }
        let mentioned = self.mentioned.clone().unwrap_or_else(|| mentioned(sources).into());
        let meanings = mentioned.iter().filter_map(|name| index.names.get(name));
        let faces = meanings
            .flat_map(|meaning| meaning.declarer.iter().chain(&meaning.contributors))
            .map(|&piece| (piece, Need::Face));
        let needs = needs(index, faces.chain(around_relatives(index).map(|piece| (piece, Need::All))).collect());
        let used = index.pieces.iter().zip(&needs).filter(|(_, need)| **need != Need::Nothing);
        let hash = Some(hash(&Vec::from_iter(
            used.map(|(placed, need)| if *need == Need::Face { placed.piece.face } else { placed.piece.hash }),
        )));
        if hash == self.hash {
            return Some(self.clone());
        }
        let mut report = Report::default();
        let mut graph = graph_of(sources, index, &needs, &mut report);
        parse_placements(sources, &mut graph, &mut report);
        let scenes = check(&graph, sources, &mut report, None).scenes.into();
        (report.errors() == 0).then_some(Placing { mentioned: Some(mentioned), hash, scenes })
    }
}

fn mentioned(sources: &Sources) -> HashSet<Key> {
    let (mut graph, mut names) = (Graph::default(), HashSet::new());
    parse_placements(sources, &mut graph, &mut Report::default());
    graph.for_each_mention_in_scenes(&mut |name, mention| names.extend((mention != Mention::Path).then(|| key(name))));
    names
}

/// The pieces that use `relative`, and those that embed or spawn their scripts.
fn around_relatives(index: &Index) -> impl Iterator<Item = usize> {
    let (mut is_wanted, mut names) =
        (vec![false; index.pieces.len()], HashSet::from([(key("relative"), Mention::Use)]));
    let mut count = 0;
    while std::mem::replace(&mut count, names.len()) < names.len() {
        for (piece, is_wanted) in index.pieces.iter().map(|placed| &placed.piece).zip(&mut is_wanted) {
            for &(_, mention, _) in
                Vec::from_iter(piece.mentions.iter().filter(|&&(name, how, _)| names.contains(&(name, how))))
            {
                *is_wanted = true;
                let scripts = piece.scripts.iter().filter(|_| mention != Mention::Spawn);
                names.extend(scripts.flat_map(|&script| [(script, Mention::Embed), (script, Mention::Spawn)]));
            }
        }
    }
    (0..is_wanted.len()).filter(move |&piece| is_wanted[piece])
}
