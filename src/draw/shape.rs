//! What is shown on a node, and how large that makes it. Text is in a fixed-width font, so it can be measured here.

use crate::check::BuiltIn;
use crate::document::{Object, inline_value, one_line};
use crate::graph::{Binary, Item, ItemKind};
use crate::nodes::{Kind, Link, Literal, Node, Piece, Role, Wiring, pieces, sentence_in};
use std::collections::HashMap;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(super) const HEADER: i64 = 24;
pub(super) const ROW: i64 = 18;
const CHARACTER_WIDTH: f64 = 7.25;
/// In characters.
const MAX_LABEL: usize = 40;
const MAX_NOTE_LINES: usize = 5;

/// What other files declare, by name: parameters, so that pins are drawn in their order, and sentences.
#[derive(Default)]
pub(crate) struct Declarations {
    pins: HashMap<String, Vec<String>>,
    sentences: HashMap<String, String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Area {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
}

pub(super) struct Shape<'a> {
    pub title: String,
    /// Flow pins, then data pins.
    pub left: Vec<Port<'a>>,
    pub right: Vec<Port<'a>>,
    /// Under the pins: settings, then docs and comments.
    pub lines: Vec<String>,
    pub width: i64,
    pub height: i64,
}

pub(super) struct Port<'a> {
    pub pin: &'a str,
    pub is_flow: bool,
    pub label: String,
    pub value: String,
}

impl Declarations {
    pub fn add(&mut self, items: &[Item]) {
        for item in items {
            let names = match &item.kind {
                ItemKind::Function(function) => function.params.iter().map(|param| &param.name).collect(),
                ItemKind::Event(fields) | ItemKind::Struct(fields) => fields.iter().map(|field| &field.name).collect(),
                ItemKind::Script(members) => {
                    self.add(members);
                    members
                        .iter()
                        .filter(|member| matches!(member.kind, ItemKind::Param(_)))
                        .map(|param| &param.name)
                        .collect()
                }
                _ => Vec::new(),
            };
            self.sentences.extend(sentence_in(&item.doc).map(|sentence| (item.name.text.clone(), sentence.into())));
            if !names.is_empty() {
                self.pins.insert(item.name.text.clone(), names.into_iter().map(|name| name.text.clone()).collect());
            }
        }
    }
}

impl Area {
    /// Where a layout entry puts a node. Only a comment has a size of its own.
    pub fn of(place: Option<&Object>, shape: &Shape<'_>, node: &Node<'_>) -> Option<Area> {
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

pub(super) fn shapes<'a>(wiring: &Wiring<'a>, others: &Declarations) -> Vec<Shape<'a>> {
    let declared =
        |node: &Node<'a>| Some((node.text("name")?, node.names("params").chain(node.names("fields")).collect()));
    let mut own: HashMap<&str, Vec<&str>> =
        wiring.nodes.iter().filter_map(declared).filter(|(_, pins): &(_, Vec<_>)| !pins.is_empty()).collect();
    for (name, pins) in &others.pins {
        own.entry(name).or_insert_with(|| pins.iter().map(String::as_str).collect());
    }
    let ranks: HashMap<(&str, &str), usize> =
        own.iter().flat_map(|(name, pins)| pins.iter().zip(0..).map(|(pin, rank)| ((*name, *pin), rank))).collect();
    let own = wiring.nodes.iter().filter_map(|node| Some((node.text("name")?, sentence_in(node.text("doc")?)?)));
    let sentences: HashMap<&str, &str> =
        others.sentences.iter().map(|(name, sentence)| (name.as_str(), sentence.as_str())).chain(own).collect();
    let sentence = |node: &Node<'a>| {
        let callee =
            node.text("name").filter(|_| matches!(node.type_name(), "wait" | "call" | "do"))?.rsplit('.').next()?;
        pieces(sentences.get(callee)?).ok()
    };
    wiring.nodes.iter().enumerate().map(|(number, node)| shape(wiring, number, &ranks, sentence(node))).collect()
}

/// A sentence with the values on its pins in their places. A wired pin keeps its name, in brackets.
fn spoken(node: &Node<'_>, sentence: &[Piece<'_>]) -> String {
    let words = sentence.iter().map(|piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Pin { name, .. } => value_on(node, name).unwrap_or(format!("[{name}]")),
    });
    words.collect()
}

fn value_on(node: &Node<'_>, pin: &str) -> Option<String> {
    let value = inline_value(node.fields, pin).filter(|_| node.source(pin).is_none())?;
    Some(Literal::read(value).map_or(one_line(value), |literal| literal.shown()))
}

