//! Source files, as text or as node graphs, and positions in them.

use crate::assets::{Assets, Lookup, Placed};
use crate::diagnostic::{Diagnostic, Severity, point_out_pasted_characters};
use crate::graph_file::{Blamed, GraphFile};
use crate::limits::{MAX_FILE_BYTES, MAX_GRAPH_BYTES};
use cuewire_runtime::internal::SourceTexts;
use cuewire_runtime::internal::manifest::Address;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// The number of the first scene, as the file of an [`Origin`].
const FIRST_SCENE: u32 = 1 << 31;
/// What a recording has its assets under, among the names of its files.
const RECORDED_ASSETS: &str = "\0assets";

/// The files of one program, in program order.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) files: Vec<SourceFile>,
    /// Files that could not be decoded stay in the list, empty, and are reported here.
    pub(crate) problems: Vec<Diagnostic>,
    /// Those of a project that has scenes.
    pub(crate) assets: Option<Arc<Assets>>,
    /// For each of these, a line for each object that has scripts.
    pub(crate) scenes: Vec<SourceFile>,
}

#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    pub name: String,
    /// Its path from the folder that holds all of the program.
    pub portable_name: String,
    pub text: Arc<str>,
    pub text_hash: u64,
    /// In a project, what its references meant when this text was first seen.
    pub meanings: Arc<BTreeMap<String, Address>>,
    /// Before decoding.
    bytes_hash: u64,
    pub graph: Option<Arc<GraphFile>>,
    line_starts: Arc<[u32]>,
    /// A graph counts its columns in bytes, since all of it may be on one line.
    has_byte_columns: bool,
    /// For a scene, the line and column in its own file that each line is from.
    places: Arc<[(u32, u32)]>,
}

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
}

/// Where a node came from: a range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub file: u32,
    pub start: u32,
    pub end: u32,
    /// For a node of an embed's action that is written out in a handler: that embed's path. Else 0, for its function's.
    pub embed_path: u32,
}

impl Origin {
    pub fn new(file: u32, start: u32, end: u32) -> Origin {
        Origin { file, start, end, embed_path: 0 }
    }

    /// The position of the scene that it is in, if it is in one.
    pub fn scene(self) -> Option<usize> {
        self.file.checked_sub(FIRST_SCENE).map(|scene| scene as usize)
    }

    pub fn to(self, last: Origin) -> Origin {
        Origin { end: last.end.max(self.end), ..self }
    }
}

impl Sources {
    /// No files yet.
    pub fn new() -> Sources {
        Sources::default()
    }

