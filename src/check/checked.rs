//! What the checker hands to `link`: scripts whose embeds are not expanded yet.

use super::TypeTable;
use crate::ir::{EventRef, Expr, Function, FunctionId, Policy, Test, Type};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::{Address, Event, Lineage, MemberKind};
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub(crate) struct Checked {
    pub types: TypeTable,
    pub functions: Vec<Function>,
    /// The functions and queries that are in no script.
    pub top_level: Vec<FunctionId>,
    pub scripts: Vec<ScriptTemplate>,
    pub events: Vec<Event>,
    /// The script that declares each output.
    pub output_homes: HashMap<u32, u32>,
    pub globals: Vec<Stored>,
    /// The function that declares each native.
    pub natives: Vec<FunctionId>,
    /// For each native that starts an action, that action.
    pub native_actions: HashMap<u32, FunctionId>,
    /// The texts of name literals.
    pub names: BTreeSet<String>,
    /// What `@` references lead to, by number.
    pub paths: Vec<Address>,
    /// For the manifest.
    pub scenes: Vec<u8>,
    pub docs: HashMap<String, String>,
}

#[derive(Default)]
pub(crate) struct ScriptTemplate {
    pub name: String,
    pub origin: Origin,
    pub test: Option<Test>,
    /// Its params and vars, in order.
    pub members: Vec<Stored>,
    /// Its functions and queries, which each embedded copy gets its own copy of.
    pub functions: Vec<FunctionId>,
    /// What has a place in program order.
    pub elements: Vec<Element>,
}

/// A global, param or var.
#[derive(Clone)]
pub(crate) struct Stored {
    pub name: String,
    pub origin: Origin,
    pub ty: Type,
    pub kind: MemberKind,
    /// The constant that it starts as.
    pub initial: Expr,
    /// Linking fills in its id.
    pub lineage: Lineage,
}

impl Stored {
    pub fn new(name: String, kind: MemberKind, initial: Expr) -> Stored {
        Stored { name, origin: initial.origin, ty: initial.ty, kind, initial, lineage: Lineage::default() }
    }
}

/// A handler, before its waits and its state are compiled away.
#[derive(Clone, Copy)]
pub(crate) struct Reaction {
    pub trigger: Trigger,
    pub function: FunctionId,
    /// The number of its state, from 1; or 0.
    pub state: u32,
    /// `None` if its event never finds it waiting.
    pub policy: Option<Policy>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    Event(EventRef),
    Enter,
    Exit,
}

pub(crate) enum Element {
    Handler(Reaction),
    /// Where its first state stands.
    FirstState,
    /// Gives some vars their initial values.
    Initialise(FunctionId),
    /// With the value of each param, by member index, in terms of the embedding script.
    Embed {
        name: String,
        origin: Origin,
        script: u32,
        params: Vec<(u32, Expr)>,
    },
}
