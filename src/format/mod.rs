//! The formatter. It changes only white space, and keeps the author's line breaks, since they end statements.

mod comments;
mod indentation;
mod lines;
mod spacing;

use crate::limits::MAX_FILE_BYTES;
use crate::project::text_file::Cursor;
use crate::source::without_carriage_returns;
use crate::syntax::{Piece, pieces};

/// A script formatted, with its own line ends and byte-order mark; or why it will not format.
pub(crate) fn text(source: &str) -> Result<String, String> {
    let plain = without_carriage_returns(source);
    if plain.len() > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES));
    }
    let before = pieces(&plain).map_err(|errors| {
        let (offset, message) = errors.first().map_or((0, ""), |error| (error.origin.start, error.message()));
        let (line, column) = Cursor::new(&plain).place_of(offset as usize);
        format!("line {line}, column {column}: {message}")
    })?;
    let formatted = lines::lay_out(&plain, &before).ok_or_else(|| too_large(MAX_FILE_BYTES))?;
    if formatted != plain
        && !pieces(&formatted).is_ok_and(|after| say_the_same((&plain, &before), (&formatted, &after)))
    {
        return Err("formatting would change more than its white space, which is a bug in Cuewire".into());
    }
    Ok(in_the_manner_of(source, &formatted))
}

/// Gives a text the byte-order mark of another, and the line end that most of its lines have.
pub(crate) fn in_the_manner_of(original: &str, text: &str) -> String {
    let line_end = match original.matches('\n').count() {
        0 if original.contains('\r') => "\r",
        lines if original.matches("\r\n").count() * 2 > lines => "\r\n",
        _ => "\n",
    };
    let mark = if original.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" };
    [mark, &text.replace('\n', line_end)].concat()
}

pub(crate) fn too_large(limit: usize) -> String {
    format!("it would be larger than the limit of {} MiB", limit >> 20)
}

/// The parser sees only tokens and whether each starts a line, so texts that agree in those mean the same.
fn say_the_same((old_text, old): (&str, &[Piece<'_>]), (new_text, new): (&str, &[Piece<'_>])) -> bool {
    let starts_line = |text: &str, pair: &[Piece<'_>]| text[pair[0].end()..pair[1].start].contains('\n');
    let is_same = |(old, new): (&Piece<'_>, &Piece<'_>)| {
        (old.role, old.starts_part) == (new.role, new.starts_part)
            && old.text.lines().map(str::trim).eq(new.text.lines().map(str::trim))
    };
    old.len() == new.len()
        && old.iter().zip(new).all(is_same)
        && old.windows(2).zip(new.windows(2)).all(|(old, new)| starts_line(old_text, old) == starts_line(new_text, new))
}
