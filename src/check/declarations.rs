//! What each declaration means, worked out when it is first needed, since it may come after its use.

use super::body::{Body, Context};
use super::kinds::{Holder, asset_kind};
use super::loose::Loose;
use super::names::{ItemId, Wanted};
use super::{Checker, poison};
use crate::graph::{self, ItemKind, Parameter, Routine, Word};
use crate::ir::{Expr, FunctionId, Op, Shape, Type};
use crate::limits::{MAX_NESTING, MAX_PARAMETERS, with_stack};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::{Event, EventKind};
use cuewire_runtime::internal::types::Field;
use std::rc::Rc;

pub(super) const BUILT_IN_EVENTS: [&str; 3] = ["Start", "Stop", "Tick"];

pub(super) enum State {
    Unresolved,
    Resolving,
    Resolved(Decl),
}

impl State {
    pub const BROKEN: State = State::Resolved(Decl::Broken);
}

#[derive(Clone)]
pub(super) enum Decl {
    Const(Rc<Loose>),
    /// A global, param or var. Its value is here if its type had to come from it, or if it is a param's default.
    Variable {
        ty: Type,
        value: Option<Rc<Expr>>,
    },
    Function(Rc<Signature>),
    Event(Rc<EventDecl>),
    Struct(Type, Rc<[Param]>),
    Enum(Type),
    ActionType(Type),
    /// Its number in its script, from 1.
    State(u32),
    Script(u32),
    Embed {
        script: u32,
        /// `None` if it is bypassed.
        part: Option<u32>,
    },
    /// A handler or a test, which nothing can name.
    Nameless,
    Broken,
}

/// Anything that takes an argument: a parameter, a field or a script's param.
#[derive(Clone)]
pub(super) struct Param {
    pub name: String,
    pub ty: Type,
    pub by_ref: bool,
    pub default: Option<Expr>,
    /// The kind of asset that its names must be of.
    pub kind: Option<String>,
    /// That of its name, unless it is built in.
    pub origin: Option<Origin>,
}

impl Param {
    pub fn plain(name: &str, ty: Type, default: Option<Expr>) -> Param {
        Param { name: name.into(), ty, by_ref: false, default, kind: None, origin: None }
    }
}

pub(super) struct Signature {
    pub id: FunctionId,
    pub params: Vec<Param>,
    pub result: Type,
    pub routine: Routine,
    /// Its name, if it is a tree.
    pub tree: Option<String>,
    pub origin: Origin,
    pub host: Option<HostAction>,
}

/// What a native action has besides.
pub(super) struct HostAction {
    pub native: u32,
    /// The native that starts it.
    pub start: FunctionId,
    pub has_body: bool,
    /// The positions of the parameters that must be live objects.
    pub needed_objects: Vec<usize>,
}

pub(super) struct EventDecl {
    pub index: u32,
    pub fields: Vec<Param>,
    pub origin: Option<Origin>,
}

