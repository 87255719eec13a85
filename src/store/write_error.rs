//! Why a `.gpulanes` file could not be written, and what the user can do about it.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::text::printable;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", printable(&.path.to_string_lossy()))]
pub struct WriteError {
    path: PathBuf,
    cause: WriteCause,
}

/// Each message continues a sentence that starts with the path.
#[derive(Debug, thiserror::Error)]
pub(super) enum WriteCause {
    #[error("exists already. Choose another name, or add --force to replace it")]
    Exists,
    #[error("is a folder or a device, not a file. Choose another name")]
    NotAFile,
    #[error(
        "was moved or deleted while it was being recorded. If it was moved, it is whole in its \
         new place"
    )]
    Moved,
    /// Only the merging of small chunks reads a file that is being written.
    #[error("has a chunk that does not read back")]
    UnreadableChunk,
    #[error("cannot be written: {0}. Check that its folder exists, can be written to and has room")]
    Other(String),
}

impl From<io::Error> for WriteCause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::AlreadyExists => Self::Exists,
            io::ErrorKind::IsADirectory => Self::NotAFile,
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<rusqlite::Error> for WriteCause {
    fn from(error: rusqlite::Error) -> Self {
        Self::Other(match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => "the disk is full".into(),
            Some(ErrorCode::SystemIoFailure) => {
                "the disk failed, or a quota or size limit is reached".into()
            }
            _ => error.to_string(),
        })
    }
}

/// For a file in memory, to which the advice on folders does not apply.
impl From<WriteCause> for io::Error {
    fn from(cause: WriteCause) -> Self {
        match cause {
            WriteCause::Other(text) => Self::other(text),
            other => Self::other(other.to_string()),
        }
    }
}

impl WriteCause {
    /// Names the file that this happened to.
    pub(super) fn at(self, path: &Path) -> WriteError {
        WriteError {
            path: path.to_owned(),
            cause: self,
        }
    }
}
