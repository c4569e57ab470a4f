//! Copying the blocks of a machine's handler that one of its functions runs.

use super::machine::{BUSY, Machine};
use super::rooms::objects_given;
use super::writer::Writer;
use crate::ir::{Action, BlockId, Edge, Exit, Expr, Local, LocalId, LocalKind, Op, Step, Timed, Timing, Type};
use std::collections::HashMap;

pub(super) struct Carver<'a> {
    pub machine: &'a Machine<'a>,
    pub out: Writer,
    blocks: HashMap<u32, BlockId>,
    locals: HashMap<u32, LocalId>,
    pending: Vec<BlockId>,
}

impl<'a> Carver<'a> {
    pub fn new(machine: &'a Machine<'a>, out: Writer) -> Carver<'a> {
        Carver { machine, out, blocks: HashMap::new(), locals: HashMap::new(), pending: Vec::new() }
    }

    /// The copy of a block, which `copy_blocks` fills in.
    pub fn copy_of(&mut self, block: BlockId) -> BlockId {
        *self.blocks.entry(block.0).or_insert_with(|| {
            self.pending.push(block);
            self.out.block()
        })
    }

    pub fn go_on_at(&mut self, block: BlockId) {
        let copy = self.copy_of(block);
        self.out.jump(copy);
    }

    /// Copies the blocks that have been asked for, and those that they lead to. `leave` writes the way out of each that
    /// has no plain exit.
    pub fn copy_blocks(&mut self, mut leave: impl FnMut(&mut Carver<'a>, usize, Option<&'a Timed>)) {
        while let Some(id) = self.pending.pop() {
            let (index, block) = (id.0 as usize, self.machine.handler.block(id));
            let starts_action = block.exit.as_timed().is_some_and(|timed| matches!(timed.kind, Timing::Host(_)));
            let start = starts_action.then(|| block.steps.iter().rposition(|step| step.callee().is_some())).flatten();
            self.out.go_on_in(self.blocks[&id.0]);
            for (position, step) in block.steps.iter().enumerate() {
                self.step(step, Some(index).filter(|_| start == Some(position)));
            }
            self.out.add_marks(if block.exit.as_timed().is_some() {
                block.marks_on(None)
            } else {
                block.marks.clone()
            });
            match &block.exit {
                Exit::Return(_) => leave(self, index, None),
                Exit::Timed(timed) if matches!(timed.kind, Timing::Defer | Timing::Branches(_) | Timing::Release) => {
                    self.cleanup(index, timed)
                }
                Exit::Timed(timed) => leave(self, index, Some(timed)),
                plain => {
                    let mut exit = plain.clone();
                    exit.input_mut().into_iter().for_each(|input| self.relocate(input));
                    plain.targets().into_iter().for_each(|target| _ = self.copy_of(target));
                    exit.retarget(|target| self.blocks[&target.0]);
                    self.out.end_with(exit);
                }
            }
        }
    }

    pub fn input_of(&mut self, timed: &Timed) -> Expr {
        let mut input = timed.input.clone().unwrap_or(Expr::leaf(Op::Zero, Type::NOTHING, timed.origin));
        self.relocate(&mut input);
        input
    }

    /// Notes the cleanup that an exit adds. A branch starts with no resume point, and needs one to be cancelled.
    pub fn add_cleanup(&mut self, block: usize, timed: &Timed) {
        let place = self.machine.regions.places[block];
        if place.region != 0 && place.region == self.machine.regions.branch_of(block) {
            self.out.set(&self.machine.slot_of(block).point, BUSY);
        }
        let number = self.machine.regions.of_block(timed.targets[0]).cleanup;
        self.machine.slot_of(block).latest_cleanup.iter().for_each(|latest| self.out.set(latest, number as u32));
    }

    fn cleanup(&mut self, block: usize, timed: &Timed) {
        match timed.kind {
            Timing::Defer | Timing::Branches(_) => self.add_cleanup(block, timed),
            _ => self.machine.release(&mut self.out, self.machine.regions.places[block].cleanup),
        }
        self.go_on_after(block);
    }

    /// Goes on where a block's timed exit leads in the end.
    pub fn go_on_after(&mut self, block: usize) {
        self.machine.pass_marks(&mut self.out, block, Edge::Onward);
        self.go_on_at(self.machine.exit_of(block).after());
    }

    /// `wait` is the block whose native action the step starts, if it does.
    fn step(&mut self, written: &Step, wait: Option<usize>) {
        let mut step = written.clone();
        step.args.iter_mut().for_each(|input| self.relocate(input));
        step.result = step.result.map(|result| self.local(result));
        self.out.add_marks(std::mem::take(&mut step.marks));
        if let Some(wait) = wait {
            // The host may finish it at once, and the runtime then looks for this wait.
            let record = self.machine.rooms.records[&wait].clone().wrapped(Op::Place);
            self.out.set(&self.machine.slot_of(wait).point, self.machine.waiting_at(wait));
            step.args[0] = self.out.ask(Action::OpenRecord, vec![record.clone()], Type::LONG, step.origin);
            objects_given(&step).for_each(|object| self.out.tell(Action::Watch, vec![record.clone(), object.clone()]));
        }
        let given = step.result.map(|local| Expr::leaf(Op::Local(local), step.ty, step.origin));
        self.out.push(step);
        if let Some((kept, given)) =
            written.result.and_then(|local| self.machine.rooms.kept[local.0 as usize].as_ref()).zip(given)
        {
            self.out.assign(kept, given);
        }
    }

    fn relocate(&mut self, input: &mut Expr) {
        input.visit_mut(&mut |node| {
            node.kind = match (self.machine.kept(node), &node.kind) {
                (Some(kept), _) => kept.kind.clone(),
                (None, Op::Heard) => Op::Local(LocalId(0)),
                (None, &Op::Local(local)) => Op::Local(self.local(local)),
                _ => return,
            }
        });
    }

    fn local(&mut self, local: LocalId) -> LocalId {
        let (written, offset) = (self.machine.handler.local(local), self.machine.rooms.frame_offsets[local.0 as usize]);
        let kind = if written.kind == LocalKind::Lasting { LocalKind::Var } else { written.kind };
        *self.locals.entry(local.0).or_insert_with(|| self.out.add_local(Local { offset, kind, ..written.clone() }))
    }
}
