//! Renaming in a graph, where a name may be in a node's fields, its values, or the pins of its wires.

use super::renamed_in_sentence;
use crate::check::Use;
use crate::document::{Carries, Object, Pin, Wire, text};
use crate::lsp::declarations::{Declaration, Kind};
use crate::lsp::program::Program;
use crate::lsp::text::{edited, words_like};
use crate::source::Origin;
use crate::syntax::normalised;
use serde_json::Value;
use std::collections::HashMap;

/// The pins of one node that have the name in them.
enum Pins {
    /// The input for a parameter or field.
    Argument,
    /// The input and output of one that the node declares.
    Own,
    /// An event's field, and the comparisons on it.
    Heard,
    /// All that start with a member of an embed.
    Member,
    /// A parameter or field of this member of an embed.
    OfMember(String),
}

struct Renaming<'a> {
    program: &'a Program,
    target: &'a Declaration,
    old: &'a str,
    new: &'a str,
}

struct Node<'a> {
    fields: &'a Object,
    type_name: &'a str,
    origin: Origin,
    uses: &'a [Use],
    /// It is bypassed or nothing reaches it, so the checker may not have seen its names.
    is_dormant: bool,
}

/// The new text of a file, if it is a graph and changes.
pub(super) fn renamed(program: &Program, file: u32, target: &Declaration, new: &str) -> Result<Option<String>, String> {
    let Some(graph) = program.source(file).graph.as_ref().filter(|_| target.kind != Kind::Local) else {
        return Ok(None);
    };
    let (renaming, index) = (Renaming { program, target, old: &target.name.text, new }, &program.index);
    let (mut document, mut pins) = (graph.document.clone(), HashMap::new());
    for (position, ((id, fields), changed)) in graph.document.nodes.iter().zip(document.nodes.values_mut()).enumerate()
    {
        let origin = graph.origin(file, position, "");
        let place = |used: &Use| (used.name.origin.file, used.name.origin.start);
        let uses = &index.uses[index.uses.partition_point(|used| place(used) < (file, origin.start))..];
        let uses = &uses[..uses.partition_point(|used| place(used) == (file, origin.start))];
        let is_dormant =
            fields.get("bypass") == Some(&Value::Bool(true)) || !index.compiled_nodes.contains(&(file, origin.start));
        let node = Node { fields, type_name: text(fields, "type").unwrap_or_default(), origin, uses, is_dormant };
        renaming.fields(&node, changed)?;
        renaming.values(&node, changed);
        pins.extend(renaming.pins(&node)?.map(|own| (id.as_str(), own)));
    }
    for (id, node) in &mut document.nodes {
        pins.get(id.as_str()).into_iter().for_each(|pins| renaming.inputs(pins, node));
        // A `get` or `set` may name another node's output in place of a wire.
        if matches!(text(node, "of").and_then(|other| pins.get(other)), Some(Pins::Own | Pins::Heard)) {
            renaming.words(node.get_mut("name"));
        }
    }
    let rewire = |(Wire { carries, from, to }, fields): (Wire, Object)| {
        let end = |end: Pin, is_input: bool| {
            let own = pins.get(&*end.node).filter(|own| carries == Carries::Data || matches!(own, Pins::Member));
            let name = own
                .filter(|own| is_input || !matches!(own, Pins::Argument))
                .and_then(|own| renaming.pin(own, &end.name));
            Pin { name: name.unwrap_or(end.name), node: end.node }
        };
        (Wire { carries, from: end(from, false), to: end(to, true) }, fields)
    };
    document.wires = std::mem::take(&mut document.wires).into_iter().map(rewire).collect();
    Ok((document != graph.document).then(|| document.to_text()))
}

