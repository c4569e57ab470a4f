//! Data nodes, lowered afresh for each flow node that needs them and once for that node.

use super::{Lowering, Unit};
use crate::document::inline_value;
use crate::graph::{Argument, Data, DataId, Passing, TextPart, Unary};
use crate::limits::MAX_NESTING;
use crate::nodes::{End, Literal, Piece, Role, pieces};
use crate::source::Origin;
use std::collections::HashSet;

impl<'a> Lowering<'a> {
    /// What an input pin is given, by a wire or else by the value that stands on it.
    pub(super) fn given(&mut self, node: usize, pin: &str) -> Option<DataId> {
        let origin = self.origin(node, pin);
        let value = self.unwrapped(node, pin, origin)?;
        Some(self.graph.add_data(Data::Pin(value), origin))
    }

    pub(super) fn input(&mut self, node: usize, pin: &str) -> DataId {
        self.given(node, pin).unwrap_or_else(|| self.missing(node, pin))
    }

    /// The arguments on a unit's pins, apart from one that has another use.
    pub(super) fn arguments(&mut self, unit: Unit<'a>, except: &str) -> Vec<Argument> {
        let (node, mut seen) = (self.node(unit.node), HashSet::from([except]));
        let first = node.names("evaluate").map(|pin| (pin, Passing::OrderedPin));
        let pins: Vec<(&str, Passing)> =
            first.chain(node.given_inputs().into_iter().map(|pin| (pin, Passing::Pin))).collect();
        let argument = |(pin, passing): (&'a str, Passing)| {
            self.may_go_on(1, unit.node).then_some(())?;
            // The pins of an embed's functions are not its params.
            let name = unit.own(pin).filter(|name| !(node.is("embed") && name.contains('.')) && seen.insert(name))?;
            let name =
                crate::graph::Word { text: crate::syntax::normalised(name), origin: self.origin(unit.node, pin) };
            Some(Argument { name: Some(name), passing, value: self.given(unit.node, pin)? })
        };
        pins.into_iter().filter_map(argument).collect()
    }

    /// A call of a function, query, struct or method; `None` after an error.
    pub(super) fn call(&mut self, unit: Unit<'a>, with_arguments: bool) -> Option<DataId> {
        let (node, origin) = (self.node(unit.node), self.origin(unit.node, unit.member));
        let (receiver, name, except) = match node.type_name() {
            "embed" => (Some(self.declared(unit.node, origin)?), self.word(unit.member, origin)?, ""),
            "call" | "wait" | "do" | "query" | "make" => {
                let (receiver, name) = self.path(unit.node)?;
                (receiver, name, if node.text("script").is_some() { "on" } else { "" })
            }
            method => (Some(self.input(unit.node, "items")), self.word(method, origin)?, "items"),
        };
        let args = if with_arguments { self.arguments(unit, except) } else { Vec::new() };
        self.work_left.map(|_| self.graph.add_data(Data::Call { receiver, name, args }, origin))
    }

    fn missing(&mut self, node: usize, pin: &str) -> DataId {
        self.error("missing_input", (node, pin), format!("the pin `{pin}` needs a wire or a value"));
        self.broken(self.origin(node, pin))
    }

    /// `reader` is the pin that the value is for in the end, however many portals are between.
    fn unwrapped(&mut self, node: usize, pin: &str, reader: Origin) -> Option<DataId> {
        if let Some(source) = self.node(node).source(pin) {
            return Some(self.read(source, reader));
        }
        let (value, origin) = (inline_value(self.node(node).fields, pin)?, self.origin(node, pin));
        let Some(literal) = Literal::read(value) else {
            self.error("bad_node", (node, pin), format!("what stands on the pin `{pin}` is no value"))
                .help(Literal::FORMS);
            return Some(self.broken(origin));
        };
        let kind = match literal {
            Literal::Whole(value) => Data::Whole(value),
            Literal::Decimal(value) => Data::Decimal(value),
            Literal::Bool(value) => Data::Bool(value),
            Literal::None => Data::None,
            Literal::Text(text) => Data::Text(vec![TextPart::Literal(text)]),
            Literal::Object(path) => Data::Reference(path),
            Literal::Input(name) if self.body.in_scene.is_some() => {
                self.word(&name, origin).map_or(Data::Broken, Data::Name)
            }
            Literal::Input(name) => {
                self.error("bad_node", (node, pin), format!("only a scene has inputs such as `{name}`"))
                    .help("read a parameter by a wire, or with a `get` node");
                Data::Broken
            }
            Literal::Variant(owner, variant) => match (self.word(&owner, origin), self.word(&variant, origin)) {
                (Some(owner), Some(variant)) => Data::Member(self.graph.add_data(Data::Name(owner), origin), variant),
                _ => Data::Broken,
            },
        };
        Some(self.graph.add_data(kind, origin))
    }

