//! Conditions, watches and the console's commands. They are the language's expressions, but call no function of a script
//! or of the host, so that looking changes nothing.

use super::library::Debugged;
use super::operations::{arithmetic, built_in, compare, truth, unary};
use super::values::{Typed, Value, write_fields};
use super::view::{Frame, View};
use crate::graph::{Argument, Binary, Data, DataId, Flow, FlowId, Graph, Item, ItemKind, TextPart, TypeKind};
use crate::ir::{Scalar, Shape, Type};
use crate::syntax;
use cuewire_runtime::internal::manifest::{EventKind, Manifest};
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Object, Value as _};

pub(super) struct Expression(Graph, DataId);

/// An assignment or an `emit`.
pub(super) struct Command(Graph, FlowId);

#[derive(Clone, Copy)]
struct Scope<'a> {
    view: &'a View<'a>,
    /// Without one, there are only globals and constants.
    frame: Option<&'a Frame<'a>>,
    graph: &'a Graph,
    /// It is the value of a constant, which no variable can hide anything from.
    is_constant: bool,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression, String> {
        syntax::parse_expression(text).map(|(graph, id)| Expression(graph, id))
    }

    /// `None` if it is no command.
    pub fn command(text: &str) -> Option<Result<Command, String>> {
        match syntax::parse_statement(text) {
            Ok((graph, id)) => {
                matches!(graph[id].kind, Flow::Assign { .. } | Flow::Emit { .. }).then_some(Ok(Command(graph, id)))
            }
            Err(why) => (text.split_whitespace().next() == Some("emit")).then_some(Err(why)),
        }
    }

    pub fn value(&self, view: &View<'_>, frame: Option<usize>) -> Result<Value, String> {
        Scope::new(view, frame, &self.0)?.value(self.1)
    }

    pub fn holds(&self, view: &View<'_>) -> Result<bool, String> {
        truth(&self.value(view, Some(0))?)
    }

    pub fn text(&self, view: &View<'_>) -> Result<String, String> {
        printed(&self.value(view, Some(0))?, view)
    }
}

impl Command {
    pub fn obey(&self, view: &View<'_>, frame: Option<usize>) -> Result<Value, String> {
        let scope = Scope::new(view, frame, &self.0)?;
        match &self.0[self.1].kind {
            &Flow::Assign { target, operator, value } => {
                let (place, value) = (scope.value(target)?, scope.value(value)?);
                assign(
                    &place,
                    &operator.map_or(Ok(value.clone()), |operator| arithmetic(operator, [place.clone(), value]))?,
                    view,
                )
            }
            Flow::Emit { event, args, to } => scope.emit(&event.text, args, *to),
            _ => Err("only an assignment or an `emit` can be run here".into()),
        }
    }
}

/// Gives what the place has been given. A param takes it once the event that is being delivered is over.
pub(super) fn assign(place: &Value, value: &Value, view: &View<'_>) -> Result<Value, String> {
    let Value::Typed(place) = place else { return Err(place.refusal("a variable")) };
    let spot = place
        .spot
        .as_ref()
        .filter(|spot| spot.is_writable)
        .ok_or("only a `var`, a `ref` or a script's param can be changed")?;
    let (mut bytes, mut manifests) = (vec![0; place.bytes.len()], manifests(view));
    value.write_as(
        &place.types,
        place.ty,
        &mut bytes,
        manifests.find(|manifest| std::sync::Arc::ptr_eq(&manifest.types, &place.types)),
    )?;
    let given = Typed::new(&place.types, place.ty, &bytes, Some(spot.clone())).ok_or("that is no value of its type")?;
    view.write(spot, &given.bytes).map(|()| Value::Typed(given))
}

fn manifests<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Manifest> {
    Debugged::all(view.libraries)
        .map(|debugged| &debugged.table().manifest)
        .chain(view.libraries.iter().map(|library| library.own.manifest()))
}

