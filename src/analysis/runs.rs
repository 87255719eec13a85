//! How one event compares with all the others of its name in its process.

use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, Span};

const BINS: usize = 36;

pub struct Runs {
    pub count: usize,
    pub median: Ns,
    /// From the shortest duration to the longest.
    pub extent: (Ns, Ns),
    /// Counts in bins of equal ratio, since durations spread over orders of magnitude.
    pub bins: [u32; BINS],
    pub own_bin: usize,
}

pub fn runs_like(timeline: &Timeline, selected: EventRef) -> Runs {
    let event = timeline.event(selected);
    let mut durations = Vec::new();
    for track in timeline.tracks().filter(|&track| {
        track.source == selected.track.source && timeline.track(track).key.process == event.track.key.process
    }) {
        timeline.for_each_event(track, Span::ALL, |other, row, span| {
            let other = event.source.event_type(row.types[other.index as usize]);
            if (other.name, other.kind) == (event.event_type.name, event.event_type.kind) {
                durations.push(span.duration());
            }
        });
    }
    let own = event.span.duration();
    let extent = durations.iter().fold((own, own), |(min, max), &duration| (min.min(duration), max.max(duration)));
    let log = |duration: Ns| (duration as f64).ln_1p();
    let bin = |duration| {
        (((log(duration) - log(extent.0)) / (log(extent.1) - log(extent.0)) * BINS as f64) as usize).min(BINS - 1)
    };
    let mut bins = [0; BINS];
    durations.iter().for_each(|&duration| bins[bin(duration)] += 1);
    let count = durations.len();
    let median = if count == 0 { own } else { *durations.select_nth_unstable((count - 1) / 2).1 };
    Runs { count, median, extent, bins, own_bin: bin(own) }
}
