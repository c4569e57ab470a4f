//! Faults: what a script did wrong, where, and in words.

use crate::value::{Instance, Object};
use std::fmt;

/// A fault as the host receives it. `Display` gives the message.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Fault<'a> {
    /// What went wrong.
    pub kind: FaultKind,
    /// Where in the source.
    pub place: Place<'a>,
    /// The script of the instance that was running; empty if there was none.
    pub script: &'a str,
    /// The instance that was running.
    pub instance: Instance,
    /// That instance's `self`.
    pub object: Object,
    /// The path of that object; empty if it has none.
    pub object_path: &'a str,
    pub(crate) detail: Detail<'a>,
}

/// A position in a script's source. `Display` gives `file:line:column`, and then any node and pin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The file; empty when the host's own call is to blame.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// How many bytes of source are blamed.
    pub length: u32,
    /// The embeds that lead to this code, such as `door.lock`; empty outside an embed.
    pub embed_path: &'a str,
    /// In a node graph, the id of the node; else empty.
    pub node: &'a str,
    /// The pin of that node whose value or wire is to blame; empty if none is.
    pub pin: &'a str,
}

/// The kinds of fault. `Display` gives the language's name for one, such as `div_zero`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An integer was divided by zero.
    DivZero,
    /// An index was out of range, or an empty list was popped.
    Index,
    /// A list or string was full.
    Overflow,
    /// An object or instance was needed and there was none.
    NoObject,
    /// A native reported an error.
    Native,
    /// An `assert` failed.
    Assert,
    /// The queue had no room.
    QueueFull,
    /// The world had no room.
    OutOfMemory,
    /// Events caused events too deeply for one frame.
    Cascade,
    /// One chain of events did too much.
    Storm,
    /// A handler used up its budget.
    Budget,
    /// Recursion went too deep.
    Stack,
}

/// The exact cause of a fault, as generated code reports it along with two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Reason {
    DivZero,
    /// With the index and the length.
    Index,
    PopEmpty,
    /// With the capacity.
    ListFull,
    /// With the capacity.
    TextCut,
    /// With the capacity.
    TooManyHeld,
    PathTooLong,
    /// With the native and the position of the parameter.
    NoArgument,
    NoTarget,
    /// With the script.
    NoInstance,
    /// With the native.
    NativeFailed,
    /// With the native.
    NativeGaveBadEnum,
    /// With the address of the message, or 0.
    Assert,
    QueueFull,
    NoRoomForInstance,
    NoRoomForObject,
    Cascade,
    Storm,
    Budget,
    StackDepth,
    StackRoom,
}

/// A reason with the numbers and names that its message needs.
#[derive(Clone, Copy)]
pub(crate) struct Detail<'a> {
    pub reason: Reason,
    pub numbers: [i64; 2],
    pub words: [&'a str; 2],
}

impl Detail<'_> {
    pub fn of(reason: Reason, number: i64) -> Detail<'static> {
        Detail { reason, numbers: [number, 0], words: [""; 2] }
    }
}

impl Reason {
    pub(crate) fn kind(self) -> FaultKind {
        match self {
            Reason::DivZero => FaultKind::DivZero,
            Reason::Index | Reason::PopEmpty => FaultKind::Index,
            Reason::ListFull | Reason::TextCut | Reason::TooManyHeld | Reason::PathTooLong => FaultKind::Overflow,
            Reason::NoArgument | Reason::NoTarget | Reason::NoInstance => FaultKind::NoObject,
            Reason::NativeFailed | Reason::NativeGaveBadEnum => FaultKind::Native,
            Reason::Assert => FaultKind::Assert,
            Reason::QueueFull => FaultKind::QueueFull,
            Reason::NoRoomForInstance | Reason::NoRoomForObject => FaultKind::OutOfMemory,
            Reason::Cascade => FaultKind::Cascade,
            Reason::Storm => FaultKind::Storm,
            Reason::Budget => FaultKind::Budget,
            Reason::StackDepth | Reason::StackRoom => FaultKind::Stack,
        }
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Detail { reason, numbers: [number, length], words: [word, other] } = self.detail;
        match reason {
            Reason::DivZero => write!(out, "divided by zero; the result is 0"),
            Reason::Index => write!(out, "index {number} is out of range: the length is {length}"),
            Reason::PopEmpty => write!(out, "popped an empty list"),
            Reason::ListFull => write!(out, "the list is full, with a capacity of {number}; nothing was pushed"),
            Reason::TextCut => write!(out, "the text does not fit in `string<{number}>` and was cut"),
            Reason::TooManyHeld => write!(out, "the handler's `queue({number})` is full; the event was dropped"),
            Reason::PathTooLong => write!(out, "an object's path cannot be longer than {number} bytes"),
            Reason::NoArgument => write!(out, "`{word}` was skipped: its `{other}` is none or has been destroyed"),
            Reason::NoTarget => write!(out, "skipped: the object is none or has been destroyed"),
            Reason::NoInstance => write!(out, "no `{word}` has started on that object"),
            Reason::NativeFailed => write!(out, "the native `{word}` failed: {other}"),
            Reason::NativeGaveBadEnum => write!(out, "the native `{word}` gave a number that is not in its enum"),
            Reason::Assert if word.is_empty() => write!(out, "assertion failed"),
            Reason::Assert => write!(out, "assertion failed: {word}"),
            Reason::QueueFull => write!(out, "skipped: the queue is full"),
            Reason::NoRoomForInstance => write!(out, "skipped: the world has no room for another instance"),
            Reason::NoRoomForObject => write!(out, "the world has no room for another object"),
            Reason::Cascade => write!(out, "events caused events more than {number} deep; this waits a frame"),
            Reason::Storm => write!(out, "one chain of events did too much in a frame; the rest of it is dropped"),
            Reason::Budget => write!(out, "the handler used up its budget of {number} and was cancelled"),
            Reason::StackDepth => write!(out, "recursion went more than 256 calls deep; the handler was cancelled"),
            Reason::StackRoom => write!(out, "recursion filled the 1 MiB stack; the handler was cancelled"),
        }
    }
}

impl fmt::Debug for Fault<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {}: {self}", self.kind, self.place)
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)?;
        let mut parts = [("node", self.node), ("pin", self.pin)].into_iter().filter(|(_, name)| !name.is_empty());
        parts.try_for_each(|(noun, name)| write!(out, ", {noun} {name}"))
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            FaultKind::DivZero => "div_zero",
            FaultKind::Index => "index",
            FaultKind::Overflow => "overflow",
            FaultKind::NoObject => "no_object",
            FaultKind::Native => "native",
            FaultKind::Assert => "assert",
            FaultKind::QueueFull => "queue_full",
            FaultKind::OutOfMemory => "out_of_memory",
            FaultKind::Cascade => "cascade",
            FaultKind::Storm => "storm",
            FaultKind::Budget => "budget",
            FaultKind::Stack => "stack",
        })
    }
}
