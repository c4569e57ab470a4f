//! Putting other paths in the place of references, in scripts, graphs and scenes. The rest of a file stays as it was saved.

use super::scenes::{SceneFile, Scripts};
use super::text_file::{Edit, TextFile, edited};
use crate::compile::Error;
use crate::files;
use crate::graph_file::GraphFile;
use crate::limits::MAX_GRAPH_BYTES;
use crate::source::{Origin, SourceFile, Sources, without_carriage_returns};
use crate::syntax::written_reference;
use std::path::{Path, PathBuf};

/// A reference, and its new path.
pub(crate) type Change = (Origin, String);

/// The new bytes of each file. The changes are in source order.
pub(crate) fn rewritten(sources: &Sources, changes: &[Change]) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
    let rewrite = |changes: &[Change]| {
        let (first, file) = (changes[0].0, sources.file(changes[0].0));
        let bytes = match first.scene() {
            Some(_) => scene(file, changes)?,
            None => script(file, changes)?,
        };
        let is_newer = || Error(format!("`{}` has changed meanwhile, so nothing was written; try again", file.name));
        Ok((PathBuf::from(&file.name), bytes.ok_or_else(is_newer)?))
    };
    changes.chunk_by(|(one, _), (other, _)| one.file == other.file).map(rewrite).collect()
}

/// `None` if the file is no longer what was compiled.
fn script(file: &SourceFile, changes: &[Change]) -> Result<Option<Vec<u8>>, Error> {
    let saved = TextFile::decode(&files::read(Path::new(&file.name))?, MAX_GRAPH_BYTES).ok();
    let Some(saved) = saved.filter(|saved| without_carriage_returns(&saved.text) == *file.text) else {
        return Ok(None);
    };
    let text = match &file.graph {
        Some(graph) if saved.text.contains("\r\n") => nodes(graph, changes).replace('\n', "\r\n"),
        Some(graph) => nodes(graph, changes),
        None => {
            let keeps_returns = saved.text.len() == file.text.len();
            let mut offsets =
                saved.text.bytes().enumerate().filter(|&(_, byte)| keeps_returns || byte != b'\r').map(|(at, _)| at);
            let mut passed = 0;
            let mut saved_offset = |offset: u32| {
                offsets.nth((offset - std::mem::replace(&mut passed, offset + 1)) as usize).unwrap_or_default()
            };
            let edit = |(origin, path): &Change| {
                (saved_offset(origin.start)..saved_offset(origin.end - 1) + 1, written_reference(path))
            };
            edited(&saved.text, changes.iter().map(edit).collect())
        }
    };
    Ok(Some(saved.encode(&text)))
}

fn nodes(graph: &GraphFile, changes: &[Change]) -> String {
    let mut document = graph.document.clone();
    for (blamed, path) in changes.iter().filter_map(|(origin, path)| Some((graph.blamed(*origin)?, path))) {
        let value = document.nodes.get_mut(blamed.node).and_then(|node| node.get_mut("values")?.get_mut(blamed.pin?));
        value.into_iter().for_each(|value| value["object"] = path.as_str().into());
    }
    document.to_text()
}

/// The text of a scene, and the edits to it that put other names in its placements. The changes are in source order.
pub(crate) fn renamed_in_scene(file: &SourceFile, changes: &[Change]) -> Result<(String, Vec<Edit>), String> {
    match scene_edits(file, changes, Scripts::renames) {
        Some((scene, _)) if scene.is_binary() => Err("it is a binary file, which an editor cannot change".into()),
        Some((scene, edits)) => Ok((scene.file.text, edits)),
        None => Err("it has changed meanwhile; try again".into()),
    }
}

fn scene(file: &SourceFile, changes: &[Change]) -> Result<Option<Vec<u8>>, Error> {
    let path = Path::new(&file.name);
    let edited = scene_edits(file, changes, Scripts::edits).map(|(scene, edits)| scene.edited(path, edits));
    edited.transpose().map_err(|cause| files::cannot_read(path, &cause))
}

/// The source file has a line for each object that has scripts.
fn scene_edits(
    file: &SourceFile,
    changes: &[Change],
    of_line: fn(&Scripts, &[Edit]) -> Vec<Edit>,
) -> Option<(SceneFile, Vec<Edit>)> {
    let scene = SceneFile::read(Path::new(&file.name)).ok()?;
    let rows = scene.rows().ok()?;
    let placed = Vec::from_iter(rows.iter().map(|row| &row.scripts).filter(|scripts| !scripts.text.is_empty()));
    let (mut edits, line_of) = (Vec::new(), |(origin, _): &Change| file.line_of(origin.start));
    for changes in changes.chunk_by(|one, other| line_of(one) == line_of(other)) {
        let (line, start) = (line_of(&changes[0]), file.line_range(line_of(&changes[0])).start);
        let scripts = placed.get(line as usize - 1).filter(|scripts| file.text[start..].starts_with(&scripts.text))?;
        let in_line =
            |(origin, path): &Change| (origin.start as usize - start..origin.end as usize - start, path.clone());
        edits.extend(of_line(scripts, &changes.iter().map(in_line).collect::<Vec<Edit>>()));
    }
    Some((scene, edits))
}
