//! How long the fuzzer takes to find each planted miscompilation: `cargo bench --bench planted`.
//!
//! It builds one copy of the compiler, in which an environment variable turns on one bug. Each bug is then hunted from
//! several seeds, and each case that is written is run with the bug and without.

#[path = "../tests/common/planted.rs"]
mod planted;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const FIRST_SEEDS: [u64; 3] = [1_000_000, 2_000_000, 3_000_000];
const SECONDS_ALLOWED: &str = "60";
const SWITCH: &str = "PLANTED_BUG";

fn build_with_bugs(folder: &Path) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_source = |entry: &walkdir::DirEntry| !matches!(entry.file_name().to_str(), Some("target" | ".git"));
    for entry in
        walkdir::WalkDir::new(root).into_iter().filter_entry(is_source).flatten().filter(|entry| entry.path().is_file())
    {
        let (name, mut bytes) =
            (entry.path().strip_prefix(root).expect("it is inside"), fs::read(entry.path()).expect("it is read"));
        for (number, [_, file, right, wrong]) in planted::BUGS.into_iter().enumerate() {
            if name == file.strip_prefix("../").map_or(Path::new("src").join(file), PathBuf::from) {
                let either = format!(
                    r#"(if std::env::var("{SWITCH}").as_deref() == Ok("{number}") {{ {wrong} }} else {{ {right} }})"#
                );
                bytes = String::from_utf8_lossy(&bytes).replacen(right, &either, 1).into_bytes();
            }
        }
        let copy = folder.join(name);
        if fs::read(&copy).ok().as_ref() != Some(&bytes) {
            fs::create_dir_all(copy.parent().expect("it has one"))
                .and_then(|()| fs::write(copy, bytes))
                .expect("it is written");
        }
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--bin", "cuewire", "--target-dir", "target"]).current_dir(folder);
    let built = cargo.output().expect("cargo runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    folder.join("target/release/cuewire")
}

/// Whether a case passes on the back ends that `cuewire run` has.
fn passes(cuewire: &Path, bug: usize, case: &Path) -> bool {
    let text = fs::read_to_string(case).expect("it was written");
    let marked = |mark: &'static str| text.lines().filter_map(move |line| Some(line.split_once(mark)?.1));
    let args: Vec<String> = marked("//$ ").flat_map(|words| shlex::split(words).expect("they are words")).collect();
    let faults = (1..)
        .zip(text.lines())
        .filter_map(|(number, line)| Some(format!("{number} {}", line.split_once("//! fault ")?.1)));
    let faults: std::collections::BTreeSet<String> = faults.collect();
    ["interp", "jit", "jit-unoptimised"].into_iter().all(|backend| {
        let mut run = Command::new("timeout");
        run.arg("10")
            .arg(cuewire)
            .args(["run", "--message-format", "json", "--backend", backend])
            .arg(case)
            .args(&args);
        let ran = run.env(SWITCH, bug.to_string()).output().expect("it runs");
        let reported = messages(&ran.stderr).into_iter().filter(|message| message["severity"] != "warning");
        let reported =
            reported.map(|fault| format!("{} {}", fault["line"], fault["code"].as_str().unwrap_or_default()));
        let prints_right = String::from_utf8_lossy(&ran.stdout).lines().eq(marked("//> "));
        prints_right && faults == reported.collect() && ran.status.code() == Some(if faults.is_empty() { 0 } else { 3 })
    })
}

fn messages(lines: &[u8]) -> Vec<Value> {
    String::from_utf8_lossy(lines).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("planted");
    let (cuewire, mut status) = (build_with_bugs(&folder), ExitCode::SUCCESS);
    let words: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("| Bug | Seconds to find it | Lines in its case | The case shows it |\n|---|---|---|---|");
    for (bug, [name, ..]) in planted::BUGS.into_iter().enumerate() {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let cases = folder.join(format!("cases/{bug}"));
        _ = fs::remove_dir_all(&cases);
        let hunts = FIRST_SEEDS.map(|seed| {
            let mut fuzz = Command::new(&cuewire);
            fuzz.args([
                "fuzz",
                "--message-format",
                "json",
                "--time",
                SECONDS_ALLOWED,
                "--seed",
                &seed.to_string(),
                "-o",
            ]);
            let ran = fuzz.arg(&cases).env(SWITCH, bug.to_string()).output().expect("it runs");
            let case = messages(&ran.stderr).pop()?["file"].as_str().map(PathBuf::from)?;
            Some((messages(&ran.stdout).pop()?["seconds"].as_f64()?, case))
        });
        status = if hunts.contains(&None) { ExitCode::FAILURE } else { status };
        let seconds = hunts
            .each_ref()
            .map(|hunt| hunt.as_ref().map_or("not found".into(), |(seconds, _)| format!("{seconds:.1}")));
        let (mut lines, mut shown) = (Vec::new(), 0);
        for (_, case) in hunts.iter().flatten() {
            assert!(passes(&cuewire, usize::MAX, case), "{} fails with no bug", case.display());
            let graph = fs::read_to_string(case.with_extension("cwg"));
            let text = graph.or_else(|_| fs::read_to_string(case)).expect("it was written");
            lines.push(
                text.lines()
                    .filter(|line| !line.trim().is_empty() && !line.trim().starts_with("//"))
                    .count()
                    .to_string(),
            );
            shown += usize::from(!passes(&cuewire, bug, case));
        }
        println!("| {name} | {} | {} | {shown} of {} |", seconds.join(", "), lines.join(", "), lines.len());
    }
    status
}
