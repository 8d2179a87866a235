//! What a launch can fail with.

use std::fmt;
use std::process::ExitStatus;

use serde::Deserialize;

/// Why a launch failed. The caller's buffers are as they were.
#[non_exhaustive]
pub enum Error {
    /// tilery could not be started. Holds each command that was tried, with what went wrong.
    NotFound(String),
    /// The child process ended. The next launch starts another.
    Died {
        /// How it ended, if the system says.
        status: Option<ExitStatus>,
        /// The last that it wrote to standard error.
        stderr: String,
    },
    /// The child speaks another version of the protocol, or broke this one.
    Protocol(String),
    /// The program is malformed or fails verification.
    InvalidProgram(String),
    /// The program needs an op or a bytecode version that tilery lacks.
    Unsupported(String),
    /// The grid or the arguments do not fit the kernel.
    InvalidLaunch(String),
    /// The kernel's own bug.
    KernelFault(Fault),
    /// A bug in tilery or in one of its plugins.
    Internal(String),
}

/// A bug that a kernel showed while it ran.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The kind of bug.
    pub kind: FaultKind,
    /// The whole report.
    pub message: String,
    /// The name of the entry.
    pub kernel: String,
    /// The block in which it happened.
    pub block: [u32; 3],
    /// The place in the kernel's source, if the program records it.
    pub location: Option<Location>,
}

/// The kinds of [`Fault`].
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FaultKind {
    /// An assertion failed.
    Assertion,
    /// An access fell outside the arguments.
    OutOfBounds,
    /// Blocks wait for something that cannot happen.
    Deadlock,
    /// An undefined value had an effect.
    UndefinedValue,
    /// Accesses to one place conflict, and nothing orders them.
    DataRace,
    /// Something else that Tile IR leaves undefined.
    UndefinedBehavior,
    /// A kind that is newer than this crate.
    #[serde(other)]
    Other,
}

/// A line of source.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq)]
#[non_exhaustive]
pub struct Location {
    /// The file, as the compiler named it.
    pub file: String,
    /// The line, from 1.
    pub line: u64,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(attempts) => write!(
                f,
                "cannot start tilery. Install the Python package, then put it on PATH or set \
                 TILERY_PYTHON to its interpreter. Tried:\n{attempts}"
            ),
            Self::Died { status, stderr } => {
                write!(f, "the tilery process died{}", epitaph(*status, stderr))
            }
            Self::Protocol(message) => write!(f, "tilery protocol error: {message}"),
            Self::InvalidProgram(message) => write!(f, "invalid program: {message}"),
            Self::Unsupported(message) => write!(f, "unsupported program: {message}"),
            Self::InvalidLaunch(message) => write!(f, "invalid launch: {message}"),
            Self::KernelFault(fault) => write!(f, "kernel fault: {}", fault.message),
            Self::Internal(message) => write!(f, "internal error in tilery: {message}"),
        }
    }
}

/// The same as `Display`: `unwrap` and `?` in a test show this form, and reports have several lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// What is known of a process's end, to follow a clause.
pub(crate) fn epitaph(status: Option<ExitStatus>, stderr: &str) -> String {
    let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
    if stderr.is_empty() { status } else { format!("{status}: {stderr}") }
}
