//! Text to tokens.

use super::pieces::Role;
use crate::diagnostic::{Diagnostic, Report, pasted_character};
use crate::source::Origin;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// An identifier or a keyword.
    Word,
    Symbol,
    Whole(i128),
    Decimal(f64),
    Reference(String),
    // A string is `TextStart`, then any number of `Literal`s and of expressions that end in `InsertEnd`, then `TextEnd`.
    TextStart,
    Literal(String),
    InsertEnd {
        decimals: Option<u32>,
    },
    TextEnd,
    /// Already reported.
    Invalid,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub origin: Origin,
    pub starts_line: bool,
    /// How far its line is indented. Only recovery from errors looks at this.
    pub indent: u32,
    /// The `///` comments just before it.
    pub doc: Option<Box<str>>,
    /// The parser fills in these two, for the formatter.
    pub role: Role,
    pub starts_part: bool,
}

/// The parser refuses far fewer, so the rest of such a file is not worth its memory.
const MAX_OPEN_BRACKETS: u32 = 200_000;

/// Longest first.
const SYMBOLS: [&str; 47] = [
    "<<=", ">>=", "..=", "..", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "++", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "?", "=", "<", ">", "+", "-", "*",
    "/", "%", "&", "|", "^", "!", "~",
];

pub(super) struct Lexer<'a> {
    text: &'a str,
    file: u32,
    pub at: usize,
    pub tokens: Vec<Token>,
    report: &'a mut Report,
    starts_line: bool,
    indent: u32,
    doc: String,
    /// One bad character is enough to hear about on a line.
    line_has_error: bool,
    open_brackets: u32,
}

/// Those from the byte `start` on.
pub(super) fn tokens(text: &str, start: usize, file: u32, report: &mut Report) -> Vec<Token> {
    let (tokens, doc) = (Vec::new(), String::new());
    let mut lexer = Lexer {
        text,
        file,
        at: start,
        tokens,
        report,
        starts_line: true,
        indent: 0,
        doc,
        line_has_error: false,
        open_brackets: 0,
    };
    while lexer.skip_blanks() && lexer.open_brackets < MAX_OPEN_BRACKETS {
        lexer.token(0);
    }
    lexer.starts_line = true;
    lexer.at = text.trim_end().len();
    lexer.push(Kind::End, lexer.at);
    lexer.tokens
}

