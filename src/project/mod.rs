//! A project: its file, its scenes, and the database of what they hold.

mod database;
mod meanings;
mod moves;
pub(crate) mod rewrite;
pub(crate) mod scan;
mod scenes;
pub(crate) mod text_file;
mod update;
pub(crate) mod uses;

pub(crate) use scenes::is_scene;

use crate::build::System;
use crate::build::names::{cpu_named, system_named};
use crate::codegen::Cpu;
use crate::compile::Error;
use crate::files;
use crate::limits::MAX_FILE_BYTES;
use serde::{Deserialize, Deserializer, de};
use std::path::{Path, PathBuf};
use text_file::{Flaw, TextFile};
use toml::Spanned;

pub(crate) const FILE_NAME: &str = "cuewire.toml";
const VERSION: u32 = 1;

/// Its paths are from the working folder.
pub(crate) struct Project {
    pub file: PathBuf,
    pub sources: Vec<PathBuf>,
    /// Files and folders.
    pub scenes: Vec<PathBuf>,
    pub main: Option<String>,
    pub build: BuildSettings,
    pub bindgen: BindgenSettings,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BuildSettings {
    pub output: Option<PathBuf>,
    #[serde(default, deserialize_with = "cpu")]
    pub cpu: Option<Cpu>,
    #[serde(default, deserialize_with = "system")]
    pub target: Option<System>,
    pub symbol: Option<String>,
    pub depfile: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BindgenSettings {
    #[serde(default)]
    pub outputs: Vec<PathBuf>,
    pub prefix: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "cuewire_project")]
    _version: Option<u32>,
    sources: Option<Spanned<Vec<Spanned<PathBuf>>>>,
    #[serde(default)]
    scenes: Vec<Spanned<PathBuf>>,
    main: Option<String>,
    #[serde(default)]
    build: BuildSettings,
    #[serde(default)]
    bindgen: BindgenSettings,
}

/// It is read first, since a later version may have other keys.
#[derive(Deserialize)]
struct Versioned {
    cuewire_project: Option<Spanned<u32>>,
}

impl Project {
    /// The project file that a path names: itself, or the one in that folder.
    pub fn file_at(path: &Path) -> Option<PathBuf> {
        match path.is_dir() {
            true => Some(tidied(&path.join(FILE_NAME))).filter(|file| file.is_file()),
            false => path.extension().filter(|extension| extension.eq_ignore_ascii_case("toml")).map(|_| path.into()),
        }
    }

    /// The project file in a folder, or the nearest above it.
    pub fn around(folder: &Path) -> Option<PathBuf> {
        let depth = folder.canonicalize().ok()?.ancestors().position(|folder| folder.join(FILE_NAME).is_file())?;
        Some(tidied(&folder.join(PathBuf::from_iter(std::iter::repeat_n("..", depth))).join(FILE_NAME)))
    }

    /// The one that some paths name, if any does.
    pub fn among(paths: &[impl AsRef<Path>]) -> Result<Option<Project>, Error> {
        let mut named = paths.iter().filter_map(|path| Project::file_at(path.as_ref()));
        let Some(file) = named.next() else { return Ok(None) };
        match named.find(|other| !files::is_same_file(&file, other)) {
            Some(other) => {
                Err(Error(format!("`{}` and `{}` are two projects; give one", file.display(), other.display())))
            }
            None => Project::read(&file).map(Some),
        }
    }

    pub fn read(file: &Path) -> Result<Project, Error> {
        let (bytes, name) = (files::read(file)?, file.display());
        let text = TextFile::decode(&bytes, MAX_FILE_BYTES).map_err(|problem| Error(format!("{name}:{problem}")))?;
        Project::parse(file, &text.text).map_err(|flaw| Error(format!("{name}:{}", flaw.in_text(&text.text))))
    }

    pub fn folder(&self) -> &Path {
        files::folder_of(&self.file)
    }

    fn parse(file: &Path, text: &str) -> Result<Project, Flaw> {
        let flaw =
            |error: toml::de::Error| Flaw::new(error.span().map_or(0, |span| span.start), error.message().trim());
        let version = toml::from_str::<Versioned>(text).map_err(flaw)?.cuewire_project;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            let message =
                format!("this project has format version {}, and this Cuewire reads {VERSION}", version.get_ref());
            return Err(Flaw::new(version.span().start, message));
        }
        let Written { sources, scenes, main, mut build, mut bindgen, .. } = toml::from_str(text).map_err(flaw)?;
        let placed = |path: &Path| tidied(&files::folder_of(file).join(path.to_string_lossy().replace('\\', "/")));
        let existing = |written: &Spanned<PathBuf>| {
            let (path, shown) = (placed(written.get_ref()), written.get_ref().to_string_lossy());
            let help = if shown.contains('*') { "; name a folder, which is searched at any depth" } else { "" };
            let missing = Flaw::new(written.span().start, format!("there is no file or folder `{shown}`{help}"));
            if path.exists() && !shown.is_empty() { Ok(path) } else { Err(missing) }
        };
        let sources = match sources {
            Some(list) if list.get_ref().is_empty() => return Err(Flaw::new(list.span().start, "`sources` is empty")),
            Some(list) => list.get_ref().iter().map(existing).collect::<Result<_, _>>()?,
            None => vec![files::folder_of(file).into()],
        };
        let outputs = build.output.iter_mut().chain(&mut build.depfile).chain(&mut bindgen.outputs);
        outputs.for_each(|path| *path = placed(path));
        let scenes = scenes.iter().map(existing).collect::<Result<_, _>>()?;
        Ok(Project { file: file.into(), sources, scenes, main, build, bindgen })
    }
}

fn cpu<'a, D: Deserializer<'a>>(written: D) -> Result<Option<Cpu>, D::Error> {
    cpu_named(&String::deserialize(written)?).map(Some).map_err(de::Error::custom)
}

fn system<'a, D: Deserializer<'a>>(written: D) -> Result<Option<System>, D::Error> {
    system_named(&String::deserialize(written)?).map(Some).map_err(de::Error::custom)
}

/// With no `.` in it, unless that is all of it.
fn tidied(path: &Path) -> PathBuf {
    let path: PathBuf = path.components().filter(|part| *part != std::path::Component::CurDir).collect();
    if path.as_os_str().is_empty() { ".".into() } else { path }
}
