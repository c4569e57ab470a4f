//! Declaration nodes, and the entries that flow starts from.

use super::{Lowering, Unit};
use crate::graph::{
    Binary, Body, Data, DataId, Function, Handler, Item, ItemKind, Listener, Parameter, Routine, Variable, Word,
};
use crate::limits::MAX_PARAMETERS;
use crate::nodes::End;
use crate::syntax;
use serde_json::Value;
use std::collections::HashMap;

impl<'a> Lowering<'a> {
    pub(super) fn declarations(&mut self) -> Vec<Item> {
        let scopes = self.wiring.declarations();
        for (script, members) in scopes.iter().filter_map(|(script, members)| Some(((*script)?, members))) {
            let values = members.iter().map(|&member| &self.wiring.nodes[member]);
            let values = values.filter(|member| matches!(member.type_name(), "var" | "param" | "const" | "embed"));
            self.member_names.extend(values.filter_map(|member| Some((script, member.text("name")?))));
        }
        self.scope(None, &scopes)
    }

    /// The declarations in a script or a state, or at the top level.
    fn scope(&mut self, owner: Option<usize>, scopes: &HashMap<Option<usize>, Vec<usize>>) -> Vec<Item> {
        let mut items = Vec::new();
        let script = owner.and_then(|owner| self.wiring.script_of(owner)).or(owner);
        for &number in scopes.get(&owner).into_iter().flatten() {
            let (node, origin) = (self.node(number), self.origin(number, ""));
            (self.script, self.evaluated) = (script, Default::default());
            let is_entry = node.is("on") || node.is("test");
            let is_skipped = is_entry && (node.flag("bypass") || self.is_broken[number]);
            // Where its script is missing, it is declared nowhere.
            if is_skipped || script.is_none() && node.fields.contains_key("in") && !node.is("script") {
                continue;
            }
            let title = node.text("name").filter(|_| node.is("test")).map(|title| Word { text: title.into(), origin });
            let Some(name) = title.or_else(|| self.name_in(number, "name")) else { continue };
            let kind = match node.type_name() {
                _ if self.is_broken[number] => None,
                "script" => {
                    let mut members = self.scope(Some(number), scopes);
                    let (name, kind) = Item::saved_state(origin);
                    members.extend(node.flag("saved").then_some(Item::of_node(name, String::new(), kind)));
                    Some(ItemKind::Script(members))
                }
                "state" => Some(ItemKind::State(self.scope(Some(number), scopes))),
                "scene" => self.scene(number, &name, &mut items),
                _ => self.declaration(number),
            };
            let doc = node.text("doc").unwrap_or_default().lines().map(str::trim).collect::<Vec<_>>().join("\n");
            let is_embed = matches!(kind, Some(ItemKind::Embed { .. }));
            items.extend(kind.or((!is_entry).then_some(ItemKind::Broken)).map(|kind| Item::of_node(name, doc, kind)));
            for output in node.exit_pins().into_iter().filter(|pin| is_embed && !pin.ends_with(".next")) {
                let name = self.word(output, self.origin(number, output));
                let handler = name.zip(self.handler(Unit { node: number, member: output }, Some(number)));
                items.extend(handler.map(|(name, kind)| Item::of_node(name, String::new(), kind)));
            }
        }
        items
    }

    /// `None` after an error.
    fn declaration(&mut self, number: usize) -> Option<ItemKind> {
        let node = self.node(number);
        Some(match node.type_name() {
            "const" => ItemKind::Const(self.typed_value(number)?),
            "var" => ItemKind::Var { saved: node.flag("saved"), variable: self.typed_value(number)? },
            "param" => ItemKind::Param(self.typed_value(number)?),
            "struct" => ItemKind::Struct(self.parameters(number, "fields")?),
            "event" => ItemKind::Event(self.parameters(number, "fields")?),
            "enum" => {
                let origin = self.origin(number, "");
                ItemKind::Enum(node.names("variants").map(|name| self.word(name, origin)).collect::<Option<_>>()?)
            }
            "embed" => {
                let (script, is_bypassed) = (self.name_in(number, "script")?, node.flag("bypass"));
                let args = if is_bypassed { Vec::new() } else { self.arguments(Unit::whole(number), "") };
                ItemKind::Embed { script, args, is_bypassed }
            }
            "tree" => {
                let (signature, implements) = (self.signature(number)?, self.implements(number)?);
                self.enter(Unit::whole(number));
                let body = Some(Body { has_waits: true, ..self.finish_body().0 });
                ItemKind::Function(Function { is_tree: true, result: None, implements, body, ..signature })
            }
            "function" => {
                let (routine, signature) = (self.routine(number)?, self.signature(number)?);
                let implements = self.implements(number)?;
                let has_body = !node.flag("native") || node.flag("body") || !node.exits.is_empty();
                let body = has_body.then(|| {
                    self.enter(Unit::whole(number));
                    self.finish_body().0
                });
                ItemKind::Function(Function { routine, is_native: node.flag("native"), implements, body, ..signature })
            }
            "action_type" => ItemKind::ActionType(self.signature(number)?),
            "test" => {
                self.enter(Unit::whole(number));
                let scene =
                    node.text("scene").map(|scene| Word { text: scene.into(), origin: self.origin(number, "") });
                ItemKind::Test(self.finish_body().0, scene)
            }
            _ => {
                let embed = if node.text("of").is_some() { Some(self.embed_of(number)?) } else { None };
                self.handler(Unit::whole(number), embed)?
            }
        })
    }

