//! What each node of a scene does.

use super::outline::{Scope, trigger_of};
use super::tracks::has_fired;
use super::writing::{argument, built_in};
use super::{Scene, Trigger, event_name, own_name};
use crate::graph::{Arithmetic, Binary, Clock, Compare, Data, Flow, FlowId, Range, Word};
use crate::lower::{Lowering, Unit};
use crate::source::Origin;

impl<'a> Lowering<'a> {
    pub(super) fn step(&mut self, scene: &Scene<'a>, number: usize) -> Vec<FlowId> {
        let (own, mut statements) = (scene.outline.steps[number].node, self.statements_of(scene, number));
        if !(self.node(own).flag("bypass") || matches!(self.node(own).type_name(), "to_portal" | "flow_portal")) {
            statements.insert(0, self.block(Vec::new(), self.origin(own, "")));
            self.graph.scene_nodes.insert(statements[0]);
        }
        statements
    }

    /// A step's own, and those that start what follows it.
    fn statements_of(&mut self, scene: &Scene<'a>, number: usize) -> Vec<FlowId> {
        let step = &scene.outline.steps[number];
        let (node, origin) = (self.node(step.node), self.origin(step.node, ""));
        (self.body.in_scene, self.evaluated) = (Some(step.node), Default::default());
        let own = match (node.type_name(), trigger_of(node)) {
            _ if node.flag("bypass") => None,
            ("on_trigger" | "wait_all" | "to_portal" | "flow_portal", _) => None,
            ("end", _) => Some(self.raise(&Scope::Main.is_over(), origin)),
            ("fire", Some(name)) => Some(self.fire(scene, name, origin)),
            (_, Some(name)) => Some(self.wait_for_flag(&has_fired(name), name, origin)),
            ("branch", _) => return vec![self.branch(scene, number, origin)],
            ("random", _) => return vec![self.random(scene, number, origin)],
            ("loop", _) => Some(self.repeat(scene, number, origin)),
            _ => self.statement(Unit::whole(step.node), origin).map(|flow| self.graph.add_flow(flow, origin)),
        };
        let own = own.map(|own| self.guarded(scene, step.node, own, origin));
        own.into_iter().chain(step.exits.last().map_or(Vec::new(), |(_, next)| self.start_all(scene, next))).collect()
    }

    pub(super) fn fire(&mut self, scene: &Scene<'a>, trigger: &str, origin: Origin) -> FlowId {
        let mut statements = vec![self.count(&Scope::Main.running(), scene.starts_of(trigger).len() as i128, origin)];
        if scene.triggers.get(trigger) == Some(&Trigger::Output) {
            let event = Word { text: event_name(&scene.name, trigger), origin };
            let args = vec![argument(self.graph.add_data(Data::SelfObject, origin))];
            statements.push(self.graph.add_flow(Flow::Emit { event, args, to: None }, origin));
        }
        self.once(&has_fired(trigger), statements, origin)
    }

    fn branch(&mut self, scene: &Scene<'a>, number: usize, origin: Origin) -> FlowId {
        let step = &scene.outline.steps[number];
        let condition = self.input(step.node, "condition");
        let are_there = self.actors_exist(scene, step.node, origin);
        let condition = are_there.map_or(condition, |are_there| {
            self.graph.add_data(Data::Binary(Binary::And, are_there, condition), origin)
        });
        let [then, otherwise] = [0, 1].map(|exit| {
            let statements = self.start_all(scene, &step.exits[exit].1);
            self.block(statements, origin)
        });
        self.graph.add_flow(Flow::If { arms: vec![(condition, then)], otherwise: Some(otherwise) }, origin)
    }

    /// Each case replaces the choice so far by its share of the weights so far. One that weighs nothing is never taken.
    fn random(&mut self, scene: &Scene<'a>, number: usize, origin: Origin) -> FlowId {
        let step = &scene.outline.steps[number];
        let variables = [("total", Data::Decimal(0.0)), ("weight", Data::Decimal(0.0)), ("chosen", Data::Whole(-1))];
        let mut statements = Vec::from(variables.map(|(name, value)| self.declare(name, value, origin)));
        for (position, (case, _)) in (0..).zip(&step.exits) {
            self.evaluated = Default::default();
            let weight =
                self.given(step.node, case).map_or(Data::Whole(1), |weight| built_in("float", &[weight], origin));
            statements.push(self.set("weight", None, weight, origin));
            let (total, roll) =
                (self.get("total", origin), self.graph.add_data(built_in("random", &[], origin), origin));
            let share = Data::Binary(Binary::Arithmetic(Arithmetic::Multiply), roll, total);
            let wins = self.compare("weight", Compare::GreaterOrEqual, share, origin);
            let choose = self.set("chosen", None, Data::Whole(position), origin);
            let weigh = self.set("total", Some(Arithmetic::Add), Data::Name(own_name("weight", origin)), origin);
            let (counts, draw) = (
                self.compare("weight", Compare::Greater, Data::Whole(0), origin),
                self.when(wins, vec![choose], origin),
            );
            statements.push(self.when(counts, vec![weigh, draw], origin));
        }
        for (position, (_, targets)) in (0..).zip(&step.exits) {
            let (is_chosen, starts) =
                (self.compare("chosen", Compare::Equal, Data::Whole(position), origin), self.start_all(scene, targets));
            statements.push(self.when(is_chosen, starts, origin));
        }
        self.block(statements, origin)
    }

    /// A pass of a loop with no count takes a frame at least, so that it goes on harmlessly when its actors are gone.
    fn repeat(&mut self, scene: &Scene<'a>, number: usize, origin: Origin) -> FlowId {
        let times = self.given(scene.outline.steps[number].node, "times");
        let mut pass = self.pass(scene, number, origin);
        let flow = if let Some(to) = times {
            let range = Range { from: self.graph.add_data(Data::Whole(0), origin), to, inclusive: false, step: None };
            Flow::ForRange { name: own_name("pass", origin), range, body: self.block(pass, origin) }
        } else {
            pass.insert(0, self.declare("frame", built_in("frame", &[], origin), origin));
            let took_no_time = self.compare("frame", Compare::Equal, built_in("frame", &[], origin), origin);
            let one = self.graph.add_data(Data::Whole(1), origin);
            let sleep = self.graph.add_flow(Flow::Sleep(Clock::Frames, one), origin);
            pass.push(self.when(took_no_time, vec![sleep], origin));
            let is_over = self.get(&Scope::Main.is_over(), origin);
            Flow::While { condition: self.not(is_over, origin), body: self.block(pass, origin) }
        };
        self.graph.add_flow(flow, origin)
    }
}
