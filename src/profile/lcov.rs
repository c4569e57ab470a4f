//! Coverage as an LCOV tracefile, which `genhtml` and editors read.

use super::Findings;
use crate::source::Origin;
use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Write};

#[derive(Default)]
struct Record<'a> {
    /// Each with its line and its runs.
    functions: Vec<(String, u32, u64)>,
    uses_of_names: HashMap<&'a str, u32>,
    lines: BTreeMap<u32, u64>,
}

impl Findings {
    /// A line has the count of whatever starts on it that was reached most often.
    pub fn to_lcov(&self) -> String {
        let mut records = BTreeMap::<u32, Record<'_>>::new();
        let mut count = |origin: Origin, count: u64| {
            let line =
                records.entry(origin.file).or_default().lines.entry(self.sources.position(origin).0).or_default();
            *line = count.max(*line);
        };
        self.inventory.states.iter().for_each(|state| count(state.origin, self.entries_into(state)));
        for routine in &self.inventory.routines {
            count(routine.origin, self.runs_of(routine));
            routine.nodes.iter().for_each(|&node| count(node, self.visits_to(node)));
        }
        for routine in &self.inventory.routines {
            let record = records.entry(routine.origin.file).or_default();
            let name = match *record.uses_of_names.entry(&routine.name).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => routine.name.clone(),
                uses => format!("{} #{uses}", routine.name),
            };
            record.functions.push((name, self.sources.position(routine.origin).0, self.runs_of(routine)));
        }
        let mut text = String::new();
        records.iter().for_each(|(&file, record)| _ = record.write(&self.sources.files[file as usize].name, &mut text));
        text
    }
}

impl Record<'_> {
    fn write(&self, file: &str, out: &mut String) -> fmt::Result {
        let (functions, lines) = (&self.functions, &self.lines);
        writeln!(out, "TN:\nSF:{file}")?;
        functions.iter().try_for_each(|(name, line, _)| writeln!(out, "FN:{line},{name}"))?;
        functions.iter().try_for_each(|(name, _, runs)| writeln!(out, "FNDA:{runs},{name}"))?;
        writeln!(out, "FNF:{}\nFNH:{}", functions.len(), functions.iter().filter(|(.., runs)| *runs > 0).count())?;
        lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
        writeln!(out, "LF:{}\nLH:{}\nend_of_record", lines.len(), lines.values().filter(|&&count| count > 0).count())
    }
}
