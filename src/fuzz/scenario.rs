//! Random scenarios for any program, from what its manifest declares.

use super::datum::{Datum, Fields};
use super::dice::Dice;
use super::generate::{CALL, CROWD, CROWD_INSTANCES};
use super::steps::{Ending, Limits, Reply, Scenario, Step, Twist};
use crate::ir::{Program, Type};
use cuewire_runtime::internal::abi::ROWS_PER_STEP;
use cuewire_runtime::internal::manifest::{EventKind, Manifest, MemberKind, Native};

/// A larger value is left at its zero, since making it would take longer than the trial.
const MAX_VALUE_BYTES: u32 = 16 << 10;
const MAX_SCRIPTS_SPAWNED: usize = 6;
/// Some trials go on for over two minutes of game time, for what comes after a long wait.
const QUIET_FRAMES: usize = 4000;

/// With `games_budget` the host behaves as a game would, so that each fault is the script's own. Without, it has
/// tight limits, and natives that fail and meddle.
pub(super) fn random(seed: u64, program: &Program, games_budget: Option<u64>) -> Scenario {
    let mut host = Planner {
        dice: Dice::for_program(seed, program),
        manifest: &program.manifest,
        is_rough: games_budget.is_none(),
        steps: Vec::new(),
        spawned: Vec::new(),
    };
    let has_crowd = (0..program.manifest.scripts.len()).any(|script| host.is_in_crowd(script));
    host.dice.spread = if has_crowd { CROWD_INSTANCES + CROWD_INSTANCES / 2 } else { 0 };
    let waits = program.manifest.scripts.iter().any(|script| !script.waiters.is_empty()) && !has_crowd;
    host.cast();
    for _ in 0..host.dice.within(2..=if host.is_rough { 4 + 4 * u32::from(waits) } else { 12 }) {
        for _ in 0..host.dice.within(1..=if has_crowd { 40 } else { 7 }) {
            let step = if host.dice.percent(4) { Some(Step::RunQueue) } else { host.step() };
            host.steps.extend(step);
        }
        if has_crowd {
            host.change_keys();
        }
        for _ in 0..host.dice.within(..4) * u32::from(host.has_actions()) {
            host.steps.push(Step::Finish { back: host.dice.within(..5) });
        }
        for key in 0..host.dice.spread {
            host.call_crowd(key);
        }
        let frames = if host.is_rough { 1 } else { host.dice.one_of([1, 1, 1, 2, 30]) };
        host.steps.extend(vec![Step::Frame; frames]);
    }
    if !host.is_rough && host.dice.percent(10) {
        host.steps.retain(|step| !matches!(step, Step::Despawn { .. } | Step::Destroy { .. }));
        host.steps.extend(vec![Step::Frame; QUIET_FRAMES]);
    }
    let mut replies = std::collections::BTreeMap::new();
    for native in &program.manifest.natives {
        if !native.has_body || host.is_rough && host.dice.percent(40) {
            replies.insert(native.name.clone(), (0..host.dice.within(1..=5)).map(|_| host.reply(native)).collect());
        }
    }
    let dice = &mut host.dice;
    let limits = host.is_rough.then(|| Limits {
        queue_entries: if has_crowd { 200 } else { dice.one_of([24, 80, 200]) },
        max_instances: host.spawned.len() as u32 + dice.one_of([1, 4, 12]),
        max_depth: dice.one_of([1, 3, 64]),
        storm_entries: dice.one_of([3, 8, 20]),
        starts_per_frame: dice.one_of([0, 2]),
    });
    let (tight, roomy) = (dice.within(1..30), dice.within(30..400));
    let budget = games_budget.unwrap_or(dice.one_of([tight, roomy, roomy, roomy, 700]).into());
    let dt = if host.is_rough { dice.one_of([1.0 / 30.0, 0.25]) } else { 1.0 / 30.0 };
    Scenario { budget, seed: dice.within(..1000).into(), dt, limits, steps: host.steps, replies }
}

fn whole(ty: Type, value: u32) -> Datum {
    if ty == Type::LONG { Datum::Long(value.into()) } else { Datum::Int(value as i32) }
}

struct Planner<'a> {
    dice: Dice,
    manifest: &'a Manifest,
    is_rough: bool,
    steps: Vec<Step>,
    /// The script of each instance so far.
    spawned: Vec<usize>,
}

