//! Where a step ends. It follows one handler of one instance, across its waits, and when that ends goes to whatever runs next.

use crate::hooks::Call;
use crate::ir::{MemberRef, Routine};
use cuewire_runtime::internal::supervision;
use cuewire_runtime::{Instance, Stage};

pub(super) struct Step {
    /// For the `stopped` event.
    pub reason: &'static str,
    followed: Option<Followed>,
}

struct Followed {
    instance: Option<Instance>,
    handler: Routine,
    resume_point: Option<MemberRef>,
    /// In routines, with the handler as the first.
    deepest: usize,
}

impl Step {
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
                Some(Followed {
                    instance: call.instance(stage),
                    handler: outermost(call)?.clone(),
                    resume_point: call.mark()?.resume_point,
                    deepest,
                })
            });
        Step { reason: "step", followed }
    }

    pub fn ends_here(&self, calls: &[Call], stage: &Stage) -> bool {
        self.followed.as_ref().is_none_or(|followed| {
            followed.position(calls, stage).is_some_and(|position| depth(&calls[position..]) <= followed.deepest)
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
        let instance = self.instance.and_then(|instance| supervision::describe(stage, instance));
        instance
            .zip(self.resume_point)
            .is_some_and(|(instance, point)| instance.member(stage, point.index as usize) != [0; 4])
    }
}

fn outermost(call: &Call) -> Option<&Routine> {
    Some(&call.levels().last()?.routine)
}

fn depth(calls: &[Call]) -> usize {
    calls.iter().map(|call| call.levels().len()).sum()
}
