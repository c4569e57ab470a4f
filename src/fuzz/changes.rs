//! The routes that change a running world: snapshots, reloads, recordings and edits.

use super::compare::difference;
use super::game::{Game, Meddler, Moment, Outcome, Purpose, play};
use super::record::Record;
use super::revisions::{SPARE, revisions, with_a_spare_variable};
use super::steps::Scenario;
use super::trial::{Route, Symptom};
use crate::compile::compile;
use crate::ir::Rate;
use crate::link::identity::hash;
use crate::recompile::Recompiler;
use crate::source::Sources;
use cuewire_runtime::internal::recording::Recording;
use cuewire_runtime::internal::replay::{Ending, Viewer, replay};
use cuewire_runtime::{ChangeKind, Fault, Object, Program};
use std::io::{Read, Seek};
use std::rc::Rc;
use std::sync::Arc;

pub(super) struct Course<'a> {
    pub seed: u64,
    pub scenario: &'a Scenario,
    pub sources: Arc<Sources>,
    /// The same scripts: interpreted, on the JIT, and on that or as a library.
    pub programs: [Program; 3],
    pub is_generated: bool,
}

/// It has each program of a recording at hand, and shows nothing.
struct Shelf(Vec<Program>);

impl Course<'_> {
    /// `expected` is the interpreter's run. It gives what the reloads of edits reported, for the coverage.
    pub fn check(&self, route: Route, expected: &[Record], is_as_case: bool) -> Result<Vec<String>, Box<Symptom>> {
        let runs = match route {
            Route::Snapshots => self.through_snapshots().map(|got| [expected.into(), got]),
            Route::Reloads => self.through_reloads().map(|got| [expected.into(), got]),
            Route::Recording => self
                .recorded(&self.programs[1], &self.programs[..1], &mut |_, _| Ok(()))
                .map(|got| [expected.into(), got]),
            _ => self.through_edits(),
        };
        let [expected, got] = runs.map_err(|error| Symptom::Breaks(error.to_string()))?;
        let kind = |record: &Record| {
            if let Record::Change(line) = record { Some(format!("reload {}", line.split_once(':')?.0)) } else { None }
        };
        difference(&expected, &got, route, is_as_case)
            .map_or(Ok(got.iter().filter_map(kind).collect()), |symptom| Err(symptom.into()))
    }

    fn play(&self, program: &Program, meddle: Meddler<'_>) -> Outcome<Vec<Record>> {
        Ok(play(program, self.scenario, self.sources.clone(), Purpose::Compare, meddle)?.transcript.0)
    }

    /// Each world still has an older state in it when its turn comes again.
    fn through_snapshots(&self) -> Outcome<Vec<Record>> {
        let mut waiting = Vec::new();
        self.play(&self.programs[1], &mut |game, moment| {
            if matches!(moment, Moment::BeforeFrame | Moment::AfterFrame) {
                let mut next = match waiting.len() {
                    made @ 0..2 => game.another_world(&self.programs[2 * made])?,
                    _ => waiting.remove(0),
                };
                let (mut snapshot, mut actions) = (vec![0; game.world.snapshot_size()], [Vec::new(), Vec::new()]);
                game.world.snapshot(&mut snapshot)?;
                game.world.for_each_action(|action| actions[0].push(format!("{action:?}")));
                next.restore(&snapshot, |action| actions[1].push(format!("{action:?}")))?;
                require(actions[0] == actions[1], || {
                    format!("the actions in progress are {:?}, and after restoring {:?}", actions[0], actions[1])
                })?;
                waiting.push(std::mem::replace(&mut game.world, next));
            }
            Ok(())
        })
    }

    /// Each frame runs in another layout than it is looked at in.
    fn through_reloads(&self) -> Outcome<Vec<Record>> {
        let costs = |program: &Program| {
            Vec::from_iter(program.manifest().scripts.iter().map(|script| Rate::COPY.cost(script.size)))
        };
        let padded = self.is_generated.then(|| compile(&with_a_spare_variable(&self.sources)).finish()).transpose()?;
        let padded = padded
            .map(|padded| if self.seed.is_multiple_of(4) { padded.jit() } else { Ok(padded.interpreted()) })
            .transpose()?;
        let (padded, mut turn) = (padded.filter(|padded| costs(padded) == costs(&self.programs[0])), 0);
        self.play(&self.programs[1], &mut |game, moment| {
            turn += 1;
            let program = match moment {
                Moment::BeforeFrame if turn % 8 != 0 => padded.as_ref().unwrap_or(&self.programs[turn % 3]),
                Moment::BeforeFrame | Moment::AfterFrame => &self.programs[turn % 3],
                _ => return Ok(()),
            };
            let lost = game
                .reload(program)?
                .into_iter()
                .find(|change| change.kind != ChangeKind::Kept && !change.subject.contains(SPARE));
            lost.map_or(Ok(()), |change| Err(format!("it reports `{change}`").into()))
        })
    }

    /// Some recordings start in the middle of the run.
    fn recorded(&self, program: &Program, to_replay_with: &[Program], meddle: Meddler<'_>) -> Outcome<Vec<Record>> {
        let (mut file, mut moments_left) = (tempfile::tempfile()?, [0, 0, 1, 2, 3, 4, 0][(self.seed % 7) as usize]);
        let transcript = self.play(program, &mut |game, moment| {
            if moments_left == 0 || moments_left > 0 && moment == Moment::End {
                game.world.record(file.try_clone()?)?;
            }
            moments_left -= 1;
            meddle(game, moment)
        })?;
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        let ending = replay(&Recording::read(&bytes)?, Rc::new(Shelf(to_replay_with.into()))).ending;
        require(ending == Ending::Whole, || format!("its replay ends as {ending:?}")).map(|()| transcript)
    }

    fn through_edits(&self) -> Outcome<[Vec<Record>; 2]> {
        if !self.is_generated {
            return Ok(Default::default());
        }
        let (mut recompiler, mut whole, mut recompiled) = (Recompiler::new(), Vec::new(), Vec::new());
        for sources in std::iter::once((*self.sources).clone()).chain(revisions(&self.sources, self.seed)) {
            let compiled = compile(&sources).finish();
            let build = recompiler.compile(sources);
            match (compiled, build.program()) {
                (Ok(compiled), Ok(program)) => {
                    let is_empty = program.scripts().next().is_none();
                    require(is_empty || !build.is_whole, || {
                        "it cannot compile the pieces of a program that has no errors".into()
                    })?;
                    whole.push(compiled.interpreted());
                    recompiled.push(program.clone());
                }
                (Err(_), Ok(_)) => {
                    return Err(format!("it takes a program with errors:\n{}", build.sources().files[0].text).into());
                }
                _ => {}
            }
        }
        let expected = self.play(&whole[0], &mut reloading(&whole))?;
        Ok([expected, self.recorded(&recompiled[0], &whole, &mut reloading(&recompiled))?])
    }
}

