//! The process that holds trials, and its supervisor. They exchange one line of JSON for each message.

use super::judge::{Court, Witness};
use super::steps::Scenario;
use super::trial::{Judge, Problem, Route, Symptom, Trial, Verdict};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Compiling and interpreting get this many times the patience that machine code does.
const SLOW_STAGE: u32 = 30;
const ERRORS_FILE: &str = "errors.txt";

#[derive(Serialize, Deserialize)]
enum Message {
    Building(Route),
    Running(Route),
    Planned(Scenario),
    Done(Result<Box<Verdict>, String>),
}

/// The worker's whole life. It ends when its supervisor does, even in the middle of an endless loop.
pub(crate) fn serve() {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        std::process::exit(0);
    });
    crate::limits::with_stack(|| {
        let mut court = Court::default();
        for request in requests {
            let trial = serde_json::from_str::<Trial>(&request).map_err(|error| error.to_string());
            let verdict = trial.and_then(|trial| court.hold(&trial, &mut ToSupervisor));
            send(&Message::Done(verdict.map(|verdict| Box::new(Verdict { scenario: None, ..verdict }))));
        }
    });
}

struct ToSupervisor;

impl Witness for ToSupervisor {
    fn building(&mut self, route: Route) {
        send(&Message::Building(route));
    }

    fn running(&mut self, route: Route) {
        send(&Message::Running(route));
    }

    fn planned(&mut self, scenario: &Scenario) {
        send(&Message::Planned(scenario.clone()));
    }
}

fn send(message: &Message) {
    // If this fails the supervisor has gone, and the thread that reads from it ends the process.
    _ = writeln!(io::stdout(), "{}", serde_json::to_string(message).unwrap_or_default());
}

/// A worker process, started again after each problem, since wrong code may have damaged it.
pub(crate) struct Worker {
    process: Option<Process>,
    /// How long machine code may run, beyond the time that the trial has taken so far, before it counts as hung.
    pub patience: Duration,
}

struct Process {
    child: Child,
    messages: Receiver<String>,
    /// For its libraries and its standard error, which a crash would leave behind.
    folder: tempfile::TempDir,
}

impl Worker {
    pub fn new(patience: Duration) -> Worker {
        Worker { process: None, patience }
    }
}

impl Judge for Worker {
    fn judge(&mut self, trial: &Trial) -> Result<Verdict, String> {
        let cannot =
            |error: io::Error| format!("the fuzzer cannot start a worker, or make its temporary folder: {error}");
        let mut process = self.process.take().map_or_else(Process::start, Ok).map_err(cannot)?;
        let verdict = process.judge(trial, self.patience).map_err(cannot)??;
        self.process = Some(process).filter(|_| {
            verdict
                .problem
                .as_ref()
                .is_none_or(|problem| problem.route == Route::Checker && matches!(problem.symptom, Symptom::Refuses(_)))
        });
        Ok(verdict)
    }
}

impl Process {
    fn start() -> io::Result<Process> {
        let (folder, mut command) =
            (tempfile::Builder::new().prefix("cuewire-fuzz-").tempdir()?, Command::new(env::current_exe()?));
        command.arg("fuzz-worker").envs(["TMPDIR", "TMP"].map(|name| (name, folder.path()))).env("RUST_BACKTRACE", "0");
        let errors = fs::File::create(folder.path().join(ERRORS_FILE))?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn()?;
        let (sender, messages) = mpsc::channel();
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Process { child, messages, folder })
    }

    fn judge(&mut self, trial: &Trial, patience: Duration) -> io::Result<Result<Verdict, String>> {
        let request = serde_json::to_string(trial)? + "\n";
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(request.as_bytes())?;
        let (start, mut route, mut is_slow, mut scenario) = (Instant::now(), Route::Checker, true, None);
        let mut is_first_run = true;
        let symptom = loop {
            let allowed = patience * if is_slow { SLOW_STAGE } else { 1 } + start.elapsed();
            match self.messages.recv_timeout(allowed).map(|line| serde_json::from_str(&line)) {
                Ok(Ok(Message::Building(next))) => (route, is_slow) = (next, true),
                Ok(Ok(Message::Running(next))) => {
                    // The first run has nothing to be measured against.
                    is_slow = std::mem::replace(&mut is_first_run, false)
                        || matches!(next, Route::Interpreter | Route::Text)
                        || Route::CHANGES.contains(&next);
                    route = next;
                }
                Ok(Ok(Message::Planned(planned))) => scenario = Some(planned),
                Ok(Ok(Message::Done(verdict))) => return Ok(verdict.map(|verdict| Verdict { scenario, ..*verdict })),
                Ok(Err(_)) => break Symptom::Crashes("it damaged the fuzzer's memory".into()),
                Err(RecvTimeoutError::Timeout) => break Symptom::Hangs,
                Err(RecvTimeoutError::Disconnected) => {
                    let (status, said) = (self.child.wait()?, fs::read(self.folder.path().join(ERRORS_FILE))?);
                    let said = String::from_utf8_lossy(&said).into_owned();
                    let said = said.lines().filter(|line| !line.is_empty() && !line.starts_with("note:")).take(2);
                    break Symptom::Crashes(said.fold(status.to_string(), |all, line| all + "; " + line));
                }
            }
        };
        Ok(Ok(Verdict { scenario, problem: Some(Problem { route, symptom }), ..Verdict::default() }))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
