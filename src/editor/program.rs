//! The project as it stands in the editor, checked.

use super::faces::typed_shapes;
use crate::compile::{Analysis, Choices, analyse, compile_with};
use crate::convert::convert;
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::{Document, text};
use crate::draw::{Declarations, Shape, lay_out};
use crate::graph::{ItemKind, Mention, Word};
use crate::nodes::catalogue_entries;
use crate::source::{Origin, Sources};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Of errors, and of warnings.
const MAX_PROBLEMS: usize = 1000;

pub(super) struct Program {
    /// A file that cannot be read is empty here, so that the rest can still be checked.
    pub sources: Sources,
    pub analysis: Analysis,
    pub catalogue: Vec<Value>,
    pub declared: Declarations,
    /// Each as `--message-format json` gives it.
    problems: Vec<Value>,
}

impl Program {
    pub fn check(sources: Sources) -> Program {
        let mut program = Program::outline(sources);
        // Some limits show only once embeds and actions are written out.
        if !program.analysis.has_errors() {
            let compilation = compile_with(&program.sources, Choices { with_tests: true, ..Choices::default() });
            program.analysis.diagnostics = compilation.diagnostics().to_vec();
        }
        for severity in [Severity::Error, Severity::Warning] {
            let own = program.analysis.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == severity);
            program.problems.extend(own.take(MAX_PROBLEMS).map(|diagnostic| as_json(diagnostic, &program.sources)));
        }
        program
    }

    fn outline(mut sources: Sources) -> Program {
        let problems = sources.problems.iter().map(|problem| as_json(problem, &sources)).collect();
        for problem in std::mem::take(&mut sources.problems).iter().filter(|problem| problem.origin.scene().is_none()) {
            let name = sources.file(problem.origin).name.clone();
            sources.put(problem.origin.file as usize, Sources::new().add_as(&name, b"", false));
        }
        let analysis = analyse(&sources);
        let catalogue = catalogue_entries(&analysis);
        Program { declared: Declarations::in_catalogue(&catalogue), sources, analysis, catalogue, problems }
    }

    /// The same, with something else in one file.
    pub fn with(&self, file: usize, text: &str, is_graph: bool) -> Program {
        let mut sources = self.sources.clone();
        sources.put(file, Sources::new().add_as(&self.sources.files[file].name, text.as_bytes(), is_graph));
        Program::check(sources)
    }

    pub fn number_of(&self, path: &Path) -> Result<usize, String> {
        let found = self.sources.files.iter().position(|file| Path::new(&file.name) == path);
        found.ok_or_else(|| format!("`{}` is not there any more", path.display()))
    }

    pub fn problems(&self, name_of: impl Fn(&Path) -> String) -> Value {
        let named = |problem: &Value| {
            let mut problem = problem.clone();
            problem["path"] = name_of(problem["file"].as_str().unwrap_or_default().as_ref()).into();
            problem
        };
        self.problems.iter().map(named).collect()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Value> {
        self.problems.iter().filter(|problem| problem["severity"] == "error")
    }

    pub fn first_error_in(&self, file: usize) -> Option<&Value> {
        self.errors().find(|error| error["file"] == self.sources.files[file].name)
    }

    /// A graph as it is, or a text as the graph that it converts to, with the place in the text of each node that runs.
    pub fn graph(&self, file: usize) -> Result<(Document, HashMap<String, Origin>), String> {
        if let Some(graph) = &self.sources.files[file].graph {
            return Ok((graph.document.clone(), HashMap::new()));
        }
        if let Some(error) = self.first_error_in(file) {
            return Err(format!("line {}: {}", error["line"], error["message"].as_str().unwrap_or_default()));
        }
        // A name that is declared wrongly elsewhere gives no error here, and has no type.
        if self.analysis.findings.declared.values().any(|&ty| ty == crate::ir::Type::UNKNOWN)
            && self.analysis.has_errors()
        {
            return Err("another file has an error in a declaration".into());
        }
        let (mut document, origins) = convert(&self.analysis, &self.sources, file);
        lay_out(&mut document, &self.declared);
        Ok((document, origins))
    }

    /// In the order of the nodes' ids; none for a text.
    pub fn shapes(&self, file: usize) -> Vec<Shape> {
        let graph = self.sources.files[file].graph.as_ref();
        graph.map_or(Vec::new(), |graph| typed_shapes(graph, file as u32, &self.analysis, &self.declared))
    }

    /// Each script, and whether anything but a test starts or embeds it.
    pub fn scripts(&self, main: &str, name_of: impl Fn(&Path) -> String) -> Value {
        let (graph, mut used) = (&self.analysis.graph, HashSet::from([main.to_owned()]));
        let mut note = |name: &str, mention: Mention| {
            used.extend(matches!(mention, Mention::Spawn | Mention::Embed).then(|| name.into()))
        };
        graph.for_each_mention_in_scenes(&mut note);
        let mut pending = Vec::from_iter(&graph.items);
        while let Some(item) = pending.pop() {
            match &item.kind {
                ItemKind::Script(members) | ItemKind::State(members) => pending.extend(members),
                ItemKind::Test(..) => {}
                _ => graph.for_each_mention(item, &mut note),
            }
        }
        let script = |name: &Word| json!({"name": name.text, "path": name_of(self.sources.file(name.origin).name.as_ref()), "is_used": used.contains(&name.text)});
        self.script_names().map(script).collect()
    }

    /// Whether `cuewire run` would have anything to start.
    pub fn has_level(&self, main: &str) -> bool {
        !self.analysis.graph.placements.is_empty() || self.script_names().any(|name| name.text == main)
    }

    pub fn names(&self) -> HashSet<String> {
        let names = self.catalogue.iter().filter_map(|entry| entry["name"].as_str()?.split('.').next());
        let graphs = self.sources.files.iter().filter_map(|file| file.graph.as_ref());
        let embeds =
            graphs.flat_map(|graph| graph.document.nodes.values()).filter(|node| text(node, "type") == Some("embed"));
        names.chain(embeds.filter_map(|embed| text(embed, "name"))).map(String::from).collect()
    }

    fn script_names(&self) -> impl Iterator<Item = &Word> {
        self.analysis.graph.items.iter().filter(|item| matches!(item.kind, ItemKind::Script(_))).map(|item| &item.name)
    }
}

fn as_json(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    serde_json::from_str(&diagnostic.to_json(sources)).unwrap_or_default()
}
