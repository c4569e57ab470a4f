//! `cuewire edit`.

use super::console::Console;
use super::{Failure, nearest_project};
use crate::editor::{self, Opened};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct Edit {
    /// A project, a folder, or a script, which stands for its project [default: the project in this folder, or above it]
    path: Option<PathBuf>,
    /// The port on 127.0.0.1; 0 for any [default: the same for a project each time, if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
}

impl Edit {
    pub fn execute(self, console: &Console) -> Result<(), Failure> {
        let path = self.path.clone().map_or_else(nearest_project, Ok)?;
        match editor::open(&path, self.port).map_err(Failure::CannotLoad)? {
            Opened::Here(server) => {
                self.show(&server.address, "the editor is at that address until Ctrl-C", console);
                server.run();
            }
            Opened::Elsewhere(address) if address.is_empty() => {
                return Err(Failure::CannotLoad("another user's `cuewire edit` has this project open".into()));
            }
            Opened::Elsewhere(address) => self.show(&address, "this project is open there already", console),
        }
        Ok(())
    }

    fn show(&self, address: &str, remark: &str, console: &Console) {
        console.write(&format!("{address}\n"));
        console.changes("editing", remark, &[]);
        if !self.no_browser && open::that_detached(address).is_err() {
            console.changes("no_browser", "no browser could be started, so open it in one", &[]);
        }
    }
}
