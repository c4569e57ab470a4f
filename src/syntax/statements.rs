//! Parsing statements into flow nodes.

use super::parser::{Parsed, Parser, Reported};
use crate::graph::{Arm, Binary, Compare, Data, DataId, Declaration, Flow, FlowId, Range};
use crate::source::Origin;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<FlowId> {
        let open = self.here();
        let statements = self.braced(
            |parser| parser.statement().and_then(|flow| parser.end_of("statement").map(|()| flow)),
            Self::broken_statement,
        )?;
        Ok(self.graph.add_flow(Flow::Block(statements), self.since(open)))
    }

    pub(super) fn broken_statement(&mut self, start: Origin) -> Option<FlowId> {
        let declared = self.declared.take();
        Some(self.graph.add_flow(Flow::Broken(declared), self.since(start)))
    }

    /// The statements or arms between braces. One with an error is skipped, and `broken` may stand in for it.
    pub(super) fn braced<T>(
        &mut self,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
        mut broken: impl FnMut(&mut Self, Origin) -> Option<T>,
    ) -> Parsed<Vec<T>> {
        let (open, indent) = (self.here(), self.indent);
        self.expect("{")?;
        let (outer, mut elements) = (self.declared.take(), Vec::new());
        while !self.closes(open, indent) {
            let (start, origin) = (self.at, self.here());
            if self.eat(";") {
                continue;
            }
            if self.at_end() || self.at_declaration() && self.unclosed_braces != 0 && self.token(0).indent <= indent {
                self.unclosed(open);
                break;
            }
            (self.declared, self.indent) = (None, self.token(0).indent);
            self.mark_start_of_part();
            match self.nested(&mut element) {
                Ok(parsed) => elements.push(parsed),
                Err(Reported) => {
                    self.skip_from(start, Some(indent));
                    elements.extend(broken(self, origin));
                }
            }
        }
        (self.declared, self.indent) = (outer, indent);
        Ok(elements)
    }

    pub(super) fn statement(&mut self) -> Parsed<FlowId> {
        let (start, keyword) = (self.here(), self.spelling(0));
        let flow = match keyword {
            "{" => return self.block(),
            _ if self.at_timed_statement() => self.timed_statement()?,
            _ if self.at_declaration() => {
                self.error("syntax", start, format!("`{keyword}` cannot be declared inside a function or handler"));
                self.advance();
                self.declared = self.is_name(0).then(|| self.name("a name").ok()).flatten();
                return Err(Reported);
            }
            "let" | "var" | "const" | "if" | "while" | "for" | "match" | "break" | "continue" | "return" | "emit"
            | "spawn" | "despawn" => {
                self.advance();
                self.after_keyword(keyword)?
            }
            _ => self.assignment_or_call()?,
        };
        Ok(self.graph.add_flow(flow, self.since(start)))
    }

    fn after_keyword(&mut self, keyword: &str) -> Parsed<Flow> {
        Ok(match keyword {
            "let" => self.declare(Declaration::Let)?,
            "var" => self.declare(Declaration::Var)?,
            "const" => self.declare(Declaration::Const)?,
            "if" => self.if_chain()?,
            "while" => Flow::While { condition: self.expression()?, body: self.block()? },
            "for" => self.for_loop()?,
            "match" => Flow::Match { value: self.expression()?, arms: self.arms(Self::statement)? },
            "break" => Flow::Break,
            "continue" => Flow::Continue,
            "return" if self.continues() && self.spelling(0) == "wait" => Flow::Return(Some(self.whole_value()?)),
            "return" => Flow::Return(self.optional_value()?),
            "emit" => {
                let (event, args) = (self.name("an event's name")?, self.optional_arguments()?);
                Flow::Emit { event, args, to: self.eat_inline("to").then(|| self.expression()).transpose()? }
            }
            "spawn" => {
                let (script, args) = (self.name("a script's name")?, self.optional_arguments()?);
                Flow::Spawn { script, args, on: self.eat_inline("on").then(|| self.expression()).transpose()? }
            }
            _ if self.is_name(0) && self.spelling(1) == "on" && !self.token(1).starts_line => {
                let script = Some(self.name("a script's name")?);
                self.advance();
                Flow::Despawn { script, on: Some(self.expression()?) }
            }
            _ => Flow::Despawn { script: None, on: self.optional_value()? },
        })
    }

    fn optional_value(&mut self) -> Parsed<Option<DataId>> {
        (self.continues() && !matches!(self.spelling(0), ";" | "}" | ",")).then(|| self.expression()).transpose()
    }

    fn declare(&mut self, kind: Declaration) -> Parsed<Flow> {
        if self.spelling(0) == "mut" && self.is_name(1) {
            self.error("syntax", self.here(), "there is no `mut`")
                .help("a variable that changes is declared with `var`");
            self.advance();
            return self.declared_name().and(Err(Reported));
        }
        Ok(Flow::Declare { kind, name: self.declared_name()?, variable: self.variable()? })
    }

    fn if_chain(&mut self) -> Parsed<Flow> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.expression()?, self.block()?));
            if !self.eat("else") {
                return Ok(Flow::If { arms, otherwise: None });
            }
            if !self.eat("if") {
                return Ok(Flow::If { arms, otherwise: Some(self.block()?) });
            }
        }
    }

    fn for_loop(&mut self) -> Parsed<Flow> {
        let name = self.name("a name")?;
        self.expect("in")?;
        let from = self.expression()?;
        let inclusive = self.eat_inline("..=");
        if !inclusive && !self.eat_inline("..") {
            return Ok(Flow::ForEach { name, items: from, body: self.block()? });
        }
        let (to, step) = (self.expression()?, self.eat_inline("step").then(|| self.expression()).transpose()?);
        Ok(Flow::ForRange { name, range: Range { from, to, inclusive, step }, body: self.block()? })
    }

    pub(super) fn arms(&mut self, body: fn(&mut Self) -> Parsed<FlowId>) -> Parsed<Vec<Arm>> {
        // A broken arm has no patterns, which the checker takes for `_`, so that the variants it may have named are not missed.
        self.braced(
            |parser| parser.arm(body),
            |parser, start| {
                let origin = parser.since(start);
                Some(Arm { patterns: Vec::new(), origin, body: parser.graph.add_flow(Flow::Broken(None), origin) })
            },
        )
    }

    fn arm(&mut self, body: fn(&mut Self) -> Parsed<FlowId>) -> Parsed<Arm> {
        let (start, mut patterns) = (self.here(), Vec::new());
        while patterns.is_empty() || self.eat(",") && self.spelling(0) != "=>" {
            patterns.push(if self.eat("_") { None } else { Some(self.expression()?) });
        }
        let origin = self.since(start);
        self.expect("=>")?;
        let body = body(self)?;
        if !self.eat(",") {
            self.end_of("arm")?;
        }
        Ok(Arm { patterns, origin, body })
    }

    fn assignment_or_call(&mut self) -> Parsed<Flow> {
        let (start, first) = (self.here(), self.spelling(0));
        if matches!(first, "elif" | "elseif" | "elsif") && self.is_name(1) {
            self.error("syntax", start, format!("there is no `{first}`")).help("write `else if`");
            return Err(Reported);
        }
        if first == "else"
            || Binary::ALL.iter().any(|(symbol, ..)| *symbol == first)
            || matches!(first, "." | "?" | "=" | ")" | "]")
        {
            let error = self.error("syntax", start, format!("a statement cannot start with `{first}`"));
            if !matches!(first, "else" | ")" | "]") {
                error.help("to go on from the line above, end that line with the operator");
            }
            return Err(Reported);
        }
        let target = self.expression()?;
        let symbol = self.spelling(0).strip_suffix('=').filter(|_| self.continues());
        let operator = Binary::ALL.iter().find_map(|(spelling, operator, _)| match operator {
            Binary::Arithmetic(operator) if Some(*spelling) == symbol => Some(*operator),
            _ => None,
        });
        if operator.is_some() || symbol == Some("") {
            self.advance();
            let value = if operator.is_none() { self.whole_value() } else { self.expression() }?;
            return Ok(Flow::Assign { target, operator, value });
        }
        match &self.graph[target].kind {
            Data::Call { .. } => Ok(Flow::Call(target)),
            Data::Name(word) if word.text == "goto" => {
                self.error("syntax", start, "there is no `goto`").help("a state is entered with `go` and its name");
                Err(Reported)
            }
            // `int x = 3` and `local x = 3` still declare `x`, as far as later errors go.
            Data::Name(word) if self.is_name(0) => {
                let keywords = ["let", "var", "const", "return", "emit", "spawn", "despawn", "while", "match"];
                let word = word.text.clone();
                let error = self.error("syntax", start, format!("`{word}` does not start a statement"));
                error.help("a variable is declared with `let` or `var`").suggest(&word, keywords);
                self.declared_name().and(Err(Reported))
            }
            kind => {
                let is_comparison = matches!(kind, Data::Binary(Binary::Compare(Compare::Equal), ..));
                self.end_of("statement")?;
                let error = self.error("syntax", self.since(start), "this works out a value and does nothing with it");
                error.help(if is_comparison {
                    "to assign, write `=`"
                } else {
                    "a statement is a call, an assignment, or starts with a keyword"
                });
                Err(Reported)
            }
        }
    }
}