pub(super) fn printed(value: &Value, view: &View<'_>) -> Result<String, String> {
    match value {
        Value::Typed(typed) => Ok(typed.printed(view.stage)),
        Value::Text(text) | Value::Remark(text) => Ok(text.clone()),
        Value::Items(items) => {
            Ok(format!("[{}]", items.iter().map(|item| printed(item, view)).collect::<Result<Vec<_>, _>>()?.join(", ")))
        }
        Value::Word(word) => {
            variant(word, view).ok_or_else(|| value.refusal("a value")).map(|typed| typed.printed(view.stage))
        }
        _ => printed(&value.scalar().ok_or_else(|| value.refusal("a value to show"))?.into(), view),
    }
}

/// Such as `Mood.Calm`.
fn variant(word: &str, view: &View<'_>) -> Option<Typed> {
    let (wanted, variant) = word.split_once('.')?;
    let mut all =
        manifests(view).flat_map(|manifest| (0..manifest.types.count()).map(|ty| (&manifest.types, Type(ty))));
    let (types, ty) =
        all.find(|&(types, ty)| matches!(&types[ty].shape, Shape::Enum { name, .. } if name == wanted))?;
    Typed::new(types, ty, &(types.variants(ty)?.iter().position(|own| own == variant)? as i32).to_le_bytes(), None)
}

