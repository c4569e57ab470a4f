//! `wait`, compiled away: a handler returns at a wait, and starts by switching on its resume point.
//!
//! Its resume point, and the locals that live across a wait, become hidden variables of the instance.

use super::body::{Context, Waiting};
use super::{Checker, Stored};
use crate::graph::{Clock, DataId};
use crate::ir::{
    Action, Block, BlockId, Compare, Exit, Expr, Function, Local, LocalId, LocalKind, MemberRef, Op, Scalar, Shape,
    Step, Type,
};
use crate::source::Origin;
use cuewire_runtime::internal::abi::WAIT_RECORD_BYTES;
use cuewire_runtime::internal::manifest::MemberKind;
use std::collections::{BTreeMap, BTreeSet};

impl Checker<'_> {
    /// Readies the body being checked for its waits. It must be at its very start.
    pub(super) fn allow_waits(&mut self, origin: Origin) {
        let record = self.out.types.intern(Shape::Array { item: Type::LONG, count: WAIT_RECORD_BYTES / 8 });
        let (record, resume_point) =
            (self.hidden_var("timer", record, origin), self.hidden_var("resume point", Type::INT, origin));
        let start = self.body.new_block();
        self.body.leave(Exit::Switch { value: resume_point.clone(), cases: Vec::new(), otherwise: start }, start);
        self.body.waiting = Some(Waiting { record, resume_point });
    }

    pub(super) fn wait(&mut self, clock: Clock, amount: DataId, origin: Origin) {
        let amount = self.value_of(amount, Some(if clock == Clock::Frames { Type::INT } else { Type::DOUBLE }));
        let Some(Waiting { record, resume_point }) = self.body.waiting.clone() else {
            let (code, message) = match self.body.context {
                Context::Handler => ("not_supported", "`wait` is not supported yet outside `on Start` and tests"),
                _ => ("cannot_wait", "a function or query finishes at once, so it cannot wait"),
            };
            self.report.error(code, origin, message);
            return;
        };
        let (amount, after) = (self.snapshot(amount), self.body.new_block());
        let is_positive = Expr::new(
            Op::Compare(Compare::Greater),
            vec![amount.clone(), self.zero(amount.ty, origin)],
            Type::BOOL,
            origin,
        );
        self.body.continue_if(is_positive, after);
        let number = self.body.add_resume_point(after);
        self.assign(resume_point, Expr::scalar(Scalar::Int(number), origin), origin);
        self.emit(Action::Sleep, vec![record.wrapped(Op::Place), amount], origin);
        self.body.leave(Exit::Return(None), after);
    }

    /// Moves the locals that live across a wait into the instance.
    pub(super) fn keep_across_waits(&mut self, function: &mut Function) {
        let mut kept = BTreeMap::new();
        for local in live_at_entry(function) {
            let Local { name, ty, kind, .. } = &function.locals[local as usize];
            let ty = *ty;
            if *kind == LocalKind::Alias {
                let found = function.steps().find(|step| step.result == Some(LocalId(local)));
                let origin = found.map_or(function.origin, |step| step.origin);
                let error =
                    self.report.error("place_across_wait", origin, "a place that is found here is used after a wait");
                error.help("keep the index in a `let` node, and find the place again afterwards");
            }
            kept.insert(local, self.hidden_var(if name.is_empty() { "loop state" } else { name }, ty, function.origin));
        }
        let mut relocate = |node: &mut Expr| match node.kind {
            Op::Local(local) if kept.contains_key(&local.0) => node.kind = kept[&local.0].kind.clone(),
            _ => {}
        };
        function.inputs_mut().for_each(|input| input.visit_mut(&mut relocate));
        for block in &mut function.blocks {
            let with_copy = |step: Step| {
                let copy = step.result.and_then(|local| {
                    let args = vec![
                        kept.get(&local.0)?.clone().wrapped(Op::Place),
                        Expr::leaf(Op::Local(local), step.ty, step.origin),
                    ];
                    Some(Step::plain(Action::Assign, args, step.origin))
                });
                std::iter::once(step).chain(copy)
            };
            block.steps = std::mem::take(&mut block.steps).into_iter().flat_map(with_copy).collect();
        }
    }

    fn hidden_var(&mut self, name: &str, ty: Type, origin: Origin) -> Expr {
        let script = self.body.script.unwrap_or_default();
        let members = &mut self.out.scripts[script as usize].members;
        members.push(Stored {
            name: name.into(),
            origin,
            ty,
            kind: MemberKind::Waiting,
            initial: Expr::leaf(Op::Zero, ty, origin),
        });
        Expr::leaf(Op::Var(MemberRef { script, part: 0, index: members.len() as u32 - 1 }), ty, origin)
    }
}

/// The locals that can be read before they are assigned. Only a path from a resume point can do that.
fn live_at_entry(function: &Function) -> BTreeSet<u32> {
    let effects: Vec<(BTreeSet<u32>, BTreeSet<u32>)> =
        function.blocks.iter().map(|block| reads_and_assignments(function, block)).collect();
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        block.exit.targets().into_iter().for_each(|BlockId(target)| predecessors[target as usize].push(index));
    }
    let mut readers = BTreeMap::<u32, Vec<usize>>::new();
    for (block, (reads, _)) in effects.iter().enumerate() {
        reads.iter().for_each(|&local| readers.entry(local).or_default().push(block));
    }
    // For each block, the last local that was found to be live at its start.
    let mut last_live = vec![None; function.blocks.len()];
    let is_live = |(local, mut pending): (u32, Vec<usize>)| {
        while let Some(block) = pending.pop() {
            let passes_through = |before: &&usize| !effects[**before].1.contains(&local);
            if block == 0 || predecessors[block].first().filter(passes_through) == Some(&0) {
                return Some(local);
            }
            if last_live[block].replace(local) != Some(local) {
                pending.extend(predecessors[block].iter().filter(passes_through));
            }
        }
        None
    };
    let is_own = |(local, _): &(u32, Vec<usize>)| {
        matches!(function.local(LocalId(*local)).kind, LocalKind::Var | LocalKind::Fixed | LocalKind::Alias)
    };
    readers.into_iter().filter(is_own).filter_map(is_live).collect()
}

/// The locals that a block reads before assigning them, and those that it assigns whole.
fn reads_and_assignments(function: &Function, block: &Block) -> (BTreeSet<u32>, BTreeSet<u32>) {
    let (mut reads, mut assigned) = (BTreeSet::new(), BTreeSet::new());
    let mut read = |input: &Expr, assigned: &BTreeSet<u32>| {
        input.visit(&mut |node| match node.kind {
            Op::Local(local) if !assigned.contains(&local.0) => _ = reads.insert(local.0),
            _ => {}
        });
    };
    for step in &block.steps {
        let target = match (&step.kind, step.args.first().and_then(|place| place.args.first())) {
            (Action::Assign, Some(&Expr { kind: Op::Local(local), .. })) => Some(local),
            _ => None,
        };
        // Assigning through an alias needs the address that it holds.
        let target = target.filter(|&local| function.local(local).kind != LocalKind::Alias);
        step.args[usize::from(target.is_some())..].iter().for_each(|input| read(input, &assigned));
        assigned.extend(target.or(step.result).map(|local| local.0));
    }
    block.exit.input().into_iter().for_each(|input| read(input, &assigned));
    (reads, assigned)
}
