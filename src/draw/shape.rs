//! What is shown on a node, how large that makes it, and where its pins are. Pictures and the editor both go by this.
//!
//! Text is measured as a fixed-width font, which is wider than the editor's.

use super::Declarations;
use super::ports::{Port, Side, ports};
use super::words::{cut, details, sentence_in_scene, spoken, title, wrapped};
use crate::document::Object;
use crate::nodes::{Home, Node, Piece, Role, Wiring, homes, pieces};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub(super) const HEADER: i64 = 26;
pub(super) const ROW: i64 = 20;
const CHARACTER_WIDTH: f64 = 7.25;
/// Where flow enters and leaves a scene's node, from its left edge.
const NOTCH: i64 = 20;
/// So that the nodes of a stack line up.
const SCENE_WIDTH: i64 = 310;

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Area {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
}

/// Which way flow reads.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    Across,
    Tree,
    Scene,
}

#[derive(Serialize)]
pub(crate) struct Shape {
    /// A line, or for a long sentence several.
    pub heading: Vec<String>,
    pub form: Form,
    /// Inputs and then outputs, and of each the flow pins first.
    pub ports: Vec<Port>,
    /// Under the pins: settings, then docs and comments.
    pub lines: Vec<String>,
    /// Where the middle of the first of those is.
    pub lines_at: i64,
    pub width: i64,
    pub height: i64,
    /// The id of the script that it runs in.
    pub script: Option<String>,
    /// That of what it calls, hears or reads.
    pub doc: String,
}

impl Area {
    /// Where a layout entry puts a node. Only a comment has a size of its own.
    pub fn of(place: Option<&Object>, shape: &Shape, node: &Node<'_>) -> Option<Area> {
        let number = |key: &str| Some(place?.get(key)?.as_f64()?.clamp(-1e12, 1e12) as i64);
        let size = |key: &str, least: i64| number(key).filter(|_| node.is("comment")).unwrap_or(0).max(least);
        Some(Area {
            x: number("x")?,
            y: number("y")?,
            width: size("width", shape.width),
            height: size("height", shape.height),
        })
    }

    pub fn around(areas: impl IntoIterator<Item = Area>, margin: i64) -> Option<Area> {
        let corners = areas.into_iter().map(|area| [area.x, area.y, area.x + area.width, area.y + area.height]);
        let [left, top, right, bottom] =
            corners.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
        Some(Area {
            x: left - margin,
            y: top - margin,
            width: right - left + 2 * margin,
            height: bottom - top + 2 * margin,
        })
    }

    pub fn holds(&self, other: &Area) -> bool {
        (self.x..self.x + self.width).contains(&other.x) && (self.y..self.y + self.height).contains(&other.y)
    }
}

pub(crate) fn shapes(wiring: &Wiring<'_>, declared: &Declarations) -> Vec<Shape> {
    let entries = || wiring.nodes.iter().filter(|node| node.role() == Some(Role::Entry) && !node.flag("native"));
    let has_only_scenes = entries().next().is_some() && entries().all(|node| node.is("scene"));
    let shape = |(number, home): (usize, Home)| {
        let node = &wiring.nodes[number];
        let form = match (node.kind, home.entry.map(|entry| wiring.nodes[entry].type_name())) {
            (Some(kind), _) if !matches!(kind.role, Role::Entry | Role::Flow | Role::Tree) => Form::Across,
            (Some(kind), entry) if kind.role == Role::Tree || entry == Some("tree") => Form::Tree,
            (_, Some("scene" | "on_trigger")) => Form::Scene,
            (Some(kind), None) if kind.is_only_for_scenes() || has_only_scenes => Form::Scene,
            _ => Form::Across,
        };
        Shape::new(wiring, number, form, home.script, declared)
    };
    homes(wiring).into_iter().enumerate().map(shape).collect()
}

fn width_of(characters: usize) -> i64 {
    (characters as f64 * CHARACTER_WIDTH) as i64
}

