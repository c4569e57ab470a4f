//! Why a call from the host was refused.

use std::borrow::Cow;
use std::fmt;

/// A refused call. Running out of room and stale handles are reported without allocating.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
}

/// The class of an [`Error`], for hosts that react to some of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is missing or out of range.
    InvalidArgument,
    /// A length, enum, bool or text is not a value of its type.
    InvalidValue,
    /// The object, instance or library is gone.
    Stale,
    /// No script, variable or event has that name.
    NotFound,
    /// A type, size or signature differs from the script's.
    Mismatch,
    /// The queue has no room.
    QueueFull,
    /// The world's memory has no room.
    OutOfMemory,
    /// The call is not possible now: a frame is running, or the instance has not started.
    Busy,
    /// The program, save game or snapshot cannot be loaded.
    Load,
    /// A recording cannot be written.
    Write,
}

impl Error {
    pub(crate) const QUEUE_FULL: Error = Error::fixed(ErrorKind::QueueFull, "the queue is full");
    pub(crate) const HEAP_FULL: Error = Error::fixed(ErrorKind::OutOfMemory, "the world's heap is full");
    pub(crate) const STALE_OBJECT: Error = Error::fixed(ErrorKind::Stale, "the object is none or has been destroyed");
    pub(crate) const STALE_INSTANCE: Error = Error::fixed(ErrorKind::Stale, "the instance has been despawned");

    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: String) -> Error {
        Error { kind, message: Cow::Owned(message) }
    }

    #[inline]
    pub(crate) const fn fixed(kind: ErrorKind, message: &'static str) -> Error {
        Error { kind, message: Cow::Borrowed(message) }
    }

    /// The same error, saying what it was about.
    pub(crate) fn about(self, subject: fmt::Arguments<'_>) -> Error {
        Error::new(self.kind, format!("{subject}: {}", self.message))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
