//! Random scenes. Text cannot say one, so generated text has an empty action in its place, whose name is the seed.

use super::dice::Dice;
use crate::document::{Carries, Document, Object, Pin, Wire, text};
use serde_json::{Value, json};

const PREFIX: &str = "scene";
const TRIGGERS: [&str; 4] = ["cue", "told", "one", "two"];
/// What every scene uses.
pub(super) const SHARED: &str = "native action perform(actor: object, beat: int)
native fn pose(actor: object, beat: int)
query coin(beat: int) -> bool { return (frame() + beat) % 3 == 0 }
";

/// The name of a scene, and the text that stands for it and for the events of its triggers.
pub(super) fn placeholder(seed: u32) -> (String, String) {
    let name = format!("{PREFIX}{seed}");
    let events = format!("event {name}_cue()\nevent {name}_told(owner: object)\n");
    (name.clone(), format!("action {name}(lead: object, extra: object, count: int) {{\n}}\n{events}"))
}

pub(super) fn replace_placeholders(document: &mut Document) {
    let name = |node: &Object| text(node, "name").and_then(|name| name.strip_prefix(PREFIX)).map(String::from);
    document.nodes.retain(|_, node| text(node, "type") != Some("event") || name(node).is_none());
    let functions = document.nodes.iter().filter(|(_, node)| text(node, "type") == Some("function"));
    let scenes: Vec<(String, u64)> =
        functions.filter_map(|(id, node)| Some((id.clone(), name(node)?.parse().ok()?))).collect();
    for (id, seed) in scenes {
        Playwright { document, dice: Dice::new(seed), scene: id, nodes: 0 }.write();
    }
}

struct Playwright<'a> {
    document: &'a mut Document,
    dice: Dice,
    scene: String,
    nodes: u32,
}

/// A flow output.
#[derive(Clone)]
struct Outlet {
    pin: Pin,
    /// No choice or trigger can keep flow from it, so a `wait_all` may take it.
    is_certain: bool,
}

impl Playwright<'_> {
    fn write(&mut self) {
        let fields = json!({"type": "scene", "input_triggers": TRIGGERS[..1], "output_triggers": TRIGGERS[1..2], "local_triggers": TRIGGERS[2..]});
        if let (Some(node), Value::Object(fields)) = (self.document.nodes.get_mut(&self.scene), fields) {
            node.retain(|key, _| matches!(key.as_str(), "name" | "params" | "order"));
            node.extend(fields);
        }
        let scene = self.scene.clone();
        self.document.wires.retain(|wire, _| wire.from.node != scene);
        let mut outlets = vec![Outlet { pin: Pin::new(&scene, "next"), is_certain: true }];
        for _ in 0..self.dice.within(..3) {
            let trigger = self.dice.one_of(TRIGGERS);
            let start = self.add(json!({"type": "on_trigger", "name": trigger, "in": scene}));
            outlets.push(Outlet { pin: Pin::new(&start, "next"), is_certain: false });
        }
        let [steps, cleanup_steps] = [self.dice.within(2..14), self.dice.within(..4)];
        self.grow(outlets, steps, true);
        self.grow(vec![Outlet { pin: Pin::new(&scene, "cleanup"), is_certain: true }], cleanup_steps, false);
    }

    /// Adds nodes, each after some of the outlets so far.
    fn grow(&mut self, mut outlets: Vec<Outlet>, steps: u32, can_wait: bool) {
        for _ in 0..steps {
            let count = self.dice.one_of([1, 1, 1, 2, 3]);
            let latest = outlets.last().cloned().filter(|_| self.dice.percent(50));
            let others: Vec<Outlet> = (0..count).filter_map(|_| self.dice.pick(&outlets).cloned()).collect();
            let sources: Vec<Outlet> = latest.into_iter().chain(others).take(count).collect();
            let is_certain = sources.iter().all(|source| source.is_certain);
            let is_join = count > 1 && is_certain && self.dice.percent(70);
            let (node, exits) =
                if is_join { (json!({"type": "wait_all"}), &["next"][..]) } else { self.node(can_wait) };
            let is_passed = exits.len() == 1 && node["type"] != "wait_trigger" && node["type"] != "loop";
            let (kind, id) = (node["type"].clone(), self.add(node));
            sources.into_iter().for_each(|source| self.wire(Carries::Flow, source.pin, Pin::new(&id, "in")));
            if kind == "branch" || kind == "wait_until" {
                let coin = self.add(json!({"type": "query", "name": "coin", "values": {"beat": self.nodes}}));
                self.wire(Carries::Data, Pin::new(&coin, "result"), Pin::new(&id, "condition"));
            } else if kind == "loop" {
                self.grow(vec![Outlet { pin: Pin::new(&id, "body"), is_certain: true }], steps / 3, true);
            }
            let outlet = |exit: &&str| Outlet { pin: Pin::new(&id, exit), is_certain: is_certain && is_passed };
            outlets.extend(exits.iter().map(outlet));
        }
    }

    /// With the flow outputs that lead on in the same scope.
    fn node(&mut self, can_wait: bool) -> (Value, &'static [&'static str]) {
        let (trigger, count) = (self.dice.one_of(TRIGGERS), json!({"input": "count"}));
        let acting = json!({"actor": {"input": self.dice.one_of(["lead", "extra"])}, "beat": self.nodes});
        let mut long = match self.dice.within(..if can_wait { 24 } else { 11 }) {
            0..4 => {
                let say = json!({"type": "call", "name": "print", "values": {"x": format!("beat {}", self.nodes)}});
                return (say, &["next"]);
            }
            4 => return (json!({"type": "call", "name": "pose", "values": acting}), &["next"]),
            5..8 => return (json!({"type": "fire", "name": trigger}), &["next"]),
            8 => return (json!({"type": "branch"}), &["then", "else"]),
            9 => {
                let weights = json!({"a": self.dice.within(..3), "b": count});
                return (json!({"type": "random", "cases": ["a", "b", "c"], "values": weights}), &["a", "b", "c"]);
            }
            10 => return (json!({"type": "end"}), &[]),
            11 => return (json!({"type": "wait_trigger", "name": trigger}), &["next"]),
            12..17 => json!({"type": "wait", "name": "perform", "values": acting}),
            17..19 => json!({"type": "wait_frames", "values": {"frames": self.dice.within(..3)}}),
            19 => json!({"type": "wait_seconds", "values": {"seconds": 0.04}}),
            20 => json!({"type": "wait_until"}),
            21 => json!({"type": "loop"}),
            _ => json!({"type": "loop", "values": {"times": self.dice.one_of([json!(2), count])}}),
        };
        if self.dice.percent(35) {
            long["until"] = trigger.into();
        }
        let exits: &[&str] = if long["type"] == "loop" { &["done"] } else { &["next"] };
        (long, exits)
    }

    fn add(&mut self, node: Value) -> String {
        self.nodes += 1;
        let id = format!("{}-{}", self.scene, self.nodes);
        self.document.nodes.insert(id.clone(), node.as_object().cloned().unwrap_or_default());
        id
    }

    fn wire(&mut self, carries: Carries, from: Pin, to: Pin) {
        self.document.wires.insert(Wire { carries, from, to }, Object::new());
    }
}
