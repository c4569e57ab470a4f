//! A `cuewire dap` of the editor's own. If the editor dies its input ends, and it ends a game that it launched.

use super::state::State;
use crate::debug::wire;
use crate::editor::locked;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::Duration;

/// A game serves requests only while it runs frames.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Connection {
    /// With how many requests it has been sent.
    adapter: Mutex<(Child, u64)>,
    state: Arc<Mutex<State>>,
    folder: tempfile::TempDir,
}

impl Connection {
    pub fn open(files: HashMap<PathBuf, String>, is_attached: bool) -> Result<Connection, String> {
        let failed = |error: std::io::Error| format!("cannot start the debugger: {error}");
        let (folder, mut command) =
            (tempfile::tempdir().map_err(failed)?, Command::new(std::env::current_exe().map_err(failed)?));
        let mut child = command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(failed)?;
        let state = Arc::new(Mutex::new(State::new(files, is_attached)));
        let (heard, mut input) =
            (state.clone(), BufReader::new(child.stdout.take().ok_or("the debugger has no output")?));
        std::thread::spawn(move || {
            std::iter::from_fn(|| wire::read_trusted(&mut input).ok()?)
                .for_each(|message| locked(&heard).hear(message));
            locked(&heard).end();
        });
        Ok(Connection { adapter: Mutex::new((child, 0)), state, folder })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    pub fn recording(&self) -> PathBuf {
        self.folder.path().join("recording.cwr")
    }

    /// A failure goes to the output.
    pub fn send(&self, command: &str, arguments: Value) {
        self.send_with(command, arguments, |_| {});
    }

    pub fn ask(&self, command: &str, arguments: Value) -> Result<Value, String> {
        let (sender, answer) = mpsc::channel();
        self.send_with(command, arguments, |number| self.state().expect(number, sender));
        answer.recv_timeout(PATIENCE).unwrap_or_else(|error| match error {
            mpsc::RecvTimeoutError::Timeout => Err("the game runs no frames, so it will answer when it does".into()),
            mpsc::RecvTimeoutError::Disconnected => Err("the game has ended".into()),
        })
    }

    pub fn ask_for_live(&self, paths: &[&String], instance: &Value) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.awaits_live, true) {
            let real = paths.iter().filter_map(|path| state.real_path(path));
            let sources = Value::from_iter(real.map(|path| json!({"path": path.to_string_lossy()})));
            drop(state);
            self.send("live", json!({"sources": sources, "instance": instance}));
        }
    }

    /// A launched game ends, and an attached one goes on.
    pub fn end(&self) {
        let child = &mut locked(&self.adapter).0;
        drop(child.stdin.take());
        _ = child.wait();
        self.state().end();
    }

    fn send_with(&self, command: &str, arguments: Value, numbered: impl FnOnce(u64)) {
        let (child, sent) = &mut *locked(&self.adapter);
        let Some(input) = &mut child.stdin else { return };
        *sent += 1;
        numbered(*sent);
        _ = wire::write(input, &json!({"seq": sent, "type": "request", "command": command, "arguments": arguments}));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.end();
    }
}
