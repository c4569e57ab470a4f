//! Splitting a `where` into what is tested once, what is tested on 16 instances at a time, and the rest.
//!
//! A test may move ahead of another only if that other cannot be noticed: it cannot fault, spend budget or
//! call the host. So an instance is skipped early only where its `where` would have been false in silence.

use super::opening;
use crate::ir::{Compare, Expr, Function, Hazard, Op, Program, Scalar, Type, Types};
use crate::source::Origin;
use cuewire_runtime::internal::manifest::Route;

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
    /// A way to find the instances without a scan. Each that it finds is given the whole filter.
    pub route: Option<Route>,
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
    /// It is no part of the `where`, but of an `if` that the body opens with, or of a `wait for`.
    pub is_lifted: bool,
    /// The first variable of the instance that it reads.
    pub variable: Option<Expr>,
    pub outcome: Outcome,
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Outcome {
    Once,
    /// The event names the object whose instances can pass.
    OnObject,
    /// Tested on the instances of that object alone.
    AfterLookup,
    /// Looked up where many instances differ in the key, and else batched.
    Indexed,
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

pub(crate) fn plan_all(program: &mut Program, filters: Filters, has_hooks: bool) {
    let (Program { manifest, functions, scripts, .. }, mut counted_if) = (program, Vec::new());
    for (script, info) in scripts.iter_mut().zip(&mut manifest.scripts) {
        let (types, keys) = (&*manifest.types, &mut script.keys);
        let indexed_keys = (filters == Filters::Indexed).then_some(&mut info.indexed_keys);
        let mut planner = Planner { types, functions, keys, indexed_keys, obstacle: None };
        for handler in
            script.handlers.iter_mut().filter(|handler| manifest.events[handler.event as usize].kind.is_broadcast())
        {
            let function = &functions[handler.function.0 as usize];
            let is_lifted = handler.opening.is_empty();
            if is_lifted {
                handler.opening = opening::tests(types, functions, function);
            }
            handler.plan = match filters {
                Filters::OneByOne => FilterPlan {
                    guards: function.filter.iter().chain(&handler.opening).cloned().collect(),
                    ..FilterPlan::default()
                },
                _ => planner.plan(function.filter.as_ref(), &handler.opening),
            };
            // Its hooks must be heard even where it does nothing. Its keys stay, so that snapshots fit either build.
            if has_hooks && is_lifted && !handler.opening.is_empty() {
                counted_if.push((handler.function, std::mem::take(&mut handler.opening)));
                handler.plan.route = None;
            }
        }
    }
    counted_if.into_iter().for_each(|(id, tests)| functions[id.0 as usize].counted_if = tests);
}

struct Planner<'a> {
    types: &'a Types,
    functions: &'a [Function],
    keys: &'a mut Vec<Expr>,
    /// `None` if nothing is to be looked up.
    indexed_keys: Option<&'a mut Vec<u32>>,
    /// The first thing in the current condition that could not be batched.
    obstacle: Option<Obstacle>,
}

