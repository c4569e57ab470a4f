//! The game that the editor runs or is attached to. The server is its debugger's one client, so that it outlives a page
//! and all tabs see the same.

mod connection;
mod state;

use super::requests::Arguments;
use super::{Editor, locked};
use crate::debug::discovery;
use connection::Connection;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What a page may ask of the debugger directly. None of these names a file or starts a process.
const PASSED_ON: [&str; 10] =
    ["continue", "next", "stepIn", "stepOut", "pause", "stackTrace", "scopes", "variables", "pins", "evaluate"];
/// How long a file is watched after a page last showed it.
const WATCHED_FOR: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Games {
    /// The latest. Its output and recording stay after it has ended.
    game: Option<Arc<Connection>>,
    started: u64,
    breakpoints: Vec<Breakpoint>,
    /// The texts that have had breakpoints.
    marked: BTreeSet<PathBuf>,
    watched: BTreeMap<String, Instant>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Breakpoint {
    path: String,
    node: String,
    /// For a node of a text.
    line: Option<u32>,
    column: Option<u32>,
    condition: Option<String>,
}

pub(super) fn answer(editor: &Editor, name: &str, arguments: &mut Arguments) -> Result<Value, String> {
    if PASSED_ON.contains(&name) {
        let game = locked(&editor.games).game.clone().ok_or("no game is running")?;
        return game.ask(name, arguments.0.take());
    }
    // Polling must not wait for a long check, so only the others take the workspace.
    let files = || locked(&editor.workspace).real_paths();
    match name {
        "poll" => return Ok(locked(&editor.games).poll(arguments)),
        "list" => {
            let games = discovery::folder().map(|folder| discovery::games_in(&folder)).unwrap_or_default();
            return Ok(games
                .iter()
                .map(|game| json!({"program": game.program, "process": game.process, "port": game.port}))
                .collect());
        }
        "start" => {
            let files = files();
            let target = locked(&editor.workspace).target.clone();
            locked(&editor.games).start(target, files, arguments)?;
        }
        "breakpoints" => {
            let (given, files) = (serde_json::from_value(arguments.0["breakpoints"].take()), files());
            let games = &mut *locked(&editor.games);
            games.breakpoints = given.map_err(|error| format!("these are no breakpoints: {error}"))?;
            games.game.iter().for_each(|game| game.state().files.clone_from(&files));
            games.send_breakpoints();
        }
        "files" => {
            let files = files();
            locked(&editor.games).game.iter().for_each(|game| game.state().files.clone_from(&files));
        }
        "stop" => locked(&editor.games).game.iter().for_each(|game| game.end()),
        _ => return Err(format!("`{name}` is no request about a game")),
    }
    Ok(json!({}))
}

impl Games {
    /// Its output as text, and the file of its recording.
    pub fn evidence(&self) -> (String, Option<PathBuf>) {
        self.game.as_ref().map_or_else(Default::default, |game| (game.state().output(), Some(game.recording())))
    }

    /// With a `port`, it attaches to that game of this user's.
    fn start(&mut self, target: PathBuf, files: HashMap<PathBuf, String>, arguments: &Arguments) -> Result<(), String> {
        self.game.take().iter().for_each(|game| game.end());
        let port = arguments.0["port"].as_u64();
        let game = self.game.insert(Arc::new(Connection::open(files, port.is_some())?)).clone();
        let recording = game.recording().to_string_lossy().into_owned();
        game.send("initialize", json!({"adapterID": "cuewire"}));
        if port.is_some() {
            game.send("attach", json!({"port": port}));
            game.send("record", json!({"path": recording}));
        } else {
            let option = if arguments.0["has_level"] == true { "spawn" } else { "main" };
            let main = arguments.0["script"].as_str().map(|script| format!("--{option}={script}"));
            let options = ["--watch".into(), "--message-format=json".into(), format!("--record={recording}")];
            let args = Vec::from_iter(options.into_iter().chain(main));
            game.send("launch", json!({"program": target.to_string_lossy(), "args": args}));
        }
        (self.started, self.marked) = (self.started + 1, BTreeSet::new());
        game.ask_for_live(&[], &Value::Null);
        self.send_breakpoints();
        let filters = Vec::from_iter((arguments.0["stops_at_faults"] == true).then_some("faults"));
        game.send("setExceptionBreakpoints", json!({"filters": filters}));
        game.send("configurationDone", json!({}));
        Ok(())
    }

    fn send_breakpoints(&mut self) {
        let Some(game) = &self.game else { return };
        let (mut by_name, mut by_line) =
            (Vec::new(), BTreeMap::from_iter(self.marked.iter().map(|path| (path.clone(), Vec::new()))));
        for Breakpoint { path, node, line, column, condition } in &self.breakpoints {
            let Some(real) = game.state().real_path(path) else { continue };
            match line {
                Some(line) => by_line
                    .entry(real)
                    .or_default()
                    .push(json!({"line": line, "column": column, "condition": condition})),
                None => {
                    by_name.push(json!({"name": format!("node {node} in {}", real.display()), "condition": condition}))
                }
            }
        }
        game.send("setFunctionBreakpoints", json!({"breakpoints": by_name}));
        for (path, breakpoints) in by_line {
            game.send(
                "setBreakpoints",
                json!({"source": {"path": path.to_string_lossy()}, "breakpoints": breakpoints}),
            );
            self.marked.insert(path);
        }
    }

    /// It gives what the game last said, and asks it again, so it never waits for a game that runs no frames.
    fn poll(&mut self, arguments: &Arguments) -> Value {
        self.watched.extend(arguments.texts("paths").into_iter().map(|path| (path, Instant::now())));
        self.watched.retain(|_, since| since.elapsed() < WATCHED_FOR);
        let mut answer = self.game.as_ref().map_or(json!({"status": "none", "log": [], "logged": 0}), |game| {
            game.ask_for_live(&Vec::from_iter(self.watched.keys()), &arguments.0["instance"]);
            let known = arguments.0["logged"].as_u64().filter(|_| arguments.0["run"] == self.started);
            game.state().describe(known.unwrap_or(0))
        });
        (answer["run"], answer["breakpoints"]) = (self.started.into(), json!(self.breakpoints));
        answer
    }
}
