//! Reading a file's earlier versions from Git. Nothing here changes the repository.

use crate::files::folder_of;
use crate::limits::MAX_GRAPH_BYTES;
use crate::source::{decode, without_carriage_returns};
use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Stdio};

const MAX_REVISIONS: &str = "--max-count=50";

/// The commits that changed a file, the latest first.
pub(super) fn revisions(file: &Path) -> Result<Value, String> {
    let log = git(
        file,
        &["log", MAX_REVISIONS, "--no-show-signature", "--format=%h%x09%as%x09%an%x09%s", "--", &here(file)],
    )?;
    let revision = |line: &str| {
        let mut columns = line.splitn(4, '\t');
        let [id, date, author, subject] = std::array::from_fn(|_| columns.next().unwrap_or_default());
        json!({"id": id, "date": date, "author": author, "subject": subject})
    };
    Ok(String::from_utf8_lossy(&log).lines().map(revision).collect())
}

pub(super) fn commit(file: &Path, revision: &str) -> Result<String, String> {
    git(file, &["rev-parse", "--git-dir"])?;
    let found = git(file, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
    found
        .map(|id| String::from_utf8_lossy(&id).trim().into())
        .map_err(|_| format!("Git knows no revision `{revision}`"))
}

/// `version` is a commit's id, or `:1`, `:2` or `:3` for the sides of a merge. `None` if it has no such file.
pub(super) fn text(file: &Path, version: &str) -> Result<Option<String>, String> {
    let Ok(bytes) = git(file, &["cat-file", "blob", &format!("{version}:{}", here(file))]) else { return Ok(None) };
    decode(&bytes, MAX_GRAPH_BYTES).map(|text| Some(without_carriage_returns(&text))).map_err(|(_, why)| why)
}

fn here(file: &Path) -> String {
    format!("./{}", file.file_name().unwrap_or_default().to_string_lossy())
}

fn git(file: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    // A partial clone would fetch what it lacks.
    command.env("GIT_NO_LAZY_FETCH", "1").arg("--literal-pathspecs").args(arguments);
    let output = command.current_dir(folder_of(file)).stdin(Stdio::null()).output();
    let output = output.map_err(|error| format!("cannot run `git`: {error}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().replace("fatal: ", "");
    if output.status.success() { Ok(output.stdout) } else { Err(format!("Git says: {complaint}")) }
}