impl Planner<'_> {
    fn plan(&mut self, filter: Option<&Expr>, opening: &[Expr]) -> FilterPlan {
        let (mut plan, mut conditions, mut barrier) = (FilterPlan::default(), Vec::new(), None);
        filter.into_iter().for_each(|filter| split(filter, true, &mut conditions));
        let written = conditions.len();
        opening.iter().for_each(|test| split(test, true, &mut conditions));
        let on_object = self.find_object(&conditions);
        plan.route = on_object.map(|(_, field)| Route::OnObject { field });
        for (position, (condition, wanted)) in conditions.into_iter().enumerate() {
            let outcome = match on_object {
                Some((found, _)) if found == position => Outcome::OnObject,
                Some(_) => Outcome::AfterLookup,
                None => self.place(condition, wanted, barrier, &mut plan),
            };
            barrier = barrier.or(self.hazard(condition).map(|(origin, hazard)| Obstacle::Behind(origin, hazard)));
            let is_lifted = position >= written;
            // Lifting adds a `!` that the source does not have.
            let is_negated = !wanted || condition.kind == Op::Not && condition.origin == condition.args[0].origin;
            let variable = first(condition, &|node| matches!(node.kind, Op::Key(_) | Op::Var(_)).then(|| node.clone()));
            plan.verdicts.push(Verdict { origin: condition.origin, is_negated, is_lifted, variable, outcome });
        }
        plan
    }

    /// The position of a condition that a field is `self`, with nothing noticeable before it, and the field's offset.
    fn find_object(&self, conditions: &[(&Expr, bool)]) -> Option<(usize, u32)> {
        let open = conditions
            .iter()
            .take_while(|(condition, _)| self.indexed_keys.is_some() && self.hazard(condition).is_none());
        open.enumerate().find_map(|(position, &(condition, wanted))| {
            let (field, key) = field_equal_to(condition, wanted)?;
            (key.kind == Op::SelfObject).then_some((position, field))
        })
    }

    fn place(&mut self, condition: &Expr, wanted: bool, barrier: Option<Obstacle>, plan: &mut FilterPlan) -> Outcome {
        let test = if wanted { condition.clone() } else { condition.clone().wrapped(Op::Not) };
        if barrier.is_none() && self.is_shared(condition) {
            plan.once.push(test);
            return Outcome::Once;
        }
        self.obstacle = barrier;
        let lanes = if barrier.is_none() { self.lanes(condition, wanted) } else { None };
        let is_batched = lanes.map(|lanes| plan.batched.push(lanes)).is_some();
        if let Some(obstacle) = self.obstacle {
            plan.guards.push(test);
            return if is_batched { Outcome::Narrowed(obstacle) } else { Outcome::Guard(obstacle) };
        }
        // Its column is written only once the event ends, and an earlier handler may have changed it.
        plan.guards.extend(condition.any(&|node| matches!(node.kind, Op::Key(_))).then_some(test));
        let route = plan.route.is_none().then(|| self.index(condition, wanted)).flatten();
        plan.route = plan.route.or(route);
        if route.is_some() { Outcome::Indexed } else { Outcome::Batched }
    }

    /// Equal floats may differ in their bits, and bools and enums have too few values.
    fn index(&mut self, condition: &Expr, wanted: bool) -> Option<Route> {
        let (field, key) = field_equal_to(condition, wanted)?;
        let has_many_values = [Type::INT, Type::LONG, Type::NAME, Type::OBJECT].contains(&key.ty);
        let column = self.keys.iter().position(|known| has_many_values && known.is_same_as(key))? as u32;
        let indexed = self.indexed_keys.as_mut()?;
        let index = indexed.iter().position(|&known| known == column).unwrap_or(indexed.len());
        indexed.extend((index == indexed.len()).then_some(column));
        Some(Route::ByKey { field, index: index as u32 })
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
        self.is_plain(expr, &|node| !matches!(node.kind, Op::Param(_) | Op::SelfObject | Op::Key(_)))
    }

    /// Whether it changes only by the host's writing a param, or with a `Rekey`. An `@` reference changes when a level streams in.
    fn is_key(&self, expr: &Expr) -> bool {
        self.is_plain(expr, &|node| match node.kind {
            Op::Local(_) | Op::Time | Op::Frame | Op::Delivery => false,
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
pub(super) fn split<'a>(filter: &'a Expr, wanted: bool, conditions: &mut Vec<(&'a Expr, bool)>) {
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

/// If a condition wants a field of the event to equal something: the field's offset, and that.
fn field_equal_to(condition: &Expr, wanted: bool) -> Option<(u32, &Expr)> {
    fn offset(expr: &Expr) -> Option<u32> {
        match expr.kind {
            Op::Field(own) => Some(own + offset(&expr.args[0])?),
            _ => expr.as_local().map(|_| 0),
        }
    }
    match (&condition.kind, &condition.args[..]) {
        (Op::Not, [inner]) => field_equal_to(inner, !wanted),
        (Op::Compare(test), [left, right]) if *test == if wanted { Compare::Equal } else { Compare::NotEqual } => {
            [(left, right), (right, left)].into_iter().find_map(|(field, other)| Some((offset(field)?, other)))
        }
        _ => None,
    }
}

fn first<T>(expr: &Expr, find: &impl Fn(&Expr) -> Option<T>) -> Option<T> {
    expr.args.iter().find_map(|arg| first(arg, find)).or_else(|| find(expr))
}
