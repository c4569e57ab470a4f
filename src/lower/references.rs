//! Reading what is not a data node: variables, the members of embeds and instances, and the outputs of flow nodes.

use super::paths::Stop;
use super::{Lowering, Unit};
use crate::graph::{Argument, Data, DataId, Passing, Word};
use crate::nodes::{End, Role};
use crate::source::Origin;
use crate::syntax::normalised;

impl<'a> Lowering<'a> {
    /// What a `get` or `set` node names. All of these give `None` after an error.
    pub(super) fn variable(&mut self, number: usize) -> Option<DataId> {
        let (node, origin) = (self.node(number), self.origin(number, ""));
        if node.text("script").is_none() && node.given_inputs().contains(&"on") {
            self.error("bad_node", (number, "on"), "to read from an object, this node needs the field `script`");
            return None;
        }
        let Some(other) = self.wiring.referred(number, "of").filter(|&other| !self.node(other).is("embed")) else {
            let (owner, name) = self.path(number)?;
            let data = match owner {
                Some(owner) => Data::Member(owner, name),
                None => Data::Name(name),
            };
            return Some(self.graph.add_data(data, origin));
        };
        let outputs = &self.node(other).kind?.outputs;
        let pin = node.text("name").or(outputs.names().next()).unwrap_or_default();
        let is_known = match self.node(other).is_routine() {
            true => self.node(other).names("params").any(|param| param == pin),
            false => outputs.has(pin) || outputs.is_open && !pin.is_empty(),
        };
        if !is_known {
            let wanted = if pin.is_empty() { "to read without a `name`".into() } else { format!("`{pin}`") };
            self.error("unknown_pin", (number, ""), format!("{} has no output {wanted}", self.describe(other)));
            return None;
        }
        Some(self.read(End { node: other, pin }, origin))
    }

    /// The last part of a node's dotted `name`, and what stands before it: an embed, an instance or a variable.
    pub(super) fn path(&mut self, number: usize) -> Option<(Option<DataId>, Word)> {
        let (node, origin) = (self.node(number), self.origin(number, ""));
        let mut owner = match (self.wiring.referred(number, "of"), node.text("script")) {
            (None, None) => None,
            (Some(_), None) => Some(self.embed_of(number).and_then(|embed| self.declared(embed, origin))?),
            (None, Some(script)) => {
                let (name, value) = (self.word(script, origin)?, self.input(number, "on"));
                let args = vec![Argument { name: None, passing: Passing::Value, value }];
                Some(self.graph.add_data(Data::Call { receiver: None, name, args }, origin))
            }
            (Some(_), Some(_)) => {
                self.error("bad_node", (number, ""), "this node has both `of` and `script`");
                return None;
            }
        };
        let Some(path) = node.text("name").filter(|path| path.matches('.').count() < 64) else {
            self.error("bad_node", (number, ""), "this node needs a `name`, of fewer than 64 parts");
            return None;
        };
        let mut parts = path.split('.');
        let last = self.word(parts.next_back()?, origin)?;
        for part in parts {
            let name = self.word(part, origin)?;
            let data = owner.map_or(Data::Name(name.clone()), |owner| Data::Member(owner, name));
            owner = Some(self.graph.add_data(data, origin));
        }
        Some((owner, last))
    }

    pub(super) fn embed_of(&mut self, node: usize) -> Option<usize> {
        let other = self.wiring.referred(node, "of")?;
        if !self.node(other).is("embed") && self.node(other).kind.is_some() {
            self.error("bad_node", (node, ""), format!("its `of` must be an embed, but is {}", self.describe(other)));
        }
        Some(other).filter(|&other| self.node(other).is("embed"))
    }

    /// A variable, param, constant or embed of this file. The checker finds it by name, so that must lead to it.
    pub(super) fn declared(&mut self, node: usize, reader: Origin) -> Option<DataId> {
        let name = self.visible_name(node, reader)?;
        Some(self.graph.add_data(Data::Name(name), reader))
    }

