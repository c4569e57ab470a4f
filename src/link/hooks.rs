//! Turning marks into steps that call a hook, once nothing else depends on the shape of a function.

use crate::check::Checked;
use crate::ir::{
    Action, Block, BlockId, Edge, Exit, Function, Home, LocalKind, Mark, Named, Program, Step, Type, Types, tidied,
};
use cuewire_runtime::Value;
use std::mem::take;

pub(super) fn add_hooks(program: &mut Program, checked: &Checked) {
    let Program { functions, marks, manifest, .. } = program;
    for function in functions.iter_mut().filter(|function| !function.blocks.is_empty()) {
        let (mut blocks, mut on_edges) = (take(&mut function.blocks), Vec::new());
        let mut hook = |mut mark: Mark| {
            mark.names_mut().for_each(|named| settle(named, function, &manifest.types, checked));
            marks.push(mark);
            Step::plain(Action::Hook(marks.len() as u32 - 1), Vec::new(), function.origin)
        };
        let count = blocks.len();
        for block in &mut blocks {
            for mut step in take(&mut block.steps) {
                block.steps.extend(take(&mut step.marks).into_iter().map(&mut hook));
                block.steps.push(step);
            }
            block.steps.extend(block.marks_on(None).into_iter().map(&mut hook));
            let mut targets = block.exit.targets();
            for (position, target) in targets.iter_mut().enumerate() {
                let steps = Vec::from_iter(block.marks_on(Some(Edge::Target(position))).into_iter().map(&mut hook));
                if !steps.is_empty() {
                    on_edges.push(Block::new(steps, Exit::Jump(*target)));
                    *target = BlockId((count + on_edges.len() - 1) as u32);
                }
            }
            block.marks.clear();
            let targets = std::cell::RefCell::new(targets.into_iter());
            block.exit.retarget(|old| targets.borrow_mut().next().unwrap_or(old));
        }
        blocks.append(&mut on_edges);
        function.blocks = tidied(blocks);
    }
}

fn settle(named: &mut Named, function: &Function, types: &Types, checked: &Checked) {
    named.home = match &named.home {
        &Home::Local(id) => match function.local(id) {
            local if local.kind == LocalKind::Alias => Home::Gone,
            local if local.kind == LocalKind::Ref => Home::Parameter(id.0),
            local if matches!(local.kind, LocalKind::Param { .. }) && types.is_aggregate(local.ty) => {
                Home::Parameter(id.0)
            }
            local => {
                named.offset += local.offset;
                Home::Frame
            }
        },
        Home::Image(bytes) if !types[named.ty].holds_objects => Home::Constant(bytes.clone()),
        // An object in an image is the number of its path, plus one.
        Home::Image(bytes) if named.ty == Type::OBJECT => {
            let number =
                bytes.get(take(&mut named.offset) as usize..).filter(|rest| rest.len() >= 8).map_or(0, i64::read);
            let path = checked.paths.get((number as usize).wrapping_sub(1));
            path.map_or(Home::Constant([].into()), |path| Home::Object(path.clone()))
        }
        Home::Image(_) => Home::Gone,
        _ => return,
    }
}
