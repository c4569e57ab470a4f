//! A program's host: it takes a scenario's steps, answers natives, and records all that can be seen.

use super::datum::{Datum, Fields, named};
use super::record::{Record, Transcript};
use super::steps::{Ending, Reply, Scenario, Step, Twist};
use crate::diagnostic::{fault_json, render_fault};
use crate::ir::Type;
use crate::source::Sources;
use cuewire_runtime::internal::manifest::{EventKind, Native};
use cuewire_runtime::internal::probe;
use cuewire_runtime::internal::types::TypeInfo;
use cuewire_runtime::{
    Argument, Call, Error, ErrorKind, Fault, FaultKind, Host, Instance, Object, Program, Stage, World,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const GARBAGE: u8 = 0x7F;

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

pub(super) struct Player {
    program: Mutex<Program>,
    sources: Arc<Sources>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub run: Run,
    line: String,
    pub frame: i32,
    /// How often each native has been called.
    calls: HashMap<String, usize>,
    /// Those of the faults so far, in a form that is quick to look up.
    places: HashSet<(FaultKind, usize, u32, u32, usize)>,
    /// In order, since a world that is started from a save gives the same handles again.
    instances: BTreeMap<u32, (String, Instance)>,
    /// The stale handles that the host still has.
    destroyed: HashMap<String, Object>,
    /// In the order of their starts.
    actions: Vec<Started>,
}

#[derive(Clone)]
struct Started {
    ticket: u64,
    /// The one that started it, which a reload may have replaced.
    program: Program,
    result_type: Type,
    reply: Reply,
}

pub(super) struct Listener(pub Arc<Player>);

/// A value that is laid out already.
struct Bytes(Vec<u8>);

impl Argument for Bytes {
    fn fill(&self, _: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        let fits = room.len() == self.0.len();
        fits.then(|| room.copy_from_slice(&self.0))
            .ok_or_else(|| Error::new(ErrorKind::Mismatch, "a reload has changed its type".into()))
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
        let program = self.0.program();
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
            let (mut place, files) = (at, &program.manifest().files);
            place.file =
                files.iter().position(|file| file == at.file).map_or(at.file, |file| &sources.files[file].name);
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
    pub fn new(program: &Program, sources: Arc<Sources>) -> Arc<Player> {
        Arc::new(Player { program: program.clone().into(), sources, state: Mutex::default() })
    }

    pub fn program(&self) -> Program {
        self.program.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_program(&self, program: &Program) {
        *self.program.lock().unwrap_or_else(PoisonError::into_inner) = program.clone();
    }

    /// For a program that the world is about to get.
    pub fn bind(self: &Arc<Self>, world: &mut World, program: &Program, scenario: &Scenario) {
        for native in &program.manifest().natives {
            let replies = scenario.replies.get(&native.name).cloned();
            if replies.is_none() && native.has_body {
                probe::unbind_next(world, &native.name);
                continue;
            }
            let (player, declared, program, replies) =
                (self.clone(), native.clone(), program.clone(), replies.unwrap_or_default());
            let answer = move |call: &mut Call<'_>| {
                let earlier =
                    *player.state().calls.entry(declared.name.clone()).and_modify(|calls| *calls += 1).or_default();
                player.answer(
                    call,
                    &program,
                    &declared,
                    replies.get(earlier % replies.len().max(1)).cloned().unwrap_or_default(),
                )
            };
            let (player, name) = (self.clone(), native.name.clone());
            let cancel =
                native.action_result.map(|_| move |stage: &Stage, ticket: u64| player.cancel(stage, &name, ticket));
            probe::bind_next(world, &native.name, answer, cancel);
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record(&self, record: impl FnOnce() -> Record) {
        self.state().run.transcript.add(record);
    }

    fn answer(&self, call: &mut Call<'_>, program: &Program, native: &Native, reply: Reply) {
        self.record(|| Record::Call(call.to_string()));
        let stage = call.stage();
        let params = native.params.iter().map(|param| (param.ty, named(&reply.refs, &param.name)));
        for (position, (ty, value)) in params.chain([(native.result, reply.result.as_ref())]).enumerate() {
            let (Some(room), Some(value)) = (call.room_to_write(position), value) else { continue };
            room.copy_from_slice(&self.replied(value, (program, ty), &reply, stage));
        }
        if let Some((result_type, ticket)) = native.action_result.zip(call.argument::<i64>(0).ok()) {
            let action = Started { ticket: ticket as u64, program: program.clone(), result_type, reply: reply.clone() };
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

    fn replied(&self, value: &Datum, (program, ty): (&Program, Type), reply: &Reply, stage: &Stage) -> Vec<u8> {
        let Bytes(mut bytes) = self.laid_out(value, (program, ty), stage);
        if reply.twist == Some(Twist::GivesGarbage) && program.manifest().types[ty].needs_validation {
            bytes.fill(GARBAGE);
        }
        bytes
    }

    fn finish(&self, Started { ticket, program, result_type, reply }: &Started, stage: &Stage) {
        let zero = Datum::Items(Vec::new());
        probe::finish(
            stage,
            *ticket,
            &self.replied(reply.result.as_ref().unwrap_or(&zero), (program, *result_type), reply, stage),
        );
    }

    fn cancel(&self, stage: &Stage, name: &str, ticket: u64) {
        self.record(|| Record::Call(format!("cancel {name}")));
        let started = self.state().actions.iter().rfind(|action| action.ticket == ticket).cloned();
        if let Some(Twist::Also(step)) = started.and_then(|action| action.reply.twist) {
            self.take(&step, stage);
        }
    }

    pub fn take(&self, step: &Step, stage: &Stage) {
        if let Some(Err(error)) = self.attempt(step, stage) {
            self.record(|| Record::Refusal(error.to_string()));
        }
    }

    /// `None` if the step is about something that is not there.
    fn attempt(&self, step: &Step, stage: &Stage) -> Option<Result<(), Error>> {
        let program = &self.program();
        let manifest = program.manifest();
        let member_type = |script: &str, name: &str| {
            let script = manifest.scripts.iter().find(|known| known.name == script)?;
            script.members.iter().find(|member| member.name == name).map(|member| (program, member.ty))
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
                let payload = self.laid_out(
                    &Datum::Struct(event.clone(), Fields::clone(fields)),
                    (program, declared.payload),
                    stage,
                );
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
            Step::StartScene { .. } | Step::RunQueue | Step::Frame => return None,
        })
    }

    fn object_at(&self, path: &str, stage: &Stage) -> Object {
        let stale = self.state().destroyed.get(path).copied();
        stale.or_else(|| stage.object_at(path).ok().flatten()).unwrap_or_default()
    }

    fn laid_out(&self, value: &Datum, (program, ty): (&Program, Type), stage: &Stage) -> Bytes {
        let types = &program.manifest().types;
        let mut bytes = vec![0; types[ty].size as usize];
        value.write(types, ty, &mut bytes, &|path| self.object_at(path, stage));
        Bytes(bytes)
    }
}
