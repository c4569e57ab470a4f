//! Naming each handler for the runtime's profiler.

use crate::ir::{Handler, Program, Waiter};
use crate::opt::filter::{Outcome, Verdict};
use cuewire_runtime::internal::manifest::{Title, Titles};

/// Filters must have been planned.
pub(crate) fn add_titles(program: &mut Program) {
    for script in 0..program.scripts.len() {
        let code = &program.scripts[script];
        let name_of_turn = |waiter: &Waiter| waiter.resume.map(|id| program.function(id).name.clone());
        let titles = Titles {
            handlers: code.handlers.iter().map(|handler| title(program, handler)).collect(),
            waiters: code.waiters.iter().map(|waiter| name_of_turn(waiter).unwrap_or_default()).collect(),
        };
        program.manifest.scripts[script].titles = Some(titles.into());
    }
}

fn title(program: &Program, handler: &Handler) -> Title {
    let function = program.function(handler.function);
    // Tests that the compiler adds have the handler's own origin, and are not the author's to improve.
    let is_guard = |verdict: &Verdict| {
        matches!(verdict.outcome, Outcome::Guard(_) | Outcome::Narrowed(_)) && verdict.origin != function.origin
    };
    let has_guards = handler.plan.route.is_none() && handler.plan.verdicts.iter().any(is_guard);
    Title { name: function.name.clone(), has_guards, ends_waits: handler.ends_waits }
}
