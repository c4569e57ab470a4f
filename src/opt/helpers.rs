//! Writing small helpers out in the loops that call them, so that the other passes see what they do.
//!
//! A helper's locals keep the room that its own frame would have had. The code generator inlines whatever is left.

use super::{Optimiser, blocks_in_loops};
use crate::ir::{
    Action, Block, BlockId, Callee, Exit, Expr, Function, FunctionId, Local, LocalId, LocalKind, Node, Op,
};
use crate::ir::{Step, Type, tidied};

const MAX_HELPER_NODES: u64 = 150;
/// The most that is added to one function.
const MAX_NODES_ADDED: u64 = 1500;

/// A call that has been taken out of its step or exit.
struct Call<'a> {
    helper: &'a Function,
    node: Node<()>,
    result: Option<Expr>,
}

struct Writer<'a> {
    optimiser: &'a Optimiser<'a>,
    function: &'a mut Function,
    /// What must run before the call that is being taken out.
    before: Vec<Step>,
}

impl Optimiser<'_> {
    pub(super) fn write_out_helpers(&self, function: &mut Function, only_in_loops: bool) {
        let in_loops = blocks_in_loops(function);
        let mut writer = Writer { optimiser: self, function, before: Vec::new() };
        let mut nodes_added = 0;
        for (first, _) in (0..).map(BlockId).zip(in_loops).filter(|&(_, is_in_loop)| is_in_loop || !only_in_loops) {
            let mut block = first;
            while let Some((call, rest)) = (nodes_added < MAX_NODES_ADDED).then(|| writer.take_call(block)).flatten() {
                nodes_added += call.helper.node_count();
                block = writer.splice(block, call, rest);
            }
        }
        function.blocks = tidied(std::mem::take(&mut function.blocks));
    }

    /// A function with no loop, no call and no need of scratch room, once its own helpers are written out.
    fn as_helper(&self, id: FunctionId) -> Option<&Function> {
        let (function, cost, types) = (self.program.function(id), &self.costs[id.0 as usize], self.program.types());
        let flatten = || {
            let is_small = !cost.has_loop && cost.nodes.is_some_and(|nodes| nodes <= MAX_HELPER_NODES);
            let is_plain =
                function.native.is_none() && !function.facts.is_recursive && !types.is_aggregate(function.result);
            let mut flat = (is_small && is_plain).then(|| function.clone())?;
            self.write_out_helpers(&mut flat, false);
            let is_awkward = |node: &Expr| node.scratch_bytes(types) > 0 || matches!(node.kind, Op::Remote(_));
            let is_flat =
                flat.callees().is_empty() && !flat.input_groups().flatten().any(|input| input.any(&is_awkward));
            is_flat.then_some(flat)
        };
        self.helpers[id.0 as usize].get_or_init(flatten).as_ref()
    }
}

impl<'a> Writer<'a> {
    /// Cuts a block at its first call of a helper, and gives that and what follows it.
    fn take_call(&mut self, id: BlockId) -> Option<(Call<'a>, Block)> {
        let block = self.function.block(id);
        let has_call = |step: &Step| self.way_to_call(step).is_some() || self.step_helper(step).is_some();
        let position = block.steps.iter().position(has_call);
        position.or(block.exit.input().filter(|input| self.has_call(input)).map(|_| 0))?;
        let block = self.function.block_mut(id);
        let steps = block.steps.split_off(position.unwrap_or(block.steps.len()));
        let mut rest = Block::new(steps, block.exit.clone());
        let call = match rest.steps.first_mut() {
            None => self.take_from(rest.exit.input_mut()?),
            Some(step) if self.way_to_call(step).is_some() => self.take_from_inputs(&mut step.node),
            Some(step) => {
                let result = step.result.map(|local| Expr::leaf(Op::Local(local), step.ty, step.origin));
                let (helper, Node { args, order, ty, origin, .. }) =
                    (self.step_helper(step)?, rest.steps.remove(0).node);
                Some(Call { helper, node: Node { kind: (), args, order, ty, origin }, result })
            }
        };
        Some((call?, rest))
    }

