//! What the compiler refuses, so that no input makes it crash or crawl. `docs/limits.md` lists these.

pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;
pub(crate) const MAX_GRAPH_BYTES: usize = 64 << 20;
/// The text of a glTF scene or a manifest.
pub(crate) const MAX_SCENE_BYTES: usize = 512 << 20;
/// A save game or a recording that the command line reads.
pub(crate) const MAX_STORED_BYTES: u64 = 4 << 30;
/// Brackets, blocks and operators inside one another, and constants defined by one another.
pub(crate) const MAX_NESTING: u32 = 1000;
pub(crate) const MAX_TYPE_BYTES: u32 = 64 << 20;
/// Types inside types. The runtime walks a type on the host's stack.
pub(crate) const MAX_TYPE_DEPTH: u32 = 64;
pub(crate) const MAX_INSTANCE_BYTES: u64 = 256 << 20;
/// All the constants and initial values of a program that are not zeros.
pub(crate) const MAX_CONSTANT_BYTES: usize = 256 << 20;
/// Embedded copies in one script, however deep.
pub(crate) const MAX_EMBEDS: u32 = 4096;
/// The IR nodes that embedding may add to a program.
pub(crate) const MAX_EMBEDDED_NODES: u64 = 4_000_000;
/// Calls inside calls with no recursion, which the runtime does not count.
pub(crate) const MAX_CALL_DEPTH: u32 = 1000;
/// The IR nodes that one call can run through with no loop or recursion to charge the budget.
pub(crate) const MAX_UNCOUNTED_WORK: u64 = 20_000_000;
/// What generated code may take of the stack of the thread that runs a frame.
pub(crate) const MAX_MACHINE_STACK_BYTES: u64 = 160 << 10;
/// The nodes of a graph that are compiled again, for another flow node or another event.
pub(crate) const MAX_REPEATED_NODES: u64 = 1_000_000;
/// The IR nodes that writing actions out in their handlers may add to a program.
pub(crate) const MAX_ACTION_NODES: u64 = 2_000_000;
/// The tracks of one handler that can run at once, itself among them.
pub(crate) const MAX_TRACKS: u32 = 1024;
pub(crate) const MAX_HELD_EVENTS: u32 = 4096;
pub(crate) const MAX_PARAMETERS: usize = 255;
pub(crate) const MAX_DECIMALS: u32 = 100;

/// Enough stack for any pass over a tree of `MAX_NESTING` levels. Only what is touched is committed.
pub(crate) const COMPILER_STACK_BYTES: usize = 64 << 20;

/// Runs a pass that recurses over expressions, whatever stack the caller has.
pub(crate) fn with_stack<R>(pass: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(COMPILER_STACK_BYTES / 2, COMPILER_STACK_BYTES, pass)
}
