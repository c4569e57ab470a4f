//! Plays a scenario to a program, as its host, and records all that can be seen.

use super::datum::{Datum, Fields, named};
use super::record::{Record, Transcript};
use super::steps::{Ending, Reply, Scenario, Step, Twist};
use super::variables::look_at;
use crate::diagnostic::{fault_json, render_fault};
use crate::headless::{Settings, config_for};
use crate::ir::Type;
use crate::source::Sources;
use cuewire_runtime::internal::manifest::{EventKind, Native};
use cuewire_runtime::internal::probe;
use cuewire_runtime::internal::types::TypeInfo;
use cuewire_runtime::{Argument, Call, Error, Fault, FaultKind, Host, Instance, Object, Program, Stage, World};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

// A run ends after the frame in which it has done this much. The interpreter is far slower than machine code.
pub(super) const ENOUGH_WORK: u64 = 200_000;
const ENOUGH_WORK_FOR_FAULTS: u64 = 1_000_000;
const ENOUGH_RECORDS: usize = 20_000;
const ENOUGH_BYTES: usize = 16 << 20;
const GARBAGE: u8 = 0x7F;

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// It looks at no variables.
    FindFaults,
    Compare,
}

#[derive(Default)]
pub(super) struct Run {
    pub transcript: Transcript,
    /// The first fault of each kind at each place.
    pub faults: BTreeMap<String, Shown>,
    /// Budget spent, handlers run and faults.
    pub work: u64,
    pub handlers_run: u64,
}

/// A fault as `cuewire run` would show it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shown {
    /// Its file and line.
    pub order: (String, u32),
    pub text: String,
    pub json: String,
}

pub(super) fn play(
    program: &Program,
    scenario: &Scenario,
    sources: Arc<Sources>,
    purpose: Purpose,
) -> Result<Run, Error> {
    let player = Arc::new(Player { program: program.clone(), sources, state: Mutex::default() });
    let mut config =
        config_for(program, Settings { dt: scenario.dt, budget: scenario.budget, seed: scenario.seed, frames: None });
    if let Some(limits) = scenario.limits {
        (config.queue_entries, config.max_instances) = (limits.queue_entries, limits.max_instances);
        (config.max_depth, config.storm_entries) = (limits.max_depth, limits.storm_entries);
        config.starts_per_frame = limits.starts_per_frame;
    }
    let mut world = World::new(&config, Listener(player.clone()))?;
    for native in &program.manifest().natives {
        let replies = scenario.replies.get(&native.name);
        if replies.is_some() || !native.has_body {
            bind(&mut world, &player, native, replies.cloned().unwrap_or_default())?;
        }
    }
    world.load(program)?;
    let mut bytes_seen = 0;
    for (position, step) in scenario.steps.iter().enumerate() {
        player.record(|| Record::Step(position));
        match step {
            Step::RunQueue => world.run_queue(),
            Step::Frame => {
                player.state().frame += 1;
                world.frame(scenario.dt)?;
                let (counts, state) = (world.counts(), &mut *player.state());
                state.run.work = counts.budget_spent.saturating_add(counts.handlers_run + counts.faults);
                let has_done_enough = match purpose {
                    Purpose::FindFaults => state.run.work >= ENOUGH_WORK_FOR_FAULTS,
                    Purpose::Compare => {
                        bytes_seen +=
                            look_at(&world, &program.manifest().types, |record| state.run.transcript.add(|| record));
                        state.run.work >= ENOUGH_WORK
                            || bytes_seen >= ENOUGH_BYTES
                            || state.run.transcript.0.len() >= ENOUGH_RECORDS
                    }
                };
                if has_done_enough {
                    break;
                }
            }
            _ => player.take(step, &world),
        }
    }
    let run = std::mem::take(&mut player.state().run);
    Ok(Run { handlers_run: world.counts().handlers_run, ..run })
}

fn bind(world: &mut World, player: &Arc<Player>, native: &Native, replies: Vec<Reply>) -> Result<(), Error> {
    let (answering, declared, mut replies) = (player.clone(), native.clone(), replies.into_iter().cycle());
    let answer = move |call: &mut Call<'_>| answering.answer(call, &declared, replies.next().unwrap_or_default());
    if native.action_result.is_none() {
        return world.bind_untyped(&native.name, answer);
    }
    let (player, name) = (player.clone(), native.name.clone());
    probe::bind_action(world, &native.name, answer, move |stage, ticket| player.cancel(stage, &name, ticket))
}

