//! What a game has said so far, with the project's names for its files.

use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

const MAX_LOG_LINES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Starting,
    Running,
    Stopped,
    Ended,
}

pub(super) struct State {
    /// Each real path, with its name.
    pub files: HashMap<PathBuf, String>,
    pub awaits_live: bool,
    is_attached: bool,
    status: Status,
    /// How often it has stopped, and the latest `stopped` event.
    stops: u64,
    stop: Value,
    live: Value,
    log: VecDeque<Value>,
    logged: u64,
    waiting: HashMap<u64, Sender<Result<Value, String>>>,
}

impl State {
    pub fn new(files: HashMap<PathBuf, String>, is_attached: bool) -> State {
        let (awaits_live, stops, stop, live, log, logged, waiting) = Default::default();
        State { files, awaits_live, is_attached, status: Status::Starting, stops, stop, live, log, logged, waiting }
    }

    pub fn real_path(&self, name: &str) -> Option<PathBuf> {
        self.files.iter().find(|(_, own)| *own == name).map(|(real, _)| real.clone())
    }

    pub fn expect(&mut self, request: u64, answer: Sender<Result<Value, String>>) {
        self.waiting.extend((self.status != Status::Ended).then_some((request, answer)));
    }

    pub fn end(&mut self) {
        (self.status, self.awaits_live, self.waiting) = (Status::Ended, true, HashMap::new());
    }

    /// With the lines of output after the first `known`.
    pub fn describe(&self, known: u64) -> Value {
        let new = self.log.iter().skip(self.log.len().saturating_sub(self.logged.saturating_sub(known) as usize));
        json!({"status": self.status, "is_attached": self.is_attached, "stops": self.stops, "stop": self.stop,
            "live": self.live, "log": Vec::from_iter(new), "logged": self.logged})
    }

    pub fn output(&self) -> String {
        let line = |line: &Value| {
            let frame = line["frame"].as_i64().map(|frame| format!("frame {frame}: ")).unwrap_or_default();
            format!("{frame}{}\n", line["text"].as_str().unwrap_or_default())
        };
        self.log.iter().map(line).collect()
    }

    pub fn hear(&mut self, mut message: Value) {
        let mut body = message["body"].take();
        self.rename_files(&mut body);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        match (&*text(&message["event"]), &*text(&message["command"])) {
            _ if self.status == Status::Ended => {}
            ("initialized", _) => self.status = Status::Running,
            ("stopped", _) => (self.status, self.stops, self.stop) = (Status::Stopped, self.stops + 1, body),
            ("terminated", _) => {
                self.note("note", "the game has ended");
                self.end();
            }
            ("output", _) => self.hear_output(&text(&body["category"]), text(&body["output"]).trim_end()),
            (_, "") => {}
            (_, command) => {
                let outcome = if message["success"] == true { Ok(body) } else { Err(text(&message["message"])) };
                self.hear_answer(command, message["request_seq"].as_u64().unwrap_or(0), outcome);
            }
        }
    }

    fn hear_answer(&mut self, command: &str, request: u64, outcome: Result<Value, String>) {
        if outcome.is_ok() && matches!(command, "continue" | "next" | "stepIn" | "stepOut") {
            self.status = Status::Running;
        }
        match (self.waiting.remove(&request), command, outcome) {
            (Some(asker), _, outcome) => _ = asker.send(outcome),
            (_, "live", Ok(mut live)) => {
                let lines = if let Value::Array(lines) = live["log"].take() { lines } else { Vec::new() };
                lines.into_iter().for_each(|line| self.add(line));
                (self.live, self.awaits_live) = (live, false);
            }
            (_, "setBreakpoints" | "setFunctionBreakpoints", Ok(body)) => {
                let complaints =
                    body["breakpoints"].as_array().into_iter().flatten().filter_map(|set| set["message"].as_str());
                // A node that is not saved yet gets its breakpoint with the reload.
                for complaint in complaints.filter(|complaint| !complaint.starts_with("nothing that runs")) {
                    self.note("error", &format!("a breakpoint is not set: {complaint}"));
                }
            }
            (_, "launch" | "attach", Err(why)) => {
                self.note("error", &why);
                self.end();
            }
            (_, _, Err(why)) => self.note("error", &why),
            _ => {}
        }
    }

    /// Prints and faults are left to `live`, which knows their nodes.
    fn hear_output(&mut self, category: &str, line: &str) {
        let message: Value = match (category, serde_json::from_str(line)) {
            ("stdout", _) => return,
            ("stderr", Ok(message)) => message,
            _ => return self.note("note", line),
        };
        let mut text = message["message"].as_str().unwrap_or_default().to_owned();
        for change in message["changes"].as_array().into_iter().flatten().filter(|change| change["kind"] != "kept") {
            let [kind, script, subject, reason] =
                ["kind", "script", "subject", "reason"].map(|part| change[part].as_str().unwrap_or_default());
            text += &format!("; {kind} {subject}");
            text.extend((!script.is_empty()).then(|| format!(" of `{script}`")));
            text.extend((!reason.is_empty()).then(|| format!(": {reason}")));
        }
        match (message["severity"].as_str(), message["code"].as_str()) {
            (Some("error"), _) => {
                let mut at = json!({"path": message["file"], "node": message["node"], "line": message["line"], "column": message["column"]});
                self.rename_files(&mut at);
                self.add(json!({"kind": "error", "text": text, "at": at["path"].is_string().then_some(at)}));
            }
            (Some("note"), code) if code != Some("debug") => self.note("note", &text),
            _ => {}
        }
    }

    fn note(&mut self, kind: &str, text: &str) {
        self.add(json!({"kind": kind, "text": text}));
    }

    fn add(&mut self, line: Value) {
        self.log.push_back(line);
        self.log.drain(..self.log.len().saturating_sub(MAX_LOG_LINES));
        self.logged += 1;
    }

    /// The `path` of a file that is not the project's becomes null.
    fn rename_files(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.rename_files(item)),
            Value::Object(members) => {
                members.values_mut().for_each(|member| self.rename_files(member));
                if let Some(path) = members.get_mut("path") {
                    *path = path.as_str().and_then(|path| self.files.get(Path::new(path))).cloned().into();
                }
            }
            _ => {}
        }
    }
}
