//! Listening to a hooked build as a debugger would, to see that looking changes nothing and that what is seen is sound.

use crate::hooks::{Call, Listener, Sign, Table};
use crate::ir::Home;
use cuewire_runtime::Stage;
use cuewire_runtime::internal::supervision;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

/// Reading every name at every mark would make a long loop crawl.
const MAX_MARKS_READ: u32 = 2000;

#[derive(Default)]
pub(super) struct Onlooker {
    marks_read: AtomicU32,
    pub problem: OnceLock<String>,
}

impl Listener for Onlooker {
    fn hear(&self, sign: Sign, table: &Arc<Table>, calls: &[Call], stage: &Stage) {
        let (Sign::Mark(_), Some(call)) = (sign, calls.last()) else { return };
        let Some(mark) = call.mark().filter(|_| self.marks_read.fetch_add(1, Ordering::Relaxed) < MAX_MARKS_READ)
        else {
            return;
        };
        let (types, instance) =
            (&table.manifest.types, call.instance(stage).and_then(|instance| supervision::describe(stage, instance)));
        for (depth, level) in mark.levels.iter().enumerate() {
            for (position, named) in level.names.iter().enumerate() {
                let bytes = match (&named.home, &instance) {
                    (Home::Member(member), Some(instance)) => {
                        Some(instance.member(stage, member.index as usize).split_off(named.offset as usize))
                    }
                    (Home::Local(_) | Home::Image(_), _) => None,
                    (Home::Frame | Home::Parameter(_), _) => call.read(depth, position),
                    _ => continue,
                };
                if bytes.is_none_or(|mut bytes| supervision::validate(types, named.ty, &mut bytes).is_err()) {
                    let (line, _) = table.sources.position(level.origin);
                    _ = self
                        .problem
                        .set(format!("at line {line}, a debugger finds no valid value for `{}`", named.name));
                }
            }
        }
    }
}
