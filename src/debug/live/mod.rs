//! What a graph editor shows while the game runs. It is gathered from a client's first `live` request on.

mod flow;
mod log;
mod recording;
mod world;

pub(super) use recording::Recording;

use super::files::Wanted;
use super::library::{Debugged, Library};
use super::view::View;
use super::wire::Request;
use crate::hooks::{Call, NativeCall, Sign, Table};
use crate::source::Origin;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Instance, Place, Stage};
use flow::Activity;
use log::Log;
use serde_json::{Value, json};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Live {
    activities: Vec<Activity>,
    /// The only one that is shown.
    instance: Option<Instance>,
    pub log: Log,
    /// The host may be tracing trees too, and then it is left to end that.
    has_started_tracing: bool,
}

/// The files that a request is about.
struct Shown<'a>(Vec<(&'a Debugged, usize)>);

impl Live {
    pub fn before_running(&mut self, libraries: &[Library], stage: &Stage) {
        self.activities.retain(|activity| Debugged::of(libraries, &activity.table).is_some());
        self.has_started_tracing |= !supervision::is_tracing_trees(stage);
        stage.trace_trees(true);
    }

    pub fn finish(self, stage: &Stage) {
        self.has_started_tracing.then(|| stage.trace_trees(false));
    }

    pub fn hear(
        &mut self,
        sign: Sign,
        table: &Arc<Table>,
        native: Option<&NativeCall<'_>>,
        calls: &[Call],
        libraries: &[Library],
        stage: &Stage,
    ) {
        let known = self.activities.iter().position(|activity| Arc::ptr_eq(&activity.table, table));
        let activity = match known {
            Some(position) => &mut self.activities[position],
            None => self.activities.push_mut(Activity::new(table)),
        };
        let is_shown =
            self.instance.is_none_or(|only| calls.last().and_then(|call| call.instance(stage)) == Some(only));
        activity.hear(sign, calls, is_shown, stage);
        if let (Sign::Native { native: number, site }, Some(native), true) = (sign, native, is_shown) {
            self.log.native(number, native, supervision::site(&table.manifest, site), libraries, stage);
        }
    }

    /// The time since `hear` was the debugger's, and no node's.
    pub fn go_on(&self) {
        self.activities.iter().for_each(Activity::restart_lap);
    }

    pub fn answer(&mut self, request: &Request, view: &View<'_>) -> Result<Value, String> {
        let sources = request.arguments["sources"].as_array().into_iter().flatten();
        let wanted: Vec<Wanted> = sources.map(Wanted::of).collect::<Result<_, _>>()?;
        let files = Debugged::all(view.libraries)
            .flat_map(|debugged| (0..debugged.files.len()).map(move |file| (debugged, file)));
        let shown = Shown(
            files.filter(|(debugged, file)| wanted.iter().any(|wanted| debugged.files[*file].is(wanted))).collect(),
        );
        let all = supervision::instances(view.stage);
        let instance = all.iter().copied().find(|&instance| request.arguments["instance"] == world::id_of(instance));
        if std::mem::replace(&mut self.instance, instance) != instance {
            self.activities.iter_mut().for_each(Activity::forget_flow);
        }
        let version = |&(debugged, file): &(&Debugged, usize)| {
            let hash = debugged.table().sources.files[file].text_hash;
            json!({"path": debugged.files[file].path(), "version": format!("{hash:016x}")})
        };
        let calls = self.activities.iter_mut().flat_map(|activity| activity.open_calls(&shown, view.stage)).collect();
        let mut answer = world::describe(view, &all, instance, &shown, calls);
        answer["frame"] = view.stage.frame_number().into();
        answer["files"] = shown.0.iter().map(version).collect();
        answer["nodes"] = self.activities.iter().flat_map(|activity| activity.nodes(&shown)).collect();
        answer["log"] = self.log.take().into();
        Ok(answer)
    }
}

impl Shown<'_> {
    fn has(&self, table: &Arc<Table>, file: u32) -> Option<&Debugged> {
        let found = self.0.iter().find(|(debugged, own)| Arc::ptr_eq(debugged.table(), table) && *own == file as usize);
        found.map(|(debugged, _)| *debugged)
    }

    fn spot_of(&self, place: &Place<'_>) -> Option<Value> {
        let is_meant =
            |(debugged, file): &&(&Debugged, usize)| debugged.table().sources.files[*file].name == place.file;
        self.0
            .iter()
            .find(is_meant)
            .map(|&(debugged, file)| spot(debugged, file, place.node, (place.line, place.column)))
    }
}

/// A node of a graph, or a place in a text.
fn spot(debugged: &Debugged, file: usize, node: &str, (line, column): (u32, u32)) -> Value {
    json!({"path": debugged.files[file].path(), "node": Some(node).filter(|node| !node.is_empty()), "line": line, "column": column})
}

pub(super) fn spot_at(debugged: &Debugged, origin: Origin) -> Value {
    let sources = &debugged.table().sources;
    spot(
        debugged,
        origin.file as usize,
        sources.blamed(origin).map_or("", |blamed| blamed.node),
        sources.position(origin),
    )
}
