//! What is wrong with a node or a wire by itself, whether or not flow ever reaches it.

use super::Lowering;
use crate::document::{Carries, REFERENCES, Side};
use crate::nodes::{Kind, Link, Role, Slots};
use crate::source::Origin;
use serde_json::Value;

/// The fields that any node may have, with their types.
const COMMON_SETTINGS: [(&str, &str); 6] =
    [("in", ""), ("doc", ""), ("comment", ""), ("order", "number"), ("bypass", "bool"), ("values", "object")];

impl<'a> Lowering<'a> {
    pub(super) fn validate(&mut self) {
        self.report_conflicts();
        self.report_dangling_wires();
        for node in 0..self.wiring.nodes.len() {
            let errors = self.report.errors();
            match self.node(node).kind {
                Some(kind) => {
                    self.check_settings(node, kind);
                    self.check_pins(node, kind);
                    self.warn_if_unreached(node, kind);
                }
                None => self.report_unknown_type(node),
            }
            self.is_broken[node] |= self.report.errors() > errors;
            if let Some(other) = self.wiring.referred(node, "of") {
                self.is_referred_to[other] = true;
                let output = self.node(node).text("name").filter(|_| self.node(other).is("wait_for"));
                output.into_iter().for_each(|output| self.named_outputs.entry(other).or_default().push(output));
            }
        }
    }

    fn origin_by_id(&self, id: Option<&str>, pin: &str) -> Option<Origin> {
        Some(self.origin(self.wiring.number(id?)?, pin))
    }

