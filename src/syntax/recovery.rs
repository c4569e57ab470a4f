//! Going on after a syntax error, so that it causes no others.

use super::lexer::{Kind, Token};
use super::parser::Parser;
use crate::source::Origin;

impl Parser<'_> {
    /// Whether a declaration that cannot be a statement starts here.
    pub(super) fn at_declaration(&self) -> bool {
        match self.spelling(0) {
            "fn" | "on" => true,
            "saved" => matches!(self.spelling(1), "var" | "state"),
            "native" => matches!(self.spelling(1), "fn" | "query" | "action"),
            "test" => self.token(1).kind == Kind::TextStart,
            "script" | "event" | "struct" | "enum" | "query" | "param" | "embed" | "action" | "tree" | "state" => {
                self.is_name(1)
            }
            _ => false,
        }
    }

    /// Skips the statement or declaration that starts at token `start`, inside a block whose line has `outer_indent`.
    ///
    /// Braces say where it ends. Since the error may have swallowed one, indentation has a say too.
    pub(super) fn skip_from(&mut self, start: usize, outer_indent: Option<u32>) {
        let (failed_at, &Token { indent, starts_line, .. }) = (self.at, &self.tokens[start]);
        let is_indented = starts_line && outer_indent.is_none_or(|outer| indent > outer);
        let (mut depth, mut brackets) = (0u32, 0i32);
        self.at = start;
        // The `;` of `[0; 8]` ends no statement, nor do those of a `for (…; …; …)` from another language.
        let is_for = self.spelling(0) == "for";
        while !self.at_end() {
            let (token, spelling) = (self.token(0), self.spelling(0));
            let (is_past, is_dedented) =
                (self.at > start && self.at >= failed_at, token.starts_line && token.indent <= indent);
            let goes_on = matches!(spelling, ")" | "]" | "{" | "}" | "else" | "where");
            let is_unclosed =
                self.unclosed_braces != 0 && (self.at_declaration() || is_indented && token.indent < indent);
            let closes_this = is_indented && token.starts_line && token.indent >= indent;
            let ends = match spelling {
                _ if self.at > start && is_dedented && (depth == 0 && !goes_on && is_past || is_unclosed) => true,
                "}" => depth == 0 && !closes_this && self.at > start,
                ";" => depth == 0 && is_past && brackets <= 0 && !is_for,
                _ => false,
            };
            if ends {
                return;
            }
            depth = match spelling {
                "{" => depth + 1,
                "}" => depth.saturating_sub(1),
                _ => depth,
            };
            brackets += i32::from(spelling == "[") - i32::from(spelling == "]");
            self.advance();
        }
    }

    /// Reports a `{` that is still open here, unless an earlier error explains it.
    pub(super) fn unclosed(&mut self, open: Origin) {
        if !self.failed_recently {
            let here = self.here();
            self.error("syntax", open, "this `{` is never closed").note(here, "expected `}` before this");
        }
        self.failures += 1;
        self.unclosed_braces -= self.unclosed_braces.signum();
    }

    /// Takes the `}` of a block that opened at `open`, or reports that it is missing. Says whether the block ends.
    pub(super) fn closes(&mut self, open: Origin, indent: u32) -> bool {
        while self.unclosed_braces < 0 && self.is_extra_brace(indent) {
            if !self.failed_recently {
                self.error("syntax", self.here(), "this `}` is one too many");
            }
            self.unclosed_braces += 1;
            self.advance();
        }
        let is_outside = self.spelling(0) == "}" && self.token(0).indent < indent || self.spelling(0) == "else";
        if self.unclosed_braces > 0 && self.token(0).starts_line && is_outside {
            self.unclosed(open);
            return true;
        }
        self.eat("}")
    }

    /// Whether this is a `}` that is indented inside the block. At the end of a line, the next line must be too.
    fn is_extra_brace(&self, indent: u32) -> bool {
        let (token, next) = (self.token(0), self.token(1));
        let goes_on = next.starts_line && (next.indent > indent || next.indent == indent && self.spelling(1) == "}");
        self.spelling(0) == "}" && token.indent > indent && (token.starts_line || goes_on)
    }
}
