//! Flow that takes time, as the checker leaves it, and what is left of it once linking has compiled it away.

use super::{Action, Arithmetic, BlockId, EventRef, Exit, Expr, Function, FunctionId, Op, Scalar, Type};
use crate::source::Origin;
use cuewire_runtime::internal::abi::{NO_NATIVE, TOLERANCE_SECONDS};
use cuewire_runtime::internal::manifest::Awaited;

/// The last target is where flow goes on. Any before it start *regions*, whose blocks nothing else leads to: tracks,
/// the body of a `defer`, or the branches of a tree. Only a `Tick` has other targets.
#[derive(Clone, Debug)]
pub(crate) struct Timed {
    pub kind: Timing,
    pub input: Option<Expr>,
    pub targets: Vec<BlockId>,
    pub origin: Origin,
    /// Once actions are written out: which of those calls it is from, or 0.
    pub call: u32,
    /// And the node of its script's trees that it is in.
    pub tree_node: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Timing {
    /// A count of frames (`int`) or of seconds (`double`), above zero.
    Sleep,
    /// These two lead to the blocks that decide whether the wait is over, which end in a `Wake`.
    Until,
    Listen(EventRef),
    /// A condition without which that wait goes on.
    Test,
    Wake,
    /// The local for the result of this native action, if it has one. The block's last call starts it.
    Host(u32),
    /// An object that exists. It is watched as by a native action that nothing finishes.
    Gone,
    /// The bool local that is true once it is raised.
    Signal(String),
    Together,
    Race,
    /// These two add a *cleanup*, which a `Release` or a cancellation runs.
    Background,
    Defer,
    /// Runs the latest cleanup.
    Release,
    /// Ends a region, which has no cleanup left.
    End,
    /// To the state of this number, from 1.
    Go(u32),

    /// Adds a cleanup that halts its regions, which are *branches*. One runs only while it is ticked, or is resumed by an event.
    Branches(Driver),
    /// Starts or resumes this branch of the latest cleanup, and goes on as it is running, has failed or has succeeded.
    Tick(u32),
    /// Ends a branch, which has succeeded or not.
    Ended(bool),
    /// The frame after this one, for the tree of this name.
    NextFrame(String),
    /// These are over at the next tick of their branch. A `Pause` is reached only when a `Tick` gives that a child is running.
    NextTick,
    Pause,
    /// The same, if an event has resumed the branch. During a tick it is no wait.
    Settle,
}

/// What has branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    /// A wait for a tree.
    Tree,
    /// A branch that starts, and is left running, halts the others.
    OneAtATime,
    Parallel,
    Timeout,
}

/// A tree or a node begins, or the innermost ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TreeStep {
    Tree,
    Node { position: u32 },
    End { has_succeeded: bool },
}

/// What a handler's own event does while the handler waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Policy {
    Ignore,
    Restart,
    Queue(u32),
}

/// A handler that can wait. Offsets are in its instance.
pub(crate) struct Waiter {
    pub points: u32,
    pub tracks: u32,
    /// Its turn among the waits, unless only events and signals end them.
    pub resume: Option<FunctionId>,
    pub embed_path: u32,
    pub waits: Vec<(Origin, Awaited)>,
}

impl Timing {
    pub fn exit(self, input: Option<Expr>, targets: Vec<BlockId>, origin: Origin) -> Exit {
        Exit::Timed(Box::new(Timed { kind: self, input, targets, origin, call: 0, tree_node: None }))
    }

    pub fn is_wait(&self) -> bool {
        matches!(self, Timing::Sleep | Timing::Until | Timing::Listen(_) | Timing::Signal(_) | Timing::NextFrame(_))
            || self.is_over_when_ticked()
            || self.native().is_some()
    }

    pub fn is_over_when_ticked(&self) -> bool {
        matches!(self, Timing::NextTick | Timing::Pause | Timing::Settle)
    }

    /// For a wait that has the record of a native action.
    pub fn native(&self) -> Option<u32> {
        match *self {
            Timing::Host(native) => Some(native),
            Timing::Gone => Some(NO_NATIVE),
            _ => None,
        }
    }

    /// Whether flow may leave the function here and come back later, so that only the instance keeps anything.
    pub fn is_cut(&self) -> bool {
        self.is_wait()
            || matches!(self, Timing::Wake | Timing::Together | Timing::Race | Timing::Background | Timing::Tick(_))
    }
}

impl Timed {
    pub fn after(&self) -> BlockId {
        self.targets[self.targets.len() - 1]
    }

    pub fn regions(&self) -> &[BlockId] {
        if matches!(self.kind, Timing::Tick(_)) { &[] } else { &self.targets[..self.targets.len().saturating_sub(1)] }
    }
}

impl Exit {
    pub fn as_timed(&self) -> Option<&Timed> {
        if let Exit::Timed(timed) = self { Some(timed) } else { None }
    }
}

impl Timed {
    pub fn is_one_frame(&self) -> bool {
        let is_one = |amount: &Expr| amount.ty == Type::INT && amount.as_whole() == Some(1);
        matches!(self.kind, Timing::Sleep | Timing::NextFrame(_)) && self.input.as_ref().is_some_and(is_one)
    }
}

impl Expr {
    /// What a deadline in seconds is compared with.
    pub fn nearly_now(origin: Origin) -> Expr {
        Expr::leaf(Op::Time, Type::DOUBLE, origin)
            .with(Arithmetic::Add, Expr::scalar(Scalar::Double(TOLERANCE_SECONDS), origin))
    }

    pub fn is_nearly_now(&self) -> bool {
        self.kind == Op::Arithmetic(Arithmetic::Add)
            && self.args[0].kind == Op::Time
            && self.args[1].as_scalar() == Some(Scalar::Double(TOLERANCE_SECONDS))
    }
}

impl Function {
    pub fn ticks_trees(&self) -> bool {
        self.steps().any(|step| matches!(step.kind, Action::Trace(..)))
    }
}
