//! What the console can change: a variable, and the queue.

use super::evaluate::{Scope, manifests};
use super::operations::arithmetic;
use super::values::{Typed, Value, write_fields};
use super::view::View;
use crate::graph::{Argument, DataId, Flow, FlowId, Graph};
use crate::ir::Type;
use crate::syntax;
use cuewire_runtime::internal::manifest::EventKind;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Object, Value as _};

/// An assignment or an `emit`.
pub(super) struct Command(Graph, FlowId);

impl Command {
    /// `None` if it is no command.
    pub fn parse(text: &str) -> Option<Result<Command, String>> {
        match syntax::parse_statement(text) {
            Ok((graph, id)) => {
                matches!(graph[id].kind, Flow::Assign { .. } | Flow::Emit { .. }).then_some(Ok(Command(graph, id)))
            }
            Err(why) => (text.split_whitespace().next() == Some("emit")).then_some(Err(why)),
        }
    }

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
    view.names_written.borrow_mut().extend(value.texts());
    view.write(spot, &given.bytes).map(|()| Value::Typed(given))
}

impl Scope<'_> {
    fn emit(self, name: &str, args: &[Argument], to: Option<DataId>) -> Result<Value, String> {
        let mut events =
            manifests(self.view).flat_map(|manifest| manifest.events.iter().map(move |event| (manifest, event)));
        let found = events.find(|(_, event)| event.name == name && event.kind == EventKind::Shared);
        let (manifest, event) = found.ok_or_else(|| format!("`{name}` is no event that a host can post"))?;
        let (mut fields, mut target) = (vec![0; manifest.types[event.payload].size as usize], [0; Object::SIZE]);
        let given = self.arguments(args)?;
        self.view.names_written.borrow_mut().extend(given.iter().flat_map(|(_, value)| value.texts()));
        write_fields(&given, &manifest.types, event.payload, &mut fields, Some(manifest))
            .map_err(|why| format!("in `{name}`, {why}"))?;
        to.iter().try_for_each(|&to| self.value(to)?.write_as(&manifest.types, Type::OBJECT, &mut target, None))?;
        supervision::post(self.view.stage, name, to.map(|_| Object::read(&target)), &fields)
            .map_err(|error| error.to_string())?;
        Ok(Value::Remark(format!("`{name}` is posted")))
    }
}
