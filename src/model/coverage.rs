//! The time for which a source speaks. Outside it, no events does not mean that nothing ran.
//!
//! ```text
//! bounds    |------------------------------------------|
//! kept          |-----------------------------------|     an extract, or a live view
//! losses               |----|            |--|             damage, a full disk, dropped records
//! covered       |------|    |------------|  |-------|
//! ```

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::ids::{SourceGpuId, SourceProcessId};
use super::original_process::OriginalProcess;
use super::time::{EARLIEST_TIME, Ns, Span, TIME_LIMIT};
use super::track::{TrackKey, TrackKind};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// For an extract, the only time of which it has events and samples.
    pub kept: Option<Span>,
    /// Present for an extract, unless the first release wrote it.
    pub extract: Option<Extract>,
    /// Whether this is the view of a running recording, whose end is the present.
    pub is_live: bool,
    /// Such a view has dropped what came before this.
    pub forgotten_before: Option<Ns>,
    /// In no order. They may overlap, and some events within them may have survived.
    pub losses: Vec<Loss>,
}

/// What an extract remembers of its original, so as to give the same figures over its range.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Extract {
    /// The range as it was chosen, which may reach past the data. An end that was left open is the
    /// furthest possible time.
    pub range: Span,
    pub processes: Vec<OriginalProcess>,
    /// The pids of all traced processes, also of those that gave no GPU any work.
    pub traced_pids: BTreeSet<u32>,
}

impl Extract {
    /// The range over which figures are taken, moved by `offset`. An open end stays open.
    pub fn range_on_timeline(&self, offset: Ns) -> Span {
        let mut range = self.range.shifted(offset);
        if self.range.start == EARLIEST_TIME {
            range.start = Ns::MIN;
        }
        if self.range.end == TIME_LIMIT {
            range.end = Ns::MAX;
        }
        range
    }
}

/// A time from which events are known to be missing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub span: Span,
    pub scope: LossScope,
}

impl Loss {
    /// For a source that cannot say when its missing events ran.
    pub const ANYWHERE: Self = Self {
        span: Span::PLAUSIBLE,
        scope: LossScope::Everything,
    };
}

/// Whose events are missing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LossScope {
    Everything,
    Process(SourceProcessId),
    Track(TrackKey),
    /// The work on this GPU of another source, which was saved with this one and is lost whole.
    OtherSourceOn(SourceGpuId),
}

impl LossScope {
    pub fn includes_track(self, track: TrackKey) -> bool {
        match self {
            Self::Everything => true,
            Self::Process(process) => track.process == Some(process),
            Self::Track(key) => key == track,
            Self::OtherSourceOn(_) => false,
        }
    }

    /// Whether kernels or copies of `process` may be missing on a GPU for which `is_on_gpu` holds.
    pub fn includes_work_of(
        self,
        process: SourceProcessId,
        is_on_gpu: impl Fn(SourceGpuId) -> bool,
    ) -> bool {
        match self {
            Self::Everything => true,
            Self::Process(affected) => affected == process,
            Self::Track(key) => {
                let is_work = matches!(key.kind, TrackKind::Work(_) | TrackKind::Transfers(_));
                is_work && key.process == Some(process) && key.gpu.is_some_and(is_on_gpu)
            }
            Self::OtherSourceOn(_) => false,
        }
    }

    /// Whether turns on that GPU may be missing, or another source that shared it.
    pub fn includes_turns_or_source_on(self, gpu: SourceGpuId) -> bool {
        match self {
            Self::Track(key) => key.gpu == Some(gpu) && matches!(key.kind, TrackKind::Turns { .. }),
            Self::OtherSourceOn(shared) => shared == gpu,
            Self::Everything | Self::Process(_) => false,
        }
    }
}
