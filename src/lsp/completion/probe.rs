//! Finishing the statement at the cursor, since the checker sees nothing of one that does not parse.

use crate::check::CURSOR;
use crate::diagnostic::Report;
use crate::graph::Graph;
use crate::limits::with_stack;
use crate::lsp::index::Index;
use crate::lsp::program::Cursor;
use crate::lsp::surroundings::Surroundings;
use crate::lsp::text::Span;

/// Each costs a check of the whole program.
const MAX_CHECKS: usize = 2;

/// What a statement may lack, inside its open brackets and after them.
const ENDINGS: [[&str; 2]; 10] = [
    ["", ""],
    ["()", ""],
    ["", " {}"],
    ["", " { succeed }"],
    ["", " = 0"],
    ["", " => {}"],
    [": 0", ""],
    [", 1>", ""],
    [", 1>", " {}"],
    ["; 1", ""],
];

/// The program with [`CURSOR`] in the place of `typed`, if some way to finish the statement `is_reached`.
pub(super) fn checked(
    cursor: &Cursor,
    typed: Span,
    surroundings: &Surroundings,
    is_reached: impl Fn(&Index) -> bool,
) -> Option<Index> {
    let (before, after) = (&cursor.source()[..typed.start], &cursor.source()[typed.end..]);
    let line = after.split('\n').next().unwrap_or_default();
    let closers = surroundings.closers();
    let [opens, ends] = ['{', '}'].map(|brace| line.matches(brace).count());
    let own_blocks = surroundings.blocks_since(before.rfind('\n').unwrap_or(0));
    // If the rest of the line is dropped, the blocks that it opens or ends must still pair up.
    let braces = " }".repeat(ends.saturating_sub(opens)) + &" {".repeat(opens.saturating_sub(ends));
    let mut endings = Vec::new();
    for (closers, rest) in [("", line), (&closers, line), (&closers, &braces), (&closers, &" }".repeat(own_blocks))] {
        endings.extend(ENDINGS.map(|[inner, outer]| format!("{inner}{closers}{outer}{rest}")));
    }
    let mut texts: Vec<(usize, String)> = Vec::new();
    for text in endings.iter().map(|ending| [before, CURSOR, ending, &after[line.len()..]].concat()) {
        if texts.iter().all(|(_, other)| *other != text) {
            let errors = syntax_errors(&text);
            texts.push((errors, text));
            if errors == 0 {
                break;
            }
        }
    }
    texts.sort_by_key(|&(errors, _)| errors);
    let check = |(_, text): (usize, String)| Index::of(&cursor.program.sources_with([(cursor.file, text)]));
    let tries = if texts.first()?.0 == 0 { 1 } else { MAX_CHECKS };
    texts.into_iter().take(tries).map(check).find(is_reached)
}

fn syntax_errors(text: &str) -> usize {
    let mut report = Report::default();
    with_stack(|| crate::syntax::parse(text, 0, 0, &mut Graph::default(), &mut report));
    report.errors()
}
