//! Showing a host the nodes of running behaviour trees. Only the JIT's and the interpreter's programs list them.

use crate::fault::Place;
use crate::program::abi::Ctx;
use crate::program::manifest::Trees;
use crate::run::services::world_of;
use crate::stage::Stage;
use crate::value::{Instance, Object};
use std::fmt;

/// What last came of a node. `Display` gives it in words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum TreeStatus {
    /// It has not been ticked since tracing began.
    #[default]
    Idle,
    /// It goes on at the next tick.
    Running,
    /// It ended well.
    Succeeded,
    /// It ended badly.
    Failed,
    /// It was running, and was stopped from above.
    Halted,
}

/// One node of a tree that an instance can run. Each use of a subtree has nodes of its own.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TreeNode<'a> {
    /// The script of its instance.
    pub script: &'a str,
    /// Its instance.
    pub instance: Instance,
    /// That instance's `self`.
    pub object: Object,
    /// How many nodes are above it. A tree is a node above its top one.
    pub depth: u32,
    /// Such as `tree Guard`, `sequence` or `do flee(self)`.
    pub label: &'a str,
    /// Where it is written.
    pub place: Place<'a>,
    /// Its last result. Only `Running` is known without [`Stage::trace_trees`].
    pub status: TreeStatus,
    /// Since it was last ticked; 0 if it is running or idle.
    pub frames_ago: u64,
}

/// By the slot of an instance.
type Records = Vec<Record>;

#[derive(Default)]
struct Record {
    /// The instance, and the shape of its trees, which a reload may change.
    owner: Option<(Instance, u64)>,
    /// By node, with the frame.
    results: Vec<(TreeStatus, u64)>,
}

impl TreeStatus {
    pub(crate) fn word(self) -> &'static str {
        ["idle", "running", "succeeded", "failed", "halted"][self as usize]
    }
}

impl fmt::Display for TreeStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.word())
    }
}

impl Stage {
    /// Starts to keep the last result of each tree node, or stops and forgets them. Frames allocate while it is on.
    pub fn trace_trees(&self, is_on: bool) {
        if is_on != self.trace_tree.get().is_some() {
            self.trace_tree.set(is_on.then_some(record));
            // A tree that is traced never rests.
            self.turns.wake_all();
            self.tree_records.replace(is_on.then(|| Box::new(Records::new()) as _));
            self.catalog().loaded().for_each(|library| library.context.get().trace_tree.set(self.trace_tree.get()));
        }
    }

    /// Shows `visit` each node of each instance's trees, by instance in spawn order, and each before those below it.
    ///
    /// So those that are running are a stack, from the outermost tree down. A built library shows none.
    pub fn for_each_tree_node(&self, mut visit: impl FnMut(&TreeNode<'_>)) {
        let catalog = self.catalog();
        for index in self.instances.started_in_order() {
            let ((library, script), mut depths) = (self.script_of(&catalog, index), Vec::new());
            let (instance, object) = (self.instances.handle(index), self.self_of(index));
            for (node, (status, frame)) in script.trees.nodes.iter().zip(self.results_of(&script.trees, index)) {
                let depth = *depths.push_mut(node.parent.map_or(0, |parent| depths[parent as usize] + 1));
                let (label, place) = (&node.label, library.manifest().place(node.site));
                let frames_ago = self.frame.get() - frame;
                visit(&TreeNode { script: &script.name, instance, object, depth, label, place, status, frames_ago });
            }
        }
    }

    /// What is running is read from the instance, so that it is right after a reload or a restored snapshot too.
    fn results_of(&self, trees: &Trees, index: u32) -> Vec<(TreeStatus, u64)> {
        let (records, now) = (self.tree_records.borrow(), self.frame.get());
        let record = records.as_ref().and_then(|records| records.downcast_ref::<Records>()?.get(index as usize));
        let record = record.filter(|record| record.owner == Some((self.instances.handle(index), trees.shape)));
        let result = |node: usize| match record.map(|record| record.results[node]).filter(|&(_, frame)| frame <= now) {
            None | Some((TreeStatus::Idle, _)) => (TreeStatus::Idle, now),
            Some((TreeStatus::Running, frame)) => (TreeStatus::Halted, frame),
            Some(result) => result,
        };
        let (mut results, data) =
            (Vec::from_iter((0..trees.nodes.len()).map(result)), self.instances.slots[index].data.get());
        for (number, node) in trees.nodes.iter().enumerate().rev() {
            if node.waits.iter().any(|&[offset, point]| self.heap.bytes.u32(data + offset) == point) {
                results[number] = (TreeStatus::Running, now);
            }
            if let (Some(parent), (TreeStatus::Running, _)) = (node.parent, results[number]) {
                results[parent as usize] = (TreeStatus::Running, now);
            }
        }
        results
    }
}

extern "C" fn record(context: Ctx, instance: *mut u8, node: u32, status: TreeStatus) {
    let (stage, _) = world_of(context);
    let (index, catalog, mut records) = (stage.slot_at(instance), stage.catalog(), stage.tree_records.borrow_mut());
    let Some(records) = records.as_mut().and_then(|records| records.downcast_mut::<Records>()) else { return };
    records.resize_with(records.len().max(index as usize + 1), Record::default);
    let (record, trees) = (&mut records[index as usize], &stage.script_of(&catalog, index).1.trees);
    let owner = Some((stage.instances.handle(index), trees.shape));
    if record.owner != owner {
        *record = Record { owner, results: vec![Default::default(); trees.nodes.len()] };
    }
    let above = |&node: &u32| trees.nodes[node as usize].parent.filter(|_| status == TreeStatus::Running);
    std::iter::successors(Some(node), above)
        .for_each(|node| record.results[node as usize] = (status, stage.frame.get()));
}
