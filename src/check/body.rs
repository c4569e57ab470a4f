//! The body being checked: its locals and their scopes, and the flow graph as it is built.

use super::loose::Loose;
use super::names::ItemId;
use super::wired::Wires;
use crate::diagnostic::Report;
use crate::graph::Word;
use crate::ir::{Block, BlockId, Exit, Expr, Function, Local, LocalId, LocalKind, Op, Step, Type, Types};
use crate::source::Origin;
use std::collections::HashMap;
use std::rc::Rc;

/// What is being checked, which decides what it may do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Context {
    #[default]
    Constant,
    /// The initial value of this var.
    Initial(ItemId),
    Filter,
    Query,
    Function,
    Handler,
}

/// Why a local's name cannot be assigned to, if it cannot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Var,
    Ref,
    Let,
    LoopVariable,
    Parameter,
    EventField,
    Constant,
}

pub(super) struct Binding {
    pub name: Word,
    pub role: Role,
    pub value: Rc<Loose>,
    pub reads: u32,
    scope: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub next_pass: BlockId,
    pub after: BlockId,
}

/// The hidden variables of a handler that can wait.
#[derive(Clone)]
pub(super) struct Waiting {
    pub record: Expr,
    pub resume_point: Expr,
}

struct Scope {
    names: Vec<String>,
    frame_top: u32,
}

#[derive(Default)]
pub(super) struct Body {
    pub context: Context,
    pub script: Option<u32>,
    pub result: Option<Type>,
    pub loops: Vec<Loop>,
    pub waiting: Option<Waiting>,
    /// For a body of wired nodes.
    pub wires: Option<Wires>,
    pub locals: Vec<Local>,
    /// Variables whose scopes have ended with nothing reading them.
    pub unused: Vec<Word>,
    /// By name, innermost last.
    visible: HashMap<String, Vec<Binding>>,
    scopes: Vec<Scope>,
    pub frame_top: u32,
    frame_bytes: u32,
    blocks: Vec<Block>,
    is_reached: Vec<bool>,
    /// The block that starts each wait.
    sleepers: Vec<usize>,
    current: usize,
}

pub(super) fn warn_unused(report: &mut Report, name: &Word) {
    if !name.text.starts_with('_') {
        let warning = report.warning("unused_variable", name.origin, format!("`{}` is never used", name.text));
        warning.help(format!("remove it, or name it `_{}` to keep it", name.text));
    }
}

impl Body {
    pub fn new(context: Context, script: Option<u32>) -> Body {
        let mut body = Body { context, script, ..Body::default() };
        body.new_block();
        body.is_reached[0] = true;
        body.open_scope();
        body
    }

    pub fn wired_if(self, is_wired: bool) -> Body {
        Body { wires: is_wired.then(Wires::default), ..self }
    }

    pub fn open_scope(&mut self) {
        self.scopes.push(Scope { names: Vec::new(), frame_top: self.frame_top });
    }

    pub fn close_scope(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        self.frame_top = scope.frame_top;
        for binding in scope.names.iter().filter_map(|name| self.visible.get_mut(name)?.pop()) {
            if binding.reads == 0 && matches!(binding.role, Role::Var | Role::Let | Role::EventField) {
                self.unused.push(binding.name);
            }
        }
    }

    /// Gives a name a meaning in the innermost scope. If it had one there, says where that was declared.
    pub fn bind(&mut self, name: &Word, role: Role, value: Loose) -> Option<Origin> {
        if let Some(wires) = &mut self.wires {
            wires.add_output(
                Binding { name: name.clone(), role, value: value.into(), reads: 0, scope: 0 },
                self.frame_top,
            );
            return None;
        }
        let (scope, meanings) = (self.scopes.len(), self.visible.entry(name.text.clone()).or_default());
        let earlier = meanings.last().filter(|binding| binding.scope == scope).map(|binding| binding.name.origin);
        meanings.push(Binding { name: name.clone(), role, value: value.into(), reads: 0, scope });
        self.scopes[scope - 1].names.push(name.text.clone());
        earlier
    }

