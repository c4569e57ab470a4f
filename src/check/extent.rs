//! What encloses the point being built, and leaving it: each `defer` and `background` on the way is released.

use super::body::Body;
use super::trees::Child;
use crate::ir::{BlockId, Exit, Timing};
use crate::source::Origin;
use std::collections::HashMap;

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// The latest `defer` or `background` of this region that is still to be released.
    pub cleanup: Option<u32>,
    pub region: Region,
    pub innermost_loop: Option<Loop>,
    /// Where wired flow goes when it stops.
    pub end: Option<Landing>,
    /// The outermost `together` or `race`, which signals belong to.
    pub signals: Option<usize>,
    pub child: Option<Child>,
}

/// A part of a body that flow cannot jump out of. The others than the root are known by their first blocks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Region {
    #[default]
    Root,
    Track(BlockId),
    Defer(BlockId),
    /// The flow that leads to a tree's node, and the body of a `do`.
    Child(BlockId),
    Do(BlockId),
}

/// A block to jump to, and the cleanup that is the latest there.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub block: BlockId,
    pub cleanup: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub next_pass: Landing,
    pub after: Landing,
    pub region: Region,
}

#[derive(Default)]
pub(super) struct Cleanups {
    /// For each, the one before it and where it was written.
    all: Vec<(Option<u32>, Origin)>,
    /// By a cleanup and a destination, the block that releases it on the way there.
    tails: HashMap<(u32, u32), BlockId>,
}

impl Region {
    pub fn noun(self) -> &'static str {
        match self {
            Region::Defer(_) => "a `defer`",
            Region::Child(_) => "its place in a tree",
            Region::Do(_) => "a `do`",
            _ => "a track",
        }
    }
}

impl Cleanups {
    pub fn releases(&self) -> u64 {
        self.tails.len() as u64
    }

    pub fn origin(&self, cleanup: u32) -> Origin {
        self.all[cleanup as usize].1
    }
}

impl Body {
    /// A new block, at the cleanup that is the latest now.
    pub fn new_landing(&mut self) -> Landing {
        Landing { block: self.new_block(), cleanup: self.extent.cleanup }
    }

    pub fn landing(&self, block: BlockId) -> Landing {
        Landing { block, cleanup: self.extent.cleanup }
    }

    pub fn add_cleanup(&mut self, origin: Origin) {
        self.cleanups.all.push((self.extent.cleanup, origin));
        self.extent.cleanup = Some(self.cleanups.all.len() as u32 - 1);
    }

    /// The exit from here to a landing of the same region.
    pub fn way_to(&mut self, landing: Landing) -> Exit {
        let (mut latest, mut next, mut missing) = (self.extent.cleanup, landing.block, Vec::new());
        while let Some(cleanup) = latest.filter(|_| latest != landing.cleanup) {
            if let Some(&tail) = self.cleanups.tails.get(&(cleanup, landing.block.0)) {
                next = tail;
                break;
            }
            missing.push(cleanup);
            latest = self.cleanups.all[cleanup as usize].0;
        }
        for cleanup in missing.into_iter().rev() {
            next = self.block_with(Timing::Release.exit(None, vec![next], self.cleanups.origin(cleanup)));
            self.cleanups.tails.insert((cleanup, landing.block.0), next);
        }
        Exit::Jump(next)
    }

    pub fn jump_to(&mut self, landing: Landing) {
        let exit = self.way_to(landing);
        self.leave_for_good(exit);
    }

    /// Goes on in an extent that encloses this one.
    pub fn return_to(&mut self, outer: Extent) {
        if self.extent.cleanup != outer.cleanup {
            let after = self.new_block();
            let exit = self.way_to(Landing { block: after, cleanup: outer.cleanup });
            self.leave(exit, after);
        }
        self.extent = outer;
    }
}
