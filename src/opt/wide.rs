//! Running four passes of a loop at once, in the lanes of an SSE register.
//!
//! It takes straight passes over `int` and `float` items that cannot fault, where no pass reads what another writes.
//! Totals of `int`s may be taken in any order; those of `float`s may not, so such a loop stays as it is.

use super::effects::Effects;
use super::loops::Loop;
use crate::ir::{Action, Arithmetic, BlockId, Builtin, Expr, Function, LocalKind, Op, Program, Step, Type};

const LANES: i64 = 4;
/// The first pass of each group in a round.
pub(super) const FIRST_PASSES: [i64; 2] = [0, LANES];
pub(super) const PASSES_IN_ROUND: i64 = FIRST_PASSES.len() as i64 * LANES;

#[derive(Default)]
pub(super) struct Round {
    pub before: Vec<Step>,
    pub steps: Vec<Step>,
    pub after: Vec<Step>,
}

struct Widener<'a> {
    function: &'a mut Function,
    inner: &'a Loop,
    effects: &'a Effects<'a>,
    counter: &'a Expr,
    round: Round,
    /// What stands for each local that the pass has given a value so far: lanes, or for an alias an item.
    locals: Vec<(Expr, Expr)>,
    /// Each item or variable, with whether it is written.
    accesses: Vec<(Expr, bool)>,
    /// The locals that the passes so far add to.
    totals: Vec<Expr>,
}

/// Each of `passes` starts by giving the loop's own counter its value from `counter`.
pub(super) fn widen(
    program: &Program,
    function: &mut Function,
    inner: &Loop,
    effects: &Effects<'_>,
    counter: &Expr,
    passes: [Vec<Step>; FIRST_PASSES.len()],
) -> Option<Round> {
    let (round, locals, accesses, totals) = Default::default();
    let mut widener = Widener { function, inner, effects, counter, round, locals, accesses, totals };
    for pass in passes {
        let (own_counter, first) = pass[0].as_assignment()?;
        let counters = spread(first).with(Arithmetic::Add, Expr::leaf(Op::LaneNumber, Type::INT, first.origin));
        (widener.locals, widener.accesses) = (vec![(own_counter.clone(), counters)], Vec::new());
        pass[1..].iter().try_for_each(|step| widener.step(step))?;
        for (written, _) in widener.accesses.iter().filter(|(_, is_written)| *is_written) {
            // Two sequences of scalars are the same one or apart, so the same index is the same pass.
            let is_same_pass = |other: &Expr| {
                let is_alike = other.kind == written.kind && widener.is_row(other) && widener.is_row(written);
                std::ptr::eq(other, written) || is_alike && other.args[1].is_same_as(&written.args[1])
            };
            let may_meet = |other: &Expr| effects.target(other).may_overlap(&effects.target(written), program.types());
            if widener.accesses.iter().any(|(other, _)| may_meet(other) && !is_same_pass(other)) {
                return None;
            }
        }
    }
    Some(widener.round)
}

fn spread(value: &Expr) -> Expr {
    value.clone().wrapped(Op::Spread)
}

fn assign_lanes(to: Expr, value: Expr) -> Step {
    let origin = value.origin;
    Step::plain(Action::AssignLanes, vec![to, value], origin)
}