    pub fn binding(&mut self, name: &str) -> Option<&mut Binding> {
        self.visible.get_mut(name)?.last_mut()
    }

    pub fn visible_names(&self) -> Vec<String> {
        self.visible.iter().filter(|(_, meanings)| !meanings.is_empty()).map(|(name, _)| name.clone()).collect()
    }

    /// A local with room in the frame until its scope closes. An aggregate parameter stays the caller's.
    pub fn new_local(&mut self, types: &Types, name: &str, ty: Type, kind: LocalKind) -> LocalId {
        let is_borrowed = kind == LocalKind::Ref || matches!(kind, LocalKind::Param { .. }) && types.is_aggregate(ty);
        let offset = self.frame_top.next_multiple_of(types[ty].align);
        if !is_borrowed {
            // Far past any frame that `link` accepts, and safe to add to.
            self.frame_top = (offset + types[ty].size).min(1 << 30);
            self.frame_bytes = self.frame_bytes.max(self.frame_top);
        }
        self.locals.push(Local { name: name.into(), ty, kind, offset });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn read(&self, local: LocalId, origin: Origin) -> Expr {
        Expr::leaf(Op::Local(local), self.locals[local.0 as usize].ty, origin)
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block { steps: Vec::new(), exit: Exit::Return(None) });
        self.is_reached.push(false);
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn push(&mut self, step: Step) {
        self.blocks[self.current].steps.push(step);
    }

    /// The point being built, to put a step there later.
    pub fn here(&self) -> (usize, usize) {
        (self.current, self.blocks[self.current].steps.len())
    }

    pub fn insert(&mut self, (block, position): (usize, usize), step: Step) {
        self.blocks[block].steps.insert(position, step);
    }

    /// Whether flow can get to the point being built.
    pub fn is_reached(&self) -> bool {
        self.is_reached[self.current]
    }

    /// Ends the current block, and goes on building in `next`.
    pub fn leave(&mut self, exit: Exit, next: BlockId) {
        // A wire may lead to blocks that are built already, and that nothing reached until now.
        let mut reached = if self.is_reached() { exit.targets() } else { Vec::new() };
        self.blocks[self.current].exit = exit;
        while let Some(BlockId(block)) = reached.pop() {
            if !std::mem::replace(&mut self.is_reached[block as usize], true) {
                reached.extend(self.blocks[block as usize].exit.targets());
            }
        }
        self.current = next.0 as usize;
    }

    /// Lets the switch that a waiting handler starts with lead to a block, and gives that case's number.
    pub fn add_resume_point(&mut self, block: BlockId) -> i32 {
        let Exit::Switch { cases, .. } = &mut self.blocks[0].exit else { return 0 };
        self.sleepers.push(self.current);
        cases.push((cases.len() as i64 + 1, block));
        cases.len() as i32
    }

    pub fn flow_into(&mut self, next: BlockId) {
        self.leave(Exit::Jump(next), next);
    }

    /// Ends the current block; nothing reaches what is built next.
    pub fn leave_for_good(&mut self, exit: Exit) {
        let next = self.new_block();
        self.leave(exit, next);
    }

    /// Goes on in a new block if the condition holds, else in `otherwise`.
    pub fn continue_if(&mut self, condition: Expr, otherwise: BlockId) {
        let then = self.new_block();
        self.leave(Exit::Branch { condition, then, otherwise }, then);
    }

    pub fn finish(mut self, function: Function) -> Function {
        if let (Exit::Switch { cases, .. }, true) = (&mut self.blocks[0].exit, self.waiting.is_some()) {
            cases.retain(|&(number, _)| self.is_reached[self.sleepers[number as usize - 1]]);
        }
        Function {
            blocks: crate::ir::tidied(self.blocks),
            locals: self.locals,
            locals_bytes: self.frame_bytes,
            ..function
        }
    }
}
