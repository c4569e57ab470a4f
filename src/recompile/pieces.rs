//! Cutting files into pieces, and what is known of a piece without checking it.

use crate::diagnostic::Report;
use crate::graph::{Graph, Item, ItemKind, Mention};
use crate::link::identity::hash;
use crate::source::{Origin, SourceFile};
use crate::{lower, syntax};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

/// The hash of a name.
pub(super) type Key = u64;

/// A graph, or the whole lines that hold a top-level declaration and the comments before it. It does not know where it is.
///
/// Its *face* is all of it that other code can use without embedding it: in text, all but its handlers and tests.
#[derive(Default)]
pub(super) struct Piece {
    pub len: u32,
    pub hash: u64,
    pub face: u64,
    /// The offset and line, from its own start, of that start and of each part of its face.
    pub anchors: Vec<(u32, u32)>,
    pub declared: Vec<Key>,
    /// The action types that it has values of.
    pub marks: Vec<Key>,
    /// Each with whether it is in the face.
    pub mentions: Vec<(Key, Mention, bool)>,
    /// Those outside its tests.
    pub paths: Vec<String>,
    // In order.
    pub scripts: Vec<Key>,
    pub globals: Vec<Key>,
    pub natives: Vec<Key>,
    pub scenes: Vec<String>,
}

pub(super) fn key(name: &str) -> Key {
    twox_hash::XxHash3_64::oneshot(name.as_bytes())
}

/// Only what lies between the pieces that are as they were in `before` is parsed. `None` after a syntax error.
pub(super) fn cut(file: &SourceFile, before: Option<(&SourceFile, &[Arc<Piece>])>) -> Option<Vec<Arc<Piece>>> {
    let (old, pieces) = match before {
        Some((old, pieces)) if old.text_hash == file.text_hash && old.portable_name == file.portable_name => {
            return Some(pieces.into());
        }
        _ if file.graph.is_some() => return Some(vec![Arc::new(Piece::of_graph(file)?)]),
        Some((old, pieces)) => (old.text.as_bytes(), pieces),
        None => (&[][..], &[][..]),
    };
    let new = file.text.as_bytes();
    let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let same_end =
        old[same_start..].iter().rev().zip(new[same_start..].iter().rev()).take_while(|(old, new)| old == new).count();
    // The last piece may end in the middle of a line, and comments belong to the piece after them: so one more is parsed.
    let head = &pieces[..fitting(pieces.iter(), same_start).min(pieces.len().saturating_sub(1))];
    let tail = &pieces[pieces.len() - fitting(pieces[head.len()..].iter().rev(), same_end).saturating_sub(1)..];
    let bytes = |pieces: &[Arc<Piece>]| pieces.iter().map(|piece| piece.len as usize).sum::<usize>();
    match cut_text(file, bytes(head)..new.len() - bytes(tail)) {
        Some(middle) if !middle.is_empty() => Some([head, &middle, tail].concat()),
        _ => cut_text(file, 0..new.len()),
    }
}

/// How many of the first pieces are within that many bytes.
fn fitting<'a>(pieces: impl Iterator<Item = &'a Arc<Piece>>, mut bytes: usize) -> usize {
    pieces.take_while(|piece| bytes.checked_sub(piece.len as usize).inspect(|&rest| bytes = rest).is_some()).count()
}

fn cut_text(file: &SourceFile, range: Range<usize>) -> Option<Vec<Arc<Piece>>> {
    let (mut graph, mut report, mut pieces) = (Graph::default(), Report::default(), Vec::new());
    syntax::parse(&file.text[..range.end], range.start, 0, &mut graph, &mut report);
    (report.errors() == 0).then_some(())?;
    let line_end = |item: &Item| {
        let end = item.extent.end as usize;
        (end, file.line_range(file.line_of(end as u32)).end)
    };
    let are_joined = |item: &Item, next: &Item| {
        let (end, line_end) = line_end(item);
        (next.extent.start as usize) < line_end
            || ["/*", "///"].iter().any(|opener| file.text[end..line_end].contains(opener))
    };
    let (mut start, mut groups) = (range.start, graph.items.chunk_by(are_joined).peekable());
    while let Some(items) = groups.next() {
        let end = items.last().filter(|_| groups.peek().is_some()).map_or(range.end, |last| line_end(last).1 + 1);
        let mut survey =
            Survey { file, graph: &graph, start: start as u32, piece: Piece::blank(&file.text[start..end]) };
        items.iter().for_each(|item| survey.top_level(item));
        pieces.push(Arc::new(survey.finish()));
        start = end;
    }
    Some(pieces)
}

