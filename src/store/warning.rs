//! The causes of the warnings that reading a `.gpulanes` file raises.

use strum::IntoStaticStr;

use crate::model::{Ns, WarningCause, WarningKind};

#[derive(Clone, Copy, Debug, IntoStaticStr)]
pub(crate) enum StoreWarning {
    /// The recorder failed to write chunks, so no copy of the file has them.
    UnwrittenChunks(MissingChunks),
    /// Chunks were lost after they were written.
    DamagedChunks(MissingChunks),
    /// A recording lacks its last chunk. `kept` is the length of what is left.
    UnclosedRecording { kept: Ns },
    /// A saved file lacks its last chunk.
    UnclosedSavedFile,
    /// A chunk had values that this release does not know.
    ValuesOfNewerRelease,
}

/// How many chunks a file lacks, and what that costs one of its sources.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MissingChunks {
    pub count: u64,
    /// How many other sources of the file have no chunk left.
    pub lost_sources: u64,
    /// For how long this source is known to lack events.
    pub lost_time: Ns,
    /// Whether the file may hold other sources, to which the chunks may have belonged.
    pub may_be_of_other_sources: bool,
}

impl WarningCause for StoreWarning {
    fn kind(&self) -> WarningKind {
        match self {
            Self::UnwrittenChunks(_) | Self::DamagedChunks(_) => WarningKind::Malformed,
            Self::UnclosedRecording { .. } | Self::UnclosedSavedFile => WarningKind::Truncated,
            Self::ValuesOfNewerRelease => WarningKind::NewerRelease,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}
