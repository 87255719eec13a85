//! The words for ranges and what they launched.

use crate::analysis::RangeProfile;
use crate::model::RangeKind;
use crate::text::{counted, percent};

impl RangeKind {
    /// The name in tables, which scripts rely on.
    pub fn key(self) -> &'static str {
        match self {
            Self::GpuAnnotation => "gpu-annotation",
            Self::GpuSync => "gpu-sync",
            Self::Nvtx => "nvtx",
            Self::Mpi => "mpi",
            Self::Annotation => "annotation",
            Self::Operator => "operator",
            Self::Python => "python",
            Self::Other => "other",
        }
    }
}

impl RangeProfile {
    /// What the table cannot account for, if anything.
    pub fn unlinked_note(&self) -> Option<String> {
        let unlinked = self.without_call;
        if unlinked.count() == 0 {
            return None;
        }

        Some(format!(
            "The trace lacks the launch calls of {} of the GPU time ({}), so that is in no range.",
            percent(unlinked.time(), self.total.time()),
            counted(unlinked.count(), "event"),
        ))
    }
}