struct Player {
    program: Program,
    sources: Arc<Sources>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    run: Run,
    line: String,
    frame: i32,
    /// Those of the faults so far, in a form that is quick to look up.
    places: HashSet<(FaultKind, usize, u32, u32, usize)>,
    instances: HashMap<u32, (String, Instance)>,
    /// The stale handles that the host still has.
    destroyed: HashMap<String, Object>,
    /// In the order of their starts.
    actions: Vec<Started>,
}

#[derive(Clone)]
struct Started {
    ticket: u64,
    result_type: Type,
    reply: Reply,
}

struct Listener(Arc<Player>);

/// A value that is laid out already.
struct Bytes(Vec<u8>);

impl Argument for Bytes {
    fn fill(&self, _: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        room.copy_from_slice(&self.0);
        Ok(())
    }
}

impl Host for Listener {
    fn print(&self, text: &str, line_ends: bool) {
        let State { line, run, .. } = &mut *self.0.state();
        *line += text;
        if line_ends {
            run.transcript.add(|| Record::Print(line.clone()));
            line.clear();
        }
    }

    fn fault(&self, fault: &Fault<'_>) {
        let (state, sources, at) = (&mut *self.0.state(), &self.0.sources, fault.place);
        if state.places.insert((fault.kind, at.file.as_ptr().addr(), at.line, at.column, at.pin.as_ptr().addr())) {
            let shown = Shown {
                order: (at.file.into(), at.line),
                text: render_fault(fault, state.frame, sources, false),
                json: fault_json(fault, state.frame),
            };
            state.run.faults.entry(format!("{} at {at}", fault.kind)).or_insert(shown);
        }
        state.run.transcript.add(|| {
            // A built library has its own names for the files.
            let (mut place, files) = (at, &self.0.program.manifest().files);
            place.file = files.iter().position(|file| file == at.file).map_or("", |file| &sources.files[file].name);
            let (dot, object) = (if at.embed_path.is_empty() { "" } else { "." }, fault.object_path);
            let who = format!(
                "`{}{dot}{}` on {}",
                fault.script,
                at.embed_path,
                if object.is_empty() { "none" } else { object }
            );
            let number = state.instances.iter().find(|(_, (_, instance))| *instance == fault.instance);
            let number = number.map(|(number, _)| format!(", instance {number}")).unwrap_or_default();
            let (kind, place) = (fault.kind.to_string(), format!("{place} ({} bytes)", at.length));
            Record::Fault { kind, line: at.line, place, message: format!("{fault}; in {who}{number}") }
        });
    }

    fn resolve(&self, path: &str) -> Option<u64> {
        (!self.0.state().destroyed.contains_key(path)).then_some(0)
    }
}

