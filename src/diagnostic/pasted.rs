//! Blaming an error on a pasted character near it.

use super::{Diagnostic, MAX_SUGGESTIONS, pasted_character};
use crate::source::Sources;

/// How far from an error, in its line, such a character is taken for its cause.
const NEAR_BYTES: usize = 200;

/// Where a name is not found or text cannot be read, says if such a character is in the message or the line.
pub(crate) fn point_out_pasted_characters(diagnostics: &mut [Diagnostic], sources: &Sources) {
    let may_be_caused = |code: &str| {
        code.starts_with("unknown_") || matches!(code, "syntax" | "unreadable_file" | "bad_node" | "bad_arguments")
    };
    for error in diagnostics.iter_mut().filter(|error| may_be_caused(error.code)).take(MAX_SUGGESTIONS) {
        let (file, at) = (sources.file(error.origin), error.origin.start as usize);
        let line = file.line_range(file.line_of(error.origin.start));
        let [start, end] = [line.start.max(at.saturating_sub(NEAR_BYTES)), line.end.min(at + NEAR_BYTES)];
        let near = &file.text[file.text.floor_char_boundary(start)..file.text.floor_char_boundary(end)];
        // Apostrophes and dashes are too common in honest strings and comments.
        let mut suspects =
            error.message.chars().chain(near.chars()).filter(|letter| !letter.is_ascii() && !"‘’–—".contains(*letter));
        let found = suspects.find_map(|letter| Some((u32::from(letter), pasted_character(letter)?)));
        if let Some((code, (what, instead))) = found.filter(|_| !error.message.contains("(U+")) {
            let others = error
                .help
                .take()
                .filter(|help| !help.contains("(U+"))
                .map(|help| format!("{help}\n"))
                .unwrap_or_default();
            error.help =
                Some(format!("{others}there is {what} (U+{code:04X}) here; if it was pasted by mistake, {instead}"));
        }
    }
}
