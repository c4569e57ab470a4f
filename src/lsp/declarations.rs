//! Everything that a program declares, each with the line that an editor shows for it.

use crate::check::{Findings, Symbols, TypeTable};
use crate::graph::{DataId, Function, Graph, Item, ItemKind, Parameter, Routine, TypeName, Variable, Word};
use crate::ir::Type;
use crate::source::{Origin, Sources};
use std::collections::HashMap;

/// A longer value is left out of a signature.
const MAX_VALUE_BYTES: usize = 80;

#[derive(Default)]
pub(super) struct Declarations {
    /// Each comes after its parent, and locals come last.
    pub all: Vec<Declaration>,
    positions: HashMap<Word, usize>,
}

pub(super) struct Declaration {
    pub name: Word,
    pub kind: Kind,
    pub parent: Option<usize>,
    pub extent: Origin,
    pub signature: String,
    pub doc: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Script,
    State,
    Handler,
    Test,
    Function {
        is_native: bool,
        is_tree: bool,
        has_action_type: bool,
    },
    Event,
    Struct,
    Enum,
    ActionType,
    Variant,
    Field,
    Parameter,
    Const,
    Var {
        is_saved: bool,
    },
    Param,
    Embed,
    Local,
    /// It has a syntax error.
    Broken,
}

struct Describer<'a> {
    graph: &'a Graph,
    sources: &'a Sources,
    findings: &'a Findings,
    types: &'a TypeTable,
    out: Declarations,
}

impl Declarations {
    pub fn of(graph: &Graph, sources: &Sources, findings: &Findings, symbols: &Symbols, types: &TypeTable) -> Self {
        let mut describer = Describer { graph, sources, findings, types, out: Declarations::default() };
        graph.items.iter().for_each(|item| describer.item(item, None));
        let locals = symbols.locals.iter().map(|(name, keyword, ty)| (name, *keyword, *ty));
        // A statement with a syntax error declares its name too, and only the uses tell of that.
        for (name, keyword, ty) in locals.chain(symbols.uses.iter().map(|used| (&used.declaration, "", None))) {
            if describer.out.position(name).is_none() && sources.file(name.origin).graph.is_none() {
                let signature = format!("{keyword} {}{}", name.text, after(": ", describer.type_name(ty)));
                describer.part(name, Kind::Local, None, signature.trim_start().into());
            }
        }
        describer.out
    }

    pub fn position(&self, name: &Word) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn parent_of(&self, declaration: &Declaration) -> Option<&Declaration> {
        declaration.parent.map(|parent| &self.all[parent])
    }
}

