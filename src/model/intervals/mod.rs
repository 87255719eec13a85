//! The index behind every lane: ordered, disjoint intervals with a running total of their lengths.
//!
//! Busy time in any window is two searches and a subtraction, so drawing costs a search per pixel column however
//! many events there are.

mod cursor;
mod packed;

use std::ops::Range;

pub use cursor::search_from;
use packed::BLOCK;
pub use packed::Intervals;

use super::{Ns, Span, Tournament};

impl Intervals {
    /// The union of several sets, each moved by its own offset.
    pub fn union(parts: &[(&Self, Ns)]) -> Self {
        let (mut union, mut taken) = (Self::default(), vec![0; parts.len()]);
        let start_of = |part: usize, index: usize| {
            (index < parts[part].0.len()).then(|| parts[part].0.start(index) + parts[part].1)
        };
        let mut heads = Tournament::new((0..parts.len()).map(|part| start_of(part, 0)));
        while let Some((_, part)) = heads.first() {
            union.cover(parts[part].0.get(taken[part]).shifted(parts[part].1));
            taken[part] += 1;
            heads.set(part, start_of(part, taken[part]));
        }
        union.shrink_to_fit();
        union
    }

    /// The time that any of the spans covers. They may come in any order.
    pub fn covering(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<_> = spans
            .into_iter()
            .filter(|span| span.duration() > 0)
            .collect();
        spans.sort_unstable_by_key(|span| span.start);

        let mut union = Self::default();
        for span in spans {
            union.cover(span);
        }
        union
    }

    /// The union of several sets on one clock.
    pub fn any_of<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let parts: Vec<_> = sets.into_iter().map(|set| (set, 0)).collect();
        Self::union(&parts)
    }

    /// The time that both cover.
    pub fn intersection(&self, other: &Self) -> Self {
        let (fewer, more) = if self.len() <= other.len() {
            (self, other)
        } else {
            (other, self)
        };
        let mut both = Self::default();
        fewer
            .iter()
            .flat_map(|span| more.clipped(span))
            .filter(|span| span.duration() > 0)
            .for_each(|span| both.cover(span));
        both
    }

    /// How much of `window` both cover. It is quickest if `self` has the fewer intervals.
    pub fn shared_time(&self, other: &Self, window: Span) -> Ns {
        self.clipped(window).map(|span| other.covered(span)).sum()
    }

    /// The longest part in `window`, and of equal ones the first.
    pub fn longest(&self, window: Span) -> Option<Span> {
        self.clipped(window)
            .filter(|span| span.duration() > 0)
            .min_by_key(|span| -span.duration())
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for span in self.iter() {
            other.for_each_gap(span, |gap| rest.cover(gap));
        }
        rest
    }

    /// Visits the parts of `window` that no interval covers. An empty interval does not divide one.
    #[inline]
    pub fn for_each_gap(&self, window: Span, mut visit: impl FnMut(Span)) {
        let mut since = window.start;
        for span in self.clipped(window).filter(|span| span.duration() > 0) {
            if span.start > since {
                visit(Span::new(since, span.start));
            }
            since = span.end;
        }
        if window.end > since {
            visit(Span::new(since, window.end));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Span> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// How many intervals start before `time`.
    pub fn count_before(&self, time: Ns) -> usize {
        let first = before_block(self.fences.partition_point(|&start| start < time));
        search_from(first, self.len().min(first + BLOCK), |index| {
            self.start(index) < time
        })
    }

    /// [`Self::count_before`] for ascending times.
    pub fn counts_before(&self, times: &[Ns]) -> Vec<usize> {
        let Some((&first, &last)) = times.first().zip(times.last()) else {
            return Vec::new();
        };
        let (low, high) = (self.count_before(first), self.count_before(last));
        if high - low <= times.len() {
            let mut cursor = self.cursor();
            return times
                .iter()
                .map(|&time| cursor.count_before(time))
                .collect();
        }
        let (low, high) = (low.div_ceil(BLOCK), high.div_ceil(BLOCK));
        let mut counts = vec![low; times.len()];
        search_in_step(
            self.fences.len(),
            |block| self.fences[block],
            &mut counts,
            high - low,
            times,
        );
        counts
            .iter_mut()
            .for_each(|count| *count = before_block(*count));
        search_in_step(
            self.len(),
            |index| self.start(index),
            &mut counts,
            BLOCK - 1,
            times,
        );
        counts
    }

    /// Covered time before `time`, where `count` is [`Self::count_before`] of it.
    #[inline(always)]
    pub fn covered_before(&self, count: usize, time: Ns) -> Ns {
        let Some(last) = count.checked_sub(1) else {
            return 0;
        };
        self.total_through(last) - self.get(last).end.saturating_sub(time).max(0)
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
        self.touching(window)
            .map(move |index| self.get(index).clipped(window))
    }

    /// The interval at `time`, or else the closest one within `reach`.
    pub fn nearest(&self, time: Ns, reach: Ns) -> Option<usize> {
        let after = self.count_before(time.saturating_add(1));
        let distance = |index: usize| {
            let span = self.get(index);
            let last = (span.end - 1).max(span.start);
            span.start
                .saturating_sub(time)
                .max(time.saturating_sub(last))
                .max(0)
        };
        (after.saturating_sub(1)..self.len().min(after + 1))
            .min_by_key(|&index| distance(index))
            .filter(|&index| distance(index) <= reach)
    }
}

/// How many intervals are surely before a time that this many fences are before.
fn before_block(fences: usize) -> usize {
    (fences * BLOCK).saturating_sub(BLOCK - 1)
}

/// Raises each of `counts` by at most `range`, to how many of `length` sorted starts are below its time.
///
/// Taking one step of every search before the next lets the processor wait for many cache misses at once.
fn search_in_step(
    length: usize,
    start: impl Fn(usize) -> Ns,
    counts: &mut [usize],
    mut range: usize,
    times: &[Ns],
) {
    while range > 0 {
        let half = range.div_ceil(2);
        for (count, &time) in counts.iter_mut().zip(times) {
            let probe = (*count + half).min(length);
            *count = std::hint::select_unpredictable(start(probe - 1) < time, probe, *count);
        }
        range -= half;
    }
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
            prop_assert_eq!([intervals.covered(window), intervals.cursor().covered(window)], [busy as Ns; 2]);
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
            for time in times {
                prop_assert_eq!(intervals.count_before(time), intervals.iter().filter(|span| span.start < time).count());
            }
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