impl Widener<'_> {
    fn step(&mut self, step: &Step) -> Option<()> {
        let widened = match (&step.kind, step.result) {
            (Action::Debit(units), _) => Step::plain(Action::Debit(units * LANES as u64), Vec::new(), step.origin),
            (Action::Bind, Some(alias)) => {
                let (alias, item) = (Expr::leaf(Op::Local(alias), step.ty, step.origin), &step.args[0]);
                let is_plain = self.is_row(item) && !self.is_read_after(&alias);
                return is_plain.then(|| self.locals.push((alias, item.clone())));
            }
            _ => match step.as_assignment()? {
                // A variable that is kept in a register needs storing only once.
                (place, value) if self.totals.iter().any(|total| total.is_same_as(value)) => {
                    let is_variable = !self.effects.is_register(place) && self.effects.stays_put(place);
                    self.accesses.push((place.clone(), true));
                    return is_variable.then(|| self.round.after.push(step.clone()));
                }
                (place, value) => self.assignment(place, value)?,
            },
        };
        self.round.steps.push(widened);
        Some(())
    }

    fn assignment(&mut self, place: &Expr, value: &Expr) -> Option<Step> {
        let known = self.standing_for(place);
        if let Some(item) = known.clone().filter(|known| matches!(known.kind, Op::Item(_))) {
            self.accesses.push((item.clone(), true));
            return Some(assign_lanes(item, self.lanes(value)?));
        }
        if !self.effects.is_register(place) {
            return None;
        }
        let lanes = self.function.add_local(LocalKind::Lanes, place.ty, place.origin);
        if known.is_none() && value.args.iter().any(|arg| arg.is_same_as(place)) {
            return self.total(place, value, lanes);
        }
        let value = self.lanes(value).filter(|_| !self.is_read_after(place))?;
        self.locals.push((place.clone(), lanes.clone()));
        Some(assign_lanes(lanes, value))
    }

    /// Each lane keeps a total of its own, and they are put together after the loop.
    fn total(&mut self, place: &Expr, value: &Expr, lanes: Expr) -> Option<Step> {
        use Arithmetic::{Add, BitAnd, BitOr, BitXor, Subtract};
        let own = value.args.iter().position(|arg| arg.is_same_as(place))?;
        let (start, join) = match value.kind {
            _ if place.ty != Type::INT || self.effects.writers_of(place)?.count() != 1 => return None,
            Op::Arithmetic(Subtract) if own == 0 => (place.number(0), Op::Arithmetic(Add)),
            Op::Arithmetic(Add | BitXor) => (place.number(0), value.kind.clone()),
            Op::Arithmetic(BitAnd | BitOr) | Op::Builtin(Builtin::Min | Builtin::Max) => {
                (place.clone(), value.kind.clone())
            }
            _ => return None,
        };
        let both = |kind: &Op, a: Expr, b: Expr| Expr::new(kind.clone(), vec![a, b], Type::INT, value.origin);
        let all = (0..LANES as u8).map(|lane| lanes.clone().wrapped(Op::Lane(lane)));
        self.round.before.push(assign_lanes(lanes.clone(), spread(&start)));
        self.round
            .after
            .push(Step::assign(place.clone(), all.fold(place.clone(), |total, lane| both(&join, total, lane))));
        self.totals.push(place.clone());
        Some(assign_lanes(lanes.clone(), both(&value.kind, lanes, self.lanes(&value.args[1 - own])?)))
    }

    fn lanes(&mut self, expr: &Expr) -> Option<Expr> {
        use Arithmetic::{Divide, Remainder, ShiftLeft, ShiftRight};
        let is_float = expr.ty == Type::FLOAT;
        let args: Option<Vec<Expr>> = match &expr.kind {
            _ if !is_float && expr.ty != Type::INT => return None,
            _ if self.effects.is_invariant(expr) => return Some(spread(expr)),
            Op::Item(_) | Op::Field(_) if !self.effects.is_register(expr.root()) && self.is_fixed(expr) => {
                self.accesses.push((expr.clone(), false));
                return Some(spread(expr));
            }
            Op::Convert if expr.args[0].ty == Type::BOOL && !is_float => {
                let inputs = vec![expr.args[0].clone(), expr.number(1), expr.number(0)];
                return self.lanes(&Expr::new(Op::Choice, inputs, expr.ty, expr.origin));
            }
            Op::Local(_) | Op::Item(_) => {
                let read = self.standing_for(expr).or(self.is_row(expr).then(|| expr.clone()))?;
                self.accesses.extend(matches!(read.kind, Op::Item(_)).then(|| (read.clone(), false)));
                return Some(read);
            }
            Op::Arithmetic(ShiftLeft | ShiftRight) if self.effects.is_invariant(&expr.args[1]) => {
                Some(vec![self.lanes(&expr.args[0])?, expr.args[1].clone()])
            }
            Op::Arithmetic(ShiftLeft | ShiftRight | Remainder) => None,
            Op::Arithmetic(Divide) if !is_float => None,
            Op::Choice if matches!(expr.args[0].kind, Op::Compare(_)) => {
                let test = Expr { args: self.all_lanes(&expr.args[0].args)?, ..expr.args[0].clone() };
                Some([vec![test], self.all_lanes(&expr.args[1..])?].concat())
            }
            Op::Arithmetic(_) | Op::Negate | Op::Not | Op::Convert => self.all_lanes(&expr.args),
            Op::Builtin(Builtin::Abs | Builtin::Min | Builtin::Max | Builtin::Clamp | Builtin::Lerp)
            | Op::Builtin(Builtin::Floor | Builtin::Ceil | Builtin::Sqrt) => self.all_lanes(&expr.args),
            _ => None,
        };
        Some(Expr::new(expr.kind.clone(), args?, expr.ty, expr.origin))
    }

    fn all_lanes(&mut self, inputs: &[Expr]) -> Option<Vec<Expr>> {
        inputs.iter().map(|input| self.lanes(input)).collect()
    }

    fn standing_for(&self, local: &Expr) -> Option<Expr> {
        self.locals.iter().rev().find(|(known, _)| known.is_same_as(local)).map(|(_, lanes)| lanes.clone())
    }

    /// Whether the items of four passes lie side by side.
    fn is_row(&self, item: &Expr) -> bool {
        let is_item = matches!(item.kind, Op::Item(_)) && (item.ty == Type::INT || item.ty == Type::FLOAT);
        is_item && item.args[2].is_same_as(self.counter) && self.is_fixed(&item.args[0])
    }

    /// Whether it is at the same address in every pass.
    fn is_fixed(&self, place: &Expr) -> bool {
        match place.kind {
            Op::Item(_) => place.args[2].as_whole().is_some() && self.is_fixed(&place.args[0]),
            Op::Field(_) => self.is_fixed(&place.args[0]),
            _ => self.effects.stays_put(place),
        }
    }

    /// Whether anything but the pass itself mentions a local. The loop's test is taken for what comes after.
    fn is_read_after(&self, local: &Expr) -> bool {
        let mentions = |input: &Expr| input.any(&|node| node.is_same_as(local));
        (0..).map(BlockId).zip(&self.function.blocks).any(|(id, block)| match self.inner.blocks.contains(&id) {
            true => block.exit.input().is_some_and(mentions),
            false => block.inputs().any(mentions),
        })
    }
}
