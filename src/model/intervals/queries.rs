//! Which intervals lie at a time or in a range, and how much of the range they cover.

use std::ops::Range;

use super::packed::{BLOCK_LENGTH, Intervals};
use super::search::{counts_below, search_from, search_in_step};
use crate::model::time::{Ns, Span};

impl Intervals {
    /// How many intervals start before `time`.
    pub fn count_before(&self, time: Ns) -> usize {
        let block_count = self.block_starts().partition_point(|&start| start < time);
        let at_least = surely_before(block_count);
        let at_most = self.len().min(at_least + BLOCK_LENGTH);
        search_from(at_least, at_most, |position| self.start(position) < time)
    }

    /// [`Self::count_before`] for each of `times`, which must ascend.
    pub fn counts_before(&self, times: &[Ns]) -> Vec<usize> {
        let (Some(&first_time), Some(&last_time)) = (times.first(), times.last()) else {
            return Vec::new();
        };
        let lowest = self.count_before(first_time);
        let highest = self.count_before(last_time);

        // With no more intervals than times, each answer is close to the one before.
        if highest - lowest <= times.len() {
            let mut counts = Vec::with_capacity(times.len());
            let mut count = lowest;
            for &time in times {
                count = search_from(count, self.len(), |position| self.start(position) < time);
                counts.push(count);
            }
            return counts;
        }

        // Otherwise first count the blocks that start before each time.
        let possible_counts = lowest.div_ceil(BLOCK_LENGTH)..=highest.div_ceil(BLOCK_LENGTH);
        let mut counts = counts_below(self.block_starts(), possible_counts, times);

        // Then search within the last of those blocks.
        for count in &mut counts {
            *count = surely_before(*count);
        }
        let start = |position| self.start(position);
        search_in_step(self.len(), start, &mut counts, BLOCK_LENGTH - 1, times);
        counts
    }

    /// The covered time before `time`, where `count` is [`Self::count_before`] of it.
    #[inline(always)]
    pub fn covered_before(&self, count: usize, time: Ns) -> Ns {
        let Some(last) = count.checked_sub(1) else {
            return 0;
        };

        let overhang = self.get(last).end.saturating_sub(time).max(0);
        self.total_through(last) - overhang
    }

    /// The same as if each interval were spread evenly up to the next one's start, where that is
    /// no further than `longest_period`.
    #[inline(always)]
    pub fn spread_before(&self, count: usize, time: Ns, longest_period: Ns) -> Ns {
        if count == 0 || count == self.len() {
            return self.covered_before(count, time);
        }

        let last = self.get(count - 1);
        let next_start = self.start(count);
        let period = next_start.saturating_sub(last.start);
        if period > longest_period {
            return self.covered_before(count, time);
        }

        let share_to_come = (next_start - time) as f64 / period as f64;
        self.total_through(count - 1) - (last.duration() as f64 * share_to_come) as Ns
    }

    /// How much of `range` the intervals cover.
    pub fn covered(&self, range: Span) -> Ns {
        let covered_before = |time| self.covered_before(self.count_before(time), time);
        covered_before(range.end) - covered_before(range.start)
    }

    /// The positions of the intervals that start in `range`.
    pub fn starting_in(&self, range: Span) -> Range<usize> {
        let first = self.count_before(range.start);
        first..self.count_before(range.end).max(first)
    }

    /// The positions of the intervals in flight at some time in `range`. An empty interval counts
    /// where it starts.
    pub fn touching(&self, range: Span) -> Range<usize> {
        let Range {
            start: first_inside,
            end,
        } = self.starting_in(range);

        let earlier_reaches_in = first_inside > 0 && self.get(first_inside - 1).end > range.start;
        let first = first_inside - usize::from(earlier_reaches_in);
        first..end
    }

    /// Laid end to end, the parts in `range` of the intervals at `positions` have one that lies at
    /// each of the fractions of their length. Returns the positions of those, or the last position
    /// if all are empty. The intervals must touch the range.
    #[inline]
    pub fn at_fractions<const N: usize>(
        &self,
        positions: Range<usize>,
        range: Span,
        fractions: [f64; N],
    ) -> [usize; N] {
        let first = positions.start;
        let last = positions.end - 1;

        let earlier = self.covered_before(first + 1, self.start(first).max(range.start));
        let length = self.covered_before(last + 1, range.end) - earlier;

        fractions.map(|fraction| {
            let wanted = earlier + (length as f64 * fraction) as Ns;
            let ends_earlier = |step| self.total_through(first + step) <= wanted;

            let guess = ((last - first) as f64 * fraction) as usize;
            first + search_from(guess, last - first, ends_earlier)
        })
    }

