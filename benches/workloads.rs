//! Every workload on every peer, under Criterion: `cargo bench --bench workloads -- Sieve/JIT`.
//!
//! It is for following one figure while tuning. `compare` gives the ratios, and checks the checksums.

#[allow(dead_code, reason = "`compare` uses the rest")]
mod suite;

use criterion::{BenchmarkGroup, Criterion, SamplingMode, criterion_group, criterion_main, measurement::WallTime};
use std::time::Duration;
use suite::scans::{self, Scan};
use suite::{PEERS, Trial, WORKLOADS, compiling};

fn group<'a>(criterion: &'a mut Criterion, title: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(title);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    group
}

/// `open` runs only if the benchmark is chosen, so that no peer is built in vain.
fn bench<T>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    open: impl Fn() -> T,
    step: impl Fn(&mut T) -> Duration,
) {
    let mut opened = None;
    group.bench_function(name, |bencher| {
        let opened = opened.get_or_insert_with(&open);
        bencher.iter_custom(|steps| (0..steps).map(|_| step(opened)).sum());
    });
}

fn everything(criterion: &mut Criterion) {
    for workload in &WORKLOADS {
        let mut group = group(criterion, workload.title);
        PEERS
            .into_iter()
            .for_each(|(peer, name, _)| bench(&mut group, name, || Trial::new(workload, peer), Trial::step));
    }
    for (title, script) in scans::KEYS {
        let mut group = group(criterion, title);
        scans::WAYS.into_iter().for_each(|(way, name)| bench(&mut group, name, || Scan::new(script, way), Scan::step));
    }
    for count in compiling::SCRIPT_COUNTS {
        let mut group = group(criterion, &format!("Compiling {count} scripts"));
        PEERS
            .into_iter()
            .for_each(|(peer, name, _)| bench(&mut group, name, || (), |()| compiling::compile(peer, count)));
    }
}

criterion_group!(benches, everything);
criterion_main!(benches);
