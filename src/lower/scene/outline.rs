//! The nodes of one scene, in an order in which every wire leads forwards.

use super::Trigger;
use crate::digraph::walk;
use crate::limits::MAX_TRACKS;
use crate::lower::Lowering;
use crate::lower::paths::PORTAL_LEADS_NOWHERE;
use crate::nodes::Node;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The cases of one `random`. Finding what can happen together keeps a bit for each.
const MAX_CASES: usize = 64;

/// The first step is the scene's own node.
pub(super) struct Outline<'a> {
    pub steps: Vec<Step<'a>>,
    pub order: Vec<usize>,
    /// By trigger, its `on_trigger` nodes' steps.
    pub starts: HashMap<&'a str, Vec<usize>>,
}

pub(super) struct Step<'a> {
    pub node: usize,
    /// Each flow output that can be taken, and the steps that it starts.
    pub exits: Vec<(&'a str, Vec<usize>)>,
    /// Each wire into it: its step, and the position of its exit.
    pub sources: Vec<(usize, usize)>,
    pub scope: Scope,
    /// It needs no track of its own, since it only ever follows the step before it.
    pub is_chained: bool,
}

/// Nodes that each start once: in the scene, in its clean-up, or in a pass of the loop at a step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Main,
    Cleanup,
    Loop(usize),
}

/// Whether a node is of a type, and does what that does.
pub(super) fn acts_as(node: &Node<'_>, kind: &str) -> bool {
    node.is(kind) && !node.flag("bypass")
}

/// The trigger that a node fires, or starts or waits for.
pub(super) fn trigger_of<'a>(node: &Node<'a>) -> Option<&'a str> {
    node.text("name")
        .filter(|_| matches!(node.type_name(), "fire" | "on_trigger" | "wait_trigger") && !node.flag("bypass"))
}

impl<'a> Lowering<'a> {
    /// `None` after an error.
    pub(super) fn outline(&mut self, scene: usize, triggers: &BTreeMap<&'a str, Trigger>) -> Option<Outline<'a>> {
        let is_own =
            |node: &usize| acts_as(self.node(*node), "on_trigger") && self.wiring.owner_of(*node) == Some(scene);
        let starts: Vec<usize> = [scene].into_iter().chain((0..self.wiring.nodes.len()).filter(is_own)).collect();
        self.may_go_on(self.wiring.nodes.len() / 64, scene).then_some(())?;
        let mut steps = self.steps_from(&starts)?;
        let mut successors: Vec<Vec<usize>> =
            steps.iter().map(|step| step.exits.iter().flat_map(|(_, next)| next).rev().copied().collect()).collect();
        successors[0].splice(0..0, (1..starts.len()).rev());
        let walk = walk(&successors);
        if let Some(&(from, _)) = walk.back_edges.iter().min() {
            let error = self.error(
                "not_in_scene",
                (steps[from].node, ""),
                "flow goes round from here, and a node of a scene starts only once",
            );
            error.help("put what repeats in the body of a `loop`");
            return None;
        }
        let order: Vec<usize> = walk.postorder.into_iter().rev().collect();
        let fits = order.iter().filter(|&&step| self.place_step(&mut steps, step, triggers)).count() == order.len();
        if steps.iter().filter(|step| !step.is_chained).count() >= MAX_TRACKS as usize {
            self.error("limit", (scene, ""), format!("this scene forks and joins in more than {MAX_TRACKS} places"))
                .help("move a part of it into a scene of its own, and `wait` for that");
            return None;
        }
        let fired = steps.iter().map(|step| self.node(step.node)).filter(|node| node.is("fire"));
        let fired: BTreeSet<&str> = fired.filter_map(trigger_of).collect();
        for (name, &kind) in
            triggers.iter().filter(|(name, kind)| fits && **kind != Trigger::Input && !fired.contains(*name))
        {
            let kind = if kind == Trigger::Output { "output" } else { "local" };
            self.report.warning(
                "unused_output",
                self.origin(scene, ""),
                format!("nothing fires the {kind} trigger `{name}`"),
            );
        }
        let mut by_trigger = HashMap::<&str, Vec<usize>>::new();
        for (step, name) in
            starts.iter().enumerate().filter_map(|(step, &node)| Some((step, trigger_of(self.node(node))?)))
        {
            by_trigger.entry(name).or_default().push(step);
        }
        fits.then_some(Outline { steps, order, starts: by_trigger })
    }

    fn steps_from(&mut self, starts: &[usize]) -> Option<Vec<Step<'a>>> {
        let step =
            |node: usize| Step { node, exits: Vec::new(), sources: Vec::new(), scope: Scope::Main, is_chained: false };
        let mut steps: Vec<Step<'a>> = starts.iter().copied().map(step).collect();
        let (mut numbers, mut next): (HashMap<usize, usize>, usize) = (starts.iter().copied().zip(0..).collect(), 0);
        while let Some(number) = steps.get(next).map(|step| step.node) {
            let (node, mut pins) = (self.node(number), self.node(number).exit_pins());
            (!self.is_broken[number] && self.may_go_on(1 + node.exits.len(), number)).then_some(())?;
            if node.flag("bypass") {
                pins = pins.pop().into_iter().collect();
            }
            let portal_exit = self.wiring.portal_exit(number);
            if node.is("to_portal") {
                if portal_exit.is_none() {
                    self.error("bad_portal", (number, ""), PORTAL_LEADS_NOWHERE);
                    return None;
                }
                pins = vec!["next"];
            }
            for (position, pin) in pins.into_iter().enumerate() {
                let mut targets = Vec::new();
                for target in node.targets(pin).map(|target| target.node).chain(portal_exit) {
                    let target = *numbers.entry(target).or_insert_with(|| {
                        steps.push(step(target));
                        steps.len() - 1
                    });
                    steps[target].sources.push((next, position));
                    targets.push(target);
                }
                steps[next].exits.push((pin, targets));
            }
            next += 1;
        }
        Some(steps)
    }

