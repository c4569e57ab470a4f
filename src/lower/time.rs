//! The nodes for waits, tracks and states.

use super::{Lowering, Unit};
use crate::graph::{Argument, Clock, Data, DataId, Flow, Listener, Passing, Policy, Word};
use crate::source::Origin;
use crate::syntax::normalised;
use std::collections::BTreeSet;

impl<'a> Lowering<'a> {
    /// `None` after an error.
    pub(super) fn timed_statement(&mut self, unit: Unit<'a>, origin: Origin) -> Option<Flow> {
        let (number, node) = (unit.node, self.node(unit.node));
        let call = match node.type_name() {
            "wait" => self.call(unit, true)?,
            "run" => {
                let args = self.arguments(unit, "the action");
                self.run(number, args)
            }
            _ => return self.timed_statement_with_no_result(unit),
        };
        let wait = self.graph.add_data(Data::Wait(call), origin);
        Some(if self.is_read(unit) { Flow::Keep(self.output_name(unit, origin), wait) } else { Flow::Call(wait) })
    }

    pub(super) fn run(&mut self, node: usize, args: Vec<Argument>) -> DataId {
        let action = self.input(node, "the action");
        self.graph.add_data(Data::Run { action, args }, self.origin(node, ""))
    }

    /// A `wait_for` node's embed, and each field that anything reads.
    pub(super) fn listener(&mut self, number: usize) -> Option<Listener> {
        let node = self.node(number);
        let embed = match node.text("of") {
            Some(_) => Some(self.embed_of(number).and_then(|embed| self.visible_name(embed, self.origin(number, "")))?),
            None => None,
        };
        let compared = node.given_inputs().into_iter().filter_map(|pin| Some(pin.split_once(' ')?.0));
        let named = self.named_outputs.get(&number).into_iter().flatten().copied();
        let fields: BTreeSet<&str> = node.outputs.iter().map(|link| link.pin).chain(named).chain(compared).collect();
        self.may_go_on(fields.len(), number).then_some(())?;
        let binding = |pin: &str| {
            let field = Word { text: normalised(pin), origin: self.origin(number, pin) };
            (
                field.clone(),
                if self.body.in_scene.is_some() { super::scene::own_name(&field.text, field.origin) } else { field },
            )
        };
        Some(Listener { embed, bindings: fields.into_iter().map(binding).collect(), filter: None })
    }

    /// What an entry says of its own event, if anything; `None` after an error.
    pub(super) fn policy(&mut self, entry: Unit<'a>) -> Option<Option<(Policy, Origin)>> {
        let node = Some(self.node(entry.node)).filter(|node| node.is("on"));
        let holds = node.and_then(|_| self.given(entry.node, "holds"));
        let policy = match (node.and_then(|node| node.text("policy")), holds) {
            (None, None) => return Some(None),
            (Some("ignore"), None) => Policy::Ignore,
            (Some("restart"), None) => Policy::Restart,
            (Some("queue"), Some(holds)) => Policy::Queue(holds),
            _ => {
                let message =
                    "its `policy` must be `ignore` or `restart`, or else `queue` with a number on the pin `holds`";
                self.error("bad_node", (entry.node, ""), message);
                return None;
            }
        };
        Some(Some((policy, self.origin(entry.node, ""))))
    }

    pub(super) fn in_state(&mut self, node: usize) -> Option<Data> {
        let ((receiver, state), origin) = (self.path(node)?, self.origin(node, ""));
        let value = self.graph.add_data(Data::Name(state), origin);
        let (name, args) =
            (Word { text: "in_state".into(), origin }, vec![Argument { name: None, passing: Passing::Value, value }]);
        Some(if receiver.is_some() { Data::Call { receiver, name, args } } else { Data::BuiltIn(name, args) })
    }

    /// Reports a node that a handler or function leads to, and that only a scene can have.
    pub(super) fn fits_outside_scenes(&mut self, number: usize) -> bool {
        let node = self.node(number);
        let problem = match () {
            _ if self.is_in_scene[number] => "this node is in a scene, so no other flow can lead to it".into(),
            _ if node.kind.is_some_and(|kind| kind.is_only_for_scenes()) => {
                format!("`{}` nodes work only in a scene", node.type_name())
            }
            _ if node.text("until").is_some() => "`until` names a trigger, which only a scene has; use a `race`".into(),
            _ => return true,
        };
        self.error("bad_node", (number, ""), problem);
        false
    }

    fn timed_statement_with_no_result(&mut self, unit: Unit<'a>) -> Option<Flow> {
        let (number, node) = (unit.node, self.node(unit.node));
        Some(match node.type_name() {
            "wait_frames" => Flow::Sleep(Clock::Frames, self.input(number, "frames")),
            "wait_seconds" => Flow::Sleep(Clock::Seconds, self.input(number, "seconds")),
            "wait_until" => Flow::WaitUntil(self.input(number, "condition")),
            "wait_for" => {
                let (event, listener) = (self.name_in(number, "name")?, self.listener(number)?);
                Flow::WaitFor(event, Listener { filter: self.filter(unit), ..listener })
            }
            "wait_signal" => Flow::WaitSignal(self.name_in(number, "name")?),
            "signal" => Flow::Signal(self.name_in(number, "name")?),
            "go" => Flow::Go(self.name_in(number, "name")?),
            "background" => Flow::Background(self.follow(0)),
            "defer" => Flow::Defer(self.follow(0)),
            "block" => Flow::Group(self.follow(0)),
            _ => {
                let tracks = (0..node.names("tracks").count()).map(|exit| (None, self.follow(exit))).collect();
                Flow::Tracks { is_race: node.is("race"), tracks }
            }
        })
    }
}
