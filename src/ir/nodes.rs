//! Data nodes and flow nodes. Each lists its inputs in `args`; the comments give them in that order.

use super::{Arithmetic, Compare, Function, FunctionId, Hazard, LocalId, Mark, Rate, Scalar, TreeStep, Type, Types};
use crate::source::Origin;
use cuewire_runtime::TreeStatus;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Node<Kind> {
    pub kind: Kind,
    pub args: Vec<Expr>,
    /// The positions of the inputs in the order that they are evaluated; empty for left to right.
    pub order: Vec<u32>,
    pub ty: Type,
    pub origin: Origin,
}

pub(crate) type Expr = Node<Op>;

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub node: Node<Action>,
    /// The local that gets what the action gives.
    pub result: Option<LocalId>,
    /// Those just before it.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Op {
    Scalar(Scalar),
    /// A constant aggregate or object, in which an object is its path's number plus one. Linking pools it.
    Image(Arc<[u8]>),
    /// A constant at this offset in the pool.
    Pooled(u32),
    /// The zero value of the type.
    Zero,
    Local(LocalId),
    Global(u32),
    Param(MemberRef),
    Var(MemberRef),
    SelfObject,
    Time,
    Frame,
    /// Whether the host has bound this native.
    IsBound(u32),
    /// The event that a `wait for` is being tested on. Linking makes it a parameter.
    Heard,
    /// Struct, `vec3` or array: the part at this offset.
    Field(u32),
    /// Array or list, integer, and perhaps a copy of the list's length.
    Index,
    /// String, array or list.
    Length,
    /// Array or list, item. A string may be of any capacity.
    Contains,
    Negate,
    /// Bool or integer.
    Not,
    /// Two of one type, or a `vec3` and a float.
    Arithmetic(Arithmetic),
    /// Two of one type.
    Compare(Compare),
    And,
    Or,
    /// Condition, then one of two values.
    Choice,
    /// Between numbers, from a bool or enum to a number, from a string to a name or another string.
    Convert,
    Builtin(Builtin),
    /// Object.
    Exists,
    /// Object, string.
    Child,
    /// The parts of a struct, `vec3`, array or list, for these offsets. A list's length is one of them.
    Build(Vec<u32>),
    /// Item: an array or list of this many copies.
    Repeat(u32),
    /// Values as they print, each with these decimals, joined in a string.
    Text(Vec<Option<u32>>),
    /// A query.
    Call(Callee),
    /// Object, and a value that is read with the first instance of this script on it as the running one.
    Remote(u32),
    /// An aggregate that is about to be copied, searched or printed: its bytes in use cost budget.
    Metered(Rate),
    /// A variable or a field of one, to be changed in place.
    Place,
    /// A flow node that is still inside an expression. The checker moves each one out.
    Effect(Action),
    /// A data node that several pins of one flow node read. The checker moves it out too, to where it is first needed.
    Shared(u32),

    // Only linking makes these.
    /// A hidden variable that a filter's column may hold a copy of. `Rekey` follows each change that the copy must show.
    Key(MemberRef),
    /// A `long` that tells the event being delivered from every other.
    Delivery,
    /// Whether a tree may go straight to its leaf. It may not while it is traced, nor on the interpreter, which is the oracle.
    TakesShortcuts,
    /// What a handler starts with, and what is left of it.
    FullBudget,
    BudgetLeft,

    // Only the optimiser makes the rest.
    /// Array or list, and two `long`s: the item at their sum plus this, which is known to be in range.
    Item(i64),
    /// A scalar, in every lane.
    Spread,
    /// 0, 1, 2 and 3.
    LaneNumber,
    /// Lanes: the one at this position.
    Lane(u8),
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Action {
    /// Place, value.
    Assign,
    /// A chain of fields and indexes: the result is an alias for where it leads.
    Bind,
    /// Any value, for what evaluating it may do.
    Evaluate,
    Call(Callee),
    /// List place, item.
    Push,
    /// List place.
    Pop,
    /// List place, integer.
    RemoveAt,
    /// List place.
    Clear,
    /// Array place, item.
    Fill,
    /// As `Op::Text`, to a line of output.
    Print(Vec<Option<u32>>),
    /// Condition, and perhaps a string.
    Assert,
    Random,
    /// Low, high.
    RandomInt,
    /// The event's struct, and perhaps an object.
    Emit(EventRef),
    /// Values for these members, and perhaps an object.
    Spawn {
        script: u32,
        members: Vec<u32>,
    },
    /// Object.
    Despawn(Option<u32>),
    DespawnSelf,
    /// Gives whether the saved variable had a stored value.
    Restore(MemberRef),
    /// Takes this much budget, or cancels the handler.
    Spend(u64),
    /// Linking numbers the nodes of trees by these, and leaves none.
    Tree(TreeStep),

    // Only linking makes these.
    /// A call of a function that gives nothing. Gives false if that is cancelled, and the caller then goes on.
    Attempt(Callee),
    /// A `long`. What has been spent so far still counts as spent.
    SetBudget,
    /// A frame (`int`) or a time (`double`) by which the instance needs a turn among the waits; with neither, the next frame.
    Wake,
    Rekey,
    /// The place of a native action's record: gives its ticket.
    OpenRecord,
    /// Record, object.
    Watch,
    /// Record: gives what the runtime's `poll_action` does.
    PollRecord(u32),
    /// Record.
    CancelRecord(u32),
    /// The fault of a `queue` that holds this many events already.
    Overflow(u32),
    /// Tells a host that traces trees what has come of this node of the script. A built library leaves it out.
    Trace(u32, TreeStatus),
    /// Tells the hook of a hooked build that flow is at this mark of the program.
    Hook(u32),

    // Only the optimiser makes the rest.
    /// Takes this much budget, which is known to be there.
    Debit(u64),
    /// Lanes or the first of four items, and a value that is worked out for four passes of a loop at once.
    AssignLanes,
}