    /// `None` after an error.
    fn implements(&mut self, node: usize) -> Option<Option<Word>> {
        self.node(node).text("implements").map_or(Some(None), |_| self.name_in(node, "implements").map(Some))
    }

    fn routine(&mut self, number: usize) -> Option<Routine> {
        let node = self.node(number);
        let problem = match (node.flag("query"), node.flag("action")) {
            (false, true) => return Some(Routine::Action),
            (true, true) => "this cannot be both a `query` and an `action`",
            _ if node.text("implements").is_some() => "only an `action` can have `implements`",
            (is_query, _) => return Some(if is_query { Routine::Query } else { Routine::Function }),
        };
        self.error("bad_node", (number, ""), problem);
        None
    }

    /// An action with a node's parameters and result, and no body.
    pub(super) fn signature(&mut self, node: usize) -> Option<Function> {
        let (params, result) = (self.parameters(node, "params")?, self.optional_type(node, "returns")?);
        Some(Function {
            routine: Routine::Action,
            is_native: false,
            is_tree: false,
            params,
            result,
            implements: None,
            body: None,
        })
    }

    fn typed_value(&mut self, node: usize) -> Option<Variable> {
        let origin = self.origin(node, "");
        let former_names = self.node(node).names("was").map(|name| self.word(name, origin)).collect::<Option<_>>()?;
        Some(Variable { ty: self.optional_type(node, "as")?, value: self.given(node, "value"), former_names })
    }

    fn parameters(&mut self, node: usize, key: &str) -> Option<Vec<Parameter>> {
        let (fields, origin) = (self.node(node).list(key), self.origin(node, ""));
        let parameter = |field: &Value| {
            let (name, written) = (field["name"].as_str()?, field["as"].as_str()?.trim_end());
            let (ty, by_ref) =
                (self.type_name(node, written.strip_suffix('?').unwrap_or(written))?, field["ref"] == true);
            self.evaluated = Default::default();
            let default = self.given(node, name);
            Some(Parameter { name: self.word(name, origin)?, by_ref, ty, allows_none: written.ends_with('?'), default })
        };
        fields.iter().map(parameter).collect()
    }

    fn handler(&mut self, entry: Unit<'a>, embed: Option<usize>) -> Option<ItemKind> {
        let embed = match embed {
            Some(embed) => Some(self.visible_name(embed, self.origin(entry.node, entry.member))?),
            None => None,
        };
        self.enter(entry);
        let (filter, policy) = (self.filter(entry), self.policy(entry));
        let (body, fields) = self.finish_body();
        let field = |(text, origin)| Word { text, origin };
        let bindings = fields.into_iter().map(field).map(|field| (field.clone(), field)).collect();
        Some(ItemKind::Handler(Handler { listener: Listener { embed, bindings, filter }, policy: policy?, body }))
    }

    /// The comparisons on the pins of an entry or a `wait_for`, by name, and then its `where`.
    pub(super) fn filter(&mut self, entry: Unit<'a>) -> Option<DataId> {
        let pins = self.node(entry.node).given_inputs();
        self.may_go_on(pins.len(), entry.node).then_some(())?;
        let mut pins: Vec<(&str, &str)> = pins.into_iter().filter_map(|pin| Some((pin, entry.own(pin)?))).collect();
        pins.retain(|&(pin, _)| pin != "holds" || !self.node(entry.node).is("on"));
        pins.sort_by_key(|&(_, name)| name == "where");
        if pins.len() > MAX_PARAMETERS {
            self.error("limit", (entry.node, ""), format!("this event has more than {MAX_PARAMETERS} filters"));
            return None;
        }
        let mut filter = None;
        for (pin, name) in pins {
            let origin = self.origin(entry.node, pin);
            let test =
                if name == "where" { Some(self.input(entry.node, pin)) } else { self.comparison(entry, pin, name) };
            let test = test.unwrap_or_else(|| self.broken(origin));
            let both = filter.map(|before| self.graph.add_data(Data::Binary(Binary::And, before, test), origin));
            filter = both.or(Some(test));
        }
        filter
    }

    fn comparison(&mut self, entry: Unit<'a>, pin: &'a str, name: &str) -> Option<DataId> {
        let (field, symbol) = name.split_once(' ').unwrap_or((name, ""));
        let operator = Binary::ALL
            .iter()
            .find(|(spelling, operator, _)| *spelling == symbol && matches!(operator, Binary::Compare(_)));
        let Some((_, operator, _)) = operator.filter(|_| syntax::is_name(field)) else {
            let error = self.error("unknown_pin", (entry.node, pin), format!("an event has no input `{name}`"));
            error.help("a filter's pin is `where`, or a field, a space and a comparison, such as `amount >=`");
            return None;
        };
        let origin = self.origin(entry.node, pin);
        let field = self.output(End { node: entry.node, pin: &pin[..pin.len() - symbol.len() - 1] }, origin)?;
        let value = self.input(entry.node, pin);
        Some(self.graph.add_data(Data::Binary(*operator, field, value), origin))
    }
}
