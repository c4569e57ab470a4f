//! Random changes to a text that know nothing of the language.

use super::dice::Dice;
use std::ops::Range;

#[rustfmt::skip]
const WORDS: [&str; 24] = [
    "0", "-1", "1", "2147483647", "2147483648", "9223372036854775807", "0.0", "1e39", "1000000", "\"\"", "none", "null",
    "true", "self", "[]", "{}", "ref ", "int", "long", "string<1>", "list<int, 1>", "\n", "\u{A0}", "é",
];

/// Changes whole words or lines of a text or a graph, which gets far deeper into the compiler than changing bytes.
pub fn mutate(text: &str, seed: u64) -> String {
    let (mut dice, mut text) = (Dice::new(seed), text.to_owned());
    for _ in 0..dice.one_of([1, 1, 1, 2, 4]) {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let by_lines = dice.percent(30);
        let parts = ranges(
            &text,
            |before, after| if by_lines { before != '\n' } else { is_in_word(before) && is_in_word(after) },
        );
        let Some(part) = dice.pick(parts.iter().filter(|part| !text[(*part).clone()].trim().is_empty())) else { break };
        // A word for a word, a number for a number and a symbol for a symbol is the likeliest to be read.
        let class = |part: &Range<usize>| {
            text[part.clone()]
                .chars()
                .next()
                .map(|first| (first.is_alphabetic(), first.is_numeric(), first.is_whitespace()))
        };
        let other = dice
            .pick(parts.iter().filter(|other| class(other) == class(part)))
            .map_or("", |other| &text[other.clone()]);
        let new = match dice.within(..10) {
            0 | 1 => String::new(),
            2 => format!("{other}{}", &text[part.clone()]),
            3 if !by_lines => dice.one_of(WORDS).into(),
            _ => other.into(),
        };
        text.replace_range(part.clone(), &new);
    }
    text
}

/// The runs of characters of which each is joined to the one before.
fn ranges(text: &str, are_joined: impl Fn(char, char) -> bool) -> Vec<Range<usize>> {
    let letters: Vec<(usize, char)> = text.char_indices().collect();
    let runs = letters.chunk_by(|before, after| are_joined(before.1, after.1));
    runs.map(|run| run[0].0..run[0].0 + run.iter().map(|(_, letter)| letter.len_utf8()).sum::<usize>()).collect()
}
