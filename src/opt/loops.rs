//! Finding loops, and moving their tests to the bottom. Blocks are in reverse postorder, so a loop is an edge back.

use crate::ir::{Block, BlockId, Exit, Expr, Function, Step, tidied};
use std::collections::BTreeSet;

/// A longer test is not copied.
const MAX_TEST_NODES: u64 = 40;

/// A loop with one way in, and no loop inside it.
pub(super) struct Loop {
    /// In order. Each pass starts at the first.
    pub blocks: Vec<BlockId>,
    /// Runs just before the first pass.
    pub entrance: BlockId,
}

impl Loop {
    pub fn new(function: &mut Function, blocks: Vec<BlockId>) -> Loop {
        let (head, entrance) = (blocks[0], BlockId(function.blocks.len() as u32));
        for (_, outside) in (0..).map(BlockId).zip(&mut function.blocks).filter(|(id, _)| !blocks.contains(id)) {
            outside.exit.retarget(|target| if target == head { entrance } else { target });
        }
        function.add_block(Vec::new(), Exit::Jump(head));
        Loop { blocks, entrance }
    }

    pub fn head(&self) -> BlockId {
        self.blocks[0]
    }

    pub fn steps<'a>(&self, function: &'a Function) -> impl Iterator<Item = &'a Step> {
        self.blocks.iter().flat_map(|&block| &function.block(block).steps)
    }

    pub fn inputs<'a>(&self, function: &'a Function) -> impl Iterator<Item = &'a Expr> {
        self.blocks.iter().flat_map(|&block| function.block(block).inputs())
    }

    /// The block that leads to another, if only one of the loop's does.
    pub fn only_way_to(&self, function: &Function, target: BlockId) -> Option<BlockId> {
        let mut ways = self.blocks.iter().filter(|&&block| function.block(block).exit.targets().contains(&target));
        ways.next().copied().filter(|_| ways.next().is_none())
    }

    /// The blocks that no pass goes round.
    pub fn unskipped(&self, function: &Function) -> Vec<BlockId> {
        let mut furthest = 0;
        let is_unskipped = |&block: &BlockId| {
            let targets = function.block(block).exit.targets().into_iter().filter(|to| self.blocks.contains(to));
            let next = targets.map(|to| to.0).fold(furthest, u32::max);
            std::mem::replace(&mut furthest, next) <= block.0
        };
        self.blocks.iter().copied().filter(is_unskipped).collect()
    }
}

/// For each block, whether it lies between the two ends of an edge back.
pub(crate) fn blocks_in_loops(function: &Function) -> Vec<bool> {
    let (mut inside, mut earliest) = (vec![false; function.blocks.len()], usize::MAX);
    for (index, block) in function.blocks.iter().enumerate().rev() {
        earliest = block.exit.targets().iter().map(|target| target.0 as usize).fold(earliest, usize::min);
        inside[index] = earliest <= index;
    }
    inside
}

/// Gives each loop that starts with a test a copy of it to end with, so that a pass takes one jump.
pub(super) fn rotate(function: &mut Function) {
    let count = function.blocks.len();
    for head in 0..count {
        let (test, copy) = (&function.blocks[head], BlockId(function.blocks.len() as u32));
        let leads_back = |block: &Block| block.exit.targets().contains(&BlockId(head as u32));
        let is_test = test.steps.is_empty() && matches!(test.exit, Exit::Branch { .. });
        if is_test && test.node_count() <= MAX_TEST_NODES && function.blocks[head + 1..count].iter().any(leads_back) {
            function.blocks.push(test.clone());
            for later in &mut function.blocks[head + 1..count] {
                later.exit.retarget(|target| if target.0 as usize == head { copy } else { target });
            }
        }
    }
    function.blocks = tidied(std::mem::take(&mut function.blocks));
}

pub(super) fn innermost(function: &Function) -> Vec<Vec<BlockId>> {
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    for (from, targets) in function.successors().into_iter().enumerate() {
        targets.into_iter().for_each(|to| predecessors[to].push(from));
    }
    let loop_from = |head: usize| {
        let mut waiting: Vec<usize> = predecessors[head].iter().copied().filter(|&from| from >= head).collect();
        let mut blocks = BTreeSet::from_iter((!waiting.is_empty()).then_some(head));
        while let Some(block) = waiting.pop() {
            if blocks.insert(block) {
                // One from before the head is a second way in, and one from further on is another loop.
                if !predecessors[block].iter().all(|from| (head..block).contains(from)) {
                    return None;
                }
                waiting.extend(&predecessors[block]);
            }
        }
        (!blocks.is_empty()).then(|| blocks.into_iter().map(|block| BlockId(block as u32)).collect())
    };
    (1..function.blocks.len()).filter_map(loop_from).collect()
}
