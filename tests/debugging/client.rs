//! A small client of the Debug Adapter Protocol. A script names its lines with comments: `// here`.

use crate::common::CUEWIRE;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use tempfile::TempDir;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    output: Box<dyn Write>,
    messages: Receiver<Value>,
    events: VecDeque<Value>,
    sent: u64,
    adapter: Option<Child>,
    pub folder: TempDir,
    pub script: String,
    /// The text of every `output` event so far.
    pub said: String,
}

impl Client {
    pub fn over(input: impl Read + Send + 'static, output: impl Write + 'static, script: &str) -> Client {
        let ((sender, messages), mut input) = (channel(), BufReader::new(input));
        let mut read = move || {
            let mut header = String::new();
            (0..2).try_for_each(|_| input.read_line(&mut header).ok().map(drop))?;
            let mut body = vec![0; header.trim().strip_prefix("Content-Length: ")?.parse().unwrap()];
            input.read_exact(&mut body).ok()?;
            Some(serde_json::from_slice::<Value>(&body).unwrap())
        };
        std::thread::spawn(move || std::iter::from_fn(&mut read).try_for_each(|message| sender.send(message)));
        let folder = tempfile::Builder::new().prefix("with space ").tempdir().unwrap();
        std::fs::write(folder.path().join("main.cw"), script).unwrap();
        let (events, said) = Default::default();
        Client {
            output: Box::new(output),
            messages,
            events,
            sent: 0,
            adapter: None,
            folder,
            script: script.into(),
            said,
        }
    }

    /// `cuewire dap`, initialised. It looks for games in `games`.
    pub fn adapter(script: &str, games: &Path) -> Client {
        let mut command = Command::new(CUEWIRE);
        let mut child = command
            .arg("dap")
            .env("CUEWIRE_DEBUG_DIR", games)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Client::over(child.stdout.take().unwrap(), child.stdin.take().unwrap(), script);
        client.adapter = Some(child);
        client.ask("initialize", json!({"adapterID": "cuewire"}));
        client
    }

    /// Ready for its breakpoints.
    pub fn launch(script: &str) -> Client {
        let mut client = Client::adapter(script, Path::new("none"));
        client.start(json!({"program": "main.cw"}));
        client
    }

    pub fn start(&mut self, mut arguments: Value) {
        arguments["cwd"] = json!(self.folder.path());
        self.ask("launch", arguments);
        self.event("initialized");
    }

    /// Stopped at the line with that comment.
    pub fn at(script: &str, name: &str) -> Client {
        let mut client = Client::launch(script);
        client.break_at(&[(name, json!({}))]);
        assert_eq!(client.go("configurationDone"), name);
        client.break_at(&[]);
        client
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.output.write_all(bytes).unwrap();
    }

