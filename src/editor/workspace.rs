//! The project's files: which there are, and the only code by which the editor reads or writes one.

use super::drafts::{Drafts, version_of};
use super::program::Program;
use super::transit::from_text;
use super::versions::{has_markers, merge_from_git};
use crate::document::Document;
use crate::files::{self, Found, is_same_file};
use crate::format::in_the_manner_of;
use crate::limits::MAX_GRAPH_BYTES;
use crate::project::Project;
use crate::project::text_file::TextFile;
use crate::source::{SourceFile, Sources, is_graph, without_carriage_returns};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub(super) struct Workspace {
    /// A project's file, a folder or one script. All paths here are absolute.
    pub target: PathBuf,
    pub root: PathBuf,
    pub drafts: Drafts,
    /// The file that was named, if one was.
    first: Option<String>,
    found: Found,
    saved: Sources,
    /// It changes with any file's time or size.
    stamp: u64,
    /// Why the files could not be listed or read the last time.
    trouble: Option<String>,
    checked: Option<(u64, Arc<Program>)>,
}

/// What comes of a save.
pub(super) enum Saved {
    As(String),
    /// Nothing was written, since the file is no longer what the edits began from. `None` if it is gone.
    Stale(Option<String>),
}

impl Workspace {
    /// A script stands for its project, if it has one.
    pub fn open(path: &Path) -> Result<Workspace, String> {
        let path = path.canonicalize().map_err(|error| files::cannot_read(path, &error).0)?;
        let first = Some(path.clone()).filter(|path| path.is_file() && Project::file_at(path).is_none());
        if first.as_ref().is_some_and(|file| !files::is_script(file)) {
            return Err(format!("`{}` is no script, graph, folder or project", path.display()));
        }
        let holds_it = |project: &PathBuf| {
            files::find(&[project])
                .is_ok_and(|found| found.files.iter().chain(&found.folders).any(|own| is_same_file(own, &path)))
        };
        let around = Project::around(if path.is_dir() { &path } else { files::folder_of(&path) });
        let around = around.and_then(|project| project.canonicalize().ok()).filter(holds_it);
        let target = Project::file_at(&path).or(around).unwrap_or(path);
        let root = if target.is_dir() { &target } else { files::folder_of(&target) }.to_owned();
        let found = files::find_any(&[&target], true).map_err(|error| error.0)?;
        let (drafts, saved) = (Drafts::read(&root), Sources::new());
        let workspace =
            Workspace { target, root, drafts, first: None, found, saved, stamp: 0, trouble: None, checked: None };
        Ok(Workspace { first: first.and_then(|first| workspace.real_paths().remove(&first)), ..workspace })
    }

    pub fn id(&self) -> u64 {
        twox_hash::XxHash3_64::oneshot(self.target.as_os_str().as_encoded_bytes())
    }

    /// Reads again what has changed.
    pub fn refresh(&mut self) {
        let read = files::find_any(&[&self.target], true).and_then(|found| {
            let mut hasher = DefaultHasher::new();
            for path in found.inputs() {
                (path, path.metadata().ok().map(|about| (about.modified().ok(), about.len()))).hash(&mut hasher);
            }
            self.found = found;
            if self.stamp != hasher.finish() {
                (self.saved, self.stamp) = (self.found.read_again(&self.saved)?, hasher.finish());
            }
            Ok(())
        });
        self.trouble = read.err().map(|error| error.0);
    }

    pub fn describe(&self) -> Value {
        let hashes: HashMap<String, u64> =
            self.saved.files.iter().map(|file| (self.name_of(file.name.as_ref()), file.text_hash)).collect();
        let file = |name: &String| {
            let saved = hashes.get(name).map(|hash| format!("{hash:016x}"));
            json!({"path": name, "saved": saved, "draft": self.drafts.version(name)})
        };
        let folders = self.found.folders.iter().filter(|folder| self.holds_sources(folder));
        json!({
            "id": format!("{:016x}", self.id()),
            "name": self.root.file_name().unwrap_or_default().to_string_lossy(),
            "main": self.main(),
            "stamp": format!("{:016x}", self.state()),
            "files": Value::from_iter(self.names().iter().map(file)),
            "folders": Value::from_iter(folders.map(|folder| self.name_of(folder))),
            "first": self.first,
            "trouble": self.trouble.iter().chain(self.drafts.unreadable.first()).next(),
        })
    }

    /// What the page calls a file.
    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The names of the files, by where their paths really lead, as a game gives them.
    pub fn real_paths(&self) -> HashMap<PathBuf, String> {
        self.found.files.iter().filter_map(|file| Some((file.canonicalize().ok()?, self.name_of(file)))).collect()
    }

