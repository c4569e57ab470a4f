//! Building a function step by step.

use crate::ir::{
    Action, BlockId, Callee, Exit, Expr, Function, FunctionId, Local, LocalId, LocalKind, Mark, Node, Op, Step, Type,
    Types, tidied,
};
use crate::source::Origin;

const MAX_GAP: i64 = 16;

pub(super) struct Writer {
    pub function: Function,
    current: BlockId,
    /// The locals that have no room in the frame yet.
    temporaries: Vec<LocalId>,
}

impl Writer {
    /// A function that belongs to `like`, and takes an event of a type unless that is `None`.
    pub fn new(name: String, like: &Function, event: Option<Type>) -> Writer {
        let mut function = Function { embed_path: like.embed_path, ..Function::new(name, like.origin, Type::NOTHING) };
        let kind = LocalKind::Param { needs_object: false };
        function.locals.extend(event.map(|ty| Local { name: "event".into(), ty, kind, offset: 0 }));
        function.param_count = function.locals.len();
        let current = function.add_block(Vec::new(), Exit::Return(None));
        Writer { function, current, temporaries: Vec::new() }
    }

    pub fn origin(&self) -> Origin {
        self.function.origin
    }

    /// The event that it takes, if any.
    pub fn event(&self) -> Option<Expr> {
        self.function.params().first().map(|event| Expr::leaf(Op::Local(LocalId(0)), event.ty, self.origin()))
    }

    pub fn set_filter(&mut self, filter: Option<Expr>) {
        self.function.filter = filter;
    }

    pub fn add_local(&mut self, local: Local) -> LocalId {
        self.function.locals.push(local);
        LocalId(self.function.locals.len() as u32 - 1)
    }

    /// A block that returns, unless it is given another exit.
    pub fn block(&mut self) -> BlockId {
        self.function.add_block(Vec::new(), Exit::Return(None))
    }

    pub fn go_on_in(&mut self, block: BlockId) {
        self.current = block;
    }

    pub fn end_with(&mut self, exit: Exit) {
        self.function.block_mut(self.current).exit = exit;
    }

    pub fn jump(&mut self, block: BlockId) {
        self.end_with(Exit::Jump(block));
    }

    pub fn flow_into(&mut self, block: BlockId) {
        self.jump(block);
        self.go_on_in(block);
    }

    pub fn continue_if(&mut self, condition: Expr, otherwise: BlockId) {
        let then = self.block();
        self.end_with(Exit::Branch { condition, then, otherwise });
        self.go_on_in(then);
    }

    pub fn return_unless(&mut self, condition: Expr) {
        let otherwise = self.block();
        self.continue_if(condition, otherwise);
    }

    pub fn when(&mut self, condition: Expr, write: impl FnOnce(&mut Writer)) {
        let after = self.block();
        self.continue_if(condition, after);
        write(self);
        self.flow_into(after);
    }

    /// Writes a block for each case. Every way then goes on after it, unless a case has left by itself.
    pub fn switch<T>(
        &mut self,
        value: &Expr,
        cases: impl IntoIterator<Item = (u32, T)>,
        mut write: impl FnMut(&mut Writer, T),
    ) {
        let (start, after, mut targets) = (self.current, self.block(), Vec::new());
        for (number, case) in cases {
            self.current = self.block();
            targets.push((number.into(), self.current));
            write(self, case);
            self.jump(after);
        }
        self.current = start;
        self.branch_on(value, targets, after);
        self.current = after;
    }

    pub fn branch_on(&mut self, value: &Expr, cases: Vec<(i64, BlockId)>, otherwise: BlockId) {
        self.end_with(match cases.is_empty() {
            true => Exit::Jump(otherwise),
            false => Exit::Switch { value: value.clone(), cases, otherwise },
        });
    }

    /// `cases` are sorted. The numbers of other waits lie between them, and with those as cases too, one jump finds any.
    pub fn branch_on_wait(&mut self, point: &Expr, cases: &[(i64, BlockId)], otherwise: BlockId) {
        let gaps = cases.windows(2).map(|pair| pair[0].0 + 1..pair[1].0);
        let fillers = gaps.filter(|gap| cases.len() > 3 && gap.end - gap.start <= MAX_GAP).flatten();
        self.branch_on(
            point,
            fillers.map(|number| (number, otherwise)).chain(cases.iter().copied()).collect(),
            otherwise,
        );
    }

    /// Gives a new block all that one has, and leaves that empty.
    pub fn move_block(&mut self, id: BlockId) -> BlockId {
        let block = self.function.block_mut(id);
        let (steps, exit) = (std::mem::take(&mut block.steps), std::mem::replace(&mut block.exit, Exit::Return(None)));
        let (marks, moved) = (std::mem::take(&mut block.marks), self.function.add_block(steps, exit));
        self.function.block_mut(moved).marks = marks;
        moved
    }

    pub fn push(&mut self, step: Step) {
        self.function.block_mut(self.current).push(step);
    }

    pub fn add_marks(&mut self, marks: Vec<Mark>) {
        self.function.block_mut(self.current).marks.extend(marks);
    }

    pub fn tell(&mut self, action: Action, args: Vec<Expr>) {
        self.push(Step::plain(action, args, self.origin()));
    }

    pub fn ask(&mut self, action: Action, args: Vec<Expr>, ty: Type, origin: Origin) -> Expr {
        let result = self.temporary(if action == Action::Bind { LocalKind::Alias } else { LocalKind::Fixed }, ty);
        self.push(Step::new(Node::new(action, args, ty, origin), result.as_local()));
        result
    }

    pub fn assign(&mut self, variable: &Expr, value: Expr) {
        self.push(Step::assign(variable.clone(), value));
    }

    /// Gives an `int` a number, or an enum the variant at that position.
    pub fn set(&mut self, variable: &Expr, number: u32) {
        self.assign(variable, Expr { ty: variable.ty, ..Expr::int(number, self.origin()) });
    }

    pub fn variable(&mut self, value: Expr) -> Expr {
        let variable = self.temporary(LocalKind::Var, value.ty);
        self.assign(&variable, value);
        variable
    }

    pub fn call(&mut self, function: FunctionId) {
        self.tell(Action::Call(Callee::plain(function)), Vec::new());
    }

    /// Gives whether the call ran to its end.
    pub fn attempt(&mut self, function: FunctionId, event: Option<Expr>) -> Expr {
        self.ask(Action::Attempt(Callee::plain(function)), Vec::from_iter(event), Type::BOOL, self.origin())
    }

    pub fn finish(self, types: &Types) -> Function {
        let mut function = self.function;
        let end_of = |local: &Local| local.offset.saturating_add(types[local.ty].size.max(1));
        let mut end = function.locals[function.param_count..].iter().map(end_of).max().unwrap_or(0);
        for LocalId(temporary) in self.temporaries {
            let local = &mut function.locals[temporary as usize];
            local.offset = end.min(1 << 30).next_multiple_of(types[local.ty].align);
            end = end_of(local);
        }
        Function { blocks: tidied(function.blocks), locals_bytes: end.min(1 << 30), ..function }
    }

    pub fn temporary(&mut self, kind: LocalKind, ty: Type) -> Expr {
        let temporary = self.function.add_local(kind, ty, self.origin());
        self.temporaries.extend(temporary.as_local());
        temporary
    }
}
