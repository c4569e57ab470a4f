//! Which track or `defer` each block of a handler is in, and the *slot* that holds each track's resume point.
//!
//! Tracks that can run at once have different slots, and of those that are ready, the one in the lowest runs first. So a
//! track's slot is above those of the tracks that it starts, which follow one another in the order that they start in.

use crate::ir::{BlockId, Function, Timing};

pub(super) struct Regions {
    /// The first is the handler's own. Each comes after the one that starts it.
    pub all: Vec<Region>,
    /// The first stands for none.
    pub cleanups: Vec<Cleanup>,
    /// By block.
    pub places: Vec<Place>,
    pub slots: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Region {
    pub first: BlockId,
    /// The block that starts it, and that block's region.
    pub start: usize,
    pub outer: usize,
    pub depth: u32,
    /// The cleanup that ends it, if it is a `background` or a `defer` or a branch; or 0.
    pub cleanup: usize,
    pub is_defer: bool,
    /// The branch of a tree that it is, or else the innermost that it is in; or 0.
    pub branch: usize,
    /// A `defer` has that of its track.
    pub slot: u32,
    /// The lowest slot of the regions inside it, or else its own.
    pub first_slot: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cleanup {
    /// The first of its regions.
    pub region: usize,
    /// The cleanup before it in the same region, and in the same slot.
    pub before_in_region: usize,
    pub before_in_slot: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub region: usize,
    /// The latest of its region's cleanups.
    pub cleanup: usize,
    /// The block that ends in the `Until` or `Listen` that this one helps to decide.
    pub wait: usize,
}

impl Regions {
    pub fn of(handler: &Function) -> Regions {
        let root = Region {
            first: BlockId(0),
            start: 0,
            outer: 0,
            depth: 0,
            cleanup: 0,
            is_defer: false,
            branch: 0,
            slot: 0,
            first_slot: 0,
        };
        let places = vec![Place::default(); handler.blocks.len()];
        let mut regions = Regions { all: vec![root], cleanups: vec![Cleanup::default()], places, slots: 0 };
        for (index, block) in handler.blocks.iter().enumerate() {
            let mut place = regions.places[index];
            let started = block.exit.as_timed().map_or(&[][..], |timed| timed.regions());
            match block.exit.as_timed().map(|timed| &timed.kind) {
                Some(Timing::Until | Timing::Listen(_)) => place.wait = index,
                Some(Timing::Release) => place.cleanup = regions.cleanups[place.cleanup].before_in_region,
                Some(kind @ (Timing::Background | Timing::Defer | Timing::Branches(_))) => {
                    place.cleanup = regions.add_cleanup(place);
                    started.iter().for_each(|&first| regions.add(first, index, place.cleanup, kind));
                }
                Some(kind) => started.iter().for_each(|&first| regions.add(first, index, 0, kind)),
                None => {}
            }
            for next in block.exit.targets().into_iter().skip(started.len()).filter(|next| next.0 as usize > index) {
                regions.places[next.0 as usize] = place;
            }
        }
        regions.assign_slots();
        regions
    }

    pub fn of_block(&self, block: BlockId) -> &Region {
        &self.all[self.places[block.0 as usize].region]
    }

    pub fn slot_of(&self, block: usize) -> u32 {
        self.all[self.places[block].region].slot
    }

    pub fn branch_of(&self, block: usize) -> usize {
        self.all[self.places[block].region].branch
    }

    /// The branch at a position among those that are ticked from a block.
    pub fn ticked_from(&self, block: usize, position: u32) -> usize {
        self.cleanups[self.places[block].cleanup].region + position as usize
    }

    fn add_cleanup(&mut self, place: Place) -> usize {
        let own = self.all[place.region];
        let is_first_of_a_defer = own.is_defer && place.cleanup == 0;
        let before_in_slot =
            if is_first_of_a_defer { self.cleanups[own.cleanup].before_in_slot } else { place.cleanup };
        self.cleanups.push(Cleanup { region: self.all.len(), before_in_region: place.cleanup, before_in_slot });
        self.cleanups.len() - 1
    }

    fn add(&mut self, first: BlockId, start: usize, cleanup: usize, kind: &Timing) {
        let (outer, is_defer) = (self.places[start].region, *kind == Timing::Defer);
        let branch = if matches!(kind, Timing::Branches(_)) { self.all.len() } else { self.all[outer].branch };
        self.places[first.0 as usize] = Place { region: self.all.len(), ..Place::default() };
        self.all.push(Region {
            first,
            start,
            outer,
            depth: self.all[outer].depth + 1,
            cleanup,
            is_defer,
            branch,
            slot: 0,
            first_slot: 0,
        });
    }

    fn assign_slots(&mut self) {
        let count = self.all.len();
        let mut inner = vec![Vec::new(); count];
        (1..count).for_each(|region| inner[self.all[region].outer].push(region));
        // The slots that each region needs with those inside it, and the first of them among those of its outer region.
        let (mut widths, mut firsts, mut taken) = (vec![0; count], vec![0; count], vec![0; self.cleanups.len()]);
        for region in (0..count).rev() {
            let mut most = 0;
            for siblings in inner[region].chunk_by(|&a, &b| self.all[a].start == self.all[b].start) {
                let Region { start, cleanup, .. } = self.all[siblings[0]];
                let mut next = taken[self.places[start].cleanup];
                for &sibling in siblings {
                    firsts[sibling] = next;
                    next += widths[sibling];
                }
                if cleanup != 0 {
                    taken[cleanup] = next;
                }
                most = next.max(most);
            }
            widths[region] = most + u32::from(!self.all[region].is_defer);
        }
        for region in 0..count {
            let Region { outer, is_defer, .. } = self.all[region];
            firsts[region] += firsts[outer];
            self.all[region].first_slot = firsts[region];
            self.all[region].slot = if is_defer { self.all[outer].slot } else { firsts[region] + widths[region] - 1 };
        }
        self.slots = widths[0];
    }
}
