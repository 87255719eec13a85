//! Walks through time over several sets of intervals.

use crate::model::{Intervals, Ns, Span, Tournament};

pub struct Edge {
    pub time: Ns,
    pub set: usize,
    /// The interval's index in its set.
    pub index: usize,
    pub is_start: bool,
}

/// Visits in order of time the starts and ends of the intervals' parts in `window`.
#[inline]
pub fn for_each_edge(sets: &[&Intervals], window: Span, mut visit: impl FnMut(Edge)) {
    let mut remaining: Vec<_> = sets
        .iter()
        .map(|set| (set.touching(window), false))
        .collect();
    let start_of = |set: usize, indexes: &std::ops::Range<usize>| {
        (!indexes.is_empty()).then(|| sets[set].start(indexes.start).max(window.start))
    };
    let mut edges = Tournament::new(
        remaining
            .iter()
            .enumerate()
            .map(|(set, (indexes, _))| start_of(set, indexes)),
    );
    while let Some((time, set)) = edges.first() {
        let (indexes, is_open) = &mut remaining[set];
        *is_open = !*is_open;
        visit(Edge {
            time,
            set,
            index: indexes.start,
            is_start: *is_open,
        });
        if *is_open {
            edges.set(set, Some(sets[set].get(indexes.start).end.min(window.end)));
        } else {
            indexes.start += 1;
            edges.set(set, start_of(set, indexes));
        }
    }
}
