//! Finding a `wait_all` or a `wait_trigger` that can never be met. It says so only when it is sure.
//!
//! For each step it works out which way each `branch` and `random` must have gone for flow to get there.

use super::outline::{Scope, acts_as, trigger_of};
use super::{Scene, Trigger};
use crate::lower::Lowering;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// By step, a bit for each exit that it may have taken. A step that is left out may have done anything.
type Choices = Rc<BTreeMap<usize, u64>>;

struct Search<'s, 'a> {
    scene: &'s Scene<'a>,
    /// By step, once flow can get past it.
    passed: Vec<Option<Choices>>,
    fired: HashMap<&'a str, Choices>,
    /// These have been reported, and now count as met.
    is_excused: Vec<bool>,
}

fn either(a: Choices, b: Choices) -> Choices {
    if a == b { a } else { Rc::new(a.iter().filter_map(|(step, exits)| Some((*step, exits | b.get(step)?))).collect()) }
}

/// Or the step that would have had to go two ways.
fn both(mut a: Choices, b: Choices) -> Result<Choices, usize> {
    for (&step, &exits) in b.iter() {
        let own = Rc::make_mut(&mut a).entry(step).or_insert(exits);
        *own &= exits;
        if *own == 0 {
            return Err(step);
        }
    }
    Ok(a)
}

impl<'a> Lowering<'a> {
    pub(super) fn report_endless_waits(&mut self, scene: &Scene<'a>) {
        let (steps, order) = (&scene.outline.steps, &scene.outline.order);
        let inputs = scene.triggers.iter().filter(|(_, kind)| **kind == Trigger::Input);
        let fired = inputs.map(|(name, _)| (*name, Choices::default())).collect();
        let mut search = Search { scene, passed: vec![None; steps.len()], fired, is_excused: vec![false; steps.len()] };
        let joins: Vec<usize> =
            order.iter().copied().filter(|&step| acts_as(self.node(steps[step].node), "wait_all")).collect();
        let mut waits = order
            .iter()
            .copied()
            .filter(|&step| acts_as(self.node(steps[step].node), "wait_trigger"))
            .collect::<Vec<_>>();
        while !(joins.is_empty() && waits.is_empty()) && self.may_go_on(steps.len() / 16, scene.node) {
            // Only a trigger leads backwards.
            if order.iter().filter(|&&step| search.visit(self, step)).count() > 0 {
                continue;
            }
            let is_unmet = |&&join: &&usize| {
                search.passed[join].is_none() && search.wires_into(self, join).any(|wire| wire.is_some())
            };
            let Some(&join) = joins.iter().find(is_unmet) else {
                waits.retain(|wait| is_unmet(&wait));
                for node in waits.into_iter().map(|wait| steps[wait].node) {
                    let message =
                        format!("this wait for `{}` can never end", trigger_of(self.node(node)).unwrap_or_default());
                    self.report
                        .warning("stuck_wait", self.origin(node, ""), message)
                        .help("flow that comes here cannot also come to a `fire` of it");
                }
                return;
            };
            waits.clear();
            let (blamed, why, help) = match search.joined(self, join) {
                Err(Some(choice)) => (
                    steps[choice].node,
                    "this goes only one way, and the wires need two",
                    "wires that are alternatives go into one other node first, which starts on the first of them",
                ),
                _ => (
                    search.silent_source(self, join),
                    "flow never comes from here",
                    "remove that wire, or let flow get there first",
                ),
            };
            let origin = self.origin(blamed, "");
            let error = self.error(
                "never_met",
                (steps[join].node, ""),
                "flow can never come by every wire into this `wait_all`",
            );
            error.note(origin, why).help(help);
            search.is_excused[join] = true;
        }
    }
}

impl<'a> Search<'_, 'a> {
    /// Says whether what is known of a trigger has changed.
    fn visit(&mut self, lowering: &Lowering<'a>, number: usize) -> bool {
        let step = &self.scene.outline.steps[number];
        let node = lowering.node(step.node);
        let start = match () {
            _ if step.sources.is_empty() => Some(Choices::default()),
            _ if acts_as(node, "wait_all") && !self.is_excused[number] => self.joined(lowering, number).ok(),
            _ => self.wires_into(lowering, number).flatten().reduce(either),
        };
        let (trigger, known) = (trigger_of(node), trigger_of(node).and_then(|name| self.fired.get(name)).cloned());
        self.passed[number] = match trigger.filter(|_| !node.is("fire")) {
            Some(_) => start.zip(known.clone()).and_then(|(start, fired)| both(start, fired).ok()),
            None => start,
        };
        let (Some(name), Some(_)) = (trigger.filter(|_| node.is("fire")), &self.passed[number]) else { return false };
        // Passes of a loop may each go another way.
        let loops = std::iter::successors(Some(number), |&inner| match self.scene.outline.steps[inner].scope {
            Scope::Loop(outer) => Some(outer),
            _ => None,
        });
        let fired = loops
            .last()
            .and_then(|outermost| self.passed[outermost].clone())
            .into_iter()
            .chain(known.clone())
            .reduce(either);
        self.fired.extend(fired.clone().map(|fired| (name, fired)));
        fired != known
    }

    /// For each wire, what it takes for flow to come by it.
    fn wires_into(&self, lowering: &Lowering<'a>, number: usize) -> impl Iterator<Item = Option<Choices>> {
        self.scene.outline.steps[number].sources.iter().map(move |&(source, exit)| {
            let (step, mut choices) = (&self.scene.outline.steps[source], self.passed[source].clone()?);
            let node = lowering.node(step.node);
            if acts_as(node, "branch") || acts_as(node, "random") {
                Rc::make_mut(&mut choices).insert(source, 1 << exit);
            }
            let is_endless = acts_as(node, "loop") && step.exits[exit].0 == "done" && node.given_inputs().is_empty();
            (!is_endless || node.text("until").is_some_and(|name| self.fired.contains_key(name))).then_some(choices)
        })
    }

    /// Fails with the step that would have to go two ways, if that is why.
    fn joined(&self, lowering: &Lowering<'a>, number: usize) -> Result<Choices, Option<usize>> {
        let step = &self.scene.outline.steps[number];
        let all =
            (step.sources.len() == lowering.node(step.node).entrances.len()).then(Choices::default).ok_or(None)?;
        self.wires_into(lowering, number).try_fold(all, |all, wire| both(all, wire.ok_or(None)?).map_err(Some))
    }

    /// A node with a wire into a step, by which no flow comes.
    fn silent_source(&self, lowering: &Lowering<'a>, number: usize) -> usize {
        let (steps, step) = (&self.scene.outline.steps, &self.scene.outline.steps[number]);
        let wires = step.sources.iter().zip(self.wires_into(lowering, number));
        let heard: Vec<usize> =
            wires.filter(|(_, wire)| wire.is_some()).map(|(&(source, _), _)| steps[source].node).collect();
        let mut sources = lowering.node(step.node).entrances.iter().map(|link| link.far.node);
        sources.find(|source| !heard.contains(source)).unwrap_or(step.node)
    }
}
