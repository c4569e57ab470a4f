//! The pieces of one version of a program, in order, and what each top-level name means.

use super::pieces::{Key, Piece, cut};
use crate::link::identity::hash;
use crate::source::{Origin, SourceFile, Sources};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Index {
    /// By name.
    files: HashMap<String, (SourceFile, Vec<Arc<Piece>>)>,
    pub pieces: Vec<Placed>,
    pub names: HashMap<Key, Meaning>,
}

pub(super) struct Placed {
    pub piece: Arc<Piece>,
    pub file: u32,
    pub start: u32,
    pub line: u32,
}

#[derive(Default)]
pub(super) struct Meaning {
    pub declarer: Option<usize>,
    /// For an action type, those that have its values.
    pub contributors: Vec<usize>,
    /// Of those pieces, in order.
    pub face: u64,
    /// Among the scripts, or the globals.
    pub script: Option<u32>,
    pub global: Option<u32>,
}

impl Index {
    /// `None` after a syntax error, or if a name is declared twice.
    pub fn new(sources: &Sources, before: &Index) -> Option<Index> {
        let mut index = Index::default();
        for (file, number) in sources.files.iter().zip(0..) {
            let (pieces, mut start) =
                (cut(file, before.files.get(&file.name).map(|(file, pieces)| (file, &pieces[..])))?, 0);
            for piece in &pieces {
                index.pieces.push(Placed { piece: piece.clone(), file: number, start, line: file.line_of(start) });
                start += piece.len;
            }
            index.files.insert(file.name.clone(), (file.clone(), pieces));
        }
        let (mut scripts, mut globals) = (0.., 0..);
        for (position, Placed { piece, .. }) in index.pieces.iter().enumerate() {
            for (name, is_declared) in
                piece.declared.iter().map(|name| (name, true)).chain(piece.marks.iter().map(|name| (name, false)))
            {
                let meaning = index.names.entry(*name).or_default();
                match is_declared {
                    true => meaning.declarer.replace(position).is_none().then_some(())?,
                    false => meaning.contributors.push(position),
                }
                meaning.face = hash(&(meaning.face, piece.face));
            }
            piece.scripts.iter().for_each(|name| index.names.entry(*name).or_default().script = scripts.next());
            piece.globals.iter().for_each(|name| index.names.entry(*name).or_default().global = globals.next());
        }
        Some(index)
    }

    pub fn declarer(&self, name: Key) -> Option<&Placed> {
        Some(&self.pieces[self.names.get(&name)?.declarer?])
    }

    /// The position of the piece that has it.
    pub fn piece_at(&self, origin: Origin) -> usize {
        self.pieces
            .partition_point(|placed| (placed.file, placed.start) <= (origin.file, origin.start))
            .saturating_sub(1)
    }
}
