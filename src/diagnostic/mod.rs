//! Errors and warnings as data. They become text only at the edge, in `render`.

mod characters;
mod pasted;
mod render;

use crate::source::{Origin, Sources};
pub(crate) use characters::pasted_character;
pub(crate) use pasted::point_out_pasted_characters;
pub(crate) use render::{fault_json, render_fault};

/// Whether a diagnostic keeps the program from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The program does not compile.
    Error,
    /// The program compiles, but this is surely a mistake.
    Warning,
}

/// After this many errors, looking for near names is not worth its time.
const MAX_SUGGESTIONS: usize = 200;

/// One error or warning. Rendering it takes the [`Sources`] that were compiled.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    code: &'static str,
    message: String,
    pub(crate) origin: Origin,
    label: String,
    notes: Vec<(Origin, String)>,
    help: Option<String>,
    wants_suggestion: bool,
}

impl Diagnostic {
    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// A stable word for its kind, such as `unknown_name`.
    pub fn code(&self) -> &str {
        self.code
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The file's name, the line and the column in characters, both from 1.
    pub fn place<'a>(&self, sources: &'a Sources) -> (&'a str, u32, u32) {
        let (line, column) = sources.position(self.origin);
        (&sources.file(self.origin).name, line, column)
    }

    /// In a node graph, the id of the node, and its pin if one is to blame.
    pub fn node<'a>(&self, sources: &'a Sources) -> Option<(&'a str, Option<&'a str>)> {
        sources.blamed(self.origin).map(|blamed| (blamed.node, blamed.pin))
    }

    pub(crate) fn new(severity: Severity, code: &'static str, origin: Origin, message: String) -> Diagnostic {
        Diagnostic {
            severity,
            code,
            message,
            origin,
            label: String::new(),
            notes: Vec::new(),
            help: None,
            wants_suggestion: true,
        }
    }

    pub(crate) fn advice(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The label, and the notes with their places.
    pub(crate) fn remarks(&self) -> (&str, &[(Origin, String)]) {
        (&self.label, &self.notes)
    }

    /// Words under the blamed source.
    pub(crate) fn label(&mut self, text: impl Into<String>) -> &mut Self {
        self.label = text.into();
        self
    }

    /// Words under another place that has a part in it.
    pub(crate) fn note(&mut self, origin: Origin, text: impl Into<String>) -> &mut Self {
        self.notes.push((origin, text.into()));
        self
    }

    pub(crate) fn help(&mut self, text: impl Into<String>) -> &mut Self {
        self.help = Some(text.into());
        self
    }

    /// Offers the nearest candidate, if one is near.
    pub(crate) fn suggest<'a>(&mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> &mut Self {
        match self.wants_suggestion.then(|| nearest(written, candidates)).flatten() {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

pub(crate) fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (folded, length) = (written.to_lowercase(), written.chars().count());
    // One wrong letter in three is a slip; in a name of one or two letters it is another name.
    let allowed = if length > 64 { 0 } else { length / 3 };
    let near =
        candidates.into_iter().filter(|name| *name != written && name.len().abs_diff(written.len()) <= allowed * 4);
    let scored = near.map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name));
    scored.filter(|&(distance, _)| distance <= allowed).min().map(|(_, name)| name)
}

/// The diagnostics of one compile.
#[derive(Default)]
pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl Report {
    pub fn error(&mut self, code: &'static str, origin: Origin, message: impl Into<String>) -> &mut Diagnostic {
        let (error, wants_suggestion) =
            (Diagnostic::new(Severity::Error, code, origin, message.into()), self.wants_suggestions());
        self.errors += 1;
        self.diagnostics.push_mut(Diagnostic { wants_suggestion, ..error })
    }

    pub fn warning(&mut self, code: &'static str, origin: Origin, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::new(Severity::Warning, code, origin, message.into()))
    }

    pub fn wants_suggestions(&self) -> bool {
        self.errors < MAX_SUGGESTIONS
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// In source order, and each once: a constant or an embedded script may be met many times.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.origin);
        self.diagnostics.dedup_by(|a, b| a.origin == b.origin && a.message == b.message);
        self.diagnostics
    }
}
