//! Finding and reading the files of a program, and writing what is made of them.

use crate::compile::Error;
use crate::limits::{MAX_GRAPH_BYTES, MAX_STORED_BYTES};
use crate::project::Project;
use crate::project::scan::SceneName;
use crate::source::{Sources, is_graph};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use walkdir::WalkDir;

impl Sources {
    /// Reads files, and the `.cw` and `.cwg` files in folders at any depth, in the byte order of their paths.
    ///
    /// A `cuewire.toml`, or a folder that has one, stands for that project's sources, and its scenes are scanned.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Sources, Error> {
        find(paths)?.read()
    }
}

/// The script files of a program, each once and in program order, and the folders that were searched for them.
pub(crate) struct Found {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Where the files that are symbolic links lead.
    pub linked: Vec<PathBuf>,
    pub project: Option<Project>,
    pub scenes: Vec<SceneName>,
}

pub(crate) fn find(paths: &[impl AsRef<Path>]) -> Result<Found, Error> {
    find_any(paths, false)
}

pub(crate) fn find_any(paths: &[impl AsRef<Path>], may_be_empty: bool) -> Result<Found, Error> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let (project, others) =
        (Project::among(paths)?, paths.iter().map(AsRef::as_ref).filter(|path| Project::file_at(path).is_none()));
    for path in others.chain(project.iter().flat_map(|project| &project.sources).map(PathBuf::as_path)) {
        if !fs::metadata(path).map_err(|error| cannot_read(path, &error))?.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let scripts = files_in(path, is_script, &mut folders)?;
        if scripts.is_empty() && !may_be_empty {
            return Err(Error(format!("there are no `.cw` or `.cwg` files in the folder `{}`", path.display())));
        }
        files.extend(scripts);
    }
    let scenes = project.as_ref().map_or(Ok(Vec::new()), |project| project.find_scenes(&mut folders))?;
    // `./b.cw` is the same path as `b.cw`, and the order must not depend on the system's separator.
    files.sort_by_cached_key(|path| {
        let bytes = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes().iter();
        bytes.map(|&byte| if std::path::is_separator(byte.into()) { b'/' } else { byte }).collect::<Vec<u8>>()
    });
    let (mut seen, mut linked, mut real_folders) = (HashSet::new(), Vec::new(), HashMap::<PathBuf, PathBuf>::new());
    let real = |path: &Path| fs::canonicalize(path).unwrap_or(path.into());
    // Finding the real path of every file would take most of a reload's time.
    files.retain(|path| match path.file_name().filter(|_| !path.is_symlink()) {
        Some(name) => {
            seen.insert(real_folders.entry(folder_of(path).into()).or_insert_with(|| real(folder_of(path))).join(name))
        }
        None => seen.insert(linked.push_mut(real(path)).clone()),
    });
    linked.extend(scenes.iter().filter(|scene| scene.path.is_symlink()).map(|scene| real(&scene.path)));
    Ok(Found { files, folders, linked, project, scenes })
}

impl Found {
    pub fn read(&self) -> Result<Sources, Error> {
        self.read_again(&Sources::new())
    }

    pub fn read_again(&self, before: &Sources) -> Result<Sources, Error> {
        let known: HashMap<&str, _> =
            before.files.iter().filter(|_| before.problems.is_empty()).map(|file| (&*file.name, file)).collect();
        let mut sources = Sources::new();
        for (name, path) in self.files.iter().map(|path| (path.display().to_string(), path)) {
            sources.add_unless_known(&name, &read(path)?, is_graph(path), known.get(&*name).copied());
        }
        sources.files.iter_mut().zip(self.portable_names()).for_each(|(file, name)| file.portable_name = name);
        if let Some(project) = self.project.as_ref().filter(|project| !project.scenes.is_empty()) {
            project.add_assets(&self.scenes, &mut sources, before)?;
        }
        Ok(sources)
    }

    /// Every file that the program is made from.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let scenes = self.scenes.iter().map(|scene| &scene.path);
        self.files.iter().chain(self.project.iter().map(|project| &project.file)).chain(scenes)
    }

    fn portable_names(&self) -> Vec<String> {
        fn parts(path: &Path) -> Vec<Cow<'_, str>> {
            let mut parts = Vec::new();
            for part in path.components() {
                match part {
                    Component::ParentDir => _ = parts.pop(),
                    part => parts.push(part.as_os_str().to_string_lossy()),
                }
            }
            parts
        }
        let absolute = Vec::from_iter(self.files.iter().map(|path| std::path::absolute(path).unwrap_or(path.clone())));
        let paths = Vec::from_iter(absolute.iter().map(|path| parts(path)));
        let is_shared =
            |depth: &usize| paths.iter().all(|path| depth + 1 < path.len() && path[*depth] == paths[0][*depth]);
        let shared = (0..paths.first().map_or(0, Vec::len)).take_while(is_shared).count();
        paths.iter().map(|path| path[shared..].join("/")).collect()
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    // One byte past the largest limit is enough to refuse the file.
    const MOST: u64 = MAX_GRAPH_BYTES as u64 + 1;
    let read = |file: File| {
        // With no room made, a small file takes eight calls to read, and a reload reads every file.
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MOST) as usize + 1);
        file.take(MOST).read_to_end(&mut bytes).map(|_| bytes)
    };
    File::open(path).and_then(read).map_err(|error| cannot_read(path, &error))
}

