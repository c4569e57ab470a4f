//! Short ways to make the nodes that the compiler adds.

use super::{Action, Arithmetic, Block, BlockId, Compare, Exit, Expr, Function, Local, LocalId, LocalKind, Op};
use super::{Scalar, Step, Type};
use crate::source::Origin;

impl Expr {
    pub fn int(value: u32, origin: Origin) -> Expr {
        Expr::scalar(Scalar::Int(value as i32), origin)
    }

    pub fn bool(value: bool, origin: Origin) -> Expr {
        Expr::scalar(Scalar::Bool(value), origin)
    }

    /// Compares an `int` with a number, or an enum with the variant at that position.
    pub fn is(self, test: Compare, value: u32) -> Expr {
        let value = Expr { ty: self.ty, ..Expr::int(value, self.origin) };
        self.compared(test, value)
    }

    /// A whole number of the same type.
    pub fn number(&self, value: i64) -> Expr {
        Expr::scalar(Scalar::integer(self.ty, value), self.origin)
    }

    pub fn with(self, operator: Arithmetic, other: Expr) -> Expr {
        let (ty, origin) = (self.ty, self.origin);
        Expr::new(Op::Arithmetic(operator), vec![self, other], ty, origin)
    }

    pub fn plus(self, value: i64) -> Expr {
        let number = self.number(value);
        if value == 0 { self } else { self.with(Arithmetic::Add, number) }
    }

    pub fn times(self, value: i64) -> Expr {
        let number = self.number(value);
        match value {
            0 => number,
            1 => self,
            _ => self.with(Arithmetic::Multiply, number),
        }
    }

    pub fn compared(self, test: Compare, other: Expr) -> Expr {
        let origin = self.origin;
        Expr::new(Op::Compare(test), vec![self, other], Type::BOOL, origin)
    }

    pub fn and(self, other: Expr) -> Expr {
        let origin = self.origin;
        Expr::new(Op::And, vec![self, other], Type::BOOL, origin)
    }

    pub fn or(self, other: Expr) -> Expr {
        Expr { kind: Op::Or, ..self.and(other) }
    }

    pub fn converted(self, ty: Type) -> Expr {
        Expr { ty, ..self.wrapped(Op::Convert) }
    }

    pub fn as_whole(&self) -> Option<i64> {
        self.as_scalar()?.as_whole()
    }

    pub fn as_local(&self) -> Option<LocalId> {
        if let Op::Local(local) = self.kind { Some(local) } else { None }
    }
}

impl Step {
    pub fn assign(variable: Expr, value: Expr) -> Step {
        let origin = value.origin;
        Step::plain(Action::Assign, vec![variable.wrapped(Op::Place), value], origin)
    }

    /// The variable, or the part of one, and the value of an assignment.
    pub fn as_assignment(&self) -> Option<(&Expr, &Expr)> {
        (self.kind == Action::Assign).then(|| (&self.args[0].args[0], &self.args[1]))
    }
}

impl Block {
    /// The root of every tree of data nodes.
    pub fn inputs(&self) -> impl Iterator<Item = &Expr> {
        self.steps.iter().flat_map(|step| &step.args).chain(self.exit.input())
    }

    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.steps.iter_mut().flat_map(|step| &mut step.args).chain(self.exit.input_mut())
    }

    pub fn node_count(&self) -> u64 {
        let mut count = 1 + self.steps.len() as u64;
        self.inputs().for_each(|input| input.visit(&mut |_| count += 1));
        count
    }
}

impl Function {
    /// Adds a local that has no room in the frame, and gives a node that reads it.
    pub fn add_local(&mut self, kind: LocalKind, ty: Type, origin: Origin) -> Expr {
        self.locals.push(Local { name: String::new(), ty, kind, offset: 0 });
        Expr::leaf(Op::Local(LocalId(self.locals.len() as u32 - 1)), ty, origin)
    }

    pub fn add_block(&mut self, steps: Vec<Step>, exit: Exit) -> BlockId {
        self.blocks.push(Block::new(steps, exit));
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }

    pub fn block_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.0 as usize]
    }
}
