//! Flow nodes. A node that several entries lead to is compiled once for each.

use super::paths::{Paths, Stop};
use super::{Lowering, Unit};
use crate::check::BuiltIn;
use crate::graph::{self, Arm, Binary, DataId, Declaration, Flow, FlowId, Range, Variable, WiredNode, Word};
use crate::nodes::{Kind, Role};
use crate::source::Origin;
use std::collections::{BTreeMap, HashSet};

/// The handler, function or test being lowered.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub paths: Paths<'a>,
    /// The stop whose inputs are being lowered.
    pub stop: usize,
    /// For each position, the last that reads its outputs.
    pub last_reads: Vec<u32>,
    /// The entry's outputs that are read.
    pub fields: BTreeMap<String, Origin>,
    /// For a scene, the flow node being lowered.
    pub in_scene: Option<usize>,
    has_waits: bool,
    has_broken_nodes: bool,
}

impl<'a> Lowering<'a> {
    /// Starts on a body, so that its entry's filters can be lowered.
    pub(super) fn enter(&mut self, entry: Unit<'a>) {
        let paths = self.paths_from(entry);
        self.body = Body { last_reads: (0..paths.stops.len() as u32).collect(), paths, ..Body::default() };
        self.evaluated = Default::default();
    }

    /// The body that was entered, and the outputs of its entry that it reads.
    pub(super) fn finish_body(&mut self) -> (graph::Body, BTreeMap<String, Origin>) {
        let errors = self.report.errors();
        let flows: Vec<FlowId> = self.body.paths.order.clone().into_iter().map(|stop| self.stop(stop)).collect();
        let Body { paths, last_reads, fields, has_waits, has_broken_nodes, .. } = std::mem::take(&mut self.body);
        let nodes = flows.into_iter().zip(&paths.order).zip(paths.stretched_over_cycles(last_reads));
        let nodes = nodes.map(|((flow, &stop), last_needed)| WiredNode {
            flow,
            dominator: paths.positions[paths.dominators.nearest[stop]],
            last_needed,
        });
        let flow = self.graph.add_flow(Flow::Wired(nodes.collect()), self.origin(paths.stops[0].unit.node, ""));
        let has_syntax_errors = has_broken_nodes || self.report.errors() > errors || self.work_left.is_none();
        (graph::Body { flow, has_syntax_errors, has_waits, is_wired: true }, fields)
    }

    /// The name that the checker knows a flow node's one output by.
    pub(super) fn output_name(&self, Unit { node, member }: Unit<'a>, origin: Origin) -> Word {
        let node = self.node(node);
        let pin = node.kind.and_then(|kind| kind.outputs.names().next()).filter(|_| member.is_empty());
        let label = node.text("name").filter(|_| pin.is_some_and(|pin| pin != "result"));
        Word { text: label.or(pin).unwrap_or("result").into(), origin }
    }

    fn stop(&mut self, number: usize) -> FlowId {
        (self.body.stop, self.evaluated) = (number, Default::default());
        let Stop { unit, body } = self.body.paths.stops[number];
        let (node, origin) = (self.node(unit.node), self.origin(unit.node, unit.member));
        let is_in_tree = node.role() == Some(Role::Tree) && body.is_none();
        let is_whole =
            !self.is_broken[unit.node] && (node.role() == Some(Role::Flow) || is_in_tree || node.is("embed"));
        let statement = match () {
            _ if number == 0 || body.is_some() => None,
            _ if is_whole && !self.fits_outside_scenes(unit.node) => {
                self.body.has_broken_nodes = true;
                None
            }
            _ if is_whole && is_in_tree && (node.is_left_out_of_tree() || !node.flag("bypass")) => {
                self.body.has_waits = true;
                // No flow leaves it.
                if let Some(node) = self.tree_node(unit, origin) {
                    return self.graph.add_flow(Flow::Tree(node), origin);
                }
                self.body.has_broken_nodes = true;
                None
            }
            _ if is_whole && node.flag("bypass") && unit.member.is_empty() => self.bypassed(unit, origin),
            _ => {
                let statement = is_whole.then(|| self.statement(unit, origin)).flatten();
                self.body.has_broken_nodes |= statement.is_none();
                self.body.has_waits |= node.kind.is_some_and(Kind::takes_time);
                statement
            }
        };
        let statement = statement.map(|statement| self.graph.add_flow(statement, origin));
        // Each node leaves by its last pin unless it has left by another.
        let onward = self.follow(self.body.paths.exits[number].len().saturating_sub(1));
        self.graph.add_flow(Flow::Block(statement.into_iter().chain([onward]).collect()), origin)
    }

    /// Leaves the current stop by one of its pins.
    pub(super) fn follow(&mut self, exit: usize) -> FlowId {
        let (paths, stop) = (&self.body.paths, self.body.stop);
        let (pin, next) = paths.exits[stop].get(exit).copied().unwrap_or_default();
        let origin = self.origin(paths.stops[stop].unit.node, pin);
        let flow = match next {
            Some(next) if paths.stops[next].body.is_some() => Flow::Pass(paths.positions[next]),
            Some(next) => Flow::Jump(paths.positions[next], paths.back_edges.contains(&(stop, next)).then_some(origin)),
            None => Flow::End,
        };
        self.graph.add_flow(flow, origin)
    }

