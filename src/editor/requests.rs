//! What the page may ask. Each request is a JSON object, posted to `/api/` and its name.

use super::drafts::version_of;
use super::faces::faces;
use super::http::Response;
use super::transit::{from_page, from_text, to_page};
use super::workspace::{Saved, Workspace};
use super::{Editor, game, locked, report, search, versions};
use crate::document::{Document, merge};
use crate::draw::lay_out_part;
use crate::encapsulate::{self, Subject};
use crate::source::is_graph;
use serde_json::{Value, json};

pub(super) struct Arguments(pub Value);

pub(super) fn answer(editor: &Editor, name: &str, body: &[u8]) -> Response {
    let arguments = &mut match serde_json::from_slice(body) {
        Ok(arguments @ Value::Object(_)) => Arguments(arguments),
        Ok(_) => return Response::error(400, "a request is a JSON object"),
        Err(error) => return Response::error(400, &format!("this request is not JSON: {error}")),
    };
    let answer = match (name, name.strip_prefix("game/")) {
        ("report", _) => report::report(editor, arguments).map(|zip| Response::ok("application/zip", zip)),
        (_, Some(name)) => game::answer(editor, name, arguments).map(as_json),
        _ => about_files(&mut locked(&editor.workspace), name, arguments).map(as_json),
    };
    answer.unwrap_or_else(|why| Response::error(422, &why))
}

fn as_json(answer: Value) -> Response {
    Response::ok("application/json", answer.to_string().into_bytes())
}

fn about_files(workspace: &mut Workspace, name: &str, arguments: &mut Arguments) -> Result<Value, String> {
    match name {
        "project" => {
            workspace.refresh();
            Ok(workspace.describe())
        }
        "open" => open(workspace, &arguments.text("path")?),
        "check" => check(workspace, arguments),
        "keep" => match workspace.drafts.version(&arguments.text("path")?) {
            Some(version) if arguments.0["follows"] != version => Ok(json!({"is_behind": true})),
            _ => workspace.keep(&arguments.text("path")?, arguments.text("base")?, &arguments.graph()?),
        },
        "combine" => {
            let [base, ours, theirs] = ["base", "graph", "theirs"].map(|key| from_page(arguments.0[key].take()));
            Ok(json!({"graph": to_page(&merge(&base?, &ours?, &theirs?))}))
        }
        "save" => save(workspace, arguments),
        "revert" => {
            workspace.drafts.forget(&arguments.text("path")?);
            Ok(json!({}))
        }
        "declaration" => Ok(search::declaration(workspace, &arguments.text("name")?, arguments.0["script"].as_str())),
        "layout" => {
            let (mut document, nodes) = (arguments.graph()?, arguments.texts("nodes"));
            lay_out_part(&mut document, &workspace.program().declared, &nodes, false);
            Ok(to_page(&document))
        }
        "encapsulate" => encapsulated(workspace, arguments),
        "search" => Ok(search::in_scripts(workspace, &arguments.text("query")?)),
        "assets" => search::in_assets(workspace, &arguments.text("query")?, arguments.0["kind"].as_str()),
        "revisions" => super::git::revisions(&workspace.path_of(&arguments.text("path")?)?),
        "compare" => versions::compare(workspace, arguments),
        "merge" => versions::merge_with_disk(workspace, arguments),
        "conflicts" => Ok(versions::conflicts(&arguments.graph()?)),
        "resolve" => versions::resolve(arguments),
        _ => Err(format!("`{name}` is no request that the editor takes")),
    }
}

