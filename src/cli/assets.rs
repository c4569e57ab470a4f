//! `cuewire assets`.

use super::console::Console;
use super::{Failure, nearest_project};
use crate::assets::{Asset, Assets, By, Lookup, Placed, paths};
use crate::check::AssetUse;
use crate::compile::analyse;
use crate::diagnostic::{Diagnostic, nearest};
use crate::files;
use crate::project::scan::SceneName;
use crate::project::{Project, rewrite, uses};
use crate::source::{Origin, Sources};
use crate::syntax::written_reference;
use crate::watch::watch_project;
use clap::{Args, Subcommand};
use cuewire_runtime::Name;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

const MISSING: [&str; 4] = ["unknown_asset", "moved_asset", "ambiguous_asset", "missing_child"];

#[derive(Subcommand)]
pub(super) enum Command {
    /// List each asset with its kind, GUID and scene
    List {
        #[command(flatten)]
        project: Chosen,
        /// Only those of this kind, such as `animation`
        #[arg(long)]
        kind: Option<String>,
    },
    /// Name every line, node and placement that uses an asset
    Uses {
        /// An object's path or GUID, or the name of another asset
        asset: String,
        #[command(flatten)]
        project: Chosen,
    },
    /// List each reference that does not name one asset; the exit status is 1 if there are any
    Missing {
        #[command(flatten)]
        project: Chosen,
    },
    /// Rewrite each reference to an object that has been moved or renamed; the exit status is 1 if others are missing
    Fix {
        #[command(flatten)]
        project: Chosen,
        /// List the changes, and write nothing
        #[arg(long)]
        dry_run: bool,
        /// A move that the database has not seen, of an object and all that is below it; may be given again
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
        moved: Vec<String>,
        /// Where another object has taken a path, let its references mean that one
        #[arg(long, conflicts_with = "dry_run")]
        keep: bool,
    },
    /// Bring the database up to date, as every command does by itself
    Scan {
        #[command(flatten)]
        project: Chosen,
        /// Go on until Ctrl-C, and scan again after each change
        #[arg(long)]
        watch: bool,
    },
}

#[derive(Args)]
pub(super) struct Chosen {
    /// The project's folder or file [default: the one in this folder, or above it]
    project: Option<PathBuf>,
}

impl Command {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        match self {
            Command::List { project, kind } => {
                let (_, assets) = project.open(false, console)?;
                let kind = kind.map(|kind| kind.to_lowercase());
                let found = assets.find(kind.as_deref().map_or(By::All, By::Kind)).map_err(Failure::CannotLoad)?;
                if let Some(kind) = kind.filter(|_| found.is_empty()) {
                    let all = assets.candidates();
                    let near = nearest(&kind, all.iter().map(|asset| &*asset.kind))
                        .map(|near| format!("; did you mean `{near}`?"));
                    return Err(Failure::CannotLoad(format!(
                        "there is no asset of the kind `{kind}`{}",
                        near.unwrap_or_default()
                    )));
                }
                list(&found, console);
                Ok(())
            }
            Command::Uses { asset, project } => show_uses(&asset, &project.open(true, console)?, console),
            Command::Missing { project } => missing(&project.open(true, console)?.0, console),
            Command::Fix { project, dry_run, moved, keep } => {
                if keep {
                    project.read()?.keep_paths()?;
                }
                fix(&project.open(true, console)?, &moved, dry_run, console)?;
                let left = if dry_run { Ok(()) } else { missing(&project.open(true, console)?.0, console) };
                if left.is_err() && !console.is_json() {
                    console.note("those are left; for a move that the database has not seen, pass `--moved OLD NEW`");
                }
                left
            }
            Command::Scan { project, watch: false } => {
                let project = project.read()?;
                scan(&project, &project.find_scenes(&mut Vec::new())?, false, console)
            }
            Command::Scan { project, watch: true } => {
                let (mut last_error, mut is_quiet) = (None, false);
                watch_project(&project.read()?.file, &mut |found| {
                    let scanned = found.map_err(Failure::from).and_then(|found| {
                        found.project.map_or(Ok(()), |project| scan(&project, &found.scenes, is_quiet, console))
                    });
                    is_quiet = scanned.is_ok();
                    let error = if let Err(Failure::CannotLoad(why)) = scanned { Some(why) } else { None };
                    error.iter().filter(|_| error != last_error).for_each(|why| console.error("cannot_load", why));
                    last_error = error;
                    console.flush();
                });
                Ok(())
            }
        }
    }
}

impl Chosen {
    fn read(&self) -> Result<Project, Failure> {
        let path = self.project.clone().map_or_else(nearest_project, Ok)?;
        let no_project =
            || Failure::CannotLoad(format!("`{}` is no project: it has no `cuewire.toml`", path.display()));
        let project = Project::among(&[&path])?.ok_or_else(no_project)?;
        if project.scenes.is_empty() {
            let help = "list its glTF files and manifests, as in `scenes = [\"level.gltf\"]`";
            return Err(Failure::CannotLoad(format!("`{}` has no scenes; {help}", project.file.display())));
        }
        Ok(project)
    }

