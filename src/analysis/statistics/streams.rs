//! The busy time of each stream of one process, and the overlap between its streams.

use std::borrow::Cow;

use crate::analysis::activity::work_tracks;
use crate::analysis::overlaps::{AllOverlaps, Overlap, PairsLeftOut, overlaps};
use crate::harmonize::{Process, Timeline};
use crate::model::{Intervals, Ns, Span, Track, TrackRef};

/// Empty for a process with one stream.
#[derive(Clone, Debug, Default)]
pub struct StreamStatistics {
    pub streams: Vec<StreamTotal>,
    /// The time with kernels of two or more streams in flight.
    pub overlap: Ns,
    /// A stream is named by its position in `streams`.
    pub pairs: Vec<Overlap<usize>>,
    pub pairs_left_out: Option<PairsLeftOut>,
    /// Whether the file does not tell streams apart.
    pub is_unknown: bool,
}

impl StreamStatistics {
    /// Adds the times of the same streams in another range. Their pairs are left out.
    pub(super) fn add(&mut self, other: Self) {
        self.overlap += other.overlap;
        self.is_unknown |= other.is_unknown;

        if self.streams.is_empty() {
            self.streams = other.streams;
            return;
        }
        for (total, more) in self.streams.iter_mut().zip(other.streams) {
            total.busy += more.busy;
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct StreamTotal {
    pub track: TrackRef,
    pub busy: Ns,
}

pub fn stream_statistics(timeline: &Timeline, process: &Process, range: Span) -> StreamStatistics {
    let tracks: Vec<_> = work_tracks(timeline, process).collect();
    if tracks.len() < 2 {
        let is_unknown = |&track: &TrackRef| timeline.track(track).has_unknown_streams();
        return StreamStatistics {
            is_unknown: tracks.iter().any(is_unknown),
            ..StreamStatistics::default()
        };
    }

    let mut streams = Vec::new();
    for &track in &tracks {
        let on_own_clock = range.shifted(-timeline.offset(track.source));
        let busy = busy_time(timeline.track(track)).covered(on_own_clock);
        streams.push(StreamTotal { track, busy });
    }

    let overlaps = stream_overlaps(timeline, &tracks, range);
    StreamStatistics {
        streams,
        overlap: overlaps.total,
        pairs: overlaps.pairs,
        pairs_left_out: overlaps.left_out,
        is_unknown: false,
    }
}

/// The tracks are of one process, and each is named by its position among them.
pub fn stream_overlaps(
    timeline: &Timeline,
    tracks: &[TrackRef],
    range: Span,
) -> AllOverlaps<usize> {
    // Working on the source's own clock lets a track's intervals be used without a copy.
    let offset = tracks.first().map_or(0, |it| timeline.offset(it.source));
    let busy_by_stream: Vec<_> = tracks
        .iter()
        .map(|&track| busy_time(timeline.track(track)))
        .collect();

    let sets: Vec<_> = busy_by_stream.iter().map(AsRef::as_ref).collect();
    let mut overlaps = overlaps(&sets, range.shifted(-offset));
    for pair in &mut overlaps.pairs {
        pair.longest = pair.longest.shifted(offset);
    }
    overlaps
}

fn busy_time(track: &Track) -> Cow<'_, Intervals> {
    if let [only] = track.rows() {
        return Cow::Borrowed(only.spans());
    }

    let unshifted: Vec<_> = track.rows().iter().map(|row| (row.spans(), 0)).collect();
    Cow::Owned(Intervals::union(&unshifted))
}
