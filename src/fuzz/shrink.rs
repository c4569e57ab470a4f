//! Making a trial smaller for as long as it still shows what it showed.

use super::campaign::Finding;
use super::edits::{self, Edit};
use super::player::Shown;
use super::standalone;
use super::steps::{Reply, Scenario, Step};
use super::trial::{Form, Judge, Problem, Route, Subject, Trial, Verdict};
use std::time::{Duration, Instant};

const TIME_FOR_A_PROBLEM: Duration = Duration::from_secs(60);
const TIME_FOR_A_FAULT: Duration = Duration::from_secs(5);

/// If the problem can be shown by a program that needs no host, the trial that comes back `is_as_case`.
pub fn shrink_problem(judge: &mut dyn Judge, finding: Finding<Problem>) -> Finding<Problem> {
    let Finding { trial, found: problem } = finding;
    let routes = [problem.route].into_iter().filter(|route| !matches!(route, Route::Checker | Route::Interpreter));
    let routes = if matches!(trial.subject, Subject::Scripts { .. }) && problem.route == Route::Interpreter {
        vec![Route::Jit]
    } else {
        routes.collect()
    };
    let shows = |verdict: Verdict| verdict.problem.filter(|found| problem.is_like(found));
    let best = Finding { trial: Trial { routes, ..trial }, found: problem.clone() };
    let mut shrinker = Shrinker { judge, shows: &shows, best, deadline: Instant::now() + TIME_FOR_A_PROBLEM };
    shrinker.shrink();
    shrinker.deadline = Instant::now() + TIME_FOR_A_PROBLEM / 2;
    if standalone::versions(&shrinker.best).into_iter().any(|trial| shrinker.attempt(trial)) {
        shrinker.shrink();
    }
    shrinker.best
}

pub(crate) fn shrink_fault(judge: &mut dyn Judge, place: &str, finding: Finding<Shown>) -> Finding<Shown> {
    let shows = |mut verdict: Verdict| verdict.faults.remove(place);
    let best = Finding { trial: Trial { routes: Vec::new(), ..finding.trial }, ..finding };
    let mut shrinker = Shrinker { judge, shows: &shows, best, deadline: Instant::now() + TIME_FOR_A_FAULT };
    shrinker.shrink();
    shrinker.best
}

struct Shrinker<'a, T> {
    judge: &'a mut dyn Judge,
    shows: &'a dyn Fn(Verdict) -> Option<T>,
    best: Finding<T>,
    deadline: Instant,
}

impl<T> Shrinker<'_, T> {
    fn shrink(&mut self) {
        loop {
            let before = self.best.trial.clone();
            self.plainer_form();
            self.plainer_host();
            self.edit_text(edits::of_lines);
            self.edit_text(edits::of_expressions);
            if before.subject == self.best.trial.subject && before.scenario == self.best.trial.scenario {
                return;
            }
        }
    }

    fn attempt(&mut self, trial: Trial) -> bool {
        let verdict = (Instant::now() < self.deadline).then(|| self.judge.judge(&trial).ok()).flatten();
        verdict.and_then(self.shows).map(|found| self.best = Finding { trial, found }).is_some()
    }

    fn plainer_form(&mut self) {
        if let Subject::Generated { text, form } = self.best.trial.subject.clone() {
            for form in [Form::Text, Form::Converted].into_iter().take_while(|&plainer| plainer != form) {
                if self.attempt(Trial {
                    subject: Subject::Generated { text: text.clone(), form },
                    ..self.best.trial.clone()
                }) {
                    return;
                }
            }
        }
    }

    /// After an edit that holds, goes on from the same position among the edits of the new text.
    fn edit_text(&mut self, edits_of: fn(&str) -> Vec<Edit>) {
        let mut position = 0;
        while let Subject::Generated { text, form } = self.best.trial.subject.clone() {
            let holds = |edit: Edit| {
                let text = edits::edited(&text, edit);
                self.attempt(Trial { subject: Subject::Generated { text, form }, ..self.best.trial.clone() })
            };
            let Some(failed) = edits_of(&text).into_iter().skip(position).position(holds) else { return };
            position += failed;
        }
    }

    fn change(&mut self, change: impl FnOnce(&mut Scenario)) -> bool {
        let mut trial = self.best.trial.clone();
        trial.scenario.as_mut().map(change);
        trial.scenario != self.best.trial.scenario && self.attempt(trial)
    }

    /// What only a host can do goes first, so that the rest can become a script.
    fn plainer_host(&mut self) {
        let Some(scenario) = self.best.trial.scenario.clone() else { return };
        self.change(|scenario| scenario.steps.retain(|step| !matches!(step, Step::Set { .. } | Step::Destroy { .. })));
        for (native, replies) in scenario.replies {
            let plain = replies.iter().map(|reply| Reply { result: reply.result.clone(), ..Reply::default() });
            let mut singles = plain.chain(replies.iter().cloned());
            _ = self.change(|scenario| _ = scenario.replies.remove(&native))
                || replies != [Reply { result: replies[0].result.clone(), ..Reply::default() }]
                    && singles
                        .any(|reply| self.change(|scenario| _ = scenario.replies.insert(native.clone(), vec![reply])));
        }
        let steps = |this: &Self| this.best.trial.scenario.as_ref().map_or(0, |scenario| scenario.steps.len());
        // A case spawns its `Main`, whatever else goes.
        let (first, mut length) = (usize::from(self.best.trial.is_as_case), steps(self).next_power_of_two());
        while length > 0 {
            let mut start = first;
            while start < steps(self) {
                let end = steps(self).min(start + length);
                start += if self.change(|scenario| _ = scenario.steps.drain(start..end)) { 0 } else { length };
            }
            length /= 2;
        }
        for position in 0..steps(self) {
            self.plainer_step(position);
        }
        self.change(|scenario| (scenario.dt, scenario.seed) = (1.0 / 30.0, 0));
    }

    fn plainer_step(&mut self, position: usize) {
        let params = match self.best.trial.scenario.as_ref().map(|scenario| &scenario.steps[position]) {
            Some(Step::Spawn { params, .. } | Step::Post { fields: params, .. }) => params.len(),
            _ => return,
        };
        self.change(|scenario| match &mut scenario.steps[position] {
            Step::Spawn { is_urgent, .. } => *is_urgent = true,
            Step::Post { to, .. } => *to = None,
            _ => {}
        });
        for param in (0..params).rev() {
            self.change(|scenario| {
                if let Step::Spawn { params, .. } = &mut scenario.steps[position] {
                    params.remove(param);
                }
            });
        }
    }
}
