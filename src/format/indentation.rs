//! How many levels each line is indented by.

use crate::syntax::Piece;

/// Follows the tokens of a file in order.
#[derive(Default)]
pub(super) struct Indentation<'a> {
    current: Bracket,
    around: Vec<Bracket>,
    last: &'a str,
}

/// What is between a pair of brackets, or else the file.
#[derive(Clone, Copy, Default)]
struct Bracket {
    /// A `(` or `[`, whose parts are told apart by commas alone.
    is_list: bool,
    closer_level: usize,
    part_level: usize,
    /// That of the line on which the latest part started.
    anchor: usize,
    /// The part has a condition, whose further lines go deeper than its body.
    has_condition: bool,
}

pub(super) fn opens(piece: &Piece<'_>) -> bool {
    matches!(piece.text, "{" | "(" | "[")
}

pub(super) fn closes(piece: &Piece<'_>) -> bool {
    matches!(piece.text, "}" | ")" | "]")
}

impl<'a> Indentation<'a> {
    /// For a line that starts with the next token.
    pub fn level_of(&self, token: &Piece<'_>) -> usize {
        let Bracket { closer_level, part_level, anchor, has_condition, .. } = self.current;
        match (self.last, token.text) {
            _ if closes(token) => closer_level,
            _ if self.starts_part(token) => part_level,
            (_, ";") if !self.current.is_list => part_level,
            (",", _) | (_, "{" | "else") | ("else", "if") => anchor.max(part_level),
            (_, word) if has_condition || word == "where" => anchor + 2,
            _ => (anchor + 1).max(part_level),
        }
    }

    /// For a line that starts with a comment, which goes with the token after it if that is in the same brackets.
    pub fn level_of_comment(&self, next: Option<&Piece<'_>>) -> usize {
        next.filter(|token| !closes(token)).map_or(self.current.part_level, |token| self.level_of(token))
    }

    /// Moves past a token on a line that has this level.
    pub fn pass(&mut self, token: &Piece<'a>, level: usize) {
        if self.starts_part(token) || self.last == "=>" && token.text != "{" {
            (self.current.anchor, self.current.has_condition) = (level, false);
        }
        self.current.has_condition |= matches!(token.text, "if" | "while" | "for" | "match" | "where");
        if opens(token) {
            let is_list = token.text != "{";
            let outer = if is_list { level } else { self.current.anchor };
            let inner =
                Bracket { is_list, closer_level: outer, part_level: outer + 1, anchor: outer, has_condition: false };
            self.around.push(std::mem::replace(&mut self.current, inner));
        } else if closes(token) {
            self.current = self.around.pop().unwrap_or_default();
        }
        self.last = token.text;
    }

    fn starts_part(&self, token: &Piece<'_>) -> bool {
        token.starts_part || self.current.is_list && matches!(self.last, "(" | "[" | "," | ";")
    }
}
