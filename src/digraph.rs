//! Depth-first walks and dominators, with no recursion and in near-linear time whatever the shape of the flow.
//!
//! The iterative algorithm that libraries offer is quadratic on a long `else if`, so this is Lengauer and Tarjan's.

use std::collections::HashSet;

const NONE: usize = usize::MAX;
/// How often a value's life is stretched over a cycle before it is simply kept to the end.
const MAX_STRETCHES: usize = 16;

/// A depth-first walk from vertex 0, which must reach every vertex.
pub(crate) struct Walk {
    preorder: Vec<usize>,
    parents: Vec<usize>,
    pub postorder: Vec<usize>,
    /// Each edge that leads to a vertex that the walk had not yet left.
    pub back_edges: HashSet<(usize, usize)>,
}

pub(crate) fn walk(successors: &[Vec<usize>]) -> Walk {
    let mut walk = Walk {
        preorder: vec![0],
        parents: vec![NONE; successors.len()],
        postorder: Vec::new(),
        back_edges: HashSet::new(),
    };
    let (mut path, mut is_open) = (vec![(0, successors[0].iter())], vec![None; successors.len()]);
    is_open[0] = Some(true);
    while let Some((vertex, rest)) = path.last_mut() {
        let vertex = *vertex;
        match rest.next().map(|&next| (next, is_open[next])) {
            Some((next, None)) => {
                (is_open[next], walk.parents[next]) = (Some(true), vertex);
                walk.preorder.push(next);
                path.push((next, successors[next].iter()));
            }
            Some((next, Some(true))) => _ = walk.back_edges.insert((vertex, next)),
            Some(_) => {}
            None => {
                is_open[vertex] = Some(false);
                walk.postorder.push(vertex);
                path.pop();
            }
        }
    }
    walk
}

#[derive(Default)]
pub(crate) struct Dominators {
    /// The last vertex that every way to each vertex passes. That of vertex 0 is itself.
    pub nearest: Vec<usize>,
    /// Numbered so that each vertex's range holds those of the vertices that it dominates.
    ranges: Vec<std::ops::Range<usize>>,
}

impl Dominators {
    pub fn new(successors: &[Vec<usize>], walk: &Walk) -> Dominators {
        let nearest = nearest_dominators(successors, walk);
        let mut sizes = vec![1; nearest.len()];
        walk.preorder[1..].iter().rev().for_each(|&vertex| sizes[nearest[vertex]] += sizes[vertex]);
        let (mut ranges, mut next_free) = (vec![0..sizes[0]; nearest.len()], vec![1; nearest.len()]);
        for &vertex in &walk.preorder[1..] {
            let start = next_free[nearest[vertex]];
            (ranges[vertex], next_free[vertex]) = (start..start + sizes[vertex], start + 1);
            next_free[nearest[vertex]] += sizes[vertex];
        }
        Dominators { nearest, ranges }
    }

    /// The numbers of a vertex and of those that it dominates. Its own is the first.
    pub fn range(&self, vertex: usize) -> std::ops::Range<usize> {
        self.ranges[vertex].clone()
    }

    /// Whether every way to `later` passes `earlier`, or they are the same.
    pub fn dominates(&self, earlier: usize, later: usize) -> bool {
        self.ranges[earlier].contains(&self.ranges[later].start)
    }
}

/// For flow that is laid out in reverse postorder: a tree of maxima over the last position that leads to each position.
pub(crate) struct Returns(Vec<u32>);

impl Returns {
    /// Each edge leads from one position to another.
    pub fn new(count: usize, edges: impl Iterator<Item = (u32, u32)>) -> Returns {
        let mut tree = vec![0; 2 * count];
        edges.for_each(|(from, to)| tree[count + to as usize] = from.max(tree[count + to as usize]));
        (1..count).rev().for_each(|parent| tree[parent] = tree[2 * parent].max(tree[2 * parent + 1]));
        Returns(tree)
    }

