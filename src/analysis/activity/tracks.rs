//! Picks a process's tracks, and merges the times of their events.

use crate::harmonize::{Process, Timeline};
use crate::model::{Intervals, TrackRef};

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
