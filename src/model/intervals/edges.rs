//! Walks through the starts and ends of several sets of intervals, in the order of time.
//!
//! ```text
//! set 0    =======      ====
//! set 1        ======
//! edges    s   s e  e   s  e
//! ```
//!
//! Between two edges nothing changes, so a caller that keeps count knows what is in flight.

use std::ops::Range;

use super::packed::Intervals;
use crate::model::time::{Ns, Span};
use crate::model::tournament::Tournament;

/// The start or the end of an interval.
#[derive(Clone, Copy)]
pub struct IntervalEdge {
    pub time: Ns,
    /// The position of the interval's set among those that are walked.
    pub set: usize,
    /// The position of the interval in its set.
    pub interval: usize,
    pub is_start: bool,
}

/// How far the walk has come in one set.
struct SetProgress {
    /// The intervals whose end has not been visited.
    remaining: Range<usize>,
    /// Whether the start of the first of them has been visited.
    is_open: bool,
}

impl SetProgress {
    #[inline]
    fn next_start(&self, set: &Intervals, range: Span) -> Option<Ns> {
        if self.remaining.is_empty() {
            return None;
        }
        Some(set.start(self.remaining.start).max(range.start))
    }
}

/// Visits the starts and ends of the parts of the intervals that lie in `range`.
#[inline]
pub fn for_each_edge(sets: &[&Intervals], range: Span, mut visit: impl FnMut(IntervalEdge)) {
    let mut progress_by_set = Vec::with_capacity(sets.len());
    for set in sets {
        progress_by_set.push(SetProgress {
            remaining: set.touching(range),
            is_open: false,
        });
    }

    let first_starts = progress_by_set
        .iter()
        .zip(sets)
        .map(|(progress, set)| progress.next_start(set, range));
    let mut next_edges = Tournament::new(first_starts);

    while let Some((time, set)) = next_edges.first() {
        let progress = &mut progress_by_set[set];
        let interval = progress.remaining.start;
        progress.is_open = !progress.is_open;

        visit(IntervalEdge {
            time,
            set,
            interval,
            is_start: progress.is_open,
        });

        if progress.is_open {
            let end = sets[set].get(interval).end.min(range.end);
            next_edges.set(set, Some(end));
        } else {
            progress.remaining.start += 1;
            next_edges.set(set, progress.next_start(sets[set], range));
        }
    }
}
