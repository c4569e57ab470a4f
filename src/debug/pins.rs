//! The values on the input pins of the node that is about to run, worked out from its data nodes.

use super::evaluate::{Names, Scope};
use super::live::spot_at;
use super::values::Value;
use super::variables::shown;
use super::view::View;
use crate::graph::Data;
use crate::ir::Named;
use serde_json::json;

/// For a graph editor: the inputs of the node that a frame is at, and the outputs that are kept there, each with its node.
pub(super) fn with_values(view: &View<'_>, position: usize) -> Result<serde_json::Value, String> {
    let frame = view.frames.get(position).ok_or("there is no such frame")?;
    let (Some((level, ..)), Some((debugged, ..))) = (frame.level, frame.place) else { return Ok(json!({"pins": []})) };
    let input = |(pin, value): (String, Result<Value, String>)| {
        Some(
            json!({"at": spot_at(debugged, level.origin), "name": pin, "value": shown(&value.ok()?, view).ok()?, "out": false}),
        )
    };
    // An event's field is named where it is first read.
    let is_wired = debugged.table().sources.blamed(level.origin).is_some();
    let giver = |named: &Named| if is_wired && named.giver == 0 { level.routine.origin } else { named.origin };
    let outputs = level.names.iter().zip(view.locals(frame)).filter_map(|(named, (_, value))| {
        Some(json!({"at": spot_at(debugged, giver(named)), "name": *named.name, "value": value?.shown(view.stage), "out": true}))
    });
    let inputs = (position == 0).then(|| inputs(view)).into_iter().flatten().filter_map(input);
    Ok(json!({"pins": Vec::from_iter(inputs.chain(outputs))}))
}

/// By the names of the pins. There are none in the midst of a node, when what they read may have changed.
pub(super) fn inputs(view: &View<'_>) -> Vec<(String, Result<Value, String>)> {
    let (frame, mut found) = (&view.frames[0], Vec::new());
    let (Some((level, ..)), Some((debugged, ..)), true) = (frame.level, frame.place, view.is_at_mark) else {
        return found;
    };
    let (graph, sources) = (&debugged.graph, &debugged.table().sources);
    // A scene's node is spread over many statements, and reads the scene's inputs by name.
    let (mut pending, names) = match level.flow {
        Some(flow) if graph.scene_nodes.contains(&flow) => (graph.pins().collect(), Names::Locals),
        flow => (flow.map_or(Vec::new(), |flow| graph.inputs_of(flow)), Names::Members),
    };
    pending.reverse();
    while let Some(id) = pending.pop() {
        let (data, origin) = (&graph[id].kind, graph[id].origin);
        let own =
            sources.blamed(origin).filter(|_| (origin.file, origin.start) == (level.origin.file, level.origin.start));
        match (own.map(|own| own.pin), data) {
            (Some(Some(pin)), Data::Pin(_)) => {
                let value = Scope::new(view, Some(0), graph).and_then(|scope| Scope { names, ..scope }.value(id));
                found.push((pin.into(), value));
            }
            (Some(_), _) => pending.extend(data.inputs().into_iter().rev()),
            (None, _) => {}
        }
    }
    found
}

impl Scope<'_> {
    /// What the node at a position gave.
    pub fn output(self, giver: u32, name: &str) -> Result<Value, String> {
        let output = self.frame.and_then(|frame| {
            let position =
                frame.level?.0.names.iter().position(|named| named.giver == giver && *named.name == *name)?;
            self.view.locals(frame).swap_remove(position).1
        });
        output.map(Value::Typed).ok_or_else(|| format!("the output `{name}` is not kept here"))
    }
}