    #[track_caller]
    pub fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.sent += 1;
        let body = json!({"seq": self.sent, "type": "request", "command": command, "arguments": arguments}).to_string();
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
        loop {
            let message = self.next().unwrap_or_else(|| panic!("no answer to `{command}`: {}", self.said));
            if message["type"] == "response" {
                assert_eq!((&message["request_seq"], &message["command"]), (&json!(self.sent), &json!(command)));
                return message;
            }
            self.events.push_back(message);
        }
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let response = self.request(command, arguments);
        assert_eq!(response["success"], true, "{response}\n{}", self.said);
        response["body"].clone()
    }

    #[track_caller]
    pub fn refusal(&mut self, command: &str, arguments: Value) -> String {
        let response = self.request(command, arguments);
        assert_eq!(response["success"], false, "{response}");
        response["message"].as_str().unwrap().into()
    }

    pub fn next(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(PATIENCE).ok()?;
        self.said += message["body"]["output"].as_str().unwrap_or_default();
        Some(message)
    }

    /// It fails on a stop or an end that comes first.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        loop {
            let event =
                self.events.pop_front().or_else(|| self.next()).unwrap_or_else(|| panic!("no `{name}`: {}", self.said));
            match event["event"].as_str().unwrap() {
                own if own == name => return event["body"].clone(),
                "stopped" => panic!("it stopped at {:?}, before `{name}`", self.stack()),
                own => assert_ne!(own, "terminated", "before `{name}`: {}", self.said),
            }
        }
    }

    pub fn line(&self, name: &str) -> usize {
        1 + self.script.lines().position(|line| line.ends_with(&format!("// {name}"))).unwrap()
    }

    pub fn break_at(&mut self, places: &[(&str, Value)]) -> Value {
        let breakpoint = |(name, terms): &(&str, Value)| {
            let mut breakpoint = terms.clone();
            breakpoint["line"] = self.line(name).into();
            breakpoint
        };
        let (breakpoints, path) = (Vec::from_iter(places.iter().map(breakpoint)), self.folder.path().join("main.cw"));
        self.ask("setBreakpoints", json!({"source": {"path": path}, "breakpoints": breakpoints}))["breakpoints"].clone()
    }

    pub fn break_on(&mut self, name: &str) -> Value {
        self.ask("setFunctionBreakpoints", json!({"breakpoints": [{"name": name}]}))["breakpoints"][0].clone()
    }

    pub fn frames(&mut self) -> Vec<Value> {
        self.ask("stackTrace", json!({"threadId": 1}))["stackFrames"].as_array().unwrap().clone()
    }

    fn comment_at(&self, frame: &Value) -> String {
        let line =
            self.script.lines().nth((frame["line"].as_u64().unwrap() as usize).wrapping_sub(1)).unwrap_or_default();
        line.split_once("// ").map_or(line.trim(), |(_, name)| name).into()
    }

    pub fn stack(&mut self) -> Vec<String> {
        self.frames()
            .iter()
            .map(|frame| format!("{} @ {}", frame["name"].as_str().unwrap(), self.comment_at(frame)))
            .collect()
    }

    /// Gives the comment of the line where it next stops, or else that line.
    #[track_caller]
    pub fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({"threadId": 1}));
        self.event("stopped");
        let top = self.frames().remove(0);
        self.comment_at(&top)
    }

    #[track_caller]
    pub fn goes(&mut self, command: &str, stops: &[&str]) {
        assert_eq!(Vec::from_iter(stops.iter().map(|_| self.go(command))), stops);
    }

    /// Gives the exit status.
    #[track_caller]
    pub fn finish(&mut self, command: &str) -> i64 {
        self.ask(command, json!({"threadId": 1}));
        let status = self.event("exited")["exitCode"].as_i64().unwrap();
        self.event("terminated");
        status
    }

    /// In the innermost frame. An error is given after a `!`.
    pub fn evaluate(&mut self, expression: &str) -> String {
        let response = self.request("evaluate", json!({"expression": expression, "frameId": 1, "context": "repl"}));
        response["body"]["result"]
            .as_str()
            .map_or_else(|| format!("! {}", response["message"].as_str().unwrap()), String::from)
    }

    /// The reference at the end of a way that starts with a scope.
    #[track_caller]
    pub fn open(&mut self, frame: u32, way: &[&str]) -> Value {
        let (mut children, mut reference) =
            (self.ask("scopes", json!({"frameId": frame}))["scopes"].clone(), Value::Null);
        for name in way {
            let child = children.as_array().unwrap().iter().find(|child| child["name"] == *name);
            reference = child.unwrap_or_else(|| panic!("no `{name}` in {children}"))["variablesReference"].clone();
            children = self.ask("variables", json!({"variablesReference": reference}))["variables"].clone();
        }
        reference
    }

    #[track_caller]
    pub fn variables(&mut self, frame: u32, way: &[&str]) -> Vec<String> {
        let reference = self.open(frame, way);
        let variables = self.ask("variables", json!({"variablesReference": reference}));
        let shown = |variable: &Value| {
            format!("{} = {}", variable["name"].as_str().unwrap(), variable["value"].as_str().unwrap())
        };
        variables["variables"].as_array().unwrap().iter().map(shown).collect()
    }
}

impl Drop for Client {
    /// The end of its input ends the adapter, and that what it has launched.
    fn drop(&mut self) {
        self.output = Box::new(std::io::sink());
        self.adapter.iter_mut().for_each(|adapter| _ = adapter.wait());
    }
}
