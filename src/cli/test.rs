//! `cuewire test`.

use super::console::Console;
use super::{Failure, Paths, Play};
use crate::files::{self, Draft};
use crate::headless::{Headless, Output};
use crate::hooks::Hooked;
use crate::ir::Test;
use crate::profile::{Coverage, Findings};
use cuewire_runtime::Fault;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Of what a failed test printed, this much is shown.
const MAX_PRINTED_BYTES: usize = 1 << 20;

/// Holds back a test's output, which matters only if it fails.
struct Capture {
    console: Arc<Console>,
    printed: Mutex<String>,
    faults: Mutex<Vec<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Output for Capture {
    fn print(&self, text: &str, line_ends: bool) {
        let mut printed = lock(&self.printed);
        if printed.len() < MAX_PRINTED_BYTES {
            printed.extend([text, if line_ends { "\n" } else { "" }]);
        }
    }

    fn fault(&self, fault: &Fault<'_>, frame: i32) {
        lock(&self.faults).push(self.console.fault_text(fault, frame));
    }
}

pub(super) fn test(paths: &Paths, play: &Play, lcov: Option<&Path>, console: &Arc<Console>) -> Result<(), Failure> {
    lcov.map(|path| check_output(path, paths)).transpose()?;
    let (compiled, coverage) = (paths.compile(true, console)?, Arc::<Coverage>::default());
    let hooked = lcov.map(|_| Hooked::compile(console.sources(), true, coverage.clone())).transpose()?;
    let program = hooked.as_ref().map_or_else(|| play.program(&compiled), |hooked| Ok(hooked.program.clone()))?;
    let (mut passed, mut failed) = (0, 0);
    for (Test { title, scene }, script) in compiled
        .0
        .scripts
        .iter()
        .zip(program.scripts())
        .filter_map(|(script, name)| Some((script.test.as_ref()?, name)))
    {
        let capture =
            Arc::new(Capture { console: console.clone(), printed: Mutex::default(), faults: Mutex::default() });
        let mut headless = Headless::with_room_for(&program, play.settings(), capture.clone())?;
        headless.level.use_assets(console.sources().assets.clone(), &headless.world);
        headless.level.choose_scenes(scene.iter().cloned().collect());
        headless.load(&program)?;
        if let Some(Err(error)) = scene.as_deref().map(|scene| headless.start_scene(Some(scene))) {
            failed += 1;
            console.write(&format!("test {title} ... FAILED\n"));
            console.error("cannot_load", &error.to_string());
            continue;
        }
        let test = headless.spawn_on_main(script)?;
        let summary = headless.play(&mut |_, _| true)?;
        let mut is_unfinished = summary.frames == 0;
        headless.world.for_each_wait(|wait| is_unfinished |= wait.instance == test);
        if summary.counts.faults == 0 && !is_unfinished {
            passed += 1;
            console.write(&format!("test {title} ... ok\n"));
            continue;
        }
        failed += 1;
        console.write(&format!("test {title} ... FAILED\n"));
        lock(&capture.printed).lines().for_each(|line| console.write(&format!("  | {line}\n")));
        lock(&capture.faults).iter().for_each(|fault| console.note(fault));
        if is_unfinished && summary.gave_up {
            console.error("gave_up", &super::run::gave_up(&headless));
        } else if is_unfinished {
            console.error("unfinished", &format!("the test had not reached its end after {} frames", summary.frames));
        }
    }
    if passed + failed == 0 {
        console.write("there are no `test \"title\" { … }` blocks in these scripts\n");
    }
    console.write(&format!("{passed} passed, {failed} failed\n"));
    if let Some((path, hooked)) = lcov.zip(hooked) {
        report_coverage(&coverage.findings(&hooked.table), path, console)?;
    }
    if failed > 0 { Err(Failure::Faulted) } else { Ok(()) }
}

/// A path that cannot be written is refused before the tests, and not after them.
fn check_output(output: &Path, paths: &Paths) -> Result<(), Failure> {
    if files::is_script(output) || files::find(&paths.get()?)?.inputs().any(|path| files::is_same_file(path, output)) {
        let output = output.display();
        return Err(Failure::Usage(format!(
            "`{output}` is the name of a script or another input, so nothing is written there"
        )));
    }
    Ok(Draft::new(output, false).map(drop)?)
}

fn report_coverage(findings: &Findings, lcov: &Path, console: &Console) -> Result<(), Failure> {
    match console.is_json() {
        true => console.note(&findings.to_json()),
        false => console.write(&format!("\n{findings}")),
    }
    Ok(files::write_atomically(lcov, findings.to_lcov().as_bytes(), false)?)
}
