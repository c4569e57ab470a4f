//! Hearing from the system that files may have changed, and waiting until whoever writes them has finished.

use crate::files::{self, Found};
use notify::event::{AccessKind, AccessMode, CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

/// How long files must be left alone. Only Linux says when one is closed.
const QUIET: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 5 } else { 50 });
/// The same, while one is open for writing, or has just vanished.
const PATIENCE: Duration = Duration::from_millis(500);
/// How often files are read if the system cannot say when they change.
const POLLING: Duration = Duration::from_millis(250);

pub(super) enum Signal {
    Event(Event),
    Stop,
}

/// It watches folders and not files, since a file that is saved by renaming is another file.
pub(super) struct Changes {
    system: Option<RecommendedWatcher>,
    signals: Receiver<Signal>,
    folders: HashSet<PathBuf>,
    /// Of the files that count whatever their extension.
    names: HashSet<OsString>,
    has_scenes: bool,
    unclosed: HashSet<PathBuf>,
}

impl Changes {
    pub fn new(paths: &[PathBuf]) -> (Changes, Sender<Signal>) {
        let (sender, signals) = mpsc::channel();
        let events = sender.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading the files is an event too.
            let event = event.unwrap_or_default();
            if !matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write)) {
                _ = events.send(Signal::Event(event));
            }
        });
        let names = paths.iter().filter_map(|path| Some(path.file_name()?.into())).collect();
        (
            Changes {
                system: system.ok(),
                signals,
                folders: HashSet::new(),
                names,
                has_scenes: false,
                unclosed: HashSet::new(),
            },
            sender,
        )
    }

    /// Says whether any of its folders was not watched yet.
    pub fn follow(&mut self, found: &Found) -> bool {
        let named = found.project.iter().flat_map(|project| project.sources.iter().chain([&project.file]));
        self.names.extend(found.linked.iter().chain(named).filter_map(|path| Some(path.file_name()?.into())));
        self.has_scenes = found.project.as_ref().is_some_and(|project| !project.scenes.is_empty());
        let parents = found.inputs().chain(&found.linked).map(|file| files::folder_of(file));
        let folders: HashSet<&Path> = found.folders.iter().map(PathBuf::as_path).chain(parents).collect();
        let mut has_new = false;
        for folder in folders.into_iter().filter_map(|folder| std::path::absolute(folder).ok()) {
            if self.folders.insert(folder.clone()) {
                has_new = true;
                self.system.take_if(|system| system.watch(&folder, RecursiveMode::NonRecursive).is_err());
            }
        }
        has_new
    }

    /// Waits for a change to begin and end. `None` once it is told to stop.
    pub fn wait(&mut self, must_poll: bool) -> Option<()> {
        let longest = if must_poll || self.system.is_none() { POLLING } else { Duration::MAX };
        if self.hears_within(longest)? { self.settle() } else { Some(()) }
    }

    /// Says whether a change has begun since the last wait, and waits for its end.
    pub fn came_meanwhile(&mut self, is_expected: bool) -> Option<bool> {
        let has_come = self.hears_within(if is_expected { PATIENCE } else { Duration::ZERO })?;
        if has_come { self.settle().map(|()| true) } else { Some(false) }
    }

    fn settle(&mut self) -> Option<()> {
        while self.hears_within(if self.unclosed.is_empty() { QUIET } else { PATIENCE })? {}
        self.unclosed.clear();
        Some(())
    }

    fn hears_within(&mut self, longest: Duration) -> Option<bool> {
        let start = std::time::Instant::now();
        loop {
            match self.signals.recv_timeout(longest.saturating_sub(start.elapsed())) {
                Ok(Signal::Event(event)) if self.matters(&event) => return Some(true),
                Ok(Signal::Event(_)) => {}
                Err(RecvTimeoutError::Timeout) => return Some(false),
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn matters(&mut self, event: &Event) -> bool {
        let mut matters = event.paths.is_empty();
        for path in &event.paths {
            // A folder that is made again has to be watched again.
            let is_gone = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
            if is_gone && self.folders.contains(path) {
                self.folders.retain(|folder| !folder.starts_with(path));
                matters = true;
            }
            let is_input = files::is_script(path) || self.has_scenes && crate::project::is_scene(path);
            if !is_input && path.file_name().is_none_or(|name| !self.names.contains(name)) {
                matters |= path.is_dir();
                continue;
            }
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) | EventKind::Create(CreateKind::File)
                    if cfg!(target_os = "linux") =>
                {
                    _ = self.unclosed.insert(path.clone())
                }
                EventKind::Modify(ModifyKind::Metadata(_)) => {}
                _ => _ = self.unclosed.remove(path),
            }
            matters = true;
        }
        matters
    }
}
