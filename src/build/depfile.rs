//! A dependency file, in the part of Make's syntax that Ninja reads too.

use crate::compile::Error;
use crate::files::write_atomically;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Says that `output` depends on the files, and on the folders that were searched, where a new file would count.
pub(crate) fn write(depfile: &Path, output: &Path, files: &[PathBuf], folders: &[PathBuf]) -> Result<(), Error> {
    // Writing into a folder touches it, and a build that depended on it would never be up to date.
    let written: Vec<PathBuf> = [output, depfile]
        .iter()
        .filter_map(|path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok())
        .collect();
    let folders =
        folders.iter().filter(|folder| fs::canonicalize(folder).is_ok_and(|folder| !written.contains(&folder)));
    let inputs: BTreeSet<String> = files.iter().chain(folders).map(|path| escaped(path)).collect::<Result<_, _>>()?;
    let rule: String = inputs.iter().map(|input| format!(" \\\n  {input}")).collect();
    // An empty rule for each input lets Make go on after one has been deleted.
    let empty_rules: String = inputs.iter().map(|input| format!("{input}:\n")).collect();
    write_atomically(depfile, format!("{}:{rule}\n\n{empty_rules}", escaped(output)?).as_bytes(), false)
}

fn escaped(path: &Path) -> Result<String, Error> {
    let text = path.to_str().map(|text| text.replace(std::path::MAIN_SEPARATOR, "/"));
    let text = text.filter(|text| !text.contains(['\n', '\t', '\\', ';', '=', '|', '%']));
    let text = text.ok_or_else(|| {
        Error(format!("Make cannot name the path `{}` in a dependency file; rename it", path.display()))
    })?;
    let text = text.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    Ok(if cfg!(windows) { text } else { text.replace(':', "\\:") })
}
