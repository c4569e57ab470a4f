//! Placing a tree with each parent over its children, and a scene as columns in which a run of nodes touches.

use super::layout::{Cell, GAP};
use super::shape::{Form, Shape};
use crate::digraph::walk;

/// The top left corner of each cell of a lane. `goes_straight_on` says whether a cell's first pin has just its first wire.
pub(super) fn hang(
    cells: &[Cell],
    shapes: &[Shape],
    successors: &[Vec<usize>],
    goes_straight_on: impl Fn(usize) -> bool,
) -> Vec<(i64, i64)> {
    let shape = |cell: usize| &shapes[cells[cell].members[0].0];
    let is_tree = shape(0).form == Form::Tree;
    let backwards: Vec<Vec<usize>> = successors.iter().map(|next| next.iter().rev().copied().collect()).collect();
    let order: Vec<usize> = walk(&backwards).postorder.into_iter().rev().collect();
    let mut wires_in = vec![0; cells.len()];
    successors.iter().flatten().for_each(|&next| wires_in[next] += 1);

    // Each cell goes in the column of the first that leads to it, and below all that do.
    let (mut children, mut tops) = (vec![Vec::new(); cells.len()], vec![0; cells.len()]);
    let (mut has_parent, mut is_placed) = (vec![false; cells.len()], vec![false; cells.len()]);
    for &cell in &order {
        is_placed[cell] = true;
        for &next in successors[cell].iter().filter(|&&next| !is_placed[next]) {
            let is_alone = successors[cell][0] == next && goes_straight_on(cell) && wires_in[next] == 1;
            let has_one_foot = shape(cell).pins(true, true).next().is_some_and(|port| port.pin == "next");
            let touches = !is_tree && is_alone && has_one_foot && cells[cell].height == shape(cell).height;
            tops[next] = tops[next].max(tops[cell] + cells[cell].height + if touches { 0 } else { GAP + GAP / 4 });
            if !std::mem::replace(&mut has_parent[next], true) {
                children[cell].push(next);
            }
        }
    }

    // How far each cell's column reaches to the left and right of its spine, and where that is from its parent's.
    let spine = |cell: usize| cells[cell].members[0].1 + if is_tree { shape(cell).width / 2 } else { 0 };
    let (mut reaches, mut spines) = (vec![(0, 0); cells.len()], vec![0; cells.len()]);
    for &cell in order.iter().rev() {
        let mut right = None;
        for &child in &children[cell] {
            spines[child] = right.map_or(0, |right| right + GAP / 2 + reaches[child].0);
            right = Some(spines[child] + reaches[child].1);
        }
        let middle = children[cell].last().filter(|_| is_tree).map_or(0, |&last| spines[last] / 2);
        reaches[cell] = (spine(cell), cells[cell].width - spine(cell));
        for &child in &children[cell] {
            spines[child] -= middle;
            let (left, right) = (reaches[child].0 - spines[child], reaches[child].1 + spines[child]);
            reaches[cell] = (reaches[cell].0.max(left), reaches[cell].1.max(right));
        }
    }
    spines[0] = reaches[0].0;
    for &cell in &order {
        children[cell].iter().for_each(|&child| spines[child] += spines[cell]);
    }
    (0..cells.len()).map(|cell| (spines[cell] - spine(cell), tops[cell])).collect()
}
