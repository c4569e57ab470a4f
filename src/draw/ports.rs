//! The pins that a node shows: those of its type, of its settings and of its declaration, and any others that are in use.

use super::declared::{DeclaredPin, Signature};
use super::shape::Form;
use super::words::{cut, value_on};
use crate::nodes::{Link, Literal, Node, Piece, Role, Slot, pieces};
use serde::Serialize;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Side {
    #[default]
    Left,
    Right,
    Top,
    Bottom,
    /// Its value is one of the words of the title.
    Sentence,
}

#[derive(Default, Serialize)]
pub(crate) struct Port {
    pub pin: String,
    #[serde(rename = "flow")]
    pub is_flow: bool,
    #[serde(rename = "out")]
    pub is_output: bool,
    pub side: Side,
    pub x: i64,
    pub y: i64,
    pub label: String,
    /// Empty if nothing declares it.
    #[serde(rename = "type")]
    pub ty: String,
    /// The type that the checker has found, for the editor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
    /// What stands on it, for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// If it may be left out, what it is then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// The kind of asset that it names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asset: Option<String>,
    /// It is no pin yet: a wire from it adds one to the list in this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adds_to: Option<&'static str>,
    #[serde(skip)]
    pub is_wired: bool,
    #[serde(skip)]
    pub is_in_header: bool,
}

impl Port {
    /// Not one such as `number`, which stands for several.
    pub fn exact_type(&self) -> Option<&str> {
        self.found.as_deref().or(Some(&*self.ty).filter(|ty| !["", "number", "whole"].contains(ty)))
    }
}

/// With their sides, and no positions yet.
pub(super) fn ports(node: &Node<'_>, signature: Option<&Signature>, form: Form) -> Vec<Port> {
    let (entrance, exits) = (entrances(node, signature), exits(node, signature));
    let groups = [(true, false, entrance), (false, false, inputs(node, signature)), (true, true, exits)];
    let places = node.names("children").zip(1..).filter(|(pin, _)| pin.parse::<u32>().is_ok());
    let (places, mut all) = (HashMap::<&str, usize>::from_iter(places), Vec::new());
    for (is_flow, is_output, mut ports) in groups.into_iter().chain([(false, true, outputs(node, signature))]) {
        let mut seen = HashSet::new();
        ports.retain(|port| seen.insert(port.pin.clone()));
        let has_next = ports.iter().any(|port| port.pin == "next");
        for mut port in ports {
            let is_plain = match is_flow {
                true => matches!(&*port.pin, "in" | "next" | "child"),
                false => matches!(&*port.pin, "value" | "result") && (is_output || node.role() != Some(Role::Flow)),
            };
            port.side = match (is_flow && form != Form::Across, is_output) {
                (true, false) => Side::Top,
                (true, true) if is_plain || !has_next => Side::Bottom,
                (_, true) => Side::Right,
                (false, false) => Side::Left,
            };
            let is_main = is_flow || is_output && node.role() == Some(Role::Data);
            port.is_in_header = is_plain && is_main && matches!(port.side, Side::Left | Side::Right);
            if let Some(ty) = node.text("as").filter(|_| !is_flow && port.pin == "value") {
                port.ty = ty.into();
            }
            if !is_flow && !is_output {
                let kind = port.ty.strip_prefix("name<").and_then(|rest| rest.strip_suffix('>'));
                port.asset = port.asset.or(kind.map(str::to_lowercase));
                port.is_wired = node.source(&port.pin).is_some();
                port.value = value_on(node, &port.pin).map(|value| cut(&value));
            }
            if port.label.is_empty() && !is_plain && port.value.as_ref() != Some(&port.pin) {
                port.label.clone_from(&port.pin);
            }
            // A child's pin keeps its name when the order changes, so a number that is its name would mislead.
            if let Some(place) = places.get(&*port.pin) {
                port.label = port.label.replace(&port.pin, &place.to_string());
            }
            all.push(Port { is_flow, is_output, label: cut(&port.label), ..port });
        }
    }
    all
}

fn named(pin: impl Into<String>) -> Port {
    Port { pin: pin.into(), ..Port::default() }
}

fn optional(pin: impl Into<String>) -> Port {
    Port { default: Some(String::new()), ..named(pin) }
}

fn fixed(slot: &Slot) -> Port {
    Port { ty: slot.ty.into(), default: slot.is_optional.then(String::new), ..named(slot.name) }
}

fn declared(pin: &DeclaredPin) -> Port {
    let default = pin.default.as_ref().and_then(Literal::read).map(|literal| cut(&literal.shown()));
    Port {
        ty: if pin.ty == "any" { String::new() } else { pin.ty.clone() },
        default: pin.optional.then(|| default.unwrap_or_default()),
        asset: pin.asset.clone(),
        ..named(&pin.name)
    }
}