impl Planner<'_> {
    /// The first instances. A script with batched filters often gets a count at the edge of a SIMD step.
    fn cast(&mut self) {
        let scenes = self.manifest.scenes().into_iter().filter(|scene| !scene.placements.is_empty());
        let scenes = Vec::from_iter(scenes.map(|scene| Step::StartScene { name: scene.name }));
        if !scenes.is_empty() {
            self.steps.extend(self.dice.pick(scenes));
        }
        let scripts = &self.manifest.scripts;
        let mut chosen: Vec<usize> = (0..scripts.len()).collect();
        self.dice.shuffle(&mut chosen);
        chosen.sort_by_key(|&script| scripts[script].name != "Main");
        for script in chosen.into_iter().take(MAX_SCRIPTS_SPAWNED) {
            let edge = ROWS_PER_STEP * self.dice.one_of([1, 1, 1, 2]) + self.dice.within(..3) - 1;
            let is_crowd = self.dice.percent(if scripts[script].key_widths.is_empty() { 3 } else { 45 });
            let count = if scripts[script].name == "Main" {
                1
            } else if self.is_in_crowd(script) {
                CROWD_INSTANCES
            } else if is_crowd {
                edge
            } else {
                self.dice.within(1..=3)
            };
            for _ in 0..count {
                let step = self.spawn(script);
                self.steps.push(step);
            }
        }
    }

    /// Gives some of the crowd the same key, in no order, which is when an index must keep them in theirs.
    fn change_keys(&mut self) {
        let (manifest, key) = (self.manifest, self.dice.within(..self.dice.spread));
        let crowd: Vec<_> = (0..).zip(self.spawned.clone()).filter(|&(_, script)| self.is_in_crowd(script)).collect();
        for _ in 0..self.dice.within(..4) {
            let Some(&(instance, script)) = self.dice.pick(&crowd) else { return };
            let Some(param) = manifest.scripts[script].members.iter().find(|member| member.kind.is_param()) else {
                return;
            };
            self.steps.push(Step::Set { instance, name: param.name.clone(), value: whole(param.ty, key) });
        }
    }

    fn has_actions(&self) -> bool {
        self.manifest.natives.iter().any(|native| native.action_result.is_some())
    }

    fn call_crowd(&mut self, key: u32) {
        let call = self.manifest.events.iter().find(|event| event.name == CALL);
        let fields = call.map_or(&[][..], |call| self.manifest.types.fields(call.payload));
        let fields = fields.iter().map(|field| (field.name.clone(), whole(field.ty, key))).collect();
        self.steps.push(Step::Post { event: CALL.into(), to: None, fields });
    }

    fn is_in_crowd(&self, script: usize) -> bool {
        self.is_rough && self.manifest.scripts[script].name == CROWD
    }

    fn step(&mut self) -> Option<Step> {
        let manifest = self.manifest;
        let (instance, script) = self.dice.pick((0..).zip(self.spawned.iter().copied()))?;
        Some(match self.dice.within(..100) {
            0..6 if manifest.scripts[script].name != "Main" => self.spawn(script),
            6..14 => Step::Despawn { instance },
            14..17 => Step::Destroy { path: self.dice.path() },
            17..19 => Step::Add { path: self.dice.path() },
            27..35 if self.has_actions() => Step::Finish { back: self.dice.within(..3) },
            19..27 => {
                let may_set = |kind: MemberKind| kind.is_param() || self.is_rough && kind.is_named();
                let member =
                    self.dice.pick(manifest.scripts[script].members.iter().filter(|member| may_set(member.kind)))?;
                Step::Set { instance, name: member.name.clone(), value: self.value(member.ty)? }
            }
            _ => {
                let event = self.dice.pick(manifest.events.iter().filter(|event| event.kind == EventKind::Shared))?;
                let fields =
                    self.values(manifest.types.fields(event.payload).iter().map(|field| (&field.name, field.ty)));
                Step::Post { event: event.name.clone(), to: self.dice.percent(20).then(|| self.dice.path()), fields }
            }
        })
    }

    fn spawn(&mut self, script: usize) -> Step {
        let (info, number) = (&self.manifest.scripts[script], self.spawned.len() as u32);
        let mut is_given =
            |kind: MemberKind| kind == MemberKind::RequiredParam || kind.is_param() && self.dice.percent(75);
        let params: Vec<_> =
            info.members.iter().filter(|member| is_given(member.kind)).map(|param| (&param.name, param.ty)).collect();
        let on = match info.name.as_str() {
            "Main" => "main".into(),
            _ if self.is_rough && self.dice.percent(5) => String::new(),
            _ => self.dice.path(),
        };
        self.spawned.push(script);
        let is_urgent = !(self.is_rough && self.dice.percent(5));
        Step::Spawn { number, script: info.name.clone(), on, params: self.values(params.into_iter()), is_urgent }
    }

    fn reply(&mut self, native: &Native) -> Reply {
        let twist = match self.dice.within(..100) {
            _ if !self.is_rough => None,
            0..8 => Some(Twist::Fails),
            8..16 => Some(Twist::GivesGarbage),
            16..28 => self.step().map(Twist::Also),
            _ => None,
        };
        let refs = native.params.iter().filter(|param| param.ref_zero.is_some());
        let endings = [Ending::InAFrame, Ending::AtOnce, Ending::AtAStep, Ending::AtAStep];
        Reply {
            result: self.value(native.action_result.unwrap_or(native.result)),
            refs: self.values(refs.map(|param| (&param.name, param.ty))),
            twist,
            ending: native.action_result.map_or(Ending::InAFrame, |_| self.dice.one_of(endings)),
        }
    }

    fn values<'a>(&mut self, wanted: impl Iterator<Item = (&'a String, Type)>) -> Fields {
        wanted.map(|(name, ty)| (name.clone(), self.value(ty).unwrap_or(Datum::Items(Vec::new())))).collect()
    }

    fn value(&mut self, ty: Type) -> Option<Datum> {
        let types = &self.manifest.types;
        (1..=MAX_VALUE_BYTES).contains(&types[ty].size).then(|| self.dice.value(types, ty))
    }
}
