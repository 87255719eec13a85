//! Picks a process's tracks, and merges the times of their events.

use crate::harmonize::{Process, Timeline};
use crate::model::{Intervals, Span, TrackRef, for_each_edge};

/// The tracks that hold a process's kernels and whole graphs: one for each stream.
pub fn work_tracks(timeline: &Timeline, process: &Process) -> impl Iterator<Item = TrackRef> {
    let tracks = process.tracks.iter().copied();
    tracks.filter(|&track| timeline.track(track).is_work())
}

/// The time in which any of the tracks has an event, on the timeline's clock.
pub fn time_covered(timeline: &Timeline, tracks: impl IntoIterator<Item = TrackRef>) -> Intervals {
    let mut rows = Vec::new();
    for track in tracks {
        let offset = timeline.offset(track.source);
        for row in timeline.track(track).rows() {
            rows.push((row.spans(), offset));
        }
    }
    Intervals::union(&rows)
}

/// The time in which a process has kernels of two or more streams in flight.
pub fn time_with_several_streams(timeline: &Timeline, process: &Process) -> Intervals {
    let tracks: Vec<_> = work_tracks(timeline, process).collect();
    time_with_several(timeline, &tracks)
}

/// The time in which two or more of the tracks have an event.
pub fn time_with_several(timeline: &Timeline, tracks: &[TrackRef]) -> Intervals {
    let mut overlap = Intervals::default();
    if tracks.len() < 2 {
        return overlap;
    }

    let by_track: Vec<_> = tracks
        .iter()
        .map(|&track| time_covered(timeline, [track]))
        .collect();
    let sets: Vec<_> = by_track.iter().collect();

    let mut in_flight = 0;
    let mut since = 0;
    for_each_edge(&sets, Span::ALL, |edge| {
        if in_flight > 1 && edge.time > since {
            overlap.cover(Span::new(since, edge.time));
        }
        in_flight += if edge.is_start { 1 } else { -1 };
        since = edge.time;
    });
    overlap
}
