//! Lexing strings: escapes, and the expressions inserted between braces.

use super::lexer::{Kind, Lexer};
use crate::limits::MAX_DECIMALS;

/// Strings inside the inserts of strings.
const MAX_DEPTH: u32 = 32;

impl Lexer<'_> {
    /// Lexes a string into tokens, or into one `Invalid` token if anything in it is wrong.
    pub(super) fn string(&mut self, depth: u32) {
        let (start, first_token) = (self.at, self.tokens.len());
        self.at += 1;
        self.push(Kind::TextStart, start);
        if self.string_parts(start, depth).is_none() {
            self.tokens.truncate(first_token + 1);
            self.tokens[first_token].kind = Kind::Invalid;
            // Go on after what looks like its end, so that the brackets after it are still seen.
            let line = self.rest().split('\n').next().unwrap_or_default();
            self.at += line.rfind('"').map_or(line.len(), |quote| quote + 1);
        }
    }

    /// A quoted path, in which braces are only braces.
    pub(super) fn plain_string(&mut self) -> Option<String> {
        let start = self.at;
        self.at += 1;
        let text = self.literal(false)?;
        self.closing_quote(start).then_some(text)
    }

    fn string_parts(&mut self, start: usize, depth: u32) -> Option<()> {
        loop {
            let part_start = self.at;
            let text = self.literal(true)?;
            if !text.is_empty() {
                self.push(Kind::Literal(text), part_start);
            }
            if !self.rest().starts_with('{') {
                return self.closing_quote(start).then(|| self.push(Kind::TextEnd, self.at - 1));
            }
            self.insert(depth)?;
        }
    }

    fn has_quote_ahead(&self, skip: usize) -> bool {
        self.rest()[skip..].chars().find(|next| matches!(next, '"' | '\n')) == Some('"')
    }

    fn closing_quote(&mut self, start: usize) -> bool {
        let closed = self.eat("\"");
        if !closed {
            let help = "end it with `\"` on the same line; `\\n` starts a new line inside a string";
            self.error(start, "this string is never closed").map(|error| error.help(help));
        }
        closed
    }

    /// Text up to a quote, a line end or an insert.
    fn literal(&mut self, has_inserts: bool) -> Option<String> {
        let mut text = String::new();
        loop {
            text +=
                self.eat_while(|next| !(matches!(next, '"' | '\\' | '\n') || has_inserts && matches!(next, '{' | '}')));
            let start = self.at;
            if self.eat("\\") {
                text.push(self.escape(start)?);
            } else if self.eat("{{") {
                text.push('{');
            } else if self.eat("}}") {
                text.push('}');
            } else if self.rest().starts_with('}') && !self.has_quote_ahead(0) {
                self.eat_while(|next| next != '\n');
                return Some(text);
            } else if self.eat("}") {
                self.error(start, "this `}` closes nothing")
                    .map(|error| error.help("write `}}` for a brace in a string"));
                return None;
            } else {
                return Some(text);
            }
        }
    }

    fn escape(&mut self, start: usize) -> Option<char> {
        let simple =
            [("n", '\n'), ("t", '\t'), ("\"", '"'), ("\\", '\\')].into_iter().find(|(letter, _)| self.eat(letter));
        let character = simple.map(|(_, character)| character).or_else(|| {
            let digits = self.eat("u{").then(|| self.eat_while(|digit| digit.is_ascii_hexdigit()))?;
            char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| self.eat("}"))?)
        });
        if character.is_none() {
            let help = "the escapes are `\\n`, `\\t`, `\\\"`, `\\\\` and `\\u{E9}`";
            self.error(start, "this is not an escape").map(|error| error.help(help));
        }
        character
    }

    fn insert(&mut self, depth: u32) -> Option<()> {
        let (start, first_token) = (self.at, self.tokens.len());
        self.at += 1;
        let fail = |lexer: &mut Self, message: &str, help: &str| -> Option<()> {
            lexer.error(start, message).map(|error| error.help(help));
            None
        };
        if depth >= MAX_DEPTH {
            return fail(
                self,
                &format!("strings are nested more than {MAX_DEPTH} levels deep"),
                "split it up with `let`",
            );
        }
        loop {
            self.eat_while(|blank| blank == ' ' || blank == '\t');
            let (end_start, mut decimals) = (self.at, None);
            if self.eat(":.") {
                decimals =
                    self.eat_while(|digit| digit.is_ascii_digit()).parse().ok().filter(|&count| count <= MAX_DECIMALS);
                if decimals.is_none() || !self.rest().starts_with('}') {
                    return fail(self, "this is not a format", "`{x:.3}` gives three decimals; the most is 100");
                }
            }
            if self.eat("}") {
                if self.tokens.len() == first_token {
                    return fail(
                        self,
                        "there is nothing to insert here",
                        "write `{value}`, or `{{}}` for the braces themselves",
                    );
                }
                self.push(Kind::InsertEnd { decimals }, end_start);
                return Some(());
            }
            let rest = self.rest();
            // A quote with no other after it on the line is the end of this string, not the start of another.
            let is_open = rest.starts_with('"') && !self.has_quote_ahead(1);
            if is_open || rest.is_empty() || rest.starts_with(['{', '\n']) {
                return fail(
                    self,
                    "this `{` is never closed",
                    "end the value with `}`, or write `{{` for a brace in a string",
                );
            }
            self.token(depth + 1);
            if self.tokens.last().is_some_and(|token| token.kind == Kind::Invalid) {
                return None;
            }
        }
    }
}
