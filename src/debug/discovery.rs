//! How `cuewire dap` finds a game: a file with its port and token, in a folder that only the user can read.
//!
//! The game holds a lock on its file, so one that a crash has left is known for what it is.

use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) const FOLDER_VARIABLE: &str = "CUEWIRE_DEBUG_DIR";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Game {
    version: u32,
    pub process: u32,
    pub program: String,
    pub port: u16,
    pub token: String,
}

/// The file goes when this does.
pub(super) struct Listing {
    path: PathBuf,
    _locked: File,
}

pub(crate) fn folder() -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    // Not `XDG_RUNTIME_DIR`, which a game and an editor may not both have.
    let cache = || variable("LOCALAPPDATA").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable(FOLDER_VARIABLE).or_else(|| Some(cache()?.join("cuewire").join("debug")))
}

/// Those that are running, by process.
pub(crate) fn games_in(folder: &Path) -> Vec<Game> {
    let read = |path: PathBuf| {
        let game =
            serde_json::from_slice::<Game>(&fs::read(&path).ok()?).ok().filter(|game| game.version == VERSION)?;
        if File::open(&path).ok()?.try_lock().is_ok() {
            _ = fs::remove_file(&path);
            return None;
        }
        Some(game)
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut games =
        Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|end| end == "game")).filter_map(read));
    games.sort_by_key(|game| (game.process, game.port));
    games
}

impl Listing {
    pub fn new(folder: &Path, port: u16, token: &str) -> io::Result<Listing> {
        fs::create_dir_all(folder)?;
        // Clears away what crashed games have left.
        games_in(folder);
        let program = std::env::current_exe().ok().and_then(|path| Some(path.file_stem()?.to_string_lossy().into()));
        let game = Game {
            version: VERSION,
            process: std::process::id(),
            program: program.unwrap_or_default(),
            port,
            token: token.into(),
        };
        // A temporary file is its owner's alone.
        let (mut file, path) =
            (tempfile::NamedTempFile::new_in(folder)?, folder.join(format!("{}-{port}.game", game.process)));
        file.write_all(&serde_json::to_vec(&game)?)?;
        file.as_file().lock_shared()?;
        Ok(Listing { _locked: file.persist(&path)?, path })
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
