//! Graph to IR: names, types and every rule of the language.
//!
//! Each script is checked once, against declarations only; `link` expands its embeds afterwards. Something
//! with an error gets the type `UNKNOWN`, which every check accepts, so that no error follows from another.

mod actions;
mod arguments;
mod assets;
mod body;
mod built_in_table;
mod builtins;
mod calls;
mod checked;
mod coerce;
mod constants;
mod deadlocks;
mod declarations;
mod embeds;
mod expressions;
mod extent;
mod findings;
mod fold;
mod handlers;
mod hoist;
mod impossible;
mod injection;
mod kinds;
mod loops;
mod loose;
mod marks;
mod matches;
mod members;
mod methods;
mod names;
mod operators;
mod placements;
mod places;
mod queueing;
mod relatives;
mod routines;
mod scripts;
mod sharing;
mod statements;
mod states;
mod symbols;
mod tracks;
mod trees;
mod type_table;
mod types;
mod waits;
mod wired;

pub(crate) use assets::AssetUse;
pub(crate) use built_in_table::{BUILT_INS, BuiltIn, Rule};
pub(crate) use checked::*;
pub(crate) use findings::{CallKind, Findings};
pub(crate) use symbols::{CURSOR, Offer, Symbols, Use};
pub(crate) use type_table::TypeTable;

use crate::assets::Assets;
use crate::diagnostic::Report;
use crate::graph::{Graph, ItemKind};
use crate::ir::{Expr, Op, Type};
use crate::source::{Origin, Sources};
use body::Body;
use cuewire_runtime::internal::manifest::Address;
use declarations::Decl;
use names::{Declared, ItemId, ScriptScope};
use std::collections::{BTreeSet, HashMap, HashSet};

struct Checker<'g> {
    graph: &'g Graph,
    sources: &'g Sources,
    assets: Option<&'g Assets>,
    kinds: HashMap<kinds::Holder, String>,
    report: &'g mut Report,
    out: Checked,
    items: Vec<Declared<'g>>,
    top_level: HashMap<&'g str, ItemId>,
    scripts: Vec<ScriptScope<'g>>,
    /// The function, handler or constant being checked.
    body: Body,
    /// How many declarations are waiting for the one being resolved.
    resolving: u32,
    path_numbers: HashMap<Address, u32>,
    relatives: relatives::Relatives,
    /// The name literals of the scripts, while those of a scene are gathered.
    script_names: BTreeSet<String>,
    image_bytes: usize,
    sharing: sharing::Sharing,
    /// The calls into bypassed embeds.
    skipped_calls: HashSet<Origin>,
    action_calls: Vec<actions::ActionCall>,
    action_types: HashMap<Type, injection::ActionType>,
    /// The top-level actions that are marked with each name.
    marked_actions: HashMap<&'g str, Vec<ItemId>>,
    /// What follows each `was`, by its script.
    former_names: HashMap<(Option<u32>, &'g str), Origin>,
    findings: Option<&'g mut Findings>,
}

pub(crate) fn check(graph: &Graph, sources: &Sources, report: &mut Report, findings: Option<&mut Findings>) -> Checked {
    let mut checker = Checker {
        graph,
        sources,
        assets: sources.assets.as_deref(),
        kinds: HashMap::new(),
        report,
        out: Checked::default(),
        items: Vec::new(),
        top_level: HashMap::new(),
        scripts: Vec::new(),
        body: Body::default(),
        resolving: 0,
        path_numbers: HashMap::new(),
        relatives: Default::default(),
        script_names: BTreeSet::new(),
        image_bytes: 0,
        sharing: Default::default(),
        skipped_calls: HashSet::new(),
        action_calls: Vec::new(),
        action_types: HashMap::new(),
        marked_actions: HashMap::new(),
        former_names: HashMap::new(),
        findings,
    };
    let top_level = checker.declare_all();
    checker.count_parts();
    for id in top_level {
        match checker.resolve(id) {
            Decl::Broken => continue,
            Decl::ActionType(ty) => _ = checker.signature_of_type(ty),
            _ => {}
        }
        match &checker.items[id.0].item.kind {
            ItemKind::Var { .. } => checker.global(id),
            ItemKind::Function(function) => checker.function(id, function),
            ItemKind::Script(_) => checker.script(checker.items[id.0].index),
            ItemKind::Test(body, scene) => checker.test(id, *body, scene.as_ref()),
            _ => {}
        }
    }
    checker.place_scripts();
    checker.check_relatives();
    checker.refuse_recursive_actions();
    if checker.report.errors() == 0 {
        checker.warn_of_unused_declarations();
        checker.warn_of_unreachable_states();
    }
    checker.out
}

/// Stands for something whose error has been reported.
fn poison(origin: Origin) -> Expr {
    Expr::leaf(Op::Zero, Type::UNKNOWN, origin)
}

fn is_poisoned(expr: &Expr) -> bool {
    expr.any(&|node| node.ty == Type::UNKNOWN)
}

impl Checker<'_> {
    fn type_name(&self, ty: Type) -> String {
        self.out.types.name(ty)
    }
}
