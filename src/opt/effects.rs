//! What a loop may change, and so what stays the same while it runs.

use super::loops::Loop;
use crate::ir::{Action, Callee, Expr, Function, LocalId, LocalKind, Op, Program, Step, Type, Types};
use std::ops::Range;

/// Some of a variable's bytes.
#[derive(Clone)]
pub(super) struct Target {
    root: Root,
    /// From the start of the root. For what is inside an item that is chosen at run time, those of the whole sequence.
    bytes: Range<u32>,
    is_in_item: bool,
    ty: Type,
    /// Only the length of the list of that type.
    is_length: bool,
}

#[derive(Clone, PartialEq)]
enum Root {
    ReadOnly,
    Local(LocalId),
    /// A global, or a var of the running instance.
    Shared(Op),
    /// Any part of any variable but the function's own locals.
    Ref(LocalId),
}

pub(super) struct Effects<'a> {
    program: &'a Program,
    /// What each local names, if it is an alias.
    aliases: Vec<Option<Target>>,
    /// Each place that the loop writes to.
    writes: Vec<(Expr, Target)>,
    is_assigned: Vec<bool>,
    /// The locals that get what a step gives.
    pub results: Vec<LocalId>,
    kinds: Vec<LocalKind>,
    /// Whether it calls what may write to any global or var.
    calls_out: bool,
}

