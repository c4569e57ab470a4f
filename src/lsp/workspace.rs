//! The open buffers, and the program that each is a part of.
//!
//! The disk is read whenever a program is asked for, and the program is checked again only if a text or scene differs.

use super::program::{File, Program};
use super::text::{Range, Text};
use super::uri;
use crate::diagnostic::Report;
use crate::files::{self, Found, folder_of, is_script};
use crate::graph::{Item, ItemKind};
use crate::project::{FILE_NAME, Project};
use crate::source::{Sources, is_graph};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Workspace {
    /// By URI.
    buffers: BTreeMap<String, Buffer>,
    /// The project files of the editor's own folders.
    projects: BTreeSet<PathBuf>,
    loaded: HashMap<Root, Loaded>,
}

struct Buffer {
    path: Option<PathBuf>,
    version: Option<i64>,
    text: Rc<Text>,
    decoded: OnceCell<Sources>,
}

/// What a program is made of.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Root {
    /// By its project file.
    Project(PathBuf),
    /// The scripts in it, but not those in its folders.
    Folder(PathBuf),
    /// By its URI.
    Alone(String),
}

#[derive(Default)]
struct Loaded {
    /// The asset database remembers what each text's references meant, so it must see only saved texts.
    saved: Sources,
    /// `None` for a folder that holds several programs.
    program: Option<Rc<Program>>,
}

impl Workspace {
    pub fn add_folder(&mut self, uri: &str) {
        self.projects.extend(uri::path_of(uri).and_then(|folder| project_around(&folder)));
    }

    pub fn open(&mut self, uri: String, version: Option<i64>, text: String) {
        let (path, text) = (uri::path_of(&uri), Rc::new(Text::new(text)));
        self.buffers.insert(uri, Buffer { path, version, text, decoded: OnceCell::new() });
    }

    pub fn change(
        &mut self,
        uri: &str,
        version: Option<i64>,
        changes: Vec<(Option<Range>, String)>,
    ) -> Result<(), String> {
        let buffer = self.buffers.get_mut(uri).ok_or_else(|| format!("`{uri}` is not open"))?;
        for (range, new) in changes {
            buffer.text = Rc::new(match range {
                Some(range) => buffer.text.changed(range, &new),
                None => Text::new(new),
            });
        }
        (buffer.version, buffer.decoded) = (version, OnceCell::new());
        Ok(())
    }

    pub fn close(&mut self, uri: &str) {
        self.buffers.remove(uri);
    }

    /// With the number of the file in it.
    pub fn program_of(&mut self, uri: &str) -> Option<(Rc<Program>, u32)> {
        self.roots_for(uri).iter().find_map(|root| {
            let program = self.load(root)?;
            program.number_of(uri).map(|file| (program, file))
        })
    }

    /// Those of the editor's folders and buffers, projects first. All others are forgotten.
    pub fn programs(&mut self) -> Vec<Rc<Program>> {
        let mut roots = self.project_roots();
        let mut programs = Vec::from_iter(roots.iter().filter_map(|root| self.load(root)));
        for uri in Vec::from_iter(self.buffers.keys().cloned()) {
            for root in self.roots_for(&uri) {
                if !roots.contains(&root) && programs.iter().all(|program| program.number_of(&uri).is_none()) {
                    programs.extend(self.load(roots.push_mut(root)));
                }
            }
        }
        self.loaded.retain(|root, _| roots.contains(root));
        programs
    }

    /// In the order to try them. A project may take sources from outside its folder.
    fn roots_for(&self, uri: &str) -> Vec<Root> {
        let path = uri::path_of(uri).filter(|path| is_script(path));
        let own = path.as_deref().and_then(project_around).map(Root::Project);
        let others = self.project_roots().into_iter().filter(|root| path.is_some() && Some(root) != own.as_ref());
        let folder = path.as_deref().map(|path| Root::Folder(folder_of(path).into()));
        own.clone().into_iter().chain(others).chain(folder).chain([Root::Alone(uri.into())]).collect()
    }

    fn project_roots(&self) -> Vec<Root> {
        let of_buffers = self.buffers.values().filter_map(|buffer| project_around(buffer.path.as_ref()?));
        let of_folders = self.projects.iter().filter(|file| file.is_file()).cloned();
        let mut files = Vec::from_iter(BTreeSet::from_iter(of_buffers.chain(of_folders)));
        // The innermost project has the first claim on a file.
        files.sort_by_key(|file| std::cmp::Reverse(file.components().count()));
        files.into_iter().map(Root::Project).collect()
    }

