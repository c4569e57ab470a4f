//! Driving a world through the Rust API.

use cuewire::runtime::{Config, Fault, Host, World};
use cuewire::{Compiled, Program, Sources};
use std::sync::{Arc, Mutex};

/// A host on which every path is an object, and which writes down prints and faults.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Host for Log {
    fn print(&self, text: &str, _line_ends: bool) {
        self.push(text);
    }

    fn fault(&self, fault: &Fault<'_>) {
        self.push(format!("{} at line {}", fault.kind, fault.place.line));
    }

    fn resolve(&self, path: &str) -> Option<u64> {
        (!path.starts_with("unloaded")).then_some(path.len() as u64)
    }
}

pub fn compile(source: &str) -> Compiled {
    cuewire::compile(Sources::new().add("test.cw", source)).finish().unwrap()
}

/// Runs a test on each back end, with a fresh world in which nothing is loaded yet.
pub fn on_each_back_end(source: &str, config: &Config, test: impl Fn(&mut World, &Program, &Log)) {
    let compiled = compile(source);
    let folder = tempfile::tempdir().unwrap();
    compiled.build(folder.path().join("test.so"), &Default::default()).unwrap();
    for program in
        [compiled.interpreted(), compiled.jit().unwrap(), Program::open(folder.path().join("test.so")).unwrap()]
    {
        let log = Log::default();
        test(&mut World::new(config, log.clone()).unwrap(), &program, &log);
    }
}

pub fn config(change: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::default();
    change(&mut config);
    config
}
