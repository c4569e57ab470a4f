//! What the checker learns of the unchecked graph, kept on request for the tools that describe or convert it.

use super::{AssetUse, Checker, Symbols};
use crate::graph::{Clock, DataId, Word};
use crate::ir::Type;
use crate::source::Origin;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(crate) struct Findings {
    /// The type that each value was given in the end, and whether nothing that runs later could change it.
    pub values: HashMap<Origin, (Type, bool)>,
    /// In a graph, the type that comes to each input pin, unless it is an untyped constant.
    pub arrivals: HashMap<Origin, Type>,
    /// The type of each variable, parameter and field, by its name. A function's result has the function's origin and no text.
    pub declared: HashMap<(Origin, String), Type>,
    /// What each written type stands for.
    pub written: HashMap<Origin, Type>,
    /// The position and name of the parameter that each argument is for.
    pub parameters: HashMap<DataId, (u32, String)>,
    /// Each call that is not of a declared or built-in query.
    pub calls: HashMap<Origin, CallKind>,
    /// What stands before a dot and is an embed or an instance.
    pub owners: HashSet<DataId>,
    pub assets: Vec<(Origin, AssetUse)>,
    pub variants: HashSet<Origin>,
    /// Each `match` that has an arm for every value.
    pub complete_matches: HashSet<Origin>,
    /// Filled in only if it is there.
    pub symbols: Option<Symbols>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CallKind {
    Changes,
    Constructs,
    Sleeps(Clock),
    /// For a declared action, and for one that a value holds.
    Waits,
    Runs,
    TestsState,
}

impl Checker<'_> {
    pub(super) fn note(&mut self, note: impl FnOnce(&mut Findings)) {
        if let Some(findings) = self.findings.as_deref_mut() {
            note(findings);
        }
    }

    pub(super) fn note_call(&mut self, origin: Origin, kind: CallKind) {
        self.note(|findings| _ = findings.calls.insert(origin, kind));
    }

    pub(super) fn note_declared(&mut self, name: &Word, ty: Type) {
        self.note(|findings| _ = findings.declared.insert((name.origin, name.text.clone()), ty));
    }
}
