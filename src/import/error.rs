//! Why a file did not open, and what to do about it.

use std::path::{Path, PathBuf};

use crate::text::printable;

/// A path that could not be read. Its message names the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", printable(&.path.to_string_lossy()), printable(&.cause.to_string()))]
pub struct Error {
    path: PathBuf,
    cause: Cause,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: Cause) -> Self {
        Self {
            path: path.to_owned(),
            cause,
        }
    }

    pub(super) fn is_empty_folder(&self) -> bool {
        matches!(self.cause, Cause::NothingInFolder)
    }

    pub(super) fn move_to(&mut self, path: PathBuf) {
        self.path = path;
    }

    /// The file or folder at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is no trace, but seems to be a scenario or a lesson.
    pub(crate) fn is_teaching_material(&self) -> bool {
        matches!(self.cause, Cause::Teaching)
            || (self.cause.is_other_file()
                && self.path.extension().is_some_and(|ending| ending == "toml"))
    }
}

const READABLE: &str = "gpulanes reads its own files, traces of Nsight Systems, nvprof, PyTorch and rocprof, Chrome JSON, and logs of \
    MPS, nvidia-smi, dcgmi and tegrastats";

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("cannot be read: {0}. Check the path and its permissions.")]
    Io(#[from] std::io::Error),
    #[error("is empty. Export or copy it again.")]
    Empty,
    #[error("is not in a known format. {READABLE}.")]
    Unrecognised,
    #[error("holds no trace or log. {READABLE}.")]
    NothingInFolder,
    #[error("is {what}. {remedy}.")]
    Unsupported {
        what: &'static str,
        remedy: &'static str,
    },
    #[error(
        "is a scenario or a lesson, not a trace. Open it alone in the window, or give a scenario to `gpulanes simulate`."
    )]
    Teaching,
    #[error("is damaged: {0}. Copy or export it again.")]
    Damaged(String),
    /// With its own remedy.
    #[error("{0}.")]
    Other(String),
    #[error(
        "holds no timed events or samples. Record it again with GPU tracing on, and check that the copy is whole."
    )]
    NoRecords,
    #[error(
        "holds no timed events or samples that can be read. {0}. Check that the copy is whole, and as its tool wrote it."
    )]
    NothingReadable(String),
    #[error("was not read, because loading was cancelled.")]
    Cancelled,
}

impl Cause {
    /// Whether the file is simply something else, as most folders have.
    pub(super) fn is_other_file(&self) -> bool {
        matches!(
            self,
            Self::Empty | Self::Unrecognised | Self::Teaching | Self::Unsupported { .. }
        )
    }
}
