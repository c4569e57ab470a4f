//! Plays a scenario to a program, and lets a route meddle with the world along the way.

use super::player::{Listener, Player, Run};
use super::record::Record;
use super::steps::{Scenario, Step};
use super::variables::look_at;
use crate::headless::{Settings, config_for};
use crate::source::Sources;
use cuewire_runtime::{Change, Config, LibraryId, Program, World};
use std::sync::Arc;

// A run ends after the frame in which it has done this much. The interpreter is far slower than machine code.
pub(super) const ENOUGH_WORK: u64 = 200_000;
const ENOUGH_WORK_FOR_FAULTS: u64 = 1_000_000;
const ENOUGH_RECORDS: usize = 20_000;
const ENOUGH_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// It looks at no variables.
    FindFaults,
    Compare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    BeforeLoading,
    /// What the host has done since the last is still in the queue.
    BeforeFrame,
    AfterFrame,
    End,
}

pub(super) type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
pub(super) type Meddler<'a> = &'a mut dyn FnMut(&mut Game<'_>, Moment) -> Outcome;

pub(super) struct Game<'a> {
    pub world: World,
    pub player: Arc<Player>,
    library: Option<LibraryId>,
    scenario: &'a Scenario,
    config: Config,
}

pub(super) fn play(
    program: &Program,
    scenario: &Scenario,
    sources: Arc<Sources>,
    purpose: Purpose,
    meddle: Meddler<'_>,
) -> Outcome<Run> {
    let mut config =
        config_for(program, Settings { dt: scenario.dt, budget: scenario.budget, seed: scenario.seed, frames: None });
    if let Some(limits) = scenario.limits {
        (config.queue_entries, config.max_instances) = (limits.queue_entries, limits.max_instances);
        (config.max_depth, config.storm_entries) = (limits.max_depth, limits.storm_entries);
        config.starts_per_frame = limits.starts_per_frame;
    }
    let player = Player::new(program, sources);
    let mut game =
        Game { world: World::new(&config, Listener(player.clone()))?, player, library: None, scenario, config };
    meddle(&mut game, Moment::BeforeLoading)?;
    game.player.bind(&mut game.world, program, scenario);
    let library = *game.library.insert(game.world.load(program)?);
    let mut bytes_seen = 0;
    for (position, step) in scenario.steps.iter().enumerate() {
        game.player.record(|| Record::Step(position));
        match step {
            // As with a spawn, the scenario may have left no room.
            Step::StartScene { name } => _ = game.world.start_scene(library, Some(name)),
            Step::RunQueue => game.world.run_queue(),
            Step::Frame => {
                meddle(&mut game, Moment::BeforeFrame)?;
                game.player.state().frame += 1;
                game.world.frame(scenario.dt)?;
                meddle(&mut game, Moment::AfterFrame)?;
                if game.has_done_enough(purpose, &mut bytes_seen) {
                    break;
                }
            }
            _ => game.player.take(step, &game.world),
        }
    }
    meddle(&mut game, Moment::End)?;
    let run = std::mem::take(&mut game.player.state().run);
    Ok(Run { handlers_run: game.world.counts().handlers_run, ..run })
}

impl Game<'_> {
    /// One with the same host, and a program loaded.
    pub fn another_world(&self, program: &Program) -> Outcome<World> {
        let mut world = World::new(&self.config, Listener(self.player.clone()))?;
        self.player.bind(&mut world, program, self.scenario);
        world.load(program)?;
        Ok(world)
    }

    pub fn reload(&mut self, program: &Program) -> Outcome<Vec<Change>> {
        self.player.bind(&mut self.world, program, self.scenario);
        let outcome = self.world.reload(self.library.ok_or("nothing is loaded")?, program).map(<[Change]>::to_vec);
        match outcome {
            Ok(_) => self.player.set_program(program),
            Err(_) => self.player.bind(&mut self.world, &self.player.program(), self.scenario),
        }
        Ok(outcome?)
    }

    fn has_done_enough(&mut self, purpose: Purpose, bytes_seen: &mut usize) -> bool {
        let (counts, program, run) = (self.world.counts(), self.player.program(), &mut self.player.state().run);
        run.work = counts.budget_spent.saturating_add(counts.handlers_run + counts.faults);
        if let Purpose::FindFaults = purpose {
            return run.work >= ENOUGH_WORK_FOR_FAULTS;
        }
        *bytes_seen += look_at(&self.world, &program.manifest().types, |record| run.transcript.add(|| record));
        run.transcript.add(|| Record::Hash(self.world.state_hash()));
        run.work >= ENOUGH_WORK || *bytes_seen >= ENOUGH_BYTES || run.transcript.0.len() >= ENOUGH_RECORDS
    }
}