impl Piece {
    fn blank(text: &str) -> Piece {
        Piece { len: text.len() as u32, hash: key(text), anchors: vec![(0, 0)], ..Piece::default() }
    }

    /// Its errors are left for when it is lowered among the other files' scenes.
    fn of_graph(file: &SourceFile) -> Option<Piece> {
        let (nodes, mut graph) = (file.graph.as_ref()?, Graph::default());
        lower::lower(nodes, 0, &HashSet::new(), &mut graph, &mut Report::default());
        let mut survey = Survey { file, graph: &graph, start: 0, piece: Piece::blank(&file.text) };
        graph.items.iter().for_each(|item| survey.top_level(item));
        let whole = hash(&(file.text_hash, &file.portable_name));
        Some(Piece { hash: whole, face: whole, scenes: lower::scene_names(nodes).collect(), ..survey.finish() })
    }
}

struct Survey<'a> {
    file: &'a SourceFile,
    graph: &'a Graph,
    start: u32,
    piece: Piece,
}

impl Survey<'_> {
    fn top_level(&mut self, item: &Item) {
        let (name, piece) = (key(&item.name.text), &mut self.piece);
        piece.declared.extend((!matches!(item.kind, ItemKind::Test(..))).then_some(name));
        match &item.kind {
            ItemKind::Script(_) => piece.scripts.push(name),
            ItemKind::Function(function) => piece.marks.extend(function.implements.iter().map(|mark| key(&mark.text))),
            ItemKind::Var { variable, .. } => {
                piece.globals.push(name);
                // No two globals may have had the same name.
                piece.declared.extend(variable.former_names.iter().map(|former| hash(&("was", &former.text))));
            }
            _ => {}
        }
        self.item(item, &item.name.text);
    }

    fn item(&mut self, item: &Item, top_level: &str) {
        let (piece, is_test) = (&mut self.piece, matches!(item.kind, ItemKind::Test(..)));
        let is_in_face = !is_test && !matches!(item.kind, ItemKind::Handler(_));
        self.graph.for_each_mention(item, &mut |name, mention| match mention {
            Mention::Path => piece.paths.extend((!is_test).then(|| name.into())),
            _ => piece.mentions.push((key(name), mention, is_in_face)),
        });
        if matches!(&item.kind, ItemKind::Function(function) if function.is_native) {
            piece.natives.push(hash(&(top_level, &item.name.text)));
        }
        match &item.kind {
            ItemKind::Script(members) | ItemKind::State(members) => {
                self.add_to_face(item.name.origin);
                members.iter().for_each(|member| self.item(member, top_level));
                self.piece.face = hash(&self.piece.face);
            }
            _ if is_in_face => self.add_to_face(item.extent),
            _ => {}
        }
    }

    fn add_to_face(&mut self, Origin { start, end, .. }: Origin) {
        if self.file.graph.is_none() {
            let (line, text) = (self.file.line_of(start), &self.file.text);
            let column = text[self.file.line_range(line).start..start as usize].chars().count();
            self.piece.face = hash(&(self.piece.face, column, &text[start as usize..end as usize]));
            self.piece.anchors.push((start - self.start, line - self.file.line_of(self.start)));
        }
    }

    fn finish(mut self) -> Piece {
        self.piece.mentions.sort_unstable();
        self.piece.mentions.dedup();
        self.piece
    }
}
