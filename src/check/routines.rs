//! Whole bodies: functions, queries, handlers and tests.

use super::body::{Body, Context, Role, warn_unused};
use super::declarations::{Decl, EventDecl};
use super::names::{ItemId, Wanted, describe};
use super::{Checker, Element, impossible, poison};
use crate::graph::{self, ItemKind, Word};
use crate::ir::{EventRef, Expr, Function, LocalKind, Op, Type};
use std::rc::Rc;

/// `Start` is the first event.
const START: u32 = 0;
const BY_VALUE: LocalKind = LocalKind::Param { needs_object: false };

impl Checker<'_> {
    pub(super) fn function(&mut self, id: ItemId, declared: &graph::Function) {
        let Decl::Function(signature) = self.resolve(id) else { return };
        let (name, script, errors) = (&self.items[id.0].item.name, self.items[id.0].script, self.report.errors());
        let context = if declared.is_query { Context::Query } else { Context::Function };
        self.body = Body::new(context, script).wired_if(declared.body.is_some_and(|body| body.is_wired));
        self.body.result = Some(signature.result).filter(|&ty| ty != Type::NOTHING);
        for (param, written) in signature.params.iter().zip(&declared.params) {
            let needs_object = declared.is_native && param.ty == Type::OBJECT && !written.allows_none;
            let (kind, role) = if param.by_ref {
                (LocalKind::Ref, Role::Ref)
            } else {
                (LocalKind::Param { needs_object }, Role::Parameter)
            };
            let local = self.body.new_local(&self.out.types, &param.name, param.ty, kind);
            self.body.bind(&written.name, role, self.body.read(local, written.name.origin).into());
        }
        if let Some(body) = declared.body {
            self.scoped(body.flow);
            if self.body.is_reached()
                && !body.has_syntax_errors
                && !matches!(signature.result, Type::NOTHING | Type::UNKNOWN)
            {
                let message = format!(
                    "`{}` can reach its end without returning `{}`",
                    name.text,
                    self.type_name(signature.result)
                );
                self.report
                    .error("missing_return", name.origin, message)
                    .help("every path through it must end in `return` with a value");
            }
        }
        let mut function =
            self.finish_body(Function::new(name.text.clone(), name.origin, signature.result), errors, declared.body);
        function.param_count = signature.params.len();
        function.native = self.out.functions[signature.id.0 as usize].native;
        if declared.body.is_none() {
            function.blocks.clear();
        }
        self.out.functions[signature.id.0 as usize] = function;
    }

    pub(super) fn handler(&mut self, script: u32, name: &Word, handler: &graph::Handler) -> Option<Element> {
        let errors = self.report.errors();
        self.body = Body::new(Context::Filter, Some(script)).wired_if(handler.body.is_wired);
        let event = self.handled_event(script, name, handler.embed.as_ref());
        let payload = event.as_ref().map_or(Type::UNKNOWN, |(event, _)| self.out.events[event.index as usize].payload);
        let fields = self.body.new_local(&self.out.types, "event", payload, BY_VALUE);
        for (field, alias) in &handler.bindings {
            let value = self.event_field(self.body.read(fields, field.origin), name, field, alias);
            self.bind(alias, Role::EventField, value.into());
        }
        let filter = handler.filter.map(|filter| self.value_of(filter, Some(Type::BOOL)));
        if let Some((filter, why)) =
            filter.as_ref().and_then(|filter| Some((filter, impossible::why_never(filter, &self.out.types)?)))
        {
            self.report
                .warning("impossible_filter", filter.origin, "this `where` can never pass, so the handler never runs")
                .label(why);
        }
        let filter = filter.map(|filter| self.filter_without_steps(filter, self.body.read(fields, name.origin)));
        self.body.context = Context::Handler;
        if handler.body.has_waits && event.as_ref().is_none_or(|(event, _)| event.index == START) {
            self.allow_waits(name.origin);
        }
        self.scoped(handler.body.flow);
        let title = format!(
            "on {}{}",
            handler.embed.as_ref().map_or(String::new(), |embed| format!("{}.", embed.text)),
            name.text
        );
        let function = self.finish_body(Function::new(title, name.origin, Type::NOTHING), errors, Some(handler.body));
        let (event, part) = event?;
        let function = self.add_function(Function { filter, param_count: 1, ..function });
        Some(Element::Handler { event: EventRef { event: event.index, part: part? }, function })
    }

    /// A test is a script of its own, with its body as the handler of `Start`.
    pub(super) fn test(&mut self, id: ItemId, body: graph::Body) {
        let (title, script, errors) = (&self.items[id.0].item.name, self.items[id.0].index, self.report.errors());
        self.body = Body::new(Context::Handler, Some(script)).wired_if(body.is_wired);
        self.body.new_local(&self.out.types, "event", self.out.events[START as usize].payload, BY_VALUE);
        if body.has_waits {
            self.allow_waits(title.origin);
        }
        self.scoped(body.flow);
        let function =
            self.finish_body(Function::new("on Start".into(), title.origin, Type::NOTHING), errors, Some(body));
        let function = self.add_function(Function { param_count: 1, ..function });
        let template = &mut self.out.scripts[script as usize];
        template.elements.push(Element::Handler { event: EventRef { event: START, part: 0 }, function });
        template.test = Some(title.text.clone());
    }

    fn finish_body(&mut self, function: Function, errors_before: usize, written: Option<graph::Body>) -> Function {
        let mut body = std::mem::take(&mut self.body);
        body.close_scope();
        // Where there is an error, the use of a variable may be in the part that could not be checked.
        if self.report.errors() == errors_before && written.is_some_and(|body| !body.has_syntax_errors) {
            body.unused.iter().for_each(|name| warn_unused(self.report, name));
        }
        let (script, can_wait) = (body.script, body.waiting.is_some());
        let mut function = body.finish(function);
        if can_wait {
            self.body.script = script;
            self.keep_across_waits(&mut function);
        }
        function
    }

    /// The event of `on Event` or `on embed.Output`, and the part that it comes from, unless that is bypassed.
    fn handled_event(
        &mut self,
        script: u32,
        name: &Word,
        embed: Option<&Word>,
    ) -> Option<(Rc<EventDecl>, Option<u32>)> {
        let Some(embed) = embed else { return Some((self.event_named(name)?, Some(0))) };
        let embed = self.member_of(script, embed, "embed", |kind| matches!(kind, ItemKind::Embed { .. }))?;
        let Decl::Embed { script, part } = self.resolve(embed) else { return None };
        let output = self.member_of(script, name, "output", |kind| matches!(kind, ItemKind::Event(_)))?;
        if let Decl::Event(event) = self.resolve(output) { Some((event, part)) } else { None }
    }

    fn event_field(&mut self, payload: Expr, event: &Word, field: &Word, alias: &Word) -> Expr {
        let is_type =
            |name: &str| ["bool", "int", "long", "float", "double", "vec3", "object", "string"].contains(&name);
        if alias.text != field.text && (is_type(&alias.text) || self.find(&alias.text, Wanted::Type).is_some()) {
            let warning = self.report.warning(
                "renamed_to_type",
                alias.origin,
                format!("this renames the field `{}` to `{}`", field.text, alias.text),
            );
            warning.help(format!("a handler names fields without their types: `({})`", field.text));
        }
        let hidden = self.find(&alias.text, Wanted::Value).map(|id| self.items[id.0].item);
        let hidden = hidden.filter(|item| matches!(item.kind, ItemKind::Var { .. } | ItemKind::Param(_)));
        if let Some(hidden) = hidden.filter(|_| self.body.wires.is_none()) {
            let message =
                format!("the event's `{}` would hide {} of the same name", alias.text, describe(&hidden.kind));
            let error =
                self.report.error("hides_variable", alias.origin, message).note(hidden.name.origin, "declared here");
            error.help(format!("give the field another name here: `({0}: event_{0})`", field.text));
            return poison(field.origin);
        }
        let fields = self.out.types.fields(payload.ty);
        if let Some(found) = fields.iter().find(|found| found.name == field.text) {
            return Expr::new(Op::Field(found.offset), vec![payload], found.ty, field.origin);
        }
        if payload.ty != Type::UNKNOWN {
            let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
            let help = if names.is_empty() {
                "it has no fields".into()
            } else {
                format!("its fields are: {}", names.join(", "))
            };
            let error = self.report.error(
                "unknown_field",
                field.origin,
                format!("`{}` has no field `{}`", event.text, field.text),
            );
            error.help(help).suggest(&field.text, names);
        }
        poison(field.origin)
    }
}
