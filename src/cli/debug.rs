//! The `--debug` of `cuewire run` and `cuewire replay`.

use super::console::Console;
use crate::compile::Error;
use crate::debug::{DebugOptions, start_debugging};
use cuewire_runtime::World;
use serde_json::json;

pub(super) const WAITING: &str = "waiting for a debugger";

/// The first frame waits for a client.
pub(super) fn start(world: &mut World, console: &Console) -> Result<(), Error> {
    let address = start_debugging(world, &DebugOptions { waits_for_client: true, ..DebugOptions::default() })?;
    let (port, token) = (address.port, address.token);
    console.flush_each_line();
    console.note(&match console.is_json() {
        true => {
            json!({"severity": "note", "code": "debug", "message": WAITING, "port": port, "token": token}).to_string()
        }
        false => format!("{WAITING} at port {port}, with the token {token}"),
    });
    Ok(())
}