fn wired<'a>(links: &'a [Link<'_>]) -> impl Iterator<Item = Port> + 'a {
    links.iter().map(|link| named(link.pin))
}

/// Its own parameters or fields.
fn own<'a>(node: &'a Node<'_>) -> impl Iterator<Item = Port> + 'a {
    let fields = ["params", "fields"].into_iter().flat_map(|key| node.list(key));
    fields.filter_map(|field| {
        let (name, ty) = field["name"].as_str().zip(field["as"].as_str())?;
        Some(Port { label: format!("{name}: {ty}"), ty: ty.into(), ..optional(name) })
    })
}

fn entrances(node: &Node<'_>, signature: Option<&Signature>) -> Vec<Port> {
    let own = node.kind.filter(|kind| kind.has_entrance()).map(|_| named("in"));
    let of_embed = signature.filter(|_| node.is("embed")).into_iter().flat_map(|signature| &signature.flow_in);
    own.into_iter().chain(of_embed.map(named)).chain(wired(&node.entrances)).collect()
}

fn exits(node: &Node<'_>, signature: Option<&Signature>) -> Vec<Port> {
    let has_no_flow = node.flag("native") && !node.flag("body");
    let of_embed = signature.filter(|_| node.is("embed")).into_iter().flat_map(|signature| &signature.flow_out);
    let own = node.exit_pins().into_iter().filter(|_| !has_no_flow).map(named);
    let mut ports = Vec::from_iter(of_embed.map(named).chain(own).chain(wired(&node.exits)));
    if let Some(list) = node.kind.and_then(|kind| kind.exit_list()) {
        let after_the_list = node.listed_exits().filter(|pin| *pin != "else").count().min(ports.len());
        ports.insert(after_the_list, Port { adds_to: Some(list), ..named("+") });
    }
    ports
}

fn inputs(node: &Node<'_>, signature: Option<&Signature>) -> Vec<Port> {
    let given = node.given_inputs();
    let is_of_use = |slot: &&Slot| match (node.type_name(), slot.name) {
        _ if given.contains(&slot.name) => true,
        ("set", "target") => node.text("of").or(node.text("name")).is_none(),
        ("get" | "in_state", "on") => node.text("script").is_some(),
        ("emit", "to object") => signature.is_none(),
        ("on", "holds") => node.text("policy") == Some("queue"),
        _ => true,
    };
    let mut ports = Vec::from_iter(signature.into_iter().flat_map(|signature| &signature.inputs).map(declared));
    if matches!(node.type_name(), "on" | "wait_for") {
        // A field that is compared in another way needs no pin for `==`.
        let types = HashMap::<String, String>::from_iter(ports.iter().map(|port| (port.pin.clone(), port.ty.clone())));
        let field = |pin: &str| pin.split_once(' ').map(|(field, _)| field.to_owned());
        let compared = |port: Port| {
            let same = given.iter().filter(|pin| field(pin).is_some() && field(pin) == field(&port.pin));
            let same = Vec::from_iter(same.map(|pin| Port { ty: types[&port.pin].clone(), ..optional(*pin) }));
            if same.is_empty() { vec![port] } else { same }
        };
        ports = ports.into_iter().flat_map(compared).collect();
    }
    if node.text("script").is_some() && matches!(node.type_name(), "query" | "call" | "do") {
        ports.push(Port { ty: "object".into(), ..named("on") });
    }
    ports.extend(node.kind.into_iter().flat_map(|kind| &kind.inputs.fixed).filter(is_of_use).map(fixed));
    ports.extend(own(node).filter(|port| !node.is_routine() || given.contains(&&*port.pin)));
    match node.type_name() {
        "match" | "switch" | "reactive_switch" => {
            ports.extend(node.listed_exits().filter(|case| *case != "else").map(named))
        }
        "random" | "random_selector" => ports.extend(node.listed_exits().map(|case| Port {
            label: format!("weight of {case}"),
            ty: "number".into(),
            default: Some("1".into()),
            ..named(case)
        })),
        "array" => ports
            .extend((0..given.len()).map(|item| named(item.to_string())).chain([optional(given.len().to_string())])),
        "format" => ports.extend(
            pieces(node.text("text").unwrap_or_default())
                .into_iter()
                .flatten()
                .filter_map(|piece| if let Piece::Pin { name, .. } = piece { Some(named(name)) } else { None }),
        ),
        _ => {}
    }
    ports.extend(given.iter().copied().map(named));
    ports.sort_by_key(|port| matches!(&*port.pin, "on" | "to object" | "where"));
    ports
}

fn outputs(node: &Node<'_>, signature: Option<&Signature>) -> Vec<Port> {
    let declared = signature.into_iter().flat_map(|signature| &signature.outputs).map(declared);
    // Only its declaration says whether it has a result.
    let may_give_nothing = matches!(node.type_name(), "call" | "wait" | "run");
    let of_kind = node.kind.into_iter().filter(|_| !may_give_nothing).flat_map(|kind| &kind.outputs.fixed);
    let result = (node.is("run") || may_give_nothing && signature.is_none()).then(|| named("result"));
    let params = own(node).filter(|_| node.is_routine());
    let all = declared.chain(of_kind.map(fixed)).chain(result).chain(params).chain(wired(&node.outputs));
    all.map(|port| Port { default: None, ..port }).collect()
}
