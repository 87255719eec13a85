//! Queries that begin where the last one ended, and so take a step or two when times come in order.

use super::packed::Intervals;
use super::search::search_from;
use crate::model::time::{Ns, Span};

pub struct IntervalCursor<'a> {
    intervals: &'a Intervals,
    /// The answer to the last search.
    count: usize,
}

impl Intervals {
    pub fn cursor(&self) -> IntervalCursor<'_> {
        IntervalCursor {
            intervals: self,
            count: 0,
        }
    }
}

impl IntervalCursor<'_> {
    /// How many intervals start before `time`.
    #[inline]
    pub fn count_before(&mut self, time: Ns) -> usize {
        let intervals = self.intervals;
        let starts_before = |position| intervals.start(position) < time;
        self.count = search_from(self.count, intervals.len(), starts_before);
        self.count
    }

    /// How much of `range` the intervals cover.
    #[inline]
    pub fn covered(&mut self, range: Span) -> Ns {
        let intervals = self.intervals;
        let first = self.count_before(range.start);

        // Most ranges are short, and then only the interval before can reach into them.
        let none_starts_inside = first == intervals.len() || intervals.start(first) >= range.end;
        if none_starts_inside {
            return match first.checked_sub(1) {
                Some(before) => intervals.get(before).clipped(range).duration(),
                None => 0,
            };
        }

        let end = self.count_before(range.end);
        intervals.covered_before(end, range.end) - intervals.covered_before(first, range.start)
    }
}