    /// A script of the project, or a graph that would be one if it were there. Any other name is refused.
    pub fn path_of(&self, name: &str) -> Result<PathBuf, String> {
        if let Some(known) = self.found.files.iter().find(|file| self.name_of(file) == name) {
            return Ok(known.clone());
        }
        let is_plain =
            |part: Component<'_>| matches!(part, Component::Normal(word) if !word.to_string_lossy().starts_with('.'));
        let path = self.root.join(name);
        let is_below = |folder: &PathBuf| path.strip_prefix(folder).is_ok_and(|rest| rest.components().all(is_plain));
        let fits = path == self.target
            || self.found.folders.iter().any(|folder| self.holds_sources(folder) && is_below(folder));
        (fits && is_graph(&path) && self.name_of(&path) == name && !name.contains(char::is_control))
            .then_some(path.clone())
            .ok_or_else(|| {
                format!("`{name}` is no script of this project, and no `.cwg` file in one of its source folders")
            })
    }

    pub fn saved_file(&self, name: &str) -> Option<&SourceFile> {
        self.saved.files.iter().find(|file| self.name_of(file.name.as_ref()) == name)
    }

    /// The saved files, with the drafts in their places.
    pub fn program(&mut self) -> Arc<Program> {
        self.refresh();
        let state = self.state();
        if let Some((_, program)) = self.checked.as_ref().filter(|(checked, _)| *checked == state) {
            return program.clone();
        }
        let mut sources = self.saved.clone();
        for (number, file) in
            self.saved.files.iter().enumerate().filter(|(_, file)| file.graph.is_none() && has_markers(&file.text))
        {
            merge_from_git(file.name.as_ref())
                .iter()
                .for_each(|merged| sources.put(number, Sources::new().add(&file.name, merged.to_text())));
        }
        for (name, path) in self.drafts.paths().filter_map(|name| Some((name, self.path_of(name).ok()?))) {
            let (path, text) = (path.display().to_string(), self.drafts.get(name).map_or("", |draft| &draft.text));
            let number = sources.files.iter().position(|file| file.name == path).unwrap_or(sources.files.len());
            sources.put(number, Sources::new().add(&path, text));
        }
        self.checked.insert((state, Arc::new(Program::check(sources)))).1.clone()
    }

    /// Notes unsaved work, or that there is none any more.
    pub fn keep(&mut self, name: &str, base: String, document: &Document) -> Result<Value, String> {
        self.graph_path(name)?;
        let is_current = self.saved_file(name).is_some_and(|saved| *saved.text == base);
        let mut trouble = None;
        match is_current && from_text(&base).is_ok_and(|base| base == *document) {
            true => self.drafts.forget(name),
            false => trouble = self.drafts.keep(name, base, document.to_text()).err(),
        }
        Ok(json!({"draft": self.drafts.version(name), "trouble": trouble}))
    }

    /// `expected` is the version on disk that may be replaced, or `None` for no file. The file keeps its encoding and line ends.
    pub fn save(&mut self, name: &str, document: &Document, expected: Option<&str>) -> Result<Saved, String> {
        let (path, text) = (self.graph_path(name)?, document.to_text());
        let old = match path.metadata() {
            Ok(about) if about.permissions().readonly() => {
                return Err(format!("`{name}` is read-only; check it out first"));
            }
            Ok(_) => Some(self.read(name)?),
            Err(_) => None,
        };
        let found = old.as_ref().map(|old| version_of(&without_carriage_returns(&old.text)));
        if found.as_deref() != expected {
            return Ok(Saved::Stale(found));
        }
        let bytes = old.map_or_else(|| text.clone().into(), |old| old.encode(&in_the_manner_of(&old.text, &text)));
        if bytes.len() > MAX_GRAPH_BYTES {
            return Err(crate::format::too_large(MAX_GRAPH_BYTES));
        }
        files::write_atomically(&path, &bytes, false).map_err(|error| error.0)?;
        self.drafts.forget(name);
        // Some file systems keep times too coarsely to tell this save from the last.
        self.stamp = 0;
        self.refresh();
        Ok(Saved::As(text))
    }

    pub fn read(&self, name: &str) -> Result<TextFile, String> {
        let bytes = files::read(&self.path_of(name)?).map_err(|error| error.0)?;
        TextFile::decode(&bytes, MAX_GRAPH_BYTES).map_err(|problem| format!("{name}:{problem}"))
    }

    pub fn main(&self) -> &str {
        self.found.project.as_ref().and_then(|project| project.main.as_deref()).unwrap_or("Main")
    }

    fn graph_path(&self, name: &str) -> Result<PathBuf, String> {
        Some(self.path_of(name)?)
            .filter(|path| is_graph(path))
            .ok_or_else(|| format!("`{name}` is text, which the editor only shows"))
    }

    /// With those that are gone but have unsaved work.
    fn names(&self) -> Vec<String> {
        let drafted = self.drafts.paths().filter(|name| self.path_of(name).is_ok()).map(String::from);
        let mut names = Vec::from_iter(self.found.files.iter().map(|file| self.name_of(file)).chain(drafted));
        names.sort();
        names.dedup();
        names
    }

    /// The other folders were searched for scenes.
    fn holds_sources(&self, folder: &Path) -> bool {
        self.found
            .project
            .as_ref()
            .is_none_or(|project| project.sources.iter().any(|source| folder.starts_with(source)))
    }

    fn state(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.drafts.paths().for_each(|name| (name, self.drafts.version(name)).hash(&mut hasher));
        hasher.finish() ^ self.stamp
    }
}
