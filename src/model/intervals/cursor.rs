//! Searches that begin where the last one ended, and so take a step or two when times come in order.

use super::Intervals;
use crate::model::{Ns, Span};

pub struct Cursor<'a> {
    intervals: &'a Intervals,
    count: usize,
}

impl Intervals {
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            intervals: self,
            count: 0,
        }
    }
}

impl Cursor<'_> {
    #[inline]
    pub fn count_before(&mut self, time: Ns) -> usize {
        self.count = search_from(self.count, self.intervals.len(), |index| {
            self.intervals.start(index) < time
        });
        self.count
    }

    #[inline]
    pub fn covered(&mut self, window: Span) -> Ns {
        let intervals = self.intervals;
        let first = self.count_before(window.start);
        // Windows are mostly short, and then only the interval before can reach into them.
        if first == intervals.len() || intervals.start(first) >= window.end {
            return if first == 0 {
                0
            } else {
                intervals.get(first - 1).clipped(window).duration()
            };
        }
        intervals.covered_before(self.count_before(window.end), window.end)
            - intervals.covered_before(first, window.start)
    }
}

/// How many of `length` sorted things are below what is sought. Any `hint` up to `length` gives the right answer.
#[inline]
pub fn search_from(hint: usize, length: usize, is_below: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high, mut step) = (hint, hint, 1);
    if hint > 0 && !is_below(hint - 1) {
        (low, high) = (0, hint - 1);
    }
    while high < length && is_below(high) {
        (low, high, step) = (high + 1, length.min(high + step), 2 * step);
    }
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if is_below(middle) {
            (middle + 1, high)
        } else {
            (low, middle)
        };
    }
    low
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_hint_finds_every_answer() {
        for (hint, answer) in (0..=40).flat_map(|hint| (0..=40).map(move |answer| (hint, answer))) {
            assert_eq!(super::search_from(hint, 40, |index| index < answer), answer);
        }
    }
}
