//! A scene's scopes as tracks. Each chain of steps waits for a flag, and a scope counts the chains that are running.

use super::outline::{Scope, Step, acts_as, trigger_of};
use super::{Scene, Trigger, event_name};
use crate::graph::{Compare, Data, Flow, FlowId, Listener, Word};
use crate::lower::Lowering;
use crate::source::Origin;

impl Scope {
    fn variable(self, name: &str) -> String {
        match self {
            Scope::Main => name.into(),
            Scope::Cleanup => format!("{name} in the clean-up"),
            Scope::Loop(step) => format!("{name} in loop {step}"),
        }
    }

    /// Raised to end it.
    pub fn is_over(self) -> String {
        self.variable("over")
    }

    pub fn running(self) -> String {
        self.variable("running")
    }
}

pub(super) fn has_fired(trigger: &str) -> String {
    format!("{trigger} has fired")
}

impl<'a> Lowering<'a> {
    pub(super) fn scene_body(&mut self, scene: &Scene<'a>) -> FlowId {
        let origin = self.origin(scene.node, "");
        let mut body: Vec<FlowId> =
            scene.triggers.keys().map(|name| self.declare(&has_fired(name), Data::Bool(false), origin)).collect();
        let inputs = scene.triggers.iter().filter(|(_, kind)| **kind == Trigger::Input);
        let inputs: Vec<(&str, bool)> = inputs.map(|(name, _)| (*name, self.is_awaited(scene, name))).collect();
        body.extend(self.variables(
            scene,
            Scope::Main,
            1 + inputs.iter().filter(|(_, is_awaited)| *is_awaited).count(),
            origin,
        ));
        if !scene.outline.steps[0].exits[1].1.is_empty() {
            let cleanup = self.cleanup(scene, origin);
            body.push(self.graph.add_flow(Flow::Defer(cleanup), origin));
        }
        let listeners =
            inputs.into_iter().map(|(name, is_awaited)| self.input_trigger(scene, name, is_awaited)).collect();
        body.push(self.run_scope(scene, Scope::Main, &scene.outline.steps[0].exits[0].1, listeners, origin));
        self.block(body, origin)
    }

    /// One pass of the loop at a step.
    pub(super) fn pass(&mut self, scene: &Scene<'a>, step: usize, origin: Origin) -> Vec<FlowId> {
        let mut pass = self.variables(scene, Scope::Loop(step), 1, origin);
        pass.push(self.run_scope(scene, Scope::Loop(step), &scene.outline.steps[step].exits[0].1, Vec::new(), origin));
        pass
    }

    /// What flow does as it leaves by wires to these steps.
    pub(super) fn start_all(&mut self, scene: &Scene<'a>, targets: &[usize]) -> Vec<FlowId> {
        let mut statements = Vec::new();
        for (&number, step) in targets.iter().map(|number| (number, &scene.outline.steps[*number])) {
            let (node, origin) = (self.node(step.node), self.origin(step.node, ""));
            if step.is_chained {
                continue;
            }
            let running = self.count(&step.scope.running(), 1, origin);
            let start = self.once(&has_started(number), vec![running], origin);
            if !acts_as(node, "wait_all") {
                statements.push(start);
                continue;
            }
            let is_met =
                self.compare(&arrivals(number), Compare::Equal, Data::Whole(step.sources.len() as i128), origin);
            statements.extend([self.count(&arrivals(number), 1, origin), self.when(is_met, vec![start], origin)]);
        }
        statements
    }

