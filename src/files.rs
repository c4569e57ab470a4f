//! Finding and reading the files of a program.

use crate::compile::Error;
use crate::limits::MAX_FILE_BYTES;
use crate::source::Sources;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

impl Sources {
    /// Reads files, and the `.cw` files in folders at any depth, in the byte order of their paths.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Sources, Error> {
        read_all(&find(paths)?, |path| path.display().to_string())
    }
}

/// The script files among and under some paths, each once, in program order.
pub(crate) fn find(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if fs::metadata(path).map_err(|error| cannot_read(path, &error))?.is_dir() {
            files.extend(scripts_in(path)?);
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
    Ok(files)
}

pub(crate) fn read_all(files: &[PathBuf], name: impl Fn(&Path) -> String) -> Result<Sources, Error> {
    let mut sources = Sources::new();
    for path in files {
        let mut bytes = Vec::new();
        // One byte past the limit is enough to refuse the file.
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| cannot_read(path, &error))?;
        sources.add(&name(path), bytes);
    }
    Ok(sources)
}

/// Hidden files and folders are left out: they are editors' locks and backups, and version control.
fn scripts_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_hidden =
        |path: &Path| path != folder && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_script = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cw"));
    let mut scripts = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_script(entry.path()) => scripts.push(entry.into_path()),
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
        return Err(Error(format!("there are no `.cw` files in the folder `{}`", folder.display())));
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
