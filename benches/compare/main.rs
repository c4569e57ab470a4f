//! Cuewire against C and four Luas, as tables and a chart: `cargo bench --bench compare`.
//!
//! Words after `--` choose peers (`jit c luajit`) and workloads (`sieve level scan sleepers compiling`, or a title). A run of everything
//! also prints the targets, and draws `docs/speed.svg`.

mod chart;
mod sampling;
#[path = "../suite/mod.rs"]
mod suite;
mod tables;
mod targets;

use sampling::{Samples, in_turns};
use std::collections::HashMap;
use suite::scans::{self, Scan};
use suite::{Kind, PEERS, Peer, SLEEPS, STANDING, Trial, WORKLOADS, Workload, compiling};

/// Long enough for each Lua's collector to finish several cycles.
const FRAMES_FOR_MEMORY: usize = 60_000;

/// Times are in seconds, by the title of a row and the name of a column.
#[derive(Default)]
struct Results {
    times: HashMap<(String, &'static str), Samples>,
    /// By the stem of a workload, and the name of a column.
    peak_bytes: HashMap<(&'static str, &'static str), u64>,
    /// For each count of scripts: the whole compile, Cranelift's share, and the nodes of the source.
    compiles: Vec<(usize, f64, f64, u64)>,
}

type Chosen = [(Peer, &'static str, &'static str)];

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_peer = |word: &&String| PEERS.iter().any(|(_, _, key)| key == word);
    let (peer_words, other_words): (Vec<&String>, Vec<&String>) = words.iter().partition(is_peer);
    let peers: Vec<_> = PEERS
        .into_iter()
        .filter(|(_, _, key)| peer_words.is_empty() || peer_words.iter().any(|word| word == key))
        .collect();
    let is_chosen = |name: &str| other_words.is_empty() || other_words.iter().any(|word| *word == name);
    let names = || {
        WORKLOADS.iter().flat_map(|workload| [workload.stem, workload.title]).chain(["scan", "sleepers", "compiling"])
    };
    if let Some(word) = other_words.iter().find(|word| names().all(|name| name != **word)) {
        let known: std::collections::BTreeSet<&str> = names().chain(PEERS.map(|(_, _, key)| key)).collect();
        eprintln!("`{word}` is no peer or workload; there are: {}", Vec::from_iter(known).join("; "));
        std::process::exit(2);
    }

    let mut results = Results::default();
    WORKLOADS
        .iter()
        .filter(|workload| is_chosen(workload.stem) || is_chosen(workload.title))
        .for_each(|workload| results.time(workload, &peers));
    if is_chosen("level") {
        // The routed Lua has the same instances, and gets through enough frames to reach its peak.
        results.weigh(titled("Level, routed"), FRAMES_FOR_MEMORY, &peers);
    }
    if is_chosen("resume") {
        results.weigh(titled("Resuming in every frame"), 10, &peers);
        results.weigh(&STANDING, 10, &peers);
    }
    if is_chosen("sleepers") {
        results.time_sleepers(&peers);
    }
    if is_chosen("scan") {
        results.time_scans();
    }
    if is_chosen("compiling") {
        results.time_compiling(&peers);
    }
    tables::print(&results, &peers);
    if words.is_empty() {
        targets::print(&results);
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/speed.svg");
        std::fs::write(path, chart::draw(&results)).expect("the chart is written");
    }
}

impl Results {
    fn time(&mut self, workload: &Workload, peers: &Chosen) {
        eprintln!("{}", workload.title);
        let mut trials: Vec<Trial> = peers.iter().map(|&(peer, ..)| Trial::new(workload, peer)).collect();
        let (checksums, first_times): (Vec<u64>, Vec<_>) = trials.iter_mut().map(Trial::checksum).unzip();
        for (checksum, (_, name, _)) in checksums.iter().zip(peers) {
            assert!(*checksum == checksums[0], "in `{}`, {name} and {} differ", workload.title, peers[0].1);
        }
        let samples = in_turns(&first_times, |column| trials[column].step());
        self.keep(workload.title, peers.iter().map(|&(_, name, _)| name), samples);
    }

    fn weigh(&mut self, workload: &Workload, frames: usize, peers: &Chosen) {
        for &(peer, name, _) in peers.iter().filter(|(peer, ..)| !matches!(peer, Peer::C | Peer::Interpreter)) {
            let mut trial = Trial::new(workload, peer);
            let peak = (0..frames).filter_map(|_| trial.bytes()).max();
            self.peak_bytes.extend(peak.map(|peak| ((workload.stem, name), peak)));
        }
    }

    fn time_sleepers(&mut self, peers: &Chosen) {
        for &(peer, name, _) in peers.iter().filter(|(peer, ..)| matches!(peer, Peer::Jit | Peer::Aot)) {
            let mut trials = SLEEPS.map(|(script, _)| Trial::with_sleepers(peer, script));
            let (checksums, first_times): (Vec<u64>, Vec<_>) = trials.iter_mut().map(Trial::checksum).unzip();
            assert!(checksums.iter().all(|checksum| *checksum == checksums[0]), "a sleeper woke");
            let samples = in_turns(&first_times, |column| trials[column].step());
            self.keep(name, SLEEPS.into_iter().map(|(_, column)| column), samples);
        }
    }

    fn time_scans(&mut self) {
        for (title, script) in scans::KEYS {
            let mut all = scans::WAYS.map(|(way, _)| Scan::new(script, way));
            let samples = in_turns(&all.each_mut().map(Scan::step), |column| all[column].step());
            self.keep(title, scans::WAYS.into_iter().map(|(_, name)| name), samples);
        }
    }

    fn time_compiling(&mut self, peers: &Chosen) {
        for count in compiling::SCRIPT_COUNTS {
            let compile = |column: usize| compiling::compile(peers[column].0, count);
            let samples = in_turns(&(0..peers.len()).map(compile).collect::<Vec<_>>(), compile);
            self.keep(&tables::compiling_title(count), peers.iter().map(|&(_, name, _)| name), samples);
            let mut profiles: Vec<_> = (0..5).map(|_| compiling::profile(count)).collect();
            profiles.sort_by_key(|profile| profile.whole);
            let median = &profiles[2];
            self.compiles.push((
                count,
                median.whole.as_secs_f64(),
                median.cranelift.as_secs_f64(),
                median.source_nodes,
            ));
        }
    }

    fn keep(&mut self, title: &str, names: impl Iterator<Item = &'static str>, samples: Vec<Samples>) {
        self.times.extend(names.map(|name| (title.to_owned(), name)).zip(samples));
    }

    fn get(&self, title: &str, name: &'static str) -> Option<&Samples> {
        self.times.get(&(title.to_owned(), name))
    }

    /// The time of one peer over that of another.
    fn ratio(&self, title: &str, [name, other]: [&'static str; 2]) -> Option<f64> {
        Some(self.get(title, name)?.mean() / self.get(title, other)?.mean())
    }

    fn bytes_for_waiting(&self, name: &'static str) -> Option<u64> {
        Some(self.peak_bytes.get(&("resume", name))? - self.peak_bytes.get(&(STANDING.stem, name))?)
    }

    fn kernel_ratios(&self, names: [&'static str; 2]) -> Vec<f64> {
        kernels().filter_map(|kernel| self.ratio(kernel.title, names)).collect()
    }
}

fn titled(title: &str) -> &'static Workload {
    WORKLOADS.iter().find(|workload| workload.title == title).expect("it is a workload")
}

fn kernels() -> impl Iterator<Item = &'static Workload> {
    WORKLOADS.iter().filter(|workload| workload.kind == Kind::Kernel)
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
