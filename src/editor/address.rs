//! Where a project's editor listens, and how a second `cuewire edit` finds the first.

use super::workspace::Workspace;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

/// Below the ports that systems hand out by themselves.
const USUAL_PORTS: std::ops::Range<u64> = 20_000..30_000;

/// Being the one editor of a project, so that no other writes its drafts.
pub(super) struct Claim {
    address_file: PathBuf,
    _locked: File,
}

/// A project gets the same port each time if it can, so that links, open tabs and what the browser keeps stay good.
pub(super) fn listen(workspace: &Workspace, port: Option<u16>) -> Result<TcpListener, String> {
    let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let usual = USUAL_PORTS.start + workspace.id() % (USUAL_PORTS.end - USUAL_PORTS.start);
    port.map_or_else(|| bind(usual as u16).or_else(|_| bind(0)), bind)
        .map_err(|error| format!("cannot listen on port {} of 127.0.0.1: {error}", port.unwrap_or(0)))
}

impl Claim {
    /// The error is the address of the editor that has it. A folder that cannot be written has no drafts, and no claim.
    pub fn take(workspace: &Workspace) -> Result<Option<Claim>, String> {
        let Ok(folder) = workspace.drafts.make_folder() else { return Ok(None) };
        let address_file = folder.join(format!("{:016x}.address", workspace.id()));
        let lock = File::options().append(true).create(true).open(address_file.with_extension("lock"));
        match lock.map(|file| (file.try_lock(), file)) {
            Ok((Ok(()), file)) => Ok(Some(Claim { address_file, _locked: file })),
            Ok((Err(TryLockError::WouldBlock), _)) => Err(fs::read_to_string(address_file).unwrap_or_default()),
            _ => Ok(None),
        }
    }

    pub fn publish(&self, address: &str) {
        // A temporary file is its owner's alone.
        let file = tempfile::NamedTempFile::new_in(crate::files::folder_of(&self.address_file));
        _ = file.and_then(|mut file| file.write_all(address.as_bytes()).map(|()| file.persist(&self.address_file)));
    }
}