    /// Adds a file after the others. `name` is what messages call it; the bytes are UTF-8 or UTF-16.
    /// It is a node graph if its name ends in `.cwg`, and else text.
    pub fn add(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> &mut Sources {
        self.add_as(name, bytes.as_ref(), is_graph(Path::new(name)))
    }

    pub(crate) fn add_as(&mut self, name: &str, bytes: &[u8], is_graph: bool) -> &mut Sources {
        self.add_unless_known(name, bytes, is_graph, None)
    }

    /// `known` is the file as it was read before, with no problem. Decoding takes far longer than hashing, above all for a graph.
    pub(crate) fn add_unless_known(
        &mut self,
        name: &str,
        bytes: &[u8],
        is_graph: bool,
        known: Option<&SourceFile>,
    ) -> &mut Sources {
        let bytes_hash = twox_hash::XxHash3_64::oneshot(bytes);
        if let Some(known) = known.filter(|known| known.bytes_hash == bytes_hash) {
            self.files.push(known.clone());
            return self;
        }
        let (text, problem) = match decode(bytes, if is_graph { MAX_GRAPH_BYTES } else { MAX_FILE_BYTES }) {
            Ok(text) => (text, None),
            Err((readable, problem)) => (readable, Some(problem)),
        };
        let text = without_carriage_returns(&text);
        let (graph, problem) = match (is_graph && problem.is_none()).then(|| GraphFile::read(&text)) {
            Some(Ok(graph)) => (Some(Arc::new(graph)), None),
            Some(Err(unreadable)) => (None, Some((unreadable.offset as u32, unreadable.message))),
            None => (None, problem.map(|message| (text.len() as u32, message))),
        };
        if let Some((offset, message)) = problem {
            let origin = Origin::new(self.files.len() as u32, offset, offset);
            self.problems.push(Diagnostic::new(Severity::Error, "unreadable_file", origin, message));
        }
        self.files.push(SourceFile::new(name, text, graph, bytes_hash));
        let mut problems = std::mem::take(&mut self.problems);
        point_out_pasted_characters(&mut problems, self);
        self.problems = problems;
        self
    }

    /// Puts the only file of `one` at a position, or after the last. Its references mean what the saved file's do.
    pub(crate) fn put(&mut self, number: usize, one: &Sources) {
        let Some(mut new) = one.files.first().cloned() else { return };
        match self.files.get_mut(number) {
            Some(old) => {
                (new.meanings, new.portable_name) = (old.meanings.clone(), old.portable_name.clone());
                *old = new;
            }
            None => self.files.push(new),
        }
        let renumbered = |mut problem: Diagnostic| {
            problem.origin.file = number as u32;
            problem
        };
        self.problems.retain(|problem| problem.origin.file as usize != number);
        self.problems.extend(one.problems.iter().cloned().map(renumbered));
    }

    /// The same wherever the files are, and whatever their encoding and line ends.
    pub(crate) fn hash(&self) -> u64 {
        let texts: Vec<u64> = self.files.iter().map(|file| file.text_hash).collect();
        crate::link::identity::hash(&texts)
    }

    pub(crate) fn texts(&self) -> SourceTexts {
        let assets = self.assets.iter().map(|assets| (RECORDED_ASSETS.into(), assets.to_text().into()));
        self.files.iter().map(|file| (file.name.clone(), file.text.clone())).chain(assets).collect()
    }

    /// The inverse of `texts`.
    pub(crate) fn of_texts(texts: &[(&str, &str)]) -> Sources {
        let mut sources = Sources::new();
        for &(name, text) in texts {
            match name {
                RECORDED_ASSETS => sources.assets = Assets::from_text(text).map(Arc::new),
                _ => _ = sources.add(name, text),
            }
        }
        sources
    }

    pub(crate) fn add_scene_problem(&mut self, name: &str, place: (u32, u32), message: String) {
        let origin = Origin::new(FIRST_SCENE + self.scenes.len() as u32, 0, 0);
        self.scenes.push(SourceFile::of_scene(name, String::new(), vec![place]));
        self.problems.push(Diagnostic::new(Severity::Error, "unreadable_file", origin, message));
    }

    /// Each object that has scripts: its file's number and text, and its own part of that.
    pub(crate) fn placed(&self) -> impl Iterator<Item = (u32, &str, &Placed)> {
        let scenes = self.assets.iter().flat_map(|assets| &assets.scenes).zip(&self.scenes).zip(FIRST_SCENE..);
        scenes.flat_map(|((scene, file), number)| scene.placed.iter().map(move |placed| (number, &*file.text, placed)))
    }

    /// What the reference at a place means.
    pub(crate) fn look_up(&self, written: &str, origin: Origin) -> Result<Lookup, String> {
        match (&self.assets, self.file(origin).meanings.get(written)) {
            (Some(assets), Some(before)) => assets.look_up_again(written, before),
            (Some(assets), None) => assets.look_up(written),
            (None, _) => Ok(Lookup::Found(Address::new(written, None))),
        }
    }

    /// What an `@` reference that compiles leads to.
    pub(crate) fn address_of(&self, written: &str) -> Address {
        match self.assets.as_ref().map(|assets| assets.look_up(written)) {
            Some(Ok(Lookup::Found(address))) => address,
            _ => Address::new(written, None),
        }
    }

    pub(crate) fn file(&self, origin: Origin) -> &SourceFile {
        origin.scene().map_or_else(|| &self.files[origin.file as usize], |scene| &self.scenes[scene])
    }

    pub(crate) fn text(&self, origin: Origin) -> &str {
        self.file(origin).text.get(origin.start as usize..origin.end as usize).unwrap_or_default()
    }

    /// The node and pin, if the origin is in a graph.
    pub(crate) fn blamed(&self, origin: Origin) -> Option<Blamed<'_>> {
        self.file(origin).graph.as_ref()?.blamed(origin)
    }