impl Shape {
    fn new(wiring: &Wiring<'_>, number: usize, form: Form, script: Option<usize>, declared: &Declarations) -> Shape {
        let (node, signature) = (&wiring.nodes[number], declared.of_node(wiring, number, script));
        let sentence = signature.and_then(|signature| pieces(signature.sentence.as_deref()?).ok());
        let sentence = sentence.or_else(|| sentence_in_scene(node).filter(|_| form == Form::Scene));
        let mut ports = ports(node, signature, form);
        for port in ports.iter_mut().filter(|port| !port.is_flow && port.value.is_some()) {
            if sentence.iter().flatten().any(|piece| matches!(piece, Piece::Pin { name, .. } if *name == port.pin)) {
                port.side = Side::Sentence;
            }
        }
        let heading = sentence.map_or(vec![title(wiring, number)], |sentence| wrapped(&spoken(node, &sentence)));
        let mut shape = Shape {
            heading: heading.iter().map(|line| cut(line)).collect(),
            form,
            ports,
            lines: Vec::new(),
            lines_at: 0,
            width: 0,
            height: 0,
            script: script.map(|script| wiring.nodes[script].id.into()),
            doc: signature.map(|signature| signature.doc.clone()).unwrap_or_default(),
        };
        shape.add_lines(details(wiring, number));
        shape
    }

    pub(super) fn add_lines(&mut self, lines: impl IntoIterator<Item = String>) {
        self.lines.extend(lines.into_iter().map(|line| cut(&line)));
        let on = |side: Side| self.ports.iter().filter(move |port| port.side == side && !port.is_in_header);
        let value = |port: &Port| match &port.value {
            _ if port.is_flow || port.is_output || port.is_wired => 0,
            // There is room for the box in which one is typed.
            value => value.as_ref().map_or(0, |value| value.width()).max(3) + 2,
        };
        let widest = |side: Side| on(side).map(|port| port.label.width() + value(port) + 1).max().unwrap_or(0);
        let lines = self.lines.iter().map(|line| line.width()).chain(self.heading.iter().map(|line| line.width() + 1));
        let (feet, foot) = (on(Side::Bottom).count() as i64, width_of(widest(Side::Bottom) + 1).max(NOTCH));
        let text = width_of(lines.fold(widest(Side::Left) + widest(Side::Right), usize::max));
        let least = if self.form == Form::Scene { SCENE_WIDTH } else { 0 };
        self.width = ((text + 31).max(feet * foot + 9) / 10 * 10).max(least);
        let rows = on(Side::Left).count().max(on(Side::Right).count()) as i64;
        let body = rows + self.lines.len() as i64 + i64::from(on(Side::Bottom).any(|port| !port.label.is_empty()));
        let header = self.header();
        self.height = header + ROW * body + if body > 0 { 6 } else { 0 };
        let middle_of = |row: i64| header + ROW * row + ROW / 2 + 3;
        self.lines_at = middle_of(rows);
        let mut counts = [0; 5];
        for port in &mut self.ports {
            let place = counts[port.side as usize];
            counts[port.side as usize] += i64::from(!port.is_in_header);
            let y = if port.is_in_header { HEADER / 2 } else { middle_of(place) };
            (port.x, port.y) = match (port.side, self.form) {
                (Side::Left | Side::Sentence, _) => (0, y),
                (Side::Right, _) => (self.width, y),
                (Side::Top, Form::Scene) => (NOTCH, 0),
                (Side::Top, _) => (self.width / 2, 0),
                (Side::Bottom, Form::Scene) if feet == 1 => (NOTCH, self.height),
                (Side::Bottom, _) => (self.width * (2 * place + 1) / (2 * feet), self.height),
            };
        }
    }

    pub(super) fn header(&self) -> i64 {
        HEADER + ROW * (self.heading.len().max(1) as i64 - 1)
    }

    pub(super) fn pins(&self, is_flow: bool, is_output: bool) -> impl Iterator<Item = &Port> {
        self.ports.iter().filter(move |port| port.is_flow == is_flow && port.is_output == is_output)
    }
}
