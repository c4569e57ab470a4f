//! A checked program as the editor sees it, and the way between its places and the compiler's.

use super::index::Index;
use super::text::{Position, Range, Span, Text, word_around, words_like};
use super::uri;
use crate::graph::Word;
use crate::limits::MAX_GRAPH_BYTES;
use crate::project::Project;
use crate::source::{Origin, SourceFile, Sources, decode, without_carriage_returns};
use serde::Serialize;
use serde::de::IgnoredAny;
use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

pub(super) struct Program {
    pub sources: Sources,
    /// In the order of the sources.
    pub files: Vec<File>,
    pub project: Option<Project>,
    /// Why its files could not be read, which leaves only the open ones.
    pub trouble: Option<String>,
    pub index: Rc<Index>,
}

pub(super) struct File {
    pub uri: String,
    pub is_open: bool,
    pub version: Option<i64>,
    text: OnceCell<Rc<Text>>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    pub uri: String,
    pub range: Range,
}

pub(super) struct Cursor {
    pub program: Rc<Program>,
    pub file: u32,
    pub offset: usize,
}

impl File {
    pub fn saved(path: &Path) -> File {
        File { uri: uri::of_path(path), is_open: false, version: None, text: OnceCell::new() }
    }

    pub fn open(uri: &str, version: Option<i64>, text: Rc<Text>) -> File {
        File { uri: uri.into(), is_open: true, version, text: text.into() }
    }
}

impl Program {
    /// What was learnt `before` is kept if the sources are the same.
    pub fn new(
        sources: Sources,
        files: Vec<File>,
        project: Option<Project>,
        trouble: Option<String>,
        before: Option<&Program>,
    ) -> Program {
        let state = |sources: &Sources| {
            let meanings = Vec::from_iter(sources.files.iter().map(|file| (file.name.clone(), file.meanings.clone())));
            (sources.hash(), meanings, sources.assets.as_ref().map(|assets| assets.revision))
        };
        let is_readable = |sources: &Sources| sources.problems.is_empty();
        let same = before.filter(|before| {
            is_readable(&before.sources) && is_readable(&sources) && state(&before.sources) == state(&sources)
        });
        let index = same.map_or_else(|| Rc::new(Index::of(&sources)), |before| before.index.clone());
        Program { sources, files, project, trouble, index }
    }

    pub fn number_of(&self, uri: &str) -> Option<u32> {
        let spelt_our_way = uri::path_of(uri).map(|path| uri::of_path(&path));
        let position = |uri: &str| self.files.iter().position(|file| file.uri == uri);
        position(uri).or_else(|| position(&spelt_our_way?)).map(|number| number as u32)
    }

    pub fn source(&self, file: u32) -> &SourceFile {
        &self.sources.files[file as usize]
    }

    pub fn text(&self, file: u32) -> &Text {
        self.files[file as usize].text.get_or_init(|| {
            let source = self.source(file);
            let bytes = crate::files::read(Path::new(&source.name)).ok();
            let saved = bytes.and_then(|bytes| decode(&bytes, MAX_GRAPH_BYTES).ok());
            let saved = saved.filter(|saved| without_carriage_returns(saved) == *source.text);
            // An editor does not show a file's byte-order mark, or count it.
            Rc::new(Text::new(saved.as_deref().unwrap_or(&source.text).trim_start_matches('\u{FEFF}').into()))
        })
    }

    /// In a graph it is all of the node, and in a scene the start of the object's scripts.
    pub fn location(&self, origin: Origin) -> Location {
        if origin.scene().is_some() {
            let (line, column) = self.sources.position(origin);
            let start = Position { line: line.saturating_sub(1), character: column.saturating_sub(1) };
            return Location {
                uri: uri::of_path(Path::new(&self.sources.file(origin).name)),
                range: Range { start, end: start },
            };
        }
        self.location_in(origin.file, self.span(origin))
    }

    pub fn location_of(&self, name: &Word) -> Location {
        match name.origin.scene() {
            Some(_) => self.location(name.origin),
            None => self.location_in(name.origin.file, self.span_of(name)),
        }
    }

    /// The sources with other texts in some files.
    pub fn sources_with(&self, texts: impl IntoIterator<Item = (u32, String)>) -> Sources {
        let mut sources = self.sources.clone();
        for (file, text) in texts {
            let (source, mut one) = (self.source(file), Sources::new());
            one.add_as(&source.name, text.as_bytes(), source.graph.is_some());
            sources.put(file as usize, &one);
        }
        sources
    }

    /// A place as messages name it.
    pub fn describe(&self, origin: Origin) -> String {
        let name = Path::new(&self.sources.file(origin).name).file_name().unwrap_or_default().display();
        match self.sources.blamed(origin) {
            Some(node) => format!("{name}, {node}"),
            None => format!("{name}:{}", self.sources.position(origin).0),
        }
    }

    fn location_in(&self, file: u32, span: Span) -> Location {
        Location { uri: self.files[file as usize].uri.clone(), range: self.text(file).range(span) }
    }

    fn span(&self, origin: Origin) -> Span {
        let start = origin.start as usize;
        if self.sources.blamed(origin).is_none() {
            return start..origin.end as usize;
        }
        let rest = self.source(origin.file).text.get(start..).unwrap_or_default();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        start..start + values.next().map_or(0, |_| values.byte_offset())
    }

    /// A node that reads a name by a wire does not spell it, and stands for it.
    fn span_of(&self, name: &Word) -> Span {
        let (whole, source) = (self.span(name.origin), self.source(name.origin.file));
        let node = source.text.get(whole.clone()).filter(|_| source.graph.is_some()).unwrap_or_default();
        let is_key = |word: &Span| node[word.end..].starts_with("\":");
        let word = words_like(node, &name.text).min_by_key(is_key);
        word.map_or(whole.clone(), |word| whole.start + word.start..whole.start + word.end)
    }
}

impl Cursor {
    pub fn new(program: Rc<Program>, file: u32, position: Position) -> Cursor {
        let offset = program.source(file).text.floor_char_boundary(program.text(file).offset(position));
        Cursor { program, file, offset }
    }

    pub fn source(&self) -> &str {
        &self.program.source(self.file).text
    }

    pub fn word(&self) -> Span {
        word_around(self.source(), self.offset)
    }

    pub fn range(&self, span: Span) -> Range {
        self.program.text(self.file).range(span)
    }

    /// The declaration that the name here means. The `hp` of `on Hit(hp)` means a field, and declares a local too.
    pub fn meant(&self) -> Option<usize> {
        let (index, is_here) = (&self.program.index, self.is_here());
        let used = index.uses.iter().find(|used| is_here(&used.name));
        used.and_then(|used| index.declarations.position(&used.declaration)).or_else(|| self.declared())
    }

    pub fn declared(&self) -> Option<usize> {
        let (declarations, is_here) = (&self.program.index.declarations, self.is_here());
        declarations.all.iter().filter(|own| is_here(&own.name)).find_map(|own| declarations.position(&own.name))
    }

    fn is_here(&self) -> impl Fn(&Word) -> bool {
        let word = crate::syntax::normalised(&self.source()[self.word()]);
        move |name| {
            let holds_cursor = |span: Span| (span.start..=span.end).contains(&self.offset);
            name.origin.file == self.file && name.text == word && holds_cursor(self.program.span(name.origin))
        }
    }
}
