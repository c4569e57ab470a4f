//! Loops. Each pass starts by spending one unit of budget.

use super::body::Role;
use super::extent::{Loop, Region};
use super::loose::{Loose, Number};
use super::{Checker, poison};
use crate::graph::{DataId, FlowId, Range, Word};
use crate::ir::{Action, Arithmetic, BlockId, Compare, Exit, Expr, LocalKind, Occasion, Op, Scalar, Type};
use crate::source::Origin;

impl Checker<'_> {
    pub(super) fn while_loop(&mut self, condition: DataId, body: FlowId, origin: Origin) {
        let (test, after) = (self.body.new_block(), self.body.new_block());
        self.body.flow_into(test);
        self.mark(Occasion::Statement, origin);
        let condition = self.condition(condition);
        // Nothing gets past `while true` but a `break`; a condition with an error may have meant the same.
        if condition.as_scalar() != Some(Scalar::Bool(true)) && condition.ty != Type::UNKNOWN {
            self.body.continue_if(condition, after);
        }
        self.emit(Action::Spend(1), Vec::new(), origin);
        self.loop_body(body, test, after);
        self.body.leave(Exit::Jump(test), after);
    }

    pub(super) fn range_loop(&mut self, name: &Word, range: &Range, body: FlowId, origin: Origin) {
        let [from, to, step] = self.bounds(range, origin).map(|bound| self.snapshot(bound));
        let (ty, counter) = (from.ty, self.body.new_local(&self.out.types, &name.text, from.ty, LocalKind::Var));
        let counter = self.body.read(counter, name.origin);
        let next = Expr::new(Op::Arithmetic(Arithmetic::Add), vec![counter.clone(), step.clone()], ty, origin);
        let compare = |test: Compare, a: &Expr, b: &Expr| {
            Expr::new(Op::Compare(test), vec![a.clone(), b.clone()], Type::BOOL, origin)
        };
        let before_end = if range.inclusive { Compare::LessOrEqual } else { Compare::Less };
        let unit_step = step.as_scalar().and_then(Scalar::as_whole).filter(|step| step.abs_diff(0) == 1);

        let (pass, advance, after) = (self.body.new_block(), self.body.new_block(), self.body.new_block());
        self.warn_if_backwards(range, &from, &to);
        self.assign(counter.clone(), from, origin);
        let has_first = self.by_direction(&step, |towards| compare(towards(before_end), &counter, &to));
        self.body.leave(Exit::Branch { condition: has_first, then: pass, otherwise: after }, pass);
        self.emit(Action::Spend(1), Vec::new(), origin);
        self.bind(name, Role::LoopVariable, counter.clone().into());
        self.loop_body(body, advance, after);
        self.body.flow_into(advance);
        self.mark(Occasion::Statement, origin);

        if unit_step.is_some() && !range.inclusive {
            // The counter is before the end, so one more cannot overflow.
            self.assign(counter.clone(), next, origin);
            let condition = self.by_direction(&step, |towards| compare(towards(before_end), &counter, &to));
            return self.body.leave(Exit::Branch { condition, then: pass, otherwise: after }, after);
        }
        let has_next = self.by_direction(&step, |towards| match unit_step {
            Some(_) => compare(towards(Compare::Less), &counter, &to),
            None => {
                let tests =
                    vec![compare(towards(Compare::Less), &counter, &next), compare(towards(before_end), &next, &to)];
                Expr::new(Op::And, tests, Type::BOOL, origin)
            }
        });
        self.body.continue_if(has_next, after);
        self.assign(counter, next, origin);
        self.body.leave(Exit::Jump(pass), after);
    }

    /// `body` is given where the next pass starts, and where flow goes on after the loop.
    pub(super) fn item_loop(
        &mut self,
        name: &Word,
        items: DataId,
        origin: Origin,
        body: impl FnOnce(&mut Self, BlockId, BlockId),
    ) {
        let items = self.value_of(items, None);
        let (items, layout) = (self.as_image(items.clone()), self.out.types.items(items.ty));
        if layout.is_none() && items.ty != Type::UNKNOWN {
            let message =
                format!("`for` goes through an array, a list or a range, but this is `{}`", self.type_name(items.ty));
            self.report.error("wrong_type", items.origin, message).help("a range looks like `0..count`");
        }
        let is_variable = matches!(items.root().kind, Op::Local(_) | Op::Global(_) | Op::Var(_) | Op::Param(_));
        let items = match self.body.has_waits {
            _ if !is_variable => self.snapshot(items),
            // An alias is an address, which an instance does not keep across a wait.
            true => self.fix_indexes(items),
            false => self.pin(items),
        };
        let int = |value: i32| Expr::scalar(Scalar::Int(value), origin);
        let index = self.temporary(Type::INT, LocalKind::Var);
        let index = self.body.read(index, origin);
        let item = layout.map_or(poison(origin), |layout| {
            Expr::new(Op::Index, vec![items.clone(), index.clone()], layout.item, origin)
        });
        let length = Expr::new(Op::Length, vec![items], Type::INT, origin);

        let (test, advance, after) = (self.body.new_block(), self.body.new_block(), self.body.new_block());
        self.assign(index.clone(), int(0), origin);
        self.body.flow_into(test);
        self.body
            .continue_if(Expr::new(Op::Compare(Compare::Less), vec![index.clone(), length], Type::BOOL, origin), after);
        self.emit(Action::Spend(1), Vec::new(), origin);
        self.declare_local(name, Role::LoopVariable, item.ty, item);
        body(self, advance, after);
        self.body.flow_into(advance);
        self.mark(Occasion::Statement, origin);
        self.assign(
            index.clone(),
            Expr::new(Op::Arithmetic(Arithmetic::Add), vec![index, int(1)], Type::INT, origin),
            origin,
        );
        self.body.leave(Exit::Jump(test), after);
    }

    pub(super) fn leave_loop(&mut self, keyword: &str, origin: Origin) {
        match self.body.extent.innermost_loop {
            Some(innermost) if innermost.region != self.body.extent.region => self.cannot_leave(keyword, origin),
            Some(innermost) => {
                self.body.jump_to(if keyword == "break" { innermost.after } else { innermost.next_pass })
            }
            None if matches!(self.body.extent.region, Region::Do(_)) => self.cannot_leave(keyword, origin),
            None => _ = self.report.error("outside_loop", origin, format!("`{keyword}` works only inside a loop")),
        }
    }

    fn warn_if_backwards(&mut self, range: &Range, from: &Expr, to: &Expr) {
        let [first, last] = [from, to].map(|bound| bound.as_scalar().and_then(Scalar::as_whole));
        if range.step.is_none() && first.zip(last).is_some_and(|(first, last)| first > last) {
            let warning = self.report.warning(
                "empty_range",
                from.origin.to(to.origin),
                "this range is empty, so the loop never runs",
            );
            warning.help("to count down, add `step -1`");
        }
    }

    pub(super) fn loop_body(&mut self, body: FlowId, next_pass: BlockId, after: BlockId) {
        let (outer, [next_pass, after]) = (self.body.extent, [next_pass, after].map(|block| self.body.landing(block)));
        self.body.extent.innermost_loop = Some(Loop { next_pass, after, region: outer.region });
        self.body.extent.end = Some(next_pass);
        self.scoped(body);
        self.body.extent = outer;
    }

    /// The start, end and step of a range, in one integer type.
    fn bounds(&mut self, range: &Range, origin: Origin) -> [Expr; 3] {
        let one = || Expr::scalar(Scalar::Int(1), origin).into();
        let bounds: [Loose; 3] =
            [self.loose(range.from), self.loose(range.to), range.step.map_or_else(one, |step| self.loose(step))];
        let odd = bounds.iter().find(|bound| !bound.number().is_some_and(|number| number.ty().is_integer()));
        if let Some(odd) = odd.filter(|odd| !odd.is_unknown()) {
            let message = format!("a range counts in whole numbers, but this is {}", self.describe_value(odd));
            self.report.error("wrong_type", odd.origin, message);
        }
        let ty = odd
            .map_or(bounds.iter().filter_map(Loose::number).fold(Number::Whole, Number::join).ty(), |_| Type::UNKNOWN);
        bounds.map(|bound| self.coerce(bound, ty))
    }

    /// A test that is written for counting up, and mirrored for counting down. A zero step fails it.
    fn by_direction(&mut self, step: &Expr, test: impl Fn(fn(Compare) -> Compare) -> Expr) -> Expr {
        let origin = step.origin;
        let mut result = Expr::scalar(Scalar::Bool(false), origin);
        for (sign, test) in [(Compare::Less, test(Compare::mirrored)), (Compare::Greater, test(|same| same))] {
            let inputs = vec![step.clone(), self.zero(step.ty, origin)];
            let has_sign = self.fold(Expr::new(Op::Compare(sign), inputs, Type::BOOL, origin));
            result = self.fold(Expr::new(Op::Choice, vec![has_sign, test, result], Type::BOOL, origin));
        }
        result
    }
}