    /// The line and the column in characters, both from 1.
    pub(crate) fn position(&self, origin: Origin) -> (u32, u32) {
        let file = self.file(origin);
        let line = file.line_of(origin.start);
        if let Some(&place) = file.places.get(line as usize - 1) {
            return place;
        }
        let before = &file.text[file.line_range(line).start..origin.start as usize];
        (line, 1 + if file.has_byte_columns { before.len() } else { before.chars().count() } as u32)
    }

    /// The inverse of `position`, for a place in text that a running program names.
    pub(crate) fn origin_of(&self, place: &cuewire_runtime::Place<'_>) -> Option<Origin> {
        let mut files = self.files.iter().enumerate();
        let (index, file) = files.find(|(_, file)| file.name == place.file && file.graph.is_none())?;
        let line = *file.line_starts.get(place.line.checked_sub(1)? as usize)?;
        let (offset, _) = file.text[line as usize..].char_indices().nth(place.column.checked_sub(1)? as usize)?;
        // During a reload the place may be from another version of the file.
        let end = file.text.floor_char_boundary(line as usize + offset + place.length as usize);
        Some(Origin::new(index as u32, line + offset as u32, end as u32))
    }
}

impl SourceFile {
    pub fn of_scene(name: &str, text: String, places: Vec<(u32, u32)>) -> SourceFile {
        SourceFile { places: places.into(), ..SourceFile::new(name, text, None, 0) }
    }

    fn new(name: &str, text: String, graph: Option<Arc<GraphFile>>, bytes_hash: u64) -> SourceFile {
        let line_ends = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        SourceFile {
            name: name.into(),
            portable_name: name.into(),
            has_byte_columns: graph.is_some() || text.is_ascii(),
            graph,
            text_hash: twox_hash::XxHash3_64::oneshot(text.as_bytes()),
            bytes_hash,
            line_starts: std::iter::once(0).chain(line_ends).collect(),
            text: text.into(),
            places: Arc::default(),
            meanings: Arc::default(),
        }
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, without its end.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let end = self.line_starts.get(line as usize).map_or(self.text.len(), |&next| next as usize - 1);
        self.line_starts[line as usize - 1] as usize..end
    }
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Encoding {
        match bytes {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Encoding::Utf16Little,
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Encoding::Utf16Big,
            _ => Encoding::Utf8,
        }
    }
}

pub(crate) fn is_graph(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cwg"))
}

/// The text of a file, or as much as can be read and why the rest cannot.
pub(crate) fn decode(bytes: &[u8], limit: usize) -> Result<String, (String, String)> {
    const SAVE_AS: &str = "save it as UTF-8";
    match bytes {
        _ if bytes.len() > limit => {
            Err((String::new(), format!("this file is larger than the limit of {} MiB", limit >> 20)))
        }
        [0x7F, b'E', b'L', b'F', ..] | [b'M', b'Z', 0x78 | 0x90, 0, ..] | [0x64, 0x86, ..] => Err((
            String::new(),
            "this is a built library or object file, not a script; `cuewire run` takes one whose name ends in .so or .dll".into(),
        )),
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            Err((String::new(), format!("this file is UTF-32; {SAVE_AS}")))
        }
        _ if let Encoding::Utf16Little = Encoding::of(bytes) => decode_utf16(bytes, u16::from_le_bytes),
        _ if let Encoding::Utf16Big = Encoding::of(bytes) => decode_utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let (readable, rest) = bytes.split_at(error.utf8_error().valid_up_to());
            let in_windows = match rest[0] {
                0x91..=0x94 => ", a curly quote in Windows-1252",
                0xA0 => ", a non-breaking space in Windows-1252",
                _ => "",
            };
            let message = format!("this file is not UTF-8: it has the byte 0x{:02X} here{in_windows}; {SAVE_AS}", rest[0]);
            (String::from_utf8_lossy(readable).into_owned(), message)
        }),
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, (String, String)> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::new();
    let mut characters = char::decode_utf16(pairs.iter().copied().map(unit));
    if characters.try_for_each(|character| character.map(|character| text.push(character))).is_err()
        || !odd_byte.is_empty()
    {
        return Err((text, "this UTF-16 file is damaged here".into()));
    }
    Ok(text)
}

/// Drops the byte-order mark and carriage returns. In a file with no other line ends, they are the line ends.
pub(crate) fn without_carriage_returns(text: &str) -> String {
    let text = text.trim_start_matches('\u{FEFF}');
    text.replace('\r', if text.contains('\n') { "" } else { "\n" })
}
