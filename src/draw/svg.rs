//! A document as an SVG picture.

use super::Declarations;
use super::layout::areas;
use super::ports::{Port, Side};
use super::shape::{Area, HEADER, ROW, Shape, shapes};
use crate::document::{Carries, Document, Pin, Wire};
use crate::nodes::{Node, Role, Wiring};
use std::collections::HashMap;

const BACKGROUND: &str = "#1d2026";
const FLOW: &str = "#e8eaed";
const DATA: &str = "#63b3ed";
const DIM: &str = "#9aa3b0";
const VALUE: &str = "#f2cc8f";
const TROUBLE: &str = "#ff5ccd";

/// What a picture of changes adds.
#[derive(Default)]
pub(super) struct Marks<'a> {
    /// The colour of a node's outline, and lines to write on it.
    pub nodes: HashMap<&'a str, (&'static str, Vec<String>)>,
    pub wires: HashMap<&'a Wire, &'static str>,
    /// Each colour, and what it means.
    pub legend: &'a [(&'static str, &'static str)],
}

pub(crate) fn draw(document: &Document, declared: &Declarations) -> String {
    let mut marks = Marks::default();
    for (id, conflict) in &document.conflicts {
        if let Some(node) = conflict.fields.get("node").and_then(|node| node.as_str()) {
            marks.nodes.entry(node).or_insert((TROUBLE, Vec::new())).1.push(format!("conflict {id}"));
        }
    }
    draw_marked(document, declared, &marks)
}

pub(super) fn draw_marked(document: &Document, declared: &Declarations, marks: &Marks<'_>) -> String {
    let wiring = Wiring::new(document);
    let mut shapes = shapes(&wiring, declared);
    for (node, shape) in wiring.nodes.iter().zip(&mut shapes) {
        shape.add_lines(marks.nodes.get(node.id).into_iter().flat_map(|(_, lines)| lines.clone()));
    }
    let areas = areas(&wiring, &shapes);
    let Area { x, y, width, height } =
        Area::around(areas.iter().copied(), 40).unwrap_or(Area { width: 80, height: 80, ..Area::default() });
    let width = width.max(100 * marks.legend.len() as i64);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"{x} {y} {width} {height}\" \
         font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"12\">\n\
         <rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{BACKGROUND}\"/>\n"
    );
    svg.extend(
        marks.legend.iter().zip(0..).map(|((colour, meaning), at)| text(x + 12 + 90 * at, y + 18, colour, "", meaning)),
    );
    let draw_nodes = |are_comments: bool| -> String {
        let nodes =
            wiring.nodes.iter().zip(&shapes).zip(&areas).filter(|((node, _), _)| node.is("comment") == are_comments);
        nodes
            .map(|((node, shape), area)| {
                draw_node(node, shape, area, marks.nodes.get(node.id).map(|(colour, _)| *colour))
            })
            .collect()
    };
    // A wire that went behind a node would seem to end there.
    svg + &draw_nodes(true) + &draw_nodes(false) + &draw_wires(&wiring, &shapes, &areas, marks) + "</svg>\n"
}

fn draw_wires(wiring: &Wiring<'_>, shapes: &[Shape], areas: &[Area], marks: &Marks<'_>) -> String {
    let mut points = HashMap::new();
    for ((node, shape), area) in wiring.nodes.iter().zip(shapes).zip(areas) {
        let point = |port: &Port| ((area.x + port.x, area.y + port.y), port.side);
        points
            .extend(shape.ports.iter().map(|port| ((node.id, &*port.pin, port.is_flow, port.is_output), point(port))));
    }
    let draw_wire = |wire: &Wire| {
        let is_flow = wire.carries == Carries::Flow;
        let point = |pin: &Pin, is_output: bool| points.get(&(&*pin.node, &*pin.name, is_flow, is_output)).copied();
        let ((start, side), end) = (point(&wire.from, true).unzip(), point(&wire.to, false).map(|(end, _)| end));
        // A wire with no node at one end is a stub.
        let ((x1, y1), (x2, y2)) =
            start.or(end.map(|(x, y)| (x - 30, y))).zip(end.or(start.map(|(x, y)| (x + 30, y))))?;
        let plain = if start.zip(end).is_none() {
            TROUBLE
        } else if is_flow {
            FLOW
        } else {
            DATA
        };
        let (colour, width) = (marks.wires.get(wire).unwrap_or(&plain), if is_flow { 2.5 } else { 1.5 });
        let curve = match (side, (y1 + y2) / 2) {
            (Some(Side::Bottom), middle) => format!("M{x1} {y1}C{x1} {middle} {x2} {middle} {x2} {y2}"),
            _ => route((x1, y1), (x2, y2), is_flow),
        };
        Some(format!("<path d=\"{curve}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>\n"))
    };
    wiring.document.wires.keys().filter_map(draw_wire).collect()
}

