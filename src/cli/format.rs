//! `cuewire fmt`.

use super::console::Console;
use super::{Failure, Paths};
use crate::diagnostic::point_out_pasted_characters;
use crate::files::{self, write_atomically};
use crate::limits::{MAX_FILE_BYTES, MAX_GRAPH_BYTES};
use crate::project::text_file::TextFile;
use crate::source::{Sources, is_graph};
use crate::{format, syntax};
use clap::Args;
use std::path::Path;

#[derive(Args)]
pub(super) struct Format {
    #[command(flatten)]
    paths: Paths,
    /// Change nothing, and name the files that would change
    #[arg(long)]
    check: bool,
}

impl Format {
    /// A file that cannot be formatted does not stop the others.
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        let (mut changed, mut failed) = (0, 0);
        for path in files::find(&self.paths.get()?)?.files {
            match self.format(&path, console) {
                Ok(false) => {}
                Ok(true) => {
                    changed += 1;
                    let verb = if self.check { "would format" } else { "formatted" };
                    console.write(&format!("{verb} {}\n", path.display()));
                }
                Err(failure) => {
                    failed += 1;
                    if let Failure::CannotLoad(message) = failure {
                        console.error("cannot_format", &message);
                    }
                }
            }
        }
        if failed > 0 && !console.is_json() {
            console.error("", &format!("{failed} file{} could not be formatted", if failed == 1 { "" } else { "s" }));
        }
        match (failed, changed) {
            (1.., _) => Err(Failure::DoesNotCompile),
            (_, 1..) if self.check => Err(Failure::Faulted),
            _ => Ok(()),
        }
    }

    /// Says whether the file was not formatted yet.
    fn format(&self, path: &Path, console: &Console) -> Result<bool, Failure> {
        let bytes = files::read(path)?;
        let formatted = formatted(path, &bytes, console)?;
        let differs = formatted != bytes;
        if differs && !self.check {
            write_atomically(path, &formatted, false)?;
        }
        Ok(differs)
    }
}

fn formatted(path: &Path, bytes: &[u8], console: &Console) -> Result<Vec<u8>, Failure> {
    let refuse = |why: String| Failure::CannotLoad(format!("cannot format `{}`: {why}", path.display()));
    let mut sources = Sources::new();
    sources.add(&path.display().to_string(), bytes);
    let ([file], []) = (&sources.files[..], &sources.problems[..]) else {
        sources.problems.iter().for_each(|problem| console.diagnostic(problem, &sources));
        return Err(Failure::DoesNotCompile);
    };
    let limit = if is_graph(path) { MAX_GRAPH_BYTES } else { MAX_FILE_BYTES };
    let saved = TextFile::decode(bytes, limit).map_err(|problem| refuse(problem.to_string()))?;
    let text = match &file.graph {
        Some(graph) => format::in_the_manner_of(&saved.text, &graph.document.to_text()),
        None => format::text(&saved.text).map_err(|why| {
            let Err(mut errors) = syntax::pieces(&file.text) else { return refuse(why) };
            point_out_pasted_characters(&mut errors, &sources);
            errors.iter().for_each(|error| console.diagnostic(error, &sources));
            Failure::DoesNotCompile
        })?,
    };
    Some(saved.encode(&text)).filter(|bytes| bytes.len() <= limit).ok_or_else(|| refuse(format::too_large(limit)))
}
