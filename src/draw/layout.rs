//! Placing nodes to be read from left to right, and trees and scenes downwards, in linear time.
//!
//! Each declaration starts a lane. Flow runs along a row, and a second way out drops to a row below. The data nodes
//! that a node needs hang as a tree below the wire that leads to it.

use super::Declarations;
use super::downward::hang;
use super::shape::{Area, Form, HEADER, ROW, Shape, shapes};
use crate::digraph::walk;
use crate::document::Document;
use crate::nodes::{Role, Wiring};
use std::collections::{BTreeSet, HashMap};

pub(super) const GAP: i64 = 40;
const SMALL_GAP: i64 = 12;
/// Declarations with no flow stand side by side up to this width.
const SHELF_WIDTH: i64 = 1200;
/// How many rows are searched for a free one before a new one is added.
const MAX_ROWS_TRIED: usize = 32;

struct Layout<'a> {
    wiring: &'a Wiring<'a>,
    shapes: &'a [Shape],
    is_taken: Vec<bool>,
    areas: Vec<Area>,
    /// The next free place on the current shelf, and the bottom of all that is placed.
    cursor: (i64, i64),
    bottom: i64,
    /// The comment that goes round each node that has one, and round the latest declaration.
    group_of: HashMap<usize, usize>,
    group: Option<usize>,
}

/// A node with its data nodes, each placed from the top left corner of them all.
pub(super) struct Cell {
    pub members: Vec<(usize, i64, i64)>,
    pub width: i64,
    pub height: i64,
}

/// Gives every node a new position. A group comment goes round the nodes that it held.
pub(crate) fn lay_out(document: &mut Document, declared: &Declarations) {
    let wiring = Wiring::new(document);
    let shapes = shapes(&wiring, declared);
    let old = stored_areas(&wiring, &shapes);
    let (comments, others): (Vec<usize>, Vec<usize>) =
        (0..old.len()).partition(|&node| wiring.nodes[node].is("comment"));
    let held = |comment: usize| {
        let is_held = |node: &usize| old[comment].zip(old[*node]).is_some_and(|(group, area)| group.holds(&area));
        Vec::from_iter(others.iter().copied().filter(is_held))
    };
    let groups = Vec::from_iter(comments.into_iter().map(|comment| (comment, held(comment))));
    let group_of = groups.iter().flat_map(|(comment, nodes)| nodes.iter().map(|&node| (node, *comment))).collect();
    let mut new = fresh_areas(&wiring, &shapes, group_of);
    for (comment, nodes) in groups {
        if let Some(around) = Area::around(nodes.into_iter().map(|node| new[node]), GAP / 2) {
            let heading = shapes[comment].height;
            new[comment] = Area { y: around.y - heading, height: around.height + heading, ..around };
        }
    }
    let places: Vec<(String, bool)> = wiring.nodes.iter().map(|node| (node.id.into(), node.is("comment"))).collect();
    for ((id, has_size), Area { x, y, width, height }) in places.into_iter().zip(new) {
        let numbers =
            [("x", x), ("y", y), ("width", width), ("height", height)].into_iter().take(if has_size { 4 } else { 2 });
        document.layout.entry(id).or_default().extend(numbers.map(|(key, number)| (key.into(), number.into())));
    }
}

/// Gives some nodes the positions that they would have among each other in a fresh layout; or with none given, all.
/// They start where they did, or else below all the others.
pub(crate) fn lay_out_part(document: &mut Document, declared: &Declarations, ids: &[String], goes_below: bool) {
    if ids.is_empty() {
        return lay_out(document, declared);
    }
    let wiring = Wiring::new(document);
    let shapes = shapes(&wiring, declared);
    let (old, new) = (stored_areas(&wiring, &shapes), fresh_areas(&wiring, &shapes, HashMap::new()));
    let part = BTreeSet::from_iter(
        ids.iter().filter_map(|id| wiring.number(id)).filter(|&node| !wiring.nodes[node].is("comment")),
    );
    let around = |is_in_part: bool| {
        Area::around((0..old.len()).filter(|node| part.contains(node) == is_in_part).filter_map(|node| old[node]), 0)
    };
    let below = around(false).map(|rest| Area { y: rest.y + rest.height + 2 * GAP, ..rest });
    let to = around(true).filter(|_| !goes_below).or(below).unwrap_or_default();
    let from = Area::around(part.iter().map(|&node| new[node]), 0).unwrap_or_default();
    let place =
        |&node: &usize| (wiring.nodes[node].id.to_owned(), new[node].x - from.x + to.x, new[node].y - from.y + to.y);
    for (id, x, y) in Vec::from_iter(part.iter().map(place)) {
        document.layout.entry(id).or_default().extend([("x".into(), x.into()), ("y".into(), y.into())]);
    }
}

