//! The indexes of a counted loop that are a line in its counter, so that checking both ends checks every pass.

use super::counting::Counting;
use super::effects::Effects;
use super::loops::Loop;
use crate::ir::{Arithmetic, Compare, Expr, Function, LocalId, LocalKind, Op, Program, Scalar, Type};

/// Larger numbers could overflow a `long`.
const MAX_FACTOR: i64 = 1 << 24;
const MAX_SPANS: usize = 16;

/// `scale * counter + base + offset`. In 64 bits this is the index whenever it is in range, even if working the index
/// out overflows on the way.
#[derive(Clone)]
struct Line {
    scale: i64,
    base: Option<Expr>,
    offset: i64,
}

/// Lines that differ only in their offsets, into sequences of one length.
struct Span {
    line: Line,
    highest_offset: i64,
    length: Expr,
}

pub(super) struct Indexes<'a> {
    program: &'a Program,
    effects: &'a Effects<'a>,
    counting: &'a Counting,
    /// The locals that get their one value in each pass.
    definitions: Vec<(LocalId, Line)>,
    spans: Vec<Span>,
}

impl<'a> Indexes<'a> {
    pub fn of(
        program: &'a Program,
        function: &Function,
        inner: &Loop,
        effects: &'a Effects<'a>,
        counting: &'a Counting,
    ) -> Indexes<'a> {
        let mut indexes = Indexes { program, effects, counting, definitions: Vec::new(), spans: Vec::new() };
        for (place, value) in inner.steps(function).filter_map(|step| step.as_assignment()) {
            let fixed = place.as_local().filter(|&local| function.local(local).kind == LocalKind::Fixed);
            let is_only = effects.writers_of(place).is_some_and(|writers| writers.count() == 1);
            indexes.definitions.extend(fixed.filter(|_| is_only).zip(indexes.line(value)));
        }
        let unskipped = inner.unskipped(function);
        for block in &inner.blocks {
            function.block(*block).inputs().for_each(|input| indexes.find(input, unskipped.contains(block)));
        }
        indexes
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// What must hold for every pass from `first` to `last` to be in range. Both are `long`s.
    pub fn guards(&self, first: &Expr, last: &Expr) -> impl Iterator<Item = Expr> {
        self.spans.iter().flat_map(move |Span { line, highest_offset, length }| {
            let (low, high) = if (line.scale > 0) == self.counting.rises { (first, last) } else { (last, first) };
            let at = |counter: &Expr| counter.clone().times(line.scale).with(Arithmetic::Add, line.long_base(first));
            [
                at(low).plus(line.offset).compared(Compare::GreaterOrEqual, first.number(0)),
                at(high).plus(*highest_offset).compared(Compare::Less, length.clone().converted(Type::LONG)),
            ]
        })
    }

    /// Drops the checks that the guards cover, for the pass whose counter is `ahead` of the `long` in `counter`.
    pub fn drop_checks(&self, input: &mut Expr, counter: &Expr, ahead: i64) {
        input.visit_mut(&mut |node| {
            let Some((line, length)) = self.access(node) else { return };
            let covers = |span: &Span| {
                span.is_for(&line, &length) && (span.line.offset..=span.highest_offset).contains(&line.offset)
            };
            if self.spans.iter().any(covers) {
                node.kind = Op::Item(line.offset + line.scale * ahead);
                node.args = vec![node.args[0].take(), line.long_base(counter), counter.clone().times(line.scale)];
            }
        });
    }

    /// An index that is not always evaluated is likely to be out of range at one end, and would fail the guards.
    fn find(&mut self, node: &Expr, is_always: bool) {
        let may_skip = matches!(node.kind, Op::And | Op::Or | Op::Choice | Op::Remote(_));
        for (position, arg) in node.args.iter().enumerate() {
            self.find(arg, is_always && (position == 0 || !may_skip));
        }
        let is_counter = |line: &Line| line.scale == 1 && line.base.is_none() && line.offset == 0;
        let Some((line, length)) = self.access(node).filter(|(line, _)| is_always || is_counter(line)) else { return };
        match self.spans.iter().position(|span| span.is_for(&line, &length)) {
            Some(known) => {
                let span = &mut self.spans[known];
                span.line.offset = span.line.offset.min(line.offset);
                span.highest_offset = span.highest_offset.max(line.offset);
            }
            None if self.spans.len() < MAX_SPANS => self.spans.push(Span { highest_offset: line.offset, line, length }),
            None => {}
        }
    }

    /// The index of an `Index` node, and the length that it is checked against.
    fn access(&self, node: &Expr) -> Option<(Line, Expr)> {
        let items = self.program.types().items(node.args.first().filter(|_| node.kind == Op::Index)?.ty)?;
        let length = match items.is_list {
            true => node.args.get(2).filter(|length| self.effects.is_invariant(length))?.clone(),
            false => Expr::scalar(Scalar::Int(items.capacity as i32), node.origin),
        };
        Some((self.line(&node.args[1])?, length))
    }

    fn line(&self, expr: &Expr) -> Option<Line> {
        let line = match (&expr.kind, &expr.args[..]) {
            _ if expr.ty != Type::INT => return None,
            _ if expr.is_same_as(&self.counting.counter) => Line { scale: 1, base: None, offset: 0 },
            (Op::Scalar(value), _) => Line { scale: 0, base: None, offset: value.as_whole()? },
            (Op::Arithmetic(Arithmetic::Add), [left, right]) => self.line(left)?.plus(self.line(right)?),
            (Op::Arithmetic(Arithmetic::Subtract), [left, right]) => self.line(left)?.plus(self.line(right)?.times(-1)),
            _ if self.effects.is_invariant(expr) => Line { scale: 0, base: Some(expr.clone()), offset: 0 },
            (Op::Arithmetic(Arithmetic::Multiply), [left, right]) => match left.as_whole() {
                Some(factor) => self.line(right)?.times(factor),
                None => self.line(left)?.times(right.as_whole()?),
            },
            (Op::Local(local), _) => self.definitions.iter().find(|(defined, _)| defined == local)?.1.clone(),
            _ => return None,
        };
        let mut base_nodes = 0;
        line.base.iter().for_each(|base| base.visit(&mut |_| base_nodes += 1));
        // A chain of definitions could double the base with each.
        (line.scale.abs().max(line.offset.abs()) <= MAX_FACTOR && base_nodes <= 32).then_some(line)
    }
}

impl Line {
    fn plus(self, other: Line) -> Line {
        let base = self.base.into_iter().chain(other.base).reduce(|own, other| own.with(Arithmetic::Add, other));
        Line { scale: self.scale + other.scale, base, offset: self.offset + other.offset }
    }

    fn times(self, factor: i64) -> Line {
        Line {
            scale: self.scale * factor,
            base: self.base.map(|base| base.times(factor)),
            offset: self.offset * factor,
        }
    }

    fn long_base(&self, long: &Expr) -> Expr {
        self.base.clone().map_or(long.number(0), |base| base.converted(Type::LONG))
    }
}

impl Span {
    fn is_for(&self, line: &Line, length: &Expr) -> bool {
        let is_same_base = match (&self.line.base, &line.base) {
            (Some(own), Some(other)) => own.is_same_as(other),
            (own, other) => own.is_none() && other.is_none(),
        };
        self.line.scale == line.scale && is_same_base && self.length.is_same_as(length)
    }
}
