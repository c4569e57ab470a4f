//! Writing texts and references as a script has them, and finding the references in one.

use super::lexer::{self, Kind};
use crate::diagnostic::Report;
use crate::source::Origin;

pub(crate) fn quoted(text: &str) -> String {
    between_quotes(&text.replace('{', "{{").replace('}', "}}"))
}

pub(crate) fn written_reference(path: &str) -> String {
    let is_word = path.starts_with(lexer::starts_word) && path.chars().all(unicode_ident::is_xid_continue);
    if is_word { format!("@{path}") } else { format!("@{}", between_quotes(path)) }
}

/// Each `@` reference from the byte `start` on, with its path.
pub(crate) fn references(text: &str, start: usize, file: u32) -> Vec<(Origin, String)> {
    let tokens = lexer::tokens(text, start, file, &mut Report::default()).into_iter();
    tokens
        .filter_map(|token| if let Kind::Reference(path) = token.kind { Some((token.origin, path)) } else { None })
        .collect()
}

fn between_quotes(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => letter.escape_unicode().to_string(),
        _ => letter.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
