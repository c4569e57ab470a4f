//! Cutting a huge function into pieces, since Cranelift's time and memory grow faster than a function does.

use crate::ir::{Block, BlockId, Exit, Expr, Function, LocalKind, Op, Types};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// The shared room starts with the function's result, if that is a scalar.
const RESULT_BYTES: u32 = 16;

pub(crate) struct Split {
    /// The function, with each long block cut into several.
    pub function: Function,
    pub pieces: Vec<Piece>,
    /// For each local that is an address which several blocks need, its offset in room that the pieces share.
    pub addresses: Vec<Option<u32>>,
    pub shared_bytes: u32,
    /// What calls know the first piece by. It follows the numbers of the program's functions.
    pub first_number: u32,
}

pub(crate) struct Piece {
    pub blocks: Range<usize>,
    /// Those that flow comes to from outside the piece.
    pub entrances: BTreeSet<u32>,
}

impl Split {
    pub fn new(whole: &Function, types: &Types, piece_nodes: u64, first_number: u32) -> Split {
        let (mut function, mut first_parts, mut starts, mut nodes) = (whole.clone(), Vec::new(), vec![0], 0);
        let mut blocks: Vec<(Block, bool)> = Vec::new();
        for Block { steps, exit, .. } in std::mem::take(&mut function.blocks) {
            first_parts.push(BlockId(blocks.len() as u32));
            let mut part = Vec::new();
            for step in steps {
                nodes += count(&step.args);
                part.push(step);
                if nodes >= piece_nodes {
                    let exit = Exit::Jump(BlockId(blocks.len() as u32 + 1));
                    blocks.push((Block::new(std::mem::take(&mut part), exit), false));
                    starts.push(blocks.len());
                    nodes = 0;
                }
            }
            nodes += exit.input().map_or(1, |input| count(std::slice::from_ref(input)));
            blocks.push((Block::new(part, exit), true));
            if nodes >= piece_nodes {
                starts.push(blocks.len());
                nodes = 0;
            }
        }
        for (mut block, has_old_exit) in blocks {
            has_old_exit.then(|| block.exit.retarget(|old| first_parts[old.0 as usize]));
            function.blocks.push(block);
        }
        starts.push(function.blocks.len());
        starts.dedup();
        let pieces =
            starts.windows(2).map(|ends| Piece { blocks: ends[0]..ends[1], entrances: BTreeSet::new() }).collect();
        let (addresses, shared_bytes) = share_addresses(&function, types);
        let mut split = Split { function, pieces, addresses, shared_bytes, first_number };
        split.pieces[0].entrances.insert(0);
        for (from, targets) in split.function.successors().into_iter().enumerate() {
            for (target, piece) in targets.into_iter().map(|to| (to, split.piece_of(to))).collect::<Vec<_>>() {
                let piece = &mut split.pieces[piece];
                piece.entrances.extend((!piece.blocks.contains(&from)).then_some(target as u32));
            }
        }
        split
    }

    pub fn piece_of(&self, block: usize) -> usize {
        self.pieces.partition_point(|piece| piece.blocks.end <= block)
    }
}

fn count(inputs: &[Expr]) -> u64 {
    let mut nodes = 1;
    inputs.iter().for_each(|input| input.visit(&mut |_| nodes += 1));
    nodes
}

/// Aliases with the same room in the frame are never needed at once, so they have the same room here too.
fn share_addresses(function: &Function, types: &Types) -> (Vec<Option<u32>>, u32) {
    let (mut bound_in, mut is_used_elsewhere) =
        (vec![usize::MAX; function.locals.len()], vec![false; function.locals.len()]);
    for (index, block) in function.blocks.iter().enumerate() {
        block.steps.iter().filter_map(|step| step.result).for_each(|local| bound_in[local.0 as usize] = index);
        for input in block.steps.iter().flat_map(|step| &step.args).chain(block.exit.input()) {
            input.visit(&mut |node| {
                if let Op::Local(local) = node.kind {
                    is_used_elsewhere[local.0 as usize] |= bound_in[local.0 as usize] != index;
                }
            });
        }
    }
    let mut rooms = HashMap::new();
    let addresses =
        function.locals.iter().zip(is_used_elsewhere).enumerate().map(|(index, (local, is_used_elsewhere))| {
            let key = match local.kind {
                LocalKind::Alias if is_used_elsewhere => (None, local.offset),
                LocalKind::Ref => (Some(index), 0),
                LocalKind::Param { .. } if types.is_aggregate(local.ty) => (Some(index), 0),
                _ => return None,
            };
            let next = RESULT_BYTES + 8 * rooms.len() as u32;
            Some(*rooms.entry(key).or_insert(next))
        });
    (addresses.collect(), RESULT_BYTES + 8 * rooms.len() as u32)
}