impl Renaming<'_> {
    fn fields(&self, node: &Node<'_>, changed: &mut Object) -> Result<(), String> {
        let kind = self.target.kind;
        if node.origin == self.target.name.origin {
            self.declaration(changed);
        } else if refers_by_name(node.type_name) && self.names(node, self.target)? {
            self.words(changed.get_mut("name"));
        }
        if kind == Kind::Script {
            self.words(changed.get_mut("script"));
        }
        let is_size = kind == Kind::Const && (node.is_dormant || self.is_used_at(node, self.target));
        if is_size || matches!(kind, Kind::Struct | Kind::Enum | Kind::ActionType) {
            for (key, value) in changed {
                match (key.as_str(), value) {
                    ("as" | "returns" | "implements", ty) => self.words(Some(ty)),
                    ("params" | "fields", Value::Array(list)) => {
                        list.iter_mut().for_each(|own| self.words(own.get_mut("as")))
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn declaration(&self, node: &mut Object) {
        if !matches!(self.target.kind, Kind::Field | Kind::Parameter | Kind::Variant) {
            return self.words(node.get_mut("name"));
        }
        for (key, value) in node {
            match (key.as_str(), value) {
                ("variants", Value::Array(list)) => list.iter_mut().for_each(|own| self.words(Some(own))),
                ("params" | "fields", Value::Array(list)) => {
                    list.iter_mut().for_each(|own| self.words(own.get_mut("name")))
                }
                ("doc", Value::String(doc)) => *doc = renamed_in_sentence(doc, self.old, self.new),
                _ => {}
            }
        }
    }

    /// The variants, and the inputs of a scene, that stand on its pins.
    fn values(&self, node: &Node<'_>, changed: &mut Object) {
        let parent = self.parent(self.target).map_or("", |parent| &parent.name.text);
        let reads_it = node.uses.iter().any(|used| !used.is_argument && used.declaration == self.target.name);
        for value in changed.get_mut("values").and_then(Value::as_object_mut).into_iter().flat_map(Object::values_mut) {
            let written = value["variant"].as_str().map(normalised).unwrap_or_default();
            match (self.target.kind, written.split_once('.')) {
                (Kind::Enum, Some((owner, variant))) if owner == self.old => {
                    value["variant"] = format!("{}.{variant}", self.new).into();
                }
                (Kind::Variant, Some(parts)) if parts == (parent, self.old) => {
                    value["variant"] = format!("{parent}.{}", self.new).into();
                }
                _ if reads_it => self.words(value.get_mut("input")),
                _ => {}
            }
        }
    }

    fn pins(&self, node: &Node<'_>) -> Result<Option<Pins>, String> {
        let Some(parent) = self.parent(self.target) else { return Ok(None) };
        let is_embedded = |script: &Declaration| {
            script.kind == Kind::Script
                && text(node.fields, "script").map(normalised).as_ref() == Some(&script.name.text)
        };
        let takes_a_pin = matches!(self.target.kind, Kind::Field | Kind::Parameter | Kind::Param);
        let is_given = node.uses.iter().any(|used| used.is_argument && used.declaration == self.target.name);
        Ok(match node.type_name {
            "embed" if is_embedded(parent) => Some(Pins::Member),
            "embed" => self
                .parent(parent)
                .filter(|script| is_embedded(script))
                .map(|_| Pins::OfMember(parent.name.text.clone())),
            _ if !takes_a_pin => None,
            _ if node.origin == parent.name.origin && parent.kind != Kind::Script => Some(Pins::Own),
            "on" | "wait_for" => self.names(node, parent)?.then_some(Pins::Heard),
            "call" | "wait" | "do" | "query" | "make" | "emit" | "spawn" if node.is_dormant => {
                (is_given || self.names(node, parent)?).then_some(Pins::Argument)
            }
            _ => is_given.then_some(Pins::Argument),
        })
    }

    fn inputs(&self, pins: &Pins, node: &mut Object) {
        if let Some(Value::Object(values)) = node.get_mut("values") {
            let rename = |(pin, value): (String, Value)| (self.pin(pins, &pin).unwrap_or(pin), value);
            *values = std::mem::take(values).into_iter().map(rename).collect();
        }
        for pin in node.get_mut("evaluate").and_then(Value::as_array_mut).into_iter().flatten() {
            pin.as_str().and_then(|name| self.pin(pins, name)).into_iter().for_each(|name| *pin = name.into());
        }
    }

    fn pin(&self, pins: &Pins, name: &str) -> Option<String> {
        let name = normalised(name);
        let (prefix, separators): (String, &[char]) = match pins {
            Pins::Argument | Pins::Own => (String::new(), &[]),
            Pins::Heard => (String::new(), &[' ']),
            Pins::Member => (String::new(), &['.']),
            Pins::OfMember(member) => (format!("{member}."), &[' ']),
        };
        let rest = name.strip_prefix(&prefix)?.strip_prefix(self.old)?;
        (rest.is_empty() || rest.starts_with(separators)).then(|| format!("{prefix}{}{rest}", self.new))
    }

    /// Whether the node's `name` means a declaration. For a dormant node, only one that has its name to itself is sure.
    fn names(&self, node: &Node<'_>, declaration: &Declaration) -> Result<bool, String> {
        let (name, all) = (&declaration.name.text, &self.program.index.declarations.all);
        let is_written = words_like(text(node.fields, "name").unwrap_or_default(), name).next().is_some();
        let is_checked = node.uses.iter().any(|used| used.name.origin == node.origin && used.name.text == *name);
        if !node.is_dormant || !is_written || is_checked || !can_name(node.type_name, declaration.kind) {
            return Ok(self.is_used_at(node, declaration));
        }
        if all.iter().filter(|other| other.name.text == *name && can_name(node.type_name, other.kind)).count() > 1 {
            let place = self.program.describe(node.origin);
            return Err(format!(
                "which `{name}` is meant at {place} is not known, since it is bypassed or nothing leads to it"
            ));
        }
        Ok(true)
    }

    fn is_used_at(&self, node: &Node<'_>, declaration: &Declaration) -> bool {
        node.uses.iter().any(|used| used.name.origin == node.origin && used.declaration == declaration.name)
    }

    fn parent(&self, declaration: &Declaration) -> Option<&Declaration> {
        self.program.index.declarations.parent_of(declaration)
    }

    /// Renames each whole word in a string, such as a dotted path or a type.
    fn words(&self, value: Option<&mut Value>) {
        if let Some(Value::String(text)) = value {
            *text = edited(text, &Vec::from_iter(words_like(text, self.old).map(|word| (word, self.new.into()))));
        }
    }
}

/// In the others, `name` is a declaration or a label.
fn refers_by_name(type_name: &str) -> bool {
    matches!(type_name, "call" | "wait" | "do" | "query" | "make" | "get" | "set" | "field")
        || matches!(type_name, "on" | "wait_for" | "emit" | "spawn" | "despawn" | "go" | "in_state")
}

fn can_name(type_name: &str, kind: Kind) -> bool {
    match kind {
        Kind::Event => matches!(type_name, "on" | "wait_for" | "emit"),
        Kind::Script => matches!(type_name, "spawn" | "despawn"),
        Kind::State => matches!(type_name, "go" | "in_state"),
        Kind::Function { has_action_type: true, .. } if type_name == "get" => true,
        Kind::Function { .. } | Kind::Struct | Kind::ActionType => {
            matches!(type_name, "call" | "wait" | "do" | "query" | "make")
        }
        Kind::Const | Kind::Var { .. } | Kind::Param => matches!(type_name, "get" | "set" | "wait" | "do"),
        Kind::Embed => matches!(type_name, "get" | "call" | "wait" | "do" | "query" | "in_state"),
        Kind::Field => matches!(type_name, "get" | "set" | "field"),
        Kind::Enum | Kind::Variant => type_name == "get",
        Kind::Handler | Kind::Test | Kind::Parameter | Kind::Local | Kind::Broken => false,
    }
}
