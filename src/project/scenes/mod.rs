//! Reading the assets and placements in a glTF scene or a manifest.

mod glb;
mod gltf;
mod json;
mod manifest;
mod scripts;
mod table;

pub(super) use scripts::Scripts;

use super::text_file::{Edit, Flaw, Problem, TextFile, edited};
use crate::assets::paths;
use crate::limits::MAX_SCENE_BYTES;
use cuewire_runtime::internal::abi::{MAX_GUID_BYTES, MAX_PATH_BYTES};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use twox_hash::XxHash3_64;

/// The kind of an object that says nothing of it.
const PLAIN_KIND: &str = "object";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Gltf,
    Glb,
    Json,
    Csv,
}

/// An asset as its file has it.
#[derive(Clone, Default)]
pub(super) struct Row {
    /// For what is no object, its name.
    pub path: String,
    pub kind: String,
    /// Empty if it has none of its own.
    pub guid: String,
    pub is_object: bool,
    /// A hash of what stays the same when it is renamed.
    pub likeness: u64,
    pub scripts: Scripts,
    /// If it has scripts, the names of the fields that mean nothing here, with spaces between.
    pub other_fields: String,
    /// Where it starts in the file.
    pub offset: usize,
}

pub(super) struct SceneFile {
    format: Format,
    pub file: TextFile,
}

pub(crate) fn is_scene(path: &Path) -> bool {
    Format::of(path).is_some()
}

impl Format {
    fn of(path: &Path) -> Option<Format> {
        let all = [
            ("gltf", Format::Gltf),
            ("glb", Format::Glb),
            ("json", Format::Json),
            ("csv", Format::Csv),
            ("tsv", Format::Csv),
        ];
        all.into_iter()
            .find(|(known, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))
            .map(|(_, format)| format)
    }
}

impl SceneFile {
    /// Of a GLB file it reads only the JSON.
    pub fn read(path: &Path) -> Result<SceneFile, Problem> {
        let at_the_start = |message: String| Problem { place: (1, 1), message };
        let format = Format::of(path)
            .ok_or_else(|| at_the_start("a scene's name must end in .gltf, .glb, .json, .csv or .tsv".into()))?;
        let read = || -> io::Result<Vec<u8>> {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            let len = if format == Format::Glb { glb::json_length(&mut file)? } else { file.metadata()?.len() };
            if len > MAX_SCENE_BYTES as u64 {
                return Err(io::Error::other(format!(
                    "its text is larger than the limit of {} MiB",
                    MAX_SCENE_BYTES >> 20
                )));
            }
            bytes.reserve(len as usize);
            file.take(len).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = read().map_err(|cause| at_the_start(format!("cannot read this scene: {cause}")))?;
        if format != Format::Glb && bytes.starts_with(glb::MAGIC) && bytes.get(5) == Some(&0) {
            return Err(at_the_start("this is a GLB file, so its name must end in .glb".into()));
        }
        Ok(SceneFile { format, file: TextFile::decode(&bytes, MAX_SCENE_BYTES)? })
    }

    pub fn is_binary(&self) -> bool {
        self.format == Format::Glb
    }

    pub fn hash(&self) -> u64 {
        XxHash3_64::oneshot(self.file.text.as_bytes())
    }

    /// In the order of the file.
    pub fn rows(&self) -> Result<Vec<Row>, Problem> {
        // Some writers pad a GLB file's text with zeros.
        let text = self.file.text.trim_end_matches('\0');
        let rows = match self.format {
            Format::Gltf | Format::Glb => gltf::rows(text),
            Format::Json => manifest::rows(text),
            Format::Csv => table::rows(text),
        };
        let checked = rows.and_then(|mut rows| {
            tell_apart(&mut rows);
            rows.iter_mut().try_for_each(Row::complete).map(|()| rows)
        });
        checked.map_err(|flaw| flaw.in_text(text))
    }

    /// The bytes of the file at `path`, with edits to its text.
    pub fn edited(&self, path: &Path, edits: Vec<Edit>) -> io::Result<Vec<u8>> {
        let bytes = self.file.encode(&edited(&self.file.text, edits));
        if self.format == Format::Glb { glb::with_json(path, bytes) } else { Ok(bytes) }
    }
}

/// Numbers the objects that have one path. Each row below such a path belongs to the last of them before it.
fn tell_apart(rows: &mut [Row]) {
    let mut order = Vec::from_iter((0..rows.len()).filter(|&row| rows[row].is_object));
    let depths = Vec::from_iter(rows.iter().map(|row| row.path.matches('/').count()));
    order.sort_by_key(|&row| depths[row]);
    let mut numbered: HashMap<String, Vec<usize>> = HashMap::new();
    for level in order.chunk_by(|&one, &other| depths[one] == depths[other]) {
        let below_its_own = |&row: &usize| {
            let written = &rows[row].path;
            let above = written.rmatch_indices('/').filter(|_| !numbered.is_empty()).find_map(|(end, _)| {
                let alike = numbered.get(&written[..end])?;
                Some(
                    rows[alike[alike.partition_point(|&other| other < row).checked_sub(1)?]].path.clone()
                        + &written[end..],
                )
            });
            above.unwrap_or_else(|| written.clone())
        };
        let mut new = Vec::from_iter(level.iter().map(below_its_own));
        paths::tell_apart(new.iter_mut());
        for (&row, path) in level.iter().zip(new) {
            if rows[row].path != path {
                numbered.entry(std::mem::replace(&mut rows[row].path, path)).or_default().push(row);
            }
        }
    }
}

impl Row {
    /// Its own, or a UUID of version 8 that follows from its path.
    pub fn any_guid(&self) -> String {
        if !self.guid.is_empty() {
            return self.guid.clone();
        }
        let text = [if self.is_object { "" } else { &self.kind }, &self.path].join("\n");
        let [high, low] = [0, 1].map(|seed| XxHash3_64::oneshot_with_seed(seed, text.as_bytes()));
        let hex = format!("{:016x}{:016x}", high & !0xF000 | 0x8000, low >> 2 | 1 << 63);
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    fn with_other_fields<'a>(self, all: impl Iterator<Item = &'a str>) -> Row {
        let is_own = |field: &str| {
            ["path", "name", "guid", "kind", "script", "scripts", "params"]
                .iter()
                .any(|own| field.eq_ignore_ascii_case(own))
        };
        let others = all.map(str::trim).filter(|field| !self.scripts.text.is_empty() && !is_own(field));
        Row { other_fields: Vec::from_iter(others).join(" "), ..self }
    }