impl<'a> Scope<'a> {
    fn new(view: &'a View<'a>, frame: Option<usize>, graph: &'a Graph) -> Result<Scope<'a>, String> {
        let frame = frame.map(|frame| view.frames.get(frame).ok_or("there is no such frame")).transpose()?;
        Ok(Scope { view, frame, graph, is_constant: false })
    }

    fn value(self, id: DataId) -> Result<Value, String> {
        let stage = self.view.stage;
        Ok(match &self.graph[id].kind {
            &Data::Whole(whole) => Value::Whole(whole.try_into().or(Err("that number does not fit in a `long`"))?),
            &Data::Decimal(decimal) => Value::Decimal(decimal),
            &Data::Bool(holds) => Scalar::Bool(holds).into(),
            Data::None => Value::Typed(self.view.object(Object::NONE)),
            Data::SelfObject => {
                let instance = self.frame.and_then(|frame| supervision::describe(stage, frame.instance?));
                Value::Typed(self.view.object(instance.ok_or("there is no `self` here")?.object))
            }
            Data::Reference(path) => match supervision::objects_named(stage, path)[..] {
                [] => Value::Absent(path.clone()),
                [only] => Value::Typed(self.view.object(only)),
                _ => return Err(format!("several objects end in `{path}`; give more of the path")),
            },
            Data::Text(parts) => Value::Text(parts.iter().map(|part| self.text_part(part)).collect::<Result<_, _>>()?),
            Data::Name(name) => self.named(name.text.clone())?,
            Data::Member(whole, name) => self.member(*whole, &name.text)?,
            &Data::Index(whole, index) => item(self.value(whole)?, &self.value(index)?)?,
            &Data::Unary(operator, value) => unary(operator, self.value(value)?)?,
            &Data::Binary(operator @ (Binary::And | Binary::Or), left, right) => match truth(&self.value(left)?)? {
                holds if holds == (operator == Binary::Or) => Scalar::Bool(holds).into(),
                _ => Scalar::Bool(truth(&self.value(right)?)?).into(),
            },
            &Data::Binary(Binary::Compare(test), left, right) => {
                compare(test, [self.value(left)?, self.value(right)?], stage)?
            }
            &Data::Binary(Binary::Arithmetic(operator), left, right) => {
                arithmetic(operator, [self.value(left)?, self.value(right)?])?
            }
            &Data::Choice([condition, then, otherwise]) => {
                self.value(if truth(&self.value(condition)?)? { then } else { otherwise })?
            }
            Data::Items(items) => Value::Items(items.iter().map(|&item| self.value(item)).collect::<Result<_, _>>()?),
            &Data::Pin(value) => self.value(value)?,
            Data::Call { receiver, name, args } => self.call(*receiver, &name.text, args)?,
            Data::BuiltIn(name, args) => self.call(None, &name.text, args)?,
            _ => return Err("a debugger cannot work that out".into()),
        })
    }

    fn text_part(self, part: &TextPart) -> Result<String, String> {
        match *part {
            TextPart::Literal(ref text) => Ok(text.clone()),
            TextPart::Value { value, decimals } => {
                let text = printed(&self.value(value)?, self.view)?;
                Ok(decimals
                    .zip(text.parse::<f64>().ok())
                    .map_or(text, |(decimals, number)| format!("{number:.*}", decimals as usize)))
            }
        }
    }

    /// A local, a variable of the embed or the script, a constant, or a global.
    fn named(self, name: String) -> Result<Value, String> {
        if let Some(frame) = self.frame.filter(|_| !self.is_constant) {
            let is_it = |own: &str| own == name || own.rsplit_once('.').is_some_and(|(_, pin)| pin == name);
            if let Some((_, value)) = self.view.locals(frame).into_iter().find(|(own, _)| is_it(own)) {
                return value
                    .map(Value::Typed)
                    .ok_or_else(|| format!("`{name}` is not kept here, since nothing reads it any more"));
            }
            let path = if frame.embed_path.is_empty() { name.clone() } else { format!("{}.{name}", frame.embed_path) };
            if let Some((_, value)) =
                frame.instance.and_then(|instance| self.view.members(instance, |own| own == path).pop())
            {
                return Ok(Value::Typed(value));
            }
        }
        let global = || self.view.globals(|own| own == name).pop().map(|(_, value)| Value::Typed(value));
        self.constant(&name).unwrap_or_else(|| Ok(global().unwrap_or(Value::Word(name.clone()))))
    }

    fn constant(self, name: &str) -> Option<Result<Value, String>> {
        let here = self.frame.and_then(|frame| Some((frame.place?.0, frame.level?.0.origin)));
        let is_around = |item: &&Item| {
            here.is_some_and(|(_, origin)| origin.file == item.extent.file && item.extent.start <= origin.start)
        };
        let script = here.and_then(|(debugged, _)| Some((debugged, debugged.graph.items.iter().rfind(is_around)?)));
        let own =
            script.and_then(
                |(debugged, item)| {
                    if let ItemKind::Script(items) = &item.kind { Some((debugged, items)) } else { None }
                },
            );
        let lists =
            own.into_iter().chain(Debugged::all(self.view.libraries).map(|debugged| (debugged, &debugged.graph.items)));
        let mut items = lists.flat_map(|(debugged, items)| items.iter().map(move |item| (debugged, item)));
        let (debugged, ItemKind::Const(constant)) =
            items.find(|(_, item)| item.name.text == name).map(|(debugged, item)| (debugged, &item.kind))?
        else {
            return None;
        };
        let value = Scope { graph: &debugged.graph, is_constant: true, ..self }.value(constant.value?);
        Some(value.and_then(|value| match constant.ty.as_ref().map(|ty| &ty.kind) {
            Some(TypeKind::Named(ty)) if ty.text != "vec3" => {
                built_in(&ty.text, std::slice::from_ref(&value), self.view.stage).unwrap_or(Ok(value))
            }
            _ => Ok(value),
        }))
    }

    fn member(self, whole: DataId, name: &str) -> Result<Value, String> {
        match &self.value(whole)? {
            Value::Word(path) => self.named(format!("{path}.{name}")),
            Value::Built(script, given)
                if let [(None, Value::Typed(on))] = &given[..]
                    && on.ty == Type::OBJECT
                    && self.is_script(script) =>
            {
                let instance = self
                    .view
                    .stage
                    .find(script, Object::read(&on.bytes))
                    .ok_or_else(|| format!("no `{script}` is on that object"))?;
                let found = self.view.members(instance, |own| own == name).pop();
                found
                    .map(|(_, value)| Value::Typed(value))
                    .ok_or_else(|| format!("`{script}` has no param or var `{name}`"))
            }
            Value::Typed(typed) => {
                let field = typed.fields().into_iter().find(|(own, _)| own == name);
                field
                    .map(|(_, field)| Value::Typed(field))
                    .ok_or_else(|| format!("`{}` has no field `{name}`", typed.type_name()))
            }
            Value::Built(_, given) if let [(None, absent @ Value::Absent(_))] = &given[..] => {
                Err(absent.refusal("an object"))
            }
            other => Err(other.refusal("a struct")),
        }
    }

    fn is_script(self, name: &str) -> bool {
        self.view.libraries.iter().any(|library| library.own.scripts().any(|script| script == name))
    }

    fn arguments(self, args: &[Argument]) -> Result<Vec<(Option<String>, Value)>, String> {
        args.iter().map(|arg| Ok((arg.name.as_ref().map(|name| name.text.clone()), self.value(arg.value)?))).collect()
    }

    fn call(self, receiver: Option<DataId>, name: &str, args: &[Argument]) -> Result<Value, String> {
        let (given, no_calls) =
            (self.arguments(args)?, || format!("a debugger calls no function, so `{name}(…)` has no value here"));
        let values = Vec::from_iter(given.iter().map(|(_, value)| value.clone()));
        let is_struct = |manifest: &Manifest| {
            (0..manifest.types.count())
                .any(|ty| matches!(&manifest.types[Type(ty)].shape, Shape::Struct { name: own, .. } if own == name))
        };
        match (receiver.map(|receiver| self.value(receiver)).transpose()?, name, &values[..]) {
            (Some(Value::Typed(typed)), "len", []) => {
                Ok(Scalar::Int(typed.length().ok_or_else(no_calls)? as i32).into())
            }
            (Some(Value::Typed(typed)), "contains", [wanted]) if typed.types.items(typed.ty).is_some() => {
                let is_it = |item: Typed| {
                    truth(&compare(
                        crate::graph::Compare::Equal,
                        [Value::Typed(item), wanted.clone()],
                        self.view.stage,
                    )?)
                };
                let found = (0..typed.item_count())
                    .filter_map(|index| typed.item(index))
                    .map(is_it)
                    .find(|outcome| *outcome != Ok(false));
                found.unwrap_or(Ok(false)).map(|holds| Scalar::Bool(holds).into())
            }
            (Some(unknown @ Value::Word(_)), ..) => Err(unknown.refusal("a value")),
            (None, ..) if self.is_script(name) || manifests(self.view).any(is_struct) => {
                Ok(Value::Built(name.into(), given))
            }
            (None, ..) => built_in(name, &values, self.view.stage).unwrap_or_else(|| Err(no_calls())),
            _ => Err(no_calls()),
        }
    }

    fn emit(self, name: &str, args: &[Argument], to: Option<DataId>) -> Result<Value, String> {
        let mut events =
            manifests(self.view).flat_map(|manifest| manifest.events.iter().map(move |event| (manifest, event)));
        let found = events.find(|(_, event)| event.name == name && event.kind == EventKind::Shared);
        let (manifest, event) = found.ok_or_else(|| format!("`{name}` is no event that a host can post"))?;
        let (mut fields, mut target) = (vec![0; manifest.types[event.payload].size as usize], [0; Object::SIZE]);
        write_fields(&self.arguments(args)?, &manifest.types, event.payload, &mut fields, Some(manifest))
            .map_err(|why| format!("in `{name}`, {why}"))?;
        to.iter().try_for_each(|&to| self.value(to)?.write_as(&manifest.types, Type::OBJECT, &mut target, None))?;
        supervision::post(self.view.stage, name, to.map(|_| Object::read(&target)), &fields)
            .map_err(|error| error.to_string())?;
        Ok(Value::Remark(format!("`{name}` is posted")))
    }
}

fn item(whole: Value, index: &Value) -> Result<Value, String> {
    let position = index
        .scalar()
        .filter(|index| index.ty().is_integer())
        .and_then(Scalar::as_whole)
        .ok_or_else(|| index.refusal("a whole number"))?;
    let (found, count) = match &whole {
        Value::Typed(typed) if typed.types.items(typed.ty).is_some() => {
            (typed.item(position as usize).map(Value::Typed), typed.item_count())
        }
        Value::Items(items) => (items.get(position as usize).cloned(), items.len()),
        _ => return Err(whole.refusal("an array or list")),
    };
    found.ok_or_else(|| format!("the index is {position}, but there are {count} items"))
}
