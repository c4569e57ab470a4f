//! Parsing expressions into data nodes.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::pieces::Role;
use crate::graph::{Argument, Binary, Data, DataId, Passing, TextPart, Unary};
use crate::limits::MAX_NESTING;
use crate::source::Origin;

/// How tightly `<<` binds: a size between `<` and `>` takes nothing looser.
const SHIFT: u8 = 7;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<DataId> {
        self.nested(|parser| {
            let (start, condition) = (parser.here(), parser.binary(1)?);
            if !parser.eat_inline("?") {
                return Ok(condition);
            }
            parser.mark_last(Role::Apart);
            let chosen = parser.expression()?;
            parser.expect(":")?;
            parser.mark_last(Role::Apart);
            let otherwise = parser.expression()?;
            parser.node(Data::Choice([condition, chosen, otherwise]), start)
        })
    }

    pub(super) fn size(&mut self) -> Parsed<DataId> {
        self.binary(SHIFT)
    }

    /// The arguments of an `emit`, `spawn` or `embed`, which may go without brackets if there are none.
    pub(super) fn optional_arguments(&mut self) -> Parsed<Vec<Argument>> {
        if self.eat_inline("(") { self.list(")", Self::argument) } else { Ok(Vec::new()) }
    }

    pub(super) fn node(&mut self, kind: Data, start: Origin) -> Parsed<DataId> {
        let id = self.graph.add_data(kind, self.since(start));
        if self.graph[id].depth > MAX_NESTING { Err(self.too_deep(self.here())) } else { Ok(id) }
    }

    fn binary(&mut self, loosest: u8) -> Parsed<DataId> {
        let (start, mut left) = (self.here(), self.unary()?);
        loop {
            let next = Binary::ALL.into_iter().find(|(symbol, ..)| *symbol == self.spelling(0));
            let Some((_, operator, tightness)) =
                next.filter(|&(.., tightness)| tightness >= loosest && self.continues())
            else {
                return Ok(left);
            };
            self.advance();
            let right = self.binary(tightness + 1)?;
            left = self.node(Data::Binary(operator, left, right), start)?;
        }
    }

    fn unary(&mut self) -> Parsed<DataId> {
        let start = self.here();
        let operator = match self.spelling(0) {
            "-" => Unary::Negate,
            "!" => Unary::Not,
            "~" => Unary::Complement,
            _ => return self.postfix(),
        };
        self.advance();
        self.mark_last(Role::Prefix);
        let operand = self.nested(Self::unary)?;
        self.node(Data::Unary(operator, operand), start)
    }

    fn postfix(&mut self) -> Parsed<DataId> {
        let (start, mut value) = (self.here(), self.primary()?);
        loop {
            let kind = if self.eat_inline(".") {
                let name = self.name("a field's or method's name")?;
                match self.eat_inline("(") {
                    true => Data::Call { receiver: Some(value), name, args: self.list(")", Self::argument)? },
                    false => Data::Member(value, name),
                }
            } else if self.eat_inline("[") {
                Data::Index(value, self.enclosed("]")?)
            } else {
                return Ok(value);
            };
            value = self.node(kind, start)?;
        }
    }

    pub(super) fn enclosed(&mut self, close: &str) -> Parsed<DataId> {
        let value = self.bracketed(Self::expression)?;
        self.expect(close).map(|()| value)
    }

    fn primary(&mut self) -> Parsed<DataId> {
        let start = self.here();
        let simple = match (&self.token(0).kind, self.spelling(0)) {
            (Kind::Whole(value), _) => Some(Data::Whole(*value)),
            (Kind::Decimal(value), _) => Some(Data::Decimal(*value)),
            (Kind::Reference(path), _) => Some(Data::Reference(path.clone())),
            (_, word @ ("true" | "false")) => Some(Data::Bool(word == "true")),
            (_, "none") => Some(Data::None),
            (_, "self") => Some(Data::SelfObject),
            (_, "wait") => return Err(self.misplaced_wait(start)),
            _ => None,
        };
        let kind = if let Some(kind) = simple {
            self.advance();
            kind
        } else if self.eat("(") {
            self.mark_last(Role::Apart);
            let inner = self.enclosed(")")?;
            self.graph.set_origin(inner, self.since(start));
            return Ok(inner);
        } else if self.eat("[") {
            self.mark_last(Role::Apart);
            self.bracketed(Self::items)?
        } else if self.token(0).kind == Kind::TextStart {
            self.bracketed(Self::text)?
        } else if self.token(0).starts_line && self.at_declaration() {
            return Err(self.expected("a value"));
        } else {
            let name = self.name("a value")?;
            match self.eat_inline("(") {
                true => Data::Call { receiver: None, name, args: self.list(")", Self::argument)? },
                false => Data::Name(name),
            }
        };
        self.node(kind, start)
    }

    fn argument(&mut self) -> Parsed<Argument> {
        let name = (self.spelling(1) == ":").then(|| self.name("an argument's name")).transpose()?;
        self.at += usize::from(name.is_some());
        let passing = if self.token(1).kind == Kind::Word && self.eat("ref") { Passing::Ref } else { Passing::Value };
        Ok(Argument { name, passing, value: self.expression()? })
    }

    fn items(&mut self) -> Parsed<Data> {
        if self.eat("]") {
            return Ok(Data::Items(Vec::new()));
        }
        let first = self.expression()?;
        if self.eat(";") {
            return Ok(Data::Repeat { item: first, count: self.enclosed("]")? });
        }
        if !self.eat(",") && self.spelling(0) != "]" {
            return Err(self.expected("`,` or `]`"));
        }
        Ok(Data::Items(std::iter::once(first).chain(self.list("]", Self::expression)?).collect()))
    }

    fn text(&mut self) -> Parsed<Data> {
        let mut parts = Vec::new();
        loop {
            self.advance();
            match &self.token(0).kind {
                Kind::TextEnd => break,
                Kind::Literal(text) => parts.push(TextPart::Literal(text.clone())),
                _ => {
                    let value = self.expression()?;
                    let Kind::InsertEnd { decimals } = self.token(0).kind else { return Err(self.expected("`}`")) };
                    parts.push(TextPart::Value { value, decimals });
                }
            }
        }
        self.advance();
        Ok(Data::Text(parts))
    }
}
