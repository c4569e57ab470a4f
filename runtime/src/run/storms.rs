//! What keeps a frame short: the limits on one chain, and tighter ones once too much has run away.

use crate::config::Config;
use crate::stage::Stage;
use crate::state::queue::Chain;

/// A chain may do this much work for each entry that it may queue. A handler's run is one unit of work, so that many
/// listeners make a storm even if none of them loops.
const WORK_PER_ENTRY: u64 = 100;
pub(crate) const WORK_OF_A_FAULT: u64 = 32;
/// How many budgets may run away before the limits tighten. One smaller than the default counts as the default.
const RUNAWAY_BUDGETS: u64 = 100;
const TIGHT_BUDGET: u64 = 10_000;
const TIGHT_ENTRIES: u32 = 100;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// As generated code counts it down.
    pub budget: i64,
    entries: u32,
    spending: u64,
    work: u64,
}

impl Limits {
    pub fn usual(config: &Config) -> Limits {
        let work = WORK_PER_ENTRY * u64::from(config.storm_entries.max(Config::default().storm_entries));
        Limits::new(config, config.budget, config.storm_entries, work)
    }

    fn tight(config: &Config) -> Limits {
        let entries = config.storm_entries.min(TIGHT_ENTRIES);
        Limits::new(config, config.budget.min(TIGHT_BUDGET), entries, WORK_PER_ENTRY * u64::from(TIGHT_ENTRIES))
    }

    fn new(config: &Config, budget: u64, entries: u32, work: u64) -> Limits {
        let budget = if budget == 0 { u64::MAX } else { budget };
        let spending = budget.saturating_mul(config.storm_budgets.into());
        Limits { budget: budget.min(i64::MAX as u64) as i64, entries, spending, work }
    }

    #[inline]
    pub fn is_storm(&self, chain: &Chain) -> bool {
        chain.queued.get() >= self.entries || chain.spent.get() >= self.spending || chain.work.get() >= self.work
    }
}

impl Stage {
    #[inline]
    pub(crate) fn add_work(&self, units: u64) {
        self.work.update(|work| work + units);
    }

    #[cold]
    pub(crate) fn note_storm(&self, chain: &Chain) {
        self.note_runaway(chain.spent.get().max(chain.work.get()).max(WORK_PER_ENTRY * u64::from(chain.queued.get())));
    }

    /// Without this, a frame would take as long as one runaway times the number of instances.
    #[cold]
    pub(crate) fn note_runaway(&self, units: u64) {
        self.runaway.update(|total| total.saturating_add(units));
        if self.runaway.get() >= self.config.budget.max(Config::default().budget).saturating_mul(RUNAWAY_BUDGETS) {
            self.set_limits(Limits::tight(&self.config));
        }
    }

    /// Each step of a frame starts with the usual limits.
    #[inline]
    pub(crate) fn forgive_runaways(&self) {
        if self.runaway.take() != 0 {
            self.set_limits(Limits::usual(&self.config));
        }
    }

    fn set_limits(&self, limits: Limits) {
        self.limits.set(limits);
        self.catalog().loaded().for_each(|library| library.context.get().budget.set(limits.budget));
    }
}