impl<'a> Effects<'a> {
    pub fn of(program: &'a Program, function: &Function, inner: &Loop) -> Effects<'a> {
        let (count, kinds) = (function.locals.len(), function.locals.iter().map(|local| local.kind).collect());
        let (aliases, is_assigned) = (vec![None; count], vec![false; count]);
        let results =
            inner.steps(function).filter(|step| step.kind != Action::Bind).filter_map(|step| step.result).collect();
        let mut effects =
            Effects { program, aliases, writes: Vec::new(), is_assigned, results, kinds, calls_out: false };
        for step in function.steps() {
            if let (Action::Bind, Some(alias)) = (&step.kind, step.result) {
                effects.aliases[alias.0 as usize] = Some(effects.target(&step.args[0]));
            }
        }
        inner.steps(function).for_each(|step| effects.add(function, step));
        let changes = |node: &Expr| matches!(node.kind, Op::Call(callee) if changes_variables(program, callee));
        effects.calls_out |= inner.inputs(function).any(|input| input.any(&changes));
        effects
    }

    fn add(&mut self, function: &Function, step: &Step) {
        self.calls_out |= match step.kind {
            Action::Call(callee) | Action::Attempt(callee) => changes_variables(self.program, callee),
            ref other => matches!(other, Action::Restore(_) | Action::PollRecord(_) | Action::CancelRecord(_)),
        };
        let result = step.result.map(|local| Expr::leaf(Op::Local(local), function.local(local).ty, step.origin));
        let places = step.args.iter().filter(|arg| arg.kind == Op::Place).map(|place| place.args[0].clone());
        step.result.into_iter().for_each(|local| self.is_assigned[local.0 as usize] = true);
        for place in places.chain(result.filter(|_| step.kind != Action::Bind)) {
            let target = self.target(&place);
            if let Root::Local(local) = target.root {
                self.is_assigned[local.0 as usize] = true;
            }
            self.writes.push((place, target));
        }
    }

    /// Where a chain of fields and indexes leads. From a list's length it gives just that.
    pub fn target(&self, expr: &Expr) -> Target {
        let (ty, size) = (expr.ty, self.program.types()[expr.ty].size);
        let whole = |root: Root| Target { root, bytes: 0..size, is_in_item: false, ty, is_length: false };
        match expr.kind {
            Op::Length => Target { is_length: true, ..self.target(&expr.args[0]) },
            Op::Field(offset) => match self.target(&expr.args[0]) {
                outer if outer.is_in_item => Target { ty, ..outer },
                outer => Target { bytes: outer.bytes.start + offset..outer.bytes.start + offset + size, ty, ..outer },
            },
            Op::Index | Op::Item(_) => Target { is_in_item: true, ty, ..self.target(&expr.args[0]) },
            Op::Var(_) | Op::Global(_) => whole(Root::Shared(expr.kind.clone())),
            Op::Param(_) | Op::Pooled(_) => whole(Root::ReadOnly),
            Op::Local(local) => match (self.kinds[local.0 as usize], &self.aliases[local.0 as usize]) {
                (_, Some(target)) => target.clone(),
                (LocalKind::Ref | LocalKind::Alias, None) => whole(Root::Ref(local)),
                (LocalKind::Param { .. }, None) => whole(Root::ReadOnly),
                _ => whole(Root::Local(local)),
            },
            // Whatever else gives an aggregate may give any variable's address.
            _ => Target { bytes: 0..u32::MAX, is_in_item: true, ..whole(Root::Ref(LocalId(u32::MAX))) },
        }
    }

    /// The places whose change may change what a node reads. `None` if there may be more than the loop names.
    pub fn writers_of(&self, read: &Expr) -> Option<impl Iterator<Item = &Expr>> {
        let read = self.target(read);
        let is_private = matches!(read.root, Root::ReadOnly | Root::Local(_));
        let writes = self.writes.iter().filter(move |(_, write)| read.may_overlap(write, self.program.types()));
        (is_private || !self.calls_out).then(|| writes.map(|(place, _)| place))
    }

    /// Whether a variable, or a field of one, is at the same address in every pass.
    pub fn stays_put(&self, place: &Expr) -> bool {
        match place.kind {
            Op::Field(_) => self.stays_put(&place.args[0]),
            Op::Local(local) => self.kinds[local.0 as usize] != LocalKind::Alias || !self.is_assigned(local),
            _ => matches!(place.kind, Op::Var(_) | Op::Global(_) | Op::Param(_) | Op::Pooled(_)),
        }
    }

    pub fn is_assigned(&self, local: LocalId) -> bool {
        self.is_assigned.get(local.0 as usize).copied().unwrap_or(true)
    }

    /// Whether it is a scalar local of the function's own, which needs no load.
    pub fn is_register(&self, expr: &Expr) -> bool {
        let is_own = |local: LocalId| !matches!(self.kinds[local.0 as usize], LocalKind::Ref | LocalKind::Alias);
        expr.as_local().is_some_and(is_own) && !self.program.types().is_aggregate(expr.ty)
    }

    /// Whether it is the same in every pass, and may be worked out before the first without being noticed.
    pub fn is_invariant(&self, expr: &Expr) -> bool {
        let varies = |node: &Expr| match node.kind {
            Op::Local(local) => self.is_assigned(local) || !self.is_register(node),
            Op::Scalar(_) | Op::Time | Op::Frame | Op::Negate | Op::Not | Op::Compare(_) | Op::Builtin(_) => false,
            Op::Arithmetic(_) | Op::Convert => node.own_hazard(self.program.types(), &self.program.functions).is_some(),
            _ => true,
        };
        !expr.any(&varies)
    }
}

impl Target {
    /// `self` is a scalar or a length, or an item of an array or list.
    pub fn may_overlap(&self, write: &Target, types: &Types) -> bool {
        let could_by_type = holds(types, write.ty, self.ty) || !self.is_length && holds(types, self.ty, write.ty);
        match (&self.root, &write.root) {
            (Root::ReadOnly, _) | (_, Root::ReadOnly) => false,
            (own, other) if own == other => {
                could_by_type && self.bytes.start < write.bytes.end && write.bytes.start < self.bytes.end
            }
            (Root::Ref(_), Root::Ref(_) | Root::Shared(_)) | (Root::Shared(_), Root::Ref(_)) => could_by_type,
            _ => false,
        }
    }
}

fn holds(types: &Types, whole: Type, part: Type) -> bool {
    // Past this size, looking could take long.
    const MAX_TYPES_VISITED: usize = 64;
    let (mut waiting, mut visited) = (vec![whole], 0);
    while let Some(ty) = waiting.pop() {
        visited += 1;
        if ty == part || ty == Type::VEC3 && part == Type::FLOAT || visited > MAX_TYPES_VISITED {
            return true;
        }
        waiting.extend(types[ty].shape.parts());
    }
    false
}

fn changes_variables(program: &Program, callee: Callee) -> bool {
    program.function(callee.function).facts.changes_variables
}
