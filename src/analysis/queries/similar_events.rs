//! How the duration of one event compares with all those of its name and kind in its process.

use crate::analysis::durations::{Bins, Histogram, percentile};
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, RangeKind, Span, Track, TrackKind};

/// The figures include the selected event itself.
pub struct SimilarEvents {
    pub count: usize,
    pub median: Ns,
    pub shortest: Ns,
    pub longest: Ns,
    pub bins: Histogram,
    /// The bin of the selected event.
    pub own_bin: usize,
}

pub fn similar_events(timeline: &Timeline, selected: EventRef) -> SimilarEvents {
    let own_duration = timeline.event(selected).span.duration();
    let mut durations = similar_durations(timeline, selected);
    let bins = Bins::covering(own_duration, &durations);

    SimilarEvents {
        count: durations.len(),
        median: percentile(&mut durations, 50).unwrap_or(own_duration),
        shortest: bins.shortest,
        longest: bins.longest,
        bins: bins.histogram(&durations),
        own_bin: bins.bin_of(own_duration),
    }
}

fn similar_durations(timeline: &Timeline, selected: EventRef) -> Vec<Ns> {
    let event = timeline.event(selected);
    let own_type = event.event_type;

    let mut durations = Vec::new();
    for track in timeline.tracks() {
        let is_of_same_process = track.source == selected.track.source
            && timeline.track(track).key.process == event.track.key.process;
        if !is_of_same_process || range_kind(timeline.track(track)) != range_kind(event.track) {
            continue;
        }

        timeline.for_each_event(track, Span::ALL, |other| {
            let other_type = event.source.event_type(other.type_id());
            if other_type.name == own_type.name && other_type.kind == own_type.kind {
                durations.push(other.span.duration());
            }
        });
    }
    durations
}

/// PyTorch writes an annotation twice under one name: on its thread, and on the GPU.
fn range_kind(track: &Track) -> Option<RangeKind> {
    match track.key.kind {
        TrackKind::Ranges { kind, .. } => Some(kind),
        _ => None,
    }
}