impl<'a> Lexer<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    pub fn eat_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|character| !wanted(character)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub fn push(&mut self, kind: Kind, start: usize) {
        let doc = (!self.doc.is_empty()).then(|| std::mem::take(&mut self.doc).into());
        let starts_line = std::mem::take(&mut self.starts_line);
        let (origin, indent) = (self.origin(start), self.indent);
        self.tokens.push(Token { kind, origin, starts_line, indent, doc, role: Role::Plain, starts_part: false });
    }

    /// Reports the text from `start` to here, unless its line has an error already.
    pub fn error(&mut self, start: usize, message: impl Into<String>) -> Option<&mut Diagnostic> {
        let origin = self.origin(start);
        (!std::mem::replace(&mut self.line_has_error, true)).then(|| self.report.error("syntax", origin, message))
    }

    /// Lexes the token that starts here, inside `depth` strings.
    pub fn token(&mut self, depth: u32) {
        let (start, rest) = (self.at, self.rest());
        let kind = match rest.chars().next() {
            Some('"') => return self.string(depth),
            Some('@') => self.reference(),
            Some('0'..='9') => self.number(),
            Some(first) if starts_word(first) => {
                self.eat_while(unicode_ident::is_xid_continue);
                Kind::Word
            }
            _ if SYMBOLS.iter().any(|symbol| self.eat(symbol)) => Kind::Symbol,
            // It stands for a space, so the statement still means what it looks like.
            Some(space) if space.is_whitespace() => return drop(self.stray(space)),
            Some(character) => self.stray(character),
            None => return,
        };
        self.open_brackets = match &self.text[start..self.at] {
            "(" | "[" | "{" => self.open_brackets + 1,
            ")" | "]" | "}" => self.open_brackets.saturating_sub(1),
            _ => self.open_brackets,
        };
        self.push(kind, start);
    }

    fn origin(&self, start: usize) -> Origin {
        Origin::new(self.file, start as u32, self.at as u32)
    }

    /// Skips spaces and comments, and says whether a token follows.
    fn skip_blanks(&mut self) -> bool {
        loop {
            let start = self.at;
            self.eat_while(|character| matches!(character, ' ' | '\t' | '\u{C}' | '\u{FEFF}'));
            if start == 0 || self.text[..start].ends_with('\n') {
                self.indent = (self.at - start) as u32;
            }
            let start = self.at;
            if self.eat("\n") {
                (self.starts_line, self.line_has_error) = (true, false);
            } else if self.eat("//") {
                let comment = self.eat_while(|character| character != '\n');
                if let Some(doc) = comment.strip_prefix('/').filter(|doc| !doc.starts_with('/')) {
                    self.doc += if self.doc.is_empty() { "" } else { "\n" };
                    self.doc += doc.trim();
                }
            } else if self.eat("/*") {
                let Some((comment, _)) = self.rest().split_once("*/") else {
                    self.error(start, "this comment is never closed").map(|error| error.help("end it with `*/`"));
                    self.push(Kind::Invalid, start);
                    return false;
                };
                self.starts_line |= comment.contains('\n');
                self.at += comment.len() + 2;
            } else {
                return !self.rest().is_empty();
            }
        }
    }

    fn reference(&mut self) -> Kind {
        let start = self.at;
        self.at += 1;
        let path = if self.rest().starts_with('"') {
            let Some(path) = self.plain_string() else { return Kind::Invalid };
            path
        } else {
            let path = self.eat_while(unicode_ident::is_xid_continue);
            if self.rest().strip_prefix(['/', '-']).is_some_and(|rest| rest.starts_with(unicode_ident::is_xid_continue))
            {
                let whole =
                    [path, self.eat_while(|next| unicode_ident::is_xid_continue(next) || "/-".contains(next))].concat();
                self.error(start, "this path needs quotes").map(|error| error.help(format!("write `@\"{whole}\"`")));
                return Kind::Invalid;
            }
            path.into()
        };
        if path.is_empty() {
            let help = "write `@gate` or `@\"level/big gate\"`; for no object, write `none`";
            self.error(start, "`@` needs the path of an object after it").map(|error| error.help(help));
            return Kind::Invalid;
        }
        Kind::Reference(path)
    }

    fn number(&mut self) -> Kind {
        let start = self.at;
        let is_digit = |character: char| character.is_ascii_digit() || character == '_';
        let digit_at = |text: &str, at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let (mut is_decimal, is_hex) = (false, self.eat("0x") || self.eat("0X"));
        let digits_start = self.at;
        self.eat_while(|character| is_digit(character) || is_hex && character.is_ascii_hexdigit());
        if !is_hex && digit_at(self.rest(), 1) && self.eat(".") {
            is_decimal = true;
            self.eat_while(is_digit);
        }
        let sign = usize::from(matches!(self.rest().as_bytes().get(1), Some(b'+' | b'-')));
        if !is_hex && self.rest().starts_with(['e', 'E']) && digit_at(self.rest(), 1 + sign) {
            is_decimal = true;
            self.at += 1 + sign;
            self.eat_while(is_digit);
        }
        let digits = self.text[digits_start..self.at].replace('_', "");
        let suffix = self.eat_while(unicode_ident::is_xid_continue);
        if !suffix.is_empty() || digits.is_empty() {
            let help = "numbers look like `12`, `1_000`, `0xFF`, `1.5` or `2e-3`, with no letters after them";
            self.error(start, "this is not a number").map(|error| error.help(help));
            return Kind::Invalid;
        }
        let kind = match is_decimal {
            true => digits.parse().ok().filter(|value: &f64| value.is_finite()).map(Kind::Decimal),
            false => i128::from_str_radix(&digits, if is_hex { 16 } else { 10 }).ok().map(Kind::Whole),
        };
        kind.unwrap_or_else(|| {
            self.error(start, "this number is too large for any type");
            Kind::Invalid
        })
    }

    fn stray(&mut self, character: char) -> Kind {
        let start = self.at;
        self.at += character.len_utf8();
        let (what, instead) = pasted_character(character).unwrap_or(match character {
            '…' => ("an ellipsis", "a range is written with two dots: `..`"),
            '#' => ("a hash sign", "comments start with `//`"),
            _ => ("this character", "it is allowed only in a string or a comment"),
        });
        let message = format!("{what} (U+{:04X}) cannot be used here", u32::from(character));
        self.error(start, message).map(|error| error.help(instead));
        Kind::Invalid
    }
}

pub(super) fn starts_word(character: char) -> bool {
    character == '_' || unicode_ident::is_xid_start(character)
}
