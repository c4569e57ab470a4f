//! Moving comments with their code, and keeping a column of them lined up.

use crate::syntax::Piece;
use unicode_width::UnicodeWidthStr;

const TAB_STOP: usize = 4;

/// A comment that ends a line of code, and where its author had it.
pub(super) struct Remark {
    pub text: String,
    column: usize,
    gap: usize,
}

impl Remark {
    pub fn new(source: &str, code: &Piece<'_>, comment: &Piece<'_>) -> Remark {
        let column = width_of_last_line(&source[..comment.start]);
        let gap = column.saturating_sub(width_of_last_line(&source[..code.end()])).max(1);
        Remark { text: comment.text.trim_end().into(), column, gap }
    }
}

/// The spaces before each remark, given with its line's code. Neighbours that shared a column still do.
pub(super) fn gaps(remarks: &[(&str, &Remark)]) -> Vec<usize> {
    let mut gaps = Vec::new();
    for column in remarks.chunk_by(|(_, above), (_, below)| above.column == below.column) {
        let widths = column.iter().map(|(code, _)| width_of_last_line(code));
        let widest = widths.clone().max().unwrap_or(0);
        let least_gap = column.iter().map(|(_, remark)| remark.gap).min().unwrap_or(1);
        gaps.extend(widths.map(|width| widest - width + least_gap));
    }
    gaps
}

/// A comment that starts its line, and now has this indentation. Its further lines move as far, if they all can.
pub(super) fn moved(source: &str, comment: &Piece<'_>, indent: &str) -> String {
    let old_indent = last_line(&source[..comment.start]);
    let further = comment.text.lines().skip(1).map(str::trim_end);
    if !further.clone().all(|line| line.is_empty() || line.starts_with(old_indent)) {
        return trimmed(comment);
    }
    let mut text = comment.text.lines().next().unwrap_or_default().trim_end().to_owned();
    for line in further {
        text.push('\n');
        text.extend(
            line.strip_prefix(old_indent).filter(|rest| !rest.is_empty()).into_iter().flat_map(|rest| [indent, rest]),
        );
    }
    text
}

pub(super) fn trimmed(comment: &Piece<'_>) -> String {
    comment.text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

fn width_of_last_line(text: &str) -> usize {
    let mut stretches = last_line(text).split('\t').map(UnicodeWidthStr::width);
    let first = stretches.next().unwrap_or(0);
    stretches.fold(first, |column, stretch| (column + 1).next_multiple_of(TAB_STOP) + stretch)
}