    /// The steps that start the chains of a scope.
    fn heads<'s>(scene: &'s Scene<'a>, scope: Scope) -> impl Iterator<Item = usize> + use<'s, 'a> {
        let is_head =
            move |&step: &usize| scene.outline.steps[step].scope == scope && !scene.outline.steps[step].is_chained;
        scene.outline.order[1..].iter().copied().filter(is_head)
    }

    fn variables(&mut self, scene: &Scene<'a>, scope: Scope, running: usize, origin: Origin) -> Vec<FlowId> {
        let mut variables = vec![
            self.declare(&scope.is_over(), Data::Bool(false), origin),
            self.declare(&scope.running(), Data::Whole(running as i128), origin),
        ];
        for step in Self::heads(scene, scope) {
            let node = self.node(scene.outline.steps[step].node);
            variables
                .extend((!node.is("on_trigger")).then(|| self.declare(&has_started(step), Data::Bool(false), origin)));
            variables.extend(acts_as(node, "wait_all").then(|| self.declare(&arrivals(step), Data::Whole(0), origin)));
        }
        variables
    }

    /// The track that waits for the end comes first, so that nothing else runs once it is due.
    fn run_scope(
        &mut self,
        scene: &Scene<'a>,
        scope: Scope,
        firsts: &[usize],
        mut tracks: Vec<FlowId>,
        origin: Origin,
    ) -> FlowId {
        let start = self.start_all(scene, firsts);
        tracks.push(self.counted(start, scope, origin));
        let mut heads: Vec<usize> = Self::heads(scene, scope).collect();
        // An `end` lets all else that is ready run first, whatever the nodes' ids.
        heads.sort_by_key(|&head| acts_as(self.node(scene.outline.steps[head].node), "end"));
        for head in heads {
            let (node, origin) =
                (self.node(scene.outline.steps[head].node), self.origin(scene.outline.steps[head].node, ""));
            let flag = trigger_of(node).filter(|_| node.is("on_trigger")).map_or(has_started(head), has_fired);
            let chain = [vec![self.wait_for_flag(&flag, "", origin)], self.chain(scene, head)].concat();
            tracks.push(self.counted(chain, scope, origin));
        }
        let both = vec![self.wait_for_flag(&scope.is_over(), "", origin), self.tracks(false, tracks, origin)];
        self.tracks(true, both, origin)
    }

    /// Statements after which one thing fewer is running.
    fn counted(&mut self, mut statements: Vec<FlowId>, scope: Scope, origin: Origin) -> FlowId {
        let is_last = self.compare(&scope.running(), Compare::Equal, Data::Whole(0), origin);
        let end = self.raise(&scope.is_over(), origin);
        statements.extend([self.count(&scope.running(), -1, origin), self.when(is_last, vec![end], origin)]);
        self.block(statements, origin)
    }

    fn chain(&mut self, scene: &Scene<'a>, head: usize) -> Vec<FlowId> {
        let steps = &scene.outline.steps;
        let chained =
            |&step: &usize| steps[step].exits.last()?.1.first().copied().filter(|&next| steps[next].is_chained);
        std::iter::successors(Some(head), chained).flat_map(|step| self.step(scene, step)).collect()
    }

    /// It cannot wait, so its chains run one after another.
    fn cleanup(&mut self, scene: &Scene<'a>, origin: Origin) -> FlowId {
        let mut statements = self.variables(scene, Scope::Cleanup, 0, origin);
        statements.extend(self.start_all(scene, &scene.outline.steps[0].exits[1].1));
        for head in Self::heads(scene, Scope::Cleanup) {
            let (is_started, chain) = (self.get(&has_started(head), origin), self.chain(scene, head));
            statements.push(self.when(is_started, chain, origin));
        }
        self.block(statements, origin)
    }

    /// One that the scene awaits counts as running until it fires.
    fn input_trigger(&mut self, scene: &Scene<'a>, name: &str, is_awaited: bool) -> FlowId {
        let origin = self.origin(scene.node, "");
        let event = Word { text: event_name(&scene.name, name), origin };
        let heard = self
            .graph
            .add_flow(Flow::WaitFor(event, Listener { embed: None, bindings: Vec::new(), filter: None }), origin);
        let either = vec![self.wait_for_flag(&has_fired(name), "", origin), heard];
        let statements = vec![self.tracks(true, either, origin), self.fire(scene, name, origin)];
        if is_awaited { self.counted(statements, Scope::Main, origin) } else { self.block(statements, origin) }
    }

    /// Whether it leads to an `end`, or to a `wait_all` that other flow comes to as well.
    fn is_awaited(&mut self, scene: &Scene<'a>, trigger: &str) -> bool {
        let (steps, nodes) = (&scene.outline.steps, &self.wiring.nodes);
        let mut is_seen = vec![false; steps.len()];
        let mut pending = scene.starts_of(trigger).to_vec();
        while let Some(step) = pending.pop().filter(|&step| self.may_go_on(1, steps[step].node)) {
            let node = &nodes[steps[step].node];
            if acts_as(node, "end") {
                return true;
            }
            if !std::mem::replace(&mut is_seen[step], true) {
                pending.extend(steps[step].exits.iter().flat_map(|(_, next)| next));
                pending.extend(
                    trigger_of(node).filter(|_| node.is("fire")).map_or(&[][..], |fired| scene.starts_of(fired)),
                );
            }
        }
        let is_joined = |step: &Step<'_>| {
            acts_as(&nodes[step.node], "wait_all") && step.sources.iter().any(|&(source, _)| !is_seen[source])
        };
        steps.iter().zip(&is_seen).any(|(step, is_reached)| *is_reached && is_joined(step))
    }
}

fn has_started(step: usize) -> String {
    format!("node {step} has started")
}

fn arrivals(step: usize) -> String {
    format!("arrivals at node {step}")
}