/// A save game or a recording.
pub(crate) fn read_stored(path: &Path) -> Result<Vec<u8>, Error> {
    let refuse = |why: String| Err(Error(format!("cannot read `{}`: {why}", path.display())));
    match fs::metadata(path).map_err(|error| cannot_read(path, &error))? {
        found if !found.is_file() => refuse("it is not a file".into()),
        found if found.len() > MAX_STORED_BYTES => {
            refuse(format!("it is larger than the limit of {} GiB", MAX_STORED_BYTES >> 30))
        }
        _ => fs::read(path).map_err(|error| cannot_read(path, &error)),
    }
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Writes a file whole or not at all. A game that has the old one loaded keeps it.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8], is_executable: bool) -> Result<(), Error> {
    Draft::with(path, bytes, is_executable)?.publish()
}

/// None takes its place until all have been written.
pub(crate) fn write_all_atomically(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Error> {
    let draft = |(path, bytes): &(PathBuf, Vec<u8>)| {
        let Draft { file, path, target } = Draft::with(path, bytes, false)?;
        // There may be more of them than can be open at once.
        file.as_file().sync_all().map_err(|cause| cannot_write(&path, &cause))?;
        Ok((file.into_temp_path(), path, target))
    };
    let drafts: Vec<_> = files.iter().map(draft).collect::<Result<_, Error>>()?;
    drafts
        .into_iter()
        .try_for_each(|(draft, path, target)| draft.persist(target).map_err(|error| cannot_write(&path, &error.error)))
}

/// A file that takes the place of another once it is whole, with its permissions.
pub(crate) struct Draft {
    file: tempfile::NamedTempFile,
    path: PathBuf,
    /// Where the path leads, if it is a link.
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path, is_executable: bool) -> Result<Draft, Error> {
        let draft =
            |target: PathBuf| Ok(Draft { file: Draft::beside(&target, is_executable)?, path: path.into(), target });
        file_to_replace(path).and_then(draft).map_err(|cause| cannot_write(path, &cause))
    }

    fn with(path: &Path, bytes: &[u8], is_executable: bool) -> Result<Draft, Error> {
        let mut draft = Draft::new(path, is_executable)?;
        draft.file.write_all(bytes).map(|()| draft).map_err(|cause| cannot_write(path, &cause))
    }

    fn beside(target: &Path, is_executable: bool) -> io::Result<tempfile::NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable { 0o777 } else { 0o666 }));
        let file = fs::create_dir_all(folder_of(target)).and_then(|()| builder.tempfile_in(folder_of(target)))?;
        // Some file systems have no permissions to set.
        _ = target.metadata().and_then(|old| file.as_file().set_permissions(old.permissions()));
        Ok(file)
    }

    /// It can still be written to once the draft is published.
    pub fn writer(&self) -> Result<File, Error> {
        self.file.as_file().try_clone().map_err(|cause| cannot_write(&self.path, &cause))
    }

    pub fn publish(self) -> Result<(), Error> {
        let published =
            self.file.as_file().sync_all().and_then(|()| self.file.persist(&self.target).map_err(|error| error.error));
        published.map(drop).map_err(|cause| cannot_write(&self.path, &cause))
    }
}

/// Renaming would put a file in the place of a link, a device or a pipe. A link may lead to a file that is not there yet.
fn file_to_replace(path: &Path) -> io::Result<PathBuf> {
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is a device or a pipe; give the name of a file")),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => match path.read_link() {
            Ok(next) => file_to_replace(&folder_of(path).join(next)),
            Err(_) => Ok(path.into()),
        },
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error(format!("cannot write `{}`: {cause}", path.display()))
}

/// Whether its name is that of something that `cuewire build` makes.
pub(crate) fn is_built(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["so", "dll", "o", "obj"].iter().any(|built| extension.eq_ignore_ascii_case(built)))
}

pub(crate) fn is_script(path: &Path) -> bool {
    is_text_script(path) || is_graph(path)
}

pub(crate) fn is_text_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cw"))
}

/// Hidden files and folders are left out: they are editors' locks and backups, and version control.
pub(crate) fn files_in(
    folder: &Path,
    is_wanted: fn(&Path) -> bool,
    searched: &mut Vec<PathBuf>,
) -> Result<Vec<PathBuf>, Error> {
    let is_hidden =
        |path: &Path| path != folder && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => files.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_dir() => searched.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let is_harmless = is_hidden(path) || path.is_symlink() && !is_wanted(path);
                if let Some(cause) = error.io_error().filter(|_| !is_harmless) {
                    return Err(cannot_read(path, cause));
                }
            }
        }
    }
    Ok(files)
}

pub(crate) fn cannot_read(path: &Path, cause: &io::Error) -> Error {
    let cause = if cause.kind() == io::ErrorKind::NotFound {
        "there is no such file or folder".into()
    } else {
        cause.to_string()
    };
    Error(format!("cannot read `{}`: {cause}", path.display()))
}
