//! Everything the runtime needs to know about a program, apart from its code.

use super::abi::GUID_MARK;
use super::types::{Type, Types};
use crate::fault::Place;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The first events of every program.
pub const START_EVENT: u32 = 0;
pub const STOP_EVENT: u32 = 1;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Manifest {
    /// Shared, since the events of a world outlive the library that declared them.
    pub types: Arc<Types>,
    pub constants: Constants,
    /// The texts of the program's name literals.
    pub names: Vec<String>,
    pub files: Vec<String>,
    pub embed_paths: Vec<String>,
    /// The ids of nodes and the names of pins that sites mention. The first is empty.
    pub labels: Vec<String>,
    pub sites: Vec<Site>,
    pub events: Vec<Event>,
    pub natives: Vec<Native>,
    pub globals: Vec<Global>,
    pub scripts: Vec<Script>,
    /// Of its files' texts: the same for each back end.
    pub source_hash: u64,
    /// The least room that a context has for natives and for globals, so that more can come with no code compiled again.
    pub spare_slots: u32,
    /// Encoded [`Scene`](super::placements::Scene)s, or nothing.
    pub scenes: Vec<u8>,
}

/// The constant pool. A world copies it, and writes its own object handles in.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Constants {
    pub bytes: Vec<u8>,
    /// How many zero bytes follow, shared by every constant that is all zeros.
    pub zeros: u32,
    /// In the order of their paths.
    pub references: Vec<Reference>,
    /// Their paths and GUIDs in one order, each as twice its reference's position, and one more for a GUID.
    pub keys: Vec<u32>,
    /// By struct, then by offset.
    pub defaults: Vec<FieldDefault>,
}

/// A field whose default is not all zero bytes. With an empty image, it is the zero value of the field's type.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct FieldDefault {
    pub of: Type,
    pub offset: u32,
    pub image: Image,
}

/// What tells a variable from one version of a program to the next, besides its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Lineage {
    /// The ids of its node and its embeds' nodes; empty if it is all text.
    pub id: String,
    pub former_names: Vec<String>,
}

/// An `@path`, and the offsets in the pool that hold it.
#[derive(Clone, Debug, Serialize)]
pub struct Reference {
    pub to: Address,
    pub offsets: Vec<u32>,
}

/// An object, as it was when the program was compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub path: String,
    /// After [`GUID_MARK`]; or empty.
    pub guid: String,
}

impl Address {
    pub fn new(path: &str, guid: Option<&str>) -> Address {
        Address { path: path.into(), guid: guid.map(|guid| format!("{GUID_MARK}{guid}")).unwrap_or_default() }
    }

    /// What it is known by when it has moved.
    pub fn key(&self) -> &str {
        if self.guid.is_empty() { &self.path } else { &self.guid }
    }
}

impl Constants {
    /// They must come in order.
    pub fn with_references(self, references: impl Iterator<Item = (Address, Vec<u32>)>) -> Constants {
        let constants =
            Constants { references: references.map(|(to, offsets)| Reference { to, offsets }).collect(), ..self };
        let mut keys = Vec::from_iter(
            (0..2 * constants.references.len() as u32).filter(|&key| !constants.text_of(key).is_empty()),
        );
        keys.sort_by_key(|&key| constants.text_of(key));
        Constants { keys, ..constants }
    }

    fn text_of(&self, key: u32) -> &str {
        let Address { path, guid } = &self.references[key as usize / 2].to;
        if key.is_multiple_of(2) { path } else { guid }
    }
}

/// The first bytes of a value, in the constant pool. The rest of the value is zeros.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Image {
    pub offset: u32,
    pub len: u32,
}

/// A place that can be blamed for a fault.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Site {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub length: u32,
    pub embed_path: u32,
    pub node: u32,
    pub pin: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub name: String,
    pub kind: EventKind,
    /// A struct of its fields.
    pub payload: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum EventKind {
    Start,
    Stop,
    Tick,
    /// Declared at the top level, and shared by name with the host and other programs.
    Shared,
    /// Declared in a script, and heard only by the instance that emits it.
    Output,
}