/// A wire's path. It changes rows in the gap beside a node, where the layout leaves room.
fn route((x1, y1): (i64, i64), (x2, y2): (i64, i64), is_flow: bool) -> String {
    const TURN: i64 = 30;
    if x2 < x1 {
        // One that goes back runs above the nodes between.
        let (top, right, left) = (y1.min(y2) - HEADER - ROW - 4, x1 + TURN, x2 - TURN);
        return format!("M{x1} {y1}C{right} {y1} {right} {top} {x1} {top}H{x2}C{left} {top} {left} {y2} {x2} {y2}");
    }
    let start = if is_flow && y2 > y1 { x1 } else { (x2 - TURN).max(x1) };
    let (middle, end) = (start + TURN / 2, (start + TURN).min(x2));
    format!("M{x1} {y1}H{start}C{middle} {y1} {middle} {y2} {end} {y2}H{x2}")
}

fn draw_node(node: &Node<'_>, shape: &Shape, &Area { x, y, width, height }: &Area, mark: Option<&str>) -> String {
    let colour = match node.role() {
        None => "#8a2b6e",
        Some(_) if node.type_name().ends_with("_portal") => "#8a6d1f",
        Some(Role::Entry) => "#a23b3b",
        Some(Role::Declaration) => "#5f4b9a",
        Some(Role::Flow) => "#2b6196",
        Some(Role::Tree) => "#9a5526",
        Some(Role::Data) => "#2f7350",
        Some(Role::Comment) => "#4b5361",
    };
    let notes = ["text", "doc", "comment"].into_iter().filter_map(|key| node.text(key));
    let tooltip = escaped(&[node.id, node.type_name()].into_iter().chain(notes).collect::<Vec<_>>().join("\n"));
    let (opacity, fill) = (if node.flag("bypass") { 0.45 } else { 1.0 }, if node.is("comment") { 0.4 } else { 0.95 });
    let (outline, outline_width) = mark.map_or(("#11131a", 1), |colour| (colour, 3));
    let header = shape.header();
    let mut svg = format!(
        "<g id=\"node-{}\" transform=\"translate({x} {y})\" opacity=\"{opacity}\"><title>{tooltip}</title>\
         <rect width=\"{width}\" height=\"{height}\" rx=\"5\" fill=\"#2c313a\" fill-opacity=\"{fill}\"/>\
         <rect width=\"{width}\" height=\"{header}\" rx=\"5\" fill=\"{colour}\"/>\
         <rect width=\"{width}\" height=\"{height}\" rx=\"5\" fill=\"none\" stroke=\"{outline}\" stroke-width=\"{outline_width}\"/>",
        node.id
    );
    svg.extend(shape.heading.iter().zip(0..).map(|(line, row)| text(10, 17 + ROW * row, "#ffffff", "", line)));
    for port in shape.ports.iter().filter(|port| port.side != Side::Sentence && port.adds_to.is_none()) {
        svg += &(socket(port) + &label(port));
    }
    svg.extend(shape.lines.iter().zip(0..).map(|(line, row)| text(10, shape.lines_at + ROW * row + 4, DIM, "", line)));
    svg + "</g>\n"
}

fn label(port: &Port) -> String {
    let Port { x, y, label, .. } = port;
    match (port.side, &port.value) {
        (Side::Bottom, _) => text(*x, y - 10, FLOW, " text-anchor=\"middle\"", label),
        (Side::Right, _) => text(x - 10, y + 4, FLOW, " text-anchor=\"end\"", label),
        (_, None) => text(10, y + 4, FLOW, "", label),
        (_, Some(value)) => format!(
            "<text x=\"10\" y=\"{}\" fill=\"{FLOW}\">{}{}<tspan fill=\"{VALUE}\">{}</tspan></text>",
            y + 4,
            escaped(label),
            if label.is_empty() { "" } else { " " },
            escaped(value)
        ),
    }
}

fn socket(&Port { x, y, side, is_flow, .. }: &Port) -> String {
    match side {
        _ if !is_flow => format!("<circle cx=\"{x}\" cy=\"{y}\" r=\"4\" fill=\"{DATA}\"/>"),
        Side::Top | Side::Bottom => format!("<path d=\"M{} {}l5 10l5 -10z\" fill=\"{FLOW}\"/>", x - 5, y - 4),
        _ => format!("<path d=\"M{} {}l10 5l-10 5z\" fill=\"{FLOW}\"/>", x - 4, y - 5),
    }
}

fn text(x: i64, y: i64, colour: &str, attributes: &str, words: &str) -> String {
    match words {
        "" => String::new(),
        _ => format!("<text x=\"{x}\" y=\"{y}\" fill=\"{colour}\"{attributes}>{}</text>", escaped(words)),
    }
}

/// XML cannot hold some characters at all, even escaped.
fn escaped(text: &str) -> String {
    let is_banned = |next: char| next.is_control() && next != '\n' || matches!(next, '\u{FFFE}' | '\u{FFFF}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_banned, "\u{FFFD}")
}
