//! Bringing a flow graph to its plainest form, so that text and wires that say the same give the same blocks.

use super::{Block, BlockId, Exit, Mark};
use std::collections::HashMap;

/// The blocks that can be reached, in reverse postorder, with none that only jumps and none that only follows another.
pub(crate) fn tidied(mut blocks: Vec<Block>) -> Vec<Block> {
    if blocks.iter().any(|block| block.steps.is_empty() && !block.marks.is_empty()) {
        blocks = in_reverse_postorder(blocks);
        move_marks_on(&mut blocks);
    }
    skip_empty_blocks(&mut blocks);
    let mut blocks = in_reverse_postorder(blocks);
    let edges_in = edges_in(&blocks);
    for block in 0..blocks.len() {
        while let Exit::Jump(BlockId(next)) = blocks[block].exit
            && edges_in[next as usize] == 1
            && next as usize > block
        {
            let mut next = std::mem::replace(&mut blocks[next as usize], Block::new(Vec::new(), Exit::Return(None)));
            next.mark_start(std::mem::take(&mut blocks[block].marks));
            blocks[block].steps.extend(next.steps);
            (blocks[block].exit, blocks[block].marks) = (next.exit, next.marks);
        }
    }
    in_reverse_postorder(blocks)
}

fn edges_in(blocks: &[Block]) -> Vec<u32> {
    let mut counts = vec![0; blocks.len()];
    blocks.iter().flat_map(|block| block.exit.targets()).for_each(|target| counts[target.0 as usize] += 1);
    counts
}

/// The marks of an empty block go to the next, if nothing else leads there.
fn move_marks_on(blocks: &mut [Block]) {
    let edges_in = edges_in(blocks);
    for index in 0..blocks.len() {
        if let Exit::Jump(BlockId(next)) = blocks[index].exit
            && blocks[index].steps.is_empty()
            && edges_in[next as usize] == 1
            && next as usize > index
        {
            let marks = std::mem::take(&mut blocks[index].marks);
            blocks[next as usize].mark_start(marks);
        }
    }
}

/// Their marks go to the edges that led to them.
fn skip_empty_blocks(blocks: &mut [Block]) {
    let mut passed: HashMap<usize, Vec<Mark>> = HashMap::new();
    let mut destinations: Vec<Option<BlockId>> = vec![None; blocks.len()];
    for first in 0..blocks.len() {
        let (mut at, mut chain) = (first, Vec::new());
        while destinations[at].is_none() {
            destinations[at] = Some(BlockId(at as u32));
            if let Block { steps, exit: Exit::Jump(next), .. } = &blocks[at]
                && steps.is_empty()
            {
                chain.push(std::mem::replace(&mut at, next.0 as usize));
            }
        }
        let mut marks = passed.get(&at).cloned().unwrap_or_default();
        for empty in chain.into_iter().rev() {
            destinations[empty] = destinations[at];
            marks.splice(..0, blocks[empty].marks.iter().cloned());
            passed.extend((!marks.is_empty()).then(|| (empty, marks.clone())));
        }
    }
    for block in blocks.iter_mut().filter(|_| !passed.is_empty()) {
        for (position, target) in block.exit.targets().into_iter().enumerate() {
            passed.get(&(target.0 as usize)).into_iter().for_each(|marks| block.mark_edge(position, marks));
        }
    }
    blocks.iter_mut().for_each(|block| block.exit.retarget(|target| destinations[target.0 as usize].unwrap_or(target)));
}

fn in_reverse_postorder(blocks: Vec<Block>) -> Vec<Block> {
    let (mut postorder, mut is_seen) = (Vec::new(), vec![false; blocks.len()]);
    let mut path = vec![(0, blocks[0].exit.targets())];
    is_seen[0] = true;
    while let Some((block, targets)) = path.last_mut() {
        match targets.pop().map(|target| target.0 as usize) {
            Some(target) if std::mem::replace(&mut is_seen[target], true) => {}
            Some(target) => path.push((target, blocks[target].exit.targets())),
            None => {
                postorder.push(*block);
                path.pop();
            }
        }
    }
    let mut numbers = vec![u32::MAX; blocks.len()];
    postorder.iter().rev().zip(0..).for_each(|(&block, number)| numbers[block] = number);
    let mut blocks: Vec<(u32, Block)> =
        numbers.iter().copied().zip(blocks).filter(|&(number, _)| number != u32::MAX).collect();
    blocks.sort_by_key(|&(number, _)| number);
    blocks.iter_mut().for_each(|(_, block)| block.exit.retarget(|target| BlockId(numbers[target.0 as usize])));
    blocks.into_iter().map(|(_, block)| block).collect()
}
