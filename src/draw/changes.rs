//! One picture of two versions of a graph.

use super::Declarations;
use super::layout::lay_out;
use super::svg::{Marks, draw_marked};
use crate::document::{Change, Document, Edit, one_line};

const ADDED: &str = "#4ade80";
const REMOVED: &str = "#ff6b6b";
const CHANGED: &str = "#fbbf24";
const MOVED: &str = "#a5b4fc";
const LEGEND: [(&str, &str); 4] = [(ADDED, "added"), (REMOVED, "removed"), (CHANGED, "changed"), (MOVED, "moved")];

/// The later version, with what was removed put back. Unless moves are shown, it is laid out afresh if that needs room.
pub(crate) fn draw_changes(before: &Document, after: &Document, changes: &[Change<'_>]) -> String {
    let (mut both, mut marks) = (after.clone(), Marks { legend: &LEGEND, ..Marks::default() });
    for (id, node) in &before.nodes {
        both.nodes.entry(id.clone()).or_insert_with(|| node.clone());
        before
            .layout
            .get(id)
            .into_iter()
            .for_each(|place| _ = both.layout.entry(id.clone()).or_insert_with(|| place.clone()));
    }
    both.wires.extend(before.wires.clone());
    let colour = |edit: &Edit| {
        if edit.before.is_none() {
            ADDED
        } else if edit.after.is_none() {
            REMOVED
        } else {
            CHANGED
        }
    };
    for change in changes {
        let (node, colour, line) = match change {
            Change::Node(node, edit) => (node, colour(edit), None),
            Change::Field { node, key: name, edit } | Change::Pin { node, pin: name, edit } => {
                (node, CHANGED, Some(format!("{name} was {}", edit.before.as_ref().map_or("not set".into(), one_line))))
            }
            Change::Moved(node, _) => (node, MOVED, None),
            Change::Wire(wire, edit) => {
                marks.wires.insert(wire, colour(edit));
                continue;
            }
            Change::Conflict(..) | Change::Unknown(..) => continue,
        };
        marks.nodes.entry(node).or_insert((colour, Vec::new())).1.extend(line);
    }
    let shows_moves = changes.iter().any(|change| matches!(change, Change::Moved(..)));
    let declared = Declarations::in_graph(after);
    if !shows_moves && both.nodes.len() > after.nodes.len() {
        lay_out(&mut both, &declared);
    }
    draw_marked(&both, &declared, &marks)
}
