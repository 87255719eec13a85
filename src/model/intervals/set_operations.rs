//! Unions, intersections and differences of sets of intervals.

use super::packed::Intervals;
use crate::model::time::{Ns, Span};
use crate::model::tournament::Tournament;

impl Intervals {
    /// The union of several sets, each moved by its own offset.
    pub fn union(sets: &[(&Self, Ns)]) -> Self {
        let start_of = |set: usize, position: usize| {
            let (intervals, offset) = sets[set];
            if position < intervals.len() {
                Some(intervals.start(position) + offset)
            } else {
                None
            }
        };

        let mut union = Self::default();
        let mut next_positions = vec![0; sets.len()];
        let mut next_starts = Tournament::new((0..sets.len()).map(|set| start_of(set, 0)));

        while let Some((_, set)) = next_starts.first() {
            let (intervals, offset) = sets[set];
            union.cover(intervals.get(next_positions[set]).shifted(offset));

            next_positions[set] += 1;
            next_starts.set(set, start_of(set, next_positions[set]));
        }

        union.shrink_to_fit();
        union
    }

    /// The union of several sets on one clock.
    pub fn any_of<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let unmoved: Vec<_> = sets.into_iter().map(|set| (set, 0)).collect();
        Self::union(&unmoved)
    }

    /// The time that any of the spans covers. They may come in any order.
    pub fn covering(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.retain(|span| span.duration() > 0);
        spans.sort_unstable_by_key(|span| span.start);

        let mut union = Self::default();
        for span in spans {
            union.cover(span);
        }
        union
    }

    /// The time that both cover.
    pub fn intersection(&self, other: &Self) -> Self {
        // Each interval of `self` costs a search in `other`.
        if self.len() > other.len() {
            return other.intersection(self);
        }

        let mut both = Self::default();
        for span in self.iter() {
            for shared in other.clipped(span) {
                if shared.duration() > 0 {
                    both.cover(shared);
                }
            }
        }
        both
    }

    /// How much of `range` both cover. It is quickest if `self` has the fewer intervals.
    pub fn shared_time(&self, other: &Self, range: Span) -> Ns {
        self.clipped(range).map(|span| other.covered(span)).sum()
    }

    /// The time that `self` covers and `other` does not.
    pub fn without(&self, other: &Self) -> Self {
        let mut rest = Self::default();
        for span in self.iter() {
            other.for_each_gap(span, |gap| rest.cover(gap));
        }
        rest
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, spans};

    /// Unlike [`Intervals::covering`], it keeps empty intervals.
    fn set_of(spans: &[Span]) -> Intervals {
        let mut sorted = spans.to_vec();
        sorted.sort_by_key(|span| span.start);

        let mut set = Intervals::default();
        for span in sorted {
            set.cover(span);
        }
        set
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn union_covers_exactly_its_parts(
            parts in prop::collection::vec((spans(8), -9..9_i64), 0..5),
        ) {
            let mut moved_spans = Vec::new();
            let mut sets = Vec::new();
            for (spans, offset) in parts {
                moved_spans.extend(spans.iter().map(|span| span.shifted(offset)));
                sets.push((set_of(&spans), offset));
            }

            let borrowed: Vec<_> = sets.iter().map(|(set, offset)| (set, *offset)).collect();
            let union = Intervals::union(&borrowed);

            for time in -10..260 {
                let is_covered = moved_spans.iter().any(|span| span.contains(time));
                prop_assert_eq!(union.covered(Span::new(time, time + 1)), Ns::from(is_covered));
            }
        }
    }
}