/// Where the document puts its nodes. Any that it gives no position go below the rest.
pub(crate) fn areas(wiring: &Wiring<'_>, shapes: &[Shape]) -> Vec<Area> {
    let stored = stored_areas(wiring, shapes);
    let below = Area::around(stored.iter().flatten().copied(), GAP).map_or(0, |all| all.y + all.height);
    let fresh = fresh_areas(wiring, shapes, HashMap::new()).into_iter().map(|area| Area { y: area.y + below, ..area });
    stored.into_iter().zip(fresh).map(|(stored, fresh)| stored.unwrap_or(fresh)).collect()
}

fn stored_areas(wiring: &Wiring<'_>, shapes: &[Shape]) -> Vec<Option<Area>> {
    wiring
        .nodes
        .iter()
        .zip(shapes)
        .map(|(node, shape)| Area::of(wiring.document.layout.get(node.id), shape, node))
        .collect()
}

fn fresh_areas<'a>(wiring: &'a Wiring<'a>, shapes: &'a [Shape], group_of: HashMap<usize, usize>) -> Vec<Area> {
    let (nodes, scopes) = (&wiring.nodes, wiring.declarations());
    let areas = vec![Area::default(); nodes.len()];
    let mut layout = Layout {
        wiring,
        shapes,
        is_taken: vec![false; nodes.len()],
        areas,
        cursor: (0, 0),
        bottom: -GAP,
        group_of,
        group: None,
    };
    for &declaration in scopes.get(&None).into_iter().flatten() {
        if nodes[declaration].is("script") {
            layout.start_shelf(0, 2 * GAP);
            layout.place(declaration, 0);
            layout.start_shelf(GAP, GAP / 2);
            let mut members = scopes.get(&Some(declaration)).cloned().unwrap_or_default();
            members.sort_by_key(|&member| !matches!(nodes[member].type_name(), "param" | "var" | "const"));
            for member in members {
                let handlers = scopes.get(&Some(member)).into_iter().flatten();
                nodes[member].is("state").then(|| layout.start_shelf(GAP, GAP));
                layout.place(member, GAP);
                handlers.for_each(|&handler| {
                    layout.start_shelf(2 * GAP, GAP / 2);
                    layout.place(handler, 2 * GAP);
                });
            }
            layout.start_shelf(0, 2 * GAP);
        } else {
            layout.place(declaration, 0);
        }
    }
    // What no declaration leads to: the starts of flow first, then the ends of data, then what is in cycles.
    let is_first = |node: &usize| nodes[*node].entrances.is_empty() && !nodes[*node].exits.is_empty();
    let is_last = |node: &usize| nodes[*node].outputs.is_empty();
    let all = 0..nodes.len();
    all.clone().filter(is_first).chain(all.clone().filter(is_last)).chain(all).for_each(|node| layout.place(node, 0));
    layout.areas
}

