//! Unsaved work. Each edited graph has a file in `.cuewire/drafts` from its first edit until it is saved or reverted.

use crate::files::{read_stored, write_atomically};
use crate::project::scan::make_own_folder;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};
use twox_hash::XxHash3_64;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Draft {
    cuewire_draft: u32,
    /// From the project's folder.
    path: String,
    /// The text of the file that the edits began from, for merging them with a later one.
    pub base: String,
    pub text: String,
}

pub(super) struct Drafts {
    root: PathBuf,
    /// Each with its version and its file.
    all: BTreeMap<String, (Draft, String, PathBuf)>,
    /// What is wrong with those that cannot be read. They are left as they are.
    pub unreadable: Vec<String>,
}

pub(super) fn version_of(text: &str) -> String {
    format!("{:016x}", XxHash3_64::oneshot(text.as_bytes()))
}

impl Drafts {
    pub fn read(root: &Path) -> Drafts {
        let mut drafts = Drafts { root: root.into(), all: BTreeMap::new(), unreadable: Vec::new() };
        let files = fs::read_dir(drafts.folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "draft")) {
            let parse = |bytes: Vec<u8>| serde_json::from_slice::<Draft>(&bytes).map_err(|error| error.to_string());
            let why = match read_stored(&file).map_err(|error| error.0).and_then(parse) {
                Ok(draft) if draft.cuewire_draft != VERSION => format!("it has format version {}", draft.cuewire_draft),
                Ok(draft) => match super::transit::from_text(&draft.text) {
                    Ok(_) => {
                        drafts.insert(draft, file);
                        continue;
                    }
                    Err(why) => why,
                },
                Err(why) => why,
            };
            drafts.unreadable.push(format!("cannot read the unsaved work in `{}`: {why}", file.display()));
        }
        drafts
    }

    pub fn make_folder(&self) -> io::Result<PathBuf> {
        make_own_folder(&self.root).and_then(|_| fs::create_dir_all(self.folder())).map(|()| self.folder())
    }

    pub fn get(&self, path: &str) -> Option<&Draft> {
        self.all.get(path).map(|(draft, ..)| draft)
    }

    pub fn version(&self, path: &str) -> Option<&str> {
        self.all.get(path).map(|(_, version, _)| &**version)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.all.keys().map(|path| &**path)
    }

    /// It is held in memory even if it cannot be written.
    pub fn keep(&mut self, path: &str, base: String, text: String) -> Result<(), String> {
        let draft = Draft { cuewire_draft: VERSION, path: path.into(), base, text };
        let bytes = serde_json::to_vec(&draft).unwrap_or_default();
        let new_file = || self.folder().join(format!("{}.draft", version_of(path)));
        let file = self.all.get(path).map_or_else(new_file, |(.., file)| file.clone());
        self.insert(draft, file.clone());
        _ = self.make_folder();
        write_atomically(&file, &bytes, false).map_err(|error| error.0)
    }

    pub fn forget(&mut self, path: &str) {
        self.all.remove(path).into_iter().for_each(|(.., file)| _ = fs::remove_file(file));
    }

    fn insert(&mut self, draft: Draft, file: PathBuf) {
        let version = version_of(&draft.text) + &version_of(&draft.base);
        self.all.insert(draft.path.clone(), (draft, version, file));
    }

    fn folder(&self) -> PathBuf {
        self.root.join(crate::project::scan::FOLDER).join("drafts")
    }
}
