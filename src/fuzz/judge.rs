//! Holding a trial in this process: building each route, playing the scenario to it, and comparing.

use super::compare::difference;
use super::game::{ENOUGH_WORK, Purpose, play};
use super::onlooker::Onlooker;
use super::player::Run;
use super::record::fault_marks;
use super::steps::{Limits, Scenario};
use super::tangle::tangle;
use super::trial::{Form, Judge, Problem, Route, Subject, Symptom, Trial, Verdict};
use super::{changes, coverage, scenario};
use crate::build::{BuildOptions, Plan};
use crate::codegen::{self, Cpu};
use crate::compile::{Choices, Compiled, analyse, compile, compile_with};
use crate::convert::convert;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hooks::Hooked;
use crate::ir::{Op, Rate};
use crate::source::Sources;
use cuewire_runtime::Program;
use std::collections::BTreeMap;
use std::sync::Arc;

/// For comparing back ends on the user's scripts, when the game's own limits would take the interpreter too long.
const SMALL_BUDGET: u64 = 1_000;
const SMALL_LIMITS: Limits =
    Limits { queue_entries: 1000, max_instances: 1000, max_depth: 64, storm_entries: 1000, starts_per_frame: 0 };

/// What a worker tells its supervisor along the way, in case it does not get to the end.
pub(super) trait Witness {
    fn building(&mut self, _route: Route) {}
    fn running(&mut self, _route: Route) {}
    fn planned(&mut self, _scenario: &Scenario) {}
}

/// Keeps the last program built, for the next trial of it.
#[derive(Default)]
pub struct Court {
    built: Option<Built>,
}

struct Built {
    subject: Subject,
    sources: Arc<Sources>,
    compiled: Compiled,
    programs: BTreeMap<Route, Program>,
    onlooker: Arc<Onlooker>,
}

/// Why a trial ended early.
enum Halt {
    Problem(Box<Problem>),
    Limit(String),
    Error(String),
}

impl Halt {
    fn at(route: Route, symptom: Symptom) -> Halt {
        Halt::Problem(Box::new(Problem { route, symptom }))
    }
}

impl Court {
    pub fn hold(&mut self, trial: &Trial, witness: &mut dyn Witness) -> Result<Verdict, String> {
        let mut verdict = Verdict::default();
        match self.compare_routes(trial, witness, &mut verdict) {
            Ok(()) => {}
            Err(Halt::Problem(problem)) => verdict.problem = Some(*problem),
            Err(Halt::Limit(limit)) => verdict.limit = Some(limit),
            Err(Halt::Error(error)) => return Err(error),
        }
        Ok(verdict)
    }

    /// For tests, which need a route that is wrong.
    pub fn replace(&mut self, subject: &Subject, route: Route, program: Program) {
        self.built = Built::new(subject).ok();
        self.built.iter_mut().for_each(|built| _ = built.programs.insert(route, program.clone()));
    }

    fn compare_routes(&mut self, trial: &Trial, witness: &mut dyn Witness, verdict: &mut Verdict) -> Result<(), Halt> {
        witness.building(Route::Checker);
        let kept = self.built.take().filter(|built| built.subject == trial.subject);
        let built = self.built.insert(kept.map_or_else(|| Built::new(&trial.subject), Ok)?);
        let games_budget = if let Subject::Scripts { budget, .. } = trial.subject { Some(budget) } else { None };
        let mut scenario =
            trial.scenario.clone().unwrap_or_else(|| scenario::random(trial.seed, &built.compiled.0, games_budget));
        witness.planned(&scenario);
        verdict.scenario = Some(scenario.clone());
        if let Some(budget) = games_budget {
            let run = built.run(Route::Jit, &scenario, Purpose::FindFaults, witness)?;
            (verdict.faults, verdict.handlers_run) = (run.faults, run.handlers_run);
            if trial.routes.is_empty() {
                verdict.transcript = if trial.wants_transcript { run.transcript.0 } else { Vec::new() };
                return Ok(());
            }
            if run.work > ENOUGH_WORK {
                (scenario.budget, scenario.limits) = (SMALL_BUDGET.min(budget), Some(SMALL_LIMITS));
            }
        }
        let expected = built.run(Route::Interpreter, &scenario, Purpose::Compare, witness)?.transcript.0;
        verdict.transcript = if trial.wants_transcript { expected.clone() } else { Vec::new() };
        if trial.is_as_case && fault_marks(&expected).is_none() {
            return Ok(());
        }
        let mut reported = Vec::new();
        for &route in &trial.routes {
            if Route::CHANGES.contains(&route) {
                let course = built.course(trial.seed, &scenario, witness)?;
                witness.running(route);
                reported.extend(
                    course.check(route, &expected, trial.is_as_case).map_err(|symptom| Halt::at(route, *symptom))?,
                );
                continue;
            }
            let got = built.run(route, &scenario, Purpose::Compare, witness)?.transcript.0;
            if let Some(symptom) = difference(&expected, &got, route, trial.is_as_case)
                && !(route == Route::Text && built.agrees_with_text_but_for_tolls(&scenario))
            {
                return Err(Halt::at(route, symptom));
            }
        }
        if trial.scenario.is_none() && games_budget.is_none() {
            verdict.covered = coverage::of(&built.compiled.0, &built.sources, &scenario, &expected);
            verdict.covered.extend(reported);
        }
        Ok(())
    }
}

