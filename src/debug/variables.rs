//! The tree of scopes and variables that a client opens, and changing what is in it.

use super::commands::assign;
use super::evaluate::{Expression, printed};
use super::pins;
use super::session::Desk;
use super::values::{Typed, Value};
use super::view::View;
use super::wire::Request;
use crate::syntax::quoted;
use cuewire_runtime::Instance;
use cuewire_runtime::internal::supervision;
use serde_json::{Value as Json, json};

/// A client asks for more in pages.
const MAX_CHILDREN: usize = 10_000;

#[derive(Clone)]
pub(super) enum Handle {
    Locals(usize),
    Arguments,
    Inputs,
    /// Its variables below an embed's path, and for the whole instance its waits too.
    Instance(Instance, String),
    Globals,
    Instances,
    Waits(Instance),
    Parts(Typed),
}

enum Child {
    Value(Typed),
    Group(String, Handle),
    Remark(String),
}

impl Desk {
    pub(super) fn scopes(&mut self, view: &View<'_>, position: Option<usize>) -> Result<Json, String> {
        let (position, frame) = position
            .and_then(|position| Some((position, view.frames.get(position)?)))
            .ok_or("there is no such frame")?;
        let is_graph =
            frame.level.is_some_and(|(level, call, _)| view.calls[call].table.sources.blamed(level.origin).is_some());
        let locals = frame.level.map(|_| (if is_graph { "Output pins" } else { "Locals" }, Handle::Locals(position)));
        let own = frame.instance.map(|instance| ("Variables", Handle::Instance(instance, frame.embed_path.clone())));
        let arguments = (!frame.arguments.is_empty()).then_some(("Arguments", Handle::Arguments));
        let scopes = arguments
            .into_iter()
            .chain((position == 0 && !pins::inputs(view).is_empty()).then_some(("Input pins", Handle::Inputs)))
            .chain(locals)
            .chain(own)
            .chain([("Globals", Handle::Globals), ("Instances", Handle::Instances)])
            .map(|(name, handle)| {
                let mut scope = json!({"name": name, "expensive": matches!(handle, Handle::Instances)});
                match handle {
                    Handle::Locals(_) => scope["presentationHint"] = "locals".into(),
                    Handle::Instances => scope["indexedVariables"] = supervision::instances(view.stage).len().into(),
                    _ => {}
                }
                scope["variablesReference"] = self.reference_to(handle).into();
                scope
            });
        Ok(json!({"scopes": Vec::from_iter(scopes)}))
    }

    pub(super) fn variables(&mut self, request: &Request, view: &View<'_>) -> Result<Json, String> {
        let handle = self.handle(request)?;
        let is_indexed =
            matches!(&handle, Handle::Parts(typed) if typed.item_count() > 0) || matches!(handle, Handle::Instances);
        let count = match request.arguments["filter"].as_str() {
            Some(filter) if is_indexed != (filter == "indexed") => 0,
            _ => request.number("count").filter(|&count| count > 0).unwrap_or(usize::MAX).min(MAX_CHILDREN),
        };
        let mut variables = Vec::new();
        for (name, child) in children(&handle, view, request.number("start").unwrap_or(0), count) {
            let mut variable = match child {
                Child::Value(typed) => self.describe(Value::Typed(typed), view)?,
                Child::Group(summary, handle) => {
                    json!({"value": summary, "variablesReference": self.reference_to(handle)})
                }
                Child::Remark(text) => json!({"value": text, "variablesReference": 0}),
            };
            variable["name"] = name.into();
            variables.push(variable);
        }
        Ok(json!({"variables": variables}))
    }

    pub(super) fn set_variable(&mut self, request: &Request, view: &View<'_>) -> Result<Json, String> {
        let (handle, name) = (self.handle(request)?, request.text("name")?);
        let index = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.parse().ok());
        let found = children(&handle, view, index.unwrap_or(0), index.map_or(usize::MAX, |_| 1))
            .into_iter()
            .find(|(own, _)| own == name);
        let Some((_, Child::Value(place))) = found else { return Err(format!("`{name}` is no variable here")) };
        let frame = if let Handle::Locals(frame) = handle { frame } else { 0 };
        self.set(&Value::Typed(place), &Expression::parse(request.text("value")?)?, view, Some(frame))
    }

    pub(super) fn set(
        &mut self,
        place: &Value,
        value: &Expression,
        view: &View<'_>,
        frame: Option<usize>,
    ) -> Result<Json, String> {
        let given = assign(place, &value.value(view, frame)?, view)?;
        self.describe(given, view)
    }

    /// Its `value`, its `type`, and the way to its parts.
    pub(super) fn describe(&mut self, value: Value, view: &View<'_>) -> Result<Json, String> {
        let typed = match value {
            Value::Typed(typed) => typed,
            other => return Ok(json!({"value": shown(&other, view)?, "variablesReference": 0})),
        };
        let mut variable = json!({"value": typed.shown(view.stage), "variablesReference": 0});
        if self.client.dialect["supportsVariableType"] == true {
            variable["type"] = typed.type_name().into();
        }
        if !typed.spot.as_ref().is_some_and(|spot| spot.is_writable) {
            variable["presentationHint"] = json!({"attributes": ["readOnly"]});
        }
        if self.is_stopped && typed.item_count() > 0 {
            variable["indexedVariables"] = typed.item_count().into();
        }
        if self.is_stopped && (typed.item_count() > 0 || !typed.fields().is_empty()) {
            variable["variablesReference"] = self.reference_to(Handle::Parts(typed)).into();
        }
        Ok(variable)
    }

    fn reference_to(&mut self, handle: Handle) -> usize {
        self.handles.push(handle);
        self.handles.len()
    }

    fn handle(&self, request: &Request) -> Result<Handle, String> {
        let handle =
            request.number("variablesReference").and_then(|reference| self.handles.get(reference.wrapping_sub(1)));
        handle.cloned().ok_or("there is no such `variablesReference` at this stop".into())
    }
}