fn shape<'a>(
    wiring: &Wiring<'a>,
    number: usize,
    ranks: &HashMap<(&str, &str), usize>,
    sentence: Option<Vec<Piece<'_>>>,
) -> Shape<'a> {
    let node = &wiring.nodes[number];
    let wired = |links: &[Link<'a>]| links.iter().map(|link| link.pin).collect::<Vec<_>>();
    let entrances =
        node.kind.filter(|kind| kind.has_entrance()).map(|_| "in").into_iter().chain(wired(&node.entrances));
    let has_no_flow = node.flag("native") && !node.flag("body");
    let exits = node.exit_pins().into_iter().filter(|_| !has_no_flow).chain(wired(&node.exits));
    let shows_outputs =
        node.role() != Some(Role::Declaration) && !matches!(node.type_name(), "call" | "pop" | "wait" | "run");
    let params = node.names("params").filter(|_| node.is_routine());
    let fixed_outputs = node.kind.into_iter().filter(|_| shows_outputs).flat_map(|kind| kind.outputs.names());
    let outputs = fixed_outputs.map(|pin| pin as &str).chain(params).chain(wired(&node.outputs));
    let types: HashMap<&str, &str> = ["params", "fields"]
        .iter()
        .flat_map(|key| node.list(key))
        .filter_map(|field| field["name"].as_str().zip(field["as"].as_str()))
        .collect();

    let port = |is_flow: bool, is_input: bool| {
        let (types, mut seen) = (&types, std::collections::HashSet::new());
        move |pin: &'a str| {
            let is_plain =
                if is_flow { matches!(pin, "in" | "next" | "child") } else { matches!(pin, "value" | "result") };
            let label = match types.get(pin).filter(|_| !is_flow) {
                Some(ty) => format!("{pin}: {ty}"),
                None if !is_flow && node.type_name().starts_with("random") => format!("weight of {pin}:"),
                None => if is_plain { "" } else { pin }.to_owned(),
            };
            let value = value_on(node, pin).filter(|_| is_input && !is_flow);
            let label = if value.as_ref() == Some(&label) { String::new() } else { label };
            seen.insert(pin).then(|| Port { pin, is_flow, label: cut(&label), value: cut(&value.unwrap_or_default()) })
        }
    };
    let is_spoken = |pin: &&str| {
        let has_a_place =
            sentence.iter().flatten().any(|piece| matches!(piece, Piece::Pin { name, .. } if name == pin));
        has_a_place && node.source(pin).is_none()
    };
    let inputs = inputs_in_order(node, ranks).into_iter().filter(|pin| !is_spoken(pin)).filter_map(port(false, true));
    let left: Vec<Port<'a>> = entrances.filter_map(port(true, true)).chain(inputs).collect();
    let right: Vec<Port<'a>> =
        exits.filter_map(port(true, false)).chain(outputs.filter_map(port(false, false))).collect();
    let mut heading =
        sentence.map_or(vec![title(wiring, number)], |sentence| wrapped(&spoken(node, &sentence), "")).into_iter();
    let title = cut(&heading.next().unwrap_or_default());
    let mut shape = Shape { title, left, right, lines: Vec::new(), width: 0, height: 0 };
    shape.add_lines(heading.chain(details(wiring, number)));
    shape
}

impl Shape<'_> {
    pub fn add_lines(&mut self, lines: impl IntoIterator<Item = String>) {
        self.lines.extend(lines.into_iter().map(|line| cut(&line)));
        let widest = |ports: &[Port<'_>]| {
            ports.iter().map(|port| port.label.width() + port.value.width() + 1).max().unwrap_or(0)
        };
        let lines = self.lines.iter().chain([&self.title]).map(|line| line.width());
        let characters = lines.fold(widest(&self.left) + widest(&self.right), usize::max);
        self.width = ((characters as f64 * CHARACTER_WIDTH) as i64 + 33) / 10 * 10;
        self.height = HEADER + ROW * (self.pin_rows() + self.lines.len()) as i64 + 6;
    }

    pub fn pin_rows(&self) -> usize {
        self.left.len().max(self.right.len())
    }
}

