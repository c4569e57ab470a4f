//! `cuewire fmt`.

mod command;
mod mangled;
mod style;

use crate::common::{Ran, cuewire_in};
use tempfile::TempDir;

fn folder_with(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name.as_ref()), bytes).unwrap());
    folder
}

/// Formats scripts in one run, and checks that another would change none of them.
fn formatted(scripts: &[impl AsRef<str>]) -> Vec<String> {
    let files =
        Vec::from_iter(scripts.iter().enumerate().map(|(number, text)| (format!("{number}.cw"), text.as_ref())));
    let folder = folder_with(&files);
    let ran = cuewire_in(folder.path(), &["fmt", "."]);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    let again = cuewire_in(folder.path(), &["fmt", "--check", "."]);
    assert_eq!(again, Ran { status: 0, stdout: String::new(), stderr: String::new() });
    files.iter().map(|(name, _)| std::fs::read_to_string(folder.path().join(name)).unwrap()).collect()
}