// A script and its embedded copies, depth first, are its *parts*; part 0 is the script itself. The checker
// names things by part, relative to the script that it is checking. Linking expands the parts and sets
// `part` to 0, so that `index`, `function` and `event` stand alone.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemberRef {
    pub script: u32,
    pub part: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Callee {
    pub function: FunctionId,
    pub part: u32,
    /// With a script, the first input is an object, and the call runs as the first such instance on it.
    pub remote: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EventRef {
    pub event: u32,
    pub part: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
pub(crate) enum Builtin {
    Abs,
    Min,
    Max,
    Clamp,
    Sign,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Pow,
    Exp,
    Log,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan2,
    Lerp,
    Dot,
    Cross,
    Length,
    Distance,
    Normalize,
}

impl Callee {
    pub fn plain(function: FunctionId) -> Callee {
        Callee { function, part: 0, remote: None }
    }
}

impl<Kind> Node<Kind> {
    pub fn new(kind: Kind, args: Vec<Expr>, ty: Type, origin: Origin) -> Self {
        Node { kind, args, order: Vec::new(), ty, origin }
    }

    pub fn in_order(self, order: Vec<u32>) -> Self {
        Node { order: if order.is_sorted() { Vec::new() } else { order }, ..self }
    }

    /// The positions of the inputs, as they are evaluated.
    pub fn evaluation_order(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.args.len()).map(|turn| self.order.get(turn).map_or(turn, |&position| position as usize))
    }
}

impl std::ops::Deref for Step {
    type Target = Node<Action>;

    fn deref(&self) -> &Node<Action> {
        &self.node
    }
}

impl std::ops::DerefMut for Step {
    fn deref_mut(&mut self) -> &mut Node<Action> {
        &mut self.node
    }
}

impl Expr {
    pub fn leaf(kind: Op, ty: Type, origin: Origin) -> Expr {
        Expr::new(kind, Vec::new(), ty, origin)
    }

    pub fn scalar(value: Scalar, origin: Origin) -> Expr {
        Expr::leaf(Op::Scalar(value), value.ty(), origin)
    }

    /// This as the one input of a node of the same type.
    pub fn wrapped(self, kind: Op) -> Expr {
        let (ty, origin) = (self.ty, self.origin);
        Expr::new(kind, vec![self], ty, origin)
    }

    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::leaf(Op::Zero, self.ty, self.origin))
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Op::Scalar(value) = self.kind { Some(value) } else { None }
    }

    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.visit(visit));
    }

    /// Visits the inputs of each node before the node.
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.args.iter_mut().for_each(|arg| arg.visit_mut(visit));
        visit(self);
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    /// Whether two trees work out the same thing, wherever they were written.
    pub fn is_same_as(&self, other: &Expr) -> bool {
        let same_args =
            || self.args.len() == other.args.len() && self.args.iter().zip(&other.args).all(|(a, b)| a.is_same_as(b));
        self.kind == other.kind && self.ty == other.ty && same_args()
    }

    /// What a chain of fields and indexes starts from.
    pub fn root(&self) -> &Expr {
        if matches!(self.kind, Op::Field(_) | Op::Index | Op::Item(_) | Op::Place) { self.args[0].root() } else { self }
    }

    /// Whether it turns a string into a shorter type, which takes a copy. A longer type needs none.
    pub fn narrows_text(&self, types: &Types) -> bool {
        let capacity = |expr: &Expr| types.text_capacity(expr.ty);
        self.kind == Op::Convert
            && capacity(self).is_some_and(|to| capacity(&self.args[0]).is_some_and(|from| from > to))
    }

    /// A division's divisor, if it is a constant other than 0. An embed's argument can be a 0 that no one has checked.
    pub fn safe_divisor(&self) -> Option<i64> {
        self.args[1].as_scalar()?.as_whole().filter(|&divisor| divisor != 0)
    }

    /// How evaluating this node, apart from its inputs, can be noticed. The callees' facts must be known.
    pub fn own_hazard(&self, types: &Types, functions: &[Function]) -> Option<Hazard> {
        match self.kind {
            Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder) => {
                (self.ty.is_integer() && self.safe_divisor().is_none()).then_some(Hazard::Faults)
            }
            Op::Convert => self.narrows_text(types).then_some(Hazard::Faults),
            Op::Index | Op::Text(_) | Op::Remote(_) => Some(Hazard::Faults),
            Op::Child => Some(Hazard::CallsHost),
            Op::Metered(_) => Some(Hazard::Spends),
            Op::Call(callee) => {
                functions[callee.function.0 as usize].facts.hazard.or(callee.remote.map(|_| Hazard::Faults))
            }
            _ => None,
        }
    }

    /// The scratch room that the frame has for the aggregate that this node makes, if it makes one.
    pub fn scratch_bytes(&self, types: &Types) -> u32 {
        let makes_one = matches!(self.kind, Op::Build(_) | Op::Repeat(_) | Op::Text(_) | Op::Call(_));
        let needs_room = makes_one && types.is_aggregate(self.ty) || self.narrows_text(types);
        if needs_room { types[self.ty].size.next_multiple_of(8) } else { 0 }
    }
}

impl Step {
    pub fn new(node: Node<Action>, result: Option<LocalId>) -> Step {
        Step { node, result, marks: Vec::new() }
    }

    /// A step that gives nothing.
    pub fn plain(action: Action, args: Vec<Expr>, origin: Origin) -> Step {
        Step::new(Node::new(action, args, Type::NOTHING, origin), None)
    }

    pub fn spends_itself(&self, types: &Types) -> bool {
        match self.kind {
            Action::Bind => Rate::COPY.cost(types[self.ty].size) > 0,
            ref action => matches!(action, Action::Spend(_) | Action::SetBudget),
        }
    }

    pub fn callee(&self) -> Option<Callee> {
        if let Action::Call(callee) | Action::Attempt(callee) = self.kind { Some(callee) } else { None }
    }

    /// `place = [item; n]` is filled in place, so that a large array needs no scratch room.
    pub fn fills_in_place(&self) -> bool {
        self.kind == Action::Assign && matches!(self.args[1].kind, Op::Repeat(_))
    }
}