    /// For a value that is made at `first` and last read at `last`, the last position with a read still to come.
    pub fn stretched(&self, first: u32, mut last: u32) -> u32 {
        for _ in 0..MAX_STRETCHES {
            let latest = self.greatest(first as usize + 1..(last as usize + 1).min(self.0.len() / 2));
            if latest <= last {
                return last;
            }
            last = latest;
        }
        u32::MAX
    }

    fn greatest(&self, range: std::ops::Range<usize>) -> u32 {
        let (mut low, mut high, mut greatest) = (range.start + self.0.len() / 2, range.end + self.0.len() / 2, 0);
        while low < high {
            let edges = [(low % 2 == 1).then(|| self.0[low]), (high % 2 == 1).then(|| self.0[high - 1])];
            greatest = edges.into_iter().flatten().fold(greatest, u32::max);
            (low, high) = (low.div_ceil(2), high / 2);
        }
        greatest
    }
}

fn nearest_dominators(successors: &[Vec<usize>], walk: &Walk) -> Vec<usize> {
    let count = successors.len();
    let (mut semi, mut predecessors) = (vec![0; count], vec![Vec::new(); count]);
    for (number, &vertex) in walk.preorder.iter().enumerate() {
        semi[vertex] = number;
        successors[vertex].iter().for_each(|&next| predecessors[next].push(vertex));
    }
    let mut forest = Forest { ancestors: vec![NONE; count], best: (0..count).collect() };
    let (mut nearest, mut waiting) = (vec![0; count], vec![Vec::new(); count]);
    for &vertex in walk.preorder[1..].iter().rev() {
        for &before in &predecessors[vertex] {
            semi[vertex] = semi[vertex].min(semi[forest.least_above(before, &semi)]);
        }
        let parent = walk.parents[vertex];
        waiting[walk.preorder[semi[vertex]]].push(vertex);
        forest.ancestors[vertex] = parent;
        for other in std::mem::take(&mut waiting[parent]) {
            let least = forest.least_above(other, &semi);
            nearest[other] = if semi[least] < semi[other] { least } else { parent };
        }
    }
    for &vertex in &walk.preorder[1..] {
        if nearest[vertex] != walk.preorder[semi[vertex]] {
            nearest[vertex] = nearest[nearest[vertex]];
        }
    }
    nearest
}

struct Forest {
    ancestors: Vec<usize>,
    best: Vec<usize>,
}

impl Forest {
    /// The vertex with the least semidominator on the way up from this one, which is shortened meanwhile.
    fn least_above(&mut self, vertex: usize, semi: &[usize]) -> usize {
        let (mut chain, mut at) = (Vec::new(), vertex);
        while self.ancestors[at] != NONE && self.ancestors[self.ancestors[at]] != NONE {
            chain.push(at);
            at = self.ancestors[at];
        }
        for &below in chain.iter().rev() {
            let above = self.ancestors[below];
            if semi[self.best[above]] < semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
        self.best[vertex]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_vertex_dominates_those_that_cannot_be_reached_without_it(
            parents in prop::collection::vec(any::<prop::sample::Index>(), 0..14),
            edges in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 0..20),
        ) {
            let count = parents.len() + 1;
            let mut successors = vec![Vec::new(); count];
            edges.iter().for_each(|[from, to]| successors[from.index(count)].push(to.index(count)));
            parents.iter().zip(1..).for_each(|(parent, vertex)| successors[parent.index(vertex)].push(vertex));
            let dominators = Dominators::new(&successors, &walk(&successors));
            for removed in 0..count {
                let (mut reached, mut pending) = (vec![false; count], vec![0]);
                while let Some(vertex) = pending.pop() {
                    if vertex != removed && !std::mem::replace(&mut reached[vertex], true) {
                        pending.extend(&successors[vertex]);
                    }
                }
                let dominated: Vec<bool> = (0..count).map(|vertex| !dominators.dominates(removed, vertex)).collect();
                prop_assert_eq!(dominated, reached);
            }
        }
    }
}
