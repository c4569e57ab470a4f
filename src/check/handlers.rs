//! Handlers and tests: their events, fields and filters, and what their own event does while they wait.

use super::body::{Body, Context, Role};
use super::declarations::{Decl, EventDecl};
use super::names::{ItemId, Wanted, describe};
use super::{Checker, Element, Reaction, Trigger, impossible, poison};
use crate::graph::{self, ItemKind, Listener, Word};
use crate::ir::{EventRef, Expr, Function, LocalKind, Occasion, Op, Policy, Test, Type};
use crate::limits::MAX_HELD_EVENTS;
use crate::source::Origin;
use cuewire_runtime::internal::manifest::{START_EVENT as START, STOP_EVENT as STOP};
use std::rc::Rc;

const BY_VALUE: LocalKind = LocalKind::Param { needs_object: false };

impl Checker<'_> {
    /// `state` is 0 for one of the script's own.
    pub(super) fn handler(
        &mut self,
        script: u32,
        state: u32,
        name: &Word,
        handler: &graph::Handler,
    ) -> Option<Element> {
        let (errors, listener) = (self.report.errors(), &handler.listener);
        self.body = Body::new(Context::Filter, Some(script)).of(handler.body);
        let (trigger, payload) = self.trigger(state, name, listener.embed.as_ref()).unzip();
        let fields = self.body.new_local(&self.out.types, "event", payload.unwrap_or(Type::UNKNOWN), BY_VALUE);
        let fields = self.body.read(fields, name.origin);
        self.bind_fields(fields.clone(), name, listener);
        let filter = self.filter(listener, "the handler never runs");
        let filter = filter.map(|filter| self.filter_without_steps(filter, fields));
        let is = |event: u32| matches!(trigger, Some(Some(Trigger::Event(own))) if own.event == event);
        if state != 0 && (is(START) || is(STOP)) {
            let warning = format!("no state is current at `{}`, so this never runs", name.text);
            let help = if is(START) { "use `on Enter`" } else { "use `on Exit`" };
            self.report.warning("unreachable_code", name.origin, warning).help(help);
        }
        (self.body.context, self.body.state) = (Context::Handler, state);
        self.body.last_words = is(STOP).then_some("Stop").or((trigger == Some(Some(Trigger::Exit))).then_some("Exit"));
        self.mark(Occasion::Start, name.origin);
        self.scoped(handler.body.flow);
        let can_come_again = !is(START) && trigger.is_some_and(|trigger| trigger != Some(Trigger::Enter));
        let policy = self.policy(name, handler, can_come_again);
        let embed = listener.embed.as_ref().map_or(String::new(), |embed| format!("{}.", embed.text));
        let within = self.scripts[script as usize].states.items.get((state as usize).wrapping_sub(1));
        let within = within.map_or(String::new(), |id| format!(" in {}", self.items[id.0].item.name.text));
        let title = format!("on {embed}{}{within}", name.text);
        let function = self.finish_body(Function::new(title, name.origin, Type::NOTHING), errors, Some(handler.body));
        let trigger = trigger??;
        let function = self.add_function(Function { filter, param_count: 1, ..function });
        Some(Element::Handler(Reaction { trigger, function, state, policy }))
    }

    /// A test is a script of its own, with its body as the handler of `Start`.
    pub(super) fn test(&mut self, id: ItemId, body: graph::Body, scene: Option<&Word>) {
        let (title, script, errors) = (&self.items[id.0].item.name, self.items[id.0].index, self.report.errors());
        let test = Test { title: title.text.clone(), scene: scene.map(|scene| scene.text.clone()) };
        self.out.scripts[script as usize].test = Some(test);
        scene.into_iter().for_each(|scene| self.require_scene(scene));
        self.body = Body::new(Context::Handler, Some(script)).of(body);
        self.body.new_local(&self.out.types, "event", self.out.events[START as usize].payload, BY_VALUE);
        self.mark(Occasion::Start, title.origin);
        self.scoped(body.flow);
        let function =
            self.finish_body(Function::new("on Start".into(), title.origin, Type::NOTHING), errors, Some(body));
        let function = self.add_function(Function { param_count: 1, ..function });
        let (template, trigger) =
            (&mut self.out.scripts[script as usize], Trigger::Event(EventRef { event: START, part: 0 }));
        template.elements.push(Element::Handler(Reaction { trigger, function, state: 0, policy: None }));
    }

    /// The event of `Event` or `embed.Output`, and the part that it comes from, unless that is bypassed.
    pub(super) fn handled_event(&mut self, name: &Word, embed: Option<&Word>) -> Option<(Rc<EventDecl>, Option<u32>)> {
        let Some(embed) = embed else { return Some((self.event_named(name)?, Some(0))) };
        let Some(script) = self.body.script else {
            self.report.error("unknown_name", embed.origin, "only a script has embeds, and this is outside any");
            return None;
        };
        let embed = self.member_of(script, embed, "embed", |kind| matches!(kind, ItemKind::Embed { .. }))?;
        let Decl::Embed { script, part } = self.resolve(embed) else { return None };
        let output = self.member_of(script, name, "output", |kind| matches!(kind, ItemKind::Event(_)))?;
        if let Decl::Event(event) = self.resolve(output) { Some((event, part)) } else { None }
    }

    /// Binds the fields that are named, and gives them.
    pub(super) fn bind_fields(&mut self, payload: Expr, event: &Word, listener: &Listener) -> Vec<Expr> {
        let bind = |(field, alias): &(Word, Word)| {
            let value = self.event_field(Expr { origin: field.origin, ..payload.clone() }, event, field, alias);
            self.bind(alias, Role::EventField, value.clone().into());
            value
        };
        listener.bindings.iter().map(bind).collect()
    }

    pub(super) fn filter(&mut self, listener: &Listener, if_never: &str) -> Option<Expr> {
        let filter = self.value_of(listener.filter?, Some(Type::BOOL));
        if let Some(why) = impossible::why_never(&filter, &self.out.types) {
            let message = format!("this `where` can never pass, so {if_never}");
            self.report.warning("impossible_filter", filter.origin, message).label(why);
        }
        Some(filter)
    }

    /// What starts a handler, unless it is a bypassed embed's output, and the type of its fields.
    fn trigger(&mut self, state: u32, name: &Word, embed: Option<&Word>) -> Option<(Option<Trigger>, Type)> {
        let is_built_in = state != 0 && embed.is_none() && self.find(&name.text, Wanted::Event).is_none();
        let (trigger, event) = match name.text.as_str() {
            "Enter" if is_built_in => (Some(Trigger::Enter), START),
            "Exit" if is_built_in => (Some(Trigger::Exit), START),
            _ => {
                let (event, part) = self.handled_event(name, embed)?;
                (part.map(|part| Trigger::Event(EventRef { event: event.index, part })), event.index)
            }
        };
        Some((trigger, self.out.events[event as usize].payload))
    }

    /// `None` if its event can never find it waiting.
    fn policy(&mut self, name: &Word, handler: &graph::Handler, can_come_again: bool) -> Option<Policy> {
        let wait = self.body.first_wait.filter(|_| can_come_again);
        let Some((written, origin)) = handler.policy else {
            let message = format!("this handler can wait, so it must say what another `{}` does meanwhile", name.text);
            let wait = wait.filter(|_| !handler.body.has_syntax_errors)?;
            let error = self.report.error("missing_policy", name.origin, message).note(wait, "it waits here");
            error.help(match handler.body.is_wired {
                true => "give its `on` node a `policy`: `ignore`, `restart` or `queue`",
                false => "after the event and before any `where`, write `ignore`, `restart` or `queue(4)`",
            });
            return None;
        };
        let policy = match written {
            graph::Policy::Ignore => Policy::Ignore,
            graph::Policy::Restart => Policy::Restart,
            graph::Policy::Queue(held) => Policy::Queue(self.held_events(held, origin)?),
        };
        if wait.is_none() && self.report.errors() == 0 {
            let why = if can_come_again { "this handler never waits" } else { "its event never finds it waiting" };
            self.report.warning("needless_policy", origin, format!("{why}, so this changes nothing"));
        }
        wait.map(|_| policy)
    }

    fn held_events(&mut self, count: graph::DataId, origin: Origin) -> Option<u32> {
        let count = self.size(count, 1)?;
        if count > MAX_HELD_EVENTS {
            self.report.error("limit", origin, format!("a `queue` holds at most {MAX_HELD_EVENTS} events"));
        }
        Some(count)
    }

    fn event_field(&mut self, payload: Expr, event: &Word, field: &Word, alias: &Word) -> Expr {
        self.note_part(field, payload.ty);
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