    /// A manifest's row is an object if it has a path, and an asset of its kind if it has a name that says more.
    fn of_manifest(self, path: String, name: String) -> Result<Vec<Row>, Flaw> {
        let refuse = |why: &str| Err(Flaw::new(self.offset, why));
        match (path.is_empty(), name.is_empty()) {
            (false, false) if !self.kind.is_empty() && paths::split(&path).1 != name => {
                let named = Row { path: name, scripts: Scripts::default(), ..self.clone() };
                Ok(vec![Row { path, is_object: true, ..self }, named])
            }
            (false, _) => Ok(vec![Row { path, is_object: true, ..self }]),
            (true, true) => refuse("this needs a `path` if it is an object, or else a `name` and a `kind`"),
            _ if self.kind.is_empty()
                || self.kind.eq_ignore_ascii_case(PLAIN_KIND)
                || !self.scripts.text.is_empty() =>
            {
                refuse(&format!(
                    "`{name}` needs a `path` to be an object, or else a `kind` such as `animation` and no scripts"
                ))
            }
            _ => Ok(vec![Row { path: name, ..self }]),
        }
    }

    fn complete(&mut self) -> Result<(), Flaw> {
        self.kind = if self.kind.is_empty() { PLAIN_KIND.into() } else { self.kind.to_lowercase() };
        let fields =
            [("path", &self.path, MAX_PATH_BYTES), ("GUID", &self.guid, MAX_GUID_BYTES), ("kind", &self.kind, 128)];
        for (what, text, most) in fields {
            let problem = match text.chars().find(|letter| letter.is_control()) {
                Some('\n' | '\r') => "has a line end in it".into(),
                Some(control) => format!("has the control character U+{:04X} in it", control as u32),
                None if text.len() > most as usize => format!("is longer than the limit of {most} bytes"),
                None => continue,
            };
            return Err(Flaw::new(self.offset, format!("this {what} {problem}")));
        }
        Ok(())
    }
}
