//! Every node that can be placed in a program, with its pins and docs, as JSON for an editor's palette.

use super::{Kind, Slot, sentence_in};
use crate::check::{BUILT_INS, BuiltIn};
use crate::compile::Analysis;
use crate::convert::literal;
use crate::document::one_line;
use crate::graph::{DataId, Function, Item, ItemKind, Parameter, Routine, TypeName, Variable, Word};
use serde_json::{Value, json};

/// The version of this listing's own format.
const VERSION: u32 = 1;

struct Catalogue<'a> {
    analysis: &'a Analysis,
    entries: Vec<Value>,
    /// The script whose members are being listed.
    within: Option<&'a str>,
}

/// One entry on each line.
pub(crate) fn catalogue(analysis: &Analysis) -> String {
    let lines: Vec<String> = catalogue_entries(analysis).iter().map(one_line).collect();
    format!("{{\"cuewire_nodes\": {VERSION}, \"nodes\": [\n{}\n]}}\n", lines.join(",\n"))
}

/// The node types, then the built-ins, then what the program declares.
pub(crate) fn catalogue_entries(analysis: &Analysis) -> Vec<Value> {
    let mut catalogue = Catalogue { analysis, entries: Vec::new(), within: None };
    Kind::all().iter().for_each(|kind| catalogue.add_kind(kind));
    BUILT_INS.iter().for_each(|built_in| catalogue.add_built_in(built_in));
    let dt = json!({"name": "dt", "type": "float"});
    catalogue.add_handler(json!({"name": "Start"}), "The instance has started.", &[]);
    catalogue.add_handler(json!({"name": "Stop"}), "The instance is about to go.", &[]);
    catalogue.add_handler(json!({"name": "Tick"}), "Once in every frame.", &[dt]);
    catalogue.add_handler(json!({"name": "Enter"}), "In a state: it has become current.", &[]);
    catalogue.add_handler(json!({"name": "Exit"}), "In a state: it is being left.", &[]);
    analysis.graph.items.iter().for_each(|item| catalogue.add_declared(item));
    catalogue.entries
}

fn slots(slots: &[Slot], usual_type: &str) -> Vec<Value> {
    let slot = |slot: &Slot| {
        let entry = json!({"name": slot.name, "type": if slot.ty.is_empty() { usual_type } else { slot.ty }});
        if slot.is_optional { with(&entry, "optional", true) } else { entry }
    };
    slots.iter().map(slot).collect()
}

fn with_kind(pin: Value, ty: Option<&TypeName>) -> Value {
    ty.and_then(TypeName::asset_kind).map_or(pin.clone(), |kind| with(&pin, "asset", kind.text.to_lowercase()))
}

fn with(object: &Value, key: &str, value: impl Into<Value>) -> Value {
    let mut object = object.clone();
    object[key] = value.into();
    object
}

/// A pin as an output, or as a filter's input.
fn bare(pin: &Value, name: String) -> Value {
    json!({"name": name, "type": pin["type"]})
}

fn name_of(pin: &Value) -> &str {
    pin["name"].as_str().unwrap_or_default()
}

impl<'a> Catalogue<'a> {
    /// Adds a node of a type, with these fields, and with these data pins in place of the type's own.
    fn add(
        &mut self,
        node_type: &str,
        fields: Value,
        doc: &str,
        inputs: Vec<Value>,
        outputs: Vec<Value>,
    ) -> &mut Value {
        let kind = Kind::named(node_type);
        let role = kind.map(|kind| kind.role.name());
        let flow_in = Vec::from_iter(kind.filter(|kind| kind.has_entrance()).map(|_| "in"));
        let flow_out: Vec<&str> = kind.into_iter().flat_map(|kind| kind.exits.names()).collect();
        let entry = json!({"type": node_type, "node": with(&fields, "type", node_type), "role": role, "doc": doc,
            "flow_in": flow_in, "flow_out": flow_out, "inputs": inputs, "outputs": outputs});
        let entry = fields.get("name").map_or(entry.clone(), |name| with(&entry, "name", name.clone()));
        self.entries.push_mut(self.within.map_or(entry.clone(), |script| with(&entry, "within", script)))
    }

    fn add_kind(&mut self, kind: &Kind) {
        let [inputs, outputs] = [&kind.inputs, &kind.outputs].map(|pins| slots(&pins.fixed, "any"));
        let entry = self.add(kind.name, json!({}), kind.doc, inputs, outputs);
        entry["settings"] = slots(&kind.settings.fixed, "text").into();
        entry["has_more_pins"] = [&kind.inputs, &kind.outputs, &kind.exits].iter().any(|pins| pins.is_open).into();
    }