impl Witness for () {}

/// With no worker, a crash in a trial is a crash of the caller.
impl Judge for Court {
    fn judge(&mut self, trial: &Trial) -> Result<Verdict, String> {
        self.hold(trial, &mut ())
    }
}

impl Built {
    fn new(subject: &Subject) -> Result<Built, Halt> {
        let sources = match subject {
            Subject::Generated { text, form } => {
                generated_sources(text, *form).map_err(|error| Halt::at(Route::Checker, Symptom::Refuses(error)))?
            }
            Subject::Scripts { paths, added, .. } => {
                let mut sources = Sources::read(paths).map_err(|error| Halt::Error(error.0))?;
                sources.add("replay.cw", added);
                for (_, path) in crate::syntax::references(added, 0, 0) {
                    sources.assets.iter().for_each(|assets| assets.make_up(&path));
                }
                sources
            }
        };
        let compiled = checked(&sources).map_err(|error| Halt::at(Route::Checker, Symptom::Refuses(error)))?;
        Ok(Built {
            subject: subject.clone(),
            sources: Arc::new(sources),
            compiled,
            programs: BTreeMap::new(),
            onlooker: Arc::default(),
        })
    }

    fn run(
        &mut self,
        route: Route,
        scenario: &Scenario,
        purpose: Purpose,
        witness: &mut dyn Witness,
    ) -> Result<Run, Halt> {
        let program = self.program(route, witness)?;
        witness.running(route);
        let run = play(&program, scenario, self.sources.clone(), purpose, &mut |_, _| Ok(()));
        if let Some(problem) = self.onlooker.problem.get().filter(|_| route == Route::Hooked) {
            return Err(Halt::at(route, Symptom::Breaks(problem.clone())));
        }
        run.map_err(|error| Halt::at(route, Symptom::Refuses(error.to_string())))
    }

    fn program(&mut self, route: Route, witness: &mut dyn Witness) -> Result<Program, Halt> {
        if !self.programs.contains_key(&route) {
            witness.building(route);
            self.programs.insert(route, self.build(route)?);
        }
        Ok(self.programs[&route].clone())
    }