    /// `None` after an error.
    pub(super) fn statement(&mut self, unit: Unit<'a>, origin: Origin) -> Option<Flow> {
        let (number, node, name) = (unit.node, self.node(unit.node), self.output_name(unit, origin));
        Some(match node.type_name() {
            "let" | "local" => {
                let ty = self.optional_type(number, "as")?;
                let value =
                    if node.is("let") { Some(self.input(number, "value")) } else { self.given(number, "value") };
                Flow::Declare {
                    kind: self.declaration_kind(number),
                    name,
                    variable: Variable { ty, value, ..Variable::default() },
                }
            }
            "locate" => Flow::Locate(name, self.input(number, "target")),
            "set" => self.assignment(number)?,
            "branch" => Flow::If { arms: vec![(self.input(number, "condition"), self.follow(0))], otherwise: None },
            "match" => self.arms(number, Self::follow).map(|(value, arms)| Flow::Match { value, arms })?,
            "while" => Flow::While { condition: self.input(number, "condition"), body: self.follow(0) },
            "for_range" => {
                let (from, to, step) =
                    (self.input(number, "from"), self.input(number, "to"), self.given(number, "step"));
                Flow::ForRange {
                    name,
                    range: Range { from, to, inclusive: node.flag("inclusive"), step },
                    body: self.follow(0),
                }
            }
            "for_each" => Flow::ForEach { name, items: self.input(number, "items"), body: self.follow(0) },
            "break" => Flow::Break,
            "continue" => Flow::Continue,
            "return" => Flow::Return(self.given(number, "value")),
            "signal" | "defer" | "block" | "go" => self.timed_statement(unit, origin)?,
            _ if node.kind.is_some_and(Kind::takes_time) => self.timed_statement(unit, origin)?,
            "emit" => {
                let (event, args) = (self.name_in(number, "name")?, self.arguments(unit, "to object"));
                Flow::Emit { event, args, to: self.given(number, "to object") }
            }
            "spawn" => {
                let (script, args) = (self.name_in(number, "name")?, self.arguments(unit, "on"));
                Flow::Spawn { script, args, on: self.given(number, "on") }
            }
            "despawn" if node.text("name").is_none() => Flow::Despawn { script: None, on: self.given(number, "on") },
            "despawn" => {
                Flow::Despawn { script: Some(self.name_in(number, "name")?), on: Some(self.input(number, "on")) }
            }
            _ if self.is_read(unit) => Flow::Keep(name, self.call(unit, true)?),
            _ => Flow::Call(self.call(unit, true)?),
        })
    }

    /// What is left of a bypassed node: a zero for whatever reads it.
    fn bypassed(&mut self, unit: Unit<'a>, origin: Origin) -> Option<Flow> {
        let (number, node) = (unit.node, self.node(unit.node));
        self.is_read(unit).then_some(())?;
        let ty = self.optional_type(number, "as")?;
        let value = match node.type_name() {
            "for_range" | "for_each" => return None,
            "wait_for" => return Some(Flow::Unheard(self.name_in(number, "name")?, self.listener(number)?)),
            "run" => Some(self.run(number, Vec::new())),
            "let" | "local" if ty.is_some() => None,
            "let" | "local" => Some(self.input(number, "value")),
            "locate" => Some(self.input(number, "target")),
            // Only a built-in's result depends on its arguments.
            _ => Some(self.call(unit, node.text("name").is_none_or(|name| BuiltIn::named(name).is_some()))?),
        };
        let name = self.output_name(unit, origin);
        Some(Flow::Zeroed {
            kind: self.declaration_kind(number),
            name,
            variable: Variable { ty, value, ..Variable::default() },
        })
    }

    fn declaration_kind(&self, node: usize) -> Declaration {
        match self.node(node).type_name() {
            "local" | "locate" => Declaration::Var,
            _ if self.node(node).flag("const") => Declaration::Const,
            _ => Declaration::Let,
        }
    }

    pub(super) fn is_read(&self, Unit { node, member }: Unit<'a>) -> bool {
        let (outputs, result) = (&self.node(node).outputs, format!("{member}.result"));
        match member {
            "" => self.is_referred_to[node] || !outputs.is_empty(),
            _ => outputs.binary_search_by(|link| link.pin.cmp(&result)).is_ok(),
        }
    }

    fn assignment(&mut self, number: usize) -> Option<Flow> {
        let node = self.node(number);
        let operator = match node.text("operator").map(|name| Kind::named(name).and_then(Kind::binary)) {
            None => None,
            Some(Some(Binary::Arithmetic(operator))) => Some(operator),
            Some(_) => {
                self.error("bad_node", (number, ""), "its `operator` must be an arithmetic node's type, such as `add`");
                return None;
            }
        };
        let target = match (self.given(number, "target"), node.text("of").or(node.text("name"))) {
            (Some(target), None) => target,
            (None, Some(_)) => self.variable(number)?,
            _ => {
                self.error(
                    "bad_node",
                    (number, ""),
                    "a `set` needs either a variable in `of` or `name`, or a wire into `target`",
                );
                return None;
            }
        };
        Some(Flow::Assign { target, operator, value: self.input(number, "value") })
    }

    /// The value and the cases of a `match` or a `switch`. `body` gives where a flow output leads, by its number.
    pub(super) fn arms(
        &mut self,
        number: usize,
        mut body: impl FnMut(&mut Self, usize) -> FlowId,
    ) -> Option<(DataId, Vec<Arm>)> {
        let (node, mut seen) = (self.node(number), HashSet::from(["value"]));
        if let Some(case) = node.names("cases").find(|case| !seen.insert(case)) {
            self.error("bad_node", (number, case), format!("this node has two pins named `{case}`"));
            return None;
        }
        let value: DataId = self.input(number, "value");
        let mut arms = Vec::new();
        for (exit, case) in node.exit_pins().into_iter().enumerate() {
            // Without its `else`, a match on an enum needs every variant.
            if case != "else" || seen.contains(case) || node.target(case).is_some() {
                let patterns = vec![(case != "else").then(|| self.input(number, case))];
                arms.push(Arm { patterns, origin: self.origin(number, case), body: body(self, exit) });
            }
        }
        Some((value, arms))
    }
}