    /// Gives a step its scope, once those that lead to it have theirs, and says whether it can be there.
    fn place_step(&mut self, steps: &mut [Step<'a>], number: usize, triggers: &BTreeMap<&'a str, Trigger>) -> bool {
        let (step, node) = (&steps[number], self.node(steps[number].node));
        let mut scopes = step.sources.iter().map(|&(source, exit)| {
            match (self.node(steps[source].node).type_name(), steps[source].exits[exit].0) {
                ("scene", "cleanup") => Scope::Cleanup,
                ("loop", "body") => Scope::Loop(source),
                _ => steps[source].scope,
            }
        });
        let scope = scopes.next().unwrap_or(Scope::Main);
        let is_shared = scopes.any(|other| other != scope);
        let is_chained = matches!(step.sources[..], [(source, exit)] if source != 0 && !acts_as(node, "wait_all") && !acts_as(node, "end") && {
            let (pin, targets) = &steps[source].exits[exit];
            matches!(*pin, "next" | "done") && !self.node(steps[source].node).is("random") && targets[0] == number
        });
        (steps[number].scope, steps[number].is_chained) = (scope, is_chained);
        let Some(kind) = node.kind.filter(|_| number != 0) else { return true };
        let is_plain =
            matches!(kind.name, "call" | "emit" | "spawn" | "despawn" | "branch" | "to_portal" | "flow_portal")
                || kind.settings.has("until");
        let unknown = trigger_of(node).into_iter().chain(node.text("until")).find(|name| !triggers.contains_key(name));
        let (problem, help) = match () {
            _ if !is_plain && !kind.is_only_for_scenes() => (
                format!("a scene cannot have a `{}` node", kind.name),
                "a scene has no variables, and its wires run side by side; put this in an action, and `wait` for that",
            ),
            _ if is_shared => (
                "wires lead here both from inside and from outside a loop's body or the clean-up".into(),
                "give each its own node",
            ),
            _ if scope == Scope::Cleanup && kind.takes_time() && !node.flag("bypass") && !node.is("wait_all") => {
                ("the clean-up runs at once, so it cannot wait".into(), "do what takes time before the `end`")
            }
            _ if node.text("until").is_some() && !kind.settings.has("until") => (
                format!("a `{}` node takes no `until`", kind.name),
                "put it on the actions, waits or loops that are to be cut short",
            ),
            _ if node.names("cases").count() > MAX_CASES => {
                (format!("a `random` has at most {MAX_CASES} cases"), "lead some of its cases to another `random`")
            }
            _ => {
                let Some(name) = unknown else { return true };
                let error = self.error(
                    "unknown_name",
                    (steps[number].node, ""),
                    format!("this scene has no trigger named `{name}`"),
                );
                error.help("list it in the scene's `input_triggers`, `output_triggers` or `local_triggers`");
                error.suggest(name, triggers.keys().copied());
                return false;
            }
        };
        self.error("not_in_scene", (steps[number].node, ""), problem).help(help);
        false
    }
}
