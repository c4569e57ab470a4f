//! A file's text just as it was saved, so that it can be edited and saved the same way.

use crate::source::{Encoding, decode};
use std::ops::Range;

pub(crate) struct TextFile {
    /// With its own line ends, and no byte-order mark.
    pub text: String,
    encoding: Encoding,
    has_mark: bool,
}

/// What is wrong at a byte of a text.
pub(super) struct Flaw {
    offset: usize,
    message: String,
}

/// What is wrong at a line and column.
pub(crate) struct Problem {
    pub place: (u32, u32),
    pub message: String,
}

/// Gives the lines and columns of offsets that come in order.
pub(crate) struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    place: (u32, u32),
}

pub(crate) type Edit = (Range<usize>, String);

impl TextFile {
    pub fn decode(bytes: &[u8], limit: usize) -> Result<TextFile, Problem> {
        let mut text = decode(bytes, limit).map_err(|(start, why)| Flaw::new(start.len(), why).in_text(&start))?;
        let marks = text.len() - text.trim_start_matches('\u{FEFF}').len();
        text.drain(..marks);
        Ok(TextFile { text, encoding: Encoding::of(bytes), has_mark: marks > 0 })
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        let text = [if self.has_mark { "\u{FEFF}" } else { "" }, text].concat();
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The edits must not overlap.
pub(super) fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut out, mut done) = (String::new(), 0);
    for (range, new) in edits {
        out.extend([&text[done..range.start], &new]);
        done = range.end;
    }
    out + &text[done..]
}

impl Flaw {
    pub fn new(offset: usize, message: impl Into<String>) -> Flaw {
        Flaw { offset, message: message.into() }
    }

    pub fn in_text(self, text: &str) -> Problem {
        Problem { place: Cursor::new(text).place_of(self.offset), message: self.message }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}: {}", self.place.0, self.place.1, self.message)
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, offset: 0, place: (1, 1) }
    }

    pub fn place_of(&mut self, offset: usize) -> (u32, u32) {
        let bytes = self.text.as_bytes();
        while self.offset < offset.min(bytes.len()) {
            match bytes[self.offset] {
                b'\r' if bytes.get(self.offset + 1) == Some(&b'\n') => {}
                b'\r' | b'\n' => self.place = (self.place.0 + 1, 1),
                _ => self.place.1 += u32::from(self.text.is_char_boundary(self.offset)),
            }
            self.offset += 1;
        }
        self.place
    }
}