#[derive(Clone, Debug, Serialize)]
pub struct Native {
    pub name: String,
    pub params: Vec<NativeParam>,
    pub result: Type,
    /// The zero value of the result, in the constant pool.
    pub zero_result: u32,
    pub has_body: bool,
    /// For an action, whose first parameter is its ticket: what the host finishes it with.
    pub action_result: Option<Type>,
    /// The entry with the native's own C signature that packs its arguments for `Services::call_native`.
    pub adapter: u32,
    /// The entry that does the reverse: it calls the `NativeSlot` that is its subject with the words of its payload.
    pub invoker: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct NativeParam {
    pub name: String,
    pub ty: Type,
    /// For a `ref`: the zero value, in the constant pool, that replaces an invalid one.
    pub ref_zero: Option<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Global {
    pub name: String,
    pub ty: Type,
    pub initial: Image,
    pub lineage: Lineage,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Script {
    pub name: String,
    /// Bytes of one instance, its header included.
    pub size: u32,
    /// The instance before its params are given and its `initialise` entry runs.
    pub image: Image,
    pub members: Vec<Member>,
    /// The width in bytes of each column of filter keys.
    pub key_widths: Vec<u32>,
    /// The columns that have a hash index.
    pub indexed_keys: Vec<u32>,
    pub initialise: Option<u32>,
    /// Writes an instance's keys, one after another, at the payload address.
    pub write_keys: Option<u32>,
    /// In program order.
    pub handlers: Vec<Handler>,
    /// For each handler that can wait, in program order.
    pub waiters: Vec<Waiter>,
    /// The events that it and its embeds emit for one another.
    pub outputs: Vec<u32>,
    /// For each of its parts that has states: the entry that runs the `Enter` whose number is its payload.
    pub reentries: Vec<u32>,
    /// An encoded [`Outline`](super::outline::Outline), which a game that never reloads need not read.
    pub outline: Vec<u8>,
    #[serde(skip)]
    pub trees: Trees,
    #[serde(skip)]
    pub titles: Option<Arc<Titles>>,
}

/// What a profile calls a script's handlers, and their turns. A built library has none.
#[derive(Clone, Debug)]
pub struct Titles {
    pub handlers: Vec<Title>,
    pub waiters: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Title {
    pub name: String,
    /// Whether some of its `where` is tested on each instance in turn.
    pub has_guards: bool,
    /// It is for `wait for`s, whose tests of variables come after it counts as called.
    pub ends_waits: bool,
}

/// The nodes of the trees that a script's handlers run, for each use. A built library has none.
#[derive(Clone, Debug, Default)]
pub struct Trees {
    /// Each is followed by those below it.
    pub nodes: Vec<TreeNode>,
    /// A hash of their labels and parents.
    pub shape: u64,
}

#[derive(Clone, Debug)]
pub struct TreeNode {
    pub parent: Option<u32>,
    pub label: String,
    pub site: u32,
    /// It is running if the resume point at any of these offsets in the instance has the value beside it.
    pub waits: Vec<[u32; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Member {
    /// With its embed path: `door.lock.open`.
    pub name: String,
    pub ty: Type,
    pub offset: u32,
    pub kind: MemberKind,
    pub lineage: Lineage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum MemberKind {
    RequiredParam,
    OptionalParam,
    Var,
    SavedVar,
    /// The current state, as an enum whose first variant stands for none.
    State,
    SavedState,
    /// What the compiler keeps for waits and states. Some of these share their room.
    Waiting,
}

impl MemberKind {
    /// Whether a host can read and write it by name.
    pub fn is_named(self) -> bool {
        !self.is_state() && self != MemberKind::Waiting
    }

    pub fn is_state(self) -> bool {
        matches!(self, MemberKind::State | MemberKind::SavedState)
    }

    pub fn is_saved(self) -> bool {
        matches!(self, MemberKind::SavedVar | MemberKind::SavedState)
    }

    pub fn is_param(self) -> bool {
        matches!(self, MemberKind::RequiredParam | MemberKind::OptionalParam)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Handler {
    pub event: u32,
    /// The entry that offers the event to every instance in a table. Without one, each is offered it by `single`.
    pub broadcast: Option<u32>,
    /// The entry that offers it to one instance.
    pub single: Option<u32>,
    pub route: Option<Route>,
}

/// A way to find all the instances that may pass a handler's filter, from the field at an offset of the event.
#[derive(Clone, Copy, Debug, Serialize)]
pub enum Route {
    /// The field must be their `self`.
    OnObject { field: u32 },
    /// The field must be their key in the column at this position of `indexed_keys`.
    ByKey { field: u32, index: u32 },
}

impl EventKind {
    /// Whether more than one instance can hear it.
    pub fn is_broadcast(self) -> bool {
        matches!(self, EventKind::Shared | EventKind::Tick)
    }
}

/// A handler that can wait. Offsets are in its instance.
#[derive(Clone, Debug, Serialize)]
pub struct Waiter {
    /// The offset of a 32-bit resume point for each track that can run at once. The handler's own is the last.
    pub points: u32,
    pub tracks: u32,
    /// The entry for its turn among the waits, unless only events and signals end them.
    pub resume: Option<u32>,
    pub waits: Vec<Wait>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Wait {
    pub site: u32,
    pub awaited: Awaited,
}

#[derive(Clone, Debug, Serialize)]
pub enum Awaited {
    Frame {
        deadline: u32,
    },
    Time {
        deadline: u32,
    },
    Condition,
    Event(u32),
    Action {
        native: u32,
        record: u32,
        result: u32,
    },
    /// With no name, what a scene waits for on its own account, which is not shown.
    Signal(String),
    /// The next tick of the tree of this name.
    Tree(String),
}

impl Waiter {
    /// The offset of the handler's own resume point, which is 0 unless it is waiting.
    pub(crate) fn own_point(&self) -> u32 {
        self.points + 4 * (self.tracks - 1)
    }
}

impl Manifest {
    /// By its path, or its marked GUID.
    pub(crate) fn reference(&self, text: &str) -> Option<&Reference> {
        let constants = &self.constants;
        let position = constants.keys.binary_search_by_key(&text, |&key| constants.text_of(key)).ok()?;
        constants.references.get(*constants.keys.get(position)? as usize / 2)
    }

    pub(crate) fn place(&self, site: u32) -> Place<'_> {
        let Site { file, line, column, length, embed_path, node, pin } = self.sites[site as usize];
        Place {
            file: &self.files[file as usize],
            line,
            column,
            length,
            embed_path: &self.embed_paths[embed_path as usize],
            node: &self.labels[node as usize],
            pin: &self.labels[pin as usize],
        }
    }
}

impl Native {
    /// What a host's binding must match, such as `(object, name, ref [int; 4]) -> bool` or `(action -> bool, int)`.
    pub fn signature(&self, types: &Types) -> String {
        let params = self.params.iter().map(|param| match (param.ref_zero, types.text_capacity(param.ty)) {
            (Some(_), _) => format!("ref {}", types[param.ty].signature),
            // A string argument is a pointer to its text, whatever its capacity.
            (None, Some(_)) => "string".into(),
            (None, None) => types[param.ty].signature.clone(),
        });
        let giving = |start: String, result: Type| match result {
            Type::NOTHING => start,
            result => format!("{start} -> {}", types[result].signature),
        };
        let mut params: Vec<String> = params.collect();
        if let Some((ticket, result)) = params.first_mut().zip(self.action_result) {
            *ticket = giving("action".into(), result);
        }
        giving(format!("({})", params.join(", ")), self.result)
    }
}
