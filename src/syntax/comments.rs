//! The comments of a file, which the parser never sees.

use super::lexer;
use crate::diagnostic::Report;

pub(crate) struct Comment<'a> {
    pub start: u32,
    pub text: &'a str,
    /// Written with `///`.
    pub is_doc: bool,
}

/// In order. The file must have no syntax errors, so that all that lies between its tokens is blank or a comment.
pub(crate) fn comments(text: &str) -> Vec<Comment<'_>> {
    let (mut comments, mut at) = (Vec::new(), 0);
    let tokens = lexer::tokens(text, 0, 0, &mut Report::default());
    let spans = tokens.iter().map(|token| (token.origin.start as usize, token.origin.end as usize));
    for (next, end) in spans {
        comments.extend(between(text, at, next).map(|(start, whole)| {
            let inside = whole.strip_prefix("/*").map_or(&whole[2..], |rest| rest.strip_suffix("*/").unwrap_or(rest));
            let doc = whole.strip_prefix("///").filter(|doc| !doc.starts_with('/'));
            Comment { start: start as u32, text: doc.unwrap_or(inside).trim(), is_doc: doc.is_some() }
        }));
        at = end;
    }
    comments
}

/// Where each comment starts and all of its text, in a stretch that has no token.
pub(super) fn between(text: &str, mut at: usize, next: usize) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let start = at + text.get(at..next)?.find('/')?;
        let rest = text.get(start + 2..next)?;
        let length = match text[start..].starts_with("/*") {
            true => rest.find("*/").map(|closer| closer + 2),
            false => rest.find('\n'),
        };
        at = start + 2 + length.unwrap_or(rest.len());
        Some((start, &text[start..at]))
    })
}
