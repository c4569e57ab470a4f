//! Files and positions as a client knows them.

use crate::source::{SourceFile, Sources};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where a client's lines and columns start.
#[derive(Clone, Copy)]
pub(super) struct Counting {
    line: u32,
    column: u32,
}

pub(super) struct File {
    real_path: Option<PathBuf>,
    /// What a `source` request names it by.
    pub reference: usize,
    pub is_as_on_disk: bool,
    pub source: Value,
}

impl Counting {
    pub fn of(initialize: &Value) -> Counting {
        let [line, column] =
            ["linesStartAt1", "columnsStartAt1"].map(|name| initialize[name].as_bool().unwrap_or(true).into());
        Counting { line, column }
    }

    /// A line and column of the compiler's. The protocol counts columns in UTF-16 units.
    pub fn to_client(self, file: &SourceFile, (line, column): (u32, u32)) -> (u32, u32) {
        let (text, before) = (&file.text[file.line_range(line)], column as usize - 1);
        let units = match file.graph {
            Some(_) => text[..text.floor_char_boundary(before)].encode_utf16().count(),
            None => text.chars().take(before).map(char::len_utf16).sum(),
        };
        (line - 1 + self.line, units as u32 + self.column)
    }
}

impl File {
    /// `texts` are those that a client can ask for. It is sent a file's text if the disk has another, as in a replay.
    pub fn new(file: &SourceFile, texts: &mut Vec<Arc<str>>) -> File {
        let (path, mut on_disk) = (Path::new(&file.name), Sources::new());
        let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten();
        let is_as_on_disk =
            bytes.is_some_and(|bytes| on_disk.add_as(&file.name, &bytes, false).files[0].text == file.text);
        let known = texts.iter().position(|text| *text == file.text);
        let reference = 1 + known.unwrap_or_else(|| {
            texts.push(file.text.clone());
            texts.len() - 1
        });
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let source = match std::path::absolute(path) {
            Ok(path) if is_as_on_disk => json!({"name": name, "path": path.to_string_lossy()}),
            _ => json!({"name": name, "sourceReference": reference, "origin": "as it was compiled"}),
        };
        File { real_path: path.canonicalize().ok(), reference, is_as_on_disk, source }
    }

    pub fn path(&self) -> Option<String> {
        self.real_path.as_ref().map(|path| path.to_string_lossy().into())
    }

    pub fn is(&self, wanted: &Wanted) -> bool {
        match wanted {
            Wanted::Reference(reference) => *reference == self.reference,
            Wanted::Path(path) => self.real_path.as_ref() == Some(path),
        }
    }
}

/// The file that a request is about.
#[derive(Clone, PartialEq)]
pub(super) enum Wanted {
    Reference(usize),
    Path(PathBuf),
}

impl Wanted {
    pub fn of(source: &Value) -> Result<Wanted, String> {
        match (source["sourceReference"].as_u64(), source["path"].as_str().map(Path::new)) {
            (Some(reference @ 1..), _) => Ok(Wanted::Reference(reference as usize)),
            (_, Some(path)) => Ok(Wanted::Path(path.canonicalize().unwrap_or_else(|_| path.into()))),
            _ => Err("a source needs a `path` or a `sourceReference`".into()),
        }
    }
}