/// It goes round the versions. At the end it starts every script of each from a save game.
fn reloading(versions: &[Program]) -> impl FnMut(&mut Game<'_>, Moment) -> Outcome {
    let mut turn = 0;
    move |game, moment| {
        turn += 1;
        if moment == Moment::End {
            game.world.stop_recording()?;
            return versions.iter().try_for_each(|program| start_from_a_save(game, program, versions));
        }
        if turn % 3 == 0 {
            let outcome = game.reload(&versions[turn / 3 % versions.len()]);
            let lines = outcome.map(|changes| Vec::from_iter(changes.iter().map(ToString::to_string)));
            lines
                .unwrap_or_else(|error| vec![error.to_string()])
                .into_iter()
                .for_each(|line| game.player.record(|| Record::Change(line)));
        }
        Ok(())
    }
}

fn start_from_a_save(game: &Game<'_>, program: &Program, versions: &[Program]) -> Outcome {
    let (save, Ok(mut world)) = (game.world.save(), game.another_world(program)) else { return Ok(()) };
    // A recompiled program still has the texts of names that only its earlier versions mention, and a save lists those.
    versions.iter().flat_map(|version| &version.manifest().names).for_each(|name| _ = world.add_name(name));
    world.load_save(&save)?.iter().for_each(|change| game.player.record(|| Record::Change(format!("save {change}"))));
    let on = world.object_at("main")?.unwrap_or(Object::NONE);
    program.scripts().for_each(|script| _ = world.spawn(script, on, &[]));
    world.run_queue();
    game.player.record(|| Record::Hash(hash(&(&save, world.save()))));
    Ok(())
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise().into()) }
}

impl Viewer for Shelf {
    fn program(&self, source_hash: u64, _sources: &[(&str, &str)]) -> Result<Program, String> {
        self.0
            .iter()
            .find(|program| program.manifest().source_hash == source_hash)
            .cloned()
            .ok_or("its program is unknown".into())
    }

    fn print(&self, _text: &str, _line_ends: bool) {}

    fn fault(&self, _fault: &Fault<'_>, _frame: i32) {}

    fn call(&self, _call: &dyn std::fmt::Display) {}
}