    fn report_conflicts(&mut self) {
        for (id, conflict) in &self.file.document.conflicts {
            let field = |key: &str| conflict.fields.get(key).and_then(Value::as_str);
            let origin = self.origin_by_id(field("node"), field("pin").unwrap_or_default());
            let origin = origin.unwrap_or(Origin::new(self.file_number, 0, 0));
            let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| format!("`--{}={id}`", side.name()));
            let error = self.report.error("conflict", origin, format!("a merge left a conflict: {}", conflict.about()));
            error.help(format!("run `cuewire resolve` on this file with {ours} or {theirs}"));
        }
    }

    fn report_dangling_wires(&mut self) {
        for wire in &self.wiring.dangling {
            let (near, far, way) = match self.wiring.number(&wire.from.node) {
                Some(_) => (&wire.from, &wire.to, "leads to"),
                None => (&wire.to, &wire.from, "comes from"),
            };
            let origin = self.origin_by_id(Some(&near.node), &near.name);
            let message = format!("the wire at `{near}` {way} `{far}`, and there is no node `{}`", far.node);
            let origin = origin.unwrap_or(Origin::new(self.file_number, 0, 0));
            self.report
                .error("dangling_wire", origin, message)
                .help("wire the pin to another node, or remove the wire");
            // A node whose value or whose caller is missing is still whole.
            if wire.single_end() == near {
                self.wiring.number(&near.node).into_iter().for_each(|node| self.is_broken[node] = true);
            }
        }
    }

    fn report_unknown_type(&mut self, node: usize) {
        let Some(name) = self.node(node).text("type") else {
            self.error("unknown_node", (node, ""), "this node needs a `type`, as text");
            return;
        };
        let error = self.error("unknown_node", (node, ""), format!("there is no node type `{name}`"));
        error.help("`cuewire nodes` lists them; a function is a `call` or `query` node with its `name`");
        error.suggest(name, Kind::all().iter().map(|kind| kind.name));
    }

    fn check_settings(&mut self, node: usize, kind: &Kind) {
        let own = kind.settings.fixed.iter().map(|slot| (slot.name, slot.ty, slot.is_optional));
        for (key, ty, is_optional) in own.chain(COMMON_SETTINGS.map(|(key, ty)| (key, ty, true))) {
            let problem = match self.node(node).fields.get(key).map(|value| unsuited(value, ty)) {
                None if !is_optional => format!("this `{}` node needs the field `{key}`", kind.name),
                Some(Some(wanted)) => format!("the field `{key}` must be {wanted}"),
                _ => continue,
            };
            self.error("bad_node", (node, ""), problem);
        }
        for key in REFERENCES {
            if let (Some(id), None) = (self.node(node).text(key), self.wiring.referred(node, key)) {
                self.error("dangling_wire", (node, ""), format!("its `{key}` is `{id}`, and there is no such node"));
            }
        }
        let needs_owner = self.wiring.referred(node, "in").is_some()
            || kind.name == "on_trigger" && self.node(node).text("in").is_none();
        if needs_owner && self.wiring.owner_of(node).is_none() {
            let problem = match kind.name {
                "script" | "scene" => format!("a {} belongs at the top level, so it has no `in`", kind.name),
                "on" => "`in` must name a script or a state".into(),
                "on_trigger" => "`in` must name a scene".into(),
                _ => "`in` must name a script".into(),
            };
            self.error("bad_node", (node, ""), problem);
        }
        if self.node(node).flag("bypass") && !kind.can_be_bypassed() {
            self.error("bad_node", (node, ""), format!("`{}` nodes cannot be bypassed", kind.name));
        }
    }

    fn check_pins(&mut self, number: usize, kind: &Kind) {
        let node = self.node(number);
        let distinct = |links: &'a [Link<'a>]| links.chunk_by(|a, b| a.pin == b.pin).map(|links| links[0].pin);
        let closed = |slots: &Slots| (!slots.is_open).then(|| slots.names().collect::<Vec<&str>>());
        let is_embed = kind.name == "embed";
        let cases = || node.names("cases").chain(["value"]).filter(|case| *case != "else").collect();
        let fields = || node.names(if kind.settings.has("params") { "params" } else { "fields" }).collect();
        let (inputs, outputs) = match kind.name {
            "match" | "switch" | "reactive_switch" => (Some(cases()), closed(&kind.outputs)),
            "random" | "random_selector" => (Some(node.listed_exits().collect()), closed(&kind.outputs)),
            "function" | "tree" => (Some(fields()), Some(fields())),
            "struct" | "event" | "action_type" | "scene" => (Some(fields()), closed(&kind.outputs)),
            _ => (closed(&kind.inputs), closed(&kind.outputs)),
        };
        let entrances = (!is_embed).then(|| kind.has_entrance().then_some("in").into_iter().collect());
        // The wire stays when the bypass is turned off again.
        let exits = if kind.ends_flow() { vec!["next"] } else { node.exit_pins() };
        self.check_known(number, "input", node.given_inputs(), inputs);
        self.check_known(number, "output", distinct(&node.outputs).collect(), outputs);
        self.check_known(number, "flow input", distinct(&node.entrances).collect(), entrances);
        self.check_known(number, "flow output", distinct(&node.exits).collect(), (!is_embed).then_some(exits));
        let mut seen: std::collections::HashSet<&str> = kind.exits.names().collect();
        // One that has a value may list its `else`.
        if let Some(pin) = node.listed_exits().find(|pin| !kind.inputs.has("value") && !seen.insert(pin)) {
            self.error("bad_node", (number, pin), format!("this node has two pins named `{pin}`"));
        }
        let single_exits = if self.is_in_scene[number] { &[] } else { &node.exits[..] };
        for (links, carries) in [(&node.inputs[..], Carries::Data), (single_exits, Carries::Flow)] {
            for crowded in links.chunk_by(|a, b| a.pin == b.pin).filter(|links| links.len() > 1) {
                let (pin, count) = (crowded[0].pin, crowded.len());
                let (way, help) = match carries {
                    Carries::Data => ("into", "an input takes one value; a `select` node chooses between two"),
                    Carries::Flow if kind.role == Role::Tree || kind.name == "tree" => {
                        ("out of", "each child has a pin of its own, on a node such as a `sequence`")
                    }
                    Carries::Flow => (
                        "out of",
                        "outside a scene, flow goes one way; wire the nodes one after another, or use a `together`",
                    ),
                };
                self.error("too_many_wires", (number, pin), format!("{count} wires lead {way} `{pin}`")).help(help);
            }
        }
    }

    fn check_known(&mut self, node: usize, noun: &str, used: Vec<&str>, known: Option<Vec<&str>>) {
        let Some(known) = known else { return };
        let is_known: std::collections::HashSet<&str> = known.iter().copied().collect();
        for pin in used.into_iter().filter(|pin| !is_known.contains(pin)) {
            let message = format!("this `{}` node has no {noun} `{pin}`", self.node(node).type_name());
            let help = match &known[..known.len().min(20)] {
                _ if self.node(node).is("repeat") => "it makes an array; a tree's node is `repeater`".into(),
                [] => format!("it has no {noun}s"),
                pins => format!("its {noun}s are: {}", pins.join(", ")),
            };
            self.error("unknown_pin", (node, pin), message).help(help);
        }
    }

    fn warn_if_unreached(&mut self, number: usize, kind: &Kind) {
        let node = self.node(number);
        let is_loose = kind.has_entrance() && node.entrances.is_empty() && !kind.name.ends_with("_portal");
        if is_loose && !node.flag("bypass") && !self.is_broken[number] && self.report.errors() == 0 {
            self.report.warning(
                "unreachable_code",
                self.origin(number, ""),
                "no flow leads to this node, so it never runs",
            );
        }
        for pin in node.given_inputs().into_iter().filter(|_| kind.name == "embed") {
            let Some((member, _)) = pin.split_once('.') else { continue };
            let is_read = node.outputs.binary_search_by(|link| link.pin.cmp(&format!("{member}.result"))).is_ok();
            if !node.is_entered_at(member) && node.target(member).is_none() && !is_read {
                let message = format!("nothing is wired to `{member}`, so this is never used");
                self.report.warning("unreachable_code", self.origin(number, pin), message);
            }
        }
    }
}

/// What a value should have been, if it is not of a setting's type.
fn unsuited(value: &Value, ty: &str) -> Option<&'static str> {
    let all = |test: fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(test));
    let is_field = |field: &Value| {
        field["name"].is_string() && field["as"].is_string() && field.get("ref").is_none_or(Value::is_boolean)
    };
    let (suits, wanted) = match ty {
        "bool" => (value.is_boolean(), "true or false"),
        "number" => (value.is_number(), "a number"),
        "object" => (value.is_object(), "an object"),
        "names" => (all(Value::is_string), "a list of names"),
        "fields" => (all(is_field), r#"a list such as [{"name": "speed", "as": "float"}]"#),
        _ => (value.is_string(), "text"),
    };
    (!suits).then_some(wanted)
}
