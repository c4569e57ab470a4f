//! Tracks, their signals, and `defer`.

use super::body::Context;
use super::extent::{Extent, Landing, Region};
use super::{Checker, is_poisoned};
use crate::graph::{DataId, FlowId, Word};
use crate::ir::{BlockId, Exit, Expr, LocalKind, Step, Timing, Type};
use crate::source::Origin;
use std::collections::HashMap;

/// Those of one outermost `together` or `race`.
pub(super) struct Signals {
    /// The block that starts it, and lowers them all.
    start: BlockId,
    flags: HashMap<String, Expr>,
}

impl Checker<'_> {
    pub(super) fn tracks(&mut self, is_race: bool, tracks: &[(Option<Word>, FlowId)], origin: Origin) {
        self.require_room_for_tracks(if is_race { "race" } else { "together" }, origin);
        self.report_duplicates(tracks.iter().flat_map(|(name, _)| name));
        if is_race && tracks.is_empty() {
            self.report.error("no_tracks", origin, "a `race` with no `track` would never end");
        }
        let (start, outer) = (self.body.new_block(), self.body.extent);
        self.body.flow_into(start);
        if outer.signals.is_none() {
            self.body.extent.signals = Some(self.body.signals.len());
            self.body.signals.push(Signals { start, flags: HashMap::new() });
        }
        let flows: Vec<FlowId> = tracks.iter().map(|&(_, flow)| flow).collect();
        self.regions(if is_race { Timing::Race } else { Timing::Together }, &flows, origin);
        self.body.extent = outer;
    }

    pub(super) fn background(&mut self, flow: FlowId, origin: Origin) {
        self.require_room_for_tracks("background", origin);
        self.regions(Timing::Background, &[flow], origin);
        self.body.add_cleanup(origin);
    }

    pub(super) fn defer(&mut self, flow: FlowId, origin: Origin) {
        if self.body.is_between_tree_nodes() {
            self.report.error("misplaced", origin, "in a tree, a `defer` belongs inside a `do`");
        } else if !self.body.can_take_time() {
            let error = self.report.error("misplaced", origin, "`defer` belongs in a handler, an action or a track");
            error.help("a function finishes at once, so put this before each `return`");
        }
        self.regions(Timing::Defer, &[flow], origin);
        self.body.add_cleanup(origin);
    }

    pub(super) fn raise_signal(&mut self, name: &Word, origin: Origin) {
        if let Some(flag) = self.flag(name, origin) {
            self.assign(flag, Expr::bool(true, origin), origin);
        }
    }

    pub(super) fn wait_for_signal(&mut self, name: &Word, origin: Origin) {
        if let Some(flag) = self.may_wait(origin).then(|| self.flag(name, origin)).flatten() {
            self.pass_through(Timing::Signal(name.text.clone()), Some(flag), origin);
            self.body.waits_for_signals = true;
        }
    }

    pub(super) fn wait_for_flag(&mut self, meaning: &Word, flag: DataId, origin: Origin) {
        let flag = self.value_of(flag, Some(Type::BOOL));
        if !is_poisoned(&flag) {
            self.pass_through(Timing::Signal(meaning.text.clone()), Some(flag), origin);
        }
    }

    /// Wired nodes as a block: flow that stops in it goes on after it.
    pub(super) fn group(&mut self, flow: FlowId) {
        let (outer, after) = (self.body.extent, self.body.new_landing());
        self.body.extent.end = Some(after);
        self.scoped(flow);
        self.body.extent = outer;
        self.body.flow_into(after.block);
    }

    fn require_room_for_tracks(&mut self, keyword: &str, origin: Origin) {
        let (subject, help) = match self.body.context {
            _ if self.body.is_in_defer() => ("a `defer`", "do what takes time before the block is left"),
            _ if self.body.is_between_tree_nodes() => ("the way to a tree's node", "move this into a `do`"),
            Context::Handler | Context::Action => return,
            _ => ("a function or query", "declare it with `action`"),
        };
        let message = format!("{subject} finishes at once, so it cannot have a `{keyword}`");
        self.report.error("cannot_wait", origin, message).help(help);
    }

    fn regions(&mut self, kind: Timing, flows: &[FlowId], origin: Origin) {
        let (outer, is_defer) = (self.body.extent, kind == Timing::Defer);
        let targets: Vec<BlockId> = (0..=flows.len()).map(|_| self.body.new_block()).collect();
        self.body.leave(kind.exit(None, targets.clone(), origin), targets[0]);
        for (&flow, blocks) in flows.iter().zip(targets.windows(2)) {
            let end =
                Landing { block: self.body.block_with(Timing::End.exit(None, Vec::new(), origin)), cleanup: None };
            let region = if is_defer { Region::Defer(blocks[0]) } else { Region::Track(blocks[0]) };
            self.body.extent = Extent { cleanup: None, region, end: Some(end), ..outer };
            self.scoped(flow);
            self.body.leave(Exit::Jump(end.block), blocks[1]);
        }
        self.body.extent = outer;
    }

    fn flag(&mut self, name: &Word, origin: Origin) -> Option<Expr> {
        let Some(owner) = self.body.extent.signals else {
            let error = self.report.error("misplaced", origin, "a signal needs a `together` or `race` around it");
            error.help("signals join the tracks of one handler or action; to reach another, emit an event");
            return None;
        };
        if !self.body.signals[owner].flags.contains_key(&name.text) {
            let local = self.body.new_local(&self.out.types, &name.text, Type::BOOL, LocalKind::Var);
            let flag = self.body.read(local, origin);
            self.body.push_to(self.body.signals[owner].start, Step::assign(flag.clone(), Expr::bool(false, origin)));
            self.body.signals[owner].flags.insert(name.text.clone(), flag);
        }
        self.note_signal(name, self.body.signals[owner].flags[&name.text].origin);
        Some(Expr { origin, ..self.body.signals[owner].flags[&name.text].clone() })
    }
}
