//! Runs compiled Cuewire scripts inside a game.
//!
//! A [`World`] takes its memory once, loads [`Program`]s and runs frames without allocating. This crate
//! holds no compiler: programs come from the `cuewire` crate.
#![deny(clippy::unwrap_used, clippy::expect_used)]

mod capi;
mod changes;
mod config;
mod error;
mod events;
mod fault;
mod host;
mod memory;
mod natives;
mod packed;
mod profile;
mod program;
mod recording;
mod reload;
mod run;
mod saves;
mod scenes;
mod snapshot;
mod stage;
mod state;
mod trees;
mod value;
mod world;

pub use changes::{Change, ChangeKind};
pub use config::Config;
pub use error::{Error, ErrorKind};
pub use events::{Event, EventId, Poster};
pub use fault::{Fault, FaultKind, Place};
pub use host::{Counts, Host, MemoryUse};
pub use natives::Call;
pub use natives::action::Action;
pub use natives::typed::{ByAddress, Native, Outcome, Passing};
pub use profile::{Advice, AdviceKind, Profile, ProfileHooks, ProfileOptions, ProfileRow, RowKind, Zone};
pub use program::Program;
pub use run::actions::RunningAction;
pub use run::waits::{CurrentState, OpenWait, WaitingFor};
pub use stage::Stage;
pub use trees::{TreeNode, TreeStatus};
pub use value::{Argument, Instance, List, Name, Object, Text, Value, Vec3};
pub use world::{LibraryId, World};

/// What the compiler and the runtime agree on. It changes with the ABI version and is not for games.
#[doc(hidden)]
pub mod internal {
    /// For the dev library's part of the C API.
    pub mod capi {
        pub use crate::capi::{CString, Handle, Items, Out, Status, status};
    }
    pub use crate::fault::Reason;
    pub use crate::packed::{Description, Token};
    pub use crate::profile::Span;
    pub use crate::program::SourceTexts;
    pub use crate::program::abi;
    pub use crate::program::cpu;
    pub use crate::program::library;
    pub use crate::program::manifest;
    pub use crate::program::outline;
    pub use crate::program::placements;
    pub use crate::program::types;
    pub use crate::recording::{file as recording, replay};
    pub use crate::run::probe;
    pub use crate::run::supervision;
    pub use crate::saves::file as save;
    pub use crate::state::key_index::INDEX_BYTES_PER_ROW;

    pub const HEAP_GRAIN: u32 = crate::memory::GRAIN;
    pub const INSTANCE_SLOT_BYTES: u32 = size_of::<crate::state::instances::InstanceSlot>() as u32;
    /// What the world's tables hold for an instance that can wait, with one alarm set.
    pub const WAITER_BYTES: u32 = crate::state::turns::BYTES_PER_INSTANCE + crate::state::alarms::BYTES_PER_ALARM;
    pub const SAVED_RECORD_BYTES: u32 = crate::saves::records::VALUE;
}