    pub(super) fn visible_name(&mut self, node: usize, reader: Origin) -> Option<Word> {
        let name = self.node(node).text("name").filter(|name| crate::syntax::is_name(name) && !self.is_broken[node])?;
        let problem = match (self.wiring.script_of(node), self.script) {
            (Some(owner), here) if here != Some(owner) => {
                format!("belongs to {}, and this is outside it", self.describe(owner))
            }
            (None, Some(here)) if self.member_names.contains(&(here, name)) => {
                "is hidden by this script's own member of that name".into()
            }
            _ => return Some(Word { text: normalised(name), origin: reader }),
        };
        self.report.error("out_of_reach", reader, format!("{} {problem}", self.describe(node)));
        None
    }

    /// An output of a declaration, an entry or a flow node.
    pub(super) fn output(&mut self, End { node: number, pin }: End<'a>, reader: Origin) -> Option<DataId> {
        let node = self.node(number);
        let (unit, pin) = match pin.split_once('.').filter(|_| node.is("embed")) {
            Some((member, pin)) => (Unit { node: number, member }, pin),
            None if node.is("embed") => {
                let origin = self.origin(number, pin);
                let member = Data::Member(self.declared(number, reader)?, self.word(pin, origin)?);
                return Some(self.graph.add_data(member, origin));
            }
            None if node.role() == Some(Role::Declaration) => return self.declared(number, reader),
            None => (Unit::whole(number), pin),
        };
        if node.is("embed") && node.target(unit.member).is_none() {
            if pin != "result" && node.is_entered_at(unit.member) {
                self.report.error(
                    "unknown_pin",
                    reader,
                    format!("`{}` has no output `{pin}`, only `result`", unit.member),
                );
                return None;
            }
            if pin == "result" && !node.is_entered_at(unit.member) {
                return self.call(unit, true);
            }
        }
        if self.body.in_scene.is_some() {
            return self.output_in_scene(number, pin, reader);
        }
        let (position, name) = self.position_of_run(unit, pin, reader)?;
        Some(self.graph.add_data(Data::Output { node: position, name }, reader))
    }

    /// Where a node stands in the body, if it has surely run by now, and what its output goes by.
    fn position_of_run(&mut self, unit: Unit<'a>, pin: &str, reader: Origin) -> Option<(u32, Word)> {
        let (body, kind) = (&self.body, self.node(unit.node).kind?);
        let (is_loop, pass) = if kind.name == "each" { (true, "child") } else { (kind.is_loop(), "body") };
        let stop = |in_body: bool| body.paths.numbers.get(&Stop { unit, body: in_body.then_some(pass) }).copied();
        // Its filters read the event that they are testing.
        let is_event = self.node(unit.node).is("wait_for");
        let has_run = |&giver: &usize| {
            giver == 0 || (giver != body.stop || is_event) && body.paths.dominators.dominates(giver, body.stop)
        };
        let Some(giver) = stop(is_loop).filter(has_run).and(stop(false)) else {
            let help = if is_loop {
                "a loop's output can be read only in its body; to keep it, set a `local` there"
            } else {
                "every way here must pass that node first; or set a `local` on each way"
            };
            let message = format!("this reads `{pin}` of {}, which may not have run", self.describe(unit.node));
            let source = self.origin(unit.node, "");
            self.report.error("may_not_have_run", reader, message).note(source, "the value comes from here").help(help);
            return None;
        };
        if giver == 0 {
            let name = Word { text: normalised(pin), origin: reader };
            self.body.fields.entry(name.text.clone()).or_insert(reader);
            return Some((0, name));
        }
        // A place that is found in a variable needs that variable for as long as it is used.
        let is_located = self.node(body.paths.stops[body.stop].unit.node).is("locate");
        let (position, here) = (body.paths.positions[giver], body.paths.positions[body.stop]);
        let last_read = &mut self.body.last_reads[position as usize];
        *last_read = if is_located { u32::MAX } else { here.max(*last_read) };
        let field = is_event.then(|| Word { text: normalised(pin), origin: reader });
        Some((position, field.unwrap_or_else(|| self.output_name(unit, reader))))
    }
}
