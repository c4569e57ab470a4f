//! Where a hooked build tells of its progress, and which names can be read there.
//!
//! A mark rides on the step or exit that follows it. It is no step itself, so that layouts, resume points and charges
//! are the same with marks and without.

use super::{Block, Exit, Expr, LocalId, MemberRef, Op, Scalar, Step, Type};
use crate::graph::FlowId;
use crate::source::Origin;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub occasion: Occasion,
    /// Its own routine, and then each that this is written out in, at its wait.
    pub levels: Vec<Level>,
    /// It is passed only on the way to one target of its exit.
    pub edge: Option<Edge>,
    /// In a handler that takes time: the variable of each track, which is 0 while that is not running, and the position of
    /// its own. The handler's is the last.
    pub tracks: Option<(Arc<[MemberRef]>, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Target(usize),
    /// Where flow goes on after a timed exit.
    Onward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// A handler, a routine or an initial value begins.
    Start,
    /// A statement, flow node or tree node is about to run.
    Statement,
    /// Flow is back in a statement that has had its mark.
    Within,
    /// A script or embed has changed state. Its one name is the variable that holds the state.
    NewState,
}

#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub origin: Origin,
    pub routine: Routine,
    /// The statement that was begun last, which for a loop's later passes is another.
    pub flow: Option<FlowId>,
    /// The innermost first.
    pub names: Vec<Named>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    /// With its script and embed path, if it is in a script.
    pub name: Arc<str>,
    /// The script that declares it, or empty.
    pub script: Arc<str>,
    pub origin: Origin,
    pub embed_path: u32,
    pub is_handler: bool,
    pub is_tree: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: Arc<str>,
    /// In a graph, the node whose output it is.
    pub origin: Origin,
    /// And that one's position in its body.
    pub giver: u32,
    pub ty: Type,
    pub is_writable: bool,
    /// Its room may go to something else before its statement is over.
    pub is_fleeting: bool,
    pub home: Home,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Home {
    /// Linking turns this into one of the others.
    Local(LocalId),
    Frame,
    /// Behind the pointer that the parameter at this position is.
    Parameter(u32),
    Member(MemberRef),
    Global(u32),
    SelfObject,
    /// As in `Op::Image`.
    Constant(Arc<[u8]>),
    /// Its room has gone to something else, since nothing reads it any more.
    Gone,
}

impl Mark {
    pub fn new(occasion: Occasion, level: Level) -> Mark {
        Mark { occasion, levels: vec![level], edge: None, tracks: None }
    }

    pub fn names_mut(&mut self) -> impl Iterator<Item = &mut Named> {
        self.levels.iter_mut().flat_map(|level| &mut level.names)
    }
}

impl Named {
    pub fn new(name: &str, origin: Origin, value: &Expr, is_writable: bool) -> Named {
        let mut named = Named {
            name: name.into(),
            origin,
            ty: value.ty,
            is_writable,
            giver: 0,
            is_fleeting: false,
            home: Home::Gone,
            offset: 0,
        };
        named.move_to(value);
        named
    }

    /// Makes it that part of `whole` which it was of its home.
    pub fn move_to(&mut self, whole: &Expr) {
        self.home = match &whole.kind {
            Op::Field(offset) => {
                self.offset += offset;
                return self.move_to(&whole.args[0]);
            }
            Op::Place => return self.move_to(&whole.args[0]),
            Op::Local(local) => Home::Local(*local),
            Op::Var(member) | Op::Param(member) => Home::Member(*member),
            Op::Global(global) => Home::Global(*global),
            Op::SelfObject => Home::SelfObject,
            Op::Scalar(value) => Home::Constant(Scalar::bytes(*value).into()),
            Op::Image(bytes) => Home::Constant(bytes.clone()),
            _ => Home::Gone,
        };
    }
}

impl Block {
    pub fn new(steps: Vec<Step>, exit: Exit) -> Block {
        Block { steps, exit, marks: Vec::new() }
    }

    /// Adds a step after the marks that it has so far.
    pub fn push(&mut self, mut step: Step) {
        step.marks.splice(..0, self.marks.extract_if(.., |mark| mark.edge.is_none()));
        self.steps.push(step);
    }

    pub fn mark_start(&mut self, marks: Vec<Mark>) {
        self.steps.first_mut().map_or(&mut self.marks, |first| &mut first.marks).splice(..0, marks);
    }

    /// Adds marks on the way to the target at a position.
    pub fn mark_edge(&mut self, position: usize, marks: &[Mark]) {
        let edge = match &self.exit {
            Exit::Jump(_) => None,
            Exit::Timed(timed) if position + 1 == timed.targets.len() => Some(Edge::Onward),
            _ => Some(Edge::Target(position)),
        };
        self.marks.extend(marks.iter().map(|mark| Mark { edge, ..mark.clone() }));
    }

    /// Those on one edge, or with `None` those before its exit.
    pub fn marks_on(&self, edge: Option<Edge>) -> Vec<Mark> {
        self.marks.iter().filter(|mark| mark.edge == edge).map(|mark| Mark { edge: None, ..mark.clone() }).collect()
    }

    pub fn is_marked(&self) -> bool {
        !self.marks.is_empty() || self.steps.iter().any(|step| !step.marks.is_empty())
    }

    pub fn marks_mut(&mut self) -> impl Iterator<Item = &mut Mark> {
        self.steps.iter_mut().flat_map(|step| &mut step.marks).chain(&mut self.marks)
    }
}
