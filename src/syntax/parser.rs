//! The parser's cursor: looking at tokens, and reporting what it expected.

use super::lexer::{Kind, Token};
use super::pieces::Role;
use crate::diagnostic::{Diagnostic, Report};
use crate::graph::{Graph, Word};
use crate::limits::MAX_NESTING;
use crate::source::Origin;

pub(super) const RESERVED: [&str; 25] = [
    "true", "false", "none", "self", "let", "var", "const", "if", "else", "while", "for", "in", "break", "continue",
    "return", "match", "fn", "wait", "emit", "spawn", "despawn", "go", "defer", "on", "where",
];

/// A syntax error that has been reported.
pub(super) struct Reported;
pub(super) type Parsed<T> = Result<T, Reported>;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token>,
    pub at: usize,
    pub graph: &'a mut Graph,
    report: &'a mut Report,
    /// Inside `( )` or `[ ]`, where a line end ends nothing.
    pub in_brackets: bool,
    depth: u32,
    pub failures: u32,
    pub waits: u32,
    /// Since the last top-level declaration began. A missing or stray brace may then be only a consequence.
    pub failed_recently: bool,
    /// The name that the statement or declaration being parsed declares, as soon as it is known.
    pub declared: Option<Word>,
    /// How many more `{` than `}` the file has, less those reported. Unless that is 0, indentation is a guide.
    pub unclosed_braces: isize,
    /// The indentation of the statement or declaration being parsed, which its closing `}` should have too.
    pub indent: u32,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token>, graph: &'a mut Graph, report: &'a mut Report) -> Parser<'a> {
        let mut parser = Parser {
            text,
            tokens,
            at: 0,
            graph,
            report,
            in_brackets: false,
            depth: 0,
            failures: 0,
            waits: 0,
            failed_recently: false,
            declared: None,
            unclosed_braces: 0,
            indent: 0,
        };
        let count = |brace: &str| (0..parser.tokens.len()).filter(|&ahead| parser.spelling(ahead) == brace).count();
        parser.unclosed_braces = count("{") as isize - count("}") as isize;
        parser
    }

    pub fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    /// The text of a word or symbol; for any other token, nothing.
    pub fn spelling(&self, ahead: usize) -> &'a str {
        match self.token(ahead) {
            Token { kind: Kind::Word | Kind::Symbol, origin, .. } => {
                &self.text[origin.start as usize..origin.end as usize]
            }
            _ => "",
        }
    }

    pub fn here(&self) -> Origin {
        self.token(0).origin
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Origin) -> Origin {
        start.to(self.tokens[self.at.saturating_sub(1)].origin)
    }

    pub fn at_end(&self) -> bool {
        self.token(0).kind == Kind::End
    }

    pub fn advance(&mut self) {
        self.at += usize::from(!self.at_end());
    }

    /// Whether the next token may still belong to what is being parsed.
    pub fn continues(&self) -> bool {
        self.in_brackets || !self.token(0).starts_line
    }

    /// Whether a name follows on the same line, `ahead` tokens on.
    pub fn is_name(&self, ahead: usize) -> bool {
        self.token(ahead).kind == Kind::Word
            && !RESERVED.contains(&self.spelling(ahead))
            && !self.token(ahead).starts_line
    }

    /// Takes a word or symbol, even from the next line.
    pub fn eat(&mut self, spelling: &str) -> bool {
        let found = self.spelling(0) == spelling;
        self.at += usize::from(found);
        found
    }

    /// Takes a word or symbol unless a line end comes first.
    pub fn eat_inline(&mut self, spelling: &str) -> bool {
        self.continues() && self.eat(spelling)
    }

    pub fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    pub fn open_angle(&mut self) -> bool {
        self.eat_inline("<").then(|| self.mark_last(Role::Angle)).is_some()
    }

    /// Takes the `>` that ends a type, which may be the first half of `>=`.
    pub fn close_angle(&mut self) -> Parsed<()> {
        if self.spelling(0) == ">=" {
            self.tokens[self.at].origin.start += 1;
            self.tokens[self.at].role = Role::JoinedToAngle;
            return Ok(());
        }
        self.expect(">").map(|()| self.mark_last(Role::Angle))
    }

    pub fn name(&mut self, what: &str) -> Parsed<Word> {
        let (spelling, origin) = (self.spelling(0), self.here());
        if self.token(0).kind != Kind::Word || RESERVED.contains(&spelling) {
            return Err(self.expected(what));
        }
        self.advance();
        Ok(Word { text: super::normalised(spelling), origin })
    }

    /// The name that a declaration gives, on the line of its keyword.
    pub fn declared_name(&mut self) -> Parsed<Word> {
        if !self.continues() {
            return Err(self.expected("a name"));
        }
        self.name("a name").inspect(|name| self.declared = Some(name.clone()))
    }

    /// A list up to `close`, with commas between its elements and perhaps after the last.
    pub fn list<T>(&mut self, close: &str, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.bracketed(|parser| {
            let mut elements = Vec::new();
            while !parser.eat(close) {
                elements.push(element(parser)?);
                if !parser.eat(",") && parser.spelling(0) != close {
                    return Err(parser.expected(&format!("`,` or `{close}`")));
                }
            }
            Ok(elements)
        })
    }

    pub fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_brackets, true);
        let result = parse(self);
        self.in_brackets = outer;
        result
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep(self.here()));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    pub fn too_deep(&mut self, origin: Origin) -> Reported {
        let message = format!("this is nested more than {MAX_NESTING} levels deep");
        self.error("limit", origin, message).help("split it up with `let` or a function");
        Reported
    }

    /// Checks that a statement, member or field ends here.
    pub fn end_of(&mut self, what: &str) -> Parsed<()> {
        let after_block = self.at > 0 && self.text[..self.tokens[self.at - 1].origin.end as usize].ends_with('}');
        if self.token(0).starts_line || matches!(self.spelling(0), ";" | "}") || after_block {
            return Ok(());
        }
        Err(self.expected(&format!("the end of the {what}")))
    }

    pub fn error(&mut self, code: &'static str, origin: Origin, message: impl Into<String>) -> &mut Diagnostic {
        self.failures += 1;
        self.failed_recently = true;
        self.report.error(code, origin, message)
    }

    pub fn expected(&mut self, what: &str) -> Reported {
        let (token, spelling) = (self.token(0).clone(), self.spelling(0));
        if token.kind == Kind::Invalid {
            self.failures += 1;
            self.failed_recently = true;
            return Reported;
        }
        let found = match token.kind {
            Kind::End => "the end of the file".into(),
            _ if token.starts_line && self.at > 0 => "the end of the line".into(),
            Kind::Whole(_) | Kind::Decimal(_) => "a number".into(),
            Kind::TextStart | Kind::Literal(_) | Kind::TextEnd => "a string".into(),
            Kind::Reference(_) => "an object".into(),
            Kind::InsertEnd { .. } => "`}`".into(),
            _ => format!("`{spelling}`"),
        };
        // What is missing belongs at the end of the line before, which is where the reader must look.
        let end = self.since(Origin::default()).end;
        let origin =
            if token.starts_line && self.at > 0 { Origin { start: end, end, ..token.origin } } else { token.origin };
        let before =
            self.at.checked_sub(1).map_or("", |at| &self.text[self.tokens[at].origin.start as usize..end as usize]);
        let error = self.error("syntax", origin, format!("expected {what}, found {found}"));
        match spelling {
            "&&" | "||" if token.starts_line => {
                error.help(format!("to go on to the next line, end this one with `{spelling}`"))
            }
            _ if token.starts_line => error,
            "=" if what == "`{`" => error.help("to compare, write `==`"),
            _ if before == "not" => error.help("write `!`"),
            "on" if what.ends_with("statement") => {
                error.help("an event goes `to` an object; a script is spawned `on` one")
            }
            "if" if what == "`{`" => error.help("a handler's condition is written with `where`"),
            ":" if what == "`{`" => error.help("a result's type follows `->`"),
            "." if what == "a value" => error.help("a number starts with a digit: `0.5`"),
            "(" if before == "for" => error.help("write `for i in 0..3 { … }` or `for item in items { … }`"),
            "++" => error.help("to add one, write `+= 1`"),
            "and" => error.help("write `&&`"),
            "or" => error.help("write `||`"),
            _ if RESERVED.contains(&spelling) && what.ends_with("name") => {
                error.help(format!("`{spelling}` is a reserved word"))
            }
            _ => error,
        };
        Reported
    }
}
