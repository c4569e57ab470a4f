//! Moves what changes things out of expressions and into flow nodes, keeping the order of evaluation.
//!
//! In `a + next()`, `a` is read into a local, then `next` is called, and only then is the sum a data node.

use super::{Checker, poison};
use crate::ir::{Action, Exit, Expr, LocalId, LocalKind, Node, Op, Scalar, Step, Type};
use crate::source::Origin;

impl Checker<'_> {
    /// Adds a flow node, after those that its inputs need.
    pub(super) fn emit(&mut self, kind: Action, args: Vec<Expr>, origin: Origin) {
        self.emit_node(Node::new(kind, args, Type::NOTHING, origin));
    }

    /// Adds a flow node, and gives the local that holds its result.
    pub(super) fn emit_node(&mut self, mut node: Node<Action>) -> Option<LocalId> {
        self.hoist_inputs(&mut node, false);
        if let Action::Call(callee) = node.kind {
            let has_body = !self.out.functions[callee.function.0 as usize].blocks.is_empty();
            self.copy_what_the_call_may_change(&mut node, has_body);
        }
        let result = (node.ty != Type::NOTHING).then(|| self.temporary(node.ty, LocalKind::Fixed));
        self.body.push(Step::new(node, result));
        result
    }

    pub(super) fn assign(&mut self, place: Expr, value: Expr, origin: Origin) {
        self.emit(Action::Assign, vec![place.wrapped(Op::Place), value], origin);
    }

    /// The same value as a tree of data nodes alone.
    pub(super) fn pure(&mut self, mut expr: Expr) -> Expr {
        let origin = expr.origin;
        match expr.kind {
            _ if !needs_steps(&expr) => expr,
            Op::Effect(action) => {
                let result =
                    self.emit_node(Node { kind: action, args: expr.args, order: expr.order, ty: expr.ty, origin });
                result.map_or(poison(origin), |local| self.body.read(local, origin))
            }
            Op::Shared(number) => self.evaluate_shared(number),
            Op::Place => self.pin(expr.args.remove(0)).wrapped(Op::Place),
            Op::And | Op::Or | Op::Choice if expr.args[1..].iter().any(needs_steps) => self.branch_for(expr),
            _ => {
                // `xs[next()]` indexes `xs` itself, not a copy from before the call.
                let reads_in_place = matches!(expr.kind, Op::Index | Op::Contains);
                self.hoist_inputs(&mut expr, reads_in_place);
                expr
            }
        }
    }

    /// The same value, fixed now, so that nothing that runs later changes it.
    pub(super) fn snapshot(&mut self, expr: Expr) -> Expr {
        let expr = self.pure(expr);
        if self.is_stable(&expr) {
            return expr;
        }
        let (local, origin) = (self.temporary(expr.ty, LocalKind::Fixed), expr.origin);
        self.assign(self.body.read(local, origin), expr, origin);
        self.body.read(local, origin)
    }

    /// The same place, with its indexes evaluated and checked now.
    pub(super) fn pin(&mut self, place: Expr) -> Expr {
        if !has_index(&place) {
            return place;
        }
        let chain = self.pure(place);
        let (alias, origin) = (self.temporary(chain.ty, LocalKind::Alias), chain.origin);
        let ty = chain.ty;
        self.body.push(Step::new(Node::new(Action::Bind, vec![chain], ty, origin), Some(alias)));
        self.body.read(alias, origin)
    }

    pub(super) fn temporary(&mut self, ty: Type, kind: LocalKind) -> LocalId {
        self.body.new_local(&self.out.types, "", ty, kind)
    }

    fn hoist_inputs<Kind>(&mut self, node: &mut Node<Kind>, first_is_read_in_place: bool) {
        let order: Vec<usize> = node.evaluation_order().collect();
        let Some(last) = order.iter().rposition(|&position| needs_steps(&node.args[position])) else { return };
        let only_reads = !node.args.iter().any(|arg| arg.any(&changes_or_pins));
        for (turn, &position) in order[..=last].iter().enumerate() {
            let input = node.args[position].take();
            node.args[position] = match turn {
                _ if turn == last || only_reads && !input.any(&can_be_noticed) => self.pure(input),
                0 if first_is_read_in_place => self.fix_indexes(input),
                _ => self.snapshot(input),
            };
        }
    }

    /// Fixes which part of a variable is meant, and leaves reading it for later.
    pub(super) fn fix_indexes(&mut self, mut chain: Expr) -> Expr {
        match chain.kind {
            Op::Local(_) | Op::Global(_) | Op::Var(_) | Op::Param(_) => {}
            Op::Field(_) | Op::Index => {
                chain.args[0] = self.fix_indexes(chain.args[0].take());
                chain.args[1..].iter_mut().for_each(|index| *index = self.snapshot(index.take()));
            }
            _ => return self.snapshot(chain),
        }
        chain
    }

    pub(super) fn is_stable(&self, expr: &Expr) -> bool {
        match expr.kind {
            Op::Local(local) => {
                matches!(self.body.locals[local.0 as usize].kind, LocalKind::Fixed | LocalKind::Param { .. })
            }
            Op::Field(_) => self.is_stable(&expr.args[0]),
            Op::Place | Op::SelfObject | Op::Scalar(_) => true,
            // The host changes params and `@` references between one turn and the next.
            Op::Param(_) | Op::Time | Op::Frame => !self.body.has_waits,
            _ if self.body.has_waits && self.out.types[expr.ty].holds_objects => false,
            _ => self.out.types.is_constant(expr),
        }
    }

    /// `&&`, `||` and `?:` skip what they do not need, so an effect in that part needs a branch.
    fn branch_for(&mut self, expr: Expr) -> Expr {
        let (local, origin) = (self.temporary(expr.ty, LocalKind::Var), expr.origin);
        let constant = |value: bool| Expr::scalar(Scalar::Bool(value), origin);
        let mut inputs = expr.args;
        match expr.kind {
            Op::And => inputs.push(constant(false)),
            Op::Or => inputs.insert(1, constant(true)),
            _ => {}
        }
        let condition = self.pure(inputs.remove(0));
        let (otherwise, after) = (self.body.new_block(), self.body.new_block());
        let before = self.body.here();
        self.body.continue_if(condition, otherwise);
        for (value, next) in inputs.into_iter().zip([otherwise, after]) {
            self.open_branch(before);
            self.assign(self.body.read(local, origin), value, origin);
            self.close_branch();
            self.body.leave(Exit::Jump(after), next);
        }
        self.body.read(local, origin)
    }

    /// Parameters behave as copies, but an aggregate is passed by address unless the callee could change it.
    fn copy_what_the_call_may_change(&mut self, call: &mut Node<Action>, has_body: bool) {
        let takes_ref = call.args.iter().any(|arg| arg.kind == Op::Place);
        let is_exposed = |arg: &Expr| self.out.types.is_aggregate(arg.ty) && self.is_exposed(arg, takes_ref, has_body);
        let order: Vec<usize> = call.evaluation_order().collect();
        let Some(last) = order.iter().rposition(|&position| is_exposed(&call.args[position])) else { return };
        let needs_copy: Vec<bool> = call.args.iter().map(|arg| is_exposed(arg) || arg.any(&can_be_noticed)).collect();
        for &position in order[..=last].iter().filter(|&&position| needs_copy[position]) {
            call.args[position] = self.snapshot(call.args[position].take());
        }
    }

    fn is_exposed(&self, value: &Expr, takes_ref: bool, has_body: bool) -> bool {
        let any = |inputs: &[Expr]| inputs.iter().any(|input| self.is_exposed(input, takes_ref, has_body));
        match value.kind {
            Op::Global(_) | Op::Var(_) => takes_ref || has_body,
            Op::Local(local) => match self.body.locals[local.0 as usize].kind {
                LocalKind::Var => takes_ref,
                LocalKind::Ref | LocalKind::Alias => takes_ref || has_body,
                _ => false,
            },
            Op::Field(_) | Op::Index | Op::Convert => any(&value.args[..1]),
            Op::Choice | Op::Remote(_) => any(&value.args[1..]),
            _ => false,
        }
    }
}

pub(super) fn needs_steps(expr: &Expr) -> bool {
    expr.any(&|node| matches!(node.kind, Op::Shared(_)) || changes_or_pins(node))
}

fn changes_or_pins(node: &Expr) -> bool {
    matches!(node.kind, Op::Effect(_)) || node.kind == Op::Place && has_index(&node.args[0])
}

fn has_index(place: &Expr) -> bool {
    place.kind == Op::Index || matches!(place.kind, Op::Field(_)) && has_index(&place.args[0])
}

/// Whether a fault or a call could show when a node was evaluated. It may say yes when neither can happen.
fn can_be_noticed(node: &Expr) -> bool {
    matches!(
        node.kind,
        Op::Call(_) | Op::Index | Op::Remote(_) | Op::Child | Op::Text(_) | Op::Arithmetic(_) | Op::Convert
    )
}