    fn open(&self, with_scripts: bool, console: &Console) -> Result<(Sources, Arc<Assets>), Failure> {
        let (project, mut sources) = (self.read()?, Sources::new());
        match with_scripts {
            true => sources = Sources::read(&[&project.file])?,
            false => _ = project.add_assets(&project.find_scenes(&mut Vec::new())?, &mut sources, &Sources::new())?,
        }
        refuse_problems(&sources, console)?;
        let assets = sources.assets.clone().unwrap_or_default();
        Ok((sources, assets))
    }
}

fn refuse_problems(sources: &Sources, console: &Console) -> Result<(), Failure> {
    sources.problems.iter().for_each(|problem| console.diagnostic(problem, sources));
    if sources.problems.is_empty() { Ok(()) } else { Err(Failure::DoesNotCompile) }
}

/// `is_quiet` keeps it from saying that nothing has changed.
fn scan(project: &Project, scenes: &[SceneName], is_quiet: bool, console: &Console) -> Result<(), Failure> {
    let mut sources = Sources::new();
    let summary = project.scan(scenes, &mut sources)?;
    refuse_problems(&sources, console)?;
    if is_quiet && summary.scenes_read + summary.removed == 0 {
        return Ok(());
    }
    let (read, all, added, moved, removed) =
        (summary.scenes_read, scenes.len(), summary.added, summary.moved, summary.removed);
    let fields = json!({"scenes": all, "scenes_read": read, "added": added, "moved": moved, "removed": removed});
    line(
        console,
        &format!("read {read} of {all} scenes; objects: {added} added, {moved} moved, {removed} removed"),
        fields,
    );
    Ok(())
}

fn line(console: &Console, text: &str, fields: Value) {
    console.write(&format!("{}\n", if console.is_json() { fields.to_string() } else { text.into() }));
}

fn list(assets: &[Asset], console: &Console) {
    const MAX_WIDTH: usize = 60;
    let width =
        |of: fn(&Asset) -> &str| assets.iter().map(|asset| of(asset).chars().count()).max().unwrap_or(0).min(MAX_WIDTH);
    let widths = [width(|asset| &asset.path), width(|asset| &asset.kind), width(|asset| &asset.guid)];
    let (objects, others): (Vec<&Asset>, Vec<&Asset>) = assets.iter().partition(|asset| asset.is_object);
    for Asset { path, kind, guid, has_own_guid, is_object, scene } in objects.into_iter().chain(others) {
        let text = format!("{path:0$}  {kind:1$}  {guid:2$}  {scene}", widths[0], widths[1], widths[2]);
        let key = if *is_object { "path" } else { "name" };
        line(
            console,
            &text,
            json!({key: path, "kind": kind, "guid": guid, "is_derived": !has_own_guid, "scene": scene}),
        );
    }
}

/// A line for a place: the node and pin in a graph, and else `text`.
fn show(sources: &Sources, origin: Origin, text: &str, console: &Console) {
    let (file, (row, column), blamed) = (&sources.file(origin).name, sources.position(origin), sources.blamed(origin));
    let at = blamed.map(|blamed| format!("{blamed}: ")).unwrap_or_default();
    let (node, pin) = (blamed.map(|blamed| blamed.node), blamed.and_then(|blamed| blamed.pin));
    let fields = json!({"file": file, "line": row, "column": column, "node": node, "pin": pin, "text": text});
    line(console, &format!("{file}:{row}:{column}: {at}{text}"), fields);
}

