//! Standard output and standard error: colour only on a terminal, and a quiet end on a closed pipe.

use super::MessageFormat;
use crate::diagnostic::{Diagnostic, Severity, fault_json, render_fault};
use crate::headless::Output;
use crate::source::Sources;
use anstream::{AutoStream, ColorChoice};
use cuewire_runtime::{Change, ChangeKind, Fault};
use serde_json::json;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

const MAX_KEPT_SHOWN: usize = 10;

pub(super) struct Console {
    format: MessageFormat,
    has_colour: bool,
    flushes_lines: AtomicBool,
    has_progress_line: AtomicBool,
    stdout: Mutex<BufWriter<Stdout>>,
    sources: Mutex<Arc<Sources>>,
}

impl Console {
    pub fn new(format: MessageFormat) -> Console {
        let has_colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let (flushes_lines, stdout) = (io::stdout().is_terminal().into(), Mutex::new(BufWriter::new(io::stdout())));
        Console {
            format,
            has_colour,
            flushes_lines,
            has_progress_line: AtomicBool::new(false),
            stdout,
            sources: Mutex::default(),
        }
    }

    /// Holds on to the sources, to show the lines of faults later. It gives those that it had.
    pub fn keep(&self, sources: Arc<Sources>) -> Arc<Sources> {
        std::mem::replace(&mut self.sources.lock().unwrap_or_else(PoisonError::into_inner), sources)
    }

    pub fn sources(&self) -> Arc<Sources> {
        self.sources.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_json(&self) -> bool {
        self.format == MessageFormat::Json
    }

    pub fn write(&self, text: &str) {
        self.with_stdout(|stdout| stdout.write_all(text.as_bytes()));
        if self.flushes_lines.load(Ordering::Relaxed) && text.ends_with('\n') {
            self.flush();
        }
    }

    /// As it does on a terminal.
    pub fn flush_each_line(&self) {
        self.flushes_lines.store(true, Ordering::Relaxed);
    }

    pub fn flush(&self) {
        self.with_stdout(Write::flush);
    }

    /// A line on standard error, after all that has been printed before it.
    pub fn note(&self, text: &str) {
        self.flush();
        // With standard error closed there is nobody left to tell.
        _ = writeln!(anstream::stderr().lock(), "{text}");
    }

    /// How far a long build has come: one line that is redrawn on a terminal, and else a line each time.
    pub fn progress(&self, done: usize, total: usize) {
        let message = format!("compiled {done} of {total} functions ({}%)", done * 100 / total);
        if self.is_json() {
            self.note(
                &json!({"severity": "note", "code": "progress", "message": message, "done": done, "total": total})
                    .to_string(),
            );
        } else if io::stderr().is_terminal() {
            self.has_progress_line.store(true, Ordering::Relaxed);
            _ = write!(io::stderr(), "\r{message}");
        } else {
            self.note(&message);
        }
    }

    pub fn end_progress(&self) {
        if self.has_progress_line.swap(false, Ordering::Relaxed) {
            _ = write!(io::stderr(), "\r{:60}\r", "");
        }
    }

    /// An error that has no place in a script.
    pub fn error(&self, code: &str, message: &str) {
        match self.format {
            MessageFormat::Human if self.has_colour => self.note(&format!("\x1b[1;91merror\x1b[0m: {message}")),
            MessageFormat::Human => self.note(&format!("error: {message}")),
            MessageFormat::Json => {
                self.note(&json!({"severity": "error", "code": code, "message": message, "file": null, "line": null, "column": null}).to_string());
            }
        }
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic, sources: &Sources) {
        match self.format {
            MessageFormat::Human => self.note(&(diagnostic.render(sources, self.has_colour) + "\n")),
            MessageFormat::Json => self.note(&diagnostic.to_json(sources)),
        }
    }

    /// All that compiling gave, and the count of errors.
    pub fn diagnostics(&self, diagnostics: &[Diagnostic], sources: &Sources) {
        diagnostics.iter().for_each(|diagnostic| self.diagnostic(diagnostic, sources));
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity() == Severity::Error).count();
        if errors > 0 && !self.is_json() {
            self.error(
                "",
                &format!("the scripts do not compile: {errors} error{}", if errors == 1 { "" } else { "s" }),
            );
        }
    }

    /// A line for each, or with JSON one object.
    pub fn changes(&self, code: &str, heading: &str, changes: &[&Change]) {
        if self.is_json() {
            let change = |Change { kind, script, subject, reason, count, .. }: &Change| json!({"kind": kind.to_string(), "script": script, "subject": subject, "reason": reason, "count": count});
            let changes: Vec<_> = changes.iter().copied().map(change).collect();
            return self
                .note(&json!({"severity": "note", "code": code, "message": heading, "changes": changes}).to_string());
        }
        let (kept, others): (Vec<&Change>, Vec<&Change>) =
            changes.iter().partition(|change| change.kind == ChangeKind::Kept);
        let listed = others.iter().chain(kept.iter().take(MAX_KEPT_SHOWN)).map(|change| format!("\n  {change}"));
        let rest = kept.len().checked_sub(MAX_KEPT_SHOWN + 1).map(|more| format!("\n  kept: {} more", more + 1));
        self.note(&(heading.to_owned() + &listed.chain(rest).collect::<String>()));
    }

    pub fn fault_text(&self, fault: &Fault<'_>, frame: i32) -> String {
        match self.format {
            MessageFormat::Human => render_fault(fault, frame, &self.sources(), self.has_colour) + "\n",
            MessageFormat::Json => fault_json(fault, frame),
        }
    }

    fn with_stdout(&self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        let Err(error) = write(&mut self.stdout.lock().unwrap_or_else(PoisonError::into_inner)) else { return };
        // The reader has what it wanted, as with `| head`.
        if error.kind() == io::ErrorKind::BrokenPipe {
            std::process::exit(0);
        }
        _ = writeln!(io::stderr(), "error: cannot write to standard output: {error}");
        std::process::exit(1);
    }
}

impl Output for Console {
    fn print(&self, text: &str, line_ends: bool) {
        self.write(text);
        if line_ends {
            self.write("\n");
        }
    }

    fn fault(&self, fault: &Fault<'_>, frame: i32) {
        self.note(&self.fault_text(fault, frame));
    }
}