/// The file on disk, and any unsaved work on it. A text that does not convert, or a damaged graph, comes with why.
fn open(workspace: &mut Workspace, name: &str) -> Result<Value, String> {
    workspace.refresh();
    let (path, saved) = (workspace.path_of(name)?, workspace.saved_file(name).map(|file| file.text.clone()));
    let mut answer = json!({"text": saved.as_deref(), "version": saved.as_deref().map(version_of)});
    let graph = match (is_graph(&path), &saved) {
        (true, Some(text)) => {
            workspace.read(name).and_then(|_| from_text(text)).or_else(|why| versions::merge_from_git(&path).ok_or(why))
        }
        (true, None) => Err("this file is not there".into()),
        (false, _) => {
            let program = workspace.program();
            program.number_of(&path).and_then(|file| program.graph(file)).map(|(document, _)| document)
        }
    };
    match graph {
        Ok(graph) => answer["graph"] = to_page(&graph),
        Err(why) => answer["trouble"] = why.into(),
    }
    answer["is_text_merged"] = (is_graph(&path) && saved.is_some_and(|text| versions::has_markers(&text))).into();
    if let Some(draft) = workspace.drafts.get(name) {
        answer["draft"] = json!({"graph": to_page(&from_text(&draft.text)?), "base": draft.base,
            "base_version": version_of(&draft.base), "version": workspace.drafts.version(name)});
    }
    Ok(answer)
}

/// The problems of the whole project, and the faces of some files. The catalogue is left out if the page has it.
fn check(workspace: &mut Workspace, arguments: &Arguments) -> Result<Value, String> {
    let (program, mut all_faces) = (workspace.program(), Vec::new());
    for name in arguments.texts("paths") {
        let Ok(file) = program.number_of(&workspace.path_of(&name)?) else { continue };
        let Ok((document, origins)) = program.graph(file) else { continue };
        all_faces.push(json!({"path": name, "faces": faces(&program, file, &document, &origins)}));
    }
    let version = version_of(&serde_json::to_string(&program.catalogue).unwrap_or_default());
    Ok(json!({
        "files": all_faces,
        "problems": program.problems(|path| workspace.name_of(path)),
        "scripts": program.scripts(workspace.main(), |path| workspace.name_of(path)),
        "has_level": program.has_level(workspace.main()),
        "catalogue": (arguments.0["catalogue"] != version).then_some(&program.catalogue),
        "catalogue_version": version,
        "stamp": workspace.describe()["stamp"],
    }))
}

fn save(workspace: &mut Workspace, arguments: &mut Arguments) -> Result<Value, String> {
    let (name, document) = (arguments.text("path")?, arguments.graph()?);
    Ok(match workspace.save(&name, &document, arguments.0["replaces"].as_str())? {
        Saved::As(text) => json!({"is_saved": true, "version": version_of(&text), "text": text}),
        Saved::Stale(version) => json!({"is_saved": false, "version": version}),
    })
}

/// It is refused unless what comes of it compiles.
fn encapsulated(workspace: &mut Workspace, arguments: &mut Arguments) -> Result<Value, String> {
    let (document, name, now) = (arguments.graph()?, arguments.text("name")?, workspace.program());
    let file = now.number_of(&workspace.path_of(&arguments.text("path")?)?)?;
    let checked = |document: &Document| {
        let program = now.with(file, &document.to_text(), true);
        let elsewhere = now.errors().filter(|error| error["file"] != now.sources.files[file].name).count();
        let error = program.first_error_in(file).or(program.errors().nth(elsewhere));
        match error.and_then(|error| error["message"].as_str()) {
            Some(message) => Err(message.to_owned()),
            None => Ok(Subject { document: document.clone(), shapes: program.shapes(file), names: program.names() }),
        }
    };
    let subject = checked(&document).map_err(|error| format!("mend this graph's errors first: {error}"))?;
    let check = |document: &Document| checked(document).map_err(|error| format!("that would not compile: {error}"));
    let mut made = match arguments.text("as")?.as_str() {
        "function" => encapsulate::as_function(&subject, &arguments.texts("nodes"), &name)?,
        _ => encapsulate::as_embed(&subject, &arguments.texts("nodes"), &name, &check)?,
    };
    check(&made.document)?;
    let declared = now.with(file, &made.document.to_text(), true).declared;
    lay_out_part(&mut made.document, &declared, &made.inside, true);
    Ok(json!({"graph": to_page(&made.document), "stand_in": made.stand_in}))
}

impl Arguments {
    pub fn text(&self, name: &str) -> Result<String, String> {
        self.0[name].as_str().map(String::from).ok_or_else(|| format!("this request needs the text `{name}`"))
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.0[name].as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.into())).collect()
    }

    pub fn graph(&mut self) -> Result<Document, String> {
        from_page(self.0["graph"].take())
    }
}
