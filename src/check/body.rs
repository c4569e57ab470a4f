//! The body being checked: its locals and their scopes, and the flow graph as it is built.

use super::extent::{Cleanups, Extent, Region};
use super::loose::Loose;
use super::names::ItemId;
use super::tracks::Signals;
use super::wired::Wires;
use crate::diagnostic::Report;
use crate::graph::{self, Word};
use crate::ir::{
    Block, BlockId, Exit, Expr, Function, FunctionId, Local, LocalId, LocalKind, Mark, Op, Step, Type, Types,
};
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
    Until,
    /// What a tree tests.
    Check,
    Query,
    Function,
    Action,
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

struct Scope {
    names: Vec<String>,
    frame_top: u32,
}

#[derive(Default)]
pub(super) struct Body {
    pub context: Context,
    pub script: Option<u32>,
    pub result: Option<Type>,
    /// The action that it is the body of.
    pub action: Option<FunctionId>,
    /// The state that it is a handler of, or 0.
    pub state: u32,
    /// Its event, if it is a handler of `Stop` or `Exit`.
    pub last_words: Option<&'static str>,
    pub has_waits: bool,
    pub has_broken_nodes: bool,
    pub first_wait: Option<Origin>,
    pub waits_for_signals: bool,
    pub extent: Extent,
    pub cleanups: Cleanups,
    pub signals: Vec<Signals>,
    /// The block that returns once every cleanup has run, and the local that holds the result meanwhile.
    pub late_return: Option<(BlockId, Option<Expr>)>,
    /// For a body of wired nodes.
    pub wires: Option<Wires>,
    pub locals: Vec<Local>,
    /// The kinds of asset that some of them hold the names of.
    pub kinds: HashMap<u32, String>,
    /// Variables whose scopes have ended with nothing reading them.
    pub unused: Vec<Word>,
    /// By name, innermost last.
    visible: HashMap<String, Vec<Binding>>,
    scopes: Vec<Scope>,
    pub frame_top: u32,
    /// The file and offset of its latest mark.
    pub last_marked: Option<(u32, u32)>,
    pub last_statement: Option<graph::FlowId>,
    frame_bytes: u32,
    blocks: Vec<Block>,
    is_reached: Vec<bool>,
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

    pub fn of(self, written: graph::Body) -> Body {
        Body {
            wires: written.is_wired.then(Wires::default),
            has_waits: written.has_waits,
            has_broken_nodes: written.has_syntax_errors,
            ..self
        }
    }

    pub fn can_take_time(&self) -> bool {
        matches!(self.context, Context::Handler | Context::Action)
    }

    pub fn is_in_defer(&self) -> bool {
        matches!(self.extent.region, Region::Defer(_))
    }

    pub fn is_between_tree_nodes(&self) -> bool {
        matches!(self.extent.region, Region::Child(_))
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

    /// Changes what a name that was just bound stands for.
    pub fn rebind(&mut self, name: &Word, role: Role, value: Loose) {
        match self.binding(&name.text) {
            Some(binding) => binding.value = value.into(),
            None => _ = self.bind(name, role, value),
        }
    }

    pub fn binding(&mut self, name: &str) -> Option<&mut Binding> {
        self.visible.get_mut(name)?.last_mut()
    }

    /// What each name means here, the latest first.
    pub fn in_scope(&self) -> Vec<&Binding> {
        let mut bindings = Vec::from_iter(self.visible.values().filter_map(|meanings| meanings.last()));
        bindings.sort_by_key(|binding| std::cmp::Reverse(binding.name.origin));
        bindings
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
        self.block_with(Exit::Return(None))
    }

    pub fn block_with(&mut self, exit: Exit) -> BlockId {
        self.blocks.push(Block::new(Vec::new(), exit));
        self.is_reached.push(false);
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn push(&mut self, step: Step) {
        self.blocks[self.current].push(step);
    }

    pub fn add_mark(&mut self, mark: Mark) {
        self.blocks[self.current].marks.push(mark);
    }

    pub fn push_to(&mut self, block: BlockId, step: Step) {
        self.blocks[block.0 as usize].steps.push(step);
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

    pub fn finish(self, function: Function) -> Function {
        Function {
            blocks: crate::ir::tidied(self.blocks),
            locals: self.locals,
            locals_bytes: self.frame_bytes,
            ..function
        }
    }
}
