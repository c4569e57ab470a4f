//! What the fuzzer generates, and what it makes of a difference.

use crate::common;
use cuewire::fuzz::*;
use cuewire::{Sources, compile};
use std::path::{Path, PathBuf};

fn trial(seed: u64) -> Trial {
    Campaign { scripts: None, first_seed: 0, stop: Stop::Count(1), jobs: 1, is_of_changes: false }.trial(seed)
}

#[test]
fn generated_programs_compile_and_have_every_operation_type_filter_shape_node_and_fault() {
    let (mut court, mut coverage) = (Court::default(), Coverage::default());
    let missing = |coverage: &Coverage| -> Vec<String> {
        let things = coverage.groups().into_iter().flat_map(|group| group.things);
        things.filter(|(_, programs)| *programs == 0).map(|(thing, _)| thing).collect()
    };
    assert!(missing(&coverage).contains(&"step RemoveAt".into()));
    for seed in 0..6000 {
        let verdict = court.judge(&Trial { routes: Vec::new(), ..trial(seed) }).unwrap();
        assert!(verdict.problem.is_none(), "seed {seed}: {:?}", verdict.problem);
        coverage.add(verdict.covered);
        if seed % 100 == 0 && missing(&coverage).is_empty() {
            return;
        }
    }
    panic!("never generated: {:?}", missing(&coverage));
}

#[test]
fn a_graph_that_pays_otherwise_than_its_text_for_a_long_stretch_is_no_difference() {
    let mut differing = 0;
    for length in (100..260).step_by(8) {
        let steps = "n = wait one()\n".repeat(20) + &"n += 1\n".repeat(length);
        let text = format!("var n = 0\naction one() -> int {{ return 1 }}\naction slow() {{\n{steps}}}\n");
        let text = text + "script Main { on Start { wait slow() } }";
        let judge = |form: Form, routes: Vec<Route>| {
            let subject = Subject::Generated { text: text.clone(), form };
            Court::default().judge(&Trial { subject, routes, wants_transcript: true, ..trial(1) }).unwrap()
        };
        let (graph, written) = (judge(Form::Converted, vec![Route::Text]), judge(Form::Text, Vec::new()));
        assert!(graph.problem.is_none(), "{:?}", graph.problem);
        differing += usize::from(graph.transcript != written.transcript);
    }
    assert!(differing > 0, "no length was at the edge of a charge");
}

#[test]
fn snapshots_reloads_recordings_and_edits_leave_generated_programs_as_they_should() {
    let (mut court, mut reported) = (Court::default(), std::collections::BTreeSet::new());
    for seed in 0..60 {
        let verdict = court.judge(&Trial { routes: Route::CHANGES.into(), ..trial(seed) }).unwrap();
        assert!(verdict.problem.is_none(), "seed {seed}: {}", verdict.problem.unwrap());
        reported.extend(verdict.covered.into_iter().filter(|thing| thing.starts_with("reload ")));
    }
    assert!(reported.len() >= 4, "the edits change too little: {reported:?}");
}

#[test]
fn a_save_with_any_bytes_changed_behind_a_good_checksum_is_loaded_or_refused_whole() {
    let (body, mut dice, mut outcomes) = (sample_save(), Dice::new(1), [0, 0]);
    for _ in 0..5000 {
        let mut mutant = body.clone();
        for _ in 0..dice.within(1..4) {
            let (at, byte) = (dice.within(..mutant.len() as u32) as usize, dice.bits() as u8);
            mutant[at] = dice.one_of([0, 1, 0xFF, mutant[at].wrapping_add(1), mutant[at].wrapping_sub(1), byte]);
        }
        outcomes[usize::from(try_save(&mutant))] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

/// Its JIT compiles the program with one word in place of another.
struct Crooked([&'static str; 2]);

impl Judge for Crooked {
    fn judge(&mut self, trial: &Trial) -> Result<Verdict, String> {
        let (mut court, Subject::Generated { text, .. }) = (Court::default(), &trial.subject) else { unreachable!() };
        if let Ok(wrong) = compile(Sources::new().add("case.cw", text.replace(self.0[0], self.0[1]))).finish() {
            court.replace(&trial.subject, Route::Jit, wrong.interpreted());
        }
        court.judge(trial)
    }
}

#[test]
fn a_difference_shrinks_to_a_short_case_that_needs_no_host() {
    for [right, wrong] in [["min(", "max("], [" ^ ", " | "]] {
        let mut judge = Crooked([right, wrong]);
        let as_text = |seed: u64| Trial { routes: vec![Route::Jit], ..trial(seed * 5) };
        let finding = (0..1000).map(as_text).find_map(|trial| {
            let verdict = judge.judge(&trial).unwrap();
            Some(Finding { found: verdict.problem?, trial: Trial { scenario: verdict.scenario, ..trial } })
        });
        let shrunk = shrink_problem(&mut judge, finding.unwrap());
        assert!(shrunk.trial.is_as_case && matches!(shrunk.trial.subject, Subject::Generated { form: Form::Text, .. }));
        let [(_, case)] = &case_files(&mut judge, &shrunk, Path::new("case.cw"))[..] else { panic!("it is one file") };
        let code: Vec<&str> = case.lines().filter(|line| !line.starts_with("//")).collect();
        assert!(code.len() < 40 && code.concat().contains(right) && case.contains("\n//$ --frames "), "{case}");
        assert!(case.contains("\n//> ") || case.contains("//! fault "), "{case}");
    }
}

#[test]
fn mutated_programs_are_refused_or_run_alike() {
    let files = ["tests/cases", "tests/messages", "examples/level"].map(|folder| common::files_in(folder, "cw"));
    let graphs = ["tests/messages", "tests/frozen", "examples/level"].map(|folder| common::files_in(folder, "cwg"));
    let read = |file: &PathBuf| (std::fs::read_to_string(file).unwrap(), file.extension().unwrap() == "cwg");
    let written = files.iter().chain(&graphs).flatten().map(read);
    let valid = (0..60).map(|seed| (generated(seed, seed % 2 == 0), seed % 2 == 0)).chain(written);
    let mut outcomes = [0, 0];
    for (text, is_graph) in valid {
        for mutant in (0..12).map(|seed| mutate(&text, seed)) {
            let compiles = std::panic::catch_unwind(|| try_input(mutant.as_bytes(), is_graph));
            outcomes[usize::from(compiles.unwrap_or_else(|_| panic!("the input was:\n{mutant}")))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
