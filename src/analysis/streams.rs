//! Overlap between the streams of one process.

use std::sync::Arc;

use super::activity::union_of;
use super::pairs::{Overlap, overlaps};
use super::sweep::sweep;
use crate::harmonize::{Process, Timeline};
use crate::model::{Ns, Span, TrackRef};

#[derive(Clone, Debug, Default)]
pub struct StreamStatistics {
    /// Each stream's lane and busy time. Empty for a process with one stream.
    pub streams: Vec<(TrackRef, Ns)>,
    /// Time with kernels of two or more in flight.
    pub overlap: Ns,
    /// Indexes are into `streams`.
    pub pairs: Vec<Overlap>,
}

pub(super) fn stream_statistics(timeline: &Timeline, process: &Process, window: Span) -> StreamStatistics {
    let tracks: Vec<_> = process.tracks.iter().copied().filter(|&track| timeline.track(track).is_work()).collect();
    if tracks.len() < 2 {
        return StreamStatistics::default();
    }
    let busy: Vec<_> = tracks.iter().map(|&track| Arc::new(union_of(timeline, &[track], |_| true))).collect();
    let mut overlap = 0;
    sweep(&busy, window, |span, active| overlap += if active.len() > 1 { span.duration() } else { 0 });
    StreamStatistics {
        streams: tracks.into_iter().zip(busy.iter().map(|busy| busy.covered(window))).collect(),
        overlap,
        pairs: if overlap > 0 { overlaps(&busy, window) } else { Vec::new() },
    }
}
