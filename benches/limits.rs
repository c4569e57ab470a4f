//! How fast each limit is refused, and how time and memory grow below the limits: `cargo bench --bench limits`.
//!
//! Each figure is one whole `cuewire run`, in a process of its own; or for a runaway script, the longest of five
//! frames on the JIT with the default config. Words on the command line choose rows.

#[path = "../tests/common/large.rs"]
mod large;

use cuewire::runtime::{Config, Fault, Host, World};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

/// Set in a child, to the file in which it leaves its peak memory.
const PEAK_FILE: &str = "CUEWIRE_BENCH_PEAK";

/// The seconds and the peak megabytes of one run.
fn measure(source: &str, status: i32) -> (f64, f64) {
    let folder = tempfile::tempdir().expect("there is a folder");
    let (script, peak) = (folder.path().join("script.cw"), folder.path().join("peak"));
    fs::write(&script, source).expect("it is written");
    let (mut command, start) = (Command::new(env::current_exe().expect("it has a path")), Instant::now());
    let ran = command.arg("run").arg(script).env(PEAK_FILE, &peak).stdout(Stdio::null()).output().expect("it runs");
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!(ran.status.code(), Some(status), "{:.900}", String::from_utf8_lossy(&ran.stderr));
    let status = fs::read_to_string(peak).expect("it is there");
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
    (seconds, kilobytes.expect("Linux gives the peak") / 1024.0)
}

struct Quiet;

impl Host for Quiet {
    fn fault(&self, _: &Fault<'_>) {}

    fn resolve(&self, _: &str) -> Option<u64> {
        Some(0)
    }
}

fn longest_frame(source: &str) -> Result<f64, Box<dyn std::error::Error>> {
    let mut world = World::new(&Config::default(), Quiet)?;
    world.load(&cuewire::compile(cuewire::Sources::new().add("runaway.cw", source)).finish()?.jit()?)?;
    world.spawn("Main", world.object_at("main")?.unwrap_or_default(), &[])?;
    (0..5).try_fold(0.0, |longest: f64, _| {
        let start = Instant::now();
        world.frame(1.0 / 30.0)?;
        Ok(longest.max(start.elapsed().as_secs_f64()))
    })
}

fn main() -> ExitCode {
    if let Some(peak) = env::var_os(PEAK_FILE) {
        let status = cuewire::cli::main();
        fs::write(peak, fs::read("/proc/self/status").expect("this is Linux")).expect("it is written");
        return status;
    }
    let words: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    println!("| Refused | Seconds | MB |\n|---|---|---|");
    for (name, _, source) in large::REFUSED.into_iter().filter(|(name, ..)| is_chosen(name)) {
        let (seconds, megabytes) = measure(&source(), 1);
        println!("| {name} | {seconds:.2} | {megabytes:.0} |");
    }
    println!("\n| Input | Seconds | MB | Times a tenth's time | Times a tenth's memory |\n|---|---|---|---|---|");
    for (name, count, source) in large::FLAT.into_iter().filter(|(name, ..)| is_chosen(name)) {
        let [small, large] = [count / 10, count].map(|count| measure(&source(count), 0));
        println!(
            "| {count} {name} | {:.2} | {:.0} | {:.1} | {:.1} |",
            large.0,
            large.1,
            large.0 / small.0,
            large.1 / small.1
        );
    }
    println!("\n| Runaway | Longest frame, in seconds |\n|---|---|");
    for (name, _, source) in large::RUNAWAY.into_iter().filter(|(name, ..)| is_chosen(name)) {
        println!("| {name} | {:.2} |", longest_frame(source).expect("it runs"));
    }
    ExitCode::SUCCESS
}