fn show_uses(asked: &str, (sources, assets): &(Sources, Arc<Assets>), console: &Console) -> Result<(), Failure> {
    const MAX_SHOWN_BYTES: usize = 200;
    let asked = asked.strip_prefix('@').map_or(asked, |path| path.trim_matches('"'));
    let meant = |lookup: Result<Lookup, String>| {
        Ok::<_, Failure>(match lookup.map_err(Failure::CannotLoad)? {
            Lookup::Found(address) => vec![address],
            Lookup::Moved(asset) | Lookup::Displaced(asset) => vec![asset.address()],
            Lookup::Ambiguous(all) => all.iter().map(Asset::address).collect(),
            Lookup::Removed | Lookup::Unknown => Vec::new(),
        })
    };
    let (objects, mut found) = (meant(assets.look_up(asked))?, Vec::new());
    let mut named = [By::Path(asked), By::Guid(asked)].map(|by| assets.find(by).unwrap_or_default()).concat();
    named.retain(|asset| !asset.is_object || objects.contains(&asset.address()));
    for (origin, used) in uses::all(sources, &analyse(sources)) {
        let (is_it, text) = match used {
            AssetUse::Object(written) => (
                written == asked && objects.is_empty()
                    || meant(sources.look_up(&written, origin))?.iter().any(|object| objects.contains(object)),
                written_reference(&written),
            ),
            AssetUse::Named(kind, name) => {
                let asset = named.iter().find(|asset| asset.kind == kind && Name::new(&asset.path).0 == name);
                (
                    asset.is_some() || Name::new(asked).0 == name,
                    format!("{:?}", asset.map_or(asked, |asset| &asset.path)),
                )
            }
        };
        found.extend(is_it.then_some((origin, text)));
    }
    let placed = sources.placed().filter(|(.., placed)| objects.contains(&placed.on));
    found.extend(placed.map(|(file, _, Placed { range, .. })| {
        (Origin::new(file, range.start as u32, range.start as u32), String::new())
    }));
    found.sort();
    for (origin, written) in &found {
        let file = sources.file(*origin);
        let whole = file.text[file.line_range(file.line_of(origin.start))].trim();
        let text = if file.graph.is_some() { written } else { &whole[..whole.floor_char_boundary(MAX_SHOWN_BYTES)] };
        show(sources, *origin, text, console);
    }
    if found.is_empty() && objects.is_empty() && named.is_empty() {
        let near =
            assets.nearest_objects(asked).first().map(|path| format!("; did you mean `{path}`?")).unwrap_or_default();
        return Err(Failure::CannotLoad(format!("there is no asset `{asked}`{near}")));
    }
    (found.is_empty() && !console.is_json()).then(|| console.note(&format!("nothing uses `{asked}`")));
    Ok(())
}

fn missing(sources: &Sources, console: &Console) -> Result<(), Failure> {
    let diagnostics = analyse(sources).diagnostics;
    let (missing, others): (Vec<&Diagnostic>, Vec<&Diagnostic>) =
        diagnostics.iter().partition(|one| MISSING.contains(&one.code()));
    for diagnostic in &missing {
        let help = diagnostic.advice().filter(|_| diagnostic.code() != "moved_asset").map(|help| format!("; {help}"));
        match console.is_json() {
            true => console.write(&(diagnostic.to_json(sources) + "\n")),
            false => show(
                sources,
                diagnostic.origin,
                &(diagnostic.message().to_owned() + &help.unwrap_or_default()),
                console,
            ),
        }
    }
    let has_errors = others.iter().any(|other| other.severity() == crate::Severity::Error);
    match (console.is_json(), has_errors) {
        (false, true) => console.note("there are other errors, which may hide more; `cuewire check` shows them"),
        (false, false) if missing.is_empty() => console.note("nothing is missing"),
        _ => {}
    }
    if missing.is_empty() { Ok(()) } else { Err(Failure::DoesNotCompile) }
}

/// `told` has an old and a new path for each move.
fn fix(
    (sources, assets): &(Sources, Arc<Assets>),
    told: &[String],
    is_dry_run: bool,
    console: &Console,
) -> Result<(), Failure> {
    let look_up = |written: &str| assets.look_up(written).map_err(Failure::CannotLoad);
    for [_, new] in told.as_chunks().0 {
        if !matches!(look_up(new)?, Lookup::Found(_)) {
            return Err(Failure::Usage(format!("`{new}` does not name one object, so nothing can have moved there")));
        }
    }
    let mut changes: Vec<(rewrite::Change, String)> = Vec::new();
    for (origin, used) in uses::all(sources, &analyse(sources)) {
        let AssetUse::Object(written) = used else { continue };
        let as_told = |[old, new]: &[String; 2]| {
            (*old == written).then(|| new.clone()).or_else(|| Some(paths::join(new, paths::below(old, &written)?)))
        };
        let lookup = sources.look_up(&written, origin).map_err(Failure::CannotLoad)?;
        let (new, doubt) = match (told.as_chunks().0.iter().find_map(as_told), lookup) {
            (Some(new), _) => (new, ""),
            (None, Lookup::Moved(asset) | Lookup::Displaced(asset)) => (
                if matches!(look_up(&asset.path)?, Lookup::Found(_)) { asset.path } else { asset.guid },
                if asset.has_own_guid { "" } else { " (a guess, since it has no GUID)" },
            ),
            _ => continue,
        };
        let shown = format!("{} -> {}{doubt}", written_reference(&written), written_reference(&new));
        changes.push(((origin, new), shown));
    }
    let (changes, shown): (Vec<rewrite::Change>, Vec<String>) = changes.into_iter().unzip();
    let rewritten = rewrite::rewritten(sources, &changes)?;
    if !is_dry_run {
        files::write_all_atomically(&rewritten)?;
    }
    changes.iter().zip(shown).for_each(|((origin, _), shown)| show(sources, *origin, &shown, console));
    (changes.is_empty() && !console.is_json()).then(|| console.note("no reference is to an object that has moved"));
    Ok(())
}
