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
        while let Some(start) = text.get(at..next).and_then(|gap| gap.find('/')).map(|slash| at + slash) {
            let rest = text.get(start + 2..next).unwrap_or_default();
            let closer = if text[start..].starts_with("/*") { "*/" } else { "\n" };
            let inside = rest.split(closer).next().unwrap_or_default();
            let doc = inside.strip_prefix('/').filter(|doc| closer == "\n" && !doc.starts_with('/'));
            comments.push(Comment { start: start as u32, text: doc.unwrap_or(inside).trim(), is_doc: doc.is_some() });
            at = start + 2 + inside.len() + closer.len();
        }
        at = end;
    }
    comments
}
