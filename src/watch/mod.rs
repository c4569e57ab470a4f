//! Compiling on a thread of its own whenever files change.

mod changes;

use crate::compile::Error;
use crate::files;
use crate::recompile::{Build, Recompiler};
use crate::source::Sources;
use changes::{Changes, Signal};
use cuewire_runtime::Program;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

/// Compiles scripts at once and after each change, off the game's thread, and only what the change affects.
///
/// ```no_run
/// use cuewire::runtime::{Config, World};
///
/// let mut watcher = cuewire::Watcher::new(&["scripts"])?;
/// let mut world = World::new(&Config::default(), ())?;
/// let library = world.load(watcher.wait().program()?)?;
/// loop {
///     if let Some(build) = watcher.take() {
///         match build.program().map(|program| world.reload(library, program)) {
///             Ok(Ok(changes)) => changes.iter().for_each(|change| println!("{change}")),
///             Ok(Err(refusal)) => eprintln!("{refusal}"),
///             Err(errors) => eprintln!("{errors}"),
///         }
///     }
///     world.frame(1.0 / 60.0)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Watcher {
    builds: Receiver<Build>,
    ready: VecDeque<Build>,
    signals: Sender<Signal>,
    thread: Option<JoinHandle<()>>,
}

pub(crate) type Compiler = Box<dyn FnMut(Sources) -> Build + Send>;

/// What the paths held at some time.
enum Contents {
    Scripts(Sources),
    Library(Vec<u8>),
    Unreadable(Error),
}

impl Watcher {
    /// The paths are script files, folders or a project, as for [`Sources::read`]; or one built library, which is opened each time
    /// that it is rebuilt.
    pub fn new(paths: &[impl AsRef<Path>]) -> Result<Watcher, Error> {
        let mut recompiler = Recompiler::new();
        Watcher::with(paths, Box::new(move |sources| recompiler.compile(sources)))
    }

    pub(crate) fn with(paths: &[impl AsRef<Path>], compiler: Compiler) -> Result<Watcher, Error> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().into()).collect();
        if paths.is_empty() || paths.len() > 1 && paths.iter().any(|path| files::is_built(path)) {
            return Err(Error("a watcher takes script files and folders, or one built library".into()));
        }
        paths
            .iter()
            .try_for_each(|path| path.metadata().map(drop).map_err(|cause| files::cannot_read(path, &cause)))?;
        let ((changes, signals), (sender, builds)) = (Changes::new(&paths), mpsc::channel());
        let thread = thread::Builder::new()
            .name("cuewire watcher".into())
            .spawn(move || _ = watch(&paths, changes, compiler, &sender));
        let thread = thread.map_err(|cause| Error(format!("cannot start a thread to compile on: {cause}")))?;
        Ok(Watcher { builds, ready: VecDeque::new(), signals, thread: Some(thread) })
    }

    /// The next build, if one is ready. It never waits. One that a later program has overtaken is left out.
    pub fn take(&mut self) -> Option<Build> {
        for build in self.builds.try_iter() {
            self.ready.retain(|earlier| earlier.program().is_ok() && build.program().is_err());
            self.ready.push_back(build);
        }
        self.ready.pop_front()
    }

    /// Waits for the next build.
    pub fn wait(&mut self) -> Build {
        let has_stopped =
            || Build::without_sources(Err(Error("this is a bug in Cuewire: the watcher has stopped".into())));
        self.take().or_else(|| self.builds.recv().ok()).unwrap_or_else(has_stopped)
    }
}

/// It waits for a compile that has begun.
impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Stop);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// `None` once it is told to stop.
fn watch(paths: &[PathBuf], mut changes: Changes, mut compiler: Compiler, builds: &Sender<Build>) -> Option<()> {
    let (mut last, mut has_waited) = (None::<Contents>, false);
    loop {
        let contents = Contents::read(paths, last.as_ref(), &mut changes);
        let may_be_half_saved = !has_waited && last.as_ref().is_some_and(|last| contents.lacks_some_of(last));
        has_waited = may_be_half_saved;
        if changes.came_meanwhile(may_be_half_saved)? || may_be_half_saved {
            continue;
        }
        if last.as_ref().is_none_or(|last| last.hash() != contents.hash()) {
            let build = match &contents {
                Contents::Scripts(sources) => compiler(sources.clone()),
                Contents::Library(bytes) => Build::without_sources(open_a_copy(&paths[0], bytes)),
                Contents::Unreadable(error) => Build::without_sources(Err(error.clone())),
            };
            builds.send(build).ok()?;
        }
        changes.wait(matches!(last.insert(contents), Contents::Unreadable(_)))?;
    }
}

/// Shows `visit` a project now and after each change, for ever.
pub(crate) fn watch_project(file: &Path, visit: &mut dyn FnMut(Result<files::Found, Error>)) {
    let paths = [file.to_owned()];
    let (mut changes, _signals) = Changes::new(&paths);
    loop {
        let found = find_watched(&paths, &mut changes);
        let must_poll = found.is_err();
        visit(found);
        changes.wait(must_poll);
    }
}

/// Each folder is watched before anything in it is read, so no change is missed.
fn find_watched(paths: &[PathBuf], changes: &mut Changes) -> Result<files::Found, Error> {
    let mut found = files::find(paths)?;
    while changes.follow(&found) {
        found = files::find(paths)?;
    }
    Ok(found)
}

impl Contents {
    fn read(paths: &[PathBuf], last: Option<&Contents>, changes: &mut Changes) -> Contents {
        let contents = find_watched(paths, changes).and_then(|found| match last {
            _ if files::is_built(&paths[0]) => files::read(&paths[0]).map(Contents::Library),
            Some(Contents::Scripts(before)) => found.read_again(before).map(Contents::Scripts),
            _ => found.read().map(Contents::Scripts),
        });
        contents.unwrap_or_else(Contents::Unreadable)
    }

    fn hash(&self) -> u64 {
        use crate::link::identity::hash;
        match self {
            Contents::Scripts(sources) => {
                let problems = Vec::from_iter(sources.problems.iter().map(|problem| problem.message()));
                let texts = Vec::from_iter(sources.files.iter().map(|file| (&file.name, file.text_hash)));
                hash(&(texts, problems, sources.assets.as_ref().map(|assets| assets.revision)))
            }
            Contents::Library(bytes) => hash(bytes),
            Contents::Unreadable(error) => hash(&error.0),
        }
    }

    /// An editor may remove or empty a file before it writes it again.
    fn lacks_some_of(&self, before: &Contents) -> bool {
        let filled = |contents: &Contents| match contents {
            Contents::Scripts(sources) => {
                let scenes = sources.assets.as_ref().map_or(0, |assets| assets.scenes.len());
                scenes + sources.files.iter().filter(|file| !file.text.is_empty()).count()
            }
            Contents::Library(bytes) => usize::from(!bytes.is_empty()),
            Contents::Unreadable(_) => 0,
        };
        filled(self) < filled(before)
    }
}

/// The file itself stays free to be written over.
fn open_a_copy(path: &Path, bytes: &[u8]) -> Result<Program, Error> {
    let cannot_copy =
        |cause: std::io::Error| Error(format!("cannot make a copy of `{}` to load: {cause}", path.display()));
    let folder = tempfile::tempdir().map_err(cannot_copy)?;
    let copy = folder.path().join(path.file_name().unwrap_or_default());
    std::fs::write(&copy, bytes).map_err(cannot_copy)?;
    Program::open(&copy)
        .map_err(|error| Error(error.to_string().replace(&*copy.to_string_lossy(), &path.to_string_lossy())))
}
