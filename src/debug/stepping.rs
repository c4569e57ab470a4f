//! Where a step ends. It follows one track of one instance, across its waits, and when that ends goes to whatever runs next.

use crate::hooks::Call;
use crate::ir::{MemberRef, Routine};
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Instance, Stage};
use std::sync::Arc;

pub(super) const PAUSE: &str = "pause";

pub(super) struct Step {
    /// For the `stopped` event.
    pub reason: &'static str,
    followed: Option<Followed>,
}

struct Followed {
    instance: Option<Instance>,
    handler: Routine,
    /// As in a mark.
    tracks: Option<(Arc<[MemberRef]>, usize)>,
    /// Which tracks were running already. They are passed by while its own runs.
    were_running: Vec<bool>,
    /// In routines, with the handler as the first.
    deepest: usize,
}

impl Step {
    pub fn is_pause(&self) -> bool {
        self.reason == PAUSE
    }

    /// To the next statement of any script.
    pub fn anywhere(reason: &'static str) -> Step {
        Step { reason, followed: None }
    }

    /// `levels` is how much deeper than now it may end.
    pub fn from(calls: &[Call], stage: &Stage, levels: isize) -> Step {
        // A query of a filter, and an initial value, are in no handler.
        let handler = calls.iter().rposition(|call| outermost(call).is_some_and(|routine| routine.is_handler));
        let followed =
            handler.or_else(|| calls.iter().position(|call| outermost(call).is_some())).and_then(|position| {
                let (call, deepest) = (&calls[position], depth(&calls[position..]).saturating_add_signed(levels));
                let (instance, tracks) = (call.instance(stage), call.mark()?.tracks.clone());
                let points = tracks.iter().flat_map(|(points, _)| points.iter());
                let were_running = points.map(|&point| is_running(instance, point, stage)).collect();
                Some(Followed { instance, handler: outermost(call)?.clone(), tracks, were_running, deepest })
            });
        Step { reason: "step", followed }
    }

    pub fn ends_here(&self, calls: &[Call], stage: &Stage) -> bool {
        self.followed.as_ref().is_none_or(|followed| {
            followed.position(calls, stage).is_some_and(|position| {
                depth(&calls[position..]) <= followed.deepest && !followed.passes_by(&calls[position], stage)
            })
        })
    }

    pub fn let_go(&mut self) {
        self.followed = None;
    }

    /// For when a call has returned, or a frame begins.
    pub fn let_go_if_ended(&mut self, calls: &[Call], stage: &Stage) {
        self.followed.take_if(|followed| followed.position(calls, stage).is_none() && !followed.is_waiting(stage));
    }
}

impl Followed {
    fn position(&self, calls: &[Call], stage: &Stage) -> Option<usize> {
        calls.iter().rposition(|call| outermost(call) == Some(&self.handler) && call.instance(stage) == self.instance)
    }

    fn is_waiting(&self, stage: &Stage) -> bool {
        self.tracks.as_ref().is_some_and(|(points, _)| is_running(self.instance, points[points.len() - 1], stage))
    }

    fn passes_by(&self, call: &Call, stage: &Stage) -> bool {
        let both = self.tracks.as_ref().zip(call.mark().and_then(|mark| mark.tracks.as_ref()));
        both.is_some_and(|((points, own), (_, its))| {
            its != own && self.were_running[*its] && is_running(self.instance, points[*own], stage)
        })
    }
}

pub(super) fn is_running(instance: Option<Instance>, point: MemberRef, stage: &Stage) -> bool {
    let instance = instance.and_then(|instance| supervision::describe(stage, instance));
    instance.is_some_and(|instance| instance.member(stage, point.index as usize) != [0; 4])
}

fn outermost(call: &Call) -> Option<&Routine> {
    Some(&call.levels().last()?.routine)
}

fn depth(calls: &[Call]) -> usize {
    calls.iter().map(|call| call.levels().len()).sum()
}