    fn add_built_in(&mut self, built_in: &BuiltIn) {
        let pin = |(name, ty): (&str, &str)| match (built_in.name(), name) {
            ("assert", "message") => json!({"name": name, "type": ty, "optional": true}),
            ("relative", "base" | "target") => json!({"name": name, "type": ty, "constant": true}),
            _ => json!({"name": name, "type": ty}),
        };
        let result = Vec::from_iter(built_in.result().map(|ty| pin(("result", ty))));
        let node_type = if built_in.is_query() { "query" } else { "call" };
        self.add(
            node_type,
            json!({"name": built_in.name()}),
            built_in.doc,
            built_in.params().map(pin).collect(),
            result,
        );
    }

    fn add_handler(&mut self, node: Value, doc: &str, fields: &[Value]) {
        let filters = fields.iter().map(|field| bare(field, format!("{} ==", name_of(field))));
        let filters = filters.chain([json!({"name": "where", "type": "bool"})]).map(|pin| with(&pin, "optional", true));
        let outputs = fields.iter().map(|field| bare(field, name_of(field).into()));
        let can_be_awaited = !matches!(node["name"].as_str(), Some("Start" | "Stop" | "Enter" | "Exit"));
        for node_type in ["on"].into_iter().chain(can_be_awaited.then_some("wait_for")) {
            self.add(node_type, node.clone(), doc, filters.clone().collect(), outputs.clone().collect());
        }
    }

    fn add_declared(&mut self, item: &'a Item) {
        let (node, doc) = (json!({"name": item.name.text}), item.doc.as_str());
        match &item.kind {
            ItemKind::Function(function) => {
                let node_type = match function.routine {
                    Routine::Query => "query",
                    Routine::Function => "call",
                    Routine::Action => "wait",
                };
                let (inputs, outputs) = (self.parameters(&function.params), self.result(item, function));
                let as_leaf = (function.routine != Routine::Query).then(|| ("do", Vec::new()));
                for (node_type, outputs) in [(node_type, outputs)].into_iter().chain(as_leaf) {
                    let entry = self.add(node_type, node.clone(), doc, inputs.clone(), outputs);
                    entry["native"] = function.is_native.into();
                    sentence_in(doc).into_iter().for_each(|sentence| entry["sentence"] = sentence.into());
                }
                if let Some(ty) = &function.implements {
                    self.add("get", node.clone(), doc, Vec::new(), vec![json!({"name": "value", "type": ty.text})]);
                }
            }
            ItemKind::ActionType(function) => {
                let pin = |name: &str| json!({"name": name, "type": item.name.text});
                let inputs: Vec<Value> =
                    [pin("the action")].into_iter().chain(self.parameters(&function.params)).collect();
                self.add("do_action", json!({}), doc, inputs.clone(), Vec::new())["name"] = node["name"].clone();
                self.add("run", json!({}), doc, inputs, self.result(item, function))["name"] = node["name"].clone();
                self.add("query", node, doc, vec![json!({"name": "name", "type": "name"})], vec![pin("result")]);
            }
            ItemKind::State(_) => {
                self.add("go", node.clone(), doc, Vec::new(), Vec::new());
                self.add("in_state", node, doc, Vec::new(), vec![json!({"name": "result", "type": "bool"})]);
            }
            ItemKind::Event(fields) => {
                let mut fields = self.parameters(fields);
                self.add_handler(node.clone(), doc, &fields);
                fields.extend(
                    self.within.is_none().then(|| json!({"name": "to object", "type": "object", "optional": true})),
                );
                self.add("emit", node, doc, fields, Vec::new());
            }
            ItemKind::Struct(fields) => {
                let fields = self.parameters(fields).iter().map(|field| with(field, "optional", true)).collect();
                self.add("make", node, doc, fields, vec![json!({"name": "result", "type": item.name.text})]);
            }
            ItemKind::Enum(variants) => {
                for variant in variants {
                    let node = json!({"name": format!("{}.{}", item.name.text, variant.text)});
                    self.add("get", node, doc, Vec::new(), vec![json!({"name": "value", "type": item.name.text})]);
                }
            }
            ItemKind::Const(_) | ItemKind::Param(_) | ItemKind::Var { .. } => {
                let value = self.pin("value", &item.name, None);
                self.add("get", node.clone(), doc, Vec::new(), vec![value.clone()]);
                if matches!(item.kind, ItemKind::Var { .. }) {
                    self.add("set", node, doc, vec![value], Vec::new());
                }
            }
            ItemKind::Script(members) => self.add_script(item, members),
            _ => {}
        }
    }

