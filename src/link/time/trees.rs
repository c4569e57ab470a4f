//! What can be settled about a handler's trees only once its actions and subtrees are written out.

use super::machine::heard_by;
use super::regions::Regions;
use crate::ir::{Block, BlockId, Driver, Edge, Exit, Expr, Function, LocalKind, Op, Scalar, Step, Timing, tidied};
use std::collections::{HashMap, HashSet};

pub(super) fn simplify(handler: &mut Function) {
    if handler.blocks.iter().any(|block| matches!(kind_of(block), Some(Timing::Branches(_)))) {
        let regions = Regions::of(handler);
        start_memories(handler, &regions);
        drop_needless_settling(handler, &regions);
        let can_wait = waiting_regions(handler, &regions);
        flatten_branches(handler, &regions, can_wait);
        handler.blocks = tidied(std::mem::take(&mut handler.blocks));
        skip_known_results(&mut handler.blocks);
        handler.blocks = tidied(std::mem::take(&mut handler.blocks));
        // Results that are now known may leave branches that nothing ticks, or that no event resumes.
        let regions = Regions::of(handler);
        drop_needless_settling(handler, &regions);
        flatten_branches(handler, &regions, vec![true; regions.all.len()]);
        handler.blocks = tidied(std::mem::take(&mut handler.blocks));
    }
}

/// The branches that an event can resume.
pub(super) fn listeners(handler: &Function, regions: &Regions) -> HashSet<usize> {
    let listens = |&block: &usize| handler.blocks[block].exit.as_timed().and_then(heard_by).is_some();
    (0..handler.blocks.len())
        .filter(listens)
        .map(|block| regions.branch_of(block))
        .filter(|&branch| branch != 0)
        .collect()
}

fn kind_of(block: &Block) -> Option<&Timing> {
    block.exit.as_timed().map(|timed| &timed.kind)
}

fn pass_through(block: &mut Block) {
    block.exit = block.exit.as_timed().map_or(Exit::Return(None), |timed| Exit::Jump(timed.after()));
    block.marks = [None, Some(Edge::Onward)].map(|edge| block.marks_on(edge)).concat();
}

/// Each lasting variable becomes zero where the outermost tree around it starts.
fn start_memories(handler: &mut Function, regions: &Regions) {
    let mut starts: Vec<Option<usize>> = vec![None];
    for region in &regions.all[1..] {
        let is_tree = kind_of(&handler.blocks[region.start]) == Some(&Timing::Branches(Driver::Tree));
        starts.push(starts[region.outer].or(is_tree.then_some(region.start)));
    }
    let (mut seen, mut steps) = (HashSet::new(), Vec::new());
    for (block, place) in handler.blocks.iter().zip(&regions.places) {
        let mut note = |node: &Expr| {
            let local = node.as_local().filter(|&local| handler.local(local).kind == LocalKind::Lasting);
            if let Some(start) = starts[place.region].filter(|_| local.is_some_and(|local| seen.insert(local.0))) {
                steps.push((start, Step::assign(node.clone(), Expr::leaf(Op::Zero, node.ty, node.origin))));
            }
        };
        block.inputs().for_each(|input| input.visit(&mut note));
    }
    steps.into_iter().for_each(|(start, step)| handler.blocks[start].steps.push(step));
}

fn drop_needless_settling(handler: &mut Function, regions: &Regions) {
    let listeners = listeners(handler, regions);
    for (index, block) in handler.blocks.iter_mut().enumerate() {
        if kind_of(block) == Some(&Timing::Settle) && !listeners.contains(&regions.branch_of(index)) {
            pass_through(block);
        }
    }
}

/// By region: whether it has a wait of its own, other than for the branches inside it.
fn waiting_regions(handler: &Function, regions: &Regions) -> Vec<bool> {
    let mut can_wait = vec![false; regions.all.len()];
    for (kind, place) in handler.blocks.iter().map(kind_of).zip(&regions.places) {
        can_wait[place.region] |=
            kind.is_some_and(|kind| kind.is_wait() && !matches!(kind, Timing::Pause | Timing::NextFrame(_)));
    }
    can_wait
}

/// A branch that is never left running needs no resume point, and becomes plain flow. One that is never ticked goes.
fn flatten_branches(handler: &mut Function, regions: &Regions, mut can_wait: Vec<bool>) {
    let mut ticks = HashMap::new();
    for (index, timed) in (0..).zip(&handler.blocks).filter_map(|(index, block)| Some((index, block.exit.as_timed()?)))
    {
        if let Timing::Tick(position) = timed.kind {
            ticks.insert(regions.ticked_from(index, position), timed.targets.clone());
        }
    }
    for region in (1..can_wait.len()).rev() {
        can_wait[region] &= regions.all[region].branch != region || ticks.contains_key(&region);
        can_wait[regions.all[region].outer] |= can_wait[region];
    }
    // Of the branches that stay: the position of each, and by cleanup how many there are.
    let (mut positions, mut counts) = (vec![0; can_wait.len()], HashMap::<usize, u32>::new());
    for (number, region) in regions.all.iter().enumerate().skip(1).filter(|(number, region)| region.branch == *number) {
        let count = counts.entry(region.cleanup).or_default();
        positions[number] = *count;
        *count += u32::from(can_wait[number]);
    }
    for (index, block) in handler.blocks.iter_mut().enumerate() {
        let (Exit::Timed(timed), place) = (&mut block.exit, regions.places[index]) else { continue };
        match timed.kind {
            Timing::Branches(_) => {
                let stays = |first: &BlockId| can_wait[regions.places[first.0 as usize].region];
                timed.targets = timed.regions().iter().copied().filter(stays).chain([timed.after()]).collect();
                timed.regions().is_empty().then(|| pass_through(block));
            }
            Timing::Tick(position) => match regions.ticked_from(index, position) {
                branch if can_wait[branch] => timed.kind = Timing::Tick(positions[branch]),
                branch => (block.exit, block.marks) = (Exit::Jump(regions.all[branch].first), block.marks_on(None)),
            },
            Timing::Ended(has_succeeded) if !can_wait[place.region] => {
                let next = ticks.get(&place.region).map(|targets| targets[1 + usize::from(has_succeeded)]);
                block.exit = next.map_or(Exit::Return(None), Exit::Jump);
            }
            Timing::Release if counts.get(&place.cleanup) == Some(&0) => pass_through(block),
            _ => {}
        }
    }
}

/// A subtree gives its result in a local, which its `do` then tests. Where that is a constant, flow goes straight on.
fn skip_known_results(blocks: &mut [Block]) {
    for index in 0..blocks.len() {
        if let Exit::Jump(BlockId(next)) = blocks[index].exit
            && let Block { steps, exit: Exit::Branch { condition, then, otherwise }, .. } = &blocks[next as usize]
            && let Some((result, value)) = blocks[index].steps.last().and_then(Step::as_assignment)
            && let Some(Scalar::Bool(holds)) = value.as_scalar()
            && steps.is_empty()
            && result.as_local().is_some_and(|result| condition.as_local() == Some(result))
        {
            let passed =
                [None, Some(Edge::Target(usize::from(!holds)))].map(|edge| blocks[next as usize].marks_on(edge));
            blocks[index].exit = Exit::Jump(if holds { *then } else { *otherwise });
            blocks[index].marks.extend(passed.concat());
        }
    }
}