    fn step_helper(&self, step: &Step) -> Option<&'a Function> {
        if let Action::Call(callee) = step.kind { self.helper(callee, &step.args) } else { None }
    }

    /// An aggregate has no room to be copied to, so it must be a variable that can stand for the parameter.
    fn helper(&self, callee: Callee, args: &[Expr]) -> Option<&'a Function> {
        let is_not_variable = |part: &Expr| {
            !matches!(
                part.kind,
                Op::Place | Op::Field(_) | Op::Local(_) | Op::Var(_) | Op::Global(_) | Op::Param(_) | Op::Pooled(_)
            )
        };
        let fits =
            callee.remote.is_none() && args.iter().all(|arg| !self.is_aggregate(arg) || !arg.any(&is_not_variable));
        let helper = fits.then(|| self.optimiser.as_helper(callee.function))?;
        helper.filter(|helper| helper.embed_path == self.function.embed_path)
    }

    fn has_call(&self, node: &Expr) -> bool {
        let is_call = || matches!(node.kind, Op::Call(callee) if self.helper(callee, &node.args).is_some());
        match node.kind {
            Op::And | Op::Or | Op::Choice | Op::Remote(_) => self.has_call(&node.args[0]),
            _ => self.way_to_call(node).is_some() || is_call(),
        }
    }

    /// The first input that surely calls a helper, if each before it can either wait or be kept in a register.
    fn way_to_call<Kind>(&self, node: &Node<Kind>) -> Option<usize> {
        let is_in_the_way = |input: &Expr| self.is_aggregate(input) && self.is_noticeable(input);
        for position in node.evaluation_order() {
            match &node.args[position] {
                input if self.has_call(input) => return Some(position),
                input if is_in_the_way(input) => return None,
                _ => {}
            }
        }
        None
    }

    fn take_from(&mut self, node: &mut Expr) -> Option<Call<'a>> {
        let (Op::Call(callee), None) = (&node.kind, self.way_to_call(node)) else { return self.take_from_inputs(node) };
        let (helper, result) = (self.helper(*callee, &node.args)?, self.temporary(node));
        let Node { args, order, ty, origin, .. } = std::mem::replace(node, result.clone());
        Some(Call { helper, node: Node { kind: (), args, order, ty, origin }, result: Some(result) })
    }

    fn take_from_inputs<Kind>(&mut self, node: &mut Node<Kind>) -> Option<Call<'a>> {
        let way = self.way_to_call(node)?;
        for position in node.evaluation_order().take_while(|&position| position != way).collect::<Vec<_>>() {
            if self.is_noticeable(&node.args[position]) {
                node.args[position] = self.kept(node.args[position].take());
            }
        }
        self.take_from(&mut node.args[way])
    }

    /// Puts the helper's blocks between a block and the rest of it, and gives the latter.
    fn splice(&mut self, id: BlockId, Call { helper, mut node, result }: Call<'_>, rest: Block) -> BlockId {
        let has_ref = node.args.iter().any(|arg| arg.kind == Op::Place);
        for position in node.evaluation_order().collect::<Vec<_>>() {
            let mut arg = node.args[position].take();
            let is_own = arg
                .as_local()
                .is_some_and(|local| !matches!(self.function.local(local).kind, LocalKind::Ref | LocalKind::Alias));
            node.args[position] = match arg.kind {
                Op::Place => arg.args[0].take(),
                _ if self.is_aggregate(&arg) || arg.as_scalar().is_some() || is_own && !has_ref => arg,
                _ => self.kept(arg),
            };
        }
        let (first_block, function) = (self.function.blocks.len() as u32, &mut *self.function);
        let (first_local, after) = (function.locals.len(), BlockId(first_block + helper.blocks.len() as u32));
        let own = |local: LocalId| LocalId((first_local + local.0 as usize - helper.param_count) as u32);
        let moved = |local: &Local| Local { offset: local.offset + function.facts.frame_bytes, ..local.clone() };
        let locals: Vec<Local> = helper.locals[helper.param_count..].iter().map(moved).collect();
        function.locals.extend(locals);
        function.block_mut(id).steps.append(&mut self.before);
        function.block_mut(id).exit = Exit::Jump(BlockId(first_block));
        for mut block in helper.blocks.iter().cloned() {
            let mut rename = |read: &mut Expr| match read.as_local() {
                Some(local) if (local.0 as usize) < helper.param_count => *read = node.args[local.0 as usize].clone(),
                Some(local) => read.kind = Op::Local(own(local)),
                None => {}
            };
            block.inputs_mut().for_each(|input| input.visit_mut(&mut rename));
            block.steps.iter_mut().for_each(|step| step.result = step.result.map(own));
            block.exit.retarget(|target| BlockId(first_block + target.0));
            if let Exit::Return(value) = &mut block.exit {
                block.steps.extend(result.clone().zip(value.take()).map(|(result, value)| Step::assign(result, value)));
                block.exit = Exit::Jump(after);
            }
            function.blocks.push(block);
        }
        function.add_block(rest.steps, rest.exit)
    }

    fn kept(&mut self, value: Expr) -> Expr {
        let local = self.temporary(&value);
        self.before.push(Step::assign(local.clone(), value));
        local
    }

    fn temporary(&mut self, like: &Expr) -> Expr {
        self.function.add_local(LocalKind::Fixed, like.ty, like.origin)
    }

    fn is_aggregate(&self, value: &Expr) -> bool {
        value.kind == Op::Place || value.ty == Type::NOTHING || self.optimiser.program.types().is_aggregate(value.ty)
    }

    fn is_noticeable(&self, value: &Expr) -> bool {
        let program = self.optimiser.program;
        value.any(&|node| node.own_hazard(program.types(), &program.functions).is_some())
    }
}
