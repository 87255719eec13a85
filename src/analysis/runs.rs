//! How one event compares with all the others of its name in its process.

use super::distribution::{BINS, binning, histogram, percentile};
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, Span};

pub struct Runs {
    pub count: usize,
    pub median: Ns,
    /// From the shortest duration to the longest.
    pub extent: (Ns, Ns),

    pub bins: [u32; BINS],
    pub own_bin: usize,
}

pub fn runs_like(timeline: &Timeline, selected: EventRef) -> Runs {
    let event = timeline.event(selected);
    let mut durations = Vec::new();
    for track in timeline.tracks().filter(|&track| {
        track.source == selected.track.source
            && timeline.track(track).key.process == event.track.key.process
    }) {
        timeline.for_each_event(track, Span::ALL, |found| {
            let span = found.span;
            let other = event.source.event_type(found.type_id());
            if (other.name, other.kind) == (event.event_type.name, event.event_type.kind) {
                durations.push(span.duration());
            }
        });
    }
    let own = event.span.duration();
    let extent = durations.iter().fold((own, own), |(min, max), &duration| {
        (min.min(duration), max.max(duration))
    });
    let (count, bins, median) = (
        durations.len(),
        histogram(&durations, extent),
        percentile(&mut durations, 50).unwrap_or(own),
    );
    Runs {
        count,
        median,
        extent,
        bins,
        own_bin: binning(extent)(own),
    }
}
