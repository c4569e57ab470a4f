//! A recording that a client has asked for. It starts with the next frame, and ends when the client goes.

use cuewire_runtime::Stage;
use cuewire_runtime::internal::supervision;
use std::fs::File;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub(in crate::debug) struct Recording {
    wanted: Option<File>,
    /// It is gone if the host has stopped the recording, perhaps to start its own.
    running: Weak<File>,
}

impl Recording {
    pub fn ask_for(&mut self, path: &str) -> Result<(), String> {
        self.wanted = Some(File::create_new(path).map_err(|error| format!("cannot write `{path}`: {error}"))?);
        Ok(())
    }

    pub fn before_running(&mut self, stage: &Stage) -> Result<(), String> {
        let Some(file) = self.wanted.take().map(Arc::new) else { return Ok(()) };
        supervision::record(stage, Box::new(file.clone())).map_err(|error| error.to_string())?;
        self.running = Arc::downgrade(&file);
        Ok(())
    }

    pub fn finish(self, stage: &Stage) {
        (self.running.strong_count() > 0).then(|| supervision::stop_recording(stage));
    }
}
