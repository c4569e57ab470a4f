//! Many trials, one for each seed, on several workers at once.

use super::coverage::Coverage;
use super::generate;
use super::player::Shown;
use super::trial::{Form, Judge, Problem, Route, Subject, Trial, Verdict};
use super::worker::Worker;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);
/// They take longer than the rest together.
const CHANGES_EVERY: u64 = 23;

pub struct Campaign {
    /// With none, programs are generated.
    pub scripts: Option<Subject>,
    pub first_seed: u64,
    pub stop: Stop,
    pub jobs: usize,
    /// Only the routes that change a running world, which otherwise few trials have.
    pub is_of_changes: bool,
}

#[derive(Clone, Copy)]
pub enum Stop {
    After(Duration),
    Count(u64),
}

#[derive(Default)]
pub struct Results {
    pub trials: u64,
    /// In the user's scripts.
    pub handlers_run: u64,
    /// The first, if there was one. It ends the campaign.
    pub problem: Option<Finding<Problem>>,
    pub faults: BTreeMap<String, Finding<Shown>>,
    /// How many trials were cut short by a stated limit, and the first such message.
    pub past_limit: (u64, String),
    pub coverage: Coverage,
}

pub struct Finding<T> {
    pub trial: Trial,
    pub found: T,
}

impl Campaign {
    /// All of it follows from the seed.
    pub fn trial(&self, seed: u64) -> Trial {
        let form = [Form::Text, Form::Tangled, Form::Text, Form::Converted, Form::Tangled][(seed % 5) as usize];
        let generated = || Subject::Generated { text: generate::program(seed, form == Form::Tangled), form };
        let library = if seed.is_multiple_of(4) { Route::LibraryForV2 } else { Route::Library };
        let text = (self.scripts.is_none() && form == Form::Converted).then_some(Route::Text);
        let back_ends = [Route::Jit, Route::UnoptimisedJit, Route::Hooked, library]
            .into_iter()
            .chain(text)
            .filter(|_| !self.is_of_changes);
        let has_changes = self.is_of_changes || self.scripts.is_none() && seed % CHANGES_EVERY == 1;
        let routes = back_ends.chain(Route::CHANGES.into_iter().filter(|_| has_changes)).collect();
        let subject = self.scripts.clone().unwrap_or_else(generated);
        Trial { subject, seed, scenario: None, routes, is_as_case: false, wants_transcript: false }
    }

    pub fn run(&self, mut progress: impl FnMut(&Results)) -> Result<Results, String> {
        let (start, taken, is_over) = (Instant::now(), AtomicU64::new(0), AtomicBool::new(false));
        let next_seed = || {
            let number = taken.fetch_add(1, Ordering::Relaxed);
            let goes_on = match self.stop {
                Stop::After(time) => number == 0 || start.elapsed() < time,
                Stop::Count(count) => number < count,
            };
            (goes_on && !is_over.load(Ordering::Relaxed)).then(|| self.first_seed.wrapping_add(number))
        };
        let (sender, verdicts) = mpsc::channel();
        thread::scope(|scope| {
            for sender in vec![sender; self.jobs] {
                scope.spawn(move || {
                    let mut worker = Worker::new(PATIENCE);
                    let mut trials = std::iter::from_fn(next_seed).map(|seed| self.trial(seed));
                    trials.try_for_each(|trial| sender.send((worker.judge(&trial), trial)).ok())
                });
            }
            let mut results = Results::default();
            for (verdict, trial) in verdicts {
                results.add(trial, verdict?, self.first_seed);
                is_over.fetch_or(results.problem.is_some(), Ordering::Relaxed);
                progress(&results);
            }
            Ok(results)
        })
    }
}

impl Results {
    /// The earliest seed wins, so the results do not depend on the number of workers.
    fn add(&mut self, trial: Trial, verdict: Verdict, first_seed: u64) {
        let trial = Trial { scenario: verdict.scenario, ..trial };
        let is_earlier = |other: &Trial| trial.seed.wrapping_sub(first_seed) < other.seed.wrapping_sub(first_seed);
        self.trials += 1;
        self.handlers_run += verdict.handlers_run;
        self.coverage.add(verdict.covered);
        if let Some(limit) = verdict.limit {
            self.past_limit = (self.past_limit.0 + 1, limit);
        }
        for (place, found) in verdict.faults {
            if self.faults.get(&place).is_none_or(|known| is_earlier(&known.trial)) {
                self.faults.insert(place, Finding { trial: trial.clone(), found });
            }
        }
        if let Some(found) =
            verdict.problem.filter(|_| self.problem.as_ref().is_none_or(|known| is_earlier(&known.trial)))
        {
            self.problem = Some(Finding { trial, found });
        }
    }
}
