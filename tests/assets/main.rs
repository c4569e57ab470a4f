//! Projects, the asset database, checked references, placements, and objects by GUID.

#[path = "../common/mod.rs"]
mod common;
mod database;
mod fixing;
mod formats;
mod hosts;
mod placements;
mod project;
mod projects;
mod references;