impl Describer<'_> {
    fn item(&mut self, item: &Item, parent: Option<usize>) {
        let Some((kind, signature)) = self.describe(item) else { return };
        let (name, extent) = (item.name.clone(), item.extent.to(item.name.origin));
        let own = Some(self.add(Declaration { name, kind, parent, extent, signature, doc: item.doc.clone() }));
        let (parts, kind) = match &item.kind {
            ItemKind::Script(members) | ItemKind::State(members) => {
                return members.iter().for_each(|member| self.item(member, own));
            }
            ItemKind::Enum(variants) => {
                let variant =
                    |name: &Word| self.part(name, Kind::Variant, own, format!("{}.{}", item.name.text, name.text));
                return variants.iter().for_each(variant);
            }
            ItemKind::Function(function) | ItemKind::ActionType(function) => (&function.params, Kind::Parameter),
            ItemKind::Event(fields) | ItemKind::Struct(fields) => (fields, Kind::Field),
            _ => return,
        };
        parts.iter().for_each(|part| self.part(&part.name, kind, own, self.parameter(part)));
    }

    fn part(&mut self, name: &Word, kind: Kind, parent: Option<usize>, signature: String) {
        self.add(Declaration { name: name.clone(), kind, parent, extent: name.origin, signature, doc: String::new() });
    }

    fn add(&mut self, declaration: Declaration) -> usize {
        if !matches!(declaration.kind, Kind::Handler | Kind::Test) {
            self.out.positions.entry(declaration.name.clone()).or_insert(self.out.all.len());
        }
        self.out.all.push(declaration);
        self.out.all.len() - 1
    }

    fn describe(&self, item: &Item) -> Option<(Kind, String)> {
        let name = &item.name.text;
        let variable = |keyword: &str, Variable { ty, value, .. }: &Variable| {
            format!("{keyword} {}", self.variable(&item.name, ty.as_ref(), "", *value))
        };
        Some(match &item.kind {
            ItemKind::Const(own) => (Kind::Const, variable("const", own)),
            ItemKind::Var { saved, variable: own } => {
                (Kind::Var { is_saved: *saved }, variable(if *saved { "saved var" } else { "var" }, own))
            }
            ItemKind::Param(own) => (Kind::Param, variable("param", own)),
            ItemKind::Function(function @ Function { is_native, is_tree, implements, .. }) => {
                let keyword = match function.routine {
                    Routine::Query => "query",
                    Routine::Function => "fn",
                    Routine::Action if *is_tree => "tree",
                    Routine::Action => "action",
                };
                let native = if *is_native { "native " } else { "" };
                let kind =
                    Kind::Function { is_native: *is_native, is_tree: *is_tree, has_action_type: implements.is_some() };
                (kind, format!("{native}{keyword} {}", self.function(&item.name, function)))
            }
            ItemKind::ActionType(own) => (Kind::ActionType, format!("action type {}", self.function(&item.name, own))),
            ItemKind::Event(fields) => (Kind::Event, format!("event {name}({})", self.parameters(fields))),
            ItemKind::Struct(fields) => (Kind::Struct, format!("struct {name} {{ {} }}", self.parameters(fields))),
            ItemKind::Enum(variants) => {
                let variants = Vec::from_iter(variants.iter().map(|variant| &*variant.text)).join(", ");
                (Kind::Enum, format!("enum {name} {{ {variants} }}"))
            }
            ItemKind::Script(members) => {
                let params = members.iter().filter_map(|member| match &member.kind {
                    ItemKind::Param(own) => Some(self.variable(&member.name, own.ty.as_ref(), "", own.value)),
                    _ => None,
                });
                let params = Some(Vec::from_iter(params).join(", ")).filter(|params| !params.is_empty());
                (Kind::Script, format!("script {name}{}", params.map_or(String::new(), |params| format!("({params})"))))
            }
            ItemKind::Embed { script, .. } => (Kind::Embed, format!("embed {name} = {}", script.text)),
            ItemKind::State(_) => (Kind::State, format!("state {name}")),
            ItemKind::Handler(handler) => {
                let embed = handler.listener.embed.as_ref().map_or(String::new(), |embed| format!("{}.", embed.text));
                (Kind::Handler, format!("on {embed}{name}"))
            }
            ItemKind::Test(..) => (Kind::Test, format!("test {}", crate::syntax::quoted(name))),
            ItemKind::Broken => (Kind::Broken, name.clone()),
            ItemKind::SavedState => return None,
        })
    }

    fn function(&self, name: &Word, function: &Function) -> String {
        let result = function.result.as_ref().and_then(|ty| self.declared_type(name.origin, "", Some(ty)));
        let mark = after(" : ", function.implements.as_ref().map(|mark| mark.text.clone()));
        format!("{}({}){}{mark}", name.text, self.parameters(&function.params), after(" -> ", result))
    }

    fn parameters(&self, parameters: &[Parameter]) -> String {
        Vec::from_iter(parameters.iter().map(|parameter| self.parameter(parameter))).join(", ")
    }

    fn parameter(&self, Parameter { name, by_ref, ty, allows_none, default }: &Parameter) -> String {
        let variable = self.variable(name, Some(ty), if *allows_none { "?" } else { "" }, *default);
        if *by_ref { format!("ref {variable}") } else { variable }
    }

    fn variable(&self, name: &Word, ty: Option<&TypeName>, mark: &str, value: Option<DataId>) -> String {
        let ty = after(": ", self.declared_type(name.origin, &name.text, ty));
        let value = value.and_then(|value| self.written(self.graph[value].origin));
        format!("{}{ty}{mark}{}", name.text, after(" = ", value))
    }

    /// As it is written if it is, since that has the kind of asset and the names of constants.
    fn declared_type(&self, origin: Origin, name: &str, written: Option<&TypeName>) -> Option<String> {
        let found = || self.type_name(self.findings.declared.get(&(origin, name.into())).copied());
        written.and_then(|ty| self.written(ty.origin)).or_else(found)
    }

    fn type_name(&self, ty: Option<Type>) -> Option<String> {
        ty.filter(|&ty| ty != Type::UNKNOWN).map(|ty| self.types.name(ty))
    }

    fn written(&self, origin: Origin) -> Option<String> {
        let text = self.sources.file(origin).graph.is_none().then(|| self.sources.text(origin));
        text.filter(|text| text.len() <= MAX_VALUE_BYTES && !text.contains('\n')).map(String::from)
    }
}

fn after(separator: &str, text: Option<String>) -> String {
    text.map_or(String::new(), |text| format!("{separator}{text}"))
}
