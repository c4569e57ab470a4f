//! Writing down what was found: a conformance case for a problem, and a test for a fault in the user's scripts.

use super::campaign::Finding;
use super::judge::generated_sources;
use super::record::{Record, fault_marks};
use super::standalone;
use super::steps::{Scenario, Step};
use super::trial::{Form, Judge, Problem, Route, Subject, Trial};
use crate::syntax::quoted;
use cuewire_runtime::Config;
use cuewire_runtime::internal::manifest::Manifest;
use std::path::{Path, PathBuf};

/// The case for a generated program, to be written at `path`; and the graph that it runs, if text cannot show it.
pub fn case_files(judge: &mut dyn Judge, finding: &Finding<Problem>, path: &Path) -> Vec<(PathBuf, String)> {
    let trial = &finding.trial;
    let mut versions = if trial.is_as_case { vec![trial.clone()] } else { standalone::versions(finding) };
    versions.truncate(2);
    // If no version's faults can be marked, the case only has to compile.
    let idle = versions
        .first()
        .map(|first| Trial { scenario: first.scenario.as_ref().map(|all| all.headless("Main", 0)), ..first.clone() });
    let mut versions = versions.into_iter().chain(idle).chain([trial.clone()]);
    versions.find_map(|case| files_of(judge, &case, finding, path)).unwrap_or_default()
}

fn files_of(
    judge: &mut dyn Judge,
    case: &Trial,
    finding: &Finding<Problem>,
    path: &Path,
) -> Option<Vec<(PathBuf, String)>> {
    let Finding { trial, found: problem } = finding;
    let Subject::Generated { text, form } = &case.subject else { return None };
    // A program that does not get as far as running has shrunk to one with nothing to run.
    let text = &if text.contains("script Main {") { text.clone() } else { format!("{text}script Main {{ }}\n") };
    // Where a graph differs from its text, it is the text that says what is right.
    let graph = generated_sources(text, *form).ok().filter(|_| *form != Form::Text && problem.route != Route::Text);
    let subject = Subject::Generated { text: text.clone(), form: if graph.is_some() { *form } else { Form::Text } };
    let oracle = Trial { subject, routes: Vec::new(), wants_transcript: true, ..case.clone() };
    let records = judge.judge(&oracle).map(|verdict| verdict.transcript).unwrap_or_default();
    let faults = fault_marks(&records)?;

    let graph_path = path.with_extension("cwg");
    let program: Vec<&str> = match graph {
        Some(_) => {
            let blanks = vec![""; faults.keys().max().map_or(0, |&line| line as usize - 1)];
            [vec!["// The program is the graph that the arguments name. A mark stands on the line that its node has there."], blanks].concat()
        }
        None => text.lines().collect(),
    };
    let marked = (1..).zip(program).map(|(number, line)| match faults.get(&number) {
        Some(kind) => format!("{line}  //! fault {kind}"),
        None => line.into(),
    });
    let mut arguments = case.scenario.as_ref().map(arguments).unwrap_or_default();
    if graph.is_some() {
        arguments += &format!(" '{}'", graph_path.display().to_string().replace('\'', r"'\''"));
    }
    let mut notes = vec![format!("Shrunk from `cuewire fuzz --seed {} --count 1`, where", trial.seed)];
    notes.extend(problem.to_string().lines().map(|line| format!("  {line}")));
    if let Some(scenario) = trial.scenario.as_ref().filter(|_| !trial.is_as_case) {
        notes.push("`Main` does not show it, since it takes a host that does this:".into());
        notes.extend(scenario.describe().iter().map(|step| format!("  {step}")));
    }
    let output = records.iter().filter_map(Record::output).map(|line| format!("//> {line}"));
    let lines =
        marked.chain([String::new()]).chain(notes.iter().map(|note| format!("// {}", note.replace("//", "--"))));
    let lines = lines.chain([format!("//$ {arguments}")]).chain(output).map(|line| line + "\n");
    let graph = graph.map(|mut sources| (graph_path, sources.files.remove(0).text.to_string()));
    Some(std::iter::once((path.to_owned(), lines.collect())).chain(graph).collect())
}

/// A `test` block that meets the same fault under `cuewire test`, if a script can do what the host did.
pub(crate) fn replay_test(judge: &mut dyn Judge, trial: &Trial, place: &str, manifest: &Manifest) -> Option<String> {
    const DRIVER: &str = "CuewireReplay";
    let (Subject::Scripts { paths, budget, .. }, Some(scenario)) = (&trial.subject, &trial.scenario) else {
        return None;
    };
    let mut statements = standalone::statements(scenario, manifest);
    statements.dedup_by(|next, earlier| {
        let frames = |statement: &str| statement.strip_prefix("wait frames(")?.strip_suffix(')')?.parse::<u32>().ok();
        frames(next)
            .zip(frames(earlier))
            .map(|(more, so_far)| *earlier = format!("wait frames({})", so_far + more))
            .is_some()
    });
    let body: String = statements.iter().map(|statement| format!("  {statement}\n")).collect();
    let subject = Subject::Scripts {
        paths: paths.clone(),
        budget: *budget,
        added: format!("script {DRIVER} {{ on Start {{\n{body}}} }}"),
    };
    let scene =
        scenario.steps.iter().find_map(|step| if let Step::StartScene { name } = step { Some(name) } else { None });
    let mut scenario = Scenario { seed: 0, ..scenario.headless(DRIVER, scenario.frames() + 1) };
    scenario.steps.splice(..0, scene.map(|name| Step::StartScene { name: name.clone() }));
    let (scenario, scene) = (Some(scenario), scene.map(|name| format!(" in {}", quoted(name))).unwrap_or_default());
    let verdict = judge.judge(&Trial { subject, scenario, routes: Vec::new(), ..trial.clone() }).ok()?;
    verdict.faults.contains_key(place).then(|| format!("test {}{scene} {{\n{body}}}", quoted(place)))
}

fn arguments(scenario: &Scenario) -> String {
    let mut arguments = format!("--frames {}", scenario.frames());
    let others = [
        (scenario.budget != Config::default().budget, format!(" --budget {}", scenario.budget)),
        (scenario.seed != 0, format!(" --seed {}", scenario.seed)),
        (scenario.dt != 1.0 / 30.0, format!(" --dt {}", scenario.dt)),
    ];
    arguments.extend(others.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, argument)| argument));
    arguments
}
