//! Splitting a `where` into what is tested once, what is tested on 16 instances at a time, and the rest.
//!
//! A test may move ahead of another only if that other cannot be noticed: it cannot fault, spend budget or
//! call the host. So an instance is skipped early only where its `where` would have been false in silence.

use crate::ir::{Compare, Expr, Function, Hazard, Op, Program, Scalar, Type, Types};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::EventKind;

/// The most columns of keys that one script gets.
pub(crate) const MAX_KEYS: usize = 256;

/// The most that is done to find the instances that pass a filter. Only benchmarks ask for less than the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filters {
    /// A loop that tests each.
    OneByOne,
    /// Sixteen at a step.
    Scanned,
    /// A lookup, where the filter has an equality on a key.
    #[default]
    Indexed,
}

#[derive(Default)]
pub(crate) struct FilterPlan {
    /// Tests of only the event and constants.
    pub once: Vec<Expr>,
    pub batched: Vec<Lanes>,
    /// What is left, in order, for each instance that has passed the rest.
    pub guards: Vec<Expr>,
    /// What became of each condition, for `explain --filters`.
    pub verdicts: Vec<Verdict>,
}

/// A test of many instances at once.
#[derive(strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Lanes {
    /// A column of keys against a value that is the same for every instance.
    Compare {
        column: usize,
        test: Compare,
        shared: Expr,
    },
    Shared(Expr),
    Not(Box<Lanes>),
    All(Vec<Lanes>),
    Any(Vec<Lanes>),
}

pub(crate) struct Verdict {
    pub origin: Origin,
    pub is_negated: bool,
    pub outcome: Outcome,
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Outcome {
    Once,
    Batched,
    /// Part of it is batched to thin out the instances, and all of it is a guard.
    Narrowed(Obstacle),
    Guard(Obstacle),
}

/// Why a test is not batched.
#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Obstacle {
    Noticeable(Origin, Hazard),
    /// It comes after something noticeable.
    Behind(Origin, Hazard),
    Changes(Origin),
    CallsQuery(Origin),
    /// One side of a comparison needs both the event and the instance.
    Mixed(Origin),
    NotScalar(Origin),
    TooManyKeys,
}

pub(crate) fn is_broadcast(kind: EventKind) -> bool {
    matches!(kind, EventKind::Shared | EventKind::Tick)
}

pub(crate) fn plan_all(program: &mut Program, filters: Filters) {
    let Program { manifest, functions, scripts, .. } = program;
    for script in scripts {
        let mut planner = Planner { types: &manifest.types, functions, keys: &mut script.keys, obstacle: None };
        for handler in
            script.handlers.iter_mut().filter(|handler| is_broadcast(manifest.events[handler.event as usize].kind))
        {
            if let Some(filter) = &functions[handler.function.0 as usize].filter {
                handler.plan = match filters {
                    Filters::OneByOne => FilterPlan { guards: vec![filter.clone()], ..FilterPlan::default() },
                    _ => planner.plan(filter),
                };
            }
        }
    }
}

struct Planner<'a> {
    types: &'a Types,
    functions: &'a [Function],
    keys: &'a mut Vec<Expr>,
    /// The first thing in the current condition that could not be batched.
    obstacle: Option<Obstacle>,
}

