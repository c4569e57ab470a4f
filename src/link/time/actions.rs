//! Writing each action out where it is waited for. The checker has fixed its arguments, so they replace its parameters.

use crate::diagnostic::Report;
use crate::ir::{Action, BlockId, Exit, Expr, Function, FunctionId, Home, LocalId, Op, Program, Step, tidied};
use crate::limits::MAX_ACTION_NODES;
use crate::link::expand::Listed;
use crate::source::Origin;

pub(super) fn called(program: &Program, step: &Step) -> Option<FunctionId> {
    let Action::Call(callee) = step.kind else { return None };
    program.function(callee.function).is_action.then_some(callee.function)
}

/// Adds up what would be written out, without doing it.
pub(super) fn check_size<'a>(
    program: &Program,
    all: impl Iterator<Item = &'a Listed>,
    report: &mut Report,
) -> Option<()> {
    // Linking has bounded how deep this goes, and how large a sum gets.
    fn added_to(program: &Program, function: &Function, sizes: &mut [Option<u64>]) -> u64 {
        let size = |id: FunctionId| {
            let action = program.function(id);
            let size = sizes[id.0 as usize].unwrap_or_else(|| action.node_count() + added_to(program, action, sizes));
            *sizes[id.0 as usize].insert(size)
        };
        function.steps().filter_map(|step| called(program, step)).map(size).sum()
    }
    let (mut sizes, mut total) = (vec![None; program.functions.len()], 0);
    for item in all {
        let Listed::Handler(reaction, _) = item else { continue };
        let handler = program.function(reaction.function);
        total += added_to(program, handler, &mut sizes);
        if total > MAX_ACTION_NODES {
            let message = format!("with this handler, actions make the program larger than {MAX_ACTION_NODES} nodes");
            let error = report.error("limit", handler.origin, message);
            error.help("each `wait` for an action is a full copy; move what takes no time into a `fn`");
            return None;
        }
    }
    Some(())
}

/// The waits for actions that have been written out in a handler.
pub(super) struct Calls {
    /// The first stands for the handler itself.
    pub all: Vec<WrittenOut>,
    /// Which of them each local, and each block before tidying, is from.
    pub of_locals: Vec<u32>,
    of_blocks: Vec<u32>,
}

#[derive(Default)]
pub(super) struct WrittenOut {
    pub action: String,
    pub origin: Origin,
    pub inside: u32,
    pub depth: u32,
}

/// The handler with no call of an action left. Its locals' offsets mean nothing afterwards.
pub(super) fn written_out(program: &Program, mut handler: Function) -> (Function, Calls) {
    let (of_locals, of_blocks) = (vec![0; handler.locals.len()], vec![0; handler.blocks.len()]);
    let (mut calls, mut next) = (Calls { all: vec![WrittenOut::default()], of_locals, of_blocks }, 0);
    while let Some(block) = handler.blocks.get_mut(next) {
        let (steps, exit) = (std::mem::take(&mut block.steps), std::mem::replace(&mut block.exit, Exit::Return(None)));
        let (mut current, marks) = (BlockId(next as u32), std::mem::take(&mut block.marks));
        for step in steps {
            match called(program, &step) {
                Some(action) => current = splice(&mut handler, current, program.function(action), &step, &mut calls),
                None => handler.block_mut(current).push(step),
            }
        }
        handler.block_mut(current).exit = exit;
        handler.block_mut(current).marks.extend(marks);
        next += 1;
    }
    (Function { blocks: tidied(handler.blocks), ..handler }, calls)
}

/// Puts an action's blocks after `before`, and gives the block that they return to.
fn splice(handler: &mut Function, before: BlockId, action: &Function, call: &Step, calls: &mut Calls) -> BlockId {
    let (inside, number) = (calls.of_blocks[before.0 as usize], calls.all.len() as u32);
    let depth = calls.all[inside as usize].depth + 1;
    calls.all.push(WrittenOut { action: action.name.clone(), origin: call.origin, inside, depth });
    calls.of_blocks.push(inside);
    calls.of_blocks.extend(action.blocks.iter().map(|_| number));
    calls.of_locals.extend(action.locals[action.param_count..].iter().map(|_| number));
    let after = handler.add_block(Vec::new(), Exit::Return(None));
    let (first_block, first_local) = (after.0 + 1, handler.locals.len());
    handler.block_mut(before).exit = Exit::Jump(BlockId(first_block));
    let (waiter, earlier) = call.marks.split_last().unzip();
    handler.block_mut(before).marks.extend_from_slice(earlier.unwrap_or_default());
    handler.block_mut(after).marks.extend(waiter.cloned());
    handler.locals.extend_from_slice(&action.locals[action.param_count..]);
    let own = |local: LocalId| LocalId((first_local + local.0 as usize - action.param_count) as u32);
    let embed_path = if action.embed_path == handler.embed_path { 0 } else { action.embed_path };
    let mark = |origin: &mut Origin| origin.embed_path = embed_path;
    let mut rename = |node: &mut Expr| {
        mark(&mut node.origin);
        let Some(local) = node.as_local() else { return };
        match call.args.get(local.0 as usize) {
            Some(place) if place.kind == Op::Place => *node = Expr { origin: node.origin, ..place.args[0].clone() },
            Some(value) => *node = Expr { origin: node.origin, ..value.clone() },
            None => node.kind = Op::Local(own(local)),
        }
    };
    for mut block in action.blocks.iter().cloned() {
        block.inputs_mut().for_each(|input| input.visit_mut(&mut rename));
        for mark in block.marks_mut() {
            for named in mark.names_mut() {
                let Home::Local(local) = named.home else { continue };
                match call.args.get(local.0 as usize) {
                    Some(value) => named.move_to(value),
                    None => named.home = Home::Local(own(local)),
                }
            }
            mark.levels.extend(waiter.iter().flat_map(|waiter| waiter.levels.iter().cloned()));
        }
        for step in &mut block.steps {
            mark(&mut step.origin);
            step.result = step.result.map(own);
        }
        block.exit.retarget(|target| BlockId(first_block + target.0));
        match &mut block.exit {
            Exit::Timed(timed) => {
                mark(&mut timed.origin);
                timed.call = number;
            }
            Exit::Return(value) => {
                let result = call.result.map(|local| Expr::leaf(Op::Local(local), call.ty, call.origin));
                result
                    .zip(value.take())
                    .into_iter()
                    .for_each(|(result, value)| block.push(Step::assign(result, value)));
                block.exit = Exit::Jump(after);
            }
            _ => {}
        }
        handler.blocks.push(block);
    }
    after
}