impl Player {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, record: impl FnOnce() -> Record) {
        self.state().run.transcript.add(record);
    }

    fn answer(&self, call: &mut Call<'_>, native: &Native, reply: Reply) {
        self.record(|| Record::Call(call.to_string()));
        let stage = call.stage();
        let params = native.params.iter().map(|param| (param.ty, named(&reply.refs, &param.name)));
        for (position, (ty, value)) in params.chain([(native.result, reply.result.as_ref())]).enumerate() {
            let (Some(room), Some(value)) = (call.room_to_write(position), value) else { continue };
            room.copy_from_slice(&self.replied(value, ty, &reply, stage));
        }
        if let Some((result_type, ticket)) = native.action_result.zip(call.argument::<i64>(0).ok()) {
            let action = Started { ticket: ticket as u64, result_type, reply: reply.clone() };
            match reply.ending {
                Ending::InAFrame => probe::finish_in_a_frame(call),
                Ending::AtOnce => self.finish(&action, stage),
                Ending::AtAStep => {}
            }
            self.state().actions.push(action);
        }
        match &reply.twist {
            Some(Twist::Fails) => stage.fail("the fuzzer made it fail"),
            Some(Twist::Also(step)) => self.take(step, stage),
            _ => {}
        }
    }

    fn replied(&self, value: &Datum, ty: Type, reply: &Reply, stage: &Stage) -> Vec<u8> {
        let Bytes(mut bytes) = self.laid_out(value, ty, stage);
        if reply.twist == Some(Twist::GivesGarbage) && self.program.manifest().types[ty].needs_validation {
            bytes.fill(GARBAGE);
        }
        bytes
    }

    fn finish(&self, Started { ticket, result_type, reply }: &Started, stage: &Stage) {
        let zero = Datum::Items(Vec::new());
        probe::finish(
            stage,
            *ticket,
            &self.replied(reply.result.as_ref().unwrap_or(&zero), *result_type, reply, stage),
        );
    }

    fn cancel(&self, stage: &Stage, name: &str, ticket: u64) {
        self.record(|| Record::Call(format!("cancel {name}")));
        let started = self.state().actions.iter().rfind(|action| action.ticket == ticket).cloned();
        if let Some(Twist::Also(step)) = started.and_then(|action| action.reply.twist) {
            self.take(&step, stage);
        }
    }

    fn take(&self, step: &Step, stage: &Stage) {
        if let Some(Err(error)) = self.attempt(step, stage) {
            self.record(|| Record::Refusal(error.to_string()));
        }
    }

    /// `None` if the step is about something that is not there.
    fn attempt(&self, step: &Step, stage: &Stage) -> Option<Result<(), Error>> {
        let manifest = self.program.manifest();
        let member_type = |script: &str, name: &str| {
            let script = manifest.scripts.iter().find(|known| known.name == script)?;
            script.members.iter().find(|member| member.name == name).map(|member| member.ty)
        };
        let spawned = |number: &u32| self.state().instances.get(number).cloned();
        Some(match step {
            Step::Spawn { number, script, on, params, is_urgent } => {
                let lay_out = |(name, value): &(String, Datum)| {
                    Some((name.clone(), self.laid_out(value, member_type(script, name)?, stage)))
                };
                let values: Vec<(String, Bytes)> = params.iter().filter_map(lay_out).collect();
                let params: Vec<(&str, &dyn Argument)> =
                    values.iter().map(|(name, value)| (name.as_str(), value as _)).collect();
                let spawn = if *is_urgent { Stage::spawn } else { Stage::spawn_not_urgent };
                let instance = spawn(stage, script, self.object_at(on, stage), &params);
                instance.map(|instance| _ = self.state().instances.insert(*number, (script.clone(), instance)))
            }
            Step::Post { event, to, fields } => {
                let declared =
                    manifest.events.iter().find(|known| known.name == *event && known.kind == EventKind::Shared)?;
                let payload =
                    self.laid_out(&Datum::Struct(event.clone(), Fields::clone(fields)), declared.payload, stage);
                probe::post(stage, event, to.as_ref().map(|to| self.object_at(to, stage)), &payload)
            }
            Step::Set { instance, name, value } => {
                let (script, instance) = spawned(instance)?;
                probe::set(stage, instance, name, &self.laid_out(value, member_type(&script, name)?, stage))
            }
            Step::Despawn { instance } => stage.despawn(spawned(instance)?.1),
            Step::Destroy { path } => {
                let object = self.object_at(path, stage);
                self.state().destroyed.insert(path.clone(), object);
                stage.destroy(object)
            }
            Step::Add { path } => {
                self.state().destroyed.remove(path)?;
                stage.add_object(path, 0).map(drop)
            }
            Step::Finish { back } => {
                let action = self.state().actions.iter().nth_back(*back as usize)?.clone();
                self.finish(&action, stage);
                Ok(())
            }
            Step::RunQueue | Step::Frame => return None,
        })
    }

    fn object_at(&self, path: &str, stage: &Stage) -> Object {
        let stale = self.state().destroyed.get(path).copied();
        stale.or_else(|| stage.object_at(path).ok().flatten()).unwrap_or_default()
    }

    fn laid_out(&self, value: &Datum, ty: Type, stage: &Stage) -> Bytes {
        let types = &self.program.manifest().types;
        let mut bytes = vec![0; types[ty].size as usize];
        value.write(types, ty, &mut bytes, &|path| self.object_at(path, stage));
        Bytes(bytes)
    }
}
