//! Parsing declarations and types.

use super::lexer::Kind;
use super::parser::{Parsed, Parser, Reported};
use super::pieces::Role;
use crate::graph::{
    Body, DataId, Function, Handler, Item, ItemKind, Listener, Parameter, Routine, TypeKind, TypeName, Variable, Word,
};
use crate::source::Origin;

const DECLARATIONS: [&str; 17] = [
    "script", "event", "fn", "query", "native", "struct", "enum", "const", "var", "saved", "param", "embed", "on",
    "test", "action", "state", "tree",
];

impl Parser<'_> {
    pub(super) fn file(&mut self) {
        while !self.at_end() {
            if self.eat(";") {
                continue;
            }
            if self.at_declaration() && self.token(0).indent == 0 {
                self.failed_recently = false;
            }
            let item = self.item(None);
            self.graph.items.extend(item);
        }
    }

    /// A declaration of any kind; the checker says whether it belongs where it is.
    pub(super) fn item(&mut self, outer_indent: Option<u32>) -> Option<Item> {
        let (start, doc) = (self.at, self.token(0).doc.as_deref().unwrap_or_default().to_owned());
        (self.declared, self.indent) = (None, self.token(0).indent);
        self.mark_start_of_part();
        let first = self.here();
        let item = self.nested(Self::declaration).map(|item| (item, self.since(first)));
        match item.and_then(|item| self.end_of("declaration").map(|()| item)) {
            Ok(((name, kind), extent)) => Some(Item { name, doc, kind, extent }),
            Err(Reported) => {
                self.skip_from(start, outer_indent);
                self.declared.take().map(|name| Item { name, doc, kind: ItemKind::Broken, extent: first })
            }
        }
    }

    fn declaration(&mut self) -> Parsed<(Word, ItemKind)> {
        let (start, is_native, saved) = (self.here(), self.eat("native"), self.eat("saved"));
        let keyword = self.spelling(0);
        match keyword {
            _ if is_native && !matches!(keyword, "fn" | "query" | "action") => {
                return Err(self.expected("`fn`, `query` or `action`"));
            }
            "state" if saved => return self.saved_state(start),
            _ if saved && keyword != "var" => return Err(self.expected("`var` or `state`")),
            _ if !DECLARATIONS.contains(&keyword) || matches!(keyword, "native" | "saved") => {
                return Err(self.not_a_declaration());
            }
            _ => self.advance(),
        }
        match keyword {
            "on" => return self.handler(),
            "test" => return self.test(),
            _ => {}
        }
        let is_type = keyword == "action" && !is_native && self.is_name(1) && self.eat("type");
        let name = self.declared_name()?;
        let kind = match keyword {
            _ if is_type => ItemKind::ActionType(self.signature(Routine::Action)?),
            "state" => ItemKind::State(self.members()?),
            "const" => ItemKind::Const(self.variable()?),
            "var" => ItemKind::Var { saved, variable: self.lasting_variable()? },
            "param" => ItemKind::Param(self.lasting_variable()?),
            "event" if self.eat_inline("(") => ItemKind::Event(self.list(")", Self::parameter)?),
            "event" => ItemKind::Event(Vec::new()),
            "struct" => ItemKind::Struct(self.fields(Self::parameter)?),
            "enum" => ItemKind::Enum(self.fields(|parser| parser.name("a variant's name"))?),
            "script" => ItemKind::Script(self.members()?),
            "embed" => {
                self.expect("=")?;
                ItemKind::Embed {
                    script: self.name("a script's name")?,
                    args: self.optional_arguments()?,
                    is_bypassed: false,
                }
            }
            "tree" => ItemKind::Function(self.tree()?),
            "query" => ItemKind::Function(self.function(Routine::Query, is_native)?),
            "action" => ItemKind::Function(self.function(Routine::Action, is_native)?),
            _ => ItemKind::Function(self.function(Routine::Function, is_native)?),
        };
        self.declared = Some(name.clone());
        Ok((name, kind))
    }

    fn not_a_declaration(&mut self) -> Reported {
        let (spelling, origin) = (self.spelling(0), self.here());
        if self.is_name(1) {
            self.advance();
            _ = self.declared_name();
        }
        if self.token(0).kind == Kind::Invalid || self.failed_recently && self.is_leftover(spelling) {
            self.failures += 1;
            self.failed_recently = true;
            return Reported;
        }
        let error = self.error(
            "syntax",
            origin,
            if spelling == "}" { "this `}` closes nothing" } else { "expected a declaration" },
        );
        match spelling {
            "}" => error,
            "let" => error.help("outside a function or handler, use `var` or `const`"),
            "function" | "func" | "def" | "void" => error.help("a function is declared with `fn`"),
            _ => error
                .help("statements go inside a handler or a function, such as `on Start { … }`")
                .suggest(spelling, DECLARATIONS),
        };
        Reported
    }

    /// Whether this looks like the rest of a body that an error cut short.
    fn is_leftover(&self, spelling: &str) -> bool {
        self.unclosed_braces != 0 && (spelling == "}" || self.token(0).indent > 0)
    }

    pub(super) fn variable(&mut self) -> Parsed<Variable> {
        let ty = self.eat_inline(":").then(|| self.type_name()).transpose()?;
        let value = self.eat_inline("=").then(|| self.whole_value()).transpose()?;
        Ok(Variable { ty, value, former_names: Vec::new() })
    }

    /// One that can say what it used to be called.
    fn lasting_variable(&mut self) -> Parsed<Variable> {
        let mut former_names = Vec::new();
        while self.eat_inline(if former_names.is_empty() { "was" } else { "," }) {
            former_names.push(self.name("the name that it had")?);
        }
        let variable = self.variable()?;
        if self.spelling(0) == "was" && self.continues() {
            let origin = self.here();
            self.error("syntax", origin, "`was` goes straight after the name")
                .help("as in `var gold was coins: int = 0`");
            return Err(Reported);
        }
        Ok(Variable { former_names, ..variable })
    }

    fn saved_state(&mut self, start: Origin) -> Parsed<(Word, ItemKind)> {
        self.advance();
        let origin = self.since(start);
        if self.is_name(0) && self.continues() {
            let error =
                self.error("syntax", origin, "a script saves whichever state is current, so one state is not marked");
            error.help("put `saved state` on a line of its own");
            return self.declared_name().and(Err(Reported));
        }
        Ok(Item::saved_state(origin))
    }

    fn function(&mut self, routine: Routine, is_native: bool) -> Parsed<Function> {
        let signature = self.signature(routine)?;
        let implements = if routine == Routine::Action { self.action_type()? } else { None };
        let body = (!is_native || self.spelling(0) == "{").then(|| self.body()).transpose()?;
        Ok(Function { is_native, implements, body, ..signature })
    }

    pub(super) fn action_type(&mut self) -> Parsed<Option<Word>> {
        if !self.eat_inline(":") {
            return Ok(None);
        }
        self.mark_last(Role::Apart);
        self.name("an action type").map(Some)
    }

    pub(super) fn signature(&mut self, routine: Routine) -> Parsed<Function> {
        self.expect("(")?;
        let params = self.list(")", Self::parameter)?;
        let result = self.eat_inline("->").then(|| self.type_name()).transpose()?;
        Ok(Function { routine, is_native: false, is_tree: false, params, result, implements: None, body: None })
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let by_ref = self.spelling(1) != ":" && self.eat("ref");
        let name = self.name("a name")?;
        if !self.eat_inline(":") {
            return Err(self.expected(&format!("`:` and the type of `{}`", name.text)));
        }
        let (ty, allows_none) = (self.type_name()?, self.eat_inline("?"));
        let default = self.eat_inline("=").then(|| self.expression()).transpose()?;
        Ok(Parameter { name, by_ref, ty, allows_none, default })
    }

    /// The fields of a struct or the variants of an enum, between braces.
    fn fields<T>(&mut self, mut field: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.eat("}") {
            self.mark_start_of_part();
            fields.push(field(self)?);
            if !self.eat(",") && !self.eat(";") {
                self.end_of("field")?;
            }
        }
        Ok(fields)
    }

    fn members(&mut self) -> Parsed<Vec<Item>> {
        let (open, indent) = (self.here(), self.indent);
        self.expect("{")?;
        let mut members = Vec::new();
        while !self.closes(open, indent) {
            let is_outside = self.at_declaration() && self.token(0).starts_line && self.token(0).indent <= indent;
            let is_top_level = matches!(self.spelling(0), "script" | "test" | "struct" | "enum");
            let was_indented = members.last().is_some_and(|_| self.token(0).indent == indent);
            if self.at_end()
                || self.unclosed_braces != 0 && is_outside && (is_top_level || was_indented && self.spelling(0) != "on")
            {
                self.unclosed(open);
                break;
            }
            if !self.eat(";") {
                members.extend(self.item(Some(indent)));
            }
        }
        self.indent = indent;
        Ok(members)
    }

    fn handler(&mut self) -> Parsed<(Word, ItemKind)> {
        let (event, mut listener) = self.event_and_fields()?;
        let policy = self.policy()?;
        listener.filter = self.filter()?;
        if matches!(self.spelling(0), "ignore" | "restart" | "queue") {
            let (word, origin) = (self.spelling(0), self.here());
            self.error("syntax", origin, format!("`{word}` goes once, before any `where`"));
            return Err(Reported);
        }
        let body = self.body()?;
        self.declared = None;
        Ok((event, ItemKind::Handler(Handler { listener, policy, body })))
    }

    pub(super) fn event_and_fields(&mut self) -> Parsed<(Word, Listener)> {
        let (mut embed, mut event) = (None, self.name("an event's name")?);
        if self.eat_inline(".") {
            embed = Some(std::mem::replace(&mut event, self.name("an event's name")?));
        }
        let binding = |parser: &mut Self| {
            let field = parser.name("a field's name")?;
            Ok((field.clone(), if parser.eat(":") { parser.name("a name")? } else { field }))
        };
        let bindings = if self.eat_inline("(") { self.list(")", binding)? } else { Vec::new() };
        Ok((event, Listener { embed, bindings, filter: None }))
    }

    pub(super) fn filter(&mut self) -> Parsed<Option<DataId>> {
        self.eat("where").then(|| self.expression()).transpose()
    }

    fn test(&mut self) -> Parsed<(Word, ItemKind)> {
        let title = self.plain_text("the test's title")?;
        let scene = self.eat_inline("in").then(|| self.plain_text("the path of a scene")).transpose()?;
        let body = self.body()?;
        self.declared = None;
        Ok((title, ItemKind::Test(body, scene)))
    }

    fn plain_text(&mut self, what: &str) -> Parsed<Word> {
        let start = self.here();
        let (Kind::Literal(text), Kind::TextEnd) = (self.token(1).kind.clone(), &self.token(2).kind) else {
            return Err(self.expected(&format!("{what}, as plain text in quotes")));
        };
        self.at += 3;
        Ok(Word { text, origin: self.since(start) })
    }

    fn body(&mut self) -> Parsed<Body> {
        let (failures, waits) = (self.failures, self.waits);
        let flow = self.block()?;
        Ok(Body { flow, has_syntax_errors: self.failures > failures, has_waits: self.waits > waits, is_wired: false })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName> {
        let start = self.here();
        let kind = self.nested(|parser| {
            if parser.eat("[") {
                parser.mark_last(Role::Apart);
                return parser.bracketed(|parser| {
                    let item = parser.type_name()?;
                    parser.expect(";")?;
                    let count = parser.expression()?;
                    parser.expect("]").map(|()| TypeKind::Array(item.into(), count))
                });
            }
            let name = parser.name("a type")?;
            let kind = match name.text.as_str() {
                "string" if parser.open_angle() => TypeKind::Text(parser.size()?),
                "name" if parser.open_angle() => TypeKind::Asset(parser.name("a kind of asset")?),
                "list" if parser.open_angle() => {
                    let item = parser.type_name()?;
                    if !parser.eat(",") {
                        return Err(parser.expected("`,` and the most items that the list can hold"));
                    }
                    TypeKind::List(item.into(), parser.size()?)
                }
                _ => return Ok(TypeKind::Named(name)),
            };
            parser.eat(",");
            parser.close_angle().map(|()| kind)
        })?;
        Ok(TypeName { kind, origin: self.since(start) })
    }
}