    fn add_script(&mut self, script: &'a Item, members: &'a [Item]) {
        let on = json!({"name": "on", "type": "object"});
        let param = |member: &Item| match &member.kind {
            ItemKind::Param(Variable { value, ty, .. }) => Some(with(
                &with_kind(self.pin(&member.name.text, &member.name, *value), ty.as_ref()),
                "doc",
                &*member.doc,
            )),
            _ => None,
        };
        let params: Vec<Value> = members.iter().filter_map(param).collect();
        let to_spawn = params.iter().cloned().chain([with(&on, "optional", true)]).collect();
        self.add("spawn", json!({"name": script.name.text}), &script.doc, to_spawn, Vec::new());

        let (mut inputs, mut outputs, mut flow_in, mut flow_out) = (params, Vec::new(), Vec::new(), Vec::new());
        for member in members {
            let (name, remote) = (&member.name.text, json!({"script": script.name.text, "name": member.name.text}));
            let own = |pin: &Value| with(&with(pin, "name", format!("{name}.{}", name_of(pin))), "doc", &*member.doc);
            match &member.kind {
                ItemKind::Function(function) if function.routine != Routine::Action => {
                    let (params, result) = (self.parameters(&function.params), self.result(member, function));
                    inputs.extend(params.iter().map(own));
                    outputs.extend(result.iter().map(own));
                    if function.routine == Routine::Query {
                        self.add(
                            "query",
                            remote,
                            &member.doc,
                            std::iter::once(on.clone()).chain(params).collect(),
                            result,
                        );
                    } else {
                        flow_in.push(name.clone());
                        flow_out.push(format!("{name}.next"));
                    }
                }
                ItemKind::Event(fields) => {
                    outputs
                        .extend(self.parameters(fields).iter().map(|field| own(&bare(field, name_of(field).into()))));
                    flow_out.push(name.clone());
                }
                ItemKind::Param(_) | ItemKind::Var { .. } => {
                    outputs.push(with(&self.pin(name, &member.name, None), "doc", &*member.doc));
                    self.add("get", remote, &member.doc, vec![on.clone()], vec![self.pin("value", &member.name, None)]);
                }
                _ => {}
            }
        }
        let embed = self.add("embed", json!({"script": script.name.text}), &script.doc, inputs, outputs);
        (embed["flow_in"], embed["flow_out"], embed["name"]) =
            (flow_in.into(), flow_out.into(), json!(script.name.text));

        self.within = Some(&script.name.text);
        members.iter().for_each(|member| self.add_declared(member));
        self.within = None;
    }

    fn parameters(&self, params: &[Parameter]) -> Vec<Value> {
        let pin = |param: &Parameter| {
            let pin = self.pin(&param.name.text, &param.name, param.default);
            let pin = if param.allows_none { with(&pin, "type", "object?") } else { pin };
            let pin = with_kind(pin, Some(&param.ty));
            if param.by_ref { with(&pin, "ref", true) } else { pin }
        };
        params.iter().map(pin).collect()
    }

    fn result(&self, item: &Item, function: &Function) -> Vec<Value> {
        let name = Word { text: String::new(), origin: item.name.origin };
        match function.is_tree {
            true => vec![json!({"name": "result", "type": "bool"})],
            false => function.result.iter().map(|_| self.pin("result", &name, None)).collect(),
        }
    }

    /// A pin with the type of what is declared under a name. An untyped constant's depends on its use.
    fn pin(&self, pin: &str, declared: &Word, default: Option<DataId>) -> Value {
        let ty = self.analysis.findings.declared.get(&(declared.origin, declared.text.clone()));
        let ty =
            ty.filter(|&&ty| ty != crate::ir::Type::UNKNOWN).map_or("any".into(), |&ty| self.analysis.types.name(ty));
        let pin = json!({"name": pin, "type": ty});
        match default.map(|default| literal(self.analysis, default)) {
            Some(Some(value)) => with(&with(&pin, "optional", true), "default", value.written()),
            Some(None) => with(&pin, "optional", true),
            None => pin,
        }
    }
}
