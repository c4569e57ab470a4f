//! `cuewire fuzz`.

use super::console::Console;
use super::{Failure, compile_and_report};
use crate::build::{BuildOptions, Plan};
use crate::compile::Compiled;
use crate::files::write_atomically;
use crate::fuzz::{self, Campaign, Coverage, Finding, Judge, Problem, Record, Route, Stop, Subject, Trial, Worker};
use crate::source::Sources;
use clap::Args;
use serde_json::{Value, json};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const PROGRESS_EVERY: Duration = Duration::from_secs(10);
/// A shrunk trial runs in milliseconds, and each attempt that hangs costs all of this.
const PATIENCE_IN_SHRINKING: Duration = Duration::from_millis(300);
const PATIENCE_WITH_SCRIPTS: Duration = Duration::from_secs(10);

#[derive(Args)]
pub(super) struct Fuzz {
    /// Send random events at these scripts; with none, generate programs too
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The seed of the first trial; each later one has the next [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start trials for this many seconds [default: 10]
    #[arg(long, value_name = "S", value_parser = duration, conflicts_with = "count")]
    time: Option<Duration>,
    /// Run this many trials
    #[arg(long, value_name = "N")]
    count: Option<NonZero<u64>>,
    /// Show the trial of one seed: its program, each step of the host, and all that comes of it
    #[arg(long, requires = "seed", conflicts_with_all = ["time", "count"])]
    replay: bool,
    /// Try only snapshots, reloads and recordings, and those in every trial
    #[arg(long)]
    changes: bool,
    /// How many trials run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The budget that the game gives these scripts
    #[arg(long, value_name = "N", requires = "paths")]
    budget: Option<NonZero<u64>>,
    /// The folder for the case that shows a difference
    #[arg(short, long, value_name = "FOLDER", default_value = ".", conflicts_with = "paths")]
    output: PathBuf,
}

impl Fuzz {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        let compiled = (!self.paths.is_empty())
            .then(|| compile_and_report(Sources::read(&self.paths)?, false, console))
            .transpose()?;
        let library = PathBuf::from("trial").with_extension(std::env::consts::DLL_EXTENSION);
        Plan::new(&library, &BuildOptions::default())?.linker()?;
        compiled.as_ref().map(Compiled::jit).transpose()?;
        let budget = self.budget.map_or(cuewire_runtime::Config::default().budget, NonZero::get);
        let count = self.count.map(NonZero::get).or(self.replay.then_some(1));
        let campaign = Campaign {
            scripts: compiled.as_ref().map(|_| Subject::Scripts {
                paths: self.paths.clone(),
                budget,
                added: String::new(),
            }),
            first_seed: self.seed.unwrap_or_else(|| fastrand::u64(..1 << 40)),
            stop: count.map_or(Stop::After(self.time.unwrap_or(DEFAULT_TIME)), Stop::Count),
            jobs: self.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get), usize::from),
            is_of_changes: self.changes,
        };
        if self.replay {
            return replay(campaign.trial(campaign.first_seed), console);
        }
        let (start, mut shown_at, noun) =
            (Instant::now(), DEFAULT_TIME + PROGRESS_EVERY / 2, if compiled.is_some() { "trial" } else { "program" });
        let results = campaign.run(|results| {
            if start.elapsed() > shown_at && !console.is_json() {
                shown_at = start.elapsed() + PROGRESS_EVERY;
                console.note(&format!("{} so far, from seed {}", counted(results.trials, noun), campaign.first_seed));
            }
        });
        let (results, seconds) = (results.map_err(Failure::CannotLoad)?, start.elapsed().as_secs_f64());
        let (problems, faults) = (u64::from(results.problem.is_some()), results.faults.len() as u64);
        let mut worker = Worker::new(if compiled.is_some() { PATIENCE_WITH_SCRIPTS } else { PATIENCE_IN_SHRINKING });
        let mut findings = Vec::from_iter(results.faults);
        findings.sort_by_key(|(_, finding)| finding.found.order.clone());
        for (place, finding) in findings {
            let Finding { trial, found } = fuzz::shrink_fault(&mut worker, &place, finding);
            let test = compiled
                .as_ref()
                .and_then(|compiled| fuzz::replay_test(&mut worker, &trial, &place, &compiled.0.manifest));
            self.report(&found.text, serde_json::from_str(&found.json).unwrap_or_default(), &trial, test, console);
        }
        if let Some(finding) = results.problem {
            self.report_problem(finding, &mut worker, console);
        }
        let mut summary =
            format!("{} from seed {} in {seconds:.1} s: ", counted(results.trials, noun), campaign.first_seed);
        summary += if problems > 0 { "the back ends differ" } else { "the back ends agree" };
        summary.extend(compiled.is_some().then(|| format!("; {} found", counted(faults, "fault"))));
        if compiled.is_some() && results.handlers_run == 0 {
            summary += "\nno handler ran, so this shows nothing: give it scripts that have some";
        }
        if let (count @ 1.., limit) = &results.past_limit {
            summary += &format!("\n{count} of them did not run on every back end: {limit}");
        }
        let coverage = compiled.is_none().then_some(&results.coverage);
        console.write(&match console.is_json() {
            true => json!({"code": "summary", "message": summary, "trials": results.trials, "seed": campaign.first_seed, "seconds": seconds,
                "differences": problems, "faults": faults, "past_limit": results.past_limit.0, "coverage": coverage.map(coverage_json)}).to_string() + "\n",
            false => format!("{}{summary}\n", coverage.map(coverage_table).unwrap_or_default()),
        });
        if problems + faults > 0 { Err(Failure::Faulted) } else { Ok(()) }
    }

    fn report_problem(&self, finding: Finding<Problem>, worker: &mut Worker, console: &Console) {
        if !console.is_json() {
            console.note(&format!("seed {} shows a difference; shrinking it", finding.trial.seed));
        }
        let finding = fuzz::shrink_problem(worker, finding);
        let files = fuzz::case_files(worker, &finding, &self.output.join(format!("fuzz-{}.cw", finding.trial.seed)));
        let written = files.iter().try_for_each(|(path, text)| write_atomically(path, text.as_bytes(), false));
        let files =
            written.map(|()| files).inspect_err(|error| console.error("cannot_write", &error.0)).unwrap_or_default();
        let (message, case) = (finding.found.to_string(), files.first().map(|(path, _)| path.display().to_string()));
        let mut text = format!("error: this is a bug in Cuewire\n  {}", message.replace('\n', "\n  "));
        text.extend(case.iter().map(|case| format!("\nthe case is in {case}")));
        let fields = json!({"severity": "error", "code": "difference", "message": message, "file": case, "line": null, "column": null});
        self.report(&text, fields, &finding.trial, None, console);
    }

    /// A finding, with the least that leads to it and the command that replays it.
    fn report(&self, text: &str, mut fields: Value, trial: &Trial, test: Option<String>, console: &Console) {
        let paths = self.paths.iter().map(|path| format!(" {}", quoted(&path.display().to_string())));
        let budget = self.budget.map(|budget| format!(" --budget {budget}")).unwrap_or_default();
        let changes = if self.changes { " --changes" } else { "" };
        let command =
            format!("cuewire fuzz{}{budget}{changes} --seed {} --replay", paths.collect::<String>(), trial.seed);
        let steps = trial
            .scenario
            .as_ref()
            .filter(|_| !self.paths.is_empty())
            .map(|scenario| scenario.describe())
            .unwrap_or_default();
        if console.is_json() {
            (fields["replay"], fields["steps"], fields["test"]) = (json!(command), json!(steps), json!(test));
            return console.note(&fields.to_string());
        }
        let how = match test {
            Some(test) => {
                format!("this test meets it under `cuewire test{budget}`:\n  {}\n", test.replace('\n', "\n  "))
            }
            None if steps.is_empty() => String::new(),
            None => format!("it happens when the host does this:\n  {}\n", steps.join("\n  ")),
        };
        console.note(&format!("{text}\n{how}to replay the whole trial: {command}\n"));
    }
}