    /// The parts of the intervals that lie in `range`.
    pub fn clipped(&self, range: Span) -> impl Iterator<Item = Span> + '_ {
        let positions = self.touching(range);
        positions.map(move |position| self.get(position).clipped(range))
    }

    /// From the first start in `range` to the last end in it.
    pub fn bounds_in(&self, range: Span) -> Option<Span> {
        let touching = self.touching(range);
        if touching.is_empty() {
            return None;
        }

        let first = self.get(touching.start);
        let last = self.get(touching.end - 1);
        Some(first.hull(last).clipped(range))
    }

    /// The longest part in `range`, and of equal ones the first.
    pub fn longest(&self, range: Span) -> Option<Span> {
        let parts = self.clipped(range).filter(|part| part.duration() > 0);
        parts.min_by_key(|part| -part.duration())
    }

    /// Visits the parts of `range` that no interval covers. An empty interval does not divide one.
    #[inline]
    pub fn for_each_gap(&self, range: Span, mut visit: impl FnMut(Span)) {
        let mut gap_start = range.start;
        for part in self.clipped(range).filter(|part| part.duration() > 0) {
            if part.start > gap_start {
                visit(Span::new(gap_start, part.start));
            }
            gap_start = part.end;
        }

        if range.end > gap_start {
            visit(Span::new(gap_start, range.end));
        }
    }

    /// The position of the interval at `time`, or else of the closest one within `reach`.
    pub fn nearest(&self, time: Ns, reach: Ns) -> Option<usize> {
        let first_later = self.count_before(time.saturating_add(1));
        let candidates = first_later.saturating_sub(1)..self.len().min(first_later + 1);

        let distance_of = |position| distance(self.get(position), time);
        let closest = candidates.min_by_key(|&position| distance_of(position));
        closest.filter(|&position| distance_of(position) <= reach)
    }
}

/// How many intervals surely start before a time, if `block_count` blocks do: the first interval
/// of the last of those blocks, and all before it.
fn surely_before(block_count: usize) -> usize {
    (block_count * BLOCK_LENGTH).saturating_sub(BLOCK_LENGTH - 1)
}

/// How far `time` is from the nearest nanosecond of `span`.
fn distance(span: Span, time: Ns) -> Ns {
    let last_nanosecond = (span.end - 1).max(span.start);
    let before_start = span.start.saturating_sub(time);
    let after_end = time.saturating_sub(last_nanosecond);
    before_start.max(after_end).max(0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// Up to `most` intervals, whose gaps and lengths lie in the given ranges.
    fn intervals(
        gaps: Range<Ns>,
        lengths: Range<Ns>,
        most: usize,
    ) -> impl Strategy<Value = Intervals> {
        prop::collection::vec((gaps, lengths), 0..most).prop_map(|steps| {
            let mut intervals = Intervals::default();
            let mut now = -20;
            for (gap, length) in steps {
                intervals.push(Span::new(now + gap, now + gap + length));
                now += gap + length;
            }
            intervals
        })
    }

    proptest! {
            #![proptest_config(seeded(256))]

            #[test]
            fn a_fraction_of_the_time_falls_in_the_interval_that_has_that_nanosecond(
                intervals in intervals(0..5, 0..8, 40),
                first in -20..0_i64,
                fraction in 0.0..1.0,
            ) {
                // The range may cut the first interval and the last.
                let end = intervals.bounds().unwrap_or_default().end;
                let range = Span::new(first, end.max(first + 3) - 2);
                let positions = intervals.touching(range);
                prop_assume!(!positions.is_empty());
                let mut owners = Vec::new();
                for position in positions.clone() {
                    let length = intervals.get(position).clipped(range).duration() as usize;
                    owners.resize(owners.len() + length, position);
                }
                prop_assume!(!owners.is_empty());

                let expected = owners[(owners.len() as f64 * fraction) as usize];
                prop_assert_eq!(intervals.at_fractions(positions, range, [fraction]), [expected]);
            }

    #[test]
            fn queries_match_a_scan(
                intervals in intervals(0..5, 0..8, 40),
                start in -30..200_i64,
                length in 1..90_i64,
            ) {
                let range = Span::new(start, start + length);

                let is_busy = |&time: &Ns| intervals.iter().any(|span| span.contains(time));
                let busy = (range.start..range.end).filter(is_busy).count() as Ns;
                prop_assert_eq!(intervals.covered(range), busy);
                prop_assert_eq!(intervals.cursor().covered(range), busy);

                let touching = intervals.touching(range);
                for (position, span) in intervals.iter().enumerate() {
                    let touches = range.contains(span.start) || span.clipped(range).duration() > 0;
                    prop_assert_eq!(touching.contains(&position), touches);
                }

                if let Some(inside) = intervals.iter().position(|span| span.contains(start)) {
                    prop_assert_eq!(intervals.nearest(start, 0), Some(inside));
                }
            }

            #[test]
            fn searches_in_step_match_single_ones(
                intervals in intervals(0..2, 0..2, 400),
                mut times in prop::collection::vec(-30..400_i64, 0..40),
            ) {
                times.sort_unstable();

                let mut expected = Vec::new();
                for &time in &times {
                    let count = intervals.iter().filter(|span| span.start < time).count();
                    prop_assert_eq!(intervals.count_before(time), count);
                    expected.push(count);
                }
                prop_assert_eq!(intervals.counts_before(&times), expected);
            }

            #[test]
            fn gaps_and_the_difference_match_a_scan(
                whole in intervals(0..5, 0..8, 20),
                removed in intervals(0..5, 0..8, 20),
            ) {
                let rest = whole.without(&removed);

                for time in 0..250 {
                    let tick = Span::new(time, time + 1);
                    let is_left = whole.covered(tick) == 1 && removed.covered(tick) == 0;
                    prop_assert_eq!(rest.covered(tick), Ns::from(is_left));
                }
            }
        }
}
