//! `cuewire diff`, `cuewire merge` and `cuewire resolve`.

use super::Failure;
use super::console::Console;
use super::graph::{is_svg, read_either, read_graph};
use crate::document::{Change, Document, Edit, Pin, Side, diff, merge, one_line};
use crate::draw::draw_changes;
use crate::files::{is_text_script, write_atomically};
use clap::Args;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct Diff {
    /// The earlier version: a node graph, or a text script (.cw)
    a: PathBuf,
    /// The later version
    b: PathBuf,
    /// Also list the nodes that have moved
    #[arg(long)]
    layout: bool,
    /// Also draw the changes, in this .svg file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit with status 3 if there are changes
    #[arg(long)]
    exit_code: bool,
    /// The rest of the program, if a text script needs it
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
}

#[derive(Args)]
pub(super) struct Merge {
    /// The version that both sides started from
    base: PathBuf,
    #[arg(id = "our_version", value_name = "OURS")]
    ours: PathBuf,
    #[arg(id = "their_version", value_name = "THEIRS")]
    theirs: PathBuf,
    /// Where to write the result; it may be one of the three
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    choices: Choices,
}

#[derive(Args)]
pub(super) struct Resolve {
    /// A graph that a merge left conflicts in
    file: PathBuf,
    #[command(flatten)]
    choices: Choices,
    /// Keep what the file has now for these conflicts; with no ids, for those that have been edited since the merge
    #[arg(long, value_name = "ID", num_args = 0.., require_equals = true, value_delimiter = ',')]
    edited: Option<Vec<String>>,
}

#[derive(Args)]
struct Choices {
    /// Take our side of these conflicts; with no ids, of all the rest
    #[arg(long, value_name = "ID", num_args = 0.., require_equals = true, value_delimiter = ',')]
    ours: Option<Vec<String>>,
    /// Take their side of these conflicts; with no ids, of all the rest
    #[arg(long, value_name = "ID", num_args = 0.., require_equals = true, value_delimiter = ',')]
    theirs: Option<Vec<String>>,
}

impl Diff {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        if let Some(output) = self.output.as_ref().filter(|output| !is_svg(output)) {
            return Err(Failure::Usage(format!("`{}` must end in .svg", output.display())));
        }
        let (a, b) = (read_either(&self.a, &self.with, console)?, read_either(&self.b, &self.with, console)?);
        let changes = diff(&a, &b, self.layout);
        if let Some(output) = &self.output {
            write_atomically(output, draw_changes(&a, &b, &changes).as_bytes(), false)?;
        }
        changes
            .iter()
            .for_each(|change| console.write(&(in_words(change, &a, &b).replace(char::is_control, " ") + "\n")));
        if self.exit_code && !changes.is_empty() { Err(Failure::Faulted) } else { Ok(()) }
    }
}

impl Merge {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        if let Some(text) =
            [&self.base, &self.ours, &self.theirs, &self.output].into_iter().find(|path| is_text_script(path))
        {
            return Err(Failure::Usage(format!("`{}` is a text script; merge it as any other text", text.display())));
        }
        let base = read_graph(&self.base, true, console)?;
        let mut merged =
            merge(&base, &read_graph(&self.ours, false, console)?, &read_graph(&self.theirs, false, console)?);
        self.choices.apply(&mut merged)?;
        write_atomically(&self.output, merged.to_text().as_bytes(), false)?;
        list_conflicts(&merged, &self.output, console)
    }
}

impl Resolve {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        let mut document = read_graph(&self.file, false, console)?;
        let before = document.conflicts.len();
        let edited = document.conflicts.iter().filter(|(_, conflict)| document.is_edited(conflict));
        let mut edited: Vec<String> = edited.map(|(id, _)| id.clone()).collect();
        for id in self.edited.map(|ids| if ids.is_empty() { edited.clone() } else { ids }).unwrap_or_default() {
            document.conflicts.remove(&id).ok_or_else(|| no_such_conflict(&id))?;
        }
        let sides = || self.choices.ours.iter().chain(&self.choices.theirs);
        edited.retain(|id| document.conflicts.contains_key(id) && !sides().any(|ids| ids.contains(id)));
        if let Some(id) = edited.first().filter(|_| sides().any(Vec::is_empty)) {
            return Err(Failure::Usage(format!(
                "conflict `{id}` has been edited since the merge; keep the edit with `--edited`, or give its id to a side"
            )));
        }
        self.choices.apply(&mut document)?;
        if document.conflicts.len() < before {
            write_atomically(&self.file, document.to_text().as_bytes(), false)?;
        }
        list_conflicts(&document, &self.file, console)
    }
}

