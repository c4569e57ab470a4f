//! The command while it runs, for as long as a test wants.

use super::CUEWIRE;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Running {
    child: Child,
    lines: Receiver<String>,
    pub seen: Vec<String>,
}

impl Running {
    pub fn new(folder: &Path, args: &[&str]) -> Running {
        Running::of(Command::new(CUEWIRE).current_dir(folder).args(args))
    }

    pub fn of(command: &mut Command) -> Running {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let child = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Running { child, lines, seen: Vec::new() }
    }

    #[track_caller]
    pub fn says(&mut self, words: &str) {
        let deadline = Instant::now() + PATIENCE;
        while let Ok(line) = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            if self.seen.push_mut(line).contains(words) {
                return;
            }
        }
        panic!("it never said `{words}`: {:#?}", std::collections::BTreeSet::from_iter(&self.seen));
    }

    pub fn interrupt(&mut self) -> Option<i32> {
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", self.child.id())]).status().unwrap().success());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
    }
}