fn children(handle: &Handle, view: &View<'_>, start: usize, count: usize) -> Vec<(String, Child)> {
    let values = |values: Vec<(String, Typed)>| {
        Vec::from_iter(values.into_iter().map(|(name, value)| (name, Child::Value(value))))
    };
    let all = match handle {
        Handle::Locals(frame) => {
            let child = |value: Option<Typed>| {
                value.map_or(Child::Remark("(not kept: nothing reads it any more)".into()), Child::Value)
            };
            view.locals(&view.frames[*frame]).into_iter().rev().map(|(name, value)| (name, child(value))).collect()
        }
        Handle::Instance(instance, path) => {
            let (prefix, waits) =
                (if path.is_empty() { String::new() } else { format!("{path}.") }, waits_of(*instance, view));
            let object = supervision::describe(view.stage, *instance)
                .map(|described| ("self".into(), view.object(described.object)));
            let members = view
                .members(*instance, |name| name.starts_with(&prefix))
                .into_iter()
                .map(|(name, value)| (name[prefix.len()..].into(), value));
            let waits = (!waits.is_empty())
                .then(|| ("(waits)".into(), Child::Group(waits.len().to_string(), Handle::Waits(*instance))));
            values(object.into_iter().chain(members).collect()).into_iter().chain(waits).collect()
        }
        Handle::Arguments => values(view.frames[0].arguments.clone()),
        Handle::Inputs => {
            let child = |value: Value| {
                if let Value::Typed(typed) = value {
                    Ok(Child::Value(typed))
                } else {
                    shown(&value, view).map(Child::Remark)
                }
            };
            let input = |(pin, value): (String, Result<Value, String>)| {
                (pin, value.and_then(child).unwrap_or_else(|why| Child::Remark(format!("({why})"))))
            };
            pins::inputs(view).into_iter().map(input).collect()
        }
        Handle::Globals => values(view.globals(|_| true)),
        Handle::Waits(instance) => waits_of(*instance, view),
        Handle::Instances => {
            let child = |(position, instance): (usize, Instance)| {
                let (name, state) = (
                    view.name_of(&supervision::describe(view.stage, instance)?),
                    view.members(instance, |name| name == "state").pop(),
                );
                let state = state
                    .filter(|(_, state)| state.type_name().ends_with(".state"))
                    .map(|(_, state)| format!(", in {}", state.shown(view.stage)));
                Some((
                    format!("[{position}]"),
                    Child::Group(name + &state.unwrap_or_default(), Handle::Instance(instance, String::new())),
                ))
            };
            return supervision::instances(view.stage)
                .into_iter()
                .enumerate()
                .skip(start)
                .take(count)
                .filter_map(child)
                .collect();
        }
        Handle::Parts(earlier) => {
            // It may have been set since.
            let now = earlier.spot.clone().and_then(|spot| view.read(&earlier.types, earlier.ty, spot));
            let whole = now.as_ref().unwrap_or(earlier);
            if whole.item_count() > 0 {
                return values(
                    (start..whole.item_count())
                        .take(count)
                        .filter_map(|index| Some((format!("[{index}]"), whole.item(index)?)))
                        .collect(),
                );
            }
            values(whole.fields())
        }
    };
    all.into_iter().skip(start).take(count).collect()
}

pub(super) fn shown(value: &Value, view: &View<'_>) -> Result<String, String> {
    match value {
        Value::Text(text) => Ok(quoted(text)),
        Value::Typed(typed) => Ok(typed.shown(view.stage)),
        _ => printed(value, view),
    }
}

fn waits_of(instance: Instance, view: &View<'_>) -> Vec<(String, Child)> {
    let mut waits = Vec::new();
    view.stage.for_each_wait(|wait| {
        waits
            .extend((wait.instance == instance).then(|| (wait.place.to_string(), Child::Remark(wait.what.to_string()))))
    });
    waits
}