    fn course<'a>(
        &mut self,
        seed: u64,
        scenario: &'a Scenario,
        witness: &mut dyn Witness,
    ) -> Result<changes::Course<'a>, Halt> {
        let other = [Route::Library, Route::Jit, Route::Hooked][(seed % 3) as usize];
        let programs = [
            self.program(Route::Interpreter, witness)?,
            self.program(Route::Jit, witness)?,
            self.program(other, witness)?,
        ];
        let is_generated = matches!(self.subject, Subject::Generated { .. });
        Ok(changes::Course { seed, scenario, sources: self.sources.clone(), programs, is_generated })
    }

    /// A graph has a few more or fewer IR nodes than its text, so a long stretch of them may cost a unit more or less.
    fn agrees_with_text_but_for_tolls(&self, scenario: &Scenario) -> bool {
        let Subject::Generated { text, .. } = &self.subject else { return false };
        let transcript = |sources: &Sources| {
            let compiled = compile_with(sources, Choices { waives_tolls: true, ..Choices::default() }).finish().ok()?;
            Some(
                play(&compiled.interpreted(), scenario, self.sources.clone(), Purpose::Compare, &mut |_, _| Ok(()))
                    .ok()?
                    .transcript
                    .0,
            )
        };
        let of_text = generated_sources(text, Form::Text).ok().and_then(|sources| transcript(&sources));
        let both = transcript(&self.sources).zip(of_text);
        both.is_some_and(|(graph, text)| difference(&graph, &text, Route::Text, false).is_none())
    }

    fn build(&self, route: Route) -> Result<Program, Halt> {
        let program = match (route, &self.subject) {
            (Route::Jit, _) => codegen::jit::load(&self.compiled.0, true),
            (Route::UnoptimisedJit, _) => codegen::jit::load(&self.compiled.0, false),
            (Route::Hooked, _) => {
                let hooked = Hooked::compile(self.sources.clone(), false, self.onlooker.clone());
                hooked.map(|hooked| hooked.program).map_err(|error| error.0)
            }
            (Route::Library, _) if Cpu::Jaguar.features().missing_here().is_empty() => self.library(Cpu::Jaguar),
            (Route::Library | Route::LibraryForV2, _) => self.library(Cpu::X86_64V2),
            (Route::Text, Subject::Generated { text, .. }) => {
                let text = generated_sources(text, Form::Text).and_then(|sources| checked(&sources));
                // A graph may copy a large value once more or less than its text, and then its budget ends elsewhere.
                text.map(|text| {
                    if copies(&text) == copies(&self.compiled) {
                        text.interpreted()
                    } else {
                        self.compiled.interpreted()
                    }
                })
            }
            _ => Ok(self.compiled.interpreted()),
        };
        program.map_err(|error| match codegen::is_past_stack_limit(&error) {
            true => Halt::Limit(error),
            false => Halt::at(route, Symptom::Refuses(error)),
        })
    }

    fn library(&self, cpu: Cpu) -> Result<Program, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let path = folder.path().join("trial").with_extension(std::env::consts::DLL_EXTENSION);
        let bytes = Plan::new(&path, &BuildOptions { cpu, ..BuildOptions::default() })
            .and_then(|plan| plan.bytes(&self.compiled, &|_, _| {}));
        std::fs::write(&path, bytes.map_err(|error| error.0)?).map_err(|error| error.to_string())?;
        Program::open(&path).map_err(|error| error.to_string())
    }
}

/// The one file of a generated program. An error is the checker's first.
pub(super) fn generated_sources(text: &str, form: Form) -> Result<Sources, String> {
    let mut sources = Sources::new();
    sources.add(if form == Form::Json { "case.cwg" } else { "case.cw" }, text);
    if matches!(form, Form::Text | Form::Json) {
        return Ok(sources);
    }
    let analysis = analyse(&sources);
    first_error(&analysis.diagnostics, &sources).map_or(Ok(()), Err)?;
    let (mut document, mut graph) = (convert(&analysis, &sources, 0).0, Sources::new());
    if form == Form::Tangled {
        tangle(&mut document);
    }
    graph.add("case.cwg", document.to_text());
    Ok(graph)
}

fn checked(sources: &Sources) -> Result<Compiled, String> {
    let compilation = compile(sources);
    compilation.compiled().cloned().ok_or_else(|| first_error(compilation.diagnostics(), sources).unwrap_or_default())
}

/// The kind of each large value whose copy a program pays for.
fn copies(compiled: &Compiled) -> Vec<&'static str> {
    let mut copied = Vec::new();
    for function in &compiled.0.functions {
        function.visit(&mut |node| {
            copied.extend((node.kind == Op::Metered(Rate::COPY)).then(|| <&str>::from(&node.args[0].kind)))
        });
    }
    copied.sort_unstable();
    copied
}

fn first_error(diagnostics: &[Diagnostic], sources: &Sources) -> Option<String> {
    let error = diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error)?;
    Some(error.render(sources, false))
}
