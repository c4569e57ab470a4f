//! A file as its tokens and comments in order, with what only the parser can tell about them.

use super::lexer::{self, Kind};
use super::parser::Parser;
use crate::diagnostic::{Diagnostic, Report};
use crate::graph::Graph;
use crate::limits::with_stack;

/// What a piece is, where its spelling does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Comment,
    /// A unary operator.
    Prefix,
    /// The `<` or `>` of a type.
    Angle,
    /// The `=` that is left of a `>=` whose `>` closed a type. No piece has this role.
    JoinedToAngle,
    /// A `(` or `[` that starts a value or a type, the `?` or `:` of a choice, or the `:` before an action type.
    /// Any other of those belongs to what is before it.
    Apart,
}

/// A token, a whole string or a comment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
    pub role: Role,
    /// It is the first of a declaration, statement, arm, field or tree node.
    pub starts_part: bool,
}

impl Piece<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

impl Parser<'_> {
    pub(super) fn mark_last(&mut self, role: Role) {
        self.tokens[self.at.saturating_sub(1)].role = role;
    }

    pub(super) fn mark_start_of_part(&mut self) {
        self.tokens[self.at].starts_part = true;
    }
}

/// All of a text but its white space; or its syntax errors.
pub(crate) fn pieces(text: &str) -> Result<Vec<Piece<'_>>, Vec<Diagnostic>> {
    let (mut graph, mut report) = (Graph::default(), Report::default());
    let tokens = lexer::tokens(text, 0, 0, &mut report);
    let mut parser = Parser::new(text, tokens, &mut graph, &mut report);
    with_stack(|| parser.file());
    let tokens = parser.tokens;
    if report.errors() > 0 {
        return Err(report.finish());
    }
    let (mut pieces, mut open_strings) = (Vec::<Piece<'_>>::new(), 0);
    for token in tokens.iter().filter(|token| token.kind != Kind::End) {
        let (start, end) = (token.origin.start as usize, token.origin.end as usize);
        match pieces.last_mut() {
            Some(string) if open_strings > 0 => string.text = &text[string.start..end],
            _ if token.role == Role::JoinedToAngle => {
                add_comments(text, start - 1, &mut pieces);
                pieces.push(Piece { text: ">", start: start - 1, role: Role::Angle, starts_part: false });
                pieces.push(Piece { text: "=", start, role: Role::Plain, starts_part: false });
            }
            _ => {
                add_comments(text, start, &mut pieces);
                pieces.push(Piece { text: &text[start..end], start, role: token.role, starts_part: token.starts_part });
            }
        }
        open_strings += i32::from(token.kind == Kind::TextStart) - i32::from(token.kind == Kind::TextEnd);
    }
    add_comments(text, text.len(), &mut pieces);
    Ok(pieces)
}

/// Those between the last piece and the byte `next`.
fn add_comments<'a>(text: &'a str, next: usize, pieces: &mut Vec<Piece<'a>>) {
    let comments = super::comments::between(text, pieces.last().map_or(0, Piece::end), next);
    pieces.extend(comments.map(|(start, text)| Piece { text, start, role: Role::Comment, starts_part: false }));
}
