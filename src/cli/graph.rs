//! `cuewire graph` and `cuewire nodes`, and reading a file of either kind as a document.

use super::console::Console;
use super::{Failure, Paths};
use crate::compile::{Analysis, analyse};
use crate::convert::convert;
use crate::document::Document;
use crate::draw::{Declarations, draw, lay_out};
use crate::files::{self, is_same_file, is_text_script, write_atomically};
use crate::nodes::catalogue;
use crate::project::Project;
use crate::source::{Sources, is_graph};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(super) struct Graph {
    /// A text script (.cw) or a node graph (.cwg)
    file: PathBuf,
    /// A node graph (.cwg) or a picture (.svg)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The rest of the program, if the file needs it [default: the file's project, or else its folder]
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Give a graph's nodes new positions
    #[arg(long)]
    layout: bool,
}

/// A file, with whatever else it needs to compile.
struct InProgram {
    sources: Sources,
    file: usize,
    analysis: Analysis,
}

impl Graph {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        let is_picture = is_svg(&self.output);
        if !is_picture && !is_graph(&self.output) {
            let output = self.output.display();
            return Err(Failure::Usage(format!("`{output}` must end in .cwg for a node graph, or .svg for a picture")));
        }
        let mut declared = Declarations::default();
        let document = if is_graph(&self.file) {
            let mut document = read_graph(&self.file, false, console)?;
            if is_picture || self.layout {
                declared = Declarations::of(&InProgram::find(&self.file, &self.with, None)?.analysis);
            }
            self.layout.then(|| lay_out(&mut document, &declared));
            document
        } else {
            let program = InProgram::find(&self.file, &self.with, Some(&self.output))?;
            declared = Declarations::of(&program.analysis);
            let document = program.converted(&declared, console)?;
            if !is_picture {
                program.check_in_place_of_text(&document, &self.output, console)?;
            }
            document
        };
        let text = if is_picture { draw(&document, &declared) } else { document.to_text() };
        Ok(write_atomically(&self.output, text.as_bytes(), false)?)
    }
}

/// It lists what it can even of a program with errors, since an editor needs its palette most then.
pub(super) fn nodes(paths: &Paths, console: &Console) -> Result<(), Failure> {
    let sources = Sources::read(&paths.get()?)?;
    let analysis = analyse(&sources);
    console.write(&catalogue(&analysis));
    require_no_errors(&analysis, &sources, console)
}

pub(super) fn is_svg(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
}

/// Version control gives its copies any name, and gives an empty file for one that is not there.
pub(super) fn read_graph(path: &Path, may_be_empty: bool, console: &Console) -> Result<Document, Failure> {
    let (bytes, mut sources) = (files::read(path)?, Sources::new());
    if may_be_empty && bytes.is_empty() {
        return Ok(Document::default());
    }
    sources.add_as(&path.display().to_string(), &bytes, true);
    sources.problems.iter().for_each(|problem| console.diagnostic(problem, &sources));
    let graph = sources.files.pop().and_then(|file| file.graph).and_then(std::sync::Arc::into_inner);
    graph.map(|graph| graph.document).ok_or(Failure::DoesNotCompile)
}

/// A graph, or a text script as the graph that it converts to.
pub(super) fn read_either(path: &Path, with: &[PathBuf], console: &Console) -> Result<Document, Failure> {
    match is_text_script(path) {
        true => {
            let program = InProgram::find(path, with, None)?;
            program.converted(&Declarations::of(&program.analysis), console)
        }
        false => read_graph(path, true, console),
    }
}

fn require_no_errors(analysis: &Analysis, sources: &Sources, console: &Console) -> Result<(), Failure> {
    if analysis.has_errors() {
        console.diagnostics(&analysis.diagnostics, sources);
        return Err(Failure::DoesNotCompile);
    }
    Ok(())
}

impl InProgram {
    /// The file with `others`; or with none given, alone if that compiles and else with its project or folder if that does.
    /// A graph is only being drawn, which a folder with errors still helps.
    fn find(file: &Path, others: &[PathBuf], output: Option<&Path>) -> Result<InProgram, Failure> {
        let with = |others: &[PathBuf]| -> Result<InProgram, Failure> {
            let mut found = files::find(&[&[file.to_owned()], others].concat())?;
            // Its other form would declare everything again.
            let twins = [file.with_extension(if is_graph(file) { "cw" } else { "cwg" })];
            let is_twin =
                |path: &Path| twins.iter().map(PathBuf::as_path).chain(output).any(|twin| is_same_file(path, twin));
            found.files.retain(|path| is_same_file(path, file) || !is_twin(path));
            let (sources, file) = (found.read()?, found.files.iter().position(|path| is_same_file(path, file)));
            let file = file.ok_or_else(|| Failure::Usage("this command takes one file, not a folder".into()))?;
            Ok(InProgram { analysis: analyse(&sources), sources, file })
        };
        let given = with(others)?;
        let lacks_names = given.analysis.diagnostics.iter().any(|diagnostic| diagnostic.code() == "unknown_name");
        if !others.is_empty() || !lacks_names {
            return Ok(given);
        }
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let errors = |program: &InProgram| program.analysis.diagnostics.len();
        let is_better =
            |whole: &InProgram| is_graph(file) || !whole.analysis.has_errors() || errors(whole) < errors(&given);
        Ok(with(&[Project::around(folder).unwrap_or(folder.into())]).ok().filter(is_better).unwrap_or(given))
    }

    fn converted(&self, declared: &Declarations, console: &Console) -> Result<Document, Failure> {
        require_no_errors(&self.analysis, &self.sources, console)?;
        let (mut document, _) = convert(&self.analysis, &self.sources, self.file);
        lay_out(&mut document, declared);
        Ok(document)
    }

    /// A graph can be past a limit that its text was not, and is not written then.
    fn check_in_place_of_text(&self, document: &Document, output: &Path, console: &Console) -> Result<(), Failure> {
        let mut sources = Sources { files: Vec::new(), ..self.sources.clone() };
        for (number, file) in self.sources.files.iter().enumerate() {
            match number == self.file {
                true => _ = sources.add(&output.display().to_string(), document.to_text()),
                false => sources.files.push(file.clone()),
            }
        }
        require_no_errors(&analyse(&sources), &sources, console).map_err(|_| {
            Failure::CannotLoad(format!(
                "as a graph, this script would have those errors, so `{}` was not written",
                output.display()
            ))
        })
    }
}