impl Choices {
    fn apply(&self, document: &mut Document) -> Result<(), Failure> {
        let choices = [(Side::Ours, &self.ours), (Side::Theirs, &self.theirs)];
        let choices: Vec<(Side, &Vec<String>)> =
            choices.into_iter().filter_map(|(side, ids)| Some((side, ids.as_ref()?))).collect();
        if matches!(choices[..], [(_, ours), (_, theirs)] if ours.is_empty() && theirs.is_empty()) {
            return Err(Failure::Usage(
                "`--ours` and `--theirs` cannot both take every conflict; give one of them ids".into(),
            ));
        }
        if let [(_, ours), (_, theirs)] = choices[..]
            && let Some(id) = ours.iter().find(|id| theirs.contains(id))
        {
            return Err(Failure::Usage(format!("conflict `{id}` is given to both `--ours` and `--theirs`")));
        }
        for (side, id) in choices.iter().flat_map(|(side, ids)| ids.iter().map(|id| (*side, id))) {
            if !document.resolve(id, side) {
                return Err(no_such_conflict(id));
            }
        }
        for (side, _) in choices.into_iter().filter(|(_, ids)| ids.is_empty()) {
            document.conflicts.keys().cloned().collect::<Vec<_>>().iter().for_each(|id| _ = document.resolve(id, side));
        }
        Ok(())
    }
}

fn no_such_conflict(id: &str) -> Failure {
    Failure::Usage(format!("there is no conflict `{id}` left to resolve, so nothing was changed"))
}

fn list_conflicts(document: &Document, path: &Path, console: &Console) -> Result<(), Failure> {
    for (id, conflict) in &document.conflicts {
        console.write(&format!("conflict {id}: {}\n", conflict.about().replace(char::is_control, " ")));
    }
    let count = match document.conflicts.len() {
        0 => return Ok(()),
        1 => "1 conflict".into(),
        count => format!("{count} conflicts"),
    };
    // Git's own copy has a name that is of no use to anyone.
    let file = if crate::source::is_graph(path) { format!("`{}`", path.display()) } else { "the merged graph".into() };
    let advice =
        "run `cuewire resolve` on it with `--ours` or `--theirs`, or with `--ours=ID` or `--theirs=ID` for one";
    console.error("conflict", &format!("{file} has {count}; {advice}"));
    Err(Failure::DoesNotCompile)
}

fn in_words(change: &Change<'_>, a: &Document, b: &Document) -> String {
    let node = |id: &str| {
        let title = b.title(id).or_else(|| a.title(id)).unwrap_or("missing".into());
        format!("{id} ({title})")
    };
    let pin = |pin: &Pin| format!("{}.{}", node(&pin.node), pin.name);
    let (edit, what, shows_value) = match change {
        Change::Node(id, edit) => (edit, format!("node {}", node(id)), true),
        Change::Field { node: id, key, edit } => (edit, format!("field {}.{key}", node(id)), true),
        Change::Pin { node: id, pin, edit } => (edit, format!("pin {}.{pin}", node(id)), true),
        Change::Wire(wire, edit) => {
            (edit, format!("{} wire {} -> {}", wire.carries.key(), pin(&wire.from), pin(&wire.to)), false)
        }
        Change::Moved(id, edit) => (edit, format!("layout {}", node(id)), true),
        Change::Conflict(id, edit) => (edit, format!("conflict {id}"), true),
        Change::Unknown(key, edit) => (edit, format!("field {key}"), true),
    };
    let whole = |value: &Value| {
        let is_empty = value.as_object().is_some_and(|object| object.is_empty());
        if shows_value || !is_empty { format!(": {}", one_line(value)) } else { String::new() }
    };
    match edit {
        Edit { before: Some(before), after: Some(after) } => {
            format!("~ {what}: {} -> {}", one_line(before), one_line(after))
        }
        Edit { before: Some(before), .. } => format!("- {what}{}", whole(before)),
        Edit { after, .. } => format!("+ {what}{}", after.as_ref().map(whole).unwrap_or_default()),
    }
}
