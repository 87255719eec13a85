//! The index behind every lane: ordered, disjoint intervals with a running total of their lengths.
//!
//! Busy time in any window is two searches and a subtraction, so drawing costs a search per pixel column however
//! many events there are. Ends are derived from the totals, which keeps the index at about 16 bytes an interval.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use super::{Ns, Span};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intervals {
    starts: Vec<Ns>,
    /// Summed length of the intervals up to and including each one.
    totals: Vec<Ns>,
    /// Every `BLOCK`th start: small enough to stay in the cache, so that a search touches one block of `starts`.
    fences: Vec<Ns>,
}

const BLOCK: usize = 32;

impl Intervals {
    /// The union of several sets, each moved by its own offset.
    pub fn union(parts: &[(&Self, Ns)]) -> Self {
        let mut union = Self::default();
        let start_of = |part: usize, index: usize| parts[part].0.starts.get(index).map(|start| start + parts[part].1);
        let mut heads: BinaryHeap<_> =
            (0..parts.len()).filter_map(|part| Some(Reverse((start_of(part, 0)?, part, 0)))).collect();
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((_, part, index)) = *head;
            union.cover(parts[part].0.get(index).shifted(parts[part].1));
            match start_of(part, index + 1) {
                Some(start) => *head = Reverse((start, part, index + 1)),
                None => drop(PeekMut::pop(head)),
            }
        }
        union.shrink_to_fit();
        union
    }

    /// The time that both cover.
    pub fn intersection(&self, other: &Self) -> Self {
        let (fewer, more) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        let mut both = Self::default();
        fewer
            .iter()
            .flat_map(|span| more.clipped(span))
            .filter(|span| span.duration() > 0)
            .for_each(|span| both.cover(span));
        both
    }

    /// The longest part in `window`, and of equal ones the first.
    pub fn longest(&self, window: Span) -> Option<Span> {
        self.clipped(window).filter(|span| span.duration() > 0).min_by_key(|span| -span.duration())
    }

    /// Appends an interval that starts at or after the last one's end.
    pub fn push(&mut self, span: Span) {
        debug_assert!(span.start <= span.end && self.bounds().is_none_or(|bounds| bounds.end <= span.start));
        if self.len().is_multiple_of(BLOCK) {
            self.fences.push(span.start);
        }
        self.totals.push(self.total() + span.duration());
        self.starts.push(span.start);
    }

    /// Appends an interval that starts no earlier than the last one, joining the two where they meet.
    pub fn cover(&mut self, span: Span) {
        match (self.bounds(), self.totals.last_mut()) {
            (Some(bounds), Some(total)) if span.start <= bounds.end => *total += (span.end - bounds.end).max(0),
            _ => self.push(span),
        }
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for span in self.iter() {
            let mut since = span.start;
            for hole in other.clipped(span).chain([Span::new(span.end, span.end)]) {
                if hole.start > since {
                    rest.cover(Span::new(since, hole.start));
                }
                since = hole.end;
            }
        }
        rest
    }

    pub fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.totals.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    pub fn get(&self, index: usize) -> Span {
        let start = self.starts[index];
        Span::new(start, start + (self.totals[index] - self.total_before(index)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn total(&self) -> Ns {
        self.total_before(self.len())
    }

    pub fn bounds(&self) -> Option<Span> {
        Some(Span::new(*self.starts.first()?, self.get(self.len() - 1).end))
    }

    fn total_before(&self, index: usize) -> Ns {
        index.checked_sub(1).map_or(0, |previous| self.totals[previous])
    }

    /// How many intervals start before `time`.
    pub fn count_before(&self, time: Ns) -> usize {
        self.starts.partition_point(|&start| start < time)
    }

    /// [`Self::count_before`] for ascending times.
    pub fn counts_before(&self, times: &[Ns]) -> Vec<usize> {
        let Some((&first, &last)) = times.first().zip(times.last()) else { return Vec::new() };
        let (low, high) = (self.count_before(first), self.count_before(last));
        if high - low <= 2 * BLOCK {
            return search_in_step(&self.starts, vec![low; times.len()], high - low, times);
        }
        let (low, high) = (low.div_ceil(BLOCK), high.div_ceil(BLOCK));
        let mut counts = search_in_step(&self.fences, vec![low; times.len()], high - low, times);
        counts.iter_mut().for_each(|blocks| *blocks = (*blocks * BLOCK).saturating_sub(BLOCK - 1));
        search_in_step(&self.starts, counts, BLOCK - 1, times)
    }

    /// Covered time before `time`, where `count` is [`Self::count_before`] of it.
    pub fn covered_before(&self, count: usize, time: Ns) -> Ns {
        count.checked_sub(1).map_or(0, |last| self.totals[last] - self.get(last).end.saturating_sub(time).max(0))
    }

    pub fn covered(&self, window: Span) -> Ns {
        let before = |time| self.covered_before(self.count_before(time), time);
        before(window.end) - before(window.start)
    }

    /// The intervals in flight at some time in `window`. An empty one counts where it starts.
    pub fn touching(&self, window: Span) -> Range<usize> {
        let first = self.count_before(window.start);
        let enters = first > 0 && self.get(first - 1).end > window.start;
        first - usize::from(enters)..self.count_before(window.end).max(first)
    }

    /// The parts of the intervals that lie in `window`.
    pub fn clipped(&self, window: Span) -> impl Iterator<Item = Span> + '_ {
        self.touching(window).map(move |index| self.get(index).clipped(window))
    }

    /// The interval at `time`, or else the closest one within `reach`.
    pub fn nearest(&self, time: Ns, reach: Ns) -> Option<usize> {
        let after = self.count_before(time.saturating_add(1));
        let distance = |index: usize| {
            let span = self.get(index);
            let last = (span.end - 1).max(span.start);
            span.start.saturating_sub(time).max(time.saturating_sub(last)).max(0)
        };
        (after.saturating_sub(1)..self.len().min(after + 1))
            .min_by_key(|&index| distance(index))
            .filter(|&index| distance(index) <= reach)
    }
}

/// How many of `sorted` are below each time, given that it is at most `range` more than in `counts`.
///
/// Taking one step of every search before the next lets the processor wait for many cache misses at once.
fn search_in_step(sorted: &[Ns], mut counts: Vec<usize>, mut range: usize, times: &[Ns]) -> Vec<usize> {
    while range > 0 {
        let half = range.div_ceil(2);
        for (count, &time) in counts.iter_mut().zip(times) {
            let probe = (*count + half).min(sorted.len());
            *count = std::hint::select_unpredictable(sorted[probe - 1] < time, probe, *count);
        }
        range -= half;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{seeded, spans};
    use proptest::prelude::*;

    fn disjoint(steps: &[(Ns, Ns)]) -> Intervals {
        let (mut intervals, mut now) = (Intervals::default(), -20);
        for &(gap, length) in steps {
            intervals.push(Span::new(now + gap, now + gap + length));
            now += gap + length;
        }
        intervals
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn queries_match_a_scan(steps in prop::collection::vec((0..5_i64, 0..8_i64), 0..40), start in -30..200_i64, length in 1..90_i64) {
            let (intervals, window) = (disjoint(&steps), Span::new(start, start + length));
            let busy = (window.start..window.end).filter(|&t| intervals.iter().any(|span| span.contains(t))).count();
            prop_assert_eq!(intervals.covered(window), busy as Ns);
            let touching: Vec<_> = (0..intervals.len())
                .filter(|&i| window.contains(intervals.get(i).start) || intervals.get(i).clipped(window).duration() > 0)
                .collect();
            prop_assert_eq!(intervals.touching(window).collect::<Vec<_>>(), touching);
            if let Some(inside) = intervals.iter().position(|span| span.contains(start)) {
                prop_assert_eq!(intervals.nearest(start, 0), Some(inside));
            }
        }

        #[test]
        fn a_difference_matches_a_scan([a, b] in [(); 2].map(|()| prop::collection::vec((0..5_i64, 0..8_i64), 0..20))) {
            let (a, b) = (disjoint(&a), disjoint(&b));
            let rest = a.without(&b);
            for tick in (0..250).map(|time| Span::new(time, time + 1)) {
                prop_assert_eq!(rest.covered(tick), a.covered(tick) * (1 - b.covered(tick)));
            }
        }

        #[test]
        fn searches_in_step_match_single_ones(steps in prop::collection::vec((0..2_i64, 0..2_i64), 0..400), mut times in prop::collection::vec(-30..400_i64, 0..40)) {
            let intervals = disjoint(&steps);
            times.sort_unstable();
            prop_assert_eq!(intervals.counts_before(&times), times.iter().map(|&time| intervals.count_before(time)).collect::<Vec<_>>());
        }

        #[test]
        fn union_covers_exactly_its_parts(parts in prop::collection::vec((spans(8), -9..9_i64), 0..5)) {
            let sets: Vec<_> = parts.iter().map(|(spans, _)| {
                let (mut sorted, mut set) = (spans.clone(), Intervals::default());
                sorted.sort_by_key(|span| span.start);
                sorted.into_iter().for_each(|span| set.cover(span));
                set
            }).collect();
            let union = Intervals::union(&sets.iter().zip(&parts).map(|(set, part)| (set, part.1)).collect::<Vec<_>>());
            for t in -10..260 {
                let expected = parts.iter().any(|(spans, offset)| spans.iter().any(|span| span.contains(t - offset)));
                prop_assert_eq!(union.covered(Span::new(t, t + 1)) == 1, expected);
            }
        }
    }
}
