//! A file's text as the editor has it.
//!
//! The editor counts lines, and UTF-16 units in them. The compiler counts the bytes of a text with no byte-order mark
//! and no carriage returns. An *offset* is the compiler's.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Range {
    pub start: Position,
    pub end: Position,
}

pub(super) type Span = std::ops::Range<usize>;
pub(super) type Edit = (Span, String);

pub(super) struct Text {
    pub raw: String,
    line_starts: Vec<usize>,
    mark_bytes: usize,
    /// Each carriage return that the compiler drops: its place in `raw`, and its offset.
    dropped: Vec<(usize, usize)>,
}

impl Text {
    pub fn new(raw: String) -> Text {
        let ends = raw.match_indices(['\r', '\n']).filter(|&(at, _)| !raw[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        let (mark_bytes, drops_returns) = (raw.len() - raw.trim_start_matches('\u{FEFF}').len(), raw.contains('\n'));
        let returns = raw.match_indices('\r').filter(|_| drops_returns).enumerate();
        let dropped = returns.map(|(before, (at, _))| (at, at - before - mark_bytes)).collect();
        Text { raw, line_starts, mark_bytes, dropped }
    }

    /// With `new` in the place of a range.
    pub fn changed(&self, range: Range, new: &str) -> Text {
        let (start, end) = (self.place_of(range.start.min(range.end)), self.place_of(range.end.max(range.start)));
        Text::new([&self.raw[..start], new, &self.raw[end..]].concat())
    }

    pub fn offset(&self, position: Position) -> usize {
        let place = self.place_of(position);
        place.saturating_sub(self.mark_bytes) - self.dropped.partition_point(|&(at, _)| at < place)
    }

    pub fn range(&self, span: Span) -> Range {
        let place = |offset: usize, dropped: usize| offset + self.mark_bytes + dropped;
        let end = self.position(place(span.end, self.dropped.partition_point(|&(_, at)| at < span.end)));
        let start = self.position(place(span.start, self.dropped.partition_point(|&(_, at)| at <= span.start)));
        Range { start: start.min(end), end }
    }

    /// It keeps to the file's own line ends.
    pub fn edit(&self, (span, new): &Edit) -> Value {
        let first_line = &self.raw[..self.line_starts.get(1).copied().unwrap_or(0)];
        let line_end = ["\r\n", "\r"].into_iter().find(|end| first_line.ends_with(end)).unwrap_or("\n");
        json!({"range": self.range(span.clone()), "newText": new.replace('\n', line_end)})
    }

    /// The span and the new text are as `raw` would have them.
    pub fn raw_edit(&self, (span, new): &Edit) -> Value {
        json!({"range": Range { start: self.position(span.start), end: self.position(span.end) }, "newText": new})
    }

    /// A position past the end of its line is at that end, and one inside a character is before it.
    fn place_of(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.raw.len() };
        let (line, mut units) = (self.line_from(start), 0);
        let is_past = |(_, character): &(usize, char)| {
            units += character.len_utf16();
            units > position.character as usize
        };
        start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at)
    }

    fn position(&self, place: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= place) - 1;
        let before = &self.raw[self.line_starts[line]..self.raw.floor_char_boundary(place)];
        Position { line: line as u32, character: before.trim_end_matches('\r').encode_utf16().count() as u32 }
    }

    fn line_from(&self, start: usize) -> &str {
        self.raw[start..].split(['\r', '\n']).next().unwrap_or_default()
    }
}

/// The edits are in order, and do not overlap.
pub(super) fn edited(text: &str, edits: &[Edit]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (span, new) in edits {
        result.extend([&text[done..span.start], new]);
        done = span.end;
    }
    result + &text[done..]
}

/// Edits of whole lines that leave as many alone as is cheap to find, so that the editor's cursor and marks stay.
pub(super) fn differences(old: &str, new: &str) -> Vec<Edit> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let (mut edits, mut at, mut old, mut new) = (Vec::new(), 0, &old[..], &new[..]);
    while !old.is_empty() || !new.is_empty() {
        let (removed, added) = next_shared_line(old, new).unwrap_or((old.len(), new.len()));
        let end = at + old[..removed].iter().map(|line| line.len()).sum::<usize>();
        edits.extend((removed + added > 0).then(|| (at..end, new[..added].concat())));
        at = end + old.get(removed).map_or(0, |line| line.len());
        (old, new) = (old.get(removed + 1..).unwrap_or_default(), new.get(added + 1..).unwrap_or_default());
    }
    edits
}

fn next_shared_line(old: &[&str], new: &[&str]) -> Option<(usize, usize)> {
    const MAX_SKIPPED: usize = 200;
    let mut pairs = (0..MAX_SKIPPED).flat_map(|both| (0..=both).map(move |removed| (removed, both - removed)));
    pairs.find(|&(removed, added)| old.get(removed).is_some_and(|line| new.get(added) == Some(line)))
}

/// The run of a name's characters that holds an offset, or ends there. It may be empty.
pub(super) fn word_around(text: &str, offset: usize) -> Span {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let start = before.trim_end_matches(unicode_ident::is_xid_continue).len();
    start..text.len() - after.trim_start_matches(unicode_ident::is_xid_continue).len()
}

/// Each whole word that is a spelling of `name`.
pub(super) fn words_like<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    let mut at = 0;
    let words = std::iter::from_fn(move || {
        let word = word_around(text, at + text[at..].find(unicode_ident::is_xid_continue)?);
        at = word.end;
        Some(word)
    });
    words.filter(move |word| crate::syntax::normalised(&text[word.clone()]) == name)
}