    fn load(&mut self, root: &Root) -> Option<Rc<Program>> {
        let before = self.loaded.remove(root).unwrap_or_default();
        let read = root.find().and_then(|found| Ok((found.read_again(&before.saved).map_err(|error| error.0)?, found)));
        let (saved, found, trouble) = match read {
            Ok((saved, found)) => (saved, Some(found), None),
            Err(why) => (Sources::new(), None, Some(why)),
        };
        let was_seen = !saved.files.is_empty() && saved.hash() == before.saved.hash();
        let is_several = match root {
            Root::Folder(_) if was_seen => before.program.is_none(),
            Root::Folder(_) => trouble.is_some() || repeats_a_script(&saved),
            Root::Project(_) | Root::Alone(_) => false,
        };
        let program = (!is_several).then(|| {
            let (sources, files) = self.with_buffers(root, saved.clone(), found.as_ref());
            let project = found.and_then(|found| found.project);
            Rc::new(Program::new(sources, files, project, trouble, before.program.as_deref()))
        });
        self.loaded.insert(root.clone(), Loaded { saved, program: program.clone() });
        program
    }

    fn with_buffers(&self, root: &Root, mut sources: Sources, found: Option<&Found>) -> (Sources, Vec<File>) {
        let paths = Vec::from_iter(found.iter().flat_map(|found| &found.files).map(|path| uri::tidied(path)));
        let mut files = Vec::from_iter(paths.iter().map(|path| File::saved(path)));
        for (uri, buffer) in &self.buffers {
            let is_same =
                |own: &Path, path: &Path| own.file_name() == path.file_name() && files::is_same_file(own, path);
            let number = buffer.path.as_ref().and_then(|own| paths.iter().position(|path| is_same(own, path)));
            let Some(number) = number.or_else(|| root.would_have(uri, buffer, found).then_some(files.len())) else {
                continue;
            };
            sources.put(number, buffer.decoded(uri));
            let file = File::open(uri, buffer.version, buffer.text.clone());
            if number < files.len() { files[number] = file } else { files.push(file) }
        }
        (sources, files)
    }
}

impl Buffer {
    fn decoded(&self, uri: &str) -> &Sources {
        self.decoded.get_or_init(|| {
            let (mut sources, path) = (Sources::new(), self.path.as_deref().unwrap_or(Path::new(uri)));
            sources.add_as(&path.display().to_string(), self.text.raw.as_bytes(), is_graph(path));
            sources
        })
    }
}

impl Root {
    fn find(&self) -> Result<Found, String> {
        let paths = match self {
            Root::Project(file) => vec![file.clone()],
            Root::Folder(folder) => {
                let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                entries.filter(|path| is_script(path) && !is_hidden(path) && path.is_file()).collect()
            }
            Root::Alone(uri) => {
                uri::path_of(uri).into_iter().filter(|path| is_script(path) && path.is_file()).collect()
            }
        };
        files::find(&paths).map_err(|error| error.0)
    }

    /// Whether a buffer that was not found on the disk belongs here. A project that cannot be read takes all below it.
    fn would_have(&self, uri: &str, buffer: &Buffer, found: Option<&Found>) -> bool {
        let path = buffer.path.as_deref().filter(|path| is_script(path) && !is_hidden(path));
        let is_below = |folder: &Path| path.is_some_and(|path| path.starts_with(uri::tidied(folder)));
        match (self, found.and_then(|found| found.project.as_ref())) {
            (Root::Project(_), Some(Project { sources, .. })) => {
                path.is_some_and(|path| !path.exists()) && sources.iter().any(|folder| is_below(folder))
            }
            (Root::Project(file), None) => is_below(folder_of(file)),
            (Root::Folder(folder), _) => path.is_some_and(|path| folder_of(path) == folder),
            (Root::Alone(own), _) => own == uri,
        }
    }
}

/// Links are not followed, so that every URI is spelt as the editor spells its own.
fn project_around(path: &Path) -> Option<PathBuf> {
    path.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Two files with a script of one name, such as `Main`, are not meant to be compiled together.
fn repeats_a_script(sources: &Sources) -> bool {
    let graph = crate::limits::with_stack(|| crate::compile::parse(sources, &mut Report::default()));
    let mut homes = HashMap::new();
    let mut scripts = graph.items.iter().filter(|item| matches!(item.kind, ItemKind::Script(_)));
    scripts.any(|Item { name, .. }| *homes.entry(&name.text).or_insert(name.origin.file) != name.origin.file)
}
