//! The time for which a source speaks. Outside it, no events does not mean that nothing ran.
//!
//! ```text
//! bounds    |------------------------------------------------|
//! kept             |-----------------------------------|          an extract, or the view of a running recording
//! losses                  |----|            |--|                  damage, a full disk, dropped records
//! covered          |------|    |------------|  |-------|
//! ```

use super::{SourceGpuId, SourceProcessId};
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{EARLIEST_TIME, Ns, Span, TIME_LIMIT, TrackKey, TrackKind};

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// For an extract, the only stretch that it has events and samples of.
    pub kept: Option<Span>,
    /// For an extract, unless it is from the first release.
    pub extract: Option<Extract>,
    /// In the view of a running recording, what came before this is in its file only.
    pub forgotten_before: Option<Ns>,
    /// In no order. They may overlap, and some events within them may have survived.
    pub losses: Vec<Loss>,
}

/// What an extract remembers of its original, so that it gives the original's figures over its range.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Extract {
    /// As it was chosen, which may reach past the data. An end that was left open is the furthest possible time.
    pub range: Span,
    pub processes: Vec<OriginalProcess>,
    /// Also of those that gave no GPU any work.
    pub traced_pids: BTreeSet<u32>,
}

impl Extract {
    /// Its range as a window for figures, moved by `offset`.
    pub fn window(&self, offset: Ns) -> Span {
        let moved = self.range.shifted(offset);
        let start = if self.range.start == EARLIEST_TIME {
            Ns::MIN
        } else {
            moved.start
        };
        let end = if self.range.end == TIME_LIMIT {
            Ns::MAX
        } else {
            moved.end
        };
        Span::new(start, end)
    }
}

/// A traced process on one GPU, which may have no event in the range.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OriginalProcess {
    pub process: SourceProcessId,
    pub gpu: SourceGpuId,
    /// From its first event on that GPU to its last.
    pub bounds: Span,
    /// The end of its last kernel before the range.
    pub earlier_work_end: Option<Ns>,
    /// The contexts in whose turns its work ran.
    pub contexts: Vec<TrackKind>,
}

/// A stretch from which events are known to be missing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub span: Span,
    pub scope: LossScope,
}

impl Loss {
    /// For a source that cannot say when its missing events ran.
    pub const ANYWHERE: Self = Self {
        span: Span::new(EARLIEST_TIME, TIME_LIMIT),
        scope: LossScope::Everything,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LossScope {
    Everything,
    /// An index into the source's processes.
    Process(SourceProcessId),
    Track(TrackKey),
    /// The work of another source, which was saved with this one and is lost whole. The index is of this source's GPU.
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

    /// Whether kernels or copies of that process may be missing, on a GPU for which `is_on_gpu` holds.
    pub fn includes_work_of(
        self,
        process: SourceProcessId,
        is_on_gpu: impl Fn(SourceGpuId) -> bool,
    ) -> bool {
        match self {
            Self::Everything => true,
            Self::Process(loser) => loser == process,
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
