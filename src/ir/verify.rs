//! Checks the promises that the back ends rely on. A failure is a bug in the compiler, not in a script.

use super::{Action, Exit, Expr, Function, LocalKind, Op, Program, Step, Type};

impl Program {
    pub fn verify(&self) -> Result<(), String> {
        self.functions.iter().try_for_each(|function| {
            self.verify_function(function).map_err(|problem| format!("in `{}`, {problem}", function.name))
        })
    }

    fn verify_function(&self, function: &Function) -> Result<(), &'static str> {
        for block in &function.blocks {
            require(
                block.exit.targets().iter().all(|target| (target.0 as usize) < function.blocks.len()),
                "an edge leads nowhere",
            )?;
            match &block.exit {
                Exit::Branch { condition, .. } => require(condition.ty == Type::BOOL, "a branch is not on a bool")?,
                Exit::Return(value) => require(
                    value.as_ref().map_or(Type::NOTHING, |value| value.ty) == function.result,
                    "a return has the wrong type",
                )?,
                Exit::Timed(_) => return Err("a wait is not compiled away"),
                _ => {}
            }
        }
        function.steps().try_for_each(|step| self.verify_step(function, step))?;
        let mut result = Ok(());
        function.visit(&mut |node| result = result.and_then(|()| self.verify_node(function, node)));
        result
    }

    fn verify_step(&self, function: &Function, step: &Step) -> Result<(), &'static str> {
        require(
            step.result.map_or(Type::NOTHING, |local| function.local(local).ty) == step.ty,
            "a result has the wrong type",
        )?;
        let item = || self.types().items(step.args[0].ty).map(|items| items.item);
        match &step.kind {
            Action::Assign => require(
                step.args[0].kind == Op::Place && step.args[0].ty == step.args[1].ty,
                "an assignment has the wrong type",
            ),
            Action::Push | Action::Fill => {
                require(step.args[0].kind == Op::Place && item() == Some(step.args[1].ty), "an item has the wrong type")
            }
            Action::Tree(_) => Err("a tree's node has no number"),
            Action::Bind => require(
                step.result.is_some_and(|local| function.local(local).kind == LocalKind::Alias),
                "a bind has no alias",
            ),
            Action::Call(callee) | Action::Attempt(callee) => {
                self.verify_call(self.function(callee.function), &step.args[usize::from(callee.remote.is_some())..])
            }
            _ => Ok(()),
        }
    }

    fn verify_node(&self, function: &Function, node: &Expr) -> Result<(), &'static str> {
        require(node.ty != Type::UNKNOWN, "a node has no type")?;
        let same = |inputs: &[Expr], ty: Type| inputs.iter().all(|input| input.ty == ty);
        match &node.kind {
            Op::Effect(_) => Err("a data node changes something"),
            Op::Shared(_) => Err("a shared node is not placed"),
            Op::Heard => Err("an event is read outside its handler"),
            Op::Image(_) => Err("a constant is not pooled"),
            Op::Local(local) => require(function.local(*local).ty == node.ty, "a local is read as another type"),
            Op::Param(member) | Op::Var(member) | Op::Key(member) => {
                let placed = self.manifest.scripts[member.script as usize].members.get(member.index as usize);
                require(
                    member.part == 0 && placed.is_some_and(|placed| placed.ty == node.ty),
                    "a member is not expanded",
                )
            }
            Op::Place => require(
                !node.any(&|part| {
                    !matches!(part.kind, Op::Place | Op::Field(_) | Op::Local(_) | Op::Global(_) | Op::Var(_))
                }),
                "a place is no variable",
            ),
            Op::Field(offset) => require(
                offset + self.types()[node.ty].size <= self.types()[node.args[0].ty].size,
                "a field is outside its value",
            ),
            Op::Arithmetic(_) => require(node.ty == Type::VEC3 || same(&node.args, node.ty), "operands differ in type"),
            Op::Compare(_) => require(same(&node.args, node.args[0].ty), "operands differ in type"),
            Op::Choice => require(same(&node.args[1..], node.ty), "a choice's values differ in type"),
            Op::Call(callee) => {
                self.verify_call(self.function(callee.function), &node.args[usize::from(callee.remote.is_some())..])
            }
            _ => Ok(()),
        }
    }

    fn verify_call(&self, callee: &Function, args: &[Expr]) -> Result<(), &'static str> {
        let mut pairs = callee.params().iter().zip(args);
        let fits =
            pairs.all(|(param, arg)| param.ty == arg.ty && (param.kind == LocalKind::Ref) == (arg.kind == Op::Place));
        require(!callee.is_action, "an action is not written out")?;
        require(fits && args.len() == callee.param_count, "a call does not fit its callee")
    }
}

fn require(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(problem) }
}