fn inputs_in_order<'a>(node: &Node<'a>, ranks: &HashMap<(&str, &str), usize>) -> Vec<&'a str> {
    let fixed = node.kind.into_iter().flat_map(|kind| &kind.inputs.fixed);
    let required = fixed.clone().filter(|slot| !slot.is_optional).map(|slot| slot.name as &str);
    let params = node.names("params").filter(|_| !node.is_routine());
    let mut pins: Vec<&str> = required.chain(node.names("fields")).chain(params).chain(node.given_inputs()).collect();
    let callee = node.text(if node.is("embed") { "script" } else { "name" }).and_then(|name| name.rsplit('.').next());
    let inserts = node.text("text").and_then(|text| pieces(text).ok()).into_iter().flatten();
    let inserts = inserts.filter_map(|piece| if let Piece::Pin { name, .. } = piece { Some(name) } else { None });
    let built_in = callee.and_then(BuiltIn::named).into_iter().flat_map(BuiltIn::params).map(|(pin, _)| pin as &str);
    let listed: Vec<&str> =
        fixed.map(|slot| slot.name as &str).chain(node.listed_exits()).chain(inserts).chain(built_in).collect();
    let listed: HashMap<&str, usize> = listed.into_iter().enumerate().rev().map(|(rank, pin)| (pin, rank)).collect();
    pins.sort_by_cached_key(|&pin| {
        let rank = callee.and_then(|callee| ranks.get(&(callee, pin))).or(listed.get(pin)).copied();
        (matches!(pin, "on" | "to object" | "where"), rank.or(pin.parse().ok()).unwrap_or(usize::MAX), pin)
    });
    pins
}

fn title(wiring: &Wiring<'_>, number: usize) -> String {
    let node = &wiring.nodes[number];
    let subject = wiring.document.subject(node.fields).unwrap_or_default();
    let operator = |name: &str| Kind::named(name)?.binary().map(Binary::symbol);
    let keyword = match node.type_name() {
        "comment" => return node.text("text").and_then(|text| text.lines().next()).unwrap_or_default().into(),
        "get" | "query" | "make" | "call" if !subject.is_empty() => return subject,
        "set" => {
            return format!("set {subject} {}=", node.text("operator").and_then(operator).unwrap_or_default())
                .replace("  ", " ");
        }
        "field" => return format!(".{subject}"),
        "function" if node.flag("action") => {
            if node.flag("native") {
                "native action"
            } else {
                "action"
            }
        }
        "function" => ["fn", "query", "native fn", "native query"]
            [usize::from(node.flag("query")) + 2 * usize::from(node.flag("native"))],
        "var" if node.flag("saved") => "saved var",
        "script" if node.flag("saved") => "script with saved state",
        "let" if node.flag("const") => "const",
        other => operator(other).unwrap_or(other),
    };
    let ty = node.text("as").map(|ty| format!(": {ty}")).or(node.text("returns").map(|ty| format!(" -> {ty}")));
    let script = node.text("script").filter(|_| node.is("embed")).map(|script| format!(" = {script}"));
    format!("{}{}", format!("{keyword} {subject}").trim(), ty.or(script).unwrap_or_default())
}

fn details(wiring: &Wiring<'_>, number: usize) -> Vec<String> {
    let node = &wiring.nodes[number];
    let text = node.text("text").unwrap_or_default();
    let mut lines: Vec<String> = match node.type_name() {
        "comment" => wrapped(text.split_once('\n').map_or("", |(_, rest)| rest), ""),
        "format" => vec![format!("{text:?}")],
        "test" if text.len() + node.text("name").map_or(0, str::len) > MAX_LABEL - 6 => {
            wrapped(node.text("name").unwrap_or_default(), "")
        }
        _ => node.names("variants").map(String::from).collect(),
    };
    lines.extend(["inclusive", "bypass"].into_iter().filter(|flag| node.flag(flag)).map(String::from));
    for (key, before) in [("policy", ""), ("until", "until "), ("implements", ": ")] {
        lines.extend(node.text(key).map(|text| format!("{before}{text}")));
    }
    for (key, before) in [("input_triggers", "input"), ("output_triggers", "output"), ("local_triggers", "local")] {
        lines.extend(node.names(key).map(|trigger| format!("{before} trigger {trigger}")));
    }
    lines.extend(
        wiring.owner_of(number).and_then(|script| wiring.nodes[script].text("name")).map(|name| format!("in {name}")),
    );
    for (key, mark) in [("doc", "/// "), ("comment", "// ")] {
        lines.extend(wrapped(node.text(key).unwrap_or_default(), mark));
    }
    lines
}

fn wrapped(text: &str, mark: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let count = lines.len();
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < MAX_LABEL => *line += &format!(" {word}"),
            Some(line) if count == MAX_NOTE_LINES => {
                line.push('…');
                break;
            }
            _ => lines.push(format!("{mark}{word}")),
        }
    }
    lines
}

/// One line that fits a node.
fn cut(text: &str) -> String {
    let mut width = 0;
    let fits = |next: &char| {
        width += next.width().unwrap_or(1).max(1);
        width <= MAX_LABEL + 1
    };
    let start: String = text.chars().take_while(fits).collect();
    format!("{}{}", start.replace(char::is_control, " "), if start.len() < text.len() { "…" } else { "" })
}
