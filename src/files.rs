//! Finding and reading the files of a program, and writing what is made of them.

use crate::compile::Error;
use crate::limits::MAX_GRAPH_BYTES;
use crate::source::{Sources, is_graph};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use walkdir::WalkDir;

impl Sources {
    /// Reads files, and the `.cw` and `.cwg` files in folders at any depth, in the byte order of their paths.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Sources, Error> {
        find(paths)?.read()
    }
}

/// The script files of a program, each once and in program order, and the folders that were searched for them.
pub(crate) struct Found {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
}

pub(crate) fn find(paths: &[impl AsRef<Path>]) -> Result<Found, Error> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for path in paths.iter().map(AsRef::as_ref) {
        if fs::metadata(path).map_err(|error| cannot_read(path, &error))?.is_dir() {
            files.extend(scripts_in(path, &mut folders)?);
        } else {
            files.push(path.to_owned());
        }
    }
    // `./b.cw` is the same path as `b.cw`, and the order must not depend on the system's separator.
    files.sort_by_cached_key(|path| {
        let bytes = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes().iter();
        bytes.map(|&byte| if std::path::is_separator(byte.into()) { b'/' } else { byte }).collect::<Vec<u8>>()
    });
    let mut seen = HashSet::new();
    files.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or(path.clone())));
    Ok(Found { files, folders })
}

impl Found {
    pub fn read(&self) -> Result<Sources, Error> {
        let mut sources = Sources::new();
        for path in &self.files {
            sources.add(&path.display().to_string(), read(path)?);
        }
        sources.files.iter_mut().zip(self.portable_names()).for_each(|(file, name)| file.portable_name = name);
        Ok(sources)
    }

    fn portable_names(&self) -> Vec<String> {
        let parts = |path: &PathBuf| -> Vec<String> {
            let mut parts = Vec::new();
            for part in std::path::absolute(path).unwrap_or(path.clone()).components() {
                match part {
                    Component::ParentDir => _ = parts.pop(),
                    part => parts.push(part.as_os_str().to_string_lossy().into_owned()),
                }
            }
            parts
        };
        let paths: Vec<Vec<String>> = self.files.iter().map(parts).collect();
        let is_shared =
            |depth: &usize| paths.iter().all(|path| depth + 1 < path.len() && path[*depth] == paths[0][*depth]);
        let shared = (0..paths.first().map_or(0, Vec::len)).take_while(is_shared).count();
        paths.iter().map(|path| path[shared..].join("/")).collect()
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    // One byte past the largest limit is enough to refuse the file.
    let read = File::open(path).and_then(|file| file.take(MAX_GRAPH_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| cannot_read(path, &error))
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Writes a file whole or not at all. A game that has the old one loaded keeps it.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8], is_executable: bool) -> Result<(), Error> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_executable { 0o777 } else { 0o666 }));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|cause: io::Error| Error(format!("cannot write `{}`: {cause}", path.display())))
}

pub(crate) fn is_script(path: &Path) -> bool {
    is_text_script(path) || is_graph(path)
}

pub(crate) fn is_text_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cw"))
}

/// Hidden files and folders are left out: they are editors' locks and backups, and version control.
fn scripts_in(folder: &Path, searched: &mut Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    let is_hidden =
        |path: &Path| path != folder && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let mut scripts = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_script(entry.path()) => scripts.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_dir() => searched.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let is_harmless = is_hidden(path) || path.is_symlink() && !is_script(path);
                if let Some(cause) = error.io_error().filter(|_| !is_harmless) {
                    return Err(cannot_read(path, cause));
                }
            }
        }
    }
    if scripts.is_empty() {
        return Err(Error(format!("there are no `.cw` or `.cwg` files in the folder `{}`", folder.display())));
    }
    Ok(scripts)
}

fn cannot_read(path: &Path, cause: &io::Error) -> Error {
    let cause = if cause.kind() == io::ErrorKind::NotFound {
        "there is no such file or folder".into()
    } else {
        cause.to_string()
    };
    Error(format!("cannot read `{}`: {cause}", path.display()))
}
