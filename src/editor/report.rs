//! A bug report as one zip file: the graph as it stands, its picture, the versions, the output and the recording.

use super::requests::Arguments;
use super::{Editor, git, locked};
use crate::draw::draw;
use serde_json::json;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const VERSION: u32 = 1;
const MAX_RECORDING_BYTES: u64 = 1 << 30;

pub(super) fn report(editor: &Editor, arguments: &mut Arguments) -> Result<Vec<u8>, String> {
    let (name, document) = (arguments.text("path")?, arguments.graph()?);
    let (output, recording) = locked(&editor.games).evidence();
    let recording = recording.filter(|path| path.metadata().is_ok_and(|about| about.len() > 0));
    if recording.as_ref().and_then(|path| path.metadata().ok()).is_some_and(|about| about.len() > MAX_RECORDING_BYTES) {
        return Err(format!(
            "the recording is over the limit of {} GiB; run again, and report sooner",
            MAX_RECORDING_BYTES >> 30
        ));
    }
    let workspace = &mut *locked(&editor.workspace);
    let (path, program) = (workspace.path_of(&name)?, workspace.program());
    let about = json!({
        "cuewire_report": VERSION,
        "cuewire": env!("CARGO_PKG_VERSION"),
        "graph_format": crate::document::VERSION,
        "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        "browser": arguments.0["browser"],
        "commit": git::commit(&path, "HEAD").ok(),
        "path": name,
        "view": arguments.0["view"],
        "files": workspace.describe()["files"],
        "problems": program.problems(|path| workspace.name_of(path)),
        "has_recording": recording.is_some(),
    });
    let mut files = vec![
        ("report.json", format!("{about:#}\n").into_bytes()),
        ("graph.cwg", document.to_text().into()),
        ("graph.svg", draw(&document, &program.declared).into()),
        ("output.txt", output.into()),
    ];
    files.extend(
        recording
            .map(|path| crate::files::read_stored(&path))
            .transpose()
            .map_err(|error| error.0)?
            .map(|bytes| ("recording.cwr", bytes)),
    );
    zipped(files).map_err(|error| format!("cannot make the report: {error}"))
}

fn zipped(files: Vec<(&str, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