    /// The value of an output pin.
    pub(super) fn read(&mut self, source: End<'a>, reader: Origin) -> DataId {
        if let Some(&value) = self.evaluated.get(&source) {
            self.graph.share(value);
            return value;
        }
        if self.is_broken[source.node] || !self.may_go_on(1, source.node) {
            return self.broken(reader);
        }
        self.is_too_deep &= self.depth > 0;
        self.depth += 1;
        // A portal is two more nodes on the way, and adds no depth to the value.
        let value =
            if self.depth <= 4 * MAX_NESTING { self.evaluate(source, reader) } else { self.too_deep(source.node) };
        self.depth -= 1;
        let value = value.and_then(|value| {
            if self.graph[value].depth > MAX_NESTING { self.too_deep(source.node) } else { Some(value) }
        });
        let value = value.unwrap_or_else(|| self.broken(reader));
        self.evaluated.insert(source, value);
        value
    }

    fn too_deep(&mut self, node: usize) -> Option<DataId> {
        if !std::mem::replace(&mut self.is_too_deep, true) {
            let message = format!("this is in a chain of more than {MAX_NESTING} data nodes");
            self.error("limit", (node, ""), message).help("split it up with a `let` node");
        }
        self.is_broken[node] = true;
        None
    }

    fn evaluate(&mut self, source: End<'a>, reader: Origin) -> Option<DataId> {
        let (number, node) = (source.node, self.node(source.node));
        let kind = node.kind?;
        if kind.role != Role::Data {
            return self.output(source, reader);
        }
        let mut input = |pin: &str| self.input(number, pin);
        let data = match kind.name {
            "get" => return self.variable(number),
            "query" | "make" | "len" | "contains" => return self.call(Unit::whole(number), true),
            "literal" | "data_portal" => {
                return Some(self.unwrapped(number, "value", reader).unwrap_or_else(|| self.missing(number, "value")));
            }
            "from_portal" => {
                let Some(node) = self.wiring.referred(number, "of").filter(|&other| self.node(other).is("data_portal"))
                else {
                    self.error("bad_portal", (number, ""), "the `of` of a `from_portal` must be a `data_portal`");
                    return None;
                };
                return Some(self.read(End { node, pin: "value" }, reader));
            }
            "in_state" => self.in_state(number)?,
            "self" => Data::SelfObject,
            "field" => Data::Member(input("value"), self.name_in(number, "name")?),
            "index" => Data::Index(input("items"), input("index")),
            "repeat" => Data::Repeat { item: input("item"), count: input("count") },
            "select" => Data::Choice(["condition", "then", "else"].map(input)),
            "array" => Data::Items(self.items(number)?),
            "format" => Data::Text(self.text_parts(number)?),
            _ => match kind.binary() {
                Some(operator) => Data::Binary(operator, input("a"), input("b")),
                None => Data::Unary(kind.unary().unwrap_or(Unary::Not), input("a")),
            },
        };
        Some(self.graph.add_data(data, self.origin(number, "")))
    }

    fn items(&mut self, node: usize) -> Option<Vec<DataId>> {
        let pins = self.node(node).given_inputs();
        let is_in_turn =
            |pin: &str| pin.parse().is_ok_and(|position: usize| position < pins.len() && position.to_string() == pin);
        if let Some(odd) = pins.iter().find(|pin| !is_in_turn(pin)) {
            self.error("unknown_pin", (node, odd), "an array's pins are `0`, `1` and so on, with none left out");
            return None;
        }
        self.may_go_on(pins.len(), node)
            .then(|| (0..pins.len()).map(|item| self.input(node, &item.to_string())).collect())
    }

    fn text_parts(&mut self, node: usize) -> Option<Vec<TextPart>> {
        let template = self.node(node).text("text")?;
        self.may_go_on(template.len() / 64, node).then_some(())?;
        let pieces = pieces(template)
            .map_err(|problem| _ = self.error("bad_node", (node, ""), format!("in its text, {problem}")))
            .ok()?;
        let mut unused: std::collections::BTreeSet<&str> = self.node(node).given_inputs().into_iter().collect();
        let part = |piece: Piece<'_>| match piece {
            Piece::Text(text) => TextPart::Literal(text),
            Piece::Pin { name, decimals } => {
                unused.remove(name);
                TextPart::Value { value: self.input(node, name), decimals }
            }
        };
        let parts = pieces.into_iter().map(part).collect();
        unused
            .into_iter()
            .for_each(|pin| _ = self.error("unknown_pin", (node, pin), format!("this node's text has no `{{{pin}}}`")));
        Some(parts)
    }
}
