//! Overlap between the streams of one process.

use std::borrow::Cow;

use super::pairs::{Overlap, overlaps};
use crate::harmonize::{Process, Timeline};
use crate::model::{Intervals, Ns, Span, TrackRef};

#[derive(Clone, Debug, Default)]
pub struct StreamStatistics {
    /// Each stream's lane and busy time. Empty for a process with one stream.
    pub streams: Vec<(TrackRef, Ns)>,
    /// Time with kernels of two or more in flight.
    pub overlap: Ns,
    /// Indexes are into `streams`.
    pub pairs: Vec<Overlap<usize>>,
}

pub(super) fn stream_statistics(
    timeline: &Timeline,
    process: &Process,
    window: Span,
) -> StreamStatistics {
    let tracks: Vec<_> = process
        .tracks
        .iter()
        .copied()
        .filter(|&track| timeline.track(track).is_work())
        .collect();
    if tracks.len() < 2 {
        return StreamStatistics::default();
    }
    let offset = timeline.offset(process.source());
    let merged = |&track: &TrackRef| match &timeline.track(track).rows()[..] {
        [only] => Cow::Borrowed(only.spans()),
        rows => Cow::Owned(Intervals::union(
            &rows.iter().map(|row| (row.spans(), 0)).collect::<Vec<_>>(),
        )),
    };
    let (busy, window) = (
        tracks.iter().map(merged).collect::<Vec<_>>(),
        window.shifted(-offset),
    );
    let (mut pairs, overlap) =
        overlaps::<usize>(&busy.iter().map(AsRef::as_ref).collect::<Vec<_>>(), window);
    pairs
        .iter_mut()
        .for_each(|pair| pair.longest = pair.longest.shifted(offset));
    StreamStatistics {
        streams: tracks
            .into_iter()
            .zip(busy.iter().map(|busy| busy.covered(window)))
            .collect(),
        overlap,
        pairs,
    }
}
