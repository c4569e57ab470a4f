//! The debugger, through the protocol. `editors/vscode/test` drives it with the protocol's own test client.

mod attaching;
mod breakpoints;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod launching;
mod stepping;
mod variables;
