//! Prints, calls of natives and faults, each with where it comes from.

use super::{spot, spot_at};
use crate::debug::library::{Debugged, Library};
use crate::debug::values::Typed;
use crate::hooks::{Call, NativeCall};
use crate::ir::Type;
use cuewire_runtime::{Fault, Place, Stage};
use serde_json::{Value, json};

/// Of each kind, between two requests. A flood of one kind hides no other.
const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 4096;

#[derive(Clone, Copy)]
enum Kind {
    Print,
    Native,
    Fault,
}

#[derive(Default)]
pub(in crate::debug) struct Log {
    lines: Vec<Value>,
    /// By kind, with those that were left out.
    counts: [usize; 3],
    unfinished: String,
}

impl Log {
    pub fn print(&mut self, text: &str, line_ends: bool, calls: &[Call], libraries: &[Library], stage: &Stage) {
        self.unfinished += &text[..text.floor_char_boundary(MAX_LINE_BYTES.saturating_sub(self.unfinished.len()))];
        let line = line_ends.then(|| std::mem::take(&mut self.unfinished));
        if let Some(line) = line.filter(|_| self.has_room(Kind::Print)) {
            let here =
                |call: &Call| Some(spot_at(Debugged::of(libraries, &call.table)?, call.levels().first()?.origin));
            self.add(Kind::Print, line, calls.last().and_then(here), stage);
        }
    }

    /// One that gives a value is the script asking, and no output.
    pub(super) fn native(
        &mut self,
        number: u32,
        call: &NativeCall<'_>,
        place: Place<'_>,
        libraries: &[Library],
        stage: &Stage,
    ) {
        let (types, native) = (&call.table.manifest.types, &call.table.manifest.natives[number as usize]);
        if native.result == Type::NOTHING && self.has_room(Kind::Native) {
            let shown = |(_, ty, bytes): (&str, Type, Vec<u8>)| Some(Typed::new(types, ty, &bytes, None)?.shown(stage));
            let arguments = Vec::from_iter(call.arguments().into_iter().filter_map(shown));
            self.add(
                Kind::Native,
                format!("{}({})", native.name, arguments.join(", ")),
                find(&place, libraries),
                stage,
            );
        }
    }

    pub fn fault(&mut self, fault: &Fault<'_>, libraries: &[Library], stage: &Stage) {
        if self.has_room(Kind::Fault) {
            let on = if fault.object_path.is_empty() { String::new() } else { format!(" on {}", fault.object_path) };
            let text = format!("{}: {fault} (in {}{on})", fault.kind, fault.script);
            self.add(Kind::Fault, text, find(&fault.place, libraries), stage);
        }
    }

    pub(super) fn take(&mut self) -> Vec<Value> {
        let left_out: usize =
            std::mem::take(&mut self.counts).iter().map(|count| count.saturating_sub(MAX_LINES)).sum();
        self.lines.extend(
            (left_out > 0).then(|| json!({"kind": "note", "text": format!("{left_out} more lines are left out")})),
        );
        std::mem::take(&mut self.lines)
    }

    fn has_room(&mut self, kind: Kind) -> bool {
        self.counts[kind as usize] += 1;
        self.counts[kind as usize] <= MAX_LINES
    }

    fn add(&mut self, kind: Kind, text: String, at: Option<Value>, stage: &Stage) {
        let kind = ["print", "native", "fault"][kind as usize];
        self.lines.push(json!({"kind": kind, "text": text, "at": at, "frame": stage.frame_number()}));
    }
}

fn find(place: &Place<'_>, libraries: &[Library]) -> Option<Value> {
    Debugged::all(libraries).find_map(|debugged| {
        let file = debugged.table().sources.files.iter().position(|file| file.name == place.file)?;
        Some(spot(debugged, file, place.node, (place.line, place.column)))
    })
}
