//! What a block of the overview stores about a stretch of its source, in place of the events.
//!
//! The block's `counters` have each series' lowest and highest values, with holds. For a recorded
//! series they also have its first and last samples, without holds.

use serde::{Deserialize, Serialize};

use crate::model::{Ns, SourceGpuId, SourceProcessId, Span, TrackKey};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlockFigures {
    /// The blocks of a source follow each other in time, without gaps.
    pub span: Span,
    /// The number of events that ended in that span, and of samples that were taken in it.
    pub record_count: u64,
    /// The chunks that were written since the block before.
    pub chunks: Vec<ListedChunk>,
    /// For each of the block's tracks, from its first event to its last.
    pub track_bounds: Vec<Option<Span>>,
    pub series: Vec<Series>,
}

/// Tells a reader which chunks it needs for a span of time.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ListedChunk {
    pub sequence: u64,
    /// From its first event to its last.
    pub events: Option<Span>,
    pub samples: Option<Span>,
    /// The time that is lost if it cannot be read.
    pub time: Span,
    /// Whether writing it failed.
    pub is_unwritten: bool,
}

/// A time that is measured in each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Measure {
    /// The time with any of a track's events in flight.
    Track(TrackKey),
    /// The time with any work of a process in flight.
    Busy(SourceGpuId, SourceProcessId),
    /// The time that a GPU spent in one state.
    Gpu(SourceGpuId, GpuState),
    /// The time of a track's turns while its GPU was in one state.
    Turns(TrackKey, GpuState),
}

/// Whose work is in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum GpuState {
    Idle,
    Alone(SourceProcessId),
    Overlap,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Series {
    pub measure: Measure,
    /// The start of the first step, which is a multiple of `step`.
    pub start: Ns,
    /// A power of two.
    pub step: Ns,
    /// One for each step.
    #[serde(skip)]
    pub times: Vec<Ns>,
}

impl Series {
    pub fn span(&self) -> Span {
        let length = self.step.saturating_mul(self.times.len() as Ns);
        Span::new(self.start, self.start.saturating_add(length))
    }
}
