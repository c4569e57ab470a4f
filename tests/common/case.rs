//! A case is a script that states its own expectations in comments: see `docs/architecture.md`.

use super::{Ran, cuewire_in, cuewire_on};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Interp,
    Jit,
    Aot,
    /// Converted to a node graph, and run on the JIT.
    Graph,
}

pub const ROUTES: [Route; 4] = [Route::Interp, Route::Jit, Route::Aot, Route::Graph];

#[derive(Debug, PartialEq)]
struct Outcome {
    /// Each error, or kind of fault, with its line.
    reports: BTreeSet<(String, u64)>,
    output: Vec<String>,
    status: i32,
}

/// What is wrong with a case on a route, if anything.
pub fn failure(source: &str, route: Route) -> Option<String> {
    let (args, mut expected) = expectations(source);
    let args: Vec<&str> = ["--message-format", "json"].into_iter().chain(args.iter().map(String::as_str)).collect();
    let ran = match route {
        Route::Interp => cuewire_on(source, &[&["run", "--backend", "interp"], &args[..]].concat()),
        Route::Jit => cuewire_on(source, &[&["run", "--backend", "jit"], &args[..]].concat()),
        Route::Aot => made_and_run(source, ["build", "script.so"], &args),
        Route::Graph => made_and_run(source, ["graph", "script.cwg"], &args),
    };
    let mut got = outcome(&ran);
    // A graph's faults are at nodes, and each must name one.
    if matches!(route, Route::Graph) && expected.status != 1 {
        assert!(!ran.stderr.contains(r#""node":null"#), "{}", ran.stderr);
        for outcome in [&mut expected, &mut got] {
            outcome.reports = outcome.reports.iter().map(|(kind, _)| (kind.clone(), 0)).collect();
        }
    }
    let difference = (0..got.output.len().max(expected.output.len()))
        .find(|&line| got.output.get(line) != expected.output.get(line));
    let problem = match difference {
        _ if got.reports != expected.reports => {
            format!("reports differ in {:?}\n{}", got.reports.symmetric_difference(&expected.reports), ran.stderr)
        }
        Some(line) => {
            format!("line {}: expected {:?}, got {:?}", line + 1, expected.output.get(line), got.output.get(line))
        }
        None if got.status != expected.status => format!("exit status {}\n{}", got.status, ran.stderr),
        None => return None,
    };
    Some(format!("via {route:?}: {problem}"))
}

/// Makes a file of the script with one command, and runs that.
fn made_and_run(source: &str, [command, output]: [&str; 2], args: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("script.cw"), source).unwrap();
    let made = cuewire_in(folder.path(), &[command, "script.cw", "-o", output, "--message-format", "json"]);
    if made.status == 0 { cuewire_in(folder.path(), &[&["run", output], args].concat()) } else { made }
}

fn expectations(source: &str) -> (Vec<String>, Outcome) {
    let (mut args, mut reports, mut output) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (number, line) in (1..).zip(source.lines()) {
        if let Some(words) = line.trim_start().strip_prefix("//$ ") {
            args.extend(shlex::split(words).unwrap());
        } else if let Some((_, text)) = line.split_once("//>") {
            output.push(text.strip_prefix(' ').unwrap_or(text).to_owned());
        } else if let Some((_, kind)) = line.split_once("//! fault ") {
            reports.insert((kind.trim().to_owned(), number));
        } else if line.contains("//! error") {
            reports.insert(("error".to_owned(), number));
        }
    }
    let status = if reports.iter().any(|(kind, _)| kind == "error") { 1 } else { 3 * i32::from(!reports.is_empty()) };
    (args, Outcome { reports, output, status })
}

fn outcome(ran: &Ran) -> Outcome {
    let messages = ran.stderr.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).expect(&ran.stderr));
    let reports = messages.filter(|message| message["severity"] != "warning").map(|message| {
        let kind = if message["severity"] == "fault" { message["code"].as_str().unwrap() } else { "error" };
        (kind.to_owned(), message["line"].as_u64().unwrap_or(0))
    });
    Outcome { reports: reports.collect(), output: ran.stdout.lines().map(String::from).collect(), status: ran.status }
}
