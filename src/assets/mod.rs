//! What the compiler may ask about a project's assets. It does not know where they are kept.

mod nearest;
pub(crate) mod paths;

use cuewire_runtime::Name;
use cuewire_runtime::internal::manifest::Address;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The path of the object that `Main` runs on, which no scene need have.
pub(crate) const MAIN: &str = "main";

/// An object, or something else with a name, such as an animation.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Asset {
    pub path: String,
    pub kind: String,
    pub guid: String,
    /// Else it is derived from the path.
    pub has_own_guid: bool,
    pub is_object: bool,
    pub scene: String,
}

#[derive(Clone, Copy)]
pub(crate) enum By<'a> {
    Path(&'a str),
    /// As [`paths::plain_name`] gives it.
    Name(&'a str),
    /// One that is the asset's own.
    Guid(&'a str),
    Kind(&'a str),
    All,
}

pub(crate) trait Store: Send {
    /// By path.
    fn assets(&self, by: By<'_>) -> Result<Vec<Asset>, String>;
    /// The paths with this name that objects have had, each with its object's own GUID, or else the path that it has now.
    fn former_paths(&self, name: &str) -> Result<Vec<(String, String, String)>, String>;
}

/// What a written path means.
#[derive(Clone, Debug)]
pub(crate) enum Lookup {
    Found(Address),
    Ambiguous(Vec<Asset>),
    Moved(Asset),
    /// It has meant this object, and would now mean another.
    Displaced(Asset),
    Removed,
    Unknown,
}

/// The objects of one scene that have scripts. Their text is in the source file at the same position.
pub(crate) struct Scene {
    /// The path of its file in the project.
    pub name: String,
    pub placed: Vec<Placed>,
}

pub(crate) struct Placed {
    pub on: Address,
    pub range: Range<usize>,
    /// The names of its row's other fields, with spaces between.
    pub other_fields: String,
}

pub(crate) type NamesOfKind = Arc<HashMap<Name, String>>;

#[derive(Default)]
pub(crate) struct Assets {
    /// It changes with any scene.
    pub revision: u64,
    pub scenes: Vec<Scene>,
    answers: Mutex<Answers>,
}

/// No question is asked twice, so one compile sees one state of the store.
#[derive(Default)]
struct Answers {
    /// A recording has none, and only the addresses that its scripts were given.
    store: Option<Box<dyn Store>>,
    paths: BTreeMap<String, Lookup>,
    kinds: HashMap<String, NamesOfKind>,
    everything: Option<Arc<[Asset]>>,
    compared: usize,
}

impl Asset {
    /// A derived GUID says no more than the path, so compiled code does without it.
    pub fn address(&self) -> Address {
        Address::new(&self.path, self.has_own_guid.then_some(&self.guid))
    }
}

impl Assets {
    pub fn new(store: Box<dyn Store>, revision: u64, scenes: Vec<Scene>) -> Assets {
        Assets { revision, scenes, answers: Mutex::new(Answers { store: Some(store), ..Answers::default() }) }
    }

    /// What the paths that have been looked up mean, for a recording to keep.
    pub fn to_text(&self) -> String {
        let found = |(written, lookup): (&String, &Lookup)| match lookup {
            Lookup::Found(address) => Some((written.clone(), address.clone())),
            _ => None,
        };
        serde_json::to_string(&BTreeMap::from_iter(self.answers().paths.iter().filter_map(found))).unwrap_or_default()
    }

    pub fn from_text(text: &str) -> Option<Assets> {
        let found: BTreeMap<String, Address> = serde_json::from_str(text).ok()?;
        let paths = found.into_iter().map(|(written, address)| (written, Lookup::Found(address))).collect();
        let answers = Mutex::new(Answers { paths, ..Answers::default() });
        Some(Assets { revision: crate::link::identity::hash(&text), answers, ..Assets::default() })
    }

    pub fn has_store(&self) -> bool {
        self.answers().store.is_some()
    }

    pub fn find(&self, by: By<'_>) -> Result<Vec<Asset>, String> {
        self.answers().store.as_ref().map_or(Ok(Vec::new()), |store| store.assets(by))
    }

    pub fn has_object(&self, path: &str) -> Result<bool, String> {
        Ok(self.find(By::Path(path))?.iter().any(|asset| asset.is_object))
    }

    pub fn look_up(&self, written: &str) -> Result<Lookup, String> {
        let answers = &mut *self.answers();
        let lookup = match (answers.paths.get(written), &answers.store) {
            (Some(known), _) => return Ok(known.clone()),
            (None, Some(store)) => look_up(&**store, written)?,
            (None, None) => Lookup::Found(Address::new(written, None)),
        };
        answers.paths.insert(written.into(), lookup.clone());
        Ok(lookup)
    }

    /// For a reference that has meant the object at `before`.
    pub fn look_up_again(&self, written: &str, before: &Address) -> Result<Lookup, String> {
        let now = self.look_up(written)?;
        if matches!(&now, Lookup::Found(address) if address.key() == before.key()) {
            return Ok(now);
        }
        let moved = match before.guid.get(1..) {
            Some(guid) => self.find(By::Guid(guid))?.into_iter().find(|asset| asset.is_object),
            None => {
                if let Lookup::Moved(asset) = self.look_up(&before.path)? {
                    Some(asset)
                } else {
                    None
                }
            }
        };
        Ok(match (moved, now) {
            (Some(asset), Lookup::Found(address)) if address != asset.address() => Lookup::Displaced(asset),
            (Some(asset), now) if asset.path != before.path && !matches!(now, Lookup::Found(_)) => Lookup::Moved(asset),
            (_, now) => now,
        })
    }

    /// Lets a path that no scene has mean an object anywhere, as it does in a test.
    pub fn make_up(&self, written: &str) {
        if matches!(self.look_up(written), Ok(Lookup::Unknown | Lookup::Removed)) {
            self.answers().paths.insert(written.into(), Lookup::Found(Address::new(written, None)));
        }
    }

    pub fn names_of(&self, kind: &str) -> Result<NamesOfKind, String> {
        if let Some(known) = self.answers().kinds.get(kind) {
            return Ok(known.clone());
        }
        let names = self.find(By::Kind(kind))?.into_iter().map(|asset| (Name::new(&asset.path), asset.path));
        Ok(self.answers().kinds.entry(kind.into()).or_insert(Arc::new(names.collect())).clone())
    }

    /// For suggestions. It is empty once so many have been made that more would keep the errors waiting.
    pub fn candidates(&self) -> Arc<[Asset]> {
        const MAX_COMPARED: usize = 1_000_000;
        let Answers { store, everything, compared, .. } = &mut *self.answers();
        let all = || store.as_ref().and_then(|store| store.assets(By::All).ok()).unwrap_or_default().into();
        let everything = everything.get_or_insert_with(all);
        let has_time = *compared < MAX_COMPARED;
        *compared += everything.len();
        if has_time { everything.clone() } else { Arc::default() }
    }

    pub fn nearest_objects(&self, written: &str) -> Vec<String> {
        let candidates = self.candidates();
        nearest::paths(written, candidates.iter().filter(|asset| asset.is_object).map(|asset| &*asset.path))
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Assets {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Assets").field("revision", &self.revision).finish_non_exhaustive()
    }
}

/// A whole path comes first, then a GUID, then the end of a path.
pub(crate) fn look_up(store: &dyn Store, written: &str) -> Result<Lookup, String> {
    let objects = |by: By<'_>| -> Result<Vec<Asset>, String> {
        let mut found = store.assets(by)?;
        found.retain(|asset| asset.is_object);
        // Several scenes may hold one object.
        found.dedup_by(|one, other| one.guid == other.guid);
        Ok(found)
    };
    let one_of = |found: Vec<Asset>| match &found[..] {
        [only] => Lookup::Found(only.address()),
        _ => Lookup::Ambiguous(found),
    };
    for by in [By::Path(written), By::Guid(written)] {
        let whole = objects(by)?;
        if !whole.is_empty() {
            return Ok(one_of(whole));
        }
    }
    if written == MAIN {
        return Ok(Lookup::Found(Address::new(MAIN, None)));
    }
    let name = paths::plain_name(written);
    let (mut found, mut former) = (objects(By::Name(&name))?, store.former_paths(&name)?);
    found.retain(|asset| paths::ends_with(&asset.path, written));
    former.retain(|(path, ..)| paths::ends_with(path, written));
    let had_it_whole = former.iter().any(|(path, ..)| path == written);
    former.retain(|(path, ..)| path == written || !had_it_whole && found.is_empty());
    let mut moved: Vec<Asset> = Vec::new();
    for (_, guid, path) in &former {
        let is_new = |asset: &Asset| found.iter().chain(&moved).all(|other| other.guid != asset.guid);
        moved.extend(objects(if guid.is_empty() { By::Path(path) } else { By::Guid(guid) })?.into_iter().find(is_new));
    }
    Ok(match (found.len(), moved.len()) {
        (0, 0) if former.is_empty() => Lookup::Unknown,
        (0, 0) => Lookup::Removed,
        (0, 1) => Lookup::Moved(moved.remove(0)),
        // When its object has moved, a path must not quietly come to mean another that ends the same.
        _ => one_of([found, moved].concat()),
    })
}