impl Checker<'_> {
    pub(super) fn resolve(&mut self, id: ItemId) -> Decl {
        let name = &self.items[id.0].item.name;
        let problem = match &self.items[id.0].state {
            State::Resolved(decl) => return decl.clone(),
            State::Resolving => "is defined in terms of itself".to_owned(),
            State::Unresolved if self.resolving >= MAX_NESTING => {
                format!("ends a chain of over {MAX_NESTING} declarations")
            }
            State::Unresolved => {
                self.items[id.0].state = State::Resolving;
                self.resolving += 1;
                let outer = std::mem::replace(&mut self.body, Body::new(Context::Constant, self.items[id.0].script));
                let decl = with_stack(|| self.resolve_now(id));
                self.body = outer;
                self.resolving -= 1;
                self.items[id.0].state = State::Resolved(decl.clone());
                return decl;
            }
        };
        self.report.error("cycle", name.origin, format!("`{}` {problem}", name.text));
        Decl::Broken
    }

    pub(super) fn declare_built_in_events(&mut self) {
        for (name, kind) in BUILT_IN_EVENTS.into_iter().zip([EventKind::Start, EventKind::Stop, EventKind::Tick]) {
            let dt = (kind == EventKind::Tick).then(|| Field { name: "dt".into(), ty: Type::FLOAT, offset: 0 });
            let payload = self
                .out
                .types
                .declare(Shape::Struct { name: name.into(), fields: dt.into_iter().collect() }, Vec::new());
            self.out.events.push(Event { name: name.into(), kind, payload });
        }
    }

    /// The event that a name means here; `None` after an error.
    pub(super) fn event_named(&mut self, name: &Word) -> Option<Rc<EventDecl>> {
        if let Some(id) = self.find_used(name, Wanted::Event) {
            return if let Decl::Event(event) = self.resolve(id) { Some(event) } else { None };
        }
        let index = BUILT_IN_EVENTS.iter().position(|event| *event == name.text);
        if matches!(name.text.as_str(), "Enter" | "Exit") {
            self.report.error(
                "misplaced",
                name.origin,
                format!("`{}` is heard only by an `on` inside a state", name.text),
            );
        } else if index.is_none() {
            self.unknown_name(name, Wanted::Event, &BUILT_IN_EVENTS);
        }
        Some(Rc::new(EventDecl { index: index? as u32, fields: Vec::new(), origin: None }))
    }

    /// The script that a name means; `None` after an error.
    pub(super) fn script_named(&mut self, name: &Word) -> Option<u32> {
        let Some(id) = self.find_used(name, Wanted::Script) else {
            self.unknown_name(name, Wanted::Script, &[]);
            return None;
        };
        if let Decl::Script(script) = self.resolve(id) { Some(script) } else { None }
    }

    fn resolve_now(&mut self, id: ItemId) -> Decl {
        let (item, index) = (self.items[id.0].item, self.items[id.0].index);
        match &item.kind {
            ItemKind::Const(variable) => Decl::Const(self.constant_declaration(&item.name, variable).into()),
            ItemKind::Var { variable, .. } | ItemKind::Param(variable) => self.variable_declaration(id, variable),
            ItemKind::Function(function) => {
                Decl::Function(self.signature(&item.name, FunctionId(index), function).into())
            }
            ItemKind::Struct(fields) => match self.record(&item.name, fields) {
                (Type::UNKNOWN, _) => Decl::Broken,
                (ty, fields) => Decl::Struct(ty, fields.into()),
            },
            ItemKind::Event(fields) => {
                let (payload, fields) = self.record(&item.name, fields);
                let kind = if self.items[id.0].script.is_some() { EventKind::Output } else { EventKind::Shared };
                self.out
                    .output_homes
                    .extend(self.items[id.0].script.map(|script| (self.out.events.len() as u32, script)));
                self.out.events.push(Event { name: item.name.text.clone(), kind, payload });
                let event =
                    EventDecl { index: self.out.events.len() as u32 - 1, fields, origin: Some(item.name.origin) };
                if payload == Type::UNKNOWN { Decl::Broken } else { Decl::Event(event.into()) }
            }
            ItemKind::Enum(variants) if variants.is_empty() => {
                self.report.error(
                    "empty_enum",
                    item.name.origin,
                    "an enum needs at least one variant, to be its zero value",
                );
                Decl::Broken
            }
            ItemKind::Enum(variants) => {
                self.report_duplicates(variants);
                let variants = variants.iter().map(|variant| variant.text.clone()).collect();
                Decl::Enum(self.out.types.declare(Shape::Enum { name: item.name.text.clone(), variants }, Vec::new()))
            }
            ItemKind::ActionType(_) => Decl::ActionType(self.declare_action_type(id)),
            ItemKind::State(_) => Decl::State(index),
            ItemKind::Script(_) => Decl::Script(index),
            ItemKind::Handler(_) | ItemKind::Test(..) | ItemKind::SavedState => Decl::Nameless,
            // `count_parts` has resolved every embed that is sound.
            ItemKind::Embed { .. } | ItemKind::Broken => Decl::Broken,
        }
    }

    fn variable_declaration(&mut self, id: ItemId, variable: &graph::Variable) -> Decl {
        let item = self.items[id.0].item;
        let is_param = matches!(item.kind, ItemKind::Param(_));
        let ty = variable.ty.as_ref().map(|ty| self.declared_type(ty));
        let value = variable.value.filter(|_| ty.is_none() || is_param).map(|value| self.initial_value(id, value, ty));
        let holder = Holder::Variable(self.items[id.0].script, self.items[id.0].index);
        self.kinds.extend(asset_kind(variable.ty.as_ref()).map(|kind| (holder, kind)));
        let ty = ty.or(value.as_ref().map(|value| value.ty)).unwrap_or_else(|| self.needs_type_or_value(&item.name));
        self.note_declared(&item.name, ty);
        Decl::Variable { ty, value: value.map(Rc::new) }
    }

    pub(super) fn needs_type_or_value(&mut self, name: &Word) -> Type {
        let error = self.report.error("missing_type", name.origin, format!("`{}` needs a type or a value", name.text));
        error.help(format!("write `{0}: int` or `{0} = 0`, for example", name.text));
        Type::UNKNOWN
    }

    /// Checks the value that a global, param or var starts with. Only a var's may be worked out at run time.
    pub(super) fn initial_value(&mut self, id: ItemId, value: graph::DataId, ty: Option<Type>) -> Expr {
        let script = self.items[id.0].script;
        let is_var = script.is_some() && matches!(self.items[id.0].item.kind, ItemKind::Var { .. });
        let context = if is_var { Context::Initial(id) } else { Context::Constant };
        let outer = std::mem::replace(&mut self.body, Body::new(context, script));
        let value = self.value_of(value, ty);
        if let ItemKind::Var { variable, .. } | ItemKind::Param(variable) = &self.items[id.0].item.kind {
            self.require_kind(&value, asset_kind(variable.ty.as_ref()).as_deref());
        }
        self.body = outer;
        match (is_var, script) {
            (true, _) => value,
            (false, Some(_)) => self.require_constant(value, "a param's default"),
            (false, None) => self.require_constant(value, "a global's initial value"),
        }
    }

    pub(super) fn signature(&mut self, name: &Word, id: FunctionId, function: &graph::Function) -> Signature {
        if function.params.len() > MAX_PARAMETERS {
            let message = format!("`{}` has more than {MAX_PARAMETERS} parameters", name.text);
            self.report.error("limit", name.origin, message).help("pass a struct or an array");
        }
        for param in function.params.iter().filter(|param| param.by_ref && function.routine == Routine::Query) {
            let error =
                self.report.error("query_changes", param.name.origin, "a query only reads, so it takes no `ref`");
            error.help(format!("make `{}` a `fn`", name.text));
        }
        let unwritten = if function.is_tree { Type::BOOL } else { Type::NOTHING };
        let result = function.result.as_ref().map_or(unwritten, |ty| self.resolve_type(ty));
        let params = self.params(&function.params);
        self.note_declared(&Word { text: String::new(), origin: name.origin }, result);
        let host = (function.is_native && function.routine == Routine::Action).then(|| {
            let needs_object = |(_, param): &(usize, &Param)| param.ty == Type::OBJECT && !param.by_ref;
            let objects = params.iter().enumerate().filter(needs_object).map(|(position, _)| position);
            let start = FunctionId(id.0 + 1);
            HostAction {
                native: self.out.functions[start.0 as usize].native.unwrap_or_default(),
                start,
                has_body: function.body.is_some(),
                needed_objects: objects.filter(|&position| !function.params[position].allows_none).collect(),
            }
        });
        let tree = function.is_tree.then(|| name.text.clone());
        Signature { id, params, result, routine: function.routine, tree, origin: name.origin, host }
    }

    fn params(&mut self, declared: &[Parameter]) -> Vec<Param> {
        self.report_duplicates(declared.iter().map(|param| &param.name));
        let param = |param: &Parameter| {
            let (ty, kind) = (self.declared_type(&param.ty), asset_kind(Some(&param.ty)));
            if param.allows_none && !matches!(ty, Type::OBJECT | Type::UNKNOWN) {
                self.report.error("bad_type", param.ty.origin, "only `object` can be followed by `?`");
            }
            let default = param.default.map(|default| {
                let value = self.value_of(default, Some(ty));
                if param.by_ref {
                    self.report.error("bad_default", value.origin, "a `ref` parameter cannot have a default");
                    return poison(value.origin);
                }
                self.require_kind(&value, kind.as_deref());
                self.require_constant(value, "a default")
            });
            self.note_declared(&param.name, ty);
            Param {
                name: param.name.text.clone(),
                ty,
                by_ref: param.by_ref,
                default,
                kind,
                origin: Some(param.name.origin),
            }
        };
        declared.iter().map(param).collect()
    }

    /// The type of a struct, or of an event's fields together.
    fn record(&mut self, name: &Word, declared: &[Parameter]) -> (Type, Vec<Param>) {
        let mut params = self.params(declared);
        for (field, param) in declared.iter().zip(&mut params).filter(|(field, _)| field.by_ref) {
            self.report.error("bad_ref", field.name.origin, "a field cannot be `ref`: every value is copied");
            param.ty = Type::UNKNOWN;
        }
        let fields = params.iter().map(|param| Field { name: param.name.clone(), ty: param.ty, offset: 0 }).collect();
        let zero = |param: &Param| param.default.clone().unwrap_or(Expr::leaf(Op::Zero, param.ty, name.origin));
        let shape = Shape::Struct { name: name.text.clone(), fields };
        let ty =
            self.sized_type(shape, name.origin, |types, shape| types.declare(shape, params.iter().map(zero).collect()));
        self.note_fields(ty, declared.iter().map(|field| &field.name));
        let kinds = self.out.types.fields(ty).iter().zip(&params);
        self.kinds
            .extend(kinds.filter_map(|(field, param)| Some((Holder::Field(ty, field.offset), param.kind.clone()?))));
        (ty, params)
    }
}
