//! Finding where two runs differ.

use super::record::Record;
use super::trial::{Route, Symptom};
use std::collections::BTreeMap;

pub(super) fn difference(expected: &[Record], got: &[Record], route: Route, is_as_case: bool) -> Option<Symptom> {
    // A graph's frames are sized differently, so it may fill the stack at another depth than its text.
    let fills_stack =
        |record: &Record| matches!(record, Record::Fault { message, .. } if message.contains("1 MiB stack"));
    if expected == got || route == Route::Text && expected.iter().chain(got).any(fills_stack) {
        return None;
    }
    let runs = [expected, got].map(|run| Vec::from_iter(run.iter().map(|record| record.clone().compared_on(route))));
    // A difference in the output makes the best case, even if it is not the first.
    let output = runs.each_ref().map(|run| run.iter().filter(|record| record.output().is_some()).collect());
    first_difference(output, |one, other| one == other).or_else(|| match is_as_case {
        true => first_difference(runs.each_ref().map(|run| marked_faults(run)), |one, other| {
            one.fault_line() == other.fault_line()
        }),
        false => first_difference(runs.each_ref().map(|run| run.iter().collect()), |one, other| one == other),
    })
}

/// One fault of each kind on each line.
fn marked_faults(records: &[Record]) -> Vec<&Record> {
    BTreeMap::from_iter(records.iter().filter_map(|record| Some((record.fault_line()?, record))))
        .into_values()
        .collect()
}

fn first_difference([expected, got]: [Vec<&Record>; 2], is_same: fn(&Record, &Record) -> bool) -> Option<Symptom> {
    let mut pairs = (0..expected.len().max(got.len())).map(|at| (expected.get(at).copied(), got.get(at).copied()));
    let (expected, got) = pairs.find(|(one, other)| one.zip(*other).is_none_or(|(one, other)| !is_same(one, other)))?;
    Some(Symptom::Differs { expected: expected.cloned(), got: got.cloned() })
}