impl Planner<'_> {
    fn plan(&mut self, filter: &Expr) -> FilterPlan {
        let (mut plan, mut conditions, mut barrier) = (FilterPlan::default(), Vec::new(), None);
        split(filter, true, &mut conditions);
        for (condition, wanted) in conditions {
            let test = if wanted { condition.clone() } else { condition.clone().wrapped(Op::Not) };
            self.obstacle = barrier;
            let outcome = if barrier.is_none() && self.is_shared(condition) {
                Outcome::Once
            } else {
                let lanes = if barrier.is_none() { self.lanes(condition, wanted) } else { None };
                let is_batched = lanes.map(|lanes| plan.batched.push(lanes)).is_some();
                self.obstacle.map_or(Outcome::Batched, if is_batched { Outcome::Narrowed } else { Outcome::Guard })
            };
            match outcome {
                Outcome::Once => plan.once.push(test),
                Outcome::Batched => {}
                Outcome::Narrowed(_) | Outcome::Guard(_) => plan.guards.push(test),
            }
            barrier = barrier.or(self.hazard(condition).map(|(origin, hazard)| Obstacle::Behind(origin, hazard)));
            plan.verdicts.push(Verdict { origin: condition.origin, is_negated: !wanted, outcome });
        }
        plan
    }

    /// A test that an instance fails only if `condition` would, unnoticed, not be `wanted`. `None` passes all.
    fn lanes(&mut self, condition: &Expr, wanted: bool) -> Option<Lanes> {
        let is_plain = self.is_shared(condition);
        match condition.kind {
            Op::Not if !is_plain => self.lanes(&condition.args[0], !wanted),
            Op::And | Op::Or if !is_plain && (condition.kind == Op::And) == wanted => {
                let first = self.lanes(&condition.args[0], wanted);
                let second = if self.hazard(&condition.args[0]).is_none() {
                    self.lanes(&condition.args[1], wanted)
                } else {
                    None
                };
                let all: Vec<Lanes> = first.into_iter().chain(second).collect();
                (!all.is_empty()).then_some(Lanes::All(all))
            }
            Op::And | Op::Or if !is_plain => {
                let keys_before = self.keys.len();
                let any: Option<Vec<Lanes>> = condition.args.iter().map(|part| self.lanes(part, wanted)).collect();
                if any.is_none() {
                    self.keys.truncate(keys_before);
                }
                any.map(Lanes::Any)
            }
            _ => match self.single_test(condition) {
                Ok(lanes) => Some(if wanted { lanes } else { Lanes::Not(lanes.into()) }),
                Err(obstacle) => {
                    self.obstacle = self.obstacle.or(Some(obstacle));
                    None
                }
            },
        }
    }

    fn single_test(&mut self, test: &Expr) -> Result<Lanes, Obstacle> {
        if self.is_shared(test) {
            return Ok(Lanes::Shared(test.clone()));
        }
        if let Op::Compare(compare) = test.kind {
            for (key, compare, shared) in
                [(&test.args[0], compare, &test.args[1]), (&test.args[1], compare.mirrored(), &test.args[0])]
            {
                if self.is_key(key) && self.is_shared(shared) && !self.types.is_aggregate(key.ty) {
                    return self.compare(key, compare, shared);
                }
            }
        }
        if self.is_key(test) {
            return self.compare(test, Compare::Equal, &Expr::scalar(Scalar::Bool(true), test.origin));
        }
        let find = |is_it: fn(&Op) -> bool| first(test, &|node| is_it(&node.kind).then_some(node.origin));
        let is_aggregate = matches!(test.kind, Op::Compare(_)) && self.types.is_aggregate(test.args[0].ty);
        Err((self.hazard(test).map(|(origin, hazard)| Obstacle::Noticeable(origin, hazard)))
            .or(find(|kind| matches!(kind, Op::Var(_) | Op::Global(_) | Op::Exists)).map(Obstacle::Changes))
            .or(find(|kind| matches!(kind, Op::Call(_))).map(Obstacle::CallsQuery))
            .unwrap_or(if is_aggregate {
                Obstacle::NotScalar(test.args[0].origin)
            } else {
                Obstacle::Mixed(test.origin)
            }))
    }

    fn compare(&mut self, key: &Expr, test: Compare, shared: &Expr) -> Result<Lanes, Obstacle> {
        if key.ty == Type::VEC3 {
            let axis = |vector: &Expr, offset: u32| {
                Expr::new(Op::Field(offset), vec![vector.clone()], Type::FLOAT, vector.origin)
            };
            let axes = [0, 4, 8]
                .into_iter()
                .map(|offset| self.compare(&axis(key, offset), Compare::Equal, &axis(shared, offset)));
            let equal = Lanes::All(axes.collect::<Result<_, _>>()?);
            return Ok(if test == Compare::Equal { equal } else { Lanes::Not(equal.into()) });
        }
        let column = self.keys.iter().position(|known| known.is_same_as(key)).unwrap_or(self.keys.len());
        if column == MAX_KEYS {
            return Err(Obstacle::TooManyKeys);
        }
        self.keys.extend((column == self.keys.len()).then(|| key.clone()));
        Ok(Lanes::Compare { column, test, shared: shared.clone() })
    }

    fn hazard(&self, expr: &Expr) -> Option<(Origin, Hazard)> {
        first(expr, &|node| Some((node.origin, node.own_hazard(self.types, self.functions)?)))
    }

    /// Whether it is the same for every instance throughout one event. A filter's only local is the event.
    fn is_shared(&self, expr: &Expr) -> bool {
        self.is_plain(expr, &|node| !matches!(node.kind, Op::Param(_) | Op::SelfObject))
    }

    /// Whether it changes only when the host writes a param. An `@` reference changes when a level streams in.
    fn is_key(&self, expr: &Expr) -> bool {
        self.is_plain(expr, &|node| match node.kind {
            Op::Local(_) | Op::Time | Op::Frame => false,
            Op::Pooled(_) | Op::Zero => !self.types[node.ty].holds_objects,
            _ => node.scratch_bytes(self.types) == 0,
        })
    }

    fn is_plain(&self, expr: &Expr, allows: &impl Fn(&Expr) -> bool) -> bool {
        let can_change = |node: &Expr| matches!(node.kind, Op::Var(_) | Op::Global(_) | Op::Exists | Op::Call(_));
        !expr.any(&|node| can_change(node) || !allows(node) || node.own_hazard(self.types, self.functions).is_some())
    }
}

/// The conditions that must all be as given for `filter` to be `wanted`, in the order that they are tested.
fn split<'a>(filter: &'a Expr, wanted: bool, conditions: &mut Vec<(&'a Expr, bool)>) {
    match filter.kind {
        Op::Not if matches!(filter.args[0].kind, Op::And | Op::Or | Op::Not) => {
            split(&filter.args[0], !wanted, conditions)
        }
        Op::And | Op::Or if (filter.kind == Op::And) == wanted => {
            filter.args.iter().for_each(|part| split(part, wanted, conditions))
        }
        _ => conditions.push((filter, wanted)),
    }
}

fn first<T>(expr: &Expr, find: &impl Fn(&Expr) -> Option<T>) -> Option<T> {
    expr.args.iter().find_map(|arg| first(arg, find)).or_else(|| find(expr))
}
