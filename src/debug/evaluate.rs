//! Conditions and watches. They are the language's expressions, but call no function of a script
//! or of the host, so that looking changes nothing.

use super::library::Debugged;
use super::operations::{arithmetic, built_in, compare, truth, unary};
use super::values::{Typed, Value};
use super::view::{Frame, View};
use crate::graph::{Argument, Arithmetic, Binary, Compare, Data, DataId, Graph, TextPart};
use crate::ir::{Scalar, Shape, Type};
use crate::syntax;
use cuewire_runtime::Object;
use cuewire_runtime::internal::manifest::Manifest;
use cuewire_runtime::internal::supervision;

const MAX_REPEATS: i64 = 4096;
/// Constants and data nodes that are read twice could double the work at each step.
const MAX_NODES: u32 = 100_000;

pub(super) struct Expression(Graph, DataId);

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub view: &'a View<'a>,
    /// Without one, there are only globals and constants.
    pub frame: Option<&'a Frame<'a>>,
    pub graph: &'a Graph,
    pub names: Names,
}

/// The innermost that a name can mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Locals,
    /// In a graph, outputs hide no name.
    Members,
    Constants,
}

/// The name of a pin may be no expression, since the id of a node can start with a digit.
pub(super) fn evaluate(text: &str, view: &View<'_>, frame: Option<usize>) -> Result<Value, String> {
    Expression::parse(text).map_or_else(
        |why| {
            Scope::new(view, frame, &Graph::default())?
                .named(text.trim().into())
                .and_then(|value| if let Value::Word(_) = value { Err(why) } else { Ok(value) })
        },
        |expression| expression.value(view, frame),
    )
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression, String> {
        syntax::parse_expression(text).map(|(graph, id)| Expression(graph, id))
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

pub(super) fn manifests<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Manifest> {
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
        Value::Built(name, fields) => {
            let field = |(name, value): &(Option<String>, Value)| {
                Ok(name.as_ref().map_or(String::new(), |name| format!("{name}: ")) + &printed(value, view)?)
            };
            Ok(format!("{name}({})", fields.iter().map(field).collect::<Result<Vec<_>, String>>()?.join(", ")))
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
    pub fn new(view: &'a View<'a>, frame: Option<usize>, graph: &'a Graph) -> Result<Scope<'a>, String> {
        let frame = frame.map(|frame| view.frames.get(frame).ok_or("there is no such frame")).transpose()?;
        view.work_left.set(MAX_NODES);
        Ok(Scope { view, frame, graph, names: Names::Locals })
    }

    pub fn value(self, id: DataId) -> Result<Value, String> {
        let (stage, work_left) = (self.view.stage, &self.view.work_left);
        work_left.set(
            work_left.get().checked_sub(1).ok_or_else(|| format!("a debugger works out at most {MAX_NODES} nodes"))?,
        );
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
            Data::Member(whole, name) => self.member(&self.value(*whole)?, &name.text)?,
            &Data::Index(whole, index) => item(self.value(whole)?, &self.value(index)?)?,
            &Data::Unary(operator, value) => unary(operator, self.value(value)?)?,
            &Data::Binary(operator @ (Binary::And | Binary::Or), left, right) => match truth(&self.value(left)?)? {
                holds if holds == (operator == Binary::Or) => Scalar::Bool(holds).into(),
                _ => Scalar::Bool(truth(&self.value(right)?)?).into(),
            },
            &Data::Binary(Binary::Compare(test), left, right) => {
                compare(test, [self.value(left)?, self.value(right)?], stage)?
            }
            &Data::Binary(Binary::Arithmetic(operator), left, right) => match [self.value(left)?, self.value(right)?] {
                [left, right] if operator == Arithmetic::Add && is_text(&left) && is_text(&right) => {
                    Value::Text(printed(&left, self.view)? + &printed(&right, self.view)?)
                }
                both => arithmetic(operator, both)?,
            },
            &Data::Choice([condition, then, otherwise]) => {
                self.value(if truth(&self.value(condition)?)? { then } else { otherwise })?
            }
            Data::Items(items) => Value::Items(items.iter().map(|&item| self.value(item)).collect::<Result<_, _>>()?),
            &Data::Repeat { item, count } => match self.value(count)?.scalar().and_then(Scalar::as_whole) {
                Some(count @ 0..=MAX_REPEATS) => Value::Items(vec![self.value(item).and_then(single)?; count as usize]),
                _ => return Err(format!("a debugger repeats an item from 0 to {MAX_REPEATS} times")),
            },
            Data::Output { node, name } => self.output(*node, &name.text)?,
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

    pub fn arguments(self, args: &[Argument]) -> Result<Vec<(Option<String>, Value)>, String> {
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
                    truth(&compare(Compare::Equal, [Value::Typed(item), wanted.clone()], self.view.stage)?)
                };
                let found = (0..typed.item_count())
                    .filter_map(|index| typed.item(index))
                    .map(is_it)
                    .find(|outcome| *outcome != Ok(false));
                found.unwrap_or(Ok(false)).map(|holds| Scalar::Bool(holds).into())
            }
            (owner @ (None | Some(Value::Embed(..))), "in_state", [state]) => {
                let current = owner.map_or_else(|| self.named("state".into()), |owner| self.member(&owner, "state"));
                let current =
                    current.ok().filter(|current| matches!(current, Value::Typed(_))).ok_or("it has no states")?;
                compare(Compare::Equal, [current, state.clone()], self.view.stage)
            }
            (Some(unknown @ Value::Word(_)), ..) => Err(unknown.refusal("a value")),
            (None, _, [on])
                if self.view.libraries.iter().any(|library| library.own.scripts().any(|script| script == name)) =>
            {
                self.instance_of(name, on)
            }
            (None, ..) if manifests(self.view).any(is_struct) => Ok(Value::Built(name.into(), given)),
            (None, ..) => built_in(name, &values, self.view.stage).unwrap_or_else(|| Err(no_calls())),
            _ => Err(no_calls()),
        }
    }
}

fn is_text(value: &Value) -> bool {
    matches!(value, Value::Text(_))
        || matches!(value, Value::Typed(typed) if typed.types.text_capacity(typed.ty).is_some())
}

/// Repeats of repeats would have no bound.
fn single(item: Value) -> Result<Value, String> {
    let is_small = matches!(&item, Value::Text(_) | Value::Word(_)) || item.scalar().is_some();
    if is_small { Ok(item) } else { Err(item.refusal("one plain value to repeat")) }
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
