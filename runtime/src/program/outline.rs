//! What a reload needs to know of a script, in order to find each handler, wait and local again in another version.
//!
//! It names members, handlers and outputs by their positions in the script, so it is the same however the rest of the
//! program is numbered.

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The script itself, then its embeds.
    pub parts: Vec<Part>,
    /// Those that can wait, or can be run again.
    pub reactions: Vec<Reaction>,
    /// The part of each of the script's outputs.
    pub output_parts: Vec<u32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Part {
    pub path: String,
    /// As in a `Lineage`; for the script itself, the id of its node.
    pub id: String,
    /// Its own handlers of `Start` and of `Stop`.
    pub starts: Vec<u32>,
    pub stops: Vec<u32>,
    pub states: Option<States>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct States {
    pub member: u32,
    /// The handlers that leave the current state for none, and that enter the first unless there is one.
    pub leave: u32,
    pub enter_first: u32,
}

/// What something is known by. Only those of one kind can be the same.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Key {
    pub kind: u64,
    /// A hash of its text, or of its node's id.
    pub text: u64,
    /// A hash of the text beside it.
    pub context: u64,
    /// With another `text` it is something else, even in the same place.
    pub is_exact: bool,
}

/// A handler as it is written.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reaction {
    pub key: Key,
    pub part: u32,
    /// Such as `on Enter in Open`.
    pub title: String,
    pub again: Option<Again>,
    pub machine: Option<Machine>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Again {
    Start { handler: u32 },
    Enter { reentry: u32, number: u32 },
}

/// A handler that can wait.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Machine {
    /// Its position among the script's waiters.
    pub waiter: u32,
    /// The handler that cancels it.
    pub stop: u32,
    /// Each comes after the one that it is inside.
    pub marks: Vec<Mark>,
    /// In the order of their resume points.
    pub pauses: Vec<Pause>,
    /// By number. The first stands for none.
    pub cleanups: Vec<Cleanup>,
    /// By slot: the member for the number of its latest clean-up.
    pub latest_cleanups: Vec<Option<u32>>,
    /// Those that are kept in the instance, in the order that they get their values.
    pub locals: Vec<Local>,
    pub held: Option<Held>,
}

/// A wait, a `together` or `race`, a track, a clean-up, or the place where an action is written out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub key: Key,
    pub inside: Option<u32>,
}

/// Where a track can be between turns: at a wait, or waiting for the tracks that it has started.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pause {
    pub point: u32,
    pub mark: u32,
    pub slot: u32,
    pub cleanup: u32,
    pub record: Record,
    pub region: u32,
    pub position: u32,
    /// Its block's number in a walk of the tree of dominators.
    pub dominance: u32,
}

/// The member that a pause keeps something in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Record {
    None,
    /// A deadline, or a count of tracks.
    Number(u32),
    Action {
        record: u32,
        result: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cleanup {
    pub mark: u32,
    pub before: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Local {
    pub key: Key,
    pub member: u32,
    pub region: u32,
    pub positions: [u32; 2],
    /// The blocks that it surely has a value in.
    pub dominance: [u32; 2],
    /// The bytes of the only value that it can have.
    pub constant: Option<[u8; 16]>,
}

/// The members for the events of a `queue`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Held {
    pub capacity: u32,
    pub count: u32,
    pub first: u32,
    /// The name of each field that is kept, and its ring.
    pub fields: Vec<(String, u32)>,
}

impl Outline {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).unwrap_or_default()
    }

    /// The bytes are from a manifest that has been checked.
    pub(crate) fn decode(bytes: &[u8]) -> Outline {
        postcard::from_bytes(bytes).unwrap_or_default()
    }
}

impl Machine {
    pub(crate) fn pause_at(&self, point: u32) -> Option<&Pause> {
        self.pauses.binary_search_by_key(&point, |pause| pause.point).ok().map(|position| &self.pauses[position])
    }

    /// The locals of a pause's own track that have values, and may be read later.
    pub(crate) fn locals_at<'a>(&'a self, pause: &'a Pause) -> impl Iterator<Item = &'a Local> {
        let holds = |[first, end]: [u32; 2], number: u32| (first..end).contains(&number);
        self.locals.iter().filter(move |local| {
            local.region == pause.region
                && holds(local.positions, pause.position)
                && holds(local.dominance, pause.dominance)
        })
    }
}
