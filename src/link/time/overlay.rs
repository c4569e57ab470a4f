//! The room that the states of a script share, since the handlers of only one of them can be waiting.

use super::Lowering;
use cuewire_runtime::internal::manifest::Awaited;
use std::collections::HashMap;

/// Offsets in it count from its own start until it is placed. Resume points stay outside, since the runtime reads them.
#[derive(Default)]
pub(super) struct Overlay {
    /// The state whose handler is being lowered.
    state: u32,
    /// By state.
    sizes: HashMap<u32, u64>,
    align: u32,
    /// The script's members and waiters that have offsets in it.
    pub members: Vec<usize>,
    pub waiters: Vec<usize>,
}

impl Overlay {
    pub fn for_state(self, state: u32) -> Overlay {
        Overlay { state, ..self }
    }
}

impl Lowering<'_> {
    /// Room for what a handler keeps only while it runs or waits.
    pub(super) fn reserve_for_handler(&mut self, size: u64, align: u32) -> u64 {
        let Some(overlay) = &mut self.overlay else { return self.reserve(size, align) };
        let used = overlay.sizes.entry(overlay.state).or_default();
        let offset = used.next_multiple_of(align.into());
        (*used, overlay.align) = (offset.saturating_add(size).min(u64::MAX / 2), overlay.align.max(align));
        offset
    }

    /// An offset that wraps is in an instance that is too large, and is refused.
    pub(super) fn place_overlay(&mut self, overlay: &Overlay) {
        let start = self.reserve(overlay.sizes.values().copied().max().unwrap_or(0), overlay.align.max(1)) as u32;
        let shift = |offset: &mut u32| *offset = offset.wrapping_add(start);
        overlay.members.iter().for_each(|&member| shift(&mut self.members()[member].offset));
        for &waiter in &overlay.waiters {
            for (_, awaited) in &mut self.program.scripts[self.script as usize].waiters[waiter].waits {
                match awaited {
                    Awaited::Frame { deadline } | Awaited::Time { deadline } => shift(deadline),
                    Awaited::Action { record, result, .. } => [record, result].into_iter().for_each(shift),
                    Awaited::Condition | Awaited::Event(_) | Awaited::Signal(_) | Awaited::Tree(_) => {}
                }
            }
        }
    }
}
