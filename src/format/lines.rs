//! Writing a file's pieces out again, line by line.

use super::comments::{self, Remark};
use super::indentation::{Indentation, closes, opens};
use super::spacing::has_space;
use crate::limits::MAX_FILE_BYTES;
use crate::syntax::{Piece, Role};

const INDENT: &str = "  ";

#[derive(Default)]
struct Line {
    code: String,
    remark: Option<Remark>,
}

/// Nothing, if the compiler would refuse the result for its size.
pub(super) fn lay_out(source: &str, pieces: &[Piece<'_>]) -> Option<String> {
    let gap = |left: &Piece<'_>, right: &Piece<'_>| &source[left.end()..right.start];
    let mut tokens = pieces.iter().filter(|piece| piece.role != Role::Comment).peekable();
    let (mut lines, mut indentation, mut size) = (Vec::new(), Indentation::default(), 0);
    let mut above: Option<(&Piece<'_>, bool)> = None;
    for row in pieces.chunk_by(|left, right| !gap(left, right).contains('\n')) {
        let (first, last) = (row.first()?, row.last()?);
        let follows_blank = |end: &Piece<'_>| gap(end, first).matches('\n').nth(1).is_some();
        if above.is_some_and(|(end, has_opened)| follows_blank(end) && !has_opened && !closes(first)) {
            lines.push(Line::default());
        }
        let level = match first.role {
            Role::Comment => indentation.level_of_comment(tokens.peek().copied()),
            _ => indentation.level_of(first),
        };
        let mut has_opened = false;
        while let Some(token) = tokens.next_if(|token| token.start <= last.start) {
            indentation.pass(token, level);
            has_opened = opens(token);
        }
        size += lines.push_mut(Line::new(source, row, level)).code.len();
        if size > MAX_FILE_BYTES {
            return None;
        }
        above = Some((last, has_opened));
    }
    joined(&lines)
}

impl Line {
    fn new(source: &str, row: &[Piece<'_>], level: usize) -> Line {
        let (row, remark) = match row {
            [.., code, last] if last.role == Role::Comment && !last.text.contains('\n') => {
                (&row[..row.len() - 1], Some(Remark::new(source, code, last)))
            }
            _ => (row, None),
        };
        let mut code = INDENT.repeat(level);
        for (position, piece) in row.iter().enumerate() {
            if position > 0 && has_space(&row[position - 1], piece) {
                code.push(' ');
            }
            match piece.role {
                Role::Comment if position == 0 => code += &comments::moved(source, piece, &INDENT.repeat(level)),
                Role::Comment => code += &comments::trimmed(piece),
                _ => code += piece.text,
            }
        }
        Line { code, remark }
    }
}

fn joined(lines: &[Line]) -> Option<String> {
    let mut text = String::new();
    for paragraph in lines.split_inclusive(|line| line.code.is_empty()) {
        let remarks = Vec::from_iter(paragraph.iter().filter_map(|line| Some((&*line.code, line.remark.as_ref()?))));
        let mut gaps = comments::gaps(&remarks).into_iter();
        for line in paragraph {
            text += &line.code;
            if let Some(remark) = &line.remark {
                text.extend([&" ".repeat(gaps.next()?), &remark.text].map(String::as_str));
            }
            text.push('\n');
            if text.len() > MAX_FILE_BYTES {
                return None;
            }
        }
    }
    Some(text)
}