fn replay(trial: Trial, console: &Console) -> Result<(), Failure> {
    let mut worker = Worker::new(PATIENCE_WITH_SCRIPTS);
    let mut judge = |routes: Vec<Route>| {
        worker.judge(&Trial { routes, wants_transcript: true, ..trial.clone() }).map_err(Failure::CannotLoad)
    };
    let (alone, problem) = (judge(Vec::new())?, judge(trial.routes.clone())?.problem);
    if let Subject::Generated { text, form } = &trial.subject {
        console.write(&format!("{text}\n// Its form: {form:?}.\n"));
    }
    for record in &alone.transcript {
        match (record, &alone.scenario) {
            (Record::Step(position), Some(scenario)) => console.write(&format!("{}\n", scenario.steps[*position])),
            (Record::Variable { .. }, _) => {}
            _ => console.write(&format!("  {record}\n")),
        }
    }
    for fault in alone.faults.values() {
        console.note(&if console.is_json() { fault.json.clone() } else { format!("{}\n", fault.text) });
    }
    problem.iter().for_each(|problem| console.error("difference", &problem.to_string()));
    if problem.is_some() || !alone.faults.is_empty() { Err(Failure::Faulted) } else { Ok(()) }
}

fn coverage_table(coverage: &Coverage) -> String {
    let mut table = String::new();
    for group in coverage.groups() {
        let missing: Vec<&str> =
            group.things.iter().filter(|(_, count)| *count == 0).map(|(thing, _)| thing.as_str()).collect();
        let rest = match missing.len() {
            0 => String::new(),
            1..=4 => format!("; not {}", missing.join(", ")),
            count => format!("; not {} and {} more", missing[..3].join(", "), count - 3),
        };
        table +=
            &format!("{:32}{:>4} of {}{rest}\n", group.name, group.things.len() - missing.len(), group.things.len());
    }
    table
}

fn coverage_json(coverage: &Coverage) -> Value {
    Value::from_iter(coverage.groups().into_iter().map(|group| (group.name, Value::from_iter(group.things))))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn quoted(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    shlex::try_quote(&path).map_or(path.clone(), String::from)
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, such as 60")
}
