//! The compiler's part in profiles and coverage. Handlers and natives are timed by the runtime.

mod coverage;
mod inventory;
mod lcov;
mod nodes;
mod titles;

pub(crate) use coverage::{Coverage, Findings};
pub use nodes::NodeProfiler;
pub(crate) use nodes::Stopwatch;
pub(crate) use titles::add_titles;

use crate::source::{Origin, Sources};

const MAX_LABEL_CHARS: usize = 50;

/// What a statement or node is known by, whichever embed or wait it has been copied into.
pub(crate) type Spot = (u32, u32);

pub(crate) fn spot(origin: Origin) -> Spot {
    (origin.file, origin.start)
}

/// A node's id and title, or how a statement starts.
fn label(sources: &Sources, origin: Origin) -> String {
    if let Some(blamed) = sources.blamed(origin) {
        return blamed.document.describe(blamed.node);
    }
    let line = sources.text(origin).lines().next().unwrap_or_default();
    let start: String = line.chars().take(MAX_LABEL_CHARS).filter(|letter| !letter.is_control()).collect();
    if line.chars().nth(MAX_LABEL_CHARS).is_some() { start + "…" } else { start }
}

fn place(sources: &Sources, origin: Origin) -> String {
    let (line, column) = sources.position(origin);
    format!("{}:{line}:{column}", sources.file(origin).name)
}
