//! What a name in a debugger's expression stands for.

use super::evaluate::{Names, Scope};
use super::library::Debugged;
use super::operations::built_in;
use super::values::Value;
use crate::graph::{Item, ItemKind, TypeKind};
use crate::ir::Type;
use cuewire_runtime::{Instance, Object, Value as _};

impl Scope<'_> {
    /// An argument, a local, a variable of the embed or the script, a constant, or a global.
    pub fn named(self, name: String) -> Result<Value, String> {
        if let Some(frame) = self.frame.filter(|_| self.names != Names::Constants) {
            let is_it = |own: &str| own == name || own.rsplit_once('.').is_some_and(|(_, pin)| pin == name);
            let arguments = frame.arguments.iter().map(|(name, value)| (name.clone(), Some(value.clone())));
            if let Some((_, value)) =
                arguments.chain(self.view.locals(frame)).find(|(own, _)| self.names == Names::Locals && is_it(own))
            {
                return value
                    .map(Value::Typed)
                    .ok_or_else(|| format!("`{name}` is not kept here, since nothing reads it any more"));
            }
            if let Some(value) = frame.instance.and_then(|instance| self.inside(instance, &frame.embed_path, &name)) {
                return Ok(value);
            }
        }
        let global = || self.view.globals(|own| own == name).pop().map(|(_, value)| Value::Typed(value));
        self.constant(&name).unwrap_or_else(|| Ok(global().unwrap_or(Value::Word(name.clone()))))
    }

    pub fn member(self, whole: &Value, name: &str) -> Result<Value, String> {
        match whole {
            Value::Word(path) => self.named(format!("{path}.{name}")),
            Value::Embed(instance, path) => {
                self.inside(*instance, path, name).ok_or_else(|| format!("it has no param, var or embed `{name}`"))
            }
            Value::Typed(typed) => {
                let field = typed.fields().into_iter().find(|(own, _)| own == name);
                field
                    .map(|(_, field)| Value::Typed(field))
                    .ok_or_else(|| format!("`{}` has no field `{name}`", typed.type_name()))
            }
            other => Err(other.refusal("a struct")),
        }
    }

    /// `Script(object)`.
    pub fn instance_of(self, script: &str, on: &Value) -> Result<Value, String> {
        let mut object = [0; Object::SIZE];
        on.write_as(&Default::default(), Type::OBJECT, &mut object, None)?;
        let instance = self.view.stage.find(script, Object::read(&object));
        instance
            .map(|instance| Value::Embed(instance, String::new()))
            .ok_or_else(|| format!("no `{script}` is on that object"))
    }

    fn inside(self, instance: Instance, embed_path: &str, name: &str) -> Option<Value> {
        let path = if embed_path.is_empty() { name.into() } else { format!("{embed_path}.{name}") };
        let is_inside =
            |own: &str| own.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let (found, value) = self.view.members(instance, is_inside).pop()?;
        Some(if found == path { Value::Typed(value) } else { Value::Embed(instance, path) })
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
        let value = Scope { graph: &debugged.graph, names: Names::Constants, ..self }.value(constant.value?);
        Some(value.and_then(|value| match constant.ty.as_ref().map(|ty| &ty.kind) {
            Some(TypeKind::Named(ty)) if ty.text != "vec3" => {
                built_in(&ty.text, std::slice::from_ref(&value), self.view.stage).unwrap_or(Ok(value))
            }
            _ => Ok(value),
        }))
    }
}
