//! Numbering the nodes of a handler's trees, each use of a subtree apart, so that a host can be shown them.

use super::Lowering;
use super::machine::Machine;
use crate::ir::{Action, Exit, Function, Step, TreeStep};
use crate::link::identity::hash;
use crate::source::{Origin, Sources};
use cuewire_runtime::TreeStatus;
use cuewire_runtime::internal::manifest::TreeNode;

const MAX_LABEL_CHARS: usize = 60;

struct Found {
    parent: Option<u32>,
    step: TreeStep,
    origin: Origin,
}

impl Lowering<'_> {
    /// Turns the steps that begin and end nodes into those that trace them.
    pub(super) fn number_tree_nodes(&mut self, handler: &mut Function) {
        let (found, first) = (find_nodes(handler), self.program.scripts[self.script as usize].tree_nodes.len() as u32);
        if found.is_empty() {
            return;
        }
        let (order, mut numbers) = (in_preorder(&found), vec![0; found.len()]);
        order.iter().zip(first..).for_each(|(&node, number)| numbers[node] = number);
        let trees = &mut self.program.manifest.scripts[self.script as usize].trees;
        for Found { parent, step, origin } in order.into_iter().map(|node| &found[node]) {
            let (parent, label) = (parent.map(|parent| numbers[parent as usize]), label(self.sources, *step, *origin));
            trees.shape = hash(&(trees.shape, parent, &label));
            trees.nodes.push(TreeNode { parent, label, site: 0, waits: Vec::new() });
            self.program.scripts[self.script as usize].tree_nodes.push((*origin, handler.embed_path));
        }
        for block in &mut handler.blocks {
            for step in &mut block.steps {
                if let Action::Trace(node, _) = &mut step.kind {
                    *node = numbers[*node as usize];
                }
            }
            if let Exit::Timed(timed) = &mut block.exit {
                timed.tree_node = timed.tree_node.map(|node| numbers[node as usize]);
            }
        }
    }

    pub(super) fn note_tree_waits(&mut self, machine: &Machine<'_>) {
        for (wait, node) in machine.waits.iter().filter_map(|&wait| Some((wait, machine.exit_of(wait).tree_node?))) {
            let point = [self.offset_of(&machine.slot_of(wait).point), machine.waiting_at(wait)];
            self.program.manifest.scripts[self.script as usize].trees.nodes[node as usize].waits.push(point);
        }
    }
}

/// Nodes nest along the flow, so every way to a block is in the same one.
fn find_nodes(handler: &mut Function) -> Vec<Found> {
    let (mut found, mut entered) = (Vec::<Found>::new(), vec![None; handler.blocks.len()]);
    for index in 0..handler.blocks.len() {
        let (block, mut marks) = (&mut handler.blocks[index], Vec::new());
        let (mut current, had_steps): (Option<u32>, _) = (entered[index], !block.steps.is_empty());
        for step in &mut block.steps {
            marks.append(&mut step.marks);
            if !matches!(step.kind, Action::Tree(TreeStep::Tree | TreeStep::Node { .. })) {
                step.marks = std::mem::take(&mut marks);
            }
        }
        block.marks.splice(..0, marks);
        block.steps.retain_mut(|step: &mut Step| match (&step.kind, current) {
            (&Action::Tree(TreeStep::End { has_succeeded }), Some(node)) => {
                step.kind = Action::Trace(node, if has_succeeded { TreeStatus::Succeeded } else { TreeStatus::Failed });
                current = found[node as usize].parent;
                true
            }
            (&Action::Tree(begins), parent) => {
                current = Some(found.len() as u32);
                found.push(Found { parent, step: begins, origin: step.origin });
                false
            }
            _ => true,
        });
        if let Exit::Timed(timed) = &mut block.exit {
            timed.tree_node = current;
        }
        current.into_iter().flat_map(|_| block.exit.targets()).for_each(|next| entered[next.0 as usize] = current);
        // A node that starts with a loop has its mark in the loop, since its block is now skipped.
        if let (Exit::Jump(next), true) = (&block.exit, had_steps && block.steps.is_empty()) {
            let (next, marks) = (*next, std::mem::take(&mut block.marks));
            handler.block_mut(next).mark_start(marks);
        }
    }
    found
}

fn in_preorder(found: &[Found]) -> Vec<usize> {
    let (mut children, mut order) = (vec![Vec::new(); found.len() + 1], Vec::new());
    (0..found.len()).for_each(|node| children[found[node].parent.map_or(0, |parent| parent as usize + 1)].push(node));
    let position = |&node: &usize| if let TreeStep::Node { position } = found[node].step { position } else { 0 };
    children.iter_mut().for_each(|siblings| siblings.sort_by_key(position));
    let mut pending: Vec<usize> = children[0].iter().rev().copied().collect();
    while let Some(node) = pending.pop() {
        order.push(node);
        pending.extend(children[node + 1].iter().rev());
    }
    order
}

fn label(sources: &Sources, step: TreeStep, origin: Origin) -> String {
    if let Some(blamed) = sources.blamed(origin) {
        return blamed.document.title(blamed.node).unwrap_or_default();
    }
    let words = (step == TreeStep::Tree).then_some("tree").into_iter().chain(sources.text(origin).split_whitespace());
    let mut text = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).filter(|next| !next.is_control());
    let start: String = text.by_ref().take(MAX_LABEL_CHARS).collect();
    if text.next().is_some() { start + "…" } else { start }
}
