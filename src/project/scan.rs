//! Bringing the database up to date with a project's scenes, and handing it to the compiler.
//!
//! A scan is one transaction, under a lock that the system frees if its process dies.

use super::Project;
use super::database::{Database, Refusal, VERSION};
use super::meanings;
use super::update::{self, Halt};
use crate::assets::{Assets, Placed, Scene};
use crate::compile::Error;
use crate::files;
use crate::source::{SourceFile, Sources};
use cuewire_runtime::internal::manifest::Address;
use rusqlite::ErrorCode;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) const FOLDER: &str = ".cuewire";

/// A scene's file, with the name that the database and a game know it by.
pub(crate) struct SceneName {
    pub path: PathBuf,
    pub name: String,
}

/// What a scan did.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    pub scenes_read: usize,
    pub added: usize,
    pub moved: usize,
    pub removed: usize,
}

impl Project {
    /// In the order of their names. `searched` gets their folders.
    pub fn find_scenes(&self, searched: &mut Vec<PathBuf>) -> Result<Vec<SceneName>, Error> {
        let mut scenes = Vec::new();
        for path in &self.scenes {
            let found =
                if path.is_dir() { files::files_in(path, super::is_scene, searched)? } else { vec![path.clone()] };
            // Excel keeps such a file beside one that is open.
            let is_lock =
                |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"~$"));
            scenes.extend(found.into_iter().filter(|path| !is_lock(path)).map(|path| {
                let parts = path.strip_prefix(self.folder()).unwrap_or(&path).iter().map(|part| part.to_string_lossy());
                SceneName { name: Vec::from_iter(parts).join("/"), path }
            }));
        }
        scenes.sort_by(|one, other| one.name.cmp(&other.name));
        scenes.dedup_by(|one, other| one.name == other.name);
        Ok(scenes)
    }

    /// Scans, and gives the sources their assets, or else a problem. Those of `before` serve if no scene has changed.
    pub fn add_assets(&self, scenes: &[SceneName], sources: &mut Sources, before: &Sources) -> Result<Summary, Error> {
        self.scan_and(scenes, sources, &|database, sources| load(database, scenes, sources, before))
    }

    /// The sources get any problem.
    pub fn scan(&self, scenes: &[SceneName], sources: &mut Sources) -> Result<Summary, Error> {
        self.scan_and(scenes, sources, &|_, _| Ok(()))
    }

    /// Lets each reference mean the object that has its path now.
    pub fn keep_paths(&self) -> Result<(), Error> {
        let scenes = self.find_scenes(&mut Vec::new())?;
        self.scan_and(&scenes, &mut Sources::new(), &|database, _| meanings::forget(&database)).map(drop)
    }

    fn scan_and(
        &self,
        scenes: &[SceneName],
        sources: &mut Sources,
        then: &dyn Fn(Database, &mut Sources) -> rusqlite::Result<()>,
    ) -> Result<Summary, Error> {
        let attempt = |path: Option<&Path>, sources: &mut Sources| {
            let mut database = Database::open(path).map_err(Halt::Database)?;
            let summary = update::update(&mut database, scenes)?;
            then(database, sources)?;
            Ok(summary)
        };
        let path = self.folder().join(FOLDER).join("assets.db");
        // Where nothing can be written, as in a read-only checkout, it is made in memory each time.
        let lock = lock(self.folder()).ok();
        let mut outcome = attempt(lock.as_ref().map(|_| &*path), sources);
        if let Err(Halt::Database(refusal)) = &outcome {
            match refusal {
                _ if is_damaged(refusal) && fs::rename(&path, path.with_extension("damaged")).is_ok() => {
                    _ = fs::remove_file(path.with_extension("db-journal"));
                    outcome = attempt(Some(&path), sources);
                }
                _ if is_read_only(refusal) => outcome = attempt(None, sources),
                _ => {}
            }
        }
        let why = match outcome {
            Ok(summary) => return Ok(summary),
            Err(Halt::Scene(scene, problem)) => {
                sources.add_scene_problem(&scenes[scene].path.display().to_string(), problem.place, problem.message);
                return Ok(Summary::default());
            }
            Err(Halt::Database(Refusal::Sqlite(cause))) => cause.to_string(),
            Err(Halt::Database(Refusal::Foreign)) => "another program made it".into(),
            Err(Halt::Database(Refusal::Version(version))) => {
                format!("it has format version {version}, and this Cuewire reads {VERSION}")
            }
        };
        Err(Error(format!("cannot use the asset database `{}`: {why}", path.display())))
    }
}

fn lock(project: &Path) -> std::io::Result<File> {
    let lock = File::options().append(true).create(true).open(make_own_folder(project)?.join("lock"))?;
    lock.lock().map(|()| lock)
}

/// The folder in a project for what the tools keep, which version control leaves out.
pub(crate) fn make_own_folder(project: &Path) -> std::io::Result<std::path::PathBuf> {
    let folder = project.join(FOLDER);
    fs::create_dir_all(&folder)?;
    if !folder.join(".gitignore").exists() {
        _ = files::write_atomically(&folder.join(".gitignore"), b"*\n", false);
    }
    Ok(folder)
}

fn is_damaged(refusal: &Refusal) -> bool {
    match refusal {
        Refusal::Sqlite(error) => error.sqlite_error_code().is_none_or(|code| {
            matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
        }),
        Refusal::Foreign => true,
        Refusal::Version(_) => false,
    }
}

fn is_read_only(refusal: &Refusal) -> bool {
    let codes = [ErrorCode::ReadOnly, ErrorCode::CannotOpen, ErrorCode::PermissionDenied];
    matches!(refusal, Refusal::Sqlite(error) if error.sqlite_error_code().is_some_and(|code| codes.contains(&code)))
}

fn load(database: Database, names: &[SceneName], sources: &mut Sources, before: &Sources) -> rusqlite::Result<()> {
    let stored: Vec<(i64, String, i64)> =
        database.rows("SELECT id, file, hash FROM scenes ORDER BY file", [], |row| row.try_into())?;
    let revision = crate::link::identity::hash(&Vec::from_iter(stored.iter().map(|(_, file, hash)| (file, hash))));
    if !sources.files.is_empty() {
        meanings::recall(&database, revision, sources)?;
    }
    if before.assets.as_ref().is_some_and(|assets| assets.revision == revision) {
        (sources.assets, sources.scenes) = (before.assets.clone(), before.scenes.clone());
        return Ok(());
    }
    let (mut scenes, mut files) = (Vec::new(), Vec::new());
    let query =
        "SELECT path, guid, scripts, other_fields, line, column FROM placements WHERE scene = ?1 ORDER BY position";
    for ((id, ..), SceneName { path, name }) in stored.iter().zip(names) {
        let (mut text, mut places) = (String::new(), Vec::new());
        let placed = database.rows(query, [id], |row| {
            let (path, guid, scripts, other_fields, line, column): (String, String, String, _, _, _) =
                row.try_into()?;
            let range = text.len()..text.len() + scripts.len();
            text.extend([&scripts, "  // on ", &path, "\n"]);
            places.push((line, column));
            Ok(Placed { on: Address::new(&path, Some(&*guid).filter(|guid| !guid.is_empty())), range, other_fields })
        })?;
        files.push(SourceFile::of_scene(&path.display().to_string(), text, places));
        scenes.push(Scene { name: name.clone(), placed });
    }
    (sources.assets, sources.scenes) = (Some(Arc::new(Assets::new(Box::new(database), revision, scenes))), files);
    Ok(())
}
