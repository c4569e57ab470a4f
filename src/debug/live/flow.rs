//! Which statements and nodes of one program have run, by which way, and for how long.

use super::{Shown, spot_at};
use crate::debug::stepping::is_running;
use crate::hooks::{Call, Listener, Sign, Table};
use crate::ir::Occasion;
use crate::profile::{Spot, Stopwatch, spot};
use crate::source::Origin;
use cuewire_runtime::{Instance, Stage};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub(super) struct Activity {
    pub table: Arc<Table>,
    stopwatch: Stopwatch,
    /// By mark.
    visits: Vec<Visit>,
    /// For each call in progress, its latest mark.
    latest: Vec<Option<u32>>,
    /// The latest mark of each track, by its instance and the member that says whether it is running.
    tracks: HashMap<(Instance, u32), u32>,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    count: u64,
    frame: i32,
    /// The mark before it, the last time.
    after: Option<u32>,
}

impl Activity {
    pub fn new(table: &Arc<Table>) -> Activity {
        let visits = vec![Visit::default(); table.marks.len()];
        Activity {
            table: table.clone(),
            stopwatch: Stopwatch::new(table),
            visits,
            latest: Vec::new(),
            tracks: HashMap::new(),
        }
    }

    pub fn hear(&mut self, sign: Sign, calls: &[Call], is_shown: bool, stage: &Stage) {
        self.stopwatch.hear(sign, &self.table, calls, stage);
        self.latest.resize(calls.len(), None);
        let (Sign::Mark(mark), Some(latest)) = (sign, self.latest.last_mut()) else { return };
        if let Some(((points, own), instance)) =
            self.table.marks[mark as usize].tracks.as_ref().zip(calls.last().and_then(|call| call.instance(stage)))
        {
            self.tracks.insert((instance, points[*own].index), mark);
        }
        let (after, visit) = (latest.replace(mark), &mut self.visits[mark as usize]);
        if is_shown && matches!(self.table.marks[mark as usize].occasion, Occasion::Start | Occasion::Statement) {
            *visit = Visit { count: visit.count + 1, frame: stage.frame_number(), after };
        }
    }

    pub fn restart_lap(&self) {
        self.stopwatch.restart_lap();
    }

    pub fn forget_flow(&mut self) {
        self.visits.fill(Visit::default());
    }

    /// The `wait`s for actions with bodies that have not ended. The runtime knows only the innermost wait of each track.
    pub fn open_calls(&mut self, shown: &Shown<'_>, stage: &Stage) -> Vec<(Instance, Value)> {
        let marks = &self.table.marks;
        self.tracks.retain(|&(instance, _), mark| {
            marks[*mark as usize]
                .tracks
                .as_ref()
                .is_some_and(|(points, own)| is_running(Some(instance), points[*own], stage))
        });
        let mut seen = HashSet::new();
        let calls = self.tracks.iter().flat_map(|(&(instance, _), &mark)| {
            marks[mark as usize]
                .levels
                .windows(2)
                .map(move |levels| (instance, &levels[0].routine.name, levels[1].origin))
        });
        let call = |(instance, action, origin): (Instance, &Arc<str>, Origin)| {
            let mut wait =
                spot_at(shown.has(&self.table, origin.file).filter(|_| seen.insert((instance, spot(origin))))?, origin);
            wait["what"] = format!("`{action}`").into();
            Some((instance, wait))
        };
        calls.filter_map(call).collect()
    }

    pub fn nodes(&self, shown: &Shown<'_>) -> Vec<Value> {
        let origin = |mark: u32| self.table.marks[mark as usize].levels[0].origin;
        // Each embed and each wait has a copy of a node.
        let mut merged = BTreeMap::<Spot, (Origin, Visit)>::new();
        for (mark, &visit) in (0..).zip(&self.visits).filter(|(_, visit)| visit.count > 0) {
            let (_, all) = merged.entry(spot(origin(mark))).or_insert((origin(mark), Visit::default()));
            *all = Visit { count: all.count + visit.count, ..if visit.frame >= all.frame { visit } else { *all } };
        }
        let times = self.stopwatch.node_times();
        let node = |(key, (own, visit)): (Spot, (Origin, Visit))| {
            let debugged = shown.has(&self.table, own.file)?;
            let mut node = spot_at(debugged, own);
            (node["count"], node["frame"]) = (visit.count.into(), visit.frame.into());
            node["nanoseconds"] = times.get(&key).map_or(0, |time| time.as_nanos() as u64).into();
            node["after"] = visit
                .after
                .map(origin)
                .filter(|after| after.file == own.file)
                .map(|after| spot_at(debugged, after))
                .into();
            Some(node)
        };
        merged.into_iter().filter_map(node).collect()
    }
}
