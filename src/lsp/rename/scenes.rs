//! Renaming in the placements of scenes.

use crate::graph::Word;
use crate::lsp::declarations::{Declaration, Kind};
use crate::lsp::program::Program;
use crate::lsp::text::{Text, words_like};
use crate::lsp::uri;
use crate::project::rewrite::{Change, renamed_in_scene};
use crate::source::Origin;
use serde_json::Value;
use std::path::Path;

/// The URI of each scene that has the name, and its edits.
pub(super) fn edits(program: &Program, target: &Declaration, new: &str) -> Result<Vec<(String, Value)>, String> {
    let uses = program.index.uses_of(&target.name).filter_map(|used| spelling(program, target, &used.name));
    let changes = Vec::from_iter(uses.map(|origin| (origin, new.into())));
    let of_scene = |changes: &[Change]| {
        let (first, scene) = (changes[0].0, program.sources.file(changes[0].0));
        let refusal =
            |why: String| format!("the scene at {} names `{}`, and {why}", program.describe(first), target.name.text);
        let (text, edits) = renamed_in_scene(scene, changes).map_err(refusal)?;
        let text = Text::new(text);
        Ok((uri::of_path(Path::new(&scene.name)), edits.iter().map(|edit| text.raw_edit(edit)).collect()))
    };
    changes.chunk_by(|(one, _), (other, _)| one.file == other.file).map(of_scene).collect()
}

/// `"Red"` may stand for `Rune.Red`, and a JSON object for a struct, so a use need not spell its name.
fn spelling(program: &Program, target: &Declaration, name: &Word) -> Option<Origin> {
    let written = program.sources.text(name.origin);
    name.origin.scene().filter(|_| !written.starts_with("_("))?;
    let is_owner = matches!(target.kind, Kind::Enum | Kind::ActionType) && written.starts_with('"');
    let word = words_like(written, &name.text).find(|word| written[word.end..].starts_with('.') == is_owner)?;
    Some(Origin::new(name.origin.file, name.origin.start + word.start as u32, name.origin.start + word.end as u32))
}
