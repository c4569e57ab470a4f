//! Errors and warnings, sent for each file where they differ from the last that were sent.

use super::client::Client;
use super::program::Program;
use super::text::Range;
use crate::diagnostic::{Diagnostic, Severity};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::rc::Rc;

/// By URI, the last notification for each file that is open or has something wrong.
#[derive(Default)]
pub(super) struct Published(BTreeMap<String, Value>);

impl Published {
    /// The notifications to send. A file in several programs gets those of the first.
    pub fn update(&mut self, programs: &[Rc<Program>], client: &Client) -> Vec<Value> {
        let mut now = BTreeMap::new();
        for program in programs {
            for (uri, diagnostics) in by_file(program, client) {
                let mut params = json!({"uri": uri, "diagnostics": diagnostics});
                if let Some(version) = program.files.iter().find(|file| file.uri == uri).and_then(|file| file.version) {
                    params["version"] = version.into();
                }
                now.entry(uri).or_insert(params);
            }
        }
        let cleared = self.0.keys().filter(|uri| !now.contains_key(*uri));
        let cleared = cleared.map(|uri| json!({"uri": uri, "diagnostics": []}));
        let changed = now.iter().filter(|(uri, params)| self.0.get(*uri) != Some(params));
        let notifications = cleared.chain(changed.map(|(_, params)| params.clone())).collect();
        self.0 = now;
        notifications
    }
}

fn by_file(program: &Program, client: &Client) -> BTreeMap<String, Vec<Value>> {
    let mut files = BTreeMap::new();
    for (number, file) in (0..).zip(&program.files).filter(|(_, file)| file.is_open) {
        let trouble = |why: &String| plain(program.text(number).range(0..0), Severity::Error, "cannot_load", why);
        files.insert(file.uri.clone(), Vec::from_iter(program.trouble.iter().map(trouble)));
    }
    // With files missing, only a syntax error is sure to be one.
    let is_sure = |diagnostic: &&Diagnostic| program.trouble.is_none() || diagnostic.code() == "syntax";
    for diagnostic in program.index.diagnostics.iter().filter(is_sure) {
        let location = program.location(diagnostic.origin);
        files.entry(location.uri).or_default().push(described(program, diagnostic, location.range, client));
    }
    files
}

fn described(program: &Program, diagnostic: &Diagnostic, range: Range, client: &Client) -> Value {
    let ((label, notes), mut lines) = (diagnostic.remarks(), vec![diagnostic.message().to_owned()]);
    let takes_notes = client.can("/textDocument/publishDiagnostics/relatedInformation");
    lines.extend((!label.is_empty()).then(|| label.into()));
    lines.extend(program.sources.blamed(diagnostic.origin).map(|node| format!("at {node}")));
    lines.extend(notes.iter().filter(|_| !takes_notes).map(|(at, note)| format!("{}: {note}", program.describe(*at))));
    lines.extend(diagnostic.advice().map(|help| format!("help: {help}")));
    let mut described = plain(range, diagnostic.severity(), diagnostic.code(), &lines.join("\n"));
    if takes_notes && !notes.is_empty() {
        let related =
            notes.iter().map(|(origin, note)| json!({"location": program.location(*origin), "message": note}));
        described["relatedInformation"] = related.collect();
    }
    const UNNECESSARY: u32 = 1;
    let is_needless = diagnostic.code().starts_with("unused_") || diagnostic.code().starts_with("unreachable_");
    if is_needless && client.lists("/textDocument/publishDiagnostics/tagSupport/valueSet", UNNECESSARY) {
        described["tags"] = json!([UNNECESSARY]);
    }
    described
}

fn plain(range: Range, severity: Severity, code: &str, message: &str) -> Value {
    let severity = if severity == Severity::Error { 1 } else { 2 };
    json!({"range": range, "severity": severity, "code": code, "source": "cuewire", "message": message})
}