impl Layout<'_> {
    fn start_shelf(&mut self, indent: i64, gap: i64) {
        self.cursor = (indent, (self.bottom + gap).max(0));
    }

    fn place(&mut self, root: usize, indent: i64) {
        if self.is_taken[root] {
            return;
        }
        let group = self.group_of.get(&root).copied();
        if std::mem::replace(&mut self.group, group) != group {
            self.start_shelf(indent, 2 * GAP + group.map_or(0, |comment| self.shapes[comment].height));
        }
        let (nodes, successors) = self.take_flow_from(root);
        let cells: Vec<Cell> = nodes.iter().map(|&node| self.take_cell(node)).collect();
        let is_lane = !self.wiring.nodes[root].exits.is_empty();
        if self.cursor.0 > indent && (is_lane || self.cursor.0 + cells[0].width > SHELF_WIDTH) {
            self.start_shelf(indent, GAP);
        }
        let goes_straight_on =
            |stop: usize| self.first_exit_leads_to(nodes[stop]).is_some_and(|next| next == nodes[successors[stop][0]]);
        let places = match self.shapes[root].form {
            Form::Across => arrange(&cells, &successors, goes_straight_on),
            _ => hang(&cells, self.shapes, &successors, goes_straight_on),
        };
        let (left, top) = self.cursor;
        for (cell, (x, y)) in cells.iter().zip(places) {
            for &(node, across, down) in &cell.members {
                let Shape { width, height, .. } = self.shapes[node];
                self.areas[node] = Area { x: left + x + across, y: top + y + down, width, height };
            }
            self.bottom = self.bottom.max(top + y + cell.height);
        }
        self.cursor.0 += cells[0].width + GAP / 2;
        if is_lane {
            self.start_shelf(indent, GAP);
        }
    }

    fn first_exit_leads_to(&self, node: usize) -> Option<usize> {
        let mut targets = self.wiring.nodes[node].targets(&self.shapes[node].pins(true, true).next()?.pin);
        targets.next().filter(|_| targets.next().is_none()).map(|end| end.node)
    }

    /// The free nodes that flow leads to from a root, and by their positions in that list, the wires between them.
    fn take_flow_from(&mut self, root: usize) -> (Vec<usize>, Vec<Vec<usize>>) {
        let (mut nodes, mut numbers, mut successors) = (vec![root], HashMap::from([(root, 0)]), Vec::new());
        self.is_taken[root] = true;
        while let Some(&node) = nodes.get(successors.len()) {
            let exits = self.shapes[node].pins(true, true);
            let mut next = Vec::new();
            for target in exits.flat_map(|port| self.wiring.nodes[node].targets(&port.pin)).map(|end| end.node) {
                if !std::mem::replace(&mut self.is_taken[target], true) {
                    numbers.insert(target, nodes.len());
                    nodes.push(target);
                }
                next.extend(numbers.get(&target));
            }
            successors.push(next);
        }
        (nodes, successors)
    }

    fn take_cell(&mut self, root: usize) -> Cell {
        // Each member with its parent, parents first.
        let (mut members, mut next) = (vec![(root, 0)], 0);
        while let Some(&(node, _)) = members.get(next) {
            let inputs = self.shapes[node].pins(false, false);
            for source in inputs.filter_map(|port| self.wiring.nodes[node].source(&port.pin)).map(|end| end.node) {
                if self.wiring.nodes[source].role() == Some(Role::Data)
                    && !std::mem::replace(&mut self.is_taken[source], true)
                {
                    members.push((source, next));
                }
            }
            next += 1;
        }
        // Flow comes in at the top, from the header or the first rows of the node before.
        let is_entered_from_the_left =
            self.shapes[root].form == Form::Across && !self.wiring.nodes[root].entrances.is_empty();
        let below_flow = if is_entered_from_the_left { HEADER + 2 * ROW + 6 } else { HEADER };
        // The room that each member's inputs take, to its left.
        let mut inputs_room = vec![(0, -SMALL_GAP); members.len()];
        inputs_room[0].1 += if members.len() > 1 { below_flow } else { 0 };
        let room = |member: usize, inputs_room: &[(i64, i64)]| {
            let shape = &self.shapes[members[member].0];
            (inputs_room[member].0 + shape.width, inputs_room[member].1.max(shape.height))
        };
        for member in (1..members.len()).rev() {
            let ((width, height), parent) = (room(member, &inputs_room), members[member].1);
            inputs_room[parent] =
                (inputs_room[parent].0.max(width + GAP * 3 / 4), inputs_room[parent].1 + height + SMALL_GAP);
        }
        let (mut placed, mut next_free) = (vec![(root, inputs_room[0].0, 0)], vec![below_flow]);
        for (member, &(node, parent)) in members.iter().enumerate().skip(1) {
            let y = next_free[parent];
            placed.push((node, placed[parent].1 - GAP * 3 / 4 - self.shapes[node].width, y));
            next_free.push(y);
            next_free[parent] += room(member, &inputs_room).1 + SMALL_GAP;
        }
        let (width, height) = room(0, &inputs_room);
        Cell { members: placed, width, height }
    }
}

/// The top left corner of each cell of a lane. `stays_level` says whether a cell's first wire leaves by its top pin.
fn arrange(cells: &[Cell], successors: &[Vec<usize>], stays_level: impl Fn(usize) -> bool) -> Vec<(i64, i64)> {
    let backwards: Vec<Vec<usize>> = successors.iter().map(|next| next.iter().rev().copied().collect()).collect();
    // Each row's right end and height, and each cell's left end and row.
    let (mut rows, mut places) = (Vec::<(i64, i64)>::new(), vec![(0, 0); cells.len()]);
    let (mut before, mut next_row) = (vec![Vec::<usize>::new(); cells.len()], vec![0; cells.len()]);
    for cell in walk(&backwards).postorder.into_iter().rev() {
        let x = before[cell].iter().map(|&earlier| places[earlier].0 + cells[earlier].width + GAP).max().unwrap_or(0);
        let row = match before[cell][..] {
            [only] if successors[only][0] != cell || !stays_level(only) => {
                let mut tried = (next_row[only]..rows.len()).take(MAX_ROWS_TRIED);
                let free = tried.find(|&row| rows[row].0 <= x).unwrap_or(rows.len());
                next_row[only] = free + 1;
                free
            }
            ref merged => merged.iter().map(|&earlier| places[earlier].1).min().unwrap_or(0),
        };
        rows.resize(rows.len().max(row + 1), (0, 0));
        (places[cell], next_row[cell]) = ((x.max(rows[row].0), row), row + 1);
        rows[row] = (places[cell].0 + cells[cell].width + GAP, rows[row].1.max(cells[cell].height));
        for &next in &successors[cell] {
            if before[next].last() != Some(&cell) {
                before[next].push(cell);
            }
        }
    }
    let tops: Vec<i64> =
        rows.iter().scan(0, |top, &(_, height)| Some(std::mem::replace(top, *top + height + GAP * 3 / 4))).collect();
    places.into_iter().map(|(x, row)| (x, tops[row])).collect()
}
