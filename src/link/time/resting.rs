//! Leaving out the ticks that can change nothing.
//!
//! If the guards above a waiting leaf read only the instance's own variables, they give the same answers until one of
//! those is written or a deadline comes. So the tree asks for no turn until then, and each such write asks for one.

use super::machine::{Machine, heard_by};
use super::turns::{has_news, is_due};
use super::writer::Writer;
use crate::ir::{Action, BlockId, Compare, Exit, Expr, FunctionId, Op, Program, Step, Timing};
use crate::opt::blocks_in_loops;
use cuewire_runtime::internal::manifest::MemberKind;
use std::collections::HashSet;

/// Variables, by script and member.
pub(super) type Watched = HashSet<(u32, u32)>;

/// What a way from the root to a leaf depends on, if going that way again can change nothing.
#[derive(Default)]
pub(super) struct Rest {
    variables: Watched,
    /// The ends of cooldowns and timeouts that are still to come.
    deadlines: Vec<Expr>,
    queries: HashSet<FunctionId>,
}

impl Rest {
    /// These give `None` if a tick cannot be left out.
    pub fn add_step(&mut self, step: &Step, program: &Program) -> Option<()> {
        let (place, value) = step.as_assignment()?;
        self.add_value(value, program)?;
        match place.kind {
            Op::Local(_) => Some(()),
            // It holds an argument or a result, and is always set before it is read.
            Op::Var(_) => (name_of(place, program)? == "(temporary)").then_some(()),
            _ => None,
        }
    }

    pub fn add_exit(&mut self, exit: &Exit, taken: BlockId, program: &Program) -> Option<()> {
        if let Exit::Branch { condition, then, .. } = exit {
            let (test, is_negated) =
                if condition.kind == Op::Not { (&condition.args[0], true) } else { (condition, false) };
            if test.kind == Op::Compare(Compare::Greater)
                && test.args[1].is_nearly_now()
                && is_own(&test.args[0], program)
            {
                self.deadlines.extend(((taken == *then) != is_negated).then(|| test.args[0].clone()));
                return Some(());
            }
        }
        self.add_value(exit.input()?, program)
    }

    fn add_value(&mut self, value: &Expr, program: &Program) -> Option<()> {
        value.own_hazard(program.types(), &program.functions).is_none().then_some(())?;
        match value.kind {
            Op::Var(member) if !is_own(value, program) => _ = self.variables.insert((member.script, member.index)),
            Op::Call(callee) if self.queries.insert(callee.function) => {
                let blocks = &program.function(callee.function).blocks;
                blocks.iter().flat_map(|block| block.inputs()).try_for_each(|input| self.add_value(input, program))?
            }
            Op::Scalar(_) | Op::Zero | Op::Local(_) | Op::Var(_) | Op::Param(_) | Op::SelfObject | Op::Call(_) => {}
            Op::Field(_) | Op::Length | Op::Contains | Op::Build(_) | Op::Place | Op::Convert | Op::Builtin(_) => {}
            Op::Negate | Op::Not | Op::Arithmetic(_) | Op::Compare(_) | Op::And | Op::Or | Op::Choice => {}
            _ => return None,
        }
        value.args.iter().try_for_each(|input| self.add_value(input, program))
    }
}

impl Machine<'_> {
    /// Whether something other than a tick will say when a wait is over.
    pub(super) fn can_rest_at(&self, wait: usize) -> bool {
        let timed = self.exit_of(wait);
        timed.kind == Timing::Sleep && !timed.is_one_frame()
            || timed.kind.native().is_some()
            || heard_by(timed).is_some()
    }

    /// Goes on, having asked for the turns that it needs, unless the wait may be over.
    pub(super) fn rest_at(
        &self,
        out: &mut Writer,
        wait: usize,
        rest: Rest,
        may_be_over: BlockId,
        watched: &mut Watched,
    ) {
        match self.rooms.records.get(&wait) {
            Some(deadline) if self.exit_of(wait).kind == Timing::Sleep => {
                out.continue_if(is_due(deadline.clone()).wrapped(Op::Not), may_be_over);
                out.tell(Action::Wake, vec![deadline.clone()]);
            }
            Some(record) => out.continue_if(has_news(record).wrapped(Op::Not), may_be_over),
            None => {}
        }
        rest.deadlines.into_iter().for_each(|deadline| out.tell(Action::Wake, vec![deadline]));
        watched.extend(rest.variables);
    }
}

/// Asks for a turn before each write to a watched variable: once for a function that does so in a loop, unless it ticks.
pub(super) fn wake_on_writes(program: &mut Program, watched: &Watched) {
    let is_watched =
        |place: &Expr| matches!(place.root().kind, Op::Var(member) if watched.contains(&(member.script, member.index)));
    let writes = |step: &Step| {
        step.args.iter().any(|arg| (arg.kind == Op::Place || step.kind == Action::Bind) && is_watched(arg))
    };
    // A reload runs these on room that is no instance.
    let initialisers: HashSet<FunctionId> = program.scripts.iter().filter_map(|script| script.initialise).collect();
    for (id, function) in (0..).map(FunctionId).zip(&mut program.functions).filter(|_| !watched.is_empty()) {
        let firsts: Vec<Option<usize>> =
            function.blocks.iter().map(|block| block.steps.iter().position(writes)).collect();
        if firsts.iter().all(Option::is_none) || initialisers.contains(&id) {
            continue;
        }
        let is_in_loop =
            firsts.iter().zip(blocks_in_loops(function)).any(|(first, is_in_loop)| first.is_some() && is_in_loop);
        let places = if is_in_loop && !function.ticks_trees() { vec![Some(0)] } else { firsts };
        for (block, place) in function.blocks.iter_mut().zip(places) {
            place
                .into_iter()
                .for_each(|at| block.steps.insert(at, Step::plain(Action::Wake, Vec::new(), function.origin)));
        }
    }
}

/// Whether it is a variable of a node, which changes only in a tick or as a wait ends.
fn is_own(variable: &Expr, program: &Program) -> bool {
    name_of(variable, program).is_some_and(|name| name.starts_with('('))
}

fn name_of<'a>(variable: &Expr, program: &'a Program) -> Option<&'a str> {
    let Op::Var(member) = variable.kind else { return None };
    let member = &program.manifest.scripts[member.script as usize].members[member.index as usize];
    (member.kind == MemberKind::Waiting).then_some(&member.name)
}
