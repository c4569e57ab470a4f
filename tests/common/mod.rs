//! What the test suites share: running the command, and running a case.
#![allow(dead_code)]

pub mod c;
pub mod case;
pub mod dice;
pub mod graph;
pub mod large;
pub mod planted;
pub mod running;
pub mod world;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const CUEWIRE: &str = env!("CARGO_BIN_EXE_cuewire");

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// By how much to divide repeats that go the same way each time. Valgrind learns nothing from them, and is slow.
pub fn thinning() -> usize {
    if std::env::var_os("UNDER_VALGRIND").is_some() { 25 } else { 1 }
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let status = output.status.code().unwrap_or_else(|| panic!("{command:?} was killed: {output:?}"));
    Ran { status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn cuewire_in(folder: &Path, args: &[impl AsRef<OsStr>]) -> Ran {
    run(Command::new(CUEWIRE).current_dir(folder).args(args).env_remove("CLICOLOR_FORCE"))
}

pub fn cuewire(args: &[&str]) -> Ran {
    cuewire_in(root(), args)
}

/// Runs the command in a fresh folder in which `script.cw` has this source.
pub fn cuewire_on(source: impl AsRef<[u8]>, args: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("script.cw"), source).unwrap();
    cuewire_in(folder.path(), &[args, &["script.cw"]].concat())
}

/// The files under a folder of the project that have an extension. There must be some.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root().join(folder)).sort_by_file_name().into_iter();
    let files = entries.map(|entry| entry.unwrap().into_path());
    let files: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    assert!(!files.is_empty(), "no .{extension} files in {folder}");
    files
}

/// The example level, without what running it leaves there.
pub fn copy_the_level(to: &Path) {
    let files = std::fs::read_dir(root().join("examples/level")).unwrap().map(Result::unwrap);
    files
        .filter(|file| file.path().is_file())
        .for_each(|file| _ = std::fs::copy(file.path(), to.join(file.file_name())).unwrap());
}

/// A script whose first line is `// With FOLDER.` gets the scripts in that folder after it, so that its lines stay.
pub fn with_its_library(source: &str) -> String {
    let folder = source.lines().next().and_then(|first| first.strip_prefix("// With ")?.strip_suffix('.'));
    let files = folder.into_iter().flat_map(|folder| files_in(folder, "cw"));
    files.fold(source.to_owned(), |all, file| all + "\n" + &std::fs::read_to_string(file).unwrap())
}

/// Runs a script on the interpreter and the JIT, checks that they agree in everything, and gives the result.
pub fn on_both_back_ends(source: &str, args: &[&str]) -> Ran {
    let [interp, jit] =
        ["interp", "jit"].map(|backend| cuewire_on(source, &[&["run", "--backend", backend], args].concat()));
    assert!(interp.status != 1, "{}", interp.stderr);
    for (number, (expected, got)) in interp.stdout.lines().zip(jit.stdout.lines()).enumerate() {
        assert_eq!(expected, got, "the back ends differ on line {}", number + 1);
    }
    assert!(interp == jit, "the back ends differ:\n{}\n{}", interp.stderr, jit.stderr);
    jit
}
