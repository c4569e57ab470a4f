//! Declarations as nodes.

use super::{Converter, Input, Inputs, Meaning, literal, named};
use crate::document::Pin;
use crate::graph::{
    Binary, Body, Data, DataId, Handler, Item, ItemKind, Listener, Parameter, Policy, Routine, TypeKind, TypeName,
    Variable,
};
use crate::ir::Rate;
use serde_json::{Value, json};

/// Between one declaration and the next, so that there is room for more.
const ORDER_STEP: usize = 10;

impl<'a> Converter<'a> {
    /// The top level of the file, or with its id and name the members of a script or a state.
    pub(super) fn scope(&mut self, items: &[&'a Item], script: Option<(&str, &str)>) {
        let mut ids = Vec::new();
        for item in items {
            let embed =
                if let ItemKind::Handler(handler) = &item.kind { handler.listener.embed.as_ref() } else { None };
            let parts = [script.map_or("", |(_, name)| name), embed.map_or("", |embed| &embed.text), &item.name.text];
            self.id_source = [parts.join("."), String::new()];
            let id = self.new_id(node_type(&item.kind));
            self.origins.insert(id.clone(), item.name.origin);
            if matches!(node_type(&item.kind), "const" | "var" | "param" | "embed") {
                self.bind(
                    &item.name.text,
                    Meaning { output: Pin::new(&id, "value"), needs_name: false, is_local: false },
                );
            }
            ids.push(id);
        }
        for (position, (item, id)) in items.iter().zip(ids).enumerate() {
            self.take_declaration_comments(item);
            let doc = Some(&item.doc).filter(|doc| !doc.is_empty());
            let mut node = json!({"type": node_type(&item.kind), "name": item.name.text, "doc": doc, "comment": self.comment(),
                "in": script.map(|(id, _)| id), "order": (position + 1) * ORDER_STEP});
            (self.id_source, self.open) = ([id.clone(), String::new()], Vec::new());
            self.scoped(|converter| {
                let inputs = converter.declaration(item, &id, &mut node);
                converter.add_node(&id, node, inputs);
            });
        }
    }

    fn take_declaration_comments(&mut self, item: &Item) {
        let start = item.name.origin.start;
        while let Some(comment) = self.comments.pop_front_if(|comment| comment.start < start) {
            self.next_comment.extend((!comment.is_doc || item.doc.is_empty()).then_some(comment.text));
        }
        let last_part = match &item.kind {
            ItemKind::Struct(fields) | ItemKind::Event(fields) => fields.last().map(|field| &field.name),
            ItemKind::Function(function) | ItemKind::ActionType(function) => {
                function.params.last().map(|param| &param.name)
            }
            ItemKind::Enum(variants) => variants.last(),
            _ => None,
        };
        self.take_comments_to_line_of(last_part.map_or(start, |name| name.origin.start));
    }

    /// Adds its own fields to its node, converts any body, and gives its inputs.
    fn declaration(&mut self, item: &'a Item, id: &str, node: &mut Value) -> Inputs {
        match &item.kind {
            ItemKind::Const(variable) | ItemKind::Param(variable) => return self.variable(variable, node),
            ItemKind::Var { saved, variable } => {
                node["saved"] = json!(saved);
                return self.variable(variable, node);
            }
            ItemKind::Event(fields) | ItemKind::Struct(fields) => return self.parameters(fields, &mut node["fields"]),
            ItemKind::Enum(variants) => {
                node["variants"] = variants.iter().map(|variant| variant.text.as_str()).collect()
            }
            ItemKind::Script(members) => {
                let (marks, members): (Vec<_>, Vec<_>) =
                    members.iter().partition(|member| matches!(member.kind, ItemKind::SavedState));
                node["saved"] = json!(!marks.is_empty());
                self.scope(&members, Some((id, &item.name.text)));
            }
            ItemKind::State(members) => self.scope(&members.iter().collect::<Vec<_>>(), Some((id, id))),
            ItemKind::ActionType(function) => {
                node["returns"] = json!(function.result.as_ref().map(|ty| self.type_text(ty)));
                return self.parameters(&function.params, &mut node["params"]);
            }
            ItemKind::Embed { script, args, .. } => {
                node["script"] = json!(script.text);
                return self.arguments(args, false, &mut json!({}));
            }
            ItemKind::Function(function) => {
                let defaults = self.parameters(&function.params, &mut node["params"]);
                node["returns"] = json!(function.result.as_ref().map(|ty| self.type_text(ty)));
                (node["query"], node["native"]) =
                    (json!(function.routine == Routine::Query), json!(function.is_native));
                node["action"] = json!(function.routine == Routine::Action && !function.is_tree);
                node["implements"] = json!(function.implements.as_ref().map(|ty| &ty.text));
                node["body"] = json!(function.is_native && function.body.is_some());
                function.params.iter().for_each(|param| self.bind_local(&param.name.text, id, &param.name.text, true));
                function.body.into_iter().for_each(|body| self.body(id, body));
                return defaults;
            }
            ItemKind::Handler(handler) => return self.handler(handler, id, node),
            ItemKind::Test(body, scene) => {
                node["scene"] = json!(scene.as_ref().map(|scene| &scene.text));
                self.body(id, *body);
            }
            ItemKind::SavedState | ItemKind::Broken => {}
        }
        Vec::new()
    }

    pub(super) fn variable(&mut self, variable: &'a Variable, node: &mut Value) -> Inputs {
        node["as"] = json!(variable.ty.as_ref().map(|ty| self.type_text(ty)));
        let former_names: Vec<&str> = variable.former_names.iter().map(|name| name.text.as_str()).collect();
        node["was"] = json!((!former_names.is_empty()).then_some(former_names));
        named(["value"], variable.value.map(|value| self.value(value, false)))
    }

    fn parameters(&mut self, params: &'a [Parameter], list: &mut Value) -> Inputs {
        let entry = |param: &Parameter| {
            let ty = self.type_text(&param.ty) + if param.allows_none { "?" } else { "" };
            let name = &param.name.text;
            if param.by_ref { json!({"name": name, "as": ty, "ref": true}) } else { json!({"name": name, "as": ty}) }
        };
        *list = json!(Some(params.iter().map(entry).collect::<Vec<_>>()).filter(|entries| !entries.is_empty()));
        params.iter().filter_map(|param| Some((param.name.text.clone(), self.value(param.default?, false)))).collect()
    }

    fn body(&mut self, entry: &str, body: Body) {
        self.open = vec![Pin::new(entry, "next")];
        self.statements(body.flow);
    }

    fn handler(&mut self, handler: &'a Handler, id: &str, node: &mut Value) -> Inputs {
        let mut inputs = Inputs::new();
        node["policy"] = json!(handler.policy.map(|(policy, _)| match policy {
            Policy::Ignore => "ignore",
            Policy::Restart => "restart",
            Policy::Queue(holds) => {
                inputs = named(["holds"], [self.value(holds, false)]);
                "queue"
            }
        }));
        inputs.extend(self.listener(&handler.listener, id, node));
        self.body(id, handler.body);
        inputs
    }

    /// Binds the fields of an `on` or a `wait_for` node, and gives its filters.
    pub(super) fn listener(&mut self, listener: &'a Listener, id: &str, node: &mut Value) -> Inputs {
        node["of"] =
            json!(listener.embed.as_ref().and_then(|embed| self.meaning(&embed.text)).map(|embed| &embed.output.node));
        listener.bindings.iter().for_each(|(field, alias)| self.bind_local(&alias.text, id, &field.text, true));
        let (mut conditions, mut inputs) = (Vec::from_iter(listener.filter), Inputs::new());
        while let Some(&Data::Binary(Binary::And, first, rest)) = conditions.last().map(|&last| &self.graph[last].kind)
        {
            conditions.splice(conditions.len() - 1.., [rest, first]);
        }
        // Nothing can notice these tests, so it does not matter that pins are tested in the order of their names.
        while let Some((pin, value)) = conditions.last().and_then(|&condition| self.filter_pin(id, condition))
            && inputs.len() < 16
            && inputs.iter().all(|(other, _)| *other != pin)
        {
            inputs.push((pin, self.value(value, false)));
            conditions.pop();
        }
        let mut rest = None;
        for condition in conditions.into_iter().rev() {
            let test = self.value(condition, false);
            rest = Some(match rest {
                Some(before) => self.operator_node("and", named(["a", "b"], [before, test])),
                None => test,
            });
        }
        inputs.extend(rest.map(|rest: Input| ("where".into(), rest)));
        inputs
    }

    /// The pin for a comparison of a field with something plain, and that other side.
    fn filter_pin(&self, node: &str, condition: DataId) -> Option<(String, DataId)> {
        let &Data::Binary(Binary::Compare(test), left, right) = &self.graph[condition].kind else { return None };
        let field = |side: DataId| match &self.graph[side].kind {
            Data::Name(name) => self.meaning(&name.text).filter(|meaning| meaning.output.node == node),
            _ => None,
        };
        [(left, test, right), (right, test.mirrored(), left)].into_iter().find_map(|(side, test, other)| {
            let is_plain = matches!(self.graph[other].kind, Data::Name(_) | Data::SelfObject)
                || literal(self.analysis, other).is_some();
            let ty = self.analysis.findings.values.get(&self.graph[side].origin).map(|&(ty, _)| ty);
            let is_free = ty.is_none_or(|ty| Rate::COPY.cost(self.analysis.types[ty].size) == 0);
            let field = field(side).filter(|_| is_plain && is_free)?;
            Some((format!("{} {}", field.output.name, Binary::Compare(test).symbol()), other))
        })
    }

    /// A type as it was written, unless a size needs a local, which a type in a graph cannot name.
    fn type_text(&self, ty: &TypeName) -> String {
        let size = |size: &DataId| {
            let text = self.source(self.graph[*size].origin);
            (!self.reads_a_local(*size) && !text.contains('\n')).then_some(text)
        };
        let written = match &ty.kind {
            TypeKind::Named(name) => Some(name.text.clone()),
            TypeKind::Asset(kind) => Some(format!("name<{}>", kind.text)),
            TypeKind::Text(capacity) => size(capacity).map(|capacity| format!("string<{capacity}>")),
            TypeKind::Array(item, count) => size(count).map(|count| format!("[{}; {count}]", self.type_text(item))),
            TypeKind::List(item, most) => size(most).map(|most| format!("list<{}, {most}>", self.type_text(item))),
        };
        let resolved = || self.analysis.findings.written.get(&ty.origin).map(|&ty| self.analysis.types.name(ty));
        written.or_else(resolved).unwrap_or_default()
    }

    fn reads_a_local(&self, id: DataId) -> bool {
        match &self.graph[id].kind {
            Data::Name(name) => self.meaning(&name.text).is_some_and(|meaning| meaning.is_local),
            kind => kind.inputs().into_iter().any(|input| self.reads_a_local(input)),
        }
    }
}

fn node_type(kind: &ItemKind) -> &'static str {
    match kind {
        ItemKind::Const(_) => "const",
        ItemKind::Var { .. } => "var",
        ItemKind::Param(_) => "param",
        ItemKind::Function(function) if function.is_tree => "tree",
        ItemKind::Function(_) => "function",
        ItemKind::Event(_) => "event",
        ItemKind::Struct(_) => "struct",
        ItemKind::Enum(_) => "enum",
        ItemKind::Script(_) => "script",
        ItemKind::State(_) => "state",
        ItemKind::ActionType(_) => "action_type",
        ItemKind::Embed { .. } => "embed",
        ItemKind::Handler(_) => "on",
        ItemKind::Test(..) => "test",
        ItemKind::SavedState | ItemKind::Broken => "comment",
    }
}
